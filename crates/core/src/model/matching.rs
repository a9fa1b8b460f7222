//! Which names or field keys, across several lists, mean the same column.

use std::collections::{HashMap, HashSet};

use super::Column;
use crate::control::cancel_point;

/// One column: its first spelling, and `(list, position)` for each list that holds it.
#[derive(Debug, PartialEq, Eq)]
pub struct Matched<'a> {
    pub name: &'a str,
    pub places: Vec<(usize, usize)>,
}

/// Names match ignoring case, unless some list holds two spellings of one. A name that a list repeats
/// exactly is a further column. The result is in order of first appearance.
pub fn match_names<'a>(lists: &[Vec<&'a str>], case_sensitive: bool) -> Vec<Matched<'a>> {
    let folded: Vec<Vec<String>> =
        lists.iter().map(|list| list.iter().map(|name| name.to_lowercase()).collect()).collect();
    let mut spelled_twice = HashSet::new();
    for (list, folded) in lists.iter().zip(&folded) {
        let mut spellings = HashMap::with_capacity(list.len());
        for (name, key) in list.iter().zip(folded) {
            if *spellings.entry(key).or_insert(name) != name {
                spelled_twice.insert(key);
            }
        }
    }

    let mut columns: Vec<Matched> = Vec::new();
    let mut indexes = HashMap::new();
    for (list_index, (list, folded)) in lists.iter().zip(&folded).enumerate() {
        cancel_point();
        let mut repeats = HashMap::<&str, usize>::with_capacity(list.len());
        for (position, (&name, key)) in list.iter().zip(folded).enumerate() {
            let key = if case_sensitive || spelled_twice.contains(key) { name } else { key };
            let repeat = repeats.entry(key).and_modify(|count| *count += 1).or_default();
            let index = *indexes.entry((key, *repeat)).or_insert_with(|| {
                columns.push(Matched { name, places: Vec::new() });
                columns.len() - 1
            });
            columns[index].places.push((list_index, position));
        }
    }
    columns
}

/// For each of the `new` names, the position of the same column among the `old` ones.
pub fn pair_names<'a>(
    old: impl IntoIterator<Item = &'a str>,
    new: impl IntoIterator<Item = &'a str>,
) -> Vec<Option<usize>> {
    let lists: [Vec<&str>; 2] = [old.into_iter().collect(), new.into_iter().collect()];
    if lists[1].is_empty() || lists[0] == lists[1] {
        return (0..lists[1].len()).map(Some).collect();
    }
    let mut pairs = vec![None; lists[1].len()];
    for column in match_names(&lists, false) {
        if let [(0, old), (1, new)] = column.places[..] {
            pairs[new] = Some(old);
        }
    }
    pairs
}

pub fn pair_columns(old: &[Column], new: &[Column]) -> Vec<Option<usize>> {
    if old.is_empty() {
        return vec![None; new.len()];
    }
    pair_identities(
        &Vec::from_iter(old.iter().map(Column::identity)),
        &Vec::from_iter(new.iter().map(Column::identity)),
    )
}

/// What a column is known by.
#[derive(Clone, Copy)]
pub struct Identity<'a> {
    pub name: &'a str,
    /// `Detail::field_key`.
    pub key: Option<&'a str>,
    /// Its table has field ids, so that its name may have been another column's.
    pub has_id: bool,
}

/// By key where both lists are of one lake table, which a common key shows, and else by name.
pub fn pair_identities(old: &[Identity], new: &[Identity]) -> Vec<Option<usize>> {
    let mut by_key: HashMap<_, _> = old.iter().enumerate().rev().filter_map(|(at, it)| Some((it.key?, at))).collect();
    let mut pairs: Vec<_> = new.iter().map(|it| by_key.remove(it.key?)).collect();
    let taken: HashSet<_> = pairs.iter().flatten().copied().collect();
    if taken.is_empty() {
        return pair_names(old.iter().map(|it| it.name), new.iter().map(|it| it.name));
    }
    let old_rest: Vec<_> = (0..old.len()).filter(|at| !taken.contains(at)).collect();
    let new_rest: Vec<_> = (0..new.len()).filter(|at| pairs[*at].is_none()).collect();
    let by_name = pair_names(old_rest.iter().map(|at| old[*at].name), new_rest.iter().map(|at| new[*at].name));
    for (at, index) in new_rest.into_iter().zip(by_name) {
        pairs[at] = index.map(|index| old_rest[index]).filter(|index| !(new[at].has_id && old[*index].key.is_some()));
    }
    pairs
}

impl Identity<'_> {
    /// For two that were paired: whether more than the case of the name has changed.
    pub fn is_renamed_to(self, new: Identity) -> bool {
        self.name != new.name && self.name.to_lowercase() != new.name.to_lowercase()
    }
}

/// Finds single names in one list, by the rule of `match_names`.
pub struct NameIndex<'a> {
    exact: HashMap<&'a str, usize>,
    /// `None` where the list has two spellings.
    folded: HashMap<String, Option<usize>>,
}

impl<'a> NameIndex<'a> {
    pub fn new(names: impl IntoIterator<Item = &'a str>) -> Self {
        let (mut exact, mut folded) = (HashMap::new(), HashMap::new());
        for (position, name) in names.into_iter().enumerate() {
            if *exact.entry(name).or_insert(position) == position {
                folded.entry(name.to_lowercase()).and_modify(|first| *first = None).or_insert(Some(position));
            }
        }
        Self { exact, folded }
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.exact.get(name).copied().or_else(|| *self.folded.get(&name.to_lowercase())?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_is_ignored_unless_a_list_holds_both_spellings() {
        assert_eq!(pair_names(["id", "name"], ["Name", "x"]), [Some(1), None]);
        assert_eq!(pair_names(["name"], ["Name", "name"]), [None, Some(0)]);
    }

    #[test]
    fn an_index_finds_what_pairing_finds() {
        let list = ["id", "Name", "name", "Total", "id"];
        for name in ["id", "ID", "Name", "name", "NAME", "total", "other"] {
            assert_eq!(NameIndex::new(list).find(name), pair_names(list, [name])[0], "{name}");
        }
    }

    #[test]
    fn a_repeated_name_is_a_further_column() {
        assert_eq!(pair_names(["a", "b", "a"], ["a", "a", "a"]), [Some(0), Some(2), None]);
    }
}
