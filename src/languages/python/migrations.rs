//! The order that Django's and Alembic's migrations give each other.

use std::sync::{Arc, LazyLock};

use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::path;
use crate::base::text::quoted_strings;
use crate::model::view::{FileId, View};

static SETTING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^\s*(?<name>dependencies|replaces|run_before|revision|down_revision|branch_labels)\s*(:[^=\n]+)?=\s*(?<value>\[[^\]]*\].*|\((?:[^()]|\([^()]*\))*\).*|.*)").expect("a valid regex")
});
static PAIR: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"[(\[]\s*["'](\w+)["']\s*,\s*["'](\w+)["']"#).expect("a valid regex")
});

/// The text of each setting of a migration, without comments.
struct Migration(FxHashMap<String, String>);

impl Migration {
    fn parse(text: &str) -> Self {
        let code = Vec::from_iter(
            text.lines()
                .map(|line| line.split('#').next().unwrap_or(line)),
        )
        .join("\n");
        let mut settings = FxHashMap::default();
        for found in SETTING.captures_iter(&code) {
            settings
                .entry(found["name"].into())
                .or_insert_with(|| found["value"].trim().into());
        }
        Self(settings)
    }

    fn strings(&self, setting: &str) -> impl Iterator<Item = &str> {
        self.0
            .get(setting)
            .into_iter()
            .flat_map(|value| quoted_strings(value))
    }

    /// Each is an app and the name of one of its migrations.
    fn pairs(&self, setting: &str) -> impl Iterator<Item = (&str, &str)> {
        self.0
            .get(setting)
            .into_iter()
            .flat_map(|value| PAIR.captures_iter(value))
            .map(|found| found.extract().1.into())
    }
}

/// The migrations of a folder that no other follows. `None` if it holds none of these kinds. Empty if their order is computed.
pub fn latest(view: &View, folder: &str) -> Option<Vec<FileId>> {
    let files = view.children(folder).filter(|file| {
        path::extension(view.path(*file)) == "py"
            && !path::file_name(view.path(*file)).starts_with('_')
    });
    let all = Vec::from_iter(
        files.filter_map(|file| Some((file, view.parsed(file, Migration::parse).ok()?))),
    );
    let any_has = |setting: &str| all.iter().any(|(_, own)| own.0.contains_key(setting));
    if any_has("down_revision") {
        Some(heads(&all))
    } else {
        any_has("dependencies").then(|| leaves(view, folder, &all))
    }
}

fn heads(all: &[(FileId, Arc<Migration>)]) -> Vec<FileId> {
    let followed: FxHashSet<_> = all
        .iter()
        .flat_map(|(_, own)| own.strings("down_revision"))
        .collect();
    // A label starts a branch on purpose.
    let has_branches = all
        .iter()
        .any(|(_, own)| own.strings("branch_labels").next().is_some());
    all.iter()
        .filter(|(_, own)| {
            !has_branches
                && own
                    .strings("revision")
                    .next()
                    .is_some_and(|name| !followed.contains(name))
        })
        .map(|(file, _)| *file)
        .collect()
}

fn leaves(view: &View, folder: &str, all: &[(FileId, Arc<Migration>)]) -> Vec<FileId> {
    let stem = |file: FileId| path::without_extension(path::file_name(view.path(file)));
    let squashed: FxHashMap<_, _> = all
        .iter()
        .flat_map(|(file, own)| own.pairs("replaces").map(|(_, name)| (name, stem(*file))))
        .collect();
    let names: FxHashSet<_> = all
        .iter()
        .map(|(file, _)| stem(*file))
        .chain(squashed.keys().copied())
        .collect();
    // An app's label need not be its folder's name, and other apps have a `0001_initial` too.
    let (mut votes, own_folder) = (
        FxHashMap::<_, usize>::default(),
        path::file_name(path::parent(folder)),
    );
    all.iter()
        .flat_map(|(_, own)| own.pairs("dependencies"))
        .filter(|(_, name)| names.contains(name))
        .for_each(|(app, _)| *votes.entry(app).or_default() += 1);
    let label = votes
        .into_iter()
        .max_by_key(|(app, count)| (*app == own_folder, *count, *app))
        .map(|(app, _)| app);
    let mut followed: FxHashSet<_> = squashed.keys().copied().collect();
    for (file, own) in all
        .iter()
        .filter(|(file, _)| !squashed.contains_key(stem(*file)))
    {
        if own
            .0
            .get("dependencies")
            .is_some_and(|list| !list.starts_with(['[', '(']) || list.contains(['+', '*']))
        {
            return Vec::new();
        }
        followed.extend(
            own.pairs("dependencies")
                .filter(|(app, _)| Some(*app) == label)
                .map(|(_, name)| squashed.get(name).copied().unwrap_or(name)),
        );
        followed.extend(
            own.pairs("run_before")
                .any(|(app, _)| Some(app) == label)
                .then(|| stem(*file)),
        );
    }
    all.iter()
        .filter(|(file, own)| own.0.contains_key("dependencies") && !followed.contains(stem(*file)))
        .map(|(file, _)| *file)
        .collect()
}
