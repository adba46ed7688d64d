//! `opcore init`, and the hooks that it writes.

use serde_json::{Value, json};

use crate::sandbox::*;

#[test]
fn init_keeps_every_kind_of_existing_hook_running() {
    let husky = |repo: &Repo| {
        repo.script(
            ".husky/_/pre-commit",
            "#!/bin/sh\nexec sh -e .husky/pre-commit\n",
        )
        .write(".husky/pre-commit", "touch ../ran\n");
        repo.git("config core.hooksPath .husky/_");
    };
    let setups: [&dyn Fn(&Repo); 4] = [
        &|repo| _ = repo.script(".git/hooks/pre-commit", "#!/bin/sh\ntouch ../ran\nexit 0"),
        &|repo| {
            _ = repo.script(
                ".git/hooks/pre-commit",
                "#!/usr/bin/awk -f\nBEGIN { system(\"touch ../ran\") }\n",
            )
        },
        &|repo| {
            _ = repo
                .script("tools/check", "#!/bin/sh\ntouch ../ran\n")
                .shell("mkdir hooks; ln -s ../tools/check hooks/pre-commit; git config core.hooksPath hooks")
        },
        &husky,
    ];
    for setup in setups {
        let repo = Repo::with(CHAIN);
        setup(&repo);
        let before = repo.contents();
        assert!(
            repo.run("init --git-hook --dry-run")
                .out
                .starts_with("would write")
                && repo.contents() == before
        );
        repo.run("init --git-hook");
        let once = repo.contents();
        assert!(repo.run("init --git-hook").code == 0 && repo.contents() == once);
        repo.commit();
        assert!(repo.root.join("../ran").exists());
        assert!(
            repo.write("b.ts", CLOSING)
                .shell("git commit -am x")
                .err
                .contains(CYCLE)
        );
    }
}

#[test]
fn init_writes_nothing_when_it_must_refuse() {
    let repo = Repo::with(CHAIN);
    repo.git("config core.hooksPath ../shared-hooks");
    let before = repo.write(".claude/settings.json", "{ broken").contents();
    assert_eq!(
        ["init --git-hook", "init --agent claude"].map(|arguments| repo.run(arguments).code),
        [1, 1]
    );
    assert!(repo.contents() == before && !repo.root.join("../shared-hooks").exists());
}

#[test]
fn a_hook_that_was_moved_keeps_its_name_and_its_neighbours() {
    let repo = Repo::with(CHAIN);
    repo.script(
        "hooks.sh",
        "#!/bin/sh\n. \"$(dirname \"$0\")/helper\"\nnote \"$(basename \"$0\")\"\n",
    )
    .write(".git/hooks/helper", "note() { echo \"$1\" >>../ran; }\n")
    .shell("ln -s ../../hooks.sh .git/hooks/pre-commit; ln -s pre-commit .git/hooks/commit-msg");
    repo.run("init --git-hook");
    repo.commit();
    assert_eq!(repo.read("../ran"), "pre-commit\ncommit-msg\n");
}

#[test]
fn settings_keep_every_byte_that_they_had() {
    let own = r#""Stop": [{"hooks": [{"command": "lint && opcore hook && ./notify.sh"}]}]"#;
    let files = [
        (
            "claude",
            ".claude/settings.json",
            format!("{{\r\n\t\"n\": 1.50,\r\n\t\"hooks\": {{{own}}}\r\n}}\r\n"),
        ),
        (
            "gemini",
            ".gemini/settings.json",
            "{\n  // mine\n  \"ui\": {} /* too */\n}\n".into(),
        ),
        (
            "codex",
            ".codex/config.toml",
            "# mine\nmodel = 'm'\n".into(),
        ),
    ];
    for (agent, path, text) in files {
        let repo = Repo::with(&[(path, &text)]);
        assert_eq!(repo.run(&format!("init --agent {agent}")).code, 0);
        let after = repo.read(path);
        let mut rest = after.chars();
        assert!(
            after.len() > text.len()
                && text
                    .chars()
                    .filter(|c| *c != ' ')
                    .all(|c| rest.any(|own| own == c)),
            "{after}"
        );
    }
}

#[test]
fn what_could_not_be_kept_is_refused_with_its_cause() {
    let repo = Repo::with(CHAIN);
    repo.write(".cursor/hooks.json", b"{\"town\": \"Malm\xf6\"}")
        .shell("ln -s local/mcp.json .mcp.json");
    assert!(repo.run("init --agent cursor").err.contains("not UTF-8"));
    assert!(
        repo.run("init --agent claude")
            .err
            .contains("cannot be followed")
    );
    assert!(repo.root.join(".mcp.json").is_symlink() && !repo.root.join(".opcore.json").exists());
}

#[cfg(unix)]
#[test]
fn a_file_keeps_its_owner_and_its_group() {
    use std::os::unix::fs::MetadataExt;
    let repo = Repo::with(&[(".mcp.json", "{}")]);
    // Only root can give a file away. Others can give it to another of their groups.
    repo.shell("chown 1234:1234 .mcp.json || chgrp \"$(id -G | awk '{ print $NF }')\" .mcp.json");
    let owner = || {
        repo.root
            .join(".mcp.json")
            .metadata()
            .map(|it| (it.uid(), it.gid()))
            .unwrap()
    };
    let before = owner();
    repo.run("init --agent claude");
    assert!(owner() == before && repo.read(".mcp.json").contains("opcore"));
}

#[test]
fn init_says_what_is_left_to_do() {
    let repo = Repo::with(&[(".gitignore", ".claude/\n")]);
    assert_eq!(
        repo.run("init --agent claude")
            .out
            .matches("Git ignores")
            .count(),
        1
    );
    assert!(
        repo.run("init --agent codex")
            .out
            .contains("/hooks there and trust")
    );
    assert!(repo.run("init --agent copilot").out.contains("trust it"));
}

#[test]
fn hooks_and_servers_find_the_projects_own_install() {
    for folder in ["node_modules/.bin", ".venv/bin"] {
        let repo = Repo::with(CHAIN);
        let init = "init --git-hook --agent claude --agent codex --agent copilot";
        repo.run(init);
        repo.script(
            &format!("{folder}/opcore"),
            "#!/bin/sh\necho \"own $*\" >&2\n",
        );
        repo.run(init);
        assert!(
            repo.shell("git commit --allow-empty -m x")
                .err
                .contains("own run pre-commit")
        );
        let setting = |path: &str, pointer: &str| {
            let settings: Value = serde_json::from_str(&repo.read(path)).unwrap();
            settings.pointer(pointer).unwrap().clone()
        };
        for (path, pointer) in [
            (".claude/settings.json", "/hooks/Stop/0/hooks/0/command"),
            (".codex/hooks.json", "/hooks/Stop/0/hooks/0/command"),
            (".github/hooks/opcore.json", "/hooks/agentStop/0/bash"),
        ] {
            let run = repo
                .at("src")
                .shell(setting(path, pointer).as_str().unwrap());
            assert!(
                run.err.starts_with("own hook --agent"),
                "{path}: {}",
                run.err
            );
        }
        let program = format!("./{folder}/opcore");
        assert_eq!(
            setting(".mcp.json", "/mcpServers/opcore/command"),
            json!(program)
        );
        assert!(repo.read(".codex/config.toml").contains(&program));
    }
}

#[test]
fn a_hook_that_finds_no_opcore_says_how_to_mend_that() {
    let repo = Repo::with(&[(".husky/pre-commit", "")]);
    repo.run("init --git-hook");
    let run = repo.shell("PATH=/nowhere; . .husky/pre-commit");
    assert!(run.code == 1 && run.err.contains("install it"));
}

#[test]
fn the_gate_runs_before_husky_is_active_and_after() {
    let repo = Repo::with(&[CHAIN, &[(".husky/pre-commit", "true\n")]].concat());
    assert!(
        repo.run("init --git-hook")
            .out
            .contains("Husky is not active")
    );
    assert!(
        repo.write("b.ts", CLOSING)
            .shell("git commit -am x")
            .err
            .contains(CYCLE)
    );
    repo.script(
        ".husky/_/pre-commit",
        "#!/bin/sh\nexec sh -e .husky/pre-commit\n",
    )
    .git("config core.hooksPath .husky/_");
    assert!(repo.shell("git commit -am x").err.contains(CYCLE));
}
