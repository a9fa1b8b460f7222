//! Which files and rows count: those of a folder or a glob, or those of a lake table's snapshot.

pub(crate) mod deletes;
mod delta;
mod iceberg;
pub(crate) mod lake;
pub(crate) mod log;
mod profile_partitions;
pub(crate) mod projection;
pub(crate) mod schema;
pub(crate) mod snapshot;
pub(crate) mod values;

use std::hash::Hash;
use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

pub(crate) use profile_partitions::{PartitionPath, locate};
use schema_profile_core::control::Control;
use schema_profile_core::error::{Code, Error, Result, excerpt};
use schema_profile_core::source::{FileFormat, FileRequest, SourceFile};
use schema_profile_core::stats::digest;

use self::log::Log;
use self::snapshot::Snapshot;
use crate::format::recognize;
use crate::store::{self, FILES_AHEAD, Found, ReadAt, Store, Stores};

/// A file younger than a tick of its file system's clock can change again and keep its time. In nanoseconds:
/// a tick of the kernel's, and one of the coarsest among those that count whole seconds.
const FINE_TICK: i128 = 20_000_000;
const COARSE_TICK: i128 = 2_000_000_000;

/// A source's files, in path order.
pub struct Listing {
    pub files: Vec<SourceFile>,
    /// The one that was found, and so never `auto`.
    pub format: FileFormat,
    pub warnings: Vec<Error>,
    pub(crate) snapshot: Option<Snapshot>,
    /// As in `Measurement`.
    pub young: Vec<String>,
    pub has_blank_files: bool,
    /// When reading could begin, in nanoseconds since 1970.
    listed_at: i128,
    /// That of the source itself.
    store: Arc<dyn Store>,
    stores: Arc<Stores>,
}

/// Which of the files found belong to the source.
pub struct Selection {
    format: FileFormat,
    /// Microseconds since 1970.
    modified_after: Option<i64>,
    pub raw_files: bool,
}

impl Selection {
    pub fn all(format: FileFormat) -> Self {
        Self { format, modified_after: None, raw_files: false }
    }

    /// An empty file with the ending of a binary format is damaged data. Any other is a marker, or text without rows.
    pub fn names_data(&self, path: &str) -> bool {
        recognize::by_ending(path)
            .is_some_and(|named| recognize::is_binary(named) && [named, FileFormat::Auto].contains(&self.format))
    }
}

impl Listing {
    pub fn new(request: &FileRequest, control: &Control) -> Result<Self> {
        let FileRequest { source, format, options, .. } = request;
        let selection =
            Selection { format: *format, modified_after: options.modified_after, raw_files: options.raw_files };
        let (source, mut listing) = (source.as_str(), Self::empty(request)?);
        let may_be_table = matches!(format, FileFormat::Auto | FileFormat::Parquet) && !options.raw_files;
        if format.is_lake_table() {
            return listing.of_table(request, *format, control);
        } else if let Some(pinned) = &request.pinned {
            return Ok(Self { files: pinned.files.clone(), ..listing });
        } else if may_be_table && iceberg::is_metadata_file(source) {
            return listing.of_table(request, FileFormat::Iceberg, control);
        }
        let Found { mut files, tables, mut warnings } = listing.store.list(source, &selection, control)?;
        if let Some((format, warning)) = lake::readable(&tables, source).filter(|_| may_be_table) {
            listing.warnings.extend(warning);
            return listing.of_table(request, format, control);
        }
        listing.warnings.extend(lake::judge(&tables, &mut files, selection.raw_files)?);
        if options.snapshot.is_some() {
            return Err(Error::invalid(format!("source \"{}\" has no snapshots", excerpt(source)))
                .with_hint("Option \"snapshot\" is for the folder of a Delta or an Iceberg table."));
        }
        let found = files.len();
        listing.has_blank_files = files.iter().any(|file| file.size == 0 && recognize::by_ending(&file.path).is_some());
        files.retain(|file| {
            let is_marker = file.size == 0 && file.path != source && !selection.names_data(&file.path);
            !is_marker && selection.modified_after.is_none_or(|micros| file.modified > i128::from(micros) * 1000)
        });
        listing.listed_at = now();
        if let Some(age) = options.syncing.and_then(|syncing| syncing.min_age) {
            let young = files.extract_if(.., |file| file.modified > listing.listed_at - i128::from(age) * 1000);
            listing.young = young.map(|file| file.relative_path().to_owned()).collect();
        }
        for file in files.extract_if(.., |file| file.path != source && file.path.ends_with("manifest")) {
            if !listing.is_unload_manifest(&file)? {
                listing.files.push(file);
            }
        }
        files.append(&mut listing.files);
        if files.is_empty() {
            if let Some(left_out) = warnings.pop() {
                return Err(left_out);
            } else if options.syncing.is_some() {
                return Ok(Self {
                    format: if *format == FileFormat::Auto { FileFormat::Parquet } else { *format },
                    ..listing
                });
            }
            let hint = match selection.modified_after {
                Some(_) if found > 0 => "None was modified after the time in option \"modified_after\".",
                _ => {
                    "Give a file, a folder or a glob. Empty marker files, and names that start with \"_\" or \".\", are skipped."
                }
            };
            return Err(
                Error::new(Code::MissingFile, format!("no files match \"{}\"", excerpt(source))).with_hint(hint)
            );
        }
        listing.warnings.append(&mut warnings);
        files.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        // After a fine tick, any further write shows in the file's time.
        if files.iter().any(|file| file.etag.is_none() && (0..FINE_TICK).contains(&(listing.listed_at - file.modified)))
        {
            std::thread::sleep(Duration::from_nanos(FINE_TICK as u64));
        }
        let mut listing = Self { files, listed_at: now(), ..listing };
        if *format == FileFormat::Auto {
            listing.format = recognize::source(&listing, request, control)?;
            options.ensure_suited_to(listing.format)?;
        }
        Ok(listing)
    }

    /// With the source's store, and no files yet.
    pub fn empty(FileRequest { source, format, host, .. }: &FileRequest) -> Result<Self> {
        let (stores, (files, warnings, young)) = (Arc::new(Stores::new(host)), Default::default());
        Ok(Self {
            files,
            format: *format,
            warnings,
            young,
            has_blank_files: false,
            snapshot: None,
            listed_at: 0,
            store: stores.of(source)?,
            stores,
        })
    }

    pub fn store(&self) -> &dyn Store {
        &*self.store
    }

    fn of_table(mut self, request: &FileRequest, format: FileFormat, control: &Control) -> Result<Self> {
        let FileRequest { source, options, host, .. } = request;
        options.ensure_suited_to(format)?;
        if options.raw_files || options.modified_after.is_some() {
            let key = if options.raw_files { "raw_files" } else { "modified_after" };
            return Err(Error::invalid(format!("option \"{key}\" cannot be used with format \"{}\"", format.name()))
                .with_hint(
                    "A table's log says which files count. Set \"raw_files\" with format \"parquet\" to pass it by.",
                ));
        }
        let is_file = format == FileFormat::Iceberg && iceberg::is_metadata_file(source);
        let folder = format!("{}/", source.trim_end_matches('/'));
        let log = Log { listing: &self, host, control };
        let pinned = request.pinned.as_ref().and_then(|pinned| pinned.table_state.as_deref());
        let state = match format {
            FileFormat::Delta => delta::read(log, &folder, pinned.and_then(|it| it.parse().ok()).or(options.snapshot))?,
            _ => iceberg::read(log, pinned.unwrap_or(if is_file { source } else { &folder }), options.snapshot)?,
        };
        let root = iceberg::root_of(source).filter(|_| is_file).unwrap_or(&folder);
        let (files, snapshot, warnings) = state.split(root)?;
        if request.pinned.as_ref().is_some_and(|pinned| digest(&pinned.files) != digest(&files)) {
            return Err(store::changed("table", root));
        }
        self.warnings.extend(warnings);
        control.turn_to(None);
        Ok(Self { files, format, snapshot: Some(snapshot), ..self })
    }

    /// What a lake table's log can change without changing a file.
    pub fn schema(&self) -> impl Hash {
        self.snapshot.as_ref().map(|table| (&table.layout, &table.partitioned_by))
    }

    /// Other files, such as a table's checkpoint, to be read through the same stores.
    pub fn beside(&self, files: Vec<SourceFile>, format: FileFormat) -> Self {
        let (store, stores) = (self.store.clone(), self.stores.clone());
        Self {
            files,
            format,
            warnings: Vec::new(),
            young: Vec::new(),
            has_blank_files: false,
            snapshot: None,
            listed_at: self.listed_at,
            store,
            stores,
        }
    }

    /// Redshift's UNLOAD writes its list of files beside them. A data file may have such a name too, so content decides.
    pub fn is_unload_manifest(&self, file: &SourceFile) -> Result<bool> {
        let mut start = vec![0; file.size.min(64) as usize];
        self.open(file)?.read_at(0, &mut start)?;
        start.retain(|byte| !byte.is_ascii_whitespace());
        Ok(start.starts_with(b"{\"entries\":") || start == b"{}")
    }

    /// False for a file so young that it could change and keep its size and time.
    pub fn is_settled(&self, file: &SourceFile) -> bool {
        let tick = if file.modified % 1_000_000_000 == 0 { COARSE_TICK } else { FINE_TICK };
        // An ETag tells versions apart without a clock, and a table never changes a file.
        file.etag.is_some() || file.log_entry.is_some() || file.modified + tick <= self.listed_at
    }

    pub fn is_remote(&self) -> bool {
        self.store.is_remote()
    }

    pub fn cache_bytes(&self) -> usize {
        self.store.cache_bytes()
    }

    /// Called for each `turn` in order, it has a remote store fetch `files` some turns before they are opened.
    pub fn look_ahead(&self, files: &[usize], turn: usize) {
        let first = if turn == 0 { 0 } else { turn + FILES_AHEAD - 1 };
        for file in files.iter().take(turn + FILES_AHEAD).skip(first).map(|file| &self.files[*file]) {
            if self.is_remote()
                && let Ok(store) = self.stores.of(&file.path)
            {
                store.expect_open(file);
            }
        }
    }

    pub fn open(&self, file: &SourceFile) -> Result<Box<dyn ReadAt>> {
        self.stores.of(&file.path)?.open(file)
    }
}

fn now() -> i128 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos() as i128
}
