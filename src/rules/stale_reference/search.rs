//! One search of the repository's text for all that a change lost. It reads a file once, and none when nothing was lost.

use std::collections::BTreeSet;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::documents::Documents;
use super::mentions::{is_about_the_past, is_current_document};
use super::paths::Paths;
use super::places::Places;
use super::{catalogs, templates};
use crate::analysis::State;
use crate::base::named::Named;
use crate::base::path;
use crate::base::text::Lines;
use crate::base::words::WordSearch;
use crate::change::Change;
use crate::change::definitions::Certainty;
use crate::languages::checker::is_among;
use crate::languages::leftovers::{Line, Losses, Reader, Reading, Sides, Stale, TextKind};
use crate::languages::support;
use crate::model::language::is_template;
use crate::model::language::{CONFIG_FILE, LINKS_FILE};
use crate::model::language::{Language, installed_folder, is_fixture, is_settings_file};
use crate::model::view::FileId;
use crate::report::{Finding, Place};
use crate::rules::successor;

const SCRIPTS: &str =
    "sh bash zsh ps1 bat cmd mk just nix hcl tf bzl bazel conf service in spec dockerfile";
/// A longer line is data, or was made by a program.
const LONGEST_LINE: usize = 2000;

struct Search<'s, 'c> {
    change: &'c Change<'c>,
    sides: &'s Sides<'s, 'c>,
    losses: Vec<(&'s dyn Losses, WordSearch)>,
    documents: Option<(Documents<'s>, WordSearch)>,
}

pub fn stale_text<'c>(change: &'c Change<'c>) -> Vec<Finding> {
    let (before, after, places) = (
        change.before.semantics(),
        change.after.semantics(),
        Places::lost_by(change),
    );
    let is_renamed = |name: &str| {
        change
            .succession()
            .renames_of(name)
            .iter()
            .any(|rename| rename.certainty == Certainty::Sure)
    };
    let sides = Sides {
        before: &before,
        after: &after,
        resolution: &change.after.resolution,
        files: &change.files,
        names: change.lost_names(),
        is_renamed: &is_renamed,
    };
    let shared: [Reader; 2] = [catalogs::read, templates::read];
    let readers = shared.iter().chain(
        Language::ALL
            .iter()
            .flat_map(|language| support(*language).leftovers),
    );
    let (read, paths) = (
        Vec::from_iter(readers.filter_map(|read| read(&sides))),
        Paths {
            change,
            places: &places,
        },
    );
    let searching = |words: Vec<&str>| (!words.is_empty()).then(|| WordSearch::new(words));
    let losses = read
        .iter()
        .map(Box::as_ref)
        .chain([&paths as &dyn Losses])
        .filter_map(|losses| Some((losses, searching(losses.words())?)))
        .collect();
    let documents = Documents {
        change,
        places: &places,
    };
    let search = Search {
        change,
        sides: &sides,
        losses,
        documents: searching(documents.words()).map(|words| (documents, words)),
    };
    if search.losses.is_empty() && search.documents.is_none() {
        return Vec::new();
    }
    Vec::from_iter(change.after.view.files())
        .into_par_iter()
        .flat_map_iter(|file| search.stale_in(file).unwrap_or_default())
        .collect()
}

fn kind_of(change: &Change<'_>, file: FileId) -> Option<TextKind> {
    let place = change.after.path(file);
    let (name, extension) = (path::file_name(place), path::extension(place));
    let is_script =
        || is_among(SCRIPTS, extension) || !name.contains('.') || name.starts_with("Dockerfile");
    match change.after.language(file) {
        Some(language) => Some(TextKind::Source(language)),
        None if is_current_document(place) => Some(TextKind::Document),
        None if is_template(place) => Some(TextKind::Template),
        None => ((is_settings_file(place) || is_script())
            && !name.ends_with("ignore")
            && !matches!(name, CONFIG_FILE | LINKS_FILE)
            && !name.starts_with("CHANGE")
            && !catalogs::is_catalog(place))
        .then_some(TextKind::Settings),
    }
}

fn has_in_string(state: &State<'_>, file: FileId, words: &WordSearch) -> bool {
    let is_specifier = |text: &str| {
        state
            .facts
            .imports(file)
            .iter()
            .any(|import| import.specifier == text)
    };
    let mut strings = state
        .symbols(file)
        .into_iter()
        .flat_map(|symbols| symbols.strings());
    strings.any(|(_, text)| {
        words.part_offsets(text.as_bytes()).next().is_some() && !is_specifier(text)
    })
}

impl Search<'_, '_> {
    fn stale_in(&self, file: FileId) -> Option<Vec<Finding>> {
        let (change, place) = (self.change, self.change.after.path(file));
        let (old, kind) = (change.old_file(file)?, kind_of(change, file)?);
        // The index has nothing of a component's markup.
        let has_markup = change
            .after
            .view
            .class(file)
            .dialect
            .is_some_and(|dialect| dialect.is_component());
        let concerned = Vec::from_iter(self.losses.iter().filter(|(losses, words)| {
            match losses.reading(file, place, kind) {
                Reading::Nothing => false,
                Reading::Index => has_markup || change.after.facts.has_part(file, words),
                Reading::Strings => {
                    has_markup
                        || (change.after.facts.has_part(file, words)
                            && has_in_string(change.after, file, words))
                }
                Reading::Text => true,
            }
        }));
        let documents = self
            .documents
            .as_ref()
            .filter(|_| kind == TextKind::Document);
        let is_foreign = || {
            installed_folder(place).is_some()
                || path::has_folder(place, &["vendor", "third_party", ".yarn"])
                || is_fixture(place)
                || change.settings.excludes(place)
                || change.is_generated(file)
        };
        if (concerned.is_empty() && documents.is_none()) || is_foreign() {
            return None;
        }
        let text = change.after.view.read(file)?;
        // What the change writes about a removed thing, it writes knowingly.
        let earlier = change
            .is_written(file)
            .then(|| change.before.view.read(old))
            .flatten();
        let earlier: Option<FxHashSet<_>> =
            earlier.as_ref().map(|earlier| earlier.lines().collect());
        let is_written = |line: &str| {
            earlier
                .as_ref()
                .is_some_and(|earlier| !earlier.contains(line))
        };
        let mut findings = documents
            .filter(|(_, words)| old != file || words.are_whole_in(text.as_bytes()))
            .map(|(documents, _)| documents.stale_in((old, file), &text, is_written))
            .unwrap_or_default();
        let lines = std::cell::LazyCell::new(|| Lines::new(&text));
        for (losses, words) in concerned {
            for number in BTreeSet::from_iter(
                words
                    .part_offsets(text.as_bytes())
                    .map(|offset| lines.line_of(offset)),
            ) {
                let line = Line {
                    file,
                    kind,
                    text: &text,
                    start: lines.start(number),
                    content: lines.text(&text, number),
                    number,
                };
                let is_record = || kind == TextKind::Document && is_about_the_past(line.content);
                if line.content.len() <= LONGEST_LINE
                    && !is_written(line.content)
                    && !is_record()
                    && (losses.reads_comments() || !line.is_comment())
                {
                    self.report(&line, losses.stale_on(self.sides, &line), &mut findings);
                }
            }
        }
        Some(findings)
    }

    fn report(&self, line: &Line<'_>, found: Vec<Stale>, findings: &mut Vec<Finding>) {
        let (change, first) = (self.change, findings.len());
        for Stale {
            written,
            what,
            former: (former, at),
            column,
        } in found
        {
            let mut plain = super::stale(change, (line.file, line.number), &written, former);
            let offsets = Vec::from_iter(column.map(|column| line.start + column));
            if let Some(same) = findings[first..]
                .iter_mut()
                .find(|same| same.identity == plain.identity)
            {
                same.offsets.extend(offsets);
                continue;
            }
            let rename = change
                .lost_names()
                .all
                .get(written.as_str())
                .and_then(|_| change.succession().renames_of(&written).first());
            plain.places.truncate(1);
            // `fix` leaves a finding that has no subject.
            let subject = if column.is_some() {
                written.clone()
            } else {
                String::new()
            };
            let finding = Finding {
                message: format!("\"{written}\" names {what}"),
                help: rename.map_or(plain.help.clone(), successor::help),
                subject,
                offsets,
                ..plain
            };
            findings.push(finding.caused_by(Place::new(
                change.before.path(former),
                at,
                at,
                "it was here",
            )));
        }
    }
}
