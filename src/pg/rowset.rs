//! Returns batches of rows from a function whose caller declares the columns.

use std::cell::Cell;

use pgrx::pg_sys::{self, Datum, FunctionCallInfo};
use pgrx::{PgMemoryContexts, PgTupleDesc};
use schema_profile_core::error::{Code, Error, Result};
use schema_profile_core::source::Batch;

use super::destination::Destination;
use super::feed::field_place;
use super::pinned::PinnedSettings;
use super::receive::next_field;
use super::relation::{self, Attribute};
use super::report;

/// The rows go to a tuple store, which spills to disk past `work_mem`.
pub struct RowSet {
    result: *mut pg_sys::ReturnSetInfo,
    pub columns: Vec<Attribute>,
    pub destinations: Vec<Destination>,
    /// Each column's place in a row, which also has places for dropped ones.
    places: Vec<usize>,
    scratch: PgMemoryContexts,
}

impl RowSet {
    pub fn new(call: FunctionCallInfo) -> Result<Self> {
        // SAFETY: `call` is what PostgreSQL passed. `InitMaterializedSRF` checks that it may return a set, and fills it in.
        let (result, row) = unsafe {
            if pg_sys::get_call_result_type(call, std::ptr::null_mut(), std::ptr::null_mut())
                != pg_sys::TypeFuncClass::TYPEFUNC_COMPOSITE
            {
                return Err(Error::new(Code::TypeConflict, "the columns to read are not declared").with_hint(
                    "Write FROM scan_source(...) AS t(id bigint, ...), or FROM scan_source_as(NULL::some_table, ...).",
                ));
            }
            pg_sys::InitMaterializedSRF(call, 0);
            let result = (*call).resultinfo.cast::<pg_sys::ReturnSetInfo>();
            (result, PgTupleDesc::from_pg_unchecked((*result).setDesc))
        };
        let columns = relation::describe(&row);
        let destinations = columns.iter().map(Destination::new).collect::<Result<_>>()?;
        let places =
            row.iter().enumerate().filter(|(_, column)| !column.attisdropped).map(|(place, _)| place).collect();
        Ok(Self { result, columns, destinations, places, scratch: PgMemoryContexts::new("schema_profile batch") })
    }

    pub fn append(&mut self, batch: &Batch) {
        let Self { result, columns, destinations, places, scratch } = self;
        let _settings = (!destinations.iter().all(Destination::takes_binary)).then(PinnedSettings::begin);
        let place = Cell::new((0, 0));
        // SAFETY: the store and its descriptor outlive the call. Each value is of its column's type, and is
        // copied into the store before its memory is reset.
        let append = || unsafe {
            let (catalog, row) = ((**result).setResult, (**result).setDesc);
            let (mut values, mut nulls) =
                (vec![Datum::null(); (*row).natts as usize], vec![true; (*row).natts as usize]);
            let outer = scratch.set_as_current();
            let mut rest = &batch.bytes[..];
            for number in batch.first_row..batch.first_row + batch.rows {
                rest = &rest[2..];
                for (column, (destination, index)) in destinations.iter_mut().zip(&*places).enumerate() {
                    place.set((number, column));
                    let value = destination.value(next_field(&mut rest));
                    (values[*index], nulls[*index]) = (value.unwrap_or(Datum::null()), value.is_none());
                }
                pg_sys::tuplestore_putvalues(catalog, row, values.as_mut_ptr(), nulls.as_mut_ptr());
            }
            pg_sys::CurrentMemoryContext = outer.value();
            scratch.reset();
        };
        report::with_error_context(append, || {
            let (row, column) = place.get();
            Some(field_place(&columns.get(column)?.name, row, batch))
        });
    }
}
