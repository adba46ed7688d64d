//! The names of a view: each language's rules, put to the one search.

use rustc_hash::FxHashSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Package;
use super::search::{Answers, Offers, Search};
use super::{DoubtReason, Imports, Lookup, ModuleId, NameRules, Route, Target, Viewpoint};
use crate::base::memo::Memo;
use crate::base::path;
use crate::base::text::is_word_byte;
use crate::model::facts::FileFacts;
use crate::model::facts::Name;
use crate::model::facts::{FactTable, Fault, Selector};
use crate::model::language::Language;
use crate::model::view::{FileId, View};

/// No text has this name, so only a doubt can answer for it.
pub const ANY_NAME: &str = "any name";

#[derive(Clone, Copy)]
pub struct Names<'a> {
    pub view: &'a View,
    pub facts: &'a FactTable<'a>,
    pub imports: &'a dyn Imports,
    rules_of: fn(Language) -> &'static dyn NameRules,
    memory: &'a NameMemory,
}

#[derive(Default)]
pub struct NameMemory {
    answers: Answers,
    folders: Memo<Name, Arc<FolderNames>>,
    suppliers: Memo<Language, Arc<[FileId]>>,
    damaged_texts: Memo<FileId, Option<Arc<DamagedText>>>,
}

/// What a file that could not be read in full may be hiding.
struct DamagedText {
    words: FxHashSet<Name>,
    has_unread_star: bool,
}

impl DamagedText {
    fn of(text: &str, facts: &FileFacts) -> Self {
        let stars = ["export *", "export type *", "import *", "::*"]
            .map(|star| text.matches(star).count() - text.matches(&format!("{star} as")).count());
        let words = text.split(|letter: char| letter.is_ascii() && !is_word_byte(letter as u8));
        Self {
            words: words.map(Name::from).collect(),
            has_unread_star: stars.iter().sum::<usize>()
                > facts.imports_binding(Selector::ALL).count(),
        }
    }

    fn may_hold(&self, name: &str) -> bool {
        self.has_unread_star || self.words.contains(name.trim_start_matches("r#"))
    }
}

/// The names of a folder whose files share one scope, so that a lookup does not visit each file.
#[derive(Default)]
pub struct FolderNames {
    pub binders: FxHashMap<Name, Vec<FileId>>,
    pub has_dynamic_names: bool,
    pub damaged: Vec<FileId>,
}

impl<'a> Names<'a> {
    pub fn new(
        facts: &'a FactTable<'a>,
        imports: &'a dyn Imports,
        rules_of: fn(Language) -> &'static dyn NameRules,
        memory: &'a NameMemory,
    ) -> Self {
        Self {
            view: facts.view,
            facts,
            imports,
            rules_of,
            memory,
        }
    }

    pub fn in_folder(&self, package: Package, name: &str) -> Option<Target> {
        self.rules(package.inner)
            .in_folder(self, package.folder(self.view), name)
    }

    pub fn rules(&self, file: FileId) -> &'static dyn NameRules {
        (self.rules_of)(self.view.class(file).home())
    }

    /// What other modules get when they take a name from this one.
    pub fn lookup(&self, module: ModuleId, name: &str) -> Lookup {
        self.search().lookup(module, Viewpoint::Outside, name)
    }

    /// What a bare name means in a module's own code.
    pub fn lookup_inside(&self, module: ModuleId, name: &str) -> Lookup {
        // A name that the module binds itself costs less to follow than to remember.
        let routes = self
            .rules(module.file)
            .bindings(self, module, name, Viewpoint::Inside);
        if !routes.is_empty() {
            return self.search().follow_routes(module.file, routes);
        }
        self.search().lookup(module, Viewpoint::Inside, name)
    }

    /// What one name of an import stands for.
    pub fn imported(&self, file: FileId, import: u32, selector: Option<u32>) -> Lookup {
        let routes = self.rules(file).route(self, file, import, selector);
        self.search().follow_routes(file, routes)
    }

    /// The names that a module offers, those behind its stars too.
    pub fn offered_names(&self, module: ModuleId) -> Vec<&'a str> {
        let mut offered = self.rules(module.file).bound_names(self, module);
        let behind = self.search().index(module, Viewpoint::Outside);
        offered.extend(
            behind
                .modules
                .iter()
                .flat_map(|source| self.rules(source.file).bound_names(self, *source)),
        );
        offered.sort_unstable();
        offered.dedup();
        offered
    }

    /// Whether a module may offer names that no text shows.
    pub fn has_unlisted_names(&self, module: ModuleId) -> bool {
        matches!(self.lookup(module, ANY_NAME), Lookup::Unknown(_))
    }

    /// Whether the part of a file that could not be read may hold a name: it stands in the text, or a star may have been lost.
    pub fn may_be_unread(&self, file: FileId, name: &str) -> bool {
        let Some(facts) = self.facts.get(file) else {
            return true;
        };
        match facts.module.fault {
            _ if !facts.module.is_damaged() => false,
            None | Some(Fault::Damaged(_)) if name != ANY_NAME => {
                let known = &self.memory.damaged_texts;
                known
                    .get(&file)
                    .unwrap_or_else(|| {
                        known.keep(
                            file,
                            self.view
                                .read(file)
                                .map(|text| Arc::new(DamagedText::of(&text, facts))),
                        )
                    })
                    .is_none_or(|text| text.may_hold(name))
            }
            _ => true,
        }
    }

    /// The modules behind a module's stars, at any depth.
    pub fn modules_behind(&self, module: ModuleId) -> Vec<ModuleId> {
        self.search()
            .index(module, Viewpoint::Inside)
            .modules
            .clone()
    }

    /// The names of a file's folder. `read` is called the first time that they are needed.
    pub fn folder(&self, file: FileId, read: impl FnOnce() -> FolderNames) -> Arc<FolderNames> {
        let folder = path::parent(self.view.path(file)).into();
        self.memory
            .folders
            .get(&folder)
            .unwrap_or_else(|| self.memory.folders.keep(folder, Arc::new(read())))
    }

    /// The few files of a language that can give names to other modules. `test` tells them, and is the same in each call.
    pub fn suppliers(&self, language: Language, test: impl Fn(FileId) -> bool) -> Arc<[FileId]> {
        let own = self
            .facts
            .files()
            .filter(|it| self.view.class(*it).language() == Some(language));
        let known = self.memory.suppliers.get(&language);
        known.unwrap_or_else(|| {
            self.memory
                .suppliers
                .keep(language, own.filter(|it| test(*it)).collect())
        })
    }

    fn search(&self) -> Search<'_, 'a> {
        Search::new(self, &self.memory.answers)
    }
}

impl<'a> Offers<'a> for Names<'a> {
    fn bindings(&self, module: ModuleId, name: &str, from: Viewpoint) -> Vec<Route<'a>> {
        self.rules(module.file).bindings(self, module, name, from)
    }

    fn bound_names(&self, module: ModuleId) -> Vec<&'a str> {
        self.rules(module.file).bound_names(self, module)
    }

    fn stars(&self, module: ModuleId, from: Viewpoint) -> Vec<Route<'a>> {
        self.rules(module.file).stars(self, module, from)
    }

    fn star_takes(&self, module: ModuleId, name: &str) -> bool {
        self.rules(module.file).star_takes(name)
    }

    fn passes_to_star(&self, module: ModuleId, name: &str) -> bool {
        self.rules(module.file).passes_to_star(self, module, name)
    }

    fn in_folder(&self, package: Package, name: &str) -> Option<Target> {
        Names::in_folder(self, package, name)
    }

    fn doubt(&self, module: ModuleId, name: &str) -> Option<DoubtReason> {
        self.rules(module.file).doubt(self, module, name)
    }
}
