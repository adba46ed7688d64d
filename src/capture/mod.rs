//! Reads repository states into `View`s. All Git access is here, and nothing here writes.

mod disk;
mod folder;
mod history;
mod hypothetical;
mod index;
mod objects;
mod patterns;
mod repository;
mod tree;
mod worktree;

#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use disk::untracked_at;
pub use history::{HeadMove, MoveKind};
pub use hypothetical::{Edit, Proposal, Request};
pub use patterns::{GeneratedAttributes, IgnoreRules};
pub use repository::Repository;

use self::disk::Witnesses;
use self::index::Index;
use self::objects::Objects;
use self::tree::Known;
use crate::base::error::{Error, IssueCode, Result};
use crate::base::path::RepoPath;
use crate::model::view::{Listing, View};
use crate::report::{BaseRevision, Comparison, ComparisonMode, TargetRevision};

/// The state that is judged or queried.
#[derive(Debug, Clone)]
pub enum Target {
    Worktree,
    Index,
    Tree(String),
    Proposal(Proposal),
    Folder(PathBuf),
}

/// The state that the target is compared with.
#[derive(Debug, Clone)]
pub enum Base {
    /// The target stands alone.
    None,
    /// What the target is a change to: HEAD and any merge parents, or the worktree under a proposal.
    Natural,
    /// No files at all, so that the whole target is new.
    Empty,
    Revision(String),
    /// The merge base of this revision and the target.
    ForkPoint(String),
    Folder(PathBuf),
}

#[derive(Debug, Clone)]
pub struct Selection {
    /// Any folder of the repository.
    pub repository: PathBuf,
    pub base: Base,
    pub target: Target,
}

pub struct Capture {
    /// One view; several while a merge is being concluded; none for a target that stands alone.
    pub befores: Vec<View>,
    pub after: View,
    pub comparison: Comparison,
    /// The base is `Base::Empty`.
    pub is_whole_view: bool,
    /// What the cache is shared by: the Git common directory, or the folder.
    pub home: PathBuf,
    /// The top of the files on disk, where there are any.
    pub root: Option<PathBuf>,
    head: Option<repository::Head>,
    witnesses: Witnesses,
}

/// Runs `work` on a capture that is still true afterwards, trying twice.
///
/// Besides its result, `work` names the files that it depended on and that are neither source nor manifests.
pub fn stable<T>(selection: &Selection, mut work: impl FnMut(&Capture) -> Result<(T, Vec<RepoPath>)>) -> Result<T> {
    let mut attempt = || -> Result<Option<T>> {
        let capture = Capture::take(selection)?;
        let (result, mut documents) = work(&capture)?;
        documents.sort_unstable();
        let holds = capture.still_holds(selection, &documents)?;
        crate::base::process::discard(capture);
        Ok(holds.then_some(result))
    };
    for _ in 0..2 {
        match attempt() {
            Ok(Some(result)) => return Ok(result),
            Err(error) if error.code != IssueCode::ViewMoved => return Err(error),
            _ => {}
        }
    }
    Err(moved())
}

fn moved() -> Error {
    let message = "HEAD, the index or a file changed during the run, and again during the retry";
    Error::new(IssueCode::ViewMoved, message, "wait for whatever is writing to finish, then run again")
}

impl Capture {
    fn take(selection: &Selection) -> Result<Self> {
        match &selection.target {
            Target::Folder(after) => Self::of_folders(&selection.base, after),
            _ => Self::of_repository(selection),
        }
    }

    fn of_folders(base: &Base, after: &Path) -> Result<Self> {
        let mut objects = Objects::new(None);
        let mut witnesses = Witnesses::default();
        let before = if let Base::Folder(before) = base { Some(before.as_path()) } else { None };
        let scans = before.into_iter().chain([after]).map(|root| folder::scan(root, &mut objects, &mut witnesses));
        let (listings, omitted): (Vec<_>, Vec<_>) = scans.collect::<Result<_>>()?;
        let mut views = View::align(listings, Arc::new(objects));
        views.iter_mut().zip(omitted).for_each(|(view, omitted)| view.omitted = omitted);
        let omitted = folder::OMITTED.map(String::from).into();
        let comparison = Comparison { omitted, ..Comparison::of(ComparisonMode::Directory) };
        let home = after.canonicalize().unwrap_or_else(|_| after.into());
        let after = views.pop().expect("the after folder is always listed");
        Ok(Self {
            befores: views,
            after,
            comparison,
            is_whole_view: false,
            root: Some(home.clone()),
            home,
            head: None,
            witnesses,
        })
    }

    fn of_repository(selection: &Selection) -> Result<Self> {
        let repository = Repository::discover(&selection.repository)?;
        let mut objects = Objects::new(Some(&repository));
        let mut witnesses = Witnesses::default();
        let mut comparison = selection.comparison();
        let mut head = None;
        let (known, on_disk, tip) = if let Target::Tree(revision) = &selection.target {
            let tip = repository.resolve(revision)?;
            comparison.target.resolved = Some(tip.to_string());
            (tree::list(&repository, tip, &Known::default())?, None, Some(tip))
        } else {
            let tip = head.insert(repository.head()?).commit;
            let index = Index::read(&repository, &mut witnesses)?;
            let on_disk = match selection.target {
                Target::Index => index.require_merged().map(|()| None)?,
                _ => Some(worktree::scan(&repository, &index, &mut objects, &mut witnesses)?),
            };
            (index.staged, on_disk, tip)
        };

        let bases = match (&selection.base, &selection.target) {
            (Base::None | Base::Folder(_), _) | (_, Target::Proposal(_)) => Vec::new(),
            (Base::Empty, _) => vec![None],
            (Base::Natural, _) => {
                comparison.base.resolved = tip.map(|id| id.to_string());
                [tip].into_iter().chain(head.iter().flat_map(|head| head.merging.iter().copied().map(Some))).collect()
            }
            (Base::Revision(revision) | Base::ForkPoint(revision), _) => {
                let id = repository.resolve(revision)?;
                comparison.base.resolved = Some(id.to_string());
                let wants_fork = matches!(selection.base, Base::ForkPoint(_));
                vec![Some(if wants_fork { repository.merge_base(revision, id, tip)? } else { id })]
            }
        };
        comparison.base.effective = bases.first().copied().flatten().map(|id| id.to_string());
        let list = |id: Option<_>| id.map_or(Ok(Vec::new()), |id| Ok(tree::list(&repository, id, &known)?.listing));
        let mut listings: Vec<Listing> = bases.into_iter().map(list).collect::<Result<_>>()?;

        let mut after = on_disk.unwrap_or(known.listing);
        if let Target::Proposal(proposal) = &selection.target {
            let proposed = proposal.apply(&after, &mut objects)?;
            listings.push(std::mem::replace(&mut after, proposed));
        }
        listings.push(after);
        let mut befores = View::align(listings, Arc::new(objects));
        let after = befores.pop().expect("the target is always listed");
        let root = repository.root().ok().map(Path::to_owned);
        let is_whole_view = matches!(selection.base, Base::Empty);
        Ok(Self { befores, after, comparison, is_whole_view, home: repository.home(), root, head, witnesses })
    }

    fn still_holds(&self, selection: &Selection, documents: &[RepoPath]) -> Result<bool> {
        let same_head = match &self.head {
            Some(head) => head.is_current()?,
            None => true,
        };
        if same_head && self.witnesses.hold(self.root.as_deref(), documents) {
            return Ok(true);
        }
        // A touched file, a refreshed index or a new ignored file moves no view, so look before blaming it.
        let again = Self::take(selection)?;
        let same = |one: &View, other: &View| what_matters(one, documents).eq(what_matters(other, documents));
        Ok(same_head
            && self.befores.len() == again.befores.len()
            && self.befores.iter().zip(&again.befores).all(|(one, other)| same(one, other))
            && same(&self.after, &again.after))
    }
}

fn what_matters<'a>(view: &'a View, documents: &'a [RepoPath]) -> impl Iterator<Item = impl PartialEq + 'a> {
    let matters =
        view.files().filter(|file| view.class(*file).is_read() || documents.binary_search(view.path(*file)).is_ok());
    matters.map(|file| (view.path(file), view.entry(file)))
}

impl Selection {
    /// What was asked for, before any revision is resolved.
    pub fn comparison(&self) -> Comparison {
        let mode = match (&self.target, &self.base) {
            (Target::Worktree, _) => ComparisonMode::Worktree,
            (Target::Index, _) => ComparisonMode::Staged,
            (Target::Tree(_), Base::ForkPoint(_)) => ComparisonMode::PullRequest,
            (Target::Tree(_), _) => ComparisonMode::Exact,
            (Target::Proposal(_), _) => ComparisonMode::Hypothetical,
            (Target::Folder(_), _) => ComparisonMode::Directory,
        };
        let base = match (&self.base, &self.target) {
            (Base::Revision(revision) | Base::ForkPoint(revision), _) => Some(revision.clone()),
            (Base::Natural, Target::Worktree | Target::Index) => Some("HEAD".to_owned()),
            _ => None,
        };
        let target = if let Target::Tree(revision) = &self.target { Some(revision.clone()) } else { None };
        Comparison {
            base: BaseRevision { requested: base, resolved: None, effective: None },
            target: TargetRevision { requested: target, resolved: None },
            ..Comparison::of(mode)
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
            (RepoPath::from(path.as_str()), crate::model::view::Entry { content, mode: crate::model::view::Mode::File })
        };
        tree::sorted(files.iter().map(entry).collect())
    };
    let listings = states.iter().map(&mut list).collect();
    let mut befores = View::align(listings, Arc::new(objects));
    let after = befores.pop().unwrap();
    let comparison = Comparison::of(ComparisonMode::Directory);
    Capture {
        befores,
        after,
        comparison,
        home: PathBuf::new(),
        is_whole_view: false,
        root: None,
        head: None,
        witnesses: Witnesses::default(),
    }
}
