//! Results on standard output: statements, tables and JSON.

use std::io::{ErrorKind, Write};

use schema_profile_core::error::{Error, Result};
use serde::{Serialize, Serializer};
use serde_json::Value;
use unicode_width::UnicodeWidthStr;

/// A reader that has seen enough, such as `head`, is no error.
pub fn print(text: &str) -> Result<()> {
    let mut out = std::io::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => Err(Error::io("write to", "standard output", &cause)
            .with_hint("The output is incomplete. Check that there is room for it.")),
        _ => Ok(()),
    }
}

pub fn lines(texts: impl IntoIterator<Item = String>) -> String {
    texts.into_iter().map(|text| text + "\n").collect()
}

/// A name from a file must not be able to steer the terminal.
pub fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { c.escape_default().to_string() } else { c.to_string() }).collect()
}

/// The result of a SQL function: objects that have each of `columns`.
pub struct Rows {
    pub columns: &'static [&'static str],
    pub rows: Vec<Value>,
}

/// Keeps the keys in the order of the columns.
struct Row<'a>(&'a [&'a str], &'a Value);

impl Serialize for Row<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|column| (column, &self.1[column])))
    }
}

impl Rows {
    pub fn json(&self) -> String {
        let rows: Vec<_> = self.rows.iter().map(|row| Row(self.columns, row)).collect();
        serde_json::to_string_pretty(&rows).expect("the keys are strings") + "\n"
    }

    /// Nothing at all where there are no rows.
    pub fn table(&self) -> String {
        if self.rows.is_empty() {
            return String::new();
        }
        let columns: Vec<_> = self.columns.iter().map(|name| self.padded_cells(name)).collect();
        let line = |index: usize| columns.iter().map(|cells| &*cells[index]).collect::<Vec<_>>().join("  ");
        lines((0..self.rows.len() + 2).map(|index| line(index).trim_end().to_owned()))
    }

    /// The column's name, a rule and its values, all of one width.
    fn padded_cells(&self, name: &str) -> Vec<String> {
        let values = self.rows.iter().map(|row| match &row[name] {
            Value::Null => String::new(),
            Value::String(text) => printable(text),
            other => other.to_string(),
        });
        let mut cells: Vec<_> = [name.to_owned()].into_iter().chain(values).collect();
        let width = cells.iter().map(|cell| cell.width()).max().unwrap_or_default();
        cells.insert(1, "-".repeat(width));
        let is_numeric = self.rows.iter().any(|row| row[name].is_number());
        let pad = |cell: String| {
            let space = " ".repeat(width - cell.width());
            if is_numeric { space + &cell } else { cell + &space }
        };
        cells.into_iter().map(pad).collect()
    }
}
