//! Usage: floor SOURCE THREADS RUNS
//!
//! Prints the median milliseconds of measuring and of its floor, then the needed pages' stored and expanded bytes.

use std::error::Error;
use std::time::Instant;

use schema_profile_core::control::Control;
use schema_profile_core::source::{FileFormat, FileRequest, Host};
use schema_profile_core::stats::CachedFiles;
use schema_profile_reader::{NeededPages, measure_files};

fn main() -> Result<(), Box<dyn Error>> {
    let [_, source, threads, runs] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: floor SOURCE THREADS RUNS".into());
    };
    let request = FileRequest::new(source, FileFormat::Parquet, Host::unrestricted(threads.parse()?));
    let pages = NeededPages::find(&request)?;
    let (mut measuring, mut floor) = (Vec::new(), Vec::new());
    for _ in 0..runs.parse()? {
        let start = Instant::now();
        measure_files(&request, &CachedFiles::new(), &Control::default(), &mut drop)?;
        let between = Instant::now();
        pages.read_and_decompress()?;
        floor.push(between.elapsed());
        measuring.push(between - start);
    }
    for mut times in [measuring, floor] {
        times.sort();
        print!("{:.2} ", times.get(times.len() / 2).ok_or("RUNS must be positive")?.as_secs_f64() * 1000.0);
    }
    let (stored, expanded) = pages.bytes();
    println!("{stored} {expanded}");
    Ok(())
}
