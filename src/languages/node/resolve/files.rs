//! Completes a path with an extension or an index file, in the compiler's order.

use rustc_hash::FxHashMap;

use crate::base::path;
use crate::model::language::is_declaration;
use crate::model::view::{FileId, View};

/// In order of preference.
pub const EXTENSIONS: [&str; 14] = [
    "ts", "tsx", "d.ts", "js", "jsx", "mts", "d.mts", "mjs", "cts", "d.cts", "cjs", "json", "vue",
    "svelte",
];
const PLATFORMS: [&str; 4] = ["ios", "android", "native", "web"];

/// The files that share a path up to their extension.
#[derive(Default)]
pub struct Stem {
    /// With their places in `EXTENSIONS`, sorted.
    files: Vec<(usize, FileId)>,
    pub platforms: Vec<FileId>,
}

pub struct Files<'a> {
    view: &'a View,
    stems: FxHashMap<&'a str, Stem>,
}

/// What a path may mean.
#[derive(Default, Clone, Copy)]
pub struct Matches<'a> {
    pub code: Option<FileId>,
    /// A declaration file that the compiler would take before `code`.
    pub types: Option<FileId>,
    pub platforms: &'a [FileId],
    /// How many files the path could mean.
    pub candidates: usize,
    /// Only a test runner finds the file by this name.
    pub is_for_tests: bool,
}

impl Matches<'_> {
    pub fn exactly(file: FileId) -> Self {
        Self {
            code: Some(file),
            candidates: 1,
            ..Self::default()
        }
    }

    pub fn file(&self, for_types: bool) -> Option<FileId> {
        if for_types {
            self.types.or(self.code)
        } else {
            self.code.or(self.types)
        }
    }
}

pub fn split_extension(file: &str) -> Option<(&str, usize)> {
    let (mut stem, mut extension) = (path::without_extension(file), path::extension(file));
    if is_declaration(file) && stem.ends_with(".d") {
        stem = &stem[..stem.len() - 2];
        extension = &file[stem.len() + 1..];
    }
    Some((
        stem,
        EXTENSIONS.iter().position(|known| *known == extension)?,
    ))
}

/// The extensions that a written one may stand for.
fn substitutes(extension: &str) -> &'static [&'static str] {
    match extension {
        "js" | "jsx" => &EXTENSIONS[0..5],
        "mjs" => &EXTENSIONS[5..8],
        "cjs" => &EXTENSIONS[8..11],
        // With `allowImportingTsExtensions`, `./x.ts` may mean its declarations.
        "ts" => &["ts", "d.ts"],
        _ => &[],
    }
}

impl<'a> Files<'a> {
    pub fn new(view: &'a View) -> Self {
        let mut stems: FxHashMap<&str, Stem> = FxHashMap::default();
        stems.reserve(view.id_count());
        for (file, (stem, rank)) in view
            .files()
            .filter_map(|file| Some((file, split_extension(view.path(file))?)))
        {
            let files = &mut stems.entry(stem).or_default().files;
            files.insert(
                files.partition_point(|(earlier, _)| *earlier < rank),
                (rank, file),
            );
            if PLATFORMS.contains(&path::extension(stem)) && view.class(file).language().is_some() {
                stems
                    .entry(path::without_extension(stem))
                    .or_default()
                    .platforms
                    .push(file);
            }
        }
        Self { view, stems }
    }

    pub fn with_stem(&self, stem: &str, allowed: &[&str]) -> Option<Matches<'_>> {
        let stem = self.stems.get(stem)?;
        let mut found = Matches {
            platforms: &stem.platforms,
            ..Matches::default()
        };
        for (rank, file) in stem
            .files
            .iter()
            .filter(|(rank, _)| allowed.contains(&EXTENSIONS[*rank]))
        {
            match EXTENSIONS[*rank] {
                "json" | "vue" | "svelte" if found.types.or(found.code).is_some() => {}
                extension if extension.starts_with("d.") => {
                    if found.code.is_none() {
                        found.types.get_or_insert(*file);
                    }
                }
                _ => {
                    (found.code, found.candidates) =
                        (found.code.or(Some(*file)), found.candidates + 1)
                }
            }
        }
        found.candidates = found.candidates.max(1);
        (found.file(false).is_some() || !found.platforms.is_empty()).then_some(found)
    }

    /// With `prefers_written`, `./x.js` means itself even where `x.ts` is beside it, as it does for Node.
    pub fn file(&self, target: &str, prefers_written: bool) -> Option<Matches<'_>> {
        let extension = path::extension(target);
        let written = if extension.is_empty() {
            None
        } else {
            self.view.find(target)
        };
        let allowed = Some(substitutes(extension)).filter(|allowed| !allowed.is_empty());
        let substituted =
            allowed.and_then(|allowed| self.with_stem(path::without_extension(target), allowed));
        match (written, substituted) {
            (Some(file), Some(found)) if prefers_written => Some(Matches {
                code: Some(file),
                ..found
            }),
            (_, Some(found)) => Some(found),
            (Some(file), None) => Some(self.declared_by(file).unwrap_or(Matches::exactly(file))),
            (None, None) => self.with_stem(target, &EXTENSIONS).or_else(|| {
                // `data.d.json.ts` declares `data.json`.
                let declaration = format!("{}.d.{extension}.ts", path::without_extension(target));
                self.view.find(&declaration).map(Matches::exactly)
            }),
        }
    }

    /// The script beside a declaration file, which is what runs even when `paths` names the declaration.
    fn declared_by(&self, file: FileId) -> Option<Matches<'_>> {
        let (stem, rank) = split_extension(self.view.path(file))?;
        let script = match EXTENSIONS[rank] {
            "d.ts" => "js",
            "d.mts" => "mjs",
            "d.cts" => "cjs",
            _ => return None,
        };
        self.with_stem(stem, &[EXTENSIONS[rank], script])
    }

    pub fn index(&self, folder: &str) -> Option<Matches<'_>> {
        self.with_stem(&path::child(folder, "index"), &EXTENSIONS)
    }
}

pub fn is_asset_extension(extension: &str) -> bool {
    const ASSETS: &str = "css scss sass less styl svg png jpg jpeg gif webp avif ico woff woff2 ttf mp3 mp4 webm wav pdf \
        md mdx txt html json yaml yml graphql gql vue svelte astro";
    ASSETS.split(' ').any(|known| known == extension)
}

/// Every path that would have satisfied `target`, starting with one in the importer's own language.
pub fn candidates(target: &str, is_javascript: bool) -> impl Iterator<Item = String> {
    let extension = path::extension(target);
    let likeliest = match extension {
        "" => format!("{target}.{}", if is_javascript { "js" } else { "ts" }),
        "js" if !is_javascript => format!("{}.ts", path::without_extension(target)),
        _ => target.to_owned(),
    };
    let is_complete = EXTENSIONS.contains(&extension) || (2..=5).contains(&extension.len());
    let appended = EXTENSIONS[..5]
        .iter()
        .filter(move |_| !EXTENSIONS.contains(&extension))
        .flat_map(move |added| {
            [
                Some(format!("{target}.{added}")),
                (!is_complete).then(|| format!("{target}/index.{added}")),
            ]
        });
    let substituted = substitutes(extension)
        .iter()
        .map(|other| format!("{}.{other}", path::without_extension(target)));
    [likeliest, target.to_owned(), format!("{target}.json")]
        .into_iter()
        .chain(appended.flatten())
        .chain(substituted)
}
