//! The repairs that only Python needs: a module is a name of its package, and a plain import is used by its whole path.

use crate::base::path;
use crate::base::splice::Splice;
use crate::change::Change;
use crate::fix::Repairs;
use crate::fix::draft::Draft;
use crate::fix::moved_files::is_lost;
use crate::fix::renames::Successor;
use crate::fix::renames::agreed;
use crate::languages::checker::is_among;
use crate::languages::rewriting::Statement;
use crate::languages::support;
use crate::model::code::RuleCode;
use crate::model::facts::Import;
use crate::model::index::Expression;
use crate::model::index::scopes::Binding;
use crate::model::index::scopes::Referent;
use crate::model::index::{ExpressionId, Kind};
use crate::model::view::FileId;
use crate::resolve::Part;
use crate::semantic::Lookup;
use crate::semantic::Value;
use crate::semantic::{Semantics, Symbol};
use crate::syntax::tree::Node;

pub struct Mender;

impl Repairs for Mender {
    fn follow_moves(&self, draft: &Draft<'_, '_>) {
        crate::fix::moved_files::repair(draft);
        submodules(draft);
        attributes(draft);
    }

    /// A module may be named as an attribute, or in a string, where no import leads to it.
    fn concerned_by(&self, change: &Change<'_>, (old, _): (FileId, FileId)) -> Vec<FileId> {
        let name = path::file_name(super::SUPPORT.spelling.location(change.before.path(old)));
        change
            .after
            .facts
            .mentioning(crate::model::language::Language::Python, name)
    }

    /// `import shop.tax` binds `shop`, and is used by its whole path.
    fn beside_specifier(
        &self,
        draft: &Draft<'_, '_>,
        import: &Import,
        specifier: &str,
        _: (FileId, FileId),
    ) -> Option<Vec<Splice>> {
        let (written, at) = (import.specifier.as_str(), draft.specifier_at(import)?);
        let plain: Vec<_> = draft
            .statements
            .iter()
            .flat_map(|statement| &statement.items)
            .filter(|item| !item.is_named && item.alias.is_none())
            .collect();
        let Some(item) = plain.iter().find(|item| item.name.span().start == at) else {
            return Some(Vec::new());
        };
        let is_plain = |binding: &Binding| {
            plain
                .iter()
                .any(|item| item.name.span().start == draft.offset(binding.at))
        };
        let [root, new_root] =
            [written, specifier].map(|path| path.split('.').next().unwrap_or(path));
        if root != new_root
            && draft
                .named(new_root)
                .is_some_and(|named| !named.bindings.iter().all(|binding| is_plain(binding)))
        {
            return (root == written)
                .then(|| vec![Splice::insert(item.name.span().end, format!(" as {root}"))]);
        }
        let users = draft
            .named(root)
            .into_iter()
            .flat_map(|named| &named.references);
        let users = users.filter(|user| matches!(user.referent, Referent::Bound(id) if is_plain(&draft.symbols.bindings[id.0 as usize])));
        let uses = users
            .map(|user| draft.offset(user.at))
            .filter(|at| draft.has_at(*at, written));
        Some(
            uses.map(|at| Splice::new(at..at + written.len(), specifier))
                .collect(),
        )
    }

    fn has_live_imports(&self) -> bool {
        false
    }

    fn bare_import(&self, draft: &Draft<'_, '_>, statement: &Statement<'_>) -> Option<String> {
        let module = statement.module?.text();
        let inner = module.trim_start_matches('.');
        let (line, bound) = match (module.len() > inner.len(), inner.rsplit_once('.')) {
            (false, _) => (format!("import {module}"), inner.split('.').next()?),
            (true, Some((_, last))) => (
                format!(
                    "from {} import {last}",
                    &module[..module.len() - last.len() - 1]
                ),
                last,
            ),
            (true, None) => (
                format!(
                    "from {} import {inner}",
                    &module[..module.len() - inner.len()]
                ),
                inner,
            ),
        };
        (!bound.is_empty() && draft.named(bound).is_none()).then(|| line + "  # noqa: F401")
    }

    fn is_inert(&self, name: &str) -> bool {
        is_inert(name)
    }

    fn is_registered_by_base(&self, semantics: &Semantics<'_>, class: Symbol) -> bool {
        if class.kind(semantics) != Kind::Class {
            return false;
        }
        let lineage = semantics.lineage(class);
        let is_plain = |place: &Option<(FileId, ExpressionId)>| {
            place
                .and_then(|(file, base)| semantics.foreign_name(file, base))
                .is_some_and(|name| is_inert(&name))
        };
        let has_metaclass = |base: &Symbol| {
            !semantics
                .foreign_decorators(*base)
                .into_iter()
                .all(|(name, _)| name.is_some_and(|name| is_inert(&name)))
        };
        !lineage.foreign_places.iter().all(is_plain)
            || lineage.types[1..]
                .iter()
                .any(|base| base.declares(semantics, "__init_subclass__") || has_metaclass(base))
    }

    fn is_called_by_language(&self, name: &str) -> bool {
        name.starts_with("__") && name.ends_with("__")
    }

    fn is_structural(&self, semantics: &Semantics<'_>, holder: Symbol) -> bool {
        let mut bases = holder
            .definition(semantics)
            .bases
            .iter()
            .filter_map(|base| semantics.foreign_name(holder.file, *base));
        bases.any(|name| name.ends_with(".Protocol"))
    }

    fn can_spell(&self, _: &Draft<'_, '_>, word: Node<'_>, new: &str) -> bool {
        !is_mangled(new) || !word.lineage().any(|node| node.kind() == "class_definition")
    }

    fn can_reach(&self, draft: &Draft<'_, '_>, line: u32, successor: Successor<'_>) -> bool {
        !is_mangled(successor.name)
            || draft.class_around(line) == successor.is_member.then_some(successor.home)
    }

    fn names_code(&self, draft: &Draft<'_, '_>, offset: usize, is_module: bool) -> bool {
        super::string_places::names_code(draft, offset, is_module)
    }
}

/// Inside a class, such a name gets the class's name before it.
fn is_mangled(name: &str) -> bool {
    name.starts_with("__") && !name.ends_with("__")
}

fn is_inert(name: &str) -> bool {
    const MODULES: &str = "abc collections contextlib dataclasses datetime decimal enum fractions functools itertools math operator os.path pathlib re \
        string textwrap typing typing_extensions";
    match name.rsplit_once('.') {
        Some((module, own)) => {
            (is_among(MODULES, module) || is_among(MODULES, name.split('.').next().unwrap_or(name)))
                && own != "singledispatch"
                || is_among("logging.getLogger os.environ.get os.getenv", name)
        }
        None => !is_among(
            "__import__ breakpoint delattr eval exec exit input open print quit setattr",
            name,
        ),
    }
}

/// `from shop import tax`, where `tax` is a module.
fn submodules(draft: &Draft<'_, '_>) {
    let after = draft.bench.change.after;
    for taken in draft.taken() {
        let (import, old) = (
            &draft.imports[taken.import as usize],
            taken.item.name.text(),
        );
        let references = after.resolution.references_of(draft.file, taken.import);
        let is_found = references.iter().any(|it| {
            it.part == Part::Submodule(taken.selector)
                || (matches!(it.part, Part::Name(at, _) if at == taken.selector)
                    && !is_lost(it.outcome))
        });
        let dot = if import.specifier.ends_with('.') {
            ""
        } else {
            "."
        };
        let Some((specifier, ..)) = (!is_found)
            .then(|| {
                draft
                    .bench
                    .followed(draft.file, &format!("{}{dot}{old}", import.specifier))
            })
            .flatten()
        else {
            continue;
        };
        let Some((package, new)) = specifier.rfind('.').map(|at| specifier.split_at(at + 1)) else {
            continue;
        };
        let package = Some(package.trim_end_matches('.'))
            .filter(|it| !it.is_empty())
            .unwrap_or(package);
        let splices = if package == import.specifier {
            Some(draft.retake(taken, new))
        } else {
            let text = if new == taken.item.local() {
                new.to_owned()
            } else {
                format!("{new} as {}", taken.item.local())
            };
            draft.relocate(taken.statement, &[(taken.item, text)], Some(package))
        };
        draft.add(RuleCode::BrokenImport, old, splices.unwrap_or_default());
    }
}

/// `shop.tax.rate`, where `tax` is a module that has another name in the same package.
fn attributes(draft: &Draft<'_, '_>) {
    let (bench, spelling) = (draft.bench, &support(draft.language).spelling);
    let after = bench.change.after;
    for used in draft.symbols.uses() {
        let renamed = || {
            let Expression::Member(base, old, _) = draft.symbols.expression(used.expression) else {
                return None;
            };
            let (old, holder) = (
                draft.symbols.text(old),
                bench.after.resolve(draft.file, base),
            );
            let Value::Module(package) = holder.value else {
                return None;
            };
            let folder = spelling.location(after.path(package.file));
            let former = agreed(
                bench
                    .moves
                    .by_place
                    .get(path::child(folder, old).as_str())?
                    .iter()
                    .copied(),
            )?;
            let new = path::below(
                spelling.location(after.path(*bench.moves.all.get(&former)?)),
                folder,
            )
            .filter(|it| !it.contains('/'))?;
            let end = draft.syntax.lines.start(used.line) + used.end as usize;
            let is_gone = holder.is_sure
                && !matches!(bench.after.names.lookup(package, old), Lookup::Found(_));
            let start = end
                .checked_sub(old.len())
                .filter(|it| is_gone && draft.has_at(*it, old))?;
            Some((old, Splice::new(start..end, new)))
        };
        if let Some((old, splice)) = renamed() {
            draft.add(RuleCode::MissingName, old, [splice]);
        }
    }
}
