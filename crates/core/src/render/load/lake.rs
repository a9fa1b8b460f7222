//! The load of a lake table names each live file, since its folders also hold dead ones.

use std::collections::HashMap;
use std::sync::Arc;

use super::batches::Batch;
use super::location::LoadLocation;
use super::{Job, KnownFile, LoadOptions, LoadSource};
use crate::control::cancel_point;
use crate::error::{Code, Error, Result, excerpt};
use crate::source::partition_values;

const OTHER_WAYS: &str = "Fill the table from render_ddl with the target's own reader of that format, or export the \
                          current rows as Parquet. In PostgreSQL, load_profile loads any table.";

impl Job<'_> {
    /// The live files in their own layouts, if each gives the table's rows by itself.
    pub(super) fn plain_files(&self, source: &LoadSource) -> Result<Vec<KnownFile>> {
        let has_rows = self.profile.columns.iter().any(|it| it.detail.as_ref().is_none_or(|it| it.row_count > 0));
        if source.files.is_empty() && has_rows {
            return Err(self.refusal().with_detail("Its live files are not known.").with_hint(
                "Only the newest version of a saved profile knows them. Call refresh_profile, and give no \"version\".",
            ));
        }
        let mut layouts = HashMap::new();
        let plain = |file: &KnownFile| {
            cancel_point();
            let Some(own) = &file.layout.plain else {
                let detail = format!(
                    "File \"{}\" does not give its rows without the table's log: it has deleted rows, or other names for \
                     its columns, or lacks a value that the log has, or is not Parquet, or lies outside the table's folder.",
                    file.path
                );
                return Err(self.refusal().with_detail(detail).with_hint(OTHER_WAYS));
            };
            let layout = layouts.entry(Arc::as_ptr(&file.layout)).or_insert_with(|| Arc::new((**own).clone()));
            Ok(KnownFile { path: file.path.clone(), layout: layout.clone() })
        };
        source.files.iter().map(plain).collect()
    }

    pub(super) fn lake_batches<'f>(
        &self,
        source: &LoadSource,
        files: &'f [KnownFile],
        load: &LoadOptions,
        warnings: &mut Vec<Error>,
    ) -> Result<Vec<Batch<'f>>> {
        let text = source.location;
        if text.contains('*') || text.ends_with(".metadata.json") || text.ends_with(".parquet") {
            return Err(self
                .refusal()
                .with_detail(format!("Location \"{}\" is not a folder.", excerpt(text)))
                .with_hint("Give the table's own folder, as the target knows it."));
        }
        if let Some(others) = source.left_out {
            return self.exact_batches(source, files, others);
        }
        let location = LoadLocation::of_all(text, files, self.loader);
        let batch = |file: &'f KnownFile| {
            let folders = partition_values(&file.path);
            Batch { layout: Some(&file.layout), folders, path: location.file(file), reads_folders: false }
        };
        let batches: Vec<_> = files.iter().map(batch).collect();
        if let Some(misread) = self.misread_path(&location, &batches) {
            let detail = format!("It could load dead files: {}.", misread.message);
            return Err(self.refusal().with_detail(detail).with_hint(OTHER_WAYS));
        }
        if !source.is_current && !load.saved_files_only {
            let warning = Error::new(Code::NotReady, "the load is of the table as it was at the last save")
                .with_detail("Its log could not be read now, so later commits are not known.")
                .with_hint("Call refresh_profile just before, and pass option \"saved_files_only\" to accept this.");
            warnings.push(warning);
        }
        Ok(batches)
    }

    fn refusal(&self) -> Error {
        let (format, name) =
            (if self.profile.kind == "DELTA" { "Delta" } else { "Iceberg" }, excerpt(&self.profile.name));
        let message =
            format!("cannot render a load of the {format} table of profile \"{name}\" for {}", self.dialect.name);
        Error::new(Code::Unsupported, message)
    }
}
