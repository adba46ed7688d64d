//! Decides whether an import survives compilation, as `tsc` does.

use super::Resolver;
use super::locate::{Importer, Request};
use crate::model::edge::EdgeKind;
use crate::model::facts::{FileFacts, Form, Import, Selector, Timing, Usage};
use crate::model::view::FileId;

/// Files visited while following one name through re-exports.
const LONGEST_CHASE: usize = 512;

impl<'a> Resolver<'_, 'a> {
    /// `target` is `None` before the import has been located; the answer is then the strongest possible.
    pub(super) fn kind(&self, importer: &Importer<'_, 'a>, import: &Import, target: Option<FileId>) -> EdgeKind {
        let is_kept = |selector: &Selector| match selector.usage {
            Usage::Value => true,
            Usage::MarkedType | Usage::TypeOrNone => false,
            Usage::BesideJsx => importer.config.calls_for_jsx(selector.local()),
            Usage::Metadata if !importer.config.emits_metadata => false,
            Usage::Metadata | Usage::Exported => {
                !target.is_some_and(|target| selector.is_named() && self.is_only_a_type(target, &selector.name))
            }
        };
        let is_all_marked =
            || !import.selectors.is_empty() && import.selectors.iter().all(|it| it.usage == Usage::MarkedType);
        let is_erased = match import.form {
            Form::Declaration | Form::ReExport if self.project.settings.is_strict() || importer.is_javascript => {
                is_all_marked()
            }
            Form::Declaration | Form::ReExport => !importer.config.is_verbatim && !import.selectors.iter().any(is_kept),
            _ => false,
        };
        match import.timing {
            _ if is_erased || importer.is_declaration => EdgeKind::TypeOnly,
            Timing::Never => EdgeKind::TypeOnly,
            Timing::Later => EdgeKind::Deferred,
            Timing::Load => EdgeKind::Runtime,
        }
    }

    fn is_only_a_type(&self, file: FileId, name: &str) -> bool {
        let (mut pending, mut seen) = (vec![(file, name)], Vec::new());
        while let Some((file, name)) = pending.pop().filter(|_| seen.len() < LONGEST_CHASE) {
            let Some(facts) = self.project.facts.get(file).filter(|_| !seen.contains(&(file, name))) else { continue };
            seen.push((file, name));
            let export = facts.export(name);
            if export.is_some_and(|export| export.is_type) {
                return true;
            }
            let local = export.map_or(Selector::ALL, |export| export.local.as_ref().unwrap_or(&export.name));
            let count = pending.len();
            let bindings = facts.imports_binding(local);
            for (import, selector) in bindings.filter(|(it, _)| matches!(it.form, Form::Declaration | Form::ReExport)) {
                if export.is_some() && (import.timing == Timing::Never || selector.usage == Usage::MarkedType) {
                    return true;
                }
                let request = Request { specifier: &import.specifier, is_require: false, is_for_types: true };
                let source = self.locate(&self.importer(file), request).ok().and_then(|found| found.file(true));
                pending.extend(source.map(|source| (source, if export.is_some() { &*selector.name } else { name })));
            }
            if export.is_some() && pending.len() == count {
                return false;
            }
        }
        false
    }
}

/// Whether two versions of a file give `is_only_a_type` the same answers.
pub fn looks_the_same(one: &FileFacts, other: &FileFacts) -> bool {
    fn exports(facts: &FileFacts) -> impl Iterator<Item = impl PartialEq + '_> {
        // A value that the file declares gives the answer that no export at all would, unless it hides a star's name.
        let has_star = facts.has_star_import();
        let telling =
            facts.surface().exports.iter().filter(move |export| export.is_type || export.local.is_some() || has_star);
        telling.map(|export| (&export.name, export.is_type, &export.local))
    }
    fn passed_on(facts: &FileFacts) -> impl Iterator<Item = impl PartialEq + '_> {
        let locals =
            facts.surface().exports.iter().map(|export| export.local.as_ref().unwrap_or(&export.name).as_str());
        let locals: rustc_hash::FxHashSet<_> = locals.chain([Selector::ALL]).collect();
        let is_exported = move |local: &str| locals.contains(local);
        let imports =
            facts.module.imports.iter().filter(move |import| import.selectors.iter().any(|it| is_exported(it.local())));
        imports.map(|import| (&import.specifier, import.form, import.timing, &import.selectors))
    }
    exports(one).eq(exports(other)) && passed_on(one).eq(passed_on(other))
}
