//! The columns that an equality delete compares.

use schema_profile_core::control::Control;
use schema_profile_core::fault::Outcome;

use crate::batch::{Batch, Shape, Values};
use crate::table::projection::Column;
use crate::table::schema::TableField;

pub(crate) struct Key {
    /// One for each id. A nested field stands in its structs, which hold nothing else.
    pub columns: Vec<TableField>,
}

impl Key {
    /// `schemas` has the current one first. A delete outlives the columns of its key.
    pub fn new(ids: &[i32], schemas: &[Vec<TableField>]) -> Option<Self> {
        let find = |id: &i32| schemas.iter().find_map(|fields| only(fields, *id));
        Some(Self { columns: ids.iter().map(find).collect::<Option<_>>()? }).filter(|_| !ids.is_empty())
    }

    /// Gives each row's key as bytes that are equal where the keys are, with null equal to null.
    pub fn for_each_value(
        &self,
        columns: Vec<Column>,
        control: &Control,
        mut visit: impl FnMut(usize, &[u8]) -> Outcome<()>,
    ) -> Outcome<()> {
        let rows = columns[0].1.len();
        let (batch, mut printed) = (Batch::new(columns, rows), Vec::new());
        let values =
            self.columns.iter().enumerate().map(|(at, field)| batch.values(at, &field.logical, &field.logical));
        let values = values.collect::<Outcome<Vec<_>>>()?;
        for row in 0..rows {
            printed.clear();
            for values in &values {
                innermost(values, row).print_json(row, control, &mut printed)?;
                printed.push(b',');
            }
            visit(row, &printed)?;
        }
        Ok(())
    }
}

fn only(fields: &[TableField], id: i32) -> Option<TableField> {
    fields.iter().find_map(|field| {
        if field.id == Some(id) {
            return Some(field.clone());
        }
        let TableField { logical, parts, .. } = TableField::structure(vec![only(&field.parts, id)?]);
        Some(TableField { logical, parts, ..field.clone() })
    })
}

/// A field of a null struct is null.
fn innermost<'a>(values: &'a Values<'a>, row: usize) -> &'a Values<'a> {
    match &values.shape {
        Shape::Struct(members) if members.len() == 1 && !values.is_null(row) => innermost(&members[0].values, row),
        _ => values,
    }
}
