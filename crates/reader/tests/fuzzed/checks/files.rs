//! Files of each format.

use std::fs;
use std::io::{Cursor, Write};
use std::sync::LazyLock;

use schema_profile_core::source::FileFormat;
use zip::write::{SimpleFileOptions, ZipWriter};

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

/// The first byte picks JSON or NDJSON.
pub fn json(input: &[u8]) {
    let Some((choice, text)) = input.split_first() else { return };
    check(text, if *choice == b'J' { FileFormat::Json } else { FileFormat::Ndjson }, "{}");
}

pub fn avro(input: &[u8]) {
    check(input, FileFormat::Avro, "{}");
}

pub fn orc(input: &[u8]) {
    check(input, FileFormat::Orc, "{}");
}

/// The XML of a sheet, in a sound workbook: no changed archive would pass its checksums.
pub fn sheet(input: &[u8]) {
    let relation = |kind: &str, target: &str| {
        let kind = format!("http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}");
        format!(r#"<Relationships><Relationship Id="a" Type="{kind}" Target="{target}"/></Relationships>"#)
    };
    let (to_workbook, to_sheet) =
        (relation("officeDocument", "xl/workbook.xml"), relation("worksheet", "worksheets/a.xml"));
    let parts: [(_, &[u8]); _] = [
        ("_rels/.rels", to_workbook.as_bytes()),
        ("xl/_rels/workbook.xml.rels", to_sheet.as_bytes()),
        ("xl/workbook.xml", br#"<workbook><sheets><sheet name="A" r:id="a"/></sheets></workbook>"#),
        ("xl/sharedStrings.xml", b"<sst><si><t>Total</t></si><si><t>1.2.2024</t></si></sst>"),
        (
            "xl/styles.xml",
            br#"<styleSheet><cellXfs><xf/><xf numFmtId="22"/><xf numFmtId="46"/></cellXfs></styleSheet>"#,
        ),
        ("xl/worksheets/a.xml", input),
    ];
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in parts {
        archive
            .start_file(name, SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored))
            .unwrap();
        archive.write_all(content).unwrap();
    }
    check(&archive.finish().unwrap().into_inner(), FileFormat::Xlsx, "{}");
}

fn check(bytes: &[u8], format: FileFormat, options: &str) {
    thread_local!(static FILE: tempfile::NamedTempFile = tempfile::NamedTempFile::new().unwrap());
    let path = FILE.with(|file| file.path().to_str().unwrap().to_owned());
    fs::write(&path, bytes).unwrap();
    // A file that was written just now would be waited for.
    FILE.with(|file| file.as_file().set_modified(std::time::UNIX_EPOCH)).unwrap();
    super::source::check(&path, format, options);
}
