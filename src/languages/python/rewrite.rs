//! How Python writes names and imports.

use super::extract::{GRAMMAR, without_long_comment_blocks};
use super::resolve::stdlib;
use crate::base::path;
use crate::base::splice::Splice;
use crate::languages::checker::is_among;
use crate::languages::rewriting::{Item, NewImport, Rewriting, Statement};
use crate::languages::spelling::{Spelling, location_among};
use crate::model::view::View;
use crate::syntax::tree::{Node, Syntax};

const KEYWORDS: &str = "False None True and as assert async await break class continue def del elif else except finally for from global if \
    import in is lambda nonlocal not or pass raise return try while with yield";

pub const SPELLING: Spelling = Spelling {
    separator: ".",
    location: |file| location_among(file, &["__init__"]),
    place: |importer, specifier| {
        let inner = specifier.trim_start_matches('.');
        path::join(
            path::ancestors(path::parent(importer))
                .nth((specifier.len() - inner.len()).checked_sub(1)?)?,
            &inner.replace('.', "/"),
        )
    },
    relative: |climb| {
        Some(format!(
            "{}{}",
            ".".repeat(climb.levels + 1),
            climb.inner.replace('/', ".")
        ))
    },
    extension: |_, _, _| None,
    visibility: &[],
    export_list: Some("__all__"),
};

pub const REWRITING: Rewriting = Rewriting {
    code: |text, _| (without_long_comment_blocks(text), &GRAMMAR),
    rename: |word, _, new| Some(Splice::new(word.span(), new)),
    echo: |_| None,
    statements,
    paths: |_, _| Vec::new(),
    plain_specifier,
    loadable,
    is_header,
    add,
    is_standard: |name| {
        stdlib::contains(name) || is_among(include_str!("standard_names.txt"), name)
    },
};

fn statements<'s>(syntax: &'s Syntax<'s>) -> Vec<Statement<'s>> {
    let statement = |node: Node<'s>| {
        let module = node.field("module_name");
        let items = node.fields("name").map(|it| Item::of(it, module.is_some()));
        Statement {
            node,
            module,
            items: items.collect(),
        }
    };
    let all = syntax.nodes_of(&["import_statement", "import_from_statement"]);
    all.map(statement).collect()
}

/// From the outermost package, or else from the nearest folder that holds the importer too.
fn plain_specifier(view: &View, importer: &str, target: &str) -> Option<String> {
    let is_package = |folder: &str| view.find(&path::child(folder, "__init__.py")).is_some();
    let mut above = path::ancestors(path::parent(target));
    let root = above.find(|it| {
        !is_package(it) && (is_package(path::parent(target)) || path::is_within(importer, it))
    })?;
    Some(path::below(super::SUPPORT.spelling.location(target), root)?.replace('/', "."))
}

/// Each part must be a name, and a relative import may not climb out of its outermost package.
fn loadable(view: &View, importer: &str, specifier: String, target: &str) -> Option<String> {
    let levels = specifier.len() - specifier.trim_start_matches('.').len();
    let is_package = |folder: &str| view.find(&path::child(folder, "__init__.py")).is_some();
    let mut above = path::ancestors(path::parent(importer))
        .skip(levels.saturating_sub(1))
        .peekable();
    // A folder with no `__init__.py` may be a namespace package, but the root is none, and a folder of packages is where they start.
    let is_root = above
        .peek()
        .is_none_or(|folder| folder.is_empty() || levels > 1 || path::file_name(folder) == "src");
    let specifier = if levels > 0 && is_root && !above.any(is_package) {
        plain_specifier(view, importer, target)?
    } else {
        specifier
    };
    let is_word = |part: &str| {
        !part.starts_with(|first: char| first.is_numeric())
            && part
                .chars()
                .all(|letter| letter.is_alphanumeric() || letter == '_')
            && !is_among(KEYWORDS, part)
    };
    specifier
        .split('.')
        .filter(|part| !part.is_empty())
        .all(is_word)
        .then_some(specifier)
}

fn is_header(node: Node<'_>) -> bool {
    match node.kind() {
        "comment" => {
            node.text().starts_with("#!") || (node.line() <= 2 && node.text().contains("coding"))
        }
        "expression_statement" => node.first_part().is_some_and(|it| it.kind() == "string"),
        kind => kind == "future_import_statement",
    }
}

fn add(syntax: &Syntax<'_>, import: &NewImport<'_>) -> Splice {
    let all = statements(syntax);
    let line = format!("from {} import {}", import.module, import.items.join(", "));
    // One further down the file would come too late for the code above it.
    let joined = import.joining(&all, "from").filter(|it| {
        let earlier = syntax
            .statements()
            .take_while(|node| node.span().end < it.span.start);
        earlier
            .into_iter()
            .all(|it| is_header(it) || it.kind() == "comment" || it.kind().starts_with("import"))
    });
    joined.unwrap_or_else(|| import.placing(syntax, &all, is_header, &line))
}
