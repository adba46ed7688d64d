//! What Python's nodes mean for definitions and calls.

use super::bindings;
use super::context::{self, marks, string};
use super::literal;
use super::types;
use crate::model::index::Kind;
use crate::model::index::types::Opening;
use crate::semantic::index::symbols::{Declaration, Step, SymbolRules};
use crate::syntax::tree::Node;

pub static RULES: SymbolRules = SymbolRules {
    scope: bindings::scope,
    naming_kinds: bindings::NAMING_KINDS,
    mention: bindings::mention,
    variable: bindings::variable,
    modifiers: types::modifiers,
    shape_around: |_| None,
    informs_arguments: |_| true,
    flow: super::flow::FLOW,
    results: super::flow::RESULTS,
    narrowing_kinds: &["call", "match_statement"],
    narrowed: types::narrowed,
    declaring_kinds: &[
        "as_pattern",
        "assignment",
        "class_definition",
        "for_statement",
        "function_definition",
        "type_alias_statement",
    ],
    guarding_kinds: super::guards::KINDS,
    declaration,
    fields,
    step,
    core_of_type,
    is_inert,
    marks,
    string,
    is_outside: bindings::is_outside,
    guard: super::guards::guard,
    parameters: context::parameters,
    argument: context::argument,
    placeholders: &["None"],
    finish: super::applications::read,
};

pub fn scope_of(node: Node<'_>) -> Option<Node<'_>> {
    node.lineage().skip(1).find(|above| {
        matches!(
            above.kind(),
            "function_definition" | "class_definition" | "lambda"
        )
    })
}

/// What a name or a dotted name ends with.
pub fn last_name(path: Node<'_>) -> &str {
    path.text().rsplit('.').next().unwrap_or("")
}

pub fn is_decorated_with(function: Node<'_>, names: &[&str]) -> bool {
    let decorators = function
        .parent()
        .parts()
        .take_while(|part| part.kind() == "decorator")
        .filter_map(Node::first_part);
    decorators
        .map(|decorator| decorator.field("function").unwrap_or(decorator))
        .any(|callee| names.contains(&last_name(callee)))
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
                Some("class_definition")
                    if is_decorated_with(
                        node,
                        &[
                            "property",
                            "cached_property",
                            "abstractproperty",
                            "classproperty",
                            "hybrid_property",
                            "setter",
                        ],
                    ) =>
                {
                    Kind::Property
                }
                Some("class_definition") => Kind::Method,
                _ => Kind::Function,
            };
            Some(Declaration {
                value: Step::declared(node.field("return_type"), None),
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
            let is_protocol = bases
                .iter()
                .any(|base| last_name(base.field("value").unwrap_or(*base)) == "Protocol");
            let mut options = node.field("superclasses").into_iter().flat_map(Node::parts);
            Some(Declaration {
                bases,
                option: options
                    .find(|it| it.field_text("name") == Some("metaclass"))
                    .map(Node::text),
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
            let written = node
                .field("type")
                .filter(|written| !matches!(last_name(*written), "TypeAlias" | "Final"));
            Some(Declaration {
                value: Step::declared(written, node.field("right")),
                ..Declaration::new(name, Kind::Constant, node)
            })
        }
        "type_alias_statement" => Some(Declaration {
            value: Step::declared(node.field("right"), None),
            ..Declaration::new(
                node.field("left")?.leaves().next()?.text(),
                Kind::Type,
                node,
            )
        }),
        _ => None,
    }
}

fn fields(node: Node<'_>) -> Vec<(&str, Step<'_>)> {
    let Some(whole) = node.field("left").or(node.field("alias")) else {
        return Vec::new();
    };
    let is_group =
        |it: Node<'_>| it.kind().contains("pattern") || matches!(it.kind(), "tuple" | "list");
    let field = |target| {
        field_name(target).map(|name| match node.kind() {
            "assignment" if target == whole => (
                name,
                Step::declared(node.field("type"), node.field("right")),
            ),
            _ => (name, Step::Unknown),
        })
    };
    whole.walk(is_group).filter_map(field).collect()
}

fn field_name(target: Node<'_>) -> Option<&str> {
    match target.kind() {
        "attribute" if matches!(target.field_text("object"), Some("self" | "cls")) => {
            target.field_text("attribute")
        }
        "identifier" if scope_of(target)?.kind() == "class_definition" => Some(target.text()),
        _ => None,
    }
}

/// `super(Other, self)` starts after another class than the one that it is written in.
fn is_class_around(name: Node<'_>, call: Node<'_>) -> bool {
    call.lineage()
        .find(|it| it.kind() == "class_definition")
        .and_then(|it| it.field_text("name"))
        == Some(name.text())
}

fn step(node: Node<'_>) -> Step<'_> {
    let found = match node.kind() {
        "identifier"
            if matches!(node.text(), "eval" | "exec") && node.field_name() != "attribute" =>
        {
            Some(Step::Reflective)
        }
        "identifier" => Some(Step::Name(node.text())),
        "attribute" => node
            .field("object")
            .zip(node.field_text("attribute"))
            .map(|(object, name)| Step::Member(object, name)),
        "call" => node.field("function").map(|callee| {
            let first = || node.field("arguments").and_then(Node::first_part);
            match callee.text() {
                "super" if first().is_none_or(|class| is_class_around(class, node)) => Step::Super,
                "super" => Step::Unknown,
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
        "subscript" if node.part("slice").is_some() => None,
        "subscript"
            if node.field_name() == "right"
                && let Some(shape) = types::shape(node) =>
        {
            Some(shape)
        }
        "subscript" => node.field("value").map(Step::Index),
        "await" => node.first_part().map(|it| Step::Open(it, Opening::Await)),
        "parenthesized_expression" | "type" => node.first_part().map(Step::Through),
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
                if matches!(
                    last_name(head),
                    "Optional" | "Final" | "ClassVar" | "Annotated"
                ) =>
            {
                node.parts().nth(1).map_or(Step::Other, Step::Through)
            }
            head => types::collection(node)
                .or_else(|| types::shape(node))
                .unwrap_or(head.map_or(Step::Other, Step::Through)),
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

fn is_inert(node: Node<'_>) -> bool {
    node.kind().ends_with("import_statement") || node.kind() == "import_from_statement"
}
