//! Derives the versions of what is cached from the source that makes it, so that nobody has to remember to raise them.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let mut extraction: Vec<PathBuf> = [
        "Cargo.lock",
        "src/base",
        "src/semantic/index",
        "src/semantic/shape.rs",
        "src/model/facts",
        "src/model/index",
        "src/syntax",
    ]
    .map(PathBuf::from)
    .into();
    for language in fs::read_dir("src/languages")? {
        extraction.push(language?.path().join("extract"));
    }
    write_version("facts_version.rs", extraction)?;
    write_version(
        "program_version.rs",
        ["Cargo.lock", "src"].map(PathBuf::from).into(),
    )
}

fn write_version(name: &str, mut pending: Vec<PathBuf>) -> io::Result<()> {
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
    let folder =
        env::var_os("OUT_DIR").ok_or_else(|| io::Error::other("Cargo did not set OUT_DIR"))?;
    fs::write(Path::new(&folder).join(name), hasher.finish().to_string())
}
