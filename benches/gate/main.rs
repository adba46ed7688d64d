//! Measures the release binary on generated repositories, or on a clone of a real one.
//!
//! `cargo bench --bench gate -- --help`

mod generate;
mod growth;
mod measure;
mod parse;

use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::Parser;

use self::generate::Shape;
use self::measure::{Bench, Sample};

/// The size at which every workload is run.
const FULL_SET: usize = 10_000;
const MANY_CHANGES: usize = 1000;
const COMMITS: usize = 100;

#[derive(Parser)]
struct Arguments {
    /// A repository to clone and measure, in place of the generated ones
    repository: Option<PathBuf>,
    /// The file to edit [default: one of middling size]
    #[arg(long)]
    edit: Option<PathBuf>,
    /// The sizes of the generated repositories
    #[arg(long, value_delimiter = ',', default_value = "1000,10000")]
    files: Vec<usize>,
    /// Runs for each median; cold rows take a third as many
    #[arg(long, default_value_t = 15)]
    runs: usize,
    /// Measure awkward shapes at two sizes, and nothing else
    #[arg(long)]
    growth: bool,
    /// A shell command to time in the same repository
    #[arg(long)]
    peer: Vec<String>,
    /// Another build of opcore, to time on the same commits
    #[arg(long)]
    baseline: Option<PathBuf>,
    #[arg(long, hide = true)]
    parse: Option<PathBuf>,
    /// Passed by Cargo
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() {
    let arguments = Arguments::parse();
    if let Some(list) = &arguments.parse {
        return parse::listed(list);
    }
    if arguments.growth {
        return growth::rows(arguments.runs);
    }
    if let Some(source) = &arguments.repository {
        let bench = Bench::new(&source.display().to_string(), arguments.runs);
        bench.git(&[
            "clone",
            "-q",
            &source
                .canonicalize()
                .expect("the repository exists")
                .to_string_lossy(),
            ".",
        ]);
        let edited = common_rows(&bench, arguments.edit.as_deref());
        let node = edited.to_string_lossy();
        bench.row("tests --by name of that edit", bench.runs, || {
            bench.opcore(&bench.root, &["tests", "--by", "name", "--json"])
        });
        bench.row("impact of that file", bench.runs, || {
            bench.opcore(&bench.root, &["impact", &node, "--json"])
        });
        bench.row("tests of that file", bench.runs, || {
            bench.opcore(&bench.root, &["tests", &node, "--json"])
        });
        for peer in &arguments.peer {
            bench.row(peer, bench.cold_runs(), || {
                bench.run(&bench.root, "sh", &["-c", peer])
            });
        }
        if edited.extension().is_some_and(|it| it == "ts") {
            new_file(&bench, &edited);
        }
        let baseline = arguments.baseline.map(|it| bench.install_baseline(&it));
        commits(&bench, baseline.as_deref());
        return;
    }
    for files in arguments.files {
        let shapes = [Shape::Layered, Shape::Dense, Shape::OldCycles];
        for shape in shapes
            .into_iter()
            .filter(|shape| *shape == Shape::Layered || files == FULL_SET)
        {
            let bench = generated(files, shape, arguments.runs);
            common_rows(&bench, None);
            new_import(&bench, files, shape);
            if shape == Shape::Layered && files == FULL_SET {
                many_changes(&bench, files);
                worktrees(&bench);
            }
        }
    }
}

/// A file that comes or goes can change what other files' imports mean.
fn new_file(bench: &Bench, edited: &Path) {
    bench.git(&["checkout", "-q", "."]);
    let location = bench.root.join(edited);
    let original = std::fs::read_to_string(&location).expect("the file to edit is text");
    let stem = edited.file_stem().unwrap_or_default().to_string_lossy();
    let in_turn = |run| {
        let exporter = format!("{original}\nexport const added{run} = 1;\n");
        let importer =
            format!("import {{ added{run} }} from './{stem}';\nconsole.log(added{run});\n");
        std::fs::write(&location, exporter).expect("the clone is writable");
        std::fs::write(location.with_file_name("newcomer.ts"), importer)
            .expect("the clone is writable");
        (bench.sense(&bench.root), bench.status())
    };
    let (ours, gits) = (0..bench.runs).map(in_turn).unzip();
    measure::print("warm, a new export and a file that imports it", ours);
    measure::print("git status --porcelain", gits);
}

/// Oldest first, so that each commit's own files are new to the cache, as they are in CI.
fn commits(bench: &Bench, baseline: Option<&str>) {
    let count = format!("--max-count={COMMITS}");
    let log = bench
        .run(
            &bench.root,
            "git",
            &[
                "log",
                "--first-parent",
                "--reverse",
                "--format=%H %P",
                &count,
            ],
        )
        .output;
    if let Some(program) = baseline {
        bench.baseline(program, &["sense", "--advisory"]);
    }
    let (mut samples, mut baselines) = (Vec::new(), Vec::new());
    for line in log.lines() {
        if let [commit, parent, ..] = line.split_whitespace().collect::<Vec<_>>()[..] {
            let arguments = [
                "sense",
                "--json",
                "--timings",
                "--advisory",
                "--tree",
                commit,
                "--base",
                parent,
            ];
            // The second to read a commit finds it in the processor's caches, so the two take turns to be first.
            let is_baseline_first = samples.len() % 2 == 0;
            let mut run_baseline =
                || baselines.extend(baseline.map(|it| bench.baseline(it, &arguments)));
            if is_baseline_first {
                run_baseline();
            }
            samples.push(bench.opcore(&bench.root, &arguments));
            if !is_baseline_first {
                run_baseline();
            }
        }
    }
    if !samples.is_empty() {
        measure::print(&format!("the last {} commits", samples.len()), samples);
    }
    if !baselines.is_empty() {
        measure::print("the baseline on those", baselines);
    }
}

/// Unlike an edit to a body, this makes the gate resolve twice and search for cycles.
fn new_import(bench: &Bench, files: usize, shape: Shape) {
    bench.git(&["checkout", "-q", "."]);
    let mut revision = 50;
    bench.row("warm, one new import", bench.runs, || {
        revision += 1;
        generate::write(&bench.root, files / 2, shape, revision);
        bench.sense(&bench.root)
    });
}

fn generated(files: usize, shape: Shape, runs: usize) -> Bench {
    let bench = Bench::new(&format!("{files} generated files, {shape:?}"), runs);
    for index in 0..files {
        generate::write(&bench.root, index, shape, 0);
    }
    for step in [
        &["init", "-q"][..],
        &["add", "-A"],
        &["commit", "-qm", "generated"],
        &["gc", "-q"],
    ] {
        bench.git(step);
    }
    bench
}

/// Gives the file that was edited.
fn common_rows(bench: &Bench, edit: Option<&Path>) -> PathBuf {
    let mut sources = parse::sources(bench);
    sources.sort_by_cached_key(|file| {
        (
            bench.root.join(file).metadata().map_or(0, |it| it.len()),
            file.clone(),
        )
    });
    let edited = edit.map_or_else(|| sources[sources.len() / 2].clone(), Path::to_owned);
    let original =
        std::fs::read_to_string(bench.root.join(&edited)).expect("the file to edit is text");
    // An index written in the same moment as its files vouches for none of them.
    std::thread::sleep(std::time::Duration::from_secs(2));
    bench.git(&["update-index", "--really-refresh", "--force-write-index"]);

    let mut edits = 0;
    let mut edit_afresh = || {
        edits += 1;
        let statement = match edited.extension().and_then(|it| it.to_str()) {
            Some("py") => format!("EDIT = {edits}"),
            Some("go") => format!("var edit = {edits}"),
            Some("rs") => format!("const EDIT: u32 = {edits};"),
            _ => format!("export const edit = {edits};"),
        };
        std::fs::write(
            bench.root.join(&edited),
            format!("{original}\n{statement}\n"),
        )
        .expect("the clone is writable");
    };
    // In turns, here and below, so that both medians see the same machine.
    let in_turn = |_| {
        edit_afresh();
        bench.clear_cache();
        (parse::timed(bench, &sources), bench.sense(&bench.root))
    };
    let (bare, cold) = (0..bench.cold_runs()).map(in_turn).unzip();
    measure::print("bare parse and walk", bare);
    measure::print("cold", cold);
    bench.git(&["checkout", "-q", "."]);
    bench.row("warm, no change", bench.runs, || bench.sense(&bench.root));
    let in_turn = |_| {
        edit_afresh();
        (bench.sense(&bench.root), bench.status())
    };
    let (ours, gits) = (0..bench.runs).map(in_turn).unzip();
    measure::print("warm, one fresh edit", ours);
    measure::print("git status --porcelain", gits);
    edited
}

fn many_changes(bench: &Bench, files: usize) {
    let changed: Vec<_> = (0..files).step_by(files / MANY_CHANGES).collect();
    let mut revision = 0;
    bench.row("warm, 1,000 fresh edits", bench.cold_runs(), || {
        revision += 1;
        for index in changed.iter() {
            generate::write(&bench.root, *index, Shape::Layered, revision);
        }
        bench.sense(&bench.root)
    });
    let paths: Vec<_> = changed.into_iter().map(generate::path).collect();
    bench.row("bare parse of those", bench.cold_runs(), || {
        parse::timed(bench, &paths)
    });
}

fn worktrees(bench: &Bench) {
    let trees: Vec<_> = (0..8)
        .map(|number| bench.root.with_file_name(format!("tree{number}")))
        .collect();
    for tree in trees.iter() {
        bench.git(&["worktree", "add", "-q", "--detach", &tree.to_string_lossy()]);
    }
    let mut revision = 100;
    bench.row(
        "8 worktrees at once, an edit each",
        bench.cold_runs(),
        || {
            revision += 1;
            for (index, tree) in trees.iter().enumerate() {
                generate::write(tree, 5000 + index, Shape::Layered, revision);
            }
            let started = Instant::now();
            let slowest = std::thread::scope(|scope| {
                let runs: Vec<_> = trees
                    .iter()
                    .map(|tree| scope.spawn(|| bench.sense(tree)))
                    .collect();
                runs.into_iter()
                    .map(|run| run.join().expect("a run does not panic"))
                    .max_by_key(|sample| sample.wall)
            });
            Sample {
                wall: started.elapsed(),
                ..slowest.unwrap_or_default()
            }
        },
    );
}
