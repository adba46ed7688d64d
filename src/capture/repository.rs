//! Finds the repository and resolves revisions in it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

use gix::ObjectId;

use crate::base::error::{Error, IssueCode, Result};

const DEEPEN: &str = "run `git fetch --unshallow`, or check out with full history (`fetch-depth: 0`, `GIT_DEPTH: 0`)";

#[derive(Clone)]
pub struct Repository {
    pub(super) git: gix::Repository,
    pub(super) scratch: Option<Arc<tempfile::TempDir>>,
}

pub(super) struct Head {
    /// `None` before the first commit.
    pub commit: Option<ObjectId>,
    /// The other parents of a merge that is being concluded.
    pub merging: Vec<ObjectId>,
    repository: gix::ThreadSafeRepository,
}

impl Head {
    /// What a commit made now would have.
    pub fn parents(&self) -> Vec<ObjectId> {
        self.commit.iter().chain(&self.merging).copied().collect()
    }

    pub fn is_current(&self) -> Result<bool> {
        let now = Repository {
            git: self.repository.to_thread_local(),
            scratch: None,
        }
        .head()?;
        Ok(now.commit == self.commit && now.merging == self.merging)
    }
}

impl Repository {
    /// Runs two jobs side by side. A handle on a repository serves one thread, so the second is given its own.
    pub(super) fn join<A, B: Send>(
        &self,
        here: impl FnOnce() -> A,
        elsewhere: impl FnOnce(&Self) -> B + Send,
    ) -> (A, B) {
        let (handle, mut second) = (self.clone(), None);
        let first = rayon::in_place_scope(|scope| {
            let second = &mut second;
            scope.spawn(move |_| *second = Some(elsewhere(&handle)));
            here()
        });
        (first, second.expect("a scope waits for its jobs"))
    }

    pub fn discover(folder: &Path) -> Result<Self> {
        let missing = |cause: String| {
            let next_step = "run inside a Git repository, name one with --repo, or compare folders with --before and --after";
            Error::new(IssueCode::NotARepository, cause, next_step)
        };
        let start = dunce::canonicalize(folder);
        let start = start
            .map_err(|cause| missing(format!("cannot open `{}`: {cause}", folder.display())))?;
        let mut git = gix::discover_with_environment_overrides(&start).map_err(|cause| {
            if start
                .ancestors()
                .any(|above| above.join(".git").is_file() || above.join(".git/HEAD").exists())
            {
                Error::unreadable(
                    format!("the Git repository at `{}`", folder.display()),
                    cause,
                )
            } else {
                missing(format!("`{}` is not in a Git repository", folder.display()))
            }
        })?;
        git.make_paths_absolute()
            .map_err(|cause| Error::unreadable("the repository", cause))?;
        let repository = Self { git, scratch: None };
        repository
            .with_quarantine()
            .map_err(|cause| Error::unreadable("the objects that Git's environment names", cause))
    }

    /// A `pre-receive` hook is given the pushed objects in a folder apart. gix can join folders only through an
    /// `alternates` file, so one is made outside the repository.
    fn with_quarantine(self) -> std::io::Result<Self> {
        let others = std::env::var_os("GIT_ALTERNATE_OBJECT_DIRECTORIES").unwrap_or_default();
        let named = std::env::var_os("GIT_OBJECT_DIRECTORY")
            .map(PathBuf::from)
            .into_iter()
            .chain(std::env::split_paths(&others));
        let mut folders: Vec<_> = named
            .filter_map(|folder| dunce::canonicalize(folder).ok())
            .collect();
        if folders.is_empty() {
            return Ok(self);
        }
        folders.push(dunce::canonicalize(self.git.common_dir().join("objects"))?);
        folders.sort();
        folders.dedup();
        let scratch = tempfile::tempdir()?;
        let lines: Vec<_> = folders
            .iter()
            .map(|folder| folder.as_os_str().as_encoded_bytes())
            .collect();
        std::fs::create_dir(scratch.path().join("info"))?;
        std::fs::write(scratch.path().join("info/alternates"), lines.join(&b'\n'))?;
        let store = gix::odb::Store::at_opts(
            scratch.path().into(),
            self.git.object_hash(),
            &mut std::iter::empty(),
            Default::default(),
        );
        let mut shared = self.git.into_sync();
        shared.objects = Arc::new(store.map_err(|cause| std::io::Error::other(cause.to_string()))?);
        Ok(Self {
            git: shared.to_thread_local(),
            scratch: Some(Arc::new(scratch)),
        })
    }

    /// The top of the worktree.
    pub fn root(&self) -> Result<&Path> {
        self.git.workdir().ok_or_else(|| {
            let next_step = "name commits with --tree and --base, or run in a checkout";
            Error::new(
                IssueCode::NotARepository,
                "this is a bare repository: it has no worktree or index",
                next_step,
            )
        })
    }

    /// The directory that all linked worktrees share.
    pub fn home(&self) -> PathBuf {
        let common = self.git.common_dir();
        dunce::canonicalize(common).unwrap_or_else(|_| common.into())
    }

    /// Where Git looks for hooks.
    pub fn hooks_folder(&self) -> Result<PathBuf> {
        let Some(configured) = self
            .git
            .config_snapshot()
            .string("core.hooksPath")
            .map(|path| path.to_string())
        else {
            return Ok(self.home().join("hooks"));
        };
        Ok(
            match (configured.strip_prefix("~/"), std::env::home_dir()) {
                (Some(rest), Some(home)) => home.join(rest),
                _ => self.root()?.join(configured),
            },
        )
    }

    pub(super) fn head(&self) -> Result<Head> {
        let commit = if self.uses_reftable() {
            self.ask_git(&["rev-parse", "--quiet", "--verify", "HEAD"])?
        } else {
            self.git
                .head()
                .map_err(|cause| Error::unreadable("HEAD", cause))?
                .id()
                .map(gix::Id::detach)
        };
        let listed =
            std::fs::read_to_string(self.git.git_dir().join("MERGE_HEAD")).unwrap_or_default();
        // Under `pre-merge-commit` there is no such file yet, and Git names each parent in a variable.
        let announced = std::env::vars_os()
            .filter_map(|(name, _)| Some(name.to_str()?.strip_prefix("GITHEAD_")?.to_owned()));
        let mut merging = Vec::new();
        for hex in listed
            .lines()
            .map(String::from)
            .chain(announced.collect::<BTreeSet<_>>())
        {
            match ObjectId::from_hex(hex.trim().as_bytes()) {
                Ok(id)
                    if !merging.contains(&id)
                        && (listed.contains(&hex) || self.git.has_object(id)) =>
                {
                    merging.push(id)
                }
                _ => {}
            }
        }
        Ok(Head {
            commit,
            merging,
            repository: self.git.clone().into_sync(),
        })
    }

    /// The commit or tree that a revision names.
    pub(super) fn resolve(&self, revision: &str) -> Result<ObjectId> {
        let found = if let Ok(id) = ObjectId::from_hex(revision.as_bytes())
            && id.kind() == self.git.object_hash()
        {
            Some(id)
        } else if self.uses_reftable() {
            self.ask_git(&[
                "rev-parse",
                "--quiet",
                "--verify",
                "--end-of-options",
                revision,
            ])?
        } else {
            match self.git.rev_parse_single(revision) {
                Ok(id) => Some(id.detach()),
                // gix does not follow an upstream that is a local branch.
                Err(_) if revision.contains("@{") => self
                    .ask_git(&[
                        "rev-parse",
                        "--quiet",
                        "--verify",
                        "--end-of-options",
                        revision,
                    ])
                    .unwrap_or(None),
                Err(_) => None,
            }
        };
        let object = found.and_then(|id| self.git.find_object(id).ok()?.peel_tags_to_end().ok());
        match object {
            Some(object) if object.kind != gix::object::Kind::Blob => Ok(object.id),
            None if self.is_shallow() => {
                let message = format!("revision `{revision}` is not in this shallow clone");
                Err(Error::new(
                    IssueCode::MissingHistory,
                    message,
                    format!("check the name; if it is right, {DEEPEN}"),
                ))
            }
            _ => Err(Error::new(
                IssueCode::BadRevision,
                format!("revision `{revision}` names no commit or tree"),
                "check the name with `git rev-parse`; for a branch of the remote, run `git fetch` and use `origin/NAME`",
            )),
        }
    }

    pub(super) fn merge_base(
        &self,
        name: &str,
        base: ObjectId,
        tip: Option<ObjectId>,
    ) -> Result<ObjectId> {
        let found = match tip {
            None => None,
            Some(tip) if self.uses_reftable() => {
                self.ask_git(&["merge-base", &base.to_string(), &tip.to_string()])?
            }
            Some(tip) => self
                .git
                .merge_base(base, tip)
                .ok()
                .flatten()
                .map(gix::Id::detach),
        };
        found.ok_or_else(|| {
            if self.is_shallow() {
                let message =
                    format!("this shallow clone does not reach the merge base with `{name}`");
                Error::new(IssueCode::MissingHistory, message, DEEPEN)
            } else {
                let message = format!("`{name}` and the target have no common commit");
                Error::new(
                    IssueCode::BadRevision,
                    message,
                    "name a revision that shares history, or compare with plain --base",
                )
            }
        })
    }

    /// Every best common ancestor of two sides, each given by its parents. A criss-cross history has several.
    pub(super) fn merge_bases(
        &self,
        name: &str,
        ours: &[ObjectId],
        theirs: &[ObjectId],
    ) -> Result<Vec<ObjectId>> {
        let (one, others) = if theirs.len() > 1 {
            (ours, theirs)
        } else {
            (theirs, ours)
        };
        let Some((one, other)) = one.first().zip(others.first()) else {
            let message = format!("`{name}` or the target has no commit yet");
            return Err(Error::new(
                IssueCode::BadRevision,
                message,
                "make a first commit",
            ));
        };
        match self.git.merge_bases_many(*one, others) {
            Ok(all) if !all.is_empty() => Ok(all.into_iter().map(gix::Id::detach).collect()),
            _ => Ok(vec![self.merge_base(name, *one, Some(*other))?]),
        }
    }

    fn is_shallow(&self) -> bool {
        self.git.common_dir().join("shallow").is_file()
    }

    fn uses_reftable(&self) -> bool {
        self.git
            .config_snapshot()
            .string("extensions.refStorage")
            .is_some_and(|format| *format == *b"reftable")
    }

    /// gix cannot read reftable refs. These plumbing commands run no program that the repository names.
    fn ask_git(&self, arguments: &[&str]) -> Result<Option<ObjectId>> {
        let output = Command::new("git")
            .args([
                "-c",
                "core.fsmonitor=false",
                "-c",
                "protocol.allow=never",
                "--git-dir",
            ])
            .arg(self.git.git_dir())
            .args(arguments)
            .env("GIT_NO_LAZY_FETCH", "1")
            .stdin(Stdio::null())
            .output();
        let failed = |cause: String| {
            let message =
                format!("cannot read this reftable repository's refs through `git`: {cause}");
            Error::new(
                IssueCode::Unreadable,
                message,
                "put Git 2.45 or later on PATH",
            )
        };
        let output = output.map_err(|cause| failed(cause.to_string()))?;
        match output.status.code() {
            Some(0 | 1) => Ok(ObjectId::from_hex(output.stdout.trim_ascii()).ok()),
            _ => Err(failed(
                String::from_utf8_lossy(output.stderr.trim_ascii()).into_owned(),
            )),
        }
    }
}

pub(super) fn missing_object(what: impl std::fmt::Display, id: ObjectId) -> Error {
    Error::new(
        IssueCode::MissingObject,
        format!("Git object {id} ({what}) is missing or damaged"),
        "in a partial clone run `git fetch --refetch --no-filter origin`; otherwise run `git fsck`",
    )
}

/// An object that there was no room to read is not damaged, and `git fsck` would not help.
pub(super) fn or_out_of_memory(otherwise: Error, cause: &impl std::fmt::Debug) -> Error {
    let cause = format!("{cause:?}").to_lowercase();
    if ![
        "outofmemory",
        "out of memory",
        "allocate memory",
        "memory allocation",
        "tryreserve",
    ]
    .iter()
    .any(|it| cause.contains(it))
    {
        return otherwise;
    }
    let next_step = "give the run more memory, or raise `ulimit -v`: Git's packs are mapped whole";
    Error::new(
        IssueCode::Unreadable,
        "there was not enough memory to read a Git object",
        next_step,
    )
}
