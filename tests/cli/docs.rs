//! Keeps the manual true. After changing a report, run with `UPDATE_SCHEMAS=1` to rewrite the schemas.

use std::fs;

use crate::sandbox::*;

fn page(path: &str) -> String {
    fs::read_to_string(project_file(path)).unwrap()
}

#[test]
fn published_schemas_are_those_of_the_binary() {
    let repo = Repo::unborn("");
    let help = repo
        .run("schema --help")
        .out
        .split_whitespace()
        .collect::<String>();
    let names: Vec<_> = help
        .split("possiblevalues:")
        .nth(1)
        .unwrap()
        .split(']')
        .next()
        .unwrap()
        .split(',')
        .collect();
    assert_eq!(
        names.len(),
        fs::read_dir(project_file("docs/schemas")).unwrap().count()
    );
    for name in names {
        let (path, printed) = (
            format!("docs/schemas/{name}.json"),
            repo.run(&format!("schema {name}")).out,
        );
        if std::env::var_os("UPDATE_SCHEMAS").is_some() {
            fs::write(project_file(&path), &printed).unwrap();
        }
        assert_eq!(page(&path), printed, "{path}");
    }
}

/// Each `console` block is replayed in a fresh copy of the shop project.
#[test]
fn readme_examples_are_real_output() {
    let readme = page("README.md");
    let blocks: Vec<_> = readme
        .split("```console\n")
        .skip(1)
        .map(|rest| rest.split("```").next().unwrap())
        .collect();
    assert!(!blocks.is_empty());
    for block in blocks {
        let repo = Repo::fixture("shop");
        let commands = block.lines().filter_map(|line| line.strip_prefix("$ "));
        assert_eq!(
            commands
                .map(|command| format!(
                    "$ {command}\n{}",
                    repo.shell(&format!("{command} 2>&1")).out
                ))
                .collect::<String>(),
            block
        );
    }
}

#[test]
fn every_rule_is_in_the_manual_and_every_command_has_examples() {
    let repo = Repo::unborn("");
    let listing = repo.run("rules").out;
    let codes: Vec<_> = listing
        .lines()
        .filter(|line| line.starts_with("sense."))
        .collect();
    assert!(codes.contains(&CYCLE), "{listing}");
    for code in codes {
        assert!(
            page("docs/gate.md").contains(code)
                && repo.run(&format!("rules {code}")).out.contains("cure"),
            "{code}"
        );
    }
    let help = repo.run("--help").out;
    let commands = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty())
        .filter(|line| !line.starts_with("   "));
    let commands: Vec<_> = commands
        .filter_map(|line| line.split_whitespace().next())
        .collect();
    assert!(commands.contains(&"sense"), "{help}");
    for command in commands.into_iter().filter(|command| *command != "help") {
        assert!(
            repo.run(&format!("{command} --help"))
                .out
                .contains("Example"),
            "{command}"
        );
    }
}

#[test]
fn the_configuration_in_the_manual_is_accepted() {
    let manual = page("docs/configuration.md");
    let example = manual
        .split("```json\n")
        .nth(1)
        .unwrap()
        .split("```")
        .next()
        .unwrap();
    validate("config", &serde_json::from_str(example).unwrap());
    assert!(
        Repo::unborn("")
            .write(".opcore.json", example)
            .run("status --workflow ci")
            .out
            .contains("(workflow ci)")
    );
}

#[test]
fn the_pre_commit_snippet_installs_every_stage_that_the_hooks_name() {
    let read = |path| fs::read_to_string(project_file(path)).unwrap();
    let (hooks, manual) = (read(".pre-commit-hooks.yaml"), read("docs/integrations.md"));
    let stages: Vec<_> = hooks
        .lines()
        .filter_map(|line| line.trim().strip_prefix("stages: "))
        .collect();
    assert!(
        !stages.is_empty()
            && stages
                .iter()
                .all(|list| manual.contains(&format!("default_install_hook_types: {list}")))
    );
}
