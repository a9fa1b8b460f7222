//! The narrowest type that holds several others without loss.

use super::LogicalType::{self, *};
use super::{Field, match_names};

/// Widens all the types at once: pair by pair, uint32 and int32 would become an int64 that no double
/// holds, and the answer would depend on order. `None` where no lossless type exists.
pub fn widen(types: &[&LogicalType], case_sensitive: bool) -> Option<LogicalType> {
    widen_with(types, case_sensitive, 32)
}

/// The same for columns whose integers all lie within ±2^53, where a double holds each exactly.
pub fn widen_small(types: &[&LogicalType], case_sensitive: bool) -> Option<LogicalType> {
    widen_with(types, case_sensitive, 64)
}

/// A double holds integers of up to `exact_bits`.
fn widen_with(types: &[&LogicalType], case_sensitive: bool, exact_bits: u8) -> Option<LogicalType> {
    let fits_double = |t: &&LogicalType| match t {
        Int { bits, .. } => *bits <= exact_bits,
        other => matches!(other, Float16 | Float | Double),
    };
    let types: Vec<_> = types.iter().copied().filter(|logical| **logical != Null).collect();
    let Some(&first) = types.first() else { return Some(Null) };
    let all = |test: fn(&LogicalType) -> bool| types.iter().all(|logical| test(logical));
    let widen_part = |part: fn(&LogicalType) -> Option<&LogicalType>| {
        let parts: Option<Vec<_>> = types.iter().map(|logical| part(logical)).collect();
        widen_with(&parts?, case_sensitive, exact_bits).map(Box::new)
    };

    match first {
        _ if types.iter().all(|logical| *logical == first) => Some(first.clone()),
        _ if all(LogicalType::is_text) => Some(Text),
        _ if all(|t| t.is_text() || t.is_binary()) => Some(Binary),
        _ if all(|t| matches!(t, Int { .. })) => Some(widen_integers(&types)),
        _ if all(|t| t.exact_digits().is_some()) => Some(widen_decimals(&types)),
        _ if all(|t| matches!(t, Float16 | Float)) => Some(Float),
        _ if types.iter().all(fits_double) => Some(Double),
        _ if all(LogicalType::has_days) => widen_clocks(&types).map(|(digits, zoned)| Timestamp { digits, zoned }),
        _ if all(|t| matches!(t, Time { .. })) => widen_clocks(&types).map(|(digits, zoned)| Time { digits, zoned }),
        _ if all(|t| matches!(t, Duration { .. })) => types.iter().max_by_key(|t| t.scale()).map(|&t| t.clone()),
        List(_) => widen_part(|t| if let List(element) = t { Some(element) } else { None }).map(List),
        Map(..) => Some(Map(
            widen_part(|t| if let Map(key, _) = t { Some(key) } else { None })?,
            widen_part(|t| if let Map(_, value) = t { Some(value) } else { None })?,
        )),
        Struct(_) => widen_structs(&types, case_sensitive, exact_bits),
        _ => None,
    }
}

/// Whether `wide` holds every value of `narrow`.
pub fn covers(wide: &LogicalType, narrow: &LogicalType) -> bool {
    widen(&[wide, narrow], false).is_some_and(|both| both == *wide)
}

fn widen_integers(types: &[&LogicalType]) -> LogicalType {
    let widest = |wanted: bool| {
        let bits = types.iter().filter_map(|logical| match logical {
            Int { bits, signed } if *signed == wanted => Some(*bits),
            _ => None,
        });
        bits.max().unwrap_or(0)
    };
    match (widest(true), widest(false)) {
        (0, bits) => Int { bits, signed: false },
        (_, 64) => Decimal { precision: 20, scale: 0 },
        (signed, unsigned) => LogicalType::signed(signed.max(unsigned * 2)),
    }
}

fn widen_decimals(types: &[&LogicalType]) -> LogicalType {
    let digits = types.iter().filter_map(|logical| logical.exact_digits());
    let (whole, scale) = digits.fold((0, 0), |most, next| (most.0.max(next.0), most.1.max(next.1)));
    Decimal { precision: whole + scale, scale }
}

fn widen_clocks(types: &[&LogicalType]) -> Option<(u8, bool)> {
    let digits = types.iter().map(|logical| logical.scale() as u8).max()?;
    let mut zones = types
        .iter()
        .filter(|logical| ***logical != Int96)
        .map(|logical| matches!(logical, Time { zoned: true, .. } | Timestamp { zoned: true, .. }));
    let zoned = zones.next()?;
    zones.all(|other| other == zoned).then_some((digits, zoned))
}

fn widen_structs(types: &[&LogicalType], case_sensitive: bool, exact_bits: u8) -> Option<LogicalType> {
    let structs: Vec<&Vec<Field>> =
        types.iter().map(|t| if let Struct(fields) = t { Some(fields) } else { None }).collect::<Option<_>>()?;
    let names: Vec<Vec<&str>> =
        structs.iter().map(|fields| fields.iter().map(|field| &*field.name).collect()).collect();
    let fields = match_names(&names, case_sensitive).into_iter().map(|matched| {
        let types: Vec<_> = matched.places.iter().map(|&(list, position)| &structs[list][position].logical).collect();
        Some(Field { name: matched.name.to_owned(), logical: widen_with(&types, case_sensitive, exact_bits)? })
    });
    fields.collect::<Option<_>>().map(Struct)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn types_widen_without_loss_in_any_order() {
        let cases = [
            ("int32 int64", Some("int64")),
            ("uint8 uint32", Some("uint32")),
            ("uint32 int8", Some("int64")),
            ("uint64 int8", Some("decimal(20,0)")),
            ("int32 decimal(4,2)", Some("decimal(12,2)")),
            ("int8 uint8 decimal(3,0)", Some("decimal(3,0)")),
            ("decimal(12,2) decimal(20,10)", Some("decimal(20,10)")),
            ("decimal(38,0) decimal(38,10)", Some("decimal(48,10)")),
            ("float16 float", Some("float")),
            ("uint32 int32 float", Some("double")),
            ("date timestamp(ms)", Some("timestamp(ms)")),
            ("date int96", Some("timestamp(us)")),
            ("int96 timestamp(ms,utc)", Some("timestamp(us,utc)")),
            ("time(ms) time(ns)", Some("time(ns)")),
            ("null json string", Some("string")),
            ("fixed(2) fixed(3)", Some("binary")),
            ("string binary", Some("binary")),
            ("list<null> list<int8> list<int16>", Some("list<int16>")),
            ("map<string,float> map<string,double>", Some("map<string,double>")),
            ("struct<a:int8> struct<a:int16,b:date>", Some("struct<a:int16,b:date>")),
            ("duration(s) duration(us)", Some("duration(us)")),
            ("duration(months) duration(us)", None),
            ("int64 duration(us)", None),
            ("int64 double", None),
            ("decimal(3,1) float", None),
            ("int8 string", None),
            ("date timestamp(us,utc)", None),
            ("timestamp(us) int96 timestamp(us,utc)", None),
            ("list<int8> list<string>", None),
            ("list<int8> int8", None),
        ];
        for (given, expected) in cases {
            let parsed: Vec<LogicalType> = given.split(' ').map(|text| text.parse().unwrap()).collect();
            let mut types: Vec<_> = parsed.iter().collect();
            for _ in 0..types.len() {
                types.rotate_left(1);
                assert_eq!(widen(&types, false).map(|t| t.to_string()).as_deref(), expected, "{given}");
            }
        }
    }
}
