//! Lists the imports of a JavaScript or TypeScript file, and reads those that are statements.

use std::ops::Range;

use super::escapes::unescaped;
use super::import_calls::{call, scopes_with_own_require, statement_of_require, url};
use super::{literal, name_of};
use crate::base::limits;
use crate::base::text::{quoted_strings, split_at_word};
use crate::model::facts::{Form, Import, Selector, Timing, Usage};
use crate::syntax::tree::{Node, Syntax};

/// The imports, and the spans of the statements that are nothing else.
pub fn read(syntax: &Syntax<'_>) -> (Vec<Import>, Vec<Range<usize>>) {
    let (mut imports, mut spans) = (Vec::new(), Vec::new());
    let mut kinds = vec![
        "import_statement",
        "export_statement",
        "call_expression",
        "new_expression",
    ];
    if syntax.text.contains("import(") {
        kinds.push("identifier");
    }
    let own_requires = scopes_with_own_require(syntax);
    let has_made_require = split_at_word(syntax.text, "createRequire").is_some();
    for node in syntax.nodes_of(&kinds) {
        let count = imports.len();
        match node.kind() {
            "import_statement" => imports.extend(declaration(node)),
            "export_statement" => imports.extend(re_export(node)),
            "call_expression"
                if own_requires
                    .iter()
                    .any(|it| it.contains(&node.span().start))
                    && node.field_text("function") == Some("require") => {}
            "call_expression" => {
                call(node, &mut imports);
                // A bundler leaves such a `require` to run from wherever the bundle lies.
                for import in imports[count..]
                    .iter_mut()
                    .filter(|import| import.form == Form::Require)
                {
                    import.is_conditional = has_made_require;
                }
            }
            "new_expression" => imports.extend(url(node)),
            "identifier" if node.text().starts_with("import(") => {
                imports.extend(masked_type_import(node))
            }
            _ => continue,
        }
        if imports.len() > limits::FILE_IMPORTS {
            break;
        }
        match imports.get(count).map(|import| import.form) {
            Some(_) if node.kind().ends_with("_statement") => spans.push(node.span()),
            Some(Form::Require) => spans.extend(statement_of_require(node).map(Node::span)),
            _ => {}
        }
    }
    imports.extend(jsx_runtime(syntax));
    // A virtual mock supplies its module, so nothing that imports it here needs the file.
    let supplied: Vec<_> = imports
        .iter()
        .filter(|it| it.form == Form::Implicit && it.is_optional)
        .map(|it| it.specifier.clone())
        .collect();
    for import in imports
        .iter_mut()
        .filter(|import| supplied.contains(&import.specifier))
    {
        import.is_optional = true;
    }
    for import in imports
        .iter_mut()
        .filter(|import| import.form != Form::Computed && import.specifier.contains('\\'))
    {
        import.specifier = unescaped(&import.specifier).into();
    }
    (imports, spans)
}

/// The module that a `@jsxImportSource` comment makes the compiler import.
fn jsx_runtime(syntax: &Syntax<'_>) -> Option<Import> {
    let (before, rest) = split_at_word(syntax.text, "@jsxImportSource ")?;
    let (source, line) = (
        rest.split([' ', '*', '\n']).next()?.trim_end_matches('/'),
        syntax.lines.line_of(before.len()),
    );
    Some(Import::new(
        &format!("{source}/jsx-runtime"),
        Form::Implicit,
        line,
        line,
    ))
}

fn selector(name: &str, alias: Option<&str>, is_type: bool) -> Selector {
    Selector {
        usage: if is_type {
            Usage::MarkedType
        } else {
            Usage::Value
        },
        ..Selector::new(name, alias)
    }
}

fn specifier_list(list: Node<'_>) -> impl Iterator<Item = Selector> {
    let read = |item: Node<'_>| {
        Some(selector(
            name_of(item.field("name")?),
            item.field("alias").map(name_of),
            item.has_keyword("type"),
        ))
    };
    list.parts().filter_map(read)
}

fn timing_of(statement: Node<'_>) -> Timing {
    // `export type *` is masked before parsing, so its `type` is found in the text.
    let mut words = statement
        .text()
        .split(|c: char| c.is_whitespace() || c == '*')
        .filter(|word| !word.is_empty());
    let is_star = statement.has_keyword("*") || statement.part("namespace_export").is_some();
    let second = if is_star { words.nth(1) } else { None };
    let is_ambient = statement
        .lineage()
        .any(|above| above.kind() == "ambient_declaration");
    if statement.has_keyword("type")
        || statement.has_keyword("typeof")
        || second == Some("type")
        || is_ambient
    {
        Timing::Never
    } else if statement.text().starts_with("import defer *") {
        Timing::Later
    } else {
        Timing::Load
    }
}

fn declaration(statement: Node<'_>) -> Option<Import> {
    let timing = timing_of(statement);
    if let Some(clause) = statement.part("import_require_clause") {
        let selectors = vec![Selector::new(
            Selector::MODULE,
            clause.part("identifier").map(Node::text),
        )];
        return Some(Import {
            timing,
            selectors,
            ..statement.import(literal(clause.field("source")?)?, Form::Require)
        });
    }
    let specifier = literal(statement.field("source")?)?;
    let Some(clause) = statement.part("import_clause") else {
        return Some(Import {
            timing,
            ..statement.import(specifier, Form::SideEffect)
        });
    };
    let mut selectors = Vec::new();
    for part in clause.parts() {
        match part.kind() {
            "identifier" => selectors.push(Selector::new("default", Some(part.text()))),
            "namespace_import" => selectors.push(Selector::new(
                Selector::MODULE,
                part.first_part().map(Node::text),
            )),
            _ => selectors.extend(specifier_list(part)),
        }
    }
    Some(Import {
        timing,
        selectors,
        ..statement.import(specifier, Form::Declaration)
    })
}

fn re_export(statement: Node<'_>) -> Option<Import> {
    let specifier = literal(statement.field("source")?)?;
    let selectors = match (
        statement.part("export_clause"),
        statement.part("namespace_export"),
    ) {
        (Some(list), _) => {
            let passed_on = |selector: Selector| Selector {
                usage: selector.usage.min(Usage::Exported),
                ..selector
            };
            specifier_list(list).map(passed_on).collect()
        }
        (None, Some(namespace)) => vec![Selector::new(
            Selector::MODULE,
            namespace.children().last().map(name_of),
        )],
        (None, None) => vec![Selector::new(Selector::ALL, None)],
    };
    Some(Import {
        timing: timing_of(statement),
        selectors,
        ..statement.import(specifier, Form::ReExport)
    })
}

fn masked_type_import(node: Node<'_>) -> Option<Import> {
    Some(Import {
        timing: Timing::Never,
        ..node.import(quoted_strings(node.text()).next()?, Form::Call)
    })
}
