//! The changes and the imports that may alter surfaces in ways that no edge shows.

use super::site::{Site, generated_imports};
use crate::base::error::Result;
use crate::base::path;
use crate::config::{Settings, globs};
use crate::model::language::{CONFIG_FILE, is_test};
use crate::model::view::FileId;
use crate::query::unknown::open_imports;
use crate::report::query::{Widening, WideningCode};
use crate::selection::walks::widening;

/// A reason, and the file whose packages it concerns. With none it concerns every surface.
pub type Doubt = (Widening, Option<FileId>);

/// The after view's site comes first.
pub fn find(sites: &[Site<'_, '_>], settings: &Settings, changed: &[FileId]) -> Vec<Doubt> {
    let (now, mut doubts) = (&sites[0], changes_beyond_surfaces(sites, settings, changed));
    doubts.extend(
        sites
            .iter()
            .flat_map(|site| changes_below_unlisted(site, changed)),
    );
    let written = &settings.values.surfaces;
    let is_empty = |name: &String| sites.iter().all(|it| it.surfaces[name].entries.is_empty());
    let unmatched = written
        .entries
        .iter()
        .filter(|(name, _)| is_empty(name))
        .filter_map(|(_, it)| it.first());
    let matches_nothing = |pattern: &&String| {
        let glob = globs(std::slice::from_ref(*pattern));
        !sites
            .iter()
            .flat_map(|it| it.surfaces.keys())
            .any(|it| glob.matches(it))
    };
    for pattern in unmatched.chain(written.each.iter().filter(matches_nothing)) {
        doubts.push((
            Widening {
                code: WideningCode::MissingEntry,
                path: pattern.as_str().into(),
            },
            None,
        ));
    }
    let ignored = globs(&written.ignore);
    let globals = now
        .globals
        .iter()
        .filter(|it| !ignored.matches(now.state.path(**it)) && concerns_surfaces(now, **it));
    let starts = now.shown.iter().chain(&now.shell).chain(globals).copied();
    for file in now.taken_by(starts.filter(|_| !changed.is_empty()), |_| true) {
        let is_for_types = |line| {
            now.state
                .facts
                .imports(file)
                .iter()
                .any(|it| it.line == line && it.is_for_types())
        };
        let is_generated = |line| generated_imports(now.state, file).any(|it| it == line);
        let sites = open_imports(now.state, file)
            .filter(|it| !is_for_types(it.line) && !is_generated(it.line));
        doubts.extend(sites.map(|it| (widening(now.state, &it), None)));
    }
    doubts
}

/// The changed files that a framework may load through source which no adapter lists.
fn changes_below_unlisted(site: &Site<'_, '_>, changed: &[FileId]) -> Vec<Doubt> {
    let mut doubts = Vec::new();
    for (surface, unlisted) in &site.unlisted {
        let loaded = site.taken_by(unlisted.iter().copied(), |file| !site.shown.contains(&file));
        for file in changed
            .iter()
            .filter(|file| loaded.contains(file) && site.is_read(**file))
        {
            doubts.push((
                Widening {
                    code: WideningCode::ReachesShell,
                    path: site.state.path(*file).clone(),
                },
                Some(*surface),
            ));
        }
    }
    doubts
}

fn concerns_surfaces(site: &Site<'_, '_>, file: FileId) -> bool {
    let scope = site.packages.scope_of(file);
    site.shown
        .iter()
        .chain(&site.shell)
        .any(|it| site.packages.is_in(&scope, *it))
}

/// The changed files that may show on any surface.
fn changes_beyond_surfaces(
    sites: &[Site<'_, '_>],
    settings: &Settings,
    changed: &[FileId],
) -> Vec<Doubt> {
    let (now, mut doubts, written) = (&sites[0], Vec::new(), &settings.values.surfaces);
    let (ignored, declared) = (globs(&written.ignore), globs(&written.global));
    let is_declared = |file: FileId| {
        declared.matches(now.state.path(file)) || &**now.state.path(file) == CONFIG_FILE
    };
    let below_shells: Vec<_> = sites
        .iter()
        .map(|site| site.taken_by(site.shell.iter().copied(), |it| !site.shown.contains(&it)))
        .collect();
    let shown: Vec<_> = sites
        .iter()
        .map(|site| site.taken_by(site.shown.iter().chain(&site.shell).copied(), |_| true))
        .collect();
    for file in changed.iter().copied() {
        let path = now.state.path(file);
        let is_read = sites.iter().any(|it| it.is_read(file));
        let is_shown = shown.iter().any(|it| it.contains(&file));
        let imports_differ = || {
            sites.windows(2).any(|pair| {
                !pair[0].has_same_imports(&pair[1], file)
                    && pair[0].globals_below(file) != pair[1].globals_below(file)
            })
        };
        let mut add = |code, cause: FileId| {
            doubts.push((
                Widening {
                    code,
                    path: path.clone(),
                },
                Some(cause).filter(|it| !is_declared(*it)),
            ))
        };
        let mut globals = sites.iter().flat_map(|site| {
            let takers = site
                .takers_of(&[file])
                .widest()
                .order
                .clone()
                .into_iter()
                .map(FileId);
            takers.filter(|it| site.globals.contains(it))
        });
        let is_idle = |it: &FileId| {
            ignored.matches(now.state.path(*it))
                && !is_declared(*it)
                && shown.iter().all(|all| !all.contains(it))
                && now.state.view.class(*it).language().is_some()
        };
        if sites.iter().any(|it| it.globals.contains(&file)) && !is_idle(&file) {
            add(WideningCode::GlobalChanged, file);
            // Those that it is part of may concern other packages.
            globals
                .filter(|it| *it != file && !is_idle(it))
                .for_each(|it| add(WideningCode::GlobalChanged, it));
        } else if let Some(first) = globals.find(|it| !is_idle(it)) {
            globals
                .filter(|it| !is_idle(it))
                .chain([first])
                .for_each(|it| add(WideningCode::ImportedByGlobal, it));
        } else if (!is_read && is_test(path) && now.state.view.class(file).language().is_some())
            || (!is_shown && ignored.matches(path))
        {
            continue;
        } else if imports_differ() {
            add(WideningCode::GlobalImportChanged, file);
        } else if below_shells.iter().any(|it| it.contains(&file)) {
            doubts.push((
                Widening {
                    code: WideningCode::ReachesShell,
                    path: path.clone(),
                },
                None,
            ));
        } else if !is_read {
            add(WideningCode::UnreachedChange, file);
        }
    }
    doubts
}

/// The files that may name a public file by its URL. `None` for a file that is not served as it is.
pub fn namers(site: &Site<'_, '_>, file: FileId) -> Result<Option<Vec<FileId>>> {
    let (view, place) = (site.state.view, site.state.path(file));
    let is_served = |folder: &&str| {
        matches!(path::file_name(folder), "public" | "static")
            && view
                .find(&path::child(path::parent(folder), "package.json"))
                .is_some()
    };
    let Some(root) = path::ancestors(path::parent(place)).find(is_served) else {
        return Ok(None);
    };
    // A URL may be put together from its folder, or from a computed name and its extension.
    let url = &place[root.len()..];
    let mut signs = vec![
        path::file_name(url).to_owned(),
        format!("}}.{}", path::extension(url)),
        format!("'.{}'", path::extension(url)),
        format!("\".{}\"", path::extension(url)),
    ];
    let folders = path::ancestors(path::parent(url)).filter(|it| !it.is_empty());
    signs.extend(
        folders.flat_map(|it| {
            ["/$", "/'", "/\"", "/{", "'", "\"", "`"].map(|end| format!("{it}{end}"))
        }),
    );
    let mut namers = Vec::new();
    let may_hold_urls = |it: &FileId| {
        view.class(*it).dialect.is_some()
            || matches!(
                path::extension(view.path(*it)),
                "html" | "json" | "webmanifest" | "md" | "yml" | "yaml"
            )
    };
    for other in view.files().filter(may_hold_urls).filter(|it| *it != file) {
        let text = view.text(other)?.unwrap_or_default();
        namers.extend(signs.iter().any(|it| text.contains(it)).then_some(other));
    }
    Ok(Some(namers))
}
