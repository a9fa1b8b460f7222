//! The folders below an external table's location.

use std::collections::BTreeSet;

use super::{LOAD_INSTEAD, refusal};
use crate::control::cancel_point;
use crate::dialect::{Dialect, External, Pattern};
use crate::error::{Error, Result, excerpt};
use crate::model::Profile;
use crate::render::load::KnownFile;
use crate::render::plan::TargetColumn;
use crate::render::table_name::TableName;
use crate::render::template::fill;
use crate::source::partition_values;

pub(super) struct Folders<'a> {
    /// The location. A folder ends in a slash.
    pub root: String,
    /// Those that hold files, below the root. Each is empty or ends in a slash.
    leaves: BTreeSet<&'a str>,
    /// The keys of the partition folders, from the top.
    pub keys: Vec<String>,
    /// What all files' names end in, with its dot, or nothing.
    ending: &'a str,
}

pub(super) fn is_file(location: &str) -> bool {
    [".parquet", ".parq", ".pq"].iter().any(|ending| location.ends_with(ending))
}

fn keys_of(folder: &str) -> Vec<String> {
    cancel_point();
    partition_values(folder).into_iter().map(|value| value.key.into_owned()).collect()
}

impl<'a> Folders<'a> {
    pub fn new(rules: &External, location: &str, files: &'a [KnownFile], profile: &Profile) -> Result<Self> {
        if is_file(location) {
            return Ok(Self { root: location.to_owned(), leaves: BTreeSet::new(), keys: Vec::new(), ending: "" });
        }
        let split = |file: &'a KnownFile| file.path.split_at(file.path.rfind('/').map_or(0, |slash| slash + 1));
        let leaves: BTreeSet<_> = files.iter().map(|file| split(file).0).collect();
        let endings: BTreeSet<_> =
            files.iter().map(|file| split(file).1).map(|name| name.rfind('.').map_or("", |dot| &name[dot..])).collect();
        let ending = endings.first().map_or(".parquet", |ending| if endings.len() == 1 { ending } else { "" });
        let in_folders = profile.columns.iter().filter(|column| column.is_only_in_folders());
        let keys = leaves.first().map_or_else(|| in_folders.map(|it| it.name.clone()).collect(), |it| keys_of(it));

        // Where partitions are declared, every level has to be one.
        let is_strict = !rules.reads_subfolders || (rules.computed.is_none() && !keys.is_empty());
        let is_odd = |leaf: &&&str| keys_of(leaf) != keys || (is_strict && leaf.matches('/').count() != keys.len());
        if let Some(odd) = leaves.iter().find(is_odd) {
            return Err(uneven(rules.reader, odd));
        }
        let ending = if ending.contains(['*', '?', '[', '{']) { "" } else { ending };
        Ok(Self { root: format!("{}/", location.trim_end_matches('/')), leaves, keys, ending })
    }

    pub fn has_escapes(&self) -> bool {
        self.leaves.iter().any(|leaf| leaf.contains('%'))
    }

    /// All the files, also those to come, and how many names at the end of that are patterns.
    pub fn pattern(&self, rules: &External) -> Result<(String, usize)> {
        let name = match rules.pattern {
            _ if !self.root.ends_with('/') => return Ok((self.root.clone(), 1)),
            Pattern::None | Pattern::Star => return Ok((format!("{}*{}", self.root, self.ending), 1)),
            Pattern::Glob(name) => name,
        };
        let levels = self.leaves.first().map_or(self.keys.len(), |leaf| leaf.matches('/').count());
        if let Some(odd) = self.leaves.iter().find(|leaf| leaf.matches('/').count() != levels) {
            return Err(uneven(rules.reader, odd));
        }
        Ok((format!("{}{}{name}{}", self.root, format!("{name}/").repeat(levels), self.ending), levels + 1))
    }

    /// A statement for each folder. `partitions` has a column for each key.
    pub fn registrations(
        &self,
        template: &str,
        table: &TableName,
        partitions: &[(String, TargetColumn)],
        reader: &Dialect,
    ) -> Vec<String> {
        let register = |leaf: &&str| {
            let values = partition_values(leaf).into_iter().zip(partitions).map(|(value, (_, column))| {
                let text = value.text.as_deref().unwrap_or("__HIVE_DEFAULT_PARTITION__");
                format!("{} = {}", reader.names.quote.apply(&column.name), reader.literal.apply(text))
            });
            let (values, folder) = (values.collect::<Vec<_>>().join(", "), format!("{}{leaf}", self.root));
            let folder = reader.literal.apply(&folder);
            fill(template, &[("table", &table.quoted()), ("partition_values", &values), ("folder", &folder)])
        };
        self.leaves.iter().map(register).collect()
    }
}

fn uneven(dialect: &Dialect, folder: &str) -> Error {
    let detail = format!(
        "It would miss the files in folder \"./{}\". All must lie at one depth, below the same partition keys.",
        excerpt(folder)
    );
    refusal(dialect).with_detail(detail).with_hint(LOAD_INSTEAD)
}
