//! Requests. The engine holds the memory that MPI may still touch until a test finds it done, and
//! gives each completion to exactly one caller.

use std::mem;

use crate::{
    Rank, Result, Tag,
    buffer::{Loan, Memory, Storage},
    gate::Patience,
    handle::{Handle, Kind, Slab},
    numbering::{ANY_SOURCE, ANY_TAG},
    point_to_point::Expectation,
    solo::Guarded,
    sys::{self, Raw, ffi},
};

/// The outcome of a receive, a probe or another transfer.
#[derive(Clone, Copy, Debug)]
pub struct Status {
    /// The sender.
    pub source: Rank,
    /// The message's tag.
    pub tag: Tag,
    /// The message's length.
    pub bytes: isize,
    /// Whether a cancellation came first.
    pub cancelled: bool,
}

impl Status {
    pub(crate) const EMPTY: Self =
        Self { source: ANY_SOURCE, tag: ANY_TAG, bytes: 0, cancelled: false };

    #[inline(always)]
    pub(crate) fn from_library(raw: &ffi::MPI_Status) -> Result<Self> {
        let bytes = match query!(MPI_Get_count(raw, sys::BYTE))? {
            bytes @ 0.. => bytes as isize,
            _ => isize::try_from(query!(MPI_Get_elements_x(raw, sys::BYTE))?)?,
        };
        Ok(Self { source: raw.MPI_SOURCE, tag: raw.MPI_TAG, bytes, cancelled: false })
    }
}

/// A send that has not finished.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Outgoing {
    pub destination: Rank,
    pub tag: Tag,
    /// Whether the program has no request left with which it could wait.
    pub released: bool,
}

pub(crate) enum Role {
    Send(Outgoing),
    Receive {
        expectation: Expectation,
        cancelling: bool,
    },
    File(crate::file::Expected),
    /// A collective or the like, which fills its whole buffer and has no status.
    Other,
}

impl Role {
    fn send(&self) -> Option<Outgoing> {
        if let Self::Send(send) = self { Some(*send) } else { None }
    }
}

/// An operation that MPI has started.
pub struct Request {
    raw: Raw<ffi::MPI_Request>,
    role: Role,
    loan: Loan,
    /// Whatever else MPI may use meanwhile.
    #[expect(dead_code)]
    keep: Option<Box<dyn Send>>,
}

/// A slot is empty while a thread has its request out to call MPI on it.
static REQUESTS: Guarded<Slab<Option<Request>>> = Guarded::new(Slab::new(Kind::Request));

#[inline(always)]
fn requests<R>(work: impl FnOnce(&mut Slab<Option<Request>>) -> R) -> R {
    // SAFETY: the closures of this file only move requests in and out, and look at their roles.
    unsafe { REQUESTS.with(work) }
}

impl Request {
    #[inline]
    pub(crate) fn new(raw: ffi::MPI_Request, role: Role, loan: Loan) -> Self {
        Self { raw: Raw(raw), role, loan, keep: None }
    }

    pub(crate) fn other(raw: ffi::MPI_Request, keep: impl Send + 'static) -> Self {
        Self::new(raw, Role::Other, Loan::Nothing).keeping(keep)
    }

    pub(crate) fn keeping(self, keep: impl Send + 'static) -> Self {
        Self { keep: Some(Box::new(keep)), ..self }
    }

    #[inline(always)]
    pub(crate) fn register(self) -> Handle {
        requests(
            #[inline(always)]
            |all| all.insert(Some(self)),
        )
    }

    /// The outcome, once there is one. MPI is done with a request that failed.
    #[inline(always)]
    fn test(&mut self) -> Option<Result<Status>> {
        let mut raw = sys::blank();
        let outcome = test(&mut self.raw.0, &mut raw)?;
        Some(match &self.role {
            Role::Receive { expectation, cancelling } => {
                if *cancelling && query!(MPI_Test_cancelled(&raw)).is_ok_and(|flag| flag != 0) {
                    Ok(Status { cancelled: true, ..Status::EMPTY })
                } else {
                    expectation.judge(outcome, &raw)
                }
            }
            Role::File(expected) => outcome.and_then(|()| expected.judge(&raw)),
            Role::Send(_) | Role::Other => outcome.map(|()| Status::EMPTY),
        })
    }

    #[inline(always)]
    fn deliver<M: Memory>(
        &mut self,
        status: Status,
        memory: impl FnOnce(Storage) -> Result<M>,
    ) -> Result<Status> {
        if let Loan::Incoming(delivery) = &mut self.loan {
            let arrived = if matches!(self.role, Role::Other) { isize::MAX } else { status.bytes };
            delivery.finish(arrived, memory)?;
        }
        Ok(status)
    }
}

/// Tests a request of the library. The result is `None` while it is unfinished.
#[inline]
pub(crate) fn test(
    request: &mut ffi::MPI_Request,
    status: &mut ffi::MPI_Status,
) -> Option<Result<()>> {
    let mut done = 0;
    let outcome = call!(MPI_Test(request, &mut done, status));
    (done != 0 || outcome.is_err()).then_some(outcome)
}

/// Waits for a request of the library that has no status.
#[inline]
pub(crate) fn wait(mut request: ffi::MPI_Request) -> Result<()> {
    let (mut status, mut patience) = (sys::blank(), Patience::default());
    loop {
        match test(&mut request, &mut status) {
            Some(outcome) => return outcome,
            None => patience.pause(),
        }
    }
}

/// Why a request cannot be taken out.
enum Absence {
    /// Another thread has it out.
    Busy,
    /// Another thread has been given its completion.
    Gone,
}

#[inline]
fn check_out(handle: Handle) -> std::result::Result<Request, Absence> {
    requests(|all| all.get(handle).ok_or(Absence::Gone)?.take().ok_or(Absence::Busy))
}

#[inline]
fn check_in(handle: Handle, request: Request) {
    requests(|all| *all.get(handle).expect("only its holder removes a request") = Some(request));
}

/// How long [`complete`] goes on. The order is that of `mpi4j.Transfer`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Until {
    /// Each request has been tested once.
    Tested,
    /// At least one has finished.
    Any,
    /// All have finished.
    All,
}

/// The most requests that a thread has out at once.
const BATCH: usize = 64;

/// A request that is out to be tested: its index, and whether it has finished.
type Trial = (usize, Request, bool);

/// Completes requests. `memory` lends the storage of the one at an index, if it has staged data to
/// deliver, and `report` hears the outcome of each that this call finishes.
pub fn complete<M: Memory>(
    handles: &[Handle],
    until: Until,
    memory: impl Fn(usize, Storage) -> Result<M>,
    mut report: impl FnMut(usize, Result<Status>),
) -> Result<()> {
    let mut trials = Vec::with_capacity(handles.len().min(BATCH));
    // Returns how many of a batch are still pending.
    let mut advance = |first: usize, misses: Option<u32>| {
        let batch = &handles[first..handles.len().min(first + BATCH)];
        let busy = requests(|all| take_out(all, batch, &mut trials));
        test_in_turn(&mut trials, misses, |index, request| {
            let Some(outcome) = request.test() else { return false };
            let deliver =
                |status| request.deliver(status, |storage| memory(first + index, storage));
            report(first + index, outcome.and_then(deliver));
            true
        });
        let unfinished = requests(|all| put_back(all, batch, &mut trials));
        trials.clear();
        busy + unfinished
    };
    let (starts, mut patience) = ((0..handles.len()).step_by(BATCH), Patience::default());
    if until == Until::All {
        // A short wait takes its requests in turn. A long one tests them all, since MPICH advances
        // some only when they are tested, and leaves other threads a chance at them.
        if !starts.clone().all(|first| advance(first, Some(1024)) == 0) {
            while starts.clone().map(|first| advance(first, None)).sum::<usize>() > 0 {
                patience.pause_while_open()?;
            }
        }
        return Ok(());
    }
    while starts.clone().map(|first| advance(first, None)).sum::<usize>() == handles.len() {
        if until == Until::Tested {
            crate::gate::note_vain_poll();
            break;
        }
        patience.pause_while_open()?;
    }
    Ok(())
}

/// Takes requests out, and returns how many another thread has out.
#[inline]
fn take_out(
    requests: &mut Slab<Option<Request>>,
    handles: &[Handle],
    trials: &mut Vec<Trial>,
) -> usize {
    let mut busy = 0;
    for (index, &handle) in handles.iter().enumerate() {
        match requests.get(handle).map(Option::take) {
            Some(Some(request)) => trials.push((index, request, false)),
            Some(None) => busy += 1,
            None => {}
        }
    }
    busy
}

/// Tests each request once, or, given a number of `misses`, each until it finishes or they run out.
#[inline(always)]
fn test_in_turn(
    trials: &mut [Trial],
    mut misses: Option<u32>,
    mut finish: impl FnMut(usize, &mut Request) -> bool,
) {
    for (index, request, finished) in trials {
        loop {
            *finished = finish(*index, request);
            match &mut misses {
                Some(0) if !*finished => return,
                Some(left) if !*finished => *left -= 1,
                _ => break,
            }
        }
    }
}

/// Ends the handles of the finished requests, puts the others back, and returns their number.
#[inline]
fn put_back(
    requests: &mut Slab<Option<Request>>,
    handles: &[Handle],
    trials: &mut Vec<Trial>,
) -> usize {
    let (mut at, all) = (0, trials.len());
    while let Some((index, _, finished)) = trials.get(at) {
        let handle = handles[*index];
        if *finished {
            requests.remove(handle);
            at += 1;
        } else {
            *requests.get(handle).expect("only its holder removes a request") =
                Some(trials.swap_remove(at).1);
        }
    }
    all - trials.len()
}

/// Works on a request once no other thread has it out, unless it has been completed.
fn with_request(handle: Handle, work: impl FnOnce(&mut Request) -> Result<()>) -> Result<()> {
    let mut patience = Patience::default();
    loop {
        match check_out(handle) {
            Ok(mut request) => {
                let outcome = work(&mut request);
                check_in(handle, request);
                return outcome;
            }
            Err(Absence::Busy) => patience.pause(),
            Err(_) => return Ok(()),
        }
    }
}

/// Asks for a receive to be cancelled. A send goes on: no current library can recall one.
pub fn cancel(handle: Handle) -> Result<()> {
    with_request(handle, |request| match &mut request.role {
        Role::Receive { cancelling, .. } if !*cancelling => {
            *cancelling = true;
            call!(MPI_Cancel(&mut request.raw.0))
        }
        Role::File(_) | Role::Other => fail!(Request, "only sends and receives can be cancelled"),
        _ => Ok(()),
    })
}

/// Notes that the program has given up its request, and so leaves a send to Finalize.
pub fn release(handle: Handle) -> Result<()> {
    with_request(handle, |request| {
        if let Role::Send(send) = &mut request.role {
            send.released = true;
        }
        Ok(())
    })
}

fn select<T>(choose: impl Fn(Handle, &Role) -> Option<T>) -> Vec<T> {
    requests(|all| {
        all.entries().filter_map(|(handle, slot)| choose(handle, &slot.as_ref()?.role)).collect()
    })
}

pub(crate) fn unfinished_sends() -> Vec<Outgoing> {
    select(|_, role| role.send())
}

pub(crate) fn cancel_receives() {
    for handle in select(|handle, role| matches!(role, Role::Receive { .. }).then_some(handle)) {
        if let Err(error) = cancel(handle) {
            log::warn!("cannot cancel a pending receive: {error}");
        }
    }
}

/// For Finalize: tests each request for as long as `matters` holds for it, which is told of sends.
/// Finished requests are leaked, since the runtime behind their callbacks may have stopped.
pub(crate) fn drain(matters: impl Fn(Option<Outgoing>) -> bool) {
    drain_these(select(|handle, role| Some((handle, role.send()))), matters);
}

/// For Finalize: waits for the reads and writes of files, however long they take.
pub(crate) fn finish_file_transfers() {
    let files = select(|handle, role| matches!(role, Role::File(_)).then_some((handle, None)));
    drain_these(files, |_| true);
}

fn drain_these(
    mut pending: Vec<(Handle, Option<Outgoing>)>,
    matters: impl Fn(Option<Outgoing>) -> bool,
) {
    let mut patience = Patience::default();
    while !pending.is_empty() {
        pending.retain(|&(handle, send)| {
            matters(send)
                && match check_out(handle) {
                    Ok(mut request) => {
                        let unfinished = request.test().is_none();
                        if unfinished {
                            check_in(handle, request);
                        } else {
                            requests(|all| all.remove(handle));
                            mem::forget(request);
                        }
                        unfinished
                    }
                    Err(absence) => matches!(absence, Absence::Busy),
                }
        });
        patience.pause();
    }
}
