//! How Go writes names and imports.

use super::extract::GRAMMAR;
use crate::base::path;
use crate::base::splice::Splice;
use crate::languages::checker::is_among;
use crate::languages::rewriting::{
    Item, NewImport, Rewriting, Sense, Statement, line_after, unquoted,
};
use crate::languages::spelling::Spelling;
use crate::model::view::View;
use crate::syntax::tree::{Node, Syntax};

/// An import names a folder, from its module's path.
pub const SPELLING: Spelling = Spelling {
    separator: "/",
    location: path::parent,
    place: |_, _| None,
    relative: |_| None,
    extension: |_, _, _| None,
    visibility: &[],
    export_list: None,
};

pub const REWRITING: Rewriting = Rewriting {
    code: |text, _| (text.into(), &GRAMMAR),
    rename,
    echo: |_| None,
    statements,
    paths: |_, _| Vec::new(),
    plain_specifier,
    loadable: |_, _, specifier, _| Some(specifier),
    is_header: |node| node.kind() == "package_clause",
    add,
    is_standard: |name| is_among(include_str!("standard_names.txt"), name),
};

/// The key of a literal is a name only in a map or an array. In a struct it is a field.
fn rename(word: Node<'_>, sense: Sense, new: &str) -> Option<Splice> {
    let literal = word.lineage().find(|it| it.kind() == "literal_value");
    let written = literal.and_then(|it| it.parent().field("type"));
    let is_collection =
        written.is_some_and(|it| it.text().starts_with("map[") || it.text().starts_with('['));
    (sense != Sense::LikelyName || is_collection).then(|| Splice::new(word.span(), new))
}

fn statements<'s>(syntax: &'s Syntax<'s>) -> Vec<Statement<'s>> {
    let item = |node: Node<'s>| {
        Some(Item {
            node,
            name: node.field("path")?,
            alias: None,
            is_named: false,
        })
    };
    let statement = |node: Node<'s>| Statement {
        node,
        module: None,
        items: node.descendants().filter_map(item).collect(),
    };
    syntax
        .nodes_of(&["import_declaration"])
        .map(statement)
        .collect()
}

fn plain_specifier(view: &View, _: &str, target: &str) -> Option<String> {
    let folder = path::parent(target);
    let (root, manifest) = path::ancestors(folder)
        .find_map(|it| Some((it, view.find(&path::child(it, "go.mod"))?)))?;
    Some(path::child(
        &(super::SUPPORT.packages.declared_by)(view, manifest).name?,
        path::below(folder, root)?,
    ))
}

/// In the last group of a list, where gofmt would sort it.
fn add(syntax: &Syntax<'_>, import: &NewImport<'_>) -> Splice {
    let (all, path) = (statements(syntax), format!("\"{}\"", import.module));
    let listed = all
        .iter()
        .flat_map(|it| &it.items)
        .filter(|it| it.node.parent().kind() == "import_spec_list");
    let listed: Vec<_> = listed
        .filter(|it| it.node.line() > it.node.parent().line())
        .collect();
    let Some(group) = listed
        .chunk_by(|one, next| one.node.line() + 1 == next.node.line())
        .last()
    else {
        return import.placing(
            syntax,
            &all,
            |it| it.kind() == "package_clause",
            &format!("import {path}"),
        );
    };
    match group.iter().rfind(|it| unquoted(it.name) < import.module) {
        Some(earlier) => line_after(earlier.node, &path),
        None => Splice::insert(group[0].node.span().start, format!("{path}\n\t")),
    }
}
