//! Gives the parser memory of its own for each file, and bounds its work by how much of it is asked for.
//!
//! Tree-sitter has no count of its own that follows its cost. The memory that it asks for does: error recovery and
//! deep nesting, which take the time, allocate as they go.

use std::cell::Cell;
use std::ffi::c_void;
use std::ptr::NonNull;
use std::sync::Once;

use libmimalloc_sys::{
    mi_calloc, mi_free, mi_heap_calloc, mi_heap_destroy, mi_heap_malloc, mi_heap_new,
    mi_heap_realloc, mi_heap_t, mi_malloc, mi_realloc,
};
use tree_sitter::{Allocator, Parser};

use crate::base::limits;

thread_local! {
    static ALLOCATED: Cell<usize> = const { Cell::new(0) };
    /// The heap of the file that this thread is parsing.
    static HEAP: Cell<Option<NonNull<mi_heap_t>>> = const { Cell::new(None) };
}

/// Counts a request, and gives the heap that is to serve it.
fn heap_for(bytes: usize) -> Option<*mut mi_heap_t> {
    ALLOCATED.set(ALLOCATED.get().wrapping_add(bytes));
    HEAP.get().map(NonNull::as_ptr)
}

unsafe extern "C" fn malloc(size: usize) -> *mut c_void {
    match heap_for(size) {
        Some(heap) => unsafe { mi_heap_malloc(heap, size) },
        None => unsafe { mi_malloc(size) },
    }
}

unsafe extern "C" fn calloc(items: usize, size: usize) -> *mut c_void {
    match heap_for(items.saturating_mul(size)) {
        Some(heap) => unsafe { mi_heap_calloc(heap, items, size) },
        None => unsafe { mi_calloc(items, size) },
    }
}

unsafe extern "C" fn realloc(block: *mut c_void, size: usize) -> *mut c_void {
    match heap_for(size) {
        Some(heap) => unsafe { mi_heap_realloc(heap, block, size) },
        None => unsafe { mi_realloc(block, size) },
    }
}

/// What all the parses of one file have cost, on the thread that makes them.
pub struct Effort {
    allocated_before: usize,
    furthest_offset: Cell<usize>,
}

/// Lends out a parser whose memory is released all at once, which is far quicker than freeing a tree node by node.
/// The parser is new, since the pools of a used one would make the count depend on earlier files.
///
/// # Safety
///
/// Nothing that the parser makes may outlive `work`.
pub unsafe fn with_parser<T>(work: impl FnOnce(&mut Parser, &Effort) -> T) -> T {
    static SET_ALLOCATOR: Once = Once::new();
    // SAFETY: the four functions are of one allocator, and are set before the first parser exists.
    SET_ALLOCATOR.call_once(|| unsafe {
        tree_sitter::set_allocator(Some(Allocator {
            malloc,
            calloc,
            realloc,
            free: mi_free,
        }));
    });
    // SAFETY: the call takes nothing, and gives null when it fails.
    let heap = NonNull::new(unsafe { mi_heap_new() });
    let outer = HEAP.replace(heap);
    let effort = Effort {
        allocated_before: ALLOCATED.get(),
        furthest_offset: Cell::new(0),
    };
    let result = work(&mut Parser::new(), &effort);
    HEAP.set(outer);
    if let Some(heap) = heap {
        // SAFETY: the parser is gone, and the caller has kept nothing that it made.
        unsafe { mi_heap_destroy(heap.as_ptr()) };
    }
    result
}

impl Effort {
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
