//! The threads and the memory of one call.

pub(crate) mod memory;
pub(crate) mod ordered;
pub(crate) mod pool;

pub use pool::STACK_BYTES;
