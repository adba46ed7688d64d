//! What the index says of types: how their members are declared, what wraps them, and where code must fit one.

use std::hash::Hasher;
use std::ops::Range;

use rustc_hash::FxHasher;
use serde::{Deserialize, Serialize};

use super::scopes::Position;
use super::{DefinitionId, ExpressionId, TextId};

/// Of a type or of one of its members.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Modifiers(u32);

bitflags::bitflags! {
    impl Modifiers: u32 {
        /// A literal, a constructor or an implementation may leave the member out.
        const OPTIONAL = 1;
        /// A member without a body, or a class that need not give such members one.
        const ABSTRACT = 1 << 1;
        /// The type may have members that its text does not list: by an index signature, a macro or a merge.
        const OPEN = 1 << 2;
        /// The member says that it replaces one of a base.
        const OVERRIDE = 1 << 3;
        const STATIC = 1 << 4;
        const VARIANT = 1 << 5;
        /// Its fields have positions, and no names.
        const TUPLE = 1 << 6;
        /// A literal can make it: a struct, an interface, an object type. Of a constant: it is such a literal.
        const RECORD = 1 << 7;
        /// A field that a generated constructor takes.
        const PARAMETER = 1 << 8;
        const KEYWORD_ONLY = 1 << 9;
        /// Go's `type A B`: a type of its own, and no alias.
        const DEFINED = 1 << 10;
        /// A call gives a promise of what is written as the result.
        const ASYNC = 1 << 11;
        /// A field that is assigned and never declared, which TypeScript does not accept.
        const UNDECLARED = 1 << 12;
        /// A keyword or an attribute keeps it from other packages.
        const PRIVATE = 1 << 13;
        /// Other packages may neither make nor match it in full, so it can grow.
        const EXTENSIBLE = 1 << 14;
        /// Only the code of its own class, or of its own module, may use it.
        const ENCLOSED = 1 << 15;
        /// Only its class and that one's heirs may use it.
        const PROTECTED = 1 << 16;
        /// A function that is declared to tell the type of what it is given.
        const GUARD = 1 << 17;
        /// A fixture, whose result a parameter of its name is given.
        const REQUESTED = 1 << 18;
        /// Its result is not written, but follows from its `return`s.
        const INFERRED = 1 << 19;
        const GENERATOR = 1 << 20;
        const UNSAFE = 1 << 21;
        /// It can be used as the program is compiled.
        const CONST = 1 << 22;
        const READONLY = 1 << 23;
        /// A macro whose arguments are all expressions.
        const TAKES_EXPRESSIONS = 1 << 24;
        /// A method that only a pointer to its type has.
        const OF_POINTER = 1 << 25;
        /// A struct or a variant whose name alone is its value.
        const UNIT = 1 << 26;
        /// A shape that is a function's type. Its value is what a call gives, though its signature may be unknown.
        const CALLABLE = 1 << 27;
    }
}

impl Modifiers {
    /// Whether a call gives something to wait for. An async generator is iterated as it is.
    pub fn gives_future(self) -> bool {
        self.contains(Self::ASYNC) && !self.contains(Self::GENERATOR)
    }
}

/// A built-in type whose contents are followed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Wrapper {
    /// Rust's `Option` and `Result`.
    Fallible,
    Future,
    Sequence,
    Map,
    /// The same members, none of them required.
    Partial,
    /// Most likely the same, but the value may have been narrowed or converted.
    Unsure,
}

/// A way to the contents of a wrapper.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Opening {
    Try,
    Await,
    /// A loop over a sequence.
    Element,
    /// A subscript of a sequence or a map.
    Item,
}

/// Which members a name can mean.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Access {
    Any,
    /// Rust keeps fields and methods apart.
    Field,
    Method,
    /// By a path, which reaches what a method call does, and is given its receiver as an argument.
    Item,
    /// By a string, which no compiler holds to a type's members.
    Quoted,
}

/// Code other than a plain call that must fit a declaration.
#[derive(Debug, Serialize, Deserialize)]
pub struct Application {
    pub form: Form,
    pub subject: ExpressionId,
    pub owner: Option<DefinitionId>,
    pub line: u32,
    pub positional: u32,
    pub named: Vec<(TextId, Position)>,
    /// It may give more than it lists.
    pub has_spread: bool,
    /// Of a conversion: it is given the value itself, and no pointer to it.
    pub is_by_value: bool,
}

impl Application {
    pub fn expressions(&self) -> impl Iterator<Item = ExpressionId> {
        let value = if let Form::Conversion(value) = self.form {
            Some(value)
        } else {
            None
        };
        value.into_iter().chain([self.subject])
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Form {
    /// A literal or a pattern of the subject, which gives every required field.
    Literal,
    /// A literal whose language fills in the fields that it leaves out.
    SparseLiteral,
    /// The attributes of a JSX element.
    Element,
    /// The variants that the arms of a `match` name.
    Match,
    /// The items of an `impl` of a trait.
    Implementation,
    /// The owner, a class, says that it implements the subject.
    Implements,
    /// This value is used as the subject.
    Conversion(ExpressionId),
    /// So many results are taken from a call of the subject.
    Results,
    /// The subject returns so many values.
    Return,
    TypeArguments,
    /// The result of calling the subject is used as it is, with no `await`.
    Taken(Taking),
    /// A literal string or number stands where the subject is expected.
    Choice,
    /// A key is read from the subject, by subscript.
    Key,
    /// A function literal with so many results stands where the subject is expected.
    Callback {
        results: u32,
    },
    /// A trait that could be derived is implemented for the subject.
    Derivable,
}

/// What code does with a value.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Taking {
    Tested,
    Read,
    Iterated,
    Unpacked { count: u32, allows_more: bool },
    Dropped,
}

/// A part of a declaration that is only ever compared as it is written.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Spelled {
    pub span: Range<u32>,
    /// Of its text, without white space.
    #[serde(with = "postcard::fixint::le")]
    pub digest: u32,
}

impl Spelled {
    pub fn of(text: &str, span: Range<usize>) -> Self {
        let mut hasher = FxHasher::default();
        text[span.clone()]
            .bytes()
            .filter(|byte| !byte.is_ascii_whitespace())
            .for_each(|byte| hasher.write_u8(byte));
        Self {
            span: span.start as u32..span.end as u32,
            digest: hasher.finish() as u32,
        }
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Spellings {
    /// A function's result, or what a constant or an alias is.
    pub written_type: Option<Spelled>,
    /// Its type parameters, and what else constrains it.
    pub bounds: Vec<Spelled>,
    pub receiver: Option<Spelled>,
    /// The header of each declaration, where it has several.
    pub overloads: Vec<Spelled>,
}
