//! Reads a JavaScript configuration file as data. It is never run: what is not written out becomes `null`.
//!
//! A path that is made from the file's own folder starts with `./`. The result of an imported function keeps its
//! object arguments, and has the import's specifier under `$from`. A regular expression is `{"$regex": …}`.

use rustc_hash::FxHashMap;
use serde_json::{Map, Value, json};

use super::escapes::unescaped;
use super::{literal, name_of};
use crate::base::json::merge;
use crate::model::facts::Import;
use crate::syntax::grammar::Role;
use crate::syntax::tree::{Node, Syntax};

const LARGEST_FILE: usize = 1 << 16;
const DEEPEST: usize = 24;
/// Constants can refer to each other in ways that multiply, so the nodes that are read are counted.
const MOST_NODES: usize = 20_000;
/// An exported object that has none of these words configures nothing that opcore reads.
const KEYS: [&str; 17] = [
    "rootDir",
    "unplugin",
    "e2e",
    "alias",
    "moduleNameMapper",
    "test",
    "Test",
    "dirs",
    "srcDir",
    "spec",
    "kit",
    "roots",
    "setup",
    "projects",
    "require",
    "defineNuxtConfig",
    "defineWorkspace",
];

struct Folder<'a> {
    constants: FxHashMap<&'a str, Node<'a>>,
    imports: &'a [Import],
    nodes_left: usize,
}

pub fn read<'a>(syntax: &'a Syntax<'_>, imports: &'a [Import]) -> Option<String> {
    if syntax.text.len() > LARGEST_FILE {
        return None;
    }
    let exported = syntax.statements().find_map(exported_value)?;
    if !KEYS.iter().any(|key| syntax.text.contains(key)) {
        return None;
    }
    let mut constants = FxHashMap::default();
    for declarator in syntax.nodes_of(&["variable_declarator"]) {
        if let Some((name, value)) = declarator.field_text("name").zip(declarator.field("value")) {
            constants.entry(name).or_insert(value);
        }
    }
    let value = Folder {
        constants,
        imports,
        nodes_left: MOST_NODES,
    }
    .value(exported, 0);
    (value.is_object() || value.is_array()).then(|| value.to_string())
}

fn exported_value(statement: Node<'_>) -> Option<Node<'_>> {
    match statement.kind() {
        "export_statement" if statement.has_keyword("default") => {
            statement.field("value").or(statement.field("declaration"))
        }
        "expression_statement" => statement
            .first_part()
            .filter(|it| it.field_text("left") == Some("module.exports"))?
            .field("right"),
        _ => None,
    }
}

impl<'a> Folder<'a> {
    fn value(&mut self, node: Node<'a>, depth: usize) -> Value {
        if depth > DEEPEST || self.nodes_left == 0 {
            return Value::Null;
        }
        self.nodes_left -= 1;
        let depth = depth + 1;
        let mut inner =
            |part: Option<Node<'a>>| part.map_or(Value::Null, |part| self.value(part, depth));
        match node.kind() {
            _ if let Some(text) = literal(node) => unescaped(text).into(),
            _ if matches!(
                node.text(),
                "__dirname" | "import.meta.dirname" | "process.cwd()"
            ) =>
            {
                "./".into()
            }
            _ if node.role() == Role::Callable => {
                let body = node.field("body");
                let returned = body.and_then(|it| {
                    it.parts()
                        .filter(|part| part.kind() == "return_statement")
                        .last()
                });
                inner(returned.and_then(Node::first_part).or(body))
            }
            "true" | "false" => (node.kind() == "true").into(),
            "regex" => {
                let flags = if node.field_text("flags").is_some_and(|it| it.contains('i')) {
                    "(?i)"
                } else {
                    ""
                };
                json!({ "$regex": format!("{flags}{}", node.field_text("pattern").unwrap_or("")) })
            }
            "parenthesized_expression"
            | "as_expression"
            | "satisfies_expression"
            | "await_expression" => inner(node.first_part()),
            "member_expression"
                if matches!(node.field_text("property"), Some("pathname" | "href")) =>
            {
                inner(node.field("object"))
            }
            "member_expression" => {
                inner(node.field("object"))[node.field_text("property").unwrap_or("")].clone()
            }
            "identifier" | "shorthand_property_identifier" => {
                match self.constants.get(node.text()).copied() {
                    Some(constant) => self.value(constant, depth),
                    None => self
                        .source_of(node.text())
                        .map_or(Value::Null, |source| json!({ "$from": source })),
                }
            }
            "ternary_expression" => {
                let mut either = inner(node.field("alternative"));
                merge(&mut either, inner(node.field("consequence")));
                either
            }
            "template_string" | "binary_expression" => {
                self.text(node, depth).map_or(Value::Null, Value::from)
            }
            "array" => self.list(node, depth),
            "object" => self.object(node, depth),
            "call_expression" | "new_expression" => self.call(node, depth),
            _ => Value::Null,
        }
    }

    fn source_of(&self, local: &str) -> Option<&'a str> {
        let import = self
            .imports
            .iter()
            .find(|import| import.selectors.iter().any(|it| it.local() == local))?;
        Some(&import.specifier)
    }

    fn text(&mut self, node: Node<'a>, depth: usize) -> Option<String> {
        if node.kind() == "binary_expression" && node.field_text("operator") != Some("+") {
            return None;
        }
        if node.kind() == "string" {
            return literal(node)
                .filter(|it| !it.contains('\\'))
                .map(String::from);
        }
        let mut text = String::new();
        for part in node.parts() {
            match part.kind() {
                "string_fragment" => text += part.text(),
                "template_substitution" => {
                    text += self.value(part.first_part()?, depth).as_str()?
                }
                _ => text += self.value(part, depth).as_str()?,
            }
        }
        Some(text)
    }

    fn list(&mut self, node: Node<'a>, depth: usize) -> Value {
        let mut items = Vec::new();
        for item in node.parts() {
            let spread = if item.kind() == "spread_element" {
                item.first_part()
            } else {
                None
            };
            match self.value(spread.unwrap_or(item), depth) {
                Value::Array(inner) if spread.is_some() => items.extend(inner),
                value => items.push(value),
            }
        }
        items.into()
    }

    fn object(&mut self, node: Node<'a>, depth: usize) -> Value {
        let mut object = Map::new();
        for property in node.parts() {
            match (
                property.kind(),
                property.field("key").zip(property.field("value")),
            ) {
                (_, Some((key, value))) => {
                    object.insert(unescaped(name_of(key)), self.value(value, depth));
                }
                ("shorthand_property_identifier", _) => {
                    object.insert(property.text().into(), self.value(property, depth));
                }
                ("spread_element", _) => {
                    if let Some(Value::Object(spread)) =
                        property.first_part().map(|it| self.value(it, depth))
                    {
                        object.extend(spread)
                    }
                }
                _ => {}
            }
        }
        object.into()
    }

    fn call(&mut self, node: Node<'a>, depth: usize) -> Value {
        let Some(callee) = node.field("function").or(node.field("constructor")) else {
            return Value::Null;
        };
        let name = callee.field_text("property").unwrap_or(callee.text());
        let arguments: Vec<_> = node
            .field("arguments")
            .into_iter()
            .flat_map(Node::parts)
            .map(|it| self.value(it, depth))
            .collect();
        let texts: Option<Vec<_>> = arguments.iter().map(Value::as_str).collect();
        match (name, texts) {
            ("dirname", _)
                if node.text().contains("import.meta.url")
                    || node.text().contains("__filename") =>
            {
                "./".into()
            }
            ("URL", _) if node.text().contains("import.meta.url") => arguments[0]
                .as_str()
                .map_or(Value::Null, |it| format!("./{it}").into()),
            ("require", Some(texts)) => json!({ "$from": texts.first() }),
            ("RegExp", Some(texts)) => json!({ "$regex": texts.first() }),
            ("resolve", Some(texts)) if callee.text() == "require.resolve" => texts.concat().into(),
            // `resolve`, `join`, and a file's own helper such as `const r = (to) => resolve(__dirname, to)`.
            (_, Some(texts))
                if !texts.is_empty()
                    && (self.constants.contains_key(name) || is_path_function(name)) =>
            {
                format!("./{}", texts.join("/")).into()
            }
            _ => {
                let mut result = self
                    .source_of(callee.text())
                    .map_or(json!({}), |source| json!({ "$from": source }));
                for argument in arguments
                    .into_iter()
                    .filter(|it| it.is_object() || it.is_array())
                {
                    merge(&mut result, argument);
                }
                result
            }
        }
    }
}

fn is_path_function(name: &str) -> bool {
    matches!(
        name,
        "join" | "fileURLToPath" | "normalize" | "normalizePath"
    ) || name.starts_with("resolve")
}
