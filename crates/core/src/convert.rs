//! One value into the binary form of a PostgreSQL type: whole, or not at all.

mod arrays;
mod converter;
mod copy_input;
mod nul;
mod numeric;
mod parse;
mod pg_type;
mod wire;

pub use converter::{Cell, Converter, EPOCH_DAY, Misfit};
pub use copy_input::{COPY_SIGNATURE, RowOrigins, copy_line_number};
pub use nul::Nul;
pub use parse::hex;
pub use pg_type::{PgType, TypeKind, oid};
pub use wire::Wire;

/// Converts one value, given as text, as reading a file would; but no digit may be lost. `Err` has the reason.
pub fn convert_text(text: &str, wire: &Wire) -> std::result::Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    let mut converter =
        Converter { out: &mut bytes, has_cut_digits: false, choose_form: &mut |clue| clue.usual_form(None) };
    converter.write(Cell::Written(text), wire).map_err(|misfit| misfit.reason)?;
    if converter.has_cut_digits { Err("it has digits below a microsecond".to_owned()) } else { Ok(bytes) }
}
