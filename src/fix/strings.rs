//! Follows a move or a rename into the strings that named it: settings, patches and entry points.

use super::draft::Draft;
use super::renames::agreed;
use super::{Bench, Repair};
use crate::base::path;
use crate::base::splice::Splice;
use crate::base::text::{Lines, is_word_byte};
use crate::change::definitions::Subject;
use crate::languages::{name_rules, support};
use crate::model::code::RuleCode;
use crate::model::view::FileId;
use crate::report::Finding;
use crate::semantic::Value;

pub fn repair(bench: &Bench<'_>, file: FileId, findings: &[&Finding]) -> Vec<Repair> {
    match bench.change.after.language(file) {
        Some(_) => Draft::open(bench, file, |draft| {
            rewrite(bench, file, Some(draft), findings)
        })
        .unwrap_or_default(),
        None => rewrite(bench, file, None, findings),
    }
}

/// In source, a string may look like a name by chance. A manifest or a document has no draft.
fn rewrite(
    bench: &Bench<'_>,
    file: FileId,
    draft: Option<&Draft<'_, '_>>,
    findings: &[&Finding],
) -> Vec<Repair> {
    let text = bench.change.after.view.read(file).unwrap_or_default();
    let lines = Lines::new(&text);
    let repair = |finding: &&Finding| {
        let (old, former) = (
            finding.subject.as_str(),
            bench
                .change
                .before
                .view
                .find(&finding.cause.as_ref()?.path)?,
        );
        let dotted = dotted(bench, file, old, former);
        let is_module = dotted.as_ref().is_some_and(|(_, is_module)| *is_module);
        let new = dotted
            .map(|(new, _)| new)
            .or_else(|| entry(bench, file, old, former))
            .or_else(|| qualified(bench, old, former))?;
        let line = lines.span(&text, finding.line, finding.line);
        let is_part = |it: Option<u8>| it.is_some_and(|it| is_word_byte(it) || b"./".contains(&it));
        let is_whole = |at: &usize| {
            !is_part(text[..*at].bytes().last()) && !is_part(text[at + old.len()..].bytes().next())
        };
        // Beside the string, a plain name may be code.
        let is_text =
            |at: &usize| old.contains(['.', ':', '/']) || text[..*at].ends_with(['"', '\'', '`']);
        let offsets = text[line.clone()]
            .match_indices(old)
            .map(|(at, _)| line.start + at)
            .filter(is_whole)
            .filter(is_text)
            .filter(|at| {
                draft.is_none_or(|draft| {
                    super::repairs(draft.language).names_code(draft, *at, is_module)
                })
            });
        let offsets = if finding.offsets.is_empty() {
            offsets.collect()
        } else {
            finding.offsets.clone()
        };
        let splices = Vec::from_iter(
            offsets
                .into_iter()
                .map(|at| Splice::new(at..at + old.len(), &new)),
        );
        (!splices.is_empty() && new != old).then(|| Repair {
            file,
            code: RuleCode::StaleReference,
            subject: old.into(),
            lines: vec![finding.line],
            splices,
            aim: None,
        })
    };
    findings.iter().filter_map(repair).collect()
}

/// The new name of something that a file of the before view declared.
fn renamed<'a>(bench: &Bench<'a>, old: &str, former: FileId) -> Option<&'a str> {
    let is_there = |subject: Subject| matches!(subject, Subject::Definition(it) | Subject::FieldOf(it) if Some(it.file) == bench.change.new_file(former));
    agreed(
        bench
            .succession
            .renames_of(old)
            .iter()
            .filter(|it| is_there(it.subject))
            .map(|it| it.new.as_str()),
    )
}

/// A path to a file or a folder: from the file's own folder, from the root, or only its end.
fn entry(bench: &Bench<'_>, file: FileId, old: &str, former: FileId) -> Option<String> {
    let (change, written) = (bench.change, old.trim_start_matches("./").trim_matches('/'));
    let (from, to) = (
        change.before.path(former),
        change.after.path(change.new_file(former)?),
    );
    let own = path::join(
        path::parent(change.before.path(change.old_file(file)?)),
        written,
    )
    .filter(|it| path::is_within(from, it) && !old.starts_with('/'));
    let place = own.as_deref().or_else(|| {
        path::ancestors(from).find(|it| {
            it.strip_suffix(written)
                .is_some_and(|it| it.is_empty() || it.ends_with('/'))
        })
    })?;
    let new = to.strip_suffix(&from[place.len()..])?;
    // A folder has moved only if all its files went the same way.
    let is_together = |it: FileId| {
        change.new_file(it).is_none_or(|moved| {
            path::below(change.after.path(moved), new) == path::below(change.before.path(it), place)
        })
    };
    let (key, known) = ((place.to_owned(), new.to_owned()), &bench.moved_folders);
    if !known
        .get(&key)
        .unwrap_or_else(|| known.keep(key, change.before.view.within(place).all(is_together)))
    {
        return None;
    }
    let new = match own {
        Some(_) => path::relative(path::parent(change.after.path(file)), new),
        None => new
            .strip_prefix(&place[..place.len() - written.len()])
            .unwrap_or(new)
            .into(),
    };
    let start = if old.starts_with("./") && !new.starts_with("../") {
        "./"
    } else {
        &old[..old.len() - old.trim_start_matches('/').len()]
    };
    Some(format!(
        "{start}{new}{}",
        &old[old.trim_end_matches('/').len()..]
    ))
}

/// `rate` or `Cart.total`.
fn qualified(bench: &Bench<'_>, old: &str, former: FileId) -> Option<String> {
    let (holders, name) = old.split_at(old.rfind(['.', ':']).map_or(0, |at| at + 1));
    Some(format!("{holders}{}", renamed(bench, name, former)?))
}

/// `shop.tax.rate` or `shop.cli:main`, and whether it ends at a module.
fn dotted(bench: &Bench<'_>, file: FileId, old: &str, former: FileId) -> Option<(String, bool)> {
    let (change, before, after) = (bench.change, bench.change.before, bench.change.after);
    let language = before.language(former)?;
    let (follow, parts) = (
        name_rules(language).string_reader()?,
        Vec::from_iter(old.split(['.', ':'])),
    );
    let steps = follow(&bench.before, &before.resolution, file, old)?.steps;
    let modules = steps
        .iter()
        .take_while(|it| matches!(it, Value::Module(_) | Value::Folder(..)))
        .count();
    // A module that another has imported is a step too, but only the first ones are a path.
    let is_path = |count: &usize| matches!(steps[count - 1], Value::Module(it) if support(language).spelling.location(before.path(it.file)).ends_with(&parts[..*count].join("/")));
    let count = (1..=modules).rev().find(is_path)?;
    let Value::Module(module) = steps[count - 1] else {
        return None;
    };
    let moved = parts
        .get(count)
        .and_then(|it| bench.succession.move_of(it, module.file))
        .map(|it| it.new.file);
    let (written, home) = (
        parts[..count].join("."),
        moved.or(change.new_file(module.file))?,
    );
    let mut new = support(language).spelling.respell(
        after.path(file),
        &written,
        before.path(module.file),
        after.path(home),
    )?;
    let mut rest = &old[written.len()..];
    for (part, step) in parts.iter().zip(&steps).skip(count) {
        let declarer = step.definition().map_or(module.file, |it| it.file);
        new.extend([&rest[..1], renamed(bench, part, declarer).unwrap_or(part)]);
        rest = &rest[1 + part.len()..];
    }
    follow(&bench.after, &after.resolution, file, &new)?
        .is_whole
        .then_some((new, modules == parts.len()))
}
