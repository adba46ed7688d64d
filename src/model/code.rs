//! The table of rules, and the levels that a finding can have.

use crate::base::named::{Named, named_enum};

/// Gives every rule's row to another macro: its name, its code, its level under the `standard` and the `recommended`
/// preset, whether a prefix in `rules` may raise it above that, and its `Rule` in `gate/rules`.
macro_rules! rule_table {
    ($reader:ident) => {
        $reader! {
            RuntimeCycle         "sense.runtime_cycle"                      Error Error true  runtime_cycle::RULE,
            BrokenImport         "sense.broken_import"                      Error Error true  broken_import::RULE,
            Boundary             "sense.boundary"                           Error Error true  boundary::RULE,
            IdenticalFile        "sense.duplication.identical_file"         Error Error true  duplication::IDENTICAL_FILE,
            CallableBody         "sense.duplication.callable_body"          Error Error true  duplication::CALLABLE_BODY,
            TokenRegion          "sense.duplication.token_region"           Error Error true  duplication::TOKEN_REGION,
            DependencyTargets    "sense.interface.dependency_targets"       Error Warn  true  interface::DEPENDENCY_TARGETS,
            EdgeSelectors        "sense.interface.edge_selectors"           Error Warn  true  interface::EDGE_SELECTORS,
            ModuleExports        "sense.interface.module_exports"           Error Warn  true  interface::MODULE_EXPORTS,
            ShapeMembers         "sense.interface.shape_members"            Error Warn  true  interface::SHAPE_MEMBERS,
            MissingBinding       "sense.documentation.missing_binding"      Error Error true  documentation::MISSING_BINDING,
            MissingDocument      "sense.documentation.missing_document"     Error Error true  documentation::MISSING_DOCUMENT,
            DocumentNotUpdated   "sense.documentation.document_not_updated" Error Error true  documentation::NOT_UPDATED,
            StaleBinding         "sense.documentation.stale_binding"        Error Error true  documentation::STALE_BINDING,
            MissingName          "sense.missing_name"                       Error Error false missing_name::RULE,
            CallMismatch         "sense.call_mismatch"                      Error Error false call_mismatch::RULE,
            ImportOrder          "sense.import_order"                       Error Error false import_order::RULE,
            UndeclaredDependency "sense.undeclared_dependency"              Warn  Error false undeclared_dependency::RULE,
            StaleReference       "sense.stale_reference"                    Warn  Warn  false stale_reference::RULE,
            SyntaxError          "sense.syntax_error"                       Warn  Warn  false syntax_error::RULE,
            Orphan               "sense.orphan"                             Off   Warn  false orphan::RULE,
            NewGap               "sense.new_gap"                            Off   Off   false new_gap::RULE,
        }
    };
}
pub(crate) use rule_table;

macro_rules! define_codes {
    ($($name:ident $code:literal $standard:ident $recommended:ident $follows_prefix:literal $rule:path,)+) => {
        named_enum! {
            RuleCode {
                $($name = $code,)+
            }
        }

        impl RuleCode {
            pub fn default_level(self, preset: Preset) -> RuleLevel {
                match (self, preset) {
                    $((Self::$name, Preset::Standard) => RuleLevel::$standard,)+
                    $((Self::$name, Preset::Recommended) => RuleLevel::$recommended,)+
                }
            }

            /// A file that says `"sense": "error"` has not agreed to rules that it does not know of.
            pub fn is_raised_by_prefix(self) -> bool {
                match self {
                    $(Self::$name => $follows_prefix,)+
                }
            }
        }
    };
}
rule_table!(define_codes);

impl RuleCode {
    /// The code itself, then each shorter prefix that ends at a dot.
    pub fn prefixes(self) -> impl Iterator<Item = &'static str> {
        std::iter::successors(Some(self.name()), |code| Some(code.rsplit_once('.')?.0))
    }

    pub fn has_prefix(self, prefix: &str) -> bool {
        self.prefixes().any(|own| own == prefix)
    }

    pub fn all_prefixes() -> Vec<&'static str> {
        let prefixes: std::collections::BTreeSet<_> =
            Self::ALL.iter().flat_map(|code| code.prefixes()).collect();
        prefixes.into_iter().collect()
    }
}

named_enum! {
    #[derive(Default)]
    Preset {
        #[default]
        Standard = "standard",
        Recommended = "recommended",
    }
}

named_enum! {
    RuleLevel {
        Error = "error",
        Warn = "warn",
        Off = "off",
    }
}

named_enum! {
    Level {
        Error = "error",
        Warn = "warn",
        Suppressed = "suppressed",
    }
}
