//! Strict resolution, as a filter: it keeps what rests on the importer's own text, and makes gaps of the rest.
//!
//! The languages say what each outcome rests on, and never ask which mode is on.

use super::{Basis, Outcome, Part, Project, Reference};
use crate::model::edge::{EdgeKind, GapKind};
use crate::model::facts::{Form, Import, Timing};

/// What becomes of an import whatever it leads to. `None` when that depends on its references.
pub fn by_form(import: &Import) -> Option<&'static [Outcome]> {
    match import.form {
        Form::Style | Form::StyleUrl | Form::Path | Form::Embed | Form::Implicit => Some(&[]),
        Form::Require | Form::Call | Form::Url | Form::Pattern | Form::Glob
            if import.timing != Timing::Never =>
        {
            Some(&[Outcome::Gap(GapKind::UnsupportedDynamic)])
        }
        _ => None,
    }
}

/// `None` for what is confirmed.
pub fn gap_for(basis: Basis) -> Option<GapKind> {
    match basis {
        Basis::Text => None,
        Basis::Manifest => Some(GapKind::External),
        Basis::Choice => Some(GapKind::Ambiguous),
        Basis::Condition => Some(GapKind::Conditional),
    }
}

/// Filters the references of one import. `basis` is what the resolver had to rely on to find them.
pub fn filter(
    project: &Project<'_>,
    import: Option<&Import>,
    basis: Basis,
    references: &mut Vec<Reference>,
) {
    let Some(first) = references.first().copied() else {
        return;
    };
    let is_named_built_in = first.outcome == Outcome::NodeBuiltin
        && import.is_some_and(|it| it.specifier.starts_with("node:"));
    let gap = if is_named_built_in {
        Some(GapKind::NodeBuiltin)
    } else {
        gap_for(basis)
    };
    if let Some(kind) = gap {
        *references = vec![Reference {
            part: Part::Whole,
            outcome: Outcome::Gap(kind),
            ..first
        }];
        return;
    }
    // The gap that stands beside an edge to a symbolic link says all that can be confirmed.
    references.retain(
        |it| !matches!(it.outcome, Outcome::Edge(target, _) if project.hides_imports(target)),
    );
    for reference in references {
        reference.outcome = match reference.outcome {
            Outcome::Edge(_, EdgeKind::Deferred) => Outcome::Gap(GapKind::Conditional),
            Outcome::Edge(_, EdgeKind::Asset) => Outcome::Gap(GapKind::Unresolved),
            Outcome::External | Outcome::Presumed(_) | Outcome::Undeclared(_) => {
                Outcome::Gap(GapKind::External)
            }
            other => other,
        };
    }
}
