//! Repositories and files as people really have them.

use crate::sandbox::*;

#[test]
fn index_and_object_formats() {
    for (init, step) in [
        ("", "update-index --index-version 4"),
        ("", "update-index --split-index"),
        ("", "update-index --assume-unchanged b.ts"),
        ("", "gc -q"),
        ("--object-format=sha256", "status"),
        ("--ref-format=reftable", "status"),
    ] {
        // Git has had reftable only since 2.45.
        if init.contains("reftable")
            && !Repo::unborn("")
                .shell("git init -h")
                .out
                .contains("ref-format")
        {
            continue;
        }
        let repo = Repo::unborn(init);
        repo.write("a.ts", CHAIN[0].1).write("b.ts", "").commit();
        repo.git(step);
        assert_eq!(
            repo.write("b.ts", CLOSING)
                .verdict("--base main --merge-base"),
            blocked(),
            "{init} {step}"
        );
    }
}

#[test]
fn an_unborn_head_is_an_empty_view() {
    assert_eq!(
        Repo::unborn("")
            .write("a.ts", "import './a';\n")
            .verdict(""),
        blocked()
    );
}

#[test]
fn a_sparse_checkout_keeps_absent_files() {
    for index in ["--sparse-index", "--no-sparse-index"] {
        let repo = Repo::with(&[("in/a.ts", ""), ("out/deep/b.ts", "import '../../in/a';\n")]);
        repo.git(&format!("sparse-checkout set --cone {index} in"));
        assert_eq!(repo.json("sense")["changedFiles"], 0);
        assert_eq!(
            repo.write("in/a.ts", "import '../out/deep/b';\n")
                .verdict(""),
            blocked()
        );
    }
}

#[test]
fn unmerged_entries_stop_only_the_staged_view() {
    let repo = Repo::with(CHAIN);
    repo.git("branch other");
    repo.write("b.ts", "1;\n").commit();
    repo.git("switch -q other");
    repo.write("b.ts", "2;\n").commit();
    assert_eq!(repo.shell("git merge main").code, 1);
    assert_eq!(
        [
            repo.verdict("--staged"),
            repo.write("b.ts", CLOSING).verdict("")
        ],
        ["1 incomplete unmerged_index".into(), blocked()]
    );
}

#[test]
fn an_edit_that_keeps_size_and_time_is_seen() {
    let repo = Repo::unborn("");
    let backdate = || assert_eq!(repo.shell("touch -t 200101010000 a.ts").code, 0);
    repo.write("a.ts", "import './b';\n").write("b.ts", "");
    backdate();
    repo.commit();
    repo.write("a.ts", "import './a';\n");
    backdate();
    assert_eq!(repo.verdict(""), blocked());
}

#[test]
fn line_ends_are_converted_but_no_program_is_run() {
    let repo = Repo::with(
        &[
            CHAIN,
            &[(".gitattributes", "*.ts text eol=crlf filter=mark\n")],
        ]
        .concat(),
    );
    repo.script("../mark", "#!/bin/sh\ntouch ../ran\ncat\n");
    for key in ["filter.mark.clean", "core.fsmonitor"].iter() {
        repo.git(&format!("config {key} ../mark"));
    }
    assert_eq!(
        repo.write("a.ts", "import './b';\r\n").json("sense")["changedFiles"],
        0
    );
    assert_eq!(
        repo.write("b.ts", CLOSING.replace('\n', "\r\n"))
            .verdict(""),
        blocked()
    );
    assert!(!repo.root.join("../ran").exists());
}

#[cfg(unix)]
#[test]
fn ignored_files_links_and_nested_repositories_are_not_read() {
    let repo = Repo::with(&[
        ("a.ts", "import './link';\n"),
        (".gitignore", "out/\n"),
        ("sub/x.ts", ""),
    ]);
    repo.write("out/x.ts", "import './x';\n")
        .write("../far/x.ts", "import './x';\n")
        .at("nested")
        .write("x.ts", "import './x';\n")
        .git("init -q");
    assert_eq!(
        repo.shell("ln -s ../far/x.ts link.ts && rm -r sub && ln -s ../far sub && mkfifo pipe.ts")
            .code,
        0
    );
    assert_eq!(repo.verdict(""), "0 partial");
}

#[cfg(unix)]
#[test]
fn a_link_to_source_is_an_edge_with_a_gap_behind_it() {
    let repo = Repo::with(&[
        ("a.ts", "import { f } from './link';\nf();\n"),
        ("b.ts", "import './a';\n"),
        ("c.ts", ""),
    ]);
    assert_eq!(repo.shell("ln -s b.ts link.ts").code, 0);
    repo.commit();
    let graph = repo.json("graph");
    assert_eq!(column(&graph["edges"], "to"), ["link.ts", "a.ts"]);
    assert_eq!(column(&graph["gaps"], "specifier"), ["./link"]);
    assert_eq!(repo.json("impact a.ts")["completeness"], "candidates");

    assert_eq!(repo.shell("ln -sf c.ts link.ts").code, 0);
    assert!(column(&repo.json("impact")["affected"], "id").contains(&"b.ts".to_owned()));
    assert_eq!(repo.shell("rm link.ts").code, 0);
    assert_eq!(
        column(&repo.json("sense")["findings"], "code"),
        ["sense.broken_import"]
    );
}

#[test]
fn source_as_editors_save_it() {
    let text = format!("// café\r\n{CLOSING}");
    let utf16: Vec<_> = format!("\u{feff}{text}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let repo = Repo::with(CHAIN);
    for bytes in [
        format!("\u{feff}{text}").into_bytes(),
        text.chars().map(|c| c as u8).collect(),
        utf16,
    ] {
        assert_eq!(
            column(&repo.write("b.ts", bytes).json("sense")["findings"], "line"),
            ["2"]
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_name_that_is_not_utf8_is_escaped() {
    use std::os::unix::ffi::OsStrExt;
    let repo = Repo::with(CHAIN);
    repo.write(
        std::ffi::OsStr::from_bytes(b"bad\xff.ts"),
        "import './gone';\n",
    );
    assert_eq!(
        column(&repo.json("sense")["findings"], "path"),
        ["bad\\xff.ts"]
    );
    repo.commit();
    assert_eq!(repo.json("sense")["changedFiles"], 0);
}

#[test]
fn a_hook_that_changes_folder_still_sees_the_index_of_the_commit() {
    let repo = Repo::with(&[CHAIN, &[("sub/c.ts", "")]].concat());
    repo.script(
        ".git/hooks/pre-commit",
        "#!/bin/sh\ncd sub && exec opcore sense --staged\n",
    );
    repo.git("worktree add -q ../linked");
    for (worktree, how) in [
        (repo.clone(), "-a"),
        (repo.clone(), "b.ts"),
        (repo.at("../linked"), "-a"),
    ] {
        assert!(
            worktree
                .write("b.ts", CLOSING)
                .shell(&format!("git commit -m x {how}"))
                .err
                .contains(CYCLE)
        );
        assert_eq!(
            worktree
                .write("b.ts", format!("// {how}\n"))
                .shell(&format!("git commit -m x {how}"))
                .code,
            0
        );
    }
}
