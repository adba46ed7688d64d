//! Compares the written types and defaults of two declarations, as text.

use rustc_hash::FxHashMap;

use crate::analysis::State;
use crate::base::text::abridge;
use crate::change::Change;
use crate::languages::support;
use crate::model::index::Kind;
use crate::model::index::types::Modifiers;
use crate::model::view::{ContentId, FileId};
use crate::report::api::Difference;
use crate::semantic::{Semantics, Symbol};
use crate::syntax::grammar::Role;
use crate::syntax::parse::parse;
use crate::syntax::tree::Node;

const WIDEST: usize = 120;

/// What is written beside one name.
#[derive(Default)]
struct Header {
    tokens: Vec<String>,
    shown: String,
}

/// The headers of each file that was asked about, by line and name.
#[derive(Default)]
pub struct Headers(FxHashMap<Option<ContentId>, FxHashMap<(u32, String), Header>>);

/// A declaration's file, line and name.
pub type Declared<'d> = (FileId, u32, &'d str);

impl Headers {
    pub fn of_definitions(
        &mut self,
        change: &Change<'_>,
        (before, old): (&Semantics<'_>, Symbol),
        (after, new): (&Semantics<'_>, Symbol),
    ) -> Option<(Difference, String)> {
        let ((olds, then), (news, now)) = (before.definition(old), after.definition(new));
        if then.kind.is_function() != now.kind.is_function()
            || (then.kind == Kind::Property) != (now.kind == Kind::Property)
        {
            return Some((
                Difference::Changed,
                "it is another kind of thing now".into(),
            ));
        } else if then.digest == now.digest || then.modifiers.contains(Modifiers::RECORD) {
            return None;
        }
        // A call that still fits cannot have depended on a parameter's name.
        let names: Vec<_> = olds
            .parameter_names(then)
            .chain(news.parameter_names(now))
            .collect();
        self.compare(
            change,
            (old.file, then.line, olds.text(then.name)),
            (new.file, now.line, news.text(now.name)),
            &names,
        )
    }

    pub fn compare(
        &mut self,
        change: &Change<'_>,
        old: Declared<'_>,
        new: Declared<'_>,
        ignored: &[&str],
    ) -> Option<(Difference, String)> {
        let sides = [(change.before, old), (change.after, new)];
        let contents = sides.map(|(state, (file, ..))| state.view.content(file));
        if contents[0] == contents[1] {
            return None;
        }
        for (state, (file, ..)) in sides {
            self.0
                .entry(state.view.content(file))
                .or_insert_with(|| read(state, file).unwrap_or_default());
        }
        let [then, now] = sides.map(|(state, (file, line, name))| {
            self.0[&state.view.content(file)].get(&(line, name.to_owned()))
        });
        let (then, now) = (then?, now?);
        let [olds, news] = [then, now].map(|it| {
            it.tokens
                .iter()
                .filter(|it| !ignored.contains(&it.as_str()))
        });
        (!olds.eq(news)).then(|| {
            (
                Difference::Changed,
                format!("`{}` is now `{}`", then.shown, now.shown),
            )
        })
    }
}

fn read(state: &State<'_>, file: FileId) -> Option<FxHashMap<(u32, String), Header>> {
    let (dialect, text) = (state.view.class(file).dialect?, state.view.read(file)?);
    let (code, grammar) = (support(dialect.home()).rewriting.code)(&text, dialect);
    let syntax = parse(&code, grammar).ok()?;
    let mut headers = FxHashMap::default();
    for node in syntax.named_nodes() {
        if let Some(name) = node
            .field("name")
            .or(node.field("left"))
            .filter(|it| it.is_leaf())
        {
            headers
                .entry((node.line(), name.text().to_owned()))
                .or_insert_with(|| header(node, name));
        }
    }
    Some(headers)
}

/// What follows the name, up to a body or a value. The value of an alias is its type.
fn header(node: Node<'_>, name: Node<'_>) -> Header {
    let function = node.field("value").filter(|it| it.role() == Role::Callable);
    let is_alias = node.kind().contains("type_alias");
    let is_content = |it: &Node<'_>| {
        matches!(it.field_name(), "body" | "superclasses" | "tag")
            || matches!(
                it.kind(),
                "class_heritage" | "interface_type" | "struct_type" | "object_type"
            )
            || (it.text() == "=" && !is_alias)
    };
    let parts: Vec<_> = function
        .unwrap_or(node)
        .children()
        .filter(|it| it.index > name.index)
        .take_while(|it| !is_content(it))
        .collect();
    let leaves = parts
        .iter()
        .flat_map(|it| it.leaves())
        .map(Node::text)
        .filter(|it| !matches!(*it, "," | ";" | "mut"));
    let span = parts
        .first()
        .zip(parts.last())
        .map_or(0..0, |(first, last)| first.span().start..last.span().end);
    let written = &node.syntax.text[function
        .map_or(name.span().end, |_| span.start)
        .min(span.end)..span.end];
    Header {
        tokens: leaves
            .map(|it| it.replace(['"', '\''], ""))
            .filter(|it| it != ":")
            .collect(),
        shown: abridge(
            &[name.text(), written.trim_end_matches([';', ':'])].concat(),
            WIDEST,
        ),
    }
}
