//! Adds opcore's hooks and its MCP server to a coding agent's settings.
//!
//! Invariant: a command is replaced only if it is, letter for letter, one that this module writes.

use std::path::Path;

use jsonc_parser::cst::{CstArray, CstInputValue, CstObject, CstStringLit};
use jsonc_parser::json;

use super::Step;
use super::install::Install;
use super::settings_file::{Comments, SettingsFile};
use crate::base::error::Result;
use crate::integrations::agents::{Agent, Moment};

/// The first run in a large repository reads every file.
const TIMEOUT_SECONDS: u32 = 120;
/// The keys under which the agents keep a hook's command.
const COMMAND_KEYS: [&str; 3] = ["command", "bash", "powershell"];

pub fn plan(root: &Path, agent: Agent, install: &Install) -> Result<Vec<Step>> {
    let (hooks, servers) = match agent {
        Agent::Claude => (".claude/settings.json", ".mcp.json"),
        Agent::Codex => (".codex/hooks.json", ".codex/config.toml"),
        Agent::Gemini => (".gemini/settings.json", ".gemini/settings.json"),
        Agent::Cursor => (".cursor/hooks.json", ".cursor/mcp.json"),
        Agent::Copilot => (".github/hooks/opcore.json", ".mcp.json"),
    };
    let comments = match agent {
        Agent::Gemini => Comments::Allowed,
        _ => Comments::Refused,
    };
    let detail =
        format!("{agent} runs `opcore hook` as it starts, after each edit, and before it stops");
    let mut first = SettingsFile::read(root, hooks)?.edit_json(comments, &detail, |settings| {
        if hooks == servers {
            add_server(settings, agent, install)?;
        }
        add_hooks(settings, agent, install)
    })?;
    first.notes.extend(how_to_trust(agent).map(String::from));
    if hooks == servers {
        return Ok(vec![first]);
    }
    let (file, detail) = (
        SettingsFile::read(root, servers)?,
        "it offers `opcore mcp --brief`",
    );
    let second = match agent {
        Agent::Codex => add_codex_server(file, install, detail),
        _ => file.edit_json(comments, detail, |it| add_server(it, agent, install)),
    };
    Ok(vec![first, second?])
}

fn how_to_trust(agent: Agent) -> Option<&'static str> {
    match agent {
        Agent::Codex => Some(
            "Codex skips these hooks until they are trusted: trust this project in Codex, then type /hooks there and trust each one",
        ),
        Agent::Copilot => Some(
            "Copilot skips these hooks until this folder is trusted: start `copilot` here once and trust it, or set GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS=true for `copilot -p`",
        ),
        Agent::Claude | Agent::Gemini | Agent::Cursor => None,
    }
}

/// The server's command and its arguments.
fn server(agent: Agent, install: &Install) -> (String, Vec<String>) {
    // Cursor alone does not start a server in the project's folder.
    let mut words = install.program(match agent {
        Agent::Cursor => "${workspaceFolder}/",
        _ => "./",
    });
    words.extend(["mcp", "--brief"].map(String::from));
    (words.remove(0), words)
}

fn add_server(settings: &CstObject, agent: Agent, install: &Install) -> Option<()> {
    let servers = settings.object_value_or_create("mcpServers")?;
    let (command, arguments) = server(agent, install);
    let own = json!({ "command": command, "args": arguments });
    let Some(earlier) = servers.get("opcore") else {
        servers.append("opcore", own);
        return Some(());
    };
    let (command, arguments) = server(agent, &Install::default());
    let on_path = serde_json::json!({ "command": command, "args": arguments });
    if install.is_in_project() && earlier.value()?.to_serde_value() == Some(on_path) {
        earlier.set_value(own);
    }
    Some(())
}

/// The table is added as text, so that the file's comments stay.
fn add_codex_server(file: SettingsFile, install: &Install, detail: &str) -> Result<Step> {
    let newline = if file.text.contains("\r\n") {
        "\r\n"
    } else {
        "\n"
    };
    let table = |install: &Install| {
        let (command, arguments) = server(Agent::Codex, install);
        let (command, arguments) = (toml::Value::from(command), toml::Value::from(arguments));
        format!(
            "[mcp_servers.opcore]{newline}command = {command}{newline}args = {arguments}{newline}"
        )
    };
    let parse = |text: &str| {
        toml::from_str::<serde_json::Value>(text).map_err(|cause| file.refuse(cause.message()))
    };
    let text = if !parse(&file.text)?["mcp_servers"]["opcore"].is_null() {
        file.text
            .replacen(&table(&Install::default()), &table(install), 1)
    } else if file.text.trim().is_empty() {
        table(install)
    } else {
        format!(
            "{}{newline}{newline}{}",
            file.text.trim_end(),
            table(install)
        )
    };
    parse(&text)?;
    Ok(file.with_text(text, detail))
}

/// The command that an agent keeps under one of the `COMMAND_KEYS`.
fn command(agent: Agent, event: &str, key: &str, install: &Install) -> String {
    const TOP: &str = "$(git rev-parse --show-toplevel)";
    let arguments = match agent {
        Agent::Copilot => format!("hook --agent {agent} --event {event}"),
        _ => format!("hook --agent {agent}"),
    };
    match (agent, key) {
        (Agent::Claude, _) => {
            install.in_sh(&format!("${{CLAUDE_PROJECT_DIR:-{TOP}}}"), None, &arguments)
        }
        (_, "bash") => install.in_sh(TOP, None, &arguments),
        (_, "powershell") => install.in_powershell(&arguments),
        // The others have one command for every system, and only the bare one suits every shell.
        _ if !install.is_in_project() => format!("opcore {arguments}"),
        _ if cfg!(windows) => install.in_powershell(&arguments),
        _ => install.in_sh(TOP, None, &arguments),
    }
}

fn entry(agent: Agent, event: &str, moment: Moment, install: &Install) -> CstInputValue {
    let under = |key| command(agent, event, key, install);
    // A shell command can move or rewrite files too.
    let (tools, hook) = match agent {
        Agent::Cursor if moment == Moment::AfterEdit => {
            return json!({ "command": under("command"), "matcher": "Write|Delete|Shell", "timeout": TIMEOUT_SECONDS });
        }
        Agent::Cursor => return json!({ "command": under("command"), "timeout": TIMEOUT_SECONDS }),
        Agent::Copilot => {
            return json!({ "type": "command", "bash": under("bash"), "powershell": under("powershell"), "timeoutSec": TIMEOUT_SECONDS });
        }
        Agent::Claude => (
            "Edit|MultiEdit|Write|Bash|PowerShell",
            json!({ "type": "command", "command": under("command") }),
        ),
        Agent::Codex => (
            "apply_patch|Edit|Write|Bash",
            json!({ "type": "command", "command": under("command") }),
        ),
        Agent::Gemini => (
            "write_file|replace|run_shell_command",
            json!({ "type": "command", "command": under("command"), "name": "opcore", "timeout": TIMEOUT_SECONDS * 1000 }),
        ),
    };
    match moment {
        Moment::AfterEdit => json!({ "matcher": tools, "hooks": [hook] }),
        _ => json!({ "hooks": [hook] }),
    }
}

/// The commands of an event's entries and of their groups, each with its key.
fn commands_in(entries: &CstArray) -> Vec<(&'static str, CstStringLit)> {
    let mut commands = Vec::new();
    for entry in entries.elements().iter().filter_map(|it| it.as_object()) {
        commands.extend(
            COMMAND_KEYS
                .into_iter()
                .filter_map(|key| Some((key, entry.get(key)?.value()?.as_string_lit()?))),
        );
        commands.extend(entry.array_value("hooks").iter().flat_map(commands_in));
    }
    commands
}

fn add_hooks(settings: &CstObject, agent: Agent, install: &Install) -> Option<()> {
    if matches!(agent, Agent::Cursor | Agent::Copilot) && settings.get("version").is_none() {
        settings.append("version", json!(1));
    }
    let hooks = settings.object_value_or_create("hooks")?;
    for (event, moment) in agent.events() {
        let entries = hooks.array_value_or_create(event)?;
        let mut runs_opcore = false;
        for (key, written) in commands_in(&entries) {
            let text = written.decoded_value().unwrap_or_default();
            runs_opcore |=
                text.contains("opcore") && text.contains(&format!(" hook --agent {agent}"));
            let own = command(agent, event, key, install);
            if text != own && text == command(agent, event, key, &Install::default()) {
                written.replace_with(own.into());
            }
        }
        if !runs_opcore {
            entries.append(entry(agent, event, *moment, install));
        }
    }
    Some(())
}
