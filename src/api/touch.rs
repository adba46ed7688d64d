//! How deep a change goes into each package, so that only those which may offer something else are compared.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::State;
use crate::base::path;
use crate::change::Change;
use crate::graph::walk::Search;
use crate::languages::publishing::Package;
use crate::languages::support;
use crate::model::language::{Language, is_test};
use crate::model::view::FileId;
use crate::semantic::ANY_NAME;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Touch {
    Bodies,
    Declarations,
}

#[derive(Default)]
pub struct Touches<'c> {
    /// By the folders of the packages whose manifests, or whose source other than tests, the change alters.
    folders: FxHashMap<&'c str, Touch>,
    /// The files that load an altered declaration, in either view.
    users: FxHashSet<FileId>,
}

impl<'c> Touches<'c> {
    pub fn of(change: &Change<'c>, language: Language) -> Self {
        let (rules, mut touches) = (support(language), Self::default());
        for state in [change.before, change.after] {
            let mut altered = Vec::new();
            for file in change.files.iter().copied() {
                let (place, is_source) = (state.path(file), state.language(file) == Some(language));
                let is_manifest = rules.packages.manifests.contains(&path::file_name(place));
                let is_within_bodies = || {
                    change
                        .definitions()
                        .at_path
                        .get(&file)
                        .is_none_or(|diff| diff.is_within_bodies())
                        && !may_make_names(state, file)
                };
                let touch = if is_manifest || (is_source && !is_within_bodies()) {
                    Touch::Declarations
                } else {
                    Touch::Bodies
                };
                altered.extend(
                    (is_source && touch == Touch::Declarations).then(|| state.node_of(file).0),
                );
                for folder in (is_manifest || (is_source && !is_test(place)))
                    .then(|| (rules.publishing.folders_of)(state.view, file))
                    .into_iter()
                    .flatten()
                {
                    let known = touches.folders.entry(folder).or_insert(touch);
                    *known = touch.max(*known);
                }
            }
            let users = Search::new(altered, |node| {
                state.graph.edges_into(FileId(node)).map(|edge| edge.from.0)
            })
            .order;
            touches.users.extend(
                users
                    .into_iter()
                    .flat_map(|node| state.members(FileId(node))),
            );
        }
        touches
    }

    pub fn within(&self, package: &Package) -> Option<Touch> {
        self.folders.get(package.folder.as_str()).copied()
    }

    /// Whether a package may offer what the change alters elsewhere, as by re-exporting a sibling.
    pub fn may_pass_on(&self, package: &Package) -> bool {
        package
            .entries
            .iter()
            .any(|(_, file)| file.is_some_and(|file| self.users.contains(&file)))
    }
}

fn may_make_names(state: &State<'_>, file: FileId) -> bool {
    let names = state.semantics().names;
    names
        .rules(file)
        .doubt(&names, file.into(), ANY_NAME)
        .is_some()
}
