//! `.opcore-links.json`: one link a line, sorted, so that diffs and merges stay small.

use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::digest::Digest;
use crate::base::error::{Error, IssueCode, Result};
use crate::base::files::replace;
use crate::base::json::parse_strict;
use crate::base::path::RepoPath;
use crate::model::language::LINKS_FILE;
use crate::model::view::View;

/// Assertions about where calls land.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct LinksFile {
    #[schemars(range(min = 1, max = 1))]
    schema_version: u32,
    links: Vec<StoredLink>,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct StoredLink {
    pub path: String,
    /// The qualified name of the definition that holds the call; empty at the top level.
    pub enclosing: String,
    pub callee: String,
    pub target: String,
    /// Of the line's text, without the white space around it.
    pub line_hash: String,
    /// Which of the identical lines of the enclosing definition is meant, from 0.
    pub occurrence: usize,
    /// Where the line was when the link was made. Only used to report a link that is stale.
    pub line: u32,
}

pub fn line_hash(line: &str) -> String {
    Digest::of([line.trim()]).hex()[..16].to_owned()
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    let next_step = format!(
        "mend it by hand, or restore it with `git checkout -- {LINKS_FILE}`; it has not been changed"
    );
    Error::new(
        IssueCode::BadLinks,
        format!("{LINKS_FILE} is damaged: {cause}"),
        next_step,
    )
    .with_paths([LINKS_FILE.into()])
}

pub fn parse(text: &str) -> Result<Vec<StoredLink>> {
    let value = parse_strict(text).map_err(damaged)?;
    if value["schemaVersion"].as_u64() > Some(1) {
        let message = format!(
            "{LINKS_FILE} has schemaVersion {}, but this opcore reads only 1",
            value["schemaVersion"]
        );
        return Err(Error::new(IssueCode::BadLinks, message, "upgrade opcore"));
    }
    let file: LinksFile = serde_json::from_value(value).map_err(damaged)?;
    if file.schema_version != 1 {
        return Err(damaged("its schemaVersion is not 1"));
    }
    for link in &file.links {
        RepoPath::checked(&link.path)
            .map_err(|fault| damaged(format!("the path `{}` {fault}", link.path)))?;
    }
    Ok(file.links)
}

pub fn read(view: &View) -> Result<Vec<StoredLink>> {
    let Some(file) = view.find(LINKS_FILE) else {
        return Ok(Vec::new());
    };
    parse(
        &view
            .text(file)?
            .ok_or_else(|| damaged("it is a symbolic link, or too large"))?,
    )
}

/// From the disk, where the file is even if Git ignores it.
pub fn read_from(root: &Path) -> Result<Vec<StoredLink>> {
    let location = root.join(LINKS_FILE);
    match location.symlink_metadata() {
        Err(_) => Ok(Vec::new()),
        Ok(metadata) if !metadata.is_file() => Err(damaged("it is not a plain file")),
        Ok(_) => parse(&crate::base::text::decode(
            &std::fs::read(&location).map_err(|cause| Error::unreadable(LINKS_FILE, cause))?,
        )),
    }
}

pub fn write(root: &Path, mut links: Vec<StoredLink>) -> Result<()> {
    links.sort();
    let lines: Vec<_> = links
        .iter()
        .map(|link| format!("\n    {}", serde_json::json!(link)))
        .collect();
    let text = format!(
        "{{\n  \"schemaVersion\": 1,\n  \"links\": [{}\n  ]\n}}\n",
        lines.join(",")
    );
    replace(&root.join(LINKS_FILE), text.as_bytes(), false)
}
