//! The vocabulary for loading Parquet files.

use super::{Cautions, Dialect};
use crate::model::LogicalType;

#[expect(clippy::large_enum_variant, reason = "dialects are constants, which cannot hold a Box")]
pub enum Load {
    Parquet(Loader),
    /// One call, with `{profile}`, `{table_text}`, `{path}` and `{options_text}`, that reads any format.
    Call(&'static str),
    /// The target has no statement for it. This names the way instead.
    Unsupported(&'static str),
}

pub struct Loader {
    /// Whether `copy` pairs a file's columns with the table's by position, not by name. Nobody knows the order of a
    /// table that has been altered, so such a copy only ever fills a staging table.
    pub by_position: bool,
    /// Sets what the statements would otherwise take from the session. It comes once, before them.
    pub prelude: &'static [&'static str],
    /// For a target that reads an instant as a timestamp without a zone: makes an instant of that `{value}` again.
    pub instant: Option<&'static str>,
    /// What `{extras}` holds to read a column or field under its name with `_` for each character that is not allowed.
    pub name_map: Option<&'static str>,
    pub cautions: Cautions,
    /// Whether `copy` alone copes with files that differ in their columns.
    pub copies_mixed_files: bool,
    /// The first whose prefix suits the location is used.
    pub forms: &'static [Form],
    pub paths: Paths,
    pub wildcards: Wildcards,
    /// More placeholders, for a target that cannot take `{path}` as it is.
    pub locators: &'static [Locator],
    /// Whose names and types `{file_columns}` has, where they declare an external table that finds columns by name.
    pub reader: Option<&'static Dialect>,
    /// A file's `{column}` in a select list; `{column_text}` is its name as a literal.
    pub value: &'static str,
    /// Whether each of `{values}` is given its target's name, for a statement that takes no `{targets}`.
    pub names_values: bool,
    /// A file's column by `{position}`, from 1, where its name does not find it.
    pub value_at: Option<&'static str>,
    /// The names that `select` uses for something else than a column of the files.
    pub own_columns: &'static [&'static str],
    /// The type that `{structure_text}` gives a file's column, where not its own.
    pub read_as: fn(&LogicalType) -> Option<&'static str>,
    /// The text between `{marker}` and the next slash in the path of a row's file.
    pub folder_value: Option<&'static str>,
    /// Whether `folder_value` undoes `%` escapes.
    pub decodes_folders: bool,
    pub credential: Option<Credential>,
    /// What `{extras}` holds if the files have a column of such a type, at any depth.
    pub extras: &'static [Extra],
    /// Completes "... cannot load <type>: ", for a type in a file that the target fails on or gets wrong.
    pub unreadable: fn(&LogicalType) -> Option<&'static str>,
}

/// A placeholder, and the text of its literal for a path and the credential's name.
pub type Locator = (&'static str, fn(&str, Option<&str>) -> String);

pub type Extra = (fn(&LogicalType) -> bool, &'static str);

impl Loader {
    pub const STANDARD: Self = Self {
        by_position: false,
        prelude: &[],
        instant: None,
        name_map: None,
        cautions: Cautions::NONE,
        copies_mixed_files: false,
        forms: &[],
        paths: Paths::Prefix,
        locators: &[],
        reader: None,
        value: "{column}",
        names_values: false,
        wildcards: Wildcards { characters: &['*', '?', '[', '{'], escape: None },
        value_at: None,
        own_columns: &[],
        read_as: |_| None,
        folder_value: None,
        decodes_folders: false,
        credential: None,
        extras: &[],
        unreadable: |_| None,
    };
}

/// Statements with `{table}`, `{path}` (a literal), `{credential}` and `{extras}`. They may also use `{stage}`, a spare
/// name; `{file_columns}`, definitions that mirror the files; and `{ignore_case}`, 1 or 0. `{table_text}` is
/// a literal, as are the table's quoted parts `{name_text}` and `{schema_text}` (or NULL).
/// `{file_fields}` is the files' own names, each with a bare type. `{names_text}` is a literal for each of those names,
/// and `{structure_text}` one literal of all with the types to read. `{depth}` counts the path's last names that are
/// patterns.
pub struct Form {
    /// What a location starts with. The empty prefix suits any.
    pub prefixes: &'static [&'static str],
    /// Loads the files' columns as they are. Where that will not do and there is no `select`, it fills a
    /// staging table, from which the rows are inserted.
    pub copy: &'static [&'static str],
    /// Loads `{values}` into the columns `{targets}`.
    pub select: &'static [&'static str],
}

/// How a folder's files are named to the target.
#[derive(Clone, Copy)]
pub enum Paths {
    /// By the folder alone. A path also takes whatever begins with it.
    Prefix,
    /// By any folder above them.
    Tree,
    /// By the folder that holds them directly.
    Folder,
    /// By one `*` after the folder, which also matches slashes.
    Star,
    /// By a wildcard for each level. This one matches a name, and no hidden one if the target can say so.
    Glob(&'static str),
}

/// What is special in a path.
pub struct Wildcards {
    pub characters: &'static [char],
    /// Makes a `{character}` stand for itself.
    pub escape: Option<&'static str>,
}

impl Wildcards {
    pub const NONE: Self = Self { characters: &[], escape: None };
}

/// Credentials are named, never given.
pub struct Credential {
    /// The option that names it.
    pub option: &'static str,
    /// `{credential}` with the option's value as `{name}` or as the literal `{text}`, and without the option.
    pub given: &'static str,
    pub absent: Option<&'static str>,
}
