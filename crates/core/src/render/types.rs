//! Chooses the target's type for a column, and says where its values would not fit.

use super::names::Namer;
use super::requirement::{Days, TypeRequirement, Width};
use super::template::fill;
use crate::control::cancel_point;
use crate::dialect::{Clock, Dialect, Nested, Nulls, Sized, Unit};
use crate::error::excerpt;
use crate::model::scalar::Scalar;
use crate::model::{DayRange, LogicalType, Reading, length_class};

/// A type, without what makes it nullable.
pub(super) struct Mapped {
    pub sql: String,
    /// It is the target's text type, by nature or for want of another.
    pub is_text: bool,
}

pub(super) struct Mapper<'a> {
    dialect: &'a Dialect,
    /// Each completes `column "x": ...`.
    pub problems: Vec<String>,
}

impl<'a> Mapper<'a> {
    pub fn new(dialect: &'a Dialect) -> Self {
        Self { dialect, problems: Vec::new() }
    }

    fn warn(&mut self, problem: String) {
        // A struct may have a problem with each of thousands of fields.
        const MOST_WORTH_TELLING: usize = 20;
        match self.problems.len() {
            ..MOST_WORTH_TELLING if !self.problems.contains(&problem) => self.problems.push(problem),
            MOST_WORTH_TELLING if !self.problems.contains(&problem) => self.problems.push("and more".to_owned()),
            _ => {}
        }
    }

    /// The type as a column definition spells it.
    pub fn declare(&mut self, requirement: &TypeRequirement, nullable: bool) -> String {
        let name = self.map(requirement).sql;
        match self.dialect.create.nulls {
            Nulls::Wrapped(_) if nullable && requirement.logical.is_nested() && self.dialect.types.nested.is_some() => {
                if requirement.may_have_nulls {
                    self.warn(format!("a nested value cannot be NULL in {}, and arrives empty", self.dialect.name));
                }
                name
            }
            Nulls::Wrapped(template) if nullable => fill(template, &[("type", &name)]),
            _ => name,
        }
    }

    pub fn map(&mut self, requirement: &TypeRequirement) -> Mapped {
        use LogicalType::*;
        cancel_point();
        let types = &self.dialect.types;
        let by_size = |names: [&str; 4], bits: u8| Some(names[bits.ilog2() as usize - 3].to_owned());
        if requirement.has_infinity && !types.has_infinity {
            self.warn(format!("it has infinite dates or timestamps, which {} cannot hold", self.dialect.name));
        }
        let native = match requirement.logical {
            _ if let Some(name) = super::declared::table_type(requirement, self.dialect) => Some(name),
            Null | Text | Enum | Json => Some(self.sized(&types.text, requirement)),
            Boolean => Some(types.boolean.to_owned()),
            Int { bits, signed: true } => by_size(types.signed, bits),
            Int { bits, signed: false } => match types.unsigned {
                Some(names) => by_size(names, bits),
                None => {
                    return self.map(&TypeRequirement {
                        logical: requirement.logical.without_unsigned(),
                        ..requirement.clone()
                    });
                }
            },
            Decimal { precision, scale } => self.decimal(precision, scale, requirement.reading),
            Float16 | Float => Some(types.float.to_owned()),
            Double => Some(types.double.to_owned()),
            Fixed(width) if let Some((template, most)) = types.fixed => {
                if width > most {
                    self.warn(format!(
                        "{} drops the trailing zero bytes of fixed-length values longer than {most}",
                        self.dialect.name
                    ));
                    return self.map(&TypeRequirement { logical: Binary, ..requirement.clone() });
                }
                Some(fill(template, &[("n", &width.to_string())]))
            }
            Binary | Bson | Fixed(_) | Geometry | Geography => {
                types.binary.as_ref().map(|binary| self.sized(binary, requirement))
            }
            Date => self.clock(&[types.date], 0, requirement.days),
            Time { digits, zoned } => {
                self.clock(if zoned { types.zoned_time } else { types.time }, digits, Days::NoValues)
            }
            Timestamp { digits, zoned } => {
                self.clock(if zoned { types.zoned_timestamp } else { types.timestamp }, digits, requirement.days)
            }
            Int96 => self.clock(
                if types.int96_is_zoned { types.zoned_timestamp } else { types.timestamp },
                6,
                requirement.days,
            ),
            Uuid => types.uuid.map(str::to_owned),
            Interval => None,
            Duration { .. } | Months => Some(self.duration(&requirement.logical)),
            Variant => self.document(requirement),
            List(_) | Map(..) | Struct(_) => types
                .nested
                .as_ref()
                .and_then(|nested| self.nested(nested, &requirement.logical))
                .or_else(|| self.document(requirement)),
        };
        let is_text = native.is_none() || requirement.logical.is_text() || requirement.logical == Null;
        Mapped { sql: native.unwrap_or_else(|| self.fall_back(requirement)), is_text }
    }

    /// Text, wide enough for the values as any engine prints them.
    fn fall_back(&mut self, requirement: &TypeRequirement) -> String {
        let mut text = requirement.clone();
        let form = match (&requirement.logical, requirement.width) {
            (
                LogicalType::Binary
                | LogicalType::Bson
                | LogicalType::Fixed(_)
                | LogicalType::Geometry
                | LogicalType::Geography,
                width,
            ) => {
                text.width = if let Width::Bytes(n) | Width::Declared(n) = width { Width::Bytes(2 * n) } else { width };
                text.longest = requirement.longest.map(|longest| 2 * longest);
                "hexadecimal text"
            }
            (LogicalType::List(_) | LogicalType::Map(..) | LogicalType::Struct(_) | LogicalType::Variant, _) => {
                "JSON text"
            }
            (logical, width) => {
                let printed = length_class(
                    logical
                        .precision()
                        .map_or(if *logical == LogicalType::Uuid { 36 } else { 32 }, |digits| u64::from(digits) + 3),
                );
                text.width = Width::Bytes(if let Width::Bytes(n) = width { n.max(printed) } else { printed });
                "text"
            }
        };
        let limit = self.dialect.types.decimal.last().filter(|_| requirement.logical.precision().is_some());
        let limit =
            limit.map(|rule| format!(" (its decimals end at precision {} and scale {})", rule.precision, rule.scale));
        let (name, logical) = (self.dialect.name, excerpt(&requirement.logical.to_string()));
        self.warn(match (self.dialect.cautions().unproven_type)(&requirement.logical) {
            Some(own) => format!("{name}'s type {own} is not known to load from Parquet, so it becomes {form}"),
            None => format!("{name} has no type for {logical}{}, so it becomes {form}", limit.unwrap_or_default()),
        });
        self.sized(&self.dialect.types.text, &text)
    }

    fn sized(&mut self, rule: &Sized, requirement: &TypeRequirement) -> String {
        let size = match requirement.width {
            Width::Bytes(bytes) => Some(bytes),
            Width::Declared(chars) if rule.unit == Unit::Bytes && !requirement.logical.is_binary() => {
                Some(chars.saturating_mul(4))
            }
            Width::Declared(chars) if rule.unit == Unit::Utf16 => Some(chars.saturating_mul(2)),
            Width::Declared(size) => Some(size),
            Width::Unbounded => None,
        };
        if let (Some(size), Some((template, most))) = (size, rule.bounded)
            && size <= most
        {
            return fill(template, &[("n", &size.to_string())]);
        }
        // A source that hides its lengths is unlikely to hide this much.
        const AMPLE: u64 = 1 << 20;
        match requirement.longest.or(size) {
            Some(longest) if longest > rule.capacity => {
                let verb = if requirement.longest.is_some() { "cannot fit" } else { "may not fit" };
                self.warn(format!(
                    "values of up to {longest} bytes {verb} {}, the widest that {} has",
                    rule.widest, self.dialect.name
                ));
            }
            None if rule.capacity < AMPLE => {
                self.warn(format!(
                    "its longest value is unknown, and may not fit {}, the widest that {} has",
                    rule.widest, self.dialect.name
                ));
            }
            _ => {}
        }
        rule.widest.to_owned()
    }

    fn decimal(&mut self, precision: u32, scale: u32, reading: Reading) -> Option<String> {
        let rules = self.dialect.types.decimal;
        let spell =
            |template, precision: u32| fill(template, &[("p", &precision.to_string()), ("s", &scale.to_string())]);
        if let Some(rule) = rules
            .iter()
            .find(|rule| precision <= rule.precision && scale <= rule.scale && precision - scale <= rule.whole)
        {
            return Some(spell(rule.template, precision));
        }
        // An estimate is generous, so the widest decimal most likely does. A measured precision is a fact.
        let widest = rules.last().filter(|rule| reading == Reading::EstimatedPrecision && scale <= rule.scale)?;
        let clamped = widest.precision.min(widest.whole + scale);
        self.warn(format!(
            "its precision is unknown and may reach {precision}; it is clamped to {clamped}, the most that {} allows",
            self.dialect.name
        ));
        Some(spell(widest.template, clamped))
    }

    fn clock(&mut self, rules: &[Clock], digits: u8, days: Days) -> Option<String> {
        let holds = |rule: &Clock, range: DayRange| rule.days.0 <= range.0 && range.1 <= rule.days.1;
        let in_range = |rule: &Clock| if let Days::Within(range) = days { holds(rule, range) } else { true };
        // A lost digit is the lesser harm than a wrong year.
        let rule = rules.iter().min_by_key(|rule| (!in_range(rule), digits.saturating_sub(rule.digits)))?;
        let name = fill(rule.template, &[("digits", &digits.min(rule.digits).to_string())]);
        if digits > rule.digits {
            let note = if digits == 9 { rule.digits_note } else { "" };
            self.warn(format!("{name} keeps {} of its {digits} fractional digits of a second{note}", rule.digits));
        }
        let span = |range: DayRange| format!("{} to {}", Scalar::Date(range.0), Scalar::Date(range.1));
        let limit = || format!("the range of {name}{}, {}", rule.range_note, span(rule.days));
        match days {
            Days::Within(range) if !holds(rule, range) => {
                self.warn(format!("its values run from {}, outside {}", span(range), limit()))
            }
            Days::Unknown if !holds(rule, Clock::new("", 0).days) => {
                self.warn(format!("its values are not known to lie within {}", limit()))
            }
            _ => {}
        }
        Some(name)
    }

    fn duration(&mut self, logical: &LogicalType) -> String {
        let Some(intervals) = &self.dialect.types.intervals else {
            let (name, unit) = (self.dialect.name, logical.unit_name());
            self.warn(format!("{name} gets no interval for {logical}, so it becomes a count of {unit}"));
            return self.map(&TypeRequirement::inner(&logical.without_durations())).sql;
        };
        if logical.scale() > 6 {
            self.warn(format!("{} keeps 6 of its 9 fractional digits of a second", intervals.seconds));
        }
        if *logical == LogicalType::Months { intervals.months } else { intervals.seconds }.to_owned()
    }

    fn document(&mut self, requirement: &TypeRequirement) -> Option<String> {
        let document = self.dialect.types.document?;
        if let Some(longest) = requirement.longest.filter(|longest| *longest > document.capacity) {
            self.warn(format!(
                "values of up to {longest} bytes cannot fit {}, which holds {}",
                document.name, document.capacity
            ));
        } else if let Some((problem, _)) = self.dialect.cautions().too_long(&requirement.logical, requirement.longest) {
            self.warn(problem);
        }
        Some(document.name.to_owned())
    }

    fn nested(&mut self, nested: &Nested, logical: &LogicalType) -> Option<String> {
        let Dialect { name, create, .. } = self.dialect;
        if !(create.can_nest)(logical) {
            self.warn(format!("{name} cannot nest {}, so it becomes a document", excerpt(&logical.to_string())));
            return None;
        }
        if !create.lists_hold_nulls && matches!(logical, LogicalType::List(_)) {
            self.warn(format!("a list cannot hold a NULL in {name}, and a NULL list arrives empty"));
        }
        Some(match logical {
            LogicalType::List(element) => {
                fill(nested.list, &[("element", &self.declare(&TypeRequirement::inner(element), true))])
            }
            LogicalType::Map(key, value) => fill(
                nested.map,
                &[
                    ("key", &self.declare(&TypeRequirement::inner(key), false)),
                    ("value", &self.declare(&TypeRequirement::inner(value), true)),
                ],
            ),
            LogicalType::Struct(fields) if !fields.is_empty() => {
                let names = &self.dialect.names;
                let rules = self.dialect.create.field_names.unwrap_or(names.column);
                let mut namer = Namer::new(names);
                let fields = fields.iter().map(|field| {
                    let named = namer.assign(&field.name, field.name.clone(), &rules);
                    if let Some(problem) = named.problem {
                        self.warn(format!(
                            "the name of its field \"{}\" {problem}, and becomes \"{}\"",
                            field.name, named.name
                        ));
                    }
                    fill(
                        nested.field,
                        &[
                            ("name", &names.quote.apply(&named.name)),
                            ("type", &self.declare(&TypeRequirement::inner(&field.logical), true)),
                        ],
                    )
                });
                fill(nested.structure, &[("fields", &fields.collect::<Vec<_>>().join(", "))])
            }
            _ => return None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Field;

    #[test]
    fn every_logical_type_has_a_type_or_a_warning_in_every_dialect() {
        use LogicalType::*;
        let mut all =
            vec![Null, Boolean, Float16, Float, Double, Text, Enum, Json, Binary, Bson, Fixed(5), Date, Int96];
        all.extend([Uuid, Interval, Months, Duration { digits: 3 }, Variant, Geometry, Geography, Struct(Vec::new())]);
        all.extend([(1, 0), (38, 38), (76, 20), (1000, 500)].map(|(precision, scale)| Decimal { precision, scale }));
        for flag in [false, true] {
            all.extend([8, 16, 32, 64].map(|bits| Int { bits, signed: flag }));
            all.extend([0, 3, 6, 9].map(|digits| Time { digits, zoned: flag }));
            all.extend([0, 3, 6, 9].map(|digits| Timestamp { digits, zoned: flag }));
        }
        for inner in all.clone() {
            let list = List(Box::new(inner.clone()));
            all.extend([List(Box::new(list.clone())), list, Map(Box::new(Text), Box::new(inner.clone()))]);
            all.push(Struct(vec![Field { name: "a".to_owned(), logical: inner }]));
        }
        for dialect in crate::dialect::ALL {
            for logical in &all {
                let mut mapper = Mapper::new(dialect);
                let Mapped { sql, is_text } = mapper.map(&TypeRequirement::inner(logical));
                assert!(!sql.is_empty() && !sql.contains('{'), "{}: {logical} is {sql}", dialect.name);
                let is_fallback = is_text && !logical.is_text() && *logical != Null;
                assert!(!is_fallback || !mapper.problems.is_empty(), "{}: {logical} is silently {sql}", dialect.name);
            }
        }
    }
}
