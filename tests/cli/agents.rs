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
        event["session_id"] = self.id.into();
        if event["cwd"].is_null() {
            event["cwd"] = json!(self.repo.root);
        }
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

    fn shell(&self, command: &str) -> String {
        // A file's time may lag the clock by a tick, and no agent acts within one of its last event.
        std::thread::sleep(std::time::Duration::from_millis(20));
        self.repo.shell(command);
        self.send(json!({"hook_event_name": "PostToolUse", "tool_input": {"command": command}}))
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
fn a_hook_that_is_set_up_wrongly_says_so_and_does_not_block() {
    let repo = Repo::with(CHAIN);
    let plain = repo.write("b.ts", CLOSING).feed("hook", "{}");
    assert!(plain.code == 1 && plain.err.contains("opcore init --agent"));
    for arguments in ["hook --agent nobody", "--no-cache hook --what"] {
        assert_eq!(repo.feed(arguments, "{}").code, 1);
    }
}

#[test]
fn the_end_is_judged_wherever_the_shell_is() {
    for folder in ["..", "gone", "inner"] {
        let repo = Repo::with(&[CHAIN[0], CHAIN[1], (".gitignore", "inner/\n")]);
        repo.git("init -q inner");
        let session = Session::start(&repo, "one");
        repo.write("b.ts", CLOSING);
        let end = json!({"hook_event_name": "Stop", "cwd": repo.root.join(folder)});
        assert!(session.send(end).contains(CYCLE), "{folder}");
    }
}

#[test]
fn another_checkout_counts_from_the_agents_first_edit_there() {
    let repo = Repo::with(CHAIN);
    repo.git("worktree add -q ../side");
    repo.write("../side/old.ts", "import './nowhere';\n");
    let session = Session::start(&repo, "one");
    assert_eq!(session.shell("cd ../side && ls") + &session.stop(), "");
    let advice = session.shell("echo \"import './a';\" >>../side/b.ts");
    for text in [advice, session.stop()] {
        assert!(text.contains(CYCLE) && !text.contains("old.ts"), "{text}");
    }
}

#[test]
fn a_merge_does_not_hide_the_agents_own_branch() {
    let break_it = "echo \"import './a';\" >>b.ts && git commit -qam own";
    let histories = [
        vec![format!(
            "git checkout -qb own && {break_it} && git checkout -q main && git merge --no-ff --no-edit own"
        )],
        vec![
            format!("git worktree add ../own && cd ../own && {break_it}"),
            "git merge --no-ff --no-edit own && git worktree remove ../own".into(),
        ],
        vec![format!(
            "git checkout -qb own && {break_it} && git checkout -q main && git merge --no-edit own debt"
        )],
    ];
    for commands in histories {
        let repo = Repo::with(CHAIN);
        repo.git("checkout -qb debt");
        repo.write("old.ts", "import './nowhere';\n").commit();
        repo.git("checkout -q main");
        let session = Session::start(&repo, "one");
        for command in &commands {
            session.shell(command);
        }
        let refusal = session.stop();
        assert!(
            refusal.contains(CYCLE) && !refusal.contains("old.ts"),
            "{commands:?}: {refusal}"
        );
    }
}

#[test]
fn an_end_is_refused_once_though_the_agent_forgets_that_it_was() {
    let repo = Repo::with(CHAIN);
    let session = Session::start(&repo, "one");
    session.edit("b.ts", CLOSING);
    assert!(session.stop().contains(CYCLE));
    session.edit("c.ts", "let c;\n");
    assert_eq!(session.stop(), "");
    assert!(session.stop().contains(CYCLE), "the next turn");
    session.edit("c.ts", "import './nowhere';\n");
    assert!(session.stop().contains("c.ts"), "a new error");
}

#[test]
fn a_command_that_failed_is_answered_under_its_own_event() {
    let repo = Repo::with(CHAIN);
    let session = Session::start(&repo, "one");
    repo.write("b.ts", CLOSING);
    let advice = session
        .send(json!({"hook_event_name": "PostToolUseFailure", "tool_input": {"command": "false"}}));
    assert!(advice.contains(CYCLE) && advice.contains("\"PostToolUseFailure\""));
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

#[test]
fn an_agent_hears_once_of_a_test_that_it_removed_and_may_end() {
    let kept = "def test_one():\n    assert 1\n";
    let repo = Repo::with(&[(
        "test_a.py",
        &format!("{kept}def test_two():\n    assert 2\n"),
    )]);
    let session = Session::start(&repo, "one");
    assert!(session.edit("test_a.py", kept).contains("test_two"));
    assert_eq!(
        (session.edit("b.py", "B = 1\n"), session.stop()),
        (String::new(), String::new())
    );
}
