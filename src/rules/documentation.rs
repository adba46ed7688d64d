//! An important module whose document did not keep up with it.

use super::{Check, Needs, Output, Rule, finding};
use crate::analysis::State;
use crate::base::error::{Error, IssueCode};
use crate::base::path::{self, RepoPath};
use crate::change::{Change, NodeChange};
use crate::config::DocumentBinding;
use crate::languages::support;

use crate::model::code::RuleCode;
use crate::model::language::is_test;
use crate::model::view::FileId;
use crate::report::{
    Effect, Evidence, Finding, ImportantNode, Issue, Obligation, Place, Requirement,
};

pub static MISSING_BINDING: Rule = Rule {
    summary: "An important module is new, renamed or has a changed surface, and no document is bound to it.",
    example: "// core.ts has 10 importers, and the change adds\nexport function open() {}",
    cure: "bind a document to it under documentation.bindings in .opcore.json",
    setting: Some("sense.importantFanIn"),
    check: &CHECK,
};
pub static MISSING_DOCUMENT: Rule = Rule {
    summary: "An important module needs its bound document, and that file is not in the view.",
    example: "// .opcore.json binds core.ts to docs/core.md, which does not exist",
    cure: "write the document and add it to the change, or correct the binding",
    setting: Some("documentation.bindings"),
    check: &CHECK,
};
pub static NOT_UPDATED: Rule = Rule {
    summary: "An important module's exports or shapes changed while its bound document stayed the same.",
    example: "// core.ts renames its export `open` to `connect`; docs/core.md is untouched",
    cure: "describe the new surface in the document, in the same change",
    setting: Some("documentation.bindings"),
    check: &CHECK,
};
pub static STALE_BINDING: Rule = Rule {
    summary: "A bound module was renamed or deleted, and the binding still has its old path.",
    example: "// core.ts becomes kernel.ts; .opcore.json still binds core.ts",
    cure: "update or remove its entry under documentation.bindings in .opcore.json",
    setting: Some("documentation.bindings"),
    check: &CHECK,
};

static CHECK: Check = Check {
    needs: Needs::Surfaces,
    run: check,
};

fn importers(state: &State<'_>, node: Option<FileId>) -> usize {
    node.map_or(0, |node| {
        state
            .graph
            .edges_into(node)
            .filter(|edge| edge.kind.counts_for_importance())
            .count()
    })
}

fn check(change: &Change<'_>, output: &mut Output) {
    for node in &change.nodes {
        judge(change, *node, output);
    }
    let stale = stale_bindings(change);
    output.has_read_bindings |= !stale.is_empty();
    output.findings.extend(stale);
}

/// What a change did to a module that is important in either view.
struct Standing {
    node: ImportantNode,
    reasons: Vec<Obligation>,
    /// Why it is important, in words.
    weight: String,
    has_known_surface: bool,
    was_damaged: bool,
}

fn standing(change: &Change<'_>, node: NodeChange) -> Option<Standing> {
    let (before, after, limits) = (change.before, change.after, &change.settings.values.sense);
    let [old, new] = change.surfaces(node);
    let (old_fan_in, fan_in) = (importers(before, node.before), importers(after, node.after));
    let was_wide = old.authoritative_exports() > limits.max_module_exports;
    let is_important = fan_in >= limits.important_fan_in
        || new.authoritative_exports() > limits.max_module_exports;
    let was_important = old_fan_in >= limits.important_fan_in || was_wide;
    let weight = if fan_in >= limits.important_fan_in {
        format!("{fan_in} importers")
    } else if is_important {
        format!("{} exports", new.exports.len())
    } else if was_wide {
        format!("{} exports before the change", old.exports.len())
    } else if was_important {
        format!("{old_fan_in} importers before the change")
    } else {
        return None;
    };

    let (path, is_package) = (
        after.path(node.id),
        after.resolution.units.is_member(node.id),
    );
    let is_renamed = |old: &&RepoPath| {
        if is_package {
            path::parent(old) != path::parent(path)
        } else {
            *old != path
        }
    };
    let node = ImportantNode {
        path: path.clone(),
        before_path: node
            .before
            .map(|old| before.path(old))
            .filter(is_renamed)
            .cloned(),
        deleted: node.after.is_none(),
        newly_important: is_important && !was_important,
        public_surface_changed: node.before.is_some()
            && node.after.is_some()
            && new.differs_from(&old),
    };
    let reasons = [
        (Obligation::NewlyImportant, node.newly_important),
        (
            Obligation::PublicSurfaceChanged,
            node.public_surface_changed,
        ),
        (
            Obligation::Renamed,
            was_important && node.before_path.is_some(),
        ),
    ];
    let reasons = reasons
        .into_iter()
        .filter(|(_, applies)| *applies)
        .map(|(reason, _)| reason)
        .collect();
    let has_known_surface = old.is_authoritative && new.is_authoritative;
    Some(Standing {
        node,
        reasons,
        weight,
        has_known_surface,
        was_damaged: old.is_damaged,
    })
}

fn documents_of<'c>(change: &'c Change<'_>, node: FileId) -> Vec<&'c str> {
    let after = change.after;
    let is_bound = |binding: &&DocumentBinding| {
        after
            .members(node)
            .any(|member| **after.path(member) == binding.source)
            || (after.resolution.units.is_member(node)
                && binding.source == path::parent(after.path(node)))
    };
    change
        .settings
        .values
        .documentation
        .bindings
        .iter()
        .filter(is_bound)
        .map(|it| it.document.as_str())
        .collect()
}

fn judge(change: &Change<'_>, node: NodeChange, output: &mut Output) {
    let Some(standing) = standing(change, node) else {
        return;
    };
    output.important_nodes.push(standing.node.clone());
    let (before, after, path) = (change.before, change.after, &standing.node.path);
    if is_test(path) {
        return;
    }
    let Some(file) = change
        .written_members(after, node.after)
        .min_by_key(|file| !change.is_edited(*file))
    else {
        return;
    };
    let documents = documents_of(change, node.id);
    if !documents.is_empty()
        && let Some(list) = after
            .language(node.id)
            .and_then(|language| support(language).spelling.export_list)
        && !standing.has_known_surface
    {
        output.has_read_bindings = true;
        output.issues.push(surface_unavailable(path, list));
    }
    let has_written_edit = [(before, node.before), (after, node.after)]
        .into_iter()
        .any(|(state, node)| {
            change
                .written_members(state, node)
                .any(|file| change.is_edited(file))
        });
    if !standing.reasons.is_empty() && has_written_edit {
        output.has_read_bindings = true;
        require_documents(change, &standing, file, &documents, &mut output.findings);
    }
}

fn require_documents(
    change: &Change<'_>,
    standing: &Standing,
    file: FileId,
    documents: &[&str],
    findings: &mut Vec<Finding>,
) {
    let Standing {
        node,
        reasons,
        weight,
        ..
    } = standing;
    let event = match reasons[0] {
        Obligation::NewlyImportant => format!("this module has become important ({weight})"),
        Obligation::PublicSurfaceChanged => {
            format!("the public surface of this important module ({weight}) changed")
        }
        _ => format!("this important module ({weight}) was renamed"),
    };
    let was_hidden =
        node.newly_important && (standing.was_damaged || change.had_broken_manifest(file));
    let mut require = |code, document: Option<&str>, fault: String| {
        let (path, before_path) = (node.path.clone(), node.before_path.clone());
        let requirement = Requirement {
            code,
            path,
            before_path,
            document: document.map(RepoPath::from),
            reasons: reasons.clone(),
        };
        findings.push(
            describe(
                requirement,
                change.after.path(file),
                format!("{event}, {fault}"),
            )
            .excused_if(was_hidden),
        );
    };
    if documents.is_empty() {
        require(
            RuleCode::MissingBinding,
            None,
            "and no document is bound to it".into(),
        );
    }
    for document in documents {
        match change.after.view.find(document) {
            None => require(
                RuleCode::MissingDocument,
                Some(document),
                format!("and its document {document} does not exist"),
            ),
            Some(id) if node.public_surface_changed && !change.is_written(id) => {
                require(
                    RuleCode::DocumentNotUpdated,
                    Some(document),
                    format!("but {document} did not"),
                );
            }
            Some(_) => {}
        }
    }
}

fn stale_bindings(change: &Change<'_>) -> Vec<Finding> {
    let (before, after) = (change.before, change.after);
    let stale = |binding: &DocumentBinding| {
        let exists = |state: &State<'_>| {
            state
                .view
                .find(&binding.source)
                .or(state.resolution.units.in_folder(&binding.source))
        };
        let old =
            exists(before).filter(|old| exists(after).is_none() && !change.is_generated(*old))?;
        let new = change.new_file(old).map(|new| after.path(new));
        let source = RepoPath::from(binding.source.as_str());
        let (reason, message) = match new {
            Some(new) => (
                Obligation::Renamed,
                format!(
                    "{source} is now {new}, but its old path is still bound to {}",
                    binding.document
                ),
            ),
            None => (
                Obligation::Deleted,
                format!(
                    "{source} is deleted, but is still bound to {}",
                    binding.document
                ),
            ),
        };
        let (path, before_path) =
            new.map_or((source.clone(), None), |new| (new.clone(), Some(source)));
        let document = Some(binding.document.as_str().into());
        Some(describe(
            Requirement {
                code: RuleCode::StaleBinding,
                path: path.clone(),
                before_path,
                document,
                reasons: vec![reason],
            },
            &path,
            message,
        ))
    };
    change
        .settings
        .values
        .documentation
        .bindings
        .iter()
        .filter_map(stale)
        .collect()
}

fn describe(requirement: Requirement, file: &RepoPath, message: String) -> Finding {
    let identity = format!(
        "{}\0{}",
        requirement.path,
        requirement.document.as_deref().unwrap_or("")
    );
    let finding = finding(
        requirement.code,
        Place::new(file, 1, 1, ""),
        message,
        identity,
    );
    Finding {
        places: Vec::new(),
        evidence: Evidence::Documentation(requirement),
        ..finding
    }
}

fn surface_unavailable(path: &RepoPath, list: &str) -> Issue {
    let message = format!(
        "{path} has no static `{list}` in both views, so whether its document must change is unknown"
    );
    let error = Error::new(
        IssueCode::SurfaceUnavailable,
        message,
        format!("give the module a literal `{list}`, and check its document by eye"),
    );
    Issue::new(error.with_paths([path.clone()]), Effect::Partial)
}
