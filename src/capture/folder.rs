//! Lists a plain folder, with no Git.

use crate::model::language::OMITTED;
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use super::disk::{self, Unhashed, Witnesses};
use super::objects::Objects;
use super::open_folder::Child;
use super::tree;
use crate::base::error::{Error, Result};
use crate::base::path::RepoPath;
use crate::model::language::FileClass;
use crate::model::view::{Entry, Listing};

/// The files below `root`, and the folders that were left out.
pub fn scan(
    root: &Path,
    objects: &mut Objects,
    witnesses: &mut Witnesses,
) -> Result<(Listing, Vec<RepoPath>)> {
    let unreadable = |location: &Path, cause| {
        Error::unreadable(format!("the folder `{}`", location.display()), cause)
    };
    let (mut files, mut omitted) = (Vec::new(), Vec::new());
    let mut pending = vec![(
        Arc::<Path>::from(dunce::canonicalize(root).map_err(|cause| unreadable(root, cause))?),
        Vec::new(),
    )];
    while let Some((location, prefix)) = pending.pop() {
        let mut folder = disk::list(&location).map_err(|cause| unreadable(&location, cause))?;
        for Child { name, is_folder } in folder.children {
            let Ok(status) = folder.open.status_of(&name) else {
                continue;
            };
            let raw = disk::child_path(&prefix, &name);
            let (path, location) = (RepoPath::from_bytes(&raw), location.join(&name));
            if name == ".git" || (is_folder && OMITTED.iter().any(|omitted| name == *omitted)) {
                omitted.push(path);
            } else if is_folder {
                pending.push((location.into(), [&raw[..], b"/"].concat()));
            } else if let Some(mode) = status.mode {
                if FileClass::of(&path).is_read() {
                    folder.witness.files.push((name, status.stamp));
                }
                files.push(Unhashed {
                    location,
                    path,
                    status,
                    mode,
                    is_tracked: true,
                });
            }
        }
        witnesses.folders.push(folder.witness);
        tree::check_size(files.len() + witnesses.folders.len())?;
    }

    let hashed: Vec<_> = files
        .par_iter()
        .map(|file| file.hash(objects.hash))
        .collect();
    let mut listing = Vec::with_capacity(files.len());
    for (file, hashed) in files.into_iter().zip(hashed) {
        let hashed = hashed?;
        witnesses
            .recent_files
            .extend(hashed.checksum.map(|checksum| (file.location, checksum)));
        objects.add(hashed.content, hashed.loose);
        listing.push((
            file.path,
            Entry {
                content: hashed.content,
                mode: file.mode,
            },
        ));
    }
    omitted.sort();
    Ok((tree::sorted(listing), omitted))
}
