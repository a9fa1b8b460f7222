//! Runs files, and the parts of large files, on several threads.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicIsize, Ordering::Relaxed};
use std::sync::{Arc, Condvar, Mutex, PoisonError};

use schema_profile_core::control::lock;
use schema_profile_core::error::{Error, Result, excerpt};
use schema_profile_core::fault::Fault;

use crate::measure::Job;

/// Enough for the deepest nesting that a file may have, in an unoptimized build too.
pub const STACK_BYTES: usize = 16 << 20;

/// How many of a job's threads have no file to work on, and so may help with another's.
#[derive(Default)]
pub(crate) struct IdleThreads(AtomicIsize);

impl IdleThreads {
    pub fn add(&self, threads: isize) {
        self.0.fetch_add(threads, Relaxed);
    }

    pub fn claim(&self) -> bool {
        self.0.fetch_update(Relaxed, Relaxed, |idle| (idle > 0).then_some(idle - 1)).is_ok()
    }
}

pub(crate) trait Work: Sync {
    /// What a thread keeps from one task to the next.
    type Worker: Default;
    type Opened: Send + Sync;

    /// Deals with a small file, or hands back a large one with the number of its parts.
    fn open(&self, worker: &mut Self::Worker, file: usize) -> Result<Option<(Self::Opened, usize)>>;

    fn part(&self, worker: &mut Self::Worker, opened: &Self::Opened, part: usize) -> Result<()>;
}

struct Split<T> {
    file: usize,
    opened: Arc<T>,
    parts: std::ops::Range<usize>,
}

struct Queue<'a, T> {
    files: &'a [usize],
    /// How many of them have been begun.
    turn: usize,
    split: Vec<Split<T>>,
    opening: usize,
    /// The failure in the earliest file, so that the same files give the same error.
    failure: Option<(usize, Error)>,
}

/// Parts come before further files, so no more files are open than there are threads.
pub(crate) fn run<W: Work>(work: &W, job: &Job, files: &[usize], threads: usize) -> Result<()> {
    job.control.expect(files.len(), files.iter().map(|file| job.listing.files[*file].size).sum());
    let queue = Mutex::new(Queue { files, turn: 0, split: Vec::new(), opening: 0, failure: None });
    let opened = Condvar::new();
    let serve = || {
        serve(work, job, &queue, &opened);
        job.idle.add(1);
    };
    std::thread::scope(|scope| {
        for _ in 1..threads {
            // Where the system refuses a thread, the others do its work.
            let builder = std::thread::Builder::new().stack_size(STACK_BYTES);
            job.idle.add(-1);
            drop(builder.spawn_scoped(scope, serve).inspect_err(|_| job.idle.add(1)));
        }
        serve();
    });
    job.idle.add(-1);
    lock(&queue).failure.take().map_or(Ok(()), |(_, error)| Err(error))
}

fn serve<W: Work>(work: &W, job: &Job, shared: &Mutex<Queue<W::Opened>>, wake: &Condvar) {
    let mut worker = W::Worker::default();
    let mut queue = lock(shared);
    while queue.failure.is_none() {
        queue.split.retain(|split| !split.parts.is_empty());
        let next_part =
            queue.split.first_mut().and_then(|split| Some((split.file, split.opened.clone(), split.parts.next()?)));
        let (file, result) = if let Some((file, opened, part)) = next_part {
            drop(queue);
            let result = guarded(job, file, || work.part(&mut worker, &opened, part));
            drop(opened);
            queue = lock(shared);
            (file, result)
        } else if let Some(&file) = queue.files.get(queue.turn) {
            job.listing.look_ahead(queue.files, queue.turn);
            (queue.turn, queue.opening) = (queue.turn + 1, queue.opening + 1);
            drop(queue);
            let result = guarded(job, file, || work.open(&mut worker, file));
            queue = lock(shared);
            queue.opening -= 1;
            if queue.turn == queue.files.len() {
                wake.notify_all();
            }
            let share = |large: Option<(W::Opened, usize)>| {
                queue.split.extend(large.map(|(opened, parts)| Split {
                    file,
                    opened: Arc::new(opened),
                    parts: 0..parts,
                }));
            };
            (file, result.map(share))
        } else if queue.opening > 0 {
            job.control.turn_to(None);
            job.idle.add(1);
            queue = wake.wait(queue).unwrap_or_else(PoisonError::into_inner);
            job.idle.add(-1);
            continue;
        } else {
            return job.control.turn_to(None);
        };
        if let Err(error) = result
            && queue.failure.as_ref().is_none_or(|(earliest, _)| file < *earliest)
        {
            queue.failure = Some((file, error));
        }
    }
}

/// All work on a file goes through here, so that a crash or a panic in a decoder is laid to that file.
pub(crate) fn guarded<T>(job: &Job, file: usize, task: impl FnOnce() -> Result<T>) -> Result<T> {
    job.control.check()?;
    job.control.turn_to(Some(&job.listing.files[file].path));
    caught(job, file, task)
}

pub(super) fn caught<T>(job: &Job, file: usize, task: impl FnOnce() -> Result<T>) -> Result<T> {
    let path = &job.listing.files[file].path;
    catch_unwind(AssertUnwindSafe(task)).unwrap_or_else(|panic| {
        let said = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        let error = Fault::Damaged("its decoder failed").about(&format!("file \"{path}\""), job.host.memory_limit);
        Err(error.with_detail(format!("The decoder panicked: {}.", excerpt(said.unwrap_or_default()))))
    })
}
