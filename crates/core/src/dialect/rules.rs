//! The vocabulary for a dialect's names, literals and `CREATE TABLE`.

use crate::model::LogicalType;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Case {
    Lower,
    Upper,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Bytes,
    Chars,
    /// A character takes one or two.
    Utf16,
}

impl Unit {
    pub fn length_of(self, character: char) -> usize {
        match self {
            Self::Bytes => character.len_utf8(),
            Self::Chars => 1,
            Self::Utf16 => character.len_utf16(),
        }
    }
}

#[derive(Clone, Copy)]
pub enum Quote {
    /// Between these two, with the closing one doubled inside.
    Doubling(char, char),
    /// Between two of these, with backslash escapes inside.
    Escaping(char),
}

#[derive(Clone, Copy)]
pub struct NameRules {
    pub longest: (usize, Unit),
    /// NUL is allowed nowhere.
    pub allows: fn(char) -> bool,
    /// Refused, or given another meaning, even in quotes. Case does not matter in these three.
    pub reserved: &'static [&'static str],
    pub reserved_prefixes: &'static [&'static str],
    pub forbidden_sequences: &'static [&'static str],
    pub allows_trailing_space: bool,
}

impl NameRules {
    pub const fn up_to(length: usize, unit: Unit) -> Self {
        Self {
            longest: (length, unit),
            allows: |_| true,
            reserved: &[],
            reserved_prefixes: &[],
            forbidden_sequences: &[],
            allows_trailing_space: true,
        }
    }
}

pub struct Names {
    pub quote: Quote,
    /// What an unquoted name becomes.
    pub fold: Option<Case>,
    /// Whether `a` and `A` are one column even in quotes.
    pub ignores_case: bool,
    pub column: NameRules,
    pub table: NameRules,
    /// How many parts a table's name may have.
    pub table_parts: usize,
}

#[derive(Clone, Copy)]
pub enum Literal {
    /// A backslash is itself.
    Standard,
    /// The same, except before a line break, where both vanish. Only `N'...'` keeps Unicode.
    National,
    /// A backslash is itself or an escape, depending on a setting; `E'...'` means the same either way.
    EscapeStrings,
    /// Quotes and backslashes are both doubled.
    Doubled,
    /// Backslash escapes, also for line breaks.
    Backslash,
    /// The same, and `${x}` is broken up, since it is expanded before parsing.
    BackslashWithVariables,
}

impl Quote {
    pub fn apply(self, name: &str) -> String {
        match self {
            Self::Doubling(open, close) => format!("{open}{}{close}", name.replace(close, &format!("{close}{close}"))),
            Self::Escaping(mark) => format!("{mark}{}{mark}", backslashed(name, mark)),
        }
    }
}

impl Literal {
    pub fn apply(self, text: &str) -> String {
        let text = text.replace('\0', "\u{FFFD}");
        let doubled = || text.replace('\\', "\\\\").replace('\'', "''");
        match self {
            Self::EscapeStrings if text.contains('\\') => format!("E'{}'", doubled()),
            Self::Standard | Self::EscapeStrings => format!("'{}'", text.replace('\'', "''")),
            Self::National => {
                let kept = text.replace("\\\n", "\\\\\n\n").replace("\\\r\n", "\\\\\r\n\r\n");
                format!("{}{}", if text.is_ascii() { "" } else { "N" }, Self::Standard.apply(&kept))
            }
            Self::Doubled => format!("'{}'", doubled()),
            Self::Backslash => format!("'{}'", backslashed(&text, '\'')),
            Self::BackslashWithVariables => format!("'{}'", backslashed(&text, '\'').replace("${", "$\\{")),
        }
    }
}

fn backslashed(text: &str, quote: char) -> String {
    text.replace('\\', "\\\\").replace(quote, &format!("\\{quote}")).replace('\n', "\\n").replace('\r', "\\r")
}

/// Templates here and elsewhere hold `{placeholders}`.
pub struct Create {
    /// With `{if_not_exists}`, `{table}`, `{columns}`, `{extras}`, and `{location}` where the caller says where rows are kept.
    pub table: &'static str,
    pub temporary: Option<&'static str>,
    /// What makes a name that of a temporary table, before its quotes and inside them.
    pub temporary_prefix: (&'static str, &'static str),
    /// Whether files can be loaded into a temporary table.
    pub loads_temporary: bool,
    pub if_not_exists: Guard,
    /// For a temporary table, where that differs.
    pub temporary_guard: Option<Guard>,
    /// What `{extras}` holds for a table with these names and types of columns.
    pub extras: fn(&[(&str, &str)]) -> &'static str,
    pub nulls: Nulls,
    /// Otherwise a list takes no `NOT NULL`, is never NULL, and has no NULL in it.
    pub lists_hold_nulls: bool,
    /// Whether `Types::nested` can spell this type. One that it cannot is a document.
    pub can_nest: fn(&LogicalType) -> bool,
    /// For the fields of structs, where the rules for columns do not hold.
    pub field_names: Option<NameRules>,
    pub comments: Comments,
    pub longest_comment: Option<(usize, Unit)>,
    pub comment_allows: fn(char) -> bool,
    pub max_columns: Option<usize>,
    pub row_limits: &'static [RowLimit],
    pub tuple_limit: Option<TupleLimit>,
    /// Where queries spell names and types otherwise than DDL does.
    pub queries: Option<&'static super::Dialect>,
}

impl Create {
    pub const STANDARD: Self = Self {
        table: "CREATE TABLE {if_not_exists}{table} {columns}",
        temporary: Some("CREATE TEMPORARY TABLE {if_not_exists}{table} {columns}"),
        temporary_prefix: ("", ""),
        loads_temporary: true,
        if_not_exists: Guard::Clause,
        temporary_guard: None,
        extras: |_| "",
        nulls: Nulls::ByDefault,
        lists_hold_nulls: true,
        can_nest: |_| true,
        field_names: None,
        comments: Comments::COMMENT_ON,
        longest_comment: None,
        comment_allows: |_| true,
        max_columns: None,
        row_limits: &[],
        tuple_limit: None,
        queries: None,
    };
}

/// A limit on the sum of the columns' declared sizes.
pub struct RowLimit {
    /// What is limited; it begins the warning.
    pub of: &'static str,
    pub bytes: u64,
    /// What a row takes besides its columns and their bits for NULL.
    pub overhead: u64,
    /// The most that a column takes, from the first word of its type, in upper case, and its first argument.
    pub size: fn(&str, u64) -> u64,
}

/// A limit on a row as PostgreSQL lays it out: each value aligned, and a bitmap only in a row that has a NULL.
#[derive(Clone, Copy)]
pub struct TupleLimit {
    pub bytes: u64,
    /// The most that a value takes in the row, and its alignment. The arguments are those of `RowLimit::size`.
    pub layout: fn(&str, Option<u64>) -> (u64, u64),
}

#[derive(Clone, Copy)]
pub enum Guard {
    Clause,
    /// Around `{statement}`; the table is `{table_text}`.
    Wrapper(&'static str),
}

/// How a column comes to allow nulls.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Nulls {
    ByDefault,
    /// There is no `NOT NULL`.
    Always,
    /// The default depends on settings or on the release, so `NULL` is spelled out.
    Explicit,
    /// Its `{type}` is wrapped, which a nested type cannot be.
    Wrapped(&'static str),
}

#[derive(Clone, Copy)]
pub enum Comments {
    /// After the column's type, with `{text}`.
    Inline(&'static str),
    /// A statement of its own, with `{table}`, `{column}` and `{text}`, or the literals `{table_text}` and `{column_text}`.
    Statement(&'static str),
    Unsupported,
}

impl Comments {
    pub const COMMENT_ON: Self = Self::Statement("COMMENT ON COLUMN {table}.{column} IS {text}");
    pub const INLINE: Self = Self::Inline("COMMENT {text}");
}
