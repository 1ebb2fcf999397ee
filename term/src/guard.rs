//! Lets the owner of a scope stop any long computation on terms.

use std::cell::Cell;

/// The guard is called once for this many terms that are made or taken apart.
const INTERVAL: u32 = 1024;

thread_local! {
    static GUARD: Cell<fn()> = const { Cell::new(|| ()) };
    static COUNTDOWN: Cell<u32> = const { Cell::new(INTERVAL) };
}

/// Runs `work`, and calls `guard` at short intervals while that handles terms. The guard may unwind,
/// which leaves the table of terms intact.
pub fn guarded<T>(guard: fn(), work: impl FnOnce() -> T) -> T {
    struct Restore(fn());
    impl Drop for Restore {
        fn drop(&mut self) {
            GUARD.set(self.0);
        }
    }
    let _outer = Restore(GUARD.replace(guard));
    COUNTDOWN.set(INTERVAL);
    work()
}

/// Every loop and recursion over terms comes through here.
#[inline]
pub(super) fn tick() {
    match COUNTDOWN.get() {
        0 => call_guard(),
        left => COUNTDOWN.set(left - 1),
    }
}

#[cold]
fn call_guard() {
    COUNTDOWN.set(INTERVAL);
    if !std::thread::panicking() {
        GUARD.get()();
    }
}
