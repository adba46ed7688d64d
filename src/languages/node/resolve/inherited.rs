//! The settings of a `tsconfig.json`, each taken from the nearest file of its `extends` chain that has it.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::path_map::PathMap;
use crate::base::json::{entries, strings};
use crate::base::path;
use crate::model::view::FileId;

/// By the file that declares `paths` and the folder that they start from. Thousands of projects may share one.
pub type PathMaps = FxHashMap<(Option<FileId>, String), Arc<PathMap>>;

pub struct Inherited<'c> {
    pub own_folder: &'c str,
    /// Each file with its folder and its content, nearest first.
    pub chain: Vec<(FileId, &'c str, &'c Value)>,
}

impl<'c> Inherited<'c> {
    /// A value, with the folder of the file that declares it.
    pub fn value(&self, pointer: &str) -> (&'c str, &'c Value) {
        for (_, folder, content) in &self.chain {
            if let Some(value) = content.pointer(pointer) {
                return (folder, value);
            }
        }
        (self.own_folder, &Value::Null)
    }

    pub fn option(&self, name: &str) -> &'c Value {
        self.value(&format!("/compilerOptions/{name}")).1
    }

    /// The paths that a compiler option names.
    pub fn places(&self, option: &str) -> Vec<String> {
        let (folder, value) = self.value(&format!("/compilerOptions/{option}"));
        self.places_from(folder, value)
    }

    /// A list of the compiler's patterns as globs. It gives brackets and braces no meaning.
    pub fn patterns(&self, pointer: &str) -> Vec<String> {
        let (folder, value) = self.value(pointer);
        let mut patterns = self.places_from(folder, value);
        for pattern in &mut patterns {
            for bracket in ['[', ']', '{', '}'] {
                *pattern = pattern.replace(bracket, &format!("\\{bracket}"));
            }
        }
        patterns
    }

    pub fn path_map(&self, base_url: Option<&str>, known: &mut PathMaps) -> Arc<PathMap> {
        const POINTER: &str = "/compilerOptions/paths";
        let (folder, paths) = self.value(POINTER);
        let start = base_url.unwrap_or(folder);
        let declaring = self.chain.iter().find(|it| it.2.pointer(POINTER).is_some());
        let key = (declaring.map(|(file, ..)| *file), start.to_owned());
        if let Some(map) = known.get(&key) {
            return map.clone();
        }
        let aliases = entries(paths)
            .map(|(alias, targets)| (alias.as_str(), self.places_from(start, targets)));
        let map = Arc::new(PathMap::new(aliases));
        if !paths.to_string().contains("${configDir}") {
            known.insert(key, map.clone());
        }
        map
    }

    fn places_from(&self, folder: &str, value: &Value) -> Vec<String> {
        let mut places = Vec::new();
        for written in strings(value) {
            let written = written.replace('\\', "/");
            places.extend(match written.strip_prefix("${configDir}") {
                Some(rest) => path::join(self.own_folder, &format!(".{rest}")),
                None => path::join(folder, &written),
            });
        }
        places
    }
}
