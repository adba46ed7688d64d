use std::fs;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::sandbox::*;

const RATE: &str = "def rate():\n    return 1\n";
const USER: &str = "from tax import rate\n\nrate()\n";

fn renamed(users: &[(&str, &str)]) -> Repo {
    let repo = Repo::with(&[&[("tax.py", RATE)], users].concat());
    repo.edit("tax.py", "rate", "ratio");
    repo
}

fn repaired(text: &str) -> String {
    text.replace("rate", "ratio")
}

#[test]
fn the_report_lists_the_edits_and_the_index_stays() {
    let repo = renamed(&[("cart.py", USER)]);
    let found = repo.json("sense");
    assert_eq!(
        (
            &found["findings"][0]["fixable"],
            &found["totals"]["fixable"]
        ),
        (&true.into(), &1.into())
    );
    let index = fs::read(repo.root.join(".git/index")).unwrap();
    let report = repo.json("fix");
    validate("fix", &report);
    assert_eq!(column(&report["edits"], "new"), ["ratio", "ratio"]);
    assert_eq!(
        (&report["status"], repo.read("cart.py")),
        (&"clean".into(), repaired(USER))
    );
    assert_eq!(fs::read(repo.root.join(".git/index")).unwrap(), index);
}

#[test]
fn a_base_reaches_a_rename_that_is_committed_and_a_rule_limits_the_repairs() {
    let repo = renamed(&[("cart.py", USER)]);
    repo.commit();
    assert_eq!(repo.run("fix").code, 0);
    assert_eq!(repo.run("fix --base HEAD^ --rule broken_import").code, 0);
    assert_eq!(repo.read("cart.py"), USER);
    assert_eq!(repo.run("fix --base HEAD^").code, 0);
    assert_eq!(repo.read("cart.py"), repaired(USER));
}

#[test]
fn sarif_carries_each_edit_once() {
    let repo = renamed(&[("cart.py", "from tax import rate\n\n'é'; rate()\n")]);
    let log = repo.run("sense --format sarif").json();
    let change = &log["runs"][0]["results"][0]["fixes"][0]["artifactChanges"][0];
    let regions = change["replacements"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["deletedRegion"].to_string());
    assert_eq!(
        Vec::from_iter(regions),
        [
            r#"{"startLine":1,"startColumn":17,"endLine":1,"endColumn":21}"#,
            r#"{"startLine":3,"startColumn":6,"endLine":3,"endColumn":10}"#
        ]
    );
}

#[cfg(unix)]
#[test]
fn a_patch_applies_whatever_the_names_and_the_line_ends() {
    let users = [
        ("a cart.py", USER),
        ("é\"\t.py", "from tax import rate\r\nrate()"),
        ("far.py", &format!("{USER}{}rate()\n", "pass\n".repeat(9))),
    ];
    let repo = renamed(&users);
    let before = repo.contents();
    assert_eq!(repo.run("fix --diff").code, 0);
    assert_eq!(repo.contents(), before);
    assert_eq!(repo.shell("opcore fix --diff | git apply").code, 0);
    for (path, text) in users {
        assert_eq!(repo.read(path), repaired(text));
    }
}

#[test]
fn line_ends_that_git_converts_stay_on_disk() {
    let repo = renamed(&[
        (".gitattributes", "*.py text eol=crlf\n"),
        ("cart.py", &USER.replace('\n', "\r\n")),
    ]);
    assert_eq!(repo.run("fix").code, 0);
    assert_eq!(repo.read("cart.py"), repaired(USER).replace('\n', "\r\n"));
}

#[cfg(unix)]
#[test]
fn linked_and_excluded_files_are_left_and_a_mode_stays() {
    let settings = r#"{"schemaVersion": 1, "targets": {"exclude": ["vendor"]}}"#;
    let repo = renamed(&[
        ("hard.py", USER),
        ("vendor/cart.py", USER),
        (".opcore.json", settings),
    ]);
    repo.script("run.py", USER).shell("ln hard.py ../twin.py");
    let report = repo.json("fix");
    assert_eq!(column(&report["left"], "path"), ["hard.py"]);
    assert_eq!(
        [
            repo.read("hard.py"),
            repo.read("vendor/cart.py"),
            repo.read("run.py")
        ],
        [USER, USER, &repaired(USER)]
    );
    assert_eq!(repo.shell("test -x run.py").code, 0);
}

#[cfg(unix)]
#[test]
fn a_read_only_file_or_a_full_disk_leaves_every_file_as_it_was() {
    let large = format!("{USER}{}", "# padding\n".repeat(1000));
    let repo = renamed(&[("a.py", USER), ("z.py", &large)]);
    let before = repo.contents();
    for (script, cause) in [
        ("chmod a-w z.py; opcore fix", "read-only"),
        (
            "chmod u+w z.py; trap '' XFSZ; ulimit -f 4; opcore fix --no-cache",
            "too large",
        ),
    ] {
        let run = repo.shell(script);
        assert!(
            run.code == 1 && run.err.contains("z.py") && run.err.contains(cause),
            "{}",
            run.err
        );
        assert_eq!(repo.contents(), before);
    }
    assert_eq!(repo.run("fix").code, 0);
    assert_eq!(repo.read("z.py"), repaired(&large));
}

/// The signal for a file that grows too large kills the process in the middle of a write.
#[cfg(unix)]
#[test]
fn the_next_run_finishes_and_clears_up_after_one_that_was_killed() {
    let large = format!("{USER}{}", "# padding\n".repeat(1000));
    let repo = renamed(&[("a.py", USER), ("z.py", &large)]);
    // As if an earlier run had got this far.
    repo.write("a.py", repaired(USER));
    repo.shell("ulimit -c 0; ulimit -f 4; opcore fix --no-cache; true");
    assert!(repo.git("status --short").contains("?? .opcore-"));
    assert_eq!(repo.read("z.py"), large);
    assert_eq!(repo.run("fix").code, 0);
    assert_eq!(repo.read("z.py"), repaired(&large));
    assert!(!repo.git("status --short").contains("??"));
}

/// A file as somebody might save it: its lines with their ends, in some encoding.
fn saved(name: &str, encoding: usize, lines: &[(&str, &str)]) -> Vec<u8> {
    let code = [
        format!("from tax import {name}"),
        format!("print('é𝒳', {name}(), {name}())"),
    ];
    let line = |(index, (comment, end)): (usize, &(&str, &str))| {
        format!("{}  # {comment}{end}", code[index.min(1)])
    };
    let text: String = lines.iter().enumerate().map(line).collect();
    // `§` stands for a byte or a unit that is no character.
    let units = || {
        format!("\u{feff}{text}")
            .encode_utf16()
            .map(|it| if it == 0xa7 { 0xd800 } else { it })
            .collect::<Vec<_>>()
    };
    let bytes = || {
        text.split('§')
            .map(str::as_bytes)
            .collect::<Vec<_>>()
            .join(&0xe9)
    };
    match encoding {
        0 => bytes(),
        1 => ["\u{feff}".as_bytes(), &bytes()].concat(),
        2 => units().into_iter().flat_map(u16::to_le_bytes).collect(),
        _ => units().into_iter().flat_map(u16::to_be_bytes).collect(),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 6, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_other_byte_changes_and_a_second_run_changes_nothing(
        files in prop::collection::vec((0..4usize, prop::collection::vec((
            prop::sample::select(&["rate", "café", "caf§", "§§ 日本語", "😀 ", ""][..]),
            prop::sample::select(&["\n", "\r\n", "\r", "\n\n"][..]),
        ), 1..5)), 40)
    ) {
        let repo = Repo::with(&[("tax.py", RATE)]);
        for (index, (encoding, lines)) in files.iter().enumerate() {
            repo.write(format!("user{index}.py"), saved("rate", *encoding, lines));
        }
        repo.commit();
        repo.edit("tax.py", "rate", "ratio");
        for _ in 0..2 {
            prop_assert_eq!(repo.run("fix --preset recommended").code, 0);
            for (index, (encoding, lines)) in files.iter().enumerate() {
                prop_assert_eq!(fs::read(repo.root.join(format!("user{index}.py"))).unwrap(), saved("ratio", *encoding, lines));
            }
        }
    }
}
