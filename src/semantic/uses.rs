//! The uses of some definitions, found in the files that spell their names.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{References, Semantics, Symbol};
use crate::model::facts::Selector;
use crate::model::index::uses::Use;
use crate::model::index::{Kind, Symbols};
use crate::model::view::FileId;

pub struct UseOf<'a> {
    pub symbol: Symbol,
    pub file: FileId,
    pub used: &'a Use,
}

impl<'a> Semantics<'a> {
    /// In the order of files and lines.
    pub fn uses_of(&self, wanted: &FxHashSet<Symbol>) -> Vec<UseOf<'a>> {
        self.uses_of_in(wanted, |_| true)
    }

    pub fn uses_of_in(
        &self,
        wanted: &FxHashSet<Symbol>,
        is_searched: impl Fn(FileId) -> bool + Sync,
    ) -> Vec<UseOf<'a>> {
        let uses_in = |(file, symbols): (FileId, &'a Symbols)| {
            let references = References::of(self, file, symbols);
            let targets = symbols.uses().iter().flat_map(|used| {
                references
                    .targets(used)
                    .into_iter()
                    .map(move |symbol| UseOf { symbol, file, used })
            });
            Vec::from_iter(targets.filter(|found| wanted.contains(&found.symbol)))
        };
        self.files_naming(wanted, &[])
            .into_par_iter()
            .filter(|(file, _)| is_searched(*file))
            .flat_map_iter(uses_in)
            .collect()
    }

    /// The files that spell a name of one of some definitions: its own, or one that an import, an export or a constant gives it.
    pub fn files_naming(
        &self,
        wanted: &FxHashSet<Symbol>,
        other_names: &[&str],
    ) -> Vec<(FileId, &'a Symbols)> {
        let (names, mut words, mut has_class) = (
            &self.names,
            FxHashSet::from_iter(other_names.iter().copied()),
            false,
        );
        let mut files: FxHashSet<_> = wanted.iter().map(|symbol| symbol.file).collect();
        let languages: FxHashSet<_> = files
            .iter()
            .map(|file| names.view.class(*file).language())
            .collect();
        for symbol in wanted {
            words.insert(symbol.name(self));
            // A constructor is called by the name of its class, or of a subclass.
            if let Some(class) = symbol
                .holder(self)
                .filter(|_| symbol.name(self) == names.rules(symbol.file).constructor())
            {
                words.extend(
                    self.descendants(class)
                        .into_iter()
                        .chain([class])
                        .map(|own| own.name(self)),
                );
                has_class = true;
            }
        }
        let mut searched = FxHashSet::from_iter([Selector::DEFAULT]);
        let (mut defaults, mut takes_default) = (FxHashSet::default(), FxHashSet::default());
        loop {
            let new_words: Vec<_> = words
                .iter()
                .copied()
                .filter(|word| searched.insert(*word))
                .collect();
            if !new_words.is_empty() {
                let others = names.facts.files().filter(|file| {
                    !files.contains(file) && languages.contains(&names.view.class(*file).language())
                });
                files.extend(names.facts.mentioning_among(others.collect(), &new_words));
            }
            let counts = (words.len(), takes_default.len());
            for file in Vec::from_iter(files.iter().copied()) {
                let is_named = |name: &str| {
                    if name == Selector::DEFAULT {
                        takes_default.contains(&file)
                            || wanted
                                .iter()
                                .any(|own| own.file == file && own.name(self) == name)
                    } else {
                        words.contains(name)
                    }
                };
                let aliases = self.aliases_in(file, is_named, has_class);
                if aliases.contains(&Selector::DEFAULT) && defaults.insert(file) {
                    takes_default.extend(names.imports.importers(file));
                }
                words.extend(aliases);
            }
            files.extend(&takes_default);
            if counts == (words.len(), takes_default.len()) {
                break;
            }
        }
        let mut files: Vec<_> = files
            .into_iter()
            .filter_map(|file| Some((file, self.symbols(file)?)))
            .collect();
        files.sort_unstable_by_key(|(file, _)| *file);
        files
    }

    /// The names under which a file may pass on what it knows by some names.
    fn aliases_in(
        &self,
        file: FileId,
        is_named: impl Fn(&str) -> bool,
        with_constants: bool,
    ) -> Vec<&'a str> {
        let Some(facts) = self.names.facts.get(file) else {
            return Vec::new();
        };
        let selectors = facts
            .module
            .imports
            .iter()
            .flat_map(|import| &import.selectors);
        let mut locals: Vec<_> = selectors
            .filter(|selector| selector.is_named() && is_named(&selector.name))
            .map(Selector::local)
            .collect();
        if let Some(symbols) = self.symbols(file).filter(|_| with_constants) {
            let constants = symbols.definitions.iter().filter(|own| {
                own.kind == Kind::Constant
                    && own
                        .value
                        .and_then(|value| symbols.last_name_of(value))
                        .is_some_and(&is_named)
            });
            locals.extend(constants.map(|own| symbols.text(own.name)));
        }
        let is_known = |name: &str| is_named(name) || locals.contains(&name);
        let exports = facts
            .surface()
            .exports
            .iter()
            .filter(|export| is_known(export.local.as_ref().unwrap_or(&export.name)));
        let mut offered: Vec<_> = exports.map(|export| export.name.as_str()).collect();
        offered.extend(
            locals
                .iter()
                .filter(|local| self.names.rules(file).offers(facts, local)),
        );
        offered
    }
}
