//! dbt's properties of the table that `render_ddl` creates: https://docs.getdbt.com/reference/source-properties

use super::node::Node;
use super::{Described, Problems, SchemaOptions};
use crate::dialect;
use crate::error::Result;
use crate::model::Profile;
use crate::render::plan::{TargetColumn, render_columns};
use crate::render::table_name::TableName;

pub(super) fn render(
    profile: &Profile,
    name: &str,
    columns: &[Described],
    options: &SchemaOptions,
    problems: &mut Problems,
) -> Result<Node> {
    let dialect = options.dialect.map_or_else(|| dialect::find("postgresql"), Ok)?;
    let targets = render_columns(profile, dialect, &options.rendering)?;
    problems.0.extend(targets.warnings);
    let targets = targets.value;
    let mut key: Vec<_> = targets.iter().filter_map(|it| Some((columns[it.index].key_position?, &*it.name))).collect();
    key.sort_unstable();
    let listed = targets.iter().map(|target| column(&columns[target.index], target, key.len() == 1, problems));
    let listed = Node::list(listed);
    let key = (!key.is_empty()).then(|| Node::list(key.iter().map(|(_, name)| literal(name))));

    let table = Node::object().with("name", word(name));
    let document = Node::object().with("version", 2_u32);
    if options.is_model {
        let constraints = key.map(|key| Node::list([Node::object().with("type", "primary_key").with("columns", key)]));
        return Ok(
            document.with("models", Node::list([table.with_some("constraints", constraints).with("columns", listed)]))
        );
    }
    let named = Profile { object_name: name.to_owned(), ..Profile::default() };
    let identifier = TableName::resolve(&named, dialect, None, &options.rendering, &mut problems.0)?;
    let table = table
        .with("identifier", literal(identifier.last_part()))
        .with("quoting", Node::object().with("identifier", true))
        // A source has no constraints.
        .with_some("config", key.map(|key| Node::object().with("meta", Node::object().with("primary_key", key))))
        .with("columns", listed);
    let schema = profile.name.rsplit('.').nth(1).unwrap_or("raw");
    Ok(document
        .with("sources", Node::list([Node::object().with("name", word(schema)).with("tables", Node::list([table]))])))
}

fn column(described: &Described, target: &TargetColumn, has_one_key: bool, problems: &mut Problems) -> Node {
    let tests = [("not_null", !described.nullable), ("unique", has_one_key && described.key_position.is_some())];
    let mut tests: Vec<_> = tests.into_iter().filter_map(|(test, applies)| applies.then_some(test)).collect();
    // dbt writes the name into a test's SQL between quotes, and escapes nothing.
    if !tests.is_empty() && target.name.contains(['"', '`', ']', '\\', '{', '}']) {
        problems.note(described.name, "dbt cannot quote its name, so it gets no tests");
        tests.clear();
    }
    Node::object()
        .with("name", literal(&target.name))
        .with("quote", true)
        .with("data_type", literal(&target.sql_type))
        .with_some("description", described.comment.map(literal))
        .with_some("data_tests", (!tests.is_empty()).then(|| Node::list(tests)))
}

/// A name for `source()` and `ref()`.
fn word(name: &str) -> String {
    let word: String = name.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
    if word.starts_with(|c: char| !c.is_ascii_digit()) { word } else { format!("_{word}") }
}

/// dbt runs a string that has Jinja's marks as a template. This is the template that gives `text`.
fn literal(text: &str) -> String {
    if !["{{", "{%", "{#", "}}", "%}", "#}"].iter().any(|mark| text.contains(mark)) {
        return text.to_owned();
    }
    // Jinja would also change the line ends.
    text.replace('{', "{{ '{' }}").replace('\r', "{{ '\\r' }}").replace('\n', "{{ '\\n' }}")
}
