//! The places in which a Python string is known to name code.

use crate::fix::draft::Draft;
use crate::languages::checker::is_among;
use crate::syntax::tree::Node;

/// The functions that import what a string names.
const IMPORTERS: &str = "django.conf.urls.include django.urls.include django.utils.module_loading.import_string importlib.import_module \
    importlib.resources.files importlib.util.find_spec pkgutil.resolve_name pytest.importorskip runpy.run_module setuptools.setup uvicorn.run \
    werkzeug.utils.import_string";

/// How the settings end whose values are modules. Elsewhere, `"app.db"` may as well be a file.
const MODULE_SETTINGS: [&str; 8] = [
    "APPS", "URLCONF", "MODULE", "MODULES", "ENGINE", "IMPORTS", "INCLUDE", "PLUGINS",
];

pub fn names_code(draft: &Draft<'_, '_>, offset: usize, is_module: bool) -> bool {
    let Some(string) = draft
        .syntax
        .node_at(offset)
        .lineage()
        .find(|node| node.kind() == "string")
    else {
        return false;
    };
    let foreign_name = |callee: Node<'_>| {
        draft
            .bench
            .after
            .foreign_name_in(draft.file.into(), callee.text())
    };
    let is_setting = |name: &str| match is_module {
        true => MODULE_SETTINGS
            .iter()
            .any(|end| name.to_uppercase().ends_with(end)),
        false => !name.contains(char::is_lowercase),
    };
    let names_it = |node: Node<'_>| match node.kind() {
        "call" => node.field("function").is_some_and(|callee| {
            let name = foreign_name(callee).unwrap_or_else(|| callee.text().into());
            let first = node.field("arguments").and_then(Node::first_part);
            let patches = name
                .split('.')
                .any(|part| is_among("patch setattr delattr", part))
                && (first == Some(string) || !string.text().contains('.'));
            patches
                || name.ends_with(".spy")
                || is_among(IMPORTERS, &name)
                || first.is_some_and(|first| first.text().contains("DJANGO_SETTINGS_MODULE"))
        }),
        "assignment" | "augmented_assignment" => node.field("left").is_some_and(|left| {
            is_setting(left.text().trim_end_matches(['"', '\'', ']']))
                || (left.text() == "name" && is_in_app_config(draft, node))
        }),
        "keyword_argument" => node.field("name").is_some_and(|name| {
            !name.text().contains(char::is_lowercase) && is_setting(name.text())
        }),
        "pair" => node
            .field("key")
            .is_some_and(|key| is_module && is_setting(key.text().trim_matches(['"', '\'']))),
        _ => false,
    };
    string.text().contains(':') || string.lineage().any(names_it)
}

fn is_in_app_config(draft: &Draft<'_, '_>, node: Node<'_>) -> bool {
    draft.class_around(node.line()).is_some_and(|class| {
        draft
            .bench
            .after
            .lineage(class)
            .foreign
            .contains(&"AppConfig")
    })
}
