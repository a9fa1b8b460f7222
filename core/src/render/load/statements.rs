//! The three ways to load one layout: a plain copy, a select from the files, or a staging table.

use super::batches::Batch;
use super::shape::Shape;
use super::{Job, has_distinct_names};
use crate::error::Result;
use crate::model::LogicalType;
use crate::render::ddl::{create_table, definition};
use crate::render::options::RenderOptions;
use crate::render::table_name::TableName;
use crate::render::template::fill;
use crate::render::types::Mapper;

impl Job<'_> {
    pub(super) fn statements(&self, shape: &Shape, batches: &[Batch]) -> Result<Vec<String>> {
        if !self.form.copy.is_empty() && shape.can_be_copied(self) {
            return Ok(batches
                .iter()
                .flat_map(|batch| self.fill(self.form.copy, &self.table, shape, batch, &[]))
                .collect());
        }
        if self.form.select.is_empty() {
            return self.by_staging(shape, batches);
        }
        let mut statements = Vec::new();
        for batch in batches {
            let (targets, values) = self.select_list(shape, batch, false)?;
            let lists = [("targets", &*targets), ("values", &values)];
            statements.extend(self.fill(self.form.select, &self.table, shape, batch, &lists));
        }
        Ok(statements)
    }

    fn by_staging(&self, shape: &Shape, batches: &[Batch]) -> Result<Vec<String>> {
        let temporary = self.dialect.create.temporary.is_some() && self.dialect.create.loads_temporary;
        let stage = if temporary { shape.stage.as_temporary() } else { shape.stage.clone() };
        let options = RenderOptions { temporary, ..RenderOptions::default() };
        let mut statements = create_table(self.dialect, &stage, &shape.mirror, &options)?;
        let (table_name, stage_name) = (self.table.quoted(), stage.quoted());
        for (number, run) in batches.chunk_by(|a, b| a.folders == b.folders).enumerate() {
            if number > 0 {
                // Not TRUNCATE, which commits on Redshift.
                statements.push(format!("DELETE FROM {stage_name} WHERE 1 = 1"));
            }
            statements.extend(run.iter().flat_map(|batch| self.fill(self.form.copy, &stage, shape, batch, &[])));
            let (targets, values) = self.select_list(shape, &run[0], true)?;
            statements.push(format!("INSERT INTO {table_name} ({targets})\nSELECT {values}\nFROM {stage_name}"));
        }
        statements.push(format!("DROP TABLE {stage_name}"));
        Ok(statements)
    }

    fn fill(
        &self,
        templates: &[&str],
        table: &TableName,
        shape: &Shape,
        batch: &Batch,
        more: &[(&str, &str)],
    ) -> Vec<String> {
        let columns = &shape.layout.columns;
        let has = |test: fn(&LogicalType) -> bool| columns.iter().any(|column| column.logical.any(&test));
        let extras: String = self.loader.extras.iter().filter(|(test, _)| has(*test)).map(|(_, text)| *text).collect();
        let literal = |text: &str| self.dialect.literal.apply(text);
        let file_columns: Vec<_> = shape.mirror.iter().map(|column| definition(self.dialect, column)).collect();
        let names: Vec<_> = columns.iter().filter(|c| !c.name.is_empty()).map(|column| literal(&column.name)).collect();
        let quote = self.dialect.names.quote;
        let fields: Vec<_> =
            shape.mirror.iter().map(|c| format!("{} {}", quote.apply(&c.source_name), c.sql_type)).collect();
        let name_text = literal(&quote.apply(table.last_part()));
        let schema_text = table.schema().map_or_else(|| "NULL".to_owned(), |schema| literal(&quote.apply(schema)));
        let (table, stage) = (table.quoted(), shape.stage.quoted());
        let values = [
            ("table", &*table),
            ("table_text", &literal(&table)),
            ("name_text", &name_text),
            ("schema_text", &schema_text),
            ("file_fields", &fields.join(", ")),
            ("stage", &stage),
            ("stage_text", &literal(&stage)),
            ("stage_name", &quote.apply(shape.stage.last_part())),
            ("path", &literal(&batch.path.text)),
            ("depth", &batch.path.depth.to_string()),
            ("credential", &self.credential),
            ("extras", &extras),
            ("file_columns", &file_columns.join(", ")),
            ("names_text", &names.join(", ")),
            ("structure_text", &literal(&self.structure(shape))),
            ("ignore_case", if has_distinct_names(columns.iter().map(|column| &*column.name)) { "1" } else { "0" }),
        ];
        let locators = self.loader.locators.iter();
        let located: Vec<_> =
            locators.map(|(key, locate)| (*key, literal(&locate(&batch.path.text, self.credential_name)))).collect();
        let located: Vec<_> = located.iter().map(|(key, text)| (*key, &**text)).collect();
        let values = [&values, more, &located].concat();
        templates.iter().map(|template| fill(template, &values)).collect()
    }

    /// The files' own names, each with the type to read it in.
    fn structure(&self, shape: &Shape) -> String {
        let columns = shape.layout.columns.iter().zip(&shape.mirror).map(|(own, mirrored)| {
            let declared = || Mapper::new(self.dialect).declare(&mirrored.need, true);
            let sql = (self.loader.read_as)(&own.logical).map_or_else(declared, str::to_owned);
            format!("{} {sql}", self.dialect.names.quote.apply(&own.name))
        });
        columns.collect::<Vec<_>>().join(", ")
    }
}
