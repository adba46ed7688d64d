//! The links, paths and names in Markdown and reStructuredText that stood for one thing, and now stand for nothing.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::mentions::{is_current_document, mentions};
use crate::analysis::State;
use crate::base::named::Named;
use crate::base::path;
use crate::base::text::is_word_byte;
use crate::base::words::WordSearch;
use crate::capture::IgnoreRules;
use crate::change::Change;
use crate::languages::name_rules;
use crate::model::index::scopes::{Reference, Referent};
use crate::model::index::{Kind, Symbols};
use crate::model::language::{Language, is_auxiliary};
use crate::model::view::FileId;
use crate::report::{Finding, Place};
use crate::rules::Output;
use crate::semantic::Symbol;

/// What the change removed, by the last word of its name.
struct Losses<'c> {
    change: &'c Change<'c>,
    names: FxHashSet<&'c str>,
    /// The names of the deleted files and of the folders that they emptied, each with a file that was there.
    places: FxHashMap<&'c str, Vec<(&'c str, FileId)>>,
}

pub fn check(change: &Change<'_>, output: &mut Output) {
    let (after, losses) = (change.after, Losses::of(change));
    let stems = losses
        .places
        .keys()
        .map(|it| path::without_extension(it))
        .filter(|it| !it.is_empty());
    let words: Vec<_> = losses.names.iter().copied().chain(stems).collect();
    if words.is_empty() {
        return;
    }
    let is_read = |file: &FileId| {
        let place = after.path(*file);
        is_current_document(place)
            && !change.settings.excludes(place)
            && !change.is_generated(*file)
    };
    let (documents, search) = (
        Vec::from_iter(after.view.files().filter(is_read)),
        WordSearch::new(words),
    );
    output.findings.par_extend(
        documents
            .into_par_iter()
            .flat_map_iter(|it| losses.stale_in(it, &search).unwrap_or_default()),
    );
}

/// `run` or `Cart` may be meant as the plain word.
fn is_distinctive(name: &str) -> bool {
    let inner = name.trim_matches('_');
    inner.contains('_')
        || (inner.chars().skip(1).any(char::is_uppercase) && inner.contains(char::is_lowercase))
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

impl<'c> Losses<'c> {
    fn of(change: &'c Change<'c>) -> Self {
        let (before, after) = (change.before, change.after);
        let mut losses = Self {
            change,
            names: FxHashSet::default(),
            places: FxHashMap::default(),
        };
        for diff in change.definitions().files() {
            let is_read = diff
                .new
                .and_then(|new| after.facts.module(new))
                .is_none_or(|module| module.fault.is_none());
            let Some(then) = diff
                .old
                .filter(|old| is_read && !is_auxiliary(before.path(*old)))
                .and_then(|old| before.symbols(old))
            else {
                continue;
            };
            let definitions = diff
                .removed()
                .map(|old| then.definition(old.id))
                .filter(|old| !old.is_local)
                .map(|old| old.name);
            losses.names.extend(
                definitions
                    .chain(diff.removed_fields(then).map(|field| field.name))
                    .map(|name| then.text(name)),
            );
        }
        let mut seen = FxHashSet::default();
        for old in change
            .files
            .iter()
            .copied()
            .filter(|it| !after.view.has(*it))
        {
            let emptied = path::ancestors(before.path(old))
                .take_while(|it| !it.is_empty() && after.view.within(it).next().is_none());
            for place in emptied.filter(|it| seen.insert(*it)) {
                losses
                    .places
                    .entry(path::file_name(place))
                    .or_default()
                    .push((place, old));
            }
        }
        losses
    }

    fn stale_in(&self, file: FileId, search: &WordSearch) -> Option<Vec<Finding>> {
        let change = self.change;
        let (old, text) = (change.old_file(file)?, change.after.view.read(file)?);
        if old == file && !search.are_whole_in(text.as_bytes()) {
            return None;
        }
        let earlier = change
            .is_written(file)
            .then(|| change.before.view.read(old))
            .flatten();
        // What the change writes about a removed thing, it writes knowingly.
        let earlier: Option<FxHashSet<_>> = earlier.as_ref().map(|it| it.lines().collect());
        let is_written = |line: &str| earlier.as_ref().is_some_and(|it| !it.contains(line));
        let mut findings = Vec::new();
        for mention in mentions(change.after.path(file), &text, |line| !is_written(line)) {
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
                    message: format!("\"{place}\" named a file or folder that is no longer there"),
                    ..stale(place, former, 1)
                });
            } else if !is_link && let Some((former, at)) = self.lost_name(written, file) {
                findings.push(stale(written, former, at));
            }
        }
        Some(findings)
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
            || (old == new && !self.places.contains_key(path::file_name(tail)))
            || exact(after, new).is_some()
        {
            return None;
        }
        let ends_so = |place: &str| {
            place
                .strip_suffix(tail)
                .is_some_and(|it| it.is_empty() || it.ends_with('/'))
        };
        let is_still_there = || {
            !is_link
                && after
                    .view
                    .files()
                    .any(|it| path::ancestors(after.path(it)).any(ends_so))
        };
        let by_end = || match self
            .places
            .get(path::file_name(tail))?
            .iter()
            .filter(|(it, _)| ends_so(it))
            .collect::<Vec<_>>()[..]
        {
            // What is not code, such as `config.json` or `theme/head.hbs`, may be a user's file.
            [(_, file)]
                if !is_link
                    && !is_still_there()
                    && before.language(*file).is_some()
                    && !is_auxiliary(before.path(*file)) =>
            {
                Some(*file)
            }
            _ => None,
        };
        let former = exact(before, old)
            .filter(|_| tail.contains('/') || !is_still_there())
            .or_else(by_end)?;
        // Every project has a `setup.py` or a `Makefile`, so a manual's pages may well mean the reader's.
        let is_at_root = before.path(former).split('/').next() == Some(written);
        if !is_link && is_at_root && before.path(old).contains('/') {
            return None;
        }
        (!IgnoreRules::of(after.view).is_ok_and(|it| it.covers(before.path(former))))
            .then_some(former)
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
        if !self.names.contains(name) || (holders.is_empty() && !is_distinctive(name)) {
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
        match mentioning(after).any(stands_in) || self.may_be_inherited(former) {
            true => self
                .lost_module(written, &parts, document)
                .map(|it| (it, 1)),
            false => Some(former),
        }
    }

    /// Whether the class that held a line now has a base from elsewhere that it did not have.
    fn may_be_inherited(&self, (file, line): (FileId, u32)) -> bool {
        let (before, after) = (self.change.before, self.change.after);
        let classes = || {
            let olds = before.symbols(file)?;
            let (id, name) = olds.nodes().find(|(id, _)| {
                let it = olds.definition(*id);
                it.kind == Kind::Class && it.line < line && line <= it.last_line
            })?;
            let new = self.change.new_file(file)?;
            let now = Symbol {
                file: new,
                id: after.symbols(new)?.node_named(name)?,
            };
            Some((Symbol { file, id }, now))
        };
        classes().is_some_and(|(then, now)| {
            let earlier = before.semantics().lineage(then).foreign;
            after
                .semantics()
                .lineage(now)
                .foreign
                .iter()
                .any(|it| !earlier.contains(it))
        })
    }

    /// A whole dotted path, where a language can follow one.
    fn lost_module(&self, written: &str, parts: &[&str], document: FileId) -> Option<FileId> {
        let (before, after) = (self.change.before, self.change.after);
        let is_lost = |part: &&str| {
            self.names.contains(part)
                || self.places.contains_key(part)
                || self
                    .places
                    .keys()
                    .any(|file| path::without_extension(file) == *part)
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
            .then(|| super::home_of(&earlier.steps))?
    }
}
