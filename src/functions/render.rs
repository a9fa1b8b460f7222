//! `render_ddl`, `render_columns` and `profile_dialects`.

use pgrx::pg_sys::FunctionCallInfo;
use pgrx::prelude::*;
use schema_profile_core::dialect::{self, Dialect};
use schema_profile_core::error::Result;
use schema_profile_core::model::Profile;
use schema_profile_core::options::Options;
use schema_profile_core::render::{self, RenderOptions};

use super::arguments;
use crate::pg::datum::{Jsonb, Text};
use crate::pg::report::{boundary, heed};
use crate::store;

/// The arguments that all render functions have.
struct Rendering {
    profile: Profile,
    dialect: &'static Dialect,
    options: RenderOptions,
    strict: bool,
}

impl Rendering {
    fn read(
        call: FunctionCallInfo,
        profile_id: Option<i64>,
        dialect: Option<Text>,
        mut given: Options,
    ) -> Result<Self> {
        let id = arguments::required(profile_id, "profile_id")?;
        let dialect = dialect::find(&arguments::text(dialect, "dialect")?)?;
        let (options, strict) = (RenderOptions::read(&mut given)?, given.flag("strict", false)?);
        given.finish()?;
        Ok(Self { profile: store::open(call, |store| store.profile(id))?, dialect, options, strict })
    }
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
        let Rendering { profile, dialect, options, strict } =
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
        let Rendering { profile, dialect, options, strict } =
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
fn profile_dialects() -> TableIterator<
    'static,
    (name!(dialect, &'static str), name!(aliases, Vec<&'static str>), name!(verified, &'static str)),
> {
    TableIterator::new(
        dialect::ALL.iter().map(|dialect| (dialect.name, dialect.aliases.to_vec(), dialect.verified.label())),
    )
}
