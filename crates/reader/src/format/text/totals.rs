//! A last row that holds the sums of the rows above it, as reports end.

use schema_profile_core::error::{Code, Error, excerpt};
use schema_profile_core::text::numbers::{self, Number};

use super::Input;
use super::chunks::Chunks;
use super::dialect::Dialect;
use super::records::Field;
use super::table::Table;

const LABELS: [&str; 19] = [
    "total",
    "totals",
    "totale",
    "totaal",
    "totalt",
    "subtotal",
    "sum",
    "summe",
    "summa",
    "suma",
    "soma",
    "somme",
    "gesamt",
    "razem",
    "итого",
    "всего",
    "合計",
    "合计",
    "总计",
];
const LONGEST_LABEL: usize = 40;

/// Whether a row calls itself a total. Sums alone prove nothing: 1, 2 and 3 are ordinary ids.
pub(crate) fn is_labelled<'a>(cells: impl Iterator<Item = &'a str>) -> bool {
    let is_label = |word: &str| LABELS.contains(&&*word.to_lowercase());
    let mut short = cells.filter(|cell| cell.len() <= LONGEST_LABEL);
    short.any(|cell| cell.split(|letter: char| !letter.is_alphabetic()).any(is_label))
}

/// A quick look at the last line with a value, which spares nearly all files the adding up.
pub(super) fn may_end(text: &str, delimiter: &str) -> bool {
    let text = text.trim_end_matches(|letter: char| letter.is_control() || letter == ' ' || delimiter.contains(letter));
    is_labelled(text.rsplit(['\n', '\r']).next().unwrap_or_default().split(delimiter))
}

/// Reads the file once more, as far as its first labelled row. What fails here also fails the reading proper.
pub(super) fn warning(input: &Input, dialect: &Dialect) -> Option<Error> {
    let mut chunks = Chunks::open(input).ok()?;
    let table = Table::open(input, dialect, &mut chunks).ok()?;
    // This pass must not start another.
    table.total.set(None).ok()?;
    let (mut sums, mut labelled) = (Sums::default(), None);
    let add = |fields: &[Field], line| {
        if labelled.is_some() {
            return Err(Error::new(Code::Cancelled, "rows follow the labelled one"));
        }
        labelled = is_labelled(fields.iter().map(|field| field.text)).then_some(line);
        sums.add(fields);
        Ok(())
    };
    table.for_each_row_in_order(chunks, add).ok()?;
    let (line, name) = (labelled?, excerpt(&table.names()[sums.summed_column()?]));
    let message =
        format!("line {line} of file \"{}\" seems to be a total: it holds the sum of column \"{name}\"", input.path());
    Some(
        Error::new(Code::BadFile, message).with_hint("It is read as a row. Remove it from the file, or filter it out."),
    )
}

/// For each column, with a decimal point and with a decimal comma.
#[derive(Default)]
struct Sums(Vec<[Sum; 2]>);

#[derive(Default, Clone, Copy)]
struct Sum {
    above: f64,
    /// With its rounding.
    last: Option<(f64, f64)>,
}

impl Sums {
    fn add(&mut self, fields: &[Field]) {
        self.0.resize(fields.len(), Default::default());
        for (field, column) in fields.iter().zip(&mut self.0) {
            for (Sum { above, last }, decimal_comma) in column.iter_mut().zip([false, true]) {
                *above += last.map_or(0.0, |(value, _)| value);
                *last = numbers::parse(field.text.trim(), decimal_comma).map(with_rounding);
            }
        }
    }

    /// The first column whose last value is the sum of the others.
    fn summed_column(&self) -> Option<usize> {
        let is_sum = |Sum { above, last }: &Sum| {
            last.is_some_and(|(value, rounding)| value != 0.0 && (value - above).abs() <= rounding)
        };
        self.0.iter().position(|column| column.iter().any(is_sum))
    }
}

/// With how far off it may be: half its last digit, or the error of adding doubles.
fn with_rounding(number: Number) -> (f64, f64) {
    let value = number.to_double();
    (value, (0.5 / 10_f64.powi(number.fraction.len() as i32)).max(value.abs() * 1e-11))
}
