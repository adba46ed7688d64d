use serde_json::json;

use crate::sandbox::*;

#[test]
fn each_sample_project_is_clean_until_a_cycle_is_added() {
    for (name, file, import, line) in [
        ("shop", "src/money.ts", "import './cart';\n", 6),
        ("garden", "src/garden/soil.py", "import garden.bed\n", 3),
        (
            "relay",
            "store/z.go",
            "package store\n\nimport _ \"example.com/relay/server\"\n",
            3,
        ),
    ] {
        let repo = Repo::fixture(name);
        assert_eq!(
            repo.verdict("--base 4b825dc642cb6eb9a060e54bf8d69288fbee4904"),
            "0 clean"
        );
        let findings = &repo
            .write(
                file,
                std::fs::read_to_string(repo.root.join(file)).unwrap_or_default() + import,
            )
            .json("sense")["findings"];
        assert_eq!(
            (
                column(findings, "code"),
                &findings[0]["path"],
                &findings[0]["line"]
            ),
            (vec![CYCLE.into()], &json!(file), &json!(line))
        );
    }
}

#[test]
fn the_worktree_the_index_and_trees_are_separate_views() {
    let repo = Repo::with(CHAIN);
    repo.write("b.ts", CLOSING);
    assert_eq!(
        [repo.verdict(""), repo.verdict("--staged")],
        [blocked(), "0 clean".into()]
    );
    repo.git("add -A");
    repo.write("b.ts", "");
    assert_eq!(
        [repo.verdict(""), repo.verdict("--staged")],
        ["0 clean".into(), blocked()]
    );
    repo.git("commit -qm cycle");
    assert_eq!(
        [
            repo.verdict("--base HEAD~1"),
            repo.verdict("--tree HEAD --base HEAD~1")
        ],
        ["0 clean".into(), blocked()]
    );
    assert_eq!(
        repo.run("run ci --base HEAD~1 --advisory --json").verdict(),
        format!("0 findings {CYCLE}")
    );
}

#[test]
fn manifests_and_settings_come_from_the_view() {
    let repo = Repo::with(&[
        ("go.mod", "module x.dev/old\n"),
        ("a/a.go", "package a\nimport _ \"x.dev/m/a\"\n"),
    ]);
    let request = json!({"schemaVersion": 1, "changes": [{"action": "write", "path": "go.mod", "content": "module x.dev/m\n"}]});
    assert_eq!(
        repo.feed("sense --json --hypothetical -", &request.to_string())
            .verdict(),
        blocked()
    );
    repo.write("go.mod", "module x.dev/m\n");
    assert_eq!(repo.verdict("--staged"), "0 clean");
    repo.git("add -A");
    repo.write(
        ".opcore.json",
        "\u{feff}{\r\n\"rules\": {\"sense\": \"off\"}\r\n}\r\n",
    );
    assert_eq!(
        [repo.verdict(""), repo.verdict("--staged")],
        ["0 clean sense.policy_changed".into(), blocked()]
    );
}

#[test]
fn staged_additions_and_deletions_count_but_intent_to_add_does_not() {
    let repo = Repo::with(CHAIN);
    repo.write("x.ts", "import './x';\n").git("add -N x.ts");
    assert_eq!(repo.json("sense --staged")["changedFiles"], 0);
    repo.git("add x.ts");
    repo.git("rm -q --cached b.ts");
    assert_eq!(
        repo.verdict("--staged"),
        format!("{} sense.broken_import", blocked())
    );
}

#[test]
fn a_hypothetical_edit_writes_nothing_and_may_change_only_bindings() {
    let exports: String = (0..21)
        .map(|n| format!("export const v{n} = {n};\n"))
        .collect();
    let repo = Repo::with(&[("core.ts", &exports), ("core.md", "Old.")]);
    let before = repo.contents();
    let propose = |changes: &[(&str, Option<&str>)]| {
        let change = |(path, content): &(&str, Option<&str>)| {
            content.map_or(
                json!({"action": "delete", "path": path}),
                |it| json!({"action": "write", "path": path, "content": it}),
            )
        };
        let request =
            json!({"schemaVersion": 1, "changes": changes.iter().map(change).collect::<Vec<_>>()});
        validate("hypothetical", &request);
        repo.feed("sense --json --hypothetical -", &request.to_string())
            .verdict()
    };
    let bind = (
        ".opcore.json",
        Some(r#"{"documentation": {"bindings": [{"source": "core.ts", "document": "core.md"}]}}"#),
    );
    let renamed = exports.replace("v0", "w0");
    assert_eq!(
        propose(&[bind, ("core.ts", Some(&renamed)), ("core.md", Some("New."))]),
        "0 clean"
    );
    assert_eq!(
        propose(&[bind, ("core.ts", Some(&renamed)), ("core.md", None)]),
        "1 findings sense.documentation.missing_document"
    );
    assert_eq!(
        propose(&[(".opcore.json", Some(r#"{"rules": {"sense": "off"}}"#))]),
        "1 incomplete bad_request"
    );
    assert_eq!(
        propose(&[("core.ts/inner.ts", Some(""))]),
        "1 incomplete bad_request"
    );
    assert_eq!(repo.contents(), before);
}

#[test]
fn a_branch_is_not_blamed_for_its_base_nor_a_merge_for_its_parents() {
    let repo = Repo::with(CHAIN);
    let fork = repo.write("b.ts", CLOSING).commit();
    repo.git("branch topic");
    repo.write("b.ts", "")
        .write("c.ts", "import './c';\n")
        .commit();
    repo.git("switch -q topic");
    repo.write("d.ts", "").commit();
    assert_eq!(
        [
            repo.verdict("--tree topic --base main"),
            repo.verdict("--tree topic --base main --merge-base")
        ],
        [blocked(), "0 clean".into()]
    );
    assert_eq!(
        repo.json("sense --base main --merge-base")["comparison"]["base"]["effective"],
        fork
    );
    repo.git("merge --no-commit main");
    assert_eq!(repo.verdict("--staged"), "0 clean");
    assert_eq!(repo.write("d.ts", "import './d';\n").verdict(""), blocked());
}

#[test]
fn two_folders_need_no_git() {
    let outside = Repo::unborn("").at("../plain");
    outside
        .write("old/a.ts", "")
        .write("new/a.ts", "import './a';\nimport './dist/made';\n")
        .write("new/dist/x.ts", "import './x';\n");
    assert_eq!(outside.verdict("--before old --after new"), blocked());
    assert_eq!(
        outside.verdict("--before old --after absent"),
        "1 incomplete unreadable"
    );
    assert_eq!(
        outside.verdict("--advisory"),
        "1 incomplete not_a_repository"
    );
}

#[test]
fn bad_input_is_a_report_and_bad_usage_is_not() {
    let repo = Repo::with(CHAIN);
    repo.commit();
    assert_eq!(repo.verdict("--base nowhere"), "1 incomplete bad_revision");
    assert_eq!(
        repo.verdict("--workflow nowhere"),
        "1 incomplete bad_configuration"
    );
    repo.git(&format!(
        "clone -q --depth=1 file://{} ../shallow",
        repo.root.display()
    ));
    assert_eq!(
        repo.at("../shallow").verdict("--base HEAD~1"),
        "1 incomplete missing_history"
    );
    for usage in [
        "sense --tree HEAD",
        "sense --staged --base HEAD",
        "sense --before a",
        "sense --merge-base",
        "run ci",
        "run post-edit --tree HEAD",
    ] {
        assert_eq!(repo.run(usage).code, 2, "{usage}");
    }
    let blob = repo.git("rev-parse HEAD:a.ts");
    std::fs::remove_file(
        repo.root
            .join(format!(".git/objects/{}/{}", &blob[..2], &blob[2..])),
    )
    .unwrap();
    assert_eq!(
        repo.verdict("--staged --no-cache"),
        "1 incomplete missing_object"
    );
}

#[test]
fn partial_coverage_fails_only_on_request() {
    let repo = Repo::with(&[("a.ts", "import 'node:fs';\n")]);
    assert_eq!(repo.verdict("--strict"), "0 partial");
    repo.write("b.ts", "");
    let flags = [
        "",
        "--strict",
        "--strict --advisory",
        "--strict --allow-partial",
        "--strict --allow-node-builtins",
    ];
    assert_eq!(
        flags.map(|flags| repo.verdict(flags)),
        [
            "0 clean",
            "1 partial",
            "1 partial",
            "0 partial",
            "0 partial"
        ]
    );
}

#[test]
fn a_file_over_a_limit_is_incomplete_when_changed_and_partial_when_not() {
    let repo = Repo::with(CHAIN);
    repo.write("big.ts", "step(1);\n".repeat(1_000_000));
    assert_eq!(repo.verdict("--advisory"), "1 incomplete file_size_limit");
    repo.commit();
    assert_eq!(
        repo.write("c.ts", "").verdict(""),
        "0 partial file_size_limit"
    );
}
