//! Whether a Python name or attribute that was not found can turn up as the program runs.

use super::members;
use super::names::{Attributes, doubt_of, package_folder};
use super::patches::patches;
use super::plain;
use super::resolve::stdlib;
use super::{classes, directives};
use crate::base::path;
use crate::base::text::Lines;
use crate::languages::checker::Overriding;
use crate::languages::checker::is_free_in;
use crate::languages::checker::{
    Absence, Bar, Checker, Unused, User, assigned_objects, is_among, is_own,
};
use crate::languages::checker::{Construction, Directive, Refusal};
use crate::model::code::Level;
use crate::model::facts::{Form, Import, Selector};
use crate::model::index::scopes::{Binding, BindingKind, Referent, ScopeKind};
use crate::model::index::uses::Failures;
use crate::model::index::uses::{Marks, Use};
use crate::model::index::{Expression, Kind};
use crate::model::view::FileId;
use crate::resolve::Outcome;
use crate::semantic::Lineage;
use crate::semantic::ModuleId;
use crate::semantic::{NameRules, Target};
use crate::semantic::{Semantics, Symbol};

pub struct Checks;

/// Those of Python 3, the common ones of Python 2, and what a module, a class body or IPython adds.
const BUILT_INS: &str = include_str!("builtins.txt");

impl Checker for Checks {
    fn overriding(&self) -> Overriding {
        Overriding::ByCalls
    }

    fn strength_of_types(&self, _: User<'_, '_>) -> Absence {
        Absence::Likely
    }

    fn lists_keys(&self, semantics: &Semantics<'_>, class: Symbol) -> bool {
        let lineage = semantics.lineage(class);
        lineage.is_whole && plain::foreign_bases(semantics, &lineage) == ["typing.TypedDict"]
    }

    fn member_of_future(&self, _: User<'_, '_>, name: &str) -> Absence {
        let is_its_own = is_among(
            "close send throw cr_await cr_code cr_frame cr_origin cr_running cr_suspended",
            name,
        ) || Attributes.hook(name).is_some();
        if is_its_own {
            Absence::Supplied
        } else {
            Absence::Closed
        }
    }

    /// Until a module binds a name, a built-in, a star or the import of a submodule may.
    fn before_its_binding(&self, user: User<'_, '_>, name: &str) -> Absence {
        let names = &user.semantics.names;
        let may_have_any = names
            .facts
            .get(user.file)
            .is_none_or(|facts| facts.has_star_import() || doubt_of(facts).is_some());
        let is_submodule = package_folder(user.path())
            .is_some_and(|folder| Attributes.in_folder(names, folder, name).is_some());
        match may_have_any
            || is_submodule
            || self.is_built_in(name)
            || user.marks.contains(Marks::CONDITIONAL)
        {
            true => Absence::Supplied,
            false => self.free_name(user, name),
        }
    }
    fn construction<'a>(&self, semantics: &Semantics<'a>, class: Symbol) -> Construction<'a> {
        classes::construction(semantics, class)
    }

    fn takes_only_fields(&self, semantics: &Semantics<'_>, lineage: &Lineage<'_>) -> bool {
        classes::takes_only_fields(semantics, lineage)
    }

    fn refusal_of_abstract(&self, semantics: &Semantics<'_>, lineage: &Lineage<'_>) -> Refusal {
        if classes::refuses_abstract_members(semantics, lineage) {
            Refusal::AsItIsCalled
        } else {
            Refusal::Never
        }
    }

    fn lets_assignment_add(&self, _: User<'_, '_>) -> bool {
        true
    }

    fn directives(
        &self,
        text: &str,
        lines: &Lines,
        line: u32,
        failure: Failures,
    ) -> Vec<Directive> {
        directives::covering(text, lines, line, failure)
    }
    fn is_common_member(&self, name: &str) -> bool {
        is_among(super::plain::OF_BUILT_IN_TYPES, name) || Attributes.hook(name).is_some()
    }

    fn is_built_in(&self, name: &str) -> bool {
        is_among(BUILT_INS, name)
    }

    fn free_name(&self, user: User<'_, '_>, name: &str) -> Absence {
        super::globals::absence(user, name)
    }

    /// Which folders are on the path is a guess, so a name that another place could answer to proves nothing.
    fn absence_from(&self, user: User<'_, '_>, module: ModuleId, _: &str) -> Absence {
        let (names, folder) = (&user.semantics.names, path::parent(user.path()));
        let target = package_folder(names.view.path(module.file))
            .unwrap_or(path::without_extension(names.view.path(module.file)));
        let is_script = names
            .facts
            .module(user.file)
            .is_some_and(|own| own.is_script);
        let may_mean_another = |import: &Import| {
            let (place, top) = (
                import.specifier.replace('.', "/"),
                import.specifier.split('.').next().unwrap_or(""),
            );
            let is_sibling = path::below(target, folder) == Some(&place);
            let has_nearer = path::ancestors(folder)
                .any(|above| path::file_name(above) == top && !path::is_within(target, above));
            (is_sibling
                && (names
                    .view
                    .find(&path::child(folder, "__init__.py"))
                    .is_some()
                    || (stdlib::contains(top) && !is_script && user.path().contains('/'))))
                || (has_nearer
                    && path::ancestors(target)
                        .any(|root| path::below(target, root) == Some(&place)))
        };
        if names.facts.imports(user.file).iter().any(may_mean_another) {
            Absence::Open
        } else {
            Absence::Closed
        }
    }

    fn bar(&self, user: User<'_, '_>, module: FileId, name: &str, _: &[Target]) -> Option<Bar> {
        let names = &user.semantics.names;
        let facts = names.facts.get(module)?;
        let bindings = facts.bindings(name);
        let is_erased =
            !bindings.is_empty() && bindings.iter().all(|it| it.marks.contains(Marks::ERASED));
        let is_submodule = || {
            package_folder(names.view.path(module))
                .is_some_and(|it| Attributes.in_folder(names, it, name).is_some())
        };
        let is_barred = is_erased
            && !user.marks.intersects(Marks::ERASED | Marks::IN_TYPE)
            && !facts.has_star_import()
            && doubt_of(facts).is_none()
            && !is_submodule()
            && !user.symbols.uses().iter().any(|used| {
                used.line == user.line
                    && plain::is_foreign(
                        user.semantics,
                        user.file,
                        used.expression,
                        "typing.TYPE_CHECKING typing_extensions.TYPE_CHECKING",
                    )
            })
            && !user.semantics.may_be_supplied(None, module.into(), name);
        is_barred.then_some(Bar {
            reason: "is bound only under TYPE_CHECKING, but is used as the program runs",
            cure: "import it outside TYPE_CHECKING, or inside the function that uses it",
            absence: Absence::Closed,
        })
    }

    fn member(
        &self,
        user: User<'_, '_>,
        lineage: &Lineage<'_>,
        name: &str,
        expression: Option<Expression>,
    ) -> Absence {
        members::absence(user, lineage, name, expression)
    }

    fn may_take_otherwise(&self, user: User<'_, '_>, call: &Use, function: Symbol) -> bool {
        let (semantics, name) = (user.semantics, function.name(user.semantics));
        let is_patched = !patches(semantics, user.file, user.symbols, name).is_empty();
        let is_set = || {
            user.mentioning(name).into_iter().any(|(file, symbols)| {
                patches(semantics, file, symbols, name)
                    .iter()
                    .any(|patch| symbols.last_name_of(patch.expression) == Some("setattr"))
            })
        };
        // Nothing holds a function to the `Callable` that it is passed as.
        let is_plain = function.kind(semantics) == Kind::Class
            || (function.kind(semantics).is_function()
                && plain::is_plain_function(semantics, function));
        // What `__new__` gives may be of any class.
        let may_be_of_another = || {
            let holder = function
                .holder(semantics)
                .filter(|holder| holder.kind(semantics) == Kind::Class);
            holder.is_some_and(|class| semantics.lineage(class).declares(semantics, "__new__"))
        };
        let is_assigned = || {
            user.mentioning(name)
                .iter()
                .any(|(_, it)| assigned_objects(it, name).any(|object| !is_own(it, object)))
        };
        // Below a class with several bases, `super` may lead to a sibling.
        let has_siblings = || match user
            .symbols
            .expression(call.expression)
            .base()
            .map(|it| user.symbols.expression(it))
        {
            Some(Expression::Super(id)) => {
                let class = Symbol {
                    file: user.file,
                    id,
                };
                let (own, below) = (semantics.lineage(class).types, semantics.descendants(class));
                let may_come_next = |it: &Symbol| {
                    !own.contains(it) && !below.contains(it) && it.declares(semantics, name)
                };
                below
                    .iter()
                    .any(|it| semantics.lineage(*it).types.iter().any(may_come_next))
            }
            _ => false,
        };
        !is_plain
            || is_patched
            || (name != "__init__" && is_assigned())
            || has_siblings()
            || is_set()
            || may_be_of_another()
    }

    /// A second `def` or `class` is legal, and hides the first.
    fn clash(
        &self,
        user: User<'_, '_>,
        _: ScopeKind,
        first: &Binding,
        second: &Binding,
    ) -> Option<Level> {
        let is_definition = |it: &Binding| {
            matches!(it.kind, BindingKind::Function | BindingKind::Type)
                && !it.marks.contains(Marks::CONDITIONAL)
        };
        let is_decorated = || {
            user.symbols
                .definitions
                .iter()
                .any(|it| user.symbols.text(it.name) == first.name && !it.decorators.is_empty())
        };
        let is_used_between = || {
            user.symbols.references.iter().any(|it| {
            (first.at..second.at).contains(&it.at) && matches!(it.referent, Referent::Bound(id) if user.symbols.bindings[id.0 as usize].name == first.name)
        })
        };
        (is_definition(first)
            && is_definition(second)
            && first.at.column == second.at.column
            && first.name != "_"
            && !is_decorated()
            && !is_used_between())
        .then_some(Level::Warn)
    }

    fn unused<'a>(&self, user: User<'_, 'a>) -> Vec<Unused<'a>> {
        let mut unused = user.never_mentioned();
        if unused.is_empty() {
            return unused;
        }
        let (text, name) = (user.text_of(user.file), path::file_name(user.path()));
        let lines: Vec<_> = text.lines().collect();
        let statements = user.semantics.names.facts.imports(user.file);
        let is_excused = |line: u32| {
            lines
                .get(line as usize - 1)
                .is_some_and(|line| super::directives::has_noqa(line))
        };
        let is_taken = |name: &str| {
            user.mentioning(name).iter().any(|(file, it)| {
                let takes_it = |(index, import): (u32, &Import)| {
user.semantics.names.imports.references(*file, index).iter().any(|reference| matches!(reference.outcome, Outcome::Edge(target, _) if target == user.file))
                        && import
                            .selectors
                            .iter()
                            .any(|it| it.name == name || it.name == Selector::ALL)
                };
                (0..).zip(user.semantics.names.facts.imports(*file)).any(takes_it)
                    || it
                        .strings()
                        .any(|(_, text)| text.rsplit('.').next() == Some(name))
            })
        };
        unused.retain(|it| {
            match it.kind {
                // It may be passed on, imported for its effect, or be a fixture that a parameter asks for.
                BindingKind::Import => {
                    !matches!(name, "__init__.py" | "conftest.py")
                        && !is_excused(it.line)
                        && !statements.iter().any(|own| {
                            (own.line..=own.last_line).contains(&it.line) && is_excused(own.line)
                        })
                        && !is_taken(it.name)
                }
                _ => !is_excused(it.line) && !is_free_in(user.symbols, "locals"),
            }
        });
        unused
    }

    fn import_line(&self, user: User<'_, '_>, neighbour: FileId, name: &str) -> Option<String> {
        let names = &user.semantics.names;
        let is_beside = path::parent(names.view.path(neighbour)) == path::parent(user.path());
        let mut imports = names.facts.imports(neighbour).iter().filter(|it| {
            it.form == Form::Declaration && (is_beside || !it.specifier.starts_with('.'))
        });
        imports.find_map(
            |import| match import.selectors.iter().find(|it| it.local() == name) {
                Some(it) if !it.is_named() => {
                    Some(format!("import {} as {name}", import.specifier))
                }
                Some(it) if it.name != name => Some(format!(
                    "from {} import {} as {name}",
                    import.specifier, it.name
                )),
                Some(_) => Some(format!("from {} import {name}", import.specifier)),
                None => (import.selectors.is_empty() && import.specifier == name)
                    .then(|| format!("import {name}")),
            },
        )
    }
}
