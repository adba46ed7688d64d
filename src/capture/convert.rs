//! Turns a worktree file into what `git add` would store, without ever running a filter program.

use std::io::{self, Read};
use std::path::Path;

use gix::bstr::ByteSlice;
use gix::worktree::stack::state::attributes;

use super::disk::{self, Hashed, Unhashed};
use super::index::Index;
use super::objects::{Loose, blob_id};
use super::repository::Repository;
use crate::base::error::{Error, Result};
use crate::model::view::ContentId;

const LARGEST_POINTER: u64 = 1024;

type Pipeline = (gix::filter::plumbing::Pipeline, gix::worktree::Stack);

pub struct Converter<'a> {
    repository: &'a Repository,
    index: &'a Index,
    root: &'a Path,
    pipeline: Option<Pipeline>,
}

impl<'a> Converter<'a> {
    pub fn new(repository: &'a Repository, index: &'a Index, root: &'a Path) -> Self {
        Self {
            repository,
            index,
            root,
            pipeline: None,
        }
    }

    pub fn convert(&mut self, file: &Unhashed, hashed: &mut Hashed) -> Result<()> {
        if file.mode.is_opaque() {
            return Ok(());
        }
        let staged = self
            .index
            .file
            .entry_by_path(file.path.as_bytes().as_bstr())
            .map(|entry| entry.id);
        if let Some(pointer) = staged.filter(|id| self.is_pointer_to(*id, file)) {
            hashed.content = ContentId::new(pointer.as_bytes());
            return Ok(());
        }
        let Loose::Memory(bytes) = &hashed.loose else {
            return Ok(());
        };
        let may_have_other_encoding = !bytes.is_utf8() || bytes.contains(&0);
        if !may_have_other_encoding && !disk::may_be_converted(bytes) {
            return Ok(());
        }
        let failed = |cause: String| {
            Error::unreadable(format!("`{}` as Git would store it", file.path), cause)
        };
        let git = &self.repository.git;
        let (pipeline, stack) = match &mut self.pipeline {
            Some(parts) => parts,
            None => self
                .pipeline
                .insert(pipeline(git, self.index).map_err(failed)?),
        };
        let relative = file
            .location
            .strip_prefix(self.root)
            .unwrap_or(&file.location);
        let place = stack
            .at_path(relative, None, &git.objects)
            .map_err(|cause| failed(cause.to_string()))?;
        let outcome = pipeline.convert_to_git(
            &bytes[..],
            relative,
            &mut |_, found| _ = place.matching_attributes(found),
            &mut |buffer| {
                Ok(staged
                    .and_then(|id| git.find_blob(id).ok())
                    .map(|blob| buffer.clone_from(&blob.data)))
            },
        );
        let mut converted = Vec::new();
        // A file that Git could not convert is still readable as it is.
        if outcome.is_ok_and(|mut outcome| outcome.read_to_end(&mut converted).is_ok()) {
            hashed.content = blob_id(git.object_hash(), &converted);
            hashed.loose = Loose::Memory(converted.into());
        }
        Ok(())
    }

    /// Whether a blob is the Git LFS pointer that stands for a file's bytes.
    fn is_pointer_to(&self, blob: gix::ObjectId, file: &Unhashed) -> bool {
        let git = &self.repository.git;
        let is_small = git
            .find_header(blob)
            .is_ok_and(|header| header.size() <= LARGEST_POINTER);
        let Some(pointer) = is_small.then(|| git.find_blob(blob).ok()).flatten() else {
            return false;
        };
        let has_line = |line: String| pointer.data.lines().any(|own| own == line.as_bytes());
        pointer.data.starts_with(b"version https://git-lfs.")
            && has_line(format!("size {}", file.status.size))
            && sha256(&file.location).is_some_and(|digest| has_line(format!("oid sha256:{digest}")))
    }
}

fn sha256(location: &Path) -> Option<gix::ObjectId> {
    let mut hasher = gix::hash::io::Write::new(io::sink(), gix::hash::Kind::Sha256);
    io::copy(&mut std::fs::File::open(location).ok()?, &mut hasher).ok()?;
    hasher.hash.try_finalize().ok()
}

fn pipeline(git: &gix::Repository, index: &Index) -> Result<Pipeline, String> {
    let stack = git.attributes_only(&index.file, attributes::Source::WorktreeThenIdMapping);
    let stack = stack.map_err(|cause| cause.to_string())?.detach();
    let (mut pipeline, stack) = gix::filter::Pipeline::new(git, stack)
        .map_err(|cause| cause.to_string())?
        .into_parts();
    let options = pipeline.options_mut();
    options.drivers.clear();

    options.crlf_roundtrip_check = gix::filter::plumbing::pipeline::CrlfRoundTripCheck::Skip;
    Ok((pipeline, stack))
}
