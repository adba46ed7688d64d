//! Keeps a change from quietly altering the settings that judge it.

use crate::analysis::Analysis;
use crate::base::error::{Error, IssueCode, Result};
use crate::config::{Config, Sections};
use crate::model::language::CONFIG_FILE;
use crate::model::view::View;
use crate::report::{ComparisonMode, Effect, Issue, Policy, Registry};

pub fn effective(values: &Sections) -> Policy {
    Policy {
        preset: values.preset,
        resolution: values.sense.resolution,
        important_fan_in: values.sense.important_fan_in,
        minimum_identical_bytes: values.sense.minimum_identical_bytes,
        max_dependency_targets: values.sense.max_dependency_targets,
        max_edge_selectors: values.sense.max_edge_selectors,
        max_module_exports: values.sense.max_module_exports,
        max_shape_members: values.sense.max_shape_members,
        allow_partial: values.coverage.allow_partial,
        allow_node_builtins: values.coverage.allow_node_builtins,
        excluded_paths: values.targets.exclude.clone(),
    }
}

pub fn registry(view: &View) -> Registry {
    match Config::of(view) {
        Ok(config) if config.exists() => Registry::Valid,
        Ok(_) => Registry::Missing,
        Err(_) => Registry::Invalid,
    }
}

pub fn check(analysis: &Analysis<'_>, before: &View) -> Result<Option<Issue>> {
    let after = analysis.after.view;
    let is_unchanged = after
        .id_of(CONFIG_FILE)
        .is_none_or(|file| after.entry(file) == before.entry(file));
    if is_unchanged || analysis.capture.is_whole_view {
        return Ok(None);
    }
    let keys = analysis
        .config
        .policy_differences(&Config::of(before).unwrap_or_default())
        .join(", ");
    if keys.is_empty() {
        return Ok(None);
    }
    if analysis.capture.comparison.mode == ComparisonMode::Hypothetical {
        let message = format!(
            "a hypothetical write to {CONFIG_FILE} may change only documentation.bindings, not {keys}"
        );
        return Err(Error::new(
            IssueCode::BadRequest,
            message,
            "make that change in the worktree, where it is reported",
        ));
    }
    let message = format!("this change alters the settings that judge it: {keys}");
    let error = Error::new(
        IssueCode::PolicyChanged,
        message,
        format!("review the change to {CONFIG_FILE}"),
    );
    Ok(Some(Issue::new(
        error.with_paths([CONFIG_FILE.into()]),
        Effect::None,
    )))
}
