//! Where the hooks and the MCP entry look for opcore. They are often committed, so they name no path outside the repository.

use std::path::Path;

/// The folders in which npm and a virtual environment usually put commands.
const USUAL_FOLDERS: [&str; 3] = ["node_modules/.bin", ".venv/bin", ".venv/Scripts"];
const NPM_LAUNCHER: &str = "opcore/bin/opcore.cjs";
const ADVICE: &str = "opcore is not on PATH, nor in this project: install it, or add its folder (such as ~/.cargo/bin) to PATH";

#[derive(Default)]
pub struct Install {
    /// The folder, from the root, that holds the project's own `opcore`. `None` if it has none.
    folder: Option<String>,
    /// npm's command is a script, which only Node starts on every system.
    launcher: Option<String>,
}

impl Install {
    pub fn find(root: &Path) -> Self {
        let holds_opcore = |folder: &String| {
            ["opcore", "opcore.exe"]
                .iter()
                .any(|name| root.join(folder).join(name).is_file())
        };
        let folder = running_from(root)
            .into_iter()
            .chain(USUAL_FOLDERS.map(String::from))
            .find(holds_opcore);
        let launcher = folder
            .as_ref()
            .and_then(|folder| Some(format!("{}{NPM_LAUNCHER}", folder.strip_suffix(".bin")?)))
            .filter(|launcher| root.join(launcher).is_file());
        Self { folder, launcher }
    }

    pub fn is_in_project(&self) -> bool {
        self.folder.is_some()
    }

    fn folders(&self) -> impl Iterator<Item = &str> {
        let own = self.folder.as_deref();
        own.filter(|own| !USUAL_FOLDERS.contains(own))
            .into_iter()
            .chain(USUAL_FOLDERS)
    }

    /// A line for `sh`. `root` is an expression for the worktree's root, and `last_resort` a folder to try after PATH.
    pub fn in_sh(&self, root: &str, last_resort: Option<&str>, arguments: &str) -> String {
        let own = self.folders().map(|it| format!("\"$top\"/{}", quoted(it)));
        let path: Vec<_> = own
            .chain(["\"$PATH\"".to_owned()])
            .chain(last_resort.map(quoted))
            .collect();
        format!(
            "top={root}; PATH={}; command -v opcore >/dev/null || {{ echo '{ADVICE}' >&2; exit 1; }}; opcore {arguments}",
            path.join(":")
        )
    }

    pub fn in_powershell(&self, arguments: &str) -> String {
        let own: String = self
            .folders()
            .map(|it| format!("$top + '/{};' + ", it.replace('\'', "''")))
            .collect();
        format!(
            "$top = git rev-parse --show-toplevel; $env:Path = {own}$env:Path; opcore {arguments}"
        )
    }

    /// A program and its first arguments, to be started without a shell. `root` goes before each path.
    pub fn program(&self, root: &str) -> Vec<String> {
        match (&self.launcher, &self.folder) {
            (Some(launcher), _) => vec!["node".into(), format!("{root}{launcher}")],
            (None, Some(folder)) => vec![format!("{root}{folder}/opcore")],
            (None, None) => vec!["opcore".into()],
        }
    }
}

pub fn quoted(word: &str) -> String {
    shlex::try_quote(word)
        .expect("a path holds no NUL")
        .into_owned()
}

/// The folder of this program, in the form that `sh` takes on every system.
pub fn own_folder() -> Option<String> {
    let program = dunce::canonicalize(std::env::current_exe().ok()?).ok()?;
    let folder = program.parent()?.to_str()?;
    // A drive's colon would split PATH.
    (!folder.contains(':')).then(|| folder.to_owned())
}

/// The folder of commands that this program was installed into, if that is inside the worktree.
fn running_from(root: &Path) -> Option<String> {
    let program = dunce::canonicalize(std::env::current_exe().ok()?).ok()?;
    let folder = program.parent()?;
    let inside = folder.strip_prefix(root).ok()?.to_str()?.replace('\\', "/");
    match inside.split_once("node_modules/") {
        Some((above, _)) => Some(format!("{above}node_modules/.bin")),
        None => folder
            .with_file_name("pyvenv.cfg")
            .is_file()
            .then_some(inside),
    }
}
