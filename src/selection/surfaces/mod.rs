//! `opcore affected`: the declared surfaces that a change can alter. A wrong "unaffected" ships a regression, so
//! a doubt selects every surface that it may concern.

mod adapters;
mod bundle;
mod doubts;
mod global;
mod site;

use std::collections::BTreeSet;

use self::site::Site;
use super::tests::is_about_the_project;
use super::walks::changed_files;
use crate::analysis::{Analysis, Options};
use crate::base::error::{Error, IssueCode, Result};
use crate::base::limits;
use crate::base::text::{counted, listed};
use crate::capture::Selection;
use crate::config::globs;
use crate::model::language::is_test;
use crate::model::view::FileId;
use crate::query::links::Links;
use crate::report::query::{
    AffectedReport, AffectedSchema, AffectedSurface, Extent, SkippedSurface, Widening, WideningCode,
};
use crate::workspace::{Package, Scope};

#[derive(Clone, Copy, Default)]
pub struct Question {
    pub forces_all: bool,
    /// It asks for the workspace's packages, in place of surfaces.
    pub is_for_packages: bool,
}

pub fn run(
    selection: &Selection,
    options: &Options<'_>,
    question: Question,
) -> Result<AffectedReport> {
    crate::query::answer(selection, options, |analysis| ask(analysis, question))
}

pub fn ask(analysis: &Analysis<'_>, question: Question) -> Result<AffectedReport> {
    let links = Links::of(&analysis.after)?;
    let mut report = AffectedReport {
        schema: AffectedSchema::V1,
        selection: Extent::Some,
        reasons: Vec::from_iter(question.forces_all.then(|| Widening {
            code: WideningCode::Forced,
            path: "".into(),
        })),
        affected: Vec::new(),
        skipped: Vec::new(),
        packages: None,
        affected_count: 0,
        skipped_count: 0,
        truncated: false,
        links: links.statuses.clone(),
    };
    match question.is_for_packages {
        true => add_packages(analysis, &mut report),
        false => add_surfaces(analysis, &links, &mut report)?,
    }
    if !report.reasons.is_empty() && report.skipped_count == 0 {
        report.selection = Extent::All;
    }
    Ok(report)
}

fn add_packages(analysis: &Analysis<'_>, report: &mut AffectedReport) {
    let (values, after) = (&analysis.settings.values, &analysis.after);
    let (ignored, packages) = (globs(&values.surfaces.ignore), after.workspace());
    let (documents, mut scope) = (globs(&values.tests.ignore), Scope::default());
    for file in changed_files(analysis) {
        let (place, is_read) = (
            after.path(file),
            !after.graph.importers().of(file.0).is_empty(),
        );
        if !is_read && (ignored.matches(place) || is_about_the_project(place)) {
            continue;
        }
        // A document may be a package's content, but no other package builds on it or on a test.
        let is_own = !is_read && (is_test(place) || documents.matches(place));
        scope.extend(if is_own {
            packages.only_that_of(file)
        } else {
            packages.scope_of(file)
        });
    }
    let name = |it: &Package| {
        it.declared
            .name
            .clone()
            .filter(|_| !it.declared.is_workspace)
    };
    let all: BTreeSet<_> = packages.all().iter().filter_map(name).collect();
    let own: BTreeSet<_> = packages.within(&scope).filter_map(name).collect();
    let names = if report.reasons.is_empty() {
        &own
    } else {
        &all
    };
    (report.affected_count, report.skipped_count) = (names.len(), all.len() - names.len());
    report.packages = Some(names.iter().cloned().collect());
}

fn add_surfaces(analysis: &Analysis<'_>, links: &Links, report: &mut AffectedReport) -> Result<()> {
    let settings = &analysis.settings;
    if settings.values.surfaces.entries.is_empty() && settings.values.surfaces.each.is_empty() {
        let next_step = r#"declare them in .opcore.json, as in "surfaces": { "each": ["src/app/**/page.tsx"] }, or ask for --packages"#;
        return Err(Error::new(
            IssueCode::BadConfiguration,
            "no surfaces are declared, so there is nothing to select from",
            next_step,
        ));
    }
    let mut sites = vec![Site::new(&analysis.after, settings, links)];
    sites.extend(
        analysis
            .befores
            .first()
            .map(|it| Site::new(it, settings, &Links::of(it).unwrap_or_default())),
    );
    let (now, changed) = (&sites[0], with_namers(&sites, changed_files(analysis))?);
    let (mut reasons, mut doubted) = (BTreeSet::new(), Scope::default());
    let mut is_all = !report.reasons.is_empty();
    let folder_of = |file: &FileId| now.packages.package_of(*file).map(|it| &it.folder);
    let homes: BTreeSet<_> = now.shown.iter().map(folder_of).collect();
    let outer_shell: Vec<_> = now
        .shell
        .iter()
        .copied()
        .filter(|it| !homes.contains(&folder_of(it)))
        .collect();
    for (reason, cause) in doubts::find(&sites, settings, &changed) {
        let scope = cause.map(|it| now.packages.scope_of(it));
        let is_within = |file: &FileId| {
            scope
                .as_ref()
                .is_none_or(|it| now.packages.is_in(it, *file))
        };
        // What concerns a shell in a package of its own concerns all that it may show.
        let is_everywhere = scope.is_none() || outer_shell.iter().any(is_within);
        if is_everywhere || now.shown.iter().any(is_within) {
            reasons.insert(reason);
            is_all |= is_everywhere;
            doubted.extend(scope.unwrap_or_default());
        }
    }
    report.reasons.extend(reasons);

    let walks: Vec<_> = sites.iter().map(|it| it.takers_of(&changed)).collect();
    let mut steps = 0;
    for (name, surface) in &now.surfaces {
        let chains = sites.iter().zip(&walks).flat_map(|(site, walk)| {
            let own = site
                .surfaces
                .get(name)
                .into_iter()
                .flat_map(|it| it.entries.iter().chain(&it.around));
            own.filter_map(move |it| site.via(walk, *it))
        });
        let is_doubted = || {
            surface
                .entries
                .iter()
                .chain(&surface.around)
                .any(|it| now.packages.is_in(&doubted, *it))
        };
        match chains.min_by_key(Vec::len) {
            None if !is_all && !is_doubted() => report.skipped.push(SkippedSurface {
                surface: name.clone(),
                why: why_skipped(now, name, &mut steps),
            }),
            chain => report.affected.push(AffectedSurface {
                surface: name.clone(),
                via: chain.unwrap_or_default(),
            }),
        }
    }
    (report.affected_count, report.skipped_count) = (report.affected.len(), report.skipped.len());
    Ok(())
}

/// A changed public file counts as a change to the files that name it. One that nothing names or imports stays a doubt.
fn with_namers(sites: &[Site<'_, '_>], changed: Vec<FileId>) -> Result<Vec<FileId>> {
    let mut all = BTreeSet::new();
    for file in changed {
        let namers = doubts::namers(&sites[0], file)?.unwrap_or_default();
        let is_placed = !namers.is_empty() && !sites.iter().any(|it| it.is_read(file));
        all.extend(namers.into_iter().chain((!is_placed).then_some(file)));
    }
    Ok(all.into_iter().collect())
}

/// `steps` counts the work over all surfaces. With very many, counting each one's files would cost more than the answer.
fn why_skipped(site: &Site<'_, '_>, name: &str, steps: &mut usize) -> String {
    let (surface, mut size) = (&site.surfaces[name], "files".to_owned());
    if *steps < limits::SURFACE_STEPS {
        let loaded = site.taken_by(
            surface.entries.iter().chain(&surface.around).copied(),
            |_| true,
        );
        *steps += loaded.len();
        size = counted(loaded.len(), "file");
    }
    let entries = Vec::from_iter(surface.entries.iter().map(|it| site.state.path(*it)));
    format!(
        "no change to the {size} that {} loads, or to anything global",
        listed(&entries, 3)
    )
}
