//! What an engine cannot read as it was measured.

use super::TextJob;
use super::groups::Contents;
use crate::error::{Code, Error, Result, excerpt};
use crate::render::load::{KnownFile, has_distinct_names};
use crate::text::spelling::Spelling;

const REWRITE: &str =
    "Write the files again without that, or as Parquet. In PostgreSQL, load_profile loads them as they are.";

impl TextJob<'_> {
    pub(super) fn refusal(&self, path: &str, fault: &str) -> Error {
        let message = format!("{} cannot load \"{}\" rightly: it has {fault}", self.dialect.name, excerpt(path));
        Error::new(Code::Unsupported, message).with_hint(REWRITE)
    }

    pub(super) fn ensure_readable(&self, file: &KnownFile, contents: &Contents) -> Result<()> {
        self.fault(file, contents).map_or(Ok(()), |fault| Err(self.refusal(&file.path, &fault)))
    }

    fn fault(&self, file: &KnownFile, contents: &Contents) -> Option<String> {
        let (text, loader) = (file.layout.text.as_deref()?, self.loader);
        let Some((_, _, endings)) = loader.compressions.iter().find(|known| known.0 == text.compression) else {
            return Some(format!("{} compression", text.compression));
        };
        if !endings.is_empty() && !endings.iter().any(|ending| file.path.ends_with(ending)) {
            return Some(format!("{} compression, and a name that does not end in {}", text.compression, endings[0]));
        }
        let is_read = |name: &&String| text.csv.is_some() && loader.csv.encodings.iter().any(|known| known.0 == *name);
        if let Some(name) = text.encoding.as_ref().filter(|name| !is_read(name)) {
            return Some(format!("the encoding {name}"));
        }
        let faults = if let Some(csv) = &text.csv {
            let is_text_with_blanks = |(target, position): (&super::TargetColumn, &Option<usize>)| {
                target.requirement.logical.is_text()
                    && position.and_then(|at| text.spellings.get(at)).is_some_and(|it| it.has(Spelling::EMPTY_TEXT))
            };
            let has_empty_text = || self.targets.iter().zip(&contents.positions).any(is_text_with_blanks);
            let starts_with_row = csv.title_lines + csv.header_lines == 0;
            vec![
                (csv.quote.is_none() && csv.escape.is_some(), "the escapes of PostgreSQL's COPY text"),
                (csv.is_padded, "a blank after each delimiter"),
                (csv.header_lines > 1, "a line break in its header"),
                (csv.keeps_empty_rows && csv.width == 1, "blank lines that are rows"),
                (
                    csv.has_quoted_null && self.native_nulls(csv).is_empty(),
                    "the text for NULL in quotes too, where it is text",
                ),
                (!loader.csv.keeps_empty_text && has_empty_text(), "empty text in quotes, which would become NULL"),
                (
                    text.has_byte_order_mark && starts_with_row && !loader.csv.skips_byte_order_mark,
                    "a byte order mark before its first row",
                ),
            ]
        } else {
            let json = loader.json.as_ref()?;
            let is_mixed_inside = json.nested.is_some() && text.spellings.iter().any(|it| it.has(Spelling::MIXED_KEYS));
            let is_mixed = (text.has_mixed_keys && !json.folds_keys) || is_mixed_inside;
            let is_column_name =
                |name: &str| (1..=127).contains(&name.len()) && name.is_ascii() && !name.contains('\0');
            let names = || contents.fields.iter().map(|field| &*field.name);
            vec![
                (is_mixed && json.member_in_any_case.is_none(), "keys that differ only in case"),
                (json.folds_keys && !has_distinct_names(names()), "keys that differ only in case"),
                (json.folds_keys && !names().all(is_column_name), "a key that cannot name a column"),
                (
                    json.row.is_none() && names().any(|name| matches!(name, "" | "_path")),
                    "a key that cannot name a column",
                ),
            ]
        };
        let rejects = (text.has_rejects, "rows that option \"max_rejects\" skips");
        [rejects].into_iter().chain(faults).find(|(holds, _)| *holds).map(|(_, fault)| fault.to_owned())
    }
}
