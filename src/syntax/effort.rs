//! Bounds the work that the parser does on one file.
//!
//! Tree-sitter has no count of its own that follows its cost. The memory that it asks for does: error recovery and
//! deep nesting, which take the time, allocate as they go.

use std::cell::Cell;

use super::scratch;
use crate::base::limits;

/// What all the parses of one file have cost, on the thread that makes them.
#[derive(Default)]
pub struct Effort {
    furthest_offset: Cell<usize>,
}

impl Effort {
    /// The allowance grows with the text that has been read, so that junk is refused early.
    pub fn is_excessive_at(&self, offset: usize) -> bool {
        self.furthest_offset
            .set(self.furthest_offset.get().max(offset));
        let allowance =
            limits::PARSER_BYTES + limits::PARSER_BYTES_PER_BYTE * self.furthest_offset.get();
        scratch::requested_bytes() > allowance.min(limits::PARSER_BYTES_AT_MOST)
    }
}
