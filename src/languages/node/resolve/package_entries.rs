//! Takes a specifier that names a package to a file in it: `exports`, `imports`, `main`, and the source of unbuilt output.

use super::files::{self, EXTENSIONS};
use super::locate::{Importer, Located, Request};
use super::packages::{self, Package, Provider};
use super::{Resolver, builtins};
use crate::base::path;
use crate::model::edge::GapKind;
use crate::resolve::Outcome;

const OUTPUT_FOLDERS: [&str; 3] = ["dist", "lib", "build"];
const FORMAT_FOLDERS: [&str; 7] = ["esm", "cjs", "es", "mjs", "commonjs", "types", "src"];

impl<'a> Resolver<'_, 'a> {
    /// `None` when no package has a claim to the specifier.
    pub(super) fn in_packages(
        &self,
        importer: &Importer<'_, 'a>,
        request: Request<'_>,
    ) -> Option<Located<'_>> {
        let specifier = request.specifier;
        if builtins::contains(specifier) {
            return Some(Err(Outcome::NodeBuiltin));
        }
        if ["http:", "https:", "data:", "npm:", "jsr:"]
            .iter()
            .any(|scheme| specifier.starts_with(scheme))
        {
            return Some(Err(Outcome::External));
        }
        if specifier.starts_with('#') {
            let package = importer.packages.first()?;
            let targets =
                packages::map_targets(&package.manifest.fields["imports"], specifier, &|it| {
                    request.meets(importer, it)
                });
            return match targets.first()? {
                bare if !bare.starts_with(['.', '#']) => self.in_packages(
                    importer,
                    Request {
                        specifier: bare,
                        ..request
                    },
                ),
                _ => Some(self.first_of(package, &targets)),
            };
        }
        let (name, subpath) = packages::split(specifier);
        let package = match self
            .packages
            .provider(name, importer.folder, &importer.packages)
        {
            Provider::Local(package) => package,
            Provider::External => return Some(Err(Outcome::External)),
            Provider::Types if request.is_for_types => return Some(Err(Outcome::External)),
            Provider::Types => return Some(Err(Outcome::Presumed(importer.manifest()))),
            Provider::Ambiguous => return Some(Err(Outcome::Gap(GapKind::Ambiguous))),
            Provider::Unknown => return self.in_committed_modules(importer, request),
        };
        Some(self.in_package(importer, request, package, subpath))
    }

    /// Some projects commit a `node_modules` folder, to give local code a bare name.
    fn in_committed_modules(
        &self,
        importer: &Importer<'_, 'a>,
        request: Request<'_>,
    ) -> Option<Located<'_>> {
        let (name, subpath) = packages::split(request.specifier);
        path::ancestors(importer.folder)
            .map(|above| path::child(above, "node_modules"))
            .find_map(|modules| {
                match self.packages.at(&path::child(&modules, name)) {
                    Some(package) => self.in_package(importer, request, package, subpath).ok(),
                    None => self.file_or_folder(
                        importer,
                        request,
                        &path::join(&modules, request.specifier)?,
                    ),
                }
                .map(Ok)
            })
    }

    fn in_package(
        &self,
        importer: &Importer<'_, 'a>,
        request: Request<'_>,
        package: &Package<'a>,
        subpath: &str,
    ) -> Located<'_> {
        let is_active = |condition: &str| request.meets(importer, condition);
        let located = match &package.manifest.fields["exports"] {
            serde_json::Value::Null if subpath.is_empty() => self.main_of(package, request),
            serde_json::Value::Null => self.first_of(package, &[subpath]),
            exports => self.first_of(
                package,
                &packages::map_targets(exports, &path::child(".", subpath), &is_active),
            ),
        };
        // pnpm links the folder that is published, which has a manifest of its own once it is built.
        match package.manifest.fields["publishConfig"]["directory"].as_str() {
            Some(folder) => located.or_else(|_| {
                self.first_of(package, &[path::child(folder, subpath)])
                    .map_err(Outcome::uncertain)
            }),
            None => located,
        }
    }

    pub(super) fn main_of(&self, package: &Package<'a>, request: Request<'_>) -> Located<'_> {
        let fields = match request {
            Request {
                is_for_types: true, ..
            } => ["types", "typings", "main", "module", "source"],
            _ => ["main", "module", "source", "types", "typings"],
        };
        let declared = fields
            .iter()
            .filter_map(|field| package.manifest.fields[field].as_str());
        self.first_of(
            package,
            &declared.chain(["index", "dist/index"]).collect::<Vec<_>>(),
        )
    }

    /// The first of a package's targets that exists, or whose source does.
    fn first_of(&self, package: &Package<'a>, targets: &[impl AsRef<str>]) -> Located<'_> {
        let places: Vec<_> = targets
            .iter()
            .filter_map(|target| path::join(package.folder, target.as_ref()))
            .collect();
        let exists = |place: &str| {
            self.files
                .file(place, false)
                .or_else(|| self.files.index(place))
        };
        let source = |place: &str| {
            let sources = self.sources_of(package, place);
            let compiled = |source: &String| {
                self.files
                    .with_stem(files::split_extension(source)?.0, &EXTENSIONS[..11])
            };
            sources
                .iter()
                .find_map(|source| compiled(source).or_else(|| exists(source)))
        };
        places
            .iter()
            .find_map(|place| exists(place).or_else(|| source(place)))
            .ok_or_else(|| self.absent(&places, true))
    }

    /// Where the source of a file of unbuilt output may be.
    pub(super) fn sources_of(&self, package: &Package<'a>, output: &str) -> Vec<String> {
        let conventional = path::child(package.folder, "src");
        let field =
            |name: &str| path::join(package.folder, package.manifest.fields[name].as_str()?);
        let is_main = ["main", "module"]
            .iter()
            .any(|it| field(it).as_deref() == Some(output));
        let mut sources = Vec::from_iter(field("source").filter(|_| is_main));
        for config in self.tsconfigs.in_folder(package.folder) {
            for inner in config
                .out_dirs
                .iter()
                .filter_map(|out| path::below(output, out))
            {
                let roots = config
                    .root_dir
                    .as_deref()
                    .map_or(vec![&*conventional, package.folder], |root| vec![root]);
                sources.extend(roots.into_iter().map(|root| path::child(root, inner)));
            }
        }
        sources.extend(conventional_sources(package.folder, output));
        sources
    }
}

/// Where habit puts the source of a package's output: `src/saw` for `dist/saw` and `dist/esm/saw`.
pub fn conventional_sources(package: &str, output: &str) -> Vec<String> {
    let without = |folders: &[&str], inner| folders.iter().find_map(|it| path::below(inner, it));
    let inner = path::below(output, package).and_then(|it| without(&OUTPUT_FOLDERS, it));
    let deeper = inner.and_then(|it| without(&FORMAT_FOLDERS, it));
    let source = |inner| path::child(&path::child(package, "src"), inner);
    inner.into_iter().chain(deeper).map(source).collect()
}
