//! The floor for a cold run: tree-sitter reading, parsing and walking files on every core, and nothing else.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::measure::{Bench, Sample};

fn grammar(file: &Path) -> Option<tree_sitter::Language> {
    let grammar = match file.extension()?.to_str()? {
        "ts" | "mts" | "cts" => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
        "tsx" | "js" | "jsx" | "mjs" | "cjs" => tree_sitter_typescript::LANGUAGE_TSX,
        "py" | "pyi" => tree_sitter_python::LANGUAGE,
        "rs" => tree_sitter_rust::LANGUAGE,
        "go" => tree_sitter_go::LANGUAGE,
        _ => return None,
    };
    Some(grammar.into())
}

pub fn sources(bench: &Bench) -> Vec<PathBuf> {
    let listed = bench.run(&bench.root, "git", &["ls-files", "-z"]).output;
    listed
        .split('\0')
        .map(PathBuf::from)
        .filter(|file| grammar(file).is_some())
        .collect()
}

/// In a process of its own, since a child's peak memory starts from its parent's.
pub fn timed(bench: &Bench, files: &[PathBuf]) -> Sample {
    let (list, program) = (
        bench.root.with_file_name("list"),
        std::env::current_exe().expect("the benchmark has a path"),
    );
    std::fs::write(
        &list,
        files
            .iter()
            .map(|file| format!("{}\0", file.display()))
            .collect::<String>(),
    )
    .expect("the folder is writable");
    bench.run(
        &bench.root,
        &program.to_string_lossy(),
        &["--parse", &list.to_string_lossy()],
    )
}

pub fn listed(list: &Path) {
    let list = std::fs::read_to_string(list).expect("the list was just written");
    let files: Vec<_> = list.split_terminator('\0').map(PathBuf::from).collect();
    let walk = |parser: &mut tree_sitter::Parser, file: &PathBuf| {
        parser.set_language(&grammar(file)?).ok()?;
        let tree = parser.parse(std::fs::read(file).ok()?, None)?;
        let (mut cursor, mut kinds) = (tree.walk(), 0usize);
        loop {
            kinds += usize::from(cursor.node().kind_id());
            let mut has_moved = cursor.goto_first_child() || cursor.goto_next_sibling();
            while !has_moved {
                if !cursor.goto_parent() {
                    return Some(kinds);
                }
                has_moved = cursor.goto_next_sibling();
            }
        }
    };
    std::hint::black_box(
        files
            .par_iter()
            .map_init(tree_sitter::Parser::new, walk)
            .flatten()
            .sum::<usize>(),
    );
}
