use serde_json::json;

use crate::sandbox::*;

const RATE: &str = "def rate():\n    return 1\n";
const USER: &str = "from tax import rate\n\nrate()\n";
const MISSING: &str = "1 findings sense.missing_name";

/// `main` has the first change, and the checked-out `topic` is yet to be edited.
fn diverged(files: &[(&str, &str)], on_main: impl Fn(&Repo)) -> Repo {
    let repo = Repo::with(files);
    repo.git("branch -M main");
    repo.git("branch topic");
    on_main(&repo);
    repo.commit();
    repo.git("checkout -q topic");
    repo
}

fn renamed() -> Repo {
    diverged(&[("tax.py", RATE)], |it| {
        _ = it.edit("tax.py", "rate", "ratio")
    })
}

#[test]
fn two_sides_that_pass_break_together_in_every_view() {
    let repo = renamed();
    repo.write("cart.py", USER)
        .write("own.py", "from tax import gone\n");
    let before = repo.contents();
    let report = repo.json("sense --merge-into main");
    assert_eq!(repo.contents(), before);
    assert_eq!(report["comparison"]["mode"], "merge");
    let [merged, own] = [0, 1].map(|it| &report["findings"][it]);
    assert_eq!(
        (&merged["onlyWhenMerged"], &own["onlyWhenMerged"]),
        (&json!(true), &json!(null))
    );
    assert_eq!(
        merged["note"],
        "this appears only when merged with `main`, which changes tax.py"
    );

    repo.git("add cart.py");
    assert_eq!(repo.verdict("--staged --merge-into main"), MISSING);
    repo.git("commit -qm user");
    assert_eq!(repo.verdict("--tree HEAD --merge-into main"), MISSING);
    assert_eq!(
        repo.run("run ci --json --merge-into main").verdict(),
        MISSING
    );
}

#[test]
fn a_conflict_leaves_its_file_unknown_and_the_rest_judged() {
    let go = |body: &str| format!("package m\n\nfunc {body}() {{}}\n");
    let files = [
        ("go.mod", "module m\n"),
        ("a.go", &*go("A")),
        ("tax.py", RATE),
    ];
    let repo = diverged(&files, |it| {
        _ = it
            .write("a.go", go("B"))
            .write("b.go", "package m\n\nvar _ = B\n")
            .edit("tax.py", "rate", "ratio")
    });
    repo.write("a.go", go("C"))
        .write("c.go", "package m\n\nvar _ = C\n")
        .write("cart.py", USER);
    let findings = &repo.json("sense --merge-into main")["findings"];
    assert_eq!(column(findings, "path"), ["cart.py", "a.go"]);
    assert_eq!(
        column(findings, "code"),
        ["sense.missing_name", "sense.merge_conflict"]
    );
}

#[test]
fn deleting_what_the_other_side_edits_is_a_conflict() {
    let repo = diverged(&[("notes.txt", "a\n")], |it| {
        _ = it.write("notes.txt", "b\n")
    });
    repo.git("rm -q notes.txt");
    assert_eq!(
        repo.verdict("--merge-into main"),
        "1 findings sense.merge_conflict"
    );
}

#[test]
fn a_merge_follows_a_moved_folder() {
    let files = [("old/__init__.py", ""), ("old/tax.py", RATE)];
    let repo = diverged(&files, |it| {
        it.git("mv old new");
        it.write("cart.py", "from new.tax import rate\n");
    });
    repo.edit("old/tax.py", "rate", "ratio");
    assert_eq!(repo.verdict("--merge-into main"), MISSING);
}

#[test]
fn a_criss_cross_history_is_merged_from_both_bases() {
    let repo = diverged(
        &[("tax.py", RATE), ("a.txt", "0\n"), ("b.txt", "0\n")],
        |it| _ = it.write("a.txt", "1\n"),
    );
    let first = repo.write("b.txt", "1\n").commit();
    repo.git("merge -q --no-edit main");
    repo.git("checkout -q main");
    repo.git(&format!("merge -q --no-edit {first}"));
    // Either base alone would make one of these edits a conflict.
    repo.write("a.txt", "2\n")
        .write("b.txt", "2\n")
        .edit("tax.py", "rate", "ratio")
        .commit();
    repo.git("checkout -q topic");
    repo.write("cart.py", USER);
    let before = repo.contents();
    assert_eq!(repo.verdict("--merge-into main"), MISSING);
    assert_eq!(repo.contents(), before);
}

#[test]
fn a_shallow_clone_says_how_to_get_the_history() {
    let repo = renamed();
    repo.write("cart.py", USER).commit();
    repo.git(&format!(
        "clone -q --depth 1 --no-single-branch file://{} copy",
        repo.root.display()
    ));
    let report = repo.at("copy").json("sense --merge-into origin/main");
    assert_eq!(column(&report["issues"], "code"), ["missing_history"]);
    assert!(report["issues"].to_string().contains("--unshallow"));
}

#[test]
fn a_merge_driver_is_not_run_and_its_file_is_unknown() {
    let files = [
        (".gitattributes", "tax.py merge=own filter=own\n"),
        ("tax.py", RATE),
    ];
    let repo = diverged(&files, |it| _ = it.edit("tax.py", "rate", "ratio"));
    repo.edit("tax.py", "1", "2")
        .write("cart.py", USER)
        .commit();
    repo.shell("git config merge.own.driver 'touch ran'; git config filter.own.clean 'touch ran'; git config filter.own.smudge 'touch ran'; git config merge.renormalize true");
    let run = repo.run("sense --json --merge-into main");
    assert_eq!(
        (run.code, column(&run.json()["findings"], "code")),
        (0, vec!["sense.merge_conflict".into()])
    );
    assert!(!repo.root.join("ran").exists());
}

#[test]
fn conflicts_names_each_worktree_and_judges_those_that_it_can() {
    let repo = Repo::with(&[(".gitignore", "trees\n"), ("tax.py", RATE)]);
    for name in ["bystander", "missing", "rebasing", "renamer"] {
        repo.git(&format!("worktree add -q trees/{name} -b {name}"));
    }
    repo.at("trees/bystander")
        .write("own.py", "from tax import gone\n");
    repo.at("trees/renamer").edit("tax.py", "rate", "ratio");
    repo.git("worktree lock trees/renamer");
    repo.at("trees/rebasing")
        .shell("GIT_SEQUENCE_EDITOR='echo break >' git rebase -i --root");
    std::fs::remove_dir_all(repo.root.join("trees/missing")).unwrap();
    repo.write("cart.py", USER);

    let before = repo.contents();
    let run = repo.run("conflicts --json");
    assert_eq!(repo.contents(), before);
    validate("conflicts", &run.json());
    let others = &run.json()["others"];
    assert_eq!(
        column(others, "name"),
        ["bystander", "missing", "rebasing", "renamer"]
    );
    assert_eq!(
        column(others, "status"),
        ["clean", "incomplete", "incomplete", "findings"]
    );
    assert_eq!((run.code, &others[3]["locked"]), (1, &json!(true)));
    assert_eq!(repo.at("trees/renamer").run("conflicts").code, 1);
    assert_eq!(
        [
            repo.run("conflicts renamer").code,
            repo.run("conflicts nowhere").code
        ],
        [0, 1]
    );
}

#[cfg(unix)]
#[test]
fn the_git_hook_refuses_a_clean_merge_that_breaks() {
    let repo = renamed();
    repo.write("cart.py", USER).commit();
    assert_eq!(repo.run("init --git-hook").code, 0);
    let merge = repo.shell("git merge --no-edit main");
    assert!(merge.code != 0 && (merge.out + &merge.err).contains("sense.missing_name"));
}

#[test]
fn gits_own_drivers_and_renormalizing_apply() {
    let union = diverged(
        &[(".gitattributes", "NEWS merge=union\n"), ("NEWS", "a\n")],
        |it| _ = it.write("NEWS", "a\nb\n"),
    );
    union.write("NEWS", "a\nc\n").commit();
    assert_eq!(union.verdict("--merge-into main"), "0 clean");
    union.git("merge --no-edit main");

    let lines = "a = 1\r\nb = 2\r\nc = 3\r\n";
    let repo = diverged(&[("a.py", lines)], |it| {
        _ = it
            .write(".gitattributes", "* text=auto eol=lf\n")
            .write("a.py", lines.replace('\r', ""))
    });
    repo.edit("a.py", "2", "20").commit();
    assert_eq!(
        repo.verdict("--tree HEAD --merge-into main"),
        "1 findings sense.merge_conflict"
    );
    repo.git("config merge.renormalize true");
    assert_eq!(repo.verdict("--tree HEAD --merge-into main"), "0 clean");
    repo.git("merge --no-edit main");
}

#[test]
fn a_file_that_is_added_to_a_moved_folder_is_what_conflicts() {
    let repo = diverged(&[("old/a.py", "a = 1\n")], |it| {
        _ = it.write("old/b.py", "b = 2\n")
    });
    repo.git("mv old new");
    repo.commit();
    assert_eq!(
        column(&repo.json("sense --merge-into main")["findings"], "path"),
        ["old/b.py"]
    );
}

#[test]
fn the_action_compares_with_the_commit_that_the_request_was_merged_into() {
    let repo = diverged(&[("tax.py", RATE)], |it| {
        _ = it.write("cart.py", "from tax import gone\n")
    });
    let action =
        std::fs::read_to_string(project_file(".github/actions/opcore/action.yml")).unwrap();
    let step = action
        .split("name: Judge the change")
        .nth(1)
        .and_then(|it| it.split("run: |").nth(1)?.split("\n    # ").next())
        .unwrap();
    let judge = |text: &str| {
        repo.git("checkout -q topic");
        let head = repo.write("other.py", text).commit();
        repo.git("checkout -q --detach main");
        repo.git("merge --no-edit topic");
        repo.shell(&format!(
            "set -e; PULL_HEAD={head} GITHUB_BASE_REF=main GITHUB_STEP_SUMMARY=../summary\n{step}"
        ))
    };
    assert_eq!(judge(USER).code, 0);
    let blocked = judge("from tax import levy\n");
    assert!(
        blocked.code == 1 && blocked.out.contains("other.py") && !blocked.out.contains("cart.py"),
        "{}",
        blocked.out
    );
}

/// `main` gains a table and a test, which `topic` drops as it merges `main` in.
fn after_a_careless_merge() -> Repo {
    let table: String = (0..9)
        .map(|row| format!("    'town_{row}': {},\n", row + 100))
        .collect();
    let repo = diverged(
        &[("fees.py", "A = 1\n"), ("test_fees.py", "import fees\n")],
        |main| {
            main.write("fees.py", format!("A = 1\nFEES = {{\n{table}}}\n"))
                .write(
                    "test_fees.py",
                    "import fees\ndef test_sum():\n    assert sum([7, 8])\n",
                );
        },
    );
    repo.write("fees.py", "A = 1\nB = 2\n")
        .write("test_fees.py", "import fees\nC = 3\n")
        .commit();
    repo.git("merge -q -X ours --no-edit main");
    repo
}

#[test]
fn work_that_a_merge_dropped_is_named_only_where_a_branch_is_judged() {
    let repo = after_a_careless_merge();
    let found = |view: &str| {
        let report = repo.json(&format!("sense --preset recommended --tree HEAD {view}"));
        Vec::from_iter(
            column(&report["findings"], "code")
                .iter()
                .zip(column(&report["findings"], "path"))
                .map(|(code, path)| format!("{code} {path}")),
        )
    };
    let expected = [
        "sense.lost_test test_fees.py",
        "sense.undone_commit fees.py",
        "sense.undone_commit test_fees.py",
    ];
    assert_eq!(found("--merge-into main"), expected);
    assert_eq!(found("--base main --merge-base"), expected);
    assert_eq!(found("--base main"), [""; 0]);
}

#[test]
fn lines_that_a_plain_commit_removed_were_meant() {
    let repo = after_a_careless_merge();
    repo.git("checkout -q main -- fees.py test_fees.py");
    repo.commit();
    repo.write("fees.py", "A = 1\n")
        .write("test_fees.py", "import fees\n")
        .commit();
    assert_eq!(
        repo.json("sense --tree HEAD --merge-into main")["findings"],
        json!([])
    );
}

#[test]
fn a_shallow_clone_says_how_far_back_it_looked() {
    let repo = after_a_careless_merge();
    repo.shell("git rev-parse main^ > .git/gone && git rev-parse main topic^ > .git/cut && mv .git/cut .git/shallow && rm -f .git/objects/$(sed 's#..#&/#' .git/gone)");
    let report = repo.json("sense --tree HEAD --merge-into main");
    assert_eq!(
        (column(&report["issues"], "code"), &report["verdict"]),
        (vec!["missing_history".to_owned()], &json!("passed"))
    );
}

#[test]
fn every_pair_of_worktrees_is_judged_from_any_of_them() {
    let repo = Repo::with(&[("tax.py", RATE), ("db/migrations/1_a.sql", "a")]);
    repo.git("branch -M main");
    let edits = [
        ("one", "tax.py", "def ratio():\n    return 1\n"),
        ("two", "cart.py", USER),
        ("three", "db/migrations/2_b.sql", "b"),
        ("four", "db/migrations/2_c.sql", "c"),
    ];
    for (name, path, text) in edits {
        repo.git(&format!("worktree add -q ../{name} -b {name}"));
        repo.at(&format!("../{name}")).write(path, text);
    }
    for place in [repo.at("."), repo.at("../two")] {
        let report = place.json("conflicts --all");
        validate("conflicts", &report);
        let pairs = report["pairs"].as_array().unwrap();
        let broken = Vec::from_iter(
            pairs
                .iter()
                .filter(|pair| pair["status"] == "findings")
                .map(|pair| pair["names"].clone()),
        );
        assert_eq!(
            (pairs.len(), broken),
            (10, vec![json!(["four", "three"]), json!(["one", "two"])])
        );
    }
}
