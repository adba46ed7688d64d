//! The links, paths and names in Markdown and reStructuredText that stood for one thing, and now stand for nothing.

use super::mentions::mentions;
use super::places::Places;
use crate::analysis::State;
use crate::base::named::Named;
use crate::base::path;
use crate::base::text::is_word_byte;
use crate::change::Change;
use crate::languages::leftovers::is_distinctive;
use crate::languages::name_rules;
use crate::model::index::scopes::{Reference, Referent};
use crate::model::index::{Kind, Symbols};
use crate::model::language::{Language, is_auxiliary};
use crate::model::view::FileId;
use crate::report::{Finding, Place};

pub struct Documents<'c> {
    pub change: &'c Change<'c>,
    pub places: &'c Places<'c>,
}

fn named_definitions(symbols: &Symbols) -> impl Iterator<Item = (&str, &str, u32)> {
    let nodes = symbols
        .nodes()
        .map(|(id, qualified)| (symbols.definition(id), qualified))
        .filter(|(it, _)| !it.is_local);
    let fields = symbols
        .fields
        .iter()
        .map(|it| (it, symbols.definition(it.class)))
        .filter(|(_, class)| !class.is_local && class.kind != Kind::Constant);
    let nodes = nodes.map(|(it, qualified)| (symbols.text(it.name), qualified, it.line));
    nodes.chain(fields.map(|(it, class)| {
        (
            symbols.text(it.name),
            symbols.text(class.qualified),
            it.line,
        )
    }))
}

impl<'c> Documents<'c> {
    /// A document that names something lost has one of these.
    pub fn words(&self) -> Vec<&str> {
        let stems = self
            .places
            .names()
            .map(path::without_extension)
            .filter(|stem| !stem.is_empty());
        self.change
            .lost_names()
            .all
            .keys()
            .map(|name| name.as_str())
            .chain(stems)
            .collect()
    }

    pub fn stale_in(
        &self,
        (old, file): (FileId, FileId),
        text: &str,
        is_written: impl Fn(&str) -> bool,
    ) -> Vec<Finding> {
        let change = self.change;
        let mut findings = Vec::new();
        for mention in mentions(change.after.path(file), text, |line| !is_written(line)) {
            let (line, written, place, is_link) = (
                mention.line,
                mention.text.as_str(),
                mention.without_line(),
                mention.is_link,
            );
            let stale = |text, former, at| {
                let mut finding = super::stale(change, (file, line), text, former);
                finding.places.truncate(1);
                finding.caused_by(Place::new(
                    change.before.path(former),
                    at,
                    at,
                    "it was here",
                ))
            };
            if let Some(former) = self.lost_place(place, (old, file), is_link) {
                findings.push(Finding {
                    message: format!("\"{place}\" names a file or folder that is no longer there"),
                    ..stale(place, former, 1)
                });
            } else if !is_link && let Some((former, at)) = self.lost_name(written, file) {
                findings.push(stale(written, former, at));
            }
        }
        findings
    }

    /// A link starts at its document. A path in code marks may also start at the root, or be the end of one path.
    fn lost_place(
        &self,
        written: &str,
        (old, new): (FileId, FileId),
        is_link: bool,
    ) -> Option<FileId> {
        let (before, after) = (self.change.before, self.change.after);
        let exact = |state: &State<'_>, document: FileId| {
            let starts = [
                Some(path::parent(state.path(document))).filter(|_| !written.starts_with('/')),
                Some("").filter(|_| !is_link || written.starts_with('/')),
            ];
            let places = starts
                .into_iter()
                .flatten()
                .filter_map(|it| path::join(it, written.trim_matches('/')));
            places.filter(|it| !it.is_empty()).find_map(|it| {
                state
                    .view
                    .find(&it)
                    .or_else(|| state.view.within(&it).next())
            })
        };
        let (tail, is_plain) = (
            written.trim_start_matches("./").trim_matches('/'),
            !written.contains(['/', '.']),
        );
        if tail.is_empty()
            || (is_plain && !is_link)
            || (old == new && !self.places.has(path::file_name(tail)))
            || exact(after, new).is_some()
        {
            return None;
        }
        let is_still_there = || !is_link && self.places.is_still_there(tail);
        // What is not code, such as `config.json` or `theme/head.hbs`, may be a user's file.
        let by_end = || {
            self.places.only_ending_with(tail).filter(|file| {
                !is_link
                    && !is_still_there()
                    && before.language(*file).is_some()
                    && !is_auxiliary(before.path(*file))
            })
        };
        let former = exact(before, old)
            .filter(|_| tail.contains('/') || !is_still_there())
            .or_else(by_end)?;
        // Every project has a `setup.py` or a `Makefile`, so a manual's pages may well mean the reader's.
        let is_at_root = before.path(former).split('/').next() == Some(written);
        if !is_link && is_at_root && before.path(old).contains('/') {
            return None;
        }
        (!self.places.is_ignored(former)).then_some(former)
    }

    /// `rate_for_zone`, `Cart.total` or `shop.tax`, with the line that declared it.
    fn lost_name(&self, written: &str, document: FileId) -> Option<(FileId, u32)> {
        let parts: Vec<_> = written
            .trim_end_matches('!')
            .split(['.', ':'])
            .filter(|it| !it.is_empty())
            .collect();
        let (name, holders) = parts
            .split_last()
            .filter(|_| parts.iter().all(|it| it.bytes().all(is_word_byte)))?;
        if !self.change.lost_names().all.contains_key(*name)
            || (holders.is_empty() && !is_distinctive(name))
        {
            return self
                .lost_module(written, &parts, document)
                .map(|it| (it, 1));
        }
        let (before, after) = (self.change.before, self.change.after);
        let mentioning = |state: &'c State<'c>| {
            Language::ALL
                .iter()
                .flat_map(move |it| state.facts.mentioning(*it, name))
                .filter_map(move |it| Some((it, state.symbols(it)?)))
        };
        let fits = |state: &State<'_>, file: FileId, (own, qualified, _): &(&str, &str, u32)| {
            let is_part = |holder: &&str| {
                qualified
                    .split('.')
                    .chain(state.path(file).split(['/', '.']))
                    .any(|it| it.replace('-', "_") == *holder)
            };
            own == name && holders.iter().all(is_part)
        };
        let formers = mentioning(before).flat_map(|(file, it)| {
            named_definitions(it)
                .filter(move |it| fits(before, file, it))
                .map(move |(.., line)| (file, line))
        });
        let [former] = formers.collect::<Vec<_>>()[..] else {
            return None;
        };
        // Code that spells the name, other than to ask for the lost definition, shows that something still bears it: an inherited member, a key, a library's export.
        let stands_in = |(file, symbols): (FileId, &Symbols)| {
            let facts = after.facts.get(file);
            let imports = Vec::from_iter(facts.into_iter().flat_map(|it| it.imports_binding(name)));
            let is_foreign = imports.iter().any(|it| {
                after
                    .resolution
                    .references_of(file, it.import_index)
                    .iter()
                    .any(|it| it.outcome.is_external())
            });
            let is_free =
                |it: &Reference| matches!(&it.referent, Referent::Free(free, _) if free == name);
            is_foreign
                || (imports.is_empty() && !symbols.references.iter().any(is_free))
                || named_definitions(symbols).any(|(own, ..)| own == *name)
        };
        match mentioning(after).any(stands_in) || self.change.lost_names().all[*name].is_inherited {
            true => self
                .lost_module(written, &parts, document)
                .map(|it| (it, 1)),
            false => Some(former),
        }
    }

    /// A whole dotted path, where a language can follow one.
    fn lost_module(&self, written: &str, parts: &[&str], document: FileId) -> Option<FileId> {
        let (before, after) = (self.change.before, self.change.after);
        let is_lost = |part: &&str| {
            self.change.lost_names().all.contains_key(*part)
                || self.places.has(part)
                || self.places.has_stem(part)
        };
        let follow = Language::ALL
            .iter()
            .find_map(|language| name_rules(*language).string_reader())
            .filter(|_| parts.len() > 1 && parts.iter().any(is_lost))?;
        let (old, new) = (before.semantics(), after.semantics());
        let earlier =
            follow(&old, &before.resolution, document, written).filter(|it| it.is_whole)?;
        follow(&new, &after.resolution, document, written)
            .is_none_or(|it| it.is_absent)
            .then(|| super::resolved::home_of(&earlier.steps))?
    }
}
