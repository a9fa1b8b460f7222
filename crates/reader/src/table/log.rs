//! The files of a table's log, read through the stores and the formats' own readers.

use std::sync::Arc;

use schema_profile_core::control::Control;
use schema_profile_core::error::{Code, Error, Result};
use schema_profile_core::fault::{Fault, Outcome, ensure};
use schema_profile_core::source::{FileFormat, Host, MeasureOptions, SourceFile};
use schema_profile_core::stats::Layout;
use serde::de::DeserializeOwned;

use super::Listing;
use crate::batch::{Batch, Values};
use crate::format::tree::json_fault;
use crate::format::{Header, Sink};
use crate::measure::Job;
use crate::runtime::memory::zeroed;
use crate::runtime::pool::guarded;
use crate::store::Folder;

type Take<'a> = &'a mut dyn FnMut(&Layout, &[Option<usize>], Batch) -> Outcome<()>;

#[derive(Clone, Copy)]
pub(crate) struct Log<'a> {
    pub listing: &'a Listing,
    pub host: &'a Host,
    pub control: &'a Control,
}

impl Log<'_> {
    pub fn folder(self, path: &str) -> Result<Folder> {
        let mut folder = self.listing.stores.of(path)?.folder(path, self.control)?;
        folder.faults.pop().map_or(Ok(folder), |(_, error)| Err(error))
    }

    pub fn file(self, path: &str, size: Option<u64>) -> Result<SourceFile> {
        self.control.check()?;
        self.listing.stores.of(path)?.file(path, size).map_err(|error| match error.code {
            Code::MissingFile => error.with_detail("The table's log needs it.").with_hint(
                "Restore the file. If a vacuum or an expiry removed it, this state of the table can no longer be read.",
            ),
            _ => error,
        })
    }

    /// The most of one file that is held at once.
    pub fn max_bytes(self) -> usize {
        self.host.memory_limit / 4
    }

    pub fn bytes(self, file: &SourceFile, offset: u64, length: u64) -> Result<Vec<u8>> {
        self.control.turn_to(Some(&file.path));
        let read = || {
            ensure(offset.checked_add(length).is_some_and(|end| end <= file.size), "it is shorter than the log says")?;
            if length > self.max_bytes() as u64 {
                return Err(Fault::NoRoom((length as usize).saturating_mul(4)));
            }
            let mut bytes = zeroed(length as usize)?;
            self.listing.open(file)?.read_at(offset, &mut bytes)?;
            Ok(bytes)
        };
        read().map_err(|fault| self.explain(fault, &file.path))
    }

    pub fn whole(self, file: &SourceFile) -> Result<Vec<u8>> {
        self.bytes(file, 0, file.size)
    }

    pub fn parse<T: DeserializeOwned>(self, json: &[u8], path: &str) -> Result<T> {
        serde_json::from_slice(json).map_err(|cause| self.explain(json_fault(cause), path))
    }

    /// Gives `take` the batches of the columns that `choose` picks, with the file's layout and what was picked.
    pub fn read(
        self,
        file: SourceFile,
        format: FileFormat,
        choose: &dyn Fn(&Layout) -> Outcome<Vec<Option<usize>>>,
        take: Take,
    ) -> Result<()> {
        let (listing, options) = (self.listing.beside(vec![file], format), MeasureOptions::default());
        let job = Job { wants_field_ids: true, ..Job::of(format, &listing, &options, self.host, self.control) };
        guarded(&job, 0, || job.read(0, &mut Callbacks { choose, take, layout: Arc::default(), chosen: Vec::new() }))
    }

    /// Calls `visit` for each row, with the values of the columns that are `named`.
    pub fn read_rows(
        self,
        file: SourceFile,
        format: FileFormat,
        named: &[&str],
        visit: &mut dyn FnMut(&[Values], usize) -> Outcome<()>,
    ) -> Result<()> {
        let choose = |layout: &Layout| {
            Ok(named.iter().map(|name| layout.columns.iter().position(|column| column.name == *name)).collect())
        };
        self.read(file, format, &choose, &mut |layout, chosen, batch| {
            let values = chosen.iter().enumerate().map(|(index, position)| {
                let Some(own) = position.map(|at| &layout.columns[at].logical) else { return Ok(Default::default()) };
                batch.values(index, own, own)
            });
            let values = values.collect::<Outcome<Vec<_>>>()?;
            (0..batch.records.num_rows()).try_for_each(|row| visit(&values, row))
        })
    }

    pub fn explain(self, fault: Fault, path: &str) -> Error {
        let error = fault.about(&format!("file \"{path}\""), self.host.memory_limit);
        match error.code {
            Code::BadFile => error.with_hint("The table's log needs the file. Restore it from a sound copy."),
            _ => error,
        }
    }
}

struct Callbacks<'a> {
    choose: &'a dyn Fn(&Layout) -> Outcome<Vec<Option<usize>>>,
    take: Take<'a>,
    layout: Arc<Layout>,
    chosen: Vec<Option<usize>>,
}

impl Sink for Callbacks<'_> {
    fn choose(&mut self, header: Header) -> Outcome<Vec<Option<usize>>> {
        (self.chosen, self.layout) = ((self.choose)(&header.layout)?, header.layout);
        Ok(self.chosen.clone())
    }

    fn take(&mut self, batch: Batch) -> Outcome<()> {
        (self.take)(&self.layout, &self.chosen, batch)
    }
}

/// A path or URL of a log, as the stores know it. Writers spell the `file` scheme with one to three slashes.
pub(super) fn without_file_scheme(path: &str) -> &str {
    ["file://localhost", "file://", "file:"].iter().find_map(|scheme| path.strip_prefix(scheme)).unwrap_or(path)
}

/// Adds to an error which file has led to it, unless a nearer one is told already.
pub(super) fn told_by(file: &str) -> impl Fn(Error) -> Error {
    move |error| {
        const LEAD: &str = "This follows from file";
        let earlier = error.detail.as_ref().map(|detail| format!("{detail} ")).unwrap_or_default();
        let is_told = error.message.contains(file) || earlier.contains(LEAD);
        if is_told { error } else { error.with_detail(format!("{earlier}{LEAD} \"{file}\".")) }
    }
}

pub(super) fn unsupported(root: &str, feature: &str) -> Error {
    Error::new(Code::Unsupported, format!("cannot read table \"{root}\": it uses {feature}"))
        .with_hint("Export the table's rows with an engine that reads it.")
}

pub(super) fn damaged(root: &str, reason: &str) -> Error {
    Error::new(Code::BadFile, format!("could not read table \"{root}\": {reason}"))
        .with_hint("The table is damaged or incomplete. Restore it from a sound copy.")
}
