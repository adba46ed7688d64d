//! What the order of statements proves: a variable that is read too early, code that is cut off, an `await` out of place.

use super::binder::Binder;
use crate::model::facts::{Flaw, FlawKind};
use crate::model::index::scopes::{BindingId, ScopeId, ScopeKind};
use crate::model::index::uses::Marks;
use crate::syntax::grammar::Role;
use crate::syntax::tree::{Node, Syntax};
use std::ops::Range;

/// From where a binding that cannot be reached has a value.
const NEVER: usize = usize::MAX;

/// What one language says of the order in which its code runs.
pub struct Flow {
    /// The kinds of node after which the rest of a block does not run.
    pub leaving_kinds: &'static [&'static str],
    pub block_kinds: &'static [&'static str],
    /// Whether a statement serves its purpose though it is never reached, as a hoisted function does.
    pub needs_no_reaching: fn(Node<'_>) -> bool,
    /// The offset from which the name that a node binds has a value. Zero if it has one from the start.
    pub bound_from: fn(Node<'_>) -> usize,
    /// Whether a reference may run after a binding that is written later, as in the next turn of a loop.
    pub may_run_after: fn(Node<'_>, Node<'_>) -> bool,
    /// The kinds of node that `awaits` is given.
    pub awaiting_kinds: &'static [&'static str],
    pub awaits: fn(Node<'_>) -> bool,
    /// Whether code inside a node may wait. `None` where the node around it decides.
    pub is_async: fn(Node<'_>) -> Option<bool>,
}

impl Flow {
    /// For a language whose compiler knows no such faults, or names them otherwise.
    pub const PLAIN: Self = Self {
        leaving_kinds: &[],
        block_kinds: &[],
        needs_no_reaching: |_| false,
        bound_from: |_| 0,
        may_run_after: |_, _| false,
        awaiting_kinds: &[],
        awaits: |_| true,
        is_async: |_| None,
    };

    /// The runs of statements that cannot be reached.
    pub(super) fn cut_off(&self, syntax: &Syntax<'_>) -> Vec<Range<usize>> {
        let first_after = |leaving: Node<'_>| {
            let statement = if leaving.parent().kind() == "expression_statement" {
                leaving.parent()
            } else {
                leaving
            };
            let block = Some(statement.parent())
                .filter(|block| self.block_kinds.contains(&block.kind()) && !block.has_error())?;
            // An attribute may take the statement out of the build.
            if super::definitions::leading(statement).any(|before| before.role() == Role::Attribute)
            {
                return None;
            }
            let next = |node: &Node<'_>| {
                (node.raw().after < block.raw().after).then(|| syntax.node(node.raw().after))
            };
            let mut later = std::iter::successors(next(&statement), next)
                .filter(|node| node.is_named() && node.role() != Role::Comment);
            later
                .next()
                .filter(|node| !(self.needs_no_reaching)(*node))
                .map(|first| first.span().start..block.span().end)
        };
        syntax
            .nodes_of(self.leaving_kinds)
            .filter_map(first_after)
            .collect()
    }

    /// The first `await` in a function that is not async.
    pub(super) fn stray_await(&self, binder: &Binder<'_>) -> Option<Flaw> {
        let is_stray = |node: &Node<'_>| {
            let function = node
                .lineage()
                .skip(1)
                .find_map(|above| Some((above, (self.is_async)(above)?)));
            let may_be_rewritten = binder.marks[node.index as usize]
                .intersects(Marks::MAY_BE_SUPPLIED | Marks::MAY_DECLARE);
            !may_be_rewritten
                && function.is_some_and(|(function, is_async)| !is_async && !function.has_error())
        };
        let stray = binder
            .syntax
            .nodes_of(self.awaiting_kinds)
            .filter(|node| (self.awaits)(*node))
            .find(is_stray)?;
        Some(Flaw {
            line: stray.line(),
            kind: FlawKind::StrayAwait,
        })
    }
}

impl Binder<'_> {
    /// Marks each reference that runs before every binding of its variable.
    pub(super) fn mark_early_reads(&mut self) {
        let flow = &self.rules.flow;
        let cut_off = flow.cut_off(self.syntax);
        let is_cut_off = |offset: usize| cut_off.iter().any(|run| run.contains(&offset));
        let starts = Vec::from_iter(self.bindings.iter().map(|binding| {
            match (flow.bound_from)(binding.node) {
                1.. if is_cut_off(binding.node.span().start) => NEVER,
                start => start,
            }
        }));
        for index in 0..self.references.len() {
            let reference = &self.references[index];
            let Some(id) = reference
                .binding
                .filter(|id| starts[id.0 as usize] > reference.span.start)
            else {
                continue;
            };
            let home = self.binding(id).scope;
            let is_run_in_turn =
                |node: Node<'_>| self.is_run_with(self.scope_of[node.index as usize], home);
            let is_later = |other: BindingId| {
                let binding = self.binding(other);
                starts[other.0 as usize] > reference.span.start
                    && is_run_in_turn(binding.node)
                    && (starts[other.0 as usize] == NEVER
                        || !(flow.may_run_after)(reference.node, binding.node))
            };
            let is_read = !reference.marks.intersects(
                Marks::IN_TYPE
                    | Marks::IN_EXPORT_LIST
                    | Marks::UNSURE
                    | Marks::MAY_DECLARE
                    | Marks::MAY_BE_SUPPLIED,
            );
            if is_read
                && self.scope(home).kind != ScopeKind::Class
                && is_run_in_turn(reference.node)
                && self.same_variable(id).all(is_later)
                && !is_cut_off(reference.span.start)
            {
                self.references[index].marks |= Marks::TOO_EARLY;
            }
        }
    }

    /// Whether the code of a scope runs where it stands in an outer one, and not whenever it is called.
    fn is_run_with(&self, inner: ScopeId, outer: ScopeId) -> bool {
        let stop = self.outward(inner).find(|scope| {
            *scope == outer
                || matches!(
                    self.scope(*scope).kind,
                    ScopeKind::Function | ScopeKind::Members
                )
        });
        stop == Some(outer)
    }
}
