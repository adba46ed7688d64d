//! What Python's classes and annotations say of members.

use super::symbols::is_decorated_with;
use super::symbols::last_name;
use crate::base::text::has_word;
use crate::model::index::types::{Modifiers, Wrapper};
use crate::semantic::index::symbols::Step;
use crate::syntax::tree::Node;

pub fn modifiers(node: Node<'_>) -> Modifiers {
    let mut modifiers = Modifiers::empty();
    if node.kind() == "function_definition" {
        modifiers.set(
            Modifiers::ABSTRACT,
            is_decorated_with(node, &["abstractmethod", "abstractproperty"]),
        );
        modifiers.set(
            Modifiers::ASYNC,
            node.has_keyword("async")
                && !node
                    .field_text("return_type")
                    .is_some_and(|it| it.starts_with("Async")),
        );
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

/// `list[Cart]` and its kin.
pub fn collection(generic: Node<'_>) -> Option<Step<'_>> {
    let arguments = generic.part("type_parameter").map_or_else(
        || {
            generic
                .fields("subscript")
                .filter(|it| it.is_named())
                .collect()
        },
        |it| Vec::from_iter(it.parts()),
    );
    match (
        generic.first_part()?.text().rsplit('.').next()?,
        &arguments[..],
    ) {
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

/// Any function in a condition may be a type guard.
pub fn narrowed(node: Node<'_>) -> Vec<Node<'_>> {
    if node.kind() == "match_statement" {
        return node.fields("subject").collect();
    }
    let is_connective = |it: &Node<'_>| {
        matches!(
            it.parent().kind(),
            "not_operator"
                | "boolean_operator"
                | "parenthesized_expression"
                | "comparison_operator"
        )
    };
    let whole = node.lineage().find(|it| !is_connective(it)).unwrap_or(node);
    let is_condition = whole.field_name() == "condition"
        || matches!(
            whole.parent().kind(),
            "assert_statement" | "conditional_expression" | "if_clause"
        );
    let callee = node.field_text("function").unwrap_or("");
    let is_test =
        matches!(callee, "isinstance" | "issubclass") || callee.ends_with("assertIsInstance");
    let first = node
        .field("arguments")
        .and_then(Node::first_part)
        .filter(|_| is_test || (is_condition && !matches!(callee, "len" | "hasattr")));
    Vec::from_iter(first.map(|it| {
        it.field("name")
            .filter(|_| it.kind() == "named_expression")
            .unwrap_or(it)
    }))
}
