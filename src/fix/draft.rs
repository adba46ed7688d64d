//! One file that is being repaired: its syntax beside its facts, and the ways to edit it that all repairs share.

use crate::base::words::WordSearch;
use crate::syntax::hollow::parse_around;
use std::cell::{OnceCell, RefCell};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Bench, Repair};
use crate::base::splice::Splice;
use crate::base::text::{is_word_byte, word_offsets};
use crate::languages::rewriting::{Item, Rewriting, Sense, Statement, unquoted};
use crate::languages::support;
use crate::model::code::RuleCode;
use crate::model::facts::{Form, Import};
use crate::model::index::Kind;
use crate::model::index::Symbols;
use crate::model::index::scopes::{Binding, Position, Reference, Referent};
use crate::model::index::uses::Failures;
use crate::model::language::Language;
use crate::model::view::FileId;
use crate::rules::excuses::Source;
use crate::semantic::Symbol;
use crate::syntax::parse::parse;
use crate::syntax::tree::{Node, Syntax};

pub struct Draft<'d, 'a> {
    pub bench: &'d Bench<'a>,
    pub file: FileId,
    pub language: Language,
    pub text: &'d str,
    pub syntax: &'d Syntax<'d>,
    pub statements: &'d [Statement<'d>],
    pub symbols: &'a Symbols,
    pub imports: &'a [Import],
    pub rewriting: &'static Rewriting,
    names: OnceCell<FxHashMap<&'a str, Named<'a>>>,
    earlier_lines: OnceCell<FxHashSet<String>>,
    source: OnceCell<Source<'a>>,
    repairs: RefCell<Vec<Repair>>,
}

/// All that has one name in a file.
#[derive(Default)]
pub struct Named<'a> {
    pub bindings: Vec<&'a Binding>,
    pub references: Vec<&'a Reference>,
}

/// One name of an import statement, in the text and in the facts.
#[derive(Clone, Copy)]
pub struct Taken<'d> {
    pub statement: &'d Statement<'d>,
    pub item: Item<'d>,
    pub import: u32,
    pub selector: u32,
}

impl<'a> Draft<'_, 'a> {
    pub fn work(
        bench: &Bench<'a>,
        file: FileId,
        repair: impl FnOnce(&Draft<'_, 'a>),
    ) -> Vec<Repair> {
        Self::work_around(bench, file, None, repair)
    }

    /// Given words, its syntax may lack the blocks that have none of them.
    pub fn work_around(
        bench: &Bench<'a>,
        file: FileId,
        words: Option<&WordSearch>,
        repair: impl FnOnce(&Draft<'_, 'a>),
    ) -> Vec<Repair> {
        let work = |draft: &Draft<'_, 'a>| {
            repair(draft);
            draft.repairs.take()
        };
        Self::open_around(bench, file, words, work).unwrap_or_default()
    }

    /// `None` for a file that is not source.
    pub fn open<T>(
        bench: &Bench<'a>,
        file: FileId,
        work: impl FnOnce(&Draft<'_, 'a>) -> T,
    ) -> Option<T> {
        Self::open_around(bench, file, None, work)
    }

    fn open_around<T>(
        bench: &Bench<'a>,
        file: FileId,
        words: Option<&WordSearch>,
        work: impl FnOnce(&Draft<'_, 'a>) -> T,
    ) -> Option<T> {
        let after = bench.change.after;
        let dialect = after.view.class(file).dialect?;
        let (language, text, symbols) = (
            dialect.home(),
            after.view.read(file)?,
            after.facts.symbols(file)?,
        );
        let rewriting = &support(language).rewriting;
        let (code, grammar) = (rewriting.code)(&text, dialect);
        // Markup may spell a name in its own way, and the braces of a damaged file may not pair.
        let is_plain = !dialect.is_component() && !after.facts.module(file)?.is_damaged();
        let in_part = |words| {
            let tokens = bench
                .change
                .analysis
                .store
                .tokens_of(after.view, file, &text)
                .ok()?;
            parse_around(&code, &tokens, words, grammar)
        };
        let syntax = words
            .filter(|_| is_plain)
            .and_then(in_part)
            .or_else(|| parse(&code, grammar).ok())?;
        let (names, earlier_lines, source, repairs) = Default::default();
        let draft = Draft {
            bench,
            file,
            language,
            text: &text,
            syntax: &syntax,
            statements: &(rewriting.statements)(&syntax),
            symbols,
            imports: after.facts.imports(file),
            rewriting,
            names,
            earlier_lines,
            source,
            repairs,
        };
        Some(work(&draft))
    }
}

impl<'d, 'a> Draft<'d, 'a> {
    pub fn path(&self) -> &'a str {
        self.bench.change.after.path(self.file)
    }

    pub fn add(&self, code: RuleCode, subject: &str, splices: impl IntoIterator<Item = Splice>) {
        self.add_aimed(code, subject, splices, None);
    }

    pub fn add_aimed(
        &self,
        code: RuleCode,
        subject: &str,
        splices: impl IntoIterator<Item = Splice>,
        aim: Option<(String, FileId)>,
    ) {
        let mut splices = Vec::from_iter(splices);
        let echo = |it: &Splice| {
            let word =
                Some(self.syntax.node_at(it.span.start)).filter(|word| word.span() == it.span)?;
            Some(Splice::new((self.rewriting.echo)(word)?.span(), &it.text))
        };
        splices.extend(Vec::from_iter(splices.iter().filter_map(echo)));
        splices.retain(|it| {
            self.text
                .get(it.span.clone())
                .is_some_and(|old| old != it.text)
        });
        splices.sort_by_key(|it| (it.span.start, it.span.end));
        splices.dedup();
        // The neighbours that one repair removes share their commas.
        splices.dedup_by(|next, one| {
            let overlaps =
                next.span.start < one.span.end && one.text.is_empty() && next.text.is_empty();
            one.span.end = if overlaps {
                one.span.end.max(next.span.end)
            } else {
                one.span.end
            };
            overlaps
        });
        let are_apart = splices
            .windows(2)
            .all(|pair| pair[0].span.end <= pair[1].span.start && pair[0].span != pair[1].span);
        let is_meant =
            |first: &Splice| self.is_meant(code, self.syntax.lines.line_of(first.span.start));
        if are_apart
            && splices.first().is_some_and(|it| !is_meant(it))
            && self.bench.may_write(self.file, code)
        {
            self.repairs.borrow_mut().push(Repair {
                file: self.file,
                code,
                subject: subject.into(),
                lines: splices
                    .iter()
                    .map(|splice| self.syntax.lines.line_of(splice.span.start))
                    .collect(),
                splices,
                aim,
            });
        }
    }

    /// Whether the author wants a line as it is: a comment of ours says so, or it is new and expects to fail.
    fn is_meant(&self, code: RuleCode, line: u32) -> bool {
        let change = self.bench.change;
        let mut comments = change
            .after
            .facts
            .surface(self.file)
            .into_iter()
            .flat_map(|it| &it.suppressions);
        let source = || self.source.get_or_init(|| Source::of(change, self.file));
        let expects_failure = || {
            [
                Failures::IMPORT,
                Failures::MEMBER,
                Failures::UNBOUND,
                Failures::CALL,
            ]
            .into_iter()
            .any(|it| source().expects(it, line))
        };
        comments.any(|it| {
            code.has_prefix(&it.code)
                && it.reason.is_some()
                && it
                    .through
                    .is_none_or(|last| (it.line..=last).contains(&line))
        }) || (!self.predates(line) && expects_failure())
    }

    /// Whether the file had a line before the change.
    pub fn predates(&self, line: u32) -> bool {
        let change = self.bench.change;
        let earlier = || {
            let text = change
                .old_file(self.file)
                .and_then(|it| change.before.view.read(it));
            text.unwrap_or_default()
                .lines()
                .map(|it| it.trim().to_owned())
                .collect()
        };
        // An earlier round may have repaired a part of the line.
        let is_amended = || {
            !change
                .analysis
                .after
                .view
                .content(self.file)
                .eq(&change.after.view.content(self.file))
        };
        let is_untouched = || {
            change
                .old_file(self.file)
                .and_then(|it| change.before.view.content(it))
                == change.analysis.after.view.content(self.file)
        };
        !change.is_written(self.file)
            || (is_amended() && is_untouched())
            || self
                .earlier_lines
                .get_or_init(earlier)
                .contains(self.syntax.lines.text(self.text, line).trim())
    }

    pub fn named(&self, name: &str) -> Option<&Named<'a>> {
        let gather = || {
            let (mut all, bindings) =
                (FxHashMap::<_, Named<'a>>::default(), &self.symbols.bindings);
            for binding in bindings.iter() {
                all.entry(binding.name.as_str())
                    .or_default()
                    .bindings
                    .push(binding);
            }
            for reference in self.symbols.references.iter() {
                let name = match &reference.referent {
                    Referent::Free(name, _) => name,
                    Referent::Bound(id) => &bindings[id.0 as usize].name,
                };
                all.entry(name.as_str())
                    .or_default()
                    .references
                    .push(reference);
            }
            all
        };
        self.names.get_or_init(gather).get(name)
    }

    /// The innermost class that a line is in.
    pub fn class_around(&self, line: u32) -> Option<Symbol> {
        let around = (0..).zip(&self.symbols.definitions).filter(|(_, own)| {
            own.kind == Kind::Class && (own.line..=own.last_line).contains(&line)
        });
        around.last().map(|(id, _)| Symbol {
            file: self.file,
            id,
        })
    }

    pub fn offset(&self, at: Position) -> usize {
        self.syntax.lines.start(at.line) + at.column as usize
    }

    /// Whether some text stands at an offset, and is no part of a longer word.
    pub fn has_at(&self, offset: usize, text: &str) -> bool {
        let rest = self.text.get(offset..).and_then(|it| it.strip_prefix(text));
        rest.is_some_and(|it| !it.bytes().next().is_some_and(is_word_byte))
            && !self.text.as_bytes()[..offset]
                .last()
                .is_some_and(|it| is_word_byte(*it))
    }

    /// Renames the word that starts at an offset, or just inside the string that starts there.
    pub fn rename(&self, offset: usize, old: &str, new: &str, sense: Sense) -> Option<Splice> {
        let (repairs, node) = (super::repairs(self.language), self.syntax.node_at(offset));
        if sense != Sense::Member && node.text() == old && !repairs.can_spell(self, node, new) {
            return None;
        }
        repairs
            .rename_in_markup(self, offset, (old, new), sense)
            .or_else(|| {
                let offset = [offset, offset + 1]
                    .into_iter()
                    .find(|it| self.has_at(*it, old))?;
                match node.text() == old {
                    true => (self.rewriting.rename)(node, sense, new),
                    false => Some(Splice::new(offset..offset + old.len(), new)),
                }
            })
    }

    /// The named items of its import statements.
    pub fn taken(&self) -> Vec<Taken<'d>> {
        let mut selectors = FxHashMap::<_, Vec<_>>::default();
        for (import, own) in (0..)
            .zip(self.imports)
            .filter(|(_, it)| matches!(it.form, Form::Declaration | Form::ReExport))
        {
            for (selector, it) in (0..).zip(&own.selectors) {
                selectors
                    .entry((it.name.as_str(), it.local()))
                    .or_default()
                    .push((own.line, import, selector));
            }
        }
        let taken = |statement: &'d Statement<'d>, item: &Item<'d>| {
            let alike = selectors
                .get(&(unquoted(item.name), item.local()))
                .filter(|_| item.is_named)?;
            let (_, import, selector) = *alike
                .iter()
                .find(|it| (statement.node.line()..=statement.node.last_line()).contains(&it.0))?;
            Some(Taken {
                statement,
                item: *item,
                import,
                selector,
            })
        };
        self.statements
            .iter()
            .flat_map(|statement| {
                statement
                    .items
                    .iter()
                    .filter_map(move |it| taken(statement, it))
            })
            .collect()
    }

    /// The references to what a node of an import binds. `None` where something else binds the same variable, or markup uses it.
    pub fn users_of(&self, binder: Node<'_>, name: &str) -> Option<Vec<&'a Reference>> {
        let Some(named) = self.named(name) else {
            return Some(Vec::new());
        };
        let Some(own) = named
            .bindings
            .iter()
            .find(|it| binder.span().contains(&self.offset(it.at)))
        else {
            return Some(Vec::new());
        };
        let markup = &self
            .bench
            .change
            .after
            .facts
            .surface(self.file)?
            .markup_names;
        let is_shared = named
            .bindings
            .iter()
            .any(|it| it.scope == own.scope && it.at != own.at);
        let is_own = |it: &&Reference| matches!(it.referent, Referent::Bound(id) if self.symbols.bindings[id.0 as usize].at == own.at);
        let loose = |it: &str| it.replace('-', "").to_lowercase();
        (!is_shared && !markup.iter().any(|it| loose(it) == loose(name)))
            .then(|| named.references.iter().copied().filter(is_own).collect())
    }

    /// The entries of a list of exports, such as `__all__`, that give a name as a string.
    pub fn listings(&self, name: &str) -> Vec<usize> {
        let export = self
            .bench
            .change
            .after
            .facts
            .get(self.file)
            .and_then(|it| it.export(name));
        let first = export.map_or(self.text.len(), |it| {
            self.syntax.lines.start(it.line).min(self.text.len())
        });
        let is_listed = |at: &usize| {
            let node = self.syntax.node_at(*at);
            let statement = node.lineage().take_while(|it| it.index != 0).last();
            self.text[..*at].ends_with(['"', '\''])
                && self.text[at + name.len()..].starts_with(['"', '\''])
                && statement
                    .zip(support(self.language).spelling.export_list)
                    .is_some_and(|(statement, list)| statement.text().starts_with(list))
        };
        word_offsets(&self.text[first..], name)
            .map(|it| first + it)
            .filter(is_listed)
            .collect()
    }
}
