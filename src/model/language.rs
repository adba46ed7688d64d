//! What a file's name says about it: its language, and whether it is a test or a manifest.

use crate::base::path;
use schemars::JsonSchema;
use serde::Deserialize;
use serde::Serialize;
use strum::Display;
use strum::IntoStaticStr;
use strum::VariantArray;

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    JsonSchema,
    Display,
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Language {
    Node,
    Python,
    Rust,
    Go,
}

impl Language {
    /// Whether its compiler refuses an import or a variable that nothing uses.
    pub fn refuses_unused_names(self) -> bool {
        self == Self::Go
    }

    /// Whether a line break can end a statement, though a formatter adds and drops them as it wraps lines.
    pub fn has_unstable_line_breaks(self) -> bool {
        self == Self::Node
    }

    /// Whether its programs may load a library that another language was compiled to.
    pub fn loads_native_modules(self) -> bool {
        self != Self::Go
    }

    /// Whether a package may install modules that do not bear its name, as a Python distribution may.
    pub fn installs_under_any_name(self) -> bool {
        self == Self::Python
    }
}

/// How a file is read. Part of the cache key, so the numbers are fixed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Dialect {
    TypeScript = 1,
    /// TSX, JSX and plain JavaScript: one grammar reads all three.
    Tsx = 2,
    Vue = 3,
    Svelte = 4,
    Astro = 5,
    Python = 6,
    Rust = 7,
    Go = 8,
    Stylesheet = 9,
    Mdx = 10,
}

impl Dialect {
    /// `None` for a stylesheet or an MDX page, which has edges but is not source.
    pub fn language(self) -> Option<Language> {
        match self {
            Self::TypeScript | Self::Tsx | Self::Vue | Self::Svelte | Self::Astro => {
                Some(Language::Node)
            }
            Self::Python => Some(Language::Python),
            Self::Rust => Some(Language::Rust),
            Self::Go => Some(Language::Go),
            Self::Stylesheet | Self::Mdx => None,
        }
    }

    /// The language whose tools read it.
    pub fn home(self) -> Language {
        self.language().unwrap_or(Language::Node)
    }

    pub fn is_component(self) -> bool {
        matches!(self, Self::Vue | Self::Svelte | Self::Astro)
    }
}

#[derive(Debug, Clone, Copy)]
pub struct FileClass {
    pub dialect: Option<Dialect>,
    /// Read as data to resolve imports or to configure the run.
    pub is_manifest: bool,
    /// Source in a language that has no extractor.
    pub is_unsupported: bool,
}

impl FileClass {
    // Inlined, so that a scan which only asks `is_read` does not work out the rest.
    #[inline(always)]
    pub fn of(path: &str) -> Self {
        let name = path::file_name(path);
        let extension = path::extension(name);
        Self {
            dialect: dialect(extension),
            is_manifest: is_manifest(name) || is_requirements(path),
            is_unsupported: is_unsupported(extension),
        }
    }

    pub fn language(self) -> Option<Language> {
        self.dialect?.language()
    }

    /// The language whose rules answer for the file. Only JavaScript imports files in no language.
    pub fn home(self) -> Language {
        self.language().unwrap_or(Language::Node)
    }

    /// Whether a run may read the file's bytes and not just its identity.
    pub fn is_read(self) -> bool {
        self.dialect.is_some() || self.is_manifest
    }
}

fn dialect(extension: &str) -> Option<Dialect> {
    Some(match extension {
        "ts" | "mts" | "cts" => Dialect::TypeScript,
        "tsx" | "js" | "jsx" | "mjs" | "cjs" => Dialect::Tsx,
        "vue" => Dialect::Vue,
        "mdx" => Dialect::Mdx,
        "svelte" => Dialect::Svelte,
        "astro" => Dialect::Astro,
        "py" | "pyi" => Dialect::Python,
        "rs" => Dialect::Rust,
        "go" => Dialect::Go,
        "css" | "scss" | "sass" | "less" | "styl" | "pcss" => Dialect::Stylesheet,
        _ => return None,
    })
}

#[rustfmt::skip]
fn is_unsupported(extension: &str) -> bool {
    matches!(
        extension,
        "sh" | "bash" | "zsh" | "fish" | "ps1" | "bat" | "tf" | "tfvars" | "hcl" | "proto" | "c" | "h" | "cc" | "cpp"
            | "cxx" | "hh" | "hpp" | "hxx" | "m" | "mm" | "cu" | "java" | "kt" | "kts" | "scala" | "groovy" | "cs"
            | "fs" | "vb" | "rb" | "php" | "swift" | "dart" | "lua" | "pl" | "pm" | "ex" | "exs" | "erl" | "hs"
            | "ml" | "clj" | "zig" | "nim" | "jl" | "r" | "R" | "pyx" | "pxd" | "elm" | "coffee" | "sol"
    )
}

pub const CONFIG_FILE: &str = ".opcore.json";
pub const LINKS_FILE: &str = ".opcore-links.json";

#[rustfmt::skip]
fn is_manifest(name: &str) -> bool {
    matches!(
        name,
        CONFIG_FILE | LINKS_FILE | ".gitignore" | ".gitattributes" | "package.json" | "pnpm-workspace.yaml"
            | "pyproject.toml" | "setup.cfg" | "setup.py" | "pytest.ini" | "tox.ini" | "Cargo.toml" | "go.mod"
            | "go.work"
    ) || is_tsconfig(name) || name == "pytest.toml" }

/// A list of Python packages for pip, such as `requirements-dev.txt` or `requirements/base.in`.
pub fn is_requirements(file: &str) -> bool {
    (file.ends_with(".txt") || file.ends_with(".in"))
        && (path::file_name(file).contains("requirements")
            || path::has_folder(file, &["requirements"]))
}

pub fn is_tsconfig(name: &str) -> bool {
    (name.starts_with("tsconfig") || name.starts_with("jsconfig")) && name.ends_with(".json")
}

#[rustfmt::skip]
pub fn is_lock_file(name: &str) -> bool {
    matches!(
        name,
        "package-lock.json" | "npm-shrinkwrap.json" | "yarn.lock" | "pnpm-lock.yaml" | "bun.lock" | "bun.lockb"
            | "deno.lock" | "poetry.lock" | "uv.lock" | "pdm.lock" | "Pipfile" | "Pipfile.lock" | "pylock.toml"
            | "Cargo.lock" | "go.sum" | "go.work.sum"
    )
}

/// A manifest or lock file of a toolchain, as opposed to Git's files and our own.
pub fn is_project_file(path: &str) -> bool {
    let name = path::file_name(path);
    is_lock_file(name) || is_requirements(path) || (is_manifest(name) && !name.starts_with('.'))
}

/// The language whose tools read a manifest or a lock file.
pub fn language_of_project_file(path: &str) -> Option<Language> {
    let name = path::file_name(path);
    let is_for_node = ["package", "npm", "yarn", "pnpm", "bun", "deno"]
        .iter()
        .any(|it| name.starts_with(it));
    is_project_file(path).then(|| match () {
        () if is_for_node || is_tsconfig(name) => Language::Node,
        () if name.starts_with("Cargo.") => Language::Rust,
        () if name.starts_with("go.") => Language::Go,
        () => Language::Python,
    })
}

/// A file whose name suggests that it sets up some tool.
pub fn is_settings_file(path: &str) -> bool {
    let name = path::file_name(path);
    let is_data = matches!(
        path::extension(name),
        "json" | "jsonc" | "toml" | "yaml" | "yml" | "cfg" | "ini"
    );
    let is_script = [
        "config.",
        "conf.",
        "webpack",
        "gulpfile",
        "Gruntfile",
        "importmap",
    ]
    .iter()
    .any(|it| name.contains(it));
    (is_data || is_script || name.starts_with('.')) && !is_lock_file(name)
}

/// A file that its name marks as a test that a runner would run.
pub fn is_named_as_test(path: &str) -> bool {
    let name = path::file_name(path);
    name.contains(".test.")
        || name.contains(".spec.")
        || name.contains(".test-d.")
        || name.ends_with("_test.go")
        || name.ends_with("_test.py")
        || (name.starts_with("test_") && name.ends_with(".py"))
}

/// Test code in the wide sense, helpers included.
pub fn is_test(path: &str) -> bool {
    is_named_as_test(path)
        || path::file_name(path) == "conftest.py"
        || path::has_folder(path, &["test", "tests", "__tests__"])
}

pub fn is_test_data(file: &str) -> bool {
    is_fixture(file) || path::has_folder(file, &["test", "tests", "__tests__", "__snapshots__"])
}

/// Source that tests read as text, and that is never built or run.
pub fn is_test_input(file: &str) -> bool {
    path::has_folder(file, &["testdata", "__testfixtures__"])
}

/// Material for tests. Some of it is broken on purpose, and some is helpers that really run.
pub fn is_fixture(file: &str) -> bool {
    is_test_input(file)
        || path::has_folder(file, &["fixtures", "__fixtures__", "fixture", "test_data"])
}

/// Tests, and the other code that is not the product: fixtures, examples and benchmarks.
pub fn is_auxiliary(file: &str) -> bool {
    const FOLDERS: [&str; 17] = [
        "__mocks__",
        "mocks",
        "testing",
        "testutil",
        "testutils",
        "test-utils",
        "test_utils",
        "spec",
        "e2e",
        "examples",
        "example",
        "bench",
        "benches",
        "benchmark",
        "benchmarks",
        "__benchmarks__",
        "playground",
    ];
    let name = path::file_name(file);
    is_test(file)
        || is_fixture(file)
        || path::has_folder(file, &FOLDERS)
        || matches!(name, "tests.rs" | "tests.py" | "test.rs")
        || name.ends_with("_tests.rs")
        || [".bench.", ".stories.", ".cy."]
            .iter()
            .any(|mark| name.contains(mark))
}

pub fn holds_migrations(folder: &str) -> bool {
    folder.split('/').any(|name| {
        matches!(
            name,
            "migrations" | "migration" | "migrate" | "alembic" | "drizzle"
        )
    })
}

/// The folder of installed packages that a file is in, if any.
pub fn installed_folder(file: &str) -> Option<&str> {
    let is_installed = |folder: &&str| match path::file_name(folder) {
        name if holds_installed_packages(name) => true,
        _ => file[folder.len()..].starts_with("/lib/python") && file.contains("/site-packages/"),
    };
    path::ancestors(path::parent(file))
        .filter(is_installed)
        .last()
}

/// A file that only declares types and never runs.
pub fn is_declaration(path: &str) -> bool {
    match path::extension(path) {
        "pyi" => true,
        "ts" | "mts" | "cts" => path::file_name(path)
            .as_bytes()
            .windows(3)
            .any(|three| three == b".d."),
        _ => false,
    }
}

pub fn holds_installed_packages(folder: &str) -> bool {
    matches!(folder, "node_modules" | ".venv")
}

pub fn is_minified(file: &str) -> bool {
    file.ends_with(".min.js")
}

/// A manifest that others may extend from anywhere, whatever folder it is in.
pub fn is_shared_manifest(file: &str) -> bool {
    file.ends_with(".json") && !matches!(path::file_name(file), "package.json" | "tsconfig.json")
}

/// What a plain folder holds that is installed or built. Outside Git nothing says so.
pub const OMITTED: [&str; 10] = [
    ".git",
    ".next",
    ".pnpm-store",
    ".venv",
    "__pycache__",
    "build",
    "coverage",
    "dist",
    "node_modules",
    "target",
];

/// A folder whose name alone says that tests only read it.
pub fn holds_only_inputs(folder: &str) -> bool {
    folder == "__fixtures__"
}

/// Text that a server fills in.
pub fn is_template(file: &str) -> bool {
    const ENDINGS: [&str; 18] = [
        "html",
        "htm",
        "hbs",
        "handlebars",
        "mustache",
        "tmpl",
        "tpl",
        "gotmpl",
        "gohtml",
        "j2",
        "jinja",
        "jinja2",
        "njk",
        "ejs",
        "twig",
        "liquid",
        "tera",
        "mjml",
    ];
    let ending = path::extension(file);
    ENDINGS.contains(&ending)
        || (matches!(ending, "txt" | "xml") && path::has_folder(file, &["templates"]))
}
