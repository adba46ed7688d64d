//! Works out what became of a missing name, and says what to write in its place.

use rustc_hash::{FxHashMap, FxHashSet};

use super::imported::Former;
use super::requests::Request;
use crate::base::named::nearest;
use crate::base::text::listed;
use crate::change::Change;
use crate::languages::support;
use crate::model::index::{Definition, Holder, Symbols};
use crate::model::view::FileId;
use crate::report::Place;
use crate::semantic::ModuleId;
use crate::semantic::Semantics;

const RIVALS: usize = 16;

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
    after: &'c Semantics<'a>,
    fates: FxHashMap<Former<'a>, Fate<'a>>,
    additions: Additions<'a>,
}

/// The top-level definitions that a change adds, so that finding a successor takes no search.
#[derive(Default)]
struct Additions<'a> {
    by_name: FxHashMap<&'a str, Vec<(FileId, u32)>>,
    by_body: FxHashMap<(FileId, u64), Vec<(&'a str, u32)>>,
    by_line: FxHashMap<(FileId, u32), Vec<(&'a str, &'a Definition)>>,
}

impl<'a> Additions<'a> {
    fn of(change: &Change<'_>, after: &Semantics<'a>) -> Self {
        let mut all = Self::default();
        for file in change.sources() {
            let old = change
                .old_file(file)
                .and_then(|old| change.before.symbols(old));
            let old_names: FxHashSet<_> = old
                .into_iter()
                .flat_map(top_level)
                .map(|(name, _)| name)
                .collect();
            let semantics = after.symbols(file).into_iter().flat_map(top_level);
            for (name, new) in semantics.filter(|(name, _)| !old_names.contains(name)) {
                all.by_name.entry(name).or_default().push((file, new.line));
                all.by_body
                    .entry((file, new.nameless_digest))
                    .or_default()
                    .push((name, new.line));
                all.by_line
                    .entry((file, new.line))
                    .or_default()
                    .push((name, new));
            }
        }
        all
    }
}

fn top_level(symbols: &Symbols) -> impl Iterator<Item = (&str, &Definition)> {
    let all = (0..)
        .zip(&symbols.definitions)
        .filter(|(id, _)| matches!(symbols.holder(*id), Some(Holder::Module(_))));
    all.map(|(_, definition)| (symbols.text(definition.name), definition))
}

impl<'c, 'a> Advisor<'c, 'a> {
    pub fn new(change: &'c Change<'c>, after: &'c Semantics<'a>) -> Self {
        Self {
            change,
            after,
            fates: FxHashMap::default(),
            additions: Additions::of(change, after),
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
                help: self
                    .way_across_packages(user, request, file)
                    .unwrap_or_else(|| {
                        format!("import it from {}", self.specifier(user, request, file))
                    }),
                cause: at(file, line, "moved here"),
            },
            Fate::Hidden(file, line) => Advice {
                message: format!(
                    "{subject} of {home} is no longer offered under that name, but is still used"
                ),
                help: self
                    .way_across_packages(user, request, file)
                    .unwrap_or_else(|| self.way_to_hidden(user, request, file, former.1)),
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
        let after = self.change.after;
        let kind = if after.resolution.units.is_member(module) {
            "the package "
        } else {
            ""
        };
        format!("{kind}{}", after.label(module))
    }

    fn old_definition(&self, (module, name): Former<'a>) -> Option<&'c Definition> {
        let symbols = self.change.before.symbols(module.file)?;
        Some(symbols.definition(symbols.declared_in(Holder::Module(module.scope), name)?))
    }

    fn fate_of(&self, former: Former<'a>) -> Fate<'a> {
        let (old, home) = (
            self.old_definition(former),
            self.change.new_file(former.0.file),
        );
        if let Some(file) = home
            && let Some(symbol) = self.after.declared(ModuleId { file, ..former.0 }, former.1)
        {
            return Fate::Hidden(file, symbol.definition(self.after).line);
        }
        let at_home = home.zip(old);
        let twins = at_home
            .and_then(|(file, old)| self.additions.by_body.get(&(file, old.nameless_digest)));
        let (twins, line) = (
            twins.map_or(&[][..], Vec::as_slice),
            old.map_or(0, |it| it.line),
        );
        // Of many that are alike, only those near its place are compared.
        let middle = twins.partition_point(|(_, it)| *it < line);
        let near = twins
            .iter()
            .skip(middle.saturating_sub(RIVALS / 2))
            .take(RIVALS);
        let likest = near
            .min_by_key(|(name, own)| (strsim::levenshtein(name, former.1), own.abs_diff(line)));
        if let Some((file, (name, line))) = home.zip(likest) {
            return Fate::Renamed(file, name, *line);
        }
        let language = self.change.before.language(former.0.file);
        let mut namesakes = self.additions.by_name.get(former.1).into_iter().flatten();
        if let Some((file, line)) =
            namesakes.find(|(it, _)| self.change.after.language(*it) == language)
        {
            return Fate::Moved(*file, *line);
        }
        // Edited as it was renamed: the one new definition of its kind that stands where it stood.
        let in_its_place = |(file, old): (FileId, &Definition)| {
            let (name, _) = self
                .additions
                .by_line
                .get(&(file, old.line))?
                .iter()
                .find(|(_, it)| it.kind == old.kind)?;
            Some(Fate::Renamed(file, name, old.line))
        };
        at_home.and_then(in_its_place).unwrap_or(Fate::Removed)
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

    /// Another package's inner files are not for its users to import.
    fn way_across_packages(
        &self,
        user: FileId,
        request: &Request<'a>,
        home: FileId,
    ) -> Option<String> {
        let (after, entry) = (self.change.after, request.module.file);
        (home != entry && after.is_fenced_off(user, home)).then(|| {
            format!(
                "export `{}` from {} again, or stop using it",
                request.name,
                after.path(entry)
            )
        })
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
