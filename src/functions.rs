//! The SQL functions, by family. Each is declared in `sql/extension`, with the same arguments in the same order.
// pgrx reads the names of result columns out of the return type, so that type cannot have an alias.
#![allow(clippy::type_complexity)]

pub mod arguments;
mod changes;
mod diff;
mod discover;
mod exchange;
mod history;
mod load;
mod measure;
mod profiles;
mod render;
mod report;
mod save;
mod sync;
mod target;
mod task;
