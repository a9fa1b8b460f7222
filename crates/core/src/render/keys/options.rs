//! The options that name keys.

use std::collections::HashSet;

use serde_json::Value;

use crate::dialect::KeyKind;
use crate::error::{Error, Result, excerpt};
use crate::model::{Profile, pair_names};
use crate::options::Options;

/// No target takes more columns in a key.
const MOST_COLUMNS: usize = 400;

/// For each `KeyKind`, the names of columns of the profile.
#[derive(Clone, Debug, Default)]
pub struct KeyOptions([Option<Vec<String>>; 4]);

impl KeyOptions {
    pub fn read(options: &mut Options) -> Result<Self> {
        let names = |value: &Value| {
            let names = value.as_array().filter(|names| names.len() <= MOST_COLUMNS)?;
            names.iter().map(|name| name.as_str().map(str::to_owned)).collect::<Option<Vec<_>>>()
        };
        let mut keys = Self::default();
        for kind in KeyKind::ALL {
            keys.0[kind as usize] = options.read(kind.option(), "arrays of up to 400 column names", names)?;
        }
        Ok(keys)
    }

    pub(in crate::render) fn is_given(&self, kind: KeyKind) -> bool {
        self.0[kind as usize].as_ref().is_some_and(|names| !names.is_empty())
    }

    /// Where each key's columns are in the profile. The primary key is the source's own unless given.
    pub fn positions(&self, profile: &Profile) -> Result<[Vec<usize>; 4]> {
        let mut positions: [Vec<usize>; 4] = Default::default();
        for kind in KeyKind::ALL {
            positions[kind as usize] = match &self.0[kind as usize] {
                Some(names) => find(names, profile, kind.option())?,
                None if kind == KeyKind::Primary => own_key(profile),
                None => Vec::new(),
            };
        }
        Ok(positions)
    }
}

fn find(names: &[String], profile: &Profile, option: &str) -> Result<Vec<usize>> {
    let known = || profile.columns.iter().map(|column| &*column.name);
    let mut seen = HashSet::new();
    let found = |(name, position): (&String, Option<usize>)| {
        let is_repeated = !seen.insert(name.to_lowercase());
        position.ok_or_else(|| {
            let fault = if is_repeated { "is named twice" } else { "is not in the profile" };
            Error::invalid(format!("column \"{}\" in option \"{option}\" {fault}", excerpt(name)))
                .with_hint(format!("Its columns are: {}.", excerpt(&known().collect::<Vec<_>>().join(", "))))
        })
    };
    names.iter().zip(pair_names(known(), names.iter().map(String::as_str))).map(found).collect()
}

/// A part of a key is no key, so one that has lost a column gives none.
fn own_key(profile: &Profile) -> Vec<usize> {
    let columns = profile.columns.iter().enumerate();
    let mut key: Vec<_> =
        columns.filter_map(|(at, column)| Some((column.detail.as_ref()?.key_position?, at))).collect();
    key.sort_unstable();
    let is_whole = (1..).zip(&key).all(|(expected, (position, _))| expected == *position);
    key.into_iter().filter(|_| is_whole).map(|(_, at)| at).collect()
}
