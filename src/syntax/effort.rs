//! Bounds the work that the parser does on one file.
//!
//! Tree-sitter has no count of its own that follows its cost. The memory that it asks for does: error recovery and
//! deep nesting, which take the time, allocate as they go.

use std::cell::Cell;
use std::ffi::c_void;
use std::sync::Once;

use libmimalloc_sys::{mi_free, mi_malloc, mi_realloc, mi_zalloc};

use crate::base::limits;

thread_local! {
    /// All that tree-sitter has asked for on this thread, freed or not.
    static REQUESTED_BYTES: Cell<usize> = const { Cell::new(0) };
}

/// What all the parses of one file have cost, on the thread that makes them.
pub struct Effort {
    furthest_offset: Cell<usize>,
}

impl Effort {
    /// To be called before a file's parser is made.
    pub fn begin() -> Self {
        static COUNT_REQUESTS: Once = Once::new();
        let allocator = tree_sitter::Allocator {
            malloc,
            calloc,
            realloc,
            free: mi_free,
        };
        // SAFETY: the four functions belong together, and are set before tree-sitter has allocated anything.
        COUNT_REQUESTS.call_once(|| unsafe { tree_sitter::set_allocator(Some(allocator)) });
        REQUESTED_BYTES.set(0);
        Self {
            furthest_offset: Cell::new(0),
        }
    }

    /// The allowance grows with the text that has been read, so that junk is refused early.
    pub fn is_excessive_at(&self, offset: usize) -> bool {
        self.furthest_offset
            .set(self.furthest_offset.get().max(offset));
        let allowance =
            limits::PARSER_BYTES + limits::PARSER_BYTES_PER_BYTE * self.furthest_offset.get();
        REQUESTED_BYTES.get() > allowance.min(limits::PARSER_BYTES_AT_MOST)
    }
}

/// Counts a request. Tree-sitter wants malloc's alignment, which mimalloc gives from 16 bytes on, and never null.
fn counted(size: usize, allocate: impl FnOnce(usize) -> *mut c_void) -> *mut c_void {
    REQUESTED_BYTES.set(REQUESTED_BYTES.get().saturating_add(size));
    let memory = allocate(size.max(16));
    if memory.is_null() {
        std::process::abort();
    }
    memory
}

extern "C" fn malloc(size: usize) -> *mut c_void {
    // SAFETY: any size may be asked for.
    counted(size, |size| unsafe { mi_malloc(size) })
}

extern "C" fn calloc(items: usize, size: usize) -> *mut c_void {
    // SAFETY: any size may be asked for.
    counted(items.saturating_mul(size), |size| unsafe {
        mi_zalloc(size)
    })
}

unsafe extern "C" fn realloc(old: *mut c_void, size: usize) -> *mut c_void {
    // SAFETY: tree-sitter passes null, or what one of these functions gave it.
    counted(size, |size| unsafe { mi_realloc(old, size) })
}
