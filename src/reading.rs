//! A request to read a source's rows into declared columns.

use schema_profile_core::error::{Result, Warned};
use schema_profile_core::measure::{Batch, Reading, Undeclared, Wanted, read_files};

use crate::measuring::Request;
use crate::pg::destination::Destination;
use crate::pg::relation::{self, Attribute};
use crate::pg::{report, worker};

/// `name` is the column's name in the files.
pub fn wanted(name: &str, column: &Attribute, destination: &Destination) -> Wanted {
    Wanted {
        name: name.to_owned(),
        wire: destination.wire().clone(),
        type_name: relation::type_name(column.type_id, column.type_modifier),
    }
}

impl Request {
    /// Decodes on a worker thread while `consume` takes the batches on this one.
    pub fn read_rows<T>(
        &self,
        wanted: &[Wanted],
        undeclared: Undeclared,
        consume: impl FnOnce(&mut dyn FnMut() -> Result<Option<Batch>>) -> Result<T>,
    ) -> Result<T> {
        let undeclared = if self.strict { Undeclared::Refuse } else { undeclared };
        let reading =
            Reading { source: &self.source, format: self.file_format()?, options: &self.options, wanted, undeclared };
        let host = self.host();
        let (warnings, value) = worker::stream(
            |control, emit| read_files(&reading, &host, control, emit),
            |batch| batch.bytes.len(),
            consume,
        )?;
        report::heed(Warned { value, warnings }, self.strict)
    }
}
