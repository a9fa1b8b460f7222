//! The columns of an external table: those that the target can read from the files as they are.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::folders::Folders;
use super::{LOAD_INSTEAD, refusal};
use crate::dialect::{Comments, Dialect, External};
use crate::error::{Code, Error, Result, excerpt};
use crate::model::{LogicalType, Profile};
use crate::render::ddl::{definition, ensure_column_count};
use crate::render::load::KnownFile;
use crate::render::options::RenderOptions;
use crate::render::plan::{TargetColumn, render_columns};
use crate::render::requirement::TypeRequirement;
use crate::render::template::fill;
use crate::render::types::Mapper;
use crate::stats::LayoutColumn;

pub(super) struct ExternalColumns {
    in_files: Vec<TargetColumn>,
    /// With the keys of their folders, from the top.
    pub partitions: Vec<(String, TargetColumn)>,
    pub has_lost_comments: bool,
}

impl ExternalColumns {
    pub fn new(
        rules: &External,
        profile: &Profile,
        folders: &Folders,
        files: &[KnownFile],
        options: &RenderOptions,
        warnings: &mut Vec<Error>,
    ) -> Result<Self> {
        let (reader, stored) = (rules.reader, stored_columns(files));
        let options = RenderOptions { not_null: false, partitions: Some(true), ..options.clone() };
        let (mut in_files, mut by_key) = (Vec::new(), HashMap::new());
        let keys: HashSet<_> = folders.keys.iter().map(|key| key.to_lowercase()).collect();
        for mut column in render_columns(profile, reader, &options)?.value {
            let name = column.source_name.to_lowercase();
            let stored = stored.get(&name).map_or(&[][..], Vec::as_slice);
            let is_partition = keys.contains(&name) && !by_key.contains_key(&name);
            let is_missing = profile.columns[column.index].is_only_in_folders();
            if is_partition {
                if !stored.is_empty() {
                    column.problems.push("it is read from the folders' names, and not from the files".to_owned());
                }
                if folders.has_escapes() && rules.computed.as_ref().is_some_and(|it| !it.decodes_folders) {
                    column.problems.push("the % escapes in the folders' names stay in its values".to_owned());
                }
            } else if let Some(why) = obstacle(rules, &column, stored).or(is_missing.then_some("no file has it")) {
                let message =
                    format!("column \"{}\" is left out for {}: {why}", excerpt(&column.source_name), reader.name);
                warnings.push(Error::new(Code::DoesNotFit, message).with_hint(LOAD_INSTEAD));
                continue;
            } else {
                as_stored(rules, &mut column, stored);
            }
            warnings.extend(column.as_warning());
            if is_partition {
                by_key.insert(name, column);
            } else {
                in_files.push(column);
            }
        }

        let with_column = |key: &String| Some((key.clone(), by_key.remove(&key.to_lowercase())?));
        let partitions: Vec<_> = folders.keys.iter().filter_map(with_column).collect();
        if partitions.len() < folders.keys.len()
            && (rules.computed.is_none() && !partitions.is_empty() || !rules.reads_subfolders)
        {
            return Err(refusal(reader)
                .with_detail("The files are in partition folders for which the profile has no columns.")
                .with_hint("Save the profile with option \"partitions\"."));
        }
        if in_files.is_empty() {
            return Err(refusal(reader)
                .with_detail("It could read none of the files' columns.")
                .with_hint(LOAD_INSTEAD));
        }
        ensure_column_count(reader, in_files.len() + partitions.len())?;
        let keeps_comments = rules.computed.is_none() && matches!(reader.create.comments, Comments::Inline(_));
        let has_lost_comments = !keeps_comments && in_files.iter().any(|column| column.comment.is_some());
        Ok(Self { in_files, partitions, has_lost_comments })
    }

    /// For `{columns}` and `{partition_columns}`.
    pub fn definitions(&self, rules: &External) -> (Vec<String>, Vec<String>) {
        let (reader, quote, literal) = (rules.reader, rules.reader.names.quote, rules.reader.literal);
        let define = |column: &TargetColumn, key: Option<&str>| {
            let Some(computed) = &rules.computed else { return definition(reader, column) };
            let (source, sql_type) = (&column.source_name, &*column.sql_type);
            let value = match key {
                Some(key) => fill(computed.folder_value, &[("marker", &literal.apply(&format!("/{key}=")))]),
                None => {
                    fill(computed.value, &[("source", &quote.apply(source)), ("source_text", &literal.apply(source))])
                }
            };
            let (name, type_text) = (quote.apply(&column.name), literal.apply(sql_type));
            fill(computed.column, &[("name", &name), ("type", sql_type), ("type_text", &type_text), ("value", &value)])
        };
        let partitions: Vec<_> = self.partitions.iter().map(|(key, column)| define(column, Some(key))).collect();
        let last = partitions.iter().filter(|_| !rules.partitions_apart).cloned();
        (self.in_files.iter().map(|column| define(column, None)).chain(last).collect(), partitions)
    }

    /// The files' own names, each with the type to read it in.
    pub fn structure(&self, reader: &Dialect) -> String {
        let field =
            |column: &TargetColumn| format!("{} {}", reader.names.quote.apply(&column.source_name), column.sql_type);
        self.in_files.iter().map(field).collect::<Vec<_>>().join(", ")
    }
}

/// The columns of the files' layouts, by their names in lower case.
fn stored_columns(files: &[KnownFile]) -> HashMap<String, Vec<&LayoutColumn>> {
    let (mut seen, mut columns) = (HashSet::new(), HashMap::<_, Vec<_>>::new());
    for file in files.iter().filter(|file| seen.insert(Arc::as_ptr(&file.layout))) {
        for column in &file.layout.columns {
            columns.entry(column.name.to_lowercase()).or_default().push(column);
        }
    }
    columns
}

/// Why the column would be read wrongly, or not at all.
fn obstacle(rules: &External, column: &TargetColumn, stored: &[&LayoutColumn]) -> Option<&'static str> {
    let (reader, logical, source) = (rules.reader, &column.requirement.logical, &column.source_name);
    let is_unreadable = |logical: &LogicalType| {
        let becomes_text = !logical.is_text() && Mapper::new(reader).map(&TypeRequirement::inner(logical)).is_text;
        (rules.misreads)(logical) || (becomes_text && *logical != LogicalType::Null)
    };
    let types = || stored.iter().map(|it| &it.logical).chain([logical]);
    let is_found = match rules.computed {
        Some(_) => !source.is_empty() && !source.contains('\0'),
        None => column.name.to_lowercase() == source.to_lowercase(),
    };
    let mut units = types().filter(|logical| logical.has_durations());
    match () {
        () if !is_found => Some("it cannot be named as in the files"),
        () if column.is_overridden => None,
        () if types().any(|logical| logical.any(&is_unreadable)) => Some("no type there reads it as it is stored"),
        () if units.any(|other| other != logical) => Some("the files count it in different units"),
        () => None,
    }
}

/// Nothing converts a value on its way, so a duration is its count.
fn as_stored(rules: &External, column: &mut TargetColumn, stored: &[&LayoutColumn]) {
    let (reader, logical) = (rules.reader, column.requirement.logical.clone());
    if logical.has_durations() && !column.is_overridden {
        column.retype(reader, TypeRequirement { logical: logical.without_durations(), ..column.requirement.clone() });
        column.problems.push(format!("its {} is read as a count", excerpt(&logical.to_string())));
    }
    let differs = stored.iter().any(|it| it.logical != logical && it.logical != LogicalType::Null);
    if differs && !rules.merges_types {
        column.problems.push(format!("some files have a narrower type, which {} may refuse to read", reader.name));
    }
    if !reader.names.ignores_case && stored.iter().any(|it| it.name != column.source_name) {
        column.problems.push("some files spell it in another case, and may give NULL".to_owned());
    }
}
