//! One column of a stripe, shown to the crate as a file of its own, in types that it decodes rightly.
//!
//! A map is a list of structs, since a key may be null. Text is binary, since it may not be UTF-8. A timestamp is a
//! struct of its seconds and its whole self, from which `timestamps` recovers what was stored.

use std::collections::HashMap;
use std::io::{self, Empty};
use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;
use orc_arrow::datatypes::{DataType, Field, UnionFields, UnionMode};
use orc_rust::array_decoder::{ArrayBatchDecoder, array_decoder_factory};
use orc_rust::proto::r#type::Kind;
use orc_rust::proto::{self, ColumnEncoding, Footer, StripeFooter, StripeInformation, Type, column_encoding, stream};
use orc_rust::reader::ChunkReader;
use orc_rust::schema::DataType as Shown;
use schema_profile_core::fault::{Fault, Outcome, ensure, malformed};

use super::storage::Storage;

const STREAMS: [stream::Kind; 5] = {
    use stream::Kind::*;
    [Present, Data, Length, DictionaryData, Secondary]
};

pub(super) struct Stripe<'a> {
    storage: &'a Storage<'a>,
    types: &'a [Type],
    pub footer: StripeFooter,
    /// By column and kind.
    streams: HashMap<(u32, i32), Range<u64>>,
    /// What the decoders so far hold.
    held: usize,
}

#[derive(Default)]
struct View {
    types: Vec<Type>,
    footer: StripeFooter,
    /// Where each of the footer's streams really lies.
    ranges: Vec<Range<u64>>,
}

impl<'a> Stripe<'a> {
    pub fn open(storage: &'a Storage<'a>, types: &'a [Type], place: &StripeInformation) -> Outcome<Self> {
        let end = place.offset() + place.index_length() + place.data_length();
        let footer: StripeFooter = storage.message(end..end + place.footer_length())?;
        ensure(footer.columns.len() >= types.len(), "a stripe lacks some columns")?;
        let (mut streams, mut start) = (HashMap::new(), place.offset());
        for stream in &footer.streams {
            ensure(stream.length() <= end - start, "a stream lies outside its stripe")?;
            streams.insert((stream.column(), stream.kind.unwrap_or(0)), start..start + stream.length());
            start += stream.length();
        }
        Ok(Self { storage, types, footer, streams, held: 0 })
    }

    pub fn decoder(&mut self, column: u32) -> Outcome<Box<dyn ArrayBatchDecoder>> {
        let mut view = View::default();
        self.add_struct(&mut view, |view| Ok(vec![self.add(view, column)?]))?;
        // The crate keeps a copy of each stream, and makes another while it starts.
        let bytes = view.ranges.iter().map(|range| (range.end - range.start) as usize).sum::<usize>();
        self.held += bytes;
        if self.held + 2 * bytes > self.storage.job.host.memory_limit {
            return Err(Fault::NoRoom(self.held + 2 * bytes));
        }
        let (mut pieces, mut end) = (Pieces::default(), 0);
        for range in view.ranges.into_iter().filter(|range| !range.is_empty()) {
            pieces.0.insert(end, self.storage.stream(range.clone())?);
            end += range.end - range.start;
        }
        let footer = self.storage.encode(&view.footer);
        let (data_length, footer_length) = (Some(end), Some(footer.len() as u64));
        pieces.0.insert(end, footer.into());

        let stripes = vec![StripeInformation { data_length, footer_length, ..StripeInformation::default() }];
        let file = self.storage.metadata(Footer { types: view.types, stripes, ..Footer::default() })?;
        let stripe =
            orc_rust::stripe::Stripe::new(&mut pieces, &file, file.root_data_type(), &file.stripe_metadatas()[0]);
        let stripe = stripe.map_err(malformed)?;
        let column = &stripe.columns()[0];
        array_decoder_factory(column, &arrow_type(column.data_type()), &stripe).map_err(malformed)
    }

    /// Gives the column's position in the view.
    fn add(&self, view: &mut View, column: u32) -> Outcome<u32> {
        use column_encoding::Kind::{Direct, DirectV2};
        let (own, encoding) = (&self.types[column as usize], &self.footer.columns[column as usize]);
        let known = column_encoding::Kind::try_from(encoding.kind.unwrap_or(0));
        let is_direct = matches!(known.map_err(|_| Fault::Damaged("an encoding is not ORC's"))?, Direct | DirectV2);
        // The crate gives an entry sixteen bytes before it reads any.
        if !is_direct && encoding.dictionary_size() as usize > self.storage.job.host.memory_limit / 16 {
            return Err(Fault::NoRoom(encoding.dictionary_size() as usize * 16));
        }
        let parts =
            |view: &mut View| own.subtypes.iter().map(|part| self.add(view, *part)).collect::<Outcome<Vec<_>>>();
        let kind = match own.kind() {
            Kind::Timestamp | Kind::TimestampInstant => {
                let kinds = [Kind::Long, Kind::TimestampInstant];
                return self.add_struct(view, |view| Ok(kinds.map(|kind| self.add_as(view, column, kind)).into()));
            }
            Kind::String | Kind::Varchar | Kind::Char if is_direct => Kind::Binary,
            Kind::Binary if !is_direct => Kind::String,
            Kind::Map => Kind::List,
            kind => kind,
        };
        let position = self.add_as(view, column, kind);
        let subtypes = if own.kind() == Kind::Map { vec![self.add_struct(view, parts)?] } else { parts(view)? };
        view.set_parts(position, subtypes);
        Ok(position)
    }

    fn add_as(&self, view: &mut View, column: u32, kind: Kind) -> u32 {
        let Type { precision, scale, .. } = self.types[column as usize];
        let position =
            view.push(Type { precision, scale, ..of_kind(kind) }, self.footer.columns[column as usize].clone());
        for stream in STREAMS.into_iter().filter(|stream| (kind, *stream) != (Kind::Long, stream::Kind::Secondary)) {
            // Some writers list an empty stream for a column without nulls.
            if let Some(range) = self.streams.get(&(column, stream.into())).filter(|range| !range.is_empty()) {
                let length = Some(range.end - range.start);
                view.footer.streams.push(proto::Stream { kind: Some(stream.into()), column: Some(position), length });
                view.ranges.push(range.clone());
            }
        }
        position
    }

    /// A struct that the file does not have. Without streams it is never null.
    fn add_struct(&self, view: &mut View, parts: impl FnOnce(&mut View) -> Outcome<Vec<u32>>) -> Outcome<u32> {
        let position = view.push(of_kind(Kind::Struct), ColumnEncoding::default());
        let parts = parts(view)?;
        view.set_parts(position, parts);
        Ok(position)
    }
}

impl View {
    fn push(&mut self, own: Type, encoding: ColumnEncoding) -> u32 {
        self.types.push(own);
        self.footer.columns.push(encoding);
        self.types.len() as u32 - 1
    }

    fn set_parts(&mut self, position: u32, parts: Vec<u32>) {
        let own = &mut self.types[position as usize];
        (own.field_names, own.subtypes) = (vec![String::new(); parts.len()], parts);
    }
}

fn of_kind(kind: Kind) -> Type {
    Type { kind: Some(kind.into()), ..Type::default() }
}

/// The crate's own choice, except that a timestamp is 128 bits of nanoseconds, which hold any year.
fn arrow_type(shown: &Shown) -> DataType {
    let field = |part: &Shown| Arc::new(Field::new("", arrow_type(part), true));
    match shown {
        Shown::TimestampWithLocalTimezone { .. } => DataType::Decimal128(38, 9),
        Shown::List { child, .. } => DataType::List(field(child)),
        Shown::Struct { children, .. } => DataType::Struct(children.iter().map(|it| field(it.data_type())).collect()),
        Shown::Union { variants, .. } => {
            DataType::Union(UnionFields::from_iter((0..=i8::MAX).zip(variants.iter().map(field))), UnionMode::Sparse)
        }
        other => other.to_arrow_data_type(),
    }
}

/// The view's streams and its stripe's footer, by their offsets in it. The crate asks for each of them whole.
#[derive(Default)]
struct Pieces(HashMap<u64, Bytes>);

impl ChunkReader for Pieces {
    type T = Empty;

    fn len(&self) -> u64 {
        self.0.values().map(|piece| piece.len() as u64).sum()
    }

    fn get_read(&self, _: u64) -> io::Result<Empty> {
        Err(io::ErrorKind::Unsupported.into())
    }

    fn get_bytes(&self, offset: u64, _: u64) -> io::Result<Bytes> {
        self.0.get(&offset).cloned().ok_or_else(|| io::ErrorKind::UnexpectedEof.into())
    }
}
