//! Timing that is fair on a noisy machine.

use std::time::{Duration, Instant};

/// The best time, in seconds, of each contender. They run in turn, so that noise hits all alike.
pub fn race(contenders: &mut [&mut dyn FnMut()]) -> Vec<f64> {
    const MIN_ROUNDS: usize = 7;
    const MIN_TIME: Duration = Duration::from_millis(300);

    let mut best = vec![f64::INFINITY; contenders.len()];
    let (start, mut rounds) = (Instant::now(), 0);
    while rounds < MIN_ROUNDS || start.elapsed() < MIN_TIME {
        for (contender, best) in contenders.iter_mut().zip(&mut best) {
            // The first run of a turn brings its data back into the cache.
            for _ in 0..2 {
                let turn = Instant::now();
                contender();
                *best = best.min(turn.elapsed().as_secs_f64());
            }
        }
        rounds += 1;
    }
    best
}
