//! Says what became of a name that a module no longer offers, and what to write in its place.

use super::requests::Request;
use crate::base::named::nearest;
use crate::base::text::listed;
use crate::change::Change;
use crate::change::definitions::{Certainty, Subject};
use crate::languages::support;
use crate::model::facts::Selector;
use crate::model::view::FileId;
use crate::report::Place;
use crate::rules::examination::{Description, Views};
use crate::rules::successor;
use crate::semantic::{ModuleId, Symbol};

/// A request that cannot be met, in one file of the after view.
pub struct Advice<'v, 'a> {
    pub views: &'v Views<'v, 'a>,
    pub user: FileId,
    pub request: &'v Request<'v>,
}

impl Advice<'_, '_> {
    /// `former` is where the name was declared before the change, and under which name.
    pub fn describe(&self, former: Option<(ModuleId, &str)>) -> Description {
        let (change, request, name) = (self.change(), self.request, self.request.name);
        let subject = if name == Selector::DEFAULT {
            "the default export".to_owned()
        } else {
            format!("`{name}`")
        };
        let (module, looked_for) = (
            self.label(request.module.file),
            Place::new(
                change.after.path(request.module.file),
                1,
                1,
                "looked for here",
            ),
        );
        let (message, help, cause) = match (request.bar, former) {
            (Some(bar), _) => (
                format!("{subject} of {module} {}", bar.reason),
                bar.cure.into(),
                looked_for,
            ),
            (None, Some(former)) => self.fate(&subject, former),
            (None, None) if name == Selector::DEFAULT => (
                format!("{module} has no default export"),
                self.nearest(),
                looked_for,
            ),
            (None, None) => (
                format!("{module} has no `{name}`"),
                self.other_home().unwrap_or_else(|| self.nearest()),
                looked_for,
            ),
        };
        Description {
            cause: Some(cause),
            ..Description::new(message, help)
        }
    }

    fn change(&self) -> &Change<'_> {
        self.views.change
    }

    fn fate(&self, subject: &str, (module, local): (ModuleId, &str)) -> (String, String, Place) {
        let (change, after, old) = (
            self.change(),
            self.views.after,
            self.views.before.declared(module, local),
        );
        let home = change.before.path(module.file);
        let at = |symbol: Symbol, label| {
            let line = symbol.definition(after).line;
            Place::new(change.after.path(symbol.file), line, line, label)
        };
        if let Some(hidden) = change
            .new_file(module.file)
            .and_then(|file| after.declared(ModuleId { file, ..module }, local))
        {
            let help = self
                .way_across_packages(hidden.file)
                .unwrap_or_else(|| self.way_to_hidden(hidden.file, local));
            return (
                format!(
                    "{subject} of {home} is no longer offered under that name, but is still used"
                ),
                help,
                at(hidden, "declared here"),
            );
        }
        let succession = change.succession();
        let line = old.map_or(1, |old| old.definition(self.views.before).line);
        let removed = |help| {
            (
                format!("{subject} was removed from {home}, but is still used"),
                help,
                Place::new(home, line, line, "removed from here"),
            )
        };
        match (
            old.and_then(|old| succession.rename_of(local, Subject::Definition(old))),
            succession.move_of(local, module.file),
        ) {
            (Some(rename), _) if rename.certainty == Certainty::Sure => (
                format!(
                    "{subject} of {home} was renamed to `{}`, but is still used",
                    rename.new
                ),
                successor::help(rename),
                successor::place(change, rename),
            ),
            (Some(rename), _) => removed(successor::help(rename)),
            (None, Some(moved)) => {
                let destination = change.after.path(moved.new.file);
                let mut help = self.way_across_packages(moved.new.file).unwrap_or_else(|| {
                    format!("import it from {}", self.specifier(moved.new.file))
                });
                if moved.certainty == Certainty::Likely {
                    help += &format!(
                        "; it was edited as it moved, so {}",
                        successor::confirmation(
                            &format!("{home}#{local}"),
                            &format!("{destination}#{local}")
                        )
                    );
                }
                (
                    format!(
                        "{subject} has moved from {home} to {destination}, but is still used from its old place"
                    ),
                    help,
                    at(moved.new, "moved here"),
                )
            }
            (None, None) => removed(self.other_home().unwrap_or_else(|| self.nearest())),
        }
    }

    /// Files that share their names go by their folder.
    fn label(&self, module: FileId) -> String {
        let after = self.change().after;
        let kind = if after.resolution.units.is_member(module) {
            "the package "
        } else {
            ""
        };
        format!("{kind}{}", after.label(module))
    }

    /// The one other module that declares the name.
    fn other_home(&self) -> Option<String> {
        let (after, name) = (self.change().after, self.request.name);
        let declares = |file: &FileId| {
            after.facts.get(*file).is_some_and(|facts| {
                facts.export(name).is_some() || !facts.bindings(name).is_empty()
            }) && self.views.after.declared((*file).into(), name).is_some()
        };
        let homes: Vec<_> = after
            .facts
            .mentioning(after.language(self.user)?, name)
            .into_iter()
            .filter(declares)
            .take(2)
            .collect();
        match homes[..] {
            [home] if home != self.user && !after.workspace().is_fenced_off(self.user, home) => {
                Some(format!(
                    "if the one in {} is meant, import it from {}",
                    after.path(home),
                    self.specifier(home)
                ))
            }
            _ => None,
        }
    }

    fn nearest(&self) -> String {
        let (name, offered) = (
            self.request.name,
            self.views.after.names.offered_names(self.request.module),
        );
        let is_longer_form = |other: &&str| {
            name.len() > 3
                && other.len() > 3
                && (other.starts_with(name) || name.starts_with(other))
        };
        match nearest(name, offered.iter().copied())
            .or_else(|| offered.iter().copied().find(is_longer_form))
        {
            Some(near) => format!("did you mean `{near}`?"),
            None if name == Selector::DEFAULT && !offered.is_empty() => {
                format!("import by name: it offers {}", listed(&offered, 5))
            }
            None => format!(
                "add `{name}` to {}, or stop using it",
                self.label(self.request.module.file)
            ),
        }
    }

    /// Another package's inner files are not for its users to import.
    fn way_across_packages(&self, home: FileId) -> Option<String> {
        let (after, entry) = (self.change().after, self.request.module.file);
        (home != entry && after.workspace().is_fenced_off(self.user, home)).then(|| {
            format!(
                "export `{}` from {} again, or stop using it",
                self.request.name,
                after.path(entry)
            )
        })
    }

    fn way_to_hidden(&self, home: FileId, local: &str) -> String {
        let mut exports = self
            .change()
            .after
            .facts
            .surface(home)
            .into_iter()
            .flat_map(|surface| &surface.exports);
        let export =
            exports.find(|export| export.local.as_deref().unwrap_or(&export.name) == local);
        let from = self.specifier(home);
        match export.map(|export| export.name.as_str()) {
            Some(Selector::DEFAULT) => {
                format!("it is now the default export: write `import {local} from` {from}")
            }
            Some(name) if name != self.request.name => format!("import `{name}` from {from}"),
            None if self.request.module.file == home && self.user != home => {
                format!("export `{local}` again, or stop using it")
            }
            _ => format!("import it from {from}"),
        }
    }

    /// The specifier of a file as the user would write it, else its path.
    fn specifier(&self, target: FileId) -> String {
        let (after, request) = (self.change().after, self.request);
        let (user, goal) = (after.path(self.user), after.path(target));
        let spelled = after.language(self.user).map(support).and_then(|language| {
            let Some(import) = after.import(self.user, request.import) else {
                return (language.rewriting.plain_specifier)(after.view, user, goal);
            };
            let path_to_name = import
                .specifier
                .strip_suffix(request.name)
                .filter(|_| import.specifier.contains("::"));
            let module =
                path_to_name.map_or(import.specifier.as_str(), |path| path.trim_end_matches(':'));
            (language.rewriting.loadable)(
                after.view,
                user,
                language
                    .spelling
                    .respell(user, module, after.path(request.module.file), goal)?,
                goal,
            )
        });
        spelled.map_or_else(|| self.label(target), |specifier| format!("`{specifier}`"))
    }
}
