//! Reads what a JavaScript or TypeScript module exports.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{name_of, pattern_names};
use crate::base::text::word_offsets;
use crate::model::facts::{Export, Members, Surface};
use crate::syntax::shape::shape;
use crate::syntax::tree::{Node, Syntax};

pub fn read(syntax: &Syntax<'_>) -> Surface {
    let mut surface = Surface {
        is_authoritative: true,
        is_barrel: true,
        ..Surface::default()
    };
    let mut declared: FxHashMap<&str, Vec<Node<'_>>> = FxHashMap::default();
    for statement in syntax
        .statements()
        .filter(|node| !matches!(node.kind(), "" | "comment" | "hash_bang_line"))
    {
        let is_export = statement.kind() == "export_statement";
        let declaration = unwrapped(statement.field("declaration").unwrap_or(statement));
        let names = declared_names(declaration);
        for name in &names {
            declared.entry(name.text()).or_default().push(declaration);
        }
        if is_export {
            add_exports(statement, &names, &mut surface);
        } else if statement.kind() == "expression_statement" {
            add_common_js(statement, &mut surface);
        } else if let Some(name) = exported_require(statement) {
            surface.exports.push(Export::new(name, statement.line()));
        }
        let is_directive = statement
            .first_part()
            .is_some_and(|part| part.kind() == "string");
        let passes_on = is_export
            && names.is_empty()
            && statement
                .field("value")
                .is_none_or(|it| it.kind() == "identifier");
        surface.is_barrel &= passes_on || is_directive || statement.kind() == "import_statement";
    }

    let is_module = syntax
        .statements()
        .any(|it| matches!(it.kind(), "import_statement" | "export_statement"));
    let assigns_exports =
        syntax.text.contains("module.exports") || syntax.text.contains("(exports,");
    surface.has_dynamic_names |= !is_module || assigns_exports;
    let plain = syntax
        .statements()
        .filter(|it| is_literal_export(*it))
        .count();
    surface.has_literal_exports =
        !is_module && plain > 0 && plain == word_offsets(syntax.text, "exports").count();
    let mut seen = FxHashSet::default();
    surface
        .exports
        .retain(|export| seen.insert(export.name.clone()));
    for export in &mut surface.exports {
        let Some(declarations) =
            declared.get(export.local.as_ref().unwrap_or(&export.name).as_str())
        else {
            continue;
        };
        export.is_const_enum = declarations
            .iter()
            .all(|it| it.kind() == "enum_declaration" && it.has_keyword("const"));
        export.is_type |= declarations.iter().copied().all(declares_only_types);
        export.members = shape_of(declarations);
    }
    surface
}

/// `export import x = require(…)`, whose `export` is masked before parsing.
fn exported_require(statement: Node<'_>) -> Option<&str> {
    let name = statement
        .part("import_require_clause")?
        .part("identifier")?;
    statement.syntax.text[..statement.span().start]
        .trim_end_matches(' ')
        .ends_with("export")
        .then_some(name.text())
}

/// A namespace that holds nothing but types is erased too.
fn declares_only_types(declaration: Node<'_>) -> bool {
    let is_wrapper = |node: Node<'_>| match node.kind() {
        "internal_module" | "statement_block" | "expression_statement" | "ambient_declaration" => {
            true
        }
        "export_statement" => node.field("declaration").is_some(),
        _ => false,
    };
    declaration.walk(is_wrapper).all(|node| {
        is_wrapper(node)
            || matches!(
                node.kind(),
                "" | "comment" | "interface_declaration" | "type_alias_declaration"
            )
            || (node != declaration && node.field_name() == "name")
    })
}

fn unwrapped(declaration: Node<'_>) -> Node<'_> {
    let inner = declaration.first_part().unwrap_or(declaration);
    if declaration.kind() == "ambient_declaration" || inner.kind() == "internal_module" {
        inner
    } else {
        declaration
    }
}

fn declared_names(declaration: Node<'_>) -> Vec<Node<'_>> {
    match declaration.kind() {
        "lexical_declaration" | "variable_declaration" => declaration
            .parts()
            .filter_map(|declarator| declarator.field("name"))
            .flat_map(pattern_names)
            .collect(),
        "import_alias" => declaration.first_part().into_iter().collect(),
        // `namespace A.B` declares `A`.
        "internal_module" => declaration
            .field("name")
            .and_then(|name| name.leaves().next())
            .into_iter()
            .collect(),
        _ => declaration.field("name").into_iter().collect(),
    }
}

fn add_exports(statement: Node<'_>, declared: &[Node<'_>], surface: &mut Surface) {
    let line = statement.line();
    if statement.has_keyword("default") {
        let local = declared.first().copied().or(statement
            .field("value")
            .filter(|value| value.kind() == "identifier"));
        surface.exports.push(Export {
            local: local.map(|name| name.text().into()),
            ..Export::new("default", line)
        });
    } else if let Some(list) = statement.part("export_clause") {
        for (item, name) in list
            .parts()
            .filter_map(|item| Some((item, name_of(item.field("name")?))))
        {
            let alias = item.field("alias").map(name_of);
            surface.exports.push(Export {
                is_type: statement.has_keyword("type") || item.has_keyword("type"),
                local: (alias.is_some() && statement.field("source").is_none())
                    .then(|| name.into()),
                ..Export::new(alias.unwrap_or(name), item.line())
            });
        }
    } else if let Some(name) = statement
        .part("namespace_export")
        .and_then(|namespace| namespace.children().last())
    {
        surface.exports.push(Export::new(name_of(name), line));
    } else if statement.has_keyword("*") || statement.has_keyword("=") {
        surface.is_authoritative = false;
        surface.has_dynamic_names |= statement.has_keyword("=");
    } else {
        surface
            .exports
            .extend(declared.iter().map(|name| Export::new(name.text(), line)));
    }
}

/// `exports.name = …`, or `module.exports = { … }` with plain keys.
fn is_literal_export(statement: Node<'_>) -> bool {
    let Some((target, value)) = statement
        .first_part()
        .and_then(|it| it.field_text("left").zip(it.field("right")))
    else {
        return false;
    };
    let is_plain =
        |it: Node<'_>| it.kind() != "spread_element" && it.part("computed_property_name").is_none();
    match target
        .strip_prefix("module.")
        .unwrap_or(target)
        .strip_prefix("exports")
    {
        Some("") => target != "exports" && value.kind() == "object" && value.parts().all(is_plain),
        member => member.is_some_and(|it| it.starts_with('.')),
    }
}

/// CommonJS exports can be assigned anywhere, so those seen are never the whole surface.
fn add_common_js(statement: Node<'_>, surface: &mut Surface) {
    let Some((target, value)) = statement
        .first_part()
        .and_then(|it| it.field_text("left").zip(it.field("right")))
    else {
        return;
    };
    let Some(member) = target
        .strip_prefix("module.")
        .unwrap_or(target)
        .strip_prefix("exports")
    else {
        return;
    };
    let export = |name: &str, value: Node<'_>| {
        let local = if value.kind().ends_with("identifier") {
            Some(value.text())
        } else {
            value.field_text("name")
        };
        Export {
            local: local.map(Into::into),
            ..Export::new(name, value.line())
        }
    };
    match member.strip_prefix('.') {
        Some(name) => surface.exports.push(export(name, value)),
        None if !member.is_empty() => return,
        None if value.kind() == "object" => surface.exports.extend(value.parts().map(|property| {
            let key = property
                .field("key")
                .or(property.field("name"))
                .unwrap_or(property);
            export(name_of(key), property.field("value").unwrap_or(property))
        })),
        None => surface.exports.push(export("default", value)),
    }
    surface.is_authoritative = false;
    surface.has_dynamic_names = true;
}

/// Interfaces of one name merge, so a shape may have several declarations.
fn shape_of<'a>(declarations: &[Node<'a>]) -> Option<Members> {
    let is_shape = |node: &Node<'_>| {
        matches!(
            node.kind(),
            "interface_declaration" | "type_alias_declaration" | "enum_declaration"
        ) || node.kind().ends_with("class_declaration")
    };
    let shapes: Vec<_> = declarations.iter().copied().filter(is_shape).collect();
    Some(shape(
        shapes.first()?.field("name")?,
        shapes.iter().flat_map(|declaration| members(*declaration)),
    ))
}

/// A member with no name is part of the fingerprint but is not counted.
fn members<'a>(declaration: Node<'a>) -> Vec<(&'a str, Vec<&'a str>)> {
    let words = |node: Node<'a>| node.leaves().map(Node::text).collect::<Vec<_>>();
    let mut members = Vec::new();
    for part in declaration
        .parts()
        .filter(|part| !matches!(part.field_name(), "name" | "decorator"))
    {
        for piece in part
            .walk(|node| node.kind() == "intersection_type")
            .filter(|node| !matches!(node.kind(), "" | "intersection_type"))
        {
            if matches!(
                piece.kind(),
                "object_type" | "interface_body" | "class_body"
            ) {
                members.extend(
                    piece
                        .parts()
                        .filter(|member| is_public(*member))
                        .map(signature),
                );
            } else {
                members.push(("", words(piece)));
            }
        }
    }
    members
}

fn is_public(member: Node<'_>) -> bool {
    !matches!(member.kind(), "decorator" | "class_static_block")
        && member
            .part("accessibility_modifier")
            .is_none_or(|modifier| modifier.text() == "public")
        && member
            .field("name")
            .is_none_or(|name| name.kind() != "private_property_identifier")
}

/// Bodies, initial values and decorators are how a member works, not what it offers.
fn signature(member: Node<'_>) -> (&str, Vec<&str>) {
    let is_hidden = |node: Node<'_>| {
        matches!(node.field_name(), "body" | "value" | "decorator") || node.kind() == "comment"
    };
    let shown = member
        .walk(move |node| !is_hidden(node))
        .filter(|node| node.is_leaf() && !is_hidden(*node));
    let name = match member.field("name") {
        Some(name) if member.kind() != "index_signature" => name_of(name),
        _ => member.kind(),
    };
    (
        if name == "constructor" { "" } else { name },
        shown.map(Node::text).collect(),
    )
}
