//! An SQL expression from text to text, prepared once and evaluated for many values.

use std::ffi::c_char;

use pgrx::pg_sys::{self, Datum};
use pgrx::{FromDatum, IntoDatum};

use super::datum::{Text, to_server_cstring};
use super::spi;

pub struct TextExpression(pg_sys::SPIPlanPtr);

impl TextExpression {
    /// `expression` has its argument as `$1`.
    pub fn prepare(expression: &str) -> Self {
        let sql = to_server_cstring(&format!("SELECT CAST({expression} AS pg_catalog.text)"));
        // SAFETY: connected, with one type for one argument. A faulty statement raises an error.
        spi::connect(|_| unsafe {
            let generic = pg_sys::CURSOR_OPT_GENERIC_PLAN as i32;
            let plan = pg_sys::SPI_prepare_cursor(sql.as_ptr(), 1, [pg_sys::TEXTOID].as_mut_ptr(), generic);
            pg_sys::SPI_keepplan(plan);
            Self(plan)
        })
    }

    pub fn evaluate(&self, argument: Option<&str>) -> Option<String> {
        // SAFETY: connected. The statement takes one text and gives one row of one text, which is copied.
        spi::connect(|_| unsafe {
            let value = argument.and_then(|text| Text(text.to_owned()).into_datum());
            let null = if value.is_some() { b' ' } else { b'n' } as c_char;
            pg_sys::SPI_execute_plan(self.0, &mut value.unwrap_or(Datum::null()), &null, true, 1);
            let (rows, mut is_null) = (pg_sys::SPI_tuptable, false);
            let result = pg_sys::SPI_getbinval(*(*rows).vals, (*rows).tupdesc, 1, &mut is_null);
            Text::from_datum(result, is_null).map(|text| text.0)
        })
    }
}

impl Drop for TextExpression {
    fn drop(&mut self) {
        // SAFETY: the plan was kept, and nothing else has it.
        unsafe { pg_sys::SPI_freeplan(self.0) };
    }
}
