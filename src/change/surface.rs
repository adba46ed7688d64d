//! The public surface of a node: one file's, or all of a Go package's together.

use std::collections::BTreeMap;

use crate::analysis::State;
use crate::model::facts::Members;
use crate::model::view::FileId;

/// The default is that of a module that does not exist yet.
#[derive(Default)]
pub struct PublicSurface<'a> {
    /// Each name, with the file and line that export it.
    pub exports: BTreeMap<&'a str, (FileId, u32)>,
    pub shapes: BTreeMap<&'a str, (FileId, Members)>,
    pub is_authoritative: bool,
    pub is_damaged: bool,
    pub is_barrel: bool,
}

impl<'a> PublicSurface<'a> {
    pub fn of(state: &'a State<'_>, files: impl Iterator<Item = FileId>) -> Self {
        let mut whole = Self {
            is_authoritative: true,
            is_barrel: true,
            ..Self::default()
        };
        for (file, facts) in files.filter_map(|file| Some((file, state.facts.get(file)?))) {
            let surface = facts.surface();
            for export in surface.exports.iter() {
                whole
                    .exports
                    .entry(&export.name)
                    .or_insert((file, export.line));
                if let Some(members) = export.members {
                    whole.shapes.entry(&export.name).or_insert((file, members));
                }
            }
            whole.is_authoritative &= facts.module.has_authoritative_surface;
            whole.is_damaged |= facts.module.failure_line().is_some();
            whole.is_barrel &= surface.is_barrel;
        }
        whole
    }

    pub fn authoritative_exports(&self) -> usize {
        if self.is_authoritative {
            self.exports.len()
        } else {
            0
        }
    }

    /// Only a surface that is known in full on both sides is said to have changed.
    pub fn differs_from(&self, other: &Self) -> bool {
        let fingerprints = |surface: &Self| {
            surface
                .shapes
                .iter()
                .map(|(name, (_, shape))| (*name, shape.fingerprint))
                .collect::<Vec<_>>()
        };
        self.is_authoritative
            && other.is_authoritative
            && (!self.exports.keys().eq(other.exports.keys())
                || fingerprints(self) != fingerprints(other))
    }
}
