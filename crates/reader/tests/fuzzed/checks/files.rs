//! A file gives a result or an error that names it, and stops when it is told to.

use std::sync::LazyLock;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Weak};
use std::time::Duration;
use std::{fs, thread};

use schema_profile_core::control::Control;
use schema_profile_core::convert::Wire;
use schema_profile_core::error::{Code, Error};
use schema_profile_core::model::{Column, LogicalType};
use schema_profile_core::options::Options;
use schema_profile_core::source::{
    FileFormat, FileRequest, Host, MeasureOptions, Role, RowRequest, Undeclared, Wanted,
};
use schema_profile_core::stats::CachedFiles;
use schema_profile_reader::{measure_files, read_rows};

/// A few bytes can rightly stand for billions of rows, so a slow input is cancelled, and only a deaf one times out.
const PATIENCE: Duration = Duration::from_millis(50);

thread_local! {
    static FILE: tempfile::NamedTempFile = tempfile::NamedTempFile::new().unwrap();
    static WATCHDOG: Sender<Weak<Control>> = {
        let (sender, receiver) = mpsc::channel::<Weak<Control>>();
        let mut running = Weak::new();
        thread::spawn(move || loop {
            match receiver.recv_timeout(PATIENCE) {
                Ok(next) => running = next,
                Err(RecvTimeoutError::Timeout) => running.upgrade().iter().for_each(|control| control.stop()),
                Err(RecvTimeoutError::Disconnected) => return,
            }
        });
        sender
    };
}

/// A whole Parquet file.
pub fn footer(input: &[u8]) {
    check(input, FileFormat::Parquet, "{}");
}

/// The first byte picks one of the `footer` seeds, and the rest overwrites its pages, so the footer stays sound.
pub fn pages(input: &[u8]) {
    static SEEDS: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
        let is_seed = |path: &std::path::PathBuf| path.extension().is_some_and(|ending| ending == "parquet");
        super::kept_inputs("footer").into_iter().filter(is_seed).map(|path| fs::read(path).unwrap()).collect()
    });
    let Some((choice, pages)) = input.split_first() else { return };
    let mut file = SEEDS[usize::from(*choice) % SEEDS.len()].clone();
    let trailer = file.len() - 8;
    let footer = trailer - u32::from_le_bytes(*file[trailer..].first_chunk().unwrap()) as usize;
    file[4..footer].iter_mut().zip(pages).for_each(|(byte, new)| *byte = *new);
    check(&file, FileFormat::Parquet, "{}");
}

/// The first byte picks the options; most leave everything to detection.
pub fn csv(input: &[u8]) {
    let Some((choice, text)) = input.split_first() else { return };
    let options = match choice {
        b'1' => r#"{"header": false, "skip": 1}"#,
        b'2' => r#"{"delimiter": " ", "quote": "'", "null": ["NA"]}"#,
        b'3' => r#"{"quote": "", "decimal_separator": ",", "date_order": "dmy"}"#,
        b'4' => r#"{"encoding": "shift_jis", "header": true}"#,
        b'5' => r#"{"escape": "\\", "max_rejects": 5}"#,
        b'6' => r#"{"delimiter": "||", "escape": "\\", "quote": "", "keep_empty_rows": true}"#,
        _ => "{}",
    };
    check(text, FileFormat::Csv, options);
}

pub fn ndjson(input: &[u8]) {
    check(input, FileFormat::Ndjson, "{}");
}

fn check(bytes: &[u8], format: FileFormat, options: &str) {
    let source = &FILE.with(|file| file.path().to_str().unwrap().to_owned());
    fs::write(source, bytes).unwrap();
    let options = &MeasureOptions::read(&mut Options::parse(options).unwrap(), format, |_| None).unwrap();
    let (host, control) = (Host { memory_limit: 16 << 20, ..Host::unrestricted(1) }, Arc::new(Control::default()));
    WATCHDOG.with(|watchdog| watchdog.send(Arc::downgrade(&control))).unwrap();
    let accept = |error: Error| {
        assert!(
            error.code == Code::Cancelled || (error.code != Code::Internal && error.message.contains(source)),
            "{error:?}"
        )
    };

    let files = FileRequest { options: options.clone(), ..FileRequest::new(source, format, host) };
    let columns = match measure_files(&files, &CachedFiles::new(), &control) {
        Ok(measured) => measured.value.columns,
        Err(error) => return accept(error),
    };
    for detail in columns.iter().map(|column| column.detail.as_ref().unwrap()) {
        assert!(detail.null_count <= detail.row_count && detail.max_chars <= detail.max_length, "{detail:?}");
        assert_eq!(detail.logical_type.to_string().parse().as_ref(), Ok(&detail.logical_type));
    }
    let request = RowRequest { files, wanted: columns.iter().map(wanted).collect(), undeclared: Undeclared::Ignore };
    let mut rows = 0;
    let read = read_rows(&request, &CachedFiles::new(), &control, &mut |batch| {
        rows += batch.rows;
        Ok(())
    });
    match (read, columns.first().and_then(|column| column.detail.as_ref())) {
        (Err(error), _) => accept(error),
        (Ok(_), first) => assert!(first.is_none_or(|detail| detail.row_count == rows), "{rows} rows were read"),
    }
}

fn wanted(column: &Column) -> Wanted {
    fn wire(logical: &LogicalType) -> Wire {
        match logical {
            LogicalType::Boolean => Wire::Boolean,
            LogicalType::Int { signed: true, .. } => Wire::Integer(8),
            LogicalType::Int { .. } | LogicalType::Decimal { .. } => Wire::Numeric(None),
            LogicalType::Float | LogicalType::Float16 => Wire::Real,
            LogicalType::Double => Wire::Double,
            LogicalType::Date => Wire::Date,
            LogicalType::Time { .. } => Wire::Time(6),
            LogicalType::Timestamp { .. } | LogicalType::Int96 => Wire::Timestamp(6),
            LogicalType::Uuid => Wire::Uuid,
            LogicalType::List(element) => Wire::Array { element: wire(element).into(), element_type: 0 },
            LogicalType::Map(..) | LogicalType::Struct(_) | LogicalType::Variant => Wire::Json { is_binary: true },
            other if other.is_binary() => Wire::Bytes,
            _ => Wire::Text(None),
        }
    }
    let (name, wire) = (column.name.clone(), wire(&column.logical_type()));
    Wanted { name, field_key: None, wire, type_name: String::new(), role: Role::Value }
}
