//! What travels between the extension and its worker arrives whole, and no larger than it must be.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::sync::Arc;

use schema_profile_core::error::Warned;
use schema_profile_core::model::LogicalType;
use schema_profile_core::protocol::{Call, FileSender, Reply, read_call, read_reply, write_call, write_reply};
use schema_profile_core::source::{FileFormat, FileRequest, Host, SourceFile};
use schema_profile_core::stats::{FileRecord, FileStats, Layout, LayoutColumn, Measurement};

/// A hundred files that take turns at two layouts.
fn records() -> Vec<FileRecord> {
    let layouts = ["first_name", "second_name"].map(|name| {
        Arc::new(Layout { columns: vec![LayoutColumn::optional(name.into(), LogicalType::Text)], ..Layout::default() })
    });
    let (path, exact_path) = ("/\u{fffd}".to_owned(), Some(OsStr::from_bytes(b"/\xff").into()));
    let file = SourceFile { path, below: 1, size: 1, modified: i128::MIN, exact_path, ..SourceFile::default() };
    let record = |number: usize| FileRecord {
        file: file.clone(),
        rows: u64::MAX,
        layout: layouts[number % 2].clone(),
        stats: FileStats::default(),
        cache_key: number as i64,
        is_settled: true,
    };
    (0..100).map(record).collect()
}

fn assert_each_layout_is_sent_once(sent: &[u8]) {
    let sent = String::from_utf8_lossy(sent);
    assert_eq!((sent.matches("first_name").count(), sent.matches("second_name").count()), (1, 1));
}

#[test]
fn a_measurement() {
    let value = Measurement { files: records(), ..Measurement::default() };
    let (reply, mut sent) = (Reply::Measured(Warned { value, warnings: Vec::new() }), Vec::new());
    let mut sender = FileSender::default();
    records().iter().for_each(|record| sender.send(&mut sent, record).unwrap());
    write_reply(&mut sent, &reply).unwrap();
    assert_each_layout_is_sent_once(&sent);
    assert_eq!(format!("{:?}", read_reply(&mut &sent[..]).unwrap()), format!("{reply:?}"));
}

#[test]
fn a_call_with_cached_files() {
    let mut request = FileRequest::new("/", FileFormat::Csv, Host::unrestricted(2));
    request.options.text.encoding = Some(encoding_rs::UTF_16BE);
    let cached = records().iter().map(|record| (record.cache_key, record.cached())).collect();
    let (call, mut sent) = (Call::Measure(request), Vec::new());
    write_call(&mut sent, &call, &cached).unwrap();
    assert_each_layout_is_sent_once(&sent);
    let (received, files) = read_call(&mut &sent[..]).unwrap();
    assert_eq!(format!("{received:?}"), format!("{call:?}"));
    assert!(cached.iter().all(|(key, file)| files[key].layout == file.layout));
}
