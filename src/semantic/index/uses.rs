//! Records each call, each mention of a name and each telling string, with what surrounds it.

use crate::model::index::types::Opening;
use crate::model::index::uses::Failures;
use crate::syntax::grammar::Role;
use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use super::symbols::{Argument, Builder, Step};
use crate::base::text::abridge;
use crate::base::text::is_word_byte;
use crate::model::index::uses::{Arguments, Call, Guard, Marks, Use};
use crate::model::index::{DefinitionId, Expression, ExpressionId, Kind};
use crate::syntax::tree::{Node, Syntax};

/// A longer string is text or data, and names nothing.
const LONGEST_STRING: usize = 200;
const LONGEST_CALLEE: usize = 80;
const LONGEST_PROGRAM: usize = 20_000;

fn end_column(node: Node<'_>, line: u32) -> u32 {
    node.span()
        .end
        .saturating_sub(node.syntax.lines.start(line)) as u32
}

impl<'a> Builder<'a> {
    pub(super) fn read_guards(&mut self, syntax: &'a Syntax<'a>) {
        for node in syntax.nodes_of(self.rules.guarding_kinds) {
            if let Some((part, against)) = (self.rules.guard)(node, &self.binder) {
                let test = node
                    .field("condition")
                    .unwrap_or(node)
                    .walk(|_| true)
                    .filter(|_| against == Failures::PROBED);
                let strings = Vec::from_iter(
                    test.filter(|part| part.role() == Role::Atom)
                        .filter_map(self.rules.string),
                );
                let probed = strings
                    .into_iter()
                    .map(|(name, _)| self.text(name))
                    .collect();
                self.symbols.guards.push(Guard {
                    probed,
                    first_line: part.line(),
                    last_line: part.last_line(),
                    against,
                });
            }
        }
    }

    pub(super) fn read_uses(&mut self, syntax: &'a Syntax<'_>) {
        let mut inert_until = 0;
        for node in syntax.named_nodes() {
            if node.index < inert_until {
                continue;
            }
            if (self.rules.is_inert)(node) {
                inert_until = node.raw().after;
            } else {
                self.read_use(node);
            }
        }
    }

    fn read_use(&mut self, node: Node<'a>) {
        match (self.rules.step)(node) {
            step @ Step::Call(callee) => {
                self.read_call(node, callee);
                self.read_taking(node, step);
            }
            Step::Construct(callee) => self.read_call(node, callee),
            step @ Step::Open(_, Opening::Await) => _ = self.read_taking(node, step),
            step @ Step::Name(_) if self.is_variable(node) => _ = self.read_taking(node, step),
            Step::Path(_)
                if self.binder.reference_at(node).is_none() && node.field_name() == "pattern" => {}
            step @ (Step::Name(_)
            | Step::Path(_)
            | Step::Macro(_)
            | Step::Member(..)
            | Step::Select(..)) => {
                if let Step::Member(object, _) | Step::Select(object, ..) = step {
                    self.binder.marks[object.index as usize] |= Marks::RECEIVER;
                }
                let expression = self.apply(step, node, 0);
                let key = matches!(step, Step::Select(..)).then(|| node.field("key"));
                self.add_mention(key.flatten().unwrap_or(node), expression);
            }
            // An entry is no use of a name, but it shows which tables are written to.
            step @ Step::Index(_)
                if self.binder.marks[node.index as usize].contains(Marks::WRITTEN) =>
            {
                _ = self.apply(step, node, 0)
            }
            Step::Tokens(read) => read(self, node),
            Step::Literal if node.role() == Role::Atom => self.read_string(node),
            _ => {}
        }
    }

    /// What a string with computed parts may name: the paths that its fixed parts fit, and the members in its format fields.
    fn read_template(&mut self, node: Node<'a>) {
        static FIELD: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"\$?\{[^{}]*\}|%[sdv]").expect("a valid regex"));
        let text = node.text();
        if text.len() > LONGEST_STRING || !text.contains(['{', '%']) || !text.contains(['/', '.']) {
            return;
        }
        let fields = FIELD
            .find_iter(text)
            .map(|it| it.as_str().trim_matches(['{', '}']));
        for field in
            fields.filter(|_| node.part("interpolation").is_none() && !text.starts_with('`'))
        {
            let members = field
                .split(['!', ':', '['])
                .take(1)
                .flat_map(|it| it.split('.').skip(1));
            for member in members.filter(|it| !it.is_empty() && it.bytes().all(is_word_byte)) {
                self.add_string(node, member.into());
            }
        }
        let inside = text
            .trim_start_matches(char::is_alphabetic)
            .trim_matches(['"', '\'', '`']);
        let pattern = FIELD.replace_all(inside, "*");
        let has_fixed_end = pattern
            .split_once('*')
            .is_some_and(|(_, it)| it.contains(char::is_alphabetic));
        if has_fixed_end && pattern != inside && !pattern.contains(char::is_whitespace) {
            self.add_string(node, pattern.into_owned().into());
        }
    }

    fn read_string(&mut self, node: Node<'a>) {
        self.read_template(node);
        let Some((value, is_open)) = (self.rules.string)(node) else {
            return;
        };
        if value.bytes().any(|byte| byte.is_ascii_whitespace()) {
            self.read_embedded_code(node);
        } else if (2..=LONGEST_STRING).contains(&value.len()) {
            self.add_string(
                node,
                if is_open {
                    Cow::from(format!("{value}*"))
                } else {
                    Cow::from(value)
                },
            );
        }
    }

    /// A command line, a doctest or a program inside a string may be run, so each of its words may name something.
    fn read_embedded_code(&mut self, node: Node<'a>) {
        let text = node.text();
        let starts_an_import = |line: &str| {
            let line = line
                .rsplit(['"', '`'])
                .next()
                .unwrap_or(line)
                .trim_start_matches([' ', '\t', '\'']);
            line.starts_with("import ") || line.starts_with("from ")
        };
        let is_program = text.contains("import ")
            && text
                .trim_end_matches(['"', '`'])
                .lines()
                .any(starts_an_import);
        let is_command = text.len() <= LONGEST_STRING
            && [" -", "node ", "python"]
                .iter()
                .any(|sign| text.contains(sign));
        if !(is_program || is_command || text.contains(">>> ")) || text.len() > LONGEST_PROGRAM {
            return;
        }
        self.binder.marks[node.index as usize] |= Marks::UNSURE;
        for word in text.split(|it: char| !it.is_alphanumeric() && !"_./->".contains(it)) {
            if (2..=LONGEST_STRING).contains(&word.len()) {
                self.add_string(node, word.into());
            }
        }
    }

    fn add_string(&mut self, node: Node<'a>, value: Cow<'a, str>) {
        let text = self.text(value);
        let expression = self.intern(Expression::Text(text));
        self.add_mention(node, expression);
    }

    fn read_call(&mut self, node: Node<'a>, callee: Node<'a>) {
        let expression = self.expression(callee, 0);
        // Without its type arguments, a callee ends with its name.
        let callee = match (self.rules.step)(callee) {
            Step::Through(inner) if inner.span().start == callee.span().start => inner,
            _ => callee,
        };
        let start = callee.span().start;
        let start = if callee.field_name().starts_with("type_") {
            node.span().start
        } else {
            start
        };
        let written = node.syntax.text.get(start..callee.span().end).unwrap_or("");
        let call = Call {
            arguments: self.arguments(node),
            objects: self.objects(node),
            ..self.call_of(written)
        };
        self.add_call(callee, expression, callee.last_line(), call);
    }

    /// What a call passes. A list with no brackets of its own, such as a template, is asked as a whole.
    fn passed(&self, call: Node<'a>) -> Vec<Argument<'a>> {
        match call.field("arguments").or(call.field("operand")) {
            Some(list) if list.kind().starts_with("argument") => {
                list.parts().map(self.rules.argument).collect()
            }
            whole => whole.map(self.rules.argument).into_iter().collect(),
        }
    }

    fn arguments(&mut self, call: Node<'a>) -> Option<Arguments> {
        let mut arguments = Arguments::default();
        for argument in self.passed(call) {
            match argument {
                Argument::Positional(_) => arguments.positional += 1,
                Argument::Keyword(name, _) => arguments.keywords.push(self.text(name)),
                Argument::Spread(_) => return None,
            }
        }
        (!call.has_error()).then_some(arguments)
    }

    fn objects(&mut self, call: Node<'a>) -> Vec<ExpressionId> {
        let mut objects = Vec::new();
        for argument in self.passed(call) {
            let (Argument::Positional(value)
            | Argument::Keyword(_, value)
            | Argument::Spread(value)) = argument;
            let step = (self.rules.step)(value);
            let is_inspected = self.binder.marks[value.index as usize].contains(Marks::INSPECTED);
            if !is_inspected
                && matches!(
                    step,
                    Step::Name(_)
                        | Step::Own
                        | Step::Call(_)
                        | Step::Construct(_)
                        | Step::Member(..)
                        | Step::Select(..)
                )
            {
                let id = self.apply(step, value, 0);
                if !matches!(
                    self.symbols.expression(id),
                    Expression::Opaque | Expression::Literal
                ) {
                    objects.push(id);
                }
            }
        }
        objects
    }

    /// A call with no known arguments. A long callee keeps its end, which has the name.
    pub fn call_of(&mut self, written: &'a str) -> Call {
        let end =
            &written[written.ceil_char_boundary(written.len().saturating_sub(LONGEST_STRING))..];
        let mut callee = Cow::from(end);
        if !end.bytes().all(|byte| byte.is_ascii_graphic()) && end.contains(char::is_whitespace) {
            callee = abridge(end, LONGEST_STRING).replace(" .", ".").into();
        }
        let cut = callee.ceil_char_boundary(callee.len().saturating_sub(LONGEST_CALLEE));
        if cut > 0 || end.len() < written.len() {
            callee = format!("…{}", &callee[cut..]).into();
        }
        Call {
            callee: self.text(callee),
            arguments: None,
            objects: Vec::new(),
        }
    }

    fn owner(&self, node: Node<'_>) -> Option<DefinitionId> {
        self.around(node)
            .find(|id| self.symbols.definition(*id).kind != Kind::Namespace)
    }

    pub fn add_call(&mut self, callee: Node<'_>, expression: ExpressionId, line: u32, call: Call) {
        let (owner, marks) = (self.owner(callee), self.binder.marks[callee.index as usize]);
        self.named.insert((owner, expression, line, marks));
        self.uses.push(Use {
            owner,
            expression,
            line,
            end: end_column(callee, line),
            marks,
            call: Some(Box::new(call)),
        });
    }

    pub fn add_mention(&mut self, node: Node<'_>, expression: ExpressionId) {
        let (owner, marks, line) = (
            self.owner(node),
            self.binder.marks[node.index as usize],
            node.last_line(),
        );
        if self.named.insert((owner, expression, line, marks)) {
            self.uses.push(Use {
                owner,
                expression,
                line,
                end: end_column(node, line),
                marks,
                call: None,
            });
        }
    }
}
