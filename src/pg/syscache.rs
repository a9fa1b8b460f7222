//! Look-ups in the system caches, which cost far less than a query.

use std::ffi::CStr;

use pgrx::pg_sys::{self, Oid};

use super::datum::{DAYS_FROM_1970_TO_2000, from_server, to_server_cstring};

/// The schema of the running function, which is the extension's.
pub fn schema_of(call: pg_sys::FunctionCallInfo) -> Oid {
    // SAFETY: `call` is what PostgreSQL passed to the function.
    unsafe { pg_sys::get_func_namespace((*(*call).flinfo).fn_oid) }
}

pub fn schema_name(schema: Oid) -> String {
    // SAFETY: the name is a fresh string, or null for a schema that is gone.
    unsafe {
        pg_sys::get_namespace_name(schema)
            .as_ref()
            .map_or_else(String::new, |name| from_server(CStr::from_ptr(name).to_bytes()))
    }
}

pub fn relation(schema: Oid, name: &CStr) -> Option<Oid> {
    // SAFETY: a cache look-up by name.
    Some(unsafe { pg_sys::get_relname_relid(name.as_ptr(), schema) }).filter(|oid| *oid != Oid::INVALID)
}

pub fn column_type(relation: Oid, name: &CStr) -> Option<Oid> {
    // SAFETY: cache look-ups, which give nothing for a column that is not there.
    Some(unsafe { pg_sys::get_atttype(relation, pg_sys::get_attnum(relation, name.as_ptr())) })
        .filter(|oid| *oid != Oid::INVALID)
}

/// Whether the user has all the `privileges`, which are of `pg_sys::ACL_*`.
pub fn may(relation: Oid, privileges: u32) -> bool {
    let wanted = privileges as pg_sys::AclMode;
    // SAFETY: a cache look-up by id.
    unsafe {
        pg_sys::pg_class_aclmask(relation, pg_sys::GetUserId(), wanted, pg_sys::AclMaskHow::ACLMASK_ALL) == wanted
    }
}

/// Whether row security applies to the user on this table.
pub fn hides_rows(relation: Oid) -> bool {
    // SAFETY: a cache look-up by id.
    unsafe {
        pg_sys::check_enable_rls(relation, Oid::INVALID, true) == pg_sys::CheckEnableRlsResult::RLS_ENABLED as i32
    }
}

pub fn may_read_server_files() -> bool {
    // SAFETY: a cache look-up by id. A superuser has every role's privileges.
    unsafe { pg_sys::has_privs_of_role(pg_sys::GetUserId(), pg_sys::ROLE_PG_READ_SERVER_FILES.into()) }
}

pub fn is_superuser() -> bool {
    // SAFETY: a cache look-up of the current role.
    unsafe { pg_sys::superuser() }
}

pub fn current_user() -> String {
    // SAFETY: the name is a fresh string; without `noerr` it is never null.
    from_server(unsafe { CStr::from_ptr(pg_sys::GetUserNameFromId(pg_sys::GetUserId(), false)) }.to_bytes())
}

/// Makes a misspelled `<prefix>.*` setting an error.
pub fn reserve_setting_prefix(prefix: &CStr) {
    // SAFETY: PostgreSQL copies the string.
    unsafe { pg_sys::MarkGUCPrefixReserved(prefix.as_ptr()) }
}

/// Microseconds since 1970, as `timestamptz` reads the text under this connection's settings.
pub fn parse_timestamp(text: &str) -> Option<i64> {
    let text = to_server_cstring(text);
    let arguments = [Some(text.as_ptr().into()), Some(Oid::INVALID.into()), Some((-1_i32).into())];
    // SAFETY: these are the arguments of an input function. This one holds no resource when it fails.
    let parse = || unsafe { pgrx::direct_function_call::<i64>(pg_sys::timestamptz_in, &arguments) };
    let micros = pgrx::PgTryBuilder::new(parse).catch_others(|_| None).execute()?;
    Some(micros.saturating_add(DAYS_FROM_1970_TO_2000 * 86_400_000_000))
}

/// Microseconds, with a month as 30 days.
pub fn parse_interval(text: &str) -> Option<i64> {
    let text = to_server_cstring(text);
    let arguments = [Some(text.as_ptr().into()), Some(Oid::INVALID.into()), Some((-1_i32).into())];
    // SAFETY: as in `parse_timestamp`.
    let parse = || unsafe { pgrx::direct_function_call::<pgrx::datum::Interval>(pg_sys::interval_in, &arguments) };
    pgrx::PgTryBuilder::new(parse).catch_others(|_| None).execute()?.as_micros().try_into().ok()
}

pub fn quote_identifier(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}
