//! The codes of the rules, and the levels that a finding can have.

use crate::base::named::{Named, named_enum};

named_enum! {
    RuleCode {
        RuntimeCycle = "sense.runtime_cycle",
        BrokenImport = "sense.broken_import",
        Boundary = "sense.boundary",
        IdenticalFile = "sense.duplication.identical_file",
        CallableBody = "sense.duplication.callable_body",
        TokenRegion = "sense.duplication.token_region",
        DependencyTargets = "sense.interface.dependency_targets",
        EdgeSelectors = "sense.interface.edge_selectors",
        ModuleExports = "sense.interface.module_exports",
        ShapeMembers = "sense.interface.shape_members",
        MissingBinding = "sense.documentation.missing_binding",
        MissingDocument = "sense.documentation.missing_document",
        DocumentNotUpdated = "sense.documentation.document_not_updated",
        StaleBinding = "sense.documentation.stale_binding",
    }
}

impl RuleCode {
    /// The code itself, then each shorter prefix that ends at a dot.
    pub fn prefixes(self) -> impl Iterator<Item = &'static str> {
        std::iter::successors(Some(self.name()), |code| Some(code.rsplit_once('.')?.0))
    }

    pub fn has_prefix(self, prefix: &str) -> bool {
        self.prefixes().any(|own| own == prefix)
    }

    pub fn all_prefixes() -> Vec<&'static str> {
        let prefixes: std::collections::BTreeSet<_> = Self::ALL.iter().flat_map(|code| code.prefixes()).collect();
        prefixes.into_iter().collect()
    }
}

named_enum! {
    Level {
        Error = "error",
        Warn = "warn",
        Suppressed = "suppressed",
    }
}
