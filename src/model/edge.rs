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

impl GapKind {
    /// Completes a sentence that starts with the specifier.
    pub fn explanation(self) -> &'static str {
        match self {
            Self::Unresolved => "is no local file and no declared package",
            Self::Ambiguous => "could mean several files",
            Self::UnsupportedDynamic => "is loaded at run time",
            Self::Conditional => "is loaded only under a condition",
            Self::Excluded => "leads to a file that targets.exclude leaves out",
            Self::Ignored => "leads to a file that Git ignores",
            Self::ParserFailed => "could not be parsed, so imports may be hidden",
            Self::External => "is a package or an alias, which strict resolution does not follow",
            Self::NodeBuiltin => "is a built-in module of Node",
        }
    }
}
