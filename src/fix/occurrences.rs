//! Where some names stand in a file and what each leads to, in terms that are the same before and after a change.

use rustc_hash::FxHashMap;

use crate::analysis::State;
use crate::change::Change;
use crate::change::definitions::{Subject, Succession};
use crate::model::index::scopes::{Binding, BindingKind, Position, Referent, ScopeId, ScopeKind};
use crate::model::index::uses::{Marks, Use};
use crate::model::index::{Expression, Kind, Symbols};
use crate::model::view::FileId;
use crate::semantic::{Lookup, ModuleId, Semantics, Symbol, Target, Value};

/// The names in question. An old name and its new one have one mask, so that a rename alters no masked text.
pub struct Words<'a>(FxHashMap<&'a str, &'a str>);

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Lead {
    Nothing,
    Unknown,
    /// With its full name.
    Foreign(String),
    /// Each is a node of the after view and a masked name in it.
    Declared(Vec<(FileId, String)>),
    Local {
        owner: String,
        kind: BindingKind,
        /// How many functions are around it.
        depth: usize,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// A bare name that no import binds.
    Name(Marks),
    /// The place that binds such a name.
    Binder,
    Import,
    Imported,
    Member,
}

pub struct Occurrence<'a> {
    pub name: &'a str,
    pub at: Position,
    pub role: Role,
    pub lead: Lead,
    pub is_sure: bool,
}

/// One of the two states of a change.
#[derive(Clone, Copy)]
pub struct Side<'s, 'a> {
    change: &'a Change<'a>,
    state: &'a State<'a>,
    pub semantics: Semantics<'a>,
    words: &'s Words<'a>,
    /// The before view has them, and goes by the places that they lead to.
    moves: Option<&'a Succession>,
}

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '_' | '$' | '#')
}

impl<'a> Words<'a> {
    pub fn of(succession: &'a Succession) -> Self {
        let mut masks = FxHashMap::<&str, &str>::default();
        for (old, renames) in &succession.renames {
            let family = || {
                renames
                    .iter()
                    .map(|rename| rename.new.as_str())
                    .chain([old.as_str()])
            };
            let mask = family()
                .find_map(|name| masks.get(name).copied())
                .unwrap_or(old);
            masks.extend(family().map(|name| (name, mask)));
        }
        for name in succession.moves.keys() {
            masks.entry(name).or_insert(name);
        }
        Self(masks)
    }

    pub fn all(&self) -> impl Iterator<Item = &'a str> {
        self.0.keys().copied()
    }

    fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    fn masked(&self, text: &str) -> String {
        let mut masked = String::new();
        for part in text.split_inclusive(|letter| !is_in_word(letter)) {
            let word = part.trim_end_matches(|letter| !is_in_word(letter));
            masked.extend([
                self.0.get(word).copied().unwrap_or(word),
                part[word.len()..].trim(),
            ]);
        }
        masked
    }
}

impl<'s, 'a> Side<'s, 'a> {
    pub fn both(
        change: &'a Change<'a>,
        succession: &'a Succession,
        words: &'s Words<'a>,
    ) -> [Self; 2] {
        [(change.before, Some(succession)), (change.after, None)].map(|(state, moves)| Self {
            change,
            state,
            semantics: state.semantics(),
            words,
            moves,
        })
    }

    pub fn occurrences(&self, file: FileId) -> Vec<Occurrence<'a>> {
        let Some(symbols) = self.semantics.symbols(file) else {
            return Vec::new();
        };
        let mut known = FxHashMap::default();
        let mut bound = |binding: &'a Binding, at, own: Role, imported: Role| Occurrence {
            name: &binding.name,
            at,
            role: if binding.is_import() { imported } else { own },
            lead: known
                .entry(binding.at)
                .or_insert_with(|| self.of_binding(file, symbols, binding))
                .clone(),
            is_sure: true,
        };
        let is_variable = |binding: &&Binding| {
            self.words.has(&binding.name)
                && symbols.scopes[binding.scope.index()].kind != ScopeKind::Members
        };
        let binders = symbols.bindings.iter().filter(is_variable);
        // Where a use and a reference have one place, as a macro's do, the use knows more.
        let mut all = Vec::from_iter(
            symbols
                .uses()
                .iter()
                .filter_map(|used| self.of_use(file, symbols, used)),
        );
        all.extend(binders.map(|binding| bound(binding, binding.at, Role::Binder, Role::Import)));
        for reference in symbols.references.iter() {
            let role = Role::Name(reference.marks);
            let found = match &reference.referent {
                Referent::Bound(id) => Some(&symbols.bindings[id.0 as usize])
                    .filter(is_variable)
                    .map(|binding| bound(binding, reference.at, role, Role::Imported)),
                Referent::Free(name, scope) => self.words.has(name).then(|| Occurrence {
                    name,
                    at: reference.at,
                    role,
                    lead: self.of_name(
                        ModuleId {
                            file,
                            scope: *scope,
                        },
                        name,
                    ),
                    is_sure: true,
                }),
            };
            let is_sure = !reference
                .marks
                .intersects(Marks::UNSURE | Marks::MAY_DECLARE);
            all.extend(found.map(|found| Occurrence { is_sure, ..found }));
        }
        all.sort_by_key(|occurrence| occurrence.at);
        all.dedup_by_key(|occurrence| occurrence.at);
        all
    }

    /// What tells each occurrence from the others of its file, however lines were added, removed or moved around it.
    pub fn anchors(&self, file: FileId, occurrences: &[Occurrence<'_>]) -> Vec<String> {
        let text = self.state.view.read(file).unwrap_or_default();
        let lines = Vec::from_iter(text.lines());
        let anchor = |occurrence: &Occurrence<'_>| {
            let line = lines.get(occurrence.at.line as usize - 1)?;
            let (start, rest) = line.split_at_checked(occurrence.at.column as usize)?;
            let owner = self.owner(self.semantics.symbols(file)?, occurrence.at.line);
            Some([owner, self.words.masked(start), self.words.masked(rest)].join("\n"))
        };
        occurrences
            .iter()
            .map(|occurrence| anchor(occurrence).unwrap_or_default())
            .collect()
    }

    pub fn of_subject(&self, subject: Subject, name: &str) -> Lead {
        let Symbol { file, .. } = subject.symbol();
        let (symbols, definition) = self.semantics.definition(subject.symbol());
        let local = |kind: fn(BindingKind) -> bool| {
            let lines = definition.line..=definition.last_line;
            let mut bindings = symbols.bindings.iter();
            let own = bindings.find(|binding| {
                binding.name == name && kind(binding.kind) && lines.contains(&binding.at.line)
            });
            own.map_or(Lead::Unknown, |binding| {
                self.of_binding(file, symbols, binding)
            })
        };
        match subject {
            Subject::FieldOf(holder) => Lead::Declared(vec![self.member(holder, name)]),
            Subject::ParameterOf(_) => local(|kind| kind == BindingKind::Parameter),
            Subject::Definition(_)
                if definition.is_local
                    && !matches!(definition.kind, Kind::Method | Kind::Property) =>
            {
                local(|_| true)
            }
            Subject::Definition(symbol) => Lead::Declared(vec![self.declaration(symbol)]),
        }
    }

    pub fn of_name(&self, module: ModuleId, name: &str) -> Lead {
        let foreign = || {
            self.semantics
                .foreign_name_in(module, name)
                .map_or(Lead::Unknown, Lead::Foreign)
        };
        let found = match self.semantics.names.lookup_inside(module, name) {
            Lookup::Found(found) => found,
            Lookup::Absent => return Lead::Nothing,
            Lookup::Unknown(_) => return Lead::Unknown,
        };
        let place = |target: &Target| match target {
            Target::Declared(home, own) => Some(match self.semantics.declared(*home, own) {
                Some(symbol) => self.declaration(symbol),
                None => (self.node(home.file, own), self.words.masked(own)),
            }),
            Target::Module(module) => Some((self.node(module.file, ""), String::new())),
            _ => None,
        };
        let mut places = Vec::from_iter(found.targets.iter().filter_map(place));
        places.sort_unstable();
        places.dedup();
        match found.targets[0] {
            _ if !places.is_empty() => Lead::Declared(places),
            Target::External => foreign(),
            Target::Unresolved => Lead::Nothing,
            _ => Lead::Unknown,
        }
    }

    fn of_binding(&self, file: FileId, symbols: &Symbols, binding: &Binding) -> Lead {
        let scope = |id: &ScopeId| symbols.scopes[id.index()];
        if binding.is_import() || scope(&binding.scope).kind == ScopeKind::Module {
            return self.of_name(
                ModuleId {
                    file,
                    scope: binding.scope,
                },
                &binding.name,
            );
        }
        let is_its_parameter = |other: &&Binding| {
            other.kind == BindingKind::Parameter
                && other.scope == binding.scope
                && other.name == binding.name
        };
        let first = symbols
            .bindings
            .iter()
            .find(is_its_parameter)
            .unwrap_or(binding);
        let outward = std::iter::successors(Some(first.scope), |id| {
            (*id != ScopeId::FILE).then(|| scope(id).parent)
        });
        Lead::Local {
            owner: self.owner(symbols, first.at.line),
            kind: first.kind,
            depth: outward
                .filter(|id| scope(id).kind == ScopeKind::Function)
                .count(),
        }
    }

    fn of_use(&self, file: FileId, symbols: &'a Symbols, used: &Use) -> Option<Occurrence<'a>> {
        let role = match symbols.expression(used.expression) {
            Expression::Member(..) | Expression::Path(..) => Role::Member,
            Expression::Macro(_) => Role::Name(used.marks),
            _ => return None,
        };
        let name = symbols
            .last_name_of(used.expression)
            .filter(|name| self.words.has(name))?;
        let meaning = self.semantics.resolve(file, used.expression);
        let lead = match (meaning.field_of, meaning.names) {
            (Some(holder), _) => Lead::Declared(vec![self.member(holder, name)]),
            (_, Some(symbol)) => Lead::Declared(vec![self.declaration(symbol)]),
            _ if meaning.lacking.is_some() => Lead::Nothing,
            _ => Lead::Unknown,
        };
        let is_sure = meaning.is_sure
            && !matches!(meaning.value, Value::Folder(_))
            && !used.marks.contains(Marks::UNSURE);
        let at = Position {
            line: used.line,
            column: used.end.checked_sub(name.len() as u32)?,
        };
        Some(Occurrence {
            name,
            at,
            role,
            lead,
            is_sure,
        })
    }

    fn declaration(&self, symbol: Symbol) -> (FileId, String) {
        let name = symbol.name(&self.semantics);
        match symbol
            .holder(&self.semantics)
            .filter(|holder| *holder != symbol)
        {
            Some(holder) => self.member(holder, name),
            None => (self.node(symbol.file, name), self.words.masked(name)),
        }
    }

    fn member(&self, holder: Symbol, name: &str) -> (FileId, String) {
        let qualified = holder.qualified_name(&self.semantics);
        let outermost = qualified
            .split(|letter| !is_in_word(letter))
            .next()
            .unwrap_or(qualified);
        (
            self.node(holder.file, outermost),
            self.words.masked(&format!("{qualified}.{name}")),
        )
    }

    /// The node of the after view that has what a file declares under a name.
    fn node(&self, file: FileId, name: &str) -> FileId {
        let own = self.state.node_of(file);
        match self.moves.map(|succession| succession.move_of(name, file)) {
            None => own,
            Some(Some(moved)) => self.change.after.node_of(moved.new.file),
            Some(None) => self.change.new_node(own).unwrap_or(own),
        }
    }

    fn owner(&self, symbols: &Symbols, line: u32) -> String {
        let mut around = symbols
            .definitions
            .iter()
            .filter(|own| own.kind.is_node() && (own.line..=own.last_line).contains(&line));
        around.next_back().map_or_else(String::new, |own| {
            self.words.masked(symbols.text(own.qualified))
        })
    }
}
