//! What a change does to the names that published packages offer to code outside the repository.

mod calls;
mod members;
mod shapes;
mod spelling;
mod surface;
mod touch;
mod whole;

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

pub use self::calls::{difference, slots};
use self::shapes::Version;
use self::surface::{Item, Surface};
use self::touch::{Touch, Touches};
use crate::analysis::State;
use crate::base::memo::Memo;
use crate::base::named::Named;
use crate::base::text::has_word;
use crate::change::Change;
use crate::change::definitions::Declared;
use crate::languages::publishing::{Package, Publishing};
use crate::languages::support;
use crate::model::facts::Selector;
use crate::model::index::Kind;
use crate::model::index::uses::Marks;
use crate::model::language::Language;
use crate::model::view::{ContentId, FileId};
use crate::report::api::{ApiChange, Bump, Difference, PackageApi};
use crate::resolve::Outcome;
use crate::semantic::Lookup;
use crate::semantic::ModuleId;
use crate::semantic::{Semantics, Symbol};
use std::sync::Arc;

type Place = (FileId, u32);
/// What a difference means, and a sentence that tells of it.
type Verdict = (Difference, String);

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
        let touches = Touches::of(change, language);
        all.par_extend(pairs.into_par_iter().map(|(name, versions)| {
            let path = versions
                .iter()
                .flatten()
                .last()
                .map(|it| it.folder.clone())
                .unwrap_or_default();
            let packages = || versions.iter().flatten();
            let touch = packages()
                .filter_map(|package| touches.within(package))
                .max();
            if touch != Some(Touch::Declarations)
                && !packages().any(|package| touches.may_pass_on(package))
            {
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
            let (texts, compared, changes) = Default::default();
            let comparison = Comparison {
                change,
                publishing,
                before: &before,
                after: &after,
                old: &old,
                new: &new,
                texts,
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
                bump: bump.map_or(
                    if touch.is_none() && changes.is_empty() {
                        Bump::None
                    } else {
                        Bump::Patch
                    },
                    |it| it.1,
                ),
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

/// The two versions of one package.
struct Comparison<'c, 'a> {
    change: &'c Change<'c>,
    publishing: &'static Publishing,
    before: &'c Semantics<'a>,
    after: &'c Semantics<'a>,
    old: &'c Surface<'a>,
    new: &'c Surface<'a>,
    texts: Memo<Option<ContentId>, Arc<str>>,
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
                (Some(now), _) if item.is_value && !now.is_value => self.add(
                    Difference::Breaking,
                    name,
                    self.change.after,
                    now.place,
                    "it is now only a type".into(),
                ),
                (
                    Some(Item {
                        symbol: Some(now),
                        module,
                        ..
                    }),
                    Some(then),
                ) if module.is_none() || now.kind(self.after) != Kind::Namespace => {
                    self.definitions(name, then, *now, false)
                }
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
        let may_supply = |module: ModuleId| {
            self.has_new_unread_star(module)
                || match self.after.names.lookup(module, item.name) {
                    Lookup::Unknown(doubt) => {
                        let text = change.after.view.read(doubt.file);
                        self.has_new_unread_star(doubt.file.into())
                            || text.is_none_or(|it| has_word(&it, item.name))
                    }
                    _ => false,
                }
        };
        let may_be_there =
            !item.name.is_empty() && holder.is_some_and(|it| it.module.is_none_or(may_supply));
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

    /// The star leads to another package, or to code that is generated, excluded or left out of the view.
    fn has_new_unread_star(&self, module: ModuleId) -> bool {
        let earlier = self
            .change
            .old_file(module.file)
            .map_or(&[][..], |old| self.change.before.facts.imports(old));
        let mut stars = self
            .change
            .after
            .facts
            .get(module.file)
            .into_iter()
            .flat_map(|facts| facts.imports_binding(Selector::ALL));
        stars.any(|star| {
            earlier
                .iter()
                .all(|old| old.specifier != star.import.specifier)
                && self
                    .change
                    .after
                    .resolution
                    .references_of(module.file, star.import_index)
                    .iter()
                    .all(|it| it.outcome.is_external() || matches!(it.outcome, Outcome::Gap(_)))
        })
    }

    fn definitions(&mut self, name: &str, old: Symbol, new: Symbol, is_contract: bool) {
        if !self.compared.insert((old, new)) {
            return;
        }
        let version = |semantics: &Semantics<'a>, symbol: Symbol| Version {
            declared: Declared::of(semantics, symbol),
            file: symbol.file,
        };
        self.add_at(
            name,
            new,
            self.judge(
                version(self.before, old),
                version(self.after, new),
                is_contract,
            ),
        );
        self.members(name, old, new, false);
        let (then, now) = (old.definition(self.before), new.definition(self.after));
        let inner = if now.kind.is_function() {
            format!("{name}()")
        } else {
            name.into()
        };
        self.reached(&inner, (old.file, then.value), (new.file, now.value));
        for ((earlier, value), parameter) in then
            .parameter_values
            .iter()
            .zip(&now.parameter_values)
            .zip(new.symbols(self.after).parameter_names(now))
        {
            self.reached(
                &format!("{name}({parameter})"),
                (old.file, Some(*earlier)),
                (new.file, Some(*value)),
            );
        }
    }

    fn text_of(&self, semantics: &Semantics<'_>, file: FileId) -> Arc<str> {
        let (view, known) = (semantics.names.view, &self.texts);
        known.get(&view.content(file)).unwrap_or_else(|| {
            known.keep(
                view.content(file),
                view.read(file).unwrap_or_default().into(),
            )
        })
    }

    /// Whether the members of a type, which are compared just before it, had a change of some kind.
    fn has_listed_below(&self, name: &str, difference: Difference) -> bool {
        self.changes
            .iter()
            .rev()
            .take_while(|own| own.name.starts_with(name))
            .any(|own| own.change == difference)
    }

    fn add_at(&mut self, name: &str, new: Symbol, verdict: Option<Verdict>) {
        if let Some((difference, detail)) = verdict {
            self.add(
                difference,
                name,
                self.change.after,
                (new.file, new.definition(self.after).line),
                detail,
            );
        }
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
