//! Projects written as text, for tests: each file starts at a line `//- path`, and `//- path gone` deletes one.

use std::collections::BTreeMap;

use super::*;
use crate::capture::in_memory;

/// Each text is a change to the state before it.
pub fn capture(texts: &[&str]) -> Capture {
    let mut files = BTreeMap::new();
    let apply = |text: &&str| {
        for file in format!("\n{text}").split("\n//- ").skip(1) {
            let (path, content) = file.split_once('\n').unwrap_or((file, ""));
            match path.strip_suffix(" gone") {
                Some(path) => assert!(files.remove(path).is_some(), "{path}"),
                None => {
                    _ = files.insert(
                        path.to_owned(),
                        format!("{}\n", content.trim_end()).into_bytes(),
                    )
                }
            }
        }
        files.clone().into_iter().collect()
    };
    in_memory(&texts.iter().map(apply).collect::<Vec<_>>())
}

/// Property tests are seeded, so that a failure can be had again.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(48);
    proptest::test_runner::Config {
        cases: std::env::var("PROPTEST_CASES").map_or(cases, |count| count.parse().unwrap()),
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}

/// Edits at random places: a few bytes to remove, and one of `pieces` to put there.
pub fn mutate(text: &[u8], edits: &[(usize, usize, usize)], pieces: &[&str]) -> Vec<u8> {
    let mut bytes = text.to_vec();
    for (place, removed, piece) in edits {
        let start = place % (bytes.len() + 1);
        bytes.splice(
            start..(start + removed % 6).min(bytes.len()),
            pieces[piece % pieces.len()].bytes(),
        );
    }
    bytes
}

pub fn options() -> Options<'static> {
    Options {
        choices: Choices::default(),
        cache_root: None,
        progress: &Silent,
    }
}
