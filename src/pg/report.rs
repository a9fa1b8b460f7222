//! The one place where an error becomes PostgreSQL's.

use pgrx::pg_sys::panic::ErrorReport;
use pgrx::{PgLogLevel, PgSqlErrorCode};
use schema_profile_core::error::{Code, Error, Result, Warned};

use super::datum::database_is_utf8;

/// Runs the body of an SQL function, and raises its error.
pub fn boundary<T>(body: impl FnOnce() -> Result<T>) -> T {
    body().unwrap_or_else(|error| {
        report(&error, sqlstate(error.code), PgLogLevel::ERROR);
        unreachable!("reporting an error does not return")
    })
}

pub fn warn(warning: &Error) {
    report(warning, PgSqlErrorCode::ERRCODE_WARNING, PgLogLevel::WARNING);
}

pub fn notice(message: String) {
    report(&Error::new(Code::Internal, message), PgSqlErrorCode::ERRCODE_SUCCESSFUL_COMPLETION, PgLogLevel::NOTICE);
}

/// Tells the warnings; under `strict`, the first is an error.
pub fn heed<T>(warned: Warned<T>, strict: bool) -> Result<T> {
    if let Some(first) = warned.warnings.first().filter(|_| strict) {
        let others: Vec<_> = warned.warnings.iter().skip(1).take(20).map(|other| format!("Also {other}.")).collect();
        return Err(first
            .clone()
            .with_detail(format!("Option \"strict\" makes this an error. {}", others.join(" ")).trim_end()));
    }
    warned.warnings.iter().for_each(warn);
    Ok(warned.value)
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
        Code::Limit => ERRCODE_PROGRAM_LIMIT_EXCEEDED,
        Code::TooManyColumns => ERRCODE_TOO_MANY_COLUMNS,
        Code::NotReady => ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE,
        Code::Cancelled => ERRCODE_QUERY_CANCELED,
        Code::Io => ERRCODE_IO_ERROR,
        Code::MissingFile => ERRCODE_UNDEFINED_FILE,
        Code::Internal => ERRCODE_INTERNAL_ERROR,
    }
}
