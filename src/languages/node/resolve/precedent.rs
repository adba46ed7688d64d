//! Tells whether an edit to some modules leaves the imports of the others as they were: erased or not alike.

use rustc_hash::FxHashSet;

use super::frameworks;
use crate::model::facts::{Export, FactTable, FileFacts, Imported, Selector, Usage};
use crate::model::language::Language;
use crate::model::view::FileId;
use crate::resolve::Versions;

/// An export that comes or goes can alter only the imports that ask what its name is.
pub fn look_the_same(all: &FactTable<'_>, files: &[Versions<'_>]) -> bool {
    let mut names = FxHashSet::default();
    for (file, one, other) in files {
        let exports = [one, other].map(|facts| &facts.surface().exports);
        // A file's first export may be a project's first auto-import.
        let is_first = exports.iter().any(|own| own.is_empty());
        let is_compared = |export: &Export| {
            let is_in_both =
                one.export(&export.name).is_some() && other.export(&export.name).is_some();
            is_in_both || is_first || export.is_const_enum
        };
        if offered(file, one, &is_compared) != offered(file, other, &is_compared) {
            return false;
        }
        let others = exports
            .into_iter()
            .flatten()
            .filter(|export| !is_compared(export));
        names.extend(others.map(|export| export.name.as_str()));
    }
    let users = all.mentioning_any(Language::Node, &names);
    let may_inline = !users.is_empty()
        && all
            .files()
            .filter_map(|file| all.module(file))
            .any(|module| module.has_inlined_exports);
    let asks = |file: FileId| {
        let selectors = all
            .imports(file)
            .iter()
            .flat_map(|import| &import.selectors);
        selectors
            .filter(|selector| names.contains(selector.name.as_str()))
            .any(|selector| {
                may_inline
                    || matches!(selector.usage, Usage::Metadata | Usage::Exported)
                    || passes_on(all, file, selector)
            })
    };
    !users.into_iter().any(asks)
}

fn passes_on(all: &FactTable<'_>, file: FileId, selector: &Selector) -> bool {
    let mut exports = all
        .surface(file)
        .into_iter()
        .flat_map(|surface| &surface.exports);
    exports.any(|export| export.local.as_ref().unwrap_or(&export.name) == selector.local())
}

fn offered<'a>(
    file: &str,
    facts: &'a FileFacts,
    is_compared: &dyn Fn(&Export) -> bool,
) -> impl PartialEq + use<'a> {
    let sources = |local: &str| -> Vec<_> {
        let source =
            |Imported {
                 import, selector, ..
             }: Imported<'a>| (&import.specifier, import.form, import.timing, selector);
        facts.imports_binding(local).map(source).collect()
    };
    let meaning = |export: &'a Export| {
        let passed_on = (sources(&export.name), export.local.as_deref().map(sources));
        (
            &export.name,
            export.is_type,
            export.is_const_enum,
            &export.local,
            passed_on,
        )
    };
    let exports = facts
        .surface()
        .exports
        .iter()
        .filter(|export| is_compared(export));
    let settings = frameworks::is_configuration(file).then(|| &facts.surface().settings);
    (
        Vec::from_iter(exports.map(meaning)),
        sources(Selector::ALL),
        settings,
        &facts.module.ambient_modules,
    )
}
