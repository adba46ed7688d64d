//! The commands that describe opcore and its settings: `rules`, `status`, `cache`.

use clap::{Args, Subcommand};

use super::shared::{CommonFlags, CoverageFlags, SettingFlags, ViewFlags};
use super::terminal::{print, show};
use crate::base::error::{Error, IssueCode, Result};
use crate::base::named::{Named, nearest};
use crate::base::text::counted;
use crate::config::{Config, Origin, Setting};
use crate::model::code::RuleCode;
use crate::model::language::CONFIG_FILE;
use crate::render::{self, Page};
use crate::report::query::{StatusReport, StatusSchema};
use crate::rules::rule;
use crate::{cache, capture};

#[derive(Args)]
#[command(after_help = "Examples:
  opcore rules
  opcore rules sense.runtime_cycle
  opcore rules sense.duplication")]
pub struct Rules {
    /// A rule's code, or a prefix of several
    code: Option<String>,
}

impl Rules {
    pub fn run(self) -> Result<()> {
        let mut page = Page::default();
        let Some(wanted) = self.code else {
            for code in RuleCode::ALL.iter() {
                _ = page
                    .styled(Page::BOLD, code)
                    .end()
                    .line(format_args!("  {}", rule(*code).summary))
            }
            return show(
                page.end()
                    .line("`opcore rules CODE` explains one, with an example and its cure."),
            );
        };
        let codes: Vec<_> = RuleCode::ALL
            .iter()
            .filter(|code| code.has_prefix(&wanted) || code.name().ends_with(&format!(".{wanted}")))
            .collect();
        if codes.is_empty() {
            let next_step = nearest(&wanted, RuleCode::all_prefixes())
                .map_or("`opcore rules` lists them".into(), |near| {
                    format!("did you mean `{near}`?")
                });
            return Err(Error::new(
                IssueCode::BadArgument,
                format!("there is no rule `{wanted}`"),
                next_step,
            ));
        }
        for (index, code) in codes.into_iter().enumerate() {
            let guide = rule(*code);
            if index > 0 {
                page.end();
            }
            page.styled(Page::BOLD, code)
                .end()
                .line(guide.summary)
                .end();
            for line in guide.example.lines() {
                page.styled(Page::FRAME, "  | ").line(line);
            }
            page.aside("cure", guide.cure);
            if let Some(setting) = guide.setting {
                page.aside("setting", format_args!("{setting} in {CONFIG_FILE}"));
            }
            page.aside(
                "to accept one",
                format_args!("add the comment `opcore-ignore {code}: reason` on or above its line"),
            );
        }
        show(&page)
    }
}

#[derive(Args)]
#[command(after_help = "Examples:
  opcore status
  opcore status --workflow ci --json")]
pub struct Status {
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    view: ViewFlags,
    #[command(flatten)]
    settings: SettingFlags,
    #[command(flatten)]
    coverage: CoverageFlags,
}

impl Status {
    pub fn run(self, common: &CommonFlags) -> Result<()> {
        let choices = self.coverage.onto(self.settings.choices());
        let config = capture::stable(&self.view.selection(common), None, |capture| {
            Ok((Config::of(&capture.after)?, capture::Reliance::default()))
        })?;
        let settings = config.explain(&choices)?;
        if self.json {
            let file = config.exists().then_some(CONFIG_FILE);
            return print(render::json(&StatusReport {
                schema: StatusSchema::V1,
                file,
                workflow: choices.workflow,
                settings,
            }));
        }
        let mut page = Page::default();
        let width = settings
            .iter()
            .map(|setting| setting.key.len())
            .max()
            .unwrap_or(0);
        for Setting { key, value, origin } in settings {
            let origin = match (origin, &choices.workflow) {
                (Origin::File, _) => CONFIG_FILE.to_owned(),
                (Origin::Workflow, Some(name)) => format!("workflow {name}"),
                (origin, _) => origin.to_string(),
            };
            page.put(format_args!("{key:width$}  {:9}  ", value.to_string()))
                .styled(Page::DIM, format_args!("({origin})"))
                .end();
        }
        if !config.exists() {
            page.line(format_args!(
                "There is no {CONFIG_FILE}; `opcore init` writes one."
            ));
        }
        show(&page)
    }
}

#[derive(Subcommand)]
pub enum Cache {
    /// Print the cache folder
    #[command(after_help = "Example:\n  opcore cache dir")]
    Dir,
    /// Delete the cached facts of every repository
    #[command(after_help = "Example:\n  opcore cache clean")]
    Clean,
}

impl Cache {
    pub fn run(self) -> Result<()> {
        let root = cache::root().ok_or_else(|| {
            Error::new(
                IssueCode::Unreadable,
                "there is no home folder to keep a cache in",
                "set OPCORE_CACHE_DIR",
            )
        })?;
        match self {
            Self::Dir => print([root.as_os_str().as_encoded_bytes(), b"\n"].concat()),
            Self::Clean => {
                let removed = cache::clean(&root)
                    .map_err(|cause| Error::unwritable(root.display(), cause))?;
                show(Page::default().line(format_args!(
                    "removed {} from {}",
                    counted(removed, "store"),
                    root.display()
                )))
            }
        }
    }
}
