//! What one file's code can make run.

use super::{Edges, Layout};
use crate::base::path;
use crate::graph::calls::NodeId;
use crate::languages::runtime::{Opens, Reflection};
use rustc_hash::FxHashSet;

use crate::languages::testing::Testing;
use crate::model::index::uses::{Marks, Use};
use crate::model::index::{DefinitionId, Expression, ExpressionId, Kind, Symbols};
use crate::model::view::FileId;
use crate::selection::strings::Named;
use crate::semantic::References;
use crate::semantic::Symbol;
use crate::semantic::Value;

pub struct Reader<'r, 'a> {
    pub layout: &'r Layout<'r, 'a>,
    pub file: FileId,
    pub symbols: &'a Symbols,
    pub testing: &'static Testing,
    pub references: References<'a>,
    pub edges: Edges,
    /// For each definition, whether its written types are read as the program runs.
    pub has_live_types: Vec<bool>,
    reflection: Reflection,
    pub routed: FxHashSet<ExpressionId>,
}

pub fn read<'a>(layout: &Layout<'_, 'a>, file: FileId, named: &[(u32, Named)]) -> Edges {
    let Some((symbols, testing)) = layout.nodes.symbols(file).zip(layout.testing(file)) else {
        return Edges::default();
    };
    let references = References::of(&layout.nodes.semantics, file, symbols);
    let reflection = testing.runtime.reflection(symbols);
    let mut reader = Reader {
        layout,
        file,
        symbols,
        testing,
        references,
        edges: Edges::default(),
        has_live_types: Vec::new(),
        routed: testing
            .runtime
            .routed(&layout.nodes.semantics, file, symbols),
        reflection,
    };
    reader.add_definitions();
    reader.add_imports();
    for used in symbols.uses() {
        reader.add_use(used);
    }
    for (index, target) in named {
        let to = match *target {
            Named::Loaded(file) => file.0,
            Named::Started(file) => layout.started(file),
            Named::Definition(symbol) => layout.nodes.node(symbol),
            Named::OnRequest(file) => {
                reader.add(layout.request(), layout.started(file));
                continue;
            }
        };
        reader.add(reader.runner_of(&symbols.uses()[*index as usize]), to);
    }
    reader.edges.plain.sort_unstable();
    reader.edges.plain.dedup();
    reader.edges
}

impl<'a> Reader<'_, 'a> {
    pub fn add(&mut self, from: NodeId, to: NodeId) {
        self.edges.plain.push((from, to));
    }

    pub fn node(&self, id: DefinitionId) -> NodeId {
        self.layout.nodes.node(Symbol {
            file: self.file,
            id,
        })
    }

    /// The node whose running runs a use.
    fn runner_of(&self, used: &Use) -> NodeId {
        let is_loading = used.marks.contains(Marks::IN_LOAD_CALL)
            || (used.marks.contains(Marks::IN_DECORATOR) && !used.marks.contains(Marks::DEFERRED));
        match used.owner {
            _ if used.marks.contains(Marks::IN_MAIN) => self.layout.started(self.file),
            Some(owner) if !is_loading => self.node(owner),
            _ if self.routed.contains(&used.expression) => self.layout.request(),
            _ => self.file.0,
        }
    }

    /// Whether a written type can be read as the program runs.
    fn is_live_type(&self, used: &Use) -> bool {
        let is_unbound = || match self.symbols.expression(used.expression) {
            Expression::Name(name, _) => self
                .layout
                .is_imported_for_types(self.file, self.symbols.text(name)),
            _ => false,
        };
        used.owner
            .is_some_and(|owner| self.has_live_types[owner as usize])
            && !is_unbound()
    }

    fn add_use(&mut self, used: &Use) {
        if used.marks.contains(Marks::IN_EXPORT_LIST)
            || (used.marks.contains(Marks::IN_TYPE) && !self.is_live_type(used))
        {
            return;
        }
        let (from, layout) = (self.runner_of(used), self.layout);
        self.add_targets(from, used);
        let meaning = self.references.get(used.expression).clone();
        if self.testing.runtime.sends_requests(
            &layout.nodes.semantics,
            self.file,
            used,
            meaning.value,
        ) {
            self.add(from, layout.request());
        }
        if !used.marks.contains(Marks::RECEIVER) {
            self.add_whole_module(from, meaning.value);
        }
        match self.symbols.expression(used.expression) {
            Expression::Text(text) => self.add_string(from, used, self.symbols.text(text)),
            Expression::Member(base, name, _) => {
                self.add_member(from, used.expression, base, self.symbols.text(name))
            }
            Expression::Name(name, _) if meaning.names.is_none() => {
                self.add_free_name(from, used, self.symbols.text(name))
            }
            Expression::Path(..) => {
                let name = self.symbols.last_name_of(used.expression).unwrap_or("");
                let is_unsure = meaning.names.is_none() && meaning.value != Value::External;
                if let Some(word) = layout.words.number(name) {
                    let is_spelled = is_unsure
                        || (meaning.names.is_none() && used.marks.contains(Marks::UNSURE));
                    self.add(
                        from,
                        if is_spelled {
                            layout.spelled(word)
                        } else {
                            layout.member(word)
                        },
                    );
                }
            }
            Expression::Index(base) if used.call.is_some() => self.add_whole_object(from, base),
            _ => {}
        }
        if let Some(call) = &used.call {
            self.add_call(from, used, call);
        }
    }

    fn add_targets(&mut self, from: NodeId, used: &Use) {
        let (nodes, meaning) = (self.layout.nodes, self.references.get(used.expression));
        // Reading a field does not run the method that first assigns it.
        let declarer =
            meaning
                .names
                .filter(|holder| match self.symbols.expression(used.expression) {
                    Expression::Member(base, name, _) => {
                        matches!(self.references.get(base).value, Value::Instance(_))
                            && holder.name(&nodes.semantics) != self.symbols.text(name)
                            && meaning.value.definition() != Some(*holder)
                    }
                    _ => false,
                });
        for target in self
            .references
            .get(used.expression)
            .named()
            .filter(|target| Some(*target) != declarer)
        {
            let (node, kind) = (nodes.node(target), target.kind(&nodes.semantics));
            if kind != Kind::Class || !used.marks.contains(Marks::INSPECTED) {
                self.edges.plain.push((from, node));
            }
            if kind == Kind::Constant && self.reflection != Reflection::Never {
                self.edges.plain.push((from, self.layout.whole(node)));
            }
        }
    }

    /// A string may be the name of a member. One in a table is, only for code that reflects and uses the table.
    fn add_string(&mut self, from: NodeId, used: &Use, text: &str) {
        let is_in_table = |owner: &DefinitionId| {
            self.symbols.definition(*owner).kind == Kind::Constant
                && !used.marks.contains(Marks::IN_LOAD_CALL)
        };
        let table = used
            .owner
            .filter(is_in_table)
            .filter(|_| self.reflection == Reflection::Never);
        // A dotted string is mostly a key or a path, whose end alone may be a member.
        let is_chain = used.marks.contains(Marks::UNSURE) || self.reflection == Reflection::ByChain;
        let text = if is_chain {
            text
        } else {
            text.rsplit(['.', ':']).next().unwrap_or(text)
        };
        for word in self.layout.words.in_string(text) {
            match table {
                Some(table) => self.edges.listed.push((
                    self.layout.whole(self.node(table)),
                    self.layout.spelled(word),
                )),
                None => self.add(from, self.layout.spelled(word)),
            }
        }
    }

    fn add_member(&mut self, from: NodeId, whole: ExpressionId, base: ExpressionId, name: &str) {
        let holder = self.references.get(base).value;
        let is_found =
            matches!(holder, Value::Module(_)) && self.references.get(whole).names.is_some();
        if !is_found && !self.is_exact(whole, base, name) {
            self.ask(from, Some(holder), name);
        }
    }

    /// Adds what a name may come to that leads to no one definition. A bare name has no holder.
    fn ask(&mut self, from: NodeId, holder: Option<Value>, name: &str) {
        let layout = self.layout;
        let module = if let Some(Value::Module(module)) = holder {
            module.file
        } else {
            self.file
        };
        let opened =
            self.testing
                .runtime
                .opened_by(&layout.nodes.semantics, self.file, holder, name);
        match opened {
            Opens::Module => self.add(from, layout.whole(module.0)),
            Opens::Folder => self.add_folder(from, path::parent(layout.ground.path(module))),
            Opens::AnyModule => self.add(from, layout.dynamic_import()),
            Opens::Subclasses => self.add(from, layout.subclasses()),
            Opens::Word | Opens::Nothing => {}
        }
        if let Some(word) = layout.words.number(name) {
            self.add(
                from,
                if opened == Opens::Word {
                    layout.spelled(word)
                } else {
                    layout.member(word)
                },
            );
        }
    }

    /// Whether `base.name` cannot turn out to be a member of another type: the base is a literal, a class, or an
    /// object that was made on the spot. A written type does not count, since a subtype or a fake may stand in.
    fn is_exact(&self, whole: ExpressionId, base: ExpressionId, name: &str) -> bool {
        let semantics = &self.layout.nodes.semantics;
        let class_name = match self.symbols.expression(base) {
            Expression::Literal => return self.testing.runtime.is_exactly(semantics, None),
            Expression::Call(callee) => callee,
            _ => base,
        };
        let (Expression::Name(..), Value::Definition(class)) = (
            self.symbols.expression(class_name),
            self.references.get(class_name).value,
        ) else {
            return false;
        };
        let is_plain_class = class.kind(semantics) == Kind::Class
            && self.references.get(class_name).alternatives.is_empty();
        is_plain_class
            && self
                .references
                .get(whole)
                .names
                .is_some_and(|member| member.name(semantics) == name)
            && self.testing.runtime.is_exactly(semantics, Some(class))
    }

    /// A name that leads to no definition: a built-in, a class's own name in its body, or a word of a macro.
    fn add_free_name(&mut self, from: NodeId, used: &Use, name: &str) {
        let layout = self.layout;
        self.ask(from, None, name);
        if self.testing.runtime.reflects(self.symbols, used) {
            let method = used.owner.map(|owner| self.symbols.definition(owner));
            if let Some(class) = method
                .filter(|it| it.kind == Kind::Method)
                .and_then(|it| it.parent)
            {
                self.add(from, layout.whole(self.node(class)));
            }
        }
    }
}
