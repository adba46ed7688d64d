//! A crash on loading, inside an import cycle: a module reads a name of one that has not got that far.

mod entries;
mod replay;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use self::replay::{Crash, Ending, Replay};
use super::{Check, Needs, Output, Rule, finding, sample};
use crate::analysis::State;
use crate::base::error::{Error, IssueCode};
use crate::base::limits;
use crate::base::limits::EVIDENCE_ITEMS;
use crate::change::Change;
use crate::languages::loading::{Action, Loading};
use crate::languages::support;
use crate::model::code::RuleCode;
use crate::model::facts::Form;
use crate::model::index::Holder;
use crate::model::language::is_named_as_test;
use crate::model::view::FileId;
use crate::report::{Effect, Evidence, Finding, ImportOrderFailure, Issue, Place};
use crate::rules::level::will_block;

pub static RULE: Rule = Rule {
    summary: "Inside an import cycle, a module now reads a name before the module that binds it has got that far.",
    example: "# a.py and b.py already import each other. a.py binds LATE after `import b`, and b.py gains\nfrom a import LATE",
    cure: "read the name inside a function, or move it to a module outside the cycle",
    setting: None,
    check: &Check {
        needs: Needs::Names,
        run: check,
    },
};

fn loading_of(state: &State<'_>, file: FileId) -> Option<&'static Loading> {
    support(state.language(file)?).loading
}

fn check(change: &Change<'_>, output: &mut Output) {
    let after = change.after;
    let reordered: FxHashSet<_> = change
        .touched()
        .iter()
        .copied()
        .filter(|file| loads_otherwise(change, *file))
        .collect();
    if reordered.is_empty() {
        return;
    }
    // A cycle that a file no longer leads into may now be entered from its other side.
    let formerly_loaded = reordered
        .iter()
        .filter_map(|file| change.old_file(*file))
        .flat_map(|old| change.before.graph.edges_from(old));
    let formerly_loaded = formerly_loaded.filter_map(|edge| change.new_file(edge.to));
    for members in after
        .loads()
        .cycles_from(reordered.iter().copied().chain(formerly_loaded))
    {
        if let Some(loading) = loading_of(after, members[0]) {
            let replay = Replay::new(after, loading, &members);
            let entries = entries::of(change, loading, &replay, &members, &reordered);
            if !entries.is_empty() {
                judge(change, loading, &replay, &members, entries, output);
            }
        }
    }
}

/// Whether a file loads or reads other things than it did, or binds its names at other points among its imports.
fn loads_otherwise(change: &Change<'_>, file: FileId) -> bool {
    let Some(loading) = loading_of(change.after, file) else {
        return false;
    };
    let Some(old) = change.old_file(file) else {
        return true;
    };
    if change.after.graph.edges_from(file).is_empty()
        && change.before.graph.edges_from(old).is_empty()
    {
        return false;
    }
    let hoisted = change.before.symbols(old).into_iter().flat_map(|it| {
        let top_level = it
            .definitions
            .iter()
            .filter(|own| own.parent.is_none() && !own.is_lexical);
        top_level.map(|own| it.text(own.name))
    });
    let is_now_lexical = |name| {
        let symbols = change.after.symbols(file)?;
        Some(
            symbols
                .definition(symbols.declared_in(Holder::FILE, name)?)
                .is_lexical,
        )
    };
    let outline = |state: &State<'_>, file| {
        let steps = (loading.steps)(&state.semantics(), file, true);
        let describe = |action| match action {
            Action::Load(target) => (target, String::new()),
            Action::MayLoad(target) => (target, "?".to_owned()),
            Action::Read { module, name, .. } => (module, name.to_owned()),
        };
        let last_load = steps
            .iter()
            .rev()
            .find(|it| !matches!(it.action, Action::Read { .. }))
            .map_or(0, |it| it.position);
        let bindings = state
            .facts
            .surface(file)
            .into_iter()
            .flat_map(|surface| &surface.bindings);
        let early = bindings.filter(|it| it.at.line < last_load).map(|it| {
            (
                it.name.clone(),
                steps.partition_point(|step| step.position <= it.at.line),
            )
        });
        (
            steps
                .iter()
                .map(|step| describe(step.action))
                .collect::<Vec<_>>(),
            early.collect::<Vec<_>>(),
        )
    };
    hoisted.filter_map(is_now_lexical).any(|it| it)
        || outline(change.before, old) != outline(change.after, file)
}

fn judge(
    change: &Change<'_>,
    loading: &Loading,
    replay: &Replay<'_>,
    members: &[FileId],
    mut entries: Vec<FileId>,
    output: &mut Output,
) {
    let (before, after) = (change.before, change.after);
    let Some(affordable) = limits::REPLAY_STEPS.checked_div(replay.cost()) else {
        return;
    };
    if entries.len() > affordable {
        entries.sort_by_key(|entry| !change.is_edited(*entry));
        entries.truncate(affordable);
        output.issues.push(limit_issue(after, members));
    }
    let crash_from = |entry: &FileId| match replay.from(*entry) {
        Ending::Crashes(crash) => Some((change.old_file(*entry), crash)),
        Ending::Loads | Ending::Unknown => None,
    };
    let mut crashes: Vec<_> = entries
        .par_iter()
        .with_min_len(16)
        .filter_map(crash_from)
        .collect();
    if crashes.is_empty() {
        return;
    }

    let old_members: FxHashSet<_> = members
        .iter()
        .filter_map(|member| change.old_file(*member))
        .collect();
    let old_cycles = before
        .loads()
        .cycles()
        .iter()
        .filter(|cycle| cycle.iter().any(|it| old_members.contains(it)));
    let old_replay = Replay::new(
        before,
        loading,
        &old_cycles.flatten().copied().collect::<Vec<_>>(),
    );
    crashes.retain(|(old, _)| old.is_none_or(|it| matches!(old_replay.from(it), Ending::Loads)));
    crashes.sort_by_key(|(_, crash)| crash.chain.len());

    let mut seen = FxHashSet::default();
    for (_, crash) in crashes.into_iter().take(EVIDENCE_ITEMS) {
        let reader = crash.chain[crash.chain.len() - 1];
        output.import_order_failures.push(ImportOrderFailure {
            entry: after.path(crash.chain[0]).clone(),
            path: after.path(reader).clone(),
            line: crash.line,
            name: crash.name.to_owned(),
            chain: sample(crash.chain.iter().map(|file| after.path(*file))).0,
        });
        if seen.insert((reader, crash.line)) {
            let mut found = describe(change, loading, &crash);
            if !loading.starts_anywhere && may_be_loaded_late(after, replay, crash.chain[0]) {
                found = found.lowered("a computed import may load that file only after the cycle");
            }
            report(change, found, members, output);
        }
    }
}

/// Whether a file that nothing imports may be no program, but a part that another one loads by a computed name.
fn may_be_loaded_late(state: &State<'_>, replay: &Replay<'_>, entry: FileId) -> bool {
    let computes = |file: FileId| {
        file != entry
            && state
                .facts
                .imports(file)
                .iter()
                .any(|import| import.form == Form::Computed)
    };
    let is_program = is_named_as_test(state.path(entry))
        || state
            .facts
            .module(entry)
            .is_some_and(|module| module.is_script);
    !is_program
        && replay
            .leading
            .order
            .iter()
            .any(|file| computes(FileId(*file)))
}

fn limit_issue(after: &State<'_>, members: &[FileId]) -> Issue {
    let (first, size) = (after.path(members[0]), members.len());
    let message =
        format!("the cycle of {size} files around {first} is too large to replay from every entry");
    let next_step = "`opcore graph --cycles` shows where to cut it";
    let error = Error::new(IssueCode::ReplayLimit, message, next_step).with_paths([first.clone()]);
    Issue::new(error.with_limit(limits::REPLAY_STEPS), Effect::Partial)
}

/// Where the cycle itself is an error, the crash is evidence on that finding.
fn report(change: &Change<'_>, crash: Finding, members: &[FileId], output: &mut Output) {
    let is_this_cycle = |finding: &&mut Finding| match &finding.evidence {
        Evidence::Cycle(cycle) => cycle.members.first() == Some(change.after.path(members[0])),
        _ => false,
    };
    match output
        .findings
        .iter_mut()
        .find(is_this_cycle)
        .filter(|cycle| will_block(change, cycle))
    {
        Some(cycle) => {
            let evidence = format!(
                "{}:{} crashes: {}; {}",
                crash.path,
                crash.line,
                crash.message,
                crash.note.unwrap_or_default()
            );
            cycle.note.get_or_insert(evidence);
        }
        None => output.findings.push(crash),
    }
}

fn describe(change: &Change<'_>, loading: &Loading, crash: &Crash<'_>) -> Finding {
    let after = change.after;
    let (entry, reader, module) = (
        crash.chain[0],
        after.path(crash.chain[crash.chain.len() - 1]),
        after.path(crash.module),
    );
    let message = format!(
        "`{}` is read before {module} has bound it, when {} is loaded first",
        crash.name,
        after.path(entry)
    );
    let mut found = finding(
        RuleCode::ImportOrder,
        Place::new(reader, crash.line, crash.line, ""),
        message,
        format!("{reader}\0{module}\0{}", crash.name),
    );
    for pair in crash.chain.windows(2).take(EVIDENCE_ITEMS) {
        let import = after
            .loads()
            .edge(pair[0], pair[1])
            .and_then(|edge| edge.import);
        let site = after.site(pair[0], import);
        found.places.push(Place::new(
            after.path(pair[0]),
            site.line,
            site.last_line,
            format!("loads {}", after.path(pair[1])),
        ));
        let [old_loader, old_target] = [pair[0], pair[1]].map(|file| change.old_file(file));
        if old_loader
            .zip(old_target)
            .is_none_or(|(from, to)| change.before.loads().edge(from, to).is_none())
            && change.is_edited(pair[0])
            && pair[0] != crash.chain[crash.chain.len() - 1]
        {
            found.help = format!(
                "the change adds the import at {}:{}; move it into a function, or {}",
                after.path(pair[0]),
                site.line,
                RULE.cure
            );
        }
    }
    Finding {
        note: Some(format!(
            "to see it, run `{}`",
            (loading.command)(after.view, entry)
        )),
        ..found
    }
}
