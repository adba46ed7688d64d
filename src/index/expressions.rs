//! Turns code into `Expression`s, replacing each local variable with what is written of it.

use super::symbols::{Builder, Known, Step, Variable};
use crate::model::index::{Expression, ExpressionId, Kind};
use crate::syntax::tree::Node;

/// Chains of calls and of variables are followed this far, which also bounds the recursion.
const DEEPEST: usize = 24;
/// Variables of one name looked at to find the one in scope.
const NEAREST: usize = 256;

impl<'a> Builder<'a> {
    pub(super) fn intern(&mut self, expression: Expression) -> ExpressionId {
        *self.expressions.entry(expression).or_insert_with(|| {
            self.symbols.expressions.push(expression);
            self.symbols.expressions.len() as ExpressionId - 1
        })
    }

    /// The declarations of the innermost variable that a name means at a node, and where their scope starts.
    pub(super) fn variable(&self, name: &str, at: Node<'_>) -> Option<(usize, &[Variable<'a>])> {
        let (all, offset) = (self.variables.get(name)?, at.span().start);
        let begun = &all[..all.partition_point(|variable| variable.scope.start <= offset)];
        let (last, _) = begun
            .iter()
            .enumerate()
            .rev()
            .take(NEAREST)
            .find(|(_, variable)| offset < variable.scope.end)?;
        let start = all[last].scope.start;
        Some((
            start,
            &all[all.partition_point(|variable| variable.scope.start < start)..=last],
        ))
    }

    pub(super) fn expression(&mut self, node: Node<'a>, depth: usize) -> ExpressionId {
        self.apply((self.rules.step)(node), node, depth)
    }

    /// The expression that names a written type.
    pub(super) fn named_type(&mut self, written: Node<'a>, depth: usize) -> ExpressionId {
        match (self.rules.core_of_type)(written) {
            Step::Through(inner) if depth < DEEPEST => self.named_type(inner, depth + 1),
            step => self.apply(step, written, depth),
        }
    }

    pub(super) fn apply(&mut self, step: Step<'a>, node: Node<'a>, depth: usize) -> ExpressionId {
        let depth = depth + 1;
        let expression = match step {
            _ if depth > DEEPEST => Expression::Opaque,
            Step::Name(name) => return self.name(name, node, depth),
            Step::Path(path) => return self.path(&path, node, depth),
            Step::Through(inner) => return self.expression(inner, depth),
            Step::OwnType => return self.own_type(node),
            Step::Own => Expression::Instance(self.own_type(node)),
            Step::Macro(name) => Expression::Macro(self.text(name)),
            Step::Super => self
                .around(node)
                .find(|id| self.symbols.definition(*id).kind == Kind::Class)
                .map_or(Expression::Opaque, Expression::Super),
            Step::Literal => Expression::Literal,
            Step::Reflective => Expression::Reflective,
            Step::Member(object, name) => {
                Expression::Member(self.expression(object, depth), self.text(name))
            }
            Step::Call(callee) => Expression::Call(self.expression(callee, depth)),
            Step::Construct(class) => Expression::Instance(self.expression(class, depth)),
            Step::Index(object) => Expression::Index(self.expression(object, depth)),
            Step::Cast(written) => Expression::Instance(self.named_type(written, depth)),
            Step::Tokens | Step::Other => Expression::Computed,
        };
        self.intern(expression)
    }

    fn name(&mut self, name: &'a str, at: Node<'a>, depth: usize) -> ExpressionId {
        let Some((start, declarations)) = self.variable(name, at) else {
            let name = self.text(name);
            return self.intern(Expression::Name(name, self.scope(at)));
        };
        if let Some(settled) = self.settled.get(&(name, start)) {
            return *settled;
        }
        let known: Vec<_> = declarations.iter().map(|variable| variable.known).collect();
        // A variable that is defined by itself, as in `node = node.next`, is unknown while it is being worked out.
        let opaque = self.intern(Expression::Opaque);
        self.settled.insert((name, start), opaque);
        let agreed = self.agreed(&known, depth);
        // Calling a variable is calling a value, however that was computed.
        let settled = if matches!(
            self.symbols.expressions[agreed as usize],
            Expression::Computed | Expression::Index(_)
        ) {
            opaque
        } else {
            agreed
        };
        self.settled.insert((name, start), settled);
        settled
    }

    fn path(&mut self, path: &[&'a str], at: Node<'a>, depth: usize) -> ExpressionId {
        let mut value = match *path {
            [] => self.intern(Expression::Opaque),
            ["self"] => self.apply(Step::Own, at, depth),
            ["Self", ..] => self.own_type(at),
            [first, _, ..] if !first.starts_with(char::is_uppercase) => {
                let path = self.text(path.join("::"));
                return self.intern(Expression::Path(path, self.scope(at)));
            }
            [first, ..] => self.name(first, at, depth),
        };
        for name in path.iter().skip(1) {
            let name = self.text(*name);
            value = self.intern(Expression::Member(value, name));
        }
        value
    }

    /// The type whose method a node is in.
    fn own_type(&mut self, at: Node<'_>) -> ExpressionId {
        let method = self
            .around(at)
            .map(|id| self.symbols.definition(id))
            .find(|it| matches!(it.kind, Kind::Method | Kind::Property));
        let class = self.around(at).find(|id| {
            matches!(
                self.symbols.definition(*id).kind,
                Kind::Class | Kind::Interface | Kind::Type
            )
        });
        match (
            method.and_then(|method| method.receiver),
            method.and_then(|method| method.parent).or(class),
        ) {
            (Some(receiver), _) => receiver,
            (None, class) => self.intern(class.map_or(Expression::Opaque, Expression::Local)),
        }
    }

    /// A written type settles what a variable is. Without one, every value that it is given must be alike.
    pub(super) fn agreed(&mut self, known: &[Known<'a>], depth: usize) -> ExpressionId {
        let written = known.iter().find(|known| matches!(known, Known::Type(_)));
        let is_placeholder = |known: &&Known<'_>| matches!(known, Known::Value(value) if matches!(value.text(), "None" | "null" | "undefined" | "nil"));
        let mut values = Vec::new();
        for known in written
            .map_or(known, std::slice::from_ref)
            .iter()
            .filter(|known| !is_placeholder(known))
        {
            values.push(match *known {
                Known::Nothing => self.intern(Expression::Opaque),
                Known::Type(written) => self.apply(Step::Cast(written), written, depth),
                Known::Value(value) => self.expression(value, depth),
                Known::Own { is_class, at } => {
                    self.apply(if is_class { Step::OwnType } else { Step::Own }, at, depth)
                }
                Known::Definition(id) => self.intern(Expression::Local(id)),
            });
            values.dedup();
            if values.len() > 1 {
                break;
            }
        }
        if let [only] = values[..] {
            only
        } else {
            self.intern(Expression::Opaque)
        }
    }
}
