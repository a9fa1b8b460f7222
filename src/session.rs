//! The calling connection, as the workflow sees it.

use std::collections::HashMap;

use pgrx::pg_sys::{self, FunctionCallInfo};
use schema_profile_core::error::{Error, Result, Warned};
use schema_profile_core::model::Column;
use schema_profile_core::source::{FileRequest, Host};
use schema_profile_core::stats::{CachedFiles, ColumnMeter, Measurement, TableColumn};
use schema_profile_core::workflow::{Session, Workflow};

use crate::catalog::{self, SqlCatalog};
use crate::pg::{declaration, query, relation, report, syscache, transaction};
use crate::{settings, worker};

pub struct Backend;

/// Runs `steps` on the profiles in the schema of the calling function.
pub fn workflow<T>(
    call: FunctionCallInfo,
    steps: impl FnOnce(Workflow<SqlCatalog, Backend>) -> Result<T>,
) -> Result<T> {
    catalog::open(call, |catalog| steps(Workflow { catalog, session: &Backend }))
}

impl Session for Backend {
    fn host(&self) -> Host {
        settings::host()
    }

    fn parse_time(&self, text: &str) -> Option<i64> {
        syscache::parse_timestamp(text)
    }

    fn parse_interval(&self, text: &str) -> Option<i64> {
        syscache::parse_interval(text)
    }

    fn digest_files(&self, request: &FileRequest) -> Result<Vec<String>> {
        worker::digest_files(request)
    }

    fn listing_digest(&self, request: &FileRequest) -> Result<i64> {
        worker::listing_digest(request)
    }

    fn measure_files(&self, request: &FileRequest, cached: CachedFiles) -> Result<Warned<Measurement>> {
        worker::measure_files(request, cached)
    }

    fn measure_table(&self, name: &str) -> Result<Warned<Vec<Column>>> {
        let table = relation::find_existing(name)?;
        let declared = declaration::table_columns(table)?;
        measure_rows(&format!("SELECT * FROM {}", relation::qualified_name(table)), Some(&declared))
    }

    fn measure_query(&self, sql: &str) -> Result<Warned<Vec<Column>>> {
        measure_rows(sql, None)
    }

    fn collations(&self, table: &str) -> HashMap<String, String> {
        // A name that this role cannot look up is one more table whose collations are not known.
        let columns =
            transaction::attempt(|| relation::attributes(relation::find_existing(table)?)).unwrap_or_default();
        columns.iter().map(|column| (column.name.clone(), column.collate_clause(pg_sys::TEXTOID))).collect()
    }

    fn warn(&self, warning: &Error) {
        report::warn(warning);
    }

    fn inform(&self, notice: &Error) {
        report::inform(notice);
    }
}

/// Only a table has declared widths, and columns that cannot be NULL.
fn measure_rows(sql: &str, table: Option<&[TableColumn]>) -> Result<Warned<Vec<Column>>> {
    let (meters, rows) = query::measure(sql, |index, attribute, mut declared| {
        declared.length = declared.length.filter(|_| table.is_some());
        ColumnMeter::new(attribute.name, declared, table.and_then(|table| table.get(index)).cloned())
    })?;
    let mut warnings = Vec::new();
    Ok(Warned { value: meters.into_iter().map(|meter| meter.finish(rows, &mut warnings)).collect(), warnings })
}
