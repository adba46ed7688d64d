//! The only writes that opcore makes inside a repository.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use super::error::{Error, Result};
use crate::base::digest::Digest;

/// Replaces a file whole or not at all, and keeps its permissions and its owner.
pub fn replace(location: &Path, content: &[u8], is_executable: bool) -> Result<()> {
    let write = || -> io::Result<()> {
        let folder = location.parent().unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(
            if is_executable { 0o777 } else { 0o666 },
        ));
        // Elsewhere a file has no such bit.
        #[cfg(not(unix))]
        let _ = is_executable;
        let mut file = builder.prefix(".opcore-").tempfile_in(folder)?;
        if let Ok(existing) = fs::metadata(location) {
            keep_owner(file.as_file(), &existing)?;
            file.as_file().set_permissions(existing.permissions())?;
        }
        file.write_all(content)?;
        file.as_file().sync_all()?;
        file.persist(location)?;
        Ok(())
    };
    write().map_err(|cause| Error::unwritable(format!("`{}`", location.display()), cause))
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
