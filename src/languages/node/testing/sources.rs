//! Finds the files that configure a runner, and the command that starts it with each.

use super::launches::{self, Coverage};
use super::scripts::{self, Invocation};
use crate::base::error::Result;
use crate::base::json::{merge, parse_commented, parse_toml};
use crate::base::path;
use crate::languages::node::manifest::Manifest;
use crate::languages::node::resolve::frameworks::settings_of;
use crate::languages::testing::{Launch, TestedView};
use crate::model::view::FileId;
use crate::report::tests::Runner;
use crate::resolve::Outcome;
use serde_json::Value;
use std::collections::BTreeMap;
use std::sync::Arc;

/// Where one runner's settings come from.
pub struct Source<'s> {
    pub runner: Runner,
    pub folder: &'s str,
    pub file: Option<FileId>,
    pub settings: Value,
}

pub fn runner_configured_by(file: &str) -> Option<Runner> {
    let name = path::file_name(file).trim_start_matches('.');
    let is_configuration = name.contains(".config.") || name.ends_with(".json");
    match name.split(['.', '-']).next()? {
        "vitest"
            if is_configuration || name.contains(".workspace.") || name.contains(".projects.") =>
        {
            Some(Runner::Vitest)
        }
        "vite" if name.contains(".config.") => Some(Runner::Vitest),
        "jest" if is_configuration => Some(Runner::Jest),
        "playwright" if name.contains(".config.") => Some(Runner::Playwright),
        "cypress" if name.contains(".config.") => Some(Runner::Cypress),
        "bunfig" => Some(Runner::Bun),
        "mocharc" => Some(Runner::Mocha),
        _ => None,
    }
}

/// The configuration files, then the manifests that use a runner without one.
pub fn sources<'s>(
    ground: &TestedView<'_, 's>,
    manifests: &BTreeMap<&'s str, Arc<Manifest>>,
) -> Result<Vec<Source<'s>>> {
    let mut sources = configuration_files(ground)?;
    for (folder, manifest) in manifests {
        for invocation in scripts::invocations(manifest) {
            let named = invocation
                .configuration()
                .and_then(|it| ground.view.find(&path::join(folder, it)?));
            if let Some(file) =
                named.filter(|it| sources.iter().all(|known| known.file != Some(*it)))
            {
                sources.push(source_in(ground, invocation.runner, file)?);
            }
        }
        for runner in runners_of(manifest) {
            let settings = manifest.fields[runner.to_string()].clone();
            let serves = |other: &Source<'_>| match other.file {
                _ if other.runner != runner => false,
                Some(_) if settings.is_null() => path::is_within(folder, other.folder),
                _ => other.folder == *folder,
            };
            if !sources.iter().any(serves) {
                let file = if runner == Runner::Vitest {
                    first_named(ground, folder, "vite.config.")
                } else {
                    None
                };
                sources.push(Source {
                    runner,
                    folder,
                    file,
                    settings,
                });
            }
        }
    }
    Ok(sources)
}

fn first_named(ground: &TestedView<'_, '_>, folder: &str, start: &str) -> Option<FileId> {
    ground
        .view
        .starting_with(&path::child(folder, start))
        .next()
}

fn configuration_files<'s>(ground: &TestedView<'_, 's>) -> Result<Vec<Source<'s>>> {
    let mut sources = Vec::new();
    for file in ground.view.files() {
        let (place, folder) = (ground.path(file), path::parent(ground.path(file)));
        let Some(runner) = runner_configured_by(place) else {
            continue;
        };
        let source = source_in(ground, runner, file)?;
        let is_for_other_work = match path::file_name(place).split('.').next() {
            Some("vite") => {
                source.settings["test"].is_null()
                    || first_named(ground, folder, "vitest.config.").is_some()
            }
            Some("bunfig") => source.settings["test"].is_null(),
            _ => false,
        };
        sources.extend((!is_for_other_work).then_some(source));
    }
    // The runner's own name for its file comes before `vitest.e2e.config.ts` and its like.
    sources.sort_by_key(|source| source.file.map(|file| ground.path(file).len()));
    Ok(sources)
}

fn source_in<'s>(ground: &TestedView<'_, 's>, runner: Runner, file: FileId) -> Result<Source<'s>> {
    let settings = match path::extension(ground.path(file)) {
        _ if ground.facts.get(file).is_some() => with_local_base(ground, file),
        "yml" | "yaml" => serde_norway::from_str(&ground.text(file)?).unwrap_or_default(),
        "toml" => parse_toml(&ground.text(file)?).unwrap_or_default(),
        _ => parse_commented(&ground.text(file)?).unwrap_or_default(),
    };
    Ok(Source {
        runner,
        folder: path::parent(ground.path(file)),
        file: Some(file),
        settings,
    })
}

/// A file's settings, laid over those of the local file that it builds on.
fn with_local_base(ground: &TestedView<'_, '_>, file: FileId) -> Value {
    let own = settings_of(ground.facts, file);
    let base = (0..)
        .zip(ground.facts.imports(file))
        .find_map(|(index, import)| {
            match ground
                .resolution
                .references_of(file, index)
                .first()?
                .outcome
            {
                Outcome::Edge(target, _) if own["$from"] == *import.specifier => Some(target),
                _ => None,
            }
        });
    let Some(base) = base else {
        return own;
    };
    let mut settings = settings_of(ground.facts, base);
    let is_read = settings.is_object();
    merge(&mut settings, own);
    settings["$from"] = if is_read { Value::Null } else { ".".into() };
    settings
}

/// The runners that a `package.json` starts, depends on or configures.
fn runners_of(manifest: &Manifest) -> Vec<Runner> {
    let mut runners: Vec<_> = scripts::invocations(manifest)
        .iter()
        .map(|it| it.runner)
        .collect();
    for runner in [Runner::Vitest, Runner::Jest, Runner::Mocha] {
        if manifest.declares(&runner.to_string()) || !manifest.fields[runner.to_string()].is_null()
        {
            runners.push(runner);
        }
    }
    runners
}

pub fn launch_of(
    ground: &TestedView<'_, '_>,
    source: &Source<'_>,
    package: &str,
    started: &[Invocation],
) -> Launch {
    let place = source.file.map_or("", |file| ground.path(file));
    let name = path::file_name(place);
    let is_found_by_runner = source.file.is_none()
        || (runner_configured_by(place).is_some()
            && name.split('.').count() <= 3
            && !name.contains('-'));
    let uses_it = |it: &&Invocation| match it.configuration() {
        Some(written) => path::join(package, written).as_deref() == Some(place),
        None => is_found_by_runner && package == source.folder,
    };
    let invocations: Vec<_> = started.iter().filter(uses_it).collect();
    let coverage = match source.settings.to_string().contains("hreshold") {
        true => Coverage::HeldToThresholds,
        false => Coverage::Free,
    };
    launches::by_scripts(ground, package, &invocations, coverage).unwrap_or_else(|| {
        launches::directly(
            ground,
            source.runner,
            source.folder,
            (!is_found_by_runner).then_some(name),
            coverage,
        )
    })
}
