//! The props that a Vue or Svelte component declares. The component is its file's default export: a function that takes them.

use super::name_of;
use super::template::Element;
use crate::model::index::DefinitionId;
use crate::model::index::scopes::{BindingKind, Position};
use crate::model::index::types::{Form, Modifiers, Wrapper};
use crate::model::index::uses::{Parameter, Passing, Receiver, Signature};
use crate::model::index::{Expression, ExpressionId, Field, Kind};
use crate::semantic::index::binder::Binder;
use crate::semantic::index::symbols::{Builder, Declaration};
use crate::syntax::tree::{Node, Syntax};

pub struct Props<'a> {
    /// What declares them, or the first of them.
    pub node: Node<'a>,
    written_type: Option<Node<'a>>,
    /// Where no type is written: each name, and whether it must be given.
    listed: Vec<(Node<'a>, bool)>,
    /// Those that have a value when they are left out, whatever their type says.
    defaulted: Vec<&'a str>,
    /// They are an option of the object that the file exports.
    pub is_option: bool,
}

fn key_of(part: Node<'_>) -> Option<Node<'_>> {
    let key = part
        .field("key")
        .or(part.field("left"))
        .or(part.field("name"))
        .unwrap_or(part);
    (key.kind().contains("identifier") || key.kind() == "string").then_some(key)
}

/// The props of an array or an object, each with whether it must be given.
fn listed_in(list: Node<'_>) -> Vec<(Node<'_>, bool)> {
    let is_required = |part: Node<'_>| {
        let option = |name| {
            part.field("value")?
                .parts()
                .find(|option| option.field_text("key").or(option.field_text("name")) == Some(name))
        };
        option("required").is_some_and(|option| option.field_text("value") == Some("true"))
            && option("default").is_none()
    };
    list.parts()
        .filter_map(|part| Some((key_of(part)?, is_required(part))))
        .collect()
}

/// The object that `withDefaults` is given beside a call of `defineProps`.
fn defaults_of(call: Node<'_>) -> Option<Node<'_>> {
    call.parent()
        .parts()
        .nth(1)
        .filter(|_| call.parent().kind() == "arguments")
}

/// The props, where a call gives them. `toRefs` keeps their names, which is all that a component is held to.
pub fn given_by<'a>(builder: &mut Builder<'a>, call: Node<'a>) -> Option<ExpressionId> {
    let first = call.field("arguments")?.first_part();
    match call.field_text("function")? {
        "defineProps" => Some(Props::of_vue(call).value(builder)),
        "withDefaults" => given_by(builder, first?),
        "toRefs" => {
            let declarator = builder
                .binder
                .binding(builder.binder.reference_at(first?)?.binding?)
                .node
                .parent();
            given_by(
                builder,
                declarator
                    .field("value")
                    .filter(|value| value.field_text("function") != Some("toRefs"))?,
            )
        }
        _ => None,
    }
}

impl<'a> Props<'a> {
    pub fn of(syntax: &'a Syntax<'a>) -> Option<Self> {
        let called = |name: &str| {
            syntax
                .nodes_of(&["call_expression"])
                .find(|call| call.field_text("function") == Some(name))
        };
        called("defineProps")
            .map(Self::of_vue)
            .or_else(|| called("$props").and_then(Self::of_rune))
            .or_else(|| Self::of_options(syntax))
            .or_else(|| Self::of_exports(syntax))
    }

    fn of_vue(call: Node<'a>) -> Self {
        let listed = call
            .field("arguments")
            .and_then(Node::first_part)
            .map(listed_in)
            .unwrap_or_default();
        let in_pattern = call
            .parent()
            .field("name")
            .into_iter()
            .flat_map(Node::parts)
            .filter(|part| part.text().contains('='));
        let defaulted = defaults_of(call)
            .into_iter()
            .flat_map(Node::parts)
            .chain(in_pattern)
            .map(|part| key_of(part).map_or("", name_of))
            .collect();
        Self {
            node: call,
            written_type: call.field("type_arguments").and_then(Node::first_part),
            listed,
            defaulted,
            is_option: false,
        }
    }

    /// Vue's `export default { props: … }`, with or without a call around the object.
    fn of_options(syntax: &'a Syntax<'a>) -> Option<Self> {
        let value = syntax.statements().find_map(|statement| {
            statement
                .field("value")
                .filter(|_| statement.kind() == "export_statement")
        })?;
        let options = value
            .field("arguments")
            .and_then(Node::first_part)
            .unwrap_or(value);
        let list = options
            .parts()
            .find(|option| option.field_text("key") == Some("props"))?
            .field("value")?;
        // What these bring cannot be listed.
        let brings_more = |part: Node<'_>| {
            part.kind() == "spread_element"
                || matches!(part.field_text("key"), Some("mixins" | "extends"))
        };
        let is_whole = matches!(list.kind(), "object" | "array")
            && !options.parts().chain(list.parts()).any(brings_more);
        is_whole.then(|| Self {
            node: list,
            written_type: None,
            listed: listed_in(list),
            defaulted: Vec::new(),
            is_option: true,
        })
    }

    fn of_rune(call: Node<'a>) -> Option<Self> {
        let (declarator, pattern) = (call.parent(), call.parent().field("name")?);
        let listed = pattern
            .parts()
            .filter_map(|part| Some((key_of(part)?, false)))
            .collect();
        Some(Self {
            node: call,
            written_type: declarator.field("type").and_then(Node::first_part),
            listed,
            defaulted: Vec::new(),
            is_option: false,
        })
    }

    /// Before runes, a prop is an exported `let`.
    fn of_exports(syntax: &'a Syntax<'a>) -> Option<Self> {
        let declarations = syntax
            .statements()
            .filter_map(|statement| statement.field("declaration"))
            .filter(|declaration| declaration.has_keyword("let"));
        let is_required = |own: Node<'_>| {
            own.field("value").is_none()
                && own
                    .field_text("type")
                    .is_none_or(|written| !written.contains("undefined"))
        };
        let listed = Vec::from_iter(
            declarations
                .flat_map(Node::parts)
                .filter_map(|own| Some((key_of(own)?, is_required(own)))),
        );
        Some(Self {
            node: listed.first()?.0.parent().parent(),
            written_type: None,
            listed,
            defaulted: Vec::new(),
            is_option: false,
        })
    }

    /// The members of their type, where the file itself lists them.
    fn members(&self) -> Vec<Node<'a>> {
        let named = |written: Node<'a>| {
            self.node
                .syntax
                .nodes_of(&["interface_declaration", "type_alias_declaration"])
                .find(|own| own.field_text("name") == Some(written.text()))
                .and_then(|own| own.field("body").or(own.field("value")))
        };
        self.written_type
            .map(|written| named(written).unwrap_or(written))
            .into_iter()
            .flat_map(Node::parts)
            .filter(|member| member.kind() == "property_signature")
            .collect()
    }

    fn value(&self, builder: &mut Builder<'a>) -> ExpressionId {
        if let Some(written) = self.written_type {
            let (value, members) = (builder.value_of_type(written, 0), self.members());
            let is_optional = |name: &&str| {
                members.iter().any(|member| {
                    member.field_text("name") == Some(name) && member.has_keyword("?")
                })
            };
            return if self.defaulted.iter().all(is_optional) {
                value
            } else {
                builder.intern(Expression::Wrapped(value, Wrapper::Partial))
            };
        }
        let (class, value) = (
            builder.shape(
                self.listed
                    .first()
                    .map_or(self.node.parent(), |(key, _)| *key),
                |node| Declaration::new("{props}", Kind::Shape, node),
                0,
            ),
            builder.intern(Expression::Opaque),
        );
        let shape = &mut builder.symbols.definitions[class as usize];
        let is_new = shape.modifiers != Modifiers::RECORD;
        (shape.modifiers, shape.digest) = (Modifiers::RECORD, self.digest());
        for (key, is_required) in self.listed.iter().filter(|_| is_new) {
            let modifiers = if *is_required && !self.defaulted.contains(&name_of(*key)) {
                Modifiers::empty()
            } else {
                Modifiers::OPTIONAL
            };
            let field = Field {
                class,
                name: builder.text(name_of(*key)),
                value,
                declared_in: class,
                line: key.line(),
                start: key.span().start as u32,
                modifiers,
                written_type: None,
            };
            builder.symbols.fields.push(field);
        }
        let shape = builder.intern(Expression::Local(class));
        builder.intern(Expression::Instance(shape))
    }

    fn digest(&self) -> u64 {
        let listed = Vec::from_iter(
            self.listed
                .iter()
                .map(|(key, is_required)| (key.text(), is_required)),
        );
        xxhash_rust::xxh3::xxh3_64(
            format!(
                "{listed:?}{:?}{:?}",
                self.defaulted,
                self.written_type.map(Node::text)
            )
            .as_bytes(),
        )
    }

    pub fn define_component(&self, builder: &mut Builder<'a>) {
        let value = self.value(builder);
        if let Some(defaults) = defaults_of(self.node) {
            builder.apply_to(
                value,
                Form::SparseLiteral,
                defaults,
                &Vec::from_iter(defaults.parts().filter_map(key_of)),
            );
        }
        let symbols = &builder.symbols;
        let exported = symbols
            .definitions
            .iter()
            .position(|own| own.parent.is_none() && symbols.text(own.name) == "default");
        let id = exported.map_or_else(
            || {
                builder.shape(
                    self.node,
                    |node| Declaration::new("default", Kind::Function, node),
                    0,
                )
            },
            |id| id as DefinitionId,
        );
        let parameters = [
            ("props", Passing::ByPosition),
            ("rest", Passing::OtherPositions),
        ]
        .map(|(name, passing)| Parameter {
            name: builder.text(name),
            passing,
            is_optional: true,
            written_type: None,
            default: None,
        });
        let component = &mut builder.symbols.definitions[id as usize];
        (
            component.is_local,
            component.parameter_values,
            component.signature,
        ) = (
            false,
            vec![value],
            Some(Signature {
                receiver: Receiver::None,
                parameters: parameters.into(),
            }),
        );
        (component.kind, component.value, component.declared_digest) =
            (Kind::Function, None, self.digest());
        if !self.is_option {
            component.digest = self.digest();
        }
    }
}

/// A Vue template reads each prop by its bare name.
pub fn bind<'a>(callee: Node<'a>, binder: &mut Binder<'a>) {
    let props = Props::of_vue(callee.parent());
    let keys = props
        .members()
        .into_iter()
        .filter_map(key_of)
        .chain(props.listed.iter().map(|(key, _)| *key));
    for key in keys.filter(|key| key.kind() == "property_identifier") {
        binder.declare(key, BindingKind::Repeatable, callee.syntax.root());
    }
}

pub fn apply(element: &Element, builder: &mut Builder<'_>) -> Option<()> {
    let syntax = builder.binder.syntax;
    let word = Some(syntax.node_at(element.offset)).filter(|word| {
        word.kind() == "identifier" && word.parent().kind() != "member_expression"
    })?;
    let component = builder.expression(word, 0);
    let subject = builder.intern(Expression::Parameter(component, 0));
    let position = |offset: usize| {
        let (line, column) = syntax.lines.position_of(offset);
        Position { line, column }
    };
    let named = element
        .props
        .iter()
        .map(|(name, offset)| (builder.text(name.clone()), position(*offset)))
        .collect();
    let application = builder.apply_to(subject, Form::Element, word, &[])?;
    (application.named, application.has_spread) = (named, element.has_spread);
    Some(())
}
