//! Opens a workbook. calamine checks no size and stops short of the checksums, so the archive is first unpacked once
//! without being kept.

use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::sync::Arc;

use calamine::{Reader, XlsxError};
use schema_profile_core::error::{Code, Error};
use schema_profile_core::fault::{Fault, Outcome, ensure};
use zip::ZipArchive;

use crate::format::text::Input;
use crate::runtime::memory::Memory;
use crate::store::Stream;

pub(super) type Workbook<'a> = calamine::Xlsx<Bytes<'a>>;

/// A workbook may unpack to this many times its size, and `SPARE_BYTES` more. Sheets usually shrink 5 to 20 times.
const MAX_RATIO: u64 = 200;
const SPARE_BYTES: u64 = 100 << 20;
const MAX_PARTS: usize = 100_000;
/// The parts that calamine keeps, by their endings, with about how many bytes each tag adds to their text.
const KEPT: [(&str, usize); 4] = [("sharedstrings.xml", 8), ("styles.xml", 256), ("workbook.xml", 64), (".rels", 64)];
const SAVE: &str = "Save it as an Excel workbook (.xlsx) or as CSV.";

/// Keeps its buffer over a seek, since filling it again may be a request.
pub(super) struct Bytes<'a>(BufReader<Stream<'a>>);

impl Read for Bytes<'_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        self.0.read(into)
    }
}

impl Seek for Bytes<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let step = match to {
            SeekFrom::Start(offset) => offset.wrapping_sub(self.0.stream_position()?) as i64,
            SeekFrom::Current(step) => step,
            SeekFrom::End(_) => return self.0.seek(to),
        };
        self.0.seek_relative(step)?;
        self.0.stream_position()
    }
}

pub(super) fn open<'a>(input: &Input<'a>, memory: &Memory) -> Outcome<Workbook<'a>> {
    let (mut bytes, mut start) = (Bytes(input.job.stream(input.file)?), Vec::new());
    bytes.by_ref().take(4).read_to_end(&mut start).and_then(|_| bytes.rewind()).map_err(fault)?;
    match start[..] {
        [] => return Err(Fault::Cut),
        [b'P', b'K', ..] => {}
        [0xD0, 0xCF, 0x11, 0xE0] => {
            return Err(Fault::Reported(match Workbook::new(bytes) {
                Err(XlsxError::Password) => unsupported(input, "it is encrypted", "Save it without a password."),
                _ => unsupported(input, "it is in Excel's old format (.xls), or another Office document", SAVE),
            }));
        }
        _ => Err(input.refusal("it is not an Excel workbook", "Use the format \"auto\", whatever the file's ending."))?,
    }
    let mut archive = ZipArchive::new(bytes).map_err(fault)?;
    let has = |ending: &[u8]| archive.file_names_raw().any(|name| name.ends_with(ending));
    if has(b"/workbook.bin") {
        Err(unsupported(input, "it is a binary workbook (.xlsb)", SAVE))?;
    } else if has(b"mimetype") && has(b"content.xml") {
        Err(unsupported(input, "it is an OpenDocument file", SAVE))?;
    }
    let no_workbook =
        || input.refusal("it is a ZIP archive, but no Excel workbook", "Unpack it, and read the files in it.");
    if !has(b"_rels/.rels") {
        Err(no_workbook())?;
    }
    check(input, &mut archive, memory)?;
    let workbook = Workbook::new(archive.into_inner()).map_err(fault)?;
    if workbook.sheets_metadata().is_empty() { Err(no_workbook().into()) } else { Ok(workbook) }
}

fn check(input: &Input, archive: &mut ZipArchive<Bytes>, memory: &Memory) -> Outcome<()> {
    if archive.len() > MAX_PARTS {
        return Err(Fault::PastLimit("parts", MAX_PARTS));
    }
    let most = input.job.listing.files[input.file].size.saturating_mul(MAX_RATIO).saturating_add(SPARE_BYTES);
    let (mut unpacked, mut kept, mut buffer) = (0_u64, 0, vec![0; 64 << 10]);
    for index in 0..archive.len() {
        let (name, size, is_encrypted) = {
            let part = archive.by_index_raw(index).map_err(fault)?;
            (String::from_utf8_lossy(part.name_raw()).to_lowercase(), part.size(), part.encrypted())
        };
        if is_encrypted {
            Err(unsupported(input, "it is encrypted", "Save it without a password."))?;
        } else if name.contains("/media/") && !name.ends_with(".xml") {
            continue;
        }
        unpacked = unpacked.saturating_add(size);
        if unpacked > most {
            let message = format!("file \"{}\" unpacks to more than {MAX_RATIO} times its size", input.path());
            Err(Error::new(Code::Limit, message).with_hint("This limit is fixed. Save the sheet as CSV."))?;
        }
        let tag_bytes = KEPT.iter().find(|(ending, _)| name.ends_with(ending)).map(|(_, bytes)| *bytes);
        let (mut part, mut left, mut untagged) = (archive.by_index(index).map_err(fault)?, size, 0);
        while let length @ 1.. = part.read(&mut buffer).map_err(fault)? {
            input.job.control.check()?;
            ensure(length as u64 <= left, "a part is longer than it says")?;
            left -= length as u64;
            // The parser holds all that stands between two tags.
            untagged = memchr::memrchr(b'<', &buffer[..length]).map_or(untagged + length, |at| length - at);
            if untagged > input.max_record_bytes {
                Err(too_long(input, "a cell"))?;
            }
            kept += tag_bytes.map_or(0, |bytes| length + bytes * memchr::memchr_iter(b'<', &buffer[..length]).count());
            if kept > input.job.host.memory_limit {
                let message =
                    format!("the texts and styles of file \"{}\" exceed schema_profile.memory_limit", input.path());
                Err(Error::new(Code::Limit, message).with_hint("Raise the setting, or save the sheet as CSV."))?;
            }
        }
    }
    memory.charge(kept)
}

pub(super) fn too_long(input: &Input, what: &str) -> Error {
    let message = format!("{what} of file \"{}\" is longer than {} bytes", input.path(), input.max_record_bytes);
    Error::new(Code::Limit, message).with_hint("Raise schema_profile.memory_limit, or use fewer threads.")
}

fn unsupported(input: &Input, reason: &str, hint: &str) -> Error {
    Error::new(Code::Unsupported, format!("cannot read file \"{}\": {reason}", input.path())).with_hint(hint)
}

/// A cancel or a failure of the store comes back wrapped in the crates' errors.
pub(super) fn fault(failure: impl std::error::Error + 'static) -> Fault {
    let mut causes = std::iter::successors(Some(&failure as &dyn std::error::Error), |cause| cause.source());
    let own = causes.find_map(|cause| {
        let io = cause.downcast_ref::<io::Error>().or(cause.downcast_ref::<Arc<io::Error>>().map(Arc::as_ref))?;
        io.get_ref()?.downcast_ref::<Error>()
    });
    own.map_or_else(|| Fault::Malformed(failure.to_string()), |own| own.clone().into())
}
