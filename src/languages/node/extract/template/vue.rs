//! Vue's interpolations and directives.

use std::sync::LazyLock;

use regex::Regex;

use super::{Attribute, Element, Tag, Template, camel_case};
use crate::base::text::{pascal_case, words_of};
use crate::syntax::grammar::fill;

static INTERPOLATION: LazyLock<regex::bytes::Regex> =
    LazyLock::new(|| regex::bytes::Regex::new(r"(?s)\{\{.*?\}\}").expect("a valid regex"));
static LOOP: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\s(in|of)\s").expect("a valid regex"));
static IN_STYLE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"v-bind\(\s*["']?(\w+)"#).expect("a valid regex"));

pub(super) fn read(template: &mut Template<'_>, markup: &mut [u8]) -> Option<()> {
    let text = template.text;
    let interpolations = Vec::from_iter(INTERPOLATION.find_iter(markup).map(|found| found.range()));
    interpolations
        .iter()
        .for_each(|span| fill(markup, span.clone(), b' '));
    let tags = template.tags(markup)?;
    let root = tags
        .iter()
        .find(|tag| tag.name == "template")
        .filter(|root| root.attributes.iter().all(|own| own.name != "lang"))?
        .whole
        .clone();
    let verbatim = Vec::from_iter(
        tags.iter()
            .filter(|tag| tag.attributes.iter().any(|own| own.name == "v-pre"))
            .map(|tag| &tag.whole),
    );
    let is_compiled = |offset: usize| {
        root.contains(&offset) && verbatim.iter().all(|span| !span.contains(&offset))
    };
    for tag in tags.iter().filter(|tag| is_compiled(tag.start)) {
        let mut element = template.component(tag);
        tag.attributes
            .iter()
            .for_each(|own| attribute(template, tag, own, &mut element));
        template.close(tag, element);
    }
    let values = Vec::from_iter(
        tags.iter()
            .flat_map(|tag| &tag.attributes)
            .filter_map(|own| own.value.as_ref()),
    );
    for span in interpolations.into_iter().filter(|span| {
        is_compiled(span.start) && values.iter().all(|value| !value.contains(&span.start))
    }) {
        template.enclose(span.start + 2..span.end - 2, *b"()");
    }
    template
        .fixed_names
        .extend(IN_STYLE.captures_iter(text).map(|found| found[1].into()));
    Some(())
}

fn attribute<'t>(
    template: &mut Template<'t>,
    tag: &Tag<'t>,
    own: &Attribute<'t>,
    element: &mut Option<Element>,
) {
    let text = template.text;
    let whole = own.name.split('.').next().unwrap_or("");
    let (directive, argument) = match whole.split_at_checked(1) {
        Some((":", rest)) => ("v-bind", rest),
        Some(("@", rest)) => ("v-on", rest),
        Some(("#", rest)) => ("v-slot", rest),
        _ if whole.starts_with("v-") => whole.split_once(':').unwrap_or((whole, "")),
        _ => ("", whole),
    };
    let (end, value) = (own.start + whole.len(), own.value.clone());
    if directive == "v-bind" && value.is_none() && template.reads_expressions {
        template.allude(&camel_case(argument), end);
    }
    if let Some(element) = element {
        match (directive, argument) {
            ("v-bind" | "v-on", "") => element.has_spread = true,
            (_, computed) if computed.starts_with('[') => element.has_spread = true,
            ("v-model", "") => element.props.push(("modelValue".into(), own.start)),
            ("v-on", event) => element
                .props
                .push((format!("on{}", pascal_case(event)), own.start)),
            ("" | "v-bind" | "v-model", name) => template.give(element, name, end - name.len()),
            _ => {}
        }
    }
    if argument.starts_with('[') {
        template
            .fixed_names
            .extend(words_of(argument).map(Into::into));
    }
    if !matches!(
        directive,
        "" | "v-bind"
            | "v-on"
            | "v-slot"
            | "v-model"
            | "v-for"
            | "v-if"
            | "v-else-if"
            | "v-else"
            | "v-show"
    ) {
        template.fixed_names.insert(camel_case(directive).into());
    }
    match (directive, value) {
        ("", Some(value)) if argument == "ref" => {
            _ = template.fixed_names.insert(text[value].into())
        }
        ("", _) | (_, None) => {}
        ("v-slot", Some(value)) => template.declare(&text[value], tag.whole.clone()),
        ("v-for", Some(value)) => {
            if let Some(word) = LOOP.find(&text[value.clone()]) {
                template.declare(&text[value.start..][..word.start()], tag.whole.clone());
                template.enclose(value.start + word.end()..value.end, *b"()");
            }
        }
        ("v-on", Some(value)) if !argument.is_empty() => template.enclose(value, *b"{}"),
        (_, Some(value)) => template.enclose(value, *b"()"),
    }
}
