//! Avro container files. The `arrow-avro` crate decodes the rows.

mod blocks;
mod schema;

use std::sync::{Arc, Mutex};

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef};
use arrow_avro::reader::{Decoder, DecoderMode, ReaderBuilder};
use arrow_avro::schema::{AvroSchema, Fingerprint, FingerprintAlgorithm, SchemaStore};
use arrow_schema::DataType;
use parquet::file::metadata::KeyValue;
use schema_profile_core::control::lock;
use schema_profile_core::fault::{Fault, Outcome, ensure, malformed};
use schema_profile_core::stats::Layout;

use super::parquet::LegacyCalendar;
use super::{Format, Header, Parts, Sink, tree};
use crate::batch::MAX_BATCH_ROWS;
use crate::measure::Job;
use blocks::Blocks;
use schema::{Parser, Schema};

/// A batch ends with the row that takes it past this size.
const BATCH_BYTES: usize = 1 << 20;
/// The most rows of a block, and items of a row, that take no bytes. Nothing else bounds their number.
const MAX_EMPTY_VALUES: usize = 1 << 24;

pub(crate) struct Avro;

impl Format for Avro {
    fn read(&self, job: &Job, file: usize, sink: &mut dyn Sink) -> Outcome<()> {
        AvroFile::open(job, file)?.read(0, sink)
    }

    fn split<'a>(&self, job: &'a Job<'a>, file: usize) -> Outcome<Option<Box<dyn Parts + 'a>>> {
        Ok(Some(Box::new(AvroFile::open(job, file)?)))
    }
}

struct AvroFile<'a> {
    job: &'a Job<'a>,
    schema: Schema,
    layout: Arc<Layout>,
    codec: &'static str,
    blocks: Mutex<Blocks<'a>>,
}

impl<'a> AvroFile<'a> {
    fn open(job: &'a Job<'a>, file: usize) -> Outcome<Self> {
        let (blocks, metadata) = Blocks::open(job.stream(file)?, job.listing.files[file].size)?;
        let spark = metadata.iter().filter(|(key, _)| key.starts_with("org.apache.spark."));
        let spark = spark.map(|(key, value)| KeyValue::new(key.clone(), String::from_utf8_lossy(value).into_owned()));
        let calendar = LegacyCalendar::of(&Vec::from_iter(spark));
        let json = metadata.get("avro.schema").ok_or(Fault::Damaged("it has no schema"))?;
        let schema = Parser::new(job.options.binary_as_string, job.wants_field_ids, &calendar).parse(json)?;
        if schema.row_bytes > job.host.memory_limit / 4 {
            return Err(blocks::too_large(schema.row_bytes));
        }
        let layout = tree::layout(&schema.columns, calendar.zone.as_deref()).into();
        let codec = blocks::codec(metadata.get("avro.codec").map_or(&[], Vec::as_slice))?;
        Ok(Self { job, schema, layout, codec, blocks: Mutex::new(blocks) })
    }

    fn decoder(&self) -> Outcome<Decoder> {
        let mut store = SchemaStore::new_with_type(FingerprintAlgorithm::Id);
        store.set(Fingerprint::Id(0), AvroSchema::new(self.schema.plain.clone())).map_err(malformed)?;
        let rows = if self.schema.has_empty_items { 1 } else { 4 * BATCH_BYTES / self.schema.row_bytes.max(1) };
        let builder =
            ReaderBuilder::new().with_writer_schema_store(store).with_batch_size(rows.clamp(1, MAX_BATCH_ROWS));
        builder.with_decoder_mode(DecoderMode::UnframedDatum).build_decoder().map_err(malformed)
    }

    fn read_blocks(&self, sink: &mut dyn Sink) -> Outcome<()> {
        let (chosen, mut decoder) = (sink.choose(self.header())?, self.decoder()?);
        let (mut stored, mut expanded, max_bytes) = (Vec::new(), Vec::new(), self.job.host.memory_limit / 4);
        let (mut held_rows, mut held_bytes, mut rows_left) = (0, 0, sink.rows_left());
        loop {
            let Some(rows) = lock(&self.blocks).next(&mut stored, max_bytes)? else { break };
            let mut bytes = blocks::expand(self.codec, &stored, &mut expanded, max_bytes)?;
            ensure(rows <= bytes.len().max(MAX_EMPTY_VALUES) as u64, "a block claims more rows than it can hold")?;
            for _ in 0..rows {
                let length = decoder.decode(bytes).map_err(malformed)?;
                (bytes, held_rows, held_bytes) = (&bytes[length..], held_rows + 1, held_bytes + length);
                if decoder.batch_is_full() || held_bytes > BATCH_BYTES || held_rows >= rows_left {
                    self.flush(&mut decoder, &chosen, sink)?;
                    (held_rows, held_bytes, rows_left) = (0, 0, sink.rows_left());
                }
            }
            ensure(bytes.is_empty(), "a block has more bytes than its rows take")?;
        }
        self.flush(&mut decoder, &chosen, sink)
    }

    fn flush(&self, decoder: &mut Decoder, chosen: &[Option<usize>], sink: &mut dyn Sink) -> Outcome<()> {
        self.job.control.check()?;
        let Some(records) = decoder.flush().map_err(malformed)? else { return Ok(()) };
        if self.schema.has_empty_items && records.columns().iter().any(has_too_many_items) {
            return Err(Fault::PastLimit("items in a row", MAX_EMPTY_VALUES));
        }
        sink.take(tree::batch(&self.schema.columns, chosen, records.num_rows(), |at| Ok(records.column(at).clone()))?)
    }
}

/// A file has no index of its blocks, so each part takes the next one until none is left.
impl Parts for AvroFile<'_> {
    fn header(&self) -> Header {
        Header { layout: self.layout.clone(), codecs: self.codec.into(), ..Header::default() }
    }

    fn count(&self) -> usize {
        self.job.threads()
    }

    fn read(&self, _: usize, sink: &mut dyn Sink) -> Outcome<()> {
        self.read_blocks(sink).inspect_err(|_| lock(&self.blocks).close())
    }
}

fn has_too_many_items(array: &ArrayRef) -> bool {
    array.len() > MAX_EMPTY_VALUES
        || match array.data_type() {
            DataType::List(_) => has_too_many_items(array.as_list::<i32>().values()),
            DataType::Struct(_) => array.as_struct().columns().iter().any(has_too_many_items),
            DataType::Union(fields, _) => fields.iter().any(|(tag, _)| has_too_many_items(array.as_union().child(tag))),
            _ => false,
        }
}
