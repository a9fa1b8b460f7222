//! A request to read a source's rows into declared columns.

use schema_profile_core::error::Result;
use schema_profile_core::source::{Batch, RowRequest, Undeclared, Wanted};
use schema_profile_core::workflow::{Request, Session};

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
    }
}

/// `consume` takes the batches, until it is given `None`.
pub fn read<T>(
    request: &Request,
    wanted: Vec<Wanted>,
    undeclared: Undeclared,
    consume: impl FnOnce(&mut dyn FnMut() -> Result<Option<Batch>>) -> Result<T>,
) -> Result<T> {
    let undeclared = if request.strict { Undeclared::Refuse } else { undeclared };
    let rows = RowRequest { files: request.for_files(&Backend)?, wanted, undeclared };
    Backend.heed(worker::read_rows(&rows, consume)?, request.strict)
}
