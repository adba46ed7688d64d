//! Tells the exports whose names the outside asks for, and which so must stay.

use super::draft::Draft;
use crate::api;
use crate::model::facts::{Form, Import, Selector};

impl Draft<'_, '_> {
    /// Whether the file passes on a name that it imports, to users that no repair can reach.
    pub fn must_keep_offering(&self, old: &str, new: &str) -> bool {
        let (change, before) = (self.bench.change, self.bench.change.before);
        let takes = |import: &Import| {
            import
                .selectors
                .iter()
                .any(|selector| selector.local() == old)
        };
        let is_listed = !self.listings(old).is_empty()
            || self
                .imports
                .iter()
                .any(|import| import.form == Form::ReExport && takes(import));
        let is_offered = change
            .after
            .facts
            .get(self.file)
            .is_some_and(|facts| facts.export(old).is_some());
        if !(is_listed || is_offered) || self.is_asked_for(|selector| selector.name == new) {
            return false;
        }
        let is_published = || {
            let former = change.old_file(self.file).map(|file| {
                self.bench
                    .before
                    .value_of_lookup(self.bench.before.names.lookup(file.into(), old))
            });
            let published = self
                .bench
                .published
                .get_or_init(|| api::published(&before.semantics()));
            former
                .and_then(|value| value.definition())
                .is_some_and(|symbol| published.contains(&(symbol, old.into())))
        };
        !self.is_asked_for(|selector| selector.name == old || !selector.is_named())
            || is_published()
    }

    /// Whether another file takes something from this one.
    fn is_asked_for(&self, is_wanted: impl Fn(&Selector) -> bool) -> bool {
        let (after, semantics) = (self.bench.change.after, &self.bench.after);
        let asks = |user| {
            let imports = (0..).zip(after.facts.imports(user));
            imports.into_iter().any(|(index, import)| {
                let leads_here = |selector| {
                    let routes = semantics.names.rules(user).route(&semantics.names, user, index, selector);
                    routes.iter().any(|route| matches!(route.start, crate::semantic::Target::Module(module) if module.file == self.file))
                };
                let last = Selector::new(import.specifier.rsplit("::").next().filter(|_| import.form == Form::Path).unwrap_or(Selector::MODULE), None);
                match &import.selectors[..] {
                    [] => is_wanted(&last) && leads_here(None),
                    selectors => (0..).zip(selectors).any(|(at, selector)| is_wanted(selector) && leads_here(Some(at))),
                }
            })
        };
        let mut users = semantics.names.imports.importers(self.file);
        users.extend(
            self.bench
                .succession
                .renames
                .keys()
                .flat_map(|old| after.facts.mentioning(self.language, old)),
        );
        users
            .into_iter()
            .filter(|user| *user != self.file)
            .any(asks)
    }
}
