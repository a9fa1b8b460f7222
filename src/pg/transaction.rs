//! Where the transaction stands, and steps that may fail without failing it.

use std::panic::AssertUnwindSafe;

use pgrx::pg_sys::{self, panic::CaughtError, panic::ErrorReportWithLevel};
use pgrx::{PgSqlErrorCode, PgTryBuilder};
use schema_profile_core::error::{Code, Error, Result};

const MAX_MESSAGE_BYTES: usize = 2000;

/// Stays equal for as long as the transaction writes nothing and rolls nothing back.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Moment(u64, pg_sys::SubTransactionId, pg_sys::CommandId);

impl Moment {
    pub fn has_written(self) -> bool {
        self.0 != 0
    }
}

pub fn now() -> Moment {
    // SAFETY: these read the backend's transaction state.
    unsafe {
        Moment(
            pg_sys::GetTopFullTransactionIdIfAny().value,
            pg_sys::GetCurrentSubTransactionId(),
            pg_sys::GetCurrentCommandId(false),
        )
    }
}

/// Runs `step` in a subtransaction. If it fails, all of it is undone and the message is returned.
/// A cancel is not a failure of the step, and goes on to the caller.
pub fn attempt<T>(step: impl FnOnce() -> Result<T>) -> std::result::Result<T, String> {
    let recover = |report: &ErrorReportWithLevel| {
        // A message may quote a value of any size.
        let (start, rest) = report.message().split_at(report.message().floor_char_boundary(MAX_MESSAGE_BYTES));
        (report.sql_error_code() != PgSqlErrorCode::ERRCODE_QUERY_CANCELED)
            .then(|| Error::new(Code::Internal, format!("{start}{}", if rest.is_empty() { "" } else { "..." })))
    };
    let step = || {
        // SAFETY: the end of the subtransaction restores the callbacks. They would only copy an error that goes no further.
        unsafe { pg_sys::error_context_stack = std::ptr::null_mut() };
        step()
    };
    subtransaction(step, true, recover).map_err(|error| error.to_string())
}

/// Runs `step` where it cannot write, and undoes whatever else it does: settings, locks, temporary tables.
pub fn read_only<T>(step: impl FnOnce() -> Result<T>) -> Result<T> {
    let step = || {
        // SAFETY: the end of the subtransaction restores this flag.
        unsafe { pg_sys::XactReadOnly = true };
        step()
    };
    subtransaction(step, false, |_| None)
}

/// `recover` turns an error that PostgreSQL raised into a result; without one, it is raised again.
fn subtransaction<T>(
    step: impl FnOnce() -> Result<T>,
    keeps: bool,
    recover: impl Fn(&ErrorReportWithLevel) -> Option<Error>,
) -> Result<T> {
    // SAFETY: the subtransaction is ended on every path, and the caller's memory context and resource
    // owner are restored after it, as PL/pgSQL does for an exception block.
    unsafe {
        let (context, owner) = (pg_sys::CurrentMemoryContext, pg_sys::CurrentResourceOwner);
        let callbacks = pg_sys::error_context_stack;
        let end = |keep: bool| {
            pg_sys::error_context_stack = callbacks;
            if keep {
                pg_sys::ReleaseCurrentSubTransaction()
            } else {
                pg_sys::RollbackAndReleaseCurrentSubTransaction()
            }
            (pg_sys::CurrentMemoryContext, pg_sys::CurrentResourceOwner) = (context, owner);
        };
        pg_sys::BeginInternalSubTransaction(std::ptr::null());
        pg_sys::CurrentMemoryContext = context;
        let recover = AssertUnwindSafe(recover);
        let outcome = PgTryBuilder::new(AssertUnwindSafe(step))
            .catch_others(|caught| {
                let (CaughtError::PostgresError(report)
                | CaughtError::ErrorReport(report)
                | CaughtError::RustPanic { ereport: report, .. }) = &caught;
                pg_sys::CurrentMemoryContext = context;
                Err((*recover)(report).unwrap_or_else(|| {
                    end(false);
                    caught.rethrow()
                }))
            })
            .execute();
        end(keeps && outcome.is_ok());
        outcome
    }
}
