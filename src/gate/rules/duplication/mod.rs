//! One more copy of a file, a callable body or a run of tokens.

mod corpus;
mod history;
mod nominate;
mod reflow;
mod regions;

#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::ops::Range;

use rustc_hash::FxHashMap;

use self::corpus::Corpus;
use self::history::History;
use self::nominate::{Files, Holders, repeated};
use self::reflow::Reflow;
use self::regions::Grams;
use super::{Guide, finding};
use crate::base::digest::Digest;
use crate::base::error::Result;
use crate::base::limits::EVIDENCE_ITEMS;
use crate::gate::change::Change;
use crate::model::code::RuleCode;
use crate::model::facts::winnow::MINIMUM_RUN;
use crate::model::view::FileId;
use crate::report::{Duplicate, DuplicateKind, Evidence, Finding, LineRange, Occurrence, Place, Position, Side};

pub const IDENTICAL_FILE: Guide = Guide {
    summary: "The change adds one more copy of a whole file.",
    example: "cp src/orders/retry.ts src/billing/retry.ts",
    cure: "import the original, or move it to a place that both can reach",
    setting: Some("sense.minimumIdenticalBytes"),
};
pub const CALLABLE_BODY: Guide = Guide {
    summary: "The change adds one more copy of a function body of 48 tokens or more, whatever its name and comments.",
    example: "function retryOrder(job) { /* 14 statements */ }\nfunction retryInvoice(job) { /* the same 14 */ }",
    cure: "call the original, or move the body into a function that both use",
    setting: None,
};
pub const TOKEN_REGION: Guide = Guide {
    summary: "The change adds one more copy of a run of 48 tokens or more. Imports do not count, nor does moving code.",
    example: "// ten lines from inside one function, pasted into another",
    cure: "extract the shared lines into a function or constant",
    setting: None,
};

#[derive(Debug, Clone)]
struct Span {
    file: FileId,
    tokens: Range<usize>,
}

/// Equal code that has more copies after the change than before.
struct Group {
    kind: DuplicateKind,
    spans: Vec<Span>,
    before_count: usize,
}

fn code(kind: DuplicateKind) -> RuleCode {
    match kind {
        DuplicateKind::IdenticalFile => RuleCode::IdenticalFile,
        DuplicateKind::CallableBody => RuleCode::CallableBody,
        DuplicateKind::TokenRegion => RuleCode::TokenRegion,
    }
}

pub fn check(change: &Change<'_>) -> Result<Vec<Finding>> {
    search(change, u64::MAX)
}

fn search(change: &Change<'_>, hash_mask: u64) -> Result<Vec<Finding>> {
    let files = Files::of(change);
    let is_wanted = [RuleCode::IdenticalFile, RuleCode::CallableBody, RuleCode::TokenRegion]
        .into_iter()
        .any(|code| change.settings.may_report(code));
    if files.written.is_empty() || !is_wanted {
        return Ok(Vec::new());
    }
    let minimum = change.settings.values.sense.minimum_identical_bytes;
    let texts = repeated(change, &files, |prints| (prints.text().1 >= minimum).then(|| (prints.text().0, 0..0)));
    let bodies = repeated(change, &files, |prints| {
        prints.bodies().map(|it| (it.fingerprint, it.tokens.start as usize..it.tokens.end as usize))
    });
    let anchors = repeated(change, &files, |prints| prints.anchors().map(move |hash| (hash & hash_mask, 0..0)));
    let mut groups = grown(DuplicateKind::IdenticalFile, texts.into_values(), &files);
    groups.extend(grown(DuplicateKind::CallableBody, bodies.into_values(), &files));
    if groups.is_empty() && anchors.is_empty() {
        return Ok(Vec::new());
    }

    let corpus = Corpus::new(change);
    let mut grams = Grams::count(&corpus, &files, &anchors, hash_mask)?;
    groups.extend(grams.regions()?);
    let (mut history, mut claims, mut findings) = (History::new(&corpus, &files), Claims::default(), Vec::new());
    let mut reflow = Reflow::new(&corpus, &files);
    for mut group in groups {
        if group.kind == DuplicateKind::IdenticalFile {
            history.prepare(&group)?;
            group.spans.iter_mut().for_each(|span| span.tokens = 0..corpus.stream(Side::After, span.file).tokens.len());
        }
        // Copies that a larger or commoner finding explains do not make another.
        let explained = group.spans.iter().filter(|span| claims.overlap(span)).count();
        let unexplained = group.spans.len().saturating_sub(explained + group.before_count.max(1));
        if unexplained == 0
            || (group.kind == DuplicateKind::TokenRegion && is_mostly_dictated(&corpus, &group.spans[0]))
        {
            continue;
        }
        history.prepare(&group)?;
        let beyond_old = group
            .spans
            .iter()
            .find(|span| files.is_written(span.file))
            .and_then(|span| grams.tokens_beyond_old_grams(span));
        if beyond_old.is_some_and(|tokens| tokens < MINIMUM_RUN)
            || history.was_a_group(&group)
            || reflow.explains(&group.spans[0])?
        {
            continue;
        }
        let has_new_tokens = group.spans.iter().any(|span| history.new_tokens(span) > 0);
        let is_changed =
            |span: &Span| if has_new_tokens { history.new_tokens(span) > 0 } else { files.is_written(span.file) };
        group.spans.sort_by_cached_key(|span| {
            Reverse((is_changed(span), !claims.overlap(span), history.new_tokens(span) * 2 > span.tokens.len()))
        });
        group.spans.iter().take(unexplained).for_each(|span| claims.add(span));
        let was_hidden = group.spans.iter().filter(|span| is_changed(span)).all(|span| history.was_hidden(span));
        findings.push(describe(&corpus, &group, is_changed).excused_if(was_hidden));
    }
    Ok(findings)
}

/// Two implementations of one trait must have the same signatures, and nobody can act on that.
fn is_mostly_dictated(corpus: &Corpus<'_>, span: &Span) -> bool {
    let tokens = &corpus.stream(Side::After, span.file).tokens[span.tokens.clone()];
    tokens.iter().filter(|token| !token.is_dictated).count() < MINIMUM_RUN
}

fn grown(kind: DuplicateKind, groups: impl Iterator<Item = Holders>, files: &Files) -> Vec<Group> {
    let group = |holders: Holders| {
        let before_count =
            holders.after.iter().filter(|span| !files.is_written(span.file)).count() + holders.replaced.len();
        (holders.after.len() > before_count).then_some(Group { kind, spans: holders.after, before_count })
    };
    let mut groups: Vec<_> = groups.filter_map(group).collect();
    groups.sort_by_key(|group| (group.spans[0].file, group.spans[0].tokens.start));
    groups
}

/// The tokens of the new copies that have been reported.
#[derive(Default)]
struct Claims(FxHashMap<FileId, Vec<bool>>);

impl Claims {
    fn add(&mut self, span: &Span) {
        let claimed = self.0.entry(span.file).or_default();
        claimed.resize(claimed.len().max(span.tokens.end), false);
        claimed[span.tokens.clone()].fill(true);
    }

    fn overlap(&self, span: &Span) -> bool {
        self.0
            .get(&span.file)
            .is_some_and(|claimed| claimed.iter().take(span.tokens.end).skip(span.tokens.start).any(|taken| *taken))
    }
}

fn describe(corpus: &Corpus<'_>, group: &Group, is_changed: impl Fn(&Span) -> bool) -> Finding {
    let (after, first, is_file) = (corpus.change.after, &group.spans[0], group.kind == DuplicateKind::IdenticalFile);
    let (mut places, mut occurrences) = (Vec::new(), Vec::new());
    for span in group.spans.iter().take(EVIDENCE_ITEMS) {
        let (start, end) =
            if is_file { (1, 1) } else { corpus.stream(Side::After, span.file).line_range(&span.tokens) };
        let range = (!is_file).then_some(LineRange { start: Position { line: start }, end: Position { line: end } });
        places.push(Place::new(
            after.path(span.file),
            start,
            end,
            if is_changed(span) { "new copy" } else { "original" },
        ));
        occurrences.push(Occurrence { path: after.path(span.file).clone(), range, changed: is_changed(span) });
    }
    let original = places.iter().find(|place| place.label == "original").unwrap_or(&places[1]);
    let (count, tokens) = (group.spans.len(), first.tokens.len());
    let mut message = match group.kind {
        DuplicateKind::IdenticalFile => format!("this file is a copy of {}", original.path),
        DuplicateKind::CallableBody => {
            format!("this body of {tokens} tokens is a copy of {}:{}", original.path, original.line)
        }
        DuplicateKind::TokenRegion => {
            format!("these {tokens} tokens are a copy of {}:{}", original.path, original.line)
        }
    };
    if count > 2 {
        message.push_str(&format!(" ({count} copies, up from {})", group.before_count));
    }
    let class_id = Digest::of([
        group.kind.to_string().as_bytes(),
        &corpus.stream(Side::After, first.file).fingerprint(&first.tokens),
    ])
    .short_hex();
    let duplicate = Duplicate {
        class_id: class_id.clone(),
        kind: group.kind,
        before_count: group.before_count,
        after_count: count,
        introduced_count: count - group.before_count,
        token_count: (!is_file).then_some(tokens),
        occurrences,
        occurrences_truncated: count > EVIDENCE_ITEMS,
    };
    let finding = finding(code(group.kind), places[0].clone(), message, class_id);
    Finding { places, evidence: Evidence::Duplicate(duplicate), ..finding }
}
