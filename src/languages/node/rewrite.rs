//! How TypeScript and JavaScript write names and imports.

use crate::base::path;
use crate::base::splice::Splice;
use crate::languages::checker::is_among;
use crate::languages::rewriting::{Item, NewImport, Rewriting, Sense, Statement, Taking};
use crate::languages::spelling::Spelling;
use crate::model::view::View;
use crate::syntax::tree::{Node, Syntax};

pub const SPELLING: Spelling = Spelling {
    separator: "/",
    location: |file| match path::without_extension(file).trim_end_matches(".d") {
        stem if path::file_name(stem) == "index" => path::parent(file),
        stem => stem,
    },
    place: |importer, specifier| path::join(path::parent(importer), specifier),
    relative: |climb| {
        Some(path::child(
            &if climb.levels == 0 {
                ".".into()
            } else {
                vec![".."; climb.levels].join("/")
            },
            climb.inner,
        ))
    },
    // TypeScript names a file by what it is compiled to.
    extension: |written, old, new| match path::extension(written) {
        compiled if compiled.ends_with("js") => Some(compiled),
        own => (!own.is_empty() && own == path::extension(old)).then(|| path::extension(new)),
    },
    visibility: &["public", "protected", "private"],
    export_list: None,
};

pub const REWRITING: Rewriting = Rewriting {
    code: super::extract::code,
    rename,
    echo,
    statements,
    paths: |_, _| Vec::new(),
    plain_specifier,
    loadable: |_, _, specifier, _| Some(specifier),
    is_header,
    add,
    is_standard: |name| is_among(include_str!("standard_names.txt"), name),
};

/// Node finds an ES module only by its whole name, which every bundler takes too.
fn plain_specifier(_: &View, importer: &str, target: &str) -> Option<String> {
    let written = match (path::extension(importer), path::extension(target)) {
        (_, "mjs" | "mts") => "./x.mjs",
        (_, "cjs" | "cts") => "./x.cjs",
        ("js" | "mjs", "js") | ("mts", "js" | "ts") => "./x.js",
        _ => ".",
    };
    super::SUPPORT
        .spelling
        .respell(importer, written, target, target)
}

/// Whether a word stands for a name that a template writes in another form.
pub fn is_allusion(word: Node<'_>) -> bool {
    word.parent().has_keyword("~") && word.parent().parent().kind() == "expression_statement"
}

fn rename(word: Node<'_>, sense: Sense, new: &str) -> Option<Splice> {
    if is_allusion(word) {
        return None;
    }
    let old = word.text();
    let text = match sense {
        _ if !word.kind().starts_with("shorthand_") => new.to_owned(),
        Sense::Member => format!("{new}: {old}"),
        Sense::Name | Sense::LikelyName => format!("{old}: {new}"),
    };
    Some(Splice::new(word.span(), text))
}

fn echo(word: Node<'_>) -> Option<Node<'_>> {
    let name = word
        .lineage()
        .take_while(|it| *it == word || it.kind() == "member_expression")
        .last()?;
    let closing = (name.parent().kind() == "jsx_opening_element")
        .then(|| name.parent().parent().field("close_tag"))??
        .field("name")?;
    (closing.text() == name.text())
        .then(|| word.syntax.node(closing.index + word.index - name.index))
}

fn statements<'s>(syntax: &'s Syntax<'s>) -> Vec<Statement<'s>> {
    let item = |node: Node<'s>| match node.kind() {
        "import_specifier" | "export_specifier" => Some(Item::of(node, true)),
        "namespace_import" | "namespace_export" => Some(Item {
            alias: node.first_part(),
            ..Item::of(node, false)
        }),
        "identifier" if node.parent().kind() == "import_clause" => Some(Item::of(node, false)),
        _ => None,
    };
    let statement = |node: Node<'s>| {
        Some(Statement {
            node,
            module: Some(node.field("source")?),
            items: node.descendants().filter_map(item).collect(),
        })
    };
    let all = syntax.nodes_of(&["import_statement", "export_statement"]);
    all.filter_map(statement).collect()
}

fn is_header(node: Node<'_>) -> bool {
    let is_directive = node.kind() == "expression_statement"
        && node.first_part().is_some_and(|it| it.kind() == "string");
    let is_pragma = node.kind() == "comment"
        && [
            "<reference",
            "@ts-nocheck",
            "@ts-check",
            "@jsx",
            "@flow",
            "-environment",
        ]
        .iter()
        .any(|it| node.text().contains(it));
    is_directive || is_pragma || node.kind() == "hash_bang_line"
}

fn add(syntax: &Syntax<'_>, import: &NewImport<'_>) -> Splice {
    let all = statements(syntax);
    let (head, model) = match import.taking {
        Taking::Like(model) => (model.head(), Some(model)),
        Taking::Types => ("import type", all.first()),
        Taking::Values | Taking::DefaultExport => ("import", all.first()),
    };
    import.joining(&all, head).unwrap_or_else(|| {
        let sample = model.map_or(import.sample.as_deref().unwrap_or(syntax.text), |it| {
            it.node.text()
        });
        let quote = sample
            .chars()
            .find(|it| matches!(it, '"' | '\''))
            .unwrap_or('"');
        let has_semicolons = sample.lines().any(|it| it.ends_with(';'));
        let is_tight = sample
            .split_once("import {")
            .is_some_and(|(_, rest)| !rest.starts_with([' ', '\n']));
        let items = match (import.taking, import.items.join(", ")) {
            (Taking::DefaultExport, name) => name,
            (_, names) if is_tight => format!("{{{names}}}"),
            (_, names) => format!("{{ {names} }}"),
        };
        let end = if has_semicolons { ";" } else { "" };
        import.placing(
            syntax,
            &all,
            is_header,
            &format!("{head} {items} from {quote}{}{quote}{end}", import.module),
        )
    })
}
