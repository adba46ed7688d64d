//! Which cycles a change introduces.

use super::{CHAIN, GO, RING, check, judge, lines};
use crate::analysis::fixture::seeded;
use crate::report::Status;
use proptest::prelude::*;
use std::collections::BTreeSet;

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
        &format!("//- b.ts gone\n//- z.ts\nimport './a';\n{body}alert();\n//- a.ts\nimport './z';"),
        &[],
    );
    check(
        &before,
        "//- b.ts gone\n//- z.ts\nimport './a';\nalert();\n//- a.ts\nimport './z';",
        &["error runtime_cycle a.ts:1"],
    );
}

#[test]
fn a_rewritten_file_keeps_its_identity_while_its_importers_name_it_alike() {
    check(
        RING,
        "//- c.ts gone\n//- c.tsx\nimport './a';\nalert();",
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
        "//- p/b.py gone\n//- p/b/__init__.py\nimport p.a\nprint()",
        &[],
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
