//! Finds the code spans, links and directives of a document, outside its blocks of code.

use std::sync::LazyLock;

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};
use regex::Regex;

use crate::base::text::Lines;

pub struct Marked {
    pub line: u32,
    pub text: String,
    pub is_link: bool,
}

/// An admonition or a component holds Markdown that CommonMark takes for code or HTML. It is read again, this many times over.
const NESTING: usize = 3;

pub fn in_markdown(text: &str) -> Vec<Marked> {
    let mut found = Vec::new();
    read_markdown(text, 0, NESTING, &mut found);
    found.sort_by_key(|marked| marked.line);
    found
}

fn read_markdown(text: &str, lines_before: u32, nesting: usize, found: &mut Vec<Marked>) {
    let (lines, parser) = (
        Lines::new(text),
        Parser::new_ext(text, Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES),
    );
    let marked = |offset, written: &str, is_link| Marked {
        line: lines_before + lines.line_of(offset),
        text: written.into(),
        is_link,
    };
    found.extend(
        parser
            .reference_definitions()
            .iter()
            .map(|(_, definition)| marked(definition.span.start, &definition.dest, true)),
    );
    let (mut leads_elsewhere, mut is_in_code) = (false, false);
    for (event, span) in parser.into_offset_iter() {
        match event {
            Event::Start(
                Tag::Link {
                    link_type,
                    dest_url,
                    ..
                }
                | Tag::Image {
                    link_type,
                    dest_url,
                    ..
                },
            ) => {
                leads_elsewhere = dest_url.starts_with("http");
                found.extend(
                    (link_type == LinkType::Inline).then(|| marked(span.start, &dest_url, true)),
                );
            }
            Event::End(TagEnd::Link | TagEnd::Image) => leads_elsewhere = false,
            Event::Code(code) if !leads_elsewhere || code.contains('/') => {
                found.push(marked(span.start, target_of_role(&code), false))
            }
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) => is_in_code = true,
            Event::Start(Tag::CodeBlock(CodeBlockKind::Indented) | Tag::HtmlBlock) => {
                is_in_code = true;
                let inner: String = text[span.clone()]
                    .split_inclusive('\n')
                    .map(|line| line.trim_start_matches([' ', '\t', '<']))
                    .collect();
                if nesting > 0 {
                    read_markdown(
                        &inner,
                        lines_before + lines.line_of(span.start) - 1,
                        nesting - 1,
                        found,
                    );
                }
            }
            Event::End(TagEnd::CodeBlock | TagEnd::HtmlBlock) => is_in_code = false,
            // The directive of mkdocstrings.
            Event::Text(words) if !is_in_code && words.starts_with("::: ") => {
                found.extend(
                    text[span.start..]
                        .split_whitespace()
                        .nth(1)
                        .map(|name| marked(span.start, name, false)),
                );
            }
            _ => {}
        }
    }
}

/// The `shop.tax` of a role such as `the tax <shop.tax>`.
fn target_of_role(code: &str) -> &str {
    code.strip_suffix('>')
        .and_then(|start| start.rsplit_once('<'))
        .filter(|(label, _)| label.is_empty() || label.ends_with(' '))
        .map_or(code, |(_, target)| target)
}

pub fn in_restructured_text(text: &str) -> Vec<Marked> {
    static MARKED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"`+(?<code>[^`]+)`+(?<label>_)?|^\s*\.\. (?:auto\w+|literalinclude|include)::\s+(?<directive>\S+)").expect("a valid regex")
    });
    let found = (1..).zip(text.lines()).flat_map(|(line, content)| {
        MARKED
            .captures_iter(content)
            .map(move |found| (line, found))
    });
    let marked = found.filter_map(|(line, found)| {
        let written = found
            .name("code")
            .or(found.name("directive"))?
            .as_str()
            .trim();
        // The label of a link that leads elsewhere.
        let is_label = found.name("label").is_some() && target_of_role(written) == written;
        (!is_label).then(|| Marked {
            line,
            text: target_of_role(written).into(),
            is_link: false,
        })
    });
    marked.collect()
}
