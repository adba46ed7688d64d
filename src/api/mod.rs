//! What a change does to the names that published packages offer to code outside the repository.

mod calls;
mod headers;
mod members;
mod surface;

use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

pub use self::calls::slots;
use self::headers::Headers;
use self::surface::{Item, Surface};
use crate::analysis::State;
use crate::base::named::Named;
use crate::base::path;
use crate::base::text::has_word;
use crate::change::Change;
use crate::languages::publishing::{Package, Publishing};
use crate::languages::support;
use crate::model::index::uses::Marks;
use crate::model::language::{Language, is_test};
use crate::model::view::FileId;
use crate::report::api::{ApiChange, Bump, Difference, PackageApi};
use crate::semantic::Lookup;
use crate::semantic::{Semantics, Symbol};

type Place = (FileId, u32);

/// Every package that either view publishes, by name.
pub fn compare(change: &Change<'_>) -> Vec<PackageApi> {
    let (before, after) = (change.before.semantics(), change.after.semantics());
    let mut all = Vec::new();
    change.definitions();
    for language in Language::ALL.iter().copied() {
        let mut pairs = BTreeMap::<_, [Option<Package>; 2]>::new();
        for (side, semantics) in [&before, &after].into_iter().enumerate() {
            for package in (support(language).publishing.packages)(&semantics.names) {
                pairs.entry(package.name.clone()).or_default()[side].get_or_insert(package);
            }
        }
        let touched = touched_folders(change, language);
        all.par_extend(pairs.into_par_iter().map(|(name, versions)| {
            let path = versions
                .iter()
                .flatten()
                .last()
                .map(|it| it.folder.clone())
                .unwrap_or_default();
            let touch = versions
                .iter()
                .flatten()
                .filter_map(|package| touched.get(package.folder.as_str()))
                .max();
            if touch != Some(&Touch::Declarations) {
                return PackageApi {
                    name,
                    path,
                    bump: touch.map_or(Bump::None, |_| Bump::Patch),
                    is_complete: true,
                    changes: Vec::new(),
                };
            }
            let publishing = &support(language).publishing;
            let old = Surface::of(&before, publishing, versions[0].as_ref());
            let new = Surface::of(&after, publishing, versions[1].as_ref());
            let (headers, compared, changes) = Default::default();
            let comparison = Comparison {
                change,
                publishing,
                before: &before,
                after: &after,
                old: &old,
                new: &new,
                headers,
                compared,
                changes,
            };
            let changes = comparison.run();
            let has = |difference| changes.iter().any(|it| it.change == difference);
            let bump = [
                (Difference::Breaking, Bump::Major),
                (Difference::Added, Bump::Minor),
            ]
            .into_iter()
            .find(|it| has(it.0));
            PackageApi {
                name,
                path,
                bump: bump.map_or(Bump::Patch, |it| it.1),
                is_complete: old.is_complete && new.is_complete,
                changes,
            }
        }));
    }
    all.sort_by(|one, other| (&one.name, &one.path).cmp(&(&other.name, &other.path)));
    all
}

/// Each definition that a package of a state publishes, with each name that it has there.
pub fn published(semantics: &Semantics<'_>) -> FxHashSet<(Symbol, String)> {
    let mut all = FxHashSet::default();
    for publishing in Language::ALL
        .iter()
        .map(|language| &support(*language).publishing)
    {
        for package in (publishing.packages)(&semantics.names) {
            let items = Surface::of(semantics, publishing, Some(&package))
                .items
                .into_values();
            all.extend(items.filter_map(|item| Some((item.symbol?, item.name.into()))));
        }
    }
    all
}

/// The folders of the packages whose manifests, or whose source other than tests, the change alters.
fn touched_folders<'c>(change: &Change<'c>, language: Language) -> FxHashMap<&'c str, Touch> {
    let (rules, mut folders) = (support(language), FxHashMap::default());
    for (state, file) in change
        .files
        .iter()
        .flat_map(|file| [(change.before, file), (change.after, file)])
    {
        let place = state.path(*file);
        let is_manifest = rules.packages.manifests.contains(&path::file_name(place));
        let is_product = state.language(*file) == Some(language) && !is_test(place);
        if is_manifest || is_product {
            let is_within_bodies = !is_manifest
                && change
                    .definitions()
                    .at_path
                    .get(file)
                    .is_none_or(|diff| diff.is_within_bodies())
                && !may_make_names(state, *file);
            for folder in (rules.publishing.folders_of)(state.view, *file) {
                let (touch, known) = (
                    if is_within_bodies {
                        Touch::Bodies
                    } else {
                        Touch::Declarations
                    },
                    folders.entry(folder).or_insert(Touch::Bodies),
                );
                *known = touch.max(*known);
            }
        }
    }
    folders
}

/// How deep a change goes into a package.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Touch {
    Bodies,
    Declarations,
}

fn may_make_names(state: &State<'_>, file: FileId) -> bool {
    let names = state.semantics().names;
    names
        .rules(file)
        .doubt(&names, file.into(), crate::semantic::ANY_NAME)
        .is_some()
}

/// The two versions of one package.
struct Comparison<'c, 'a> {
    change: &'c Change<'c>,
    publishing: &'static Publishing,
    before: &'c Semantics<'a>,
    after: &'c Semantics<'a>,
    old: &'c Surface<'a>,
    new: &'c Surface<'a>,
    headers: Headers,
    /// What has several public paths is compared once, under the shortest.
    compared: FxHashSet<(Symbol, Symbol)>,
    changes: Vec<ApiChange>,
}

impl<'a> Comparison<'_, 'a> {
    fn run(mut self) -> Vec<ApiChange> {
        let (old, new) = (self.old, self.new);
        let mut by_length: Vec<_> = old.items.iter().collect();
        by_length.sort_by_key(|(name, _)| name.len());
        for (name, item) in by_length {
            match (new.items.get(name), item.symbol) {
                (
                    Some(Item {
                        symbol: Some(now), ..
                    }),
                    Some(then),
                ) => self.definitions(name, then, *now),
                (None, _)
                    if item
                        .holder
                        .as_ref()
                        .is_none_or(|it| new.items.contains_key(it)) =>
                {
                    self.removal(name, item)
                }
                _ => {}
            }
        }
        for (name, item) in new
            .items
            .iter()
            .filter(|(name, _)| !old.items.contains_key(*name))
        {
            if item
                .holder
                .as_ref()
                .is_none_or(|it| old.items.contains_key(it))
            {
                self.add(
                    Difference::Added,
                    name,
                    self.change.after,
                    item.place,
                    "it is new".into(),
                );
            }
        }
        self.changes.sort_unstable();
        self.changes
    }

    /// A name that still stands in text that cannot be read may be made there.
    fn removal(&mut self, name: &str, item: &Item<'a>) {
        let (change, holder) = (
            self.change,
            item.holder.as_ref().and_then(|it| self.new.items.get(it)),
        );
        let may_be_there = holder.is_some_and(|holder| {
            match holder
                .module
                .map(|it| self.after.names.lookup(it, item.name))
            {
                _ if item.name.is_empty() => false,
                None => true,
                Some(Lookup::Unknown(doubt)) => change
                    .after
                    .view
                    .read(doubt.file)
                    .is_none_or(|it| has_word(&it, item.name)),
                Some(_) => false,
            }
        });
        let is_still_imported = holder.and_then(|it| it.module).is_some_and(|it| {
            let has_list = change
                .after
                .facts
                .surface(it.file)
                .is_some_and(|it| it.is_authoritative);
            change
                .after
                .language(it.file)
                .is_some_and(|language| support(language).spelling.export_list.is_some())
                && !has_list
                && !item.name.is_empty()
                && change.after.facts.get(it.file).is_some_and(|it| {
                    it.bindings(item.name)
                        .iter()
                        .any(|it| !it.marks.contains(Marks::ERASED))
                })
        });
        let (difference, detail) = match (may_be_there, is_still_imported) {
            (true, _) => (
                Difference::Changed,
                "it can no longer be seen, though code that cannot be read may supply it",
            ),
            (_, true) => (Difference::Changed, "its module now only imports it"),
            _ => (Difference::Breaking, "it is gone"),
        };
        self.add(difference, name, change.before, item.place, detail.into());
    }

    fn definitions(&mut self, name: &str, old: Symbol, new: Symbol) {
        if !self.compared.insert((old, new)) {
            return;
        }
        let place = (new.file, new.definition(self.after).line);
        let call = calls::compare((self.before, old), (self.after, new));
        let header = || {
            self.headers
                .of_definitions(self.change, (self.before, old), (self.after, new))
        };
        if let Some((difference, detail)) = call.or_else(header) {
            self.add(difference, name, self.change.after, place, detail);
        }
        self.members(name, old, new);
    }

    fn add(
        &mut self,
        change: Difference,
        name: &str,
        state: &State<'_>,
        (file, line): Place,
        detail: String,
    ) {
        self.changes.push(ApiChange {
            change,
            name: name.into(),
            path: state.path(file).clone(),
            line,
            detail,
        });
    }
}
