//! `export_profile`, `import_profile` and `save_measurements`.

use pgrx::pg_sys::FunctionCallInfo;
use pgrx::prelude::*;
use schema_profile_core::diff::{Refusal, Version};
use schema_profile_core::error::Error;
use schema_profile_core::exchange::{Document, Measurements};

use super::arguments;
use crate::pg::datum::Jsonb;
use crate::pg::report::boundary;
use crate::store::{self, encoding};

#[pg_extern(sql = false)]
fn export_profile(call: FunctionCallInfo, profile_id: Option<i64>, options: Option<Jsonb>) -> Jsonb {
    boundary(|| {
        let (id, mut options) = (arguments::required(profile_id, "profile_id")?, arguments::options(options)?);
        let version = options.positive("version")?.map(|number| number as i32);
        options.finish()?;
        let document = store::open(call, |store| store.export(id, version))?;
        Ok(Jsonb(encoding::to_json(&document.to_json())))
    })
}

#[pg_extern(sql = false)]
fn import_profile(call: FunctionCallInfo, profile: Option<Jsonb>, options: Option<Jsonb>) -> i64 {
    boundary(|| {
        let document = Document::parse(&arguments::document(profile, "profile")?)?;
        let mut options = arguments::options(options)?;
        let name = options.text("profile_name")?.or_else(|| document.heading.profile_name.clone());
        let reset = options.flag("reset", false)?;
        let refusal = Refusal::read(&mut options)?;
        options.finish()?;
        let name = name.filter(|name| !name.is_empty()).ok_or_else(|| {
            Error::invalid("the profile has no name")
                .with_hint("Give \"profile_name\" in the profile, or as an option.")
        })?;
        let fold_in = |before: &Version| {
            let (columns, step) = document.fold_in(before, reset);
            refusal.check(&name, &step.changes)?;
            Ok((columns, step))
        };
        store::open(call, |store| store.import(&name, &document, fold_in))
    })
}

#[pg_extern(sql = false)]
fn save_measurements(call: FunctionCallInfo, profile_id: Option<i64>, measurements: Option<Jsonb>) -> i64 {
    boundary(|| {
        let id = arguments::required(profile_id, "profile_id")?;
        let measurements = Measurements::parse(&arguments::document(measurements, "measurements")?)?;
        store::open(call, |store| store.save_measurements(id, &measurements)).map(|()| id)
    })
}
