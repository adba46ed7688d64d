//! Matches the names that Python code imports with the distributions that a project installs.

use super::manifest::{Manifest, normalised};
use crate::base::path;
use crate::base::text::has_word;
use crate::languages::Locked;
use crate::languages::{Declared, Need, PackageRules, Supply};
use crate::model::facts::FactTable;
use crate::model::index::Symbols;
use crate::model::language::{Language, is_lock_file, is_test};
use crate::model::view::FileId;

pub const RULES: PackageRules = PackageRules {
    name_of: |module| module.split('.').next().unwrap_or(module),
    entries_of: |_, _| None,
    supply: |need| Supply::sure_if(is_provided(need)),
    manifests: &["pyproject.toml", "setup.cfg", "setup.py"],
    is_fenced: false,
    declared_by: |view, file| {
        let manifest = Manifest::of(view, file)
            .and_then(Result::ok)
            .unwrap_or_default();
        let spelled = |it: &String| it.replace('_', "-");
        Declared {
            name: manifest.own_names.first().map(spelled),
            needs: manifest
                .requirements
                .iter()
                .chain(&manifest.tools)
                .map(spelled)
                .collect(),
            is_workspace: false,
            native_library: None,
        }
    },
    is_published,
    locked: |name, text| match name {
        "poetry.lock" | "uv.lock" | "pdm.lock" => Locked::from_toml(text, |source| {
            source.is_none_or(|source| source.get("editable").or(source.get("virtual")).is_none())
        }),
        _ => None,
    },
    version_tables: &["/project", "/tool/poetry"],
};

/// Modules whose distribution has a name that cannot be guessed from theirs.
const EXCEPTIONS: [(&str, &str); 30] = [
    ("PIL", "pillow"),
    ("sklearn", "scikit_learn"),
    ("skimage", "scikit_image"),
    ("cv2", "opencv"),
    ("bs4", "beautifulsoup4"),
    ("attr", "attrs"),
    ("git", "gitpython"),
    ("MySQLdb", "mysqlclient"),
    ("Crypto", "pycryptodome"),
    ("Cryptodome", "pycryptodomex"),
    ("pkg_resources", "setuptools"),
    ("_pytest", "pytest"),
    ("rest_framework", "djangorestframework"),
    ("google", "protobuf"),
    ("grpc", "grpcio"),
    ("dns", "dnspython"),
    ("fitz", "pymupdf"),
    ("Bio", "biopython"),
    ("wx", "wxpython"),
    ("gi", "pygobject"),
    ("win32api", "pywin32"),
    ("win32con", "pywin32"),
    ("mpl_toolkits", "matplotlib"),
    ("bson", "pymongo"),
    ("gridfs", "pymongo"),
    ("corsheaders", "django_cors_headers"),
    ("django_filters", "django_filter"),
    ("ruamel", "ruamel_yaml"),
    ("faiss", "faiss_cpu"),
    ("OpenSSL", "pyopenssl"),
];
/// They come with any environment that can install or test a project.
const ALWAYS_THERE: [&str; 4] = ["setuptools", "pip", "pkg_resources", "wheel"];

/// A test that names a module in a string may write it on the spot.
fn may_be_made_by(facts: &FactTable<'_>, file: FileId, module: &str) -> bool {
    let mut strings = facts.symbols(file).into_iter().flat_map(Symbols::strings);
    is_test(facts.view.path(file)) && strings.any(|(_, text)| has_word(text, module))
}

fn is_provided(need: &Need<'_>) -> bool {
    let (facts, importer, module) = (need.facts, need.importer, need.name);
    let (view, name) = (facts.view, normalised(module));
    let exception = EXCEPTIONS
        .iter()
        .find(|(own, _)| *own == module)
        .map(|(_, distribution)| *distribution);
    // `zope-interface` gives `zope`, `psycopg2-binary` gives `psycopg2`, and `PyYAML` gives `yaml`.
    let provides = |word: &String| {
        let has_part = format!("_{word}_").contains(&format!("_{name}_"))
            || word.strip_prefix("py") == Some(&name);
        // `djangorestframework-simplejwt` gives `rest_framework_simplejwt`.
        let joined = name.replace('_', "");
        has_part
            || word.trim_end_matches(|letter: char| letter.is_ascii_digit()) == name
            || (joined.len() > 5 && word.replace('_', "").ends_with(&joined))
            || word.strip_suffix("py") == Some(&name)
            || exception.is_some_and(|it| word.starts_with(it))
    };
    let has_it = |manifest: &Manifest| {
        let mut names = manifest
            .requirements
            .iter()
            .chain(&manifest.tools)
            .chain(&manifest.own_names);
        // A distribution of stubs installs nothing that runs.
        let is_stub = |word: &String| {
            (word.starts_with("types_") || word.ends_with("_stubs")) && *word != name
        };
        names.any(|word| !is_stub(word) && provides(word))
    };
    let lists_it = |file: FileId| {
        let is_stale = need.was_declared && is_lock_file(path::file_name(view.path(file)));
        !is_stale
            && Manifest::with_includes(view, file)
                .iter()
                .any(|it| has_it(it))
    };
    let own_list = view.read(importer).map(|it| Manifest::of_script(&it));
    // A script or a test may put any folder on the path.
    let is_local = |file: FileId| {
        let stem = path::without_extension(view.path(file));
        view.class(file).language() == Some(Language::Python)
            && path::file_name(stem.trim_end_matches("/__init__")) == module
    };
    // Such a name is the interpreter's own, or a native part of some other package.
    module.starts_with('_')
        || ALWAYS_THERE.contains(&module)
        || own_list.is_some_and(|it| has_it(&it))
        || may_be_made_by(facts, importer, module)
        || view.files().any(|file| is_local(file) || lists_it(file))
}

/// A distribution offers every name that has no underscore before it or before a module above it.
fn is_published(facts: &FactTable<'_>, file: FileId, name: Option<&str>) -> bool {
    let (view, place) = (facts.view, facts.view.path(file));
    let is_listed =
        name.is_some_and(|name| facts.get(file).is_some_and(|it| it.export(name).is_some()));
    let is_private = place
        .split('/')
        .chain(name)
        .any(|part| part.starts_with('_') && !part.starts_with("__"));
    let builds_package = |folder: &str| {
        let manifest =
            |name: &&str| Manifest::of(view, view.find(&path::child(folder, name))?)?.ok();
        ["setup.py", "pyproject.toml"]
            .iter()
            .filter_map(manifest)
            .any(|it| it.builds_package)
    };
    is_listed
        || path::file_name(place).starts_with("__") && name.is_none()
        || (!is_private && path::ancestors(path::parent(place)).any(builds_package))
}
