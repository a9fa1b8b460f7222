//! `save_profile` and `refresh_profile`.

use pgrx::pg_sys::FunctionCallInfo;
use pgrx::prelude::*;
use schema_profile_core::diff::{Refusal, Version};
use schema_profile_core::error::{Code, Error, Result, excerpt};
use schema_profile_core::exchange::AgentArgs;
use schema_profile_core::options::Options;
use serde_json::{Map, Value};

use super::arguments;
use crate::measuring::{self, Format, Request};
use crate::pg::datum::{Jsonb, Text};
use crate::pg::report::boundary;
use crate::remembering::{self, Earlier};
use crate::store::{self, Save, Target};

/// These steer one call, and are not replayed by a refresh.
const ONE_CALL_OPTIONS: [&str; 4] = ["threads", "reset", "rescan", "allow_query"];

#[pg_extern(sql = false)]
fn save_profile(
    call: FunctionCallInfo,
    profile_name: Option<Text>,
    source: Option<Text>,
    format: Option<Text>,
    options: Option<Jsonb>,
) -> i64 {
    boundary(|| {
        let name = arguments::text(profile_name, "profile_name")?;
        if name.is_empty() {
            return Err(Error::invalid("a profile's name must not be empty")
                .with_hint("Name it after its table, such as 'sales.orders'."));
        }
        save(
            call,
            &name,
            None,
            arguments::text(source, "source")?,
            &arguments::format(format)?,
            arguments::options(options)?,
        )
    })
}

#[pg_extern(sql = false)]
fn refresh_profile(call: FunctionCallInfo, profile_id: Option<i64>, options: Option<Jsonb>) -> i64 {
    boundary(|| {
        let (id, mut options) = (arguments::required(profile_id, "profile_id")?, arguments::options(options)?);
        let header = store::open(call, |store| store.header(id))?;
        let recorded = AgentArgs::parse(&header.agent_args);
        let (Some(source), Some(format)) = (&recorded.source, &recorded.file_format) else {
            return Err(Error::new(Code::NotReady, format!("profile \"{}\" has no recorded source", header.name))
                .with_detail("It was last written by something other than save_profile.")
                .with_hint("Call save_profile with its name and a source."));
        };
        // Whoever may write the profile chose this text, and it would run with the caller's rights.
        if !options.flag("allow_query", false)? && matches!(Format::find(format)?.1, Format::Table | Format::Query) {
            return Err(Error::new(
                Code::Privilege,
                format!("profile \"{}\" is refreshed by running SQL that another role may have written", header.name),
            )
            .with_detail(format!("Its source is: {}", excerpt(source)))
            .with_hint("If you trust it, pass option \"allow_query\"."));
        }
        save(call, &header.name, Some(id), source.clone(), format, options.or(recorded.saved_options()?))
    })
}

fn save(
    call: FunctionCallInfo,
    name: &str,
    id: Option<i64>,
    source: String,
    format: &str,
    mut options: Options,
) -> Result<i64> {
    let request = Request::read(source, format, &mut options)?;
    let object_name = options.text("object_name")?.unwrap_or_else(|| store::object_name_of(name).to_owned());
    let object_path = options.text("object_path")?.unwrap_or_else(|| store::object_path_of(name).to_owned());
    let role = options.choice("role", &[("source", "source"), ("target", "target")])?.unwrap_or("source");
    let reset = options.flag("reset", false)?;
    let rescan = options.flag("rescan", false)?;
    let refusal = Refusal::read(&mut options)?;
    options.finish()?;
    let existing = store::open(call, |store| store.ensure_can_save().map(|()| id.or_else(|| store.find(name))))?;

    let earlier = existing.filter(|_| !rescan).map(|profile_id| Earlier { profile_id, reset, will_save: true });
    let measurement = remembering::measure(call, &request, earlier)?;
    if measurement.columns.is_empty() {
        return Err(Error::invalid(format!("source \"{}\" has no columns to save", excerpt(&request.source)))
            .with_hint("Its files are empty."));
    }
    let mut replayed: Map<String, Value> = options.given().clone();
    replayed.retain(|key, value| !value.is_null() && !ONE_CALL_OPTIONS.contains(&key.as_str()));
    let agent_args = AgentArgs {
        file_format: Some(AgentArgs::spell_format(request.format_name)),
        compression: Some(measurement.compression.join(",")).filter(|codecs| !codecs.is_empty()),
        role: Some(role.to_owned()),
        source: Some(request.source.clone()),
        options: (!replayed.is_empty()).then(|| Value::Object(replayed).to_string()),
    };
    let save = Save {
        target: id.map_or(Target::Name(name), Target::Id),
        kind: request.format_name.to_uppercase(),
        object_name,
        object_path,
        agent_args: agent_args.to_string(),
        files: &measurement.files,
        summary: measurement.summary.as_ref(),
    };
    let fold_in = |before: &Version| {
        let (columns, step) = measuring::fold_in(before, &measurement, reset)?;
        refusal.check(name, &step.changes)?;
        Ok((columns, step))
    };
    store::open(call, |store| store.save(&save, fold_in))
}
