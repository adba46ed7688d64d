//! The hooks of coding agents, and brief answers.

use serde_json::{Value, json};

use crate::sandbox::*;

struct Session<'r> {
    repo: &'r Repo,
    id: &'static str,
}

impl<'r> Session<'r> {
    fn start(repo: &'r Repo, id: &'static str) -> Self {
        let session = Self { repo, id };
        assert_eq!(session.send(json!({"hook_event_name": "SessionStart"})), "");
        session
    }

    fn send(&self, mut event: Value) -> String {
        (event["session_id"], event["cwd"]) = (self.id.into(), json!(self.repo.root));
        let run = self.repo.feed("hook --agent claude", &event.to_string());
        assert_eq!((run.code, run.err.as_str()), (0, ""));
        run.out
    }

    fn edit(&self, path: &str, text: &str) -> String {
        self.repo.write(path, text);
        let answer =
            self.send(json!({"hook_event_name": "PostToolUse", "tool_input": {"file_path": path}}));
        assert!(!answer.contains("decision"), "{answer}");
        answer
    }

    fn stop(&self) -> String {
        self.send(json!({"hook_event_name": "Stop", "stop_hook_active": false}))
    }
}

#[test]
fn an_agent_hears_of_its_own_mistake_once_and_cannot_end_with_it() {
    let repo = Repo::with(CHAIN);
    repo.write("old.ts", "import './nowhere';\n");
    let session = Session::start(&repo, "one");
    let advice = session.edit("b.ts", CLOSING);
    assert!(
        advice.contains(CYCLE) && !advice.contains("old.ts"),
        "{advice}"
    );
    assert_eq!(session.edit("c.ts", "let c;\n"), "");
    repo.commit();
    assert!(
        session
            .edit(".opcore.json", r#"{"rules": {"sense": "off"}}"#)
            .contains("rules.sense")
    );
    assert!(session.stop().contains(CYCLE));
    assert_eq!(
        session.send(json!({"hook_event_name": "Stop", "stop_hook_active": true})),
        ""
    );
    session.edit("b.ts", CHAIN[1].1);
    assert_eq!(session.stop(), "");
}

#[test]
fn two_sessions_keep_their_own_records() {
    let repo = Repo::with(CHAIN);
    let first = Session::start(&repo, "one");
    first.edit("b.ts", CLOSING);
    let second = Session::start(&repo, "two");
    assert!(first.stop().contains(CYCLE) && second.stop().is_empty());
}

#[test]
fn what_a_switch_or_a_merge_brings_is_not_the_agents_work() {
    let repo = Repo::with(CHAIN);
    repo.git("checkout -qb debt");
    repo.write("b.ts", CLOSING).commit();
    repo.git("checkout -q main");
    let session = Session::start(&repo, "one");
    session.edit("own.ts", "import './nowhere';\n");
    repo.commit();
    repo.git("checkout -q debt");
    assert_eq!(session.stop(), "");
    repo.git("checkout -q main");
    repo.git("merge -q --no-edit debt");
    let refusal = session.stop();
    assert!(
        refusal.contains("own.ts") && !refusal.contains(CYCLE),
        "{refusal}"
    );
}

#[test]
fn a_damaged_record_costs_only_repetition() {
    let repo = Repo::with(CHAIN);
    let session = Session::start(&repo, "one");
    session.edit("b.ts", CLOSING);
    for file in files_below(&repo.cache()) {
        std::fs::write(file, "{").unwrap();
    }
    assert!(session.edit("c.ts", "let c;\n").contains(CYCLE) && session.stop().contains(CYCLE));
}

#[test]
fn the_checkout_that_was_edited_is_judged_to_the_end() {
    let repo = Repo::with(&[CHAIN[0], CHAIN[1], (".gitignore", "task/\n")]);
    let session = Session::start(&repo, "one");
    repo.git("worktree add -q task");
    assert!(session.edit("task/b.ts", CLOSING).contains(CYCLE) && session.stop().contains(CYCLE));
}

#[test]
fn each_agent_is_set_up_and_answered_in_its_own_terms() {
    let samples: Value =
        serde_json::from_slice(&std::fs::read(project_file("fixtures/agent-events.json")).unwrap())
            .unwrap();
    assert_eq!(samples.as_object().unwrap().len(), 5);
    for (agent, sample) in samples.as_object().unwrap() {
        let repo = Repo::with(CHAIN);
        repo.run(&format!("init --agent {agent}"));
        let once = repo.contents();
        assert!(repo.run(&format!("init --agent {agent}")).code == 0 && repo.contents() == once);
        assert!(
            repo.read(sample["settings"].as_str().unwrap())
                .contains(&format!("hook --agent {agent}"))
        );
        repo.write("b.ts", CLOSING);
        for step in sample["steps"].as_array().unwrap() {
            let flags = step["flags"].as_str().unwrap_or("");
            let answer = repo
                .feed(
                    &format!("hook --agent {agent} {flags}"),
                    &step["event"].to_string(),
                )
                .json();
            let text = answer
                .pointer(step["answerAt"].as_str().unwrap())
                .and_then(Value::as_str);
            assert!(
                text.is_some_and(|text| text.contains(CYCLE))
                    && answer["decision"] == step["decision"],
                "{answer}"
            );
        }
    }
}

#[test]
fn the_plain_hook_reports_settings_that_hide_an_error() {
    let repo = Repo::with(CHAIN);
    repo.write(".opcore.json", r#"{"rules": {"sense": "off"}}"#);
    assert_eq!(repo.feed("hook", "{}").code, 0);
    let hidden = repo.write("b.ts", CLOSING).feed("hook", "{}");
    assert!(
        hidden.code == 2 && hidden.err.contains(CYCLE),
        "{}",
        hidden.err
    );
}

#[test]
fn brief_answers_fit_and_keep_their_totals() {
    let repo = Repo::with(&[("core.py", "def helper():\n    pass\n")]);
    for n in 0..300 {
        repo.write(
            format!("test_{n}.py"),
            "from core import helper\ndef test_it():\n    helper()\n",
        );
    }
    repo.commit();
    let total = |command: &str, pointer: &str| {
        let run = repo.run(&format!("{command} --brief --json"));
        assert!(
            run.out.len() <= 12_000 && repo.run(&format!("{command} --brief")).out.len() <= 12_000
        );
        run.json().pointer(pointer).unwrap().as_u64().unwrap()
    };
    assert_eq!(
        [
            total("callers helper", "/callerCount"),
            total("impact helper", "/affectedCount")
        ],
        [300, 300]
    );
    repo.write("core.py", "def other():\n    pass\n");
    assert_eq!(
        [
            total("sense", "/totals/errors"),
            total("tests", "/testCount")
        ],
        [300, 300]
    );
}
