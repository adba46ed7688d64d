//! Where code names or calls something, with what a call gives and what a function takes.

use serde::{Deserialize, Serialize};

use super::types::Spelled;
use super::{DefinitionId, ExpressionId, TextId};

#[derive(Debug, Serialize, Deserialize)]
pub struct Use {
    /// `None` for code at the top level.
    pub owner: Option<DefinitionId>,
    pub expression: ExpressionId,
    pub line: u32,
    /// The column after its last name. An expression that a line mentions twice has the first.
    pub end: u32,
    pub marks: Marks,
    pub call: Option<Box<Call>>,
}

/// What surrounds a use.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Marks(u32);

bitflags::bitflags! {
    impl Marks: u32 {
        /// In a function, so loading the file does not run it.
        const DEFERRED = 1;
        const IN_TYPE = 1 << 1;
        /// In a branch, a loop or a `try`.
        const CONDITIONAL = 1 << 2;
        const IN_DECORATOR = 1 << 3;
        /// Among the bases of a class.
        const IN_BASE = 1 << 4;
        /// In a call that loading makes. A function that is written there may be run at once.
        const IN_LOAD_CALL = 1 << 5;
        /// The target of an assignment.
        const WRITTEN = 1 << 6;
        /// The `a` of `a.b`.
        const RECEIVER = 1 << 7;
        /// It may be no name of the module at all: a field's key, or a word in a macro's arguments.
        const UNSURE = 1 << 8;
        /// In a list of exports, which neither runs anything nor uses anything.
        const IN_EXPORT_LIST = 1 << 9;
        /// It runs only when the file is started by itself: under Python's `__main__` guard, or in a doctest.
        const IN_MAIN = 1 << 10;
        /// It is only tested or patched, as the class in `isinstance(x, Cart)` is. No object is made of it.
        const INSPECTED = 1 << 11;
        /// For the type checker alone: under `TYPE_CHECKING`, or bound by `import type`.
        const ERASED = 1 << 12;
        /// Something that cannot be seen may supply the name: a macro that rewrites the code, or another part of its namespace.
        const MAY_BE_SUPPLIED = 1 << 13;
        /// In text that could not be read as code, where it may be a declaration.
        const MAY_DECLARE = 1 << 14;
        /// Of a binding: it holds only in some builds or branches.
        const ALTERNATIVE = 1 << 15;
        /// Of a binding: no other module may name it.
        const PRIVATE = 1 << 16;
        /// Of a binding: every file sees it, with no import.
        const GLOBAL = 1 << 17;
        /// Of a reference: it is written inside a string, as a forward reference is.
        const QUOTED = 1 << 18;
        /// Of a binding: it is there for its file to read, and not as a part of a pattern or to be passed on.
        const FOR_READING = 1 << 19;
        /// Of a reference: it runs before any binding of its variable can have.
        const TOO_EARLY = 1 << 20;
        /// It is unsure only because it stands among a macro's arguments.
        const IN_MACRO = 1 << 21;
        /// Of a binding: its statement must declare some name, and all of its names were there already.
        const REDUNDANT = 1 << 22;
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Call {
    /// The callee as written.
    pub callee: TextId,
    /// `None` when they cannot be counted, as with a spread.
    pub arguments: Option<Arguments>,
    /// The arguments that are, or may be, instances of a local class.
    pub objects: Vec<ExpressionId>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Arguments {
    pub positional: u32,
    pub keywords: Vec<TextId>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Signature {
    pub receiver: Receiver,
    /// Without the receiver.
    pub parameters: Vec<Parameter>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Receiver {
    /// There is none, or a call never passes it.
    None,
    /// A call through the type passes it as the first argument: `Cart::total(cart)`.
    Instance,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Parameter {
    pub name: TextId,
    pub passing: Passing,
    pub is_optional: bool,
    pub written_type: Option<Spelled>,
    pub default: Option<Spelled>,
}

/// The lines of a macro's arguments.
#[derive(Debug, Serialize, Deserialize)]
pub struct MacroCall {
    /// As it is written, without `!`.
    pub path: TextId,
    pub first_line: u32,
    pub last_line: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Passing {
    ByPosition,
    Either,
    ByKeyword,
    /// `...rest` and `*args`.
    OtherPositions,
    /// `**kwargs`.
    OtherKeywords,
}

/// Lines whose author expects a failure there, or tests for it first.
#[derive(Debug, Serialize, Deserialize)]
pub struct Guard {
    pub first_line: u32,
    pub last_line: u32,
    pub against: Failures,
    /// With `Failures::PROBED`, the names that the code asks for first.
    pub probed: Vec<TextId>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Failures(u8);

bitflags::bitflags! {
    impl Failures: u8 {
        const IMPORT = 1;
        /// A module or an object lacks a name.
        const MEMBER = 1 << 1;
        const CALL = 1 << 2;
        /// Nothing binds a bare name.
        const UNBOUND = 1 << 3;
        /// Of a guard: it holds only for the names that its test spells.
        const PROBED = 1 << 4;
        /// A value is refused, or a mapping lacks a key.
        const VALUE = 1 << 5;
        const NAME = Self::MEMBER.bits() | Self::UNBOUND.bits();
    }
}
