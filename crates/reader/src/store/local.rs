//! Files on the machine's own file system.

use std::fs::{File, Metadata, OpenOptions};
use std::io::ErrorKind;
use std::os::fd::AsRawFd;
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt};
use std::path::Path;

use schema_profile_core::control::Control;
use schema_profile_core::error::{Code, Error, Result, excerpt};
use schema_profile_core::source::{Pattern, SourceFile};
use walkdir::{DirEntry, WalkDir};

use super::{Access, Folder, Found, MAX_FILES, ReadAt, Store, changed, is_hidden, too_many_files};
use crate::table::Selection;
use crate::table::lake::{self, MARKER_FOLDERS, Table, TableFormat};

const MAX_PATH_BYTES: usize = 8192;

pub(super) struct Local(pub Access);

impl Store for Local {
    fn list(&self, source: &str, selection: &Selection, control: &Control) -> Result<Found> {
        list(source, selection, &self.0, control)
    }

    fn folder(&self, path: &str, control: &Control) -> Result<Folder> {
        self.0.check(absolute(path)?, path)?;
        let (mut folder, failed) = (Folder::default(), |cause| Error::io("open", path, &cause));
        let entries = match Path::new(path).read_dir() {
            Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => return Ok(folder),
            entries => entries.map_err(failed)?,
        };
        for (visited, entry) in entries.enumerate() {
            control.check()?;
            if visited > MAX_FILES {
                return Err(too_many_files(path));
            }
            let entry = entry.map_err(failed)?;
            let (own, name) = (entry.path(), || entry.file_name().to_string_lossy().into_owned());
            let metadata = match entry.file_type().is_ok_and(|kind| kind.is_symlink()) {
                true => self.0.check(&own, &own.to_string_lossy()).map(|()| own.metadata()),
                false => Ok(entry.metadata()),
            };
            match metadata {
                Ok(Ok(metadata)) if metadata.is_dir() => folder.folders.push(name()),
                Ok(Ok(metadata)) => match describe(&own, path.len(), &metadata) {
                    Ok(file) => folder.files.push(file),
                    Err(error) => folder.faults.push((name(), error)),
                },
                // A writer's temporary file may be gone by now.
                Ok(Err(_)) if own.symlink_metadata().is_err_and(|cause| cause.kind() == ErrorKind::NotFound) => {}
                Ok(Err(cause)) => folder.faults.push((name(), Error::io("open", own.display(), &cause))),
                Err(refusal) => folder.faults.push((name(), refusal)),
            }
        }
        Ok(folder)
    }

    fn file(&self, path: &str, _: Option<u64>) -> Result<SourceFile> {
        self.0.check(absolute(path)?, path)?;
        let metadata = Path::new(path).metadata().map_err(|cause| Error::io("open file", path, &cause))?;
        describe(Path::new(path), path.rfind('/').map_or(0, |slash| slash + 1), &metadata)
    }

    fn open(&self, file: &SourceFile) -> Result<Box<dyn ReadAt>> {
        Ok(Box::new(LocalFile::open(file, &self.0)?))
    }
}

fn absolute(source: &str) -> Result<&Path> {
    let path = Path::new(source);
    if !path.is_absolute() || source.len() > MAX_PATH_BYTES {
        return Err(Error::invalid(format!("invalid path \"{}\"", excerpt(source)))
            .with_hint("Give the absolute path of a file, a folder or a glob on the database server."));
    }
    Ok(path)
}

fn list(source: &str, selection: &Selection, access: &Access, control: &Control) -> Result<Found> {
    let path = absolute(source)?;
    access.check(path, source)?;
    match path.metadata() {
        Ok(metadata) if metadata.is_dir() => {
            let root = format!("{}/", source.trim_end_matches('/'));
            let formats = MARKER_FOLDERS.iter().filter_map(|marker| table_format(&path.join(marker), access));
            let tables: Vec<_> = formats.map(|format| Table { root: root.clone(), format, is_whole: true }).collect();
            if tables.is_empty() || selection.raw_files {
                return walk(source, None, access, control);
            }
            Ok(Found { files: Vec::new(), tables, warnings: Vec::new() })
        }
        Ok(metadata) => {
            let file = describe(path, source.rfind('/').map_or(0, |slash| slash + 1), &metadata)?;
            Ok(Found { files: vec![file], tables: Vec::new(), warnings: Vec::new() })
        }
        // A name that exists is taken as it is, even with wildcards in it.
        Err(cause) => match Pattern::split(source)? {
            Some((folder, pattern)) => {
                access.check(Path::new(folder), source)?;
                if Path::new(folder).is_dir() {
                    walk(folder, Some(&pattern), access, control)
                } else {
                    Ok(Found::default())
                }
            }
            None => Err(Error::io("open", source, &cause)),
        },
    }
}

fn walk(folder: &str, pattern: Option<&Pattern>, access: &Access, control: &Control) -> Result<Found> {
    let folder = format!("{}/", folder.trim_end_matches('/'));
    let relative = |path: &Path| path.strip_prefix(&folder).unwrap_or(path).to_owned();
    let is_wanted = |path: &Path, depth: usize, is_folder: bool| {
        let name = path.file_name().unwrap_or_default();
        depth == 0
            || (!is_hidden(name.as_encoded_bytes(), is_folder)
                && pattern.is_none_or(|pattern| pattern.admits(depth - 1, name.as_ref())))
    };
    let mut tables = Vec::new();
    for root in lake::possible_roots(&folder) {
        let format = MARKER_FOLDERS.iter().find_map(|marker| table_format(&Path::new(root).join(marker), access));
        tables.extend(format.map(|format| Table { root: root.to_owned(), format, is_whole: false }));
    }
    let entries = WalkDir::new(&folder).follow_links(true).into_iter().filter_entry(|entry: &DirEntry| {
        let is_folder = entry.file_type().is_dir();
        if is_folder
            && let Some(root) = entry.path().parent().filter(|_| entry.depth() > 0)
            && let Some(format) = table_format(entry.path(), access)
        {
            let is_whole = pattern.is_none_or(|pattern| entry.depth() > 1 && pattern.matches(&relative(root)));
            let root = format!("{}/", root.to_string_lossy().trim_end_matches('/'));
            tables.push(Table { root, format, is_whole });
        }
        is_wanted(entry.path(), entry.depth(), is_folder)
    });
    let mut files = Vec::new();
    for (visited, entry) in entries.enumerate() {
        control.check()?;
        if visited > MAX_FILES {
            return Err(too_many_files(&folder));
        }
        let entry = match entry {
            Err(cause) if cause.path().is_some_and(|path| !is_wanted(path, cause.depth(), true)) => continue,
            entry => entry.map_err(|cause| walk_error(&cause, &folder, access))?,
        };
        let is_match =
            !entry.file_type().is_dir() && pattern.is_none_or(|pattern| pattern.matches(&relative(entry.path())));
        if entry.path_is_symlink() && (is_match || entry.file_type().is_dir()) {
            access.check(entry.path(), &entry.path().to_string_lossy())?;
        }
        if is_match {
            let metadata = entry.metadata().map_err(|cause| walk_error(&cause, &folder, access))?;
            files.push(describe(entry.path(), folder.len(), &metadata)?);
        }
    }
    Ok(Found { files, tables, warnings: Vec::new() })
}

/// The format of the table in whose root `folder` lies, if that folder gives one away.
fn table_format(folder: &Path, access: &Access) -> Option<TableFormat> {
    let is_visible = || folder.is_dir() && access.check(folder, "").is_ok();
    let names = || {
        let entries = is_visible().then(|| folder.read_dir().ok()).flatten();
        entries.into_iter().flatten().filter_map(|entry| entry.ok()?.file_name().into_string().ok())
    };
    TableFormat::recognize(folder.file_name()?.to_str()?, names).filter(|_| is_visible())
}

fn walk_error(cause: &walkdir::Error, folder: &str, access: &Access) -> Error {
    let path = cause.path().unwrap_or(Path::new(folder));
    let shown = path.to_string_lossy();
    access.check(path, &shown).err().unwrap_or_else(|| match cause.io_error() {
        Some(cause) => Error::io("open", shown, cause),
        None => Error::new(Code::Io, format!("link \"{shown}\" leads back to a folder above it"))
            .with_hint("Remove the link, or give it a name that starts with \"_\" so that it is skipped."),
    })
}

fn describe(path: &Path, below: usize, metadata: &Metadata) -> Result<SourceFile> {
    let shown = path.to_string_lossy();
    ensure_regular(metadata, &shown)?;
    Ok(SourceFile {
        path: shown.into_owned(),
        below,
        size: metadata.len(),
        modified: modified(metadata),
        exact_path: path.to_str().is_none().then(|| path.to_owned()),
        ..SourceFile::default()
    })
}

fn modified(metadata: &Metadata) -> i128 {
    i128::from(metadata.mtime()) * 1_000_000_000 + i128::from(metadata.mtime_nsec())
}

fn ensure_regular(metadata: &Metadata, shown: &str) -> Result<()> {
    if metadata.is_file() {
        return Ok(());
    }
    Err(Error::invalid(format!("\"{shown}\" is not a regular file"))
        .with_hint("Pipes, sockets and devices cannot be read."))
}

struct LocalFile {
    file: File,
    opened: Metadata,
    shown: String,
}

impl LocalFile {
    /// The path may have been replaced since it was listed, so what was really opened is checked again.
    fn open(listed: &SourceFile, access: &Access) -> Result<Self> {
        let shown = listed.path.clone();
        let path = listed.exact_path.as_deref().unwrap_or(Path::new(&listed.path));
        let failed = |cause| Error::io("open file", &shown, &cause);
        // Without O_NONBLOCK, opening a pipe waits for a writer.
        let file = OpenOptions::new().read(true).custom_flags(libc::O_NONBLOCK).open(path).map_err(failed)?;
        if access.is_restricted() {
            let opened = std::fs::read_link(format!("/proc/self/fd/{}", file.as_raw_fd()));
            access.check(opened.as_deref().unwrap_or(path), &shown)?;
        }
        let metadata = file.metadata().map_err(failed)?;
        ensure_regular(&metadata, &shown)?;
        // A file is opened more than once, and each time has to be in the state that was listed.
        if (metadata.len(), modified(&metadata)) != (listed.size, listed.modified) {
            return Err(changed("file", &shown));
        }
        Ok(Self { file, opened: metadata, shown })
    }

    /// A writer can put the old time back, but not the time of the inode's change. That also moves when the file is
    /// removed or another is renamed over it, which leaves what is open intact.
    fn is_unchanged(&self, now: &Metadata) -> bool {
        let then = &self.opened;
        (now.len(), modified(now)) == (then.len(), modified(then))
            && ((now.ctime(), now.ctime_nsec()) == (then.ctime(), then.ctime_nsec()) || now.nlink() != then.nlink())
    }
}

impl ReadAt for LocalFile {
    fn size(&self) -> u64 {
        self.opened.len()
    }

    // Not a memory map: a file truncated under one kills the process.
    fn read_at(&self, offset: u64, into: &mut [u8]) -> Result<()> {
        let failed = |cause| Error::io("read file", &self.shown, &cause);
        let read = self.file.read_exact_at(into, offset);
        // A write moves the times before it changes a byte, so looking after the read is enough.
        if !self.is_unchanged(&self.file.metadata().map_err(failed)?) {
            return Err(changed("file", &self.shown));
        }
        read.map_err(failed)
    }
}
