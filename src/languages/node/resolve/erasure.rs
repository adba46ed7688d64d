//! Decides whether an import survives compilation, as `tsc` does.

use std::borrow::Cow;

use super::Resolver;
use super::locate::{Importer, Request};
use super::tsconfig::Tsconfig;
use crate::model::edge::EdgeKind;
use crate::model::facts::{Form, Import, Selector, Timing, Usage};
use crate::model::view::FileId;
use crate::resolve::{Outcome, Part, Reference};
use crate::semantic::{Doubt, DoubtReason, Imports, Lookup, Names, Target};

/// What makes an import one of types alone.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Erasure {
    /// The keyword `type`.
    BySyntax,
    /// That too, or having no name that is used as a value.
    ByUse,
}

impl<'a> Resolver<'_, 'a> {
    /// `is_erased_name` says whether the target offers a name only as a type, or as something that is inlined.
    pub(super) fn kind(
        &self,
        importer: &Importer<'_, 'a>,
        import: &Import,
        erasure: Erasure,
        mut is_erased_name: impl FnMut(&Selector) -> bool,
    ) -> EdgeKind {
        let is_kept = |selector: &Selector| match selector.usage {
            Usage::MarkedType | Usage::TypeOrNone => false,
            Usage::BesideJsx => importer.config.calls_for_jsx(selector.local()),
            Usage::Metadata if !importer.config.emits_metadata => false,
            Usage::Metadata | Usage::Exported | Usage::Value => {
                !(selector.is_named() && is_erased_name(selector))
            }
        };
        let is_erased = match import.form {
            Form::Declaration | Form::ReExport if erasure == Erasure::BySyntax => {
                !import.selectors.is_empty()
                    && import
                        .selectors
                        .iter()
                        .all(|it| it.usage == Usage::MarkedType)
            }
            Form::Declaration | Form::ReExport => {
                !importer.config.is_verbatim && !import.selectors.iter().any(is_kept)
            }
            _ => false,
        };
        match import.timing {
            _ if is_erased || importer.is_declaration => EdgeKind::TypeOnly,
            Timing::Never => EdgeKind::TypeOnly,
            Timing::Later => EdgeKind::Deferred,
            Timing::Load => EdgeKind::Runtime,
        }
    }

    /// Whether an imported name leaves no trace in the compiled file. `None` when the lookup reached its limit.
    pub(super) fn is_erased(
        &self,
        names: &Names<'_>,
        config: &Tsconfig,
        target: FileId,
        selector: &Selector,
    ) -> Option<bool> {
        let inlines_enums = config.inlines_const_enums && self.has_const_enums;
        if selector.usage == Usage::Value && !inlines_enums {
            return Some(false);
        }
        let is_const_enum = |target: &Target| match target {
            Target::Declared(module, name) => names
                .facts
                .get(module.file)
                .and_then(|it| it.export(name))
                .is_some_and(|it| it.is_const_enum),
            _ => false,
        };
        match names.lookup(target.into(), &selector.name) {
            Lookup::Found(found) if inlines_enums && found.targets.iter().all(is_const_enum) => {
                Some(true)
            }
            Lookup::Found(found) => Some(found.is_type && selector.usage != Usage::Value),
            Lookup::Unknown(Doubt {
                reason: DoubtReason::Limit,
                ..
            }) => None,
            Lookup::Absent | Lookup::Unknown(_) => Some(false),
        }
    }
}

/// Names are looked up while imports are still being resolved, so each is located when it is asked for.
impl Imports for Resolver<'_, '_> {
    fn references(&self, file: FileId, index: u32) -> Cow<'_, [Reference]> {
        let specifier = &self.project.facts.imports(file)[index as usize].specifier;
        let outcome = match self.locate(
            &self.importer(file),
            Request {
                specifier,
                is_require: false,
                is_for_types: true,
            },
        ) {
            Ok(matches) => matches.file(true).map_or(Outcome::Local, |target| {
                Outcome::Edge(target, EdgeKind::TypeOnly)
            }),
            Err(outcome) => outcome,
        };
        vec![Reference {
            import: Some(index),
            part: Part::Whole,
            outcome,
        }]
        .into()
    }
}
