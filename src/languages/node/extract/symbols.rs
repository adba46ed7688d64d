//! What TypeScript's nodes mean for definitions and calls.

use super::bindings;
use super::context::{guard, marks, parameters, string};
use super::name_of;
use super::types;
use crate::model::index::Kind;
use crate::model::index::types::{Access, Opening, Wrapper};
use crate::semantic::index::symbols::{Declaration, Step, SymbolRules};
use crate::syntax::grammar::Role;
use crate::syntax::tree::Node;

pub static RULES: SymbolRules = SymbolRules {
    scope: bindings::scope,
    naming_kinds: bindings::NAMING_KINDS,
    mention: bindings::mention,
    variable: bindings::variable,
    modifiers: types::modifiers,
    shape_around: |field| Some(field.parent()).filter(|it| it.kind() == "object_type"),
    informs_arguments: |_| true,
    flow: super::flow::FLOW,
    results: super::flow::RESULTS,
    narrowing_kinds: &["binary_expression"],
    narrowed: types::narrowed,
    declaring_kinds: &[
        "abstract_class_declaration",
        "abstract_method_signature",
        "assignment_expression",
        "class_declaration",
        "enum_assignment",
        "enum_body",
        "enum_declaration",
        "optional_parameter",
        "export_statement",
        "function_declaration",
        "function_signature",
        "generator_function_declaration",
        "interface_declaration",
        "internal_module",
        "method_definition",
        "method_signature",
        "pair",
        "property_signature",
        "public_field_definition",
        "required_parameter",
        "shorthand_property_identifier",
        "type_alias_declaration",
        "variable_declarator",
    ],
    guarding_kinds: &["try_statement"],
    declaration,
    fields,
    step,
    core_of_type,
    is_inert,
    marks,
    string,
    is_outside: |node| node.kind() == "decorator" && node.parent().kind().ends_with("_parameter"),
    guard,
    parameters,
    argument: super::context::argument,
    placeholders: &["null", "undefined"],
    finish: types::read_applications,
};

fn is_function(node: &Node<'_>) -> bool {
    node.role() == Role::Callable
}

fn is_top_level(statement: Node<'_>) -> bool {
    let holder = statement.parent();
    holder.index == 0 || matches!(holder.parent().kind(), "internal_module" | "module")
}

/// A declaration with its `const`, `export` and `declare`.
fn whole(node: Node<'_>) -> Node<'_> {
    let wraps = |above: &Node<'_>| match above.kind() {
        "export_statement" | "ambient_declaration" => true,
        "lexical_declaration" | "variable_declaration" | "expression_statement" => {
            above.parts().take(2).count() == 1
        }
        _ => false,
    };
    node.lineage()
        .skip(1)
        .take_while(wraps)
        .last()
        .unwrap_or(node)
}

/// `const x = require(…)` is an import, which the resolver has dealt with.
pub fn is_import(value: Node<'_>) -> bool {
    let text = value.text().trim_start_matches("await ");
    (text.starts_with("require(") || text.starts_with("import(")) && text.matches('(').count() == 1
}

/// Whether an object literal is the whole value of a top-level name.
pub fn is_named_object(object: Node<'_>) -> bool {
    let holder = object
        .lineage()
        .skip(1)
        .find(|above| !matches!(above.kind(), "as_expression" | "satisfies_expression"));
    object.kind() == "object"
        && holder.is_some_and(|it| {
            matches!(it.kind(), "variable_declarator" | "export_statement")
                && is_top_level(whole(it))
        })
}

fn bases(declaration: Node<'_>) -> Vec<Node<'_>> {
    let clause = declaration
        .part("class_heritage")
        .and_then(|it| it.part("extends_clause"))
        .or(declaration.part("extends_type_clause"));
    clause
        .into_iter()
        .flat_map(Node::parts)
        .filter(|base| base.kind() != "type_arguments")
        .collect()
}

/// A name for a value: a function or class if it is one, else `otherwise`.
fn named_value<'a>(
    name: &'a str,
    node: Node<'a>,
    value: Option<Node<'a>>,
    otherwise: Option<Kind>,
) -> Option<Declaration<'a>> {
    let declared = |kind| Declaration {
        is_lexical: node.parent().kind() == "lexical_declaration"
            || (node.kind() == "export_statement" && kind != Kind::Function),
        ..Declaration::new(name, kind, whole(node))
    };
    match value {
        Some(function) if is_function(&function) => Some(Declaration {
            value: Step::declared(function.field("return_type"), None),
            function: Some(function),
            results: types::tuple_given_by(function),
            ..declared(Kind::Function)
        }),
        Some(class) if class.kind() == "class" => Some(Declaration {
            bases: bases(class),
            ..declared(Kind::Class)
        }),
        Some(value) if is_import(value) => None,
        _ => Some(Declaration {
            value: Step::declared(node.field("type"), value),
            ..declared(otherwise?)
        }),
    }
}

fn declaration(node: Node<'_>) -> Option<Declaration<'_>> {
    let named = |kind| {
        Some(Declaration::new(
            name_of(node.field("name")?),
            kind,
            whole(node),
        ))
    };
    let returning = |kind| {
        Some(Declaration {
            value: Step::declared(node.field("return_type"), None),
            function: Some(node),
            results: types::tuple_given_by(node),
            ..named(kind)?
        })
    };
    let extending = |kind| {
        Some(Declaration {
            bases: bases(node),
            is_lexical: kind == Kind::Class,
            ..named(kind)?
        })
    };
    let is_member = || {
        matches!(node.parent().kind(), "class_body" | "interface_body")
            || is_named_object(node.parent())
    };
    match node.kind() {
        "function_declaration" | "generator_function_declaration" | "function_signature" => {
            returning(Kind::Function)
        }
        "class_declaration" | "abstract_class_declaration" => extending(Kind::Class),
        "interface_declaration" => extending(Kind::Interface),
        "type_alias_declaration" => Some(Declaration {
            value: Step::declared(node.field("value"), None),
            ..named(Kind::Type)?
        }),
        "enum_declaration" => named(Kind::Type),
        "internal_module" => named(Kind::Namespace),
        "method_definition" | "method_signature" | "abstract_method_signature" if is_member() => {
            let is_accessor = node.has_keyword("get") || node.has_keyword("set");
            returning(if is_accessor {
                Kind::Property
            } else {
                Kind::Method
            })
        }
        "public_field_definition" => function_in_field(node.field_text("name")?, node),
        "pair" if is_member() => function_in_field(name_of(node.field("key")?), node),
        "variable_declarator" => named_variable(node),
        "export_statement" => {
            let value = node
                .field("value")
                .filter(|value| value.kind() != "identifier")?;
            named_value("default", node, Some(value), Some(Kind::Constant))
        }
        "assignment_expression" if is_top_level(node.parent()) => commonjs_export(node),
        _ => None,
    }
}

fn function_in_field<'a>(name: &'a str, field: Node<'a>) -> Option<Declaration<'a>> {
    let declaration = named_value(name, field, field.field("value").filter(is_function), None)?;
    Some(Declaration {
        kind: Kind::Method,
        ..declaration
    })
}

fn named_variable(declarator: Node<'_>) -> Option<Declaration<'_>> {
    let name = declarator
        .field("name")
        .filter(|name| name.kind() == "identifier")?;
    let mut statement = declarator.parent();
    if statement.parent().kind() == "export_statement" {
        statement = statement.parent();
    }
    let is_constant = is_top_level(statement) || is_top_level(whole(declarator));
    named_value(
        name.text(),
        declarator,
        declarator.field("value"),
        is_constant.then_some(Kind::Constant),
    )
}

fn commonjs_export(assignment: Node<'_>) -> Option<Declaration<'_>> {
    let target = assignment.field_text("left")?;
    let member = target
        .strip_prefix("module.")
        .unwrap_or(target)
        .strip_prefix("exports")?;
    let value = assignment.field("right")?;
    let name = value.field_text("name").or(member.strip_prefix('.'));
    named_value(name.unwrap_or("default"), assignment, Some(value), None)
}

fn fields(node: Node<'_>) -> Vec<(&str, Step<'_>)> {
    let known = || Step::declared(node.field("type"), node.field("value"));
    let field = match node.kind() {
        "public_field_definition" | "property_signature" => {
            node.field("name").map(name_of).zip(Some(known()))
        }
        "method_signature" if node.parent().kind() == "object_type" => node
            .field("name")
            .map(|name| (name_of(name), Step::Cast(node))),
        "enum_assignment" => node
            .field("name")
            .map(|name| (name_of(name), Step::Literal)),
        "enum_body" => {
            return node
                .fields("name")
                .map(|name| (name_of(name), Step::Literal))
                .collect();
        }
        "required_parameter" | "optional_parameter"
            if node.part("accessibility_modifier").is_some()
                || node.has_keyword("readonly")
                || node.part("override_modifier").is_some() =>
        {
            node.field_text("pattern")
                .zip(Some(Step::declared(node.field("type"), None)))
        }
        "pair" if is_named_object(node.parent()) => {
            node.field("key").map(name_of).zip(Some(known()))
        }
        "shorthand_property_identifier" if is_named_object(node.parent()) => {
            Some((node.text(), Step::Through(node)))
        }
        "assignment_expression" => {
            let target = node
                .field("left")
                .filter(|left| left.field_text("object") == Some("this"));
            target
                .and_then(|left| left.field_text("property"))
                .zip(node.field("right").map(Step::Through))
        }
        _ => None,
    };
    field.into_iter().collect()
}

/// Inside `function () {}` or a method of a plain object, `this` is not an instance of the class around it.
fn has_own_this(this: Node<'_>) -> bool {
    let binder = this
        .lineage()
        .find(|above| is_function(above) && above.kind() != "arrow_function");
    let class = this
        .lineage()
        .find(|above| above.kind() == "class_body")
        .map(Node::parent);
    class.is_some_and(|it| it.kind() == "class" && it.field_name() != "value")
        || binder
            .and_then(|it| it.field_text("parameters"))
            .is_some_and(|it| it.starts_with("(this"))
        || binder
            .is_some_and(|it| it.parent().kind() != "class_body" && !is_named_object(it.parent()))
}

fn step(node: Node<'_>) -> Step<'_> {
    let member = |object: &'static str, name: &'static str| {
        node.field(object)
            .zip(node.field_text(name))
            .map(|(object, name)| Step::Member(object, name))
    };
    let found = match node.kind() {
        "identifier" if matches!(node.text(), "eval" | "Function") => Some(Step::Reflective),
        "identifier" | "type_identifier" | "shorthand_property_identifier" => {
            Some(Step::Name(node.text()))
        }
        "this" if has_own_this(node) => Some(Step::Other),
        "this" => Some(Step::Own),
        // `const { size } = box` reads a member.
        "shorthand_property_identifier_pattern" => {
            Some(Step::Member(types::pattern_around(node), node.text()))
        }
        "pair_pattern" => node.field("key").map(|key| {
            Step::Select(
                node.parent(),
                name_of(key),
                if key.kind() == "property_identifier" {
                    Access::Any
                } else {
                    Access::Quoted
                },
            )
        }),
        "object_pattern" => Some(bindings::variable(node)),
        "await_expression" => node.first_part().map(|it| Step::Open(it, Opening::Await)),
        "super" => Some(Step::Super),
        "member_expression" if matches!(node.text(), "Reflect.apply" | "Reflect.construct") => {
            Some(Step::Reflective)
        }
        "member_expression" | "nested_identifier" => member("object", "property"),
        "nested_type_identifier" => member("module", "name"),
        "call_expression" => node.field("function").map(Step::Call),
        "new_expression" => node.field("constructor").map(Step::Construct),
        "subscript_expression" => node.field("object").zip(node.field("index")).map(
            |(object, index)| match super::literal(index) {
                Some(name) => Step::Select(object, name, Access::Quoted),
                None => Step::Index(object),
            },
        ),
        // `options ?? {}` has the members of `options`.
        "binary_expression"
            if matches!(node.field_text("operator"), Some("||" | "??"))
                && node.field_text("right") == Some("{}") =>
        {
            node.field("left").map(Step::Through)
        }
        "as_expression" if node.parts().count() > 1 => node.parts().last().map(Step::Cast),
        "parenthesized_expression"
        | "non_null_expression"
        | "satisfies_expression"
        | "as_expression"
        | "instantiation_expression" => node.first_part().map(Step::Through),
        // A function that is called where it is written is part of the code around it.
        "string"
        | "template_string"
        | "number"
        | "regex"
        | "array"
        | "import"
        | "arrow_function"
        | "function_expression" => Some(Step::Literal),
        _ => None,
    };
    found.unwrap_or(Step::Other)
}

fn core_of_type(node: Node<'_>) -> Step<'_> {
    let inner = match node.kind() {
        "type_annotation" | "parenthesized_type" | "readonly_type" => node.first_part(),
        "generic_type" => return types::generic(node),
        "object_type" | "intersection_type" => return Step::Shape(types::shape),
        "method_signature" if node.has_keyword("get") => node.field("return_type"),
        "function_type" | "method_signature" if !node.has_keyword("set") => {
            return Step::Shape(types::function_shape);
        }
        "union_type" | "literal_type" if types::choices(node).is_some() => {
            return Step::Shape(types::choice_shape);
        }
        "array_type" => {
            return node
                .first_part()
                .map_or(Step::Literal, |it| Step::Wrap(it, Wrapper::Sequence));
        }
        "union_type" => {
            match node
                .parts()
                .filter(|side| !matches!(side.text(), "null" | "undefined"))
                .collect::<Vec<_>>()[..]
            {
                [only] => Some(only),
                _ => None,
            }
        }
        "predefined_type" if matches!(node.text(), "any" | "unknown" | "object") => None,
        "predefined_type" | "tuple_type" | "literal_type" => return Step::Literal,
        "this_type" => return Step::OwnType,
        _ => return step(node),
    };
    inner.map_or(Step::Other, Step::Through)
}

fn is_inert(node: Node<'_>) -> bool {
    let holder = node.parent();
    match node.kind() {
        "import_statement" | "export_clause" | "jsx_closing_element" => true,
        "identifier" | "shorthand_property_identifier"
            if holder.kind() == "export_statement" || is_common_js_export(node) =>
        {
            true
        }
        _ => false,
    }
}

/// A name in `module.exports = { name }` is passed on, as by `export`, not used.
fn is_common_js_export(name: Node<'_>) -> bool {
    let holder = name
        .lineage()
        .skip(1)
        .take(3)
        .find(|above| !matches!(above.kind(), "object" | "pair"));
    holder
        .filter(|it| it.kind() == "assignment_expression")
        .and_then(|it| it.field_text("left"))
        .is_some_and(|target| {
            target.starts_with("module.exports") || target.starts_with("exports.")
        })
}
