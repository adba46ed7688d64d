//! Asks the system what a folder holds. A warm run spends half of its time here.

use std::ffi::{OsStr, OsString};
use std::fs::{self, Metadata};
use std::io;
use std::path::Path;

use super::disk::Stamp;
use crate::model::view::Mode;

/// What the system says of one file, without following a link.
#[derive(Clone, Copy)]
pub struct Status {
    pub stamp: Stamp,
    pub size: u64,
    /// `None` for folders, pipes, sockets and devices.
    pub mode: Option<Mode>,
}

impl Status {
    pub fn of(metadata: &Metadata) -> Self {
        #[cfg(unix)]
        let is_executable = std::os::unix::fs::MetadataExt::mode(metadata) & 0o100 != 0;
        #[cfg(not(unix))]
        let is_executable = false;
        Self {
            stamp: Stamp::of(metadata),
            size: metadata.len(),
            mode: mode_of(metadata.is_symlink(), metadata.is_file(), is_executable),
        }
    }

    #[cfg(unix)]
    #[allow(
        clippy::unnecessary_cast,
        reason = "the widths of a stat record differ between systems"
    )]
    fn of_record(stat: &rustix::fs::Stat) -> Self {
        let kind = rustix::fs::FileType::from_raw_mode(stat.st_mode);
        Self {
            stamp: Stamp {
                modified: (stat.st_mtime as u32, stat.st_mtime_nsec as u32),
                changed: (stat.st_ctime as u32, stat.st_ctime_nsec as u32),
                size: stat.st_size as u32,
                identity: (stat.st_ino as u32, stat.st_uid as u32, stat.st_gid as u32),
            },
            size: stat.st_size as u64,
            mode: mode_of(kind.is_symlink(), kind.is_file(), stat.st_mode & 0o100 != 0),
        }
    }
}

fn mode_of(is_symlink: bool, is_file: bool, is_executable: bool) -> Option<Mode> {
    if is_symlink {
        Some(Mode::Symlink)
    } else if is_file && is_executable {
        Some(Mode::Executable)
    } else {
        is_file.then_some(Mode::File)
    }
}

pub struct Child {
    pub name: OsString,
    pub is_folder: bool,
}

/// Asking through an open folder spares the kernel a walk down the whole path for each file.
pub struct OpenFolder<'a> {
    pub location: &'a Path,
    #[cfg(unix)]
    handle: std::os::fd::OwnedFd,
}

#[cfg(unix)]
impl<'a> OpenFolder<'a> {
    pub fn at(location: &'a Path) -> io::Result<Self> {
        use rustix::fs::OFlags;
        let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::CLOEXEC;
        let handle = rustix::fs::open(location, flags, rustix::fs::Mode::empty())?;
        Ok(Self { location, handle })
    }

    pub fn stamp(&self) -> io::Result<Stamp> {
        Ok(Status::of_record(&rustix::fs::fstat(&self.handle)?).stamp)
    }

    pub fn status_of(&self, name: &OsStr) -> io::Result<Status> {
        let stat = rustix::fs::statat(&self.handle, name, rustix::fs::AtFlags::SYMLINK_NOFOLLOW)?;
        Ok(Status::of_record(&stat))
    }
}

#[cfg(not(unix))]
impl<'a> OpenFolder<'a> {
    pub fn at(location: &'a Path) -> io::Result<Self> {
        Ok(Self { location })
    }

    pub fn stamp(&self) -> io::Result<Stamp> {
        Ok(Stamp::of(&fs::metadata(self.location)?))
    }

    pub fn status_of(&self, name: &OsStr) -> io::Result<Status> {
        Ok(Status::of(&fs::symlink_metadata(self.location.join(name))?))
    }
}

impl OpenFolder<'_> {
    /// An open folder can be listed only once.
    #[cfg(target_os = "linux")]
    pub fn children(&self) -> io::Result<Vec<Child>> {
        use std::os::unix::ffi::OsStrExt;

        use rustix::fs::{FileType, RawDir};

        let mut buffer = [std::mem::MaybeUninit::uninit(); 1 << 14];
        let mut entries = RawDir::new(&self.handle, &mut buffer);
        let mut children = Vec::new();
        while let Some(entry) = entries.next() {
            let entry = entry?;
            let name = OsStr::from_bytes(entry.file_name().to_bytes());
            let is_folder = match entry.file_type() {
                _ if name == "." || name == ".." => continue,
                // Some file systems do not tell in a listing.
                FileType::Unknown => {
                    fs::symlink_metadata(self.location.join(name)).is_ok_and(|it| it.is_dir())
                }
                kind => kind.is_dir(),
            };
            let name = name.to_owned();
            children.push(Child { name, is_folder });
        }
        Ok(children)
    }

    #[cfg(not(target_os = "linux"))]
    pub fn children(&self) -> io::Result<Vec<Child>> {
        let mut children = Vec::new();
        for entry in fs::read_dir(self.location)? {
            let entry = entry?;
            children.push(Child {
                name: entry.file_name(),
                is_folder: entry.file_type().is_ok_and(|kind| kind.is_dir()),
            });
        }
        Ok(children)
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::fs;
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::{Mode, OpenFolder, Status};

    #[test]
    fn an_open_folder_says_what_the_standard_library_says() {
        let root = tempfile::tempdir().unwrap();
        let at = |name: &str| root.path().join(name);
        fs::create_dir(at("inner")).unwrap();
        symlink("inner", at("link")).unwrap();
        // More names than one call to the system gives.
        for number in 0..900 {
            fs::write(at(&format!("file-{number}.ts")), "x".repeat(number)).unwrap();
        }
        fs::set_permissions(at("file-7.ts"), fs::Permissions::from_mode(0o744)).unwrap();

        let folder = OpenFolder::at(root.path()).unwrap();
        let children = folder.children().unwrap();
        assert_eq!(children.len(), 902);
        for child in children {
            let ours = folder.status_of(&child.name).unwrap();
            let theirs = Status::of(&root.path().join(&child.name).symlink_metadata().unwrap());
            assert_eq!((ours.stamp, ours.size), (theirs.stamp, theirs.size));
            let mode = match child.name.to_str().unwrap() {
                "inner" => None,
                "link" => Some(Mode::Symlink),
                "file-7.ts" => Some(Mode::Executable),
                _ => Some(Mode::File),
            };
            assert_eq!((ours.mode, theirs.mode), (mode, mode));
            assert_eq!(child.is_folder, child.name == "inner");
        }
    }
}
