//! Files that are read in place. As with Git's packs, a program that cuts one short ends the run that is reading it.

use std::fs::File;
use std::io;

use bytes::Bytes;

#[cfg(unix)]
pub fn read(file: &File) -> io::Result<Bytes> {
    // SAFETY: the caller's files are published by rename and never written again.
    Ok(Bytes::from_owner(unsafe { memmap2::Mmap::map(file)? }))
}

/// Windows cannot delete a file that is mapped, so merged files would pile up.
#[cfg(not(unix))]
pub fn read(mut file: &File) -> io::Result<Bytes> {
    let mut bytes = Vec::new();
    io::Read::read_to_end(&mut file, &mut bytes)?;
    Ok(bytes.into())
}
