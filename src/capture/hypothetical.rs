//! A proposed edit, applied to a listing in memory.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;
use std::time::SystemTime;

use bytes::Bytes;
use schemars::JsonSchema;
use serde::Deserialize;

use super::Capture;
use super::objects::Objects;
use crate::base::error::{Error, IssueCode, Result};
use crate::base::path::{self, RepoPath};
use crate::base::{json, limits, text};
use crate::model::view::{Entry, Listing, Mode};

const FORM: &str = r#"write {"schemaVersion":1,"changes":[{"action":"write","path":"src/a","content":"..."},{"action":"delete","path":"src/b"}]}"#;

/// Edits to judge without making them.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Request {
    #[schemars(range(min = 1, max = 1))]
    schema_version: u32,
    changes: Vec<Edit>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(tag = "action", rename_all = "lowercase", deny_unknown_fields)]
pub enum Edit {
    Write { path: String, content: String },
    Delete { path: String },
}

/// A validated request: the new bytes of each path, or `None` to delete it.
#[derive(Debug, Clone)]
pub struct Proposal(BTreeMap<RepoPath, Option<Bytes>>);

fn refuse(message: String, next_step: &str) -> Error {
    Error::new(IssueCode::BadRequest, message, next_step)
}

fn too_large() -> Error {
    let message = format!(
        "the hypothetical request is over the limit of {} bytes",
        limits::REQUEST_BYTES
    );
    Error::new(
        IssueCode::RequestSizeLimit,
        message,
        "split it, or write the files and judge the worktree",
    )
    .with_limit(limits::REQUEST_BYTES)
}

/// Moving or deleting a file shows in its folder's time.
fn was_touched(location: &Path, since: SystemTime) -> bool {
    let Some(metadata) = location
        .ancestors()
        .find_map(|it| it.symlink_metadata().ok())
    else {
        return true;
    };
    #[cfg(unix)]
    let changed = {
        use std::os::unix::fs::MetadataExt;
        let age = std::time::Duration::new(
            metadata.ctime().unsigned_abs(),
            metadata.ctime_nsec() as u32,
        );
        SystemTime::UNIX_EPOCH + age
    };
    #[cfg(not(unix))]
    let changed = metadata.modified().unwrap_or(since);
    changed >= since
}

impl Proposal {
    pub fn read(input: impl Read) -> Result<Self> {
        let mut bytes = Vec::new();
        let read = input
            .take(limits::REQUEST_BYTES as u64 + 1)
            .read_to_end(&mut bytes);
        if read.map_err(|cause| Error::unreadable("the hypothetical request", cause))?
            > limits::REQUEST_BYTES
        {
            return Err(too_large());
        }
        let request: Request = json::parse_strict(&text::decode(&bytes))
            .and_then(serde_json::from_value)
            .map_err(|cause| {
                refuse(
                    format!("the hypothetical request is not valid: {cause}"),
                    FORM,
                )
            })?;
        if request.schema_version != 1 {
            return Err(refuse(
                format!(
                    "the request's schemaVersion is {}, not 1",
                    request.schema_version
                ),
                FORM,
            ));
        }
        Self::new(request.changes)
    }

    pub fn new(edits: Vec<Edit>) -> Result<Self> {
        let mut files = BTreeMap::new();
        for edit in edits {
            let (path, content) = match edit {
                Edit::Write { path, content } => (path, Some(Bytes::from(content))),
                Edit::Delete { path } => (path, None),
            };
            let checked = RepoPath::checked(&path).map_err(|fault| {
                let next_step = "give the path from the repository root, with `/` and without `..`";
                refuse(format!("the hypothetical path `{path}` {fault}"), next_step)
            })?;
            if files.insert(checked, content).is_some() {
                return Err(refuse(
                    format!("the request names `{path}` twice"),
                    "give one change for each path",
                ));
            }
        }
        let size: usize = files.values().flatten().map(Bytes::len).sum();
        if size > limits::REQUEST_BYTES {
            Err(too_large())
        } else {
            Ok(Self(files))
        }
    }

    /// Takes back the changes to the files that were touched on disk since a time. `None` if there are none.
    pub fn undoing(capture: &Capture, since: SystemTime) -> Result<Option<Self>> {
        let (Some(before), Some(root)) = (capture.befores.first(), &capture.root) else {
            return Ok(None);
        };
        let mut files = BTreeMap::new();
        for file in before.differences(&capture.after) {
            let path = before.path(file);
            if was_touched(&root.join(&**path), since) {
                let content = if before.has(file) {
                    before.bytes(file)?
                } else {
                    None
                };
                if content.is_some() || capture.after.has(file) {
                    files.insert(path.clone(), content);
                }
            }
        }
        Ok((!files.is_empty()).then_some(Self(files)))
    }

    pub(super) fn apply(&self, listing: &Listing, objects: &mut Objects) -> Result<Listing> {
        let mut files: BTreeMap<_, _> = listing.iter().cloned().collect();
        for (path, content) in &self.0 {
            let old = files.remove(path);
            if let Some(bytes) = content {
                let mode = old
                    .map(|entry| entry.mode)
                    .filter(|mode| !mode.is_opaque())
                    .unwrap_or(Mode::File);
                files.insert(
                    path.clone(),
                    Entry {
                        content: objects.keep(bytes.clone()),
                        mode,
                    },
                );
            } else if old.is_none() {
                let message =
                    format!("the request deletes `{path}`, which is not a file of the worktree");
                return Err(refuse(message, "check the path, or leave this change out"));
            }
        }
        for path in self.0.keys().filter(|path| files.contains_key(*path)) {
            let inner = files
                .range(RepoPath::from(&*format!("{path}/"))..)
                .next()
                .map(|(inner, _)| &**inner);
            let outer =
                path::ancestors(path::parent(path)).find(|folder| files.contains_key(*folder));
            if let Some(other) = outer.or(inner.filter(|inner| path::is_within(inner, path))) {
                let message =
                    format!("the request writes `{path}`, which cannot exist beside `{other}`");
                return Err(refuse(
                    message,
                    "a path is a file or a folder, not both: delete the other in the same request",
                ));
            }
        }
        Ok(files.into_iter().collect())
    }
}
