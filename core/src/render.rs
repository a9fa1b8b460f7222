//! From a profile to a target's statements. Pure functions of a profile, a dialect and options.

mod ddl;
mod names;
mod options;
mod plan;
mod table_name;
mod template;
mod types;

pub use ddl::render_ddl;
pub use options::RenderOptions;
pub use plan::{TargetColumn, render_columns};
