//! Holds `fix` to its promise on projects that are drawn from `fixtures/refactorings.txt`, and left half done.
//!
//! In a template, `DEF` is the name that the change renames and `@` a use of it. `OLD` and `NEW` are other things that
//! are spelled alike, and `BODY` is a value that the change may alter, which makes it no rename. A block that starts with
//! `?` may be left out. So may one that starts with `!`, in which the new name would be captured. `+` goes on with a
//! block. A line with `<` is only there before the change, and one with `>` only after it.

use std::collections::BTreeMap;
use std::process::Command;

use proptest::prelude::*;
use proptest::sample::Index;

use crate::analysis::fixture::{capture, options, seeded};
use crate::gate::prepare;
use crate::report::fix::Ending;

const NAMES: [(&str, &str); 4] = [
    ("rate", "levy"),
    ("size", "width"),
    ("run", "start"),
    ("weight", "load"),
];

type Files = BTreeMap<String, String>;

#[derive(Debug)]
struct Line {
    file: &'static str,
    text: &'static str,
    mark: char,
    is_done: bool,
}

#[derive(Debug)]
struct Project {
    lines: Vec<Line>,
    names: (&'static str, &'static str),
    is_replaced: bool,
}

fn projects(language: &'static str) -> impl Strategy<Value = Project> {
    let all = include_str!("../../fixtures/refactorings.txt").split("=== ");
    let templates = Vec::from_iter(all.filter(|template| template.starts_with(language)));
    (
        any::<Index>(),
        any::<Index>(),
        prop::bool::weighted(0.15),
        prop::collection::vec(0..12u8, 64),
    )
        .prop_map(move |(template, names, is_replaced, dice)| {
            let template = template.get(&templates);
            let is_replaced = is_replaced && template.contains("BODY");
            let (mut lines, mut file, mut block) = (Vec::new(), "", (true, ' ', false));
            for (line, roll) in template.trim_end().lines().skip(1).zip(dice) {
                let (mark, text) = line
                    .split_at_checked(2)
                    .filter(|(mark, _)| ["? ", "! ", "+ ", "< ", "> "].contains(mark))
                    .unwrap_or((" ", line));
                let is_done = roll % 3 == 0 && !is_replaced;
                block = match mark.chars().next().unwrap() {
                    '+' => block,
                    '?' => (roll < 6, '?', is_done),
                    '!' => (roll < 2, '!', false),
                    mark => (true, mark, is_done),
                };
                match line.strip_prefix("//- ") {
                    Some(path) => file = path,
                    None => lines.extend(block.0.then_some(Line {
                        file,
                        text,
                        mark: block.1,
                        is_done: block.2,
                    })),
                }
            }
            // An author who sends a use to the new name has looked at what it means there.
            let has_capture = lines.iter().any(|line| line.mark == '!');
            lines
                .iter_mut()
                .for_each(|line| line.is_done &= !has_capture);
            Project {
                lines,
                names: *names.get(&NAMES),
                is_replaced,
            }
        })
}

impl Project {
    fn spell(&self, line: &Line, is_after: bool, is_followed: bool) -> String {
        let ((old, new), body) = (
            self.names,
            if is_after && self.is_replaced {
                "8 - 1 + 9"
            } else {
                "3 + 4"
            },
        );
        let text = line
            .text
            .replace("DEF", if is_after { new } else { old })
            .replace('@', if is_followed { new } else { old });
        text.replace("OLD", old)
            .replace("NEW", new)
            .replace("BODY", body)
    }

    fn files(&self, is_after: bool) -> Files {
        let mut files = Files::new();
        for line in self
            .lines
            .iter()
            .filter(|line| line.mark != if is_after { '<' } else { '>' })
        {
            *files.entry(line.file.into()).or_default() +=
                &(self.spell(line, is_after, is_after && line.is_done) + "\n");
        }
        files
    }

    fn fixed(&self) -> (Ending, Files) {
        let mut after = self.files(true);
        let states = [&self.files(false), &after].map(|files| {
            files
                .iter()
                .map(|(path, text)| format!("//- {path}\n{text}"))
                .collect::<String>()
        });
        let ((report, written), _) =
            prepare(&capture(&[&states[0], &states[1]]), &options()).unwrap();
        after.extend(written.into_iter().map(|file| {
            (
                file.location.to_str().unwrap().into(),
                String::from_utf8(file.new).unwrap(),
            )
        }));
        (report.outcome, after)
    }

    fn check(&self) -> Result<(), TestCaseError> {
        let ((ending, result), (old, new)) = (self.fixed(), self.names);
        let is_aliased = result
            .values()
            .any(|text| text.contains(&format!("{new} as {old}")));
        let is_move = self.lines.iter().any(|line| line.mark == '>');
        for line in self.lines.iter().filter(|line| {
            !is_move && !line.text.contains("import") && !line.text.contains(" from ")
        }) {
            let has = |is_followed| {
                result[line.file]
                    .lines()
                    .any(|own| own == self.spell(line, true, is_followed))
            };
            let may_follow = line.is_done || !(self.is_replaced || line.mark == '!');
            let may_stay = ending == Ending::Unfinished || is_aliased || !line.text.contains('@');
            prop_assert!(
                (may_follow && has(true)) || (may_stay && has(false)),
                "{ending:?} at `{}` in {result:#?}",
                line.text
            );
        }
        if is_move {
            let can_follow = !self.is_replaced && self.lines.iter().all(|line| line.mark != '!');
            let has_followed = result
                .iter()
                .any(|(path, text)| path.starts_with("main") && text.contains("levy"));
            prop_assert_eq!(
                (has_followed, ending),
                (
                    can_follow,
                    if can_follow {
                        Ending::Finished
                    } else {
                        Ending::Unfinished
                    }
                ),
                "{:#?}",
                result
            );
        }
        Ok(())
    }

    fn check_by_running(&self, program: &[&str]) -> Result<(), TestCaseError> {
        let output = |files: Files| {
            let folder = tempfile::tempdir().unwrap();
            for (path, text) in files {
                std::fs::create_dir_all(folder.path().join(&path).parent().unwrap()).unwrap();
                std::fs::write(folder.path().join(path), text).unwrap();
            }
            let run = Command::new(program[0])
                .args(&program[1..])
                .current_dir(folder.path())
                .output()
                .unwrap();
            run.status.success().then_some(run.stdout)
        };
        let (ending, result) = self.fixed();
        println!("{ending:?}");
        if ending != Ending::Unfinished
            && !(self.is_replaced
                && result == self.files(true)
                && !self.lines.iter().any(|line| line.text.contains('@')))
        {
            let before = output(self.files(false));
            prop_assert!(
                before.is_some() && before == output(result.clone()),
                "{result:#?}"
            );
        }
        Ok(())
    }
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn fix_keeps_its_promise_in_python(project in projects("python")) { project.check()?; }

    #[test]
    fn fix_keeps_its_promise_in_javascript(project in projects("javascript")) { project.check()?; }

    #[test]
    fn fix_keeps_its_promise_in_rust(project in projects("rust")) { project.check()?; }

    #[test]
    fn fix_keeps_its_promise_in_go(project in projects("go")) { project.check()?; }

    #[test]
    #[ignore = "needs python3"]
    fn a_finished_program_prints_the_same_under_python(project in projects("python")) { project.check_by_running(&["python3", "-BS", "main.py"])?; }

    #[test]
    #[ignore = "needs node"]
    fn a_finished_program_prints_the_same_under_node(project in projects("javascript")) { project.check_by_running(&["node", "main.mjs"])?; }
}
