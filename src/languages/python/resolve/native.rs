//! Tells which modules a build may make from source in another language.

use rustc_hash::FxHashSet;

use crate::base::path;
use crate::capture::IgnoreRules;
use crate::languages::declared;
use crate::languages::python::names::is_native;
use crate::model::language::{Language, language_of_project_file};
use crate::model::view::{FileId, View};

/// Every word in the view's native build files that could be the last name of a module.
///
/// Such files are programs, so they are not interpreted. A word that `.py` follows is a plain module, and is left out.
pub fn built_names(view: &View, read: impl Fn(FileId) -> String) -> FxHashSet<String> {
    let mut names = FxHashSet::default();
    for file in view.files() {
        match path::file_name(view.path(file)) {
            name if is_build_script(name) => {
                let text = read(file);
                let paths = text.split(|it: char| !it.is_alphanumeric() && !"_.".contains(it));
                let words = paths.filter(|it| !it.ends_with(".py") && !it.ends_with(".pyi"));
                names.extend(words.flat_map(|it| it.split('.')).map(String::from));
            }
            _ if view.class(file).is_manifest
                && language_of_project_file(view.path(file)) == Some(Language::Rust) =>
            {
                names.extend(declared(view, file).and_then(|(_, package)| package.native_library))
            }
            _ => {}
        }
    }
    names
}

fn is_build_script(name: &str) -> bool {
    matches!(
        name,
        "meson.build" | "CMakeLists.txt" | "SConscript" | "SConstruct"
    ) || name.ends_with(".cmake")
}

/// Whether a build could make a module from Cython, C or Protocol Buffers beside it.
pub fn has_other_source(view: &View, location: &str) -> bool {
    let extensions = |stem: &str| {
        view.starting_with(&format!("{stem}."))
            .map(|file| path::extension(view.path(file)))
    };
    extensions(location).any(is_native)
        || location
            .rsplit_once("_pb2")
            .is_some_and(|(stem, _)| extensions(stem).any(|it| it == "proto"))
        || (path::file_name(location).starts_with('_')
            && view
                .within(path::parent(location))
                .any(|file| is_native(path::extension(view.path(file)))))
}

/// Whether a module that the view lacks may be there when the code runs.
pub fn may_be_built(view: &View, location: &str) -> bool {
    let read = |file| view.read(file).unwrap_or_default();
    has_other_source(view, location)
        || built_names(view, read).contains(path::file_name(location))
        || IgnoreRules::of(view).is_ok_and(|rules| rules.covers(&format!("{location}.py")))
}
