//! Lists the public paths of one version of a package.

use std::collections::{BTreeMap, VecDeque};

use rustc_hash::{FxHashMap, FxHashSet};

use super::Place;
use crate::base::limits;
use crate::languages::publishing::{Package, Publishing};
use crate::model::index::types::Modifiers;
use crate::semantic::{Lookup, ModuleId, Target};
use crate::semantic::{Semantics, Symbol};

pub struct Item<'a> {
    /// The last part of its path, and the path of what holds it.
    pub name: &'a str,
    pub holder: Option<String>,
    pub place: Place,
    pub symbol: Option<Symbol>,
    pub module: Option<ModuleId>,
    /// Code that runs can use it, and not only a type checker.
    pub is_value: bool,
}

pub struct Surface<'a> {
    pub items: BTreeMap<String, Item<'a>>,
    /// The definitions that users can name.
    pub symbols: FxHashSet<Symbol>,
    /// The names that those have where they are declared.
    pub names: FxHashSet<&'a str>,
    pub is_complete: bool,
}

impl<'a> Surface<'a> {
    pub fn of(
        semantics: &Semantics<'a>,
        publishing: &Publishing,
        package: Option<&Package>,
    ) -> Self {
        let names = &semantics.names;
        let mut surface = Self {
            items: BTreeMap::new(),
            symbols: FxHashSet::default(),
            names: FxHashSet::default(),
            is_complete: true,
        };
        let (mut pending, mut visits) = (VecDeque::new(), FxHashMap::<_, usize>::default());
        let entries = package.map_or(&[][..], |it| &it.entries);
        let paths: FxHashSet<_> = entries.iter().map(|(path, _)| path.as_str()).collect();
        let fallback = entries
            .iter()
            .find_map(|(_, file)| *file)
            .or_else(|| names.view.children(&package?.folder).next());
        for (path, file) in entries {
            let holder = path
                .rsplit_once(publishing.separator)
                .map(|it| it.0)
                .filter(|it| paths.contains(it));
            let (module, holder) = (file.map(ModuleId::from), holder.map(String::from));
            if let Some(file) = file.or(fallback) {
                surface.items.insert(
                    path.clone(),
                    Item {
                        name: "",
                        holder,
                        place: (file, 1),
                        symbol: None,
                        module,
                        is_value: false,
                    },
                );
            }
            surface.is_complete &= module.is_some();
            pending.extend(module.map(|it| (path.clone(), vec![it])));
        }
        for promise in package.iter().flat_map(|package| &package.promises) {
            surface.items.insert(
                promise.name.clone(),
                Item {
                    name: "",
                    holder: promise.entry.clone(),
                    place: (promise.manifest, 1),
                    symbol: None,
                    module: None,
                    is_value: false,
                },
            );
        }
        while let Some((holder, chain)) = pending.pop_front() {
            let module = chain[chain.len() - 1];
            let count = visits.entry(module).or_default();
            *count += 1;
            if *count > limits::PUBLIC_PATHS {
                surface.is_complete = false;
                continue;
            }
            surface.is_complete &= !names.has_unlisted_names(module);
            for name in (publishing.public_names)(names, module) {
                let (path, item) = (
                    [&holder, name].join(publishing.separator),
                    item(semantics, module, name),
                );
                // What is hidden where it is declared stays so where it is passed on.
                let is_hidden = item
                    .symbol
                    .is_some_and(|it| it.modifiers(semantics).contains(Modifiers::PRIVATE));
                if (is_hidden && item.module.is_none()) || surface.items.contains_key(&path) {
                    continue;
                }
                if let Some(inner) = item.module.filter(|it| {
                    (publishing.leads_into_module)(names, module, name) && !chain.contains(it)
                }) {
                    pending.push_back((path.clone(), [&chain[..], &[inner]].concat()));
                }
                surface.symbols.extend(item.symbol);
                surface
                    .names
                    .extend(item.symbol.map(|it| it.name(semantics)));
                surface.items.insert(
                    path,
                    Item {
                        holder: Some(holder.clone()),
                        ..item
                    },
                );
            }
        }
        surface
    }
}

fn item<'a>(semantics: &Semantics<'a>, module: ModuleId, name: &'a str) -> Item<'a> {
    let lookup = semantics.names.lookup(module, name);
    let targets = if let Lookup::Found(found) = &lookup {
        &found.targets[..]
    } else {
        &[]
    };
    let symbol = targets.iter().find_map(|it| {
        if let Target::Declared(home, own) = it {
            semantics.declared(*home, own)
        } else {
            None
        }
    });
    let inner = targets.iter().find_map(|it| {
        if let Target::Module(inner) = it {
            Some(*inner)
        } else {
            None
        }
    });
    let facts = semantics.names.facts.get(module.file);
    let written = facts.and_then(|it| {
        it.export(name).map(|it| it.line).or(it
            .bindings_in(module.scope, name)
            .first()
            .map(|it| it.at.line))
    });
    let place = symbol.map_or((module.file, written.unwrap_or(1).max(1)), |it| {
        (it.file, it.definition(semantics).line)
    });
    Item {
        name,
        holder: None,
        place,
        symbol,
        module: inner,
        is_value: !matches!(&lookup, Lookup::Found(found) if found.is_type),
    }
}
