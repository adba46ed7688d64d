use std::fs;
use std::process::Command;

use proptest::prelude::*;

use super::*;
use crate::analysis::fixture::{mutate, seeded};
use crate::base::error::IssueCode;

fn git(root: &Path, arguments: &str) {
    let mut command = Command::new("git");
    command
        .env_clear()
        .env("PATH", std::env::var_os("PATH").unwrap())
        .env("GIT_CONFIG_NOSYSTEM", "1")
        .current_dir(root);
    let output = command
        .args([
            "-c",
            "user.name=dev",
            "-c",
            "user.email=dev@example.invalid",
        ])
        .args(arguments.split(' '))
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
}

type Disturbance<'a> = &'a dyn Fn(&Path, usize);

/// Disturbs the repository during the first `times` runs of the work. Gives the runs made, or the error.
fn runs(target: Target, times: usize, disturb: impl Fn(&Path, usize)) -> Result<usize, IssueCode> {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path();
    fs::write(root.join("a.ts"), "9").unwrap();
    fs::write(root.join(".gitignore"), "*.log").unwrap();
    for step in ["init -q", "add -A", "commit -qm first"] {
        git(root, step);
    }
    let mut count = 0;
    let work = |_: &Capture| {
        count += 1;
        if count <= times {
            disturb(root, count);
        }
        Ok((
            count,
            super::Reliance {
                documents: vec!["notes.md".into()],
                settings: None,
            },
        ))
    };
    stable(
        &Selection {
            repository: root.into(),
            base: Base::Natural,
            target,
        },
        None,
        work,
    )
    .map_err(|error| error.code)
}

#[test]
fn a_view_that_moves_is_tried_once_more_and_then_refused() {
    let edit = |root: &Path, count: usize| fs::write(root.join("a.ts"), count.to_string()).unwrap();
    let disturbances: [(Target, Disturbance<'_>); 5] = [
        (Target::Worktree, &edit),
        (Target::Worktree, &|root, count| {
            fs::write(root.join(format!("new{count}.ts")), "").unwrap()
        }),
        (Target::Worktree, &|root, count| {
            fs::write(root.join("notes.md"), count.to_string()).unwrap()
        }),
        (Target::Worktree, &|root, _| {
            git(root, "commit -qm next --allow-empty")
        }),
        (Target::Index, &|root, count| {
            edit(root, count);
            git(root, "add -A");
        }),
    ];
    for (target, disturb) in disturbances {
        assert_eq!(
            [1, 2].map(|times| runs(target.clone(), times, disturb)),
            [Ok(2), Err(IssueCode::ViewMoved)]
        );
    }
}

#[test]
fn what_moves_no_view_causes_no_retry() {
    assert_eq!(
        runs(Target::Worktree, 2, |root, _| fs::write(
            root.join("run.log"),
            ""
        )
        .unwrap()),
        Ok(1)
    );
    assert_eq!(
        runs(Target::Worktree, 2, |root, _| fs::write(
            root.join("a.ts"),
            "9"
        )
        .unwrap()),
        Ok(1)
    );
    assert_eq!(
        runs(Target::Index, 2, |root, count| fs::write(
            root.join("a.ts"),
            count.to_string()
        )
        .unwrap()),
        Ok(1)
    );
}

const REQUEST: &str = r#"{"schemaVersion":1,"changes":[{"action":"write","path":"a/b.ts","content":"x"},{"action":"delete","path":"c.ts"}]}"#;

#[test]
fn bad_requests_name_their_fault() {
    let fault = |from: &str, to: &str| {
        Proposal::read(REQUEST.replace(from, to).as_bytes())
            .unwrap_err()
            .message
    };
    assert!(fault("c.ts", "a/b.ts").contains("twice"));
    assert!(fault("c.ts", "../c.ts").contains("../c.ts"));
    assert!(fault("\"content\"", "\"text\"").contains("text"));
    assert!(fault(":1,", ":2,").contains("schemaVersion"));
    assert!(fault(":1,", ":1,\"changes\":[],").contains("repeated"));
    assert_eq!(
        Proposal::read(std::io::repeat(b' ')).unwrap_err().code,
        IssueCode::RequestSizeLimit
    );
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn a_mutated_request_is_refused_or_holds_only_safe_paths(edits in prop::collection::vec(any::<(usize, usize, usize)>(), 1..3)) {
        let request = mutate(REQUEST.as_bytes(), &edits, &["", "\"", "..", "/", "\\\\", "\\u0000", ".git/", "[", "null"]);
        let existing = vec![("c.ts".into(), disk::nested_repository())];
        match Proposal::read(&request[..]).and_then(|proposal| proposal.apply(&existing, &mut Objects::new(None))) {
            Ok(listing) => prop_assert!(listing.iter().all(|(path, _)| !path.split('/').any(|part| matches!(part, "" | ".." | ".git")))),
            Err(error) => prop_assert_eq!(error.code, IssueCode::BadRequest),
        }
    }
}

#[test]
fn a_file_that_keeps_moving_is_named_unless_it_is_excluded() {
    let folder = tempfile::tempdir().unwrap();
    let selection = Selection {
        repository: ".".into(),
        base: Base::None,
        target: Target::Folder(folder.path().into()),
    };
    let mut writes = 0;
    let mut run = |config: &str| {
        stable(&selection, None, |_| {
            writes += 1;
            fs::write(folder.path().join("built.ts"), writes.to_string()).unwrap();
            let settings = crate::config::Config::parse(config)?.settings(&Default::default())?;
            Ok((
                (),
                super::Reliance {
                    documents: Vec::new(),
                    settings: Some(settings),
                },
            ))
        })
    };
    assert!(run("{}").unwrap_err().message.contains("`built.ts`"));
    assert!(run(r#"{"targets": {"exclude": ["built.ts"]}}"#).is_ok());
}

#[test]
fn a_lack_of_memory_is_not_called_damage() {
    let error = |cause: std::io::ErrorKind| {
        let damaged = super::repository::missing_object("a file", gix::hash::Kind::Sha1.null());
        super::repository::or_out_of_memory(damaged, &std::io::Error::from(cause)).code
    };
    assert_eq!(
        error(std::io::ErrorKind::OutOfMemory),
        IssueCode::Unreadable
    );
    assert_eq!(
        error(std::io::ErrorKind::InvalidData),
        IssueCode::MissingObject
    );
}
