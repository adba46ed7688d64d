//! A use, on a value of unknown type, of a member that was renamed and that nothing declares any more.

use rustc_hash::FxHashSet;

use crate::base::named::Named;
use crate::change::Change;
use crate::change::definitions::Certainty;
use crate::change::definitions::Rename;
use crate::languages::leftovers::is_distinctive;
use crate::languages::support;
use crate::model::code::{Level, RuleCode};
use crate::model::index::Expression;
use crate::model::index::uses::{Failures, Use};
use crate::model::language::Language;
use crate::model::view::FileId;
use crate::report::{Finding, Ground, Place};
use crate::rules::excuses::Source;
use crate::rules::{Output, finding, successor};
use crate::semantic::Value;

pub fn find(change: &Change<'_>, output: &mut Output) {
    let (after, names, mut found) = (change.after.semantics(), change.lost_names(), Vec::new());
    let known: FxHashSet<_> = output
        .findings
        .iter()
        .map(|finding| (&finding.path, finding.line))
        .collect();
    for language in Language::ALL.iter().copied() {
        let members = names.all.iter().filter(|(name, lost)| {
            lost.is_member
                && change.before.language(lost.symbol.file) == Some(language)
                && !support(language).checker.is_common_member(name)
        });
        let members: FxHashSet<_> = members.map(|(name, _)| name.as_str()).collect();
        // A library's value that has a name shows that the name is not ours alone.
        let (mut uses, mut foreign) = (Vec::new(), FxHashSet::default());
        for (file, symbols) in after
            .names
            .facts
            .mentioning_any(language, &members)
            .into_iter()
            .filter_map(|file| Some((file, after.symbols(file)?)))
        {
            for used in symbols.uses() {
                if let Expression::Member(object, name, _) = symbols.expression(used.expression)
                    && let Some(name) = members.get(symbols.text(name)).copied()
                {
                    match after.value_of(file, object) {
                        Value::Unknown(_)
                            if is_distinctive(name)
                                || symbols.expression(object) == Expression::Opaque =>
                        {
                            uses.push((file, used, name))
                        }
                        Value::External | Value::Foreign => _ = foreign.insert(name),
                        _ => {}
                    }
                }
            }
        }
        let open = uses.into_iter().filter(|(file, used, name)| {
            !foreign.contains(name)
                && !known.contains(&(change.after.path(*file), used.line))
                && names.unspelled(&after, name).is_some()
        });
        found.extend(open.filter_map(|(file, used, name)| warning(change, file, used, name)));
    }
    found.dedup_by(|one, other| (one.line, &one.identity) == (other.line, &other.identity));
    output.findings.extend(found);
}

fn warning(change: &Change<'_>, file: FileId, used: &Use, old: &str) -> Option<Finding> {
    let rename = change
        .succession()
        .renames_of(old)
        .iter()
        .find(|rename| rename.certainty == Certainty::Sure)?;
    let source = Source::of(change, file);
    (source.predates(used.line) && !source.expects(Failures::MEMBER, used.line))
        .then(|| possible_use(change, (file, used.line), rename))
}

/// A warning of a use that has a renamed member's old name, on a value of which too little is known.
pub fn possible_use(change: &Change<'_>, place: (FileId, u32), rename: &Rename) -> Finding {
    let Rename { old, new, .. } = rename;
    let message = format!("`{old}` was renamed to `{new}`, and this may be a use of it");
    likely_use(
        change,
        place,
        old,
        message,
        format!("write `{new}` where it is one"),
    )
    .caused_by(successor::place(change, rename))
}

pub fn likely_use(
    change: &Change<'_>,
    (file, line): (FileId, u32),
    name: &str,
    message: String,
    help: String,
) -> Finding {
    let path = change.after.path(file);
    Finding {
        level: Level::Warn,
        help,
        subject: name.into(),
        ground: Some(Ground::Likely),
        ..finding(
            RuleCode::MissingMember,
            Place::new(path, line, line, ""),
            message,
            format!("{path}\0{name}"),
        )
    }
}
