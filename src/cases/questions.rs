//! The questions that a case can ask, and the short form of each answer.

use serde_json::{Value, json};

use crate::analysis::fixture::{capture, options};
use crate::analysis::{Analysis, Options, Purpose};
use crate::base::error::Result;
use crate::base::json::items;
use crate::base::named::Named;
use crate::capture::{Base, Capture, Selection, Target};
use crate::config::Choices;
use crate::gate::{judge, prepare};
use crate::query::graph::Cycles;
use crate::{query, render};

/// The words of a question after its command: nodes, `--flag` and `--flag=value`.
struct Question<'a>(Vec<&'a str>);

impl Question<'_> {
    fn has(&self, flag: &str) -> bool {
        self.0.contains(&flag)
    }

    fn value(&self, flag: &str) -> Option<&str> {
        self.0
            .iter()
            .find_map(|word| word.strip_prefix(flag)?.strip_prefix('='))
    }

    fn number(&self, flag: &str) -> Option<usize> {
        self.value(flag).map(|number| number.parse().unwrap())
    }

    fn nodes(&self) -> Vec<String> {
        self.0
            .iter()
            .filter(|word| !word.starts_with("--"))
            .map(|word| word.to_string())
            .collect()
    }
}

pub fn ask(states: &[&str], question: &str) -> String {
    let (command, rest) = question.split_once(' ').unwrap_or((question, ""));
    let words = Question(rest.split_whitespace().collect());
    let choices = Choices {
        strict: words.has("--strict"),
        preset: words.value("--preset").and_then(Named::from_name),
        select_by: words.value("--by").and_then(Named::from_name),
        workflow: words.value("--workflow").map(String::from),
        only_rules: Vec::from_iter(words.value("--only").map(String::from)),
        renames: Vec::from_iter(
            words
                .value("--rename")
                .and_then(|text| crate::fix::parse_rename(text).ok()),
        ),
        wants_edits: words.has("--format=sarif"),
        wants_review: words.has("--format=markdown"),
        ..Choices::default()
    };
    let (mut capture, options) = (
        capture(states),
        Options {
            choices,
            ..options()
        },
    );
    if words.has("--all") {
        capture.befores = vec![capture.after.emptied()];
        capture.is_whole_view = true;
    }
    let answer = match command {
        "sense" => sense(&capture, &options, &words),
        "api" => Analysis::of(&capture, &options, Purpose::Query)
            .and_then(|it| query::api::report(&it))
            .map(|it| render::api::page(&it).plain_text()),
        "fix" => fix(&capture, &options),
        _ => Analysis::of(&capture, &options, Purpose::Query)
            .and_then(|it| run_query(&it, command, &words)),
    };
    answer.unwrap_or_else(|error| format!("{}: {}\n{}", error.code, error.message, error.next_step))
}

/// One line for each row of a list, with the values at the given JSON pointers.
fn rows(label: &str, list: &Value, pointers: &str) -> String {
    let mut text = String::new();
    for row in items(list) {
        let cells = pointers
            .split(' ')
            .filter_map(|pointer| row.pointer(pointer));
        let cells: Vec<_> = cells
            .map(|cell| cell.to_string().replace('"', ""))
            .collect();
        text += format!("{label} {}", cells.join(" ")).trim();
        text.push('\n');
    }
    text
}

fn sense(capture: &Capture, options: &Options<'_>, words: &Question<'_>) -> Result<String> {
    let (mut report, _) = judge(capture, options)?;
    (report.timing, report.cache) = (None, None);
    let pretty =
        |json: String| crate::base::json::pretty(&serde_json::from_str::<Value>(&json).unwrap());
    Ok(match words.value("--format") {
        Some("text") => render::text::sense(&report).plain_text(),
        Some("json") => pretty(render::json(&report)),
        Some("sarif") => {
            let log: Value = serde_json::from_str(&render::sarif::sense(&report)).unwrap();
            crate::base::json::pretty(&json!([
                log["runs"][0]["invocations"],
                log["runs"][0]["results"]
            ]))
        }
        Some("gitlab") => pretty(render::gitlab::sense(&report)),
        Some("github") => render::github::sense(&report),
        Some("markdown") => render::markdown::sense(&report),
        _ => summary(&json!(report)),
    })
}

/// The changed lines of the patch, and what is left.
fn fix(capture: &Capture, options: &Options<'_>) -> Result<String> {
    let ((report, _), _) = prepare(capture, options)?;
    let patch = String::from_utf8_lossy(&report.patch);
    let lines = patch
        .lines()
        .filter(|it| it.starts_with(['+', '-']) && !it.starts_with("--- a/"));
    let edits: String = lines
        .map(|it| format!("{}\n", it.strip_prefix("+++ b/").unwrap_or(it).trim_end()))
        .collect();
    Ok(format!(
        "{}\n{edits}{}",
        report.status,
        rows("left", &json!(report.left), "/level /code /path /line")
    ))
}

fn summary(report: &Value) -> String {
    [
        format!("{}\n", report["status"].as_str().unwrap()),
        rows("", &report["findings"], "/level /code /path /line"),
        rows("cycle", &report["introducedCycles"], "/members"),
        rows(
            "copy",
            &report["introducedDuplicates"],
            "/kind /beforeCount /afterCount",
        ),
        rows("growth", &report["interfaceFindings"], "/before /after"),
        rows(
            "crash",
            &report["importOrderFailures"],
            "/entry /name /chain",
        ),
        rows("unchecked", &report["unchecked"], "/name /users"),
        rows("removed", &report["removedTests"], "/name /path"),
        rows("mended", &report["mended"], "/code /path"),
        rows(
            "gap",
            &report["after"]["resolutionGaps"],
            "/path /kind /specifier",
        ),
        rows("issue", &report["issues"], "/code"),
    ]
    .concat()
}

fn run_query(analysis: &Analysis<'_>, command: &str, words: &Question<'_>) -> Result<String> {
    let selection = Selection {
        repository: ".".into(),
        base: Base::None,
        target: Target::Worktree,
    };
    let (nodes, format) = (words.nodes(), words.value("--format"));
    Ok(match command {
        "graph" => graph(analysis, words),
        "impact" => {
            let question = query::impact::Question {
                nodes,
                depth: words.number("--depth"),
                limit: words.number("--limit"),
            };
            render::query::impact(&query::impact::ask(analysis, &selection, &question)?, false)
                .plain_text()
        }
        "callers" => {
            let (depth, limit) = (
                words.number("--depth").unwrap_or(1),
                words.number("--limit").unwrap_or(100),
            );
            let question = query::callers::Question {
                node: nodes[0].clone(),
                depth,
                limit,
            };
            render::query::callers(&query::callers::ask(analysis, &selection, &question)?)
                .plain_text()
        }
        "path" => {
            let report = query::path::ask(analysis, &selection, &nodes[0], &nodes[1])?;
            render::query::path(&report, &nodes[0], &nodes[1]).plain_text()
        }
        "affected" => {
            let question = crate::selection::surfaces::Question {
                is_for_packages: words.has("--packages"),
                ..Default::default()
            };
            render::brief::Brief::page(&crate::selection::surfaces::ask(analysis, question)?)
                .plain_text()
        }
        "tests" => {
            let question = crate::selection::tests::Question {
                nodes,
                confirmed_only: words.has("--confirmed-only"),
                runner: words.value("--runner").and_then(Named::from_name),
                nearest: words.number("--nearest"),
            };
            let report = crate::selection::tests::ask(analysis, &selection, &question)?;
            match format {
                Some("text") => render::query::tests_summary(&report, true, true).plain_text(),
                Some("script") => report.commands.script.join("\n"),
                _ => {
                    let report = json!(report);
                    rows("", &report["tests"], "/path /certainty /runner")
                        + &rows("because", &report["reasons"], "/code /path")
                }
            }
        }
        _ => panic!("there is no question `{command}`"),
    })
}

fn graph(analysis: &Analysis<'_>, words: &Question<'_>) -> String {
    let report = query::graph::report(
        &analysis.after,
        None,
        if words.has("--cycles") {
            Cycles::WithCuts
        } else {
            Cycles::Listed
        },
    );
    match words.value("--format") {
        Some("text") => {
            render::graph::text(&report, words.has("--cycles"), words.has("--gaps")).plain_text()
        }
        Some("dot") => render::graph::dot(&report),
        Some("mermaid") => render::graph::mermaid(&report),
        _ => {
            let report = json!(report);
            rows("", &report["edges"], "/from /to /kind")
                + &rows("gap", &report["gaps"], "/path /kind /specifier")
        }
    }
}
