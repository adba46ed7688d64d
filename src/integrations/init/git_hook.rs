//! Adds the gate to a repository's hooks, whatever is there already.

use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::install::{Install, own_folder, quoted};
use super::{Action, Step, outside, real};
use crate::base::error::{Error, Result};
use crate::capture::Repository;

struct Hook {
    name: &'static str,
    detail: &'static str,
    /// The extension of the folder to which an earlier hook may have to move.
    aside: &'static str,
}

const HUSKY: &str = ".husky/_";

/// Git runs no pre-commit hook for a clean merge.
const HOOKS: [Hook; 2] = [
    Hook {
        name: "pre-commit",
        detail: "each commit now runs `opcore run pre-commit`",
        aside: "before-opcore",
    },
    Hook {
        name: "pre-merge-commit",
        detail: "each merge now runs `opcore run pre-commit`",
        aside: "before-opcore-merge",
    },
];

/// The lines that run the gate. A subshell keeps the change of PATH from the rest of the hook.
fn gate(install: &Install, is_private: bool) -> String {
    // An editor commits without activating the virtual environment, and a linked worktree may have none.
    let last_resort = own_folder().filter(|_| is_private);
    format!(
        "# opcore: judge what this commit introduces.\n({}) || exit $?\n",
        install.in_sh("$PWD", last_resort.as_deref(), "run pre-commit")
    )
}

pub fn plan(repository: &Repository, root: &Path, install: &Install) -> Result<Vec<Step>> {
    let folder = real(&repository.hooks_folder()?)?;
    if !folder.starts_with(root) && !folder.starts_with(repository.home()) {
        return Err(outside(
            &folder,
            "add the line `opcore run pre-commit` to the pre-commit hook there, or unset core.hooksPath here",
        ));
    }
    let mut steps = plan_all(
        &folder,
        root,
        &gate(install, folder.starts_with(repository.home())),
    )?;
    if folder.ends_with(HUSKY) && !folder.is_dir() {
        wait_for_husky(&mut steps);
    } else if folder == real(&repository.home().join("hooks"))? && root.join(".husky").is_dir() {
        // In a fresh clone Husky is not installed yet. Once it is, Git will no longer look in its own folder.
        let mut later = plan_all(
            &real(&root.join(".husky"))?.join("_"),
            root,
            &gate(install, false),
        )?;
        wait_for_husky(&mut later);
        steps.extend(later);
    }
    Ok(steps)
}

fn plan_all(folder: &Path, root: &Path, gate: &str) -> Result<Vec<Step>> {
    let mut steps = Vec::new();
    for hook in &HOOKS {
        steps.extend(plan_one(hook, folder, root, gate)?);
    }
    Ok(steps)
}

fn wait_for_husky(steps: &mut [Step]) {
    for step in steps
        .iter_mut()
        .filter(|step| !matches!(step.action, Action::MoveAside { .. }))
    {
        step.detail =
            "Husky is not active here, so this takes effect only once the packages are installed"
                .into();
    }
}

fn plan_one(kind: &Hook, folder: &Path, root: &Path, gate: &str) -> Result<Vec<Step>> {
    // Husky rewrites the hooks that Git runs; they call the user's, one folder up, with `sh`.
    let is_husky = folder.ends_with(HUSKY);
    let hook = if is_husky {
        folder.with_file_name(kind.name)
    } else {
        folder.join(kind.name)
    };
    let Ok(metadata) = hook.symlink_metadata() else {
        return Ok(vec![Step::write(
            hook,
            format!("#!/bin/sh\n{gate}"),
            true,
            kind.detail,
        )]);
    };
    let script =
        std::fs::read(real(&hook)?).map_err(|cause| Error::unreadable(hook.display(), cause))?;
    let runs_gate = |line: &[u8]| {
        !line.trim_start().starts_with(b"#")
            && (line.contains_str("opcore run pre-commit") || line.contains_str("opcore sense"))
    };
    let is_active = is_husky || is_executable(&hook);
    Ok(match with_gate(&script, gate) {
        _ if is_active && script.lines().any(runs_gate) => {
            vec![Step::keep(hook, "it already runs opcore")]
        }
        Some(extended) if is_active && metadata.is_file() => vec![Step::extend(
            hook,
            extended,
            "it now runs `opcore run pre-commit` first",
        )],
        _ if hook.parent() == Some(root) => {
            return Err(outside(
                &aside_folder(kind, root),
                "add the line `opcore run pre-commit` to the pre-commit and pre-merge-commit hooks yourself",
            ));
        }
        _ => wrap(kind, hook, gate, is_husky)?,
    })
}

/// The gate goes first, since a script may end with `exit` or `exec`. `None` for what is not a shell script.
fn with_gate(script: &[u8], gate: &str) -> Option<Vec<u8>> {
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
    Some([head, newline, gate.as_bytes(), rest].concat())
}

/// A new folder at the same depth as that of the hooks, so that relative links and paths lead where they did.
fn aside_folder(kind: &Hook, hooks: &Path) -> PathBuf {
    let mut aside = hooks.with_added_extension(kind.aside);
    while aside.symlink_metadata().is_ok() {
        aside.add_extension("again");
    }
    aside
}

/// Moves aside a hook that cannot be edited, and calls it from a new one. One that was switched off stays so.
///
/// It keeps its name, on which it may dispatch, and finds links to its neighbours beside it.
fn wrap(kind: &Hook, hook: PathBuf, gate: &str, is_husky: bool) -> Result<Vec<Step>> {
    let hooks = hook.parent().expect("a hook is in a folder");
    let aside = aside_folder(kind, hooks);
    let name_of = |path: &Path| PathBuf::from(path.file_name().unwrap_or_default());
    let mut neighbours = Vec::new();
    for entry in hooks
        .read_dir()
        .map_err(|cause| Error::unreadable(hooks.display(), cause))?
        .flatten()
    {
        let neighbour = entry.path();
        if neighbour == hook || neighbour.extension().is_some_and(|it| it == "sample") {
            continue;
        }
        // Another hook that links to this one would otherwise call the new hook for ever.
        let target = match neighbour.read_link() {
            Ok(target) if hooks.join(&target) == hook => name_of(&hook),
            _ => Path::new("..")
                .join(name_of(hooks))
                .join(name_of(&neighbour)),
        };
        neighbours.push((aside.join(name_of(&neighbour)), target));
    }

    // Whoever looks for the earlier hook looks here first.
    let pointer = Path::new("..").join(name_of(&aside)).join(name_of(&hook));
    let signpost = hook.with_added_extension(aside.extension().unwrap_or_default());
    if signpost.symlink_metadata().is_err() {
        neighbours.push((signpost, pointer));
    }

    let call = if is_husky {
        "sh -e \"$earlier\" \"$@\""
    } else {
        "[ ! -x \"$earlier\" ] || exec \"$earlier\" \"$@\""
    };
    let aside_name = name_of(&aside).display().to_string();
    let script = format!(
        "#!/bin/sh\nif [ \"${{0##*/}}\" = {} ]; then\n{gate}fi\nearlier=\"$(dirname \"$0\")\"/../{}/\"${{0##*/}}\"\n{call}\n",
        kind.name,
        quoted(&aside_name)
    );
    let moved = Step {
        verb: ("move", "moved"),
        action: Action::MoveAside {
            to: aside.join(name_of(&hook)),
            links: neighbours,
        },
        ..Step::keep(
            hook.clone(),
            &format!("it is now in the folder {aside_name}, and the new hook calls it"),
        )
    };
    Ok(vec![moved, Step::write(hook, script, true, kind.detail)])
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
