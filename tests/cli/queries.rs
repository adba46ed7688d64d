use serde_json::json;

use crate::sandbox::*;

const LINKS: &str = ".opcore-links.json";
const BED: &str = "src/garden/bed.py";

#[test]
fn a_snapshot_depends_on_content_and_mode_alone() {
    let repo = Repo::fixture("shop");
    let id = |flags: &str| repo.json(&format!("snapshot {flags}"))["id"].clone();
    let first = id("");
    assert_eq!(
        ["--staged", "--tree HEAD", "--dir ."].map(id),
        [&first; 3].map(Clone::clone)
    );
    repo.script("src/money.ts", &repo.read("src/money.ts"));
    assert_ne!(id(""), first);
}

#[test]
fn a_link_follows_its_line_until_the_line_or_the_target_changes() {
    let repo = Repo::fixture("garden");
    assert_eq!(column(&repo.json("impact weed")["unknown"], "line"), ["12"]);
    assert_eq!(
        repo.json(&format!("link {BED}:12 weed"))["added"][0]["state"],
        "applied"
    );
    validate("links", &serde_json::from_str(&repo.read(LINKS)).unwrap());
    let impact = repo.json("impact weed");
    assert_eq!(
        (
            column(&impact["affected"], "certainty"),
            &impact["completeness"]
        ),
        (vec!["asserted".into()], &json!("complete"))
    );
    assert_eq!(
        column(
            &repo.json("tests weed --confirmed-only")["tests"],
            "certainty"
        ),
        ["asserted"]
    );
    assert_eq!(repo.json("tests weed")["selection"], "all");

    let state = || {
        repo.json("path tend src/garden/soil.py")["links"][0]
            .as_object()
            .map(|link| format!("{} {}", link["line"], link["state"].as_str().unwrap()))
    };
    repo.edit(BED, "CHORES = {}", "\nCHORES = {}");
    assert_eq!(state().unwrap(), "13 applied");
    repo.edit("src/garden/chores.py", "weed", "hoe");
    assert_eq!(state().unwrap(), "13 rejected");
    repo.edit(BED, "[chore]()", "[chore]() or ''");
    assert_eq!(state().unwrap(), "12 stale");
    repo.run("link --prune");
    assert_eq!(state(), None);
}

#[test]
fn the_first_links_format_still_opens() {
    let repo = Repo::fixture("garden");
    repo.write(
        LINKS,
        std::fs::read(project_file("fixtures/links-v1.json")).unwrap(),
    );
    assert_eq!(
        column(&repo.json("link --list")["links"], "state"),
        ["applied"]
    );
    assert_eq!(
        column(
            &repo.json(&format!("link --remove {BED}:12"))["removed"],
            "target"
        ),
        ["src/garden/chores.py#weed"]
    );
}

#[test]
fn a_refused_link_writes_nothing_and_a_damaged_file_is_kept() {
    let repo = Repo::fixture("garden");
    for refused in [":1 weed", ":8 weed", ":12 absent", ": weed"] {
        assert_eq!(
            (
                repo.run(&format!("link {BED}{refused}")).code,
                repo.root.join(LINKS).exists()
            ),
            (1, false),
            "{refused}"
        );
    }
    repo.write(LINKS, "<<<<<<< ours");
    for arguments in [&format!("link {BED}:12 weed"), "link --prune", "impact"] {
        assert!(
            repo.run(arguments).err.contains(LINKS) && repo.read(LINKS) == "<<<<<<< ours",
            "{arguments}"
        );
    }
    assert_eq!(repo.verdict(""), "0 clean");
}

#[test]
fn concurrent_links_are_all_kept() {
    let repo = Repo::fixture("garden");
    repo.write(
        "jobs.py",
        (0..8)
            .map(|n| format!("def job{n}(): ...\n"))
            .collect::<String>(),
    );
    let link = |n| {
        repo.command(OPCORE)
            .args(["link", &format!("{BED}:12"), &format!("job{n}")])
            .spawn()
            .unwrap()
    };
    assert!(
        (0..8)
            .map(link)
            .collect::<Vec<_>>()
            .into_iter()
            .all(|mut child| child.wait().unwrap().success())
    );
    assert_eq!(
        column(&repo.json("link --list")["links"], "state"),
        ["applied"; 8]
    );
}

#[test]
fn tests_are_printed_for_each_runner() {
    for (name, arguments, expected) in [
        ("shop", "src/money.ts", "src/cart.test.ts\n"),
        ("garden", "moisture -0", "tests/test_bed.py\0"),
        ("relay", "store/store.go --format go", "./server\n"),
        (
            "ledger",
            "src/sum.rs --format cargo",
            "-p ledger --test balance\n-p ledger --doc\n",
        ),
    ] {
        assert_eq!(
            Repo::fixture(name).run(&format!("tests {arguments}")).out,
            expected
        );
    }
}

#[test]
fn paths_join_files_and_definitions() {
    let repo = Repo::fixture("ledger");
    assert_eq!(
        column(&repo.json("path Account.balance total")["hops"], "line"),
        ["5"]
    );
    assert_eq!(
        column(
            &repo.at("src").json("path ../tests/balance.rs ./sum.rs")["hops"],
            "to"
        ),
        ["src/account.rs", "src/sum.rs"]
    );
    assert_eq!(repo.json("path total Account")["found"], false);
    let ambiguous = repo
        .write("src/main.rs", "fn total() {}\n")
        .run("impact total");
    assert!(
        ambiguous.code == 1
            && ambiguous
                .err
                .contains("src/main.rs#total, src/sum.rs#total"),
        "{}",
        ambiguous.err
    );
}

#[test]
fn surfaces_are_opt_in() {
    let repo = Repo::fixture("shop");
    assert!(repo.run("affected").err.contains("surfaces"));
    let config = json!({"schemaVersion": 1, "surfaces": {"entries": {"cart": ["src/cart.ts"], "hello": ["src/greeting.ts"]}}});
    validate("config", &config);
    repo.write(".opcore.json", config.to_string()).commit();
    repo.edit("src/money.ts", "round(amount);", "floor(amount);");
    assert_eq!(
        ["", "--all"].map(|flag| column(
            &repo.json(&format!("affected {flag}"))["skipped"],
            "surface"
        )
        .join("")),
        ["hello", ""]
    );
    assert_eq!(repo.json("status")["file"], ".opcore.json");
}

#[test]
fn pruning_keeps_a_link_with_an_end_that_is_only_excluded() {
    for excluded in ["jobs.py", "start.py"] {
        let repo = Repo::with(&[
            ("jobs.py", "def run():\n    pass\n"),
            ("start.py", "def start(job):\n    job.run()\n"),
        ]);
        repo.run("link start.py:2 jobs.py#run");
        repo.write(
            ".opcore.json",
            json!({"targets": {"exclude": [excluded]}}).to_string(),
        );
        assert_eq!(
            column(&repo.json("link --prune")["links"], "path"),
            ["start.py"]
        );
        repo.git(&format!("rm -q {excluded}"));
        assert_eq!(repo.json("link --prune")["links"], json!([]));
    }
}
