//! What Go's compiler would say of names and members.

use rustc_hash::FxHashSet;

use super::names::may_have_ignored_file;
use super::names::{PackageNames, package_name};
use super::resolve::build_of;
use super::resolve::needs_only_own_tags;
use crate::base::path;
use crate::languages::checker::Overriding;
use crate::languages::checker::SplitPackage;
use crate::languages::checker::{Absence, Bar, Checker, Unused, User, is_among};
use crate::model::code::Level;
use crate::model::facts::{Build, Form, Import, Selector};
use crate::model::index::scopes::{Binding, BindingKind, Referent, ScopeId, ScopeKind};
use crate::model::index::types::Modifiers;
use crate::model::index::uses::{Marks, Use};
use crate::model::index::{Expression, Symbols};
use crate::model::view::FileId;
use crate::resolve::Outcome;
use crate::semantic::Lineage;
use crate::semantic::ModuleId;
use crate::semantic::{Lookup, NameRules, Target};
use crate::semantic::{Semantics, Symbol};

pub struct Checks;

const BUILT_INS: &str = include_str!("builtins.txt");

/// An import that binds a name, and that name if it is certain.
struct Package<'a> {
    import: &'a Import,
    name: Option<&'a str>,
}

impl Package<'_> {
    /// A package from elsewhere may have any name, but most are named as their paths suggest. `None` when this one's does not.
    fn likeness(&self, qualifier: &str) -> Option<usize> {
        if let Some(name) = self.name {
            return (name == qualifier).then_some(usize::MAX);
        }
        let words = |text: &str| Vec::from_iter(text.split(['-', '_', '.']).map(str::to_lowercase));
        let mut last_parts = self
            .import
            .specifier
            .rsplit('/')
            .skip_while(|it| is_major_version(it) && *it != qualifier)
            .take(2)
            .map(words);
        let (wanted, last) = (words(qualifier).concat(), last_parts.next()?);
        if last.concat() == wanted {
            return Some(usize::MAX);
        }
        // `go-multi-error` suggests any run of its words.
        let suggests = |part: Vec<String>| {
            (1..=part.len()).any(|length| part.windows(length).any(|run| run.concat() == wanted))
        };
        last_parts
            .chain([last])
            .any(suggests)
            .then_some(wanted.len())
    }

    fn may_be_called(&self, qualifier: &str) -> bool {
        self.likeness(qualifier).is_some()
    }
}

fn packages<'a>(semantics: &Semantics<'a>, file: FileId) -> Vec<Package<'a>> {
    let names = &semantics.names;
    let package = |(index, import): (u32, &'a Import)| {
        let is_standard = !import
            .specifier
            .split('/')
            .next()
            .unwrap_or("")
            .contains('.');
        let name = match (
            import.selectors.first(),
            names
                .imports
                .references(file, index)
                .first()
                .map(|it| it.outcome),
        ) {
            (Some(selector), _) => Some(selector.local()),
            (None, Some(Outcome::Edge(target, _))) => package_name(names, target),
            // A path with no dot may also be of a module that is not in the view.
            (None, Some(Outcome::External | Outcome::Presumed(None))) if is_standard => import
                .specifier
                .rsplit('/')
                .find(|part| !is_major_version(part))
                .filter(|last| (super::SUPPORT.rewriting.is_standard)(last)),
            _ => None,
        };
        Package { import, name }
    };
    let declarations = (0..)
        .zip(names.facts.imports(file))
        .filter(|(_, it)| it.form == Form::Declaration && it.specifier != "C");
    declarations
        .map(package)
        .filter(|it| !matches!(it.name, Some("_" | Selector::ALL)))
        .collect()
}

/// The names before a dot that the file does not declare.
fn free_receivers<'a>(user: User<'_, 'a>) -> FxHashSet<&'a str> {
    let free = user
        .symbols
        .references
        .iter()
        .filter_map(|it| match &it.referent {
            Referent::Free(name, _) if it.marks.contains(Marks::RECEIVER) => Some(name.as_str()),
            _ => None,
        });
    free.collect()
}

/// Those that the package does not declare either, so that each must be an import's.
fn qualifiers<'a>(user: User<'_, 'a>) -> FxHashSet<&'a str> {
    let mut names = free_receivers(user);
    names.retain(|name| {
        !matches!(
            user.semantics.names.lookup(user.file.into(), name),
            Lookup::Found(_)
        )
    });
    names
}

fn share_a_build(names: &crate::semantic::Names<'_>, one: FileId, other: FileId) -> bool {
    let builds = [one, other].map(|file| build_of(names.facts, file));
    (builds.contains(&Build::Always) || !builds.contains(&Build::Elsewhere))
        && !builds.contains(&Build::Ignored)
}

fn is_major_version(part: &str) -> bool {
    part.strip_prefix('v')
        .is_some_and(|it| it.parse::<u32>().is_ok())
}

fn is_test(file: &str) -> bool {
    file.ends_with("_test.go")
}

impl Checker for Checks {
    fn overriding(&self) -> Overriding {
        Overriding::Exact
    }

    fn has_members_on_plain_data(&self) -> bool {
        false
    }
    fn is_common_member(&self, name: &str) -> bool {
        matches!(name, "Error" | "String")
    }

    fn is_built_in(&self, name: &str) -> bool {
        is_among(BUILT_INS, name)
    }

    fn free_name(&self, user: User<'_, '_>, name: &str) -> Absence {
        let (packages, mut qualifiers) = (packages(user.semantics, user.file), qualifiers(user));
        qualifiers
            .retain(|it| *it == name || !packages.iter().any(|package| package.name == Some(it)));
        // An import that no other qualifier accounts for may be the one.
        let may_be_it = |it: &Package<'_>| match it.name {
            Some(own) => own == name,
            None => qualifiers
                .iter()
                .filter_map(|other| Some((it.likeness(other)?, *other == name)))
                .max()
                .is_none_or(|(_, is_it)| is_it),
        };
        let is_package =
            user.marks.contains(Marks::RECEIVER) && (name == "C" || packages.iter().any(may_be_it));
        if is_package {
            Absence::Supplied
        } else {
            self.absence_from(user, user.file.into(), name)
        }
    }

    fn absence_from(&self, user: User<'_, '_>, module: ModuleId, _: &str) -> Absence {
        if may_have_ignored_file(user.semantics.names.view, module.file) {
            Absence::Shared
        } else {
            Absence::Closed
        }
    }

    fn bar(
        &self,
        user: User<'_, '_>,
        module: FileId,
        name: &str,
        targets: &[Target],
    ) -> Option<Bar> {
        let names = &user.semantics.names;
        let homes = targets.iter().map(|it| {
            if let Target::Declared(home, _) = it {
                Some(home.file)
            } else {
                None
            }
        });
        let homes: Vec<_> = homes.collect::<Option<_>>()?;
        let is_beside = path::parent(names.view.path(module)) == path::parent(user.path());
        let is_by_default = |file: &FileId| {
            matches!(
                build_of(names.facts, *file),
                Build::Always | Build::ByDefault
            )
        };
        let (reason, cure, absence) =
            if module != user.file && !name.starts_with(char::is_uppercase) {
                (
                    "is not exported",
                    "give its name a capital",
                    Absence::Closed,
                )
            } else if homes.iter().all(|it| is_test(names.view.path(*it)))
                && !(is_beside && is_test(user.path()))
            {
                (
                    "is declared only in a test file",
                    "move it to a file that is not a test",
                    Absence::Closed,
                )
            } else if !is_by_default(&user.file) || homes.iter().any(is_by_default) {
                return None;
            } else if homes
                .iter()
                .any(|home| needs_only_own_tags(names.facts, *home))
            {
                // Helpers for tests stand behind a tag to stay out of the product.
                let absence = if is_test(user.path()) {
                    Absence::Supplied
                } else {
                    Absence::Shared
                };
                (
                    "is declared only under a build tag",
                    "give this file the same tag",
                    absence,
                )
            } else {
                (
                    "is not declared for linux/amd64",
                    "declare it for every platform on which it is used",
                    Absence::Open,
                )
            };
        Some(Bar {
            reason,
            cure,
            absence,
        })
    }

    fn member(
        &self,
        user: User<'_, '_>,
        lineage: &Lineage<'_>,
        name: &str,
        _: Option<Expression>,
    ) -> Absence {
        let (semantics, names) = (user.semantics, &user.semantics.names);
        // Nobody can reach the unexported members of another module's type.
        let is_built_in = |(file, base)| {
            semantics
                .symbols(file)
                .is_some_and(|symbols| symbols.expression(base) == Expression::Literal)
        };
        let may_have_it = |(base, written): (&&str, &Option<_>)| match *base {
            "error" => name == "Error",
            "" => !written.is_some_and(is_built_in),
            _ => name.starts_with(char::is_uppercase),
        };
        let is_unread = |it: &Symbol| PackageNames.doubt(names, it.file.into(), name).is_some();
        // A method may be declared on an alias of its type.
        let is_on_alias = |(file, symbols): (FileId, &Symbols)| {
            let mut receivers = symbols
                .definitions
                .iter()
                .filter(|it| symbols.text(it.name) == name)
                .filter_map(|it| it.receiver);
            receivers.any(|it| {
                semantics
                    .value_of(file, it)
                    .definition()
                    .is_none_or(|it| !it.modifiers(semantics).contains(Modifiers::DEFINED))
            })
        };
        if lineage
            .foreign
            .iter()
            .zip(&lineage.foreign_places)
            .any(may_have_it)
        {
            Absence::Shared
        } else if lineage.types.iter().any(is_unread)
            || user.mentioning(name).into_iter().any(is_on_alias)
        {
            Absence::Supplied
        } else {
            lineage
                .types
                .iter()
                .map(|own| self.absence_from(user, own.file.into(), name))
                .min()
                .unwrap_or(Absence::Closed)
        }
    }

    fn may_take_otherwise(&self, _: User<'_, '_>, _: &Use, _: Symbol) -> bool {
        false
    }

    fn clash(&self, _: User<'_, '_>, _: ScopeKind, _: &Binding, second: &Binding) -> Option<Level> {
        let may_repeat = second.name == "init"
            || (second.kind == BindingKind::Repeatable && !second.marks.contains(Marks::REDUNDANT));
        (!may_repeat).then_some(Level::Error)
    }

    fn are_built_together(&self, semantics: &Semantics<'_>, one: FileId, other: FileId) -> bool {
        let names = &semantics.names;
        // A folder of programs, each run by itself.
        let programs =
            matches!(names.lookup(one.into(), "main"), Lookup::Found(it) if it.targets.len() > 1);
        share_a_build(names, one, other) && !programs
    }

    fn other_package<'a>(
        &self,
        semantics: &Semantics<'a>,
        file: FileId,
    ) -> Option<SplitPackage<'a>> {
        let names = &semantics.names;
        // A file behind a tag of the project's own is often a script or a tool's input, which is read by itself.
        let package = |file| {
            let name = package_name(names, file).filter(|name| {
                !matches!(*name, "" | "documentation") && !needs_only_own_tags(names.facts, file)
            })?;
            Some(
                name.strip_suffix("_test")
                    .filter(|_| is_test(names.view.path(file)))
                    .unwrap_or(name),
            )
        };
        let line = |file| {
            let text = names.view.read(file).unwrap_or_default();
            (1..)
                .zip(text.lines())
                .find(|(_, line)| line.starts_with("package "))
                .map_or(1, |(number, _)| number)
        };
        let own = package(file).filter(|_| names.imports.is_built(file))?;
        // A package that is itself called `x_test` has its tests under that name.
        let differs = |other: &FileId| {
            package(*other).is_some_and(|name| name != own)
                && package_name(names, *other) != package_name(names, file)
        };
        let other = names
            .view
            .children(path::parent(names.view.path(file)))
            .filter(differs)
            .find(|other| share_a_build(names, file, *other))?;
        Some(SplitPackage {
            own: package_name(names, file)?,
            own_line: line(file),
            file: other,
            other: package_name(names, other)?,
            other_line: line(other),
        })
    }

    fn unused<'a>(&self, user: User<'_, 'a>) -> Vec<Unused<'a>> {
        let is_local = |it: &&Binding| {
            matches!(it.kind, BindingKind::Variable | BindingKind::Repeatable)
                && it.scope != ScopeId::FILE
                && !it.marks.contains(Marks::WRITTEN)
        };
        let variables = user.unread().into_iter().filter(is_local);
        let mut unused: Vec<_> = variables
            .map(|it| Unused {
                name: &it.name,
                line: it.at.line,
                kind: BindingKind::Variable,
            })
            .collect();
        let (packages, qualifiers) = (packages(user.semantics, user.file), qualifiers(user));
        let receivers = free_receivers(user);
        let are_all_accounted_for = qualifiers
            .iter()
            .all(|it| packages.iter().any(|package| package.may_be_called(it)));
        for package in packages
            .iter()
            .filter(|it| it.name.is_some() || are_all_accounted_for)
        {
            // A file for another build may declare the same name.
            if !receivers.iter().any(|it| package.may_be_called(it)) {
                unused.push(Unused {
                    name: &package.import.specifier,
                    line: package.import.line,
                    kind: BindingKind::Import,
                });
            }
        }
        unused
    }

    fn import_line(&self, user: User<'_, '_>, neighbour: FileId, name: &str) -> Option<String> {
        let packages = packages(user.semantics, neighbour);
        let import = packages
            .iter()
            .find(|it| it.name.unwrap_or(path::file_name(&it.import.specifier)) == name)?
            .import;
        let alias = if import.selectors.is_empty() {
            String::new()
        } else {
            format!("{name} ")
        };
        Some(format!("import {alias}\"{}\"", import.specifier))
    }
}
