//! Derives the version of the cached facts from all that they depend on: the code that extracts them, and the
//! versions of the grammars. Nobody has to remember to raise it.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let mut pending: Vec<PathBuf> =
        ["Cargo.lock", "src/base", "src/model/facts", "src/syntax"].map(PathBuf::from).into();
    for language in fs::read_dir("src/languages")? {
        pending.push(language?.path().join("extract"));
    }
    pending.retain(|input| input.exists());

    let mut files = Vec::new();
    while let Some(input) = pending.pop() {
        println!("cargo::rerun-if-changed={}", input.display());
        if input.is_dir() {
            for entry in fs::read_dir(input)? {
                pending.push(entry?.path());
            }
        } else {
            files.push(input);
        }
    }
    files.sort();

    let mut hasher = DefaultHasher::new();
    for file in files {
        fs::read(file)?.hash(&mut hasher);
    }
    let folder = env::var_os("OUT_DIR").ok_or_else(|| io::Error::other("Cargo did not set OUT_DIR"))?;
    fs::write(Path::new(&folder).join("facts_version.rs"), format!("{}", hasher.finish()))
}
