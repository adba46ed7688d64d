//! Go.

mod bindings;
mod constraint;
mod context;
mod mask;
pub mod symbols;
mod types;

use crate::model::index::scopes::ScopeId;
use std::sync::LazyLock;

use crate::model::facts::{Context, Export, Fault, Form, Import, Members, Selector, Surface};
use crate::model::language::Dialect;
use crate::semantic::index::binder::Binder;
use crate::semantic::index::{Declarations, Records, of_parsed};
use crate::syntax::grammar::{Grammar, LineBreaks, Role, TokenRules};
use crate::syntax::parse::parse;
use crate::syntax::shape::shape;
use crate::syntax::tree::{Node, Syntax};

pub static TOKEN_RULES: TokenRules = TokenRules {
    role,
    line_breaks: LineBreaks::Semicolons,
    is_plain_atom: |_, _| true,
    mask: mask::apply,
    mask_ahead: mask::ahead,
    quotes: b"\"'`",
    declaring_words: &["import", "package", "func", "type"],
    declaring_names: &[],
};

fn role(kind: &str) -> Role {
    match kind {
        "comment" => Role::Comment,
        "interpreted_string_literal" | "raw_string_literal" => Role::Atom,
        "literal_value" => Role::Table,
        "function_declaration" | "method_declaration" | "func_literal" => Role::Callable,
        _ => Role::Plain,
    }
}

pub static GRAMMAR: LazyLock<Grammar> =
    LazyLock::new(|| Grammar::new(tree_sitter_go::LANGUAGE, &TOKEN_RULES));

pub fn extract(text: &str, _: Dialect) -> Result<Records, Fault> {
    let syntax = parse(text, &GRAMMAR)?;
    let (binder, mut declared) = (Binder::run(&syntax, &symbols::RULES, &[]), read(&syntax));
    declared.surface.bindings = binder.top_level(|_| true);
    let exported = binder
        .bindings
        .iter()
        .filter(|binding| binding.scope == ScopeId::FILE && is_exported(binding.name));
    declared.surface.exports = exported
        .map(|binding| Export {
            members: members_of(binding.node.parent()),
            ..Export::new(binding.name, binding.node.line())
        })
        .collect();
    Ok(of_parsed(text, &syntax, binder, declared))
}

fn read(syntax: &Syntax<'_>) -> Declarations {
    let mut found = Declarations {
        surface: Surface {
            is_authoritative: true,
            ..Surface::default()
        },
        ..Declarations::default()
    };
    let mut package = "";
    for statement in syntax.statements() {
        if let Some(body) = statement.field("body") {
            found
                .dictated
                .push(statement.span().start..body.span().start);
        }
        match statement.kind() {
            "package_clause" => {
                package = statement.first_part().map_or("", Node::text);
                found.spans.push(statement.span());
            }
            "import_declaration" => {
                found.module.imports.extend(
                    statement
                        .descendants()
                        .filter(|node| node.kind() == "import_spec")
                        .filter_map(import),
                );
                found.spans.push(statement.span());
            }
            _ => {}
        }
    }
    if syntax.text.contains("//go:embed") {
        for comment in syntax
            .named_nodes()
            .filter(|node| node.role() == Role::Comment)
        {
            let patterns = comment
                .text()
                .strip_prefix("//go:embed ")
                .into_iter()
                .flat_map(embed_patterns);
            found
                .module
                .imports
                .extend(patterns.map(|pattern| comment.import(pattern, Form::Embed)));
        }
    }
    let header = syntax
        .root()
        .children()
        .take_while(|node| node.role() == Role::Comment);
    let header: Vec<_> = header.map(Node::text).collect();
    let constraint = header
        .iter()
        .find_map(|comment| comment.strip_prefix("//go:build "))
        .unwrap_or("");
    found.module.context = Context::Go {
        package: package.into(),
        build: constraint::evaluate(header.iter().copied()),
        tags: constraint::required_tags(constraint),
    };
    found
}

fn import(spec: Node<'_>) -> Option<Import> {
    let selectors = spec.field_text("name").map(|name| match name {
        "." => Selector::new(Selector::ALL, None),
        alias => Selector::new(Selector::MODULE, Some(alias)),
    });
    let import = spec.import(
        spec.field_text("path")?.trim_matches(['"', '`']),
        Form::Declaration,
    );
    Some(Import {
        selectors: selectors.into_iter().collect(),
        ..import
    })
}

fn embed_patterns(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        rest = rest.trim_start();
        let pattern;
        (pattern, rest) = match rest.chars().next()? {
            quote @ ('"' | '`') => rest[1..].split_once(quote)?,
            _ => rest.split_once(char::is_whitespace).unwrap_or((rest, "")),
        };
        Some(pattern)
    })
}

fn is_exported(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
}

fn members_of(spec: Node<'_>) -> Option<Members> {
    let name = spec
        .field("name")
        .filter(|_| spec.parent().kind() == "type_declaration")?;
    let body = spec.field("type")?;
    let list = match body.kind() {
        "struct_type" => body.first_part()?,
        "interface_type" => body,
        _ => return None,
    };
    let members = list.parts().flat_map(|member| {
        let signature: Vec<_> = member
            .children()
            .filter(|part| part.field_name() != "name")
            .flat_map(Node::leaves)
            .map(Node::text)
            .collect();
        let mut names: Vec<_> = member.fields("name").map(Node::text).collect();
        if names.is_empty() {
            names.extend(
                member
                    .descendants()
                    .find(|node| node.kind() == "type_identifier")
                    .map(Node::text),
            );
        }
        names
            .into_iter()
            .filter(|name| is_exported(name))
            .map(move |name| (name, signature.clone()))
    });
    Some(shape(name, members))
}
