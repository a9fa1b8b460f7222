//! Runs the tasks that one file yields in turn on several threads, and takes their results in order.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use schema_profile_core::control::lock;
use schema_profile_core::error::Result;

use super::pool::{STACK_BYTES, caught};
use crate::measure::Job;

/// How far each thread may run ahead of the results that have been taken, in tasks of the usual weight.
const LEAD: usize = 3;

pub(crate) struct Task<I> {
    pub value: I,
    /// The memory that it holds, as a multiple of the usual.
    pub weight: usize,
    pub is_last: bool,
}

struct State<N, T> {
    /// `None` while a thread is calling it.
    next: Option<N>,
    is_ended: bool,
    /// Each task that has not been taken, with its weight, and its result once there is one.
    pending: VecDeque<(usize, Option<Result<T>>)>,
    taken: usize,
    threads: usize,
}

struct Shared<'a, N, F, T> {
    job: &'a Job<'a>,
    file: usize,
    work: F,
    state: Mutex<State<N, T>>,
    changed: Condvar,
}

/// `next` is called by one thread at a time, which then does the `work` while another calls `next`. This thread is
/// one of them, and alone calls `take`. Others join as the job's threads fall idle. Each has a `W` of its own.
pub(crate) fn run<W: Default + Send, I, T: Send>(
    job: &Job,
    file: usize,
    next: impl FnMut(&mut W) -> Result<Task<I>> + Send,
    work: impl Fn(&mut W, I) -> Result<T> + Sync,
    mut take: impl FnMut(T) -> Result<ControlFlow<()>>,
) -> Result<Vec<W>> {
    let state = Mutex::new(State { next: Some(next), is_ended: false, pending: VecDeque::new(), taken: 0, threads: 1 });
    let shared = &Shared { job, file, work, state, changed: Condvar::new() };
    std::thread::scope(|scope| {
        let (mut worker, mut helpers) = (W::default(), Vec::new());
        let outcome = caught(job, file, || {
            let mut state = lock(&shared.state);
            while !(state.is_ended && state.pending.is_empty()) {
                let Some(result) = state.pending.front_mut().and_then(|(_, result)| result.take()) else {
                    state = shared.step(state, &mut worker);
                    continue;
                };
                drop(state);
                if take(result?)?.is_break() {
                    break;
                }
                state = lock(&shared.state);
                state.pending.pop_front();
                state.taken += 1;
                // Not before a first result, so that a small file or a small limit starts no thread.
                while !state.is_ended && job.idle.claim() {
                    let builder = std::thread::Builder::new().stack_size(STACK_BYTES);
                    // Where the system refuses a thread, the others do its work.
                    helpers.extend(builder.spawn_scoped(scope, || shared.help()));
                    state.threads = 1 + helpers.len();
                }
                shared.changed.notify_all();
            }
            Ok(())
        });
        lock(&shared.state).is_ended = true;
        shared.changed.notify_all();
        let helped = helpers.into_iter().map(|helper| helper.join().expect("a task's panic is caught"));
        outcome.map(|()| helped.chain([worker]).collect())
    })
}

impl<N, F, T> Shared<'_, N, F, T> {
    fn help<W: Default, I>(&self) -> W
    where
        N: FnMut(&mut W) -> Result<Task<I>>,
        F: Fn(&mut W, I) -> Result<T>,
    {
        self.job.control.turn_to(Some(&self.job.listing.files[self.file].path));
        let (mut worker, mut state) = (W::default(), lock(&self.state));
        while !state.is_ended {
            state = self.step(state, &mut worker);
        }
        drop(state);
        self.job.control.turn_to(None);
        self.job.idle.add(1);
        worker
    }

    /// Does one task, or waits until something has changed.
    fn step<'s, W, I>(&'s self, mut state: MutexGuard<'s, State<N, T>>, worker: &mut W) -> MutexGuard<'s, State<N, T>>
    where
        N: FnMut(&mut W) -> Result<Task<I>>,
        F: Fn(&mut W, I) -> Result<T>,
    {
        let weight: usize = state.pending.iter().map(|(weight, _)| weight).sum();
        let may_begin = !state.is_ended && weight < LEAD * state.threads;
        let Some(mut next) = state.next.take_if(|_| may_begin) else {
            return self.changed.wait(state).unwrap_or_else(PoisonError::into_inner);
        };
        drop(state);
        let task = caught(self.job, self.file, || self.job.control.check().and_then(|()| next(worker)));

        state = lock(&self.state);
        let number = state.taken + state.pending.len();
        state.pending.push_back((task.as_ref().map_or(1, |task| task.weight.max(1)), None));
        state.is_ended |= task.as_ref().map_or(true, |task| task.is_last);
        state.next = Some(next);
        drop(state);
        self.changed.notify_all();
        let result = task.and_then(|task| caught(self.job, self.file, || (self.work)(worker, task.value)));

        state = lock(&self.state);
        let position = number - state.taken;
        state.pending[position].1 = Some(result);
        self.changed.notify_all();
        state
    }
}
