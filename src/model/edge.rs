//! The kinds of edges and of gaps.

use crate::base::named::named_enum;

named_enum! {
    /// Strongest first.
    EdgeKind {
        Runtime = "runtime",
        Structural = "structural",
        Deferred = "deferred",
        TypeOnly = "type_only",
        Asset = "asset",
    }
}

impl EdgeKind {
    pub fn counts_for_importance(self) -> bool {
        self <= Self::Deferred
    }
}

named_enum! {
    GapKind {
        Unresolved = "unresolved",
        Ambiguous = "ambiguous",
        UnsupportedDynamic = "unsupported_dynamic",
        Conditional = "conditional",
        Excluded = "excluded",
        Ignored = "ignored",
        ParserFailed = "parser_failed",
        External = "external",
        NodeBuiltin = "node_builtin",
    }
}
