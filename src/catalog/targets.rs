//! The targets of `render_sync`, the files that each has had, and those that each run saw.

use schema_profile_core::diff::Version;
use schema_profile_core::error::Result;
use schema_profile_core::workflow::{FileState, TargetKey, TargetRecord, Targets};

use super::{SqlCatalog, encoding};
use crate::pg::datum::{self, Text};
use crate::pg::spi::{Argument, Row, briefly};

const FILES_PER_STATEMENT: usize = 10_000;

fn with_key<const N: usize>(key: &TargetKey, arguments: [Argument; N]) -> Vec<Argument> {
    let table = datum::escaped_if_needed(&key.table);
    [key.profile_id.into(), key.dialect.into(), table.as_str().into()].into_iter().chain(arguments).collect()
}

fn file_state(row: Row) -> Option<FileState> {
    Some(FileState {
        path: row.text(0)?,
        size: row.get(1)?,
        modified_ns: row.get(2)?,
        etag: row.text(3),
        rows: row.get(4)?,
        digest: row.text(5),
    })
}

pub(super) fn target_record(row: &Row, profile_id: i64) -> Result<TargetRecord> {
    let (columns, bounds, departed) = encoding::from_json(row.text(3), profile_id)?;
    Ok(TargetRecord {
        name: row.text(0).unwrap_or_default(),
        run: row.get(1).unwrap_or_default(),
        version: Version { number: row.get(2).unwrap_or_default(), columns, bounds, departed },
        options: encoding::from_json(row.text(4), profile_id)?,
    })
}

impl Targets for SqlCatalog<'_> {
    fn run_version(&self, id: i64, run: Option<i64>) -> Option<(i64, Option<i32>)> {
        let rows = self.run("read_run_version", &[id.into(), run.into()]);
        rows.first().and_then(|row| Some((row.get(0)?, row.get(1))))
    }

    fn files_of_run(&self, id: i64, run: i64) -> Vec<FileState> {
        let mut files: Vec<_> =
            briefly(|| self.run("read_files_of_run", &[id.into(), run.into()]).iter().filter_map(file_state).collect());
        files.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        files.dedup_by(|a, b| a.path == b.path);
        files
    }

    fn target(&self, key: &TargetKey) -> Result<Option<TargetRecord>> {
        let record = |row: Row| target_record(&row, key.profile_id);
        briefly(|| self.run("read_target", &with_key(key, [])).first().map(record).transpose())
    }

    fn target_files(&self, key: &TargetKey) -> Vec<FileState> {
        briefly(|| self.run("read_target_files", &with_key(key, [])).iter().filter_map(file_state).collect())
    }

    fn write_target(&self, key: &TargetKey, record: &TargetRecord) {
        let Version { number, columns, bounds, departed } = &record.version;
        let arguments = [
            datum::escaped_if_needed(&record.name).as_str().into(),
            record.run.into(),
            (*number).into(),
            encoding::to_json(&(columns, bounds, departed)).as_str().into(),
            encoding::to_json(&record.options).as_str().into(),
        ];
        self.run("write_target", &with_key(key, arguments));
    }

    fn write_target_files(&self, key: &TargetKey, files: &[FileState], forgotten: &[&str]) {
        for paths in forgotten.chunks(FILES_PER_STATEMENT) {
            let paths: Vec<_> = paths.iter().map(|path| Text((*path).to_owned())).collect();
            self.run("delete_target_files", &with_key(key, [paths.into()]));
        }
        for files in files.chunks(FILES_PER_STATEMENT) {
            let numbers = |number: fn(&FileState) -> i64| Vec::from_iter(files.iter().map(number)).into();
            let texts = |text: fn(&FileState) -> Option<&String>| {
                Vec::from_iter(files.iter().map(|file| text(file).cloned().map(Text))).into()
            };
            briefly(|| {
                let arguments = [
                    texts(|file| Some(&file.path)),
                    numbers(|file| file.size),
                    numbers(|file| file.modified_ns),
                    texts(|file| file.etag.as_ref()),
                    numbers(|file| file.rows),
                    texts(|file| file.digest.as_ref()),
                ];
                self.run("write_target_files", &with_key(key, arguments));
            });
        }
    }
}
