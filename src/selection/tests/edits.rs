//! Tells an edit that loading a file runs from one that only the users of some definitions can notice.

use crate::change::definitions::FileDiff;
use crate::languages::runtime::Alteration;
use crate::model::index::scopes::ScopeId;
use std::collections::BTreeSet;

use super::{Origin, Selector};
use crate::analysis::State;

use crate::languages::support;
use crate::languages::testing::{Testing, Trigger};
use crate::model::facts::{Form, Import, Selector as Imported};
use crate::model::index::uses::Marks;
use crate::model::index::{DefinitionId, Expression, Kind, Symbols};
use crate::model::language::{Dialect, Language};
use crate::model::view::FileId;
use crate::semantic::Lookup;
use crate::semantic::ModuleId;

pub enum Edit {
    OnLoading,
    /// The definitions that it changes, by qualified name. `None` stands for the file's list of exports.
    Within(Vec<Option<String>>),
}

struct Versions<'v> {
    file: FileId,
    language: Language,
    testing: &'static Testing,
    before: &'v State<'v>,
    after: &'v State<'v>,
    old: &'v Symbols,
    new: &'v Symbols,
}

pub(super) fn classify(selector: &Selector<'_, '_>, (file, name): &Origin) -> Edit {
    if name.is_some() {
        return Edit::Within(vec![name.clone()]);
    }
    let is_edited = selector.question.nodes.is_empty()
        && selector.origins.iter().any(|(changed, _)| changed == file);
    let before = if is_edited {
        selector.analysis.befores.first()
    } else {
        None
    };
    let versions = before.and_then(|before| {
        let (after, file) = (&selector.analysis.after, *file);
        let (language, old, new) = (
            after.language(file)?,
            before.symbols(file)?,
            after.symbols(file)?,
        );
        Some(Versions {
            file,
            language,
            testing: support(language).testing,
            before,
            after,
            old,
            new,
        })
    });
    let Some(versions) = versions else {
        return Edit::OnLoading;
    };
    let is_test = selector
        .present
        .suite
        .tests
        .binary_search_by_key(file, |test| test.file)
        .is_ok();
    if is_test && (versions.testing.is_wholly_test)(versions.after.path(*file)) {
        return Edit::OnLoading;
    }
    versions
        .changed_definitions()
        .map_or(Edit::OnLoading, Edit::Within)
}

/// Whether declaring a definition runs some code.
fn runs_on_loading(symbols: &Symbols, id: DefinitionId) -> bool {
    symbols.uses().iter().any(|used| {
        used.owner == Some(id) && used.marks.intersects(Marks::IN_LOAD_CALL | Marks::IN_BASE)
    })
}

impl Versions<'_> {
    /// `None` when loading the file may now do something else.
    fn changed_definitions(&self) -> Option<Vec<Option<String>>> {
        let (old, new) = (
            self.before.facts.module(self.file)?,
            self.after.facts.module(self.file)?,
        );
        let is_whole = old.fault.is_none() && new.fault.is_none() && new.syntax_errors.is_empty();
        let has_markup = self
            .after
            .view
            .class(self.file)
            .dialect
            .is_some_and(|it| it.is_component() || it == Dialect::Mdx);
        if !is_whole
            || has_markup
            || old.context != new.context
            || self.old.statements != self.new.statements
        {
            return None;
        }
        if self.loaded(self.before) != self.loaded(self.after) {
            return None;
        }
        let (diff, mut changed) = (FileDiff::at(self.before, self.after, self.file), Vec::new());
        if diff.is_edited_outside {
            self.add_rebound(&mut changed)?;
        }
        let edited = diff
            .definitions
            .iter()
            .filter(|changed| changed.is_edited)
            .filter_map(|changed| Some((changed.old, changed.new?.id)));
        for (old, id) in edited.filter(|(_, id)| self.new.definition(*id).kind.is_node()) {
            let (now, then) = (
                self.new.definition(id),
                old.map(|old| self.old.definition(old.id)),
            );
            let is_body = match then {
                Some(then) => then.loaded_digest == now.loaded_digest && then.kind == now.kind,
                None => {
                    now.is_local
                        || (!self.testing.runtime.is_noticed_by_all(Alteration::Addition)
                            && self.is_quiet(self.new, id))
                }
            };
            if !is_body
                || (!now.kind.is_function()
                    && now.kind != Kind::Constant
                    && runs_on_loading(self.new, id))
            {
                return None;
            }
            changed.push(Some(self.new.text(now.qualified).to_owned()));
        }
        for old in diff
            .removed()
            .filter(|old| self.old.definition(old.id).kind.is_node())
        {
            changed.push(self.user_of_removed(old.id)?);
        }
        Some(changed)
    }

    /// The modules that loading the file loads, in order.
    fn loaded<'s>(&self, state: &'s State<'_>) -> Vec<(Option<FileId>, &'s str)> {
        let mut loaded = Vec::new();
        for reference in state.references(self.file) {
            let import = state.import(self.file, reference.import);
            let is_in_body = |it: &Import| self.testing.runtime.defers(it);
            if !import.is_some_and(|it| is_in_body(it) || it.form == Form::Path) {
                loaded.push((
                    state
                        .resolution
                        .targets(self.file, &reference.outcome)
                        .first()
                        .copied(),
                    import.map_or("", |import| import.specifier.as_str()),
                ));
            }
        }
        loaded.dedup();
        loaded
    }

    /// Whether a definition can come or go without loading noticing.
    fn is_quiet(&self, symbols: &Symbols, id: DefinitionId) -> bool {
        let definition = symbols.definition(id);
        let is_triggered = matches!(
            (self.testing.trigger)(symbols, definition),
            Trigger::Loading | Trigger::Fixture { .. }
        );
        !is_triggered && !runs_on_loading(symbols, id)
    }

    /// What stands for the users of a removed definition: its class, or the file's exports.
    fn user_of_removed(&self, id: DefinitionId) -> Option<Option<String>> {
        let definition = self.old.definition(id);
        if !definition.is_local
            && (self.testing.runtime.is_noticed_by_all(Alteration::Removal)
                || !self.is_quiet(self.old, id))
        {
            return None;
        }
        let is_spelled = |file: &FileId| {
            let mut strings = self
                .after
                .symbols(*file)
                .into_iter()
                .flat_map(Symbols::strings);
            strings.any(|(_, text)| text.rsplit('.').next() == Some(self.old.text(definition.name)))
        };
        // A patch by name fails when the name is gone, though it runs nothing.
        if self
            .after
            .facts
            .mentioning(self.language, self.old.text(definition.name))
            .iter()
            .any(is_spelled)
        {
            return None;
        }
        match definition.parent {
            Some(parent) => Some(Some(
                self.old
                    .text(self.old.definition(parent).qualified)
                    .to_owned(),
            )),
            None if self.is_still_wanted(self.old.text(definition.name)) => None,
            None => Some(None),
        }
    }

    /// Adds the users of the names that the imports and the lists of exports now bind.
    fn add_rebound(&self, changed: &mut Vec<Option<String>>) -> Option<()> {
        if self.testing.runtime.is_noticed_by_all(Alteration::Imports) {
            return None;
        }
        let (old, new) = (self.bindings(self.before), self.bindings(self.after));
        for (name, ..) in old.difference(&new) {
            if *name == Imported::ALL || self.is_still_wanted(name) {
                return None;
            }
        }
        let (semantics, facts) = (self.after.semantics(), self.after.facts.get(self.file)?);
        let scope_of = |name| {
            facts
                .imports_binding(name)
                .next()
                .map_or(ScopeId::FILE, |taken| taken.import.scope)
        };
        for (name, ..) in new.difference(&old) {
            let is_there = match semantics.names.lookup_inside(
                ModuleId {
                    file: self.file,
                    scope: scope_of(name),
                },
                name,
            ) {
                Lookup::Found(_) => true,
                _ => matches!(
                    semantics.names.lookup(self.file.into(), name),
                    Lookup::Found(_)
                ),
            };
            if !is_there {
                return None;
            }
            // The name may have meant a built-in, or another module's, until now.
            for used in self.new.uses() {
                let is_use = matches!(self.new.expression(used.expression), Expression::Name(own, _) if self.new.text(own) == *name);
                if is_use
                    && !used
                        .marks
                        .intersects(Marks::IN_TYPE | Marks::IN_EXPORT_LIST)
                {
                    if !used.marks.contains(Marks::DEFERRED) {
                        return None;
                    }
                    let owner = used.owner?;
                    changed.push(Some(
                        self.new
                            .text(self.new.definition(owner).qualified)
                            .to_owned(),
                    ));
                }
            }
        }
        changed.push(None);
        Some(())
    }

    /// Each name that the file imports or exports, with where it comes from.
    fn bindings<'s>(&self, state: &'s State<'_>) -> BTreeSet<(&'s str, &'s str, &'s str)> {
        let mut bindings = BTreeSet::new();
        for import in state.facts.imports(self.file) {
            bindings.extend(
                import
                    .selectors
                    .iter()
                    .map(|it| (it.local(), import.specifier.as_str(), it.name.as_str())),
            );
        }
        for export in state
            .facts
            .surface(self.file)
            .into_iter()
            .flat_map(|surface| &surface.exports)
        {
            bindings.insert((
                export.name.as_str(),
                "",
                export.local.as_deref().unwrap_or(""),
            ));
        }
        bindings
    }

    /// Whether the file, or one that can see it, still asks for a name.
    fn is_still_wanted(&self, name: &str) -> bool {
        let after = self.after;
        let importers = after
            .graph
            .importers()
            .of(self.file.0)
            .iter()
            .map(|importer| FileId(*importer));
        let takes_it = |file: FileId| {
            let mut selectors = after
                .facts
                .imports(file)
                .iter()
                .flat_map(|import| &import.selectors);
            selectors.any(|it| it.name == name || (it.name == Imported::ALL))
        };
        let mentioning = after.facts.mentioning(self.language, name);
        mentioning.contains(&self.file)
            || importers
                .into_iter()
                .any(|file| takes_it(file) || mentioning.contains(&file))
    }
}
