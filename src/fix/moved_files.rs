//! Points the imports of a moved file, and those in it, at where their targets are now.

use rustc_hash::FxHashMap;

use super::Bench;
use super::draft::Draft;
use super::renames::agreed;
use super::specifiers::spellings;
use crate::analysis::State;
use crate::base::splice::Splice;
use crate::change::Change;
use crate::change::definitions::Succession;
use crate::languages::support;
use crate::model::code::RuleCode;
use crate::model::facts::{Form, Import};
use crate::model::view::FileId;
use crate::resolve::{Outcome, Part};
use crate::semantic::{Lookup, Route, Target};

/// The files that moved.
pub struct Moves<'a> {
    /// From each old file to the new one.
    pub all: FxHashMap<FileId, FileId>,
    /// The old files by their places as modules, and by the specifiers that named them from anywhere.
    pub by_place: FxHashMap<&'a str, Vec<FileId>>,
    by_specifier: FxHashMap<String, Vec<FileId>>,
}

impl<'a> Moves<'a> {
    pub fn of(change: &Change<'a>, succession: &Succession) -> Self {
        let before = change.before;
        let gone = change
            .files
            .iter()
            .copied()
            .filter(|it| !change.after.view.has(*it) && !succession.likely_files.contains(it));
        let all: FxHashMap<_, _> = gone
            .filter_map(|old| Some((old, change.new_file(old)?)))
            .collect();
        let (mut by_place, mut by_specifier) = (
            FxHashMap::<_, Vec<_>>::default(),
            FxHashMap::<_, Vec<_>>::default(),
        );
        let mut users = Vec::new();
        for (old, language) in all
            .keys()
            .filter_map(|it| Some((*it, before.language(*it)?)))
        {
            by_place
                .entry(support(language).spelling.location(before.path(old)))
                .or_default()
                .push(before.node_of(old));
            users.extend(
                before
                    .graph
                    .edges_into(before.node_of(old))
                    .flat_map(|it| before.members(it.from)),
            );
        }
        users.sort_unstable();
        users.dedup();
        for (_, specifier, target) in users.into_iter().flat_map(|it| spellings(before, it)) {
            if all.contains_key(&target) && !specifier.starts_with('.') {
                by_specifier.entry(specifier).or_default().push(target);
            }
        }
        Self {
            all,
            by_place,
            by_specifier,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// The files that may have to follow.
    pub fn concerned(&self, change: &Change<'_>) -> Vec<FileId> {
        let before = change.before;
        if self.is_empty() {
            return Vec::new();
        }
        let mut files = change.touched().to_vec();
        for (old, new) in &self.all {
            files.extend(
                before.language(*old).into_iter().flat_map(|language| {
                    super::repairs(language).concerned_by(change, (*old, *new))
                }),
            );
        }
        files
    }
}

pub fn is_lost(outcome: Outcome) -> bool {
    outcome.gap().is_some() || matches!(outcome, Outcome::Presumed(_))
}

/// Where the whole of a specifier, or one name that is taken from it, leads a file.
fn target_of(state: &State<'_>, file: FileId, specifier: &str) -> Option<FileId> {
    let own = state.references(file).iter().filter(|it| match it.part {
        Part::Submodule(_) => state.specifier(file, it) == specifier,
        _ => state.site(file, it.import).specifier == specifier,
    });
    agreed(own.filter_map(|it| match (it.outcome, it.part) {
        (_, Part::Name(_, package)) => Some(package),
        (Outcome::Edge(target, _) | Outcome::Implicit(target), _) => Some(target),
        _ => None,
    }))
}

impl Bench<'_> {
    /// The file that a specifier meant before the change, though the file may not have had it then.
    fn former(&self, file: FileId, specifier: &str) -> Option<FileId> {
        let (change, moves, spelling) = (
            self.change,
            &self.moves,
            &support(self.change.after.language(file)?).spelling,
        );
        let old = change.old_file(file);
        if old.is_some_and(|it| {
            change
                .before
                .facts
                .imports(it)
                .iter()
                .any(|it| it.specifier == specifier)
        }) || !specifier.starts_with('.')
        {
            let by_others = || agreed(moves.by_specifier.get(specifier)?.iter().copied());
            return old
                .and_then(|it| target_of(change.before, it, specifier))
                .or_else(by_others);
        }
        let by_place = || {
            let place = (spelling.place)(change.after.path(file), specifier)?;
            let found = moves
                .by_place
                .get(place.as_str())
                .or_else(|| moves.by_place.get(spelling.location(&place)))?;
            agreed(found.iter().copied())
        };
        old.and_then(|it| target_of(change.before, it, specifier))
            .or_else(by_place)
    }

    /// The specifier that leads to the same module now, and that module's old and new file.
    pub fn followed(&self, file: FileId, specifier: &str) -> Option<(String, FileId, FileId)> {
        let (change, old) = (self.change, self.former(file, specifier)?);
        let new = change
            .new_node(change.before.node_of(old))
            .filter(|_| !self.succession.likely_files.contains(&old))?;
        let has_moved = !change.after.view.has(old) || change.old_file(file) != Some(file);
        let (written, query) = specifier.split_at(specifier.find('?').unwrap_or(specifier.len()));
        let respelled = support(self.change.after.language(file)?)
            .spelling
            .respell(
                change.after.path(file),
                written,
                change.before.path(old),
                change.after.path(new),
            )?;
        // Another package's inner files are not for its users to import, unless this one did so already.
        let was_breaking_in = written.starts_with('.')
            && change
                .old_file(file)
                .is_some_and(|own| change.before.workspace().is_fenced_off(own, old));
        let breaks_in = respelled.starts_with('.')
            && !was_breaking_in
            && change.after.workspace().is_fenced_off(file, new);
        let respelled = if breaks_in {
            self.by_package_name(file, new)?
        } else {
            respelled
        };
        let respelled = (support(change.after.language(file)?).rewriting.loadable)(
            change.after.view,
            change.after.path(file),
            respelled,
            change.after.path(new),
        )?;
        (has_moved && respelled != written).then(|| (respelled + query, old, new))
    }
}

impl Draft<'_, '_> {
    /// Whether an import leads nowhere, or, since its file moved, to a namesake.
    fn is_astray(&self, index: u32, import: &Import) -> bool {
        let (change, names) = (self.bench.change, &self.bench.after.names);
        let references = change.after.resolution.references_of(self.file, index);
        let is_whole_lost = references
            .iter()
            .all(|it| is_lost(it.outcome) && !matches!(it.part, Part::Name(..)));
        let is_absent = |route: &Route<'_>| matches!((&route.start, &route.path[..]), (&Target::Module(module), [name]) if matches!(names.lookup(module, name), Lookup::Absent));
        let lacks = |at: u32| {
            names
                .rules(self.file)
                .route(names, self.file, index, Some(at))
                .iter()
                .any(is_absent)
        };
        let has_moved = change.old_file(self.file) != Some(self.file);
        let leads_elsewhere = || {
            let was = change
                .old_file(self.file)
                .and_then(|old| target_of(change.before, old, &import.specifier));
            let both = was
                .and_then(|was| change.new_node(change.before.node_of(was)))
                .zip(target_of(change.after, self.file, &import.specifier));
            both.is_some_and(|(meant, found)| meant != change.after.node_of(found))
        };
        is_whole_lost
            || (has_moved && (leads_elsewhere() || (0..import.selectors.len() as u32).any(lacks)))
    }
}

pub fn repair(draft: &Draft<'_, '_>) {
    for (index, import) in (0..).zip(draft.imports) {
        if !matches!(import.form, Form::Pattern | Form::Glob | Form::Computed)
            && draft.is_astray(index, import)
        {
            specifier(draft, import);
        }
    }
}

fn specifier(draft: &Draft<'_, '_>, import: &Import) -> Option<()> {
    let written = import.specifier.as_str();
    let (specifier, old, new) = draft.bench.followed(draft.file, written)?;
    let at = draft.specifier_at(import)?;
    let mut splices = vec![Splice::new(at..at + written.len(), &specifier)];
    splices.extend(super::repairs(draft.language).beside_specifier(
        draft,
        import,
        &specifier,
        (old, new),
    )?);
    let code = if import.form == Form::Implicit {
        RuleCode::StaleReference
    } else {
        RuleCode::BrokenImport
    };
    draft.add_aimed(code, written, splices, Some((specifier, new)));
    Some(())
}
