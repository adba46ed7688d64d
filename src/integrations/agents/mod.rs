//! Hooks for coding agents. An agent acts on whatever it is told, so it hears only what its own work caused, and once.

mod checkout;
mod dialect;
mod event;
mod judge;
mod session;

use std::path::PathBuf;

pub use dialect::{Agent, Moment};
pub use event::Event;
use serde_json::Value;

use self::session::Session;
use crate::base::error::{Error, IssueCode, Result};
use crate::cache::Note;

/// `None` when there is nothing to say.
pub fn answer(agent: Agent, event: &Event, cache_root: Option<PathBuf>) -> Result<Option<Value>> {
    let Some(name) = &event.name else {
        let (example, _) = agent.events()[0];
        let next_step = format!("pass it, as in `--event {example}`");
        return Err(Error::new(
            IssueCode::BadRequest,
            "the hook event has no name",
            next_step,
        ));
    };
    let Some(moment) = event.moment() else {
        return Ok(None);
    };
    let note = cache_root
        .as_ref()
        .zip(event.session.as_ref())
        .map(|(root, id)| Note::of_session(root, &format!("{agent} {id}")));
    // An agent may run several tools, and so several hooks, at once.
    let _turn = note.as_ref().and_then(Note::lock);
    let stored = note.as_ref().and_then(Note::read).unwrap_or_default();
    let mut session: Session = serde_json::from_slice(&stored).unwrap_or_default();
    let text = session.hear(event, moment, cache_root);
    if let (Some(note), Ok(record)) = (note, serde_json::to_vec(&session)) {
        note.write(&record);
    }
    Ok(match moment {
        _ if text.is_empty() => None,
        Moment::End => Some(agent.refusal(text)),
        _ => Some(agent.advice(name, text)),
    })
}
