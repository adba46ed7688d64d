//! Rust's types, and the places where code must fit one: literals, patterns, `match` and `impl`.

use super::attributes::is_conditional;
use super::flow::has_modifier;
use crate::model::index::Expression;
use crate::model::index::ExpressionId;
use crate::model::index::Kind;
use crate::model::index::types::Access;
use crate::model::index::types::{Form, Modifiers, Wrapper};
use crate::semantic::index::definitions::leading;
use crate::semantic::index::symbols::{Builder, Declaration, Step};
use crate::syntax::grammar::Role;
use crate::syntax::tree::Node;

/// The names of a tuple's fields. One with more is taken to be open.
const POSITIONS: [&str; 16] = [
    "0", "1", "2", "3", "4", "5", "6", "7", "8", "9", "10", "11", "12", "13", "14", "15",
];

fn has_attribute(node: Node<'_>, start: &str) -> bool {
    leading(node).any(|it| it.text().starts_with(start))
}

fn has_gated_positions(fields: Node<'_>) -> bool {
    fields.kind() == "ordered_field_declaration_list" && fields.parts().any(is_conditional)
}

pub fn modifiers(node: Node<'_>) -> Modifiers {
    let mut modifiers = match (node.kind(), node.field("body")) {
        ("struct_item" | "enum_variant", Some(body)) if body.kind().starts_with("ordered") => {
            let is_unsure =
                body.fields("type").count() > POSITIONS.len() || has_gated_positions(body);
            Modifiers::RECORD
                | Modifiers::TUPLE
                | if is_unsure {
                    Modifiers::OPEN
                } else {
                    Modifiers::empty()
                }
        }
        ("struct_item" | "enum_variant", None) => Modifiers::RECORD | Modifiers::UNIT,
        ("struct_item" | "enum_variant", _) => Modifiers::RECORD,
        // An `impl` for a type without a size may leave out what needs one.
        ("function_signature_item" | "associated_type", _)
            if !node
                .part("where_clause")
                .is_some_and(|it| it.text().contains("Sized")) =>
        {
            Modifiers::ABSTRACT
        }
        ("const_item", _) if node.field("value").is_none() => Modifiers::ABSTRACT,
        ("trait_item", Some(body)) if body.parts().any(is_macro_call) => Modifiers::OPEN,
        ("function_type", _) => return Modifiers::OPEN,
        ("macro_definition", _) if takes_only_expressions(node) => Modifiers::TAKES_EXPRESSIONS,
        _ => Modifiers::empty(),
    };
    // A `match` need not name a variant that cannot be made.
    let is_impossible = node.kind() == "enum_variant"
        && node.field("body").is_some_and(|fields| {
            fields
                .leaves()
                .any(|part| matches!(part.text(), "Infallible" | "Never" | "Void" | "!"))
        });
    if node.kind() == "associated_type" {
        modifiers |= Modifiers::OPEN;
    }
    modifiers.set(Modifiers::PRIVATE, is_private(node));
    modifiers.set(
        Modifiers::EXTENSIBLE,
        has_attribute(node, "#[non_exhaustive"),
    );
    modifiers.set(Modifiers::VARIANT, node.kind() == "enum_variant");
    modifiers.set(
        Modifiers::OPTIONAL,
        is_impossible || has_gated_positions(node) || is_conditional(node),
    );
    for (keyword, modifier) in [
        ("async", Modifiers::ASYNC),
        ("const", Modifiers::CONST),
        ("unsafe", Modifiers::UNSAFE),
    ] {
        modifiers.set(
            modifier,
            has_modifier(node, keyword) || node.has_keyword(keyword),
        );
    }
    modifiers.set(
        Modifiers::READONLY,
        node.kind() == "static_item" && node.part("mutable_specifier").is_none(),
    );
    modifiers.set(
        Modifiers::ENCLOSED,
        is_private(node)
            && node.part("visibility_modifier").is_none()
            && !is_as_visible_as_holder(node),
    );
    modifiers
}

fn takes_only_expressions(definition: Node<'_>) -> bool {
    let mut patterns = definition
        .parts()
        .filter_map(|rule| rule.field("left"))
        .flat_map(Node::descendants)
        .filter(|part| part.is_leaf() || part.kind() == "fragment_specifier");
    patterns.all(|part| match part.kind() {
        "metavariable" => true,
        _ => {
            matches!(part.text(), "expr" | "expr_2021" | "literal" | "block")
                || !part.text().starts_with(char::is_alphabetic)
        }
    })
}

/// The parts of a trait, of its implementations and of an enum are.
fn is_as_visible_as_holder(node: Node<'_>) -> bool {
    let holder = node.parent().parent();
    holder.kind() == "trait_item"
        || (holder.kind() == "impl_item" && holder.field("trait").is_some())
        || [node, node.parent(), holder]
            .iter()
            .any(|it| it.kind() == "enum_variant")
}

fn is_private(node: Node<'_>) -> bool {
    let (holder, is_open) = (node.parent().parent(), is_as_visible_as_holder(node));
    let public = node
        .children()
        .filter(|it| it.kind() == "visibility_modifier" && it.text() == "pub")
        .count();
    let needed = if node.kind() == "ordered_field_declaration_list" {
        node.fields("type").count()
    } else {
        1
    };
    let is_hidden = |it: Node<'_>| has_attribute(it, "#[doc(hidden)");
    (!is_open && public < needed)
        || is_hidden(node)
        || (holder.kind() == "impl_item" && is_hidden(holder))
}

fn is_macro_call(item: Node<'_>) -> bool {
    matches!(item.kind(), "macro_invocation" | "expression_statement")
}

pub fn fields(node: Node<'_>) -> Vec<(&str, Step<'_>)> {
    match (node.kind(), node.field_text("name")) {
        ("field_declaration", Some(name)) => vec![(name, Step::declared(node.field("type"), None))],
        ("enum_variant", Some(name)) => vec![(name, Step::Shape(variant))],
        ("ordered_field_declaration_list", _) => POSITIONS
            .into_iter()
            .zip(node.fields("type").map(Step::Cast))
            .collect(),
        _ => Vec::new(),
    }
}

/// The field of a variant or a tuple struct that a name in its pattern stands for.
pub fn matched_field<'a>(builder: &mut Builder<'a>, name: Node<'a>, depth: usize) -> ExpressionId {
    let part = if name.parent().kind() == "tuple_struct_pattern" {
        name
    } else {
        name.parent()
    };
    let earlier = Vec::from_iter(part.parent().children().take_while(|own| *own != part));
    let position = POSITIONS
        .get(earlier.iter().filter(|own| own.text() == ",").count())
        .filter(|_| earlier.iter().all(|own| own.text() != ".."));
    let Some((shape, position)) = part.parent().field("type").zip(position) else {
        return builder.intern(Expression::Opaque);
    };
    // A variant that is imported goes by its bare name, so it is looked for in what is matched.
    let arm = part.parent().parent();
    let matched = (arm.kind() == "match_pattern" && shape.kind() == "identifier")
        .then(|| arm.parent().parent().parent().field("value"))
        .flatten();
    let shape = match matched {
        Some(value) => builder.apply(Step::Select(value, shape.text(), Access::Any), value, depth),
        None => builder.expression(shape, depth),
    };
    let field = Expression::Keyword(shape, builder.text(*position));
    builder.intern(field)
}

pub fn variant_around(field: Node<'_>) -> Option<Node<'_>> {
    [field.parent(), field.parent().parent()]
        .into_iter()
        .find(|it| it.kind() == "enum_variant")
}

pub fn variant(node: Node<'_>) -> Declaration<'_> {
    Declaration {
        value: Step::Own,
        ..Declaration::new(node.field_text("name").unwrap_or(""), Kind::Shape, node)
    }
}

pub fn generic(node: Node<'_>) -> Step<'_> {
    let head = node.field("type").unwrap_or(node);
    let arguments: Vec<_> = node
        .field("type_arguments")
        .into_iter()
        .flat_map(Node::parts)
        .filter(|it| it.kind() != "lifetime")
        .collect();
    match (head.text().rsplit(':').next().unwrap_or(""), &arguments[..]) {
        ("Box" | "Rc" | "Arc" | "Pin", [inner, ..]) => Step::Through(*inner),
        ("Option" | "Result", [inner, ..]) => Step::Wrap(*inner, Wrapper::Fallible),
        ("Vec" | "VecDeque" | "HashSet" | "BTreeSet", [inner, ..]) => {
            Step::Wrap(*inner, Wrapper::Sequence)
        }
        ("HashMap" | "BTreeMap", [_, inner, ..]) => Step::Wrap(*inner, Wrapper::Map),
        _ => Step::Through(head),
    }
}

pub fn read_applications(builder: &mut Builder<'_>) {
    let kinds = [
        "struct_expression",
        "struct_pattern",
        "tuple_struct_pattern",
        "match_block",
        "impl_item",
    ];
    for node in builder.binder.syntax.nodes_of(&kinds) {
        _ = match node.kind() {
            "match_block" => arms(builder, node),
            "impl_item" => {
                derivable(builder, node);
                implementation(builder, node)
            }
            _ => literal(builder, node),
        };
    }
}

fn literal<'a>(builder: &mut Builder<'a>, node: Node<'a>) -> Option<()> {
    let written = node.field("name").or(node.field("type"))?;
    let parts: Vec<_> = node
        .field("body")
        .unwrap_or(node)
        .children()
        .filter(|it| {
            *it != written
                && it.role() != Role::Comment
                && !matches!(it.text(), "{" | "}" | "(" | ")" | ",")
        })
        .collect();
    let has_spread = parts
        .iter()
        .any(|it| it.text().starts_with("..") && !it.text().starts_with("..="));
    let is_tuple = node.kind() == "tuple_struct_pattern";
    let name = |it: &Node<'a>| {
        it.field("field")
            .or(it.field("name"))
            .or(it.part("identifier"))
            .filter(|_| !is_tuple && !it.text().starts_with(".."))
    };
    // A field under `cfg` may be left out of the build, along with its declaration.
    let is_gated = |it: &&Node<'a>| it.text().starts_with("#[") || has_attribute(**it, "#[");
    let named: Vec<_> = parts
        .iter()
        .filter(|it| !is_gated(it))
        .filter_map(name)
        .collect();
    let subject = builder.named_type(written, 0);
    let application = builder.apply_to(subject, Form::Literal, node, &named)?;
    application.has_spread = has_spread || parts.iter().any(|it| is_gated(&it));
    application.positional = if is_tuple { parts.len() as u32 } else { 0 };
    Some(())
}

/// Only where every arm names a variant through one path, so that none catches the rest.
fn arms<'a>(builder: &mut Builder<'a>, block: Node<'a>) -> Option<()> {
    let mut paths = Vec::new();
    for arm in block.parts() {
        let pattern = arm
            .field("pattern")?
            .first_part()
            .filter(|it| it.span().start == it.parent().span().start)?;
        let is_wrapper = |it: Node<'_>| matches!(it.kind(), "or_pattern" | "reference_pattern");
        for choice in pattern.walk(is_wrapper).filter(|it| {
            !is_wrapper(*it) && it.role() != Role::Comment && !matches!(it.text(), "|" | "&")
        }) {
            paths.push(choice.field("type").unwrap_or(choice));
        }
    }
    let qualifier = paths.first()?.field("path")?;
    let is_alike = |it: &Node<'_>| it.field_text("path") == Some(qualifier.text());
    let named = paths
        .iter()
        .map(|it| it.field("name").filter(|_| is_alike(it)))
        .collect::<Option<Vec<_>>>()?;
    let subject = builder.named_type(qualifier, 0);
    builder
        .apply_to(subject, Form::Match, block, &named)
        .map(drop)
}

fn implementation<'a>(builder: &mut Builder<'a>, block: Node<'a>) -> Option<()> {
    let (implemented, body) = (block.field("trait")?, block.field("body")?);
    let named: Vec<_> = body.parts().filter_map(|it| it.field("name")).collect();
    let subject = builder.named_type(implemented, 0);
    let is_unlisted = |it: Node<'_>| is_macro_call(it) || is_conditional(it);
    builder
        .apply_to(subject, Form::Implementation, block, &named)?
        .has_spread = block.has_keyword("!") || body.parts().any(is_unlisted);
    Some(())
}

/// Only an `impl` of a bare trait for a bare type, in every build, is sure to clash with a derive.
fn derivable<'a>(builder: &mut Builder<'a>, block: Node<'a>) -> Option<()> {
    let implemented = block.field("trait").filter(|_| !is_conditional(block))?;
    let written = block
        .field("type")
        .filter(|written| written.kind() == "type_identifier")?;
    let subject = builder.named_type(written, 0);
    builder
        .apply_to(
            subject,
            Form::Derivable,
            block,
            &[implemented.field("name").unwrap_or(implemented)],
        )
        .map(drop)
}
