use crate::sandbox::*;

const FORMATS: [&str; 6] = ["text", "json", "sarif", "github", "gitlab", "markdown"];

#[test]
fn a_harmless_edit_stays_short_in_an_untidy_repository() {
    let repo = Repo::with(&[
        ("a.ts", "import './b';\nimport {"),
        ("b.ts", ""),
        ("tsconfig.json", "{"),
        ("old/package.json", "{"),
    ]);
    let run = repo
        .write("b.ts", "import 'one';\nimport 'two';\nimport 'three';\n")
        .write("logo.png", "")
        .run("sense");
    assert!(run.code == 0 && run.out.lines().count() <= 9, "{}", run.out);
}

#[test]
fn failures_and_changes_of_policy_show_in_every_format() {
    let repo = Repo::with(CHAIN);
    repo.write(".opcore.json", r#"{"rules": {"sense.boundary": "off"}}"#)
        .write("b.ts", "import(name);\n");
    for format in FORMATS {
        let shows = |flags: &str, code: i32, text: &str| {
            let run = repo.run(&format!("sense --format {format} {flags}"));
            assert!(
                run.code == code && run.out.contains(text),
                "{format}: {}",
                run.out
            );
        };
        shows("--base no-such-branch", 1, "no-such-branch");
        shows("", 0, "rules.sense.boundary");
        shows("--require-complete", 1, "partial");
    }
}

#[test]
fn names_and_source_stay_inert() {
    let name = "x\n::error::`<img>\"\x1b[31m%,.ts";
    let repo = Repo::with(&[("a.ts", "")]);
    repo.write(name, "import './a'; // \x1b[2J <script> ``` \n")
        .write(
            "a.ts",
            format!("import {};\n", serde_json::json!(format!("./{name}"))),
        );
    repo.write("b.ts", "import './b'; // \x1b[2J <script> ```\n");
    for arguments in FORMATS
        .map(|format| format!("sense --format {format}"))
        .into_iter()
        .chain(["text", "dot", "mermaid"].map(|it| format!("graph --format {it}")))
    {
        let out = repo.run(&arguments).out;
        assert!(
            !out.contains('\x1b') && !out.contains("\n::error::"),
            "{arguments}: {out}"
        );
        assert!(
            !arguments.ends_with("markdown") && !arguments.ends_with("mermaid")
                || !out.contains("<img") && !out.contains("<script"),
            "{out}"
        );
    }
    assert_eq!(
        repo.json("sense")["introducedCycles"][0]["members"][1],
        name
    );
    assert!(
        repo.run("sense --format markdown")
            .out
            .lines()
            .all(|line| !line.contains("```") || line.starts_with("```"))
    );
}

#[test]
fn fingerprints_are_unique_and_ignore_lines() {
    let repo = Repo::with(CHAIN);
    let fingerprints = |padding: &str| {
        repo.write(
            "b.ts",
            format!("{padding}import './one';\nimport './two';\n// opcore-ignore sense: known\nimport './a';\n"),
        );
        let results = repo.run("sense --format sarif").json()["runs"][0]["results"].clone();
        assert_eq!(
            (
                &results[2]["suppressions"][0]["justification"],
                column(&results[2]["relatedLocations"], "id").len()
            ),
            (&"known".into(), 2)
        );
        (
            column(&results, "partialFingerprints"),
            column(&repo.run("sense --format gitlab").json(), "fingerprint"),
        )
    };
    let (first, moved) = (fingerprints(""), fingerprints("\n\n"));
    assert!(first == moved && first.1[0] != first.1[1]);
}

#[test]
fn colour_follows_the_environment_and_a_closed_pipe_is_quiet() {
    let repo = Repo::with(CHAIN);
    repo.write("b.ts", CLOSING);
    let is_coloured = |variables: &str| {
        repo.shell(&format!("{variables} opcore sense"))
            .out
            .contains('\x1b')
    };
    assert_eq!(
        ["", "CLICOLOR_FORCE=1", "CLICOLOR_FORCE=1 NO_COLOR=1"].map(is_coloured),
        [false, true, false]
    );
    let mut child = repo
        .command(OPCORE)
        .args(["sense", "--hypothetical", "-"])
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    assert_eq!(child.wait_with_output().unwrap().stderr, b"");
}

#[test]
fn large_pictures_fold_to_folders() {
    let repo = Repo::unborn("");
    for n in 0..60 {
        repo.write(format!("app/m{n}.ts"), "import '../lib/base';\n");
    }
    assert_eq!(
        repo.write("lib/base.ts", "")
            .run("graph --format mermaid")
            .out,
        "flowchart LR\n  n0[\"app/\"]\n  n1[\"lib/\"]\n  n0 --> n1\n"
    );
    assert!(
        repo.run("graph app/m1.ts --format dot")
            .out
            .contains("label=\"app/m1.ts\"")
    );
}

#[test]
fn every_command_that_is_asked_for_json_prints_it_when_it_fails() {
    let repo = Repo::with(CHAIN);
    repo.write(".opcore.json", "{ oops");
    for command in [
        "fix --json",
        "api --json",
        "impact --format json",
        "tests --json",
        "graph --json",
        "status --json",
        "callers b --json",
        "affected --json",
    ] {
        let run = repo.run(command);
        assert_eq!(
            (run.code, column(&run.json()["issues"], "code")),
            (1, vec!["bad_configuration".into()]),
            "{command}"
        );
    }
}

#[test]
fn affected_prints_one_surface_on_each_line_and_its_reasons_aside() {
    let settings = r#"{"schemaVersion": 1, "surfaces": {"each": ["a.ts", "c.ts"]}}"#;
    let repo = Repo::with(&[CHAIN, &[(".opcore.json", settings), ("c.ts", "")]].concat());
    let run = repo.write("b.ts", "export const b = 2;\n").run("affected");
    assert_eq!(run.out, "a.ts\n");
    assert!(run.err.contains("c.ts: no change"), "{}", run.err);
}
