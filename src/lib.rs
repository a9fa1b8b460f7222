//! The extension: thin SQL functions over `schema_profile_core`. Their SQL declarations are in `sql/extension`.

mod functions;
mod measuring;
mod pg;
mod settings;
mod store;

pgrx::pg_module_magic!();

#[pgrx::pg_guard]
pub extern "C-unwind" fn _PG_init() {
    settings::define();
}
