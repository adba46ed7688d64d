use std::io::{BufRead, BufReader, Write};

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
        ["init --git-hook", "init --claude"].map(|arguments| repo.run(arguments).code),
        [1, 1]
    );
    assert!(repo.contents() == before && !repo.root.join("../shared-hooks").exists());
}

#[test]
fn the_claude_hook_keeps_other_settings_and_speaks_only_of_trouble() {
    let repo = Repo::with(CHAIN);
    repo.write(
        ".claude/settings.json",
        r#"{"model": "m", "hooks": {"Stop": [{"hooks": [{"command": "own"}]}]}}"#,
    )
    .run("init --claude");
    let settings: Value = serde_json::from_str(&repo.read(".claude/settings.json")).unwrap();
    assert_eq!(
        (
            &settings["model"],
            &settings["hooks"]["Stop"][0]["hooks"][0]["command"]
        ),
        (&json!("m"), &json!("own"))
    );
    let command = settings["hooks"]["PostToolUse"][0]["hooks"][0]["command"]
        .as_str()
        .unwrap();
    assert!(
        repo.shell(&format!("PATH=/nowhere; {command}"))
            .err
            .contains("install it")
    );

    let hook = |event: Value| repo.at("..").feed("hook", &event.to_string());
    let quiet = hook(json!({"cwd": repo.root}));
    assert_eq!((quiet.code, quiet.out + &quiet.err), (0, String::new()));
    for n in 0..300 {
        repo.write(format!("m{n}.ts"), format!("import './m{n}';\n"));
    }
    let loud = hook(json!({"cwd": repo.root}));
    assert!(loud.code == 2 && loud.err.contains(CYCLE) && loud.err.len() < 10_000);
    assert_eq!(
        [
            hook(json!({"cwd": repo.root, "stop_hook_active": true})).code,
            hook(json!({"cwd": "."})).code
        ],
        [0, 0]
    );
}

#[test]
fn the_mcp_server_answers_from_fresh_captures_and_survives_bad_calls() {
    let repo = Repo::with(CHAIN);
    let mut server = repo.command(OPCORE).arg("mcp").spawn().unwrap();
    let (mut input, mut output) = (
        server.stdin.take().unwrap(),
        BufReader::new(server.stdout.take().unwrap()).lines(),
    );
    let mut id = 0;
    let mut request = |method: &str, params: Value| {
        id += 1;
        writeln!(
            input,
            "{}",
            json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})
        )
        .unwrap();
        let answer: Value = serde_json::from_str(&output.next().unwrap().unwrap()).unwrap();
        let result = answer.get("error").unwrap_or(&answer["result"]).clone();
        if method == "initialize" {
            writeln!(
                input,
                "{}",
                json!({"jsonrpc": "2.0", "method": "notifications/initialized"})
            )
            .unwrap();
        }
        result
    };
    request(
        "initialize",
        json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}),
    );
    let tools = request("tools/list", json!({}));
    assert!(
        tools.to_string().len() < 8192
            && column(&tools["tools"], "name")
                == [
                    "sense", "impact", "callers", "path", "tests", "affected", "link"
                ]
    );

    let mut call = |name: &str, arguments: Value| {
        request("tools/call", json!({"name": name, "arguments": arguments}))
    };
    for (name, arguments) in [
        ("sense", json!({"stage": true})),
        ("path", json!({"from": "a.ts"})),
        ("sense", json!({"base": "nowhere"})),
    ] {
        assert_eq!(call(name, arguments)["isError"], true);
    }
    assert_eq!(
        call(
            "sense",
            json!({"changes": [{"action": "write", "path": "b.ts", "content": CLOSING}]})
        )["structuredContent"]["status"],
        "findings"
    );
    assert_eq!(call("absent", json!({}))["code"], -32602);
    let brief = call("callers", json!({"node": "b.ts", "brief": true}));
    assert!(
        brief["content"][0]["text"]
            .as_str()
            .unwrap()
            .starts_with("callers: 1")
    );
    repo.write("b.ts", CLOSING);
    for name in ["sense", "impact", "tests"] {
        assert_eq!(call(name, json!({}))["structuredContent"], repo.json(name));
    }
    drop(input);
    assert!(server.wait().unwrap().success());
}
