//! What a language counts as a published package, and as that package's public names.

use crate::base::path;
use crate::model::language::{installed_folder, is_auxiliary};
use crate::model::view::{FileId, View};
use crate::semantic::{ModuleId, Names};

pub struct Publishing {
    pub packages: fn(&Names<'_>) -> Vec<Package>,
    pub public_names: for<'a> fn(&Names<'a>, ModuleId) -> Vec<&'a str>,
    /// Whether the spelling of a member's name lets others use it.
    pub is_public_member: fn(&str) -> bool,
    /// What stands between the parts of a public path.
    pub separator: &'static str,
    /// Whether a public name that stands for a module leads on to that module's names. Where none does, each module is an entry.
    pub leads_into_module: fn(&Names<'_>, ModuleId, &str) -> bool,
    /// Whether the text of some macro defines a method of that name.
    pub is_made_by_macro: fn(&Names<'_>, &str) -> bool,
    /// A literal or a `match` must list every field or variant.
    pub has_exhaustive_types: bool,
}

pub struct Package {
    pub name: String,
    pub folder: String,
    /// The ways in, each under its public path. One whose source cannot be found has no file.
    pub entries: Vec<(String, Option<FileId>)>,
}

/// The manifests of some names, but for those of tests and examples.
pub fn manifests<'v>(view: &'v View, names: &'v [&str]) -> impl Iterator<Item = FileId> + 'v {
    view.files().filter(move |file| {
        let place = view.path(*file);
        names.contains(&path::file_name(place))
            && !is_auxiliary(place)
            && installed_folder(place).is_none()
    })
}
