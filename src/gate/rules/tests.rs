use std::collections::BTreeSet;

use proptest::prelude::*;

use crate::analysis::fixture::{capture, options, seeded};
use crate::report::{SenseReport, Status};

pub fn judge(before: &str, change: &str) -> SenseReport {
    crate::gate::judge(&capture(&[before, change]), &options())
        .unwrap()
        .0
}

/// Each finding as "level code path:line", with the code's last part alone.
#[track_caller]
fn check(before: &str, change: &str, expected: &[&str]) {
    let describe = |it: &crate::report::Finding| {
        format!(
            "{} {} {}:{}",
            it.level,
            it.code.to_string().rsplit('.').next().unwrap(),
            it.path,
            it.line
        )
    };
    assert_eq!(
        judge(before, change)
            .findings
            .iter()
            .map(describe)
            .collect::<Vec<_>>(),
        expected
    );
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|n| line(n) + "\n").collect()
}

fn config(sections: &str) -> String {
    format!("//- .opcore.json\n{{\"schemaVersion\": 1, {sections}}}\n")
}

const CHAIN: &str = "//- a.ts\nimport './b';\n//- b.ts\nexport const b = 1;\n";
const RING: &str = "//- a.ts\nimport './b';\n//- b.ts\nimport './c';\n//- c.ts\nimport './a';\n";
const GO: &str = "//- go.mod\nmodule x.dev/m\n//- a/a.go\npackage a\nimport _ \"x.dev/m/b\"\n//- b/b.go\npackage b\n";

#[test]
fn only_runtime_edges_close_a_cycle() {
    check(
        CHAIN,
        "//- b.ts\n\nexport * from './a';",
        &["error runtime_cycle b.ts:2"],
    );
    check(
        CHAIN,
        "//- b.ts\nimport './b';",
        &["error runtime_cycle b.ts:1"],
    );
    check(CHAIN, "//- b.ts\nimport type * as a from './a';", &[]);
    check(
        CHAIN,
        "//- b.ts\nexport const load = () => import('./a');",
        &[],
    );
    let rust = "//- src/lib.rs\nmod a;\nmod b;\n//- src/a.rs\nuse crate::b::B;\n//- src/b.rs\n";
    check(rust, "//- src/b.rs\nuse crate::a;\npub struct B;", &[]);
}

#[test]
fn two_edges_can_make_one_cycle_together() {
    let report = judge(
        "//- a.ts\n//- b.ts\n//- c.ts\nimport './a';",
        "//- a.ts\nimport './b';\n//- b.ts\nimport './c';",
    );
    let cycle = &report.introduced_cycles[0];
    assert_eq!(
        cycle.witness.iter().map(|path| &**path).collect::<Vec<_>>(),
        ["a.ts", "b.ts", "c.ts", "a.ts"]
    );
    assert_eq!(report.findings.len(), 1);
}

#[test]
fn old_cycles_block_only_when_they_grow() {
    check(RING, "//- a.ts\nimport './b';\nimport './c';", &[]);
    check(RING, "//- b.ts\nimport './a';", &[]);
    check(
        RING,
        "//- c.ts\nimport './d';\n//- d.ts\nimport './a';",
        &["error runtime_cycle c.ts:1"],
    );
}

#[test]
fn debt_moves_with_a_file_but_not_with_a_copy() {
    let moved = RING.replace("//- ", "//- lib/");
    check(
        RING,
        &format!("//- a.ts gone\n//- b.ts gone\n//- c.ts gone\n{moved}"),
        &[],
    );
    check(RING, &moved, &["error runtime_cycle lib/a.ts:1"]);
    check(
        RING,
        "//- c.ts gone\n//- lib/c.ts\nimport '../a';\n//- b.ts\nimport './lib/c';",
        &[],
    );
}

#[test]
fn an_edited_file_keeps_its_identity_by_its_anchors() {
    let body = lines(40, |n| format!("run({n}, step{n});"));
    let before = format!("//- a.ts\nimport './b';\n//- b.ts\nimport './a';\n{body}");
    check(
        &before,
        &format!("//- b.ts gone\n//- z.ts\nimport './a';\n{body}more();\n//- a.ts\nimport './z';"),
        &[],
    );
    check(
        &before,
        "//- b.ts gone\n//- z.ts\nimport './a';\nother();\n//- a.ts\nimport './z';",
        &["error runtime_cycle a.ts:1"],
    );
}

#[test]
fn a_rewritten_file_keeps_its_identity_while_its_importers_name_it_alike() {
    check(
        RING,
        "//- c.ts gone\n//- c.tsx\nimport './a';\nrender();",
        &[],
    );
    check(
        RING,
        "//- c.ts gone\n//- c/index.js\nimport '../a';\nrun();",
        &[],
    );
    let package = "//- p/__init__.py\n//- p/a.py\nimport p.b\n//- p/b.py\nimport p.a";
    check(
        package,
        "//- p/b.py gone\n//- p/b/__init__.py\nimport p.a\nrun()",
        &[],
    );
}

#[test]
fn renaming_a_go_module_breaks_the_imports_of_its_old_name() {
    check(
        GO,
        "//- go.mod\nmodule x.dev/m/v2",
        &["error broken_import a/a.go:2"],
    );
    check(
        GO,
        "//- go.mod\nmodule x.dev/m/v2\nrequire x.dev/m v1.0.0",
        &[],
    );
    check(
        GO,
        "//- go.mod\nmodule x.dev/n\n//- a/a.go\npackage a\nimport _ \"x.dev/n/b\"\nimport _ \"y.dev/z\"",
        &["warn undeclared_dependency a/a.go:3"],
    );
}

#[test]
fn a_manifest_that_cannot_be_read_breaks_no_import() {
    check(GO, "//- go.mod\nmodul (((", &[]);
    let workspace = r#"//- package.json
{"workspaces": ["p/*"]}
//- m.js
import 'b/s';
import './x.js';
//- x.js
//- p/b/package.json
{"name": "b", "exports": {"./s": "./q.js"}}
//- p/b/q.js
"#;
    check(workspace, "//- p/b/package.json\n{", &[]);
    check(
        workspace,
        "//- p/b/package.json\n{\n//- x.js gone",
        &["error broken_import m.js:2"],
    );
    let beside_old_damage = format!("{workspace}//- p/c/package.json\n{{\n//- p/c/c.js\n");
    let unexported = "//- p/b/package.json\n{\"name\": \"b\", \"exports\": {\"./t\": \"./q.js\"}}";
    check(
        &beside_old_damage,
        unexported,
        &["error broken_import m.js:1"],
    );
}

#[test]
fn a_stylesheet_can_suppress_its_findings() {
    let sheet = "//- a.css\n/* opcore-ignore sense.broken_import: the build writes it */\n@import './b.css';\n@import './c.css';";
    check(
        "",
        sheet,
        &[
            "error broken_import a.css:3",
            "suppressed broken_import a.css:2",
        ],
    );
}

#[test]
fn go_cycles_are_between_packages_and_point_at_the_real_file() {
    let back = "package b\n\nimport _ \"x.dev/m/a\"";
    check(
        GO,
        &format!("//- b/z.go\n{back}"),
        &["error runtime_cycle b/z.go:3"],
    );
    check(GO, &format!("//- b/z_windows.go\n{back}"), &[]);
    check(GO, &format!("//- b/z.go\n//go:build tools\n{back}"), &[]);
    check(
        &format!("{GO}//- b/z.go\n{back}"),
        "//- b/a.go\npackage b",
        &[],
    );
    let misnamed = format!("{GO}//- b/z.go\n{back}\n//- go.mod\nmodule x.dev/old");
    check(
        &misnamed,
        "//- go.mod\nmodule x.dev/m",
        &["error runtime_cycle a/a.go:2"],
    );
}

#[test]
fn a_malformed_go_mod_is_incomplete_only_where_it_governs_source() {
    assert_eq!(judge(GO, "//- go.mod\nmodul ?").status, Status::Incomplete);
    assert_eq!(
        judge(
            GO,
            "//- a/testdata/go.mod\nmodul ?\n//- a/testdata/x.go\npackage x"
        )
        .status,
        Status::Clean
    );
}

#[test]
fn a_repair_is_not_blamed() {
    let broken = "//- a.ts\nimport './b';\n//- b.ts\nimport { a from './a';";
    check(
        broken,
        "//- b.ts\nimport './a';",
        &["warn runtime_cycle b.ts:1"],
    );
    check(
        &broken.replace("'./a'", "'./c'"),
        "//- b.ts\nimport './a';",
        &["error runtime_cycle b.ts:1"],
    );
    let aliased = "//- tsconfig.json\n{ oops\n//- a.ts\nimport '~/b';\n//- b.ts\nimport '~/a';";
    check(
        aliased,
        "//- tsconfig.json\n{\"compilerOptions\": {\"paths\": {\"~/*\": [\"./*\"]}}}",
        &["warn runtime_cycle a.ts:1"],
    );
}

#[test]
fn broken_imports_fire_when_certain() {
    check(CHAIN, "//- b.ts gone", &["error broken_import a.ts:1"]);
    check(
        CHAIN,
        "//- b.ts\nimport './typo';",
        &["error broken_import b.ts:1"],
    );
    check(
        "//- util.py\n//- app.py\nimport util",
        "//- util.py gone",
        &["error broken_import app.py:1"],
    );
    check(
        "//- p/__init__.py\nX = 1\n//- app.py\nfrom p import X",
        "//- p/__init__.py\nY = 1",
        &["error missing_name app.py:1"],
    );
    check(GO, "//- b/b.go gone", &["error broken_import a/a.go:2"]);
    check(
        "//- src/lib.rs\nmod a;\n//- src/a.rs\n",
        "//- src/a.rs gone",
        &["error broken_import src/lib.rs:1"],
    );
}

#[test]
fn broken_imports_stay_quiet_when_unsure() {
    check(
        "//- a.ts\nimport './gone';",
        "//- a.ts\n\nimport './gone';",
        &[],
    );
    check(
        "//- a.ts\nimport './gone';\nrun();",
        "//- a.ts gone\n//- lib/a.ts\nimport '../gone';\nrun();",
        &[],
    );
    check(
        "//- .gitignore\ngen/",
        "//- a.ts\nimport './gen/client';",
        &[],
    );
    check(
        "//- tsconfig.json\n{\"extends\": \"./.kit/tsconfig.json\"}",
        "//- a.ts\nimport './$types';",
        &[],
    );
    check(
        &config(r#""targets": {"exclude": ["vendor"]}"#),
        "//- a.ts\nimport './vendor/x';",
        &[],
    );
    check(
        "//- six.py\n//- app.py\nimport six",
        "//- six.py gone\n//- requirements.txt\nsix==1.16",
        &[],
    );
    check(
        "//- p/__init__.py\n//- p/fast.pyx",
        "//- p/a.py\nfrom .fast import f",
        &[],
    );
    check(
        "//- p/__init__.py",
        "//- p/a.py\ntry:\n    from .fast import f\nexcept ImportError:\n    pass",
        &[],
    );
}

#[test]
fn boundaries_judge_real_paths_and_every_kind_of_edge() {
    let before = config(r#""boundaries": [{"from": ["core/**"], "forbid": ["ui/**"]}]"#)
        + "//- ui/x.ts\n//- core/old.ts\nimport '../ui/x';\nold();\n//- app/y.ts\nimport '../ui/x';\ny();";
    check(
        &before,
        "//- core/new.ts\nimport type { X } from '../ui/x';",
        &["error boundary core/new.ts:1"],
    );
    check(
        &before,
        "//- core/old.ts gone\n//- core/older.ts\nimport '../ui/x';\nold();",
        &[],
    );
    check(
        &before,
        "//- app/y.ts gone\n//- core/y.ts\nimport '../ui/x';\ny();",
        &["error boundary core/y.ts:1"],
    );
}

fn exports(path: &str, count: usize) -> String {
    format!(
        "//- {path}\n{}",
        lines(count, |n| format!("export const v{n} = {n};"))
    )
}

#[test]
fn exports_must_grow_above_the_limit() {
    check(
        &exports("a.ts", 25),
        &exports("a.ts", 26),
        &[
            "error module_exports a.ts:26",
            "warn missing_binding a.ts:1",
        ],
    );
    check(&exports("a.ts", 19), &exports("a.ts", 20), &[]);
    check("", &exports("a.test.ts", 30), &[]);
    check("", &exports("a.test-d.ts", 30), &[]);
    check("", &(exports("a.ts", 30) + "export * from 'node:fs';"), &[]);
    check(
        "",
        &exports("a.ts", 30).replacen('\n', "\n// @generated\n", 1),
        &[],
    );
    check(
        "//- .gitattributes\ngen/** linguist-generated",
        &exports("gen/a.ts", 30),
        &[],
    );
    let go = |file: &str, from: usize| {
        format!(
            "//- p/{file}.go\npackage p\n{}",
            lines(11, |n| format!("const V{} = 1", from + n))
        )
    };
    check(
        &go("a", 0),
        &go("b", 11),
        &[
            "error module_exports p/b.go:2",
            "warn missing_binding p/b.go:1",
        ],
    );
}

#[test]
fn values_and_types_are_counted_apart() {
    let take = |keyword: &str, range: std::ops::Range<usize>| {
        format!(
            "import {keyword} {{ {} }} from './wide';\n",
            range
                .map(|n| format!("v{n}"))
                .collect::<Vec<_>>()
                .join(", ")
        )
    };
    check(
        &exports("wide.ts", 12),
        &format!("//- a.ts\n{}{}", take("", 0..6), take("type", 6..12)),
        &[],
    );
    check(
        &exports("wide.ts", 12),
        &format!("//- a.ts\n{}{}", take("", 0..6), take("", 6..9)),
        &["error edge_selectors a.ts:1"],
    );
}

#[test]
fn a_rust_path_takes_only_its_first_name_from_a_module() {
    let facade =
        "//- src/lib.rs\nmod app;\nmod facade;\n//- src/facade.rs\npub use kit::*;\n//- src/app.rs";
    let taking = |prefix: &str| {
        format!(
            "//- src/app.rs\n{}",
            lines(9, |n| format!("use crate::facade::{prefix}N{n};"))
        )
    };
    check(facade, &taking(""), &["error edge_selectors src/app.rs:1"]);
    check(facade, &taking("ui::"), &[]);
}

#[test]
fn targets_are_placed_at_the_first_new_import() {
    let importer = |count| {
        format!(
            "//- a.ts\n{}",
            lines(count, |n| format!("import './t{n}';"))
        )
    };
    check(
        &(lines(22, |n| format!("//- t{n}.ts")) + &importer(20)),
        &importer(22),
        &["error dependency_targets a.ts:21"],
    );
}

#[test]
fn shapes_count_public_members_and_may_move() {
    let class = |modifier: &str| {
        format!(
            "export class Wide {{\n{}}}\n",
            lines(21, |n| format!("  {modifier} m{n} = {n};"))
        )
    };
    check(
        "",
        &format!("//- a.ts\n{}", class("")),
        &["error shape_members a.ts:1"],
    );
    check("", &format!("//- a.ts\n{}", class("private")), &[]);
    check(
        &format!("//- a.ts\n{}//- b.ts\n", class("")),
        &format!("//- a.ts\n//- b.ts\n{}", class("")),
        &[],
    );
}

#[test]
fn an_important_surface_needs_its_document() {
    let core = format!(
        "//- core.ts\nexport type Id = 'a' | 'b';\nexport const one = 1;\n{}",
        lines(10, |n| format!("//- use{n}.ts\nimport './core';"))
    );
    let bound = core.clone()
        + &config(
            r#""documentation": {"bindings": [{"source": "core.ts", "document": "core.md"}]}"#,
        );
    let (documented, reshaped) = (
        bound.clone() + "//- core.md\nOne.",
        "//- core.ts\nexport const two = 1;",
    );
    check(&core, reshaped, &["warn missing_binding core.ts:1"]);
    check(&bound, reshaped, &["error missing_document core.ts:1"]);
    check(
        &documented,
        reshaped,
        &["error document_not_updated core.ts:1"],
    );
    check(&documented, &format!("{reshaped}\n//- core.md\nTwo."), &[]);
    check(
        &documented,
        "//- core.ts\nexport type Id =\n  | \"a\"\n  | \"b\";\nexport const one = 2;",
        &[],
    );
    check(
        &documented,
        &(lines(10, |n| format!("//- use{n}.ts gone")) + "//- core.ts gone"),
        &["error stale_binding core.ts:1"],
    );
}

#[test]
fn levels_and_suppressions() {
    let close = |comment: &str| format!("//- b.ts\n{comment}\nimport './a';");
    check(
        CHAIN,
        &close("// opcore-ignore sense: read lazily"),
        &["suppressed runtime_cycle b.ts:2"],
    );
    check(
        CHAIN,
        &close("// opcore-ignore-file sense.runtime_cycle: read lazily\n\n"),
        &["suppressed runtime_cycle b.ts:4"],
    );
    check(
        CHAIN,
        &close("// opcore-ignore sense.runtime: not a prefix"),
        &["error runtime_cycle b.ts:2"],
    );
    check(
        CHAIN,
        &close("const text = '// opcore-ignore sense: in a string';"),
        &["error runtime_cycle b.ts:2"],
    );
    assert!(
        judge(CHAIN, &close("// opcore-ignore sense.runtime_cycle")).issues[0]
            .message
            .contains("no reason")
    );
    let tuned = config(r#""rules": {"sense": "off", "sense.runtime_cycle": "warn"}"#);
    check(
        &(tuned.clone() + CHAIN),
        &close(""),
        &["warn runtime_cycle b.ts:2"],
    );
    assert!(
        judge(CHAIN, &tuned).issues[0]
            .message
            .contains("rules.sense.runtime_cycle")
    );
}

#[test]
fn impact_of_a_deleted_file_comes_from_before() {
    let report = judge(
        &format!("{CHAIN}//- top.ts\nimport './a';"),
        "//- b.ts gone",
    );
    let impact = &report.observations.impact[0];
    assert_eq!(
        (
            impact.deleted,
            impact.confirmed_direct_dependents,
            impact.confirmed_reachable_dependents
        ),
        (true, 1, 2)
    );
}

#[test]
fn unknowns_are_never_clean() {
    let too_long = format!("//- b.ts\nimport './{}';", "x".repeat(5000));
    assert_eq!(judge(CHAIN, &too_long).status, Status::Incomplete);
    assert_eq!(
        judge(&format!("{CHAIN}{too_long}"), "//- c.ts\n").status,
        Status::Partial
    );
    for change in [
        "//- b.ts\nfunction f() { const x = ; }",
        "//- run.sh\ntrue",
        "//- b.ts\nimport(name);",
    ] {
        assert_eq!(judge(CHAIN, change).status, Status::Partial, "{change}");
    }
}

#[test]
fn a_report_too_large_is_cut_and_incomplete() {
    let name = "x".repeat(2000);
    let report = judge(
        "",
        &format!(
            "//- {name}.ts\n{}",
            lines(5000, |n| format!("import './gone{n}';"))
        ),
    );
    assert_eq!(
        (report.status, report.findings_truncated),
        (Status::Incomplete, true)
    );
    assert!(crate::render::json(&report).len() <= crate::base::limits::REPORT_BYTES);
}

const NODES: usize = 7;

fn naive_cycles(edges: &BTreeSet<(usize, usize)>) -> BTreeSet<Vec<String>> {
    let mut reach = edges.clone();
    for (via, from, to) in
        (0..NODES.pow(3)).map(|n| (n / NODES / NODES, n / NODES % NODES, n % NODES))
    {
        if reach.contains(&(from, via)) && reach.contains(&(via, to)) {
            reach.insert((from, to));
        }
    }
    let around = |node| {
        (0..NODES)
            .filter(|other| reach.contains(&(node, *other)) && reach.contains(&(*other, node)))
            .map(|n| format!("m{n}.ts"))
            .collect::<Vec<_>>()
    };
    (0..NODES)
        .map(around)
        .filter(|members| !members.is_empty())
        .collect()
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn introduced_cycles_match_a_naive_search(
        before in prop::collection::btree_set((0..NODES, 0..NODES), 0..10),
        flipped in prop::collection::btree_set((0..NODES, 0..NODES), 1..5),
    ) {
        let after = &before ^ &flipped;
        let imports = |edges: &BTreeSet<(usize, usize)>, node| edges.range((node, 0)..(node + 1, 0)).map(|(_, to)| format!("import './m{to}';\n")).collect::<String>();
        let project = |edges| lines(NODES, |node| format!("//- m{node}.ts\n{}", imports(edges, node)));
        let old = naive_cycles(&before);
        let expected: Vec<_> = naive_cycles(&after).into_iter().filter(|new| !old.iter().any(|old| new.iter().all(|file| old.contains(file)))).collect();
        let found = judge(&project(&before), &project(&after)).introduced_cycles;
        prop_assert_eq!(found.iter().map(|cycle| cycle.members.iter().map(|path| path.to_string()).collect::<Vec<_>>()).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn a_cycle_too_large_to_replay_from_everywhere_says_so() {
    const SIZE: usize = 2400;
    let module = |n: usize, more: &str| {
        format!(
            "//- m{n}.py\nx = 1\nfrom m{} import x as y{more}",
            (n + 1) % SIZE
        )
    };
    let report = judge(&lines(SIZE, |n| module(n, "")), &module(0, "\nimport m5"));
    let codes: Vec<_> = report.issues.iter().map(|it| it.code.to_string()).collect();
    assert_eq!(
        (report.status, codes),
        (Status::Partial, vec!["replay_limit".to_owned()])
    );
}
