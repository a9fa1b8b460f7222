//! The three ways to load one layout: a plain copy, a select from the files, or a staging table.

use super::batches::Batch;
use super::shape::Shape;
use super::{Job, has_distinct_names};
use crate::error::{Code, Error, Result};
use crate::model::LogicalType;
use crate::render::convert::unnamed_type;
use crate::render::ddl::{create_table, definition};
use crate::render::options::RenderOptions;
use crate::render::table_name::TableName;
use crate::render::template::fill;
use crate::render::types::Mapper;

const MAX_BYTES: usize = 128 << 20;

/// The statements so far. Each may list every column, so many files and many columns make a great deal of text.
pub(super) struct Statements<'a> {
    pub texts: Vec<String>,
    terminator: &'a str,
    bytes: usize,
}

impl<'a> Statements<'a> {
    pub fn new(terminator: &'a str) -> Self {
        Self { texts: Vec::new(), terminator, bytes: 0 }
    }

    pub fn add(&mut self, texts: impl IntoIterator<Item = String>) -> Result<()> {
        for text in texts {
            self.bytes += text.len();
            // A copy of the exact size: a string that has grown may hold twice its length.
            self.texts.push([&*text, self.terminator].concat());
        }
        if self.bytes > MAX_BYTES {
            return Err(Error::new(Code::Limit, "the statements of this load take more than 128 MB")
                .with_hint("Load one of the source's folders at a time: as the location of render_load, or as a profile of its own for render_sync."));
        }
        Ok(())
    }
}

/// The placeholders that all batches of one layout share.
type Shared = Vec<(&'static str, String)>;

impl Job<'_> {
    pub(super) fn write_statements(&self, shape: &Shape, batches: &[Batch], out: &mut Statements) -> Result<()> {
        if out.texts.is_empty() {
            out.add(self.loader.prelude.iter().map(|&text| text.to_owned()))?;
        }
        let is_copy = !self.form.copy.is_empty() && shape.can_be_copied(self);
        if !is_copy && self.form.select.is_empty() {
            return self.by_staging(shape, batches, out);
        }
        let shared = self.shared(&self.table, shape);
        for batch in batches {
            out.add(if is_copy {
                self.fill(self.form.copy, &shared, batch, &[])
            } else {
                let (targets, values) = self.select_list(shape, batch, false)?;
                self.fill(self.form.select, &shared, batch, &[("targets", &targets), ("values", &values)])
            })?;
        }
        Ok(())
    }

    fn by_staging(&self, shape: &Shape, batches: &[Batch], out: &mut Statements) -> Result<()> {
        let temporary = self.dialect.create.temporary.is_some() && self.dialect.create.loads_temporary;
        let stage = if temporary { shape.stage.as_temporary() } else { shape.stage.clone() };
        let options = RenderOptions { temporary, ..RenderOptions::default() };
        out.add(create_table(self.dialect, &stage, &shape.mirror, &options)?)?;
        let (table_name, stage_name, shared) = (self.table.quoted(), stage.quoted(), self.shared(&stage, shape));
        for (number, run) in batches.chunk_by(|a, b| a.folders == b.folders).enumerate() {
            if number > 0 {
                // Not TRUNCATE, which commits on Redshift.
                out.add([format!("DELETE FROM {stage_name} WHERE 1 = 1")])?;
            }
            run.iter().try_for_each(|batch| out.add(self.fill(self.form.copy, &shared, batch, &[])))?;
            let (targets, values) = self.select_list(shape, &run[0], true)?;
            out.add([format!("INSERT INTO {table_name} ({targets})\nSELECT {values}\nFROM {stage_name}")])?;
        }
        out.add([format!("DROP TABLE {stage_name}")])
    }

    fn shared(&self, table: &TableName, shape: &Shape) -> Shared {
        let columns = &shape.layout.columns;
        let has = |test: fn(&LogicalType) -> bool| columns.iter().any(|column| column.logical.any(&test));
        let literal = |text: &str| self.dialect.literal.apply(text);
        let file_columns: Vec<_> = shape.mirror.iter().map(|column| definition(self.dialect, column)).collect();
        let names: Vec<_> = columns.iter().filter(|c| !c.name.is_empty()).map(|column| literal(&column.name)).collect();
        let quote = self.dialect.names.quote;
        let fields: Vec<_> =
            shape.mirror.iter().map(|c| format!("{} {}", quote.apply(&c.source_name), c.sql_type)).collect();
        let has_twin_fields = has(
            |logical| matches!(logical, LogicalType::Struct(fields) if !has_distinct_names(fields.iter().map(|field| &*field.name))),
        );
        let ignores_case = !has_twin_fields && has_distinct_names(columns.iter().map(|column| &*column.name));
        let extras = self.loader.extras.iter().filter(|(test, _)| has(*test)).map(|(_, text)| *text);
        vec![
            ("table", table.quoted()),
            ("table_text", literal(&table.quoted())),
            ("name_text", literal(&quote.apply(table.last_part()))),
            ("schema_text", table.schema().map_or_else(|| "NULL".to_owned(), |schema| literal(&quote.apply(schema)))),
            ("file_fields", fields.join(", ")),
            ("stage", shape.stage.quoted()),
            ("stage_name", quote.apply(shape.stage.last_part())),
            ("credential", self.credential.clone()),
            ("extras", extras.chain(self.name_map(shape.layout)).collect()),
            ("file_columns", file_columns.join(", ")),
            ("names_text", names.join(", ")),
            ("structure_text", literal(&self.structure(shape))),
            ("ignore_case", u8::from(ignores_case).to_string()),
        ]
    }

    fn fill(&self, templates: &[&str], shared: &Shared, batch: &Batch, more: &[(&str, &str)]) -> Vec<String> {
        let (path, literal) = (&batch.path.text, self.dialect.literal);
        let mut own = vec![("path", literal.apply(path)), ("depth", batch.path.depth.to_string())];
        own.push(("listed", batch.path.listed.clone()));
        let locators = self.loader.locators.iter();
        own.extend(locators.map(|(key, locate)| (*key, literal.apply(&locate(path, self.credential_name)))));
        let values: Vec<_> =
            shared.iter().chain(&own).map(|(key, text)| (*key, &**text)).chain(more.iter().copied()).collect();
        templates.iter().map(|template| fill(&self.adapted(template, batch), &values)).collect()
    }

    /// The files' own names, each with the type to read it in.
    fn structure(&self, shape: &Shape) -> String {
        let columns = shape.layout.columns.iter().zip(&shape.mirror).map(|(own, mirrored)| {
            let named = || Mapper::new(self.dialect).declare(&mirrored.requirement, true);
            let declared = || unnamed_type(self.dialect, &mirrored.requirement.logical).unwrap_or_else(named);
            let sql = (self.loader.read_as)(&own.logical).map_or_else(declared, str::to_owned);
            format!("{} {sql}", self.dialect.names.quote.apply(&own.name))
        });
        columns.collect::<Vec<_>>().join(", ")
    }
}
