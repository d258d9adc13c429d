//! One function, with as little of its module as gives the same result under the same passes.

use rustc_hash::{FxHashMap, FxHashSet};

use super::items::{self, Item, Kind, Name};
use super::{optimized, read};
use crate::ir::{Func, FuncId, Module};
use crate::settings::Settings;
use crate::syntax::print_function;

pub struct Slice {
    pub sil: String,
    /// False if the passes treat the function differently here, as when they look at its callers.
    pub is_faithful: bool,
}

/// How many calls deep bodies are kept, and whether vtables and witness tables are. Least first.
const EXTENTS: [(usize, bool); 4] = [
    (0, false),
    (1, false),
    (usize::MAX, false),
    (usize::MAX, true),
];

/// The function must come out of each of `pipelines` as it does in the whole module.
pub fn slice(module: &Module, id: FuncId, pipelines: &[Settings]) -> Slice {
    let name = module.func(id).name();
    let results = |module: &Module| -> Vec<_> {
        let result = |settings| {
            let after = optimized(module, settings);
            after
                .function_named(name)
                .map(|id| print_function(after.func(id)))
        };
        pipelines.iter().map(result).collect()
    };
    let (items, expected) = (items::of(module), results(module));
    let mut candidates = EXTENTS
        .iter()
        .map(|&(depth, tables)| cut(module, &items, id, depth, tables));
    let smallest = candidates.clone().next().unwrap_or_default();
    let faithful = candidates.find(|sil| read(sil).is_some_and(|part| results(&part) == expected));
    Slice {
        is_faithful: faithful.is_some(),
        sil: faithful.unwrap_or(smallest),
    }
}

fn cut(module: &Module, items: &[Item], id: FuncId, depth: usize, tables: bool) -> String {
    let mut providers: FxHashMap<Name, Vec<usize>> = FxHashMap::default();
    let mut pending = std::collections::VecDeque::new();
    for (index, item) in items.iter().enumerate() {
        let name = match item.kind {
            Kind::Function(each) if each == id => {
                pending.push_front((index, 0));
                continue;
            }
            Kind::Preamble => {
                pending.push_back((index, 0));
                continue;
            }
            Kind::Function(each) => items::names(module.func(each).name()).next(),
            Kind::Declares(name) => Some(name),
            Kind::Table(name) => tables.then_some(name),
        };
        name.into_iter()
            .for_each(|name| providers.entry(name).or_default().push(index));
    }
    let (mut kept, mut seen) = (vec![None; items.len()], FxHashSet::default());
    while let Some((index, distance)) = pending.pop_front() {
        let (text, named) = match items[index].kind {
            Kind::Function(each) if distance > depth => (
                declaration(module.func(each)),
                items[index].text.lines().next().unwrap_or_default(),
            ),
            Kind::Function(each) => (print_function(module.func(each)), items[index].text),
            _ => (format!("{}\n", items[index].text), items[index].text),
        };
        kept[index] = Some(text);
        for name in items::names(named).filter(|&name| seen.insert(name)) {
            pending.extend(
                providers
                    .remove(&name)
                    .into_iter()
                    .flatten()
                    .map(|index| (index, distance + 1)),
            );
        }
    }
    kept.into_iter().flatten().collect::<Vec<_>>().join("\n")
}

/// Without a body, a function can be neither private nor shared. Its effects stay, for passes read them.
fn declaration(func: Func) -> String {
    let (function, types) = (func.function, func.types());
    let bracketed = |symbols: &[_], end: &str| -> String {
        symbols
            .iter()
            .map(|&each| format!("[{}]{end}", types.text(each)))
            .collect()
    };
    let title = Some(func.title()).filter(|&title| title != func.name());
    let comment = title
        .map(|title| format!("// {title}\n"))
        .unwrap_or_default();
    let attributes: Vec<_> = function
        .attributes
        .iter()
        .copied()
        .filter(|&each| !types.text(each).starts_with("serialized"))
        .collect();
    let effects = match function.effects.is_empty() {
        true => String::new(),
        false => format!(" {{\n{}}}", bracketed(&function.effects, "\n")),
    };
    format!(
        "{comment}sil {}@{} : ${}{effects}\n",
        bracketed(&attributes, " "),
        func.name(),
        types.display(function.ty)
    )
}
