//! Svelte's expressions, blocks and directives.

use std::ops::Range;

use super::{Attribute, Element, Tag, Template};
use crate::base::text::words_of;

pub(super) fn read(template: &mut Template<'_>, markup: &mut [u8]) -> Option<()> {
    let (text, mut braces, mut next) = (template.text, Vec::new(), 0);
    while let Some(start) = markup[next..]
        .iter()
        .position(|byte| *byte == b'{')
        .map(|at| next + at)
    {
        next = start + closing(&text[start..])? + 1;
        // One word to HTML, be it text, a value or a whole attribute.
        markup[start..next].fill(b'_');
        braces.push(start + 1..next - 1);
    }
    let (tags, mut taken) = (template.tags(markup)?, Vec::new());
    for tag in &tags {
        // One with a hyphen is a custom element of the browser.
        let mut element = Some(tag)
            .filter(|tag| !tag.name.contains('-'))
            .and_then(|tag| template.component(tag));
        taken.extend(
            tag.attributes
                .iter()
                .filter_map(|own| attribute(template, tag, own, &mut element)),
        );
        if let Some(element) = &mut element {
            let snippets = text[tag.whole.clone()]
                .split("{#snippet ")
                .skip(1)
                .filter_map(|rest| words_of(rest).next());
            element
                .props
                .extend(snippets.map(|name| (name.into(), tag.start)));
            // A custom element is no component.
            element.has_spread |= tag.name.contains('-');
        }
        template.close(tag, element);
    }
    taken.sort_unstable();
    let mut open = Vec::new();
    for span in braces
        .into_iter()
        .filter(|span| taken.binary_search(&span.start).is_err())
    {
        block(template, span, &mut open);
    }
    // `$count` reads the store `count`.
    template.fixed_names.extend(
        text.split('$')
            .skip(1)
            .filter(|rest| rest.starts_with(char::is_alphabetic))
            .filter_map(|rest| words_of(rest).next())
            .map(Into::into),
    );
    Some(())
}

/// The offset of the brace that closes the first one of a text.
fn closing(text: &str) -> Option<usize> {
    let (mut depth, mut quote, mut last) = (0, None, ' ');
    text.find(|letter| {
        match (quote, letter) {
            _ if last == '\\' => {}
            (None, '"' | '\'' | '`') => quote = Some(letter),
            (Some(open), _) if open == letter || (letter == '\n' && open != '`') => quote = None,
            (None, '{') => depth += 1,
            (None, '}') => depth -= 1,
            _ => {}
        }
        last = if last == '\\' { ' ' } else { letter };
        depth == 0
    })
}

/// Gives the start of the expression that it has read.
fn attribute<'t>(
    template: &mut Template<'t>,
    tag: &Tag<'t>,
    own: &Attribute<'t>,
    element: &mut Option<Element>,
) -> Option<usize> {
    let (text, end) = (template.text, own.start + own.name.len());
    if let Some(inner) = own
        .name
        .strip_prefix('{')
        .and_then(|rest| rest.strip_suffix('}'))
    {
        let is_shorthand = super::is_identifier(inner);
        if let Some(element) = element {
            element.has_spread |= inner.starts_with("...");
            element
                .props
                .extend(is_shorthand.then(|| (inner.into(), own.start + 1)));
        }
        return is_shorthand
            .then(|| template.allude(inner, end - 1))
            .map(|()| own.start + 1);
    }
    let whole = own.name.split('|').next()?;
    let ((directive, name), end) = (
        whole.split_once(':').unwrap_or(("", whole)),
        own.start + whole.len(),
    );
    let value = own.value.clone().filter(|value| {
        text[..value.start].ends_with('{')
            && closing(&text[value.start - 1..]) == Some(value.len() + 1)
    });
    match directive {
        "let" => {
            template.declare(
                value.clone().map_or(name, |pattern| &text[pattern]),
                tag.whole.clone(),
            );
            return value.map(|pattern| pattern.start);
        }
        "use" | "transition" | "in" | "out" | "animate" => template.allude(name, end),
        "bind" | "class" | "style" if own.value.is_none() => template.allude(name, end),
        _ => {}
    }
    if let Some(element) = element
        .as_mut()
        .filter(|_| matches!(directive, "" | "bind") && name != "this")
    {
        template.give(element, name, end - name.len());
    }
    value.map(|value| {
        template.enclose(value.clone(), *b"()");
        value.start
    })
}

/// `open` has the start of each block around this one, with the patterns that it declares.
fn block<'t>(
    template: &mut Template<'t>,
    span: Range<usize>,
    open: &mut Vec<(usize, Vec<&'t str>)>,
) {
    let inner = &template.text[span.clone()];
    let keyword = [
        "#if", ":else if", "#each", "#await", "#key", "#snippet", ":then", ":catch", ":else",
        "@html", "@render", "@attach", "@debug", "@const", "...", "/",
    ]
    .into_iter()
    .find(|keyword| inner.starts_with(keyword))
    .unwrap_or("");
    let (start, rest) = (span.start + keyword.len(), &inner[keyword.len()..]);
    let before = |words: &[&str]| {
        words
            .iter()
            .filter_map(|word| Some((rest.find(word)?, word.len())))
            .min()
            .map_or((start..span.end, ""), |(at, length)| {
                (start..start + at, &rest[at + length..])
            })
    };
    let (code, pattern) = match keyword {
        "/" => {
            let (first, patterns) = open.pop().unwrap_or_default();
            return patterns
                .into_iter()
                .for_each(|pattern| template.declare(pattern, first..span.end));
        }
        "#each" => before(&[" as ", "\tas "]),
        "#await" => before(&[" then", " catch"]),
        "#snippet" | ":then" | ":catch" => (start..start, rest),
        "@const" => rest
            .split_once('=')
            .map_or((start..start, ""), |(pattern, value)| {
                (span.end - value.len()..span.end, pattern)
            }),
        _ => (start..span.end, ""),
    };
    if keyword.starts_with('#') {
        open.push((span.end, Vec::new()));
    }
    match open.last_mut() {
        Some((_, patterns)) => patterns.push(if keyword == "#each" {
            pattern.split(" (").next().unwrap_or("")
        } else {
            pattern
        }),
        None => template.declare(pattern, span.end..template.text.len()),
    }
    // A snippet can be rendered from outside itself.
    if keyword == "#snippet" {
        template.declare(words_of(rest).next().unwrap_or(""), 0..template.text.len());
    } else if keyword == "#each" {
        template
            .fixed_names
            .extend(words_of(pattern).map(Into::into));
    }
    template.put(span.start - 1, b';');
    template.put(span.end, b';');
    if !code.is_empty() {
        template.copy(code);
    }
}
