use std::io::{BufRead, BufReader, Write};

use serde_json::{Value, json};

use crate::sandbox::*;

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
                    "sense",
                    "impact",
                    "callers",
                    "path",
                    "tests",
                    "affected",
                    "link",
                    "conflicts",
                    "fix",
                    "api"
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

/// The answers to some lines, sent all at once after the handshake.
fn answers(repo: &Repo, lines: &[String]) -> Vec<Value> {
    let hello = json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params":
        {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}});
    let ready = json!({"jsonrpc": "2.0", "method": "notifications/initialized"});
    let run = repo.feed(
        "mcp --brief",
        &format!("{hello}\n{ready}\n{}", lines.join("\n")),
    );
    let mut answers: Vec<Value> = run
        .out
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    answers.retain(|answer| answer["id"] != 0);
    answers.sort_by_key(|answer| answer["id"].as_u64());
    answers
}

fn call(id: u32, name: &str, arguments: Value) -> String {
    json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": {"name": name, "arguments": arguments}}).to_string()
}

#[test]
fn every_request_is_answered_though_the_input_has_ended() {
    let change = json!({"changes": [{"action": "write", "path": "c.ts", "content": "// HALF"}]});
    let lines = [
        call(1, "sense", change).replace("HALF", r"\ud83d"),
        r#"{"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": "#.into(),
        r#"{"jsonrpc": "2.0", "id": 3, "method": 7}"#.into(),
        call(4, "sense", json!({})),
    ];
    let answers = json!(answers(&Repo::with(CHAIN), &lines));
    assert_eq!(column(&answers, "id"), ["1", "2", "3", "4"]);
    assert_eq!(answers[0]["result"]["structuredContent"]["status"], "clean");
    assert_eq!(
        [&answers[1]["error"]["code"], &answers[2]["error"]["code"]],
        [-32700, -32600]
    );
}

#[test]
fn a_call_that_is_cancelled_while_it_waits_never_runs() {
    let repo = Repo::with(&[(
        "jobs.py",
        "def run():\n    pass\ndef start(job):\n    job.run()\n",
    )]);
    let mut lines: Vec<_> = (1..20).map(|id| call(id, "sense", json!({}))).collect();
    lines.push(call(
        20,
        "link",
        json!({"site": "jobs.py:4", "target": "jobs.py#run"}),
    ));
    lines.push(
        json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 20}})
            .to_string(),
    );
    lines.push(call(21, "link", json!({"action": "list"})));
    let answers = answers(&repo, &lines);
    assert_eq!(
        (
            answers.len(),
            &answers[19]["result"]["structuredContent"]["links"]
        ),
        (20, &json!([]))
    );
}

#[test]
fn a_brief_pass_is_short_as_structured_content_too() {
    let repo = Repo::with(CHAIN);
    for n in 0..50 {
        repo.write(
            format!("old{n}.ts"),
            "import './b'; import(name); declare const name: string;\n",
        );
    }
    repo.commit();
    repo.write("b.ts", "export const b = 2;\n");
    let report = &answers(&repo, &[call(1, "sense", json!({}))])[0]["result"]["structuredContent"];
    validate("sense", report);
    assert!(report.to_string().len() < 3000, "{report}");
}
