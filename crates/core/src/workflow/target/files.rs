//! Which files a target has not had. A file is known by its path below the source, and has changed only if its bytes have.

use std::collections::{HashMap, HashSet};

use super::{FileState, TargetKey, Targets};
use crate::error::{Code, Error, Result};
use crate::source::{FileRequest, Pinned, SourceFile, Spellings};
use crate::workflow::{Request, Session, Workflow};

/// One file that cannot be read fails a whole request, which is then halved. This many are made at most.
const MAX_REQUESTS: usize = 32;
const RELOAD: &str = "Option \"reload\" empties the table and loads every file. Pass it to mark_synced too.";

#[derive(Default)]
pub(super) struct Comparison<'a> {
    pub due: Vec<&'a FileState>,
    changed: Vec<&'a FileState>,
    /// Only their bytes can tell. Each has the digest that it had.
    doubtful: Vec<(&'a FileState, Option<&'a str>)>,
    /// From a lake table.
    gone: Vec<&'a FileState>,
}

fn is_as_it_was(was: &FileState, file: &FileState) -> bool {
    (was.size, was.rows, was.modified_ns, &was.etag) == (file.size, file.rows, file.modified_ns, &file.etag)
}

impl<'a> Comparison<'a> {
    pub fn new(had: &'a [FileState], present: &'a [FileState], is_table: bool) -> Self {
        let mut comparison = Self::default();
        let mut by_path: HashMap<_, _> = had.iter().map(|file| (&file.path, file)).collect();
        for file in present {
            match by_path.remove(&file.path) {
                None => comparison.due.push(file),
                Some(was) if is_as_it_was(was, file) || (was.rows, file.rows) == (0, 0) => {}
                // It gave the table nothing.
                Some(was) if was.rows == 0 => comparison.due.push(file),
                Some(was) if (was.size, was.rows) != (file.size, file.rows) => comparison.changed.push(file),
                // A table never writes a file again.
                Some(was) if is_table || (was.etag.is_some() && was.etag == file.etag) => {}
                Some(was) => comparison.doubtful.push((file, was.digest.as_deref())),
            }
        }
        comparison.gone = by_path.into_values().filter(|was| is_table && was.rows > 0).collect();
        comparison
    }

    pub fn is_quiet(&self) -> bool {
        self.due.is_empty() && self.changed.is_empty() && self.doubtful.is_empty() && self.gone.is_empty()
    }
}

fn refusal(files: &[&FileState], what: &str, why: &str) -> Result<()> {
    let Some(first) = files.iter().map(|file| &file.path).min() else { return Ok(()) };
    let others = if files.len() > 1 { format!(" That goes for {} files in all.", files.len()) } else { String::new() };
    Err(Error::new(Code::NotReady, format!("file \"{first}\" {what} since it was loaded"))
        .with_detail(format!("{why}{others}"))
        .with_hint(RELOAD))
}

impl<C: Targets, S: Session> Workflow<'_, C, S> {
    pub(super) fn ensure_unchanged(&self, id: i64, comparison: &Comparison) -> Result<()> {
        let stale = "The target holds its earlier rows, and cannot tell them from the others.";
        refusal(&comparison.gone, "has gone from the lake table", stale)?;
        refusal(&comparison.changed, "has changed", stale)?;
        let (mut changed, mut unknown, mut comparable, mut earlier) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for &(file, digest) in &comparison.doubtful {
            if digest.is_some() { &mut comparable } else { &mut unknown }.push(file);
            earlier.extend(digest);
        }
        for ((file, digest), was) in comparable.iter().zip(self.digests(id, &comparable)?).zip(earlier) {
            match digest {
                Some(digest) => changed.extend((digest != was).then_some(*file)),
                None => unknown.push(*file),
            }
        }
        refusal(&changed, "has changed", stale)?;
        refusal(&unknown, "may have changed", "It has another time or ETag, and its bytes could not be compared.")
    }

    /// Records that the target has the files of a run.
    pub(super) fn record_files(&self, key: &TargetKey, run: i64, keeps_gone: bool, takes_digests: bool) -> Result<()> {
        let (had, mut files) = (self.catalog.target_files(key), self.catalog.files_of_run(key.profile_id, run));
        let present: HashSet<_> = files.iter().map(|file| &*file.path).collect();
        let forgotten: Vec<_> =
            had.iter().map(|file| &*file.path).filter(|path| !keeps_gone && !present.contains(path)).collect();
        let by_path: HashMap<_, _> = had.iter().map(|file| (&file.path, file)).collect();
        files.retain(|file| !by_path.get(&file.path).is_some_and(|was| is_as_it_was(was, file)));

        let needs_digest = |file: &FileState| takes_digests && file.etag.is_none();
        let digests = self.digests(key.profile_id, &Vec::from_iter(files.iter().filter(|file| needs_digest(file))))?;
        for (file, digest) in files.iter_mut().filter(|file| needs_digest(file)).zip(digests) {
            // Short of a reload, its bytes are those that it had.
            let earlier = by_path.get(&file.path).filter(|was| keeps_gone && was.size == file.size);
            file.digest = digest.or_else(|| earlier?.digest.clone());
        }
        self.catalog.write_target_files(key, &files, &forgotten);
        Ok(())
    }

    /// `None` for a file that the caller cannot read, or that is no longer in that state.
    fn digests(&self, id: i64, files: &[&FileState]) -> Result<Vec<Option<String>>> {
        let mut digests = vec![None; files.len()];
        let Some(mut request) = (!files.is_empty()).then(|| self.recorded_request(id)).flatten() else {
            return Ok(digests);
        };
        let mut ranges = vec![(0, files.len())];
        for _ in 0..MAX_REQUESTS {
            let Some((start, end)) = ranges.pop() else { break };
            request.pinned = Some(Pinned {
                files: files[start..end].iter().map(|file| source_file(&request.source, file)).collect(),
                chosen: (0..end - start).collect(),
                table_state: None,
                spellings: Spellings::default(),
            });
            match self.session.digest_files(&request) {
                Ok(found) => digests[start..end].iter_mut().zip(found).for_each(|(slot, it)| *slot = Some(it)),
                Err(error) if error.code == Code::Cancelled => return Err(error),
                Err(error) if error.code == Code::Privilege || end - start == 1 => {}
                Err(_) => ranges.extend([(start, start.midpoint(end)), (start.midpoint(end), end)]),
            }
        }
        Ok(digests)
    }

    fn recorded_request(&self, id: i64) -> Option<FileRequest> {
        let recorded = self.catalog.recorded(id).ok()?;
        let (source, format) = (recorded.source.clone()?, recorded.file_format.as_ref()?);
        let mut request = Request::read(self.session, source, format, &mut recorded.saved_options().ok()?).ok()?;
        request.storer = self.catalog.storer(id, &recorded);
        request.for_files(self.session).ok()
    }
}

/// The source is the file itself, its folder, or a pattern below that.
fn source_file(source: &str, file: &FileState) -> SourceFile {
    let above = |end: usize| source[..end].rsplit_once('/').map_or("", |(folder, _)| folder);
    let folder = source.strip_suffix(&file.path).and_then(|folder| folder.strip_suffix('/'));
    let folder = folder.or(source.find('*').map(above)).unwrap_or(source).trim_end_matches('/');
    SourceFile {
        path: format!("{folder}/{}", file.path),
        below: folder.len() + 1,
        size: file.size as u64,
        modified: file.modified_ns.into(),
        etag: file.etag.clone(),
        exact_path: None,
        log_entry: None,
    }
}
