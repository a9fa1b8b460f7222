//! The files that a profile's last save read, and their layouts.

use std::collections::HashMap;
use std::sync::Arc;

use schema_profile_core::error::Result;
use schema_profile_core::measure::{FileRecord, Layout};
use schema_profile_core::render::KnownFile;

use super::{Store, encoding};
use crate::pg::datum::{self, Text};

impl Store<'_> {
    pub(super) fn write_files(&self, id: i64, files: &[FileRecord]) {
        let mut numbers = HashMap::new();
        let mut layouts = Vec::new();
        let number = |record: &FileRecord| {
            *numbers.entry(Arc::as_ptr(&record.layout)).or_insert_with(|| {
                layouts.push(Text(encoding::to_json(&*record.layout)));
                layouts.len() as i32
            })
        };
        let layout_numbers: Vec<_> = files.iter().map(number).collect();
        let paths: Vec<_> =
            files.iter().map(|record| Text(datum::escaped_if_needed(record.file.relative_path()))).collect();
        let rows: Vec<_> = files.iter().map(|record| record.rows as i64).collect();
        self.run("forget_files", &[id.into()]);
        self.run("insert_layouts", &[id.into(), layouts.into()]);
        self.run("insert_files", &[id.into(), paths.into(), layout_numbers.into(), rows.into()]);
    }

    /// None once the engine has rewritten the profile: it has files of its own.
    pub fn known_files(&self, id: i64) -> Result<Vec<KnownFile>> {
        if !self.can_read_side_tables() {
            return Ok(Vec::new());
        }
        let mut layout = Arc::default();
        let rows = self.run("read_files", &[id.into()]);
        let files = rows.iter().map(|row| {
            if let Some(json) = row.text(1) {
                layout = Arc::new(encoding::from_json::<Layout>(Some(json), id)?);
            }
            Ok(KnownFile { path: row.text(0).unwrap_or_default(), layout: Arc::clone(&layout) })
        });
        let mut files = files.collect::<Result<Vec<_>>>()?;
        files.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        Ok(files)
    }
}
