//! The commands that run a script which a `package.json` lost.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashMap;

use crate::base::json::{entries, parse_commented};
use crate::base::path;
use crate::languages::checker::is_among;
use crate::languages::leftovers::{Line, Losses, Reading, Sides, Stale, TextKind, line_with};
use crate::languages::node::manifest;
use crate::model::view::{FileId, View};

static COMMAND: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\b(?:(?<run>(?:npm|pnpm|yarn|bun|turbo)\s+(?:-[\w-]+(?:[ =]\S+)?\s+)*run(?:-script)?|nr|run-[sp]|npm-run-all)|pnpm|yarn)\s+(?:-[\w-]+\s+)*(?<name>[\w:.-]*\w)(?<glob>:?\*)?").expect("a valid regex")
});
/// With no `run`, these are the package manager's own.
const OWN_COMMANDS: &str = "add audit config dedupe deploy dlx exec i init install link outdated pack patch prune publish rebuild remove setup update upgrade version why";

struct Scripts(FxHashMap<String, (FileId, u32)>);

/// `None` for a manifest that cannot be read.
fn keys_of(view: &View, file: FileId, tables: &[&str]) -> Option<Vec<String>> {
    let manifest = view
        .read(file)
        .map_or(Some(Default::default()), |text| parse_commented(&text).ok())?;
    Some(
        tables
            .iter()
            .flat_map(|table| entries(&manifest[table]))
            .map(|(name, _)| name.clone())
            .collect(),
    )
}

pub fn read(sides: &Sides<'_, '_>) -> Option<Box<dyn Losses>> {
    let (before, after, mut lost) = (
        sides.before.names.view,
        sides.after.names.view,
        FxHashMap::default(),
    );
    let is_manifest = |file: &FileId| path::file_name(after.path(*file)) == manifest::NAME;
    for file in sides
        .files
        .iter()
        .copied()
        .filter(is_manifest)
        .filter(|file| after.has(*file))
    {
        let (then, now, text) = (
            keys_of(before, file, &["scripts"])?,
            keys_of(after, file, &["scripts"])?,
            before.read(file).unwrap_or_default(),
        );
        lost.extend(
            then.into_iter()
                .filter(|name| !now.contains(name))
                .map(|name| (name.clone(), (file, line_with(&text, &name)))),
        );
    }
    // A package's program is run by the same words as a script.
    for file in after
        .files()
        .filter(is_manifest)
        .take(if lost.is_empty() { 0 } else { usize::MAX })
    {
        for name in keys_of(after, file, &["scripts", "dependencies", "devDependencies"])
            .unwrap_or_default()
        {
            lost.remove(&name);
        }
    }
    Some(Box::new(Scripts(lost)))
}

impl Losses for Scripts {
    fn words(&self) -> Vec<&str> {
        self.0.keys().map(String::as_str).collect()
    }

    fn reading(&self, _: FileId, _: &str, _: TextKind) -> Reading {
        Reading::Text
    }

    fn stale_on(&self, _: &Sides<'_, '_>, line: &Line<'_>) -> Vec<Stale> {
        let stale = |found: regex::Captures<'_>| {
            let name = &found["name"];
            let is_script = found.name("glob").is_none()
                && (found.name("run").is_some() || !is_among(OWN_COMMANDS, name));
            Some(Stale::new(
                name,
                "a script that is no longer there",
                *self.0.get(name).filter(|_| is_script)?,
            ))
        };
        COMMAND
            .captures_iter(line.content)
            .filter_map(stale)
            .collect()
    }
}
