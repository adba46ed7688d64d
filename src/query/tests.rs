use crate::analysis::fixture::{capture, options};
use crate::analysis::{Analysis, Purpose};
use crate::capture::{Base, Selection, Target};
use crate::report::query::{Extent, ImpactReport};

fn ask<T>(
    states: &[&str],
    question: impl Fn(&Analysis<'_>, &Selection) -> crate::base::error::Result<T>,
) -> T {
    let selection = Selection {
        repository: ".".into(),
        base: Base::None,
        target: Target::Worktree,
    };
    question(
        &Analysis::of(&capture(states), &options(), Purpose::Query).unwrap(),
        &selection,
    )
    .unwrap()
}

fn impact(states: &[&str], nodes: &[&str]) -> ImpactReport {
    ask(states, |analysis, selection| {
        super::impact::ask(
            analysis,
            selection,
            &super::impact::Question {
                nodes: nodes.iter().map(|node| node.to_string()).collect(),
                ..Default::default()
            },
        )
    })
}

/// The definitions that call or name `node` directly.
#[track_caller]
fn check_callers(project: &str, node: &str, expected: &[&str]) {
    let report = impact(&[project], &[node]);
    let mut direct: Vec<_> = report
        .affected
        .iter()
        .filter(|it| it.is_definition && it.reasons[0].path.len() == 2)
        .map(|it| it.id.split('#').nth(1).unwrap())
        .collect();
    direct.sort_unstable();
    assert_eq!(direct, expected, "{node}");
}

#[test]
fn python_calls_resolve() {
    let project = "
//- p/__init__.py
from .base import Base as Root
//- p/base.py
class Base:
    def __init__(self): ...
    def run(self): ...
def make() -> 'Base': ...
//- app.py
import p.base
from p import Root
class Child(Root):
    def __init__(self):
        self.peer = Root()
    def inherited(self): self.run()
    def by_super(self): super().run()
    def by_field(self): self.peer.run()
def by_result(): p.base.make().run()
def by_type(x: Root | None): x.run()
def shadowed(Root): Root().run()
";
    check_callers(
        project,
        "Base.run",
        &[
            "Child.by_field",
            "Child.by_super",
            "Child.inherited",
            "by_result",
            "by_type",
        ],
    );
    check_callers(project, "Base.__init__", &["Base", "Child.__init__"]);
}

#[test]
fn node_calls_resolve() {
    let project = "
//- store.ts
export default class Store { save() {} }
export const api = { get() {} };
//- index.ts
export { default as Store } from './store';
export * from './store';
//- old.js
function legacy() {}
module.exports = { legacy };
//- app.tsx
import * as all from './index';
const { legacy } = require('./old');
export const constructed = () => { const store = new all.Store(); store.save(); };
export class Page { constructor(private store: all.Store) {} byField() { this.store.save(); legacy(); } }
export default function () { return <b onClick={all.api.get} />; }
";
    check_callers(project, "Store.save", &["Page.byField", "constructed"]);
    check_callers(project, "api.get", &["api", "default"]);
    check_callers(project, "legacy", &["Page.byField"]);
}

#[test]
fn go_calls_resolve() {
    let project = "
//- go.mod
module x.dev/m
//- s/a.go
package store
type Inner struct{}
type Store struct{ *Inner }
func New() (*Store, error) { return nil, nil }
//- s/b.go
package store
func (i *Inner) Save() {}
func (s Store) embedded() { s.Save() }
//- main.go
package main
import \"x.dev/m/s\"
func byResult() { store, _ := store.New(); store.Save() }
func unknown(x any) { x.Save() }
";
    check_callers(project, "Inner.Save", &["Store.embedded", "byResult"]);
}

#[test]
fn rust_calls_resolve() {
    let project = "
//- src/lib.rs
mod store;
use store::{Keep, Store};
fn by_path() { store::Store::new().unwrap().save(); }
fn by_type(s: &Box<Store>) { assert!(s.save()); s.keep() }
mod tests { use super::*; fn inside() { by_path() } }
//- src/store.rs
pub struct Store;
pub trait Keep { fn keep(&self); }
impl Store { pub fn new() -> Option<Self> { None } pub fn save(&self) {} }
impl Keep for Store { fn keep(&self) { self.save() } }
";
    check_callers(
        project,
        "Store.save",
        &["Store.<Keep>.keep", "by_path", "by_type"],
    );
    check_callers(project, "src/store.rs#Store.<Keep>.keep", &["by_type"]);
    check_callers(project, "by_path", &["tests.inside"]);
}

#[test]
fn only_relevant_unknown_sites_are_listed() {
    let project = "
//- on.py
class Base:
    def go(self): self.handle()
    def handle(self): ...
class On(Base):
    def handle(self): ...
//- hub.py
def a(thing): thing.handle()
def b(thing): thing.other()
def c(table): table['x']()
def d(thing, name): getattr(thing, name)()
def e(text: str): print(text.strip())
//- other.ts
table[key]();
";
    let sites: Vec<_> = impact(&[project], &["On.handle"])
        .unknown
        .iter()
        .map(|it| format!("{} {}", it.enclosing, it.reasons[0]))
        .collect();
    assert_eq!(
        sites,
        [
            "on.py#Base.go unknown_receiver",
            "hub.py#a unknown_receiver",
            "hub.py#c computed_callee",
            "hub.py#d reflective_call"
        ]
    );
}

#[test]
fn a_go_conversion_is_no_unknown_call() {
    let project = "//- go.mod\nmodule x.dev/m\n//- a.go\npackage a\nfunc Save() {}\n\
        func converts() { _ = interface{}(1); _ = []byte(\"a\") }\nfunc computes(all []func()) { all[0]() }";
    let sites: Vec<_> = impact(&[project], &["Save"])
        .unknown
        .iter()
        .map(|it| it.enclosing.to_string())
        .collect();
    assert_eq!(sites, ["a.go#computes"]);
}

const HELPERS: &str = "//- lib.ts\nexport class A { one() { return 1; } two() {} }\nexport function b() {}\n//- index.ts\nexport { b as it } from './lib';\n//- app.ts\nimport { it } from './index';\nexport function uses() { it(); }";

#[test]
fn changes_are_found_by_tokens() {
    let changed = |from: &str, to: &str| {
        impact(&[HELPERS, &HELPERS.replace(from, to)], &[])
            .changed_definitions
            .iter()
            .map(|it| format!("{} {}", it.id, it.change))
            .collect::<Vec<_>>()
    };
    assert_eq!(changed("return 1", "return 2"), ["lib.ts#A.one modified"]);
    assert_eq!(changed("return 1", "\n/* one */ return  1"), [""; 0]);
    assert_eq!(
        changed("function b", "function c"),
        ["lib.ts#b removed", "lib.ts#c added"]
    );
}

#[test]
fn callers_are_found_in_the_view_that_has_them() {
    let view_of_caller = |from: &str, to: &str| {
        impact(&[HELPERS, &HELPERS.replace(from, to)], &[])
            .affected
            .iter()
            .find(|it| &*it.id == "app.ts#uses")
            .map(|it| it.view.to_string())
    };
    assert_eq!(
        view_of_caller("function b", "function c").as_deref(),
        Some("before")
    );
    assert_eq!(
        view_of_caller("b as it", "A as it").as_deref(),
        Some("after")
    );
    assert_eq!(view_of_caller("return 1", "return 2"), None);
}

#[track_caller]
fn check_tests(project: &str, changed: &str, expected: &[&str]) {
    let report = ask(
        &[project, &format!("//- {changed}\n// changed")],
        |analysis, selection| {
            crate::selection::tests::ask(analysis, selection, &Default::default())
        },
    );
    let selected: Vec<_> = report.tests.iter().map(|test| &*test.path).collect();
    assert_eq!(
        if report.selection == Extent::All {
            vec!["all"]
        } else {
            selected
        },
        expected,
        "{changed}"
    );
}

#[test]
fn selection_counts_what_runners_load() {
    let node = "//- vitest.config.ts\nexport default { setupFiles: ['./setup'], coverage: { exclude: ['b.ts'] } };\n//- setup.ts\n//- a.ts\n//- __mocks__/a.ts\n//- b.ts\n//- a.test.ts\nimport './a';\n//- b.test.ts\njest.requireActual('./b');";
    check_tests(node, "setup.ts", &["a.test.ts", "b.test.ts"]);
    check_tests(node, "__mocks__/a.ts", &["a.test.ts"]);
    check_tests(node, "b.ts", &["b.test.ts"]);
    check_tests(node, "README.md", &[]);
    for widening in ["vitest.config.ts", "yarn.lock", "data.csv"] {
        check_tests(node, widening, &["all"]);
    }
    let python = "//- p/__init__.py\n//- p/a.py\n//- plug.py\n//- t/conftest.py\npytest_plugins = ['plug']\n//- t/test_x.py\n//- test_a.py\nimport p.a";
    check_tests(python, "p/__init__.py", &["test_a.py"]);
    check_tests(python, "plug.py", &["t/test_x.py"]);
    check_tests(
        &format!("{python}\n//- test_any.py\n__import__(name)"),
        "p/a.py",
        &["test_a.py", "test_any.py"],
    );
    let rust = "//- Cargo.toml\n[package]\nname = 'm'\n//- build.rs\n//- src/lib.rs\nmod a;\n//- src/a.rs\n#[test] fn t() {}\n//- src/main.rs\n//- tests/it.rs";
    check_tests(rust, "src/main.rs", &["tests/it.rs"]);
    check_tests(rust, "build.rs", &["src/a.rs", "tests/it.rs"]);
}

#[test]
fn selection_counts_python_modules_that_are_named_in_strings() {
    let project =
        "//- p/__init__.py\n//- p/a/__init__.py\n//- test_a.py\nimport p.a\n//- test_b.py\n//- ";
    for (naming, is_loaded) in [
        (
            "test_b.py\n@mock.patch('p.a.Class.method')\ndef test(): ...",
            true,
        ),
        ("test_b.py\nmonkeypatch.setattr('p.a.limit', 1)", true),
        ("test_b.py\npytest.importorskip('p.a')", true),
        ("test_b.py\nclient.patch('/p/a.json')", false),
        ("pytest.ini\n[pytest]\naddopts = -q -p p.a", true),
        ("pytest.ini\n[pytest]\naddopts = -p no:a", false),
        (
            "pyproject.toml\n[project.entry-points.pytest11]\nname = 'p.a:hooks'",
            true,
        ),
        (
            "pyproject.toml\n[project.entry-points.pytest11]\na = 'p'\n[other]\nname = 'p.a'",
            false,
        ),
    ] {
        let expected = &["test_a.py", "test_b.py"][..1 + usize::from(is_loaded)];
        check_tests(&format!("{project}{naming}"), "p/a/__init__.py", expected);
    }
}

#[test]
fn surfaces_are_skipped_only_when_nothing_is_in_doubt() {
    let site = r#"
//- .opcore.json
{"surfaces": {"entries": {"home": ["home.ts"], "shop": ["shop.vue"]}, "ignore": ["**/*.md"]}}
//- main.ts
import './home'; import './shop.vue'; import './frame'; import './plain.css';
//- frame.ts
//- plain.css
//- home.ts
import './card.module.scss'; import type { T } from './types'; import './logo.svg';
//- logo.svg
//- package.json
{"dependencies": {"kit": "1"}}
//- card.module.scss
@use './mixins'; .card { a { color: red } }
//- _mixins.scss
//- shop.vue
<script lang="ts">import type { Props } from './props';</script>
<template><img src="./logo.svg"></template>
//- props.ts
//- types.ts
"#;
    for (change, expected) in [
        ("_mixins.scss\n$gap: 1px;", "home"),
        ("props.ts\nexport type Props = {};", "shop"),
        ("types.ts\nexport type T = 1;", ""),
        ("logo.svg\n<svg/>", "home+shop"),
        ("home.ts\nimport 'kit';", "home"),
        (
            "home.ts\nimport 'kit/all.css';",
            "all: global_import_changed",
        ),
        ("notes.md\nWords.", ""),
        ("frame.ts\nrun();", "all: reaches_shell"),
        ("plain.css\n.x {}", "all: global_changed"),
        (
            "card.module.scss\nbody { margin: 0 }",
            "all: global_changed",
        ),
        ("shop.vue\n<style>.x {}</style>", "all: global_changed"),
        (
            "home.ts\nimport './plain.css';",
            "all: global_import_changed",
        ),
        ("home.ts\nimport(name);", "all: dynamic_import"),
        ("font.woff2\nx", "all: unreached_change"),
    ] {
        let report = ask(&[site, &format!("//- {change}")], |analysis, _| {
            crate::selection::surfaces::ask(analysis, Default::default())
        });
        let surfaces = || {
            report
                .affected
                .iter()
                .map(|it| it.surface.as_str())
                .collect::<Vec<_>>()
                .join("+")
        };
        assert_eq!(
            report
                .reasons
                .first()
                .map_or_else(surfaces, |reason| format!("all: {}", reason.code)),
            expected,
            "{change}"
        );
    }
}
