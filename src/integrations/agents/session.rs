//! What is remembered of one agent's session, wherever its shell goes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::checkout::{Checkout, OwnCommits};
use super::judge::Gate;
use super::{Event, Moment};
use crate::capture::Repository;

const ADVICE_BYTES: usize = 2000;
/// Claude Code cuts a hook's output at 10,000 characters.
const REFUSAL_BYTES: usize = 9500;

#[derive(Default, Serialize, Deserialize)]
pub struct Session {
    /// The worktrees that the agent began in or has edited, by their roots.
    checkouts: BTreeMap<PathBuf, Checkout>,
    own_commits: OwnCommits,
    /// When the last event came. What changed on disk before then is not the work of this event's tool.
    last_heard: Option<SystemTime>,
    /// The errors for which an end was last refused.
    refused: BTreeSet<String>,
    was_last_end_refused: bool,
}

type Worktrees = BTreeMap<PathBuf, Repository>;

/// The worktrees around some paths, which need not exist.
fn worktrees<'p>(paths: impl IntoIterator<Item = &'p PathBuf>) -> Worktrees {
    let folders: BTreeSet<&Path> = paths
        .into_iter()
        .filter_map(|path| path.ancestors().find(|above| above.is_dir()))
        .collect();
    let open = |folder| {
        let repository = Repository::discover(folder).ok()?;
        Some((
            dunce::canonicalize(repository.root().ok()?).ok()?,
            repository,
        ))
    };
    folders.into_iter().filter_map(open).collect()
}

fn judges<'w>(worktrees: &'w Worktrees, cache_root: &Option<PathBuf>) -> Vec<Gate<'w>> {
    let judge = |(folder, repository): (&'w PathBuf, _)| Gate {
        repository,
        folder,
        cache_root: cache_root.clone(),
    };
    worktrees.iter().map(judge).collect()
}

impl Session {
    /// Takes note of an event, and gives what the agent is to be told.
    pub fn hear(&mut self, event: &Event, moment: Moment, cache_root: Option<PathBuf>) -> String {
        let since = self.last_heard.replace(SystemTime::now());
        let projects = worktrees(&event.projects);
        let named = match moment {
            Moment::Start => projects.clone(),
            _ if event.edited.is_empty() => {
                worktrees(event.visited().iter().chain(&event.projects))
            }
            _ => worktrees(&event.edited),
        };
        for judge in judges(&named, &cache_root) {
            if !self.checkouts.contains_key(judge.folder) {
                let checkout = match (moment, since) {
                    (Moment::Start, _) => Some(Checkout::as_found(&judge)),
                    (_, Some(since)) => Checkout::if_edited(&judge, since),
                    (_, None) => Some(Checkout::at_head(&judge)),
                };
                self.checkouts
                    .extend(checkout.map(|it| (judge.folder.into(), it)));
            }
        }

        let known = worktrees(self.checkouts.keys());
        let mut judges = judges(&known, &cache_root);
        // A branch is made in a linked worktree and merged in the project's, so that one is followed last.
        judges.sort_by_key(|judge| projects.contains_key(judge.folder));
        for judge in &judges {
            if let Some(checkout) = self.checkouts.get_mut(judge.folder) {
                checkout.follow_head(judge, &mut self.own_commits);
            }
        }
        judges.retain(|judge| {
            self.checkouts.contains_key(judge.folder)
                && (moment == Moment::End || named.contains_key(judge.folder))
        });
        let place =
            |judge: &Gate<'_>| match projects.len() == 1 && projects.contains_key(judge.folder) {
                true => String::new(),
                false => format!(" in {}", judge.folder.display()),
            };
        let (mut text, mut errors) = (String::new(), BTreeSet::new());
        for judge in &judges {
            let checkout = self
                .checkouts
                .get_mut(judge.folder)
                .expect("only known checkouts are kept");
            match moment {
                Moment::AfterEdit => {
                    text += &checkout.advice(judge, &place(judge), ADVICE_BYTES / judges.len())
                }
                Moment::End if !event.is_aborted => {
                    text += &checkout.errors(
                        judge,
                        &place(judge),
                        REFUSAL_BYTES / judges.len(),
                        &mut errors,
                    )
                }
                Moment::Start | Moment::End => {}
            }
        }
        if moment == Moment::End && !self.refuses(event, errors, since.is_some()) {
            text.clear();
        }
        text
    }

    /// An end is refused once. The record decides, since Gemini forgets that it is retrying as soon as it calls a tool.
    fn refuses(&mut self, event: &Event, errors: BTreeSet<String>, has_record: bool) -> bool {
        let has_news = !errors.is_subset(&self.refused);
        let refuses = match (event.is_retry, self.was_last_end_refused) {
            (false, false) => !errors.is_empty(),
            (false, true) => has_news,
            // Another hook keeps the agent going, unless the record of a refusal is lost.
            (true, false) => has_news && has_record,
            (true, true) => false,
        };
        self.was_last_end_refused = refuses;
        if refuses {
            self.refused = errors;
        }
        refuses
    }
}
