//! Parallel work on a stream, with results in the stream's order.

use std::sync::{Condvar, Mutex};

use crate::Result;

struct Turns<F> {
    next: usize,
    consume: F,
    outcome: Result<()>,
}

/// Each thread holds one item at a time, so memory does not grow with the stream. The error is the
/// first in the stream's order, whichever thread is quickest.
pub(crate) fn map_in_order<T, U>(
    threads: usize,
    items: impl Iterator<Item = Result<T>> + Send,
    work: impl Fn(T) -> Result<U> + Sync,
    consume: impl FnMut(U) -> Result<()> + Send,
) -> Result<()> {
    const POISONED: &str = "another thread panicked";
    let items = Mutex::new(items.enumerate());
    let turns = Mutex::new(Turns { next: 0, consume, outcome: Ok(()) });
    let turn_ended = Condvar::new();
    let worker = || {
        loop {
            let Some((index, item)) = items.lock().expect(POISONED).next() else { return };
            let result = item.and_then(&work);
            let must_wait = |turns: &mut Turns<_>| turns.next != index && turns.outcome.is_ok();
            let turns = turn_ended.wait_while(turns.lock().expect(POISONED), must_wait);
            let mut turns = turns.expect(POISONED);
            if turns.outcome.is_ok() {
                turns.outcome = result.and_then(&mut turns.consume);
                turns.next += 1;
            }
            turn_ended.notify_all();
            if turns.outcome.is_err() {
                return;
            }
        }
    };
    std::thread::scope(|scope| {
        for _ in 1..threads {
            scope.spawn(worker);
        }
        worker();
    });
    turns.into_inner().expect(POISONED).outcome
}
