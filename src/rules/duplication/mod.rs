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
use super::{Check, Needs, Output, Rule, finding};
use crate::base::digest::Digest;
use crate::base::error::Result;
use crate::base::limits::EVIDENCE_ITEMS;
use crate::change::Change;
use crate::model::code::{RuleCode, RuleLevel};
use crate::model::facts::winnow::MINIMUM_RUN;
use crate::model::view::FileId;
use crate::report::{
    Duplicate, DuplicateKind, Effect, Evidence, Finding, Issue, LineRange, Occurrence, Place,
    Position, Side,
};

pub static IDENTICAL_FILE: Rule = Rule {
    summary: "The change adds one more copy of a whole file.",
    example: "cp src/orders/retry.ts src/billing/retry.ts",
    cure: "import the original, or move it to a place that both can reach",
    setting: Some("sense.minimumIdenticalBytes"),
    check: &CHECK,
};
pub static CALLABLE_BODY: Rule = Rule {
    summary: "The change adds one more copy of a function body of 48 tokens or more, whatever its name and comments.",
    example: "function retryOrder(job) { /* 14 statements */ }\nfunction retryInvoice(job) { /* the same 14 */ }",
    cure: "call the original, or move the body into a function that both use",
    setting: None,
    check: &CHECK,
};
pub static RENAMED_BODY: Rule = Rule {
    summary: "The change adds one more function body of 48 tokens or more that differs from another only in the names of its parameters and locals.",
    example: "def net(items): ...   # 14 statements\ndef total(rows): ...  # the same 14, with `rows` for `items`",
    cure: "call the original, or move the body into a function that both use",
    setting: None,
    check: &CHECK,
};
pub static TOKEN_REGION: Rule = Rule {
    summary: "The change adds one more copy of a run of 48 tokens or more. Imports do not count, nor does moving code.",
    example: "// ten lines from inside one function, pasted into another",
    cure: "extract the shared lines into a function or constant",
    setting: None,
    check: &CHECK,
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
        DuplicateKind::RenamedBody => RuleCode::RenamedBody,
    }
}

static CHECK: Check = Check {
    needs: Needs::Tokens,
    run: check,
};

fn check(change: &Change<'_>, output: &mut Output) {
    match search(change, u64::MAX) {
        Ok(findings) => output.findings.extend(findings),
        Err(error) => {
            let processed = error.limit.unwrap_or(0);
            output.issues.push(
                Issue::new(error, Effect::Incomplete).in_stage("exact_token_comparison", processed),
            );
        }
    }
}

fn search(change: &Change<'_>, hash_mask: u64) -> Result<Vec<Finding>> {
    let files = Files::of(change);
    if files.written.is_empty() {
        return Ok(Vec::new());
    }
    let mut groups = whole_copies(change, &files);
    let anchors = repeated(change, &files, |prints| {
        prints.anchors().map(move |hash| (hash & hash_mask, 0..0))
    });
    let renamed = renamed_copies(change, &files);
    if groups.is_empty() && anchors.is_empty() && renamed.is_empty() {
        return Ok(Vec::new());
    }

    let corpus = Corpus::new(change);
    let mut grams = Grams::count(&corpus, &files, &anchors, hash_mask)?;
    let regions = grams.regions()?;
    // A renamed copy says more than the runs that it shares with its original, unless those block and it does not.
    let level = |code, group: &Group| {
        change
            .settings
            .level(code, change.after.path(group.spans[0].file))
    };
    let (first, last): (Vec<_>, Vec<_>) = renamed.into_iter().partition(|it| {
        level(RuleCode::RenamedBody, it) == RuleLevel::Error
            || level(RuleCode::TokenRegion, it) != RuleLevel::Error
    });
    groups.extend(first.into_iter().chain(regions).chain(last));
    let mut judge = CopyFinder {
        corpus: &corpus,
        files: &files,
        grams,
        history: History::new(&corpus, &files),
        reflow: Reflow::new(&corpus, &files),
        claims: Claims::default(),
    };
    let mut findings = Vec::new();
    for group in groups {
        findings.extend(judge.finding_for(group)?);
    }
    Ok(findings)
}

/// The files and the bodies of which the change makes more copies.
fn whole_copies(change: &Change<'_>, files: &Files) -> Vec<Group> {
    let minimum = change.settings.values.sense.minimum_identical_bytes;
    let texts = repeated(change, files, |prints| {
        let (fingerprint, length) = prints.text();
        (length >= minimum).then_some((fingerprint, 0..0))
    });
    let bodies = repeated(change, files, |prints| {
        prints.bodies().map(|body| {
            let tokens = body.tokens.start as usize..body.tokens.end as usize;
            (body.fingerprint, tokens)
        })
    });
    let mut groups = grown(DuplicateKind::IdenticalFile, texts.into_values(), files);
    groups.extend(grown(
        DuplicateKind::CallableBody,
        bodies.into_values(),
        files,
    ));
    groups
}

/// The bodies of which the change makes more copies with other names for their variables.
fn renamed_copies(change: &Change<'_>, files: &Files) -> Vec<Group> {
    if !change.settings.may_report(RuleCode::RenamedBody) {
        return Vec::new();
    }
    let bodies = repeated(change, files, |prints| {
        prints.bodies().map(|it| {
            (
                it.nameless,
                it.tokens.start as usize..it.tokens.end as usize,
            )
        })
    });
    let exact = |span: &Span| {
        change
            .after
            .facts
            .prints(span.file)?
            .bodies()
            .find(|it| it.tokens.start as usize == span.tokens.start)
            .map(|it| it.fingerprint)
    };
    let mut groups = grown(DuplicateKind::RenamedBody, bodies.into_values(), files);
    groups.retain(|group| {
        let first = exact(&group.spans[0]);
        group.spans.iter().any(|it| exact(it) != first)
            && group.spans.iter().any(|it| {
                change
                    .settings
                    .level(RuleCode::RenamedBody, change.after.path(it.file))
                    != RuleLevel::Off
            })
    });
    groups
}

/// Decides which groups of copies the change is to blame for, the largest first.
struct CopyFinder<'c> {
    corpus: &'c Corpus<'c>,
    files: &'c Files,
    grams: Grams<'c>,
    history: History<'c>,
    reflow: Reflow<'c>,
    claims: Claims,
}

impl CopyFinder<'_> {
    fn finding_for(&mut self, mut group: Group) -> Result<Option<Finding>> {
        let corpus = self.corpus;
        if group.kind == DuplicateKind::IdenticalFile {
            self.history.prepare(&group)?;
            for span in &mut group.spans {
                span.tokens = 0..corpus.stream(Side::After, span.file).tokens.len();
            }
        }
        if !leave_out_test_modules(corpus.change, corpus, &mut self.history, &mut group)? {
            return Ok(None);
        }
        // Copies that a larger or commoner finding explains do not make another.
        let explained = group
            .spans
            .iter()
            .filter(|span| self.claims.overlap(span))
            .count();
        let unexplained = group
            .spans
            .len()
            .saturating_sub(explained + group.before_count.max(1));
        if unexplained == 0 || self.is_excused(&group)? {
            return Ok(None);
        }
        Ok(Some(self.blame(group, unexplained)))
    }

    /// Whether the copies are dictated by the language, or were all but there before.
    fn is_excused(&mut self, group: &Group) -> Result<bool> {
        let (corpus, is_region) = (self.corpus, group.kind == DuplicateKind::TokenRegion);
        if is_region && is_mostly_dictated(corpus, &group.spans[0]) {
            return Ok(true);
        }
        self.history.prepare(group)?;
        let written = group
            .spans
            .iter()
            .find(|span| self.files.is_written(span.file));
        let beyond_old = written.and_then(|span| self.grams.tokens_beyond_old_grams(span));
        Ok(beyond_old.is_some_and(|tokens| tokens < MINIMUM_RUN)
            || self.history.was_a_group(group)
            || (!corpus.change.settings.is_strict() && self.history.were_twins(group))
            || self.reflow.explains(&group.spans[0])?
            || (is_region
                && is_small_edit_of_near_copies(corpus.change, corpus, &self.history, group)))
    }

    /// Puts the new copies first, and claims them.
    fn blame(&mut self, mut group: Group, new_copies: usize) -> Finding {
        let (history, files) = (&self.history, self.files);
        let has_new_tokens = group.spans.iter().any(|span| history.new_tokens(span) > 0);
        let is_changed = |span: &Span| {
            if has_new_tokens {
                history.new_tokens(span) > 0
            } else {
                files.is_written(span.file)
            }
        };
        group.spans.sort_by_cached_key(|span| {
            let is_mostly_new = history.new_tokens(span) * 2 > span.tokens.len();
            Reverse((is_changed(span), !self.claims.overlap(span), is_mostly_new))
        });
        for span in group.spans.iter().take(new_copies) {
            self.claims.add(span);
        }
        let mut changed = group.spans.iter().filter(|span| is_changed(span));
        let was_hidden = changed.all(|span| history.was_hidden(span));
        describe(self.corpus, &group, is_changed).excused_if(was_hidden)
    }
}

/// A signature or a list of exports repeats what is written elsewhere, and nobody can act on that.
fn is_mostly_dictated(corpus: &Corpus<'_>, span: &Span) -> bool {
    let tokens = &corpus.stream(Side::After, span.file).tokens[span.tokens.clone()];
    let chosen = tokens.iter().filter(|token| !token.is_dictated).count();
    let minimum = corpus.change.settings.values.sense.minimum_region_tokens;
    tokens.len() < minimum || (chosen < MINIMUM_RUN && chosen * 2 < tokens.len())
}

/// Code that was nearly alike already, and that a small edit has made wholly alike.
fn is_small_edit_of_near_copies(
    change: &Change<'_>,
    corpus: &Corpus<'_>,
    history: &History<'_>,
    group: &Group,
) -> bool {
    let is_small =
        |span: &Span| history.tokens_on_touched_lines(corpus, span) * 4 < span.tokens.len();
    !change.settings.is_strict() && group.spans.iter().all(is_small)
}

/// Drops the copies in Rust's test modules, where tests do not count. False when no new copy is left.
fn leave_out_test_modules(
    change: &Change<'_>,
    corpus: &Corpus<'_>,
    history: &mut History<'_>,
    group: &mut Group,
) -> Result<bool> {
    let test_lines = |span: &Span| {
        change
            .after
            .facts
            .surface(span.file)
            .map_or(&[][..], |surface| &surface.test_lines)
    };
    if change.settings.values.sense.duplicates_in_tests
        || group.spans.iter().all(|span| test_lines(span).is_empty())
    {
        return Ok(true);
    }
    history.prepare(group)?;
    let count = group.spans.len();
    group.spans.retain(|span| {
        let (line, _) = corpus
            .stream(Side::After, span.file)
            .line_range(&span.tokens);
        !test_lines(span)
            .iter()
            .any(|(first, last)| (*first..=*last).contains(&line))
    });
    group.before_count = group.before_count.min(group.spans.len().saturating_sub(1));
    let has_new_copy = group.spans.iter().any(|span| history.new_tokens(span) > 0);
    Ok(group.spans.len() == count || (group.spans.len() > 1 && has_new_copy))
}

fn grown(kind: DuplicateKind, groups: impl Iterator<Item = Holders>, files: &Files) -> Vec<Group> {
    let group = |holders: Holders| {
        let before_count = holders
            .after
            .iter()
            .filter(|span| !files.is_written(span.file))
            .count()
            + holders.replaced.len();
        (holders.after.len() > before_count).then_some(Group {
            kind,
            spans: holders.after,
            before_count,
        })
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
        self.0.get(&span.file).is_some_and(|claimed| {
            claimed
                .iter()
                .take(span.tokens.end)
                .skip(span.tokens.start)
                .any(|taken| *taken)
        })
    }
}

fn describe(corpus: &Corpus<'_>, group: &Group, is_changed: impl Fn(&Span) -> bool) -> Finding {
    let is_file = group.kind == DuplicateKind::IdenticalFile;
    let (mut places, mut occurrences) = (Vec::new(), Vec::new());
    for span in group.spans.iter().take(EVIDENCE_ITEMS) {
        let (path, changed) = (corpus.change.after.path(span.file), is_changed(span));
        let stream = corpus.stream(Side::After, span.file);
        let (start, end) = if is_file {
            (1, 1)
        } else {
            stream.line_range(&span.tokens)
        };
        let range = (!is_file).then_some(LineRange {
            start: Position { line: start },
            end: Position { line: end },
        });
        let label = if changed { "new copy" } else { "original" };
        places.push(Place::new(path, start, end, label));
        occurrences.push(Occurrence {
            path: path.clone(),
            range,
            changed,
        });
    }

    let (first, count) = (&group.spans[0], group.spans.len());
    let fingerprint = corpus
        .stream(Side::After, first.file)
        .fingerprint(&first.tokens);
    let class_id = Digest::of([group.kind.to_string().as_bytes(), &fingerprint]).short_hex();
    let duplicate = Duplicate {
        class_id: class_id.clone(),
        kind: group.kind,
        before_count: group.before_count,
        after_count: count,
        introduced_count: count - group.before_count,
        token_count: (!is_file).then_some(first.tokens.len()),
        occurrences,
        occurrences_truncated: count > EVIDENCE_ITEMS,
    };
    let original = duplicate.occurrences.iter().position(|it| !it.changed);
    let message = message(group, &places, original);
    let mut finding = finding(code(group.kind), places[0].clone(), message, class_id);
    if original.is_none() && group.kind != DuplicateKind::TokenRegion {
        finding.help = "keep one copy, in a place that all its users can reach".into();
    } else if let Some(other) = places
        .get(original.unwrap_or(1))
        .filter(|_| group.kind == DuplicateKind::RenamedBody)
        && let Some(symbols) = corpus
            .change
            .after
            .view
            .find(&other.path)
            .and_then(|it| corpus.change.after.symbols(it))
        && let Some((_, name)) = symbols.nodes().find(|(id, _)| {
            let it = symbols.definition(*id);
            it.kind.is_function() && (it.line..=it.last_line).contains(&other.line)
        })
    {
        finding.help = format!(
            "call `{name}` of {}, or move it to a place that both can reach",
            other.path
        );
    }
    Finding {
        places,
        evidence: Evidence::Duplicate(duplicate),
        ..finding
    }
}

fn message(group: &Group, places: &[Place], original: Option<usize>) -> String {
    let Place { path, line, .. } = &places[original.unwrap_or(1)];
    let (count, tokens) = (group.spans.len(), group.spans[0].tokens.len());
    let message = match (group.kind, original) {
        (DuplicateKind::IdenticalFile, Some(_)) => format!("this file is a copy of {path}"),
        (DuplicateKind::IdenticalFile, None) => {
            format!("the change adds this file twice, here and as {path}")
        }
        (DuplicateKind::CallableBody, Some(_)) => {
            format!("this body of {tokens} tokens is a copy of {path}:{line}")
        }
        (DuplicateKind::RenamedBody, _) => format!(
            "this body of {tokens} tokens is that of {path}:{line}, with other names for its variables"
        ),
        (DuplicateKind::TokenRegion, Some(_)) => {
            format!("these {tokens} tokens are a copy of {path}:{line}")
        }
        (_, None) => {
            format!("the change writes these {tokens} tokens twice, here and at {path}:{line}")
        }
    };
    match (count, group.before_count) {
        (..=2, _) => message,
        (_, 0) => format!("{message} ({count} copies)"),
        (_, before) => format!("{message} ({count} copies, up from {before})"),
    }
}
