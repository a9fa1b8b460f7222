//! `save_profile` and `refresh_profile`.

use pgrx::pg_sys::FunctionCallInfo;
use pgrx::prelude::*;
use schema_profile_core::diff::Refusal;
use schema_profile_core::error::{Code, Error, Result, Warned, excerpt};
use schema_profile_core::exchange::AgentArgs;
use schema_profile_core::options::Options;
use serde_json::{Map, Value};

use super::arguments;
use crate::measuring::{Format, Request};
use crate::pg::catalog;
use crate::pg::datum::{Jsonb, Text};
use crate::pg::report::{boundary, heed};
use crate::remembering::{self, Earlier};
use crate::store::{self, Revision, Save, Store, Storer, Target};

/// These steer one call, and are not replayed by a refresh.
const ONE_CALL_OPTIONS: [&str; 5] = ["threads", "reset", "rescan", "allow_query", "allow_source"];

/// What to save, as the caller gave it or the profile records it.
struct Order {
    name: String,
    source: String,
    format: String,
    options: Options,
    origin: Origin,
}

enum Origin {
    Caller,
    /// The profile's own source, limited to the rights of the other role that stored it, if any.
    Recorded(Option<Storer>),
    /// The profile's own source, which the caller trusts for this call alone.
    Allowed,
}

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
        let (source, format) = (arguments::text(source, "source")?, arguments::format(format)?);
        let options = arguments::options(options)?;
        save(call, Target::Name(&name), |_| {
            let (name, source, format, options) = (name.clone(), source.clone(), format.clone(), options.clone());
            Ok(Order { name, source, format, options, origin: Origin::Caller })
        })
    })
}

#[pg_extern(sql = false)]
fn refresh_profile(call: FunctionCallInfo, profile_id: Option<i64>, options: Option<Jsonb>) -> i64 {
    boundary(|| {
        let (id, options) = (arguments::required(profile_id, "profile_id")?, arguments::options(options)?);
        save(call, Target::Id(id), |store| recorded_order(store, id, options.clone()))
    })
}

fn recorded_order(store: &Store, id: i64, mut options: Options) -> Result<Order> {
    let header = store.header(id)?;
    let recorded = AgentArgs::parse(&header.agent_args);
    let (Some(source), Some(format)) = (recorded.source.clone(), recorded.file_format.clone()) else {
        return Err(Error::new(Code::NotReady, format!("profile \"{}\" has no recorded source", header.name))
            .with_detail("It was last written by something other than save_profile.")
            .with_hint("Call save_profile with its name and a source."));
    };
    let (allows_query, allows_source) = (options.flag("allow_query", false)?, options.flag("allow_source", false)?);
    let origin = match Format::find(&format)?.1 {
        // Whoever may write the profile chose this text, and it would run with the caller's rights.
        Format::Table | Format::Query if !allows_query => {
            return Err(Error::new(
                Code::Privilege,
                format!("profile \"{}\" is refreshed by running SQL that another role may have written", header.name),
            )
            .with_detail(format!("Its source is: {}", excerpt(&source)))
            .with_hint("If you trust it, pass option \"allow_query\"."));
        }
        Format::Files(_) if !allows_source => {
            store.ensure_can_save()?;
            Origin::Recorded(store.storer(id, &recorded)?)
        }
        _ => Origin::Allowed,
    };
    Ok(Order { name: header.name, source, format, options: options.or(recorded.saved_options()?), origin })
}

/// Measures without a lock. If another writer comes in between, starts again under the lock, so there is no third try.
fn save(call: FunctionCallInfo, target: Target, order: impl Fn(&Store) -> Result<Order>) -> Result<i64> {
    loop {
        let (seen, order) = store::open(call, |store| Ok((store.revision(target), order(store)?)))?;
        if let Some(id) = try_save(call, target, seen, order)? {
            return Ok(id);
        }
    }
}

fn try_save(call: FunctionCallInfo, target: Target, seen: Option<Revision>, order: Order) -> Result<Option<i64>> {
    let Order { name, source, format, mut options, origin } = order;
    let mut request = Request::read(source, &format, &mut options)?;
    if let Origin::Recorded(storer) = &origin {
        request.storer = storer.clone();
    }
    let object_name = options.text("object_name")?.unwrap_or_else(|| store::object_name_of(&name).to_owned());
    let object_path = options.text("object_path")?.unwrap_or_else(|| store::object_path_of(&name).to_owned());
    let role = options.choice("role", &[("source", "source"), ("target", "target")])?.unwrap_or("source");
    let (reset, rescan) = (options.flag("reset", false)?, options.flag("rescan", false)?);
    let refusal = Refusal::read(&mut options)?;
    options.finish()?;
    let (earlier, recorded) = store::open(call, |store| {
        store.ensure_can_save()?;
        let Some(Revision { id, .. }) = seen else { return Ok((None, AgentArgs::default())) };
        Ok((Some(Earlier::new(store, id, &request, reset, rescan)?), AgentArgs::parse(&store.header(id)?.agent_args)))
    })?;

    let Warned { value: measurement, warnings } = remembering::measure(call, &request, earlier)?;
    if measurement.columns.is_empty() {
        return Err(Error::invalid(format!("source \"{}\" has no columns to save", excerpt(&request.source)))
            .with_hint("Its files are empty."));
    }
    let agent_args = AgentArgs {
        file_format: Some(AgentArgs::spell_format(request.format_name)),
        compression: Some(measurement.compression.join(",")).filter(|codecs| !codecs.is_empty()),
        role: Some(role.to_owned()),
        source: Some(request.source.clone()),
        options: replayed(&options, &recorded),
    };
    let save = Save {
        target,
        seen,
        is_callers_source: match origin {
            Origin::Caller => true,
            Origin::Recorded(_) => !agent_args.reads_as(&recorded),
            Origin::Allowed => false,
        },
        kind: request.format_name.to_uppercase(),
        object_name,
        object_path,
        agent_args: agent_args.to_string(),
        files: &measurement.files,
        summary: measurement.summary.as_ref(),
    };
    store::open(call, |store| {
        store.save(&save, |before| {
            heed(Warned { value: (), warnings }, request.strict)?;
            let (columns, step) = remembering::fold_in(store, before, &request, &measurement, earlier)?;
            refusal.check(&name, &step.changes)?;
            Ok((columns, step))
        })
    })
}

/// The options to store for later refreshes, as JSON that means the same on every connection.
fn replayed(options: &Options, recorded: &AgentArgs) -> Option<String> {
    let replay = |(key, value): (&String, &Value)| {
        let value = match (key.as_str(), value) {
            (key, _) if ONE_CALL_OPTIONS.contains(&key) => return None,
            // Null lifts the gate for this call alone.
            ("refuse", Value::Null) => recorded.saved_options().ok()?.given().get(key)?.clone(),
            ("refuse", Value::String(gate)) if gate.eq_ignore_ascii_case(Refusal::NONE) => return None,
            ("modified_after", Value::String(time)) => catalog::normalize_timestamp(time)?.into(),
            (_, Value::Null) => return None,
            _ => value.clone(),
        };
        Some((key.clone(), value))
    };
    let replayed: Map<String, Value> = options.given().iter().filter_map(replay).collect();
    (!replayed.is_empty()).then(|| Value::Object(replayed).to_string())
}
