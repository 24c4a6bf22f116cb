//! Parallel work on a stream, with results in the stream's order.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use crate::error::Result;
use crate::refusal;

/// A panic in another thread is already on its way to the caller, so poison adds nothing.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Turns<F> {
    next: usize,
    consume: F,
    outcome: Result<()>,
}

/// Each thread holds one item at a time, so memory does not grow with the stream. The error is the
/// first in the stream's order, whichever thread is quickest.
pub fn map_in_order<T, U>(
    threads: usize,
    items: impl Iterator<Item = Result<T>> + Send,
    work: impl Fn(T) -> Result<U> + Sync,
    consume: impl FnMut(U) -> Result<()> + Send,
) -> Result<()> {
    let items = Mutex::new((items, 0..));
    let turns = Mutex::new(Turns { next: 0, consume, outcome: Ok(()) });
    let turn_ended = Condvar::new();
    let claim = || {
        let (items, numbers) = &mut *lock(&items);
        let item = or_failed(|| items.next().transpose()).transpose()?;
        Some((numbers.next()?, item))
    };
    let worker = || {
        while let Some((number, item)) = claim() {
            let result = or_failed(|| item.and_then(&work));
            let must_wait = |turns: &mut Turns<_>| turns.next != number && turns.outcome.is_ok();
            let turns = turn_ended.wait_while(lock(&turns), must_wait);
            let mut turns = turns.unwrap_or_else(PoisonError::into_inner);
            if turns.outcome.is_ok() {
                turns.outcome = or_failed(|| result.and_then(&mut turns.consume));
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
    lock(&turns).outcome.clone()
}

/// A thread that panicked would never take its turn, and the others would wait for ever.
fn or_failed<T>(step: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(step))
        .unwrap_or_else(|_| Err(refusal!("a thread failed, which is a fault in curvefold")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_at_any_step_is_an_error_after_the_earlier_results() {
        for failing_step in 0..3 {
            let pass = |step, number| {
                assert!((step, number) != (failing_step, 5), "this panic is the test's own");
                Ok(number)
            };
            let mut consumed = Vec::new();
            let consume = |number| pass(2, number).map(|number| consumed.push(number));
            let outcome = map_in_order(
                4,
                (0..100).map(|number| pass(0, number)),
                |number| pass(1, number),
                consume,
            );
            assert!(outcome.unwrap_err().spelt(|_| String::new()).contains("a thread failed"));
            assert_eq!(consumed, [0, 1, 2, 3, 4]);
        }
    }
}
