//! Sorts a location's files into groups, each of which the same statements can load.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use super::TextJob;
use crate::error::{Code, Error, Result, excerpt};
use crate::model::{Field, LogicalType, pair_names};
use crate::render::load::KnownFile;
use crate::render::load::location::LoadLocation;
use crate::source::partition_values;
use crate::stats::{Layout, TextLayout};
use crate::text::spelling::Spelling;

/// What the statements depend on. Files that differ only in their own types, or in the keys that they lack, share it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Contents {
    /// Without spellings.
    pub text: TextLayout,
    /// As the files spell them, with the table's types.
    pub fields: Vec<Field>,
    /// For each target, its position among them.
    pub positions: Vec<Option<usize>>,
}

pub(super) struct Group<'a> {
    pub contents: Arc<Contents>,
    /// The keys and values of its partition folders, where the table needs them.
    pub folders: Vec<(String, Option<String>)>,
    pub files: Vec<&'a KnownFile>,
}

/// With the spellings of each target in all the files.
pub(super) struct Groups<'a> {
    pub groups: Vec<Group<'a>>,
    pub spellings: Vec<Spelling>,
}

impl TextJob<'_> {
    /// Where the location is a file that was not measured, it is taken to be like `all`.
    pub(super) fn groups<'f>(&self, location: &LoadLocation<'f>, all: &'f [KnownFile]) -> Result<Groups<'f>> {
        let is_known = !location.files.is_empty();
        let files = if is_known { location.files.clone() } else { all.iter().collect() };
        let (mut groups, mut spellings) = (Vec::<Group>::new(), vec![Spelling::PLAIN; self.targets.len()]);
        let (mut by_address, mut distinct, mut places) = (HashMap::new(), HashMap::new(), HashMap::new());
        let has_partitions = self.targets.iter().any(|target| self.is_partition(target));
        // A file without columns has no rows.
        for file in files.into_iter().filter(|file| !file.layout.columns.is_empty()) {
            let address = Arc::as_ptr(&file.layout);
            if let Entry::Vacant(entry) = by_address.entry(address) {
                let text = file.layout.text.as_deref().ok_or_else(|| unmeasured(&file.path))?;
                let contents = self.contents(&file.layout, text, &mut spellings);
                let shared = distinct.entry(contents.clone()).or_insert_with(|| Arc::new(contents));
                entry.insert(Arc::clone(shared));
            }
            let contents: &Arc<Contents> = &by_address[&address];
            self.ensure_readable(file, contents)?;
            let folders = if is_known { partition_values(&file.path) } else { location.folders.clone() };
            let folders = folders.into_iter().filter(|_| has_partitions);
            let folders: Vec<_> = folders.map(|it| (it.key.into_owned(), it.text.map(String::from))).collect();
            let place = *places.entry((Arc::as_ptr(contents), folders.clone())).or_insert_with(|| {
                groups.push(Group { contents: Arc::clone(contents), folders, files: Vec::new() });
                groups.len() - 1
            });
            groups[place].files.extend(is_known.then_some(file));
        }
        if !is_known && (groups.len() != 1 || location.whole().is_none() || !location.names_one_file()) {
            return Err(unmeasured(location.text));
        }
        Ok(Groups { groups, spellings })
    }

    fn contents(&self, layout: &Layout, text: &TextLayout, spellings: &mut [Spelling]) -> Contents {
        let names = layout.columns.iter().map(|column| &*column.name);
        let mut positions = pair_names(names, self.targets.iter().map(|target| &*target.source_name));
        for (spelling, position) in spellings.iter_mut().zip(&positions) {
            *spelling |= position.and_then(|position| text.spellings.get(position)).copied().unwrap_or_default();
        }
        let as_text =
            |position: usize| Field { name: layout.columns[position].name.clone(), logical: LogicalType::Text };
        let mut fields = Vec::new();
        let mut left: Vec<_> = (0..layout.columns.len()).map(Some).collect();
        for (target, position) in self.targets.iter().zip(&mut positions).filter(|_| text.csv.is_none()) {
            let wanted = &target.requirement.logical;
            let field = match position.and_then(|position| left[position].take()).map(|at| &layout.columns[at]) {
                Some(own) => Field { name: own.name.clone(), logical: spelled(wanted, &own.logical) },
                None if self.is_partition(target) => continue,
                None => Field { name: target.source_name.clone(), logical: wanted.clone() },
            };
            *position = Some(fields.len());
            fields.push(field);
        }
        fields.extend(left.into_iter().flatten().map(as_text));
        Contents { text: TextLayout { spellings: Vec::new(), ..text.clone() }, fields, positions }
    }
}

/// `wanted`, with the names of its fields as `own` spells them.
fn spelled(wanted: &LogicalType, own: &LogicalType) -> LogicalType {
    use LogicalType::*;
    match (wanted, own) {
        (List(wanted), List(own)) => List(spelled(wanted, own).into()),
        (Map(key, wanted), Map(_, own)) => Map(key.clone(), spelled(wanted, own).into()),
        (Struct(wanted), Struct(own)) => {
            let positions = pair_names(own.iter().map(|field| &*field.name), wanted.iter().map(|field| &*field.name));
            let field = |(wanted, position): (&Field, Option<usize>)| match position.map(|position| &own[position]) {
                Some(own) => Field { name: own.name.clone(), logical: spelled(&wanted.logical, &own.logical) },
                None => wanted.clone(),
            };
            Struct(wanted.iter().zip(positions).map(field).collect())
        }
        _ => wanted.clone(),
    }
}

fn unmeasured(path: &str) -> Error {
    Error::new(
        Code::Unsupported,
        format!("the profile does not say how the files at \"{}\" are written", excerpt(path)),
    )
    .with_detail("A load of text needs the columns and the quoting of each file, which a save records.")
    .with_hint("Call refresh_profile first, and give the source's folder, or one of its subfolders or files.")
}
