//! Excel workbooks. A sheet is read as a text file is: its cells give evidence, and the source decides the types.

mod archive;
mod cell;
mod sheet;
mod table;

use schema_profile_core::error::Result;
use schema_profile_core::fault::Outcome;
use schema_profile_core::stats::{Evidence, SharedStats};

use super::text::read::Rows;
use super::text::{Input, Survey};
use super::{Format, Header, Sink};
use crate::batch::written::Kind;
use crate::measure::Job;
use crate::runtime::memory::{Memory, Room};
use crate::runtime::pool::{self, Work};
use table::Table;

pub(crate) struct Xlsx;

impl Format for Xlsx {
    fn read(&self, job: &Job, file: usize, sink: &mut dyn Sink) -> Outcome<()> {
        let (input, memory) = (Input::new(job, file, 1), Memory::default());
        let mut workbook = Room::new(job.host.memory_limit, 1).run(&memory, || archive::open(&input, &memory))?;
        let mut table = Table::open(&input, &mut workbook)?;
        let mut rows = Rows::new(sink, &input);
        let read = write_rows(&input, &mut table, &mut rows);
        let read = rows.flush().map_err(Into::into).and(read);
        // The rows before a limit have their warnings too.
        read.and(job.note(file, table.notes()).map_err(Into::into))
    }

    fn measure(&self, job: &Job, files: &[usize], stats: &SharedStats) -> Result<()> {
        let threads = job.threads().min(files.len());
        pool::run(&Scan { job, stats, threads, room: Room::new(job.host.memory_limit, threads) }, job, files, threads)
    }
}

fn write_rows(input: &Input, table: &mut Table, rows: &mut Rows) -> Outcome<()> {
    let (is_unnamed, mut width) = (!table.is_named, table.names.len());
    let header = || Header { is_unnamed, ..Header::default() };
    if width == 0 {
        return Ok(());
    }
    let hint = "If its first row is data, set option \"header\" to false.";
    let if_none_wanted = (!is_unnamed).then(|| input.refusal("its header names none of the declared columns", hint));
    rows.choose(&table.names, Header { if_none_wanted, ..header() })?;
    while let Some(row) = table.next()? {
        if table.names.len() > std::mem::replace(&mut width, table.names.len()) {
            rows.choose(&table.names, header())?;
        }
        rows.add(row.number, |column, values| match row.cells.binary_search_by_key(&column, |cell| cell.0) {
            Ok(at) => values.push(row.cells[at].1.written_kind(), &row.cells[at].1.text),
            Err(_) => values.push(Kind::Null, ""),
        })?;
    }
    Ok(())
}

fn survey(input: &Input, memory: &Memory) -> Outcome<Survey> {
    let mut workbook = archive::open(input, memory)?;
    let mut table = Table::open(input, &mut workbook)?;
    let (mut columns, mut rows) = (vec![Evidence::default(); table.names.len()], 0);
    while let Some(row) = table.next()? {
        rows += 1;
        columns.resize_with(table.names.len(), Evidence::default);
        row.cells.iter().for_each(|(column, cell)| cell.add_to(&mut columns[*column], row.number));
    }
    input.job.note(input.file, table.notes())?;
    Ok(Survey {
        columns: table.names.into_iter().zip(columns).collect(),
        rows,
        compression: "deflate",
        ..Survey::default()
    })
}

struct Scan<'a> {
    job: &'a Job<'a>,
    stats: &'a SharedStats,
    threads: usize,
    room: Room,
}

impl Work for Scan<'_> {
    type Worker = Memory;
    type Opened = ();

    fn open(&self, memory: &mut Memory, file: usize) -> Result<Option<((), usize)>> {
        let input = Input::new(self.job, file, self.threads);
        let survey = self.room.run(memory, || survey(&input, memory));
        survey.map_err(|fault| self.job.explain(fault, file, None))?.record(&input, self.stats).map(|()| None)
    }

    fn part(&self, _: &mut Memory, (): &(), _: usize) -> Result<()> {
        Ok(())
    }
}
