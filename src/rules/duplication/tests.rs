use proptest::prelude::*;

use crate::analysis::fixture::{capture, options, seeded};
use crate::analysis::{Analysis, Purpose};
use crate::change::Change;
use crate::report::Evidence;

/// Each group as (kind, copies before, copies after, tokens).
fn groups(before: &str, change: &str, hash_mask: u64) -> Vec<(String, usize, usize, usize)> {
    let capture = capture(&[before, change]);
    let analysis = Analysis::of(&capture, &options(), Purpose::Gate).unwrap();
    let findings = super::search(
        &Change::between(
            &analysis,
            &analysis.befores[0],
            &analysis.after,
            &analysis.settings,
        )
        .unwrap(),
        hash_mask,
    )
    .unwrap();
    let group = |evidence| match evidence {
        Evidence::Duplicate(it) => (
            it.kind.to_string(),
            it.before_count,
            it.after_count,
            it.token_count.unwrap_or(0),
        ),
        other => panic!("{other:?}"),
    };
    findings
        .into_iter()
        .map(|finding| group(finding.evidence))
        .collect()
}

#[track_caller]
fn check(before: &str, change: &str, expected: &[&str]) {
    let found = groups(before, change, u64::MAX)
        .into_iter()
        .map(|(kind, before, after, _)| format!("{kind} {before}->{after}"));
    assert_eq!(found.collect::<Vec<_>>(), expected);
}

fn steps(range: std::ops::Range<usize>, end: &str) -> String {
    range
        .map(|n| format!("  sum = mix(sum, {n}) + {n}{end}\n"))
        .collect()
}

fn function(name: &str) -> String {
    format!(
        "export function {name}(sum: number) {{\n{}}}\n",
        steps(0..12, ";")
    )
}

#[test]
fn a_copy_is_one_finding_of_its_largest_kind() {
    let (one, two) = (function("one"), function("two"));
    let before = format!("//- a.ts\n{one}");
    check(
        &before,
        &format!("//- b.ts\n{one}"),
        &["identical_file 1->2"],
    );
    check(
        &before,
        &format!("//- b.ts\n{}", two.replace(" + ", "/* plus */+")),
        &["callable_body 1->2"],
    );
    check(
        &before,
        &format!("//- a.ts\n{one}{two}"),
        &["callable_body 1->2"],
    );
    check(
        &before,
        &format!("//- b.ts\nstart();\n{}end();", steps(2..10, ";")),
        &["token_region 1->2"],
    );
    check(
        "",
        &format!("{before}//- b.ts\n{one}"),
        &["identical_file 0->2"],
    );
    check(
        &before,
        &format!("//- b.ts\n{one}//- c.ts\n{two}"),
        &["identical_file 1->2", "callable_body 1->3"],
    );
}

#[test]
fn the_new_copy_comes_first() {
    let report = crate::rules::tests::judge(
        &format!("//- a.ts\n{}", function("one")),
        &format!("//- a.ts\n{}other();\n{}", function("one"), function("two")),
    );
    let places: Vec<_> = report.introduced_duplicates[0]
        .occurrences
        .iter()
        .map(|it| (it.range.as_ref().unwrap().start.line, it.changed))
        .collect();
    assert_eq!(places, [(16, true), (1, false)]);
}

#[test]
fn moving_and_old_debt_introduce_nothing() {
    let (one, two) = (function("one"), function("two"));
    let debt = format!("//- a.ts\nfirst();\n{one}//- b.ts\n{two}//- c.ts\nsecond();");
    check(&debt, &format!("//- b.ts\nmore();\n{two}"), &[]);
    check(&debt, &format!("//- b.ts gone\n//- d.ts\n{two}"), &[]);
    check(&debt, &format!("//- b.ts\n//- c.ts\nsecond();\n{one}"), &[]);
    check(
        &debt,
        &format!("//- c.ts\n{}", function("three")),
        &["callable_body 2->3"],
    );
}

#[test]
fn wrapping_lines_anew_makes_no_copy() {
    let (one, two) = (function("one"), function("two"));
    let wrapped = two.replace("(sum, ", "(\nsum, ");
    let before = format!("//- a.ts\n{one}//- b.ts\nfirst();\n{wrapped}");
    check(&before, &format!("//- b.ts\nfirst();\n{two}"), &[]);
    check(
        &before,
        &format!("//- b.ts\nfirst();\n//- c.ts\n{two}"),
        &[],
    );
    check(
        &before,
        &format!("//- b.ts\nfirst();\n{wrapped}{}", function("three")),
        &["callable_body 1->2"],
    );
}

#[test]
fn the_same_edit_to_every_copy_is_old_until_it_is_a_copy_itself() {
    let both = |edit: &dyn Fn(String) -> String| {
        format!(
            "//- a.ts\n{}//- b.ts\n{}",
            edit(function("one")),
            edit(function("two"))
        )
    };
    check(
        &both(&|text| text),
        &both(&|text| text.replace("mix", "blend")),
        &[],
    );
    check(
        &both(&|text| text),
        &both(&|text| text.replace("}\n", &(steps(20..26, ";") + "}\n"))),
        &["callable_body 0->2"],
    );
}

#[test]
fn languages_never_match_each_other() {
    let body = steps(0..12, ";").replace('\n', "");
    check(
        &format!("//- a.ts\nfunction f() {{{body}}}"),
        &format!("//- b.rs\nfn f() {{{body}}}"),
        &[],
    );
}

#[test]
fn layout_counts_only_where_it_has_meaning() {
    let short = steps(0..5, "");
    let copy = |extension: &str, head: &str, body: &str, tail: &str| {
        format!("//- b.{extension}\n{head}{body}{tail}")
    };
    let (node, rust) = (
        format!("//- a.ts\nfunction f() {{\n{short}}}"),
        format!("//- a.rs\nfn f() {{\n{}}}", steps(0..5, ";")),
    );
    check(
        &node,
        &copy("ts", "function g() {\n", &short.replace("  ", "\t\t"), "}"),
        &["callable_body 1->2"],
    );
    check(
        &node,
        &copy("ts", "function g() {\n", &short.replace(" + ", "\n+ "), "}"),
        &[],
    );
    check(
        &rust,
        &copy(
            "rs",
            "fn g() {\n",
            &steps(0..5, ";").replace(" + ", "\n+ "),
            "}",
        ),
        &["callable_body 1->2"],
    );
    let python = format!("//- a.py\ndef f():\n if x:\n{short}");
    check(
        &python,
        &copy(
            "py",
            "def g():\n if x:\n",
            &short.replace("(sum,", "(\n sum,"),
            "",
        ),
        &["callable_body 1->2"],
    );
    check(
        &python,
        &copy(
            "py",
            "def g():\n if x:\n",
            &short.replace("  sum = mix(sum, 2)", " sum = mix(sum, 2)\n if y:\n  z = 1"),
            "",
        ),
        &[],
    );
}

#[test]
fn what_nobody_could_act_on_is_no_duplicate() {
    let imports: String = (0..20)
        .map(|n| format!("const n{n} = require('node:fs');\n"))
        .collect();
    check(
        &format!("//- a.js\n{imports}a();"),
        &format!("//- b.js\n{imports}b();"),
        &[],
    );
    let licence = "# All rights reserved, and then some.\n".repeat(10);
    check(
        &format!("//- a/__init__.py\n{licence}"),
        &format!("//- b/__init__.py\n{licence}"),
        &[],
    );
    let row = (0..30).map(|n| format!("{n}, ")).collect::<String>();
    check(
        "",
        &format!("//- a.ts\nconst table = [\n[{row}],\n[7],\n[{row}],\n];"),
        &[],
    );
    check("", &format!("//- a.ts\n{}", "step(1);\n".repeat(200)), &[]);
    let sink = |name: &str| {
        format!(
            "//- {name}.rs\nimpl Write for {name} {{\n{}}}",
            ["flush", "close"]
                .map(|it| format!(
                    "fn {it}(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {{ done() }}\n"
                ))
                .concat()
        )
    };
    check(&sink("a"), &sink("b"), &[]);
    check(
        &sink("a").replace("Write for", ""),
        &sink("b").replace("Write for", ""),
        &[],
    );
}

#[test]
fn a_large_group_is_one_bounded_finding() {
    let before: String = (0..150)
        .map(|n| format!("//- m{n}.ts\n{}", function(&format!("f{n}"))))
        .collect();
    let group = &crate::rules::tests::judge(&before, &format!("//- z.ts\n{}", function("g")))
        .introduced_duplicates[0];
    assert_eq!(
        (
            group.after_count,
            group.occurrences.len(),
            group.occurrences_truncated,
            &*group.occurrences[0].path
        ),
        (151, 100, true, "z.ts")
    );
}

fn source(name: &str, words: &[String]) -> String {
    format!("//- {name}.rs\n{name}!({});\n", words.join(" "))
}

fn longest_common_run(one: &[String], other: &[String]) -> usize {
    let run = |(a, b): (usize, usize)| {
        one[a..]
            .iter()
            .zip(&other[b..])
            .take_while(|(a, b)| a == b)
            .count()
    };
    (0..one.len())
        .flat_map(|a| (0..other.len()).map(move |b| (a, b)))
        .map(run)
        .max()
        .unwrap_or(0)
}

fn words(
    prefix: &'static str,
    length: std::ops::Range<usize>,
) -> impl Strategy<Value = Vec<String>> {
    prop::collection::vec((0..40).prop_map(move |n| format!("{prefix}{n}")), length)
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn a_run_of_48_is_found_at_any_offset_and_one_of_47_never(
        run in words("x", 47..49), ours in (words("a", 1..40), words("a", 1..40)), theirs in (words("b", 1..40), words("b", 1..40)),
    ) {
        let [before, after] = [("a", ours), ("b", theirs)].map(|(name, (head, tail))| source(name, &[head, run.clone(), tail].concat()));
        let expected: Vec<_> = (run.len() == 48).then(|| ("token_region".to_owned(), 1, 2, 48)).into_iter().collect();
        prop_assert_eq!(groups(&before, &after, u64::MAX), expected);
    }

    #[test]
    fn colliding_hashes_change_no_answer(original in words("x", 60..120), edits in prop::collection::vec(0..120usize, 1..4), mask in 0..4u64) {
        let mut copy = original.clone();
for place in edits.iter() { copy[place % original.len()] = "other".into(); }
        let fenced = |fence: &str, words: &[String]| source(fence, &[&[fence.to_owned()], words, &[fence.to_owned()]].concat());
        let found = groups(&fenced("a", &original), &fenced("b", &copy), mask);
        let longest = Some(longest_common_run(&original, &copy)).filter(|length| *length >= 48);
        prop_assert_eq!(found.iter().map(|group| group.3).max(), longest);
    }
}
