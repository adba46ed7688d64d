//! Finds the script and style blocks of Vue, Svelte and Astro files.

use std::collections::BTreeSet;
use std::ops::Range;

use super::props::{self, Props};
use super::stylesheet;
use super::template::{Element, Template};
use crate::base::limits;
use crate::base::text::{Lines, pascal_case, word_offsets, words_of};
use crate::model::facts::Export;
use crate::model::facts::{Fault, Form, Import, Name, Usage};
use crate::model::language::Dialect;
use crate::semantic::index::Declarations;
use crate::syntax::grammar::fill;
use crate::syntax::parse::parse;
use crate::syntax::tree::Syntax;

pub struct Component {
    /// The scripts and the template's expressions, with all else blanked, so that offsets and lines stay true.
    pub code: String,
    pub has_jsx: bool,
    /// A script block that never ends.
    pub unclosed_line: Option<u32>,
    /// From attributes and style blocks.
    imports: Vec<Import>,
    is_typed: bool,
    /// All that is no script.
    markup: Vec<Range<usize>>,
    elements: Vec<Element>,
    /// The words of the type parameters that a script's tag declares.
    generics: Vec<Name>,
    /// `None` where the template's expressions are not in the code.
    fixed_names: Option<Vec<Name>>,
}

pub struct Block<'a> {
    pub is_script: bool,
    attributes: &'a str,
    pub content: Range<usize>,
    is_closed: bool,
}

impl<'a> Block<'a> {
    /// The value of an attribute; "" when it has none.
    pub fn attribute(&self, name: &str) -> Option<&'a str> {
        let attributes = self.attributes;
        let stands_alone = |start: &usize| attributes[..*start].ends_with(char::is_whitespace);
        let start = attributes
            .match_indices(name)
            .map(|(start, _)| start)
            .find(stands_alone)?;
        let Some(value) = attributes[start + name.len()..]
            .trim_start()
            .strip_prefix('=')
        else {
            return Some("");
        };
        match value.trim_start().split_at_checked(1)? {
            (quote @ ("\"" | "'"), rest) => rest.split(quote).next(),
            _ => value.split_whitespace().next(),
        }
    }

    fn holds_code(&self) -> bool {
        let is_code = |kind: &str| kind == "module" || kind.ends_with("script") || kind == "ts";
        self.is_script && self.attribute("type").is_none_or(is_code)
    }
}

pub fn blocks(text: &str, from: usize) -> impl Iterator<Item = Block<'_>> {
    let mut position = from;
    std::iter::from_fn(move || {
        loop {
            position += text[position..].find('<')? + 1;
            let rest = &text[position..];
            if rest.starts_with("!--") {
                position += rest.find("-->")?;
                continue;
            }
            let opens = |tag: &&str| {
                rest.strip_prefix(tag)
                    .is_some_and(|after| after.starts_with([' ', '\t', '\n', '>']))
            };
            let Some(tag) = ["script", "style"].into_iter().find(opens) else {
                continue;
            };
            let attributes = &rest[tag.len()..end_of_tag(rest)?];
            let start = position + tag.len() + attributes.len() + 1;
            let length = if attributes.ends_with('/') {
                Some(0)
            } else {
                text[start..].find(&format!("</{tag}"))
            };
            position = length.map_or(text.len(), |length| start + length);
            return Some(Block {
                is_script: tag == "script",
                attributes,
                content: start..position,
                is_closed: length.is_some(),
            });
        }
    })
}

/// Attributes such as `generic="T extends Array<U>"` and `on:load={() => …}` hold a `>` of their own.
fn end_of_tag(text: &str) -> Option<usize> {
    let (mut quote, mut depth) = (None, 0);
    text.bytes().position(|byte| {
        match (quote, byte) {
            (None, b'"' | b'\'') => quote = Some(byte),
            (Some(open), _) if open == byte => quote = None,
            (None, b'{') => depth += 1,
            (None, b'}') => depth -= 1,
            _ => {}
        }
        quote.is_none() && depth <= 0 && byte == b'>'
    })
}

fn front_matter(text: &str) -> Option<Range<usize>> {
    let start = text
        .find("---")
        .filter(|fence| text[..*fence].trim().is_empty())?
        + 3;
    Some(start..start + text[start..].find("\n---").unwrap_or(text.len() - start))
}

/// Vue's compiler makes an import of `<img src="./logo.svg">`.
fn template_assets(text: &str, lines: &Lines) -> Vec<Import> {
    let asset = |start: usize| {
        let near = &text[start..text.floor_char_boundary(start + limits::SPECIFIER_BYTES)];
        let value = near
            .split_once('=')?
            .1
            .strip_prefix(['"', '\''])?
            .split(['"', '\''])
            .next()?;
        let (line, is_fixed) = (
            lines.line_of(start),
            text[..start].ends_with(char::is_whitespace),
        );
        (is_fixed && value.starts_with(['.', '@', '~']))
            .then(|| Import::new(value, Form::Implicit, line, line))
    };
    let attributes = |name: &'static str| {
        word_offsets(text, name).filter(move |at| text[at + name.len()..].starts_with('='))
    };
    ["src", "poster", "href"]
        .into_iter()
        .flat_map(attributes)
        .filter_map(asset)
        .collect()
}

impl Component {
    pub fn split(text: &str, dialect: Dialect) -> Self {
        let lines = Lines::new(text);
        let mut scripts = Vec::new();
        if dialect == Dialect::Astro {
            scripts.extend(front_matter(text));
        }
        let (mut imports, mut has_jsx, mut unclosed_line) = (Vec::new(), false, None);
        let (mut contents, mut is_typed, mut is_in_scope) =
            (Vec::new(), false, dialect == Dialect::Svelte);
        let mut generics = Vec::new();
        for block in blocks(text, scripts.first().map_or(0, |front| front.end)) {
            generics.extend(
                block
                    .attribute("generics")
                    .or_else(|| block.attribute("generic"))
                    .into_iter()
                    .flat_map(words_of)
                    .map(Name::from),
            );
            contents.push(block.content.clone());
            is_typed |= block.is_script
                && block
                    .attribute("lang")
                    .is_some_and(|lang| lang.starts_with("ts"));
            is_in_scope |= block.is_script && block.attribute("setup").is_some();
            let line = lines.line_of(block.content.start);
            let source = block
                .attribute("src")
                .filter(|source| source.starts_with('.'));
            if block.holds_code() {
                imports
                    .extend(source.map(|source| Import::new(source, Form::SideEffect, line, line)));
                has_jsx |= match block.attribute("lang") {
                    Some(lang) => lang.ends_with('x'),
                    None => dialect == Dialect::Vue,
                };
                unclosed_line = unclosed_line.or((!block.is_closed).then_some(line));
                scripts.push(block.content);
            } else if !block.is_script {
                imports.extend(source.map(|source| Import::new(source, Form::Style, line, line)));
                imports.extend(stylesheet::imports(&text[block.content], line));
            }
        }
        if dialect == Dialect::Vue {
            imports.extend(template_assets(text, &lines));
        }
        let with_scripts = |mut code: Vec<u8>| {
            scripts.iter().for_each(|script| {
                code[script.clone()].copy_from_slice(&text.as_bytes()[script.clone()])
            });
            String::from_utf8_lossy(&code).into_owned()
        };
        // Markup that gives no sound code is left unread, so that it is never blamed.
        let is_sound = |code: &str| {
            code.len() == text.len()
                && parse(code, super::grammar_with(has_jsx))
                    .is_ok_and(|syntax| !syntax.root().has_error())
        };
        let template = Template::read(text, dialect, &contents, is_in_scope).map(|template| {
            (
                with_scripts(template.code),
                template.elements,
                template.fixed_names,
            )
        });
        let (code, elements, fixed_names) = match template.filter(|(code, ..)| is_sound(code)) {
            Some((code, elements, names)) => {
                (code, elements, is_in_scope.then(|| Vec::from_iter(names)))
            }
            None => {
                let mut blank = text.as_bytes().to_vec();
                fill(&mut blank, 0..text.len(), b' ');
                (with_scripts(blank), Vec::new(), None)
            }
        };
        let starts = [0]
            .into_iter()
            .chain(scripts.iter().map(|script| script.end));
        let markup = starts
            .zip(
                scripts
                    .iter()
                    .map(|script| script.start)
                    .chain([text.len()]),
            )
            .map(|(start, end)| start..end)
            .collect();
        Self {
            code,
            has_jsx,
            unclosed_line,
            imports,
            is_typed,
            markup,
            elements,
            generics,
            fixed_names,
        }
    }

    /// The names that the markup may use where the code does not show it. Of markup that was not read, those are its tags and the words of its expressions.
    pub fn markup_names(&self, text: &str) -> Vec<Name> {
        if let Some(names) = &self.fixed_names {
            return [&names[..], &self.generics].concat();
        }
        let mut markup = text.to_owned().into_bytes();
        for block in blocks(text, 0) {
            fill(&mut markup, block.content, b' ');
        }
        let markup = String::from_utf8_lossy(&markup);
        let mut names = BTreeSet::from_iter(self.generics.iter().cloned());
        for tag in markup.split('<').skip(1).filter_map(|rest| {
            rest.split(|it: char| !it.is_alphanumeric() && it != '-')
                .next()
        }) {
            if tag.contains('-') || tag.starts_with(char::is_uppercase) {
                names.insert(Name::from(pascal_case(tag)));
            }
        }
        let in_braces = markup
            .split('{')
            .skip(1)
            .filter_map(|rest| rest.split('}').next());
        let in_bindings = markup
            .split("=\"")
            .skip(1)
            .filter_map(|rest| rest.split('"').next());
        for code in in_braces.chain(in_bindings) {
            let paths = code.split(|it: char| !it.is_alphanumeric() && !"_$.-".contains(it));
            names.extend(
                paths
                    .filter_map(|it| it.split('.').next())
                    .filter(|it| it.len() > 2 && !it.contains('-'))
                    .map(Name::from),
            );
        }
        names.into_iter().collect()
    }

    /// The template may use any binding, and the compiler adds exports of its own.
    pub fn amend(&self, syntax: &Syntax<'_>, declared: &mut Declarations) {
        let has_default = declared
            .surface
            .exports
            .iter()
            .any(|export| export.name == "default");
        let props = Props::of(syntax).filter(|props| props.is_option == has_default);
        if let Some(props) = props.as_ref().filter(|_| !has_default) {
            declared
                .surface
                .exports
                .push(Export::new("default", props.node.line()));
            declared
                .surface
                .exports
                .sort_by(|one, other| one.name.cmp(&other.name));
        }
        let (elements, has_props) = (self.elements.clone(), props.is_some());
        declared.addition = Some(Box::new(move |builder| {
            if let Some(props) = Props::of(builder.binder.syntax).filter(|_| has_props) {
                props.define_component(builder);
            }
            elements
                .iter()
                .for_each(|element| _ = props::apply(element, builder));
        }));
        declared.spans.extend_from_slice(&self.markup);
        declared.surface.has_typed_script = self.is_typed;
        for selector in declared
            .module
            .imports
            .iter_mut()
            .flat_map(|import| &mut import.selectors)
        {
            if selector.usage != Usage::MarkedType {
                selector.usage = Usage::Value;
            }
        }
        declared.module.imports.extend_from_slice(&self.imports);
        declared.module.fault = self.unclosed_line.map(Fault::Damaged);
        declared.surface.is_authoritative = false;
        declared.surface.is_barrel = false;
        declared.surface.has_dynamic_names = true;
        declared.has_markup = true;
    }
}
