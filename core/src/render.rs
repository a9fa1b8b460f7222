//! From a profile to a target's statements. Pure functions of a profile, a dialect and options.

mod alter;
mod ddl;
mod edits;
mod names;
mod need;
mod options;
mod plan;
mod shortfall;
mod table_name;
mod template;
mod types;

pub use alter::{AlterOptions, AlterStep, render_alter};
pub use ddl::render_ddl;
pub use edits::Origin;
pub use options::RenderOptions;
pub use plan::{TargetColumn, render_columns};
pub use shortfall::shortfall;
