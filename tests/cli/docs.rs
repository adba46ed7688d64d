//! Keeps the manual true. After changing a report or a rule, run with `UPDATE_DOCS=1` to rewrite the schemas and the rules' pages.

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
        if std::env::var_os("UPDATE_DOCS").is_some() {
            fs::write(project_file(&path), &printed).unwrap();
        }
        assert_eq!(page(&path), printed, "{path}");
    }
}

/// A `console` block with what its commands print now.
fn replayed(repo: &Repo, block: &str) -> String {
    let commands = block.lines().filter_map(|line| line.strip_prefix("$ "));
    commands
        .map(|command| {
            format!(
                "$ {command}\n{}",
                repo.shell(&format!("{command} 2>&1")).out
            )
        })
        .collect()
}

fn block<'p>(page: &'p str, kind: &str) -> Option<&'p str> {
    page.split_once(&format!("```{kind}\n"))?
        .1
        .split("```")
        .next()
}

/// Makes the files of a block, in which `//- path` starts one and `//- path gone` deletes one.
fn write_files(repo: &Repo, block: &str) {
    for (head, text) in block.split("//- ").filter_map(|file| file.split_once('\n')) {
        match head.strip_suffix(" gone") {
            Some(path) => _ = repo.git(&format!("rm -q {path}")),
            None => _ = repo.write(head, text),
        }
    }
}

/// A rule's page: the guide that the binary gives, then the page's own example with its real output, then its details.
fn page_of_rule(code: &str, written: &str) -> String {
    let repo = Repo::unborn("-b main");
    write_files(&repo, block(written, "text before").unwrap());
    repo.commit();
    repo.git("branch topic");
    if let Some(other_side) = block(written, "text main") {
        write_files(&repo, other_side);
        repo.commit();
    }
    repo.git("checkout -q topic");
    write_files(&repo, block(written, "text change").unwrap());
    let (commands, guide) = (
        block(written, "console").unwrap(),
        repo.run(&format!("rules {code}")).out,
    );
    let output = regex::Regex::new(r"\b[0-9a-f]{10}\b")
        .unwrap()
        .replace_all(&replayed(&repo, commands), "0a1b2c3d4e")
        .into_owned();
    assert!(
        output.contains(&format!("[{code}]")),
        "the example of {code} does not fire:\n{output}"
    );
    let cure = guide
        .lines()
        .find_map(|line| line.split_once("cure: "))
        .unwrap()
        .1;
    let own = written[written.find("## Example").unwrap()..].replace(commands, &output);
    format!(
        "# `{code}`\n\n{}\n\nThe cure: {cure}.\n\n{own}",
        guide.lines().nth(1).unwrap()
    )
}

#[test]
fn each_rule_has_a_page_whose_example_fires() {
    let listing = Repo::unborn("").run("rules").out;
    let codes = Vec::from_iter(listing.lines().filter(|line| line.starts_with("sense.")));
    assert_eq!(
        codes.len(),
        fs::read_dir(project_file("docs/rules")).unwrap().count()
    );
    for code in codes {
        let path = format!("docs/rules/{}.md", &code["sense.".len()..]);
        let expected = page_of_rule(code, &page(&path));
        if std::env::var_os("UPDATE_DOCS").is_some() {
            fs::write(project_file(&path), &expected).unwrap();
        }
        assert_eq!(page(&path), expected, "{path}");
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
        assert_eq!(replayed(&repo, block), block);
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
