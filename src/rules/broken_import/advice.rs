//! Says what became of the file that a broken import named, and what to write in its place.

use super::RULE;
use crate::analysis::State;
use crate::base::limits;
use crate::base::path::{self, parent};
use crate::base::text::quoted;
use crate::capture::untracked_at;
use crate::change::Change;
use crate::languages::support;
use crate::model::code::RuleCode;
use crate::model::facts::{Form, Import};
use crate::model::view::FileId;
use crate::report::{ComparisonMode, Finding, Place};
use crate::resolve::{Outcome, Reference};
use crate::rules::finding;

/// `former` is the file that the import led to before.
pub fn describe(
    change: &Change<'_>,
    file: FileId,
    import: &Import,
    specifier: &str,
    former: Option<FileId>,
) -> Finding {
    let (before, after, path) = (change.before, change.after, change.after.path(file));
    let found = |message, help| {
        let place = Place::new(path, import.line, import.last_line, "");
        Finding {
            help,
            subject: specifier.into(),
            ..finding(
                RuleCode::BrokenImport,
                place,
                message,
                format!("{path}\0{specifier}"),
            )
        }
    };
    let is_found = |reference: &Reference| {
        after
            .import(file, reference.import)
            .is_some_and(|own| own.specifier == import.specifier)
            && matches!(reference.outcome, Outcome::Edge(..))
    };
    if specifier.contains("./") && after.references(file).iter().any(is_found) {
        return found(
            format!("`{specifier}` lacks the file's ending, which the runtime needs"),
            "write the whole name of the file that is loaded".into(),
        );
    }
    let Some(target) = former else {
        let help = unstaged_target(change, file, specifier).unwrap_or_else(|| RULE.cure.into());
        return found(format!("`{specifier}` leads to no file"), help);
    };
    let (old, name) = (before.path(target), before.label(target));
    let has_left = !after.view.has(target) || after.path(target) != old;
    match change.new_node(target).filter(|_| has_left) {
        None if after.view.has(target) => {
            let help = match change.old_file(file) == Some(file) {
                true => "update the path, or restore what led there".into(),
                false => respelled(change, file, import, target, target),
            };
            found(format!("`{specifier}` no longer leads to {name}"), help)
        }
        None => {
            let (name, first) = emptied_folder(change, old, None).unwrap_or((name, target));
            let help = "restore it, or update its importers".to_owned();
            found(format!("{name} is gone, but is still imported"), help).caused_by(Place::new(
                before.path(first),
                1,
                1,
                "deleted",
            ))
        }
        Some(new) => {
            let ((from, to), first) = moved_folder(change, old, after.path(new))
                .unwrap_or(((name, after.label(new)), new));
            let message =
                format!("{from} has moved to {to}, but is still imported from its old place");
            found(message, respelled(change, file, import, target, new)).caused_by(Place::new(
                after.path(first),
                1,
                1,
                "moved here",
            ))
        }
    }
}

/// The name and the first source file of the outermost folder above a file, up to `limit`, that had several and has none left.
fn emptied_folder(
    change: &Change<'_>,
    file: &str,
    limit: Option<&str>,
) -> Option<(String, FileId)> {
    let above = path::ancestors(parent(file))
        .take_while(|it| limit.is_none_or(|limit| path::is_within(it, limit)));
    let folder = above
        .take_while(|it| sources_within(change.after, it).next().is_none())
        .last()?;
    let mut nodes = sources_within(change.before, folder).map(|it| change.before.node_of(it));
    let first = nodes.next()?;
    (!folder.is_empty() && nodes.any(|it| it != first))
        .then(|| (format!("the folder {folder}"), first))
}

/// The old and the new name of the folder that a file moved with, and the first source file in it now.
fn moved_folder(change: &Change<'_>, old: &str, new: &str) -> Option<((String, String), FileId)> {
    let pairs = path::ancestors(old).zip(path::ancestors(new));
    let alike = pairs.take_while(|(one, other)| {
        !one.is_empty() && path::file_name(one) == path::file_name(other)
    });
    let parents = alike.map(|(one, other)| (parent(one), parent(other)));
    let is_empty = |(from, to): &(&str, &str)| {
        !to.is_empty() && sources_within(change.after, from).next().is_none()
    };
    let (from, to) = parents.take_while(is_empty).last()?;
    let (name, _) = emptied_folder(change, old, Some(from))?;
    Some(((name, to.into()), sources_within(change.after, to).next()?))
}

fn sources_within<'s>(
    state: &'s State<'_>,
    folder: &str,
) -> impl Iterator<Item = FileId> + use<'s> {
    let view = state.view;
    view.within(folder)
        .filter(|it| view.class(*it).language().is_some())
}

fn respelled(
    change: &Change<'_>,
    file: FileId,
    import: &Import,
    old: FileId,
    new: FileId,
) -> String {
    let (label, is_fenced) = (
        change.after.label(new),
        change.after.workspace().is_fenced_off(file, new),
    );
    let (importer, new) = (change.after.path(file), change.after.path(new));
    let spelling = change
        .after
        .language(file)
        .map(|language| &support(language).spelling);
    let (module, _) = import
        .specifier
        .rsplit_once("::")
        .unwrap_or((&import.specifier, ""));
    match spelling.and_then(|it| it.respell(importer, module, change.before.path(old), new)) {
        _ if is_fenced && !import.specifier.starts_with('.') && import.form != Form::Module => {
            format!(
                "make its package offer {label} under that name again, or import what the package does offer"
            )
        }
        Some(specifier) if import.form != Form::Module => {
            format!("import from `{specifier}` instead")
        }
        _ => format!("point it at {label} instead"),
    }
}

/// Under `--staged`, the likeliest cause is a file that is on disk but was never added.
fn unstaged_target(change: &Change<'_>, file: FileId, specifier: &str) -> Option<String> {
    let capture = change.analysis.capture;
    if capture.comparison.mode != ComparisonMode::Staged {
        return None;
    }
    let root = capture.root.as_ref()?;
    let separator = support(change.after.language(file)?).spelling.separator;
    let parts: Vec<_> = specifier
        .split(separator)
        .filter(|part| !matches!(*part, "" | "." | ".."))
        .collect();
    // An alias or a module path stands before the parts that name folders, and Rust's items come after them.
    let spans = (0..parts.len())
        .flat_map(|first| (first + 1..=parts.len()).rev().map(move |end| first..end));
    let tails: Vec<_> = spans
        .filter(|it| it.end == parts.len() || separator == "::")
        .map(|it| parts[it].join("/"))
        .take(limits::EVIDENCE_ITEMS)
        .collect();
    let importer = change.after.path(file);
    let bases = path::ancestors(path::without_extension(importer))
        .flat_map(|above| [above.to_owned(), path::child(above, "src")]);
    let places = bases.flat_map(|base| tails.iter().map(move |tail| path::child(&base, tail)));
    let unstaged = places
        .into_iter()
        .find_map(|place| untracked_at(root, change.after.view, &place))?;
    Some(format!(
        "it is on disk but not in the index: run `git add {}`",
        quoted(&unstaged)
    ))
}
