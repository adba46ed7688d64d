//! Hooks for coding agents. An agent acts on whatever it is told, so it hears only what its own work caused, and once.

mod checkout;
mod dialect;
pub mod plain;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub use dialect::{Agent, Event, Moment};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use self::checkout::Checkout;
use crate::analysis::{Options, Silent};
use crate::base::error::{Error, IssueCode, Result};
use crate::cache::{Note, NoteKind};
use crate::capture::{self, Base, Repository, Selection, Target};
use crate::config::{Choices, Config, Workflow};
use crate::gate;
use crate::report::SenseReport;

const ADVICE_BYTES: usize = 2000;
/// Claude Code cuts a hook's output at 10,000 characters.
const REFUSAL_BYTES: usize = 9500;

/// What is remembered of one agent's session.
#[derive(Default, Serialize, Deserialize)]
struct Session {
    /// By the root of each worktree that it has worked in.
    checkouts: BTreeMap<PathBuf, Checkout>,
    /// The last end of a turn was refused.
    has_refused: bool,
}

/// Runs the gate in one checkout.
struct Judge<'j> {
    folder: &'j Path,
    cache_root: Option<PathBuf>,
}

impl Judge<'_> {
    fn run(&self, base: Base, target: Target, settings: Option<&Config>) -> SenseReport {
        let workflow = Some(Workflow::PostEdit.to_string());
        let choices = Choices {
            workflow,
            earlier_settings: settings.cloned(),
            ..Choices::default()
        };
        let options = Options {
            choices,
            cache_root: self.cache_root.clone(),
            progress: &Silent,
        };
        let report = gate::run(
            &Selection {
                repository: self.folder.into(),
                base,
                target,
            },
            &options,
        );
        SenseReport {
            timing: None,
            ..report
        }
    }

    /// The settings in a commit. Those that cannot be read are the defaults.
    fn settings_at(&self, commit: &str) -> Config {
        let selection = Selection {
            repository: self.folder.into(),
            base: Base::None,
            target: Target::Tree(commit.into()),
        };
        capture::stable(&selection, self.cache_root.as_deref(), |capture| {
            Ok((Config::of(&capture.after)?, capture::Reliance::default()))
        })
        .unwrap_or_default()
    }
}

/// `None` when there is nothing to say.
pub fn answer(agent: Agent, event: &Event, cache_root: Option<PathBuf>) -> Result<Option<Value>> {
    if event.name.is_none() {
        let next_step = format!("pass it, as in `--event {}`", agent.event_name(Moment::End));
        return Err(Error::new(
            IssueCode::BadRequest,
            "the hook event has no name",
            next_step,
        ));
    }
    let mut repositories: Vec<_> = event.places().into_iter().filter_map(open).collect();
    let home = event.folders.iter().find_map(|folder| open(folder));
    let Some((moment, home)) = event.moment().zip(home.or(repositories.first().cloned())) else {
        return Ok(None);
    };

    let note = match (&cache_root, &event.session) {
        (Some(root), Some(id)) => Some(Note::new(
            root,
            &home.home(),
            NoteKind::Session,
            &format!("{agent} {id}"),
        )),
        _ => None,
    };
    let stored = note.as_ref().and_then(Note::read).unwrap_or_default();
    let mut session: Session = serde_json::from_slice(&stored).unwrap_or_default();
    if moment == Moment::End {
        repositories.extend(session.checkouts.keys().filter_map(|root| open(root)));
    }
    let text = session.hear(event, moment, &home, &repositories, cache_root);
    if let (Some(note), Ok(record)) = (note, serde_json::to_vec(&session))
        && record != stored
    {
        note.write(&record);
    }
    Ok(match moment {
        _ if text.is_empty() => None,
        Moment::End => Some(agent.refusal(text)),
        _ => Some(agent.advice(text)),
    })
}

/// The repository around a folder, if it has a worktree.
fn open(folder: &Path) -> Option<Repository> {
    Repository::discover(folder)
        .ok()
        .filter(|it| it.root().is_ok())
}

impl Session {
    /// Takes note of an event in some repositories, and gives what the agent is to be told.
    fn hear(
        &mut self,
        event: &Event,
        moment: Moment,
        home: &Repository,
        repositories: &[Repository],
        cache_root: Option<PathBuf>,
    ) -> String {
        let by_root: BTreeMap<_, _> = repositories
            .iter()
            .filter_map(|it| Some((it.root().ok()?, it)))
            .collect();
        let may_refuse = !event.is_retry.unwrap_or(self.has_refused) && !event.is_aborted;
        let bytes = if moment == Moment::End {
            REFUSAL_BYTES
        } else {
            ADVICE_BYTES
        };
        let room = bytes / by_root.len().max(1);

        let mut text = String::new();
        for (root, repository) in by_root {
            let judge = Judge {
                folder: root,
                cache_root: cache_root.clone(),
            };
            let first_sight = || match moment {
                Moment::Start => Checkout::as_found(repository, &judge),
                _ => Checkout::at_head(repository, &judge),
            };
            let checkout = self
                .checkouts
                .entry(root.into())
                .or_insert_with(first_sight);
            checkout.follow_head(repository, &judge);
            let is_home = home.root().is_ok_and(|own| own == root);
            let place = if is_home {
                String::new()
            } else {
                format!(" in {}", root.display())
            };
            match moment {
                Moment::AfterEdit => text += &checkout.advice(&judge, &place, room),
                Moment::End if may_refuse => text += &checkout.errors(&judge, &place, room),
                Moment::Start | Moment::End => {}
            }
        }
        if moment == Moment::End {
            self.has_refused = !text.is_empty();
        }
        text
    }
}
