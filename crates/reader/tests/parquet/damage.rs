//! A damaged file gives a result or an error that names it: never a panic, and never a hang.

use std::{fs, sync::mpsc, thread, time::Duration};

use rand::{Rng, SeedableRng, rngs::StdRng};
use schema_profile_core::error::Code;
use schema_profile_core::source::Host;

use crate::compare::measure;
use crate::generator::{numbered, pick, random_type, write_file};
use crate::seeds;

const NAME: &str = "damaged.parquet";
const COPIES_PER_FILE: usize = 50;
/// A healthy case takes a millisecond.
const PATIENCE: Duration = Duration::from_secs(20);

fn damage(rng: &mut StdRng, intact: &[u8]) -> Vec<u8> {
    let mut bytes = intact.to_vec();
    let trailer = bytes.len() - 8;
    let footer = trailer - u32::from_le_bytes(*bytes[trailer..].first_chunk().unwrap()) as usize;
    let region = pick(rng, &[0..footer, footer..bytes.len()]);
    let at = rng.random_range(region.clone());
    match rng.random_range(0..10) {
        0 => bytes.truncate(at),
        // The footer survives, and points at the wrong bytes or past the end.
        1 => drop(bytes.drain(at.min(footer - 1)..footer)),
        // Makes huge lengths, counts and varints, or empty ones.
        2 | 3 => {
            let end = bytes.len().min(at + rng.random_range(1..10));
            bytes[at..end].fill(pick(rng, &[0x00, 0x7F, 0xFF, 0xFF]));
        }
        _ => {
            for _ in 0..rng.random_range(1..=3) {
                bytes[rng.random_range(region.clone())] ^= 1 << rng.random_range(0..8);
            }
        }
    }
    bytes
}

#[test]
fn damaged_files_fail_cleanly() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(NAME);
    let (mut results, mut errors) = (0, 0);
    for seed in seeds(80) {
        let rng = &mut StdRng::seed_from_u64(seed);
        let columns = numbered((0..3).map(|_| random_type(rng, 2)));
        let row_groups = pick(rng, &[&[40][..], &[9, 20]]);
        write_file(rng, &path, &columns, row_groups);
        let intact = fs::read(&path).unwrap();

        for copy in 0..COPIES_PER_FILE {
            fs::write(&path, damage(rng, &intact)).unwrap();
            let (path, (sender, receiver)) = (path.clone(), mpsc::channel());
            thread::spawn(move || {
                let mut host = Host::unrestricted(1 + copy % 2);
                host.memory_limit = 64 << 20;
                sender.send(measure(&path, &host)).ok();
            });
            match receiver.recv_timeout(PATIENCE) {
                Ok(Ok(_)) => results += 1,
                Ok(Err(error)) if error.code != Code::Internal && error.message.contains(NAME) => errors += 1,
                Ok(Err(error)) => panic!("seed {seed}, copy {copy}: {error:?}"),
                Err(silence) => panic!("seed {seed}, copy {copy}: a hang or a panic: {silence}"),
            }
        }
    }
    assert!(results > errors / 10 && errors > results / 10, "{results} results, {errors} errors");
}
