//! `CREATE TABLE`.

use super::keys::Keys;
use super::options::RenderOptions;
use super::plan::{TargetColumn, render_columns};
use super::table_name::TableName;
use super::template::fill;
use crate::dialect::{Comments, Dialect, Guard, Nulls};
use crate::error::{Code, Error, Result, Warned};
use crate::model::Profile;

pub fn render_ddl(
    profile: &Profile,
    dialect: &Dialect,
    table_name: Option<&str>,
    options: &RenderOptions,
) -> Result<Warned<Vec<String>>> {
    let Warned { value: columns, mut warnings } = render_columns(profile, dialect, options)?;
    let table = TableName::resolve(profile, dialect, table_name, options, &mut warnings)?;
    if matches!(dialect.create.comments, Comments::Unsupported) && columns.iter().any(|column| column.comment.is_some())
    {
        warnings.push(
            Error::new(Code::Unsupported, format!("{} has no column comments, so they are left out", dialect.name))
                .with_hint("Set option \"comments\" to false."),
        );
    }
    if options.table_location.is_some() && !dialect.create.table.contains("{location}") {
        warnings.push(
            Error::new(Code::Unsupported, format!("\"table_location\" is left out for {}", dialect.name))
                .with_hint("For a table over files that exist, give option \"external\"."),
        );
    }
    let chosen_keys = Keys::choose(profile, dialect, &columns, options, &mut warnings)?;
    let statements = create_table(dialect, &table, &columns, &RenderOptions { chosen_keys, ..options.clone() })?;
    Ok(Warned { value: statements.into_iter().map(|statement| statement + &options.terminator).collect(), warnings })
}

pub(super) fn create_table(
    dialect: &Dialect,
    table: &TableName,
    columns: &[TargetColumn],
    options: &RenderOptions,
) -> Result<Vec<String>> {
    let create = &dialect.create;
    ensure_column_count(dialect, columns.len())?;
    let template = if options.temporary { create.temporary } else { Some(create.table) }.ok_or_else(|| {
        Error::new(Code::Unsupported, format!("{} has no temporary tables", dialect.name))
            .with_hint("Leave out option \"temporary\".")
    })?;
    let (keys, mut columns) = (&options.chosen_keys, columns.to_vec());
    columns.iter_mut().for_each(|column| keys.adapt(dialect, column));
    let keyed = keys.write(dialect, template, &columns);
    let definitions: Vec<_> =
        columns.iter().map(|column| definition(dialect, column)).chain(keyed.constraints).collect();
    let body = format!("(\n    {}\n)", definitions.join(",\n    "));
    let guard = create.temporary_guard.filter(|_| options.temporary).unwrap_or(create.if_not_exists);
    let clause = if options.if_not_exists && matches!(guard, Guard::Clause) { "IF NOT EXISTS " } else { "" };
    let extras = (create.extras)(&columns.iter().map(|column| (&*column.name, &*column.sql_type)).collect::<Vec<_>>());
    // It tells what belongs to this table from what belongs to the one that it replaces.
    let mark = format!("{:06x}", crc32fast::hash(body.as_bytes()) & 0xFF_FFFF);
    let location = options.table_location.as_ref().map(|folder| {
        let folder = format!("{}/{}_{mark}/", folder.trim_end_matches('/'), table.last_part());
        format!(" LOCATION {}", dialect.literal.apply(&folder))
    });
    let (name, location) = (table.quoted(), location.unwrap_or_default());
    let mut values = vec![
        ("if_not_exists", clause),
        ("table", &name),
        ("columns", &body),
        ("extras", extras),
        ("location", &location),
    ];
    values.extend(keyed.values.iter().map(|(key, text)| (*key, &**text)));
    let mut statement = fill(&keyed.template, &values);
    if let (true, Guard::Wrapper(wrapper)) = (options.if_not_exists, guard) {
        let table_text = dialect.literal.apply(&table.quoted());
        statement = fill(wrapper, &[("statement", &statement), ("table_text", &table_text)]);
    }
    Ok([statement]
        .into_iter()
        .chain(keys.default_partition(dialect, table, clause, &mark))
        .chain(columns.iter().filter_map(|column| comment_statement(dialect, table, column)))
        .collect())
}

pub(super) fn ensure_column_count(dialect: &Dialect, count: usize) -> Result<()> {
    let Some(most) = dialect.create.max_columns.filter(|most| count > *most) else { return Ok(()) };
    Err(Error::new(Code::TooManyColumns, format!("a table can have at most {most} columns in {}", dialect.name))
        .with_detail(format!("This one would have {count}."))
        .with_hint("Split the source, or build several tables from render_columns."))
}

pub(super) fn definition(dialect: &Dialect, column: &TargetColumn) -> String {
    let mut definition = format!("{} {}", dialect.names.quote.apply(&column.name), column.sql_type);
    definition.push_str(match (dialect.create.nulls, column.not_null) {
        (Nulls::Wrapped(_) | Nulls::Always, _) | (Nulls::ByDefault, false) => "",
        (Nulls::Explicit, false) => " NULL",
        (_, true) => " NOT NULL",
    });
    if let (Comments::Inline(template), Some(text)) = (dialect.create.comments, &column.comment) {
        definition = format!("{definition} {}", fill(template, &[("text", &dialect.literal.apply(text))]));
    }
    definition
}

pub(super) fn comment_statement(dialect: &Dialect, table: &TableName, column: &TargetColumn) -> Option<String> {
    let Comments::Statement(template) = dialect.create.comments else { return None };
    let text = dialect.literal.apply(column.comment.as_ref()?);
    let (table, name) = (table.quoted(), dialect.names.quote.apply(&column.name));
    let (table_text, column_text) = (dialect.literal.apply(&table), dialect.literal.apply(&column.name));
    Some(fill(
        template,
        &[
            ("table", &table),
            ("column", &name),
            ("text", &text),
            ("table_text", &table_text),
            ("column_text", &column_text),
        ],
    ))
}
