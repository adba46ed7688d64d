//! How each coding agent speaks: its events, and the answers that it understands.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};
use strum::Display;
use strum::IntoStaticStr;
use strum::VariantArray;

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    JsonSchema,
    Display,
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Agent {
    Claude,
    Codex,
    Gemini,
    Cursor,
    Copilot,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    Start,
    AfterEdit,
    End,
}

impl Agent {
    /// The events that opcore listens to, in the order of a session.
    pub fn events(self) -> &'static [(&'static str, Moment)] {
        use Moment::{AfterEdit, End, Start};
        match self {
            Self::Claude => &[
                ("SessionStart", Start),
                ("PostToolUse", AfterEdit),
                // A shell command that fails may have edited all the same.
                ("PostToolUseFailure", AfterEdit),
                ("Stop", End),
            ],
            Self::Codex => &[
                ("SessionStart", Start),
                ("PostToolUse", AfterEdit),
                ("Stop", End),
            ],
            Self::Gemini => &[
                ("SessionStart", Start),
                ("AfterTool", AfterEdit),
                ("AfterAgent", End),
            ],
            Self::Cursor => &[
                ("sessionStart", Start),
                ("postToolUse", AfterEdit),
                ("stop", End),
            ],
            Self::Copilot => &[
                ("sessionStart", Start),
                ("postToolUse", AfterEdit),
                ("agentStop", End),
            ],
        }
    }

    /// An answer that tells the agent something and lets it go on.
    pub fn advice(self, event: &str, text: String) -> Value {
        match self {
            Self::Cursor => json!({ "additional_context": text }),
            Self::Copilot => json!({ "additionalContext": text }),
            Self::Claude | Self::Codex | Self::Gemini => {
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
