//! Adds `opcore hook` to a repository's Claude Code settings, keeping all that they hold.

use std::path::Path;

use serde_json::{Value, json};

use super::{Step, guarded, outside, real};
use crate::base::error::{Error, IssueCode, Result};
use crate::base::{json, text};

const SETTINGS: &str = ".claude/settings.json";
const EVENTS: [(&str, Option<&str>); 2] = [("PostToolUse", Some("Edit|MultiEdit|Write")), ("Stop", None)];

pub fn plan(root: &Path) -> Result<Step> {
    let location = real(&root.join(SETTINGS));
    if !location.starts_with(root) {
        return Err(outside(&location, "add a PostToolUse hook with the command `opcore hook` there yourself"));
    }
    let refuse = |cause: String| {
        Error::new(
            IssueCode::BadConfiguration,
            format!("cannot add to {SETTINGS}: {cause}"),
            "mend it and run again; nothing was written",
        )
    };
    let existing = match std::fs::read(&location) {
        Ok(bytes) => Some(text::decode(&bytes).into_owned()).filter(|text| !text.trim().is_empty()),
        Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => None,
        Err(cause) => return Err(Error::unreadable(SETTINGS, cause)),
    };
    let original =
        existing.as_deref().map_or(Ok(json!({})), json::parse_strict).map_err(|cause| refuse(cause.to_string()))?;
    let settings = with_hooks(original.clone()).ok_or_else(|| refuse("`hooks` is not an object of lists".into()))?;
    let detail = "Claude Code now runs `opcore hook` after each edit and before it stops";
    Ok(match existing {
        _ if settings == original => Step::keep(location, "it already runs `opcore hook`"),
        Some(_) => Step::extend(location, json::pretty(&settings), detail),
        None => Step::write(location, json::pretty(&settings), false, detail),
    })
}

fn with_hooks(mut settings: Value) -> Option<Value> {
    let hooks = settings.as_object_mut()?.entry("hooks").or_insert(json!({})).as_object_mut()?;
    for (event, matcher) in EVENTS {
        let groups = hooks.entry(event).or_insert(json!([])).as_array_mut()?;
        let mut commands =
            groups.iter().flat_map(|group| json::items(&group["hooks"])).filter_map(|hook| hook["command"].as_str());
        if !commands.any(|command| command.contains("opcore hook")) {
            let mut group = matcher.map_or(json!({}), |matcher| json!({ "matcher": matcher }));
            group["hooks"] = json!([{ "type": "command", "command": guarded("opcore hook").join("; ") }]);
            groups.push(group);
        }
    }
    Some(settings)
}
