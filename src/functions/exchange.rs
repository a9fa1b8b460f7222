//! `export_profile`, `import_profile` and `save_measurements`.

use pgrx::pg_sys::FunctionCallInfo;
use pgrx::prelude::*;
use schema_profile_core::exchange::{Document, Measurements};

use super::arguments;
use crate::catalog::{self, encoding};
use crate::pg::datum::Jsonb;
use crate::pg::report::boundary;
use crate::session::workflow;

#[pg_extern(sql = false)]
fn export_profile(call: FunctionCallInfo, profile_id: Option<i64>, options: Option<Jsonb>) -> Jsonb {
    boundary(|| {
        let (id, options) = (arguments::required(profile_id, "profile_id")?, arguments::options(options)?);
        let document = workflow(call, |steps| steps.export_profile(id, options))?;
        Ok(Jsonb(encoding::to_json(&document.to_json())))
    })
}

#[pg_extern(sql = false)]
fn import_profile(call: FunctionCallInfo, profile: Option<Jsonb>, options: Option<Jsonb>) -> i64 {
    boundary(|| {
        let document = Document::parse(&arguments::document(profile, "profile")?)?;
        workflow(call, |steps| steps.import_profile(&document, arguments::options(options)?))
    })
}

#[pg_extern(sql = false)]
fn save_measurements(call: FunctionCallInfo, profile_id: Option<i64>, measurements: Option<Jsonb>) -> i64 {
    boundary(|| {
        let id = arguments::required(profile_id, "profile_id")?;
        let measurements = Measurements::parse(&arguments::document(measurements, "measurements")?)?;
        catalog::open(call, |catalog| catalog.save_measurements(id, &measurements)).map(|()| id)
    })
}
