//! All that is known of UI frameworks: how each lets one file style the whole page.

use super::component::{Block, blocks};
use super::stylesheet;
use crate::base::text::has_word;
use crate::model::facts::Import;
use crate::model::language::{Dialect, Language};

struct Source<'a> {
    text: &'a str,
    dialect: Dialect,
    imports: &'a [Import],
}

/// Whether a file is global in one framework. To support another, add a function here.
const FRAMEWORKS: [fn(&Source<'_>) -> bool; 3] = [css_in_js, vue, svelte_and_astro];

pub fn is_in(text: &str, dialect: Dialect, imports: &[Import]) -> bool {
    let source = Source {
        text,
        dialect,
        imports,
    };
    dialect.language() == Some(Language::Node)
        && FRAMEWORKS.iter().any(|is_global| is_global(&source))
}

/// styled-components, Emotion, vanilla-extract, Stitches and styled-jsx.
fn css_in_js(source: &Source<'_>) -> bool {
    let has = |words: &[&str]| words.iter().any(|word| has_word(source.text, word));
    let takes_global = |import: &Import| {
        import
            .selectors
            .iter()
            .any(|selector| selector.name == "Global")
    };
    let contains =
        |part: &str| memchr::memmem::find(source.text.as_bytes(), part.as_bytes()).is_some();
    contains("lobal")
        && (has(&[
            "createGlobalStyle",
            "injectGlobal",
            "globalStyle",
            "createGlobalTheme",
            "globalCss",
            "jsx global",
        ]) || contains(":global")
            || contains("<GlobalStyles")
            || (contains("<Global") && has(&["Global"]))
            || source.imports.iter().any(takes_global))
}

fn styles<'a>(source: &Source<'a>) -> impl Iterator<Item = Block<'a>> {
    blocks(source.text, 0).filter(|block| !block.is_script)
}

fn vue(source: &Source<'_>) -> bool {
    let is_global = |block: Block<'_>| match (block.attribute("scoped"), block.attribute("module"))
    {
        (Some(_), _) => false,
        (None, Some(_)) => stylesheet::leaks_from_module(&source.text[block.content]),
        (None, None) => true,
    };
    source.dialect == Dialect::Vue
        && (source.text.contains("::v-global") || styles(source).any(is_global))
}

fn svelte_and_astro(source: &Source<'_>) -> bool {
    let is_global = |block: Block<'_>| {
        ["global", "is:global", "is:inline"]
            .iter()
            .any(|name| block.attribute(name).is_some())
            || source.text[block.content].contains(":root")
    };
    matches!(source.dialect, Dialect::Svelte | Dialect::Astro) && styles(source).any(is_global)
}
