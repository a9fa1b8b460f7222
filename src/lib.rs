//! The extension: thin SQL functions over `schema_profile_core`. Their SQL declarations are in `sql/extension`.

mod catalog;
mod eltmaestro;
mod functions;
mod load;
mod pg;
mod session;
mod settings;
mod task;
mod worker;

pgrx::pg_module_magic!();

// Only for `cargo pgrx schema` and `package`: make installs the script without it.
pgrx::extension_sql_file!("../sql/releases/schema_profile--0.2.0.sql", name = "release");

#[pgrx::pg_guard]
pub extern "C-unwind" fn _PG_init() {
    settings::define();
    schema_profile_core::control::check_cancels_with(pg::worker::check_for_cancel);
}
