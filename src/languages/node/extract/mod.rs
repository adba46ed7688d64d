//! TypeScript and JavaScript.

mod bindings;
mod callbacks;
mod component;
mod context;
mod escapes;
mod exports;
mod flow;
mod global_style;
mod import_calls;
mod imports;
mod mask;
mod props;
mod settings;
mod stylesheet;
pub mod symbols;
mod template;
mod types;
mod usage;

use std::borrow::Cow;
use std::sync::LazyLock;

use self::component::Component;
use crate::model::facts::{Fault, Module};
use crate::model::language::Dialect;
use crate::semantic::index::binder::Binder;
use crate::semantic::index::{Declarations, Records, of_parsed, of_scanned};
use crate::syntax::grammar::{Grammar, LineBreaks, Role, TokenRules};
use crate::syntax::parse::parse;
use crate::syntax::tree::Node;

pub static TOKEN_RULES: TokenRules = TokenRules {
    role,
    line_breaks: LineBreaks::Statements,
    is_plain_atom: |kind, _| kind == "string",
    mask: mask::apply,
    mask_ahead: |text| text.as_bytes().into(),
    quotes: b"\"'`",
    declaring_words: &["import", "export", "require"],
    declaring_names: &["require"],
};

fn role(kind: &str) -> Role {
    match kind {
        "comment" | "html_comment" | "hash_bang_line" => Role::Comment,
        "string" | "template_string" | "regex" | "template_literal_type" => Role::Atom,
        "decorator" => Role::Attribute,
        "jsx_text" => Role::Prose,
        "array" | "object" | "enum_body" | "union_type" => Role::Table,
        "function_declaration" | "function_expression" | "arrow_function" | "method_definition" => {
            Role::Callable
        }
        "generator_function" | "generator_function_declaration" => Role::Callable,
        _ => Role::Plain,
    }
}

static TYPESCRIPT: LazyLock<Grammar> =
    LazyLock::new(|| Grammar::new(tree_sitter_typescript::LANGUAGE_TYPESCRIPT, &TOKEN_RULES));
static TSX: LazyLock<Grammar> =
    LazyLock::new(|| Grammar::new(tree_sitter_typescript::LANGUAGE_TSX, &TOKEN_RULES));

fn grammar(dialect: Dialect, component: Option<&Component>) -> &'static Grammar {
    grammar_with(component.map_or(dialect == Dialect::Tsx, |it| it.has_jsx))
}

fn grammar_with(has_jsx: bool) -> &'static Grammar {
    match has_jsx {
        true => &TSX,
        false => &TYPESCRIPT,
    }
}

/// The text with all but its code blanked, and the grammar that reads it.
pub fn code(text: &str, dialect: Dialect) -> (Cow<'_, str>, &'static Grammar) {
    let component = dialect
        .is_component()
        .then(|| Component::split(text, dialect));
    let grammar = grammar(dialect, component.as_ref());
    (component.map_or(text.into(), |it| it.code.into()), grammar)
}

pub fn extract(text: &str, dialect: Dialect) -> Result<Records, Fault> {
    if dialect == Dialect::Stylesheet {
        let has_global_style = stylesheet::leaks_from_module(text);
        let module = Module {
            imports: stylesheet::imports(text, 1).into(),
            has_global_style,
            ..Module::default()
        };
        return Ok(of_scanned(text, module));
    }
    if dialect == Dialect::Mdx {
        let imports = imports::read(&parse(&statements_of_mdx(text), &TSX)?).0;
        return Ok(of_scanned(
            text,
            Module {
                imports: imports.into(),
                ..Module::default()
            },
        ));
    }
    let component = dialect
        .is_component()
        .then(|| Component::split(text, dialect));
    let code = component.as_ref().map_or(text, |it| &it.code);
    let syntax = parse(code, grammar(dialect, component.as_ref()))?;

    let mut binder = Binder::run(&syntax, &symbols::RULES, &[]);
    let mut declared = read(&binder);
    binder.place(&mut declared.module.imports);
    binder.number_namespaces(&mut declared.module.imports);
    if let Some(component) = &component {
        component.amend(&syntax, &mut declared);
        declared.surface.markup_names = component.markup_names(text);
    } else {
        declared.surface.settings = settings::read(&syntax, &declared.module.imports);
    }
    declared.module.has_global_style = global_style::is_in(text, dialect, &declared.module.imports);
    Ok(of_parsed(text, &syntax, binder, declared))
}

/// An MDX page with all but its `import` and `export` paragraphs left empty.
fn statements_of_mdx(text: &str) -> String {
    let (mut code, mut fence, mut is_statement, mut follows_gap) =
        (String::new(), None, false, true);
    for line in text.lines() {
        let marks = &line.trim_start()
            [..line.trim_start().len() - line.trim_start().trim_start_matches(['`', '~']).len()];
        match fence {
            None if marks.len() >= 3 => fence = Some(marks),
            Some(open) if marks.starts_with(open) => fence = None,
            _ => {}
        }
        let starts = follows_gap
            && fence.is_none()
            && (line.starts_with("import ") || line.starts_with("export "));
        follows_gap = line.trim().is_empty() || line == "---";
        is_statement = (is_statement || starts) && !follows_gap;
        code.extend([if is_statement { line } else { "" }, "\n"]);
    }
    code
}

fn read(binder: &Binder<'_>) -> Declarations {
    let syntax = binder.syntax;
    let (mut imports, spans) = imports::read(syntax);
    usage::classify(binder, &mut imports);
    let mut module = Module {
        imports: imports.into(),
        ..Module::default()
    };
    for declared in syntax.nodes_of(&["module"]) {
        module
            .ambient_modules
            .extend(declared.field("name").and_then(literal).map(Into::into));
        let listed = declared
            .descendants()
            .filter(|node| matches!(node.kind(), "export_specifier" | "namespace_export"));
        module
            .ambient_exports
            .extend(listed.filter_map(|item| Some(item.parts().last()?.text().into())));
    }
    let dictated = syntax
        .nodes_of(&["export_clause", "formal_parameters"])
        .map(Node::span)
        .collect();
    Declarations {
        surface: exports::read(syntax),
        module,
        spans,
        dictated,
        ..Declarations::default()
    }
}

/// The value of a string, or of a template without substitutions.
pub fn literal(node: Node<'_>) -> Option<&str> {
    let is_fixed = node.kind() == "string"
        || (node.kind() == "template_string" && node.part("template_substitution").is_none());
    if is_fixed {
        node.text().get(1..node.text().len().checked_sub(1)?)
    } else {
        None
    }
}

/// A name in an import or export list, which may be written as a string.
pub fn name_of(node: Node<'_>) -> &str {
    literal(node).unwrap_or(node.text())
}

/// The names that a binding pattern declares.
fn pattern_names(pattern: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let binds =
        move |node: Node<'_>| node == pattern || !matches!(node.field_name(), "right" | "key");
    let is_name = |node: Node<'_>| {
        matches!(
            node.kind(),
            "identifier" | "type_identifier" | "shorthand_property_identifier_pattern"
        )
    };
    pattern
        .walk(binds)
        .filter(move |node| binds(*node) && is_name(*node))
}
