//! Works out which imported bindings are used as values, since TypeScript erases the other imports.

use rustc_hash::FxHashMap;

use crate::base::text::split_at_word;
use crate::model::facts::{Form, Import, Usage};
use crate::model::index::scopes::{BindingKind, ScopeId};
use crate::model::index::uses::Marks;
use crate::semantic::index::binder::{Binder, Reference};
use crate::semantic::index::definitions::leading;
use crate::syntax::grammar::Role;
use crate::syntax::tree::Node;

pub fn classify(binder: &Binder<'_>, imports: &mut [Import]) {
    let mut strongest = FxHashMap::<&str, Usage>::default();
    // From the end, so that an alias is known before the name that it stands for.
    for reference in binder.references.iter().rev() {
        let is_import = |id: &_| {
            (binder.binding(*id).kind, binder.binding(*id).scope)
                == (BindingKind::Import, ScopeId::FILE)
        };
        if reference.binding.filter(is_import).is_some() {
            let usage = usage_of(reference, &strongest);
            strongest
                .entry(reference.node.text())
                .and_modify(|it| *it = usage.max(*it))
                .or_insert(usage);
        }
    }
    let has_jsx = binder
        .syntax
        .nodes_of(&["jsx_opening_element", "jsx_self_closing_element"])
        .next()
        .is_some();
    let factory = split_at_word(binder.syntax.text, "@jsx ")
        .and_then(|(_, rest)| rest.split([' ', '.', '*', '\n']).next());
    let declarations = imports
        .iter_mut()
        .filter(|import| import.form == Form::Declaration);
    for selector in declarations
        .flat_map(|import| &mut import.selectors)
        .filter(|it| it.usage == Usage::Value)
    {
        let by_jsx = match factory {
            Some(factory) if has_jsx && selector.local() == factory => Usage::Value,
            None if has_jsx => Usage::BesideJsx,
            _ => Usage::TypeOrNone,
        };
        selector.usage = strongest
            .get(selector.local())
            .map_or(by_jsx, |usage| by_jsx.max(*usage));
    }
}

fn usage_of(reference: &Reference<'_>, later: &FxHashMap<&str, Usage>) -> Usage {
    let name = reference.node;
    let whole = name
        .lineage()
        .take_while(|it| it.span().start == name.span().start)
        .last()
        .unwrap_or(name);
    if reference.marks.contains(Marks::IN_TYPE) {
        let annotation = name.lineage().find(|it| it.kind() == "type_annotation");
        let is_emitted = annotation.and_then(metadata_name) == Some(name.text());
        if is_emitted {
            Usage::Metadata
        } else {
            Usage::TypeOrNone
        }
    } else if whole.parent().kind() == "import_alias" && whole.parent().parent().index == 0 {
        // `import Name = Subject.Member` is erased unless `Name` is used.
        let alias = whole
            .parent()
            .first_part()
            .and_then(|it| later.get(it.text()));
        alias.copied().unwrap_or(Usage::TypeOrNone)
    } else if reference.marks.contains(Marks::IN_EXPORT_LIST) {
        Usage::Exported
    } else {
        Usage::Value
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

fn is_decorated(member: Node<'_>) -> bool {
    let has_decorator = |node: Node<'_>| node.field("decorator").is_some();
    let class = member.parent().parent();
    has_decorator(member)
        || leading(member).any(|it| it.role() == Role::Attribute)
        || member
            .field("parameters")
            .is_some_and(|list| list.parts().any(has_decorator))
        || (member.field_text("name") == Some("constructor")
            && (has_decorator(class) || has_decorator(class.parent())))
}
