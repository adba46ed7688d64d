//! Merges two sides with gix, in memory. No merge driver and no filter is run.

use gix::merge::plumbing::{submodule::Query, tree::Context};
use std::collections::BTreeMap;

use gix::ObjectId;
use gix::bstr::BStr;
use gix::merge::tree::{Conflict, FileFavor, TreatAsUnresolved, treat_as_unresolved};
use gix::objs::Write;
use gix::objs::tree::{Editor, EntryKind};

use super::merge_attributes::MergeAttributes;
use super::objects::{Loose, Objects};
use super::repository::Repository;
use super::tree::{self, ListedTree};
use crate::base::error::{Error, Result};
use crate::base::path::RepoPath;
use crate::model::language::FileClass;
use crate::model::view::{ContentId, Contents, Listing, Mode};

/// A commit with whatever is not committed on top of it.
pub struct Side<'a> {
    /// The commit, and then the other parents of a merge that it is concluding.
    pub parents: Vec<ObjectId>,
    pub files: &'a Listing,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Unmerged {
    /// Both sides change the same lines, or a file that has none.
    Content,
    /// One side moves or deletes what the other changes, moves or adds to.
    Place,
    /// Git would hand it to the merge driver of this name.
    Driver(String),
}

pub struct Merged {
    pub files: Listing,
    pub unmerged: BTreeMap<RepoPath, Unmerged>,
}

/// Git's defaults, where gix has others.
const DEFAULTS: [(&str, &str); 2] = [
    ("diff.algorithm", "histogram"),
    ("diff.renameLimit", "7000"),
];

fn failed(cause: impl std::fmt::Display) -> Error {
    Error::unreadable("the two sides of the merge", cause)
}

pub struct Merger<'a> {
    repository: Repository,
    objects: &'a mut Objects,
    known: &'a ListedTree,
    /// The contents that are too large to hold, by the small blob that stands in for each.
    large: BTreeMap<ContentId, ContentId>,
}

impl<'a> Merger<'a> {
    pub fn new(
        repository: &Repository,
        objects: &'a mut Objects,
        known: &'a ListedTree,
    ) -> Result<Self> {
        let mut repository = repository.clone();
        repository.git = repository.git.with_object_memory();
        let mut config = repository.git.config_snapshot_mut();
        let names_programs = |it: &gix::config::file::SectionRef<'_>| {
            let header = it.header();
            header.subsection_name().is_some()
                && ["merge", "filter", "diff"]
                    .iter()
                    .any(|name| header.name().eq_ignore_ascii_case(name.as_bytes()))
        };
        let sections = config
            .sections_and_ids()
            .filter(|(it, _)| names_programs(it));
        for id in Vec::from_iter(sections.map(|(_, id)| id)) {
            config.remove_section_by_id(id);
        }
        for (key, value) in DEFAULTS {
            if config.string(key).is_none() {
                config.set_raw_value(key, value).map_err(failed)?;
            }
        }
        config.commit().map_err(failed)?;
        Ok(Self {
            repository,
            objects,
            known,
            large: BTreeMap::new(),
        })
    }

    /// `name` is what the user calls `into`.
    pub fn merge(mut self, name: &str, into: &Side<'_>, target: &Side<'_>) -> Result<Merged> {
        let bases = self
            .repository
            .merge_bases(name, &into.parents, &target.parents)?;
        let (ours, theirs) = (self.tree_of(into)?, self.tree_of(target)?);
        let git = &self.repository.git;
        let options = git.tree_merge_options().map_err(failed)?;
        let ancestor = git
            .virtual_merge_base(bases, options.clone())
            .map_err(failed)?
            .tree_id;
        if ancestor == ours {
            return Ok(Merged {
                files: target.files.clone(),
                unmerged: BTreeMap::new(),
            });
        }
        // Markers would make a manifest unreadable, and with it every import that it governs.
        let options = options.with_file_favor(Some(FileFavor::Theirs));
        let at_ancestor = tree::list(&self.repository, ancestor.detach(), self.known)?.listing;
        let mut attributes =
            MergeAttributes::of(git, self.objects, &at_ancestor, into.files, target.files)
                .map_err(failed)?;
        let mut blobs = git
            .merge_resource_cache(Default::default())
            .map_err(failed)?;
        blobs.attr_stack = (*attributes.stack).clone();
        let mut ask_submodule =
            |place: &BStr, query: Query<'_>| Ok(ask_submodule(git, place, query));
        let mut outcome = gix::merge::plumbing::tree(
            &ancestor,
            &ours,
            &theirs,
            Default::default(),
            git,
            |bytes| git.write_buf(gix::objs::Kind::Blob, bytes),
            &mut Default::default(),
            &mut git.diff_resource_cache_for_tree_diff().map_err(failed)?,
            &mut blobs,
            Context {
                submodule: Some(&mut ask_submodule),
            },
            options.into(),
        )
        .map_err(failed)?;
        let root = outcome
            .tree
            .write(|tree| git.objects.write(tree))
            .map_err(failed)?;
        for id in outcome
            .conflicts
            .iter()
            .filter_map(|it| Some(it.content_merge()?.merged_blob_id))
        {
            if let Ok(blob) = git.find_blob(id) {
                self.objects.add(
                    ContentId::new(id.as_bytes()),
                    Loose::Memory(blob.detach().data.into()),
                );
            }
        }
        let mut files = tree::list(&self.repository, root, self.known)?.listing;
        let unmerged = self.unmerged(&outcome.conflicts, &files, &mut attributes);
        for (path, entry) in &mut files {
            entry.content = self
                .large
                .get(&entry.content)
                .copied()
                .unwrap_or(entry.content);
            if unmerged.contains_key(path) && FileClass::of(path).dialect.is_some() {
                entry.mode = Mode::Unmerged;
            }
        }
        Ok(Merged { files, unmerged })
    }

    /// The tree that committing all of a side would make.
    fn tree_of(&mut self, side: &Side<'_>) -> Result<ObjectId> {
        let git = &self.repository.git;
        let committed = tree::list(&self.repository, side.parents[0], self.known)?.listing;
        let root = git
            .find_object(side.parents[0])
            .map_err(failed)?
            .peel_to_tree()
            .map_err(failed)?;
        if committed == *side.files {
            return Ok(root.id);
        }
        let mut editor = Editor::new(
            root.decode().map_err(failed)?.into(),
            &git.objects,
            git.object_hash(),
        );
        let find =
            |all: &Listing, path| Some(all[all.binary_search_by_key(&path, |it| &it.0).ok()?].1);
        for (path, _) in committed
            .iter()
            .filter(|(path, _)| find(side.files, path).is_none())
        {
            editor.remove(path.split('/')).map_err(failed)?;
        }
        for (path, entry) in side
            .files
            .iter()
            .filter(|(path, entry)| find(&committed, path) != Some(*entry))
        {
            let kind = match entry.mode {
                Mode::File | Mode::Unmerged => EntryKind::Blob,
                Mode::Executable => EntryKind::BlobExecutable,
                Mode::Symlink => EntryKind::Link,
                Mode::Submodule => EntryKind::Commit,
            };
            let mut id = self.objects.id_of(entry.content);
            if kind != EntryKind::Commit && !git.has_object(id) {
                let bytes = self.objects.read(path, entry.content)?;
                // A NUL makes the stand-in binary, so that it is never merged by lines.
                let stand_in = [b"\0", id.as_bytes()].concat();
                id = git
                    .write_blob(bytes.as_deref().unwrap_or(&stand_in))
                    .map_err(failed)?
                    .detach();
                self.large
                    .insert(ContentId::new(id.as_bytes()), entry.content);
            }
            editor.upsert(path.split('/'), kind, id).map_err(failed)?;
        }
        editor.write(|tree| git.objects.write(tree)).map_err(failed)
    }

    fn unmerged(
        &self,
        conflicts: &[Conflict],
        files: &Listing,
        attributes: &mut MergeAttributes<'_>,
    ) -> BTreeMap<RepoPath, Unmerged> {
        let as_git = TreatAsUnresolved {
            content_merge: treat_as_unresolved::ContentMerge::ForcedResolution,
            ..TreatAsUnresolved::git()
        };
        let mut all = BTreeMap::new();
        for conflict in conflicts {
            // A moved folder meets a file that was added to it, and the file is what is in question.
            let mut changes = [&conflict.theirs, &conflict.ours];
            changes.sort_by_key(|change| {
                let place = RepoPath::from_bytes(change.location());
                (
                    change.entry_mode().is_tree(),
                    files
                        .binary_search_by_key(&&place, |(path, _)| path)
                        .is_err(),
                )
            });
            let (place, merged) = (changes[0].location(), conflict.content_merge());
            let is_text = || {
                merged
                    .and_then(|it| self.repository.git.find_blob(it.merged_blob_id).ok())
                    .is_some_and(|blob| !blob.data.contains(&0))
            };
            let why = match merged.and_then(|_| attributes.driver_of(place)).as_deref() {
                _ if conflict.resolution.is_err() => Unmerged::Place,
                Some("union") if is_text() && !conflict.is_unresolved(TreatAsUnresolved::git()) => {
                    continue;
                }
                None | Some("text" | "binary" | "union") if !conflict.is_unresolved(as_git) => {
                    continue;
                }
                None if merged.is_none() => Unmerged::Place,
                None | Some("text" | "binary" | "union") => Unmerged::Content,
                Some(driver) => Unmerged::Driver(driver.into()),
            };
            all.insert(RepoPath::from_bytes(place), why);
        }
        all
    }
}

/// Git takes the later of two commits of a submodule that is checked out. `None` for one that is not.
fn ask_submodule(git: &gix::Repository, place: &BStr, query: Query<'_>) -> Option<bool> {
    let submodule = gix::open(git.workdir_path(place)?).ok()?;
    Some(match query {
        Query::CommitsAvailable(commits) => {
            commits.iter().all(|commit| submodule.has_object(commit))
        }
        Query::IsAncestor {
            ancestor,
            descendant,
        } => submodule
            .merge_base(ancestor, descendant)
            .is_ok_and(|base| base.is_some_and(|base| *base == *ancestor)),
    })
}
