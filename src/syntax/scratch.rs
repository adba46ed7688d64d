//! The parser's memory. Most of it comes from one block per thread, which the next file simply writes over.
//!
//! That spares the parser a search for each of its many small requests, and spares us freeing a tree node by node.

use std::cell::{Cell, RefCell};
use std::ffi::c_void;
use std::ops::Range;
use std::sync::Once;

use libmimalloc_sys::{mi_free, mi_malloc, mi_realloc};
use tree_sitter::Allocator;

/// Holds the tree of about 250 KB of source. What does not fit comes from the general allocator.
const BLOCK_WORDS: usize = 1 << 20;
/// A run that parses one small file should not pay for a whole block.
const WORDS_PER_SOURCE_BYTE: usize = 8;
const SPARE_WORDS: usize = 1 << 14;
const WORD: usize = size_of::<usize>();

struct Scratch {
    start: Cell<*mut usize>,
    next: Cell<*mut usize>,
    end: Cell<*mut usize>,
    requested_bytes: Cell<usize>,
    has_overflowed: Cell<bool>,
}

thread_local! {
    static BLOCK: RefCell<Vec<usize>> = const { RefCell::new(Vec::new()) };
    static SCRATCH: Scratch = const {
        Scratch {
            start: Cell::new(std::ptr::null_mut()),
            next: Cell::new(std::ptr::null_mut()),
            end: Cell::new(std::ptr::null_mut()),
            requested_bytes: Cell::new(0),
            has_overflowed: Cell::new(false),
        }
    };
}

impl Scratch {
    fn reset(&self, block: Range<*mut usize>) {
        self.start.set(block.start);
        self.next.set(block.start);
        self.end.set(block.end);
        self.requested_bytes.set(0);
        self.has_overflowed.set(false);
    }

    fn count(&self, bytes: usize) {
        self.requested_bytes
            .set(self.requested_bytes.get().saturating_add(bytes));
    }

    fn holds(&self, memory: *mut c_void) -> bool {
        (self.start.get()..self.end.get()).contains(&memory.cast())
    }

    /// The word before each piece of the block holds its size, for `realloc`.
    fn take(&self, size: usize) -> *mut c_void {
        self.count(size);
        let (header, words) = (self.next.get(), 1 + size.div_ceil(WORD));
        if words >= (self.end.get().addr() - header.addr()) / WORD {
            self.has_overflowed.set(true);
            // SAFETY: any size may be asked for.
            return unsafe { mi_malloc(size) };
        }
        // SAFETY: the block has room for that many words from `header`.
        unsafe {
            header.write(size);
            self.next.set(header.add(words));
            header.add(1).cast()
        }
    }
}

unsafe extern "C" fn malloc(size: usize) -> *mut c_void {
    SCRATCH.with(|scratch| scratch.take(size))
}

unsafe extern "C" fn calloc(items: usize, size: usize) -> *mut c_void {
    let bytes = items.saturating_mul(size);
    let memory = SCRATCH.with(|scratch| scratch.take(bytes));
    if !memory.is_null() {
        // SAFETY: it is that long.
        unsafe { memory.cast::<u8>().write_bytes(0, bytes) };
    }
    memory
}

unsafe extern "C" fn realloc(old: *mut c_void, size: usize) -> *mut c_void {
    SCRATCH.with(|scratch| {
        if old.is_null() {
            return scratch.take(size);
        }
        if !scratch.holds(old) {
            scratch.count(size);
            // SAFETY: what is not in the block came from `mi_malloc`.
            return unsafe { mi_realloc(old, size) };
        }
        let new = scratch.take(size);
        if !new.is_null() {
            // SAFETY: `take` wrote the old size before `old`, and never gives the same bytes twice.
            unsafe {
                let kept = old.cast::<usize>().sub(1).read().min(size);
                new.cast::<u8>().copy_from_nonoverlapping(old.cast(), kept);
            }
        }
        new
    })
}

unsafe extern "C" fn free(memory: *mut c_void) {
    if !SCRATCH.with(|scratch| scratch.holds(memory)) {
        // SAFETY: what is not in the block is null, or came from `mi_malloc`.
        unsafe { mi_free(memory) };
    }
}

/// Lends this thread's block to tree-sitter, for a file of some length.
///
/// # Safety
///
/// Nothing that tree-sitter makes during `work` may outlive it, or leave the thread.
pub unsafe fn lend<T>(source_bytes: usize, work: impl FnOnce() -> T) -> T {
    static SET_ALLOCATOR: Once = Once::new();
    // SAFETY: the four functions belong together, and are set before the first parser exists.
    SET_ALLOCATOR.call_once(|| unsafe {
        tree_sitter::set_allocator(Some(Allocator {
            malloc,
            calloc,
            realloc,
            free,
        }));
    });
    BLOCK.with_borrow_mut(|block| {
        let wanted = source_bytes * WORDS_PER_SOURCE_BYTE + SPARE_WORDS;
        if block.capacity() < wanted.min(BLOCK_WORDS) {
            *block = Vec::with_capacity(wanted.next_power_of_two().min(BLOCK_WORDS));
        }
        let Range { start, end } = block.spare_capacity_mut().as_mut_ptr_range();
        SCRATCH.with(|scratch| scratch.reset(start.cast()..end.cast()));
        work()
    })
}

/// All that has been asked for since the block was lent, freed or not.
pub fn requested_bytes() -> usize {
    SCRATCH.with(|scratch| scratch.requested_bytes.get())
}

/// A tree that lies wholly in the block needs no freeing.
pub fn release(tree: tree_sitter::Tree) {
    if !SCRATCH.with(|scratch| scratch.has_overflowed.get()) {
        std::mem::forget(tree);
    }
}
