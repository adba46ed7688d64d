//! `opcore schema`.

use clap::{Args, ValueEnum};

use super::terminal::print;
use crate::base::error::Result;
use crate::base::json::pretty;
use crate::base::schema::{of_input, of_output};
use crate::capture::Request;
use crate::query::links::LinksFile;
use crate::report::SenseReport;
use crate::report::api::ApiReport;
use crate::report::callers::CallersReport;
use crate::report::conflicts::ConflictsReport;
use crate::report::failure::FailureReport;
use crate::report::fix::FixReport;
use crate::report::query::*;
use crate::report::tests::TestsReport;

#[derive(Clone, Copy, ValueEnum)]
enum Name {
    Config,
    Hypothetical,
    Links,
    Sense,
    Fix,
    Conflicts,
    Graph,
    Snapshot,
    Impact,
    Callers,
    Path,
    Link,
    Tests,
    Affected,
    Api,
    Status,
    Failure,
}

#[derive(Args)]
#[command(after_help = "Examples:
  opcore schema sense
  opcore schema config > opcore.schema.json")]
pub struct Schema {
    /// An input (config, hypothetical, links), or the command whose report is meant
    #[arg(value_enum)]
    name: Name,
}

impl Schema {
    pub fn run(self) -> Result<()> {
        print(pretty(&match self.name {
            Name::Config => crate::config::schema(),
            Name::Hypothetical => of_input::<Request>(),
            Name::Links => of_input::<LinksFile>(),
            Name::Sense => of_output::<SenseReport>(),
            Name::Fix => of_output::<FixReport>(),
            Name::Conflicts => of_output::<ConflictsReport>(),
            Name::Graph => of_output::<GraphReport>(),
            Name::Snapshot => of_output::<SnapshotReport>(),
            Name::Impact => of_output::<ImpactReport>(),
            Name::Callers => of_output::<CallersReport>(),
            Name::Path => of_output::<PathReport>(),
            Name::Link => of_output::<LinkReport>(),
            Name::Tests => of_output::<TestsReport>(),
            Name::Affected => of_output::<AffectedReport>(),
            Name::Api => of_output::<ApiReport>(),
            Name::Failure => of_output::<FailureReport>(),
            Name::Status => of_output::<StatusReport>(),
        }))
    }
}
