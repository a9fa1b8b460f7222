//! ORC. The `orc-rust` crate expands and decodes the streams of a stripe, one column at a time.

mod arrays;
mod schema;
mod statistics;
mod storage;
mod timestamps;
mod view;

use std::collections::btree_map::{BTreeMap, Entry};
use std::ops::Range;
use std::sync::Arc;

use arrow_array::ArrayRef;
use orc_rust::proto::{Footer, StripeInformation};
use schema_profile_core::error::{Code, Error};
use schema_profile_core::fault::{Fault, Outcome, malformed};
use schema_profile_core::stats::Layout;

use super::tree::{self, Node};
use super::{Format, Header, Parts, Sink};
use crate::batch::MAX_BATCH_ROWS;
use crate::measure::Job;
use storage::Storage;
use timestamps::Zone;
use view::Stripe;

/// About what the arrays of one batch are to take.
const BATCH_BYTES: usize = 4 << 20;
/// Only a batch tells how large the rows are, so the first is small.
const FIRST_BATCH_ROWS: usize = 8;
/// Into how many parts measuring cuts a stripe's columns.
const COLUMN_GROUPS: usize = 12;

pub(crate) struct Orc;

impl Format for Orc {
    fn read(&self, job: &Job, file: usize, sink: &mut dyn Sink) -> Outcome<()> {
        let file = OrcFile::open(job, file)?;
        let chosen = sink.choose(file.header())?;
        file.footer.stripes.iter().try_for_each(|stripe| file.read_stripe(stripe, &chosen, sink))
    }

    fn split<'a>(&self, job: &'a Job<'a>, file: usize) -> Outcome<Option<Box<dyn Parts + 'a>>> {
        Ok(Some(Box::new(OrcFile::open(job, file)?)))
    }
}

struct OrcFile<'a> {
    job: &'a Job<'a>,
    index: usize,
    storage: Storage<'a>,
    footer: Footer,
    columns: Vec<Node>,
    /// Each column's position among the footer's types.
    roots: Vec<u32>,
    layout: Arc<Layout>,
}

impl<'a> OrcFile<'a> {
    fn open(job: &'a Job<'a>, index: usize) -> Outcome<Self> {
        let (storage, footer) = Storage::open(job, index)?;
        let (columns, roots) = schema::columns(&footer, job)?;
        let layout = tree::layout(&columns, None).into();
        Ok(Self { job, index, storage, footer, columns, roots, layout })
    }

    fn read_stripe(&self, stripe: &StripeInformation, chosen: &[Option<usize>], sink: &mut dyn Sink) -> Outcome<()> {
        let (mut rows_left, mut rows) = (stripe.number_of_rows(), FIRST_BATCH_ROWS);
        if rows_left == 0 {
            return Ok(());
        }
        let explain = |fault, at: usize| Fault::from(self.job.explain(fault, self.index, Some(&self.columns[at].name)));
        let mut stripe = Stripe::open(&self.storage, &self.footer.types, stripe)?;
        let zone = self.zone(&stripe);
        let mut decoders = BTreeMap::new();
        for &at in chosen.iter().flatten() {
            if let Entry::Vacant(place) = decoders.entry(at) {
                place.insert(stripe.decoder(self.roots[at]).map_err(|fault| explain(fault, at))?);
            }
        }
        while rows_left > 0 {
            self.job.control.check()?;
            rows = rows_left.min(sink.rows_left().max(1)).min(rows as u64) as usize;
            let (mut arrays, mut bytes) = (BTreeMap::new(), 1);
            for (&at, decoder) in &mut decoders {
                let decoded = decoder.next_batch(rows, None).map_err(malformed);
                let array = decoded.and_then(|array| arrays::convert(&array, &self.columns[at], &zone));
                let array = array.map_err(|fault| explain(fault, at))?;
                bytes += array.get_buffer_memory_size();
                arrays.insert(at, array);
            }
            sink.take(tree::batch(&self.columns, chosen, rows, |at| Ok(arrays[&at].clone()))?)?;
            rows_left -= rows as u64;
            rows = (rows * BATCH_BYTES / bytes).clamp(1, MAX_BATCH_ROWS.min(4 * rows));
        }
        Ok(())
    }

    fn zone(&self, stripe: &Stripe) -> Zone {
        Zone::new(stripe.footer.writer_timezone.clone(), schema::is_from_java(&self.footer))
    }

    fn groups(&self) -> usize {
        self.columns.len().clamp(1, COLUMN_GROUPS)
    }

    fn unnamed_warning(&self) -> Option<Error> {
        let is_numbered = |(at, column): (usize, &Node)| column.name == format!("_col{at}");
        let is_unnamed = !self.columns.is_empty() && self.columns.iter().enumerate().all(is_numbered);
        (is_unnamed && !self.job.wants_field_ids).then(|| {
            let path = &self.job.listing.files[self.index].path;
            Error::new(Code::Unsupported, format!("file \"{path}\" does not name its columns"))
                .with_detail("Older Hive writes _col0, _col1 and so on, and keeps the names in its metastore.")
                .with_hint("Check that all files have their columns in the same order.")
        })
    }
}

impl Parts for OrcFile<'_> {
    fn header(&self) -> Header {
        let (layout, warnings) = (self.layout.clone(), Vec::from_iter(self.unnamed_warning()));
        Header { layout, codecs: self.storage.codec_name().into(), warnings, ..Header::default() }
    }

    fn count(&self) -> usize {
        self.footer.stripes.len() * self.groups()
    }

    fn columns(&self, part: usize) -> Range<usize> {
        let start = |group| group * self.columns.len() / self.groups();
        start(part % self.groups())..start(part % self.groups() + 1)
    }

    fn extremes(&self, column: usize) -> Option<(u64, ArrayRef)> {
        let is_in_utc = || {
            let first = self.footer.stripes.first().map(|first| Stripe::open(&self.storage, &self.footer.types, first));
            matches!(first, Some(Ok(first)) if matches!(self.zone(&first), Zone::Fixed(0)))
        };
        statistics::extremes(&self.footer, self.roots[column], &self.layout.columns[column].logical, is_in_utc)
    }

    fn read(&self, part: usize, sink: &mut dyn Sink) -> Outcome<()> {
        let chosen = sink.choose(self.header())?;
        self.read_stripe(&self.footer.stripes[part / self.groups()], &chosen, sink)
    }
}
