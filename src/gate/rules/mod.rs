//! The gate's rules. Each compares two states and reports only what the change introduced.

pub mod boundary;
pub mod broken_import;

pub mod documentation;
pub mod duplication;
pub mod interface;

pub mod runtime_cycle;

#[cfg(test)]
mod tests;

use crate::base::path::RepoPath;
use crate::model::code::{Level, RuleCode};
use crate::report::{Evidence, Finding, Place};

/// What `opcore rules` says of a rule.
pub struct Guide {
    pub summary: &'static str,
    pub example: &'static str,
    pub cure: &'static str,
    pub setting: Option<&'static str>,
}

pub fn guide(code: RuleCode) -> &'static Guide {
    match code {
        RuleCode::RuntimeCycle => &runtime_cycle::GUIDE,
        RuleCode::BrokenImport => &broken_import::GUIDE,
        RuleCode::Boundary => &boundary::GUIDE,
        RuleCode::IdenticalFile => &duplication::IDENTICAL_FILE,
        RuleCode::CallableBody => &duplication::CALLABLE_BODY,
        RuleCode::TokenRegion => &duplication::TOKEN_REGION,
        RuleCode::DependencyTargets => &interface::DEPENDENCY_TARGETS,
        RuleCode::EdgeSelectors => &interface::EDGE_SELECTORS,
        RuleCode::ModuleExports => &interface::MODULE_EXPORTS,
        RuleCode::ShapeMembers => &interface::SHAPE_MEMBERS,
        RuleCode::MissingBinding => &documentation::MISSING_BINDING,
        RuleCode::MissingDocument => &documentation::MISSING_DOCUMENT,
        RuleCode::DocumentNotUpdated => &documentation::DOCUMENT_NOT_UPDATED,
        RuleCode::StaleBinding => &documentation::STALE_BINDING,
    }
}

/// An error at `place`, with the rule's general cure as its help.
fn finding(code: RuleCode, place: Place, message: String, identity: String) -> Finding {
    let (path, line, help) = (place.path.clone(), place.line, guide(code).cure.to_owned());
    Finding {
        code,
        level: Level::Error,
        path,
        line,
        message,
        help,
        note: None,
        identity,
        places: vec![place],
        evidence: Evidence::None,
    }
}

impl Finding {
    /// A repair is not blamed for what it brings to light.
    fn excused_if(self, was_hidden: bool) -> Self {
        let note = "a parse failure or a broken manifest hid this before the change";
        if was_hidden { Self { level: Level::Warn, note: Some(note.into()), ..self } } else { self }
    }
}

/// The first paths of a list, and whether any were left out.
fn sample<'a>(paths: impl ExactSizeIterator<Item = &'a RepoPath>) -> (Vec<RepoPath>, bool) {
    let is_cut = paths.len() > crate::base::limits::EVIDENCE_ITEMS;
    (paths.take(crate::base::limits::EVIDENCE_ITEMS).cloned().collect(), is_cut)
}
