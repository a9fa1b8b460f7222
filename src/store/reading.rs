//! Reading a profile: the legacy rows are the truth, and the side tables add what they know of them.

use schema_profile_core::error::{Code, Error, Result};
use schema_profile_core::model::{Column, Profile};

use super::{Store, encoding};
use crate::pg::report;
use crate::pg::spi::Row;

/// A profile's columns as they stand.
#[derive(Default)]
pub(super) struct Current {
    pub columns: Vec<Column>,
    pub bounds: Vec<Column>,
}

impl Store<'_> {
    pub fn profile(&self, id: i64) -> Result<Profile> {
        let header = self.header(id)?;
        if self.state.is_some() && !self.can_read_side_tables() {
            report::warn(
                &Error::new(
                    Code::Privilege,
                    format!("only the legacy rows of profile \"{}\" can be read", header.name),
                )
                .with_detail("Precision, nested types and history are in side tables, which this role may not read.")
                .with_hint("After a grant on t_sql_profile_column, run SELECT setup_profile_storage() again."),
            );
        }
        let Current { columns, bounds } = self.current(id)?;
        Ok(Profile { name: header.name, kind: header.kind, object_name: header.object_name, columns, bounds })
    }

    /// One statement, so that a concurrent save is seen whole or not at all.
    pub(super) fn current(&self, id: i64) -> Result<Current> {
        if !self.can_read_side_tables() {
            return Ok(Current {
                columns: self.run("read_columns", &[id.into()]).iter().map(|row| column(&row)).collect(),
                ..Current::default()
            });
        }
        let rows = self.run("read_current", &[id.into()]);
        let mut rows = rows.iter();
        let state = rows.next();
        let json = |index| encoding::from_json::<Vec<Column>>(state.as_ref().and_then(|row| row.text(index)), id);
        let mut columns: Vec<_> = rows.map(|row| column(&row)).collect();
        attach_details(&mut columns, json(0)?);
        Ok(Current { columns, bounds: json(1)? })
    }
}

fn column(row: &Row) -> Column {
    let decoded = |index| row.text(index).map(encoding::decode);
    Column {
        name: decoded(0).unwrap_or_default(),
        data_type: decoded(1).unwrap_or_default(),
        expression: decoded(2),
        length: row.get(3),
        scale: row.get(4),
        detail: None,
    }
}

/// A detail holds only while its row is still what the save wrote.
fn attach_details(columns: &mut [Column], mut measured: Vec<Column>) {
    let pairs = schema_profile_core::model::pair_names(
        measured.iter().map(|column| &*column.name),
        columns.iter().map(|column| &*column.name),
    );
    for (column, index) in columns.iter_mut().zip(pairs) {
        if let Some(saved) = index
            .map(|index| &mut measured[index])
            .filter(|saved| saved.same_row(column) && saved.expression == column.expression)
        {
            column.detail = saved.detail.take();
        }
    }
}
