//! Finds where a file writes a specifier, and writes new ones as that file would.

use crate::model::index::scopes::ScopeId;
use rustc_hash::FxHashMap;

use super::Bench;
use super::draft::Draft;
use super::renames::agreed;
use crate::analysis::State;
use crate::base::path;
use crate::base::splice::Splice;
use crate::base::text::unraw;
use crate::languages::rewriting::{Item, NewImport, Statement, Taking};
use crate::languages::support;
use crate::model::facts::{Form, Import};
use crate::model::view::FileId;
use crate::resolve::{Outcome, Part};
use crate::syntax::tree::Node;

/// A qualified path or one leaf of a `use`, with the imports that may stand for it.
pub struct WrittenPath<'d> {
    pub segments: Vec<Node<'d>>,
    pub imports: Vec<u32>,
    pub item: Option<(&'d Statement<'d>, Item<'d>)>,
}

/// Each specifier by which a file names another, with that other file.
pub fn spellings<'s>(
    state: &'s State<'_>,
    file: FileId,
) -> impl Iterator<Item = (&'s Import, String, FileId)> {
    state.references(file).iter().filter_map(move |reference| {
        let (import, Outcome::Edge(target, _)) =
            (state.import(file, reference.import)?, reference.outcome)
        else {
            return None;
        };
        let specifier = match reference.part {
            Part::Segments { to_file, .. } => import
                .segments()
                .take(to_file.into())
                .collect::<Vec<_>>()
                .join("::"),
            Part::Submodule(_) => state.specifier(file, reference),
            Part::Whole | Part::Opened | Part::Name(..) => import.specifier.to_string(),
        };
        let is_plain = matches!(
            import.form,
            Form::Declaration | Form::ReExport | Form::Require
        ) && !specifier.is_empty();
        (is_plain && state.language(target) == state.language(file))
            .then_some((import, specifier, target))
    })
}

impl Bench<'_> {
    /// How a file, or one beside it, would name a file of another package, going by how it names the others.
    pub fn by_package_name(&self, own: FileId, target: FileId) -> Option<String> {
        let (after, spelling) = (
            self.change.after,
            &support(self.change.after.language(own)?).spelling,
        );
        let neighbours = [own]
            .into_iter()
            .chain(after.view.children(path::parent(after.path(own))));
        let models = neighbours
            .flat_map(|file| spellings(after, file))
            .filter(|(_, _, model)| !after.workspace().is_fenced_off(*model, target));
        let mut respelled = models.filter_map(|(_, specifier, model)| {
            spelling.respell(
                after.path(own),
                &specifier,
                after.path(model),
                after.path(target),
            )
        });
        respelled.find(|specifier| !specifier.starts_with('.'))
    }
}

impl<'d, 'a> Draft<'d, 'a> {
    /// The offset at which an import's specifier is written.
    pub fn specifier_at(&self, import: &Import) -> Option<usize> {
        let (lines, specifier) = (
            self.syntax
                .lines
                .span(self.text, import.line, import.last_line),
            import.specifier.as_str(),
        );
        let offsets = self
            .text
            .get(lines.clone())?
            .match_indices(specifier)
            .map(|(at, _)| lines.start + at);
        let is_quoted = |at: &usize| {
            self.text[..*at].ends_with(['"', '\'', '`', '('])
                && self.text[at + specifier.len()..].starts_with(['"', '\'', '`', '?', '#', ')'])
        };
        let own = self
            .statements
            .iter()
            .filter(|it| it.node.line() == import.line);
        let mut bare = own.flat_map(|it| {
            it.module
                .into_iter()
                .chain(it.items.iter().filter(|it| !it.is_named).map(|it| it.name))
        });
        bare.find(|it| it.text() == specifier)
            .map(|it| it.span().start)
            .or_else(|| offsets.into_iter().find(is_quoted))
    }

    /// The paths that have a segment that is wanted.
    pub fn paths(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<WrittenPath<'d>> {
        let mut imports = FxHashMap::<_, Vec<_>>::default();
        for (index, import) in (0..).zip(self.imports) {
            imports
                .entry(import.specifier.trim_start_matches("::"))
                .or_default()
                .push((index, import));
        }
        let items = self.statements.iter().flat_map(|statement| {
            statement
                .items
                .iter()
                .map(move |it| (it.node.index, (statement, *it)))
        });
        let items: FxHashMap<_, _> = items.collect();
        let written = |(segments, leaf): (Vec<Node<'d>>, Option<Node<'d>>)| {
            let words: Vec<_> = segments
                .iter()
                .map(|it| unraw(it.text().trim_start_matches('$')))
                .collect();
            let alike = imports.get(
                words
                    .iter()
                    .any(|it| is_wanted(it))
                    .then(|| words.join("::"))?
                    .as_str(),
            )?;
            let item = leaf.and_then(|it| items.get(&it.index).copied());
            let is_own = |it: &Import| match item {
                Some((statement, _)) => {
                    it.form != Form::Path
                        && (statement.node.line()..=statement.node.last_line()).contains(&it.line)
                }
                None => it.form != Form::Module,
            };
            Some(WrittenPath {
                segments,
                imports: alike
                    .iter()
                    .filter(|(_, it)| is_own(it))
                    .map(|(index, _)| *index)
                    .collect(),
                item,
            })
        };
        (self.rewriting.paths)(self.syntax, self.statements)
            .into_iter()
            .filter_map(written)
            .collect()
    }

    /// How this file would name another: as it does, as others do, or by the plainest way.
    pub fn specifier_of(&self, target: FileId) -> Option<String> {
        let after = self.bench.change.after;
        (self.rewriting.loadable)(
            after.view,
            self.path(),
            self.likeliest_specifier(target)?,
            after.path(target),
        )
    }

    fn likeliest_specifier(&self, target: FileId) -> Option<String> {
        let (after, spelling) = (self.bench.change.after, &support(self.language).spelling);
        let (own, goal) = (self.path(), after.path(target));
        let is_target = |it: FileId| after.node_of(it) == after.node_of(target);
        let is_relative =
            |it: &str| it.starts_with('.') || it.starts_with("super") || it.starts_with("self");
        let shared = |it: FileId| {
            path::ancestors(path::parent(goal))
                .find(|above| path::is_within(after.path(it), above))
                .map_or(0, str::len)
        };
        let of_others = |is_outside: bool| {
            let users = after
                .graph
                .edges_into(after.node_of(target))
                .flat_map(|it| after.members(it.from));
            let users = users
                .filter(move |it| after.workspace().is_fenced_off(*it, target) == is_outside)
                .flat_map(|it| spellings(after, it));
            users
                .filter(|(_, specifier, it)| is_target(*it) && !is_relative(specifier))
                .map(|(_, specifier, _)| specifier)
        };
        if let Some((_, specifier, _)) = spellings(after, self.file)
            .find(|(import, _, it)| is_target(*it) && import.scope == ScopeId::FILE)
        {
            return Some(specifier);
        } else if after.workspace().is_fenced_off(self.file, target) {
            return agreed(of_others(true))
                .or_else(|| self.bench.by_package_name(self.file, target));
        } else if let Some(specifier) = super::repairs(self.language).fixed_specifier(own, goal) {
            return Some(specifier);
        }
        let beside = || {
            after
                .view
                .children(path::parent(own))
                .flat_map(|it| spellings(after, it))
        };
        let models: Vec<_> = Some(Vec::from_iter(spellings(after, self.file)))
            .filter(|it| !it.is_empty())
            .unwrap_or_else(|| beside().collect());
        let models = models.iter().filter(|(_, _, it)| {
            !after.workspace().is_fenced_off(self.file, *it)
                && after.language(*it) == Some(self.language)
        });
        let nearest = models.max_by_key(|(_, _, it)| shared(*it));
        let by_model = nearest
            .and_then(|(_, specifier, it)| spelling.respell(own, specifier, after.path(*it), goal));
        by_model
            .or_else(|| of_others(false).next())
            .or_else(|| (self.rewriting.plain_specifier)(after.view, own, goal))
    }

    /// Takes some items of a statement from another module, or drops them if there is none.
    pub fn relocate(
        &self,
        statement: &Statement<'_>,
        items: &[(Item<'_>, String)],
        module: Option<&str>,
    ) -> Option<Vec<Splice>> {
        let removal = || statement.without(|it| items.iter().any(|(own, _)| own.node == it.node));
        let Some(module) = module else {
            return removal();
        };
        let import = NewImport {
            module,
            items: items.iter().map(|(_, text)| text.clone()).collect(),
            taking: Taking::Like(statement),
            sample: None,
        };
        let is_whole = items.len() == statement.items.len();
        if let Some(written) = statement
            .module
            .filter(|_| is_whole && items.iter().all(|(it, text)| it.node.text() == text))
            && (import.joining(self.statements, statement.head()).is_none() || removal().is_none())
        {
            let quote = usize::from(written.text().starts_with(['"', '\'']));
            return Some(vec![Splice::new(
                written.span().start + quote..written.span().end - quote,
                module,
            )]);
        }
        let (mut splices, addition) = (
            removal().filter(|_| !statement.has_attribute())?,
            (self.rewriting.add)(self.syntax, &import),
        );
        match splices
            .iter_mut()
            .find(|it| is_whole && it.span.contains(&addition.span.start))
        {
            Some(line) => line.text = format!("{}\n", addition.text.trim_start_matches('\n')),
            None => splices.push(addition),
        }
        Some(splices)
    }
}
