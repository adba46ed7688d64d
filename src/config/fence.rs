//! A boundary with its patterns compiled.

use super::file::Boundary;
use super::globs;
use crate::base::glob::Globs;
use crate::base::path;
use crate::base::text::fits;

pub struct Fence {
    pub written: Boundary,
    from: Globs,
    except: Globs,
    forbid: Globs,
    allow: Option<Globs>,
    layers: Vec<Globs>,
    independent: Globs,
}

impl Fence {
    /// The error completes the sentence "the boundary ...".
    pub(super) fn new(written: Boundary) -> Result<Self, &'static str> {
        let has_limit = written.forbid.is_some()
            || written.allow.is_some()
            || !written.forbid_packages.is_empty();
        let is_ordering = !written.layers.is_empty() || !written.independent.is_empty();
        if written.forbid.is_some() && written.allow.is_some() {
            return Err("has both `forbid` and `allow`");
        } else if written.from.is_none() && (has_limit || !is_ordering) {
            return Err("has no `from`");
        } else if written.from.is_some() && !has_limit {
            return Err("has no `forbid`, `allow` or `forbidPackages`");
        }
        let compile = |patterns: &Option<Vec<String>>| patterns.as_deref().map(globs);
        Ok(Self {
            from: compile(&written.from).unwrap_or_default(),
            except: globs(&written.except),
            forbid: compile(&written.forbid).unwrap_or_default(),
            allow: compile(&written.allow),
            layers: written.layers.chunks(1).map(globs).collect(),
            independent: Globs::lenient([written
                .independent
                .trim_end_matches("/**")
                .trim_end_matches('/')]),
            written,
        })
    }

    pub fn forbids(&self, importer: &str, target: &str) -> bool {
        let layer = |file: &str| self.layers.iter().position(|layer| layer.matches(file));
        let is_limited = self.forbid.matches(target)
            || self
                .allow
                .as_ref()
                .is_some_and(|allow| !allow.matches(target));
        let goes_up = layer(importer)
            .zip(layer(target))
            .is_some_and(|(own, other)| other < own);
        let goes_across = self
            .island(importer)
            .zip(self.island(target))
            .is_some_and(|(own, other)| own != other);
        !self.except.matches(importer)
            && ((self.from.matches(importer) && is_limited) || goes_up || goes_across)
    }

    /// The forbidden package that a specifier is, or is below.
    pub fn forbidden_package(&self, importer: &str, specifier: &str) -> Option<&str> {
        if !self.from.matches(importer) || self.except.matches(importer) {
            return None;
        }
        let is_below = |package: &&String| {
            let rest = specifier
                .trim_start_matches("node:")
                .strip_prefix(package.trim_start_matches("node:"));
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', '.', ':']))
                || (package.contains('*') && fits(package, specifier))
        };
        self.written
            .forbid_packages
            .iter()
            .find(is_below)
            .map(String::as_str)
    }

    /// The independent folder that a file is in.
    pub fn island<'f>(&self, file: &'f str) -> Option<&'f str> {
        path::ancestors(path::parent(file))
            .filter(|folder| !folder.is_empty() && self.independent.matches(folder))
            .last()
    }
}
