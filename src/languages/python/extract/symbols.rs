//! What Python's nodes mean for definitions and calls.

use super::context::{self, guard, marks, string};
use super::{literal, target_names};
use crate::index::symbols::{Declaration, Known, Step, SymbolRules, Variable};
use crate::model::index::Kind;
use crate::syntax::tree::Node;

pub static RULES: SymbolRules = SymbolRules {
    declaring_kinds: &[
        "as_pattern",
        "assignment",
        "augmented_assignment",
        "class_definition",
        "dotted_name",
        "for_in_clause",
        "for_statement",
        "function_definition",
        "lambda_parameters",
        "named_expression",
        "nonlocal_statement",
        "parameters",
        "splat_pattern",
        "type_alias_statement",
        "type_parameter",
    ],
    guarding_kinds: &[
        "boolean_operator",
        "call",
        "conditional_expression",
        "decorated_definition",
        "elif_clause",
        "if_statement",
        "try_statement",
        "with_statement",
    ],
    declaration,
    variables,
    fields,
    step,
    core_of_type,
    is_inert,
    marks,
    guard,
    parameters: context::parameters,
    string,
};

pub fn scope_of(node: Node<'_>) -> Option<Node<'_>> {
    node.lineage().skip(1).find(|above| {
        matches!(
            above.kind(),
            "function_definition" | "class_definition" | "lambda"
        )
    })
}

fn is_decorated_with(function: Node<'_>, endings: &[&str]) -> bool {
    let mut decorators = function
        .parent()
        .parts()
        .take_while(|part| part.kind() == "decorator");
    decorators.any(|decorator| {
        endings
            .iter()
            .any(|ending| decorator.text().ends_with(ending))
    })
}

fn declaration(node: Node<'_>) -> Option<Declaration<'_>> {
    let whole = if node.parent().kind() == "decorated_definition" {
        node.parent()
    } else {
        node
    };
    match node.kind() {
        "function_definition" => {
            let kind = match scope_of(node).map(Node::kind) {
                Some("class_definition") if is_decorated_with(node, &["property", ".setter"]) => {
                    Kind::Property
                }
                Some("class_definition") => Kind::Method,
                _ => Kind::Function,
            };
            Some(Declaration {
                value: Known::from(node.field("return_type"), None),
                function: Some(node),
                ..Declaration::new(node.field_text("name")?, kind, whole)
            })
        }
        "class_definition" => {
            let bases: Vec<_> = node
                .field("superclasses")
                .into_iter()
                .flat_map(Node::parts)
                .filter(|it| it.kind() != "keyword_argument")
                .collect();
            let is_protocol = bases.iter().any(|base| {
                base.text()
                    .split('[')
                    .next()
                    .is_some_and(|name| name.ends_with("Protocol"))
            });
            Some(Declaration {
                bases,
                ..Declaration::new(
                    node.field_text("name")?,
                    if is_protocol {
                        Kind::Interface
                    } else {
                        Kind::Class
                    },
                    whole,
                )
            })
        }
        "assignment"
            if node.parent().kind() == "expression_statement" && scope_of(node).is_none() =>
        {
            let name = node
                .field("left")
                .filter(|left| left.kind() == "identifier" && left.text() != "__all__")?
                .text();
            Some(Declaration {
                value: Known::from(node.field("type"), node.field("right")),
                ..Declaration::new(name, Kind::Constant, node)
            })
        }
        "type_alias_statement" => Some(Declaration::new(
            node.field("left")?.leaves().next()?.text(),
            Kind::Type,
            node,
        )),
        _ => None,
    }
}

fn variables(node: Node<'_>) -> Vec<Variable<'_>> {
    let (target, known) = match node.kind() {
        "parameters" | "lambda_parameters" => return parameters(node),
        "type_parameter" => return type_parameters(node),
        "nonlocal_statement" => return outer_variables(node),
        "assignment" => (
            node.field("left"),
            Known::from(node.field("type"), node.field("right")),
        ),
        "named_expression" => (node.field("name"), Known::from(None, node.field("value"))),
        "for_statement" | "for_in_clause" => (node.field("left"), Known::Nothing),
        // Both `with a as b` and `case A() as b` end with what they bind.
        "as_pattern" => (node.parts().last(), Known::Nothing),
        "splat_pattern" => (Some(node), Known::Nothing),
        "dotted_name" if is_capture(node) => (Some(node), Known::Nothing),
        "augmented_assignment" if scope_of(node).is_some() => (node.field("left"), Known::Nothing),
        _ => return Vec::new(),
    };
    let scope = match (node.kind(), scope_of(node)) {
        ("for_in_clause", _) => node.parent(),
        (_, Some(function)) if function.kind() != "class_definition" => {
            function.field("body").unwrap_or(function)
        }
        (_, None) if node.kind() != "assignment" => node.syntax.root(),
        // A class's own names hide the module's, but only outside its methods.
        (_, Some(class)) => return class_variables(target, node, class),
        _ => return Vec::new(),
    };
    let is_global = |name: &str| {
        scope
            .parts()
            .take(4)
            .filter(|it| it.kind() == "global_statement")
            .flat_map(Node::parts)
            .any(|it| it.text() == name)
    };
    let names = target
        .into_iter()
        .flat_map(target_names)
        .filter(|name| !is_global(name.text()));
    names
        .map(|name| Variable {
            name: name.text(),
            scope: scope.span(),
            known: if Some(name) == target {
                known
            } else {
                Known::Nothing
            },
        })
        .collect()
}

/// In a `case`, a name without dots takes the value, unless it is the class of `Name(…)`.
fn is_capture(name: Node<'_>) -> bool {
    matches!(
        name.parent().kind(),
        "case_pattern" | "keyword_pattern" | "union_pattern"
    ) && name.parts().count() == 1
}

/// The `T` of `def f[T]`, `class C[T]` and `type A[T] = …`. The grammar gives `list[T]` the same kind of node.
fn type_parameters(list: Node<'_>) -> Vec<Variable<'_>> {
    let alias_name = list.parent().parent();
    let holder = if list.field_name() == "type_parameters" {
        list.parent()
    } else if alias_name.field_name() == "left" {
        alias_name.parent()
    } else {
        return Vec::new();
    };
    list.parts()
        .filter_map(|parameter| parameter.leaves().find(|it| it.kind() == "identifier"))
        .map(|name| Variable {
            name: name.text(),
            scope: holder.span(),
            known: Known::Nothing,
        })
        .collect()
}

/// An inner function may give these any value, so the outer function's own assignments do not settle them.
fn outer_variables(statement: Node<'_>) -> Vec<Variable<'_>> {
    let Some(body) = scope_of(statement)
        .and_then(scope_of)
        .and_then(|outer| outer.field("body"))
    else {
        return Vec::new();
    };
    statement
        .parts()
        .map(|name| Variable {
            name: name.text(),
            scope: body.span(),
            known: Known::Nothing,
        })
        .collect()
}

fn class_variables<'a>(
    target: Option<Node<'a>>,
    statement: Node<'a>,
    class: Node<'a>,
) -> Vec<Variable<'a>> {
    let rest = (statement.raw().after..class.raw().after).map(|index| class.syntax.node(index));
    let next_method = rest
        .take(2000)
        .find(|node| node.kind() == "function_definition");
    let scope =
        statement.span().end..next_method.map_or(class.span().end, |method| method.span().start);
    let names = target.into_iter().flat_map(target_names);
    names
        .map(|name| Variable {
            name: name.text(),
            scope: scope.clone(),
            known: Known::Nothing,
        })
        .collect()
}

fn parameters(list: Node<'_>) -> Vec<Variable<'_>> {
    let function = list.parent();
    let is_method = scope_of(function).is_some_and(|scope| scope.kind() == "class_definition")
        && !is_decorated_with(function, &["staticmethod"]);
    let variable = |(index, parameter): (usize, Node<'_>)| {
        let name = list
            .syntax
            .node(parameter.index)
            .leaves()
            .find(|leaf| leaf.kind() == "identifier")?;
        let known = match (index, name.parent().field("type")) {
            (0, _) if is_method => Known::Own {
                is_class: name.text() == "cls" || is_decorated_with(function, &["classmethod"]),
                at: name,
            },
            _ if name.parent().kind().ends_with("splat_pattern") => Known::Nothing,
            (_, written) => Known::from(written, None),
        };
        Some(Variable {
            name: name.text(),
            scope: function.field("body")?.span(),
            known,
        })
    };
    list.parts().enumerate().filter_map(variable).collect()
}

fn fields(node: Node<'_>) -> Vec<(&str, Known<'_>)> {
    if node.kind() != "assignment" {
        return Vec::new();
    }
    let name = node.field("left").and_then(|left| match left.kind() {
        "attribute" if matches!(left.field_text("object"), Some("self" | "cls")) => {
            left.field_text("attribute")
        }
        "identifier" if scope_of(node).is_some_and(|scope| scope.kind() == "class_definition") => {
            Some(left.text())
        }
        _ => None,
    });
    name.map(|name| (name, Known::from(node.field("type"), node.field("right"))))
        .into_iter()
        .collect()
}

fn step(node: Node<'_>) -> Step<'_> {
    let found = match node.kind() {
        "identifier" if matches!(node.text(), "eval" | "exec") => Some(Step::Reflective),
        "identifier" => Some(Step::Name(node.text())),
        "attribute" => node
            .field("object")
            .zip(node.field_text("attribute"))
            .map(|(object, name)| Step::Member(object, name)),
        "call" => node.field("function").map(|callee| {
            let first = || node.field("arguments").and_then(Node::first_part);
            match callee.text() {
                "super" => Step::Super,
                "getattr" | "methodcaller" | "operator.methodcaller" => Step::Reflective,
                "cast" | "typing.cast" => first().map_or(Step::Other, Step::Cast),
                "type" if first().is_some_and(|argument| argument.text() == "self") => {
                    Step::OwnType
                }
                _ => Step::Call(callee),
            }
        }),
        // `case Point(x=0)` reads the member `x`.
        "keyword_pattern" => node
            .lineage()
            .find(|above| above.kind() == "class_pattern")
            .and_then(Node::first_part)
            .zip(node.first_part())
            .map(|(class, name)| Step::Member(class, name.text())),
        "subscript" => node.field("value").map(Step::Index),
        "await" | "parenthesized_expression" | "type" => node.first_part().map(Step::Through),
        // A forward reference.
        "string" if node.parent().kind() == "type" => literal(node).map(Step::Name),
        "string"
        | "concatenated_string"
        | "integer"
        | "float"
        | "true"
        | "false"
        | "list"
        | "dictionary"
        | "set"
        | "tuple"
        | "list_comprehension"
        | "dictionary_comprehension"
        | "set_comprehension"
        | "generator_expression"
        | "lambda" => Some(Step::Literal),
        _ => None,
    };
    found.unwrap_or(Step::Other)
}

fn core_of_type(node: Node<'_>) -> Step<'_> {
    match node.kind() {
        "identifier" => match node.text() {
            "Self" => Step::OwnType,
            "str" | "bytes" | "int" | "float" | "bool" | "list" | "dict" | "set" | "frozenset"
            | "tuple" | "List" | "Dict" | "Set" | "Tuple" => Step::Literal,
            name => Step::Name(name),
        },
        "string" => literal(node).map_or(Step::Other, Step::Name),
        "generic_type" | "subscript" => match node.first_part() {
            Some(head)
                if ["Optional", "Final", "ClassVar", "Annotated"]
                    .iter()
                    .any(|wrapper| head.text().ends_with(wrapper)) =>
            {
                node.parts().nth(1).map_or(Step::Other, Step::Through)
            }
            head => head.map_or(Step::Other, Step::Through),
        },
        "type_parameter" => node.first_part().map_or(Step::Other, Step::Through),
        "binary_operator" | "union_type" => {
            match node
                .parts()
                .filter(|side| side.text() != "None")
                .collect::<Vec<_>>()[..]
            {
                [only] => Step::Through(only),
                _ => Step::Other,
            }
        }
        _ => step(node),
    }
}

fn holds_only_new_names(holder: Node<'_>) -> bool {
    matches!(
        holder.kind(),
        "list_splat_pattern" | "dictionary_splat_pattern" | "pattern_list" | "keyword_pattern"
    )
}

fn is_inert(node: Node<'_>) -> bool {
    match node.kind() {
        "import_statement"
        | "import_from_statement"
        | "future_import_statement"
        | "global_statement" => true,
        "identifier" => {
            let is_target = node.field_name() == "left" && node.parent().kind() == "assignment";
            is_target
                || matches!(node.field_name(), "attribute" | "name")
                || holds_only_new_names(node.parent())
                || matches!(
                    node.parent().kind(),
                    "parameters" | "typed_parameter" | "lambda_parameters"
                )
        }
        _ => false,
    }
}
