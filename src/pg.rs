//! The ways in which this extension touches PostgreSQL. All `unsafe` code is in these modules.

pub mod background;
mod caught;
pub mod copy;
pub mod datum;
pub mod declaration;
pub mod destination;
mod exact_input;
pub mod expression;
mod feed;
pub mod name_lock;
pub mod pinned;
pub mod query;
pub mod quiet;
pub mod receive;
pub mod relation;
pub mod report;
pub mod rowset;
pub mod spi;
pub mod syscache;
pub mod task_memory;
pub mod task_settings;
pub mod transaction;
pub mod types;
pub mod worker;
