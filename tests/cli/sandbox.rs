//! A scratch repository with a home and a cache of its own.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

use serde_json::Value;

pub const OPCORE: &str = env!("CARGO_BIN_EXE_opcore");
pub const CYCLE: &str = "sense.runtime_cycle";
pub const CHAIN: &[(&str, &str)] = &[
    ("a.ts", "import './b';\n"),
    ("b.ts", "export const b = 1;\n"),
];
pub const CLOSING: &str = "import './a';\nexport const b = 1;\n";

pub fn project_file(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

#[derive(Clone)]
pub struct Repo {
    home: Arc<tempfile::TempDir>,
    pub root: PathBuf,
}

pub struct Run {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Repo {
    pub fn unborn(init_flags: &str) -> Self {
        let home = Arc::new(tempfile::tempdir().unwrap());
        let repo = Self {
            root: home.path().join("repo"),
            home,
        };
        fs::create_dir(&repo.root).unwrap();
        repo.git(&format!("init -qb main {init_flags}"));
        repo
    }

    pub fn with(files: &[(&str, &str)]) -> Self {
        let repo = Self::unborn("");
        for (path, text) in files.iter() {
            repo.write(path, text);
        }
        repo.commit();
        repo
    }

    pub fn fixture(name: &str) -> Self {
        let repo = Self::unborn("");
        let folder = project_file("fixtures").join(name);
        for file in files_below(&folder) {
            repo.write(
                file.strip_prefix(&folder).unwrap(),
                fs::read(&file).unwrap(),
            );
        }
        repo.commit();
        repo
    }

    /// Another folder of the same sandbox.
    pub fn at(&self, relative: &str) -> Self {
        fs::create_dir_all(self.root.join(relative)).unwrap();
        Self {
            root: self.root.join(relative),
            ..self.clone()
        }
    }

    pub fn cache(&self) -> PathBuf {
        self.home.path().join("cache")
    }

    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.root.join(&path).parent().unwrap()).unwrap();
        fs::write(self.root.join(path), content).unwrap();
        self
    }

    pub fn script(&self, path: &str, text: &str) -> &Self {
        self.write(path, text);
        #[cfg(unix)]
        fs::set_permissions(
            self.root.join(path),
            std::os::unix::fs::PermissionsExt::from_mode(0o755),
        )
        .unwrap();
        self
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    pub fn edit(&self, path: &str, from: &str, to: &str) -> &Self {
        assert!(self.read(path).contains(from), "{path} has no {from}");
        self.write(path, self.read(path).replacen(from, to, 1))
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        let folders = std::env::split_paths(&std::env::var_os("PATH").unwrap()).collect::<Vec<_>>();
        let path = std::env::join_paths(
            [Path::new(OPCORE).parent().unwrap().into()]
                .into_iter()
                .chain(folders),
        )
        .unwrap();
        command
            .current_dir(&self.root)
            .env_clear()
            .env("PATH", path)
            .env("HOME", self.home.path())
            .env("OPCORE_CACHE_DIR", self.cache());
        // Windows starts no program, and finds no temporary folder, without these.
        command.envs(
            ["SYSTEMROOT", "TEMP"]
                .into_iter()
                .filter_map(|name| Some((name, std::env::var_os(name)?))),
        );
        command.env("GIT_CONFIG_NOSYSTEM", "1").env(
            "GIT_CEILING_DIRECTORIES",
            self.home.path().parent().unwrap(),
        );
        for who in ["AUTHOR", "COMMITTER"] {
            command
                .env(format!("GIT_{who}_NAME"), "dev")
                .env(format!("GIT_{who}_EMAIL"), "dev@example.invalid");
        }
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    pub fn shell(&self, script: &str) -> Run {
        finish(self.command("sh").args(["-c", script]), "")
    }

    #[track_caller]
    pub fn git(&self, arguments: &str) -> String {
        let run = finish(self.command("git").args(arguments.split_whitespace()), "");
        assert_eq!(run.code, 0, "git {arguments}: {}", run.err);
        run.out.trim().into()
    }

    pub fn commit(&self) -> String {
        self.git("add -A");
        self.git("commit -qm step --allow-empty");
        self.git("rev-parse HEAD")
    }

    pub fn run(&self, arguments: &str) -> Run {
        self.feed(arguments, "")
    }

    /// Every JSON report is checked against its published schema.
    pub fn feed(&self, arguments: &str, input: &str) -> Run {
        let run = finish(
            self.command(OPCORE).args(arguments.split_whitespace()),
            input,
        );
        assert!(
            (0..=2).contains(&run.code) && !run.err.contains("panicked"),
            "{}",
            run.err
        );
        if let Some(name) = run
            .out
            .strip_prefix("{\"schema\":\"opcore.")
            .and_then(|rest| rest.split('.').next())
        {
            validate(name, &run.json());
        }
        run
    }

    pub fn json(&self, arguments: &str) -> Value {
        self.run(&format!("{arguments} --json")).json()
    }

    /// The exit code, the status, and the codes of the findings and issues, on one line.
    pub fn verdict(&self, flags: &str) -> String {
        self.run(&format!("sense --json {flags}")).verdict()
    }

    pub fn contents(&self) -> Vec<(PathBuf, Vec<u8>)> {
        files_below(&self.root)
            .into_iter()
            .map(|file| (file.clone(), fs::read(file).unwrap()))
            .collect()
    }
}

impl Run {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("{}{}", self.out, self.err))
    }

    pub fn verdict(&self) -> String {
        let report = self.json();
        [
            vec![
                self.code.to_string(),
                report["status"].as_str().unwrap().into(),
            ],
            column(&report["findings"], "code"),
            column(&report["issues"], "code"),
        ]
        .concat()
        .join(" ")
    }
}

pub fn blocked() -> String {
    format!("1 findings {CYCLE}")
}

pub fn validate(schema: &str, value: &Value) {
    let schema = serde_json::from_slice(
        &fs::read(project_file(&format!("docs/schemas/{schema}.json"))).unwrap(),
    )
    .unwrap();
    jsonschema::validate(&schema, value).unwrap();
}

pub fn column(rows: &Value, key: &str) -> Vec<String> {
    rows.as_array()
        .unwrap()
        .iter()
        .map(|row| {
            row[key]
                .as_str()
                .map_or_else(|| row[key].to_string(), String::from)
        })
        .collect()
}

pub fn finish(command: &mut Command, input: &str) -> Run {
    let mut child = command.spawn().unwrap();
    _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    let output = child.wait_with_output().unwrap();
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Run {
        code: output.status.code().unwrap_or(-1),
        out: text(&output.stdout),
        err: text(&output.stderr),
    }
}

pub fn files_below(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder)
        .into_iter()
        .flatten()
        .map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = entries
        .flat_map(|path| {
            if path.is_dir() {
                files_below(&path)
            } else {
                vec![path]
            }
        })
        .collect();
    files.sort();
    files
}
