//! What a language counts as a published package, and as that package's public names.

use crate::base::path;
use crate::model::index::Kind;
use crate::model::index::types::Access;
use crate::model::index::types::Modifiers;
use crate::model::language::{installed_folder, is_auxiliary};
use crate::model::view::{FileId, View};
use crate::semantic::{Member, Semantics, Symbol};
use crate::semantic::{ModuleId, Names};

pub struct Publishing {
    pub packages: fn(&Names<'_>) -> Vec<Package>,
    pub public_names: for<'a> fn(&Names<'a>, ModuleId) -> Vec<&'a str>,
    /// Whether the spelling of a member's name lets others use it.
    pub is_public_member: fn(&str) -> bool,
    /// What stands between the parts of a public path.
    pub separator: &'static str,
    /// Whether a public name that stands for a module leads on to that module's names. Where none does, each module is an entry.
    pub leads_into_module: fn(&Names<'_>, ModuleId, &str) -> bool,
    /// The folders of the packages that a source file or a manifest belongs to.
    pub folders_of: for<'v> fn(&'v View, FileId) -> Vec<&'v str>,
    pub types: &'static dyn Types,
}

/// What the users of a published type can depend on. The defaults are those of a type that is known by its members.
pub trait Types: Sync {
    /// Its own and its inherited members, each with what tells it from a namesake.
    fn members<'a>(&self, semantics: &Semantics<'a>, holder: Symbol) -> Vec<(Access, Member<'a>)> {
        semantics
            .lineage(holder)
            .members(semantics)
            .into_iter()
            .map(|member| (Access::Any, member))
            .collect()
    }

    /// Whether users who make, match or implement the type must supply a member that has no default.
    fn asks_for(&self, _: &Semantics<'_>, _holder: Symbol, _: &Member<'_>) -> bool {
        false
    }

    /// Whether a private member, or the type's declaration, keeps users from making, matching or implementing it in full.
    fn is_closed(
        &self,
        semantics: &Semantics<'_>,
        holder: Symbol,
        has_secret: bool,
        _is_offered: &dyn Fn(Symbol) -> bool,
    ) -> bool {
        holder.kind(semantics) == Kind::Interface && has_secret
    }

    /// Whether something that cannot be read may supply a lost member. `earlier` has the type's foreign bases before.
    fn may_supply(
        &self,
        semantics: &Semantics<'_>,
        holder: Symbol,
        _member: &str,
        earlier: &[&str],
    ) -> bool {
        semantics
            .lineage(holder)
            .foreign
            .iter()
            .any(|base| base.is_empty() || !earlier.contains(base))
    }

    /// The types of other packages that it is known to be.
    fn foreign_bases(&self, semantics: &Semantics<'_>, holder: Symbol) -> Vec<String> {
        semantics
            .lineage(holder)
            .foreign
            .into_iter()
            .filter(|base| !matches!(*base, "" | "object" | "Generic"))
            .map(String::from)
            .collect()
    }

    /// Whether a compiler holds users to exact signatures and kinds.
    fn is_exact(&self) -> bool {
        false
    }

    /// Whether a call that leaves out an argument is refused, where a file declares the function.
    fn counts_arguments(&self, _file: &str) -> bool {
        true
    }

    /// Whether waiting for a plain value gives that value.
    fn awaits_anything(&self) -> bool {
        false
    }

    fn has_statics_on_instances(&self) -> bool {
        false
    }

    /// Whether users can tell that a decorator or an attribute came or went, other than by a modifier or a base.
    fn can_tell(&self, _decorator: &str) -> bool {
        true
    }

    /// The usual one among the names of a type.
    fn plain_name<'n>(&self, name: &'n str) -> &'n str {
        name
    }

    /// The usual way to write a generic type, where it has another.
    fn plain_form(&self, _name: &str, _arguments: &[String]) -> Option<String> {
        None
    }

    /// Whether it fits where a base is expected only by naming that base.
    fn is_nominal(&self, kind: Kind) -> bool {
        kind == Kind::Class
    }
}

pub fn has_no_default(member: &Member<'_>) -> bool {
    !member.modifiers.contains(Modifiers::OPTIONAL)
}

/// The folders above a file that have a manifest, up to the first that names a package. One that names none only holds settings.
pub fn folders_with_manifests(view: &View, file: FileId) -> Vec<&str> {
    let place = view.path(file);
    let Some(rules) = view
        .class(file)
        .language()
        .or(crate::model::language::language_of_project_file(place))
        .map(|language| &super::support(language).packages)
    else {
        return Vec::new();
    };
    let mut folders = Vec::new();
    for folder in path::ancestors(path::parent(place)) {
        let manifests: Vec<_> = rules
            .manifests
            .iter()
            .filter_map(|name| view.find(&path::child(folder, name)))
            .collect();
        folders.extend((!manifests.is_empty()).then_some(folder));
        if manifests
            .iter()
            .any(|manifest| (rules.declared_by)(view, *manifest).name.is_some())
        {
            break;
        }
    }
    folders
}

pub struct Package {
    pub name: String,
    pub folder: String,
    /// The ways in, each under its public path. One whose source cannot be found has no file.
    pub entries: Vec<(String, Option<FileId>)>,
    pub promises: Vec<Promise>,
}

/// What a manifest offers besides names: a command, a feature, a file, a way to load an entry.
pub struct Promise {
    pub name: String,
    /// The public path of the entry that it goes with.
    pub entry: Option<String>,
    pub manifest: FileId,
}

impl Promise {
    pub fn of_package(package: &str, noun: &str, name: &str, manifest: FileId) -> Self {
        Self {
            name: format!("{package} ({noun} {name})"),
            entry: None,
            manifest,
        }
    }
}

/// The manifests of some names, but for those of tests and examples.
pub fn manifests<'v>(view: &'v View, names: &'v [&str]) -> impl Iterator<Item = FileId> + 'v {
    view.files().filter(move |file| {
        let place = view.path(*file);
        names.contains(&path::file_name(place))
            && !is_auxiliary(place)
            && installed_folder(place).is_none()
    })
}
