//! Finds the files in which a change can have broken a name or a call, so that no other file is examined.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Change;
use crate::analysis::State;
use crate::base::named::Named;
use crate::languages::name_rules;
use crate::model::facts::{Context, FileFacts, Form, Name, Selector};
use crate::model::index::{Definition, Kind, Symbols};
use crate::model::language::Language;
use crate::model::view::FileId;

#[derive(Default)]
pub struct Suspects {
    /// Each file of the after view, and whether all its uses are in question or only those of `names`.
    files: BTreeMap<FileId, bool>,
    /// The names whose meaning or signature changed, and the other names that they go by.
    names: FxHashSet<Name>,
    /// Like `names`, but so few files can see them that the view is not searched.
    names_of_few: FxHashSet<Name>,
}

impl Suspects {
    pub fn of(change: &Change<'_>) -> Self {
        let mut suspects = Self::default();
        suspects
            .files
            .extend(change.touched().iter().map(|file| (*file, true)));
        for language in Language::ALL.iter().copied() {
            let mut pending = Vec::new();
            for old in change
                .sources()
                .filter(|file| change.before.language(*file) == Some(language))
            {
                let new = change.new_file(old);
                let mut altered = altered_names(change, old, new);
                if let Some(new) = new {
                    let private: Vec<_> = altered
                        .extract_if(.., |name| is_private_use(change.before, old, name))
                        .collect();
                    suspects.add_inner_modules(change.after, new, private);
                }
                pending.extend(altered.into_iter().map(|name| (new.unwrap_or(old), name)));
            }
            while !pending.is_empty() {
                pending = suspects.add_users(change, language, pending);
            }
        }
        suspects
            .files
            .retain(|file, _| change.after.language(*file).is_some());
        suspects
    }

    pub fn files(&self) -> Vec<FileId> {
        self.files.keys().copied().collect()
    }

    pub fn concerns(&self, file: FileId, name: &str) -> bool {
        self.files.get(&file) == Some(&true)
            || self.names.contains(name)
            || self.names_of_few.contains(name)
    }

    /// Adds the files that mention some altered names. Gives the names under which those files pass them on.
    fn add_users(
        &mut self,
        change: &Change<'_>,
        language: Language,
        altered: Vec<(FileId, Name)>,
    ) -> Vec<(FileId, Name)> {
        let after = change.after;
        let (mut fresh, mut passed_on) = (FxHashSet::default(), Vec::new());
        for (file, name) in altered {
            if name == "default" {
                self.add_default_users(after, file, &mut passed_on);
            } else if self.names.insert(name.clone()) {
                fresh.insert(name);
            }
        }
        if fresh.is_empty() {
            return passed_on;
        }

        let users = after.facts.mentioning_any(language, &fresh);
        for file in users {
            self.files.entry(file).or_insert(false);
            passed_on
                .extend(aliases(after, file, |name| fresh.contains(name)).map(|name| (file, name)));
        }
        passed_on
    }

    /// Only the modules inside a Rust module can use the names that it imports for itself.
    fn add_inner_modules(&mut self, after: &State<'_>, file: FileId, names: Vec<Name>) {
        if names.is_empty() {
            return;
        }
        self.names_of_few.extend(names);
        let (mut pending, mut seen) = (vec![file], FxHashSet::default());
        while let Some(outer) = pending.pop() {
            for edge in after.graph.edges_from(outer) {
                let form = after
                    .import(edge.holder, edge.import)
                    .map(|import| import.form);
                if matches!(form, Some(Form::Module | Form::Include)) && seen.insert(edge.to) {
                    self.files.entry(edge.to).or_insert(false);
                    pending.push(edge.to);
                }
            }
        }
    }

    /// A default export has another name in each file that imports it.
    fn add_default_users(
        &mut self,
        after: &State<'_>,
        file: FileId,
        passed_on: &mut Vec<(FileId, Name)>,
    ) {
        for user in after
            .graph
            .importers()
            .of(file.0)
            .iter()
            .map(|node| FileId(*node))
        {
            let is_new = self.files.insert(user, true) != Some(true);
            let Some(facts) = after.facts.get(user) else {
                continue;
            };
            let taken = facts
                .module
                .imports
                .iter()
                .flat_map(|it| &it.selectors)
                .filter(|it| it.name == "default");
            let locals: Vec<_> = taken.map(Selector::local).collect();
            for export in &facts.surface().exports {
                let is_passed_on =
                    locals.contains(&export.local.as_deref().unwrap_or(&export.name));
                if is_passed_on && (is_new || export.name != "default") {
                    passed_on.push((user, export.name.clone()));
                }
            }
        }
    }
}

/// The other names that a file gives to some names: by importing, exporting, subclassing or aliasing them.
fn aliases<'a>(
    state: &'a State<'_>,
    file: FileId,
    is_altered: impl Fn(&str) -> bool,
) -> impl Iterator<Item = Name> + 'a {
    let mut found: Vec<&str> = Vec::new();
    if let Some((facts, symbols)) = state.facts.get(file).zip(state.symbols(file)) {
        let selectors = facts
            .module
            .imports
            .iter()
            .flat_map(|import| &import.selectors);
        found.extend(
            selectors
                .filter(|it| is_altered(&it.name))
                .filter_map(|it| it.alias.as_deref()),
        );
        let exports = facts.surface().exports.iter();
        found.extend(
            exports
                .filter(|it| it.local.as_deref().is_some_and(&is_altered))
                .map(|it| it.name.as_str()),
        );
        for class in symbols
            .definitions
            .iter()
            .filter(|it| it.kind == Kind::Class)
        {
            if class
                .bases
                .iter()
                .any(|base| symbols.last_name_of(*base).is_some_and(&is_altered))
            {
                found.push(symbols.text(class.name));
            }
        }
    }
    found.into_iter().map(Name::from)
}

/// The names that a file no longer binds as it did, or that take other arguments. A name that is only added breaks nothing.
fn altered_names(change: &Change<'_>, old: FileId, new: Option<FileId>) -> Vec<Name> {
    let (before, after) = (change.before, change.after);
    let Some((old_facts, old_symbols)) = before.facts.get(old).zip(before.symbols(old)) else {
        return Vec::new();
    };
    let (new_facts, new_symbols) = new
        .and_then(|new| after.facts.get(new).zip(after.symbols(new)))
        .unzip();

    let (old_ways, new_ways) = (
        bindings(old_facts),
        new_facts.map(bindings).unwrap_or_default(),
    );
    let mut altered: Vec<Name> = old_ways
        .difference(&new_ways)
        .map(|(name, ..)| Name::from(*name))
        .collect();
    let was_open =
        old_facts.surface().has_dynamic_names || !old_facts.bindings(0, "__getattr__").is_empty();
    if altered.iter().any(|name| name == Selector::ALL) || (was_open && new.is_some()) {
        altered.extend(
            before
                .definitions()
                .names
                .offered_names(old.into())
                .into_iter()
                .map(Name::from),
        );
        altered.retain(|name| {
            name != Selector::ALL && !(was_open && new_ways.iter().any(|(own, ..)| own == name))
        });
        altered.extend(taken_from(after, new));
    }

    let constructor = before.language(old).map(|it| name_rules(it).constructor());
    let old_by_name: FxHashMap<_, _> = old_symbols
        .nodes()
        .map(|(id, name)| (name, old_symbols.definition(id)))
        .collect();
    for (symbols, (id, qualified)) in new_symbols
        .iter()
        .flat_map(|it| it.nodes().map(move |node| (it, node)))
    {
        let (definition, earlier) = (symbols.definition(id), old_by_name.get(qualified));
        let name = symbols.text(definition.name);
        let is_constructor = Some(name) == constructor;
        let has_changed = match earlier {
            Some(earlier) => !takes_the_same((old_symbols, earlier), (symbols, definition)),
            None => {
                definition.parent.is_some() && definition.kind.is_function() && !definition.is_local
            }
        };
        if has_changed {
            altered.push(name.into());
            let class = if is_constructor {
                definition.parent
            } else {
                None
            };
            altered.extend(class.map(|class| symbols.text(symbols.definition(class).name).into()));
        }
    }
    // Every class mentions its own constructor. Its users name the class.
    altered.retain(|name| !name.starts_with("__") && name != "constructor" && name != "_");
    let renamed: Vec<_> = new
        .iter()
        .flat_map(|new| aliases(after, *new, |name| altered.iter().any(|it| it == name)))
        .collect();
    altered.extend(renamed);
    altered
}

/// Whether a Rust file binds a name by nothing but a `use` that is not `pub`.
fn is_private_use(state: &State<'_>, file: FileId, name: &str) -> bool {
    let Some(facts) = state.facts.get(file) else {
        return false;
    };
    let Context::Rust(rust) = &facts.module.context else {
        return false;
    };
    let forms: Vec<_> = facts
        .imports_binding(name)
        .map(|it| it.import.form)
        .collect();
    let is_declared = facts.surface().bindings.iter().any(|it| it.name == name)
        || rust.scopes.iter().any(|scope| scope.name == name);
    let is_shared = rust.shared_uses.iter().any(|shared| shared == name);
    !is_declared
        && !is_shared
        && !forms.is_empty()
        && forms.iter().all(|form| *form == Form::Declaration)
}

/// Each name that a file binds, with how: by which import or under which local name.
fn bindings(facts: &FileFacts) -> FxHashSet<(&str, &str, &str)> {
    let surface = facts.surface();
    let exports = surface
        .exports
        .iter()
        .map(|it| (it.name.as_str(), "", it.local.as_deref().unwrap_or("")));
    let declared = surface.bindings.iter().map(|it| {
        (
            it.name.as_str(),
            "",
            if it.is_import { "import" } else { "declared" },
        )
    });
    let mut all: FxHashSet<_> = exports.chain(declared).collect();
    let has_private_imports =
        surface.bindings.is_empty() && facts.module.context == Default::default();
    for import in facts.module.imports.iter() {
        for selector in &import.selectors {
            let local = selector.local();
            let is_offered =
                !has_private_imports || local == Selector::ALL || facts.export(local).is_some();
            if is_offered {
                all.insert((local, &import.specifier, &selector.name));
            }
        }
    }
    if let Context::Rust(rust) = &facts.module.context {
        all.extend(
            rust.scopes
                .iter()
                .filter(|scope| !scope.name.is_empty())
                .map(|scope| (scope.name.as_str(), "", "mod")),
        );
    }
    all
}

/// The names that a module's importers take from it and that it does not bind, which a lost star or hook supplied.
fn taken_from(after: &State<'_>, module: Option<FileId>) -> Vec<Name> {
    let Some((module, facts)) = module.and_then(|file| Some((file, after.facts.get(file)?))) else {
        return Vec::new();
    };
    let mut taken = Vec::new();
    for edge in after.graph.edges_into(module) {
        let selectors = after
            .import(edge.holder, edge.import)
            .into_iter()
            .flat_map(|import| &import.selectors);
        let is_unbound =
            |name: &str| facts.export(name).is_none() && facts.bindings(0, name).is_empty();
        taken.extend(
            selectors
                .filter(|it| it.is_named() && is_unbound(&it.name))
                .map(|it| it.name.clone()),
        );
    }
    taken
}

fn takes_the_same(one: (&Symbols, &Definition), other: (&Symbols, &Definition)) -> bool {
    fn shape<'s>((symbols, definition): (&'s Symbols, &Definition)) -> impl PartialEq + 's {
        let signature = definition.signature.as_ref().map(|signature| {
            let parameters = signature
                .parameters
                .iter()
                .map(|it| (symbols.text(it.name), it.passing, it.is_optional));
            (signature.receiver, parameters.collect::<Vec<_>>())
        });
        let bases: Vec<_> = definition
            .bases
            .iter()
            .map(|base| symbols.last_name_of(*base))
            .collect();
        (definition.kind, definition.is_repeated, signature, bases)
    }
    shape(one) == shape(other)
}
