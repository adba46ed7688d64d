//! What a change changed: files, definitions, and what manifests govern.

use rayon::prelude::*;

use crate::analysis::{Analysis, State};
use crate::base::error::Result;
use crate::base::named::Named;
use crate::base::path;
use crate::change::definitions::FileDiff;
use crate::config::Config;
use crate::graph::calls::node_name;
use crate::languages::import_rules;
use crate::model::index::Kind;
use crate::model::language::{CONFIG_FILE, LINKS_FILE, Language, is_lock_file, is_project_file};
use crate::model::view::FileId;
use crate::report::query::{ChangeKind, ChangedDefinition, ChangedFile, DefinitionKind};

#[derive(Default)]
pub struct Origins {
    pub files: Vec<ChangedFile>,
    pub definitions: Vec<ChangedDefinition>,
    /// Each changed file, and each changed definition by its qualified name.
    pub nodes: Vec<(FileId, Option<String>)>,
    /// Files whose tokens changed outside every definition, which seeds all their definitions.
    pub reshaped: Vec<FileId>,
    /// Each changed manifest, with the files that it seeds; none if it alters no resolution.
    pub manifests: Vec<(FileId, Vec<FileId>)>,
    /// Whether only the before view can know some of the callers.
    pub needs_before: bool,
}

fn change_kind(before: bool, after: bool) -> ChangeKind {
    match (before, after) {
        (false, _) => ChangeKind::Added,
        (_, false) => ChangeKind::Removed,
        _ => ChangeKind::Modified,
    }
}

fn public_kind(kind: Kind) -> DefinitionKind {
    match kind {
        Kind::Function | Kind::Macro => DefinitionKind::Function,
        Kind::Method | Kind::Property => DefinitionKind::Method,
        Kind::Class => DefinitionKind::Class,
        Kind::Interface | Kind::Type | Kind::Namespace | Kind::Shape => DefinitionKind::Type,
        Kind::Constant => DefinitionKind::Constant,
    }
}

impl Origins {
    pub fn of(analysis: &Analysis<'_>, before: &State<'_>) -> Result<Self> {
        let after = &analysis.after;
        let changed = after.view.differences(before.view);

        let describe = |file: &FileId| {
            let digest = |state: &State<'_>| {
                state
                    .view
                    .measure(*file)
                    .map(|measured| measured.map(|(digest, _)| digest))
            };
            let change = change_kind(before.view.has(*file), after.view.has(*file));
            Ok(ChangedFile {
                path: after.path(*file).clone(),
                change,
                before_digest: digest(before)?,
                after_digest: digest(after)?,
            })
        };
        let files: Vec<_> = changed.par_iter().map(describe).collect();
        let mut origins = Self {
            files: files.into_iter().collect::<Result<_>>()?,
            ..Self::default()
        };
        for file in changed
            .into_iter()
            .filter(|file| &**after.path(*file) != LINKS_FILE)
        {
            origins.nodes.push((file, None));
            origins.needs_before |= !after.view.has(file);
            origins.add_definitions(before, after, file);
            let is_consulted = after.resolution.consulted.contains(&file)
                || before.resolution.consulted.contains(&file);
            if is_project_file(after.path(file))
                || &**after.path(file) == CONFIG_FILE
                || is_consulted
            {
                let governed = governed(analysis, before, file);
                origins.needs_before |= !governed.is_empty();
                origins.manifests.push((file, governed));
            }
        }
        Ok(origins)
    }

    fn add_definitions(&mut self, before: &State<'_>, after: &State<'_>, file: FileId) {
        let diff = FileDiff::at(before, after, file);
        for changed in diff.definitions.iter().filter(|changed| changed.is_edited) {
            let (semantics, symbol) = changed.latest(before, after);
            let (name, change) = (
                symbol.qualified_name(&semantics),
                change_kind(changed.old.is_some(), changed.new.is_some()),
            );
            if !symbol.kind(&semantics).is_node() {
                continue;
            }
            self.needs_before |= change == ChangeKind::Removed;
            self.nodes.push((file, Some(name.to_owned())));
            self.definitions.push(ChangedDefinition {
                id: node_name(after.path(file), Some(name)),
                kind: public_kind(symbol.kind(&semantics)),
                change,
                line: symbol.definition(&semantics).line,
            });
        }
        if diff.is_edited_outside {
            self.reshaped.push(file);
            self.needs_before = true;
        }
    }
}

/// The files that a manifest governs, if its change alters how any import resolves.
fn governed(analysis: &Analysis<'_>, before: &State<'_>, manifest: FileId) -> Vec<FileId> {
    let (after, place) = (&analysis.after, analysis.after.path(manifest));
    let name = path::file_name(place);
    if name == CONFIG_FILE {
        let keys = analysis
            .config
            .policy_differences(&Config::of(before.view).unwrap_or_default());
        let alters_resolution = |key: &String| {
            key.starts_with("resolve.") || key.starts_with("targets.") || key == "sense.resolution"
        };
        return if keys.iter().any(alters_resolution) {
            after.sources().collect()
        } else {
            Vec::new()
        };
    }
    let owner = Language::ALL
        .iter()
        .find(|language| (import_rules(**language).is_manifest)(name));
    if is_lock_file(name) {
        return Vec::new();
    }
    let Some(&language) = owner else {
        return Vec::new();
    };
    let own = || {
        after
            .sources()
            .filter(|file| after.language(*file) == Some(language))
    };
    let is_altered = |file: &FileId| {
        after.facts.imports(*file) == before.facts.imports(*file)
            && after.references(*file) != before.references(*file)
    };
    let alters = own().any(|file| is_altered(&file));
    own()
        .filter(|file| {
            alters && (path::is_within(after.path(*file), path::parent(place)) || is_altered(file))
        })
        .collect()
}
