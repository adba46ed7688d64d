//! Adds the gate to a repository's pre-commit hook, whatever is there already.

use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::{Action, Step, guarded, outside, real};
use crate::base::error::{Error, Result};
use crate::capture::Repository;

const DETAIL: &str = "each commit now runs `opcore run pre-commit`";

fn block() -> String {
    format!(
        "# opcore: judge what this commit introduces.\n{}\n",
        guarded("opcore run pre-commit || exit $?").join("\n")
    )
}

pub fn plan(repository: &Repository, root: &Path) -> Result<Vec<Step>> {
    let mut folder = real(&repository.hooks_folder()?);
    // In a fresh clone Husky is not installed yet. Once it is, Git will no longer look in its own folder.
    if folder == real(&repository.home().join("hooks")) && root.join(".husky").is_dir() {
        folder = real(&root.join(".husky")).join("_");
    }
    if !folder.starts_with(root) && !folder.starts_with(repository.home()) {
        return Err(outside(
            &folder,
            "add the line `opcore run pre-commit` to the pre-commit hook there, or unset core.hooksPath here",
        ));
    }
    // Husky rewrites the hooks that Git runs; they call the user's, one folder up, with `sh`.
    let is_husky = folder.ends_with(".husky/_");
    let hook = if is_husky {
        folder.with_file_name("pre-commit")
    } else {
        folder.join("pre-commit")
    };
    let Ok(metadata) = hook.symlink_metadata() else {
        return Ok(vec![Step::write(
            hook,
            format!("#!/bin/sh\n{}", block()),
            true,
            DETAIL,
        )]);
    };
    let script = std::fs::read(&hook).or_else(|cause| {
        if metadata.is_symlink() {
            Ok(Vec::new())
        } else {
            Err(Error::unreadable(hook.display(), cause))
        }
    })?;
    let runs_gate = |line: &[u8]| {
        !line.trim_start().starts_with(b"#")
            && (line.contains_str("opcore run pre-commit") || line.contains_str("opcore sense"))
    };
    let is_active = is_husky || is_executable(&hook);
    Ok(match with_gate(&script) {
        _ if is_active && script.lines().any(runs_gate) => {
            vec![Step::keep(hook, "it already runs opcore")]
        }
        Some(extended) if is_active && metadata.is_file() => vec![Step::extend(
            hook,
            extended,
            "it now runs `opcore run pre-commit` first",
        )],
        _ => wrap(hook, is_husky),
    })
}

/// The gate goes first, since a script may end with `exit` or `exec`. `None` for what is not a shell script.
fn with_gate(script: &[u8]) -> Option<Vec<u8>> {
    let first = script.lines().next().unwrap_or_default();
    let is_shell = |word: &[u8]| {
        matches!(
            word.rsplit_str("/").next(),
            Some(b"sh" | b"bash" | b"dash" | b"zsh" | b"ksh" | b"ash")
        )
    };
    if script.contains(&0) || (first.starts_with(b"#!") && !first.fields().any(is_shell)) {
        return None;
    }
    // Older Husky runs the script again from this line, so the gate would run twice if it came earlier.
    let is_preamble = |line: &&[u8]| line.starts_with(b"#!") || line.contains_str("/_/husky.sh");
    let (head, rest) = script.split_at(
        script
            .lines_with_terminator()
            .take_while(is_preamble)
            .map(<[u8]>::len)
            .sum(),
    );
    let newline: &[u8] = if head.is_empty() || head.ends_with(b"\n") {
        b""
    } else {
        b"\n"
    };
    Some([head, newline, block().as_bytes(), rest].concat())
}

/// Moves aside a hook that cannot be edited, and calls it from a new one. One that was switched off stays so.
fn wrap(hook: PathBuf, is_husky: bool) -> Vec<Step> {
    let names = (1..).map(|count| {
        format!(
            "pre-commit.before-opcore{}",
            if count == 1 {
                String::new()
            } else {
                format!("-{count}")
            }
        )
    });
    let name = names
        .into_iter()
        .find(|name| hook.with_file_name(name).symlink_metadata().is_err())
        .unwrap_or_default();
    let call = if is_husky {
        "sh -e \"$earlier\" \"$@\""
    } else {
        "[ ! -x \"$earlier\" ] || exec \"$earlier\" \"$@\""
    };
    let script = format!(
        "#!/bin/sh\n{}earlier=\"$(dirname \"$0\")/{name}\"\n{call}\n",
        block()
    );
    let (detail, action) = (
        format!("it is now {name}, which the new hook calls"),
        Action::MoveTo(hook.with_file_name(&name)),
    );
    vec![
        Step {
            verb: ("move", "moved"),
            location: hook.clone(),
            detail,
            action,
        },
        Step::write(hook, script, true, DETAIL),
    ]
}

#[cfg(unix)]
fn is_executable(location: &Path) -> bool {
    std::fs::metadata(location)
        .is_ok_and(|metadata| std::os::unix::fs::MetadataExt::mode(&metadata) & 0o111 != 0)
}

#[cfg(not(unix))]
fn is_executable(_: &Path) -> bool {
    true
}
