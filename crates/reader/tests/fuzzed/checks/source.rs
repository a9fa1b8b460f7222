//! A source gives a result or an error that names it, and stops when it is told to.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Weak};
use std::thread;
use std::time::Duration;

use schema_profile_core::control::Control;
use schema_profile_core::convert::Wire;
use schema_profile_core::error::{Code, Error};
use schema_profile_core::model::{Column, LogicalType};
use schema_profile_core::options::Options;
use schema_profile_core::source::{
    FileFormat, FileRequest, Host, MeasureOptions, Rights, Role, RowRequest, Undeclared, Wanted,
};
use schema_profile_core::stats::CachedFiles;
use schema_profile_reader::{measure_files, read_rows};

/// A few bytes can rightly stand for billions of rows, so a slow input is cancelled, and only a deaf one times out.
const PATIENCE: Duration = Duration::from_millis(50);

thread_local! {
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

/// Nothing outside the source may be read, whatever a table's log names.
pub fn check(source: &str, format: FileFormat, options: &str) {
    let options = MeasureOptions::read(&mut Options::parse(options).unwrap(), format, |_| None).unwrap();
    let rights = Rights { allowed_paths: source.to_owned(), ..Rights::default() };
    let (host, control) =
        (Host { rights, memory_limit: 16 << 20, ..Host::unrestricted(1) }, Arc::new(Control::default()));
    WATCHDOG.with(|watchdog| watchdog.send(Arc::downgrade(&control))).unwrap();
    let accept = |error: Error| {
        let is_named =
            [Some(&error.message), error.detail.as_ref()].into_iter().flatten().any(|text| text.contains(source));
        assert!(error.code == Code::Cancelled || (error.code != Code::Internal && is_named), "{error:?}")
    };

    let files = FileRequest { options, ..FileRequest::new(source, format, host) };
    let columns = match measure_files(&files, &CachedFiles::new(), &control, &mut drop) {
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
        (Ok(rejects), first) => {
            // A row that parses is measured, even if a value of it does not fit its column.
            let rows = rows + rejects.value.iter().filter(|reject| reject.column.is_some()).count() as u64;
            assert!(first.is_none_or(|detail| detail.row_count == rows), "{rows} rows were read");
        }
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
