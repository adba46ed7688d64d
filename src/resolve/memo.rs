//! A finished resolution as bytes, so that a later run over the same view need not make it again.
//!
//! A file's id depends on the other views of its run, so files are stored by their places in their own view.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::patterns::{MatchSet, PatternKey};
use super::{Outcome, Part, Problem, Reference, Resolution, Roots};
use crate::base::digest::Digest;
use crate::base::{path, stored};
use crate::config::Settings;
use crate::model::language::Language;
use crate::model::view::{FileId, View};

/// The build derives it from all of the source.
pub const PROGRAM_VERSION: u64 = include!(concat!(env!("OUT_DIR"), "/program_version.rs"));

/// The start of a memo. After it come the references of each file of the view, as an optional list.
#[derive(Serialize, Deserialize)]
struct Head {
    in_units: Vec<FileId>,
    rests_on_uses: bool,
    has_layouts: bool,
    match_sets: BTreeMap<PatternKey, MatchSet>,
    unbuilt: Vec<FileId>,
    roots: BTreeMap<Language, Roots>,
    problems: Vec<Problem>,
    consulted: Vec<FileId>,
}

impl Head {
    /// `None` when `new_id` has no answer for some file.
    fn renumber(&mut self, new_id: impl Fn(FileId) -> Option<FileId>) -> Option<()> {
        let listed = self
            .in_units
            .iter_mut()
            .chain(&mut self.unbuilt)
            .chain(&mut self.consulted);
        let matched = self.match_sets.values_mut().flat_map(|set| {
            set.targets
                .iter_mut()
                .chain(set.importers.iter_mut().map(|(file, _)| file))
        });
        for file in listed
            .chain(matched)
            .chain(self.problems.iter_mut().map(|problem| &mut problem.file))
        {
            *file = new_id(*file)?;
        }
        Some(())
    }
}

fn renumber(references: &mut [Reference], new_id: impl Fn(FileId) -> Option<FileId>) -> Option<()> {
    for reference in references {
        if let Part::Name(_, file) = &mut reference.part {
            *file = new_id(*file)?;
        }
        match &mut reference.outcome {
            Outcome::Edge(file, _) | Outcome::Implicit(file) => *file = new_id(*file)?,
            Outcome::Presumed(manifest)
            | Outcome::Undeclared(manifest)
            | Outcome::Unlisted(manifest) => {
                if let Some(file) = manifest {
                    *file = new_id(*file)?;
                }
            }
            Outcome::Local
            | Outcome::External
            | Outcome::NodeBuiltin
            | Outcome::Missing
            | Outcome::Gap(_)
            | Outcome::Matches(_) => {}
        }
    }
    Some(())
}

impl Resolution {
    /// A digest of everything that the resolution of a view rests on.
    pub fn memo_key(view: &View, settings: &Settings, is_for_queries: bool) -> String {
        let mut key = Digest::of([
            &format!("{PROGRAM_VERSION} {is_for_queries}"),
            view.identity(),
            &serde_json::json!(settings.values).to_string(),
        ]);
        for folder in &view.omitted {
            key.add(folder.as_bytes());
        }
        key.hex()
    }

    pub fn encode(&self, view: &View) -> Option<Vec<u8>> {
        // Views share a resolution only when they have the same files, which then have the same places.
        if self.encoded.is_some() {
            return self.encoded.clone();
        }
        let mut places = vec![None; view.id_count()];
        for (place, file) in (0..).zip(view.files()) {
            places[file.index()] = Some(FileId(place));
        }
        let place_of = |file: FileId| places[file.index()];

        let mut head = Head {
            in_units: self.units.files(),
            rests_on_uses: self.rests_on_uses,
            has_layouts: !self.layouts.is_empty(),
            match_sets: self.match_sets.clone(),
            unbuilt: self.unbuilt.clone(),
            roots: self.roots.clone(),
            problems: self.problems.clone(),
            consulted: self.consulted.clone(),
        };
        head.renumber(place_of)?;
        let mut bytes = stored::to_vec(&head);
        let mut own = Vec::new();
        for file in view.files() {
            let references = self.references[file.index()].as_deref();
            references.unwrap_or_default().clone_into(&mut own);
            renumber(&mut own, place_of)?;
            stored::append(&mut bytes, &references.map(|_| &own));
        }
        Some(bytes)
    }

    pub fn decode(bytes: Vec<u8>, view: &View) -> Option<Self> {
        let files: Vec<_> = view.files().collect();
        let file_at = |place: FileId| files.get(place.index()).copied();

        let (mut head, mut rest) = postcard::take_from_bytes::<Head>(&bytes).ok()?;
        head.renumber(file_at)?;
        let mut resolution = Self {
            references: vec![None; view.id_count()],
            rests_on_uses: head.rests_on_uses,
            lacks_layouts: head.has_layouts,
            match_sets: head.match_sets,
            unbuilt: head.unbuilt,
            roots: head.roots,
            problems: head.problems,
            consulted: head.consulted,
            ..Self::default()
        };
        for file in head.in_units {
            resolution.units.add(path::parent(view.path(file)), file);
        }
        for file in &files {
            let mut references: Option<Vec<Reference>>;
            (references, rest) = postcard::take_from_bytes(rest).ok()?;
            renumber(references.as_deref_mut().unwrap_or_default(), file_at)?;
            resolution.references[file.index()] = references.map(Into::into);
        }
        resolution.encoded = Some(bytes);
        Some(resolution)
    }
}
