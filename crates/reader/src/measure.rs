//! From files to a profile's columns.

pub(crate) mod columnar;
pub(crate) mod general;

use std::io::BufReader;
use std::sync::Arc;

use schema_profile_core::control::Control;
use schema_profile_core::error::{Error, Result, Warned};
use schema_profile_core::fault::Fault;
use schema_profile_core::source::{FileFormat, FileRequest, Host, MeasureOptions, Reading};
use schema_profile_core::stats::{
    CacheKeys, CachedFiles, Evidence, FileRecord, Measurement, Merge, SharedStats, Summary,
};

use crate::format::text::encoding::Encodings;
use crate::format::text::forms::Forms;
use crate::format::text::notes::SourceNotes;
use crate::format::text::remembered::Remembered;
use crate::format::text::starts::Dialects;
use crate::format::{self, Sink, lake};
use crate::runtime::pool::IdleThreads;
use crate::store::Stream;
use crate::table::Listing;

/// What every reader of a format is given.
pub(crate) struct Job<'a> {
    pub format: FileFormat,
    pub listing: &'a Listing,
    pub options: &'a MeasureOptions,
    pub host: &'a Host,
    pub control: &'a Control,
    /// A text file ends where it is damaged. No row is given from such a job.
    pub ends_at_damage: bool,
    /// The files are a lake table's, so a layout is to have their field ids.
    pub wants_field_ids: bool,
    /// Rows are being read, so the text of those that do not parse may be kept.
    pub keeps_rejects: bool,
    pub idle: IdleThreads,
    pub dialects: Dialects,
    pub notes: SourceNotes,
    pub encodings: Encodings,
    pub forms: Forms,
}

impl<'a> Job<'a> {
    pub fn new(request: &'a FileRequest, listing: &'a Listing, control: &'a Control) -> Self {
        Self::of(listing.format, listing, &request.options, &request.host, control)
    }

    pub fn of(
        format: FileFormat,
        listing: &'a Listing,
        options: &'a MeasureOptions,
        host: &'a Host,
        control: &'a Control,
    ) -> Self {
        let job = Self {
            format,
            listing,
            options,
            host,
            control,
            ends_at_damage: false,
            keeps_rejects: false,
            wants_field_ids: format.is_lake_table(),
            idle: IdleThreads::default(),
            dialects: Dialects::default(),
            encodings: Encodings::default(),
            forms: Forms::default(),
            notes: SourceNotes::default(),
        };
        job.idle.add(job.threads() as isize - 1);
        job
    }

    pub fn threads(&self) -> usize {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        // Threads that read from a bucket mostly wait.
        let default = || if self.listing.is_remote() { self.host.max_threads } else { cores() };
        self.options.threads.map_or_else(default, |asked| asked as usize).min(self.host.max_threads).max(1)
    }

    pub fn stream(&self, file: usize) -> Result<BufReader<Stream<'a>>> {
        Ok(Stream::buffered(self.listing.open(&self.listing.files[file])?, self.listing.is_remote(), self.control))
    }

    /// Decides a CSV source's dialect without opening the files that are `known`.
    pub fn recall_starts(&self, known: &CachedFiles, keys: &CacheKeys) -> Result<()> {
        if self.format != FileFormat::Csv || known.is_empty() || self.listing.files.is_empty() {
            return Ok(());
        }
        let start = |file: usize| {
            let stats = &known.get(&keys.cache_key(&self.listing.files[file]))?.stats;
            Remembered::recall(stats)
                .filter(|_| self.encodings.seed(self, file, stats.details.encoding.as_deref()))?
                .into_start()
        };
        self.dialects.whole_from(self, start).map(drop)
    }

    pub fn read(&self, file: usize, sink: &mut dyn Sink) -> Result<()> {
        format::of(self.format).read(self, file, sink).map_err(|fault| self.explain(fault, file, None))
    }

    pub fn explain(&self, fault: Fault, file: usize, column: Option<&str>) -> Error {
        let column = column.map(|name| format!("column \"{name}\" of ")).unwrap_or_default();
        fault.about(&format!("{column}file \"{}\"", self.listing.files[file].path), self.host.memory_limit)
    }
}

/// The digest of the `Summary` that measuring would give now.
pub fn listing_digest(request: &FileRequest, control: &Control) -> Result<i64> {
    let listing = Listing::new(request, control)?;
    Ok(CacheKeys::new(request, listing.format).of_listing(&listing.files, listing.schema()))
}

/// Reads only the files that are not `known`. With `keep_files`, each file's record goes to `keep`, in path order.
pub fn measure_files(
    request: &FileRequest,
    known: &CachedFiles,
    control: &Control,
    keep: &mut dyn FnMut(FileRecord),
) -> Result<Warned<Measurement>> {
    measure_by(|job, files, stats| format::of(job.format).measure(job, files, stats), request, known, control, keep)
}

/// The same with no fast path, for a format that has types of its own. The tests hold the two against each other.
pub fn measure_batches(request: &FileRequest, control: &Control) -> Result<Warned<Measurement>> {
    measure_by(general::measure_files, request, &CachedFiles::new(), control, &mut drop)
}

/// Each column's name and evidence, for reading rows as measuring would decide.
pub(crate) fn survey(job: &Job) -> Result<Vec<(String, Evidence)>> {
    let files = &job.listing.files;
    let shared_stats = SharedStats::new(files.len(), false, job.host.memory_limit);
    if job.options.limit.is_some() {
        // What cannot be read is an error only if the scan gets that far.
        let mut options = job.options.clone();
        options.text.max_rejects = u64::MAX;
        let lenient = Job { ends_at_damage: true, ..Job::of(job.format, job.listing, &options, job.host, job.control) };
        (0..files.len()).for_each(|file| drop(format::of(job.format).measure(&lenient, &[file], &shared_stats)));
        job.control.check()?;
    } else {
        format::of(job.format).measure(job, &Vec::from_iter(0..files.len()), &shared_stats)?;
    }
    Ok(Merge::new(&shared_stats.close(), files, job.options)?.into_evidence())
}

fn measure_by(
    measure: fn(&Job, &[usize], &SharedStats) -> Result<()>,
    request: &FileRequest,
    known: &CachedFiles,
    control: &Control,
    keep: &mut dyn FnMut(FileRecord),
) -> Result<Warned<Measurement>> {
    let (FileRequest { options, host, .. }, listing) = (request, Listing::new(request, control)?);
    let (cache_keys, format) = (CacheKeys::new(request, listing.format), Some(listing.format));
    let job = Job::new(request, &listing, control);
    let scan = |files: &[usize], stats: &_| if files.is_empty() { Ok(()) } else { measure(&job, files, stats) };
    let adapted = listing.snapshot.as_ref().map(|_| {
        let keys = listing.files.iter().map(|file| cache_keys.cache_key(file)).enumerate();
        keys.filter_map(|(file, key)| Some((key, lake::adapt_cached(&job, file, known.get(&key)?)?))).collect()
    });
    let known = adapted.as_ref().unwrap_or(known);
    let cached = |file: usize| {
        let known = known.get(&cache_keys.cache_key(&listing.files[file]));
        known.filter(|known| job.encodings.seed(&job, file, known.stats.details.encoding.as_deref()))
    };

    // Each file is measured in its own types. Only a column that then prints differently in the merged
    // type is read a second time, so uniform files take one pass.
    let shared_stats = SharedStats::new(listing.files.len(), options.keep_files, host.memory_limit);
    let recall = |file: usize| Remembered::recall(&cached(file)?.stats);
    job.recall_starts(known, &cache_keys)?;
    let mut unread = Vec::new();
    for file in 0..listing.files.len() {
        let notes =
            if known.is_empty() { None } else { recall(file).and_then(|it| it.notes_if_read_alike(&job, file)) };
        match notes.filter(|_| cached(file).is_some_and(|known| shared_stats.seed(file, known))) {
            Some(notes) => job.note(file, notes)?,
            None => unread.push(file),
        }
    }
    scan(&unread, &shared_stats)?;
    let mut source_stats = shared_stats.close();
    let merge = Merge::new(&source_stats, &listing.files, options)?;
    merge.refusal.clone().map_or(Ok(()), Err)?;
    if options.keep_files {
        merge.forget_keys(&mut source_stats);
    }
    let mut stale = merge.retarget(&mut source_stats);
    stale.retain(|file| !cached(*file).is_some_and(|known| source_stats.seed_widened(*file, known)));
    let shared_stats = SharedStats::reopen(source_stats);
    scan(&stale, &shared_stats)?;
    let source_stats = shared_stats.close();

    let columns = listing.snapshot.iter().fold(merge.columns(&source_stats), |columns, table| table.describe(columns));
    let compression = source_stats.codecs();
    let (encoding, other_encoding) = job.encodings.decide(&job);
    let decision = job.dialects.decided().map(|source| &source.decision);
    let warnings: Vec<_> = listing
        .warnings
        .iter()
        .chain(decision.iter().flat_map(|decision| &decision.warnings))
        .cloned()
        .chain(source_stats.first_warnings())
        .chain(merge.warnings.iter().cloned())
        .chain(other_encoding)
        .chain(job.noted(options.syncing.is_none())?)
        .collect();
    let dialect = decision.map(|decision| decision.reading.clone()).unwrap_or_default();
    let reading = Reading { encoding, columns: merge.reading.columns.clone(), ..dialect };
    if options.keep_files {
        for (file, mut record) in FileRecord::of_all(source_stats, &merge, &listing.files, &cache_keys).enumerate() {
            record.is_settled = listing.is_settled(&record.file);
            let details = Arc::make_mut(&mut record.stats.details);
            (details.encoding, details.text) = (job.encodings.name_of(file), Remembered::store(&job, file));
            keep(record);
        }
    }
    let summary = (options.keep_files && listing.files.iter().all(|file| listing.is_settled(file))).then(|| Summary {
        digest: cache_keys.of_listing(&listing.files, listing.schema()),
        columns: columns.clone(),
        format,
        compression: compression.clone(),
        warnings: warnings.iter().map(Error::without_value).collect(),
        reading: reading.clone(),
    });
    let (table_state, young) = (listing.snapshot.as_ref().map(|table| table.name.clone()), listing.young.clone());
    Ok(Warned {
        value: Measurement {
            is_recalled: false,
            columns,
            format,
            compression,
            files: Vec::new(),
            summary,
            reading,
            table_state,
            young,
            has_blank_files: listing.has_blank_files,
        },
        warnings,
    })
}
