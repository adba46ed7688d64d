//! Runs commands in a scratch repository, and prints the median run as a row of a Markdown table.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

const STAGES: [&str; 7] = [
    "capture",
    "facts",
    "resolution",
    "cycles",
    "observations",
    "duplication",
    "rendering",
];

#[derive(Default)]
pub struct Sample {
    pub wall: Duration,
    pub peak_kilobytes: i64,
    pub output: String,
    pub is_success: bool,
}

pub struct Bench {
    scratch: tempfile::TempDir,
    program: String,
    pub root: PathBuf,
    pub runs: usize,
}

impl Bench {
    pub fn new(title: &str, runs: usize) -> Self {
        println!(
            "\n## {title}\n\n| Work | wall ms | peak MB | {} | bytes | hits | misses |\n{}|",
            STAGES.join(" | "),
            "|---".repeat(13)
        );
        let scratch = tempfile::tempdir().expect("there is a temporary folder");
        let root = scratch.path().join("repository");
        std::fs::create_dir(&root).expect("the temporary folder is writable");
        Self {
            program: install(env!("CARGO_BIN_EXE_opcore"), &scratch.path().join("ours")),
            scratch,
            root,
            runs,
        }
    }

    pub fn install_baseline(&self, program: &Path) -> String {
        install(program, &self.scratch.path().join("theirs"))
    }

    pub fn cold_runs(&self) -> usize {
        self.runs.div_ceil(3)
    }

    pub fn clear_cache(&self) {
        _ = std::fs::remove_dir_all(self.scratch.path().join("cache"));
    }

    pub fn run(&self, folder: &Path, program: &str, arguments: &[&str]) -> Sample {
        self.run_with_cache("cache", folder, program, arguments)
    }

    /// Another build of opcore, which has a cache of its own.
    pub fn baseline(&self, program: &str, arguments: &[&str]) -> Sample {
        let sample = self.run_with_cache("baseline", &self.root, program, arguments);
        assert!(sample.is_success, "{program} {arguments:?} gave no answer");
        sample
    }

    fn run_with_cache(
        &self,
        cache: &str,
        folder: &Path,
        program: &str,
        arguments: &[&str],
    ) -> Sample {
        let mut command = Command::new(program);
        command
            .args(arguments)
            .current_dir(folder)
            .env("OPCORE_CACHE_DIR", self.scratch.path().join(cache));
        let started = Instant::now();
        let mut child = command
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .expect("the program is installed");
        let mut output = String::new();
        child
            .stdout
            .take()
            .expect("it is piped")
            .read_to_string(&mut output)
            .expect("the output is text");
        let (is_success, peak_kilobytes) = wait(child);
        Sample {
            wall: started.elapsed(),
            peak_kilobytes,
            output,
            is_success,
        }
    }

    pub fn git(&self, arguments: &[&str]) {
        let settings = [
            "-c",
            "user.name=bench",
            "-c",
            "user.email=bench@example.invalid",
            "-c",
            "gc.auto=0",
        ];
        assert!(
            self.run(&self.root, "git", &[&settings, arguments].concat())
                .is_success,
            "git {arguments:?} failed"
        );
    }

    pub fn opcore(&self, folder: &Path, arguments: &[&str]) -> Sample {
        let sample = self.run(folder, &self.program, arguments);
        assert!(
            sample.is_success,
            "opcore {arguments:?} gave no answer: {}",
            sample.output
        );
        sample
    }

    pub fn sense(&self, folder: &Path) -> Sample {
        self.opcore(folder, &["sense", "--json", "--timings", "--advisory"])
    }

    pub fn status(&self) -> Sample {
        self.run(
            &self.root,
            "git",
            &["--no-optional-locks", "status", "--porcelain"],
        )
    }

    pub fn row(&self, work: &str, runs: usize, run: impl FnMut() -> Sample) {
        print(work, std::iter::repeat_with(run).take(runs).collect());
    }
}

/// A file as the linker leaves it starts more slowly than a copy of it, so each build is run from a copy, as users run it.
fn install(program: impl AsRef<Path>, folder: &Path) -> String {
    let copy = folder.join(format!("opcore{}", std::env::consts::EXE_SUFFIX));
    std::fs::create_dir(folder).expect("the temporary folder is writable");
    std::fs::copy(program, &copy).expect("the program exists");
    copy.display().to_string()
}

pub fn print(work: &str, mut samples: Vec<Sample>) {
    samples.sort_by_key(|sample| sample.wall);
    let median = &samples[samples.len() / 2];
    let report: Value = serde_json::from_str(&median.output).unwrap_or_default();
    let stages = STAGES.map(|stage| {
        report["timing"][stage]
            .as_f64()
            .map_or(String::new(), |micros| format!("{:.1}", micros / 1000.0))
    });
    let counts = [
        &report["timing"]["bytesAnalysed"],
        &report["cache"]["hits"],
        &report["cache"]["misses"],
    ];
    let counts = counts.map(|count| {
        count
            .as_u64()
            .map_or(String::new(), |count| count.to_string())
    });
    let peak = if median.peak_kilobytes > 0 {
        (median.peak_kilobytes / 1024).to_string()
    } else {
        String::new()
    };
    println!(
        "| {work} | {:.1} | {peak} | {} | {} |",
        median.wall.as_secs_f64() * 1000.0,
        stages.join(" | "),
        counts.join(" | ")
    );
}

/// Whether a process succeeded, and its peak memory in kilobytes, which only `wait4` tells.
#[cfg(unix)]
fn wait(child: std::process::Child) -> (bool, i64) {
    // SAFETY: an all-zero `rusage` is valid, and both pointers outlive the call.
    let (mut status, mut usage) = (0, unsafe { std::mem::zeroed::<libc::rusage>() });
    unsafe { libc::wait4(child.id() as libc::pid_t, &mut status, 0, &mut usage) };
    (status == 0, usage.ru_maxrss)
}

#[cfg(not(unix))]
fn wait(mut child: std::process::Child) -> (bool, i64) {
    (child.wait().is_ok_and(|status| status.success()), 0)
}
