//! Helpers that judge a change in memory, and the tests of what all rules share.

mod broken_imports;
mod cycles;
mod interfaces;
mod projects;
mod suspects;

use crate::analysis::fixture::{capture, options};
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
