//! What resolving one import can give, and the collector that every language fills.

use crate::model::index::scopes::ScopeId;
use serde::{Deserialize, Serialize};

use super::patterns::PatternKey;
use super::{Project, strict};
use crate::model::edge::{EdgeKind, GapKind};
use crate::model::facts::{Form, Import};
use crate::model::view::FileId;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Outcome {
    Edge(FileId, EdgeKind),
    /// The files that a computed name can match. For queries only.
    Matches(PatternKey),
    /// A file that a test runner or a compiler consults on the importer's behalf. It is no edge.
    Implicit(FileId),
    /// Local, but no other file: a namespace package, a name of the same module.
    Local,
    External,
    NodeBuiltin,
    /// Taken for external only because nothing local has the name. Holds the manifest that could declare it.
    Presumed(Option<FileId>),
    /// Nothing local has the name and no manifest declares it, where one must. It is an `unresolved` gap too.
    Undeclared(Option<FileId>),
    /// Stands beside the edge to a package of the workspace that this manifest must declare, and does not.
    Unlisted(Option<FileId>),
    /// Local by its form, and certainly not there. Reported as an `unresolved` gap.
    Missing,
    Gap(GapKind),
}

impl Outcome {
    pub fn gap(self) -> Option<GapKind> {
        match self {
            Self::Gap(kind) => Some(kind),
            Self::Missing | Self::Undeclared(_) => Some(GapKind::Unresolved),
            _ => None,
        }
    }

    /// The same outcome, but no ground for a finding.
    pub fn uncertain(self) -> Self {
        match self {
            Self::Missing | Self::Undeclared(_) => Self::Gap(GapKind::Unresolved),
            Self::Presumed(_) => Self::External,
            Self::Unlisted(_) => Self::Unlisted(None),
            other => other,
        }
    }

    /// The same outcome, but a ground for a finding only if the import led somewhere before.
    pub fn unless_new(self) -> Self {
        if self == Self::Missing {
            Self::Undeclared(None)
        } else {
            self
        }
    }

    pub fn is_external(self) -> bool {
        matches!(self, Self::External | Self::NodeBuiltin | Self::Presumed(_))
    }
}

/// What an outcome rests on. Strict resolution confirms only the first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Basis {
    /// The import's own text, and the files that exist.
    Text,
    /// A manifest or the runtime: the import names a package or an alias.
    Manifest,
    /// An order of preference among several candidates.
    Choice,
    /// A build condition that may not hold.
    Condition,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reference {
    /// An index into the file's imports. `None` for an edge that no line spells out.
    pub import: Option<u32>,
    pub part: Part,
    pub outcome: Outcome,
}

/// How much of its import a reference accounts for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Part {
    Whole,
    /// One name of a Python `from` import, found in this `__init__.py` or not at all.
    Name(u32, FileId),
    /// One name of a Python `from` import, which is a module.
    Submodule(u32),
    /// A Rust module whose names are brought in by the macro that declares it.
    Opened,
    /// The leading segments of a Rust path: `to_file` lead to the target, and `named` to the module `scope` in it.
    Segments {
        to_file: u8,
        named: u8,
        scope: ScopeId,
    },
}

/// Collects the references of one import.
pub struct References<'a> {
    project: &'a Project<'a>,
    index: u32,
    import: &'a Import,
    basis: Basis,
    list: Vec<Reference>,
}

impl References<'_> {
    pub fn add(&mut self, outcome: Outcome) {
        self.add_part(Part::Whole, outcome);
    }

    pub fn add_part(&mut self, part: Part, outcome: Outcome) {
        let outcome = match outcome {
            Outcome::Edge(target, _) if self.import.form == Form::Implicit => {
                Outcome::Implicit(target)
            }
            _ if self.import.form == Form::Implicit => return,
            _ if self.import.is_optional => outcome.uncertain(),
            _ => outcome,
        };
        self.list.push(Reference {
            import: Some(self.index),
            part,
            outcome,
        });
        if matches!(outcome, Outcome::Edge(target, _) if self.project.hides_imports(target)) {
            self.add_part(part, Outcome::Gap(GapKind::Unresolved));
        }
    }

    /// `find` gives the files that a pattern matches. It is called once for all the imports with the same `pattern`.
    pub fn add_matches(&mut self, pattern: &str, find: impl FnOnce() -> Vec<FileId>) {
        if self.project.is_for_queries {
            self.add(Outcome::Matches(
                self.project.patterns.intern(pattern, find),
            ));
        }
    }

    /// The first thing other than the text counts.
    pub fn rest_on(&mut self, basis: Basis) {
        if self.basis == Basis::Text {
            self.basis = basis;
        }
    }

    /// Says that the references so far were inferred. `read` adds what the import's text would give by itself, and
    /// is called only where inferences are filtered out.
    pub fn or_by_text(&mut self, read: impl FnOnce(&mut Self)) {
        if self.project.settings.is_strict() {
            self.list.clear();
            self.basis = Basis::Text;
            read(self);
        }
    }
}

/// Calls `resolve` for each import of a file.
pub fn each_import<'a>(
    project: &Project<'a>,
    file: FileId,
    mut resolve: impl FnMut(&'a Import, &mut References<'_>),
) -> Vec<Reference> {
    let (imports, is_strict) = (project.facts.imports(file), project.settings.is_strict());
    let mut all = Vec::with_capacity(imports.len());
    let mut list = Vec::new();
    for (index, import) in (0..).zip(imports) {
        let mut references = References {
            project,
            index,
            import,
            basis: Basis::Text,
            list,
        };
        if import.form == Form::Computed {
            references.add(Outcome::Gap(GapKind::UnsupportedDynamic));
        } else if is_strict && let Some(outcomes) = strict::by_form(import) {
            for outcome in outcomes {
                references.add(*outcome);
            }
        } else {
            resolve(import, &mut references);
        }
        list = references.list;
        if is_strict {
            strict::filter(project, Some(import), references.basis, &mut list);
        }
        all.append(&mut list);
    }
    all
}
