//! The literal arguments of a `setup.py`, which is never run.

use super::{GRAMMAR, literal};
use crate::syntax::parse::parse;
use crate::syntax::tree::Node;

#[derive(Default)]
pub struct SetupScript {
    pub calls_setuptools: bool,
    /// Each package, or "" for the top level, with its folder.
    pub roots: Vec<(String, String)>,
    pub extensions: Vec<String>,
    pub requirements: Vec<String>,
    /// Every string, since any may end up in a list of packages.
    pub strings: Vec<String>,
}

fn strings_in(node: Node<'_>) -> impl Iterator<Item = String> {
    node.walk(|_| true).filter_map(literal).map(String::from)
}

pub fn read(text: &str) -> SetupScript {
    let mut script = SetupScript::default();
    let Ok(syntax) = parse(text, &GRAMMAR) else {
        return script;
    };
    script.strings = strings_in(syntax.root()).collect();
    script.calls_setuptools = syntax
        .root()
        .leaves()
        .any(|it| matches!(it.text(), "setuptools" | "distutils" | "setup"));
    for node in syntax.nodes_of(&["call", "keyword_argument", "assignment", "pair"]) {
        let mut parts = node.parts();
        let Some((name, value)) = parts.next().zip(parts.last()) else {
            continue;
        };
        let first_argument = || {
            value
                .first_part()
                .and_then(|it| literal(it.field("value").unwrap_or(it)))
        };
        match literal(name)
            .or(name.field_text("attribute"))
            .unwrap_or(name.text())
        {
            "install_requires" => script.requirements.extend(strings_in(value)),
            "package_dir" => script.roots.extend(value.parts().filter_map(|pair| {
                Some((
                    literal(pair.field("key")?)?.into(),
                    literal(pair.field("value")?)?.into(),
                ))
            })),
            "find_packages" | "find_namespace_packages" => script
                .roots
                .extend(first_argument().map(|folder| (String::new(), folder.into()))),
            callee if callee.ends_with("Extension") => {
                script.extensions.extend(first_argument().map(String::from))
            }
            _ => {}
        }
    }
    script
}
