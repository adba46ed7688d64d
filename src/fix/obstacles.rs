//! Finds why a rename or a move cannot be finished with its meaning kept.

use rustc_hash::FxHashSet;

use super::drift::{Drift, DriftKind};
use super::occurrences::{Lead, Role, Side, Words};
use super::{Bench, Patch, repairs};
use crate::change::definitions::{Move, Rename, Subject};
use crate::model::code::RuleCode;
use crate::model::index::scopes::{Referent, ScopeId};
use crate::model::index::uses::{Marks, Use};
use crate::model::index::{Expression, Kind, Symbols};
use crate::model::language::Language;
use crate::model::view::FileId;
use crate::semantic::{Semantics, Symbol, Value};

#[derive(Clone)]
pub struct Obstacle {
    pub old: String,
    pub new: String,
    pub file: FileId,
    pub line: u32,
    /// Completes "`old` was renamed to `new`, and ...".
    pub reason: String,
    /// No other use may follow while it stands. Otherwise it is only listed.
    pub stops_all: bool,
}

impl Obstacle {
    fn of(rename: &Rename, (file, line): (FileId, u32), reason: impl Into<String>) -> Self {
        Self {
            old: rename.old.to_string(),
            new: rename.new.to_string(),
            file,
            line,
            reason: reason.into(),
            stops_all: true,
        }
    }

    fn listed(self) -> Self {
        Self {
            stops_all: false,
            ..self
        }
    }
}

/// The type or the object that has a renamed member.
fn holder_of(semantics: &Semantics<'_>, subject: Subject) -> Option<Symbol> {
    match subject {
        Subject::FieldOf(holder) => Some(holder),
        Subject::Definition(member) => member.holder(semantics).filter(|holder| {
            !holder.kind(semantics).is_function() && holder.kind(semantics) != Kind::Namespace
        }),
        Subject::ParameterOf(_) => None,
    }
}

impl<'a> Bench<'a> {
    pub fn obstacles(&self, drifts: &[Drift<'_>], patch: &Patch) -> Vec<Obstacle> {
        // A word that only looked like the name has had its chance to follow.
        let is_use = |drift: &&Drift<'_>| {
            drift.kind == DriftKind::Captured
                || !matches!(drift.role, Role::Name(marks) if marks.contains(Marks::UNSURE))
        };
        let mut all = Vec::from_iter(
            drifts
                .iter()
                .filter(is_use)
                .map(|drift| self.of_drift(drift)),
        );
        let mut seen = FxHashSet::default();
        for rename in self.succession.renames.values().flatten() {
            let Some(language) = self.change.after.language(rename.subject.symbol().file) else {
                continue;
            };
            all.extend(self.own_markup(rename));
            match (rename.subject, holder_of(&self.after, rename.subject)) {
                (Subject::ParameterOf(method), _) => {
                    all.extend(self.overriding_parameters(rename, method, patch))
                }
                (_, holder) => {
                    if repairs(language).is_called_by_language(&rename.old) {
                        all.push(Obstacle::of(
                            rename,
                            (rename.subject.symbol().file, rename.line),
                            "the language itself calls it by its old name",
                        ));
                    }
                    // The overrides of one method are renames too, and have the same relatives.
                    let lineage =
                        holder.map_or_else(Vec::new, |holder| self.after.lineage(holder).types);
                    let is_renamed = |base: &Symbol| {
                        self.succession
                            .renames_of(&rename.old)
                            .iter()
                            .any(|other| holder_of(&self.after, other.subject) == Some(*base))
                    };
                    if lineage.iter().skip(1).any(is_renamed)
                        || !seen.insert((&rename.old, holder, rename.subject.symbol().file))
                    {
                        continue;
                    }
                    all.extend(
                        holder
                            .into_iter()
                            .flat_map(|holder| self.relatives(rename, holder, language)),
                    );
                    all.extend(self.strings(rename, holder, language));
                }
            }
        }
        all.extend(self.namesakes_of_moved_code());
        all
    }

    /// A component's template may use its own names where it is not read as code.
    fn own_markup(&self, rename: &Rename) -> Option<Obstacle> {
        let file = rename.subject.symbol().file;
        let is_named = self
            .change
            .after
            .facts
            .surface(file)?
            .markup_names
            .contains(&rename.old);
        (is_named && !matches!(rename.subject, Subject::ParameterOf(_))).then(|| {
            Obstacle::of(
                rename,
                (file, rename.line),
                "the template of this file may still use it",
            )
            .listed()
        })
    }

    fn of_drift(&self, drift: &Drift<'_>) -> Obstacle {
        let Drift { old, new, file, .. } = *drift;
        let (reason, stops_all) = match drift.kind {
            DriftKind::Captured => (format!("`{new}` means something else here"), true),
            DriftKind::Uncovered => (
                format!("this use now leads to another `{old}`"),
                drift.role != Role::Member && old != new,
            ),
            DriftKind::Lost => ("this use could not follow".into(), old != new),
        };
        let could_follow = drift.is_sure
            && self.may_write(file, RuleCode::MissingName)
            && !self.is_suppressed(file, drift.at.line);
        let stops_all = stops_all && (could_follow || drift.kind == DriftKind::Captured);
        Obstacle {
            old: old.into(),
            new: new.into(),
            file,
            line: drift.at.line,
            reason,
            stops_all,
        }
    }

    fn is_suppressed(&self, file: FileId, line: u32) -> bool {
        let mut comments = self
            .change
            .after
            .facts
            .surface(file)
            .into_iter()
            .flat_map(|surface| &surface.suppressions);
        comments.any(|comment| {
            comment.reason.is_some()
                && comment
                    .through
                    .is_none_or(|last| (comment.line..=last).contains(&line))
        })
    }

    fn line_of_member(&self, holder: Symbol, name: &str) -> (FileId, u32) {
        let member = holder
            .members(&self.after)
            .into_iter()
            .find(|member| member.name == name);
        let file = member
            .and_then(|member| member.definition)
            .unwrap_or(holder)
            .file;
        (
            file,
            member.map_or(holder.definition(&self.after).line, |member| member.line),
        )
    }

    /// The types that may stand in for the holder, and have kept the old name or had the new one already.
    fn relatives(&self, rename: &Rename, holder: Symbol, language: Language) -> Vec<Obstacle> {
        let (after, old, new) = (&self.after, rename.old.as_str(), rename.new.as_str());
        let own: FxHashSet<_> = after.lineage(holder).types.into_iter().collect();
        let mut relatives = if repairs(language).has_overrides() {
            after.hosts(holder).types
        } else {
            Vec::new()
        };
        relatives.retain(|relative| !own.contains(relative));
        let had = |relative: Symbol, name| {
            self.change
                .former(relative)
                .is_some_and(|former| former.declares(&self.before, name))
        };
        let mut found = Vec::new();
        for relative in relatives.iter().copied() {
            let name = relative.name(after);
            if relative.declares(after, new) && had(relative, new) {
                found.push(Obstacle::of(
                    rename,
                    self.line_of_member(relative, new),
                    format!("`{name}` has a `{new}` of its own"),
                ));
            } else if relative.declares(after, old)
                && !relative.declares(after, new)
                && had(relative, old)
            {
                let kept = Obstacle::of(
                    rename,
                    self.line_of_member(relative, old),
                    format!("`{name}` still has the old name"),
                );
                found.push(if self.may_write(relative.file, RuleCode::UnmetContract) {
                    kept
                } else {
                    kept.listed()
                });
            }
        }
        if matches!(rename.subject, Subject::Definition(_))
            && repairs(language).is_structural(after, holder)
        {
            let others = Vec::from_iter(
                holder
                    .members(after)
                    .into_iter()
                    .filter(|member| member.name != new && member.definition.is_some()),
            );
            let fits = |candidate: &Symbol| {
                let lineage = after.lineage(*candidate);
                !lineage.declares(after, new)
                    && others
                        .iter()
                        .all(|member| lineage.declares(after, member.name))
            };
            for candidate in self
                .holders_of_method(language, old)
                .into_iter()
                .filter(|candidate| !relatives.contains(candidate))
                .filter(fits)
            {
                let reason = format!(
                    "`{}` may implement it under the old name",
                    candidate.name(after)
                );
                found.push(Obstacle::of(
                    rename,
                    self.line_of_member(candidate, old),
                    reason,
                ));
            }
        }
        found
    }

    fn holders_of_method(&self, language: Language, name: &str) -> Vec<Symbol> {
        let after = &self.after;
        let in_file = |file: FileId| {
            let definitions = after
                .symbols(file)
                .into_iter()
                .flat_map(|symbols| symbols.nodes());
            definitions
                .map(move |(id, _)| Symbol { file, id })
                .filter(|method| method.name(after) == name)
        };
        let methods = after
            .names
            .facts
            .mentioning(language, name)
            .into_iter()
            .flat_map(in_file);
        methods
            .filter_map(|method| holder_of(after, Subject::Definition(method)))
            .filter(|holder| holder.kind(after) != Kind::Interface)
            .collect()
    }

    /// A keyword cannot follow while an override asks for the old one.
    fn overriding_parameters(
        &self,
        rename: &Rename,
        method: Symbol,
        patch: &Patch,
    ) -> Vec<Obstacle> {
        let (after, name) = (&self.after, method.name(&self.after));
        let is_inherited = !after.names.rules(method.file).constructs(name)
            && patch.has(&rename.old, RuleCode::CallMismatch);
        let heirs = method
            .holder(after)
            .filter(|_| is_inherited)
            .map_or_else(Vec::new, |holder| after.descendants(holder));
        let overrides = heirs
            .iter()
            .flat_map(|heir| heir.members(after))
            .filter(|member| member.name == name)
            .filter_map(|member| member.definition);
        let keeps_it = |other: &Symbol| {
            other
                .symbols(after)
                .parameter_names(other.definition(after))
                .any(|own| own == rename.old)
        };
        let obstacle = |other: Symbol| {
            Obstacle::of(
                rename,
                (other.file, other.definition(after).line),
                "this override still takes the old keyword",
            )
        };
        overrides.filter(keeps_it).map(obstacle).collect()
    }

    /// The strings that spell the old name beside the object or the module that had it, beside reflection, or in the body of its class.
    fn strings(
        &self,
        rename: &Rename,
        holder: Option<Symbol>,
        language: Language,
    ) -> Vec<Obstacle> {
        let (after, home) = (&self.after, rename.subject.symbol().file);
        let is_holder = |value: Value| match (value, holder) {
            (Value::Instance(own) | Value::Definition(own), Some(holder)) => {
                own.kind(after).is_type() && after.lineage(own).types.contains(&holder)
            }
            (Value::Module(module), None) => module.file == home,
            _ => false,
        };
        let asks_holder = |file: FileId, symbols: &Symbols, used: &Use| {
            let has_it = || {
                used.call
                    .iter()
                    .flat_map(|call| &call.objects)
                    .any(|object| is_holder(after.value_of(file, *object)))
            };
            let meaning = after.resolve(file, used.expression);
            let is_foreign = meaning.names.is_none() && meaning.field_of.is_none();
            match symbols.expression(used.expression) {
                Expression::Member(base, name, _)
                    if used.call.is_some()
                        && is_foreign
                        && symbols.text(name) != rename.old
                        && is_holder(after.value_of(file, base)) =>
                {
                    holder.is_some()
                }
                _ if matches!(meaning.value, Value::Module(_)) => {
                    !used.marks.contains(Marks::RECEIVER) && is_holder(meaning.value)
                }
                _ => is_foreign && has_it(),
            }
        };
        let mut found = Vec::new();
        for file in after.names.facts.mentioning(language, &rename.old) {
            let Some(symbols) = after.symbols(file) else {
                continue;
            };
            for (string, _) in symbols.strings().filter(|(_, text)| *text == rename.old) {
                let obstacle =
                    || Obstacle::of(rename, (file, string.line), "this string may name it");
                let in_class_body = || {
                    let around = |own: &Symbol| {
                        own.file == file
                            && (own.definition(after).line..=own.definition(after).last_line)
                                .contains(&string.line)
                    };
                    holder.as_ref().is_some_and(around)
                        && !string.marks.intersects(Marks::DEFERRED | Marks::IN_TYPE)
                        && string.line != rename.line
                };
                let beside = || {
                    symbols
                        .uses()
                        .iter()
                        .filter(|used| used.line == string.line)
                };
                if beside().any(|used| asks_holder(file, symbols, used)) {
                    found.push(if holder.is_some() {
                        obstacle()
                    } else {
                        obstacle().listed()
                    });
                } else if in_class_body()
                    || beside()
                        .any(|used| symbols.expression(used.expression) == Expression::Reflective)
                {
                    found.push(obstacle().listed());
                }
            }
        }
        found
    }

    /// The names in a moved definition that mean something else in its new file.
    fn namesakes_of_moved_code(&self) -> Vec<Obstacle> {
        let words = Words::of(self.succession);
        let [then, now] = Side::both(self.change, self.succession, &words);
        let mut found = Vec::new();
        for (own, moved) in self
            .succession
            .moves
            .iter()
            .flat_map(|(name, moves)| moves.iter().map(move |moved| (name, moved)))
        {
            let earlier = outer_names(&self.before, moved.old);
            for (name, line) in outer_names(&self.after, moved.new)
                .into_iter()
                .filter(|(name, _)| earlier.iter().any(|(old, _)| old == name))
            {
                let leads = (
                    then.of_name(moved.old.file.into(), name),
                    now.of_name(moved.new.file.into(), name),
                );
                let is_other = match &leads {
                    (Lead::Unknown, _) | (_, Lead::Unknown) => false,
                    (old, new) => old != new && !self.is_copied_along(*moved, name),
                };
                if is_other {
                    let reason = format!("`{name}` does not mean here what it meant there");
                    found.push(Obstacle {
                        old: own.to_string(),
                        new: own.to_string(),
                        file: moved.new.file,
                        line,
                        reason,
                        stops_all: leads.1 != Lead::Nothing,
                    });
                }
            }
        }
        found
    }

    /// Whether the new file has its own of what a name meant, with the same text, as modules have their loggers.
    fn is_copied_along(&self, moved: Move, name: &str) -> bool {
        let digest = |semantics: &Semantics<'_>, file: FileId| {
            let named = semantics
                .value_of_lookup(semantics.names.lookup_inside(file.into(), name))
                .definition();
            named.map(|symbol| symbol.definition(semantics).digest)
        };
        digest(&self.before, moved.old.file)
            .is_some_and(|old| Some(old) == digest(&self.after, moved.new.file))
    }
}

/// The names that a definition takes from its module, each with the first line that has it.
pub fn outer_names<'a>(semantics: &Semantics<'a>, symbol: Symbol) -> Vec<(&'a str, u32)> {
    let (symbols, definition) = semantics.definition(symbol);
    let inside = symbols
        .references
        .iter()
        .filter(|reference| (definition.line..=definition.last_line).contains(&reference.at.line));
    let mut names = Vec::from_iter(inside.filter_map(|reference| {
        let (name, scope) = match &reference.referent {
            Referent::Free(name, scope) => (name, *scope),
            Referent::Bound(id) => (
                &symbols.bindings[id.0 as usize].name,
                symbols.bindings[id.0 as usize].scope,
            ),
        };
        (scope == ScopeId::FILE).then_some((name.as_str(), reference.at.line))
    }));
    names.sort_unstable();
    names.dedup_by_key(|(name, _)| *name);
    names
}
