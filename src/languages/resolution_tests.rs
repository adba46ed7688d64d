use proptest::prelude::*;

use crate::analysis::fixture::{capture, mutate, options, seeded};
use crate::analysis::{Analysis, Options, Purpose, State};
use crate::config::Choices;

fn describe(state: &State<'_>) -> Vec<String> {
    let edges = state.graph.edges.iter().map(|it| {
        format!(
            "{} -> {} {}",
            state.path(it.from),
            state.path(it.to),
            it.kind
        )
    });
    let problems = state
        .resolution
        .problems
        .iter()
        .map(|problem| format!("{} malformed", state.path(problem.file)));
    edges
        .chain(state.gaps().map(|gap| {
            format!("{} {} {}", gap.path, gap.kind, gap.specifier)
                .trim()
                .into()
        }))
        .chain(problems)
        .collect()
}

pub(super) fn resolve(project: &str, strict: bool) -> Vec<String> {
    let options = Options {
        choices: Choices {
            strict,
            ..Choices::default()
        },
        ..options()
    };
    describe(
        &Analysis::of(&capture(&[project]), &options, Purpose::Query)
            .unwrap()
            .after,
    )
}

/// The edges, then the gaps, then the malformed manifests.
#[track_caller]
pub(super) fn check(project: &str, expected: &[&str]) {
    assert_eq!(resolve(project, false), expected);
}

const NODE: &str = r#"
//- package.json
{"workspaces": ["libs/*"], "dependencies": {"react": "19"}, "imports": {"~": null}}
//- base.json
{"compilerOptions": {"paths": {"@/*": ["${configDir}/src/*"]}}, /* shared */}
//- tsconfig.json
{"extends": "./base.json"}
//- libs/ui/package.json
{"name": "ui", "exports": {"./*": {"types": "./dist/*.d.ts", "default": "./dist/*.js"}}}
//- libs/ui/src/button.tsx
//- src/main.ts
import 'react/jsx-runtime'; import 'node:fs'; import 'stranger';
import '@/parts'; import './old.js'; import 'ui/button'; import './logo.svg?url';
//- src/parts/index.ts
//- src/old.ts
//- src/logo.svg
"#;

#[test]
fn node_follows_manifests() {
    let edges = [
        "libs/ui/src/button.tsx runtime",
        "src/logo.svg asset",
        "src/old.ts runtime",
        "src/parts/index.ts runtime",
    ];
    let expected: Vec<_> = edges
        .iter()
        .map(|edge| format!("src/main.ts -> {edge}"))
        .chain(["src/main.ts unresolved stranger".into()])
        .collect();
    assert_eq!(resolve(NODE, false), expected);
}

const PYTHON: &str = "
//- pyproject.toml
[project]
name = 'p'
dependencies = ['p-core', 'build']
[tool.hatch.build.targets.wheel]
packages = ['lib/p']
//- lib/p/a.py
import json, build, p.core.x
from typing import TYPE_CHECKING as TC
from p import json as own
if TC:
    import p.b
def later():
    from .sub import NAME
//- lib/p/b.py
//- lib/p/json.py
//- lib/p/sub/__init__.py
NAME = 1
//- fixture/setup.py
//- fixture/build.py
";

#[test]
fn python_follows_roots_and_timing() {
    check(
        PYTHON,
        &[
            "lib/p/a.py -> lib/p/b.py type_only",
            "lib/p/a.py -> lib/p/json.py runtime",
            "lib/p/a.py -> lib/p/sub/__init__.py deferred",
        ],
    );
}

#[test]
fn python_clashes_go_to_the_own_project_or_are_ambiguous() {
    let project = "//- one/setup.cfg\n//- one/m.py\n//- one/use.py\nimport m\n//- two/setup.cfg\n//- two/m.py\n//- use.py\nimport m";
    check(
        project,
        &["one/use.py -> one/m.py runtime", "use.py ambiguous m"],
    );
    check(
        "//- a.py\nimport b\n//- b.py\n//- b/__init__.py",
        &["a.py -> b/__init__.py runtime"],
    );
}

const RUST: &str = r#"
//- Cargo.toml
[workspace]
[workspace.dependencies]
base = { package = "the-base", path = "base" }
[package]
name = "m"
edition = "2021"
[dependencies]
base.workspace = true
[[bin]]
name = "tool"
path = "tool/run.rs"
//- base/Cargo.toml
[package]
name = "the-base"
//- base/src/lib.rs
//- src/lib.rs
cfg_io! { #[path = "unix.rs"] #[cfg(unix)] mod sys; #[path = "other.rs"] mod sys; }
mod user;
//- src/other.rs
//- src/unix.rs
pub mod pipe {}
//- src/user.rs
use crate::sys::pipe::End;
fn f() { println!("{}", base::VERSION); include_str!("../NOTES"); }
//- tool/run.rs
use m::Item;
//- NOTES
"#;

#[test]
fn rust_follows_cargo_and_the_module_tree() {
    check(
        RUST,
        &[
            "src/lib.rs -> src/other.rs structural",
            "src/lib.rs -> src/unix.rs structural",
            "src/lib.rs -> src/user.rs structural",
            "src/user.rs -> NOTES asset",
            "src/user.rs -> base/src/lib.rs structural",
            "src/user.rs -> src/unix.rs structural",
            "tool/run.rs -> src/lib.rs structural",
        ],
    );
}

#[test]
fn rust_files_that_no_tree_settles_are_gaps() {
    check(
        "//- src/lib.rs\nmod a;\n//- src/a.rs\n//- src/a/mod.rs",
        &["src/lib.rs ambiguous a"],
    );
    check(
        "//- src/lib.rs\n//- src/stray.rs\nuse crate::a::A;\nuse crate::b::B;",
        &["src/stray.rs unresolved crate::a::A"],
    );
}

#[test]
fn a_rust_path_starts_behind_any_number_of_globs() {
    let mut project = String::from("//- src/lib.rs\nmod user; mod all; mod deep;\n");
    let mut barrel = String::from("//- src/all.rs\n");
    for number in 0..600 {
        project += &format!("mod m{number} {{}}\n");
        barrel += &format!("pub use crate::m{number}::*;\n");
    }
    project += &barrel;
    project += "pub use crate::deep::*;
//- src/deep.rs
pub mod inner;
//- src/deep/inner.rs
pub mod leaf;
//- src/deep/inner/leaf.rs
//- src/user.rs
use inner::*;
use crate::all::*;
fn f() { leaf::go(); }";
    let found = resolve(&project, false);
    let of_user: Vec<_> = found
        .iter()
        .filter(|it| it.starts_with("src/user.rs"))
        .collect();
    assert_eq!(
        of_user,
        [
            "src/user.rs -> src/all.rs structural",
            "src/user.rs -> src/deep/inner.rs structural",
            "src/user.rs -> src/deep/inner/leaf.rs structural",
        ]
    );
}

const GO: &str = "
//- go.work
use (
  ./app // the service
  ./lib
)
//- app/go.mod
module x.dev/app
require y.dev/far v1.0.0
//- app/b.go
package app
import (\"fmt\"; \"y.dev/far\"; \"x.dev/lib\"; \"x.dev/app/inner\")
//- app/a.go
//go:build !linux || (arm && cgo)
package app
import \"x.dev/lib/extra\"
//- app/inner/go.mod
module x.dev/other
//- app/inner/i.go
package inner
//- lib/go.mod
module x.dev/lib
//- lib/l.go
package lib
//- lib/extra/e.go
package extra
";

#[test]
fn go_follows_workspaces_constraints_and_nested_modules() {
    check(
        GO,
        &[
            "app/a.go -> lib/extra/e.go deferred",
            "app/a.go -> lib/l.go runtime",
            "app/b.go unresolved x.dev/app/inner",
        ],
    );
}

#[test]
fn strict_resolution_confirms_only_what_needs_no_manifest() {
    let node = "//- a.ts\nimport './b'; import './c'; import 'node:fs'; import 'node:no'; import '../out'; require('./b');\n//- b.ts\n//- c.ts\n//- c/index.ts";
    let gaps = [
        "ambiguous ./c",
        "node_builtin node:fs",
        "external node:no",
        "unresolved ../out",
        "unsupported_dynamic ./b",
    ]
    .map(|gap| format!("a.ts {gap}"));
    assert_eq!(
        resolve(node, true),
        [&["a.ts -> b.ts runtime".to_owned()], &gaps[..]].concat()
    );
    assert_eq!(
        resolve(
            "//- a.py\nimport b, c, p.d\n//- b.py\n//- c.py\n//- c/__init__.py",
            true
        ),
        [
            "a.py -> b.py runtime",
            "a.py ambiguous c",
            "a.py ambiguous p.d"
        ]
    );
    let rust = resolve(RUST, true);
    assert!(
        rust.contains(&"src/lib.rs conditional sys".into())
            && rust.contains(&"tool/run.rs unresolved".into()),
        "{rust:?}"
    );
}

const PIECES: [&str; 16] = [
    "", "\"", "{", "}", "[", "]", "*", "..", "/", "\n", "é", "::", ".", "null", "#", "(",
];

proptest! {
    #![proptest_config(seeded(300))]

    /// Whatever the damage, the view that reuses another's resolution gets what it would have got alone.
    #[test]
    fn mutated_projects_resolve_alike_with_and_without_a_precedent(
        project in prop::sample::select(&[NODE, PYTHON, RUST, GO][..]),
        chosen: prop::sample::Index,
        edits in prop::collection::vec(any::<(usize, usize, usize)>(), 1..4),
    ) {
        let files: Vec<_> = project.split("\n//- ").filter_map(|file| file.split_once('\n')).collect();
        let (path, text) = chosen.get(&files);
        let change = format!("//- {path}\n{}", String::from_utf8_lossy(&mutate(text.as_bytes(), &edits, &PIECES)));
        let both = capture(&[project, &change]);
        prop_assert_eq!(describe(&Analysis::of(&both, &options(), Purpose::Query).unwrap().befores[0]), resolve(project, false));
    }
}
