//! A list of changes to a table's columns, as users write it and as the log keeps it.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::error::{Error, Result, excerpt};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "change", rename_all = "lowercase", deny_unknown_fields)]
pub enum TableChange {
    Append {
        column: String,
        #[serde(rename = "type")]
        sql_type: String,
    },
    Delete {
        column: String,
    },
    Rename {
        column: String,
        to: String,
    },
    Convert {
        column: String,
        #[serde(rename = "type")]
        sql_type: String,
    },
}

pub fn parse(list: &Value) -> Result<Vec<TableChange>> {
    let invalid = |message: String| {
        Error::invalid(message).with_hint("Write an array of {\"change\": \"append\" | \"delete\" | \"rename\" | \"convert\", \"column\": ...}, with \"type\" for append and convert, and \"to\" for rename.")
    };
    let entries = list.as_array().ok_or_else(|| invalid("a change list must be a JSON array".to_owned()))?;
    let parse = |(number, entry): (usize, &Value)| match TableChange::deserialize(entry) {
        Ok(change) if entry.is_object() => Ok(change),
        outcome => Err(invalid(format!(
            "invalid change number {}: {}",
            number + 1,
            outcome.err().map_or("it is not an object".to_owned(), |cause| excerpt(&cause.to_string()))
        ))),
    };
    entries.iter().enumerate().map(parse).collect()
}
