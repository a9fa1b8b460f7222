//! Where the transaction stands, and steps that may fail without failing it.

use std::panic::AssertUnwindSafe;

use pgrx::pg_sys::{self, panic::CaughtError};
use pgrx::{PgSqlErrorCode, PgTryBuilder};
use schema_profile_core::error::Result;

/// Stays equal for as long as the transaction writes nothing and rolls nothing back.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Moment(u64, pg_sys::SubTransactionId, pg_sys::CommandId);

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
    // SAFETY: the subtransaction is ended on every path, and the caller's memory context and resource
    // owner are restored after it, as PL/pgSQL does for an exception block.
    unsafe {
        let (context, owner) = (pg_sys::CurrentMemoryContext, pg_sys::CurrentResourceOwner);
        let end = |keep: bool| {
            if keep {
                pg_sys::ReleaseCurrentSubTransaction()
            } else {
                pg_sys::RollbackAndReleaseCurrentSubTransaction()
            }
            (pg_sys::CurrentMemoryContext, pg_sys::CurrentResourceOwner) = (context, owner);
        };
        pg_sys::BeginInternalSubTransaction(std::ptr::null());
        pg_sys::CurrentMemoryContext = context;
        let outcome = PgTryBuilder::new(AssertUnwindSafe(|| step().map_err(|error| error.to_string())))
            .catch_others(|caught| {
                let (CaughtError::PostgresError(report)
                | CaughtError::ErrorReport(report)
                | CaughtError::RustPanic { ereport: report, .. }) = &caught;
                pg_sys::CurrentMemoryContext = context;
                if report.sql_error_code() == PgSqlErrorCode::ERRCODE_QUERY_CANCELED {
                    end(false);
                    caught.rethrow();
                }
                Err(report.message().to_owned())
            })
            .execute();
        end(outcome.is_ok());
        outcome
    }
}
