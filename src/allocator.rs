//! The binary's allocator: mimalloc, asked for fewer sizes.
//!
//! mimalloc sets half a megabyte aside, in each thread, for every one of a dozen sizes between 10 and 80 KiB. A warm run
//! uses a block or two of each, and the kernel would spend a tenth of that run on clearing the rest.

use std::alloc::{GlobalAlloc, Layout};

use mimalloc::MiMalloc;

const KIB: usize = 1024;

pub struct Allocator;

#[inline]
fn rounded(size: usize) -> usize {
    if size <= 10 * KIB {
        size
    } else if size <= 32 * KIB {
        32 * KIB
    } else {
        // From here on, each block has pages of its own, which any other size can use after it.
        size.max(81 * KIB)
    }
}

#[inline]
fn widened(layout: Layout) -> Layout {
    // SAFETY: the alignment is a valid one, and only small sizes grow, so none overflows.
    unsafe { Layout::from_size_align_unchecked(rounded(layout.size()), layout.align()) }
}

// SAFETY: each block is at least as large as was asked, and mimalloc is always told the size that it gave.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        unsafe { MiMalloc.alloc(widened(layout)) }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        unsafe { MiMalloc.alloc_zeroed(widened(layout)) }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { MiMalloc.dealloc(block, widened(layout)) }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        unsafe { MiMalloc.realloc(block, widened(layout), rounded(size)) }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_block_keeps_its_bytes_as_it_grows_and_shrinks_through_every_size() {
        let mut bytes = Vec::new();
        for kib in (1..100).chain((1..100).rev()) {
            bytes.resize(kib * 1024, kib as u8);
            bytes.shrink_to_fit();
            let firsts = bytes.iter().step_by(1024).copied();
            assert!(firsts.eq(1..=kib as u8));
        }
    }
}
