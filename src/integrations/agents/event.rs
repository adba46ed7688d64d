//! One event of any agent: when it happened, and which folders it is about.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::Moment;
use crate::base::json::strings;

pub struct Event {
    pub name: Option<String>,
    pub session: Option<String>,
    /// Where the agent was started. An editor may have several folders open.
    pub projects: Vec<PathBuf>,
    /// Where its shell is now.
    pub folder: PathBuf,
    /// The files that a tool says it edited.
    pub edited: Vec<PathBuf>,
    /// The text of a shell command.
    command: String,
    /// The turn goes on only because a hook refused its end.
    pub is_retry: bool,
    /// The user stopped the turn.
    pub is_aborted: bool,
}

impl Event {
    /// `project` is the folder that the agent's environment names, if it names one.
    pub fn new(
        event: &Value,
        name: Option<&str>,
        project: Option<PathBuf>,
        default_folder: &Path,
    ) -> Self {
        // Copilot may send a tool's arguments as JSON inside a string.
        let input = match &event["toolArgs"] {
            Value::Null => event["tool_input"].clone(),
            Value::String(written) => {
                serde_json::from_str(written).unwrap_or_else(|_| written.as_str().into())
            }
            arguments => arguments.clone(),
        };
        let mut projects: Vec<_> = strings(&event["workspace_roots"])
            .into_iter()
            .map(native)
            .collect();
        let start = first_text(event, &["cwd"])
            .map(native)
            .or(projects.first().cloned())
            .unwrap_or(default_folder.into());
        let folder = match first_text(&input, &["workdir", "working_directory", "dir_path", "cwd"])
        {
            Some(chosen) => start.join(native(chosen)),
            None => start.clone(),
        };
        if projects.is_empty() {
            projects.push(project.unwrap_or(start));
        }
        Self {
            name: name
                .or(first_text(event, &["hook_event_name"]))
                .map(String::from),
            session: first_text(event, &["session_id", "conversation_id", "sessionId"])
                .map(String::from),
            edited: edited_files(&input)
                .into_iter()
                .map(|file| folder.join(native(file)))
                .collect(),
            command: strings(&input["command"]).join(" "),
            is_retry: event["stop_hook_active"] == true || event["loop_count"].as_u64() > Some(0),
            is_aborted: event["status"] == "aborted",
            projects,
            folder,
        }
    }

    /// Agents run each other's hooks, so any agent's name for a moment counts.
    pub fn moment(&self) -> Option<Moment> {
        match self.name.as_deref()?.to_lowercase().as_str() {
            "sessionstart" => Some(Moment::Start),
            "posttooluse" | "posttoolusefailure" | "aftertool" | "afterfileedit" => {
                Some(Moment::AfterEdit)
            }
            "stop" | "afteragent" | "agentstop" => Some(Moment::End),
            _ => None,
        }
    }

    /// The shell's folder, and whatever a word of the command would name if it were a path.
    pub fn visited(&self) -> BTreeSet<PathBuf> {
        let quoted = shlex::split(&self.command).unwrap_or_default();
        let is_separator = |c: char| c.is_whitespace() || "\"'`;&|<>()=,".contains(c);
        let words = quoted
            .iter()
            .map(|word| word.trim_end_matches(';'))
            .chain(self.command.split(is_separator));
        let mut places = BTreeSet::from([self.folder.clone()]);
        for word in words.filter(|word| !word.is_empty()) {
            let in_home = ["~/", "$HOME/"]
                .iter()
                .find_map(|home| word.strip_prefix(home));
            let path = in_home
                .and_then(|rest| Some(std::env::home_dir()?.join(rest)))
                .unwrap_or(native(word));
            places.extend(
                self.projects
                    .iter()
                    .chain([&self.folder])
                    .map(|from| from.join(&path)),
            );
        }
        places
    }
}

fn first_text<'v>(object: &'v Value, keys: &[&str]) -> Option<&'v str> {
    keys.iter()
        .find_map(|key| object[*key].as_str().filter(|it| !it.is_empty()))
}

/// Cursor on Windows writes `/c:/work` for `c:/work`.
fn native(path: &str) -> PathBuf {
    match path.as_bytes() {
        [b'/', drive, b':', ..] if drive.is_ascii_alphabetic() => path[1..].into(),
        _ => path.into(),
    }
}

fn edited_files(input: &Value) -> Vec<&str> {
    let mut files: Vec<_> = ["file_path", "path", "notebook_path"]
        .iter()
        .filter_map(|key| input[*key].as_str())
        .collect();
    let patches = [input, &input["command"], &input["input"], &input["patch"]]
        .into_iter()
        .filter_map(Value::as_str);
    for line in patches.flat_map(str::lines) {
        let headings = [
            "*** Add File: ",
            "*** Update File: ",
            "*** Delete File: ",
            "*** Move to: ",
        ];
        files.extend(
            headings
                .iter()
                .find_map(|heading| line.strip_prefix(heading))
                .map(str::trim),
        );
    }
    files
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_windows_root_loses_the_slash_before_its_drive() {
        let event = serde_json::json!({ "workspace_roots": ["/c:/work/app", "/code"] });
        let event = Event::new(&event, None, None, Path::new("."));
        assert_eq!(event.projects, ["c:/work/app", "/code"].map(PathBuf::from));
    }
}
