//! The hook without `--agent`: it keeps no record, and blocks through Claude Code's exit code.

use std::path::PathBuf;

use super::{Event, Judge, REFUSAL_BYTES};
use crate::base::error::IssueCode;
use crate::capture::{Base, Target};
use crate::config::Config;
use crate::model::code::Preset;
use crate::model::language::CONFIG_FILE;
use crate::render;
use crate::report::{SenseReport, Status};

/// The report to block with, if any.
pub fn judge(event: &Event, cache_root: Option<PathBuf>) -> Option<String> {
    // The agent is already going on because of a Stop hook. Blocking again could keep it going for ever.
    if event.is_retry == Some(true) {
        return None;
    }
    let has_issue =
        |report: &SenseReport, code| report.issues.iter().any(|issue| issue.code == code);
    let (judge, report) = event
        .places()
        .into_iter()
        .chain(event.folders.iter().map(PathBuf::as_path))
        .find_map(|folder| {
            let judge = Judge {
                folder,
                cache_root: cache_root.clone(),
            };
            let report = judge.run(Base::Natural, Target::Worktree, None);
            (!has_issue(&report, IssueCode::NotARepository)).then_some((judge, report))
        })?;
    if !report.passes() {
        return Some(shortened(render::text::sense(&report).plain_text()));
    }
    if !has_issue(&report, IssueCode::PolicyChanged) {
        return None;
    }
    // Adopting the advised preset, as `opcore init` does, is no loosening.
    let committed = judge.settings_at("HEAD");
    let is_adopted = !committed.exists() && report.effective_policy.preset == Preset::Recommended;
    let earlier = judge.run(
        Base::Natural,
        Target::Worktree,
        Some(&if is_adopted {
            Config::recommended()
        } else {
            committed
        }),
    );
    let is_hidden = earlier.status == Status::Findings;
    let warning = format!(
        "the change to {CONFIG_FILE} hides these errors; mend them, or ask the user to commit it\n\n"
    );
    is_hidden.then(|| shortened(warning + &render::text::sense(&earlier).plain_text()))
}

/// Keeps the start, which has the worst findings, and the verdict at the end.
fn shortened(text: String) -> String {
    if text.len() <= REFUSAL_BYTES {
        return text;
    }
    let start = &text[..text.floor_char_boundary(REFUSAL_BYTES - 500)];
    let whole_lines = start
        .rfind("\n\n")
        .or(start.rfind('\n'))
        .map_or(start, |end| &start[..end]);
    format!(
        "{whole_lines}\n\n… run `opcore run post-edit` for the rest\n{}\n",
        text.lines().last().unwrap_or("")
    )
}
