//! What a lookup of a name can give, and what each language says of its names.

use super::Symbol;
use crate::model::index::Symbols;
use crate::model::index::scopes::ScopeId;
use schemars::JsonSchema;
use serde::Serialize;
use std::borrow::Cow;
use std::sync::Arc;
use strum::Display;

use super::{Names, Passed, Semantics, Value};
use crate::model::facts::{FileFacts, Name};
use crate::model::index::types::Wrapper;
use crate::model::view::FileId;
use crate::model::view::View;
use crate::resolve::{Outcome, Reference, Resolution};

/// A file, or a scope in it that is a module or has imports. Where files share their names, any stands for them all.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ModuleId {
    pub file: FileId,
    pub scope: ScopeId,
}

impl From<FileId> for ModuleId {
    fn from(file: FileId) -> Self {
        Self {
            file,
            scope: ScopeId::FILE,
        }
    }
}

/// Who asks: the module's own code sees more than its importers do.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Viewpoint {
    Inside,
    Outside,
}

/// A package that is only a folder, with no file of its own.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Package {
    /// Some file below it, whose path starts with the folder's.
    pub inner: FileId,
    pub path_length: u32,
}

impl Package {
    pub fn folder(self, view: &View) -> &str {
        &view.path(self.inner)[..self.path_length as usize]
    }
}

/// A member to which a language gives a meaning of its own.
#[derive(Clone, Copy, PartialEq)]
pub enum Hook {
    /// Of a function: it calls or binds the function.
    CallsFunction,
    /// Of an object: its class.
    OwnClass,
    /// The language runs it, where code names only the class or the object.
    Special,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Target {
    /// What a module declares, under the name that it has there.
    Declared(ModuleId, Name),
    Module(ModuleId),
    Folder(Package),
    External,
    /// The name is bound, but to what cannot be told.
    Opaque,
    /// The name is bound by an import that leads nowhere. The fault lies at that import.
    Unresolved,
}

impl Target {
    /// What an import that gives no edge to source stands for.
    pub fn of_outcome(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Local => Self::Opaque,
            Outcome::Edge(..) => Self::External,
            _ if outcome.is_external() => Self::External,
            _ => Self::Unresolved,
        }
    }
}

/// One step toward a name's meaning: a target, and the names to look up in it, one inside the other.
#[derive(Debug, Clone)]
pub struct Route<'a> {
    pub start: Target,
    pub path: Vec<&'a str>,
    /// The name is passed on for the type checker alone.
    pub is_type: bool,
}

impl<'a> From<Target> for Route<'a> {
    fn from(start: Target) -> Self {
        Self {
            start,
            path: Vec::new(),
            is_type: false,
        }
    }
}

impl<'a> Route<'a> {
    pub fn to_name(module: impl Into<ModuleId>, name: &'a str) -> Self {
        Self {
            path: vec![name],
            ..Target::Module(module.into()).into()
        }
    }
}

#[derive(Debug, Clone)]
pub enum Lookup {
    Found(Arc<Found>),
    Absent,
    Unknown(Doubt),
}

#[derive(Debug, Default)]
pub struct Found {
    /// Never empty. A name that is bound several times has several, the likeliest first.
    pub targets: Vec<Target>,
    /// Every way to it is for the type checker alone.
    pub is_type: bool,
}

/// Why a name that was not found may exist all the same.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Doubt {
    pub reason: DoubtReason,
    pub file: FileId,
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema, Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum DoubtReason {
    /// The module makes names as it runs or as it is compiled.
    DynamicNames,
    /// It takes all the names of a module that cannot be read.
    ForeignStar,
    /// A part of it could not be read.
    Unread,
    /// The chain of re-exports is longer than the limit.
    Limit,
}

/// Where imports lead: a finished resolution, or a resolver that is still at work.
pub trait Imports: Sync {
    fn references(&self, file: FileId, import: u32) -> Cow<'_, [Reference]>;

    /// The files that import one. A resolver that is still at work knows none.
    fn importers(&self, _file: FileId) -> Vec<FileId> {
        Vec::new()
    }

    /// The files whose names a tool imports for one, with no line to say so.
    fn suppliers(&self, _file: FileId) -> Vec<FileId> {
        Vec::new()
    }

    /// Whether some build compiles the file.
    fn is_built(&self, _file: FileId) -> bool {
        true
    }
}

/// What a language says of its names. None of these follows an import: `Names` does that.
pub trait NameRules: Sync {
    /// What a module's own text binds to a name.
    fn bindings<'a>(
        &self,
        names: &Names<'a>,
        module: ModuleId,
        name: &str,
        from: Viewpoint,
    ) -> Vec<Route<'a>>;

    /// Every name for which `bindings` has an answer from outside.
    fn bound_names<'a>(&self, names: &Names<'a>, module: ModuleId) -> Vec<&'a str>;

    /// The modules whose names show through this one.
    fn stars<'a>(&self, names: &Names<'a>, module: ModuleId, from: Viewpoint) -> Vec<Route<'a>>;

    /// Whether a star passes a name on.
    fn star_takes(&self, name: &str) -> bool;

    /// Where one name of an import leads, or the whole import if it has no such list.
    fn route<'a>(
        &self,
        names: &Names<'a>,
        file: FileId,
        import: u32,
        selector: Option<u32>,
    ) -> Vec<Route<'a>>;

    /// What a `Target::Folder` holds under a name.
    fn in_folder<'a>(&self, _names: &Names<'a>, _folder: &str, _name: &str) -> Option<Target> {
        None
    }

    /// Why a module may have names that its text does not show.
    fn doubt(&self, names: &Names<'_>, module: ModuleId, name: &str) -> Option<DoubtReason>;

    /// Whether something far from the module may give it a name, or excuse its user. This may search the whole view,
    /// so it is asked only before a finding. `user` is given where its own mocks or blocks may matter.
    fn may_be_supplied(
        &self,
        _: &Semantics<'_>,
        _user: Option<FileId>,
        _: ModuleId,
        _name: &str,
    ) -> bool {
        false
    }

    /// Whether a file's names and calls are checked by the toolchain or at run time, so that a wrong one is a fault.
    fn checks(&self, names: &Names<'_>, file: FileId) -> Checks;

    /// How a dotted string is followed, in a language that can import by such a string.
    fn string_reader(&self) -> Option<StringReader> {
        None
    }

    /// The names that a file gives to every other, with no import.
    fn globals<'a>(&self, _: &FileFacts, _: &'a Symbols) -> Vec<&'a str> {
        Vec::new()
    }

    /// The names of the modules that a file declares.
    fn submodules<'a>(&self, _: &'a FileFacts) -> Vec<&'a str> {
        Vec::new()
    }

    /// Whether calling something of a name, which leads to no function, makes a value and runs nothing.
    fn only_builds(&self, _name: &str) -> bool {
        false
    }

    /// Whether calling a function of some name loads a module.
    fn loads_module(&self, _function: &str) -> bool {
        false
    }

    /// Whether a star passes on a name from the module that it takes.
    fn passes_to_star(&self, _: &Names<'_>, _: ModuleId, _name: &str) -> bool {
        true
    }

    /// Whether `Name[…]` gives a type or a function its type arguments. Otherwise it reads a property.
    fn has_type_subscripts(&self) -> bool {
        true
    }

    /// Whether a name that a lookup finds may also mean something that no lookup lists.
    fn has_unlisted_rival(&self, _: &Names<'_>, _: ModuleId, _name: &str) -> bool {
        false
    }

    /// How a built-in method of a wrapper gives its contents, if it does.
    fn passes_on(&self, _: Wrapper, _method: &str) -> Option<Passed> {
        None
    }

    /// Whether what a file offers is the same wherever it lies, and reaches others only through their imports.
    fn has_placeless_modules(&self) -> bool {
        false
    }

    /// Whether other modules can take a name that a file binds, though no list of exports has it.
    fn offers(&self, _: &FileFacts, _name: &str) -> bool {
        true
    }

    /// The fixture that a parameter of some name asks for in a file, if that is certain.
    fn requested(&self, _: &Semantics<'_>, _asker: FileId, _name: &str) -> Option<Symbol> {
        None
    }

    /// Whether a file may give methods to a type that another declares.
    fn may_extend(&self, _: &View, _extender: FileId, _home: FileId) -> bool {
        true
    }

    fn hook(&self, _member: &str) -> Option<Hook> {
        None
    }

    /// The method by which an object in a class's field decides what reading that field gives.
    fn descriptor_method(&self) -> Option<&'static str> {
        None
    }

    /// What runs when an object or a module is called.
    fn call_member(&self) -> Option<&'static str> {
        None
    }

    /// Whether a member of some name runs as an object is made.
    fn constructs(&self, member: &str) -> bool {
        member == self.constructor()
    }

    /// The method that runs when a class is called.
    fn constructor(&self) -> &'static str;
}

pub type StringReader = fn(&Semantics<'_>, &Resolution, FileId, &str) -> Option<Spelled>;

/// How far a dotted string leads.
pub struct Spelled {
    /// What each of its leading parts stands for.
    pub steps: Vec<Value>,
    pub is_whole: bool,
    /// The part after those is certainly not there.
    pub is_absent: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Checks {
    pub imported_names: bool,
    /// As in `module.name`.
    pub members: bool,
    /// The names that no import binds.
    pub bare_names: bool,
    pub calls: bool,
    /// The props that markup gives, even where calls are not judged.
    pub elements: bool,
}

impl Checks {
    pub const ALL: Self = Self {
        imported_names: true,
        members: true,
        elements: true,
        bare_names: true,
        calls: true,
    };
}
