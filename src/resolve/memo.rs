//! A finished resolution as bytes, so that a later run over the same view need not make it again.
//!
//! A file's id depends on the other views of its run, so files are stored by their places in their own view.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Outcome, Part, Problem, Reference, Resolution};
use crate::base::digest::Digest;
use crate::base::path;
use crate::config::Settings;
use crate::model::view::{FileId, View};

/// The build derives it from all of the source.
const VERSION: u64 = include!(concat!(env!("OUT_DIR"), "/program_version.rs"));

#[derive(Serialize, Deserialize)]
struct Memo {
    /// For each file of the view, how many references it has.
    counts: Vec<Option<u32>>,
    references: Vec<Reference>,
    in_units: Vec<FileId>,
    rests_on_uses: bool,
    unbuilt: Vec<FileId>,
    roots: BTreeMap<String, Vec<String>>,
    problems: Vec<Problem>,
    consulted: Vec<FileId>,
}

impl Memo {
    /// `None` when `new_id` has no answer for some file.
    fn renumber(&mut self, new_id: impl Fn(FileId) -> Option<FileId>) -> Option<()> {
        let listed = self
            .in_units
            .iter_mut()
            .chain(&mut self.unbuilt)
            .chain(&mut self.consulted);
        for file in listed.chain(self.problems.iter_mut().map(|problem| &mut problem.file)) {
            *file = new_id(*file)?;
        }
        for reference in &mut self.references {
            if let Part::Name(_, file) = &mut reference.part {
                *file = new_id(*file)?;
            }
            match &mut reference.outcome {
                Outcome::Edge(file, _) | Outcome::Implicit(file) => *file = new_id(*file)?,
                Outcome::Presumed(Some(file)) | Outcome::Undeclared(Some(file)) => {
                    *file = new_id(*file)?
                }
                Outcome::Presumed(None) | Outcome::Undeclared(None) => {}
                Outcome::Local
                | Outcome::External
                | Outcome::NodeBuiltin
                | Outcome::Missing
                | Outcome::Gap(_) => {}
                Outcome::Matches(_) => return None,
            }
        }
        Some(())
    }
}

impl Resolution {
    /// A digest of everything that the gate's resolution of a view rests on.
    pub fn memo_key(view: &View, settings: &Settings) -> String {
        let mut key = Digest::of([
            &VERSION.to_string(),
            view.identity(),
            &serde_json::json!(settings.values).to_string(),
        ]);
        for folder in &view.omitted {
            key.add(folder.as_bytes());
        }
        key.hex()
    }

    pub fn encode(&self, view: &View) -> Option<Vec<u8>> {
        let mut memo = Memo {
            counts: view
                .files()
                .map(|file| Some(self.references[file.index()].as_ref()?.len() as u32))
                .collect(),
            references: view
                .files()
                .flat_map(|file| self.references(file))
                .copied()
                .collect(),
            in_units: self.units.files(),
            rests_on_uses: self.rests_on_uses,
            unbuilt: self.unbuilt.clone(),
            roots: self.roots.clone(),
            problems: self.problems.clone(),
            consulted: self.consulted.clone(),
        };
        let mut places = vec![None; view.id_count()];
        for (place, file) in (0..).zip(view.files()) {
            places[file.index()] = Some(FileId(place));
        }
        memo.renumber(|file| places[file.index()])?;
        postcard::to_stdvec(&memo).ok()
    }

    pub fn decode(bytes: &[u8], view: &View) -> Option<Self> {
        let (mut memo, files): (Memo, Vec<_>) =
            (postcard::from_bytes(bytes).ok()?, view.files().collect());
        memo.renumber(|place| files.get(place.index()).copied())?;
        let Memo {
            counts,
            references,
            in_units,
            rests_on_uses,
            unbuilt,
            roots,
            problems,
            consulted,
        } = memo;
        let mut resolution = Self {
            rests_on_uses,
            unbuilt,
            roots,
            problems,
            consulted,
            ..Self::default()
        };
        resolution.references = vec![None; view.id_count()];
        let mut rest = &references[..];
        for (file, count) in files.iter().zip(counts) {
            if let Some(count) = count {
                resolution.references[file.index()] =
                    Some(rest.split_off(..count as usize)?.into());
            }
        }
        for file in in_units {
            resolution.units.add(path::parent(view.path(file)), file);
        }
        Some(resolution)
    }
}
