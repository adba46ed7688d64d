//! A file's scopes, the names that each binds, and the binding that each reference means.

use serde::{Deserialize, Serialize};

use super::uses::Marks;
use crate::model::facts::Name;

#[derive(
    Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct ScopeId(pub u32);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct BindingId(pub u32);

impl ScopeId {
    pub const FILE: Self = Self(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// Each scope's id, in order.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..).map(Self)
    }
}

/// Where a name starts. A line and a column lead to the saved bytes whatever the byte-order mark and the line ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Position {
    pub line: u32,
    /// In bytes of the decoded line, from 0.
    pub column: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Scope {
    /// The file's own scope is its own parent.
    pub parent: ScopeId,
    pub kind: ScopeKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum ScopeKind {
    /// A file, or a module in it. No name is looked for further out.
    Module,
    Function,
    Block,
    /// Python's class body, which the functions inside it do not see.
    Class,
    /// Holds only type parameters, and sees a class body around it.
    TypeParameters,
    /// The fields and methods of a type. Only a private name, as `#size`, is looked for here.
    Members,
    /// Declarations elsewhere may add names to it, as to a TypeScript namespace.
    Open,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Binding {
    pub name: Name,
    pub at: Position,
    pub scope: ScopeId,
    pub kind: BindingKind,
    pub spaces: Spaces,
    pub marks: Marks,
}

impl Binding {
    pub fn is_import(&self) -> bool {
        self.kind == BindingKind::Import
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum BindingKind {
    Import,
    Parameter,
    Variable,
    Function,
    Type,
    Member,
    /// It may stand beside others of its name: a `var`, an overload, an interface, a namespace.
    Repeatable,
    /// Python's `global` and `nonlocal`, which send the scope's own bindings of the name outward.
    Global,
    Nonlocal,
}

/// A type and a value may have one name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Spaces(u8);

bitflags::bitflags! {
    impl Spaces: u8 {
        const VALUE = 1;
        const TYPE = 1 << 1;
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Reference {
    pub referent: Referent,
    pub at: Position,
    pub marks: Marks,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Referent {
    Bound(BindingId),
    /// Nothing in the file binds the name. With it, the scope from which it is looked up.
    Free(Name, ScopeId),
}
