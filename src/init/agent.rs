//! Adds opcore's hooks and its MCP server to a coding agent's settings, keeping all else that they hold.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::{Step, guarded, outside, real};
use crate::agents::{Agent, Moment};
use crate::base::error::{Error, IssueCode, Result};
use crate::base::{json, text};

/// The first run in a large repository reads every file.
const TIMEOUT_SECONDS: u32 = 120;
const CODEX_SERVER: &str =
    "[mcp_servers.opcore]\ncommand = \"opcore\"\nargs = [\"mcp\", \"--brief\"]\n";

pub fn plan(root: &Path, agent: Agent) -> Result<Vec<Step>> {
    let (hooks, servers) = match agent {
        Agent::Claude => (".claude/settings.json", ".mcp.json"),
        Agent::Codex => (".codex/hooks.json", ".codex/config.toml"),
        Agent::Gemini => (".gemini/settings.json", ".gemini/settings.json"),
        Agent::Cursor => (".cursor/hooks.json", ".cursor/mcp.json"),
        Agent::Copilot => (".github/hooks/opcore.json", ".mcp.json"),
    };
    let detail =
        format!("{agent} runs `opcore hook` as it starts, after each edit, and before it stops");
    let mut steps = vec![edit_json(root, hooks, &detail, |settings| {
        if hooks == servers {
            add_server(settings)?;
        }
        add_hooks(settings, agent)
    })?];
    let detail = "it offers `opcore mcp --brief`";
    if agent == Agent::Codex {
        steps.push(add_codex_server(root, servers, detail)?);
    } else if hooks != servers {
        steps.push(edit_json(root, servers, detail, add_server)?);
    }
    Ok(steps)
}

/// A settings file's real place, and its text if it has any.
fn read(root: &Path, name: &str) -> Result<(PathBuf, Option<String>)> {
    let location = real(&root.join(name));
    if !location.starts_with(root) {
        return Err(outside(
            &location,
            "add opcore there yourself; the manual's page on agents has the settings",
        ));
    }
    match std::fs::read(&location) {
        Ok(bytes) => Ok((
            location,
            Some(text::decode(&bytes).into_owned()).filter(|text| !text.trim().is_empty()),
        )),
        Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => Ok((location, None)),
        Err(cause) => Err(Error::unreadable(name, cause)),
    }
}

fn refuse(name: &str, cause: impl std::fmt::Display) -> Error {
    Error::new(
        IssueCode::BadConfiguration,
        format!("cannot add to {name}: {cause}"),
        "mend it and run again; nothing was written",
    )
}

/// `edit` gives `None` when the settings do not have the shape that it needs.
fn edit_json(
    root: &Path,
    name: &str,
    detail: &str,
    edit: impl Fn(&mut Value) -> Option<()>,
) -> Result<Step> {
    let (location, existing) = read(root, name)?;
    let original = existing
        .as_deref()
        .map_or(Ok(json!({})), json::parse_strict)
        .map_err(|cause| refuse(name, cause))?;
    let mut settings = original.clone();
    edit(&mut settings).ok_or_else(|| {
        refuse(
            name,
            "`hooks` is not an object of lists, or `mcpServers` is not an object",
        )
    })?;
    Ok(match existing {
        _ if settings == original => Step::keep(location, "it already runs opcore"),
        Some(_) => Step::extend(location, json::pretty(&settings), detail),
        None => Step::write(location, json::pretty(&settings), false, detail),
    })
}

fn add_server(settings: &mut Value) -> Option<()> {
    let servers = settings
        .as_object_mut()?
        .entry("mcpServers")
        .or_insert(json!({}))
        .as_object_mut()?;
    let server = servers
        .entry("opcore")
        .or_insert(json!({ "command": "opcore", "args": ["mcp"] }));
    let arguments = server.get_mut("args").and_then(Value::as_array_mut);
    if let Some(arguments) =
        arguments.filter(|it| it.contains(&"mcp".into()) && !it.contains(&"--brief".into()))
    {
        arguments.push("--brief".into());
    }
    Some(())
}

/// The table is appended as text, so that the file's comments stay.
fn add_codex_server(root: &Path, name: &str, detail: &str) -> Result<Step> {
    let (location, existing) = read(root, name)?;
    let Some(existing) = existing else {
        return Ok(Step::write(location, CODEX_SERVER, false, detail));
    };
    let parse =
        |text: &str| toml::from_str::<Value>(text).map_err(|cause| refuse(name, cause.message()));
    if !parse(&existing)?["mcp_servers"]["opcore"].is_null() {
        return Ok(Step::keep(location, "it already offers opcore"));
    }
    let extended = format!("{}\n\n{CODEX_SERVER}", existing.trim_end());
    parse(&extended)?;
    Ok(Step::extend(location, extended, detail))
}

fn entry(agent: Agent, moment: Moment) -> Value {
    let command = format!("opcore hook --agent {agent}");
    // A shell command can move or rewrite files too.
    let (tools, hook) = match agent {
        Agent::Cursor if moment == Moment::AfterEdit => {
            return json!({ "command": command, "matcher": "Write|Delete|Shell", "timeout": TIMEOUT_SECONDS });
        }
        Agent::Cursor => return json!({ "command": command, "timeout": TIMEOUT_SECONDS }),
        Agent::Copilot => {
            let command = format!("{command} --event {}", agent.event_name(moment));
            return json!({ "type": "command", "bash": command, "powershell": command, "timeoutSec": TIMEOUT_SECONDS });
        }
        Agent::Claude => (
            "Edit|MultiEdit|Write|Bash",
            json!({ "type": "command", "command": guarded(&command).join("; ") }),
        ),
        Agent::Codex => (
            "apply_patch|Edit|Write|Bash",
            json!({ "type": "command", "command": command }),
        ),
        Agent::Gemini => (
            "write_file|replace|run_shell_command",
            json!({ "type": "command", "command": command, "name": "opcore", "timeout": TIMEOUT_SECONDS * 1000 }),
        ),
    };
    match moment {
        Moment::AfterEdit => json!({ "matcher": tools, "hooks": [hook] }),
        _ => json!({ "hooks": [hook] }),
    }
}

fn runs_opcore(hook: &Value) -> bool {
    [&hook["command"], &hook["bash"]].iter().any(|command| {
        command
            .as_str()
            .is_some_and(|it| it.contains("opcore hook"))
    })
}

fn add_hooks(settings: &mut Value, agent: Agent) -> Option<()> {
    let settings = settings.as_object_mut()?;
    if matches!(agent, Agent::Cursor | Agent::Copilot) {
        settings.entry("version").or_insert(1.into());
    }
    let hooks = settings
        .entry("hooks")
        .or_insert(json!({}))
        .as_object_mut()?;
    for moment in [Moment::Start, Moment::AfterEdit, Moment::End] {
        let (entries, own) = (
            hooks
                .entry(agent.event_name(moment))
                .or_insert(json!([]))
                .as_array_mut()?,
            entry(agent, moment),
        );
        if entries.contains(&own) {
            continue;
        }
        // opcore's earlier hook goes, and its group too if that held nothing else.
        entries.retain_mut(
            |entry| match entry.get_mut("hooks").and_then(Value::as_array_mut) {
                Some(group) if group.iter().any(runs_opcore) => {
                    group.retain(|hook| !runs_opcore(hook));
                    !group.is_empty()
                }
                _ => !runs_opcore(entry),
            },
        );
        entries.push(own);
    }
    Some(())
}
