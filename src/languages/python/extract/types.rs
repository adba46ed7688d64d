//! What Python's classes and annotations say of members.

use super::literal;
use super::symbols::is_decorated_with;
use super::symbols::last_name;
use crate::base::text::has_word;
use crate::model::index::Kind;
use crate::model::index::types::{Modifiers, Wrapper};
use crate::semantic::index::symbols::Declaration;
use crate::semantic::index::symbols::Step;
use crate::syntax::tree::Node;

pub fn modifiers(node: Node<'_>) -> Modifiers {
    let mut modifiers = Modifiers::empty();
    if node.kind() == "function_definition" {
        modifiers.set(
            Modifiers::ABSTRACT,
            is_decorated_with(node, &["abstractmethod", "abstractproperty"]),
        );
        modifiers.set(Modifiers::ASYNC, node.has_keyword("async"));
        modifiers.set(
            Modifiers::STATIC,
            is_decorated_with(node, &["staticmethod", "classmethod"]),
        );
        modifiers.set(Modifiers::REQUESTED, is_decorated_with(node, &["fixture"]));
        let result = node
            .field("return_type")
            .and_then(Node::first_part)
            .and_then(Node::first_part);
        modifiers.set(
            Modifiers::GUARD,
            result.is_some_and(|head| matches!(last_name(head), "TypeGuard" | "TypeIs")),
        );
    } else if matches!(node.kind(), "generic_type" | "subscript") {
        modifiers = Modifiers::OPEN;
    } else if node.kind() == "class_definition" {
        modifiers.set(
            Modifiers::OPTIONAL,
            node.field_text("superclasses")
                .is_some_and(|bases| has_word(bases, "total")),
        );
    } else if let Some(written) = node.field_text("type").filter(|_| {
        node.field("left")
            .is_some_and(|it| it.kind() == "identifier")
    }) {
        let value = node.field("right");
        let is_described = |it: &Node<'_>| {
            it.field("function")
                .is_some_and(|callee| matches!(last_name(callee), "field" | "ib"))
        };
        let options: Vec<_> = value
            .filter(is_described)
            .and_then(|it| it.field("arguments"))
            .into_iter()
            .flat_map(Node::parts)
            .collect();
        let has = |name: &str| {
            options
                .iter()
                .any(|it| it.field_text("name").is_none_or(|own| own == name))
        };
        modifiers.set(Modifiers::PARAMETER, !has_word(written, "ClassVar"));
        modifiers.set(
            Modifiers::OPTIONAL,
            value.is_some_and(|it| !is_described(&it))
                || has("default")
                || has("default_factory")
                || has("factory")
                || has_word(written, "NotRequired"),
        );
        modifiers.set(Modifiers::KEYWORD_ONLY, has("kw_only"));
        // The constructor takes it under another name, or not at all, or it stands in a branch.
        let is_plain = node.parent().parent().parent().kind() == "class_definition";
        modifiers.set(
            Modifiers::OPEN,
            has("init") || has("alias") || has_word(written, "KW_ONLY") || !is_plain,
        );
    }
    modifiers
}

pub fn type_arguments(generic: Node<'_>) -> Vec<Node<'_>> {
    match generic.part("type_parameter") {
        Some(list) => list.parts().collect(),
        None => generic
            .fields("subscript")
            .filter(|argument| argument.is_named())
            .collect(),
    }
}

/// A string or a whole number that has one spelling.
pub fn choice(value: Node<'_>) -> Option<&str> {
    const LONGEST: usize = 60;
    let is_plain = |text: &&str| {
        value.text().starts_with(['"', '\''])
            && !text.contains(['\\', ' ', '"', '\''])
            && text.len() <= LONGEST
    };
    literal(value)
        .filter(is_plain)
        .or(Some(value.text()).filter(|text| text.bytes().all(|byte| byte.is_ascii_digit())))
}

/// What a `Literal` allows, besides `None` and the truth values.
fn choices(generic: Node<'_>) -> Option<Vec<&str>> {
    let values = type_arguments(generic).into_iter().map(|argument| {
        argument
            .first_part()
            .filter(|_| argument.kind() == "type")
            .unwrap_or(argument)
    });
    values
        .filter(|value| !matches!(value.kind(), "none" | "true" | "false"))
        .map(choice)
        .collect()
}

/// A `Literal` or a `Callable`.
pub fn shape(generic: Node<'_>) -> Option<Step<'_>> {
    match last_name(generic.first_part()?) {
        "Literal" if choices(generic).is_some_and(|all| !all.is_empty()) => {
            Some(Step::Shape(|node| Declaration {
                choices: choices(node).unwrap_or_default(),
                ..Declaration::new("Literal", Kind::Shape, node)
            }))
        }
        "Callable" if type_arguments(generic).first()?.text().starts_with('[') => {
            Some(Step::Shape(|node| Declaration {
                function: Some(node),
                ..Declaration::new("Callable", Kind::Shape, node)
            }))
        }
        _ => None,
    }
}

/// `list[Cart]` and its kin.
pub fn collection(generic: Node<'_>) -> Option<Step<'_>> {
    match (
        last_name(generic.first_part()?),
        &type_arguments(generic)[..],
    ) {
        ("Generator" | "AsyncGenerator" | "AsyncIterator", [item, ..]) => {
            Some(Step::Wrap(*item, Wrapper::Sequence))
        }
        (
            "list" | "List" | "set" | "Set" | "frozenset" | "deque" | "Sequence" | "Iterable"
            | "Iterator" | "Collection",
            [item],
        ) => Some(Step::Wrap(*item, Wrapper::Sequence)),
        ("tuple" | "Tuple", [item, rest]) if rest.text() == "..." => {
            Some(Step::Wrap(*item, Wrapper::Sequence))
        }
        ("dict" | "Dict" | "Mapping" | "MutableMapping" | "defaultdict", [_, value]) => {
            Some(Step::Wrap(*value, Wrapper::Map))
        }
        ("Awaitable", [result]) => Some(Step::Wrap(*result, Wrapper::Future)),
        _ => None,
    }
}

pub fn narrowed(node: Node<'_>) -> Vec<Node<'_>> {
    if node.kind() == "match_statement" {
        return node.fields("subject").collect();
    }
    let is_test = node.field("function").is_some_and(|callee| {
        matches!(
            last_name(callee),
            "isinstance" | "issubclass" | "assertIsInstance"
        )
    });
    let first = node
        .field("arguments")
        .and_then(Node::first_part)
        .filter(|_| is_test);
    Vec::from_iter(first.map(|it| {
        it.field("name")
            .filter(|_| it.kind() == "named_expression")
            .unwrap_or(it)
    }))
}
