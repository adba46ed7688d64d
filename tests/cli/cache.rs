use std::fs;

use crate::sandbox::*;

fn changed() -> Repo {
    let repo = Repo::fixture("shop");
    let body: String = (0..12)
        .map(|n| format!("  sum = mix(sum, {n}) + {n};\n"))
        .collect();
    repo.write("src/one.ts", format!("function one(sum) {{\n{body}}}\n"))
        .commit();
    repo.write(
        "src/two.ts",
        format!("import './two';\nfunction two(sum) {{\n{body}}}\n"),
    );
    repo
}

#[test]
fn a_warm_run_parses_only_what_changed() {
    let repo = changed();
    let misses = || {
        repo.json("sense --timings")["cache"]["misses"]
            .as_u64()
            .unwrap()
    };
    assert_eq!([misses(), misses()], [8, 0]);
    let timing = &repo
        .edit("src/two.ts", "two(", "three(")
        .json("sense --timings")["timing"];
    assert_eq!(timing["bytesAnalysed"], repo.read("src/two.ts").len());
}

#[test]
fn no_state_of_the_cache_changes_the_answer() {
    let repo = changed();
    let answer = |prefix: &str| repo.shell(&format!("{prefix} opcore sense --json")).out;
    let expected = repo.run("sense --json --no-cache").out;
    assert!(expected.contains("callable_body") && !repo.cache().exists());
    assert_eq!(
        [
            answer("ulimit -f 0;"),
            answer("OPCORE_CACHE_DIR=/dev/null/cache"),
            answer("OPCORE_CACHE_DIR=inside")
        ],
        [&expected; 3].map(String::clone)
    );
    let damages: [fn(Vec<u8>) -> Vec<u8>; 3] = [
        |_| Vec::new(),
        |it| it[..it.len() / 2].to_vec(),
        |it| {
            it.iter()
                .enumerate()
                .map(|(at, byte)| byte ^ u8::from(at % 97 == 96))
                .collect()
        },
    ];
    for damage in damages {
        assert_eq!(answer(""), expected);
        for file in files_below(&repo.cache()).iter() {
            fs::write(file, damage(fs::read(file).unwrap())).unwrap();
        }
        assert_eq!(answer(""), expected);
    }
    assert_eq!(
        repo.run("cache dir").out.trim(),
        repo.cache().to_str().unwrap()
    );
    assert_eq!(
        (
            repo.run("cache clean").code,
            files_below(&repo.cache()).len()
        ),
        (0, 0)
    );
}

#[test]
fn a_killed_run_leaves_a_usable_cache() {
    let repo = changed();
    for step in 0..25 {
        let mut child = repo
            .write("src/more.ts", format!("run({step});\n"))
            .command(OPCORE)
            .arg("sense")
            .spawn()
            .unwrap();
        std::thread::sleep(std::time::Duration::from_millis(step * 2));
        child.kill().and_then(|()| child.wait()).unwrap();
        assert_eq!(
            repo.run("sense --json").out,
            repo.run("sense --json --no-cache").out
        );
    }
}

#[test]
fn linked_worktrees_share_facts_but_not_verdicts() {
    let repo = Repo::with(CHAIN);
    repo.write("b.ts", "").run("sense");
    let worktree = |number: usize| {
        repo.git(&format!("worktree add -q --detach ../tree{number}"));
        repo.at(&format!("../tree{number}"))
            .write("b.ts", ["", CLOSING][number % 2])
            .clone()
    };
    let trees: Vec<_> = (0..8).map(worktree).collect();
    assert_eq!(trees[0].json("sense --timings")["cache"]["misses"], 0);
    let runs: Vec<_> = trees
        .into_iter()
        .map(|tree| std::thread::spawn(move || tree.run("sense").code))
        .collect();
    assert_eq!(
        runs.into_iter()
            .map(|run| run.join().unwrap())
            .collect::<Vec<_>>(),
        [0, 1].repeat(4)
    );
}

/// Random edits, moves and changes of manifests, in four languages, with commits on the way.
#[test]
fn no_memo_changes_an_answer() {
    const FILES: [(&str, &[&str]); 16] = [
        (
            "ant.ts",
            &[
                "import './bee';",
                "export * from './bee';",
                "export { Cow } from '@/cow';",
                "import 'dog';",
            ],
        ),
        (
            "bee.ts",
            &[
                "export type Cow = 1;",
                "export const Cow = 1; import './ant';",
                "export * from './lib/cow';",
            ],
        ),
        ("bee.js", &["import './ant';", "export const Cow = 2;"]),
        (
            "bee/index.ts",
            &["import '../ant';", "export const enum Cow { A }"],
        ),
        (
            "lib/cow.ts",
            &[
                "export { Cow } from '../ant';",
                "export type Cow = 2;",
                "import './elk';",
            ],
        ),
        (
            "lib/elk.ts",
            &[
                "import { Cow } from '../bee'; export { Cow };",
                "declare module 'dog';",
                "import './cow';",
            ],
        ),
        (
            "tsconfig.json",
            &[
                r#"{"compilerOptions": {"paths": {"@/*": ["./lib/*"], "dog": ["./lib/elk"]}}}"#,
                "{}",
            ],
        ),
        (
            "package.json",
            &[
                r#"{"dependencies": {"dog": "1"}}"#,
                r#"{"dependencies": {"fox": "1"}}"#,
            ],
        ),
        ("pkg/__init__.py", &["", "from . import hen", "hen = 1"]),
        (
            "pkg/hen.py",
            &["import main", "from pkg import hen", "egg = 1"],
        ),
        (
            "main.py",
            &[
                "from pkg import hen",
                "from pkg.hen import egg",
                "X = 'pkg.hen.egg'",
            ],
        ),
        (
            "src/lib.rs",
            &[
                "mod owl;",
                "mod owl; pub use owl::hoot;",
                "pub fn call() {}",
            ],
        ),
        ("src/owl.rs", &["pub fn hoot() {}", "use crate::call;"]),
        ("go.mod", &["module x.io/m", "module x.io/n"]),
        (
            "yak/a.go",
            &["package yak", "package yak\nimport _ \"x.io/m\""],
        ),
        ("m.go", &["package m", "package m\nimport _ \"x.io/m/yak\""]),
    ];
    let mut seed = 7u64;
    let mut below = |bound: usize| {
        seed = seed
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        (seed >> 33) as usize % bound
    };
    let repo = Repo::with(&FILES.map(|(path, texts)| (path, texts[0])));
    let mut with_findings = 0;
    for step in 0..150 {
        let (path, texts) = FILES[below(FILES.len())];
        match below(6) {
            0 => _ = std::fs::remove_file(repo.root.join(path)),
            1 => {
                _ = std::fs::rename(
                    repo.root.join(path),
                    repo.root.join(path.replace('.', "2.")),
                )
            }
            _ => _ = repo.write(path, texts[below(texts.len())]),
        }
        let mut flags = "";
        if below(2) == 0 {
            repo.commit();
            flags = "--tree HEAD --base HEAD~1";
        }
        let run = |cache: &str| {
            repo.command(OPCORE)
                .args(format!("sense --json {flags} {cache}").split_whitespace())
                .output()
        };
        let (warm, cold) = (run("").unwrap().stdout, run("--no-cache").unwrap().stdout);
        assert_eq!(
            String::from_utf8_lossy(&warm),
            String::from_utf8_lossy(&cold),
            "step {step}"
        );
        with_findings +=
            usize::from(String::from_utf8_lossy(&warm).contains("\"status\":\"findings\""));
    }
    assert!(
        with_findings > 10
            && files_below(&repo.cache())
                .iter()
                .any(|file| file.parent().unwrap().ends_with("resolutions"))
    );
}

#[test]
fn a_kept_listing_serves_any_other_commit() {
    let repo = Repo::with(&[("main.ts", "import './f3/inner/a';\n")]);
    for folder in 0..30 {
        repo.write(
            format!("f{folder}/inner/a.ts"),
            format!("export const n = {folder};\n"),
        );
    }
    repo.commit();
    repo.write("f1/inner/b.ts", "import './a';\n").commit();
    fs::remove_dir_all(repo.root.join("f3")).unwrap();
    repo.write("f3", "now a file\n")
        .write("f30/inner/a.ts", "import '../../f3/inner/a';\n")
        .commit();

    let listings = || {
        let mut files = files_below(&repo.cache());
        files.retain(|file| file.parent().unwrap().ends_with("trees"));
        files
    };
    let agrees = |views: &str| {
        let warm = repo.run(&format!("sense --json {views}")).out;
        assert_eq!(
            warm,
            repo.run(&format!("sense --json --no-cache {views}")).out
        );
        warm
    };
    agrees("--tree HEAD~1 --base HEAD~2");
    assert_eq!(listings().len(), 1);
    assert!(agrees("--tree HEAD --base HEAD~1").contains("sense.broken_import"));
    agrees("--tree HEAD~2 --base HEAD");

    fs::write(&listings()[0], "not a listing").unwrap();
    agrees("--tree HEAD --base HEAD~2");
}

#[test]
fn the_kept_work_of_a_query_follows_each_edit() {
    const SHOP: [&str; 5] = [
        "from till import Till, Safe\n\ndef make():\n    return Till()\n\ndef idle():\n    pass\n",
        "from till import Till, Safe\n\ndef make():\n    return Safe()\n\ndef idle():\n    pass\n",
        "from till import Till, Safe\n\ndef make():\n    return Safe()\n\ndef idle():\n    Till().open()\n",
        "from till import Till, Safe\n\ndef make() -> Safe:\n    return Safe()\n\ndef idle():\n    pass\n",
        "from till import Till, Safe\n\ndef idle():\n    pass\n\ndef make() -> Till:\n    return Till()\n",
    ];
    let till = "class Till:\n    def open(self):\n        pass\n\nclass Safe:\n    def open(self):\n        pass\n";
    let repo = Repo::with(&[
        ("till.py", till),
        ("shop.py", SHOP[0]),
        (
            "test_make.py",
            "from shop import make\n\ndef test_make():\n    make().open()\n",
        ),
        (
            "test_idle.py",
            "from shop import idle\n\ndef test_idle():\n    idle()\n",
        ),
    ]);
    let mut answers = std::collections::BTreeSet::new();
    for shop in SHOP.iter().chain(SHOP.iter().rev()) {
        repo.write("shop.py", shop);
        for query in [
            "impact till.py#Till.open",
            "tests --by name till.py#Till.open",
        ] {
            let warm = repo.run(&format!("{query} --json")).out;
            assert_eq!(warm, repo.run(&format!("{query} --json --no-cache")).out);
            answers.insert(warm);
        }
    }
    assert!(answers.len() > 4);
    assert!(
        files_below(&repo.cache())
            .iter()
            .any(|file| file.parent().unwrap().ends_with("work"))
    );
}

#[test]
fn a_kept_resolution_knows_which_rust_files_are_built() {
    let test = "#[test]\nfn works() {}\n";
    let repo = Repo::with(&[
        ("Cargo.toml", "[package]\nname = \"kit\"\n"),
        ("src/lib.rs", "mod kept;\n"),
        ("src/kept.rs", test),
        ("src/loose.rs", test),
    ]);
    repo.write("src/lib.rs", "")
        .write("src/loose.rs", format!("{test}fn more() {{}}\n"));
    for _ in 0..2 {
        let report = repo.json("sense --preset recommended --rule sense.lost_test");
        let findings = report["findings"].as_array().unwrap();
        let paths = Vec::from_iter(findings.iter().map(|it| it["path"].as_str().unwrap()));
        assert_eq!(paths, ["src/kept.rs"]);
    }
}
