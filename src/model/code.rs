//! The table of rules, and the levels that a finding can have.

use crate::base::named::Named;

/// Gives every rule's row to another macro: its name, its code, its level under the `standard` and the `recommended`
/// preset, and its `Rule` in `rules`.
macro_rules! rule_table {
    ($reader:ident) => {
        $reader! {
            RuntimeCycle         "sense.runtime_cycle"                      Error Error runtime_cycle::RULE,
            BrokenImport         "sense.broken_import"                      Error Error broken_import::RULE,
            Boundary             "sense.boundary"                           Error Error boundary::RULE,
            IdenticalFile        "sense.duplication.identical_file"         Error Warn  duplication::IDENTICAL_FILE,
            CallableBody         "sense.duplication.callable_body"          Error Warn  duplication::CALLABLE_BODY,
            TokenRegion          "sense.duplication.token_region"           Error Warn  duplication::TOKEN_REGION,
            DependencyTargets    "sense.interface.dependency_targets"       Error Warn  interface::DEPENDENCY_TARGETS,
            EdgeSelectors        "sense.interface.edge_selectors"           Error Warn  interface::EDGE_SELECTORS,
            ModuleExports        "sense.interface.module_exports"           Error Warn  interface::MODULE_EXPORTS,
            ShapeMembers         "sense.interface.shape_members"            Error Warn  interface::SHAPE_MEMBERS,
            MissingBinding       "sense.documentation.missing_binding"      Error Error documentation::MISSING_BINDING,
            MissingDocument      "sense.documentation.missing_document"     Error Error documentation::MISSING_DOCUMENT,
            DocumentNotUpdated   "sense.documentation.document_not_updated" Error Error documentation::NOT_UPDATED,
            StaleBinding         "sense.documentation.stale_binding"        Error Error documentation::STALE_BINDING,
            MissingName          "sense.missing_name"                       Error Error missing_name::RULE,
            MissingMember        "sense.missing_member"                     Error Error missing_member::RULE,
            UnmetContract        "sense.unmet_contract"                     Error Error unmet_contract::RULE,
            DuplicateName        "sense.duplicate_name"                     Error Error duplicate_name::RULE,
            UnusedName           "sense.unused_name"                        Off   Warn  unused_name::RULE,
            CallMismatch         "sense.call_mismatch"                      Error Error call_mismatch::RULE,
            ImportOrder          "sense.import_order"                       Error Error import_order::RULE,
            UndeclaredDependency "sense.undeclared_dependency"              Warn  Error undeclared_dependency::RULE,
            StaleReference       "sense.stale_reference"                    Warn  Warn  stale_reference::RULE,
            SyntaxError          "sense.syntax_error"                       Error Error syntax_error::RULE,
            MergeConflict        "sense.merge_conflict"                     Error Error merge_conflict::RULE,
            Orphan               "sense.orphan"                             Off   Warn  orphan::RULE,
            NewGap               "sense.new_gap"                            Off   Off   new_gap::RULE,
            ApiBreak             "sense.api_break"                          Off   Off   api_break::RULE,
            RenamedBody          "sense.duplication.renamed_body"           Off   Warn  duplication::RENAMED_BODY,
            UnreachableCode      "sense.unreachable_code"                   Off   Warn  unreachable_code::RULE,
            LostTest             "sense.lost_test"                          Off   Warn  lost_work::LOST_TEST,
            UndoneCommit         "sense.undone_commit"                      Warn  Warn  lost_work::UNDONE_COMMIT,
            ForkedMigrations     "sense.forked_migrations"                  Error Error forked_migrations::RULE,
        }
    };
}
pub(crate) use rule_table;

macro_rules! define_codes {
    ($($name:ident $code:literal $standard:ident $recommended:ident $rule:path,)+) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
        #[derive(schemars::JsonSchema, strum::Display, strum::IntoStaticStr, strum::VariantArray)]
        pub enum RuleCode {
            $(#[serde(rename = $code)] #[strum(serialize = $code)] $name,)+
        }

        impl RuleCode {
            pub fn default_level(self, preset: Preset) -> RuleLevel {
                match (self, preset) {
                    $((Self::$name, Preset::Standard) => RuleLevel::$standard,)+
                    $((Self::$name, Preset::Recommended) => RuleLevel::$recommended,)+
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

#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    serde::Serialize,
    serde::Deserialize,
    schemars::JsonSchema,
    strum::Display,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Preset {
    #[default]
    Standard,
    Recommended,
}

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    serde::Serialize,
    serde::Deserialize,
    schemars::JsonSchema,
    strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum RuleLevel {
    Error,
    Warn,
    Off,
}

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    serde::Serialize,
    schemars::JsonSchema,
    strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Level {
    Error,
    Warn,
    Suppressed,
}
