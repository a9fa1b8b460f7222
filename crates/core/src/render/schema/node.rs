//! A document whose keys keep their order, as JSON or as YAML.

use std::fmt::Write;

use serde::{Serialize, Serializer};
use serde_json::Value;

pub(super) enum Node {
    Scalar(Value),
    List(Vec<Node>),
    Object(Vec<(String, Node)>),
}

macro_rules! scalars {
    ($($type:ty),*) => {$(
        impl From<$type> for Node {
            fn from(value: $type) -> Self {
                Self::Scalar(value.into())
            }
        }
    )*};
}

scalars!(&str, String, bool, u32, u64, i64, Value);

impl Node {
    pub fn object() -> Self {
        Self::Object(Vec::new())
    }

    pub fn list<T: Into<Self>>(items: impl IntoIterator<Item = T>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }

    /// This object, with one more member.
    pub fn with(mut self, key: &str, value: impl Into<Self>) -> Self {
        if let Self::Object(members) = &mut self {
            members.push((key.to_owned(), value.into()));
        }
        self
    }

    pub fn with_some(self, key: &str, value: Option<impl Into<Self>>) -> Self {
        match value {
            Some(value) => self.with(key, value),
            None => self,
        }
    }

    pub fn json(&self) -> String {
        serde_json::to_string_pretty(self).expect("every key is a string") + "\n"
    }

    /// Keys must be plain words. Every string is quoted, so YAML 1.1 and 1.2 both read `no` or `1e3` as text.
    pub fn yaml(&self) -> String {
        let mut out = String::new();
        self.write_yaml(0, &mut out);
        out
    }

    /// The first line is indented already.
    fn write_yaml(&self, indent: usize, out: &mut String) {
        let margin = |index: usize| " ".repeat(if index == 0 { 0 } else { indent });
        match self {
            Self::List(items) if !items.is_empty() => {
                for (index, item) in items.iter().enumerate() {
                    let _ = write!(out, "{}- ", margin(index));
                    item.write_yaml(indent + 2, out);
                }
            }
            Self::Object(members) if !members.is_empty() => {
                for (index, (key, value)) in members.iter().enumerate() {
                    let (gap, width) = if value.is_block() { ("\n", indent + 2) } else { (" ", 0) };
                    let _ = write!(out, "{}{key}:{gap}{}", margin(index), " ".repeat(width));
                    value.write_yaml(indent + 2, out);
                }
            }
            // JSON is YAML, but for the characters that YAML forbids or takes for line breaks.
            _ => {
                for c in self.json().chars() {
                    match c {
                        '\u{7f}'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' => {
                            let _ = write!(out, "\\u{:04x}", u32::from(c));
                        }
                        _ => out.push(c),
                    }
                }
            }
        }
    }

    fn is_block(&self) -> bool {
        match self {
            Self::Scalar(_) => false,
            Self::List(items) => !items.is_empty(),
            Self::Object(members) => !members.is_empty(),
        }
    }
}

impl Serialize for Node {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Scalar(value) => value.serialize(serializer),
            Self::List(items) => serializer.collect_seq(items),
            Self::Object(members) => serializer.collect_map(members.iter().map(|(key, value)| (key, value))),
        }
    }
}
