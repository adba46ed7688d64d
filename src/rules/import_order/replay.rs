//! Replays the loading of modules from one entry, and stops at the first name that is read before it is bound.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::State;
use crate::graph::walk::Search;
use crate::languages::loading::{Action, LoadStep, Loading};
use crate::model::view::FileId;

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

/// The steps of every file that can lead into one cycle. No other file can change how the cycle loads.
pub struct Replay<'a> {
    steps: FxHashMap<FileId, Vec<LoadStep<'a>>>,
    preludes: FxHashMap<FileId, Vec<FileId>>,
    members: FxHashSet<FileId>,
    /// A module that has not started has bound nothing. In Python, reading from one is another fault.
    fails_before_start: bool,
}

struct Frame {
    file: FileId,
    next_step: usize,
    is_sure: bool,
}

impl<'a> Replay<'a> {
    pub fn new(state: &'a State<'a>, loading: &Loading, members: &[FileId]) -> Self {
        let (graph, definitions) = (state.loads(), state.definitions());
        let importers = |node| {
            graph
                .edges_into(FileId(node))
                .filter(|it| graph.is_runtime(it.from, it.to))
                .map(|it| it.from.0)
        };
        let leading = Search::new(members.iter().map(|member| member.0), importers);
        let members: FxHashSet<_> = members.iter().copied().collect();

        let (mut steps, mut preludes) = (FxHashMap::default(), FxHashMap::default());
        for file in leading
            .order
            .iter()
            .map(|node| FileId(*node))
            .filter(|file| state.language(*file).is_some())
        {
            let mut own = (loading.steps)(&definitions, file, members.contains(&file));
            own.retain(|step| !matches!(step.action, Action::Read { module, .. } if !members.contains(&module)));
            for step in &own {
                if let Action::Load(target) | Action::MayLoad(target) = step.action {
                    preludes
                        .entry(target)
                        .or_insert_with(|| (loading.prelude)(state.view, target));
                }
            }
            preludes
                .entry(file)
                .or_insert_with(|| (loading.prelude)(state.view, file));
            steps.insert(file, own);
        }
        Self {
            steps,
            preludes,
            members,
            fails_before_start: !loading.starts_anywhere,
        }
    }

    pub fn files(&self) -> impl Iterator<Item = FileId> {
        self.steps.keys().copied()
    }

    /// The most steps that one entry can take inside the cycle. It is 0 when no member reads from another.
    pub fn cost(&self) -> usize {
        let steps = || {
            self.members
                .iter()
                .filter_map(|it| self.steps.get(it))
                .flatten()
        };
        if steps().any(|step| matches!(step.action, Action::Read { .. })) {
            steps().count()
        } else {
            0
        }
    }

    /// The next file that must run for `target` to be loaded: a package above it, or itself.
    fn next_for(&self, target: FileId, positions: &FxHashMap<FileId, u32>) -> Option<FileId> {
        let needed = self
            .preludes
            .get(&target)
            .into_iter()
            .flatten()
            .chain([&target]);
        needed
            .copied()
            .find(|file| self.steps.contains_key(file) && !positions.contains_key(file))
    }

    pub fn from(&self, entry: FileId) -> Ending<'a> {
        // How far each module that has started has run.
        let mut positions: FxHashMap<FileId, u32> = FxHashMap::default();
        let mut stack: Vec<Frame> = Vec::new();
        loop {
            let Some(frame) = stack.last_mut() else {
                let Some(file) = self.next_for(entry, &positions) else {
                    return Ending::Loads;
                };
                positions.insert(file, 0);
                stack.push(Frame {
                    file,
                    next_step: 0,
                    is_sure: true,
                });
                continue;
            };
            let Some(step) = self.steps[&frame.file].get(frame.next_step) else {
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
                            *reached <= position && (position > 0 || self.fails_before_start)
                        }
                        None => self.fails_before_start,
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
