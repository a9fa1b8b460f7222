//! Recognizing the folder of a lake table, whose files are not its rows: old ones stay until a vacuum, and deletes lie
//! in files of their own.

use std::fmt;

use schema_profile_core::error::{Code, Error, Result};
use schema_profile_core::source::{FileFormat, SourceFile};

/// The folders in a table's root that can give it away.
pub(crate) const MARKER_FOLDERS: [&str; 4] = ["_delta_log", ".hoodie", "metadata", "snapshot"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TableFormat {
    Delta,
    Iceberg,
    Hudi,
    Paimon,
    HiveAcid,
}

impl TableFormat {
    /// The format of a table whose root has `folder`. `names` gives what that holds, where its name does not tell.
    pub fn recognize<N: IntoIterator<Item: AsRef<str>>>(folder: &str, names: impl FnOnce() -> N) -> Option<Self> {
        let holds = |is_marker: fn(&str) -> bool| names().into_iter().any(|name| is_marker(name.as_ref()));
        match folder {
            "_delta_log" => Some(Self::Delta),
            ".hoodie" => Some(Self::Hudi),
            "metadata" => {
                holds(|name| name.trim_end_matches(".gz").ends_with(".metadata.json")).then_some(Self::Iceberg)
            }
            "snapshot" => holds(|name| name.strip_prefix("snapshot-").is_some_and(is_number)).then_some(Self::Paimon),
            _ => {
                let ids = ["base_", "delta_", "delete_delta_"].iter().find_map(|kind| folder.strip_prefix(kind))?;
                // Hive pads a write's id to seven digits, which tells it from a year or a date.
                let is_padded = ids.split('_').next().is_some_and(|id| id.len() == 7 && is_number(id));
                (is_padded
                    || holds(|name| {
                        matches!(name, "_orc_acid_version" | "_metadata_acid") || name.starts_with("bucket_")
                    }))
                .then_some(Self::HiveAcid)
            }
        }
    }

    /// The folders of the root that hold no rows, and are not hidden by their names.
    fn metadata_folders(self) -> &'static [&'static str] {
        match self {
            Self::Iceberg => &["metadata/"],
            Self::Paimon => &["snapshot/", "schema/", "manifest/", "index/", "statistics/", "tag/"],
            _ => &[],
        }
    }
}

impl fmt::Display for TableFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Delta => "a Delta Lake",
            Self::Iceberg => "an Iceberg",
            Self::Hudi => "a Hudi",
            Self::Paimon => "a Paimon",
            Self::HiveAcid => "a Hive ACID",
        })
    }
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// A table that a listing came across.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Table {
    /// Ends in a slash.
    pub root: String,
    pub format: TableFormat,
    /// The source takes the root folder, and not only some of what is in it.
    pub is_whole: bool,
}

/// The folders above `folder` that may be its table's root, judging by the names between. All end in a slash.
pub(crate) fn possible_roots(folder: &str) -> impl Iterator<Item = &str> {
    fn parent(folder: &str) -> Option<&str> {
        let (above, name) = folder.trim_end_matches('/').rsplit_once('/')?;
        (name.contains('=') || name == "data" || name.starts_with("bucket-")).then(|| &folder[..=above.len()])
    }
    std::iter::successors(parent(folder), |folder| parent(folder))
}

/// The format in which to read a `source` that is a table's root, with a warning if it has the logs of two.
pub(crate) fn readable(tables: &[Table], source: &str) -> Option<(FileFormat, Option<Error>)> {
    let own = tables
        .iter()
        .filter(|table| table.is_whole && table.root.trim_end_matches('/') == source.trim_end_matches('/'));
    let has = |format| own.clone().any(|table| table.format == format);
    let warning = (has(TableFormat::Delta) && has(TableFormat::Iceberg)).then(|| {
        Error::invalid(format!(
            "folder \"{source}\" is both a Delta Lake and an Iceberg table, and is read as the first"
        ))
        .with_hint("One log may lag behind the other. Name the format that is written to.")
    });
    // A log that was converted from one of the others may lag too.
    let format = match own.clone().all(|table| matches!(table.format, TableFormat::Delta | TableFormat::Iceberg)) {
        true if has(TableFormat::Delta) => FileFormat::Delta,
        true if has(TableFormat::Iceberg) => FileFormat::Iceberg,
        _ => return None,
    };
    Some((format, warning))
}

/// Refuses a whole table that is not to be read as one, and warns of a part of one. With `raw_files`, only takes the tables' metadata out of `files`.
pub(crate) fn judge(tables: &[Table], files: &mut Vec<SourceFile>, raw_files: bool) -> Result<Option<Error>> {
    if raw_files {
        let folders = tables
            .iter()
            .flat_map(|table| table.format.metadata_folders().iter().map(|name| table.root.clone() + name));
        let folders: Vec<_> = folders.collect();
        files.retain(|file| !folders.iter().any(|folder| file.path.starts_with(folder)));
        return Ok(None);
    }
    let report = |message: String, format: &TableFormat| {
        let advice = match format {
            TableFormat::Delta | TableFormat::Iceberg => {
                "Give the table's own folder as the source, with format \"auto\"."
            }
            _ => "Export the table's current rows.",
        };
        Error::new(Code::Unsupported, message)
            .with_detail("Its files also hold rows that were deleted or overwritten, and columns that were dropped.")
            .with_hint(format!("{advice} To read every file all the same, set option \"raw_files\"."))
    };
    // Those that can never be read come last.
    if let Some(Table { root, format, .. }) =
        tables.iter().filter(|table| table.is_whole).max_by_key(|it| it.format as u8)
    {
        return Err(report(format!("folder \"{root}\" is {format} table, which cannot be read as files"), format));
    }
    let entered = tables.iter().find(|table| files.iter().any(|file| file.path.starts_with(&table.root)));
    Ok(entered
        .map(|Table { root, format, .. }| report(format!("the source lies inside \"{root}\", {format} table"), format)))
}
