//! Finds the code that a change can have broken, so that nothing else is examined.
//!
//! Invariant: the gate's errors are those of the whole after view, less those of the whole before view. So an altered name
//! alters every definition that is written with it, and that one's users are suspect in turn.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Change;
use super::alterations::{altered_parts, is_only_stranded};
use super::exposure::{Part, part_of, written_in};
use crate::analysis::State;
use crate::base::named::Named;
use crate::base::{limits, path};
use crate::languages::support;
use crate::model::facts::{Form, Name, Selector};
use crate::model::index::{Expression, Holder, Kind, Symbols};
use crate::model::language::Language;
use crate::model::view::FileId;
use crate::semantic::Semantics;
use crate::semantic::Target;

type Names = FxHashSet<Name>;

#[derive(Default)]
pub struct Suspects {
    files: BTreeMap<FileId, Suspect>,
    altered: FxHashMap<Language, Altered>,
}

#[derive(Default)]
struct Suspect {
    is_whole: bool,
    /// The names of its own module that have another meaning.
    names: Names,
}

/// What has another meaning in one language.
#[derive(Default)]
struct Altered {
    /// The names that some module offers.
    names: Names,
    words: Names,
    /// The modules whose default export it is.
    defaults: FxHashSet<FileId>,
}

/// What one round has found to be altered, and whose users the next looks for.
#[derive(Default)]
struct News {
    names: Names,
    words: Names,
    modules: BTreeSet<FileId>,
    /// All their users are suspect: they had names that cannot be listed, or an altered default export.
    whole: BTreeSet<FileId>,
}

impl Suspects {
    pub fn of(change: &Change<'_>) -> Self {
        let (mut suspects, after) = (Self::default(), change.after);
        let (old, new) = (change.before.semantics(), after.semantics());
        let touched = Vec::from_iter(
            change
                .touched()
                .iter()
                .copied()
                .filter(|file| !is_only_stranded(change, *file)),
        );
        let respelled = after
            .view
            .ids()
            .filter(|file| after.facts.is_respelled(*file));
        let differing: BTreeSet<_> = change
            .sources()
            .chain(touched.iter().copied())
            .chain(respelled)
            .collect();
        for file in &touched {
            suspects.files.entry(*file).or_default().is_whole = true;
        }
        let is_all_new = change.before.facts.files().next().is_none();
        if !is_all_new {
            change.definitions();
        }
        for language in Language::ALL.iter().copied().filter(|_| !is_all_new) {
            let files: Vec<_> = differing
                .iter()
                .copied()
                .filter(|it| after.view.class(*it).language() == Some(language))
                .collect();
            let differences: Vec<_> = files
                .par_iter()
                .map(|file| altered_parts(change, (&old, &new), *file))
                .collect();
            let mut news = News::default();
            for (file, parts) in files.iter().zip(differences) {
                suspects.alter(after, *file, parts, &mut news);
            }
            suspects.spread(after, &new, language, files, news);
        }
        suspects
            .files
            .retain(|file, _| after.language(*file).is_some());
        suspects
    }

    fn alter(&mut self, state: &State<'_>, file: FileId, parts: Vec<Part<'_>>, news: &mut News) {
        let language = state.view.class(file).language();
        let Some(language) = language.filter(|_| !parts.is_empty()) else {
            return;
        };
        let altered = self.altered.entry(language).or_default();
        let facts = state.facts.get(file);
        let mut exported_as = FxHashMap::<_, Vec<_>>::default();
        for export in facts.into_iter().flat_map(|it| &it.surface().exports) {
            if let Some(local) = export.local.as_deref() {
                exported_as
                    .entry(local)
                    .or_default()
                    .push(export.name.as_str());
            }
        }
        for part in parts {
            match part {
                Part::Star(_) => _ = news.whole.insert(file),
                Part::Word(word) => {
                    if altered.words.insert(word.into()) {
                        news.words.insert(word.into());
                    }
                }
                Part::Name(name) | Part::Export(name) => {
                    let is_new = self
                        .files
                        .entry(file)
                        .or_default()
                        .names
                        .insert(name.into());
                    let is_export = part == Part::Export(name);
                    if !is_new && !is_export {
                        continue;
                    }
                    let is_private = !is_export
                        && facts.is_some_and(|facts| !support(language).names.offers(facts, name));
                    let aliases = exported_as.get(name).into_iter().flatten().copied();
                    for offered in aliases.chain((!is_private).then_some(name)) {
                        if offered == "default" {
                            altered.defaults.insert(file);
                            news.whole.insert(file);
                        } else {
                            altered.names.insert(offered.into());
                            news.names.insert(offered.into());
                            news.modules.insert(file);
                        }
                    }
                }
            }
        }
    }

    fn spread(
        &mut self,
        state: &State<'_>,
        semantics: &Semantics<'_>,
        language: Language,
        mut files: Vec<FileId>,
        mut news: News,
    ) {
        for _ in 0..limits::SUSPECT_ROUNDS {
            let last = std::mem::take(&mut news);
            let viewers = viewers(state, semantics, &last.modules);
            files.extend(state.facts.mentioning_among(viewers, &last.names));
            if !last.words.is_empty() {
                files.extend(state.facts.mentioning_any(language, &last.words));
            }
            for file in self::viewers(state, semantics, &last.whole) {
                self.files.entry(file).or_default().is_whole = true;
                files.push(file);
            }
            files.sort_unstable();
            files.dedup();
            if files.is_empty() {
                return;
            }
            for file in &files {
                self.files.entry(*file).or_default();
            }
            let passed_on: Vec<_> = files
                .par_iter()
                .map(|file| self.passed_on(state, *file))
                .collect();
            for (file, parts) in files.drain(..).zip(passed_on) {
                self.alter(state, file, parts, &mut news);
            }
        }
        // Examining everything costs less than following so long a chain.
        for file in state
            .sources()
            .filter(|it| state.language(*it) == Some(language))
        {
            self.files.entry(file).or_default().is_whole = true;
        }
    }

    /// The parts of a file that are written with something altered. Its own chains are followed in the order of its text.
    fn passed_on<'s>(&self, state: &'s State<'_>, file: FileId) -> Vec<Part<'s>> {
        let Some(symbols) = state.symbols(file) else {
            return Vec::new();
        };
        let mut own = self.own_names(state, file);
        let mut parts: Vec<_> = state
            .facts
            .imports(file)
            .iter()
            .flat_map(|it| &it.selectors)
            .map(Selector::local)
            .filter(|it| own.contains(*it))
            .map(Part::Name)
            .collect();
        for round in 0.. {
            let is_altered = self.expressions_with(state, file, symbols, &own);
            let is_so = |it| is_altered[it as usize] || round == limits::SUSPECT_ROUNDS;
            let count = own.len();
            let definitions = (0..).zip(&symbols.definitions).filter(|(_, it)| {
                !it.is_local
                    && written_in(it)
                        .filter(|id| Some(*id) != it.receiver)
                        .any(is_so)
            });
            for (id, definition) in definitions {
                let is_constructor = symbols.text(definition.name) == constructor_in(state, file);
                parts.push(part_of(
                    symbols,
                    definition.parent.filter(|_| is_constructor).unwrap_or(id),
                ));
            }
            parts.extend(
                symbols
                    .fields
                    .iter()
                    .filter(|it| is_so(it.value))
                    .map(|it| Part::Word(symbols.text(it.name))),
            );
            own.extend(parts.iter().filter_map(|it| {
                if let Part::Name(name) = it {
                    Some(Name::from(*name))
                } else {
                    None
                }
            }));
            if own.len() == count {
                break;
            }
        }
        parts
    }

    /// The altered names of a file's module, those that it imports among them.
    fn own_names(&self, state: &State<'_>, file: FileId) -> Names {
        let mut own = self
            .files
            .get(&file)
            .map(|it| it.names.clone())
            .unwrap_or_default();
        let Some(altered) = state.language(file).and_then(|it| self.altered.get(&it)) else {
            return own;
        };
        for (index, import) in (0..).zip(state.facts.imports(file)) {
            let has_altered_default = || {
                state
                    .resolution
                    .references_of(file, index)
                    .iter()
                    .any(|it| {
                        state
                            .resolution
                            .targets(file, &it.outcome)
                            .iter()
                            .any(|it| altered.defaults.contains(it))
                    })
            };
            let is_altered = |it: &&Selector| {
                altered.names.contains(&it.name)
                    || altered.words.contains(&it.name)
                    || (it.name == "default" && has_altered_default())
            };
            own.extend(
                import
                    .selectors
                    .iter()
                    .filter(is_altered)
                    .map(|it| Name::from(it.local())),
            );
        }
        own
    }

    fn expressions_with(
        &self,
        state: &State<'_>,
        file: FileId,
        symbols: &Symbols,
        own: &Names,
    ) -> Vec<bool> {
        let nothing = Altered::default();
        let altered = state
            .language(file)
            .and_then(|it| self.altered.get(&it))
            .unwrap_or(&nothing);
        let is_offered = |name: &str| altered.names.contains(name) || altered.words.contains(name);
        let is_bound_here = |name: &str| {
            symbols.declared_in(Holder::FILE, name).is_some()
                && !state.resolution.units.is_member(file)
                && !altered.words.contains(name)
        };
        let is_name_altered =
            |name: &str| own.contains(name) || (is_offered(name) && !is_bound_here(name));
        let mut all: Vec<bool> = Vec::with_capacity(symbols.expressions.len());
        for expression in &symbols.expressions {
            let is_altered = match *expression {
                Expression::Name(name, _) => is_name_altered(symbols.text(name)),
                Expression::Path(path, _) => symbols
                    .text(path)
                    .split("::")
                    .any(|it| own.contains(it) || is_offered(it)),
                Expression::Member(_, name, _)
                | Expression::Keyword(_, name)
                | Expression::Requested(name) => is_offered(symbols.text(name)),
                Expression::Local(id) | Expression::Super(id) => {
                    let definition = symbols.definition(id);
                    let is_based_on_one = definition
                        .bases
                        .iter()
                        .any(|it| all.get(*it as usize).is_none_or(|it| *it));
                    is_name_altered(symbols.text(definition.name))
                        || (is_based_on_one
                            && (definition.is_local || definition.kind == Kind::Shape))
                }
                _ => false,
            };
            all.push(is_altered || expression.base().is_some_and(|it| all[it as usize]));
        }
        all
    }

    pub fn files(&self) -> Vec<FileId> {
        self.files.keys().copied().collect()
    }

    pub fn is_whole(&self, file: FileId) -> bool {
        self.files.get(&file).is_none_or(|it| it.is_whole)
    }

    /// For each expression of a suspect file, whether it is in question. `None` when all of the file is.
    pub fn expressions(
        &self,
        state: &State<'_>,
        file: FileId,
        symbols: &Symbols,
    ) -> Option<Vec<bool>> {
        (!self.is_whole(file))
            .then(|| self.expressions_with(state, file, symbols, &self.own_names(state, file)))
    }

    /// Whether the change altered what a name or a member means somewhere.
    pub fn is_altered(&self, language: Language, name: &str) -> bool {
        self.altered
            .get(&language)
            .is_some_and(|it| it.names.contains(name) || it.words.contains(name))
    }
}

fn constructor_in(state: &State<'_>, file: FileId) -> &'static str {
    state
        .language(file)
        .map_or("", |it| support(it).names.constructor())
}

/// The files that can see the names of some modules: their importers, and those of whatever passes on a whole module.
fn viewers(
    state: &State<'_>,
    semantics: &Semantics<'_>,
    modules: &BTreeSet<FileId>,
) -> Vec<FileId> {
    let (names, units) = (&semantics.names, &state.resolution.units);
    let (mut seen, mut pending) = (modules.clone(), Vec::from_iter(modules.iter().copied()));
    let mut viewers = Vec::new();
    while let Some(module) = pending.pop() {
        let Some(language) = state.view.class(module).language() else {
            continue;
        };
        let unit = units
            .in_folder(path::parent(state.path(module)))
            .filter(|it| state.language(*it) == Some(language));
        viewers.extend(unit.into_iter().flat_map(|it| state.members(it)));
        let packages = support(language)
            .loading
            .map(|it| (it.prelude)(state.view, module))
            .unwrap_or_default();
        pending.extend(packages.into_iter().filter(|it| seen.insert(*it)));
        for edge in state.imports_of(unit.unwrap_or(module)) {
            viewers.push(edge.holder);
            let passes_it_on = |index: u32| {
                let count = state
                    .import(edge.holder, edge.import)
                    .map_or(0, |it| it.selectors.len() as u32);
                let selectors = (0..count).map(Some).chain((count == 0).then_some(None));
                let mut routes = selectors.flat_map(|it| {
                    names
                        .rules(edge.holder)
                        .route(names, edge.holder, index, it)
                });
                routes.any(|it| it.path.is_empty() && matches!(it.start, Target::Module(_)))
            };
            let is_binding =
                |index: u32| match state.facts.imports(edge.holder)[index as usize].form {
                    Form::Path => false,
                    Form::Module => state.resolution.is_opened(edge.holder, index),
                    _ => true,
                };
            if unit.is_none()
                && !seen.contains(&edge.holder)
                && edge.import.is_some_and(is_binding)
                && edge.import.is_some_and(passes_it_on)
            {
                seen.insert(edge.holder);
                pending.push(edge.holder);
            }
        }
    }
    viewers.extend(seen);
    viewers.sort_unstable();
    viewers.dedup();
    viewers.retain(|it| state.language(*it).is_some());
    viewers
}
