//! `scan_source`, `scan_source_as` and `load_profile`.

use pgrx::pg_sys::FunctionCallInfo;
use pgrx::prelude::*;
use schema_profile_core::change_list;
use schema_profile_core::error::{Code, Error, Result};
use schema_profile_core::exchange::AgentArgs;
use schema_profile_core::measure::{Nul, Undeclared};
use schema_profile_core::model::Profile;
use schema_profile_core::options::Options;
use schema_profile_core::render::RenderOptions;
use schema_profile_core::source::ProfilePartitions;

use super::arguments::{self, required};
use crate::measuring::{Format, Request};
use crate::pg::datum::{Jsonb, Text};
use crate::pg::report::boundary;
use crate::pg::rowset::RowSet;
use crate::{loading, reading, store};

#[pg_extern(sql = false)]
fn scan_source(call: FunctionCallInfo, source: Option<Text>, format: Option<Text>, options: Option<Jsonb>) {
    boundary(|| {
        let mut options = arguments::options(options)?;
        let mut request = Request::read(arguments::text(source, "source")?, &arguments::format(format)?, &mut options)?;
        request.options.nul = Nul::read(&mut options)?;
        options.finish()?;
        let mut rows = RowSet::new(call)?;
        let wanted: Vec<_> = rows
            .columns
            .iter()
            .zip(&rows.destinations)
            .map(|(column, destination)| reading::wanted(&column.name, column, destination))
            .collect();
        request.read_rows(&wanted, Undeclared::Ignore, |next| {
            while let Some(batch) = next()? {
                rows.append(&batch);
            }
            Ok(())
        })
    });
}

#[pg_extern(sql = false)]
fn scan_source_as(
    call: FunctionCallInfo,
    _row_type: Option<pgrx::AnyElement>,
    source: Option<Text>,
    format: Option<Text>,
    options: Option<Jsonb>,
) {
    scan_source(call, source, format, options);
}

#[pg_extern(sql = false)]
fn load_profile(
    call: FunctionCallInfo,
    profile_id: Option<i64>,
    table_name: Option<Text>,
    source: Option<Text>,
    options: Option<Jsonb>,
) -> i64 {
    boundary(|| {
        let (id, table_name) = (
            required(profile_id, "profile_id")?,
            required(arguments::before_options(table_name, "table_name")?, "table_name")?,
        );
        let (source, mut options) = (arguments::before_options(source, "source")?, arguments::options(options)?);
        let (history, recorded) = store::open(call, |store| {
            store.ensure_set_up()?;
            Ok((store.history(id)?, AgentArgs::parse(&store.header(id)?.agent_args)))
        })?;
        let profile = history.profile(history.newest.clone());
        let changes = options.read("changes", "change lists", |list| Some(change_list::parse(list)))?.transpose()?;
        let rendering = RenderOptions { partitions: None, ..RenderOptions::read(&mut options)? };
        let is_trusted = options.flag("allow_source", false)? || source.is_some();
        let mut request = request(&profile, &recorded, source, &mut options)?;
        if !is_trusted {
            request.storer = store::open(call, |store| store.storer(id, &recorded))?;
        }
        let rendering =
            RenderOptions { partitions: Some(request.options.partitions), terminator: String::new(), ..rendering };
        loading::load_into(call, &table_name, &history, &profile, changes.as_deref(), &rendering, &request)
    })
}

/// The source is read as the profile's was, unless the options say otherwise.
fn request(profile: &Profile, recorded: &AgentArgs, source: Option<String>, options: &mut Options) -> Result<Request> {
    let recorded_format =
        recorded.file_format.clone().filter(|format| matches!(Format::find(format), Ok((_, Format::Files(_)))));
    let Some(path) = source.clone().or(recorded.source.clone().filter(|_| recorded_format.is_some())) else {
        return Err(Error::new(Code::NotReady, format!("profile \"{}\" has no recorded files", profile.name))
            .with_hint("Pass a source."));
    };
    let format = options.text("format")?.or(recorded_format).unwrap_or_else(|| "parquet".to_owned());
    Request::read(path.clone(), &format, options)?.file_format()?;
    let nul = Nul::read(options)?;
    options.finish()?;
    // A time that chose among the recorded files says nothing about others.
    let replayed =
        recorded.saved_options()?.without("strict").without(if source.is_some() { "modified_after" } else { "" });
    let mut request = Request::read(path, &format, &mut options.clone().or(replayed))?;
    request.options.nul = nul;
    request.options.profile_partitions = source.map(|_| ProfilePartitions::of(profile, recorded.source.clone()));
    Ok(request)
}
