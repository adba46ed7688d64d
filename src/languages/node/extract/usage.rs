//! Works out which imported bindings are used as values, since TypeScript erases the other imports.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::pattern_names;
use crate::base::text::split_at_word;
use crate::model::facts::{Form, Import, Name, Usage};
use crate::syntax::grammar::Role;
use crate::syntax::tree::{Node, Syntax};

#[derive(Default)]
struct Binding {
    uses: Vec<(usize, Usage)>,
    /// Spans in which a local declaration hides the import.
    shadows: Vec<Range<usize>>,
    use_through_alias: Option<Usage>,
}

impl Binding {
    fn strongest_use(&mut self) -> Usage {
        self.shadows.sort_by_key(|shadow| shadow.start);
        let mut shadows = self.shadows.iter().peekable();
        let mut hidden_until = 0;
        let visible = self.uses.iter().filter(|(offset, _)| {
            while let Some(shadow) = shadows.next_if(|shadow| shadow.start <= *offset) {
                hidden_until = hidden_until.max(shadow.end);
            }
            *offset >= hidden_until
        });
        visible
            .map(|(_, usage)| *usage)
            .chain(self.use_through_alias)
            .max()
            .unwrap_or(Usage::TypeOrNone)
    }
}

pub fn classify(syntax: &Syntax<'_>, imports: &mut [Import]) {
    let declarations = imports
        .iter_mut()
        .filter(|import| import.form == Form::Declaration);
    let mut selectors: Vec<_> = declarations
        .flat_map(|import| &mut import.selectors)
        .filter(|it| it.usage == Usage::Value)
        .collect();
    let mut bindings: FxHashMap<Name, Binding> = selectors
        .iter()
        .map(|it| (it.local().into(), Binding::default()))
        .collect();
    if bindings.is_empty() {
        return;
    }
    let aliases: Vec<_> = syntax.statements().filter_map(alias).collect();
    bindings.extend(
        aliases
            .iter()
            .map(|(name, _)| (name.text().into(), Binding::default())),
    );
    let has_jsx = note_uses(syntax, &mut bindings);
    for (name, subject) in aliases.into_iter().rev() {
        let usage = bindings.get_mut(name.text()).map(Binding::strongest_use);
        if let Some((binding, usage)) = bindings.get_mut(subject.text()).zip(usage) {
            binding.use_through_alias = binding.use_through_alias.max(Some(usage));
        }
    }
    let factory = split_at_word(syntax.text, "@jsx ")
        .and_then(|(_, rest)| rest.split([' ', '.', '*', '\n']).next());
    for selector in &mut selectors {
        let by_jsx = match factory {
            Some(factory) if has_jsx && selector.local() == factory => Usage::Value,
            None if has_jsx => Usage::BesideJsx,
            _ => Usage::TypeOrNone,
        };
        selector.usage = bindings
            .get_mut(selector.local())
            .map_or(Usage::Value, Binding::strongest_use)
            .max(by_jsx);
    }
}

/// The two names that lead `import Name = Subject.Member`, which is erased unless `Name` is used.
fn alias(statement: Node<'_>) -> Option<(Node<'_>, Node<'_>)> {
    let mut names = Some(statement)
        .filter(|it| it.kind() == "import_alias")?
        .leaves()
        .filter(|it| it.kind() == "identifier");
    names.next().zip(names.next())
}

fn holds_no_use(node: Node<'_>) -> bool {
    match node.kind() {
        "import_statement" | "jsx_closing_element" => true,
        "import_alias" => node.parent().index == 0,
        "export_statement" => node.field("source").is_some() || node.has_keyword("type"),
        _ => false,
    }
}

/// Whether everything in this node is erased.
pub fn is_type_position(node: Node<'_>) -> bool {
    match node.kind() {
        "type_annotation"
        | "type_arguments"
        | "type_parameters"
        | "type_query"
        | "nested_type_identifier"
        | "interface_declaration"
        | "type_alias_declaration"
        | "implements_clause"
        | "ambient_declaration"
        | "function_signature"
        | "method_signature"
        | "abstract_method_signature"
        | "index_signature"
        | "type_predicate_annotation"
        | "asserts_annotation" => true,
        "" | "comment" => false,
        _ => {
            let parent = node.parent();
            parent.index + 1 != node.index
                && matches!(parent.kind(), "as_expression" | "satisfies_expression")
        }
    }
}

fn usage_of(name: Node<'_>) -> Option<Usage> {
    let parent = name.parent();
    match parent.kind() {
        "export_specifier" => {
            (name.field_name() == "name" && !parent.has_keyword("type")).then_some(Usage::Exported)
        }
        "export_statement" => Some(Usage::Exported),
        "jsx_opening_element" | "jsx_self_closing_element"
            if name.text().starts_with(char::is_lowercase) =>
        {
            None
        }
        _ => Some(Usage::Value),
    }
}

/// The pattern that a node declares, and the scope in which it holds.
fn declaration(node: Node<'_>) -> Option<(Node<'_>, Node<'_>)> {
    let block = || {
        node.lineage().skip(1).find(|above| {
            matches!(
                above.kind(),
                "statement_block" | "for_statement" | "switch_body"
            )
        })
    };
    let callable = || node.lineage().find(|above| above.role() == Role::Callable);
    match node.kind() {
        "required_parameter" | "optional_parameter" => {
            // A parameter's decorators run outside its scope, so only the name itself and the body are hidden.
            Some((
                node.field("pattern")?,
                if node.field("decorator").is_some() {
                    node.field("pattern")?
                } else {
                    callable()?
                },
            ))
        }
        "arrow_function" | "catch_clause" => Some((node.field("parameter")?, node)),
        "variable_declarator" if node.parent().kind() == "variable_declaration" => {
            Some((node.field("name")?, callable()?))
        }
        "variable_declarator"
        | "function_declaration"
        | "generator_function_declaration"
        | "class_declaration"
        | "abstract_class_declaration"
        | "enum_declaration" => Some((node.field("name")?, block()?)),
        "function_expression" | "generator_function" | "class" => Some((node.field("name")?, node)),
        "for_in_statement" if node.field("kind").is_some() => Some((node.field("left")?, node)),
        _ => None,
    }
}

/// The name that `emitDecoratorMetadata` would emit for this annotation.
fn metadata_name(annotation: Node<'_>) -> Option<&str> {
    let owner = annotation.parent();
    let member = if owner.kind().ends_with("_parameter") {
        owner.parent().parent()
    } else {
        owner
    };
    if member.parent().kind() != "class_body" || !is_decorated(member) {
        return None;
    }
    let is_wrapper = |node: Node<'_>| {
        matches!(
            node.kind(),
            "type_annotation" | "union_type" | "parenthesized_type"
        )
    };
    let alternatives = annotation
        .walk(is_wrapper)
        .filter(|node| !node.kind().is_empty() && !is_wrapper(*node));
    let mut named = alternatives.filter(|node| !matches!(node.text(), "null" | "undefined"));
    let (Some(only), None) = (named.next(), named.next()) else {
        return None;
    };
    let is_reference = matches!(
        only.kind(),
        "type_identifier" | "generic_type" | "nested_type_identifier"
    );
    if is_reference {
        only.leaves().next().map(Node::text)
    } else {
        None
    }
}

/// Notes where each binding is used and where it is shadowed. Gives whether the file has JSX.
fn note_uses(syntax: &Syntax<'_>, bindings: &mut FxHashMap<Name, Binding>) -> bool {
    let mut has_jsx = false;
    let mut erased_until = 0;
    for node in syntax.named_nodes() {
        if node.index < erased_until {
            continue;
        }
        if is_type_position(node) || holds_no_use(node) {
            erased_until = node.raw().after;
        }
        match node.kind() {
            "identifier" | "shorthand_property_identifier" => {
                if let Some(binding) = bindings.get_mut(node.text())
                    && let Some(usage) = usage_of(node)
                {
                    binding.uses.push((node.span().start, usage));
                }
            }
            "type_annotation" => {
                if let Some(binding) = metadata_name(node).and_then(|name| bindings.get_mut(name)) {
                    binding.uses.push((node.span().start, Usage::Metadata));
                }
            }
            "jsx_opening_element" | "jsx_self_closing_element" => has_jsx = true,
            _ => {}
        }
        if let Some((pattern, scope)) = declaration(node) {
            for name in pattern_names(pattern) {
                if let Some(binding) = bindings.get_mut(name.text()) {
                    binding.shadows.push(scope.span());
                }
            }
        }
    }
    has_jsx
}

fn is_decorated(member: Node<'_>) -> bool {
    let has_decorator = |node: Node<'_>| node.field("decorator").is_some();
    let class = member.parent().parent();
    // A method's decorators are its earlier siblings.
    let earlier = (1..member.index)
        .rev()
        .take(8)
        .map(|index| member.syntax.node(index))
        .find(|node| node.role() != Role::Comment);
    let sibling = earlier.and_then(|node| {
        node.lineage()
            .find(|above| above.parent() == member.parent())
    });
    has_decorator(member)
        || sibling.is_some_and(|sibling| sibling.kind() == "decorator")
        || member
            .field("parameters")
            .is_some_and(|list| list.parts().any(has_decorator))
        || (member.field_text("name") == Some("constructor")
            && (has_decorator(class) || has_decorator(class.parent())))
}
