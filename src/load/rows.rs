//! A source's rows, read into declared columns or into a table.

use pgrx::pg_sys::Oid;
use schema_profile_core::error::{Code, Error, Result, Warned};
use schema_profile_core::source::{Batch, FileRequest, Role, RowRequest, Undeclared, Wanted};
use schema_profile_core::stats::CachedFiles;
use schema_profile_core::workflow::{LoadColumn, Loaded, Request, Session};

use crate::pg::copy::copy_from;
use crate::pg::destination::Destination;
use crate::pg::relation::{self, Attribute};
use crate::session::Backend;
use crate::worker;

/// `name` is the column's name in the files.
pub fn wanted(name: &str, column: &Attribute, destination: &Destination) -> Wanted {
    Wanted {
        name: name.to_owned(),
        field_key: None,
        wire: destination.wire().clone(),
        type_name: relation::type_name(column.type_id, column.type_modifier),
        role: Role::Value,
    }
}

/// `consume` takes the batches, until it is given `None`.
pub fn read<T>(
    request: &Request,
    wanted: Vec<Wanted>,
    undeclared: Undeclared,
    consume: impl FnOnce(&mut dyn FnMut() -> Result<Option<Batch>>) -> Result<T>,
) -> Result<T> {
    let rows =
        RowRequest { files: request.for_files(&Backend)?, wanted, undeclared: undeclared.or_refuse(request.strict) };
    Ok(Backend.heed(worker::read_rows(rows, &CachedFiles::new(), consume)?, request.strict)?.0)
}

pub fn copy(
    table: Oid,
    columns: &[LoadColumn],
    files: FileRequest,
    cached: &CachedFiles,
    undeclared: Undeclared,
) -> Result<Warned<Loaded>> {
    let attributes = relation::attributes(table)?;
    let (mut names, mut destinations, mut all) = (Vec::new(), Vec::new(), Vec::new());
    for LoadColumn { name, source_name, field_key, role } in columns {
        let Some(column) = attributes.iter().find(|column| column.name == *name) else {
            return Err(Error::new(Code::UndefinedColumn, format!("column \"{name}\" is missing from the table"))
                .with_hint("Retry the load."));
        };
        let destination = Destination::new(column)?;
        all.push(Wanted { field_key: field_key.clone(), role: *role, ..wanted(source_name, column, &destination) });
        names.push(&*column.name);
        destinations.push(destination);
    }
    let mut loaded = Loaded::default();
    let read = worker::read_rows(RowRequest { files, wanted: all, undeclared }, cached, |next| {
        copy_from(table, &names, &mut destinations, &mut || Ok(next()?.inspect(|batch| loaded.count(batch))))
    })?;
    (loaded.rows, loaded.rejects) = read.value;
    Ok(Warned { value: loaded, warnings: read.warnings })
}
