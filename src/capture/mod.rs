//! Reads repository states into `View`s. All Git access is here, and nothing here writes.

mod branch;
mod convert;
mod disk;
mod folder;
mod history;
mod hypothetical;
mod index;
mod merge;
mod merge_attributes;
mod neighbours;
mod objects;
mod open_folder;
mod patterns;
mod recent_tree;
mod repository;
mod scanner;
mod selection;
mod stability;
mod tree;
mod worktree;

#[cfg(test)]
mod tests;

use crate::capture::branch::Branch;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use branch::{History, Revision};
pub use disk::untracked_at;
pub use history::{HeadMark, HeadMove, MoveKind};
pub use hypothetical::{Edit, Proposal, Request};
pub use merge::Unmerged;
pub use neighbours::Neighbour;
pub use patterns::{GeneratedAttributes, IgnoreRules};
pub use repository::Repository;
pub use selection::{Base, Partner, Selection, Target};
pub use stability::{Reliance, stable};

use self::disk::Witnesses;
use self::index::Index;
use self::merge::{Merger, Side};
use self::objects::Objects;
use self::recent_tree::RecentTree;
use crate::base::error::Result;
use crate::base::path::RepoPath;
use crate::cache::Cache;
use crate::model::view::View;
use crate::report::{Comparison, ComparisonMode};

/// How the after view was made, when it is a merge.
pub struct Merge {
    /// The name of the side that the target is merged into.
    pub other: String,
    pub unmerged: BTreeMap<RepoPath, Unmerged>,
}

pub struct Capture {
    /// One view; several while a merge is being concluded; none for a target that stands alone.
    /// Under `Base::Merge` they are the other side, and then the target by itself.
    pub befores: Vec<View>,
    pub merge: Option<Merge>,
    /// Only where the target is judged as a branch of a revision.
    pub branch: Option<Branch>,
    /// The files that the index has in conflict.
    pub unmerged: Vec<RepoPath>,
    pub after: View,
    pub comparison: Comparison,
    /// The base is `Base::Empty`.
    pub is_whole_view: bool,
    /// What the cache is shared by: the Git common directory, or the folder.
    pub home: PathBuf,
    /// Opened while the views are listed, when a core has nothing else to do.
    pub cache: Arc<Cache>,
    /// The top of the files on disk, where there are any.
    pub root: Option<PathBuf>,
    head: Option<repository::Head>,
    witnesses: Witnesses,
    /// Keeps the repository's objects in reach, where that takes a temporary folder.
    _scratch: Option<Arc<tempfile::TempDir>>,
}

impl Capture {
    fn take(selection: &Selection, cache_root: Option<&Path>) -> Result<Self> {
        let open = |home: &Path| {
            cache_root
                .map(|root| Cache::open(root, home))
                .unwrap_or_default()
        };
        let (capture, cache) = if let Target::Folder(after) = &selection.target {
            let capture = Self::of_folders(&selection.base, after)?;
            let cache = open(&capture.home);
            (capture, cache)
        } else {
            let repository = Repository::discover(&selection.repository)?;
            let (capture, cache) = repository.join(
                || Self::of_repository(&repository, selection, cache_root),
                |handle| open(&handle.home()),
            );
            (capture?, cache)
        };
        Ok(Self {
            cache: Arc::new(cache),
            ..capture
        })
    }

    fn of_folders(base: &Base, after: &Path) -> Result<Self> {
        let mut objects = Objects::new(None);
        let mut witnesses = Witnesses::default();
        let before = if let Base::Folder(before) = base {
            Some(before.as_path())
        } else {
            None
        };
        let scans = before
            .into_iter()
            .chain([after])
            .map(|root| folder::scan(root, &mut objects, &mut witnesses));
        let (listings, omitted): (Vec<_>, Vec<_>) = scans.collect::<Result<_>>()?;
        let mut views = View::align(listings, Arc::new(objects));
        for (view, omitted) in views.iter_mut().zip(omitted) {
            view.omitted = omitted;
        }
        let omitted = crate::model::language::OMITTED.map(String::from).into();
        let comparison = Comparison {
            omitted,
            ..Comparison::of(ComparisonMode::Directory)
        };
        let home = dunce::canonicalize(after).unwrap_or_else(|_| after.into());
        let after = views.pop().expect("the after folder is always listed");
        Ok(Self {
            befores: views,
            merge: None,
            branch: None,
            unmerged: Vec::new(),
            after,
            comparison,
            is_whole_view: false,
            root: Some(home.clone()),
            home,
            cache: Arc::default(),
            head: None,
            witnesses,
            _scratch: None,
        })
    }

    fn of_repository(
        repository: &Repository,
        selection: &Selection,
        cache_root: Option<&Path>,
    ) -> Result<Self> {
        let mut objects = Objects::new(Some(repository));
        let mut witnesses = Witnesses::default();
        let mut comparison = selection.comparison();
        let (mut head, mut unmerged) = (None, Vec::new());
        let (mut known, parents, on_disk, bases) = if let Target::Tree(revision) = &selection.target
        {
            let (tip, recent) = repository.join(
                || repository.resolve(revision),
                |handle| RecentTree::read(handle, cache_root),
            );
            let tip = tip?;
            comparison.target.resolved = Some(tip.to_string());
            let (known, bases) = repository.join(
                || recent.list(repository, tip),
                |handle| {
                    selection.list_bases(handle, Some(tip), &[], &recent.known, &mut comparison)
                },
            );
            (known?, vec![tip], None, bases)
        } else if let Target::Neighbour(neighbour) = &selection.target {
            let (parents, files) = neighbour.read(&mut objects)?;
            let known = RecentTree::read(repository, cache_root).known;
            let bases = selection.list_bases(
                repository,
                parents.first().copied(),
                &[],
                &known,
                &mut comparison,
            );
            (known, parents, Some(files), bases)
        } else {
            let current = repository.head()?;
            let index = Index::read(repository, &mut witnesses)?;
            let (on_disk, bases) = repository.join(
                || match selection.target {
                    Target::Index => index.require_merged().map(|()| None),
                    _ => worktree::scan(repository, &index, &mut objects, &mut witnesses).map(Some),
                },
                |handle| {
                    let known = &index.staged;
                    selection.list_bases(
                        handle,
                        current.commit,
                        &current.merging,
                        known,
                        &mut comparison,
                    )
                },
            );
            let parents = current.parents();
            (head, unmerged) = (Some(current), index.unmerged);
            (index.staged, parents, on_disk?, bases)
        };

        let mut listings = bases?;
        let base = comparison
            .base
            .effective
            .as_ref()
            .filter(|_| matches!(selection.base, Base::ForkPoint(_) | Base::Merge(_)));
        let branch = base
            .and_then(|base| base.parse().ok())
            .map(|base| Branch::new(repository, base, parents.clone()));
        let mut after = match on_disk {
            Some(files) => files,
            None if matches!(selection.base, Base::Merge(_)) => known.listing.clone(),
            None => std::mem::take(&mut known.listing),
        };
        if let Target::Proposal(proposal) = &selection.target {
            let proposed = proposal.apply(&after, &mut objects)?;
            let on_disk = std::mem::replace(&mut after, proposed);
            if listings.is_empty() {
                listings.push(on_disk);
            }
        }
        let mut merge = None;
        if let Base::Merge(partner) = &selection.base {
            let (others, files) = match partner {
                Partner::Revision(name) => (vec![repository.resolve(name)?], listings.remove(0)),
                Partner::Worktree(neighbour) => neighbour.read(&mut objects)?,
            };
            let (into, target) = (
                Side {
                    parents: others,
                    files: &files,
                },
                Side {
                    parents,
                    files: &after,
                },
            );
            let merged = Merger::new(repository, &mut objects, &known)?.merge(
                partner.name(),
                &into,
                &target,
            )?;
            merge = Some(Merge {
                other: partner.name().into(),
                unmerged: merged.unmerged,
            });
            listings = vec![files, std::mem::replace(&mut after, merged.files)];
        }
        listings.push(after);
        let mut befores = View::align(listings, Arc::new(objects));
        let after = befores.pop().expect("the target is always listed");
        let root = repository.root().ok().map(Path::to_owned);
        let is_whole_view = matches!(selection.base, Base::Empty);
        Ok(Self {
            befores,
            merge,
            branch,
            unmerged,
            after,
            comparison,
            is_whole_view,
            home: repository.home(),
            cache: Arc::default(),
            root,
            head,
            witnesses,
            _scratch: repository.scratch.clone(),
        })
    }

    /// Whether a view is that of a commit. The after view has the number 0, and the others follow.
    pub fn is_commit(&self, view: usize) -> bool {
        match (view, &self.merge) {
            (0, None) | (2, Some(_)) => self.comparison.target.resolved.is_some(),
            (0, Some(_)) => false,
            (_, Some(_)) => self.comparison.base.resolved.is_some(),
            (_, None) => true,
        }
    }
}

/// Views of files given as text, for tests of everything above capture.
#[cfg(test)]
pub fn in_memory(states: &[Vec<(String, Vec<u8>)>]) -> Capture {
    let mut objects = Objects::new(None);
    let mut list = |files: &Vec<(String, Vec<u8>)>| {
        let entry = |(path, bytes): &(String, Vec<u8>)| {
            let content = objects.keep(bytes.clone().into());
            (
                RepoPath::from(path.as_str()),
                crate::model::view::Entry {
                    content,
                    mode: crate::model::view::Mode::File,
                },
            )
        };
        tree::sorted(files.iter().map(entry).collect())
    };
    let listings = states.iter().map(&mut list).collect();
    let mut befores = View::align(listings, Arc::new(objects));
    let after = befores.pop().unwrap();
    let comparison = Comparison::of(ComparisonMode::Directory);
    Capture {
        befores,
        merge: None,
        branch: None,
        unmerged: Vec::new(),
        after,
        comparison,
        home: PathBuf::new(),
        cache: Arc::default(),
        is_whole_view: false,
        root: None,
        head: None,
        witnesses: Witnesses::default(),
        _scratch: None,
    }
}
