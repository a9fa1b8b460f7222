//! A table over Parquet files that stay where they are.

mod columns;
mod folders;

use columns::ExternalColumns;
use folders::Folders;

use super::load::{KnownFile, ensure_usable};
use super::options::RenderOptions;
use super::table_name::TableName;
use super::template::fill;
use crate::dialect::{Dialect, EXTERNAL, External, KeyKind, Pattern};
use crate::error::{Code, Error, Result, Warned, excerpt};
use crate::model::Profile;

/// `location` takes the place of the source's folder, below which the last save read `files`.
pub fn render_external(
    profile: &Profile,
    dialect: &Dialect,
    location: &str,
    files: &[KnownFile],
    table_name: Option<&str>,
    options: &RenderOptions,
) -> Result<Warned<Vec<String>>> {
    let rules = rules(profile, dialect, options)?;
    let (reader, template) = (rules.reader, template(rules, location)?);
    let folders = Folders::new(rules, location, files, profile)?;
    let mut warnings = Vec::new();
    let columns = ExternalColumns::new(rules, profile, &folders, files, options, &mut warnings)?;
    let table = TableName::resolve(profile, reader, table_name, options, &mut warnings)?;
    warnings.extend(unmet_options(rules, &columns, &table, profile, options)?);

    let literal = |text: &str| reader.literal.apply(text);
    let of_partitions = |spell: &dyn Fn(&str) -> String| {
        columns.partitions.iter().map(|(_, column)| spell(&column.name)).collect::<Vec<_>>().join(", ")
    };
    let (definitions, partition_definitions) = columns.definitions(rules);
    let (pattern, depth) = folders.pattern(rules)?;
    let mut values = vec![
        ("if_not_exists", if options.if_not_exists { "IF NOT EXISTS " } else { "" }.to_owned()),
        ("table", table.quoted()),
        ("catalog", table.catalog().map(|name| reader.names.quote.apply(name) + ".").unwrap_or_default()),
        ("schema_text", table.schema().map_or_else(|| "current_schema".to_owned(), literal)),
        ("name_text", literal(table.last_part())),
        ("folder", literal(&folders.root)),
        ("bare_folder", folders.root.clone()),
        ("files", literal(&pattern)),
        ("visible_files", literal(&crate::dialect::pattern::visible_files(&folders.root, None))),
        ("depth", depth.to_string()),
        ("columns", definitions.join(",\n    ")),
        ("structure_text", literal(&columns.structure(reader))),
        ("partition_columns", partition_definitions.join(", ")),
        ("partition_names", of_partitions(&|name| reader.names.quote.apply(name))),
        ("partition_texts", of_partitions(&literal)),
    ];
    let write = |template: &str, values: &[(&str, String)]| {
        fill(template, &values.iter().map(|(key, text)| (*key, &**text)).collect::<Vec<_>>())
    };
    let partitions = if columns.partitions.is_empty() { rules.no_partitions } else { rules.partitions };
    values.push(("partitions", write(partitions, &values)));
    let mut statements = vec![write(template, &values)];

    let is_named_alike = columns.partitions.iter().all(|(key, column)| *key == column.name);
    match (rules.find_partitions, rules.add_partition) {
        _ if columns.partitions.is_empty() => {}
        (Some(find), _) if is_named_alike => statements.push(write(find, &values)),
        (_, Some(add)) => {
            statements.extend(folders.registrations(add, &table, &columns.partitions, reader));
            warnings.extend(files.is_empty().then(|| {
                Error::new(Code::NotReady, "no partitions are registered, since the profile's files are not known")
                    .with_hint("Call refresh_profile, and give no \"version\".")
            }));
        }
        (Some(_), None) => {
            let detail = "It finds only partition folders whose keys are plain names in lower case.";
            return Err(refusal(dialect).with_detail(detail).with_hint(LOAD_INSTEAD));
        }
        (None, None) => {}
    }
    Ok(Warned { value: statements.into_iter().map(|statement| statement + &options.terminator).collect(), warnings })
}

const LOAD_INSTEAD: &str = "Leave out option \"external\", and load the rows into a table.";

fn refusal(dialect: &Dialect) -> Error {
    Error::new(Code::Unsupported, format!("cannot render an external table for {}", dialect.name))
}

fn rules(profile: &Profile, dialect: &Dialect, options: &RenderOptions) -> Result<&'static External> {
    let Some(rules) = EXTERNAL.iter().find(|rules| rules.reader.name == dialect.name) else {
        let names: Vec<_> = EXTERNAL.iter().map(|rules| rules.reader.name).collect();
        let detail = format!("External tables are rendered for: {}.", names.join(", "));
        return Err(refusal(dialect).with_detail(detail).with_hint(LOAD_INSTEAD));
    };
    let (detail, hint) = match profile.kind.as_str() {
        _ if options.temporary => ("It cannot be temporary.".to_owned(), "Leave out option \"temporary\"."),
        "DELTA" | "ICEBERG" => (
            "The folders of a Delta or Iceberg table also hold dead files and deleted rows.".to_owned(),
            "Register the table with the target's own reader of that format.",
        ),
        kind @ ("CSV" | "NDJSON" | "JSON" | "AVRO" | "ORC" | "XLSX") => {
            (format!("External tables read Parquet, and this profile is of {kind} files."), LOAD_INSTEAD)
        }
        _ => return Ok(rules),
    };
    Err(refusal(dialect).with_detail(detail).with_hint(hint))
}

fn template(rules: &External, location: &str) -> Result<&'static str> {
    ensure_usable(location)?;
    let invalid = |hint: String| {
        Error::invalid(format!("invalid location in option \"external\": \"{}\"", excerpt(location))).with_hint(hint)
    };
    let form = rules.forms.iter().find(|(prefixes, _)| prefixes.iter().any(|prefix| location.starts_with(prefix)));
    let (_, template) = form.ok_or_else(|| {
        invalid(format!("In {} it starts with {}.", rules.reader.name, rules.forms[0].0.join(" or ")))
    })?;
    if location.contains(['*', '?', '[', '{']) {
        return Err(invalid("Give a folder, without any of * ? [ {.".to_owned()));
    }
    if folders::is_file(location) && matches!(rules.pattern, Pattern::None) {
        return Err(invalid(format!("In {} it is a folder, and not a file.", rules.reader.name)));
    }
    // It stands in the statement without quotes.
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "@_./=-".contains(c);
    let is_bare = location.chars().all(is_plain) && !location.contains("--") && !location.contains("//");
    if template.contains("{bare_folder}") && !is_bare {
        return Err(invalid("Give a stage and a folder of letters, digits and _ . = -.".to_owned()));
    }
    Ok(template)
}

fn unmet_options(
    rules: &External,
    columns: &ExternalColumns,
    table: &TableName,
    profile: &Profile,
    options: &RenderOptions,
) -> Result<Vec<Error>> {
    let (name, positions) = (rules.reader.name, options.keys.positions(profile)?);
    let left_out = |option: &str, why: &str| {
        Error::new(Code::Unsupported, format!("\"{option}\" is left out of an external table for {name}"))
            .with_detail(why)
            .with_hint(format!("Leave out option \"{option}\"."))
    };
    let is_as_folders = columns.partitions.iter().map(|(_, it)| &it.index).eq(&positions[KeyKind::Partition as usize]);
    let keys = KeyKind::ALL.into_iter().filter(|kind| options.keys.is_given(*kind));
    let mut warnings: Vec<_> = keys
        .filter(|kind| !(*kind == KeyKind::Partition && is_as_folders))
        .map(|kind| left_out(kind.option(), "Such a table has no keys, and its partitions are its folders."))
        .collect();
    if options.if_not_exists && !rules.has_guard {
        warnings.push(left_out("if_not_exists", "The statement fails if the table exists."));
    }
    if columns.has_lost_comments {
        warnings.push(left_out("comments", "Its columns take none."));
    }
    if rules.needs_schema && table.schema().is_none() {
        let warning = Error::new(Code::InvalidName, format!("an external table needs an external schema in {name}"));
        warnings.push(warning.with_hint("Give table_name as schema.name."));
    }
    Ok(warnings)
}
