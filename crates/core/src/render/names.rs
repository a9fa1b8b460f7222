//! Names that a target accepts. A replacement depends only on its own name and on those before it, so a
//! column keeps its name when others are added.

use std::collections::{HashMap, HashSet};

use super::options::NameCase;
use crate::dialect::{Case, NameRules, Names};

pub(super) fn in_case(name: &str, case: Option<Case>) -> String {
    match case {
        Some(Case::Lower) => name.to_ascii_lowercase(),
        Some(Case::Upper) => name.to_ascii_uppercase(),
        None => name.to_owned(),
    }
}

/// A plain name in one case takes the target's case, so that it is found without quotes.
pub(super) fn cased(name: &str, names: &Names, wanted: NameCase) -> String {
    let is_plain =
        !name.starts_with(|c: char| c.is_ascii_digit()) && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let is_mixed = name.contains(|c: char| c.is_ascii_lowercase()) && name.contains(|c: char| c.is_ascii_uppercase());
    match wanted {
        NameCase::Target => in_case(name, names.fold.filter(|_| is_plain && !is_mixed)),
        NameCase::Preserve => name.to_owned(),
        NameCase::Force(Case::Lower) => name.to_lowercase(),
        NameCase::Force(Case::Upper) => name.to_uppercase(),
    }
}

/// Hands out distinct names within one table or struct.
pub(super) struct Namer<'a> {
    names: &'a Names,
    taken: HashSet<String>,
    /// For a name that comes again, where the search for its last replacement ended.
    checksums: HashMap<String, u32>,
}

pub(super) struct Named {
    pub name: String,
    /// Why the name was replaced; completes "its name ...".
    pub problem: Option<&'static str>,
}

impl<'a> Namer<'a> {
    pub fn new(names: &'a Names) -> Self {
        Self { names, taken: HashSet::new(), checksums: HashMap::new() }
    }

    pub fn assign(&mut self, original: &str, wanted: String, rules: &NameRules) -> Named {
        let Some(problem) =
            problem(&wanted, rules).or_else(|| (!self.take(&wanted)).then_some("collides with another"))
        else {
            return Named { name: wanted, problem: None };
        };
        let mut stem: String = wanted
            .chars()
            .take(rules.longest.0)
            .map(|c| if c != '\0' && (rules.allows)(c) { c } else { '_' })
            .collect();
        for sequence in rules.forbidden_sequences {
            stem = stem.replace(sequence, "_");
        }
        if stem.is_empty() || has_reserved_prefix(&stem, rules) {
            stem.insert_str(0, &in_case("c", self.names.fold));
        }
        let mut checksum =
            self.checksums.get(original).copied().unwrap_or_else(|| crc32fast::hash(original.as_bytes()));
        loop {
            let suffix = in_case(&format!("_{:06x}", checksum & 0xFF_FFFF), self.names.fold);
            while length(&stem, rules) + suffix.len() > rules.longest.0 {
                stem.pop();
            }
            let name = format!("{stem}{suffix}");
            if self.take(&name) {
                self.checksums.insert(original.to_owned(), checksum);
                return Named { name, problem: Some(problem) };
            }
            checksum = checksum.wrapping_add(1);
        }
    }

    fn take(&mut self, name: &str) -> bool {
        self.taken.insert(if self.names.ignores_case { name.to_lowercase() } else { name.to_owned() })
    }
}

fn length(name: &str, rules: &NameRules) -> usize {
    name.chars().map(|c| rules.longest.1.length_of(c)).sum()
}

fn has_reserved_prefix(name: &str, rules: &NameRules) -> bool {
    rules
        .reserved_prefixes
        .iter()
        .any(|prefix| name.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix)))
}

fn problem(name: &str, rules: &NameRules) -> Option<&'static str> {
    let has_forbidden_text = name.contains(|c| c == '\0' || !(rules.allows)(c))
        || rules.forbidden_sequences.iter().any(|sequence| name.contains(sequence))
        || (!rules.allows_trailing_space && name.ends_with(|c: char| c.is_ascii_whitespace()));
    match name {
        "" => Some("is empty"),
        _ if length(name, rules) > rules.longest.0 => Some("is too long"),
        _ if has_forbidden_text => Some("has characters that are not allowed"),
        _ if has_reserved_prefix(name, rules) || rules.reserved.iter().any(|word| word.eq_ignore_ascii_case(name)) => {
            Some("is reserved")
        }
        _ => None,
    }
}
