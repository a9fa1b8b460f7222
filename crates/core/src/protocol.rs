//! What the extension and its worker say to each other. Each side greets with its release, and then sends frames: two
//! lengths, a value in JSON, and raw bytes. The extension sends one `Call`, and the worker replies until it is done.

mod failure;
pub(crate) mod fields;
mod status;

use std::collections::HashMap;
use std::io::{self, BufRead, ErrorKind, Read, Write};
use std::sync::Arc;

pub use failure::lost;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
pub use status::{Status, StatusLog};

use crate::error::{Error, Warned};
use crate::source::{Batch, DataSet, FileRequest, Reject, RowRequest};
use crate::stats::{CachedFile, CachedFiles, FileRecord, FileStats, Layout, Measurement, SharedDetails};

/// The first line in both directions. Its form is the same in every release.
pub const GREETING: &str = concat!("schema-profile ", env!("CARGO_PKG_VERSION"), "\n");

#[derive(Debug, Serialize, Deserialize)]
pub enum Call {
    Discover(FileRequest),
    Digest(FileRequest),
    DigestFiles(FileRequest),
    Measure(FileRequest),
    Rows(RowRequest),
}

impl Call {
    pub fn files(&self) -> &FileRequest {
        let (Self::Discover(files)
        | Self::Digest(files)
        | Self::DigestFiles(files)
        | Self::Measure(files)
        | Self::Rows(RowRequest { files, .. })) = self;
        files
    }
}

/// Every reply but a batch is the last.
#[derive(Debug, Serialize, Deserialize)]
#[expect(clippy::large_enum_variant, reason = "a call has one measurement, and few replies exist at a time")]
pub enum Reply {
    Discovered(Vec<DataSet>),
    Digest(i64),
    FileDigests(Vec<String>),
    Measured(Warned<Measurement>),
    Batch(Batch),
    EndOfRows(Warned<Vec<Reject>>),
    Failed(Error),
}

/// Each gives the answer to its call, and `None` for any other reply.
impl Reply {
    pub fn discovered(self) -> Option<Vec<DataSet>> {
        if let Self::Discovered(found) = self { Some(found) } else { None }
    }

    pub fn digest(self) -> Option<i64> {
        if let Self::Digest(digest) = self { Some(digest) } else { None }
    }

    pub fn file_digests(self) -> Option<Vec<String>> {
        if let Self::FileDigests(digests) = self { Some(digests) } else { None }
    }

    pub fn measured(self) -> Option<Warned<Measurement>> {
        if let Self::Measured(measured) = self { Some(measured) } else { None }
    }
}

/// A layout travels once, however many files have it.
#[derive(Serialize, Deserialize)]
enum SharedLayout {
    New(Arc<Layout>),
    Earlier(usize),
}

/// It holds each layout, so that no other can come to lie at the same address.
#[derive(Default)]
struct SentLayouts(HashMap<*const Layout, (usize, Arc<Layout>)>);

impl SentLayouts {
    fn share(&mut self, layout: &Arc<Layout>) -> SharedLayout {
        let count = self.0.len();
        let (index, _) = self.0.entry(Arc::as_ptr(layout)).or_insert_with(|| (count, layout.clone()));
        if *index < count { SharedLayout::Earlier(*index) } else { SharedLayout::New(layout.clone()) }
    }
}

/// A measurement's files go before it, a frame each, so that the worker never holds all their records.
#[derive(Serialize, Deserialize)]
enum Frame<F, R> {
    File(F, SharedLayout),
    Reply(R),
}

#[derive(Default)]
pub struct FileSender(SentLayouts);

impl FileSender {
    pub fn send(&mut self, to: &mut dyn Write, record: &FileRecord) -> io::Result<()> {
        write_frame(to, &Frame::<_, ()>::File(record, self.0.share(&record.layout)), &[])
    }
}

impl SharedLayout {
    fn resolve(self, received: &mut Vec<Arc<Layout>>) -> io::Result<Arc<Layout>> {
        match self {
            Self::New(layout) => Ok(received.push_mut(layout).clone()),
            Self::Earlier(index) => received.get(index).cloned().ok_or_else(|| ErrorKind::InvalidData.into()),
        }
    }
}

/// The other side's first line, to compare with `GREETING`.
pub fn read_greeting(from: &mut dyn BufRead) -> io::Result<String> {
    let mut line = Vec::new();
    from.take(100).read_until(b'\n', &mut line)?;
    Ok(String::from_utf8_lossy(&line).into_owned())
}

pub fn write_call(to: &mut dyn Write, call: &Call, cached: &CachedFiles) -> io::Result<()> {
    write_frame(to, &(call, cached.len()), &[])?;
    let mut layouts = SentLayouts::default();
    for (key, CachedFile { layout, rows, stats }) in cached {
        write_frame(to, &(key, layouts.share(layout), rows, stats), &[])?;
    }
    to.flush()
}

pub fn read_call(from: &mut dyn Read) -> io::Result<(Call, CachedFiles)> {
    let ((call, files), _): ((Call, usize), _) = read_frame(from)?;
    let (mut cached, mut layouts, mut details) = (CachedFiles::new(), Vec::new(), SharedDetails::default());
    for _ in 0..files {
        let ((key, layout, rows, stats), _): ((i64, SharedLayout, u64, FileStats), _) = read_frame(from)?;
        cached.insert(key, CachedFile { layout: layout.resolve(&mut layouts)?, rows, stats: details.share(stats) });
    }
    Ok((call, cached))
}

pub fn write_reply(to: &mut dyn Write, reply: &Reply) -> io::Result<()> {
    let bytes = if let Reply::Batch(batch) = reply { &batch.bytes[..] } else { &[] };
    write_frame(to, &Frame::<(), _>::Reply(reply), bytes)
}

/// A measurement is given the files that went before it.
pub fn read_reply(from: &mut dyn Read) -> io::Result<Reply> {
    let (mut files, mut layouts, mut details) = (Vec::new(), Vec::new(), SharedDetails::default());
    loop {
        match read_frame::<Frame<FileRecord, Reply>>(from)? {
            (Frame::File(record, layout), _) => files.push(FileRecord {
                layout: layout.resolve(&mut layouts)?,
                stats: details.share(record.stats),
                ..record
            }),
            (Frame::Reply(mut reply), bytes) => {
                match &mut reply {
                    Reply::Batch(batch) => batch.bytes = bytes,
                    Reply::Measured(measured) => measured.value.files = files,
                    _ => {}
                }
                return Ok(reply);
            }
        }
    }
}

fn write_frame(to: &mut dyn Write, value: &impl Serialize, bytes: &[u8]) -> io::Result<()> {
    let json = serde_json::to_vec(value)?;
    let lengths = [json.len(), bytes.len()].map(|length| (length as u64).to_le_bytes());
    [lengths.as_flattened(), &json, bytes].into_iter().try_for_each(|part| to.write_all(part))
}

fn read_frame<T: DeserializeOwned>(from: &mut dyn Read) -> io::Result<(T, Vec<u8>)> {
    let mut lengths = [[0; 8]; 2];
    from.read_exact(lengths.as_flattened_mut())?;
    let [json, bytes] = lengths.map(u64::from_le_bytes);
    let value = serde_json::from_slice(&read_bytes(from, json)?);
    Ok((value.map_err(|cause| io::Error::new(ErrorKind::InvalidData, cause))?, read_bytes(from, bytes)?))
}

/// Memory grows with the bytes that come, not with the length that is claimed, and a lack of it is an error.
fn read_bytes(from: &mut dyn Read, length: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    while (bytes.len() as u64) < length {
        let step = (length - bytes.len() as u64).min(bytes.len().max(1 << 20) as u64);
        bytes.try_reserve_exact(step as usize)?;
        if from.take(step).read_to_end(&mut bytes)? < step as usize {
            return Err(ErrorKind::UnexpectedEof.into());
        }
    }
    Ok(bytes)
}
