//! The statements that load Parquet files into the rendered table.

use std::sync::Arc;

use super::batches::{Batch, KnownFile, Place};
use super::ddl::{create_table, definition};
use super::fields::arranged;
use super::load_options::LoadOptions;
use super::names::Namer;
use super::need::Need;
use super::options::RenderOptions;
use super::plan::{TargetColumn, plan_columns};
use super::table_name::TableName;
use super::template::fill;
use super::types::Mapper;
use crate::dialect::{Conversion, Dialect, Form, Load, Loader};
use crate::error::{Code, Error, Result, Warned, excerpt};
use crate::measure::{Layout, LayoutColumn};
use crate::model::{Column, Detail, LogicalType, Profile, pair_names};
use crate::source::NULL_FOLDER;

/// Where the files are for the target, and what the profile's last save found in them.
pub struct LoadSource<'a> {
    pub location: &'a str,
    pub files: &'a [KnownFile],
}

pub fn render_load(
    profile: &Profile,
    dialect: &Dialect,
    source: &LoadSource,
    table_name: Option<&str>,
    options: &RenderOptions,
    load: &LoadOptions,
) -> Result<Warned<Vec<String>>> {
    let loader = match &dialect.load {
        Load::Parquet(loader) => loader,
        Load::Unsupported(way) => {
            return Err(Error::new(
                Code::Unsupported,
                format!("{} has no statement that loads Parquet files", dialect.name),
            )
            .with_hint(*way));
        }
    };
    let mut warnings = Vec::new();
    let mut writer = Writer {
        form: load.form(dialect, loader, source.location, &mut warnings)?,
        credential: load.credential(dialect, loader, &mut warnings),
        credential_name: load.credential.as_deref(),
        table: TableName::resolve(profile, dialect, table_name, options, &mut warnings)?,
        targets: plan_columns(profile, dialect, options)?,
        profile,
        dialect,
        loader,
        statements: Vec::new(),
        warnings,
    };
    let mut batches = writer.batches(&Place::new(source.location, source.files));
    let assumed = Arc::new(assumed_layout(profile));
    let mut number = 0;
    while let Some(layout) = batches.first().map(|batch| batch.layout.unwrap_or(&assumed)) {
        let alike;
        (alike, batches) = batches.into_iter().partition(|batch| batch.layout.unwrap_or(&assumed) == layout);
        number += 1;
        writer.load_layout(layout, &alike, number)?;
    }
    let statements = writer.statements.into_iter().map(|statement| statement + &options.terminator).collect();
    Ok(Warned { value: statements, warnings: writer.warnings })
}

/// Files that were not seen are taken to hold the profile's columns, in its order.
fn assumed_layout(profile: &Profile) -> Layout {
    let column = |column: &Column| LayoutColumn::optional(column.name.clone(), column.logical_type());
    Layout {
        columns: profile.columns.iter().filter(|column| !column.is_only_in_folders()).map(column).collect(),
        ..Layout::default()
    }
}

struct Writer<'a> {
    profile: &'a Profile,
    dialect: &'a Dialect,
    loader: &'a Loader,
    form: &'a Form,
    credential: String,
    credential_name: Option<&'a str>,
    table: TableName<'a>,
    targets: Vec<TargetColumn>,
    statements: Vec<String>,
    warnings: Vec<Error>,
}

/// One layout, as the statements need it.
struct Shape<'a> {
    layout: &'a Layout,
    /// For each target, its position in the files.
    positions: Vec<Option<usize>>,
    /// A table with exactly the files' columns.
    mirror: Vec<TargetColumn>,
    stage: TableName<'a>,
}

impl<'a> Writer<'a> {
    fn is_from_folders(&self, target: &TargetColumn) -> bool {
        self.profile.columns[target.index].detail.as_ref().is_some_and(|detail| detail.is_partition)
    }

    fn warn(&mut self, warning: Error) {
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    /// As few as possible: a statement for the whole location also loads files that have arrived since the save.
    fn batches(&mut self, place: &Place<'a>) -> Vec<Batch<'a>> {
        let lacks = |file: &KnownFile, target: &TargetColumn| {
            !file.layout.columns.iter().any(|column| column.name.eq_ignore_ascii_case(&target.source_name))
        };
        let needs_folders =
            |target: &&TargetColumn| self.is_from_folders(target) && place.files.iter().any(|file| lacks(file, target));
        let keys: Vec<_> =
            self.targets.iter().filter(needs_folders).map(|target| format!("/{}=", target.source_name)).collect();
        let is_plain = |file: &&KnownFile| {
            !file.path.contains('%') && keys.iter().all(|key| format!("/{}", file.path).matches(key).count() == 1)
        };
        let can_read_folders =
            self.loader.folder_value.is_some() && !self.form.select.is_empty() && place.files.iter().all(is_plain);
        let takes_all = if keys.is_empty() {
            place.has_one_layout() || (self.loader.copies_mixed_files && self.keeps_names())
        } else {
            place.has_one_layout() && can_read_folders
        };
        let batches = match place.whole(self.loader.paths).filter(|_| takes_all) {
            Some(whole) => vec![whole],
            None => place.split(self.loader.paths, !keys.is_empty()),
        };
        if let Some(odd) =
            place.files.iter().find(|file| file.path.contains(['*', '?', '[', '{'])).filter(|_| batches.len() > 1)
        {
            self.warn(
                Error::new(Code::DoesNotFit, format!("{} may take \"{}\" for a pattern", self.dialect.name, odd.path))
                    .with_hint("Rename it without * ? [ and {."),
            );
        }
        batches
    }

    /// Whether matching by name, ignoring case, finds every column.
    fn keeps_names(&self) -> bool {
        self.targets.iter().all(|target| target.name.to_lowercase() == target.source_name.to_lowercase())
            && has_distinct_names(self.targets.iter().map(|target| &*target.name))
    }

    fn load_layout(&mut self, layout: &Layout, batches: &[Batch], number: usize) -> Result<()> {
        self.warn_of_unreadable(layout);
        let positions = pair_names(
            layout.columns.iter().map(|column| &*column.name),
            self.targets.iter().map(|target| &*target.source_name),
        );
        let shape =
            Shape { mirror: self.mirror(layout, &positions), stage: self.table.stage(number), layout, positions };
        let is_as_it_is = |(index, (target, position)): (usize, (&TargetColumn, &Option<usize>))| {
            position.is_some_and(|position| {
                (position == index || !self.loader.by_position)
                    && shape.mirror[position].sql_type == self.bare_type(target).0
            })
        };
        let is_mirror = layout.columns.len() == self.targets.len()
            && self.targets.iter().zip(&shape.positions).enumerate().all(is_as_it_is);
        let is_complete = || {
            self.targets
                .iter()
                .zip(&shape.positions)
                .all(|(target, position)| position.is_some() || !self.is_from_folders(target))
        };
        let can_copy = match self.loader.by_position {
            true => is_mirror,
            false => self.keeps_names() && (is_mirror || (self.loader.copies_mixed_files && is_complete())),
        };

        if can_copy && !self.form.copy.is_empty() {
            let table = self.table.clone();
            batches.iter().for_each(|batch| self.emit(self.form.copy, &table, &shape, batch, &[]));
        } else if !self.form.select.is_empty() {
            self.warn_of_other_fields(&shape);
            for batch in batches {
                let (targets, values) = self.select_list(&shape, batch, false)?;
                self.emit(
                    self.form.select,
                    &self.table.clone(),
                    &shape,
                    batch,
                    &[("targets", &targets), ("values", &values)],
                );
            }
        } else {
            self.load_by_staging(&shape, batches)?;
        }
        Ok(())
    }

    fn load_by_staging(&mut self, shape: &Shape, batches: &[Batch]) -> Result<()> {
        let temporary = self.dialect.create.temporary.is_some() && self.dialect.create.loads_temporary;
        let stage = if temporary { shape.stage.as_temporary() } else { shape.stage.clone() };
        self.statements.extend(create_table(
            self.dialect,
            &stage,
            &shape.mirror,
            &RenderOptions { temporary, ..RenderOptions::default() },
        )?);
        for (number, run) in batches.chunk_by(|a, b| a.folders == b.folders).enumerate() {
            if number > 0 {
                // Not TRUNCATE, which commits on Redshift.
                self.statements.push(format!("DELETE FROM {} WHERE 1 = 1", stage.quoted()));
            }
            run.iter().for_each(|batch| self.emit(self.form.copy, &stage, shape, batch, &[]));
            let (targets, values) = self.select_list(shape, &run[0], true)?;
            self.statements.push(format!(
                "INSERT INTO {} ({targets})\nSELECT {values}\nFROM {}",
                self.table.quoted(),
                stage.quoted()
            ));
        }
        self.statements.push(format!("DROP TABLE {}", stage.quoted()));
        Ok(())
    }

    /// The type without what makes it nullable, and whether it is text.
    fn bare_type(&self, target: &TargetColumn) -> (String, bool) {
        let mapped = Mapper::new(self.dialect).map(&target.need);
        (if target.is_overridden { target.sql_type.clone() } else { mapped.sql }, mapped.is_text)
    }

    fn mirror(&self, layout: &Layout, positions: &[Option<usize>]) -> Vec<TargetColumn> {
        let mut needs = vec![None; layout.columns.len()];
        for (target, position) in self.targets.iter().zip(positions) {
            position.iter().for_each(|position| needs[*position] = Some(target));
        }
        let reader = self.loader.reader.unwrap_or(self.dialect);
        let mut namer = Namer::new(&reader.names);
        let mirrored = layout.columns.iter().zip(needs).enumerate().map(|(index, (own, target))| {
            let logical = own.physical.as_ref().unwrap_or(&own.logical);
            let column = Column::measured(own.name.clone(), u64::MAX, Detail::of(logical.clone()));
            let need = target.map_or_else(
                || Need::of(&column, &column, false),
                |target| Need { logical: logical.clone(), ..target.need.clone() },
            );
            let name = namer.assign(&own.name, own.name.clone(), &reader.names.column).name;
            let mut mirrored = TargetColumn::new(index, &column, name, need.clone(), need);
            mirrored.sql_type = Mapper::new(reader).map(&mirrored.need).sql;
            mirrored
        });
        mirrored.collect()
    }

    /// The columns that a batch fills, and what fills each. The others stay NULL.
    fn select_list(&self, shape: &Shape, batch: &Batch, is_staged: bool) -> Result<(String, String)> {
        let (quote, literal) = (self.dialect.names.quote, self.dialect.literal);
        let (mut targets, mut values) = (Vec::new(), Vec::new());
        for (target, position) in self.targets.iter().zip(&shape.positions) {
            let folder =
                batch.folders.iter().find(|folder| folder.key.to_lowercase() == target.source_name.to_lowercase());
            let (value, from) =
                match (position.map(|position| (&shape.layout.columns[position], &shape.mirror[position])), folder) {
                    (Some((own, _)), _)
                        if own.logical == LogicalType::Null
                            && shape.layout.columns.len() > 1
                            && self.profile.columns[target.index].detail.is_some() =>
                    {
                        continue;
                    }
                    (Some((own, staged)), _) if is_staged => (quote.apply(&staged.name), &own.logical),
                    (Some((own, declared)), _) => (self.file_column(&own.name, &declared.name)?, &own.logical),
                    (None, Some(folder)) => match &folder.text {
                        Some(text) => (literal.apply(text), &LogicalType::Text),
                        None => continue,
                    },
                    (None, None) => match self
                        .loader
                        .folder_value
                        .filter(|_| self.is_from_folders(target) && batch.path_has_folders)
                    {
                        Some(template) => {
                            let value =
                                fill(template, &[("marker", &literal.apply(&format!("/{}=", target.source_name)))]);
                            (format!("NULLIF({value}, '{NULL_FOLDER}')"), &LogicalType::Text)
                        }
                        None => continue,
                    },
                };
            targets.push(quote.apply(&target.name));
            let value = self.converted(value, from, target);
            values.push(if self.loader.names_values {
                format!("{value} AS {}", quote.apply(&target.name))
            } else {
                value
            });
        }
        Ok((targets.join(", "), values.join(", ")))
    }

    fn file_column(&self, name: &str, declared: &str) -> Result<String> {
        let names = &self.dialect.names;
        if self.loader.value.contains("{column}")
            && (name.contains('\0')
                || (self.loader.reader.is_some() && name != declared)
                || names.column.forbidden_sequences.iter().any(|sequence| name.contains(sequence)))
        {
            return Err(Error::new(
                Code::Unsupported,
                format!("{} cannot refer to the files' column \"{}\"", self.dialect.name, excerpt(name)),
            )
            .with_hint("Write the files with another name for it."));
        }
        Ok(fill(
            self.loader.value,
            &[("column", &names.quote.apply(name)), ("column_text", &self.dialect.literal.apply(name))],
        ))
    }

    fn converted(&self, value: String, from: &LogicalType, target: &TargetColumn) -> String {
        let (sql, is_text) = self.bare_type(target);
        let to = &target.need.logical;
        let value = arranged(self.dialect, &value, from, to).unwrap_or(value);
        let is_alike = if is_text {
            from.is_text()
        } else {
            from == to
                || (from.is_binary() && to.is_binary())
                || (from.is_nested() && self.dialect.types.nested.is_none())
        };
        let standard = if is_alike { "{value}" } else { "CAST({value} AS {type})" };
        let template = (self.loader.convert)(&Conversion { from, to, is_text }).unwrap_or(standard);
        let literal = |text| self.dialect.literal.apply(text);
        fill(
            template,
            &[
                ("value", &value),
                ("type", &sql),
                ("type_text", &literal(&sql)),
                ("column_type", &target.sql_type),
                ("column_type_text", &literal(&target.sql_type)),
            ],
        )
    }

    fn emit(&mut self, templates: &[&str], table: &TableName, shape: &Shape, batch: &Batch, more: &[(&str, &str)]) {
        let has = |test: fn(&LogicalType) -> bool| shape.layout.columns.iter().any(|column| column.logical.any(&test));
        let extras: String = self.loader.extras.iter().filter(|(test, _)| has(*test)).map(|(_, text)| *text).collect();
        let file_columns: Vec<_> = shape.mirror.iter().map(|column| definition(self.dialect, column)).collect();
        let literal = |text: &str| self.dialect.literal.apply(text);
        let quote = self.dialect.names.quote;
        let field = |column: &TargetColumn| format!("{} {}", quote.apply(&column.source_name), column.sql_type);
        let file_fields: Vec<_> = shape.mirror.iter().map(field).collect();
        let name_text = literal(&quote.apply(table.last_part()));
        let schema_text = table.schema().map_or_else(|| "NULL".to_owned(), |schema| literal(&quote.apply(schema)));
        let (table, stage) = (table.quoted(), shape.stage.quoted());
        let values = [
            ("table", &*table),
            ("table_text", &literal(&table)),
            ("name_text", &name_text),
            ("schema_text", &schema_text),
            ("file_fields", &file_fields.join(", ")),
            ("stage", &stage),
            ("stage_text", &literal(&stage)),
            ("stage_name", &self.dialect.names.quote.apply(shape.stage.last_part())),
            ("path", &literal(&batch.path)),
            ("credential", &self.credential),
            ("extras", &extras),
            ("file_columns", &file_columns.join(", ")),
            (
                "ignore_case",
                if has_distinct_names(shape.layout.columns.iter().map(|column| &*column.name)) { "1" } else { "0" },
            ),
        ];
        let located: Vec<_> = self
            .loader
            .locators
            .iter()
            .map(|(key, locate)| (*key, literal(&locate(&batch.path, self.credential_name))))
            .collect();
        let located: Vec<_> = located.iter().map(|(key, text)| (*key, &**text)).collect();
        self.statements.extend(templates.iter().map(|template| fill(template, &[&values, more, &located].concat())));
    }

    fn warn_of_other_fields(&mut self, shape: &Shape) {
        for (index, position) in shape.positions.iter().enumerate().filter(|_| self.loader.pairs_fields_by_position) {
            let Some(own) = position.map(|position| &shape.layout.columns[position]) else { continue };
            if arranged(self.dialect, "", &own.logical, &self.targets[index].need.logical).is_none() {
                let message = format!(
                    "column \"{}\": its fields differ between the files and the table, and {} may pair them by position",
                    excerpt(&own.name),
                    self.dialect.name
                );
                self.warn(
                    Error::new(Code::DoesNotFit, message)
                        .with_hint("Write the files with the table's fields, in its order."),
                );
            }
        }
    }

    fn warn_of_unreadable(&mut self, layout: &Layout) {
        for column in &layout.columns {
            if let Some((logical, reason)) = column.logical.find(&self.loader.unreadable) {
                let message = format!(
                    "column \"{}\": {} cannot load {logical}: {reason}",
                    excerpt(&column.name),
                    self.dialect.name
                );
                self.warn(Error::new(Code::DoesNotFit, message).with_hint("Write the files with another type for it."));
            }
        }
    }
}

fn has_distinct_names<'a>(mut names: impl Iterator<Item = &'a str>) -> bool {
    let mut seen = std::collections::HashSet::new();
    names.all(|name| seen.insert(name.to_lowercase()))
}
