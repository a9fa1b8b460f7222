//! Text is refused, or what it parses to survives a round trip, a diff and rendering.

use std::collections::HashSet;

use schema_profile_core::convert::{Wire, convert_text};
use schema_profile_core::dialect;
use schema_profile_core::diff::{Version, diff};
use schema_profile_core::error::Result;
use schema_profile_core::exchange::{AgentArgs, Document, Measurements};
use schema_profile_core::model::{Column, DeclaredType, LogicalType, Profile, parse_column_list, widest};
use schema_profile_core::pg_text;
use schema_profile_core::render::{self, AlterOptions, MeasuredNames, Origin, RenderOptions};
use schema_profile_core::source::partition_values;

/// The first byte picks the dialect.
fn split(input: &[u8]) -> Option<(&'static dialect::Dialect, &str)> {
    let (choice, text) = input.split_first()?;
    Some((dialect::ALL[usize::from(*choice) % dialect::ALL.len()], str::from_utf8(text).ok()?))
}

fn profile_of(columns: Vec<Column>) -> Profile {
    Profile { object_name: "t".to_owned(), bounds: widest(&[], &columns), columns, ..Profile::default() }
}

fn column_names(profile: &Profile, dialect: &dialect::Dialect) -> Result<Vec<String>> {
    let columns = render::render_columns(profile, dialect, &RenderOptions::default())?.value;
    Ok(columns.into_iter().map(|column| column.name).collect())
}

fn render_all(before: &Profile, profile: &Profile, dialect: &dialect::Dialect, table: Option<&str>) {
    let (options, alter) = (&RenderOptions::default(), AlterOptions { allow_breaking: true, ..Default::default() });
    if let Ok(names) = column_names(profile, dialect) {
        assert_eq!(names.iter().collect::<HashSet<_>>().len(), names.len(), "{names:?}");
        assert!(names.iter().all(|name| !name.is_empty() && !name.contains('\0')), "{names:?}");
    }
    drop(render::render_ddl(profile, dialect, table, options));
    drop(render::render_measure(profile, dialect, table, options, MeasuredNames::Source));
    drop(render::render_alter(Origin::Version(before), profile, dialect, table, options, &alter));
    assert_eq!(diff(&profile.columns, &profile.columns, &[], &[]), Ok(Vec::new()));
}

/// A type, or column lists of successive versions with a semicolon between them.
pub fn types(input: &[u8]) {
    let Some((dialect, text)) = split(input) else { return };
    for logical in [text.parse().ok(), DeclaredType::parse(text).map(|declared| declared.logical)].into_iter().flatten()
    {
        assert_eq!(logical.to_string().parse::<LogicalType>(), Ok(logical));
    }
    let (mut version, mut before) = (Version::default(), None);
    for columns in text.split(';').filter_map(|list| parse_column_list(list).ok()) {
        version = version.step(&columns, false).version;
        let now = Profile { bounds: version.bounds.clone(), departed: version.departed.clone(), ..profile_of(columns) };
        render_all(before.as_ref().unwrap_or(&now), &now, dialect, None);
        before = Some(now);
    }
}

/// A table's name, then columns' names, a line each. The whole is also a path with partitions.
pub fn names(input: &[u8]) {
    let Some((dialect, text)) = split(input) else { return };
    for value in partition_values(text) {
        assert_eq!(value.typed().is_some(), value.text.is_some());
    }
    let (table, names) = text.split_once('\n').unwrap_or((text, "a"));
    let column = |name: &str| DeclaredType { logical: LogicalType::Text, length: None }.column(name.to_owned(), true);
    let all = Profile { object_name: table.to_owned(), ..profile_of(names.split('\n').map(column).collect()) };
    let fewer = profile_of(all.columns[..all.columns.len().div_ceil(2)].to_vec());
    for table in [Some(table), None] {
        render_all(&fewer, &all, dialect, table);
    }
    // A column keeps its name when others are added.
    if let (Ok(before), Ok(after)) = (column_names(&fewer, dialect), column_names(&all, dialect)) {
        assert_eq!(before, after[..before.len()]);
    }
}

/// The text of a value, as every type and as an array of it.
pub fn values(input: &[u8]) {
    use Wire::*;
    let Ok(text) = str::from_utf8(input) else { return };
    let numbers = [Integer(2), Integer(8), Real, Double, Numeric(None), Numeric(Some((9, 2)))];
    let others = [Boolean, Text(Some(9)), Bytes, Date, Time(3), Timestamp(6), Uuid, Json { is_binary: true }];
    for wire in numbers.into_iter().chain(others) {
        if let (Ok(bytes), Integer(width)) = (convert_text(text, &wire), &wire) {
            assert_eq!(bytes.len(), *width);
        }
        drop(convert_text(text, &Array { element: wire.into(), element_type: 0 }));
    }
    if serde_json::from_str::<serde_json::Value>(text).is_ok() {
        assert_eq!(pg_text::has_duplicate_keys(text), pg_text::has_duplicate_keys(&format!("[{text},{text}]")));
    }
    drop((pg_text::record_fields(text), pg_text::multirange_bounds(text)));
    pg_text::has_stray_marks(text);
    pg_text::is_whole_interval(text, |text| text.bytes().map(i128::from).sum());
}

pub fn agent_args(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let parsed = AgentArgs::parse(&text);
    let holding = AgentArgs { source: Some(text.to_string()), role: parsed.role.clone(), ..AgentArgs::default() };
    for args in [parsed, holding] {
        assert_eq!(AgentArgs::parse(&args.to_string()), args);
    }
}

/// Exported profiles of successive versions, or measurements to fold into the last, a line each.
pub fn profile(input: &[u8]) {
    let Some((dialect, text)) = split(input) else { return };
    let as_profile = |version: Version| Profile {
        bounds: version.bounds,
        departed: version.departed,
        ..profile_of(version.columns)
    };
    let mut version = Version::default();
    for line in text.lines() {
        let next = if let Ok(document) = Document::parse(line) {
            let again = Document::parse(&document.to_json().to_string()).unwrap();
            assert_eq!((&again.columns, &again.bounds), (&document.columns, &document.bounds));
            document.fold_in(&version, false).1
        } else if let Ok(columns) =
            Measurements::parse(line).and_then(|m| m.fold_into(&version.columns, &version.bounds))
        {
            version.step(&columns, false)
        } else {
            continue;
        };
        let before = std::mem::replace(&mut version, next.version);
        render_all(&as_profile(before), &as_profile(version.clone()), dialect, None);
    }
}
