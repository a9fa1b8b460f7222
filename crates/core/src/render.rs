//! From a profile to a target's statements. Pure functions of a profile, a dialect and options.

mod alter;
mod ddl;
mod declared;
mod edits;
mod evolution;
mod external;
mod fields;
mod keys;
mod load;
mod measure;
mod names;
mod options;
mod plan;
mod renames;
mod requirement;
mod retype;
mod row_growth;
mod row_size;
mod schema;
mod table_diff;
mod table_name;
mod template;
mod types;

pub use alter::{AlterOptions, AlterStep, render_alter};
pub use ddl::render_ddl;
pub use edits::Origin;
pub use evolution::{Placement, evolution};
pub use external::render_external;
pub use load::{KnownFile, LoadOptions, LoadSource, render_load};
pub use measure::{MeasuredNames, render_measure};
pub use options::RenderOptions;
pub use plan::{TargetColumn, render_columns};
pub use renames::TableRenames;
pub use schema::{SchemaOptions, Standard, render_schema};
pub use table_diff::diff_table;
