//! Sends the worker's rows to a table, by binary COPY.

use std::io::{self, Write};

use schema_profile_core::convert::{COPY_SIGNATURE, RowOrigins, Wire, copy_line_number};
use schema_profile_core::error::{Code, Error, Result, Warned};
use schema_profile_core::source::{Batch, FileRequest, RowRequest, Undeclared, Wanted};
use schema_profile_core::stats::CachedFiles;
use schema_profile_core::workflow::{LoadColumn, Loaded, quoted};

use super::columns::attributes;
use super::server::{Server, failure};
use super::text_input::{self, ROW, STAGED};
use crate::child;

const COPY_TRAILER: &[u8] = &[0xFF; 2];
const BARE_NAME: &str = "SELECT relname::pg_catalog.text FROM pg_catalog.pg_class WHERE oid == $1::pg_catalog.regclass";

pub fn copy(
    server: &Server,
    table: &str,
    columns: &[LoadColumn],
    files: FileRequest,
    cached: &CachedFiles,
    undeclared: Undeclared,
) -> Result<Warned<Loaded>> {
    let attributes = attributes(server, table)?;
    let (mut wanted, mut as_text, mut staged) = (Vec::new(), Vec::new(), Vec::new());
    for LoadColumn { name, source_name, field_key, role } in columns.iter().cloned() {
        let column = attributes.iter().find(|column| column.name == name).ok_or_else(|| {
            Error::new(Code::UndefinedColumn, format!("column \"{name}\" is missing from table {table}"))
        })?;
        let wire = column.pg_type.wire().map_err(|cause| {
            Error::new(Code::Unsupported, format!("cannot load column \"{name}\" of type {}", column.type_name))
                .with_detail(cause.detail.as_deref().unwrap_or("Its elements have only text input."))
                .with_hint("Give the column a type such as numeric, text or text[], and cast it in a view.")
        })?;
        as_text.extend((wire == Wire::Input).then_some(column));
        staged.push(format!("{}{}", if wire == Wire::Input { "NULL::pg_catalog.text AS " } else { "" }, quoted(&name)));
        wanted.push(Wanted { name: source_name, field_key, wire, type_name: column.type_name.clone(), role });
    }
    let names = columns.iter().map(|column| quoted(&column.name)).collect::<Vec<_>>().join(", ");
    let (request, mut origins) = (RowRequest { files, wanted, undeclared }, RowOrigins::default());
    if as_text.is_empty() {
        return send(server, table, &names, request, cached, &mut origins);
    }
    // COPY takes one format for all columns, so types that are read from text go by way of another table.
    server.execute(&format!(
        "CREATE TABLE {STAGED} AS SELECT {} FROM {table} WITH NO DATA;
         ALTER TABLE {STAGED} ADD {ROW} pg_catalog.int8 GENERATED ALWAYS AS IDENTITY (CACHE 100000)",
        staged.join(", ")
    ))?;
    let mut loaded = send(server, STAGED, &names, request, cached, &mut origins)?;
    server.with_text_forms(|| text_input::convert(server, &as_text, &origins))?;
    let insert =
        format!("INSERT INTO {table} ({names}) OVERRIDING SYSTEM VALUE SELECT {names} FROM {STAGED} ORDER BY {ROW}");
    loaded.value.rows = server.run(&insert, &[])?.count;
    server.execute(&format!("DROP TABLE {STAGED}")).map(|()| loaded)
}

fn send(
    server: &Server,
    table: &str,
    names: &str,
    request: RowRequest,
    cached: &CachedFiles,
    origins: &mut RowOrigins,
) -> Result<Warned<Loaded>> {
    let bare_name: String = server.value(BARE_NAME, &[table])?;
    let (mut client, mut loaded) = (server.client(), Loaded::default());
    let statement = format!("COPY {table} ({names}) FROM STDIN (FORMAT binary)");
    let mut input = client.copy_in(&statement).map_err(|cause| failure(&cause))?;
    let lost = |cause: io::Error| match cause.downcast::<postgres::Error>() {
        Ok(cause) => failure(&cause),
        Err(cause) => Error::new(Code::Io, format!("could not send rows to the server: {cause}")),
    };
    input.write_all(COPY_SIGNATURE).map_err(lost)?;
    let rejects = child::read_rows(request, cached, &mut |batch: Batch| {
        loaded.count(&batch);
        origins.add(&batch);
        input.write_all(&batch.bytes).map_err(lost)
    })?;
    input.write_all(COPY_TRAILER).map_err(lost)?;
    loaded.rows = input.finish().map_err(|cause| {
        let line = cause.as_db_error().and_then(|error| copy_line_number(error.where_()?, &bare_name));
        let error = failure(&cause);
        let Some(origin) = line.and_then(|line| origins.of(line)) else { return error };
        let detail = format!("{}\nThat is {origin}.", error.detail.as_deref().unwrap_or_default());
        error.with_detail(detail)
    })?;
    loaded.rejects = rejects.value;
    Ok(Warned { value: loaded, warnings: rejects.warnings })
}
