//! The functions that render statements, and `profile_dialects`.

use std::collections::HashMap;

use pgrx::pg_sys::FunctionCallInfo;
use pgrx::prelude::*;
use schema_profile_core::dialect::{self, Dialect};
use schema_profile_core::error::{Code, Error, Result};
use schema_profile_core::exchange::AgentArgs;
use schema_profile_core::model::Profile;
use schema_profile_core::options::Options;
use schema_profile_core::render::{self, AlterOptions, LoadOptions, LoadSource, MeasuredNames, Origin, RenderOptions};

use super::arguments;
use crate::pg::datum::{Jsonb, Text};
use crate::pg::report::{boundary, heed, warn};
use crate::pg::{relation, transaction};
use crate::store::{self, History};

/// The arguments that all render functions have.
struct Rendering {
    history: History,
    version: i32,
    profile: Profile,
    dialect: &'static Dialect,
    options: RenderOptions,
    strict: bool,
}

impl Rendering {
    /// Reads the options that are left in `given`.
    fn read(
        call: FunctionCallInfo,
        profile_id: Option<i64>,
        dialect: Option<Text>,
        mut given: Options,
    ) -> Result<Self> {
        let id = arguments::required(profile_id, "profile_id")?;
        let dialect = dialect::find(&arguments::text(dialect, "dialect")?)?;
        let (options, strict) = (RenderOptions::read(&mut given)?, given.flag("strict", false)?);
        let version = given.positive("version")?.map(|number| number as i32);
        given.finish()?;
        store::open(call, |store| {
            let history = store.history(id)?;
            let version = store.version(&history, version)?;
            Ok(Self { version: version.number, profile: history.profile(version), history, dialect, options, strict })
        })
    }

    /// The version that a table starts from: by default the one before. `None` if there is nothing to do.
    fn earlier_version(&self, store: &store::Store, number: Option<i32>) -> Result<Option<Profile>> {
        let version =
            match number {
                Some(number) if number == self.version => None,
                Some(number) if (self.version..=self.history.newest.number).contains(&number) => {
                    return Err(Error::invalid(format!(
                        "cannot alter a table from version {number} back to version {}",
                        self.version
                    ))
                    .with_hint("A table takes the data of its earlier versions as it is."));
                }
                Some(_) => Some(store.version(&self.history, number)?),
                None if self.version <= 1 => None,
                None => store.older_version(&self.history, self.version - 1)?.or_else(|| {
                    let message = format!(
                        "version {} of profile \"{}\" has been pruned, so its step cannot be rendered",
                        self.version - 1,
                        self.profile.name
                    );
                    warn(&Error::new(Code::UndefinedObject, message).with_hint(
                        "Describe the table in a profile of its own, and pass it as option \"from_profile\".",
                    ));
                    None
                }),
            };
        Ok(version.map(|version| self.history.profile(version)))
    }
}

/// The `COLLATE` clauses of the table that a profile was saved from, if it was and the table still exists.
fn collations(saved: &AgentArgs) -> HashMap<String, String> {
    let is_table = saved.file_format.as_deref().is_some_and(|format| format.eq_ignore_ascii_case("table"));
    // A name that this role cannot look up is one more table whose collations are not known.
    let read = |name: &str| transaction::attempt(|| relation::attributes(relation::find_existing(name)?)).ok();
    let columns = saved.source.as_deref().filter(|_| is_table).and_then(read).unwrap_or_default();
    columns.iter().map(|column| (column.name.clone(), column.collate_clause(pg_sys::TEXTOID))).collect()
}

#[pg_extern(sql = false)]
fn render_ddl(
    call: FunctionCallInfo,
    profile_id: Option<i64>,
    dialect: Option<Text>,
    table_name: Option<Text>,
    options: Option<Jsonb>,
) -> SetOfIterator<'static, Text> {
    let statements = boundary(|| {
        let table_name = arguments::before_options(table_name, "table_name")?;
        let Rendering { profile, dialect, options, strict, .. } =
            Rendering::read(call, profile_id, dialect, arguments::options(options)?)?;
        heed(render::render_ddl(&profile, dialect, table_name.as_deref(), &options)?, strict)
    });
    SetOfIterator::new(statements.into_iter().map(Text))
}

#[pg_extern(sql = false)]
fn render_columns(
    call: FunctionCallInfo,
    profile_id: Option<i64>,
    dialect: Option<Text>,
    options: Option<Jsonb>,
) -> TableIterator<
    'static,
    (
        name!(column_order, i32),
        name!(column_name, Text),
        name!(target_name, Text),
        name!(target_type, Text),
        name!(warning, Option<Text>),
    ),
> {
    let columns = boundary(|| {
        let Rendering { profile, dialect, options, strict, .. } =
            Rendering::read(call, profile_id, dialect, arguments::options(options)?)?;
        let rendered = render::render_columns(&profile, dialect, &options)?;
        // The warnings are in the result.
        if strict { heed(rendered, true) } else { Ok(rendered.value) }
    });
    TableIterator::new(columns.into_iter().map(|column| {
        let warning = column.warning().map(Text);
        (column.index as i32 + 1, Text(column.source_name), Text(column.name), Text(column.sql_type), warning)
    }))
}

#[pg_extern(sql = false)]
fn render_alter(
    call: FunctionCallInfo,
    profile_id: Option<i64>,
    dialect: Option<Text>,
    from_version: Option<i32>,
    table_name: Option<Text>,
    options: Option<Jsonb>,
) -> TableIterator<
    'static,
    (
        name!(step, i32),
        name!(statement, Text),
        name!(cost, &'static str),
        name!(transactional, bool),
        name!(note, Text),
    ),
> {
    let steps = boundary(|| {
        let table_name = arguments::before_options(table_name, "table_name")?;
        let mut given = arguments::options(options)?;
        let mut alter = AlterOptions::read(&mut given)?;
        let from_profile = given.read("from_profile", "the ids and names of profiles", |value| {
            Some(value.clone()).filter(|value| value.is_i64() || value.is_string())
        })?;
        if from_profile.is_some() && from_version.is_some() {
            return Err(Error::invalid("cannot start from both from_version and option \"from_profile\"")
                .with_hint("Leave one of them out."));
        }
        let rendering = Rendering::read(call, profile_id, dialect, given)?;
        let start = store::open(call, |store| {
            store.ensure_set_up()?;
            let Some(table) = &from_profile else { return rendering.earlier_version(store, from_version) };
            let history = store.history(
                table.as_i64().map_or_else(|| store.find_or_suggest(table.as_str().unwrap_or_default()), Ok)?,
            )?;
            if rendering.dialect.name == "postgresql" {
                alter.collations = collations(&AgentArgs::parse(&store.header(history.id)?.agent_args));
            }
            Ok(Some(history.profile(history.newest.clone())))
        })?;
        let Some(start) = &start else { return Ok(Vec::new()) };
        let origin = if from_profile.is_some() { Origin::Table(start) } else { Origin::Version(start) };
        let Rendering { profile, dialect, options, strict, .. } = &rendering;
        heed(render::render_alter(origin, profile, dialect, table_name.as_deref(), options, &alter)?, *strict)
    });
    TableIterator::new(
        (1..).zip(steps).map(|(number, step)| {
            (number, Text(step.statement), step.cost.label(), step.transactional, Text(step.note))
        }),
    )
}

#[pg_extern(sql = false)]
fn render_load(
    call: FunctionCallInfo,
    profile_id: Option<i64>,
    dialect: Option<Text>,
    location: Option<Text>,
    table_name: Option<Text>,
    options: Option<Jsonb>,
) -> SetOfIterator<'static, Text> {
    let statements = boundary(|| {
        let (location, table_name) =
            (arguments::text(location, "location")?, arguments::before_options(table_name, "table_name")?);
        let mut given = arguments::options(options)?;
        let load = LoadOptions::read(&mut given, dialect::find(&arguments::text(dialect.clone(), "dialect")?)?)?;
        let Rendering { history, version, profile, dialect, options, strict } =
            Rendering::read(call, profile_id, dialect, given)?;
        let (saved_from, files) = store::open(call, |store| {
            let files = if version == history.newest.number { store.known_files(history.id)? } else { Vec::new() };
            Ok((AgentArgs::parse(&store.header(history.id)?.agent_args).source, files))
        })?;
        let source = LoadSource {
            profile_id: history.id,
            location: &location,
            saved_from: saved_from.as_deref(),
            files: &files,
        };
        heed(render::render_load(&profile, dialect, &source, table_name.as_deref(), &options, &load)?, strict)
    });
    SetOfIterator::new(statements.into_iter().map(Text))
}

#[pg_extern(sql = false)]
fn render_measure(
    call: FunctionCallInfo,
    profile_id: Option<i64>,
    dialect: Option<Text>,
    table_name: Option<Text>,
    options: Option<Jsonb>,
) -> SetOfIterator<'static, Text> {
    let statement = boundary(|| {
        let table_name = arguments::before_options(table_name, "table_name")?;
        let mut given = arguments::options(options)?;
        let names = given
            .choice("names", &[("rendered", MeasuredNames::Rendered), ("source", MeasuredNames::Source)])?
            .unwrap_or(MeasuredNames::Rendered);
        let Rendering { profile, dialect, options, strict, .. } = Rendering::read(call, profile_id, dialect, given)?;
        heed(render::render_measure(&profile, dialect, table_name.as_deref(), &options, names)?, strict)
    });
    SetOfIterator::new([Text(statement)])
}

#[pg_extern(sql = false)]
fn profile_dialects() -> TableIterator<
    'static,
    (name!(dialect, &'static str), name!(aliases, Vec<&'static str>), name!(verified, &'static str)),
> {
    TableIterator::new(
        dialect::ALL.iter().map(|dialect| (dialect.name, dialect.aliases.to_vec(), dialect.verified.label())),
    )
}
