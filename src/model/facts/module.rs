//! What resolution needs of a file: its imports, and how far they can be trusted.

use serde::{Deserialize, Serialize};

use super::Name;
use crate::model::index::scopes::{Scope, ScopeId};

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Module {
    /// Stored after the rest, so that it can stay where it lies in the cache.
    #[serde(skip)]
    pub imports: super::lazy_list::LazyList<Import>,
    pub context: Context,
    pub fault: Option<Fault>,
    /// The lines at which the grammar gave up, whether or not anything was hidden.
    pub syntax_errors: Vec<u32>,
    pub flaw: Option<Flaw>,
    pub is_generated: bool,
    /// The surface's `exports` are all that the file offers.
    pub has_authoritative_surface: bool,
    /// The file styles elements outside itself. For a stylesheet: it would even as a CSS module.
    pub has_global_style: bool,
    /// It has a shebang or a `__main__` guard, so it is run by its path.
    pub is_script: bool,
    /// It exports a TypeScript `const enum`.
    pub has_inlined_exports: bool,
    /// The names and patterns after TypeScript's `declare module`.
    pub ambient_modules: Vec<Name>,
    /// The names in the lists of exports of those declarations.
    pub ambient_exports: Vec<Name>,
    /// The `name_hash` of each type that it adds methods or traits to, as Go and Rust allow any file to.
    pub extended_types: Vec<u32>,
    /// The macros that it defines, which any file may call.
    pub macros: Vec<Name>,
    /// How many definitions its index has, so that they can be numbered without decoding it.
    pub definition_count: u32,
    /// A digest of all that other files can see of it.
    #[serde(with = "postcard::fixint::le")]
    pub outline: u64,
}

pub fn name_hash(name: &str) -> u32 {
    xxhash_rust::xxh3::xxh3_64(name.as_bytes()) as u32
}

/// A syntax error that is certain.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Flaw {
    pub line: u32,
    pub kind: FlawKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum FlawKind {
    ConflictMarker,
    OpenBracket,
    StrayBracket,
    Indentation,
    StrayAwait,
}

/// Why a file's facts are not whole.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Fault {
    /// A syntax error at this line may hide an import or an export.
    Damaged(u32),
    Binary,
    TooLarge,
    TooMuchLexing,
    TooManyImports,
    SpecifierTooLong,
    TooManyBodies,
    TooManyAnchors,
    TooMuchParsing,
}

impl Module {
    /// Whether some of the text could not be read as code.
    pub fn is_damaged(&self) -> bool {
        self.fault.is_some() || !self.syntax_errors.is_empty()
    }

    /// The line from which imports or exports may be missing.
    pub fn failure_line(&self) -> Option<u32> {
        match self.fault? {
            Fault::Damaged(line) => Some(line),
            Fault::TooManyBodies | Fault::TooManyAnchors => None,
            _ => Some(1),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Import {
    /// As written. For `Form::Pattern`, `*` stands for each computed part.
    pub specifier: Name,
    pub line: u32,
    pub last_line: u32,
    pub form: Form,
    pub timing: Timing,
    /// The importer expects that the target may be absent.
    pub is_optional: bool,
    /// It stands in a branch or a loop, so it may not run. In Rust: its path may have another start than it seems to.
    pub is_conditional: bool,
    /// Where it binds its names, or from where its path starts.
    pub scope: ScopeId,
    pub selectors: Vec<Selector>,
}

impl Import {
    /// The names of a Rust path, which has colons only in pairs. One character is quicker to search for than two.
    pub fn segments(&self) -> impl Iterator<Item = &str> {
        self.specifier.split(':').step_by(2)
    }

    /// Whether only the type checker reads it, going by the importer alone.
    pub fn is_for_types(&self) -> bool {
        let is_type = |it: &Selector| it.usage == Usage::MarkedType;
        self.timing == Timing::Never
            || (!self.selectors.is_empty() && self.selectors.iter().all(is_type))
    }

    /// Equal but for where in the file they stand.
    pub fn means_the_same(&self, other: &Self) -> bool {
        let meaning = |it: &Self| (it.form, it.timing, it.is_optional, it.scope);
        meaning(self) == meaning(other)
            && self.specifier == other.specifier
            && self.selectors == other.selectors
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Form {
    /// `import`, `from … import`, `use`.
    Declaration,
    /// `import "x"`.
    SideEffect,
    /// `export … from`, `pub use`.
    ReExport,
    Require,
    /// `import("x")`, `import_module("x")`.
    Call,
    /// `new URL("x", import.meta.url)`.
    Url,
    /// A computed name with a fixed start.
    Pattern,
    /// `import.meta.glob`.
    Glob,
    /// A computed name that could be anything.
    Computed,
    /// Loaded by a tool on the file's behalf: `jest.mock`, `pytest_plugins`, an image in a Vue template.
    Implicit,
    /// A qualified path in Rust code.
    Path,
    ExternCrate,
    /// `mod x;`, whose `scope` is the declared module itself.
    Module,
    /// `include_str!`, `go:embed`.
    Embed,
    /// `include!`, whose target is code of the including module.
    Include,
    /// `@import`, `@use`, `@forward`, `composes`.
    Style,
    StyleUrl,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Timing {
    Load,
    /// In Rust: only under some `cfg`.
    Later,
    /// Marked as being for the type checker alone.
    Never,
}

/// One name that an import takes or binds.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Selector {
    /// `Selector::MODULE` for the module itself, `Selector::ALL` for a star.
    pub name: Name,
    pub alias: Option<Name>,
    pub usage: Usage,
}

impl Selector {
    pub const MODULE: &str = "";
    pub const ALL: &str = "*";
    /// What a module offers under no name, so that each importer gives it one.
    pub const DEFAULT: &str = "default";

    pub fn new(name: &str, alias: Option<&str>) -> Self {
        Self {
            name: name.into(),
            alias: alias.filter(|alias| *alias != name).map(Name::from),
            usage: Usage::Value,
        }
    }

    pub fn local(&self) -> &str {
        self.alias.as_ref().unwrap_or(&self.name)
    }

    pub fn is_named(&self) -> bool {
        self.name != Self::MODULE && self.name != Self::ALL
    }
}

/// The strongest use of a TypeScript binding, weakest first. Other languages always say `Value`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Usage {
    MarkedType,
    TypeOrNone,
    /// The same in a file with JSX, which uses the binding if the tsconfig names it as the factory.
    BesideJsx,
    /// Names the type of something decorated, which `emitDecoratorMetadata` turns into a value.
    Metadata,
    Exported,
    Value,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Context {
    #[default]
    None,
    Rust(RustFile),
    Go {
        package: Name,
        build: Build,
        /// The tags that its constraint asks for.
        tags: Vec<Name>,
    },
}

impl Context {
    pub fn build(&self) -> Option<(&Name, Build)> {
        match self {
            Self::Go { package, build, .. } => Some((package, *build)),
            _ => None,
        }
    }

    pub fn rust(&self) -> Option<&RustFile> {
        match self {
            Self::Rust(file) => Some(file),
            _ => None,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Build {
    Always,
    /// Constrained, and built for linux/amd64 with no custom tags.
    ByDefault,
    Elsewhere,
    Ignored,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RustFile {
    /// The index's first scopes: the modules and the blocks with a `use`. A parent always precedes its children.
    pub scopes: Vec<Scope>,
    /// Sorted by scope.
    pub modules: Vec<ModuleItem>,
    /// The scopes in which a macro call among the items may declare names that cannot be seen.
    pub macro_scopes: Vec<ScopeId>,
    /// It has a `#![cfg]` of its own.
    pub is_conditional: bool,
    pub has_tests: bool,
    pub has_includes: bool,
    pub has_globs: bool,
    /// The names that a `pub(crate) use` binds: no exports, but not private either.
    pub shared_uses: Vec<Name>,
    /// The lines of the `pub use` leaves that are hidden from the documentation.
    pub hidden_uses: Vec<u32>,
    /// The macros under `#[macro_export]`, which are named from the crate's root.
    pub exported_macros: Vec<Name>,
    pub module_macros: Vec<ModuleMacro>,
}

/// A macro that declares a module of each name that it is given.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct ModuleMacro {
    pub name: Name,
    /// It also takes each module's names with a glob.
    pub opens: bool,
    pub is_conditional: bool,
}

impl RustFile {
    /// The `mod` that opens a scope.
    pub fn module(&self, scope: ScopeId) -> Option<&ModuleItem> {
        let found = self
            .modules
            .binary_search_by_key(&scope, |module| module.scope);
        found.ok().map(|index| &self.modules[index])
    }

    pub fn children(&self, parent: ScopeId) -> impl Iterator<Item = &ModuleItem> {
        self.modules.iter().filter(move |module| {
            self.scopes
                .get(module.scope.index())
                .is_some_and(|scope| scope.parent == parent)
        })
    }
}

/// A `mod`, with what its attributes say.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ModuleItem {
    pub name: Name,
    /// The scope that it opens, which is empty for `mod x;`.
    pub scope: ScopeId,
    pub is_inline: bool,
    /// From `#[path]`, or several from `cfg_attr`.
    pub paths: Vec<Name>,
    /// With `cfg_attr` paths, the conventional file may be used too.
    pub paths_are_conditional: bool,
    /// It is `pub`, and not hidden from the documentation.
    pub is_published: bool,
    /// Under `cfg` or inside a macro call.
    pub is_conditional: bool,
    /// Inside `macro_rules!`, so declared wherever the macro is called.
    pub is_template: bool,
    /// There is no `mod`, only a name that is given to this macro. Resolution tells whether that declares a module.
    pub maker: Option<Name>,
}
