//! Finding a source's files, and reading their bytes.

mod access;
mod lake;
mod local;
mod partition;
mod pattern;
mod profile_partitions;
mod s3;

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

pub use access::Access;
pub use partition::{NULL_FOLDER, PartitionValue, partition_values};
pub(crate) use pattern::{compile_glob, ensure_glob_fits};
pub use profile_partitions::{PartitionPath, ProfilePartitions};
pub use s3::S3Settings;

use crate::control::Control;
use crate::error::{Code, Error, Result, excerpt};

/// The most files that a source may have.
pub const MAX_FILES: usize = 1_000_000;

/// A file younger than a tick of its file system's clock can change again and keep its time. In nanoseconds:
/// a tick of the kernel's, and one of the coarsest among those that count whole seconds.
const FINE_TICK: i128 = 20_000_000;
const COARSE_TICK: i128 = 2_000_000_000;

#[derive(Clone, Debug, Hash)]
pub struct SourceFile {
    /// The path as messages show it.
    pub path: String,
    /// Where in `path` the part below the given folder begins.
    pub below: usize,
    pub size: u64,
    /// Nanoseconds since 1970.
    pub modified: i128,
    /// Changes whenever the content does.
    pub etag: Option<String>,
    /// The exact path, only where it is not UTF-8.
    exact_path: Option<PathBuf>,
}

impl SourceFile {
    pub fn relative_path(&self) -> &str {
        &self.path[self.below..]
    }
}

/// An open file.
pub trait ReadAt: Send + Sync {
    fn size(&self) -> u64;

    fn read_at(&self, offset: u64, into: &mut [u8]) -> Result<()>;

    /// Names the ranges that will probably be read, for a source where each read is a request.
    fn expect_reads(&self, _ranges: &dyn Fn() -> Vec<Range<u64>>) {}
}

/// A source's files, in path order.
pub struct Listing<'a> {
    pub files: Vec<SourceFile>,
    pub warnings: Vec<Error>,
    /// When reading could begin, in nanoseconds since 1970.
    listed_at: i128,
    access: &'a Access,
    s3: Option<Arc<s3::Client>>,
}

/// What a store finds for a source.
#[derive(Default)]
struct Found {
    files: Vec<SourceFile>,
    tables: Vec<lake::Table>,
}

/// What the server grants a job.
#[derive(Clone, Debug)]
pub struct Host {
    pub access: Access,
    pub s3: S3Settings,
    pub max_threads: usize,
    pub memory_limit: usize,
}

impl Host {
    /// Every local path may be read.
    pub fn unrestricted(max_threads: usize) -> Self {
        Self { access: Access::new(true, ""), s3: S3Settings::default(), max_threads, memory_limit: 1 << 30 }
    }
}

/// Which of the files found belong to the source.
pub struct Selection<'a> {
    /// An empty file with one of these endings is damaged data; any other empty file is a marker.
    pub endings: &'a [&'a str],
    /// Microseconds since 1970.
    pub modified_after: Option<i64>,
    pub raw_files: bool,
}

impl Selection<'_> {
    fn names_data(&self, path: &str) -> bool {
        self.endings.iter().any(|ending| path.to_lowercase().ends_with(ending))
    }
}

impl<'a> Listing<'a> {
    pub fn new(source: &str, selection: &Selection, host: &'a Host, control: &Control) -> Result<Self> {
        let access = &host.access;
        let (Found { mut files, tables }, s3) = match s3::Location::parse(source)? {
            None => (local::list(source, access, control)?, None),
            Some(location) => {
                access.check_s3(source, source)?;
                let client = s3::Client::new(location.bucket, &host.s3, host.max_threads, host.memory_limit, control)?;
                (s3::list(&client, &location, selection, access)?, Some(Arc::new(client)))
            }
        };
        let warnings = Vec::from_iter(lake::judge(&tables, &mut files, selection.raw_files)?);
        let found = files.len();
        files.retain(|file| {
            let is_marker = file.size == 0 && file.path != source && !selection.names_data(&file.path);
            !is_marker && selection.modified_after.is_none_or(|micros| file.modified > i128::from(micros) * 1000)
        });
        let mut listing = Self { files: Vec::new(), warnings, listed_at: now(), access, s3 };
        for file in files.extract_if(.., |file| file.path != source && file.path.ends_with("manifest")) {
            if !listing.is_unload_manifest(&file)? {
                listing.files.push(file);
            }
        }
        files.append(&mut listing.files);
        if files.is_empty() {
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
        files.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        // After a fine tick, any further write shows in the file's time.
        if files.iter().any(|file| file.etag.is_none() && (0..FINE_TICK).contains(&(listing.listed_at - file.modified)))
        {
            std::thread::sleep(Duration::from_nanos(FINE_TICK as u64));
        }
        Ok(Self { files, listed_at: now(), ..listing })
    }

    /// Redshift's UNLOAD writes its list of files beside them. A data file may have such a name too, so content decides.
    fn is_unload_manifest(&self, file: &SourceFile) -> Result<bool> {
        let mut start = vec![0; file.size.min(64) as usize];
        self.open(file)?.read_at(0, &mut start)?;
        start.retain(|byte| !byte.is_ascii_whitespace());
        Ok(start.starts_with(b"{\"entries\":") || start == b"{}")
    }

    /// False for a file so young that it could change and keep its size and time.
    pub fn is_settled(&self, file: &SourceFile) -> bool {
        let tick = if file.modified % 1_000_000_000 == 0 { COARSE_TICK } else { FINE_TICK };
        // An ETag tells versions apart without a clock.
        file.etag.is_some() || file.modified + tick <= self.listed_at
    }

    pub fn is_remote(&self) -> bool {
        self.s3.is_some()
    }

    /// The part of `memory_limit` that is set aside for expected reads.
    pub fn cache_bytes(&self) -> usize {
        self.s3.as_ref().map_or(0, |client| client.cache_bytes())
    }

    pub fn open(&self, file: &SourceFile) -> Result<Box<dyn ReadAt>> {
        Ok(match &self.s3 {
            Some(client) => Box::new(s3::Object::new(client.clone(), file)),
            None => Box::new(local::LocalFile::open(file, self.access)?),
        })
    }
}

fn now() -> i128 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos() as i128
}

/// As Spark has it: a partition's key may start with an underscore, and Hadoop marks a copy that is under way.
fn is_hidden(name: &[u8], is_folder: bool) -> bool {
    match name.first() {
        Some(b'.') => true,
        Some(b'_') => !(is_folder && name.contains(&b'=')),
        _ => name.ends_with(b"._COPYING_"),
    }
}

fn changed(noun: &str, path: &str) -> Error {
    Error::new(Code::Io, format!("{noun} \"{path}\" changed while it was being read"))
        .with_hint("Run the call again once nothing is writing to it.")
}

fn too_many_files(source: &str) -> Error {
    Error::new(Code::Limit, format!("source \"{source}\" has more than {MAX_FILES} files and folders"))
        .with_hint("Give a folder further down, or a narrower glob.")
}
