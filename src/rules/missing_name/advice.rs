//! Works out what became of a missing name, and says what to write in its place.

use rustc_hash::{FxHashMap, FxHashSet};

use super::imported::Former;
use super::requests::Request;
use crate::base::named::nearest;
use crate::base::path::parent;
use crate::base::text::listed;
use crate::change::Change;
use crate::languages::support;
use crate::model::index::{Definition, Holder, Symbols};
use crate::model::view::FileId;
use crate::names::ModuleId;
use crate::names::definitions::Definitions;
use crate::report::Place;

pub struct Advice {
    /// The same for every user of one cause.
    pub message: String,
    pub help: String,
    pub cause: Place,
}

#[derive(Clone, Copy)]
enum Fate<'a> {
    Renamed(FileId, &'a str, u32),
    Moved(FileId, u32),
    /// It is still declared where it was, but is no longer offered under the name.
    Hidden(FileId, u32),
    Removed,
}

pub struct Advisor<'c, 'a> {
    change: &'c Change<'c>,
    after: &'c Definitions<'a>,
    fates: FxHashMap<Former<'a>, Fate<'a>>,
}

fn top_level(symbols: &Symbols) -> impl Iterator<Item = (&str, &Definition)> {
    let all = (0..)
        .zip(&symbols.definitions)
        .filter(|(id, _)| matches!(symbols.holder(*id), Some(Holder::Module(_))));
    all.map(|(_, definition)| (symbols.text(definition.name), definition))
}

impl<'c, 'a> Advisor<'c, 'a> {
    pub fn new(change: &'c Change<'c>, after: &'c Definitions<'a>) -> Self {
        Self {
            change,
            after,
            fates: FxHashMap::default(),
        }
    }

    pub fn advise(
        &mut self,
        user: FileId,
        request: &Request<'a>,
        former: Option<Former<'a>>,
    ) -> Advice {
        let (after, name) = (self.change.after, request.name);
        let subject = if name == "default" {
            "the default export".to_owned()
        } else {
            format!("`{name}`")
        };
        if let Some(bar) = request.bar {
            let cause = Place::new(after.path(request.module.file), 1, 1, "looked for here");
            return Advice {
                message: format!(
                    "{subject} of {} {}",
                    self.label(request.module.file),
                    bar.reason
                ),
                help: bar.cure.into(),
                cause,
            };
        }
        let Some(former) = former else {
            let module = self.label(request.module.file);
            let message = if name == "default" {
                format!("{module} has no default export")
            } else {
                format!("{module} has no `{name}`")
            };
            return Advice {
                message,
                help: self.nearest(request),
                cause: Place::new(after.path(request.module.file), 1, 1, "looked for here"),
            };
        };
        let home = self.change.before.path(former.0.file);
        let fate = self
            .fates
            .get(&former)
            .copied()
            .unwrap_or_else(|| self.fate_of(former));
        self.fates.insert(former, fate);
        let at = |file, line, label| Place::new(after.path(file), line, line, label);
        match fate {
            Fate::Renamed(file, new, line) => Advice {
                message: format!("{subject} of {home} was renamed to `{new}`, but is still used"),
                help: format!("write `{new}` in place of `{name}`"),
                cause: at(file, line, "renamed here"),
            },
            Fate::Moved(file, line) => Advice {
                message: format!(
                    "{subject} has moved from {home} to {}, but is still used from its old place",
                    after.path(file)
                ),
                help: format!("import it from {}", self.specifier(user, request, file)),
                cause: at(file, line, "moved here"),
            },
            Fate::Hidden(file, line) => Advice {
                message: format!(
                    "{subject} of {home} is no longer offered under that name, but is still used"
                ),
                help: self.way_to_hidden(user, request, file, former.1),
                cause: at(file, line, "declared here"),
            },
            Fate::Removed => {
                let line = self.old_definition(former).map_or(1, |old| old.line);
                Advice {
                    message: format!("{subject} was removed from {home}, but is still used"),
                    help: self.nearest(request),
                    cause: Place::new(home, line, line, "removed from here"),
                }
            }
        }
    }

    /// A Go package goes by its folder.
    fn label(&self, module: FileId) -> String {
        let (after, path) = (self.change.after, self.change.after.path(module));
        if after.resolution.units.is_member(module) {
            format!("the package ./{}", parent(path))
        } else {
            path.to_string()
        }
    }

    fn old_definition(&self, (module, name): Former<'a>) -> Option<&'c Definition> {
        let symbols = self.change.before.symbols(module.file)?;
        Some(symbols.definition(symbols.declared_in(Holder::Module(module.scope), name)?))
    }

    /// The top-level definitions that the change adds to a file.
    fn added_to(&self, file: FileId) -> Vec<(&'a str, &'a Definition)> {
        let old = self
            .change
            .old_file(file)
            .and_then(|old| self.change.before.symbols(old));
        let old_names: FxHashSet<_> = old
            .into_iter()
            .flat_map(top_level)
            .map(|(name, _)| name)
            .collect();
        self.after
            .symbols(file)
            .into_iter()
            .flat_map(top_level)
            .filter(|(name, _)| !old_names.contains(name))
            .collect()
    }

    fn fate_of(&self, former: Former<'a>) -> Fate<'a> {
        let (old, home) = (
            self.old_definition(former),
            self.change.new_file(former.0.file),
        );
        if let Some(file) = home
            && let Some(symbol) = self.after.declared(ModuleId { file, ..former.0 }, former.1)
        {
            return Fate::Hidden(file, self.after.definition(symbol).1.line);
        }
        let is_same_body =
            |new: &Definition| old.is_some_and(|old| old.nameless_digest == new.nameless_digest);
        let at_home = home.map(|file| self.added_to(file)).unwrap_or_default();
        let same_body = at_home.iter().filter(|(_, new)| is_same_body(new));
        if let Some((file, (name, new))) =
            home.zip(same_body.min_by_key(|(name, _)| strsim::levenshtein(name, former.1)))
        {
            return Fate::Renamed(file, name, new.line);
        }
        let language = self.change.before.language(former.0.file);
        for file in self
            .change
            .sources()
            .filter(|file| self.change.after.language(*file) == language)
        {
            if let Some((_, new)) = self
                .added_to(file)
                .into_iter()
                .find(|(name, _)| *name == former.1)
            {
                return Fate::Moved(file, new.line);
            }
        }
        // Edited as it was renamed: the one new definition of its kind that stands where it stood.
        let in_its_place = |(_, new): &&(&str, &Definition)| {
            old.is_some_and(|old| old.kind == new.kind && old.line == new.line)
        };
        home.zip(at_home.iter().find(in_its_place))
            .map_or(Fate::Removed, |(file, (name, new))| {
                Fate::Renamed(file, name, new.line)
            })
    }

    fn nearest(&self, request: &Request<'a>) -> String {
        let offered = self.after.names.offered_names(request.module);
        let is_longer_form = |other: &&str| {
            request.name.len() > 3
                && other.len() > 3
                && (other.starts_with(request.name) || request.name.starts_with(other))
        };
        match nearest(request.name, offered.iter().copied())
            .or_else(|| offered.iter().copied().find(is_longer_form))
        {
            Some(near) => format!("did you mean `{near}`?"),
            None if request.name == "default" && !offered.is_empty() => {
                format!("import by name: it offers {}", listed(&offered, 5))
            }
            None => format!(
                "add `{}` to {}, or stop using it",
                request.name,
                self.label(request.module.file)
            ),
        }
    }

    fn way_to_hidden(
        &self,
        user: FileId,
        request: &Request<'a>,
        home: FileId,
        local: &str,
    ) -> String {
        let exports = self
            .change
            .after
            .facts
            .surface(home)
            .into_iter()
            .flat_map(|surface| &surface.exports);
        let export = exports
            .into_iter()
            .find(|it| it.local.as_deref().unwrap_or(&it.name) == local);
        let from = self.specifier(user, request, home);
        match export.map(|export| export.name.as_str()) {
            Some("default") => {
                format!("it is now the default export: write `import {local} from` {from}")
            }
            Some(name) if name != request.name => format!("import `{name}` from {from}"),
            None if request.module.file == home && user != home => {
                format!("export `{local}` again, or stop using it")
            }
            _ => format!("import it from {from}"),
        }
    }

    /// The specifier of a file as the user would write it, else its path.
    fn specifier(&self, user: FileId, request: &Request<'a>, target: FileId) -> String {
        let after = self.change.after;
        let written = after
            .import(user, request.import)
            .map_or(".", |import| &import.specifier);
        let module = written
            .strip_suffix(request.name)
            .and_then(|rest| rest.strip_suffix("::"))
            .unwrap_or(written);
        let spelled = after.language(user).and_then(|language| {
            support(language).spelling.respell(
                after.path(user),
                module,
                after.path(request.module.file),
                after.path(target),
            )
        });
        spelled.map_or_else(|| self.label(target), |specifier| format!("`{specifier}`"))
    }
}
