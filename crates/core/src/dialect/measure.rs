//! The vocabulary for the query that measures a table. Each template takes `{value}`.

pub struct Measure {
    /// The length of text in UTF-8 bytes, and in characters.
    pub bytes: &'static str,
    pub chars: &'static str,
    /// Where `bytes` does not take the widest text type.
    pub widest_bytes: Option<&'static str>,
    pub binary_bytes: &'static str,
    /// Any plain value as text.
    pub text: &'static str,
    /// A nested value or a document as JSON text, where `text` does not give that.
    pub json: Option<&'static str>,
    /// Its length, where the text itself may be too long to make.
    pub json_bytes: Option<&'static str>,
    /// A name for the table in a query, where its own would hide a column of the same name.
    pub alias: Option<&'static str>,
    pub count: &'static str,
    /// A count or a length as text.
    pub digits: &'static str,
    /// Joins pieces of text, which come with `separator` between them.
    pub concat: &'static str,
    pub separator: &'static str,
    /// Makes the first piece of a type that lets the result be long.
    pub long: &'static str,
}

impl Measure {
    pub const STANDARD: Self = Self {
        bytes: "OCTET_LENGTH({value})",
        chars: "CHAR_LENGTH({value})",
        widest_bytes: None,
        binary_bytes: "OCTET_LENGTH({value})",
        text: "CAST({value} AS VARCHAR)",
        json: None,
        json_bytes: None,
        alias: None,
        count: "COUNT({value})",
        digits: "CAST({value} AS VARCHAR(20))",
        concat: "({value})",
        separator: " || ",
        long: "{value}",
    };

    /// With a function in place of the operator.
    pub const CONCAT: Self = Self { concat: "CONCAT({value})", separator: ", ", ..Self::STANDARD };

    /// A quoted table after `FROM`.
    pub fn table(&self, quoted: &str) -> String {
        self.alias.map_or_else(|| quoted.to_owned(), |alias| format!("{quoted} AS {alias}"))
    }

    /// A quoted column of that table.
    pub fn column(&self, quoted: &str) -> String {
        self.alias.map_or_else(|| quoted.to_owned(), |alias| format!("{alias}.{quoted}"))
    }
}
