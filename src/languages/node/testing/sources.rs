//! Finds the files that configure a runner, and the command that starts it with each.

use super::scripts::{self, Invocation};
use crate::base::error::Result;
use crate::base::json::parse_commented;
use crate::base::path;
use crate::languages::node::manifest::Manifest;
use crate::languages::node::resolve::frameworks::settings_of;
use crate::languages::testing::{Launch, TestedView};
use crate::model::view::FileId;
use crate::report::tests::Runner;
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
        let settings = match path::extension(place) {
            _ if ground.facts.get(file).is_some() => settings_of(ground.facts, file),
            "yml" | "yaml" => serde_norway::from_str(&ground.text(file)?).unwrap_or_default(),
            _ => parse_commented(ground.text(file)?).unwrap_or_default(),
        };
        let is_bundler_only = path::file_name(place).starts_with("vite.")
            && (settings["test"].is_null()
                || first_named(ground, folder, "vitest.config.").is_some());
        if !is_bundler_only {
            sources.push(Source {
                runner,
                folder,
                file: Some(file),
                settings,
            });
        }
    }
    // The runner's own name for its file comes before `vitest.e2e.config.ts` and its like.
    sources.sort_by_key(|source| source.file.map(|file| ground.path(file).len()));
    Ok(sources)
}

/// The runners that a `package.json` starts, depends on or configures.
fn runners_of(manifest: &Manifest) -> Vec<Runner> {
    let started = scripts::invocations(manifest).into_iter();
    let mut runners: Vec<_> = started.map(|(runner, _)| runner).collect();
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
) -> Arc<Launch> {
    let place = source.file.map_or("", |file| ground.path(file));
    let names_it = |it: &&Invocation| {
        it.configuration
            .as_ref()
            .and_then(|it| path::join(package, it))
            .as_deref()
            == Some(place)
    };
    if let Some(invocation) = started.iter().find(names_it) {
        return scripts::launch(
            ground,
            source.runner,
            package,
            invocation,
            invocation.configuration.as_deref(),
        );
    }
    let plain = started
        .iter()
        .find(|it| it.configuration.is_none() && package == source.folder)
        .cloned();
    let name = path::file_name(place);
    let is_found_by_runner = name.split('.').count() <= 3 && !name.contains('-');
    let configuration = if is_found_by_runner { None } else { Some(name) };
    scripts::launch(
        ground,
        source.runner,
        source.folder,
        &plain.unwrap_or_default(),
        configuration,
    )
}
