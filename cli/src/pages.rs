//! Asks for huge pages where they pay.
//!
//! They take a fifth off the time for a large module, and would add a fifth to that for a small one. So
//! the allocator is built without them.

use std::path::Path;

/// What a module and its analysis take, for each byte of its text.
const BYTES_PER_BYTE: usize = 40;
/// Shorter texts are not worth it.
const LEAST_TEXT: usize = 1 << 20;

/// Prepares the heap for the module in `file`.
pub(crate) fn expect_module(file: &Path) {
    let length = file.metadata().map_or(0, |it| it.len());
    let length = length.min(relive_ir::limits::FILE_BYTES as u64) as usize;
    // The allocator keeps the addresses of this block for what follows, and with them the advice.
    let mut room = Vec::<u8>::new();
    if length >= LEAST_TEXT && room.try_reserve(length * BYTES_PER_BYTE).is_ok() {
        advise(room.spare_capacity_mut());
    }
}

#[cfg(target_os = "linux")]
#[expect(unsafe_code, reason = "only a system call gives this advice")]
fn advise<T>(room: &mut [T]) {
    const HUGE_PAGE: usize = 2 << 20;
    let offset = room.as_ptr().align_offset(HUGE_PAGE);
    if let Some(aligned) = room.get_mut(offset..) {
        let length = size_of_val(aligned);
        // SAFETY: the range is ours, and the advice changes none of its contents.
        unsafe { libc::madvise(aligned.as_mut_ptr().cast(), length, libc::MADV_HUGEPAGE) };
    }
}

#[cfg(not(target_os = "linux"))]
fn advise<T>(_room: &mut [T]) {}
