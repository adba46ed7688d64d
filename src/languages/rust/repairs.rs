//! The repairs that only Rust needs: a module is declared in its parent, and a path is read through that tree.

use super::rewrite::raw;
use crate::analysis::State;
use crate::base::path;
use crate::base::splice::{self, Splice};
use crate::fix::draft::Draft;
use crate::fix::renames::{agreed, sense_of};
use crate::fix::specifiers::WrittenPath;
use crate::languages::rewriting::{line_after, lines_with_leading};
use crate::model::code::RuleCode;
use crate::model::facts::Form;
use crate::model::index::scopes::Referent;
use crate::model::view::FileId;
use crate::resolve::{Outcome, Part};
use crate::semantic::{Semantics, Symbol};
use crate::syntax::parse::parse;
use crate::syntax::tree::Node;

fn place<'s>(state: &State<'s>, file: FileId) -> &'s str {
    super::SUPPORT.spelling.location(state.path(file))
}

/// The files that may hold the module of a place.
fn holders(state: &State<'_>, place: &str) -> Vec<FileId> {
    let inside = ["mod.rs", "lib.rs", "main.rs"].map(|it| path::child(place, it));
    [format!("{place}.rs")]
        .iter()
        .chain(&inside)
        .filter_map(|it| state.view.find(it))
        .collect()
}

/// The file that should declare a module, by its place.
fn parent_of(state: &State<'_>, file: FileId) -> Option<FileId> {
    holders(state, path::parent(place(state, file)))
        .first()
        .copied()
}

/// The files that declare a module, each with the line.
fn declarers(state: &State<'_>, module: FileId) -> Vec<(FileId, u32)> {
    let lines = |file: FileId| {
        let own = state
            .references(file)
            .iter()
            .filter(move |it| matches!(it.outcome, Outcome::Edge(target, _) if target == module));
        own.filter_map(move |it| {
            state
                .import(file, it.import)
                .filter(|it| it.form == Form::Module)
                .map(|it| (file, it.line))
        })
    };
    state
        .graph
        .edges_into(module)
        .flat_map(|it| lines(it.from))
        .collect()
}

pub struct Mender;

impl crate::fix::Repairs for Mender {
    fn follow_moves(&self, draft: &Draft<'_, '_>) {
        follow_moves(draft);
    }

    fn concerned_by(
        &self,
        change: &crate::change::Change<'_>,
        (_, new): (FileId, FileId),
    ) -> Vec<FileId> {
        Vec::from_iter(parent_of(change.after, new))
    }

    fn has_overrides(&self) -> bool {
        false
    }

    fn is_structural(&self, _: &Semantics<'_>, _: Symbol) -> bool {
        false
    }

    fn is_called_by_language(&self, name: &str) -> bool {
        name == "main"
    }

    /// A path from the crate's root holds in every module.
    fn fixed_specifier(&self, importer: &str, target: &str) -> Option<String> {
        super::SUPPORT
            .spelling
            .respell(importer, ".", target, target)
    }
}

fn follow_moves(draft: &Draft<'_, '_>) {
    declarations(draft);
    adoptions(draft);
    let change = draft.bench.change;
    let names: Vec<_> = draft
        .bench
        .moves
        .all
        .keys()
        .map(|it| path::file_name(place(change.before, *it)))
        .collect();
    let has_moved = change.old_file(draft.file) != Some(draft.file);
    for path in draft.paths(|it| names.contains(&it) || (has_moved && it == "super")) {
        follow(draft, &path);
    }
}

/// The file that a file's import of some text led to before, and how many of its segments did.
fn former(
    draft: &Draft<'_, '_>,
    form: impl Fn(Form) -> bool,
    specifier: &str,
) -> Option<(FileId, usize)> {
    let (before, old) = (
        draft.bench.change.before,
        draft.bench.change.old_file(draft.file)?,
    );
    let alike = before.references(old).iter().filter(|it| {
        before
            .import(old, it.import)
            .is_some_and(|it| it.specifier == specifier && form(it.form))
    });
    agreed(alike.filter_map(|it| match (it.outcome, it.part) {
        (Outcome::Edge(target, _), Part::Segments { to_file, .. }) => {
            Some((target, to_file.into()))
        }
        (Outcome::Edge(target, _), _) => Some((target, 0)),
        _ => None,
    }))
}

/// Renames a `mod` line, or removes it where another parent is to have it.
fn declarations(draft: &Draft<'_, '_>) {
    let (change, after) = (draft.bench.change, draft.bench.change.after);
    for (index, import) in (0..)
        .zip(draft.imports)
        .filter(|(_, it)| it.form == Form::Module)
    {
        let is_found = after
            .resolution
            .references_of(draft.file, index)
            .iter()
            .any(|it| it.outcome.gap().is_none());
        let repair = || {
            let (old, _) =
                former(draft, |it| it == Form::Module, &import.specifier).filter(|_| !is_found)?;
            let new = *draft.bench.moves.all.get(&old)?;
            let lines = draft
                .syntax
                .lines
                .span(draft.text, import.line, import.line);
            let word = draft
                .syntax
                .root()
                .leaves()
                .find(|it| lines.contains(&it.span().start) && it.text() == import.specifier)?;
            let name = &raw(path::file_name(place(after, new)))?;
            let has_same_parent = path::parent(place(change.before, old))
                == path::parent(place(after, new))
                || parent_of(after, new) == Some(draft.file);
            match declarers(after, new).is_empty() {
                true if has_same_parent => {
                    let users = draft.named(word.text()).into_iter().flat_map(|it| &it.references).filter(|it| matches!(it.referent, Referent::Bound(id) if draft.symbols.bindings[id.0 as usize].at == word.position()));
                    let uses = users.filter_map(|it| {
                        draft.rename(draft.offset(it.at), word.text(), name, sense_of(it.marks))
                    });
                    Some(uses.chain([Splice::new(word.span(), name)]).collect())
                }
                true => None,
                false => Some(vec![Splice::new(
                    lines_with_leading(word.parent())
                        .filter(|_| word.parent().kind() == "mod_item")?,
                    "",
                )]),
            }
        };
        draft.add(
            RuleCode::BrokenImport,
            &import.specifier,
            repair().unwrap_or_default(),
        );
    }
}

/// Declares the modules that came here from another parent, as that one did.
fn adoptions(draft: &Draft<'_, '_>) {
    let (change, before, after) = (
        draft.bench.change,
        draft.bench.change.before,
        draft.bench.change.after,
    );
    let mut moves = Vec::from_iter(&draft.bench.moves.all);
    moves.sort_unstable();
    for (old, new) in moves.into_iter().filter(|(_, new)| {
        after.language(**new) == Some(draft.language) && parent_of(after, **new) == Some(draft.file)
    }) {
        let adoption = || {
            let [(declarer, line)] = declarers(before, *old)[..] else {
                return None;
            };
            if !declarers(after, *new).is_empty() || change.new_file(declarer) == Some(draft.file) {
                return None;
            }
            let text = before.view.read(declarer)?;
            let syntax = parse(&text, draft.syntax.grammar).ok()?;
            let item = syntax
                .nodes_of(&["mod_item"])
                .find(|it| it.last_line() == line && it.parent().index == 0)?;
            // Its old users are no longer its parent's descendants.
            let opening = Some(Splice::insert(item.span().start, "pub(crate) "))
                .filter(|_| item.part("visibility_modifier").is_none());
            let splices: Vec<_> = opening
                .into_iter()
                .chain([Splice::new(
                    item.field("name")?.span(),
                    raw(path::file_name(place(after, *new)))?,
                )])
                .collect();
            let declaration = splice::apply(&text, lines_with_leading(item)?, &splices);
            let siblings = draft
                .syntax
                .nodes_of(&["mod_item"])
                .filter(|it| it.parent().index == 0 && it.field("body").is_none());
            let first = draft
                .syntax
                .statements()
                .find(|it| !it.text().starts_with("//!") && it.kind() != "inner_attribute_item");
            Some(match (siblings.last(), first) {
                (Some(last), _) => line_after(last, declaration.trim_end()),
                (None, Some(first)) => Splice::insert(
                    first.span().start,
                    format!("{}\n\n", declaration.trim_end()),
                ),
                (None, None) => Splice::insert(draft.text.len(), declaration),
            })
        };
        draft.add(
            RuleCode::BrokenImport,
            path::file_name(place(before, *old)),
            adoption(),
        );
    }
}

/// The segments that lead to the same module now.
fn respelled(draft: &Draft<'_, '_>, written: &[&str], old: FileId) -> Option<Vec<String>> {
    let (change, spelling) = (draft.bench.change, &super::SUPPORT.spelling);
    let (new, own) = (change.new_file(old)?, change.old_file(draft.file)?);
    let (from, to) = (place(change.before, old), place(change.after, new));
    let has_new_parent =
        path::parent(place(change.before, own)) != path::parent(place(change.after, draft.file));
    // A path that starts at a name which the file imports follows that import.
    let is_imported = draft
        .imports
        .iter()
        .chain(change.before.facts.imports(own))
        .any(|it| it.form != Form::Path && it.selectors.iter().any(|it| it.local() == written[0]));
    let renamed = || {
        let mut parts = from.rsplit('/').zip(to.rsplit('/'));
        let mut segments: Vec<_> = written
            .iter()
            .rev()
            .map(|it| {
                parts
                    .next()
                    .filter(|(old, _)| old == it)
                    .map_or(*it, |(_, new)| new)
                    .to_owned()
            })
            .collect();
        segments.reverse();
        segments
    };
    let is_in_place = from.split('/').count() == to.split('/').count() && {
        let parents = path::ancestors(from).zip(path::ancestors(to));
        parents
            .into_iter()
            .skip(1)
            .all(|(from, to)| from == to || holders(change.after, from).is_empty())
    };
    let segments = |text: String| text.split("::").map(String::from).collect();
    match written[0] {
        "super" if has_new_parent && (!is_in_place || from == to) => spelling
            .respell(
                draft.path(),
                ".",
                change.after.path(new),
                change.after.path(new),
            )
            .map(segments),
        _ if from == to => None,
        _ if is_imported => Some(
            [written[0].to_owned()]
                .into_iter()
                .chain(renamed().into_iter().skip(1))
                .collect(),
        ),
        _ if is_in_place => Some(renamed()),
        _ => spelling
            .respell(
                draft.path(),
                &written.join("::"),
                change.before.path(old),
                change.after.path(new),
            )
            .map(segments),
    }
}

fn follow(draft: &Draft<'_, '_>, path: &WrittenPath<'_>) -> Option<()> {
    let (change, import) = (
        draft.bench.change,
        &draft.imports[*path.imports.first()? as usize],
    );
    let (old, count) = former(draft, |it| it != Form::Module, &import.specifier)?;
    let new = change.new_file(old)?;
    let leads_there = |it: &u32| {
        change
            .after
            .resolution
            .references_of(draft.file, *it)
            .iter()
            .any(|it| matches!(it.outcome, Outcome::Edge(own, _) if own == new))
    };
    // The module's own line comes first.
    if path.imports.iter().any(leads_there)
        || (old != new && declarers(change.after, new).is_empty())
    {
        return None;
    }
    let words = path.segments.get(..count).filter(|it| !it.is_empty())?;
    let written: Vec<_> = words
        .iter()
        .map(|it| it.text().trim_start_matches('$'))
        .collect();
    let wanted = respelled(draft, &written, old)?
        .iter()
        .map(|segment| raw(segment))
        .collect::<Option<Vec<_>>>()?;
    let (last, name) = (words[count - 1], wanted.last()?);
    let binds_it = path.item.is_some_and(|(_, it)| {
        it.alias.is_none()
            && count == path.segments.len()
            && it.node.text() != "*"
            && !it.node.text().ends_with("::*")
    });
    let mut splices = in_place(draft, words, &written, &wanted, place(change.before, old))
        .or_else(|| {
            let (statement, item) = path.item?;
            let rest = path.segments[count..].iter().map(|it| it.text());
            let mut whole: Vec<_> = wanted.iter().map(String::as_str).chain(rest).collect();
            whole.extend(item.node.text().ends_with('*').then_some("*"));
            let (leaf, module) = whole.split_last()?;
            let text = item
                .alias
                .map_or((*leaf).to_owned(), |it| format!("{leaf} as {}", it.text()));
            draft.relocate(statement, &[(item, text)], Some(&module.join("::")))
        })?;
    if binds_it && last.text() != name {
        // Its users are paths that start at the name, in any scope below the import.
        let block = path.item?.0.node.parent().span();
        let users = draft
            .paths(|it| it == last.text())
            .into_iter()
            .map(|it| it.segments[0]);
        splices.extend(
            users
                .filter(|it| {
                    *it != last && it.text() == last.text() && block.contains(&it.span().start)
                })
                .map(|it| Splice::new(it.span(), name)),
        );
    }
    draft.add(RuleCode::BrokenImport, last.text(), splices);
    Some(())
}

/// Rewrites the segments where they stand, unless some of those that differ also lead other leaves of a `use`.
fn in_place(
    draft: &Draft<'_, '_>,
    words: &[Node<'_>],
    written: &[&str],
    wanted: &[String],
    old_place: &str,
) -> Option<Vec<Splice>> {
    let first = written
        .iter()
        .zip(wanted)
        .take_while(|(old, new)| old == new)
        .count()
        .min(written.len().min(wanted.len()) - 1);
    // A module that moved with its parent is still that one's child.
    let parents = path::ancestors(old_place)
        .skip(1)
        .take_while(|it| holders(draft.bench.change.after, it).is_empty());
    let kept = written[first + 1..]
        .iter()
        .rev()
        .zip(wanted[first + 1..].iter().rev())
        .zip(parents)
        .take_while(|((old, new), _)| old == new)
        .count();
    let (start, end) = (
        words[first].span().end - written[first].len(),
        words[words.len() - 1 - kept].span().end,
    );
    (!draft.text[start..end].contains('{')).then(|| {
        vec![Splice::new(
            start..end,
            wanted[first..wanted.len() - kept].join("::"),
        )]
    })
}
