//! The one place where an error becomes PostgreSQL's.

use pgrx::pg_sys::panic::{CaughtError, ErrorReport};
use pgrx::{PgLogLevel, PgSqlErrorCode};
use schema_profile_core::error::{Code, Error, Result};

use super::caught::catch;
use super::datum::database_is_utf8;

/// Runs the body of a function that PostgreSQL calls, and raises its error. PostgreSQL's own pass unchanged.
pub fn boundary<T>(body: impl FnOnce() -> Result<T>) -> T {
    match catch(body).map_err(|failure| *failure) {
        Ok(result) => result.unwrap_or_else(|error| raise(&error, sqlstate(error.code))),
        Err((caught, Some(error))) => error.hand_back(caught),
        Err((caught, None)) => restate(caught, None),
    }
}

/// Runs `work`. If an error is raised in it, its message begins with `place`.
pub fn with_error_context<T>(work: impl FnOnce() -> T, place: impl FnOnce() -> Option<String>) -> T {
    catch(work).unwrap_or_else(|failure| {
        let (caught, error) = *failure;
        let place = place().filter(|_| !is_cancel(&caught));
        let Some(mut error) = error else { restate(caught, place) };
        if let Some(place) = place {
            error.set_message([printable(&place).as_bytes(), b": ", error.message()].concat());
        }
        error.raise()
    })
}

/// Runs `work`. If PostgreSQL raises an error in it, `line` is given its context and may add a line to that.
pub fn adding_context<T>(work: impl FnOnce() -> T, line: impl FnOnce(&str) -> Option<String>) -> T {
    catch(work).unwrap_or_else(|failure| {
        let (caught, error) = *failure;
        let Some(mut error) = error else { restate(caught, None) };
        if let Some(line) = line(&String::from_utf8_lossy(error.context())) {
            error.set_context([error.context(), b"\n", printable(&line).as_bytes()].concat());
        }
        error.raise()
    })
}

/// Runs `work`. If PostgreSQL raises an error in it that has no hint, it gets this one.
pub fn adding_hint<T>(hint: &str, work: impl FnOnce() -> T) -> T {
    catch(work).unwrap_or_else(|failure| {
        let (caught, error) = *failure;
        let Some(mut error) = error else { restate(caught, None) };
        error.or_hint(hint);
        error.raise()
    })
}

fn is_cancel(caught: &CaughtError) -> bool {
    matches!(caught, CaughtError::PostgresError(cause) if cause.sql_error_code() == PgSqlErrorCode::ERRCODE_QUERY_CANCELED)
}

/// Raises an error afresh, since pgrx would add a backtrace to it wherever `RUST_BACKTRACE` is set.
fn restate(caught: CaughtError, place: Option<String>) -> ! {
    let (CaughtError::PostgresError(cause) | CaughtError::ErrorReport(cause)) = &caught else { caught.rethrow() };
    let message = place.map_or_else(|| cause.message().to_owned(), |place| format!("{place}: {}", cause.message()));
    let error = cause.detail().into_iter().fold(Error::invalid(message), Error::with_detail);
    raise(&cause.hint().into_iter().fold(error, Error::with_hint), cause.sql_error_code())
}

fn raise(error: &Error, code: PgSqlErrorCode) -> ! {
    report(error, code, PgLogLevel::ERROR);
    unreachable!("reporting an error does not return")
}

pub fn warn(warning: &Error) {
    report(warning, PgSqlErrorCode::ERRCODE_WARNING, PgLogLevel::WARNING);
}

pub fn notice(message: String) {
    inform(&Error::new(Code::Notice, message));
}

/// A NOTICE with a detail and a hint.
pub fn inform(notice: &Error) {
    report(notice, PgSqlErrorCode::ERRCODE_SUCCESSFUL_COMPLETION, PgLogLevel::NOTICE);
}

fn report(error: &Error, code: PgSqlErrorCode, level: PgLogLevel) {
    let mut report = ErrorReport::new(code, printable(&error.message), "schema_profile");
    if let Some(detail) = &error.detail {
        report = report.set_detail(printable(detail));
    }
    if let Some(hint) = &error.hint {
        report = report.set_hint(printable(hint));
    }
    report.report(level);
}

/// pgrx passes messages on as UTF-8, so another database encoding gets escapes instead of garbled text.
fn printable(text: &str) -> String {
    let is_utf8 = database_is_utf8();
    let spell =
        |c: char| if c != '\0' && (is_utf8 || c.is_ascii()) { c.to_string() } else { c.escape_unicode().to_string() };
    text.chars().map(spell).collect()
}

fn sqlstate(code: Code) -> PgSqlErrorCode {
    use PgSqlErrorCode::*;
    match code {
        Code::Unsupported => ERRCODE_FEATURE_NOT_SUPPORTED,
        Code::DoesNotFit => ERRCODE_STRING_DATA_RIGHT_TRUNCATION,
        Code::OutOfRange => ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE,
        Code::DateOutOfRange => ERRCODE_DATETIME_FIELD_OVERFLOW,
        Code::InvalidCharacter => ERRCODE_CHARACTER_NOT_IN_REPERTOIRE,
        Code::InvalidText => ERRCODE_INVALID_TEXT_REPRESENTATION,
        Code::DuplicateColumn => ERRCODE_DUPLICATE_COLUMN,
        Code::NullArgument => ERRCODE_NULL_VALUE_NOT_ALLOWED,
        Code::InvalidParameter => ERRCODE_INVALID_PARAMETER_VALUE,
        Code::BadFile => ERRCODE_BAD_COPY_FILE_FORMAT,
        Code::Serialization => ERRCODE_T_R_SERIALIZATION_FAILURE,
        Code::Privilege => ERRCODE_INSUFFICIENT_PRIVILEGE,
        Code::InvalidName => ERRCODE_INVALID_NAME,
        Code::UndefinedColumn => ERRCODE_UNDEFINED_COLUMN,
        Code::UndefinedObject => ERRCODE_UNDEFINED_OBJECT,
        Code::UndefinedTable => ERRCODE_UNDEFINED_TABLE,
        Code::TypeConflict => ERRCODE_DATATYPE_MISMATCH,
        Code::Refused => ERRCODE_INTEGRITY_CONSTRAINT_VIOLATION,
        Code::NullKey => ERRCODE_NOT_NULL_VIOLATION,
        Code::Limit => ERRCODE_PROGRAM_LIMIT_EXCEEDED,
        Code::TooManyColumns => ERRCODE_TOO_MANY_COLUMNS,
        Code::NotReady => ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE,
        Code::Cancelled => ERRCODE_QUERY_CANCELED,
        Code::Io => ERRCODE_IO_ERROR,
        Code::MissingFile => ERRCODE_UNDEFINED_FILE,
        Code::Internal => ERRCODE_INTERNAL_ERROR,
        Code::Notice => ERRCODE_SUCCESSFUL_COMPLETION,
    }
}
