//! The rows that a table has deleted from files that it still uses: Iceberg's delete files, and both formats' vectors.

mod keys;
mod vector;

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

pub(crate) use keys::Key;
use roaring::RoaringTreemap;
use schema_profile_core::error::{Code, Error, Result};
use schema_profile_core::fault::{Fault, Outcome};
use schema_profile_core::source::{FileFormat, SourceFile};
use schema_profile_core::stats::Layout;
pub(crate) use vector::{Place, Vector};

use super::log::{Log, told_by};
use super::projection::{Stored, locate, project};

/// What an entry of a hash table takes beside its key's bytes.
const BYTES_PER_ENTRY: usize = 80;

pub(super) struct DeleteFile {
    pub path: String,
    pub size: Option<u64>,
    pub format: FileFormat,
    pub sequence: i64,
    pub digest: i64,
    /// `None` where it deletes by position.
    pub key: Option<Arc<Key>>,
    /// The path of the one that names it.
    pub manifest: Arc<str>,
}

impl DeleteFile {
    fn find(&self, log: Log) -> Result<SourceFile> {
        log.file(&self.path, self.size).map_err(told_by(&self.manifest))
    }
}

/// The delete files of one data file, of one partition or of the whole table. They are read when first needed.
pub(super) struct Scope {
    files: Vec<DeleteFile>,
    loaded: OnceLock<Result<Loaded>>,
    /// The bytes that all the table's scopes hold.
    held: Arc<AtomicUsize>,
}

#[derive(Default)]
struct Loaded {
    /// By a data file's path as written, and then by the delete's sequence number.
    positions: HashMap<Vec<u8>, Vec<(i64, RoaringTreemap)>>,
    keys: Vec<DeletedKeys>,
}

pub(crate) struct DeletedKeys {
    pub key: Arc<Key>,
    /// The sequence number of each value's latest delete.
    pub values: HashMap<Box<[u8]>, i64>,
}

/// The delete files that may apply to a data file.
#[derive(Default)]
pub(crate) struct Deletes {
    pub(super) scopes: Vec<Arc<Scope>>,
    /// The data file's, like `written_path`.
    pub sequence: i64,
    pub(super) written_path: String,
}

impl Deletes {
    fn applies(&self, delete: &DeleteFile) -> bool {
        if delete.key.is_some() { delete.sequence > self.sequence } else { delete.sequence >= self.sequence }
    }

    /// `None` if none applies.
    pub fn digest(&self) -> Option<i64> {
        let files = self.scopes.iter().flat_map(|scope| &scope.files).filter(|delete| self.applies(delete));
        files.map(|delete| delete.digest).reduce(i64::wrapping_add)
    }

    pub fn load(&self, log: Log) -> Result<(RoaringTreemap, Vec<&DeletedKeys>)> {
        let (mut positions, mut keys) = (RoaringTreemap::new(), Vec::new());
        for scope in self.scopes.iter().filter(|scope| scope.files.iter().any(|delete| self.applies(delete))) {
            let loaded = scope.loaded.get_or_init(|| scope.read(log)).as_ref().map_err(Error::clone)?;
            let deleted = loaded.positions.get(self.written_path.as_bytes()).into_iter().flatten();
            deleted.filter(|(sequence, _)| *sequence >= self.sequence).for_each(|(_, rows)| positions |= rows);
            keys.extend(&loaded.keys);
        }
        Ok((positions, keys))
    }
}

impl Scope {
    pub fn new(files: Vec<DeleteFile>, held: &Arc<AtomicUsize>) -> Arc<Self> {
        Arc::new(Self { files, loaded: OnceLock::new(), held: held.clone() })
    }

    fn read(&self, log: Log) -> Result<Loaded> {
        let mut loaded = Loaded::default();
        for delete in &self.files {
            let Some(key) = &delete.key else {
                self.read_positions(log, delete, &mut loaded)?;
                continue;
            };
            let at = loaded.keys.iter().position(|keys| Arc::ptr_eq(&keys.key, key)).unwrap_or(loaded.keys.len());
            if at == loaded.keys.len() {
                loaded.keys.push(DeletedKeys { key: key.clone(), values: HashMap::new() });
            }
            self.read_keys(log, delete, &mut loaded.keys[at])?;
        }
        Ok(loaded)
    }

    fn read_positions(&self, log: Log, delete: &DeleteFile, loaded: &mut Loaded) -> Result<()> {
        let mut found = HashMap::<Vec<u8>, RoaringTreemap>::new();
        let file = delete.find(log)?;
        log.read_rows(file, delete.format, &["file_path", "pos"], &mut |columns, row| {
            let path_and_position = columns[0].bytes(row).zip(columns[1].integer(row));
            let (path, position) = path_and_position.ok_or(Fault::Damaged("a delete has no path or no position"))?;
            if !found.contains_key(path) {
                self.hold(log, delete, path.len() + 2 * BYTES_PER_ENTRY)?;
                found.insert(path.to_vec(), RoaringTreemap::new());
            }
            found.get_mut(path).map(|rows| rows.insert(position as u64));
            Ok(())
        })?;
        for (path, rows) in found {
            self.hold(log, delete, rows.serialized_size())?;
            loaded.positions.entry(path).or_default().push((delete.sequence, rows));
        }
        Ok(())
    }

    fn read_keys(&self, log: Log, delete: &DeleteFile, DeletedKeys { key, values }: &mut DeletedKeys) -> Result<()> {
        let choose = |layout: &Layout| {
            let positions = locate(&key.columns, &Vec::from_iter(layout.columns.iter().map(Stored::of)));
            if positions.contains(&None) { Err(Fault::Damaged("it lacks a column of its key")) } else { Ok(positions) }
        };
        log.read(delete.find(log)?, delete.format, &choose, &mut |layout, chosen, batch| {
            let stored = chosen.iter().flatten().map(|at| Stored::of(&layout.columns[*at]));
            let columns = stored
                .zip(&key.columns)
                .enumerate()
                .map(|(index, (own, field))| project(batch.column_at(index), own, field, &delete.path));
            key.for_each_value(columns.collect::<Outcome<_>>()?, log.control, |_, value| {
                match values.get_mut(value) {
                    Some(sequence) => *sequence = delete.sequence.max(*sequence),
                    None => {
                        self.hold(log, delete, value.len() + BYTES_PER_ENTRY)?;
                        values.insert(value.into(), delete.sequence);
                    }
                }
                Ok(())
            })
        })
    }

    fn hold(&self, log: Log, delete: &DeleteFile, bytes: usize) -> Result<()> {
        if self.held.fetch_add(bytes, Relaxed) + bytes <= log.host.memory_limit {
            return Ok(());
        }
        let message = format!("the table's deletes up to file \"{}\" exceed schema_profile.memory_limit", delete.path);
        Err(Error::new(Code::Limit, message).with_hint("Raise schema_profile.memory_limit, or compact the table."))
    }
}
