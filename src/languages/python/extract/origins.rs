//! The full name of what an import or the language supplies, as far as one file tells.

use crate::model::index::scopes::BindingKind;
use crate::semantic::index::binder::Binder;
use crate::syntax::tree::Node;

/// `sys.version_info`, whether that is written so, as `version_info` or under an alias. `None` for what the file declares.
pub fn origin(binder: &Binder<'_>, expression: Node<'_>) -> Option<String> {
    let head = std::iter::successors(Some(expression), |part| part.field("object"))
        .last()
        .filter(|head| head.kind() == "identifier")?;
    let members = &expression.text()[head.text().len()..];
    let Some(id) = binder.reference_at(head)?.binding else {
        return Some(expression.text().into());
    };
    let bound = Some(binder.binding(id))
        .filter(|binding| binding.kind == BindingKind::Import)?
        .node;
    let item = bound
        .parent()
        .field_text("name")
        .filter(|_| bound.field_name() == "alias")
        .unwrap_or(bound.text());
    Some(match bound.parent().parent().field_text("module_name") {
        Some(module) => format!("{module}.{item}{members}"),
        None => [item, members].concat(),
    })
}
