//! What a file offers to others, and what else only the rules for changed files need.

use serde::{Deserialize, Serialize};

use super::Name;
use crate::base::digest::Fingerprint;
use crate::model::index::scopes::Binding;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Surface {
    pub exports: Vec<Export>,
    /// `exports` is the whole public surface, as far as the file's text goes.
    pub is_authoritative: bool,
    /// The file only passes on what others define.
    pub is_barrel: bool,
    /// The index's bindings at the top of each module, sorted, so that a lookup need not decode the index. Empty where exports say it all.
    pub bindings: Vec<Binding>,
    /// The module may offer names that its text does not show, as CommonJS and `globals()` do.
    pub has_dynamic_names: bool,
    /// It is CommonJS, but every mention of `exports` is one plain assignment of the names that are listed here.
    pub has_literal_exports: bool,
    /// Its `__getattr__` answers only to names that stand in its strings.
    pub has_literal_hook: bool,
    pub suppressions: Vec<Suppression>,
    /// The first and last line of each of Rust's `#[cfg(test)]` items and `#[test]` functions, in order and apart.
    pub test_lines: Vec<(u32, u32)>,
    /// Python's `from __future__ import annotations`.
    pub postpones_annotations: bool,
    /// The tags and names in a component's template, sorted.
    pub markup_names: Vec<Name>,
    /// Of a component: its script is held to its types.
    pub has_typed_script: bool,
    /// What a JavaScript configuration file exports, as JSON, as far as that is written out.
    pub settings: Option<String>,
    /// Of the tokens outside imports; `None` when there are none.
    pub tokens: Option<Fingerprint>,
}

impl Surface {
    pub fn sort_bindings(&mut self) {
        self.bindings
            .sort_by(|one, other| (one.scope, &one.name).cmp(&(other.scope, &other.name)));
    }
    pub fn is_for_tests(&self, line: u32) -> bool {
        let next = self.test_lines.partition_point(|(_, last)| *last < line);
        self.test_lines
            .get(next)
            .is_some_and(|(first, _)| *first <= line)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Export {
    pub name: Name,
    pub line: u32,
    /// Declared here, and only as a type.
    pub is_type: bool,
    /// Its members are inlined by `tsc`, unless each file is compiled on its own.
    pub is_const_enum: bool,
    /// The name inside the file, where it differs.
    pub local: Option<Name>,
    /// Of a type.
    pub members: Option<Members>,
}

impl Export {
    pub fn new(name: &str, line: u32) -> Self {
        Self {
            name: name.into(),
            line,
            is_type: false,
            is_const_enum: false,
            local: None,
            members: None,
        }
    }
}

/// The public members of an exported type, in sum.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Members {
    /// Where the type is declared.
    pub line: u32,
    pub count: u32,
    /// Of the members' signatures, in any order.
    pub fingerprint: Fingerprint,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Suppression {
    pub code: Name,
    pub line: u32,
    /// The last line that it covers; `None` for the whole file.
    pub through: Option<u32>,
    pub reason: Option<String>,
}
