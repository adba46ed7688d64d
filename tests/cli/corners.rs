//! Rare states of Git, races and heavy files.

use crate::sandbox::*;

#[test]
fn concurrent_set_ups_keep_the_users_hook() {
    let repo = Repo::with(CHAIN);
    repo.script(
        ".git/hooks/pre-commit",
        "#!/usr/bin/env python3\nprint('own')\n",
    );
    let runs: Vec<_> = (0..8)
        .map(|_| {
            repo.command(OPCORE)
                .args(["init", "--git-hook"])
                .spawn()
                .unwrap()
        })
        .collect();
    for run in runs {
        assert!(run.wait_with_output().unwrap().status.success());
    }
    assert!(
        repo.read(".git/hooks.before-opcore/pre-commit")
            .contains("own")
    );
    assert!(!repo.root.join(".git/hooks.before-opcore.again").exists());
}

#[test]
fn a_dense_table_is_refused_by_name() {
    let repo = Repo::with(CHAIN);
    repo.write("table.py", format!("X = [{}]\n", "0,".repeat(4_000_000)));
    assert_eq!(repo.verdict(""), "1 incomplete parser_work_limit");
}

#[test]
fn a_submodule_at_another_commit_is_a_change() {
    let repo = Repo::with(CHAIN);
    let inner = repo.at("inner");
    inner.git("init -q");
    inner.write("x.py", "").commit();
    repo.commit();
    assert_eq!(
        column(&repo.json("impact")["changedFiles"], "path"),
        [""; 0]
    );
    inner.write("x.py", "x = 1\n").commit();
    assert_eq!(
        column(&repo.json("impact")["changedFiles"], "path"),
        ["inner"]
    );
}

#[test]
fn pushed_objects_are_read_in_quarantine() {
    let repo = Repo::with(CHAIN);
    repo.git("clone -q --bare . ../server.git");
    repo.script(
        "../server.git/hooks/pre-receive",
        "#!/bin/sh\nread old new name\nopcore run ci --base $old --tree $new\n",
    );
    repo.write("c.ts", "let c;\n").commit();
    repo.git("push -q ../server.git main");
    repo.write("b.ts", CLOSING).commit();
    assert!(
        repo.shell("git push ../server.git main")
            .err
            .contains(CYCLE)
    );
}

#[test]
fn a_file_outside_the_sparse_cone_is_seen() {
    for index in ["--sparse-index", "--no-sparse-index"] {
        let repo = Repo::with(&[
            ("in/x.ts", ""),
            ("out/a.ts", CHAIN[0].1),
            ("out/b.ts", CHAIN[1].1),
        ]);
        repo.git(&format!("sparse-checkout set {index} in"));
        assert_eq!(repo.verdict(""), "0 clean");
        assert_eq!(repo.write("out/b.ts", CLOSING).verdict(""), blocked());
    }
}

#[test]
fn the_bytes_of_an_lfs_pointer_are_no_change() {
    let digest = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
    let pointer =
        format!("version https://git-lfs.github.com/spec/v1\noid sha256:{digest}\nsize 3\n");
    let repo = Repo::with(&[("model.bin", &pointer)]);
    let changed = |bytes| {
        column(
            &repo.write("model.bin", bytes).json("impact")["changedFiles"],
            "path",
        )
        .len()
    };
    assert_eq!([changed("abc"), changed("abd")], [0, 1]);
}

#[test]
fn a_working_tree_encoding_needs_no_mark() {
    let repo = Repo::with(&[
        (".gitattributes", "*.py working-tree-encoding=UTF-16LE\n"),
        ("a.py", "x\0\n\0"),
    ]);
    assert_eq!(
        repo.write("a.py", "x\0\n\0").json("sense")["changedFiles"],
        0
    );
    assert_eq!(
        repo.write("a.py", "y\0\n\0").json("sense")["changedFiles"],
        1
    );
}

#[test]
fn an_upstream_may_be_a_local_branch() {
    let repo = Repo::with(CHAIN);
    repo.git("checkout -qb topic --track main");
    assert_eq!(
        repo.write("b.ts", CLOSING).verdict("--base @{u}"),
        blocked()
    );
}

#[test]
fn names_on_disk_are_read_as_git_is_set_to() {
    let repo = Repo::with(&[
        ("lib/caf\u{e9}.ts", ""),
        ("a.ts", "import './lib/caf\u{e9}';\n"),
    ]);
    repo.git("config core.ignoreCase true");
    repo.git("config core.precomposeUnicode true");
    std::fs::rename(
        repo.root.join("lib/caf\u{e9}.ts"),
        repo.root.join("lib/cafe\u{301}.ts"),
    )
    .unwrap();
    std::fs::rename(repo.root.join("lib"), repo.root.join("Lib")).unwrap();
    assert_eq!(
        (repo.verdict(""), &repo.json("sense")["changedFiles"]),
        ("0 clean".into(), &0.into())
    );
}

#[test]
fn many_importers_of_one_pattern_all_reach_its_matches() {
    let repo = Repo::unborn("");
    for n in 0..110 {
        repo.write(format!("u{n}.test.ts"), "import(`./icons/${name}.ts`);\n")
            .write(format!("icons/{n}.ts"), "");
    }
    repo.commit();
    assert_eq!(
        repo.json("graph")["edges"].as_array().unwrap().len(),
        110 * 110
    );
    assert_eq!(
        repo.json("path u99.test.ts icons/57.ts")["hops"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
    assert_eq!(
        repo.write("icons/57.ts", "let x;\n")
            .json("tests --confirmed-only")["testCount"],
        110
    );
}

#[test]
fn a_failed_selection_fails_its_pipeline() {
    let repo = Repo::with(&[(".opcore.json", "{,}")]);
    assert_eq!(repo.shell("opcore tests --format script | sh -e").code, 1);
}

#[test]
fn go_packages_of_another_module_are_named_and_refused() {
    let test = "package a\nimport \"testing\"\nfunc TestA(t *testing.T) {}\n";
    let repo = Repo::with(&[
        ("go.mod", "module x.io/m\n"),
        ("tools/go.mod", "module x.io/t\n"),
    ]);
    let run = repo
        .write("a/a_test.go", test)
        .write("tools/a/a_test.go", test)
        .run("tests --format go");
    assert!(
        run.code == 1 && run.out == "./a\n" && run.err.contains("./tools/a"),
        "{}",
        run.err
    );
}

#[test]
fn unignored_packages_get_a_hint_and_no_errors() {
    let copied = format!("export const table = [{}];\n", "one(1), ".repeat(60));
    let script = format!("import './absent';\n{copied}");
    let installs = [
        ("node_modules", "js", script.as_str()),
        (
            ".venv/lib/python3.12/site-packages",
            "py",
            "from .absent import x\n",
        ),
    ];
    for (folder, extension, text) in installs {
        let repo = Repo::with(CHAIN);
        for number in 0..30 {
            repo.write(format!("{folder}/pkg/m{number}.{extension}"), text);
        }
        assert_eq!(repo.verdict(""), "0 partial unignored_packages");
        let top = folder.split('/').next().unwrap();
        let issues = repo.json("sense")["issues"].to_string();
        assert!(
            issues.contains(&format!("add `{top}/` to .gitignore")),
            "{issues}"
        );

        repo.write(".gitignore", format!("{top}/\n"));
        assert_eq!(repo.verdict(""), "0 clean");
    }
}
