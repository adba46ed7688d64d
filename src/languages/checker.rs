//! What a language says of the code that seems broken. Most of this searches the view, so it is asked only before a finding.

use rustc_hash::FxHashSet;

use crate::base::text::{Lines, word_offsets};
use crate::model::code::Level;
use crate::model::index::scopes::{Binding, BindingKind, Referent, ScopeKind};
use crate::model::index::types::{Form, Modifiers};
use crate::model::index::uses::{Failures, Passing};
use crate::model::index::uses::{Marks, Use};
use crate::model::index::{Expression, ExpressionId, Symbols};
use crate::model::view::FileId;
use crate::semantic::Lineage;
use crate::semantic::ModuleId;
use crate::semantic::Target;
use crate::semantic::{Member, Slot};
use crate::semantic::{Semantics, Symbol};

/// How sure it is that a name which was not found is not there, from the least.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Absence {
    /// Something supplies it, or well may.
    Supplied,
    /// What cannot be read may always have had it, as a base from another package may. Losing it is only a warning.
    Shared,
    /// Something may supply names, but is unlikely to make up for a plain definition that was lost.
    Open,
    Likely,
    Closed,
}

/// The code that uses a name.
#[derive(Clone, Copy)]
pub struct User<'u, 'a> {
    pub semantics: &'u Semantics<'a>,
    pub file: FileId,
    pub symbols: &'a Symbols,
    pub line: u32,
    pub marks: Marks,
    pub is_imported: bool,
}

/// Why a name that exists is out of a user's reach.
#[derive(Clone, Copy)]
pub struct Bar {
    /// Completes the sentence "`name` ...".
    pub reason: &'static str,
    pub cure: &'static str,
    pub absence: Absence,
}

/// A name that nothing uses.
pub struct Unused<'a> {
    pub name: &'a str,
    pub line: u32,
    pub kind: BindingKind,
}

/// Two files of one folder that name different packages.
pub struct SplitPackage<'a> {
    pub own: &'a str,
    pub own_line: u32,
    pub file: FileId,
    pub other: &'a str,
    pub other_line: u32,
}

/// What decides the arguments that a class takes.
pub enum Construction<'a> {
    /// Its constructor, or the one that it inherits.
    Declared,
    Generated(Vec<Slot<'a>>),
    Unknown,
}

/// When a class that leaves a member abstract is refused.
#[derive(PartialEq)]
pub enum Refusal {
    AsItIsDeclared,
    AsItIsCalled,
    Never,
}

/// What a method must keep of the one that it replaces or implements.
pub enum Overriding {
    /// The counts of its parameters and results.
    Exact,
    MayTakeFewer,
    /// It must take the calls that are made of the other.
    ByCalls,
}

/// A comment that tells a type checker or a linter to expect a failure.
pub struct Directive {
    pub text: &'static str,
    pub line: u32,
    pub is_above_its_code: bool,
}

pub trait Checker: Sync {
    fn overriding(&self) -> Overriding {
        Overriding::MayTakeFewer
    }

    /// How sure a fault is that only a written type shows, and that the program may run with.
    fn strength_of_types(&self, _: User<'_, '_>) -> Absence {
        Absence::Closed
    }

    /// Whether numbers, strings and lists have methods.
    fn has_members_on_plain_data(&self) -> bool {
        true
    }

    /// Whether the fields of a class are the keys of a mapping.
    fn lists_keys(&self, _: &Semantics<'_>, _class: Symbol) -> bool {
        false
    }

    /// For a member that is asked of what an async function gives.
    fn member_of_future(&self, _: User<'_, '_>, _name: &str) -> Absence {
        Absence::Supplied
    }

    /// For a member that is not public.
    fn hides(&self, _: User<'_, '_>, _: &Member<'_>) -> Option<Bar> {
        None
    }

    /// For a method that is called on a type or on a value.
    fn wrong_receiver(&self, _: User<'_, '_>, _call: &Use, _: &Member<'_>) -> Option<Bar> {
        None
    }

    /// For a name of a module that is read above its binding.
    fn before_its_binding(&self, _: User<'_, '_>, _name: &str) -> Absence {
        Absence::Closed
    }

    /// Whether the arguments of the macro at a path are plain expressions.
    fn takes_expressions(&self, _: User<'_, '_>, _path: &str) -> bool {
        false
    }

    /// Whether a type derives the trait that a user names.
    fn is_derived(&self, _: User<'_, '_>, _subject: Symbol, _name: &str) -> bool {
        false
    }
    fn construction<'a>(&self, _: &Semantics<'a>, _class: Symbol) -> Construction<'a> {
        Construction::Declared
    }

    /// Whether a class takes its fields as keywords, and no others.
    fn takes_only_fields(&self, _: &Semantics<'_>, _: &Lineage<'_>) -> bool {
        false
    }

    fn refusal_of_abstract(&self, _: &Semantics<'_>, lineage: &Lineage<'_>) -> Refusal {
        if lineage.foreign.is_empty() {
            Refusal::AsItIsDeclared
        } else {
            Refusal::Never
        }
    }

    /// Whether a literal or an element of a type may give a key.
    fn takes_key(
        &self,
        semantics: &Semantics<'_>,
        lineage: &Lineage<'_>,
        _: Form,
        key: &str,
    ) -> bool {
        lineage
            .types
            .iter()
            .any(|holder| holder.symbols(semantics).field(holder.id, key).is_some())
    }

    /// The members that a literal or an element of a type must give, unless they are optional.
    fn expected_keys<'a>(
        &self,
        semantics: &Semantics<'a>,
        subject: Symbol,
        _: Form,
    ) -> Vec<Member<'a>> {
        Vec::from_iter(
            subject
                .members(semantics)
                .into_iter()
                .filter(|member| member.definition.is_none()),
        )
    }

    /// Whether assigning a member that a type lacks makes it.
    fn lets_assignment_add(&self, _: User<'_, '_>) -> bool {
        false
    }

    /// The most that can be said of a bare name in a module that has names which cannot be seen.
    /// The name is given where the module's own text is the cause.
    fn beside_unseen_names(&self, _: User<'_, '_>, _name: Option<&str>) -> Absence {
        Absence::Open
    }

    /// Whether the language's own types have a member of some name.
    fn is_common_member(&self, name: &str) -> bool;

    /// The names in a type's decorator that may give it members.
    fn member_makers<'d>(&self, decorator: &'d str) -> Vec<&'d str> {
        Vec::from_iter(decorator.split('(').next())
    }

    /// For a macro that no file declares or imports.
    fn free_macro(&self, _: User<'_, '_>, _name: &str) -> Absence {
        Absence::Supplied
    }

    /// Whether a framework gives a file the names of some package with no import.
    fn is_injected(&self, _: User<'_, '_>, _specifier: &str) -> bool {
        false
    }

    /// Whether a view shows that a host supplies a name, by using it elsewhere with no import.
    fn is_known_global(&self, _: &Semantics<'_>, _name: &str) -> bool {
        false
    }

    /// The directives that cover a line of a text.
    fn directives(&self, _text: &str, _: &Lines, _line: u32, _: Failures) -> Vec<Directive> {
        Vec::new()
    }
    /// Whether the language or its usual hosts have the name. This one is asked of every free name.
    fn is_built_in(&self, name: &str) -> bool;

    /// For a name that neither the file nor a lookup finds.
    fn free_name(&self, user: User<'_, '_>, name: &str) -> Absence;

    /// For a name that the text of another module does not declare, though a macro or a build may, or another module may be meant.
    fn absence_from(&self, _: User<'_, '_>, _: ModuleId, _name: &str) -> Absence {
        Absence::Closed
    }

    /// For a name that the lookup in `module` led to some targets.
    fn bar(
        &self,
        user: User<'_, '_>,
        module: FileId,
        name: &str,
        targets: &[Target],
    ) -> Option<Bar>;

    /// For a member that no local type of a lineage declares.
    fn member(
        &self,
        user: User<'_, '_>,
        lineage: &Lineage<'_>,
        name: &str,
        expression: Option<Expression>,
    ) -> Absence;

    /// Whether something other than a function's own text may decide what a call of it takes.
    fn may_take_otherwise(&self, user: User<'_, '_>, call: &Use, function: Symbol) -> bool;

    /// What a second binding of a name in one scope is, if it is a fault.
    fn clash(
        &self,
        user: User<'_, '_>,
        scope: ScopeKind,
        first: &Binding,
        second: &Binding,
    ) -> Option<Level>;

    /// Whether two files that share their names are sure to be built together.
    fn are_built_together(&self, _: &Semantics<'_>, _: FileId, _: FileId) -> bool {
        false
    }

    /// A file that is built with this one, and names another package.
    fn other_package<'a>(&self, _: &Semantics<'a>, _: FileId) -> Option<SplitPackage<'a>> {
        None
    }

    fn unused<'a>(&self, user: User<'_, 'a>) -> Vec<Unused<'a>>;

    /// The line that would give the user a name as a neighbour has it.
    fn import_line(&self, user: User<'_, '_>, neighbour: FileId, name: &str) -> Option<String>;
}

/// Whether a list of words, with white space between them, has one.
pub fn is_among(list: &str, name: &str) -> bool {
    list.split_ascii_whitespace().any(|known| known == name)
}

impl<'a> User<'_, 'a> {
    pub fn path(&self) -> &'a str {
        self.semantics.names.view.path(self.file)
    }

    pub fn text_of(&self, file: FileId) -> String {
        self.semantics.names.view.read(file).unwrap_or_default()
    }

    /// The files of the user's language whose names or strings hold a word.
    pub fn mentioning(&self, word: &str) -> Vec<(FileId, &'a Symbols)> {
        let names = &self.semantics.names;
        let files = names
            .view
            .class(self.file)
            .language()
            .map(|it| names.facts.mentioning(it, word));
        files
            .into_iter()
            .flatten()
            .filter_map(|file| Some((file, self.semantics.symbols(file)?)))
            .collect()
    }

    /// The bindings that no reference reads. Those of one name in one scope count as one.
    pub fn unread(&self) -> Vec<&'a Binding> {
        let bindings = &self.symbols.bindings;
        let reads = self
            .symbols
            .references
            .iter()
            .filter(|it| !it.marks.contains(Marks::WRITTEN));
        let read: FxHashSet<_> = reads
            .filter_map(|it| match it.referent {
                Referent::Bound(id) => bindings.get(id.0 as usize).map(|it| (it.scope, &it.name)),
                Referent::Free(..) => None,
            })
            .collect();
        bindings
            .iter()
            .filter(|it| !read.contains(&(it.scope, &it.name)))
            .collect()
    }

    /// The unread imports and local variables whose names stand nowhere else in the text, not even in a string or a comment.
    pub fn never_mentioned(&self) -> Vec<Unused<'a>> {
        let is_in_question = |it: &&Binding| match it.kind {
            BindingKind::Import => true,
            BindingKind::Variable => {
                it.marks.contains(Marks::DEFERRED)
                    && self.symbols.scopes[it.scope.index()].kind != ScopeKind::Class
            }
            _ => false,
        };
        let mut unread: Vec<_> = self
            .unread()
            .into_iter()
            .filter(is_in_question)
            .filter(|it| it.marks.contains(Marks::FOR_READING) && !it.name.starts_with('_'))
            .collect();
        if !unread.is_empty() {
            let text = self.text_of(self.file);
            let lines = Lines::new(&text);
            unread.retain(|it| {
                word_offsets(&text, &it.name).all(|at| lines.line_of(at) == it.at.line)
            });
        }
        unread
            .into_iter()
            .map(|it| Unused {
                name: &it.name,
                line: it.at.line,
                kind: it.kind,
            })
            .collect()
    }
}

/// The objects whose member of some name a file assigns.
pub fn assigned_objects<'s>(
    symbols: &'s Symbols,
    name: &'s str,
) -> impl Iterator<Item = ExpressionId> {
    let written = symbols
        .uses()
        .iter()
        .filter(|it| it.marks.contains(Marks::WRITTEN));
    written.filter_map(move |it| match symbols.expression(it.expression) {
        Expression::Member(object, member, _) if symbols.text(member) == name => Some(object),
        _ => None,
    })
}

/// Whether an expression is `self`, `this` or `cls`.
pub fn is_own(symbols: &Symbols, object: ExpressionId) -> bool {
    match symbols.expression(object) {
        Expression::Instance(inner) | Expression::Wrapped(inner, _) => is_own(symbols, inner),
        other => matches!(other, Expression::Local(_)),
    }
}

/// The names that stand free in text that could not be read as code, where they may be declared.
pub fn unread_names(symbols: &Symbols) -> impl Iterator<Item = &str> {
    let unread = symbols
        .references
        .iter()
        .filter(|it| it.marks.contains(Marks::MAY_DECLARE));
    unread.filter_map(|it| match &it.referent {
        Referent::Free(name, _) => Some(name.as_str()),
        Referent::Bound(_) => None,
    })
}

/// The fields of the last of `types` come first, and one that is declared again keeps its place.
pub fn slots_of_fields<'a>(
    semantics: &Semantics<'a>,
    types: &[Symbol],
    passing: Passing,
) -> Option<Vec<Slot<'a>>> {
    let mut slots: Vec<Slot<'a>> = Vec::new();
    for holder in types.iter().rev() {
        let definition = holder.definition(semantics);
        if definition.is_repeated || definition.modifiers.contains(Modifiers::OPEN) {
            return None;
        }
        let is_parameter = |it: &Member<'_>| {
            it.definition.is_none()
                && (it.modifiers.contains(Modifiers::PARAMETER) || passing == Passing::ByPosition)
        };
        for field in holder.members(semantics).into_iter().filter(is_parameter) {
            // attrs drops a leading underscore, and a plain dataclass does not.
            if passing != Passing::ByPosition
                && (field.modifiers.contains(Modifiers::OPEN) || field.name.starts_with('_'))
            {
                return None;
            }
            let has_default = passing != Passing::ByPosition
                && (field.modifiers | definition.modifiers).contains(Modifiers::OPTIONAL);
            let passing = if field.modifiers.contains(Modifiers::KEYWORD_ONLY) {
                Passing::ByKeyword
            } else {
                passing
            };
            match slots.iter_mut().find(|it| it.name == field.name) {
                Some(earlier) => earlier.is_optional |= has_default,
                None => slots.push(Slot {
                    name: field.name,
                    passing,
                    is_optional: has_default,
                }),
            }
        }
    }
    (!slots.is_empty()).then_some(slots)
}

pub fn is_free_in(symbols: &Symbols, name: &str) -> bool {
    symbols
        .references
        .iter()
        .any(|reference| matches!(&reference.referent, Referent::Free(own, _) if own == name))
}
