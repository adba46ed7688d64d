//! How each coding agent speaks: its events, and the answers that it understands.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::base::json::strings;
use crate::base::named::named_enum;

named_enum! {
    Agent {
        Claude = "claude",
        Codex = "codex",
        Gemini = "gemini",
        Cursor = "cursor",
        Copilot = "copilot",
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    Start,
    AfterEdit,
    End,
}

impl Agent {
    pub fn event_name(self, moment: Moment) -> &'static str {
        let names = match self {
            Self::Claude | Self::Codex => ["SessionStart", "PostToolUse", "Stop"],
            Self::Gemini => ["SessionStart", "AfterTool", "AfterAgent"],
            Self::Cursor => ["sessionStart", "postToolUse", "stop"],
            Self::Copilot => ["sessionStart", "postToolUse", "agentStop"],
        };
        names[moment as usize]
    }

    /// An answer that tells the agent something and lets it go on.
    pub fn advice(self, text: String) -> Value {
        match self {
            Self::Cursor => json!({ "additional_context": text }),
            Self::Copilot => json!({ "additionalContext": text }),
            Self::Claude | Self::Codex | Self::Gemini => {
                let event = self.event_name(Moment::AfterEdit);
                json!({ "hookSpecificOutput": { "hookEventName": event, "additionalContext": text } })
            }
        }
    }

    /// An answer that refuses the end of a turn.
    pub fn refusal(self, text: String) -> Value {
        match self {
            Self::Cursor => json!({ "followup_message": text }),
            Self::Gemini => json!({ "decision": "deny", "reason": text }),
            Self::Claude | Self::Codex | Self::Copilot => {
                json!({ "decision": "block", "reason": text })
            }
        }
    }
}

pub struct Event {
    pub name: Option<String>,
    pub session: Option<String>,
    /// Where the agent works. An editor may have several folders open.
    pub folders: Vec<PathBuf>,
    pub edited: Vec<PathBuf>,
    /// Whether the turn goes on only because a hook refused its end. `None` when the agent does not say.
    pub is_retry: Option<bool>,
    /// The user stopped the turn.
    pub is_aborted: bool,
}

impl Event {
    pub fn new(event: &Value, name: Option<&str>, default_folder: &Path) -> Self {
        let text = |keys: &[&str]| {
            keys.iter()
                .find_map(|key| event[*key].as_str().filter(|it| !it.is_empty()))
        };
        let mut folders: Vec<PathBuf> = strings(&event["workspace_roots"])
            .into_iter()
            .map(PathBuf::from)
            .collect();
        if folders.is_empty() {
            folders.push(text(&["cwd"]).map_or(default_folder, Path::new).into());
        }
        // Copilot may send a tool's arguments as JSON inside a string.
        let input = match &event["toolArgs"] {
            Value::Null => event["tool_input"].clone(),
            Value::String(written) => {
                serde_json::from_str(written).unwrap_or_else(|_| written.as_str().into())
            }
            arguments => arguments.clone(),
        };
        Self {
            name: name.or(text(&["hook_event_name"])).map(String::from),
            session: text(&["session_id", "conversation_id", "sessionId"]).map(String::from),
            edited: edited_files(&input)
                .into_iter()
                .map(|file| folders[0].join(file))
                .collect(),
            is_retry: event["stop_hook_active"]
                .as_bool()
                .or(event["loop_count"].as_u64().map(|count| count > 0)),
            is_aborted: event["status"] == "aborted",
            folders,
        }
    }

    /// Agents run each other's hooks, so any agent's name for a moment counts.
    pub fn moment(&self) -> Option<Moment> {
        match self.name.as_deref()?.to_lowercase().as_str() {
            "sessionstart" => Some(Moment::Start),
            "posttooluse" | "aftertool" | "afterfileedit" => Some(Moment::AfterEdit),
            "stop" | "afteragent" | "agentstop" => Some(Moment::End),
            _ => None,
        }
    }

    /// A folder of each checkout that the event is about.
    pub fn places(&self) -> Vec<&Path> {
        let near_edits = self
            .edited
            .iter()
            .filter_map(|file| file.ancestors().find(|above| above.is_dir()));
        let mut places: Vec<_> = near_edits.collect();
        if places.is_empty() {
            places.extend(self.folders.iter().map(PathBuf::as_path));
        }
        places.dedup();
        places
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
