//! The limits on interfaces, and the documents that they need.

use super::{check, config, lines};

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
