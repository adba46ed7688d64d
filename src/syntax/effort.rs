//! Bounds the work that the parser does on one file.
//!
//! Tree-sitter has no count of its own that follows its cost. The memory that it asks for does: error recovery and
//! deep nesting, which take the time, allocate as they go.

use std::cell::Cell;
use std::ffi::c_void;
use std::sync::Once;

use libmimalloc_sys::{mi_calloc, mi_free, mi_malloc, mi_realloc};
use tree_sitter::{Allocator, Parser};

use crate::base::limits;

thread_local! {
    static ALLOCATED: Cell<usize> = const { Cell::new(0) };
}

fn count(bytes: usize) {
    ALLOCATED.set(ALLOCATED.get().wrapping_add(bytes));
}

unsafe extern "C" fn malloc(size: usize) -> *mut c_void {
    count(size);
    unsafe { mi_malloc(size) }
}

unsafe extern "C" fn calloc(items: usize, size: usize) -> *mut c_void {
    count(items.saturating_mul(size));
    unsafe { mi_calloc(items, size) }
}

unsafe extern "C" fn realloc(block: *mut c_void, size: usize) -> *mut c_void {
    count(size);
    unsafe { mi_realloc(block, size) }
}

/// What all the parses of one file have cost, on the thread that makes them.
pub struct Effort {
    allocated_before: usize,
    furthest_offset: Cell<usize>,
}

impl Effort {
    /// The parser is new, since the pools of a used one would make the count depend on earlier files.
    pub fn with_parser() -> (Self, Parser) {
        static ALLOCATOR: Once = Once::new();
        // SAFETY: only parsers allocate through tree-sitter, and every thread passes here before it makes one.
        ALLOCATOR.call_once(|| unsafe {
            tree_sitter::set_allocator(Some(Allocator {
                malloc,
                calloc,
                realloc,
                free: mi_free,
            }));
        });
        (
            Self {
                allocated_before: ALLOCATED.get(),
                furthest_offset: Cell::new(0),
            },
            Parser::new(),
        )
    }

    /// The allowance grows with the text that has been read, so that junk is refused early.
    pub fn is_excessive_at(&self, offset: usize) -> bool {
        self.furthest_offset
            .set(self.furthest_offset.get().max(offset));
        let allowance =
            limits::PARSER_BYTES + limits::PARSER_BYTES_PER_BYTE * self.furthest_offset.get();
        ALLOCATED.get().wrapping_sub(self.allocated_before)
            > allowance.min(limits::PARSER_BYTES_AT_MOST)
    }
}
