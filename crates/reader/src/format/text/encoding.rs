//! Which encoding a source is in. Unicode shows itself in each file; any other is chardetng's guess for all of them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, OnceLock};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use schema_profile_core::control::lock;
use schema_profile_core::error::{Code, Error};
use schema_profile_core::source::Decided;

use super::compression::Expanded;
use crate::measure::Job;

/// How much of a file is read at a time: little enough to stay in a core's cache until it is parsed.
pub(super) const PIECE_BYTES: usize = 256 << 10;
/// A guess rests on at most this many different words, from this many pieces.
const SAMPLE_WORDS: usize = 2000;
const SAMPLE_PIECES: usize = 128;
/// With this many, a file speaks for itself.
const PLAIN_WORDS: usize = 40;
const MAX_WORD_BYTES: usize = 1024;
/// The detector hears this word of Windows-1252 first. Else it takes a lone `£5` or `Liège` for Polish or Czech.
const HEAD_START: &[u8] = b"Fr\xE8re";

/// What a job has learnt of its files' encodings.
#[derive(Default)]
pub(crate) struct Encodings {
    /// For the files that are not in Unicode, with the file that first showed it.
    legacy: OnceLock<(&'static Encoding, Option<String>)>,
    /// Of each file that is not all ASCII.
    files: Mutex<BTreeMap<usize, &'static Encoding>>,
}

impl Encodings {
    /// For a file without a mark, of which `piece` is the first that is not ASCII.
    pub(super) fn choose(&self, job: &Job, file: usize, piece: &[u8]) -> &'static Encoding {
        let piece = Some(whole_words(piece)).filter(|words| !words.is_ascii()).unwrap_or(piece);
        if is_utf8(piece) {
            return UTF_8;
        }
        let (shared, _) = self.legacy.get_or_init(|| stored(job).unwrap_or_else(|| sample(job, file)));
        let mut words = Words::default();
        words.add(piece);
        let is_plain = words.0.len() >= PLAIN_WORDS && (job.listing.files.len() > 1 || stored(job).is_some());
        let differs = |own: &&'static Encoding| words.0.iter().any(|word| own.decode(word).0 != shared.decode(word).0);
        is_plain.then(|| words.guess()).filter(differs).unwrap_or(shared)
    }

    pub(super) fn note(&self, file: usize, encoding: &'static Encoding) {
        lock(&self.files).insert(file, encoding);
    }

    /// For the cache.
    pub fn name_of(&self, file: usize) -> Option<String> {
        lock(&self.files).get(&file).map(|encoding| encoding.name().to_owned())
    }

    /// Takes what the cache says of a file. False if it has to be read again, since the guess is to be made anew.
    pub fn seed(&self, job: &Job, file: usize, name: Option<&str>) -> bool {
        let Some(encoding) = name.and_then(|name| Encoding::for_label(name.as_bytes())) else { return true };
        let holds = is_unicode(encoding) || job.options.text.encoding.is_some() || stored(job).is_some();
        if holds {
            self.note(file, encoding);
        }
        holds
    }

    /// The source's encoding, and a warning if a file is in another.
    pub fn decide(&self, job: &Job) -> (Option<Decided<String>>, Option<Error>) {
        let decided = |(encoding, file): (&'static Encoding, _)| Decided { value: encoding.name().to_owned(), file };
        if let Some(given) = job.options.text.encoding {
            return (Some(decided((given, None))), None);
        }
        let (files, path) = (lock(&self.files), |file: &usize| &job.listing.files[*file].path);
        let first = files.iter().next().map(|(file, encoding)| (*encoding, Some(path(file).clone())));
        let has_legacy = files.values().any(|encoding| !is_unicode(encoding));
        let own = self.legacy.get().cloned().or_else(|| stored(job)).filter(|_| has_legacy).or(first).map(decided);
        let usual = job.options.text.earlier.encoding.as_ref().or(own.as_ref());
        let warning = usual.and_then(|Decided { value, file: shown_by }| {
            let (file, other) = files.iter().find(|(_, encoding)| encoding.name() != value)?;
            let usual = shown_by.as_ref().map_or("the profile's source".to_owned(), |path| format!("file \"{path}\""));
            let message = format!("file \"{}\" is in encoding {}, and {usual} in {value}", path(file), other.name());
            let hint = "Each is read in its own. If they are in one encoding, name it in option \"encoding\".";
            Some(Error::new(Code::BadFile, message).with_hint(hint))
        });
        (own, warning)
    }

    /// Whether an encoding was guessed now, rather than given, stored or plain to see.
    pub fn is_guessed(&self, job: &Job) -> bool {
        self.legacy.get().is_some() && stored(job).is_none()
    }
}

fn is_unicode(encoding: &'static Encoding) -> bool {
    [UTF_8, UTF_16LE, UTF_16BE].contains(&encoding)
}

fn stored(job: &Job) -> Option<(&'static Encoding, Option<String>)> {
    let Decided { value, file } = job.options.text.earlier.encoding.as_ref()?;
    Some((Encoding::for_label(value.as_bytes()).filter(|encoding| !is_unicode(encoding))?, file.clone()))
}

/// Guesses from the files in their order, so that it does not matter which of them is `asking`. One that cannot be
/// read gives its error when its turn comes.
fn sample(job: &Job, asking: usize) -> (&'static Encoding, Option<String>) {
    let files = if job.options.limit.is_some() { asking + 1 } else { job.listing.files.len() };
    let (mut words, mut first, mut pieces) = (Words::default(), None, 0);
    'files: for file in 0..files {
        let Ok(mut bytes) = Expanded::open(job, file) else { continue };
        let (mut held, mut is_legacy) = (Vec::new(), false);
        for number in 0.. {
            if pieces >= SAMPLE_PIECES || words.0.len() >= SAMPLE_WORDS || job.control.check().is_err() {
                break 'files;
            }
            let is_last = bytes.append_to(&mut held, PIECE_BYTES).is_err() || held.len() < PIECE_BYTES;
            let piece = whole_words(&held);
            let is_marked = number == 0 && (Encoding::for_bom(piece).is_some() || unmarked_utf16(piece).is_some());
            if is_marked || !piece.is_ascii() {
                if !is_legacy && (is_marked || is_utf8(piece)) {
                    break;
                }
                (is_legacy, first) = (true, first.or(Some(file)));
                words.add(piece);
            }
            pieces += usize::from(first.is_some());
            if is_last {
                break;
            }
            held.drain(..piece.len());
        }
    }
    (words.guess(), Some(job.listing.files[first.unwrap_or(asking)].path.clone()))
}

/// No encoding has such a byte as the second half of a character.
fn ends_word(byte: &u8) -> bool {
    *byte < b'@'
}

/// Half a character at the end of a full piece would rule out its encoding.
fn whole_words(piece: &[u8]) -> &[u8] {
    let end = piece.iter().rposition(ends_word).filter(|_| piece.len() >= PIECE_BYTES);
    end.map_or(piece, |end| &piece[..=end])
}

/// The different words that are not ASCII. A set, so that neither the order of rows nor a repeated value sways a guess.
#[derive(Default)]
struct Words(BTreeSet<Vec<u8>>);

impl Words {
    fn add(&mut self, piece: &[u8]) {
        for word in piece.split(ends_word).filter(|word| !word.is_ascii() && word.len() <= MAX_WORD_BYTES) {
            if self.0.len() < SAMPLE_WORDS && !self.0.contains(word) {
                self.0.insert(word.to_vec());
            }
        }
    }

    fn guess(&self) -> &'static Encoding {
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        // No Western word is so thick with accents.
        let is_sparse = |bytes: &[u8]| bytes.iter().filter(|byte| !byte.is_ascii()).count() < 4;
        let may_be_western = self.0.iter().all(|word| word.windows(word.len().min(6)).all(is_sparse));
        for word in may_be_western.then_some(HEAD_START).into_iter().chain(self.0.iter().map(Vec::as_slice)) {
            detector.feed(word, false);
            detector.feed(b" ", false);
        }
        detector.guess(None, Utf8Detection::Deny)
    }
}

/// Most of it, so that a stray byte in UTF-8 is an error at its line and does not garble the rest.
fn is_utf8(piece: &[u8]) -> bool {
    let valid = Encoding::utf8_valid_up_to(piece);
    if valid + 4 > piece.len() && !piece[..valid].is_ascii() {
        return true;
    }
    let runs = piece.split(u8::is_ascii).filter(|run| !run.is_empty());
    runs.map(|run| if str::from_utf8(run).is_ok() { 1 } else { -1 }).sum::<isize>() >= 0
}

/// Where the first bytes are that spell UTF-8 between two of ASCII.
pub(super) fn first_utf8(piece: &[u8]) -> Option<usize> {
    let mut start = 0;
    loop {
        start += Encoding::ascii_valid_up_to(&piece[start..]);
        let length = piece[start..].iter().position(u8::is_ascii)?;
        if start > 0 && str::from_utf8(&piece[start..start + length]).is_ok() {
            return Some(start);
        }
        start += length;
    }
}

/// The detector knows no UTF-16. Every other byte of its delimiters, digits and Latin letters is zero.
pub(super) fn unmarked_utf16(start: &[u8]) -> Option<&'static Encoding> {
    let start = &start[..start.len().min(200) & !1];
    let is_mostly_zero =
        |offset: usize| start.iter().skip(offset).step_by(2).filter(|byte| **byte == 0).count() * 4 > start.len();
    match (is_mostly_zero(0), is_mostly_zero(1)) {
        (false, true) => Some(UTF_16LE),
        (true, false) => Some(UTF_16BE),
        _ => None,
    }
}
