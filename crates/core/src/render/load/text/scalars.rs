//! The expressions that turn text into a typed value: respell it as ISO does, check it, and cast it.

use crate::dialect::Dialect;
use crate::dialect::text::Functions;
use crate::error::excerpt;
use crate::model::LogicalType;
use crate::render::template::fill;
use crate::source::Form;
use crate::text::spelling::Spelling;

const MONTHS: [&str; 12] = ["JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC"];
const DATE: &str = "[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])";
const TIME: &str = "([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9]";
/// A leading zero makes a code.
const WHOLE: &str = "(0|[1-9][0-9]*)";

/// A column, or a value inside one.
pub(super) struct Scalar<'a> {
    pub path: &'a str,
    pub logical: &'a LogicalType,
    /// The type to cast it to. `None` where the table keeps it as text.
    pub sql_type: Option<&'a str>,
    pub spelling: Spelling,
    pub form: Option<Form>,
}

/// An expression of text. Patterns keep to what POSIX, RE2, ICU and Java share.
#[derive(Clone)]
pub(super) struct Text<'a> {
    pub sql: String,
    dialect: &'a Dialect,
    functions: &'a Functions,
}

impl<'a> Text<'a> {
    pub fn new(sql: String, dialect: &'a Dialect, functions: &'a Functions) -> Self {
        Self { sql, dialect, functions }
    }

    /// In `replacement`, `$1` is the first group.
    pub fn rewrite(self, pattern: &str, replacement: &str) -> Self {
        let (literal, replacement) = (self.dialect.literal, replacement.replace('$', self.functions.group));
        let values = [
            ("value", &*self.sql),
            ("pattern", &literal.apply(pattern)),
            ("replacement", &literal.apply(&replacement)),
        ];
        Self { sql: fill(self.functions.replace, &values), ..self }
    }

    fn replace(self, from: &str, to: &str) -> Self {
        let literal = self.dialect.literal;
        Self { sql: format!("REPLACE({}, {}, {})", self.sql, literal.apply(from), literal.apply(to)), ..self }
    }

    fn call(self, function: &str) -> Self {
        Self { sql: format!("{function}({})", self.sql), ..self }
    }

    fn when(self, holds: bool, change: impl FnOnce(Self) -> Self) -> Self {
        if holds { change(self) } else { self }
    }

    pub fn matches(&self, pattern: &str) -> String {
        let pattern = self.dialect.literal.apply(&format!("^({pattern})$"));
        fill(self.functions.matches, &[("value", &self.sql), ("pattern", &pattern)])
    }

    /// It fails on text that is no value of the type, or that the type would round.
    pub fn converted(self, scalar: &Scalar) -> String {
        let (raw, literal, functions) = (self.sql.clone(), self.dialect.literal, self.functions);
        let Some((plain, pattern)) = self.respelled(scalar) else { return raw };
        let Some(sql_type) = scalar.sql_type else { return plain.sql };
        let cast = |value: &str| {
            let values = [("value", value), ("type", sql_type), ("type_text", &literal.apply(sql_type))];
            fill((functions.cast)(scalar.logical), &values)
        };
        let is_valid = plain.matches(&pattern);
        let message = literal.apply(&format!("bad value in column {}: ", excerpt(scalar.path)));
        match functions.guard {
            Some(guard) => fill(
                guard,
                &[("raw", &raw), ("is_valid", &is_valid), ("cast", &cast(&plain.sql)), ("message", &message)],
            ),
            None => {
                let failure = fill(functions.concat, &[("left", &message), ("right", &raw)]);
                cast(&format!("CASE WHEN {is_valid} THEN {} ELSE {failure} END", plain.sql))
            }
        }
    }

    /// With the pattern that it then has. `None` for text.
    fn respelled(self, scalar: &Scalar) -> Option<(Self, String)> {
        let is_padded = scalar.spelling.has(Spelling::PADDED);
        let text = self.when(is_padded, |text| text.rewrite("^[ \t\u{A0}]+|[ \t\u{A0}]+$", ""));
        let fraction = |digits: u32| if digits == 0 { "[.]0+".to_owned() } else { format!("[.][0-9]{{1,{digits}}}0*") };
        Some(match *scalar.logical {
            LogicalType::Boolean => (text.call("LOWER"), "true|false".to_owned()),
            LogicalType::Int { .. } => (text.number(scalar), format!("-?{WHOLE}")),
            LogicalType::Decimal { precision, scale } => {
                // Some engines bound a repeat by 255, and no type of theirs is that wide.
                let more = (precision - scale).clamp(1, 255) - 1;
                let fraction = fraction(scale.min(255));
                (text.number(scalar), format!("-?((0|[1-9][0-9]{{0,{more}}})({fraction})?|{fraction})"))
            }
            LogicalType::Double => (
                text.number(scalar),
                format!("-?(({WHOLE}([.][0-9]+)?|[.][0-9]+)([eE][+-]?[0-9]+)?|[iI]nf|Infinity)|NaN|nan"),
            ),
            LogicalType::Date => (text.date(scalar), DATE.to_owned()),
            LogicalType::Timestamp { digits, zoned } => {
                let text = text.call("UPPER").date(scalar).time(scalar.spelling);
                let pattern = format!("{DATE} {TIME}({})?", fraction(digits.into()));
                match zoned {
                    true => (text.zone(), pattern + "[+-][01][0-9]:[0-5][0-9]"),
                    false => (text.rewrite("^(.{10})$", "$1 00:00:00"), pattern),
                }
            }
            _ => return None,
        })
    }

    fn number(self, scalar: &Scalar) -> Self {
        let has_comma = scalar.form == Some(Form::DecimalComma);
        // A mark that does not stand before three digits stays, and fails the check.
        let group = format!("[{}' \u{2019}\u{A0}\u{202F}]([0-9]{{3}})", if has_comma { '.' } else { ',' });
        self.when(scalar.spelling.has(Spelling::MINUS_SIGN), |text| text.replace("\u{2212}", "-"))
            .when(scalar.spelling.has(Spelling::GROUPED), |text| text.rewrite(&group, "$1"))
            .when(has_comma, |text| text.replace(".", "?").replace(",", "."))
    }

    fn date(self, scalar: &Scalar) -> Self {
        if !scalar.spelling.has(Spelling::LOOSE_DATE) {
            return self;
        }
        let named = |text: Self| {
            let text = text
                .call("UPPER")
                .rewrite("^([A-Z]{3})[A-Z]*[.]? ([0-9]{1,2}),? ([0-9]{4})", "$3-$1-$2")
                .rewrite("^([0-9]{1,2})[-/. ]+([A-Z]{3})[A-Z]*[-/. ]+([0-9]{4})", "$3-$2-$1");
            MONTHS.iter().zip(1..).fold(text, |text, (name, month)| text.replace(name, &i32::to_string(&month)))
        };
        let order = match scalar.form {
            Some(Form::Dmy) => Some("$3-$2-$1"),
            Some(Form::Mdy) => Some("$3-$1-$2"),
            _ => None,
        };
        let text = self
            .when(scalar.spelling.has(Spelling::MONTH_NAME), named)
            .rewrite("^([0-9]{4})[/.]([0-9]{1,2})[/.]", "$1-$2-")
            .rewrite("^([0-9]{1,2})[.]([0-9]{1,2})[. ]([0-9]{4})", "$3-$2-$1");
        // Without a form, such a date fails the check.
        order
            .into_iter()
            .fold(text, |text, order| text.rewrite("^([0-9]{1,2})[-/]([0-9]{1,2})[-/ ]([0-9]{4})", order))
            .rewrite("^([0-9]{4})-([0-9])-", "$1-0$2-")
            .rewrite("^([0-9]{4}-[0-9]{2})-([0-9])($|[^0-9])", "$1-0$2$3")
    }

    fn time(self, spelling: Spelling) -> Self {
        let loose =
            |text: Self| text.rewrite(" ([0-9]):", " 0$1:").rewrite("^(.{16})($|[^:])", "$1:00$2").replace(",", ".");
        let half_day = |text: Self| {
            let text = text.rewrite(" ([0-9:.]+) *([AP])M", " $2$1").replace(" A12", " 00").replace(" P12", " 12");
            let afternoon = |text: Self, hour| text.replace(&format!(" P{hour:02}"), &format!(" {}", hour + 12));
            (1..12).fold(text, afternoon).rewrite(" A(0[1-9]|1[01])", " $1")
        };
        self.rewrite("^(.{10}),?[T ]", "$1 ")
            .when(spelling.has(Spelling::LOOSE_TIME), loose)
            .when(spelling.has(Spelling::HALF_DAY), half_day)
    }

    fn zone(self) -> Self {
        self.rewrite(" *(Z|UTC|GMT)$", "+00")
            .rewrite(" ?([+-][0-9]{2})$", "$1:00")
            .rewrite(" ?([+-][0-9]{2}):?([0-9]{2})$", "$1:$2")
    }
}
