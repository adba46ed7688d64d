//! The only writes that opcore makes inside a repository.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use tempfile::{Builder, TempPath};

use super::error::{Error, IssueCode, Result};
use crate::base::digest::Digest;

/// A file's new bytes, and those that it had when it was read.
pub struct Replacement {
    pub location: PathBuf,
    pub old: Vec<u8>,
    pub new: Vec<u8>,
}

fn unwritable(location: &Path) -> impl Fn(io::Error) -> Error {
    move |cause| Error::unwritable(format!("`{}`", location.display()), cause)
}

/// Replaces a file whole or not at all, and keeps its permissions and its owner.
pub fn replace(location: &Path, content: &[u8], is_executable: bool) -> Result<()> {
    let write = || {
        Ok(stage(
            location,
            content,
            is_executable,
            Builder::new().prefix(".opcore-"),
        )?
        .persist(location)?)
    };
    write().map_err(unwritable(location))
}

/// Writes none unless all can be written and none has changed. The caller holds the `lock`.
pub fn replace_all(files: &[Replacement]) -> Result<()> {
    let stage_one = |file: &Replacement| {
        if fs::metadata(&file.location)?.permissions().readonly() {
            return Err(io::Error::other("it is read-only"));
        }
        // The name is always the same, so that the next run clears what a killed one left.
        let own = file
            .location
            .file_name()
            .unwrap_or_default()
            .as_encoded_bytes();
        let name = format!(".opcore-{}", Digest::of([own]).short_hex());
        _ = fs::remove_file(file.location.with_file_name(&name));
        stage(
            &file.location,
            &file.new,
            false,
            Builder::new().prefix(&name).rand_bytes(0),
        )
    };
    let staged = files
        .par_iter()
        .map(|it| stage_one(it).map_err(unwritable(&it.location)));
    let staged = staged.collect::<Result<Vec<_>>>()?;
    let check = |file: &Replacement| match fs::read(&file.location) {
        Ok(bytes) if bytes == file.old => Ok(()),
        _ => Err(Error::new(
            IssueCode::ViewMoved,
            format!(
                "`{}` changed while it was being repaired, and was left as it is",
                file.location.display()
            ),
            "run again",
        )),
    };
    files.iter().try_for_each(check)?;
    for (file, temporary) in files.iter().zip(staged) {
        // A long list takes a while, and an editor may save in it.
        check(file)?;
        temporary
            .persist(&file.location)
            .map_err(|it| unwritable(&file.location)(it.error))?;
    }
    Ok(())
}

/// Puts a file's next content safely on the disk beside it.
fn stage(
    location: &Path,
    content: &[u8],
    is_executable: bool,
    builder: &mut Builder<'_, '_>,
) -> io::Result<TempPath> {
    let folder = location.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(
        if is_executable { 0o777 } else { 0o666 },
    ));
    // Elsewhere a file has no such bit.
    #[cfg(not(unix))]
    let _ = is_executable;
    let mut file = builder.tempfile_in(folder)?;
    if let Ok(existing) = fs::metadata(location) {
        keep_owner(file.as_file(), &existing)?;
        file.as_file().set_permissions(existing.permissions())?;
        #[cfg(unix)]
        keep_attributes(file.as_file(), location)?;
    }
    file.as_file_mut().write_all(content)?;
    file.as_file().sync_all()?;
    Ok(file.into_temp_path())
}

/// The bytes of a plain file that has no other name.
pub fn read_unlinked(location: &Path) -> Option<Vec<u8>> {
    let metadata = fs::symlink_metadata(location)
        .ok()
        .filter(fs::Metadata::is_file)?;
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::nlink(&metadata) > 1 {
        return None;
    }
    #[cfg(not(unix))]
    let _ = metadata;
    fs::read(location).ok()
}

#[cfg(unix)]
fn keep_owner(file: &File, existing: &fs::Metadata) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, fchown};
    let own = file.metadata()?;
    if (own.uid(), own.gid()) == (existing.uid(), existing.gid()) {
        return Ok(());
    }
    fchown(file, Some(existing.uid()), Some(existing.gid())).map_err(|cause| {
        io::Error::other(format!("its owner and group could not be kept ({cause})"))
    })
}

/// An access list is one of these, and a file that lost it would give its mask to its group.
#[cfg(unix)]
fn keep_attributes(file: &File, existing: &Path) -> io::Result<()> {
    use xattr::FileExt;
    // A file system that cannot list them has none.
    let wanted = Vec::from_iter(xattr::list(existing).into_iter().flatten());
    for inherited in file
        .list_xattr()
        .into_iter()
        .flatten()
        .filter(|name| !wanted.contains(name) && name.to_string_lossy().starts_with("system."))
    {
        file.remove_xattr(inherited)?;
    }
    for name in wanted {
        if let Some(value) = xattr::get(existing, &name)?
            .filter(|value| file.get_xattr(&name).ok().flatten().as_ref() != Some(value))
        {
            file.set_xattr(&name, &value)?;
        }
    }
    Ok(())
}

#[cfg(not(unix))]
fn keep_owner(_: &File, _: &fs::Metadata) -> io::Result<()> {
    Ok(())
}

/// Waits for other writers of a folder, and holds them off until the result is dropped. It leaves no file there.
pub fn lock(root: &Path) -> Result<File> {
    let handle = if cfg!(unix) {
        File::open(root)
    } else {
        let name = Digest::of([root.as_os_str().as_encoded_bytes()]).short_hex();
        File::create(std::env::temp_dir().join(format!("opcore-{name}.lock")))
    };
    handle
        .and_then(|handle| handle.lock().map(|()| handle))
        .map_err(|cause| Error::unwritable("a lock on the worktree", cause))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_file_is_replaced_when_an_editor_has_saved_one() {
        let folder = tempfile::tempdir().unwrap();
        let files = [("a", "old"), ("b", "saved meanwhile")].map(|(name, text)| {
            let location = folder.path().join(name);
            fs::write(&location, text).unwrap();
            Replacement {
                location,
                old: b"old".into(),
                new: b"new".into(),
            }
        });
        assert_eq!(replace_all(&files).unwrap_err().code, IssueCode::ViewMoved);
        assert_eq!(
            files.map(|it| fs::read_to_string(it.location).unwrap()),
            ["old", "saved meanwhile"]
        );
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
    }
}
