//! Replays the loading of modules from one entry, and stops at the first name that is read before it is bound.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::State;
use crate::base::memo::Memo;
use crate::graph::walk::Search;
use crate::languages::loading::{Action, LoadStep, Loading};
use crate::model::view::FileId;
use crate::semantic::Semantics;

pub enum Ending<'a> {
    Loads,
    /// It depends on a branch, a handler or a mock.
    Unknown,
    Crashes(Crash<'a>),
}

pub struct Crash<'a> {
    /// From the entry to the file that reads too early.
    pub chain: Vec<FileId>,
    pub line: u32,
    pub name: &'a str,
    pub module: FileId,
}

/// Loads the files that can lead into one cycle. No other file can change how the cycle loads.
pub struct Replay<'a> {
    state: &'a State<'a>,
    semantics: Semantics<'a>,
    loading: &'a Loading,
    pub leading: Search,
    /// Few of the files that could be loaded are, so each is read when its turn comes.
    steps: Memo<FileId, Arc<[LoadStep<'a>]>>,
    preludes: Memo<FileId, Arc<[FileId]>>,
    members: FxHashSet<FileId>,
}

struct Frame<'a> {
    file: FileId,
    steps: Arc<[LoadStep<'a>]>,
    next_step: usize,
    is_sure: bool,
}

impl<'a> Replay<'a> {
    pub fn new(state: &'a State<'a>, loading: &'a Loading, members: &[FileId]) -> Self {
        Self {
            state,
            semantics: state.semantics(),
            loading,
            leading: state.loads().loaders_of(members),
            steps: Memo::default(),
            preludes: Memo::default(),
            members: members.iter().copied().collect(),
        }
    }

    fn steps(&self, file: FileId) -> Arc<[LoadStep<'a>]> {
        self.steps.get(&file).unwrap_or_else(|| {
            let mut own = (self.loading.steps)(&self.semantics, file, self.members.contains(&file));
            own.retain(|step| match step.action {
                Action::Read { module, .. } => self.members.contains(&module),
                Action::Load(_) | Action::MayLoad(_) => true,
            });
            self.steps.keep(file, own.into())
        })
    }

    /// The most steps that one entry can take inside the cycle. It is 0 when no member reads from another.
    pub fn cost(&self) -> usize {
        let all: Vec<_> = self.members.par_iter().map(|it| self.steps(*it)).collect();
        let steps = || all.iter().flat_map(|it| it.iter());
        let has_reads = steps().any(|step| matches!(step.action, Action::Read { .. }));
        if has_reads { steps().count() } else { 0 }
    }

    /// The next file that must run for `target` to be loaded: a package above it, or itself.
    pub fn next_for(&self, target: FileId, positions: &FxHashMap<FileId, u32>) -> Option<FileId> {
        let read = || {
            self.preludes.keep(
                target,
                (self.loading.prelude)(self.state.view, target).into(),
            )
        };
        let prelude = self.preludes.get(&target).unwrap_or_else(read);
        let mut needed = prelude.iter().copied().chain([target]);
        needed.find(|it| {
            self.leading.reaches(it.0)
                && self.state.language(*it).is_some()
                && !positions.contains_key(it)
        })
    }

    pub fn from(&self, entry: FileId) -> Ending<'a> {
        // A module that has not started has bound nothing. In Python, reading from one is another fault.
        let fails_before_start = !self.loading.starts_anywhere;
        // How far each module that has started has run.
        let mut positions: FxHashMap<FileId, u32> = FxHashMap::default();
        let mut stack: Vec<Frame<'a>> = Vec::new();
        loop {
            let Some(frame) = stack.last_mut() else {
                let Some(file) = self.next_for(entry, &positions) else {
                    return Ending::Loads;
                };
                positions.insert(file, 0);
                stack.push(Frame {
                    file,
                    steps: self.steps(file),
                    next_step: 0,
                    is_sure: true,
                });
                continue;
            };
            let Some(step) = frame.steps.get(frame.next_step).copied() else {
                positions.insert(frame.file, u32::MAX);
                stack.pop();
                continue;
            };
            positions.insert(frame.file, step.position);
            match step.action {
                Action::Load(target) | Action::MayLoad(target) => {
                    match self.next_for(target, &positions) {
                        Some(file) => {
                            let is_sure = frame.is_sure && matches!(step.action, Action::Load(_));
                            if !is_sure && self.members.contains(&file) {
                                return Ending::Unknown;
                            }
                            positions.insert(file, 0);
                            stack.push(Frame {
                                file,
                                steps: self.steps(file),
                                next_step: 0,
                                is_sure,
                            });
                        }
                        None => frame.next_step += 1,
                    }
                }
                Action::Read {
                    module,
                    name,
                    position,
                } => {
                    let is_early = match positions.get(&module) {
                        Some(reached) => {
                            *reached <= position && (position > 0 || fails_before_start)
                        }
                        None => fails_before_start,
                    };
                    if is_early {
                        let mut chain: Vec<_> = stack.iter().map(|frame| frame.file).collect();
                        if chain[0] != entry {
                            chain.insert(0, entry);
                        }
                        return Ending::Crashes(Crash {
                            chain,
                            line: step.line,
                            name,
                            module,
                        });
                    }
                    frame.next_step += 1;
                }
            }
        }
    }
}
