//! Dates and timestamps as people write them. A year always has four digits.

use crate::model::calendar::{SECONDS_PER_DAY, checked_day_number};

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    /// Since 1970; in UTC if it had a zone.
    pub seconds: i64,
    pub nanos: u32,
    pub has_time: bool,
    pub is_zoned: bool,
}

struct Scanner<'a>(&'a [u8]);

impl Scanner<'_> {
    #[inline]
    fn number(&mut self, digits: std::ops::RangeInclusive<usize>) -> Option<i64> {
        let length = Some(self.0.iter().take_while(|byte| byte.is_ascii_digit()).count())
            .filter(|length| digits.contains(length))?;
        Some(self.0.split_off(..length)?.iter().fold(0, |number, digit| number * 10 + i64::from(digit - b'0')))
    }

    #[inline]
    fn eat(&mut self, marks: &[u8]) -> Option<u8> {
        self.0.first().filter(|byte| marks.contains(byte))?;
        self.0.split_off_first().copied()
    }

    fn word(&mut self, word: &str) -> bool {
        let rest = self.0.trim_ascii_start();
        let is_next = rest.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word.as_bytes()));
        self.0 = if is_next { &rest[word.len()..] } else { self.0 };
        is_next
    }

    fn month_name(&mut self) -> Option<i64> {
        let month = MONTHS.iter().position(|name| self.word(name) || self.word(&name[..3]))?;
        self.eat(b".");
        Some(month as i64 + 1)
    }

    #[inline]
    fn date(&mut self, day_first: bool) -> Option<i64> {
        let (year, month, day);
        if !self.0.first()?.is_ascii_digit() {
            (month, _, day) = (self.month_name()?, self.eat(b" ")?, self.number(1..=2)?);
            (_, _, year) = (self.eat(b","), self.eat(b" ")?, self.number(4..=4)?);
        } else if let Some(first) = self.number(4..=4) {
            let mark = self.eat(b"-/.")?;
            (year, month, _, day) = (first, self.number(1..=2)?, self.eat(&[mark])?, self.number(1..=2)?);
        } else {
            let (first, mark) = (self.number(1..=2)?, self.eat(b"-/. ")?);
            (day, month) = match self.number(1..=2).filter(|_| mark != b' ') {
                // Nobody puts the month first between dots.
                Some(second) if day_first || mark == b'.' => (first, second),
                Some(second) => (second, first),
                None => (first, self.month_name()?),
            };
            (_, year) = (self.eat(&[mark, b' '])?, self.number(4..=4)?);
        }
        checked_day_number(year, month, day).filter(|_| year > 0)
    }

    fn time(&mut self) -> Option<(i64, u32)> {
        let (mut hour, _, minute) = (self.number(1..=2)?, self.eat(b":")?, self.number(2..=2)?);
        let second = if self.eat(b":").is_some() { self.number(2..=2)? } else { 0 };
        let mut nanos = 0;
        if self.eat(b".,").is_some() {
            let before = self.0.len();
            nanos = self.number(1..=9)? * 10_i64.pow((9 + self.0.len() - before) as u32);
        }
        if let Some(half) = ["am", "pm"].iter().position(|half| self.word(half)) {
            hour = Some(hour).filter(|hour| (1..=12).contains(hour))? % 12 + 12 * half as i64;
        }
        (hour < 24 && minute < 60 && second < 60).then_some((hour * 3600 + minute * 60 + second, nanos as u32))
    }

    /// Seconds east of UTC.
    fn zone(&mut self) -> Option<i64> {
        if self.word("z") || self.word("utc") || self.word("gmt") {
            return Some(0);
        }
        self.eat(b" ");
        let sign = if self.eat(b"+-")? == b'-' { -1 } else { 1 };
        let (hours, minutes) = match self.number(4..=4) {
            Some(both) => (both / 100, both % 100),
            None => (self.number(2..=2)?, if self.eat(b":").is_some() { self.number(2..=2)? } else { 0 }),
        };
        (hours < 16 && minutes < 60).then_some(sign * (hours * 3600 + minutes * 60))
    }
}

#[inline]
pub fn parse(text: &str, day_first: bool) -> Option<Stamp> {
    let mut scanner = Scanner(text.as_bytes());
    let mut stamp =
        Stamp { seconds: scanner.date(day_first)? * SECONDS_PER_DAY, nanos: 0, has_time: false, is_zoned: false };
    if !scanner.0.is_empty() {
        scanner.eat(b",");
        scanner.eat(b"T ")?;
        let (seconds, nanos) = scanner.time()?;
        let is_zoned = !scanner.0.is_empty();
        let offset = if is_zoned { scanner.zone()? } else { 0 };
        stamp = Stamp { seconds: stamp.seconds + seconds - offset, nanos, has_time: true, is_zoned };
    }
    scanner.0.is_empty().then_some(stamp)
}

/// Whether it would be a date if its century were known.
pub fn has_short_year(text: &str) -> bool {
    let date = text.split(' ').next().unwrap_or_default();
    let Some((start, year)) = date
        .split_at_checked(date.len().saturating_sub(2))
        .filter(|(start, _)| start.ends_with(['/', '.', '-']) && start.len() < 10)
    else {
        return false;
    };
    [true, false].into_iter().any(|day_first| parse(&format!("{start}20{year}"), day_first).is_some())
}
