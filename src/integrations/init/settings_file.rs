//! An agent's settings file, edited in place so that its comments and its layout stay.

use std::path::{Path, PathBuf};

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstObject, CstRootNode};

use super::{Step, outside, real};
use crate::base::error::{Error, IssueCode, Result};
use crate::base::json;

#[derive(Clone, Copy)]
pub enum Comments {
    Allowed,
    Refused,
}

pub struct SettingsFile {
    name: &'static str,
    location: PathBuf,
    /// Empty if there is no file.
    pub text: String,
}

impl SettingsFile {
    pub fn read(root: &Path, name: &'static str) -> Result<Self> {
        let location = real(&root.join(name))?;
        if !location.starts_with(root) {
            return Err(outside(
                &location,
                "add opcore there yourself; the manual's page on agents has the settings",
            ));
        }
        let bytes = match std::fs::read(&location) {
            Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => Vec::new(),
            read => read.map_err(|cause| Error::unreadable(name, cause))?,
        };
        let (text, _, has_stray_bytes) = encoding_rs::UTF_8.decode(&bytes);
        let file = Self {
            name,
            location,
            text: text.into_owned(),
        };
        if has_stray_bytes {
            return Err(file.refuse("it holds bytes that are not UTF-8, which would be lost"));
        }
        Ok(file)
    }

    pub fn refuse(&self, cause: impl std::fmt::Display) -> Error {
        Error::new(
            IssueCode::BadConfiguration,
            format!("cannot add to {}: {cause}", self.name),
            "mend it and run again; nothing was written",
        )
    }

    pub fn with_text(self, text: String, detail: &str) -> Step {
        if text == self.text {
            Step::keep(self.location, "it already runs opcore")
        } else if self.text.is_empty() {
            Step::write(self.location, text, false, detail)
        } else {
            Step::extend(self.location, text, detail)
        }
    }

    /// `edit` gives `None` when the settings do not have the shape that it needs.
    pub fn edit_json(
        self,
        comments: Comments,
        detail: &str,
        edit: impl FnOnce(&CstObject) -> Option<()>,
    ) -> Result<Step> {
        let is_blank = self.text.trim().is_empty();
        let text = if is_blank { "{}\n" } else { &self.text };
        // The editor accepts more than an agent does, and a repeated key would hide what is added.
        match comments {
            Comments::Allowed => json::parse_strict_commented(text),
            _ => json::parse_strict(text).map_err(Into::into),
        }
        .map_err(|cause| self.refuse(cause))?;

        let tree = CstRootNode::parse(text, &ParseOptions::default())
            .map_err(|cause| self.refuse(cause))?;
        tree.object_value()
            .and_then(|settings| edit(&settings))
            .ok_or_else(|| {
                self.refuse("`hooks` is not an object of lists, or `mcpServers` is not an object")
            })?;
        Ok(self.with_text(tree.to_string(), detail))
    }
}
