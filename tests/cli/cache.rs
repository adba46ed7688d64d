use std::fs;

use crate::sandbox::*;

fn changed() -> Repo {
    let repo = Repo::fixture("shop");
    let body: String = (0..12).map(|n| format!("  sum = mix(sum, {n}) + {n};\n")).collect();
    repo.write("src/one.ts", format!("function one(sum) {{\n{body}}}\n")).commit();
    repo.write("src/two.ts", format!("import './two';\nfunction two(sum) {{\n{body}}}\n"));
    repo
}

#[test]
fn a_warm_run_parses_only_what_changed() {
    let repo = changed();
    let misses = || repo.json("sense --timings")["cache"]["misses"].as_u64().unwrap();
    assert_eq!([misses(), misses()], [8, 0]);
    let timing = &repo.edit("src/two.ts", "two(", "three(").json("sense --timings")["timing"];
    assert_eq!(timing["bytesAnalysed"], repo.read("src/two.ts").len());
}

#[test]
fn no_state_of_the_cache_changes_the_answer() {
    let repo = changed();
    let answer = |prefix: &str| repo.shell(&format!("{prefix} opcore sense --json")).out;
    let expected = repo.run("sense --json --no-cache").out;
    assert!(expected.contains("callable_body") && !repo.cache().exists());
    assert_eq!(
        [answer("ulimit -f 0;"), answer("OPCORE_CACHE_DIR=/dev/null/cache"), answer("OPCORE_CACHE_DIR=inside")],
        [&expected; 3].map(String::clone)
    );
    let damages: [fn(Vec<u8>) -> Vec<u8>; 3] = [
        |_| Vec::new(),
        |it| it[..it.len() / 2].to_vec(),
        |it| it.iter().enumerate().map(|(at, byte)| byte ^ u8::from(at % 97 == 96)).collect(),
    ];
    for damage in damages {
        assert_eq!(answer(""), expected);
        for file in files_below(&repo.cache()).iter() {
            fs::write(file, damage(fs::read(file).unwrap())).unwrap();
        }
        assert_eq!(answer(""), expected);
    }
    assert_eq!(repo.run("cache dir").out.trim(), repo.cache().to_str().unwrap());
    assert_eq!((repo.run("cache clean").code, files_below(&repo.cache()).len()), (0, 0));
}

#[test]
fn a_killed_run_leaves_a_usable_cache() {
    let repo = changed();
    for step in 0..25 {
        let mut child =
            repo.write("src/more.ts", format!("run({step});\n")).command(OPCORE).arg("sense").spawn().unwrap();
        std::thread::sleep(std::time::Duration::from_millis(step * 2));
        child.kill().and_then(|()| child.wait()).unwrap();
        assert_eq!(repo.run("sense --json").out, repo.run("sense --json --no-cache").out);
    }
}

#[test]
fn linked_worktrees_share_facts_but_not_verdicts() {
    let repo = Repo::with(CHAIN);
    repo.write("b.ts", "").run("sense");
    let worktree = |number: usize| {
        repo.git(&format!("worktree add -q --detach ../tree{number}"));
        repo.at(&format!("../tree{number}")).write("b.ts", ["", CLOSING][number % 2]).clone()
    };
    let trees: Vec<_> = (0..8).map(worktree).collect();
    assert_eq!(trees[0].json("sense --timings")["cache"]["misses"], 0);
    let runs: Vec<_> = trees.into_iter().map(|tree| std::thread::spawn(move || tree.run("sense").code)).collect();
    assert_eq!(runs.into_iter().map(|run| run.join().unwrap()).collect::<Vec<_>>(), [0, 1].repeat(4));
}
