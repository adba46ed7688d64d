//! The commands that start a runner. Only a script that is one plain call of it is handed files.

use super::scripts::{Invocation, MAIN_SCRIPT};
use crate::base::text::quoted;
use crate::languages::node::manifest::Manifest;
use crate::languages::testing::{Launch, TestedView};
use crate::report::tests::Runner;

struct PackageManager {
    run: &'static str,
    /// What it wants before the arguments of a script.
    separator: &'static str,
    /// Runs a program that is installed, and never fetches one.
    exec: &'static str,
}

fn package_manager(ground: &TestedView<'_, '_>, folder: &str) -> PackageManager {
    let has = |lock| ground.above(folder, lock).next().is_some();
    let (run, separator, exec) = match () {
        () if has("pnpm-lock.yaml") || has("pnpm-workspace.yaml") => ("pnpm run", "", "pnpm exec"),
        () if has("yarn.lock") => ("yarn run", "", "yarn"),
        () if has("bun.lock") || has("bun.lockb") => ("bun run", "", "bunx --no-install"),
        () => ("npm run", " --", "npx --no-install"),
    };
    PackageManager {
        run,
        separator,
        exec,
    }
}

/// Whether a runner's settings hold the coverage of its suite to some figure.
#[derive(Clone, Copy, PartialEq)]
pub enum Coverage {
    Free,
    HeldToThresholds,
}

/// What a runner needs to take a part of a suite. `None` when it cannot.
fn options_for_part(runner: Runner, coverage: Coverage) -> Option<&'static [&'static str]> {
    Some(match (runner, coverage) {
        (Runner::Vitest, Coverage::Free) => &["--run", "--passWithNoTests"],
        (Runner::Vitest, Coverage::HeldToThresholds) => {
            &["--run", "--passWithNoTests", "--coverage.enabled=false"]
        }
        (Runner::Jest, Coverage::Free) => &["--passWithNoTests", "--runTestsByPath"],
        (Runner::Jest, Coverage::HeldToThresholds) => &[
            "--passWithNoTests",
            "--coverageThreshold={}",
            "--runTestsByPath",
        ],
        (_, Coverage::HeldToThresholds) => return None,
        (Runner::Cypress, _) => &["--spec"],
        _ => &[],
    })
}

fn with_options<'o>(command: String, options: impl IntoIterator<Item = &'o &'o str>) -> String {
    options
        .into_iter()
        .fold(command, |line, option| format!("{line} {}", quoted(option)))
}

/// The options to put between a script and its files. `None` when it must run whole.
fn options_after(invocation: &Invocation, coverage: Coverage) -> Option<Vec<&'static str>> {
    // A file would only add to the script's own patterns.
    if !invocation.is_plain
        || invocation.has_thresholds()
        || invocation.patterns().any(|(_, is_sure)| is_sure)
    {
        return None;
    }
    // A runner refuses an option that is given twice. A switch can be left to the script, but a value cannot.
    let (given, needed): (Vec<_>, Vec<_>) = options_for_part(invocation.runner, coverage)?
        .iter()
        .partition(|option| invocation.has_option(option));
    let has_rival_value = given
        .iter()
        .any(|option: &&str| option.contains('=') || *option == "--spec");
    let swallows_files = needed.is_empty()
        && matches!(
            invocation.runner,
            Runner::Vitest | Runner::Playwright | Runner::Jest
        )
        && invocation.may_swallow_files();
    (!has_rival_value && !swallows_files).then_some(needed)
}

/// By the scripts that start a runner with one configuration. `None` when there is none.
pub fn by_scripts(
    ground: &TestedView<'_, '_>,
    folder: &str,
    invocations: &[&Invocation],
    coverage: Coverage,
) -> Option<Launch> {
    let (first, manager) = (invocations.first()?, package_manager(ground, folder));
    let is_in_suite = invocations.iter().any(|invocation| invocation.is_in_suite);
    let mut scripts: Vec<_> = invocations
        .iter()
        .map(|invocation| {
            if is_in_suite {
                MAIN_SCRIPT
            } else {
                &invocation.script
            }
        })
        .collect();
    scripts.dedup();
    let whole = Vec::from_iter(
        scripts
            .iter()
            .map(|script| format!("{} {}", manager.run, quoted(script))),
    )
    .join(" && ");
    let options = options_after(first, coverage).filter(|_| scripts == [&first.script]);
    Some(Launch {
        runner: first.runner,
        folder: folder.into(),
        for_files: options
            .map(|options| with_options(format!("{whole}{}", manager.separator), &options)),
        // `sh -e` overlooks a failure before `&&`, but not that of a subshell.
        whole: if scripts.len() > 1 {
            format!("({whole})")
        } else {
            whole
        },
    })
}

/// For a runner that no script starts. `configuration` is a file in `folder` that it would not find by itself.
pub fn directly(
    ground: &TestedView<'_, '_>,
    runner: Runner,
    folder: &str,
    configuration: Option<&str>,
    coverage: Coverage,
) -> Launch {
    let exec = package_manager(ground, folder).exec;
    let mut whole = match runner {
        Runner::Vitest => format!("{exec} vitest run"),
        Runner::Playwright => format!("{exec} playwright test"),
        Runner::Cypress => format!("{exec} cypress run"),
        Runner::Bun => "bun test".into(),
        Runner::Node => "node --test".into(),
        other => format!("{exec} {other}"),
    };
    whole.extend(configuration.map(|it| format!(" --config {}", quoted(it))));
    let for_files =
        options_for_part(runner, coverage).map(|options| with_options(whole.clone(), options));
    Launch {
        runner,
        folder: folder.into(),
        whole,
        for_files,
    }
}

/// A package's `test` script as a whole, unless it is npm's placeholder.
pub fn test_script(
    ground: &TestedView<'_, '_>,
    folder: &str,
    manifest: &Manifest,
    runner: Runner,
) -> Option<Launch> {
    let (_, script) = manifest
        .scripts
        .iter()
        .find(|(name, _)| name == MAIN_SCRIPT)?;
    let whole = format!("{} {MAIN_SCRIPT}", package_manager(ground, folder).run);
    (!script.contains("no test specified")).then(|| Launch {
        runner,
        folder: folder.into(),
        whole,
        for_files: None,
    })
}
