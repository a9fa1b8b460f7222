//! The statements that load CSV and NDJSON files, with the values that reading them here gives.

mod csv;
mod groups;
mod json;
mod paths;
mod refusals;
mod scalars;

use groups::{Group, Groups};
use scalars::{Scalar, Text};

use super::location::LoadLocation;
use super::options::ensure_usable;
use super::statements::Statements;
use super::{LoadOptions, LoadSource, is_same_name};
use crate::dialect::text::TextLoader;
use crate::dialect::{Dialect, Load};
use crate::error::{Code, Error, Result, Warned};
use crate::model::{LogicalType, Profile};
use crate::render::options::RenderOptions;
use crate::render::plan::{TargetColumn, plan_columns};
use crate::render::table_name::TableName;
use crate::render::template::fill;
use crate::render::types::Mapper;
use crate::source::{Form, Reading};
use crate::text::spelling::Spelling;
use crate::text::values::Topic;

/// What every part of one load shares.
struct TextJob<'a> {
    profile: &'a Profile,
    dialect: &'a Dialect,
    loader: &'a TextLoader,
    reading: &'a Reading,
    credential: String,
    table: TableName<'a>,
    targets: Vec<TargetColumn>,
}

/// What the format decides of a group's statements.
struct Parts {
    statements: &'static [&'static str],
    /// For each target, where the files have it.
    values: Vec<Option<String>>,
    /// The names and types to read.
    fields: Vec<(String, String)>,
    filter: Vec<String>,
    header_check: Option<&'static str>,
    more: Vec<(&'static str, String)>,
}

pub(super) fn render(
    profile: &Profile,
    dialect: &Dialect,
    source: &LoadSource,
    table_name: Option<&str>,
    options: &RenderOptions,
    load: &LoadOptions,
) -> Result<Warned<Vec<String>>> {
    let unsupported = || {
        Error::new(Code::Unsupported, format!("cannot render a load of {} files for {}", profile.kind, dialect.name))
            .with_hint("Write the files in a format that it loads. In PostgreSQL, load_profile loads any format.")
    };
    let loader =
        dialect.text_loader().filter(|it| profile.kind == "CSV" || it.json.is_some()).ok_or_else(unsupported)?;
    let parquet = if let Load::Parquet(parquet) = &dialect.load { Some(parquet) } else { None };
    let locations = loader.locations.or(parquet).ok_or_else(unsupported)?;
    let (mut warnings, mut credential) = (Vec::new(), String::new());
    ensure_usable(source.location)?;
    if let Some(parquet) = parquet {
        load.form(dialect, parquet, source.location, &mut warnings)?;
        credential = load.credential(dialect, parquet, &mut warnings);
    }
    if load.credential.is_some() && loader.locations.is_some() {
        return Err(Error::new(Code::Unsupported, format!("{} takes no credential for a load of text", dialect.name))
            .with_hint("Leave out the option, and give a volume or an external location."));
    }
    let table = TableName::resolve(profile, dialect, table_name, options, &mut warnings)?;
    let targets = plan_columns(profile, dialect, options)?;
    let job = TextJob { profile, dialect, loader, reading: source.reading, credential, table, targets };

    let is_exact = source.left_out.is_some();
    if is_exact && source.files.is_empty() {
        return Ok(Warned { value: Vec::new(), warnings });
    }
    let location = match is_exact {
        true => LoadLocation::of_list(source, source.files, locations),
        false => LoadLocation::new(source, profile, locations)?,
    };
    let mut known: Vec<_> = source.files.iter().map(|file| &*file.path).collect();
    known.extend(source.left_out.unwrap_or_default());
    known.sort_unstable();
    let Groups { groups, spellings } = job.groups(&location, source.files)?;
    let whole = job.whole(&location, &groups, locations).filter(|_| !is_exact || location.names_one_file());
    if whole.is_none() && !is_exact && !load.saved_files_only {
        warnings.push(super::batches::only_saved_files(&location));
    }
    let mut statements = Statements::new(&options.terminator);
    for (number, group) in (1..).zip(&groups) {
        let path = group.files.first().map_or(location.text, |file| &file.path);
        let parts = match (&group.contents.text.csv, &loader.json) {
            (Some(csv), _) => job.csv_parts(&group.contents, csv, &spellings, path)?,
            (None, Some(json)) => job.json_parts(json, &group.contents, &spellings, path)?,
            (None, None) => return Err(unsupported()),
        };
        let shared = job.shared(group, &parts, number);
        for files in job.files(&location, group, whole.as_ref(), locations, &known)? {
            let mut values: Vec<_> =
                shared.iter().chain(&parts.more).chain(&files).map(|(key, text)| (*key, &**text)).collect();
            let origin = fill((loader.source)(location.text), &values);
            values.push(("source", &origin));
            // Files that are named have been measured, but may have been replaced since.
            let check = parts.header_check.map(|check| fill(check, &values));
            let filter = parts.filter.iter().cloned().chain(check).reduce(|all, next| all + "\n  AND " + &next);
            values.push(("filter", filter.as_deref().unwrap_or("1 = 1")));
            statements.add(parts.statements.iter().map(|template| fill(template, &values)))?;
        }
    }
    Ok(Warned { value: statements.texts, warnings })
}

impl TextJob<'_> {
    /// The placeholders that all files of a group share.
    fn shared(&self, group: &Group, parts: &Parts, number: usize) -> Vec<(&'static str, String)> {
        let (quote, literal) = (self.dialect.names.quote, self.dialect.literal);
        let filled = self.targets.iter().zip(&parts.values).filter_map(|(target, value)| {
            Some((quote.apply(&target.name), value.clone().or_else(|| self.folder_value(target, group))?))
        });
        let (mut targets, mut values): (Vec<_>, Vec<_>) = filled.unzip();
        if let Some(first) = self.targets.first().filter(|_| targets.is_empty()) {
            // The rows still count.
            (targets, values) = (vec![quote.apply(&first.name)], vec!["NULL".to_owned()]);
        }
        let field = |(name, sql_type): &(String, String)| {
            fill(self.loader.field, &[("name", name), ("name_text", &literal.apply(name)), ("type", sql_type)])
        };
        let fields = parts.fields.iter().map(field).collect::<Vec<_>>().join(", ");
        let compression = self.loader.compressions.iter().find(|known| known.0 == group.contents.text.compression);
        let stage = self.table.stage(number);
        vec![
            ("table", self.table.quoted()),
            ("targets", targets.join(", ")),
            ("values", values.join(",\n       ")),
            ("stage", stage.quoted()),
            ("stage_name", quote.apply(stage.last_part())),
            ("spare_name", quote.apply(self.table.sibling("_headers").last_part())),
            ("credential", self.credential.clone()),
            ("fields_text", literal.apply(&fields)),
            ("fields", fields),
            ("compression", compression.map_or("", |known| known.1).to_owned()),
        ]
    }

    fn folder_value(&self, target: &TargetColumn, group: &Group) -> Option<String> {
        let exact = group.folders.iter().find(|(key, _)| *key == target.source_name);
        let (_, text) =
            exact.or_else(|| group.folders.iter().find(|(key, _)| is_same_name(key, &target.source_name)))?;
        let text = text.as_deref().filter(|_| self.is_partition(target))?;
        // In a folder's name, 03 is a number.
        let number = text.parse::<i64>().ok().filter(|_| !target.requirement.logical.is_text());
        let text = self.dialect.literal.apply(&number.map_or_else(|| text.to_owned(), |number| number.to_string()));
        Some(self.column_value(target, text, Spelling::PLAIN))
    }

    fn column_value(&self, target: &TargetColumn, text: String, spelling: Spelling) -> String {
        let (path, logical) = (&*target.source_name, &target.requirement.logical);
        let mapped = Mapper::new(self.dialect).map(&target.requirement).sql;
        let sql_type = if target.is_overridden { &target.sql_type } else { &mapped };
        match self.is_text(target) {
            true if target.is_overridden => text,
            false if logical.is_text() || *logical == LogicalType::Null => {
                format!("CAST({text} AS {})", target.sql_type)
            }
            is_text => {
                let sql_type = (!is_text).then_some(&**sql_type);
                self.text(text).converted(&Scalar { path, logical, sql_type, spelling, form: self.form(path, logical) })
            }
        }
    }

    /// Whether the table keeps the column as text.
    fn is_text(&self, target: &TargetColumn) -> bool {
        match target.is_overridden {
            true => ["CHAR", "TEXT", "STRING"].iter().any(|word| target.sql_type.to_uppercase().contains(word)),
            false => Mapper::new(self.dialect).map(&target.requirement).is_text,
        }
    }

    fn is_partition(&self, target: &TargetColumn) -> bool {
        self.profile.columns[target.index].detail.as_ref().is_some_and(|detail| detail.is_partition)
    }

    fn form(&self, path: &str, logical: &LogicalType) -> Option<Form> {
        let topic = if logical.has_days() { Topic::Dates } else { Topic::Numbers };
        self.reading.form(path, topic).map(|form| form.value)
    }

    fn text(&self, sql: String) -> Text<'_> {
        Text::new(sql, self.dialect, &self.loader.functions)
    }
}
