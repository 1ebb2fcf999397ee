//! Counts the memory that each thread holds.

use std::alloc::{GlobalAlloc, Layout};
use std::cell::Cell;

thread_local! {
    static HELD: Cell<isize> = const { Cell::new(0) };
}

/// An allocator that lets [`Options::memory_limit`](crate::Options::memory_limit) count all that a check
/// allocates. Without it, the number of terms gives an estimate.
///
/// ```
/// #[global_allocator]
/// static ALLOCATOR: relive_checker::Metered<std::alloc::System> =
///     relive_checker::Metered(std::alloc::System);
/// ```
pub struct Metered<A>(pub A);

/// The bytes that this thread has allocated, less those that it has freed.
pub(crate) fn held() -> isize {
    HELD.get()
}

/// Not inlined, so that it is optimised even where the program is not.
#[inline(never)]
fn count(gained: usize, lost: usize) {
    HELD.set(HELD.get().wrapping_add_unsigned(gained.wrapping_sub(lost)));
}

// SAFETY: each call goes unchanged to `A`. The counter has no destructor, so using it neither
// allocates nor panics.
#[expect(unsafe_code, reason = "an allocator cannot be written without it")]
unsafe impl<A: GlobalAlloc> GlobalAlloc for Metered<A> {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size(), 0);
        unsafe { self.0.alloc(layout) }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(layout.size(), 0);
        unsafe { self.0.alloc_zeroed(layout) }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(size, layout.size());
        unsafe { self.0.realloc(block, layout, size) }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(0, layout.size());
        unsafe { self.0.dealloc(block, layout) }
    }
}
