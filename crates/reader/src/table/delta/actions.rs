//! The actions of a Delta log, replayed to the state that they leave.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use percent_encoding::percent_decode_str;
use schema_profile_core::error::Result;
use schema_profile_core::fault::{Fault, Outcome, ensure, malformed};
use schema_profile_core::model::LogicalType;
use schema_profile_core::model::scalar::Scalar;
use schema_profile_core::source::{FileFormat, SourceFile};
use serde::Deserialize;

use super::segment::Segment;
use crate::store::MAX_FILES;
use crate::table::deletes::{Place, Vector};
use crate::table::log::{Log, told_by, without_file_scheme};

/// A checkpoint's removes are only reminders for a vacuum.
const CHECKPOINT_ACTIONS: [&str; 4] = ["add", "metaData", "protocol", "sidecar"];
/// A UUID, in Z85.
const UUID_CHARACTERS: usize = 20;

pub(super) type Values = BTreeMap<String, Option<String>>;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Action {
    add: Option<FileAction>,
    remove: Option<FileAction>,
    sidecar: Option<FileAction>,
    meta_data: Option<Metadata>,
    protocol: Option<Protocol>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct FileAction {
    path: String,
    pub partition_values: Option<Values>,
    pub size: Option<u64>,
    pub modification_time: Option<i64>,
    deletion_vector: Option<Descriptor>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Descriptor {
    storage_type: String,
    path_or_inline_dv: String,
    offset: Option<u64>,
    size_in_bytes: u32,
    cardinality: u64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Metadata {
    pub id: Option<String>,
    pub schema_string: String,
    pub partition_columns: Option<Vec<String>>,
    pub configuration: Option<Values>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Protocol {
    pub min_reader_version: i64,
    pub reader_features: Option<Vec<String>>,
}

/// A file's path, and what tells its deletion vector from any other.
type FileKey = (String, Option<(String, Option<u64>)>);

/// With the path of the log's file that has it.
type Told<T> = (T, Rc<str>);

#[derive(Default)]
pub(super) struct Replay<'a> {
    root: &'a str,
    /// The file that is being read.
    reading: Rc<str>,
    pub protocol: Option<Told<Protocol>>,
    pub metadata: Option<Told<Metadata>>,
    pub files: HashMap<FileKey, Told<(FileAction, Option<Vector>)>>,
    sidecars: Vec<Told<String>>,
}

impl<'a> Replay<'a> {
    pub fn of(log: Log, root: &'a str, Segment { checkpoint, commits, .. }: Segment) -> Result<Self> {
        let mut replay = Self { root, ..Self::default() };
        checkpoint.into_iter().try_for_each(|part| replay.read(log, part))?;
        for (sidecar, part) in std::mem::take(&mut replay.sidecars) {
            replay.read(log, log.file(&sidecar, None).map_err(told_by(&part))?)?;
        }
        commits.into_iter().try_for_each(|commit| replay.read(log, commit))?;
        Ok(replay)
    }

    fn read(&mut self, log: Log, file: SourceFile) -> Result<()> {
        log.control.check()?;
        self.reading = file.path.as_str().into();
        if file.path.ends_with(".json") {
            let json = log.whole(&file)?;
            let mut actions = serde_json::Deserializer::from_slice(&json).into_iter().peekable();
            let applied = ensure(actions.peek().is_some(), "it is empty")
                .and_then(|()| actions.try_for_each(|action| self.apply(action.map_err(malformed)?)));
            return applied.map_err(|fault| log.explain(fault, &file.path));
        }
        let mut json = Vec::new();
        log.read_rows(file, FileFormat::Parquet, &CHECKPOINT_ACTIONS, &mut |columns, row| {
            for (name, values) in CHECKPOINT_ACTIONS.iter().zip(columns).filter(|(_, values)| !values.is_null(row)) {
                json.clear();
                json.extend([b"{\"", name.as_bytes(), b"\":"].into_iter().flatten());
                values.print_json(row, log.control, &mut json)?;
                json.push(b'}');
                self.apply(serde_json::from_slice(&json).map_err(malformed)?)?;
            }
            Ok(())
        })
    }

    fn apply(&mut self, Action { add, remove, sidecar, meta_data, protocol }: Action) -> Outcome<()> {
        self.protocol = protocol.map(|it| (it, self.reading.clone())).or(self.protocol.take());
        self.metadata = meta_data.map(|it| (it, self.reading.clone())).or(self.metadata.take());
        if let Some(sidecar) = sidecar {
            let path = resolve(&format!("{}_delta_log/_sidecars/", self.root), &sidecar.path);
            self.sidecars.push((path, self.reading.clone()));
        }
        if let Some(remove) = remove {
            self.files.remove(&self.key(&remove));
        }
        if let Some(add) = add {
            let vector = add.deletion_vector.as_ref().map(|descriptor| self.vector(descriptor)).transpose()?;
            self.files.insert(self.key(&add), ((add, vector), self.reading.clone()));
        }
        if self.files.len().max(self.sidecars.len()) > MAX_FILES {
            Err(Fault::PastLimit("live files in its table", MAX_FILES))
        } else {
            Ok(())
        }
    }

    fn key(&self, action: &FileAction) -> FileKey {
        let vector = action.deletion_vector.as_ref().map(|it| (it.path_or_inline_dv.clone(), it.offset));
        (resolve(self.root, &action.path), vector)
    }

    fn vector(&self, descriptor: &Descriptor) -> Outcome<Vector> {
        let Descriptor { storage_type, path_or_inline_dv: text, offset, size_in_bytes, cardinality } = descriptor;
        // A file begins with one byte for its version.
        let in_file = Place::InFile { offset: offset.unwrap_or(1), length: u64::from(*size_in_bytes) + 8 };
        let (path, place) = match &**storage_type {
            "i" => (self.reading.to_string(), Place::Inline(z85::decode(text).map_err(malformed)?)),
            "p" => (resolve(self.root, text), in_file),
            "u" => {
                let split = text.len().checked_sub(UUID_CHARACTERS).and_then(|at| text.split_at_checked(at));
                let (folder, encoded) = split.ok_or(Fault::Cut)?;
                let uuid = z85::decode(encoded).map_err(malformed)?.try_into().map_err(|_| Fault::Cut)?;
                let (mut name, slash) = (Vec::new(), if folder.is_empty() { "" } else { "/" });
                Scalar::Uuid(uuid).print(&LogicalType::Uuid, &mut name);
                (format!("{}{folder}{slash}deletion_vector_{}.bin", self.root, String::from_utf8_lossy(&name)), in_file)
            }
            _ => return Err(Fault::Unsupported("an unrecognized kind of deletion vector")),
        };
        Ok(Vector { path, place, cardinality: *cardinality })
    }
}

/// The path that a URI stands for, in a `folder` of the table.
fn resolve(folder: &str, uri: &str) -> String {
    let path = percent_decode_str(without_file_scheme(uri)).decode_utf8_lossy();
    let has_scheme = uri.split_once(":/").is_some_and(|(scheme, _)| scheme.bytes().all(|b| b.is_ascii_alphanumeric()));
    let base = match folder.split_once("://").filter(|_| !folder.starts_with('/')) {
        _ if has_scheme => "",
        _ if !uri.starts_with('/') => folder,
        Some((scheme, rest)) => &folder[..scheme.len() + "://".len() + rest.find('/').unwrap_or(0)],
        None => "",
    };
    format!("{base}{path}")
}
