//! Testing and waiting for any number of requests, with one call of the library for all.
//!
//! The frame's list starts with the handles, of which null ones are skipped. Behind them this puts a
//! [`Report`] for each request that it finishes.

use std::mem::offset_of;

use super::{Purpose, Request, Status, table::Claim};
use crate::{
    Error, Result,
    buffer::Memory,
    call::{Call, Lent},
    error::Class,
    facts::{self, Fact},
    frame::{Frame, Role, SLOT_BYTES, Shape, flag, numbered},
    handle::Handle,
    progress,
    sys::{self, ffi},
};

/// When a completion has done enough.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Until {
    Some,
    All,
}

numbered! {
    /// How a request has finished.
    Ending {
        /// The detail is what to write back, if anything.
        Done "DONE",
        Cancelled "CANCELLED",
        /// The detail is for [`Workspace::failure`].
        Failed "FAILED",
        /// The detail is for [`Workspace::deliver`], which needs the request's array.
        Undelivered "UNDELIVERED",
    }
}

#[repr(C)]
pub(crate) struct Report {
    /// The position of the request's handle, and above that its [`Ending`].
    index: u64,
    bytes: isize,
    envelope: i64,
    detail: u64,
}

impl Report {
    pub const OFFSETS: &[(&str, usize)] = &[
        ("INDEX", offset_of!(Self, index)),
        ("BYTES", offset_of!(Self, bytes)),
        ("ENVELOPE", offset_of!(Self, envelope)),
        ("DETAIL", offset_of!(Self, detail)),
        ("SIZE", size_of::<Self>()),
    ];
}

/// While a wait for all spins, it looks at only so many requests at a time. Else one for very many
/// that finish one by one would take quadratic time.
const WINDOW: usize = 64;

/// What a frame needs for completing requests. It keeps its room from call to call.
#[derive(Default)]
pub struct Workspace {
    tester: Tester,
    left: Left,
}

/// The arrays of `MPI_Testsome`.
#[derive(Default)]
pub(super) struct Tester {
    raws: Vec<ffi::MPI_Request>,
    indices: Vec<i32>,
    statuses: Vec<ffi::MPI_Status>,
    /// Whether another thread had one of the requests at the last test.
    met_claim: bool,
}

/// What the last completion left for its caller to fetch.
#[derive(Default)]
struct Left {
    failures: Vec<Error>,
    deliveries: Vec<Option<(Request, isize)>>,
}

impl Tester {
    /// Tests requests up to `tries` times, and returns whether enough of them have finished, here or
    /// on other threads. `finish` gets each that finishes here, with its position.
    #[inline(always)]
    pub(super) fn test(
        &mut self,
        handles: &[Handle],
        tries: u32,
        until: Until,
        mut finish: impl FnMut(usize, Request, Result<()>, &ffi::MPI_Status),
    ) -> Result<bool> {
        if self.raws.len() < handles.len() {
            self.grow(handles.len())?;
        }
        let raws = &mut self.raws[..handles.len()];
        let mut claim = Claim::empty();
        claim.fill(handles, raws);
        let held = claim.held;
        self.met_claim = claim.busy > 0 || claim.any_gone;
        for _ in 0..tries {
            if claim.held == 0 || until == Until::Some && claim.held < held {
                break;
            }
            let (done, outcome) = test_some(raws, &mut self.indices, &mut self.statuses);
            for (&index, status) in self.indices[..done].iter().zip(&self.statuses) {
                let index = index.unsigned_abs() as usize;
                let own = if outcome.is_ok() {
                    Ok(())
                } else {
                    own_outcome(&outcome, status, handles.len())
                };
                match (super::may_have_stages() && own.is_ok())
                    .then(|| claim.advance(handles[index]))
                {
                    Some(Some(next)) => raws[index] = next,
                    _ => finish(index, claim.take(handles[index]), own, status),
                }
            }
            if let Err(error) = outcome {
                return fail_unreported(&mut claim, (handles, raws), error, done, finish);
            }
        }
        Ok(match until {
            Until::Some => claim.held < held || claim.any_gone || held + claim.busy == 0,
            Until::All => claim.held + claim.busy == 0,
        })
    }

    #[cold]
    fn grow(&mut self, count: usize) -> Result<()> {
        i32::try_from(count)?;
        self.raws.resize(count, sys::REQUEST_NULL);
        self.indices.resize(count, 0);
        self.statuses.resize(count, sys::blank());
        Ok(())
    }
}

impl Workspace {
    /// The error of a request that the last completion reported as failed.
    pub fn failure(&self, number: usize) -> &Error {
        &self.left.failures[number]
    }

    /// Writes the data of a request that the last completion reported as undelivered to its array.
    /// Returns the number of its failure, if it cannot.
    pub fn deliver<M: Memory>(&mut self, number: usize, array: M, shape: Shape) -> Option<usize> {
        let left = &mut self.left;
        let (request, bytes) = left.deliveries[number].take()?;
        let error = request.delivery()?.store(bytes, &array, shape).err()?;
        Some(left.keep(error))
    }
}

/// Returns how many requests have finished. MPI is done with one that failed.
#[inline(always)]
fn test_some(
    raws: &mut [ffi::MPI_Request],
    indices: &mut [i32],
    statuses: &mut [ffi::MPI_Status],
) -> (usize, Result<()>) {
    if let [raw] = raws {
        indices[0] = 0;
        return progress::test(raw, &mut statuses[0]).map_or((0, Ok(())), |outcome| (1, outcome));
    }
    let (mut done, statuses) = (0, statuses.as_mut_ptr());
    #[allow(clippy::cast_possible_truncation, clippy::cast_possible_wrap)] // `grow` has checked it.
    let count = raws.len() as i32;
    let outcome =
        call!(MPI_Testsome(count, raws.as_mut_ptr(), &mut done, indices.as_mut_ptr(), statuses));
    (usize::try_from(done).unwrap_or(0), outcome)
}

/// The outcome of one of the requests whose test has failed.
#[cold]
fn own_outcome(outcome: &Result<()>, status: &ffi::MPI_Status, requests: usize) -> Result<()> {
    match outcome {
        Err(error) if requests == 1 => Err(Error::new(error.class(), format_args!("{error}"))),
        _ if status.MPI_ERROR == 0 => Ok(()),
        _ => Err(sys::failure("MPI_Testsome", status.MPI_ERROR)),
    }
}

/// Open MPI frees every request that has failed, also one that another thread's progress finished
/// too late to be reported. Returns that the caller should test again, or the call's own failure.
#[cold]
fn fail_unreported(
    claim: &mut Claim,
    (handles, raws): (&[Handle], &[ffi::MPI_Request]),
    error: Error,
    reported: usize,
    mut finish: impl FnMut(usize, Request, Result<()>, &ffi::MPI_Status),
) -> Result<bool> {
    let is_open = |raw: &ffi::MPI_Request| *raw != sys::REQUEST_NULL;
    let open: std::collections::BTreeSet<_> = handles
        .iter()
        .zip(raws)
        .filter(|(_, raw)| is_open(raw))
        .map(|(handle, _)| handle)
        .collect();
    let mut any = reported > 0;
    for (index, handle) in handles.iter().enumerate() {
        if !open.contains(handle) && claim.holds(*handle) {
            let failure = Error::new(Class::InStatus, format_args!("{error}"));
            finish(index, claim.take(*handle), Err(failure), &sys::blank());
            any = true;
        }
    }
    if any { Ok(false) } else { Err(error) }
}

/// Writes the reports of one completion.
struct Reporter<'f, M> {
    frame: &'f Frame,
    /// The call lends no array, but writing to direct memory needs none.
    no_array: &'f M,
    left: &'f mut Left,
    reports: *mut Report,
    count: usize,
    /// The bytes of the slots that hold data for the caller to store.
    used: usize,
}

impl<M: Memory> Reporter<'_, M> {
    #[inline(always)]
    fn add(
        &mut self,
        index: usize,
        (outcome, raw): (Result<()>, &ffi::MPI_Status),
        request: Request,
    ) {
        let outcome = match request.disagreement() {
            Some(error) => Err(error),
            None => request.judge(outcome, raw, &self.frame.tally),
        };
        facts::note(|| request.fact(outcome.as_ref().ok()?.as_ref()?));
        let (status, (ending, detail)) = match outcome {
            Ok(Some(status)) => (status, self.deliver(request, status.bytes)),
            Ok(None) => (Status::EMPTY, (Ending::Cancelled, 0)),
            Err(error) => {
                if request.comparison.is_some() {
                    // The collective itself may never finish.
                    std::mem::forget(request);
                }
                (Status::EMPTY, self.left.fail(error))
            }
        };
        let (index, envelope) = (index as u64 | (ending as u64) << 32, status.envelope.word());
        // SAFETY: there is room for a report for each handle, and a request finishes once.
        unsafe {
            self.reports.add(self.count).write(Report {
                index,
                bytes: status.bytes,
                envelope,
                detail,
            })
        };
        self.count += 1;
    }

    #[inline(always)]
    fn deliver(&mut self, request: Request, arrived: isize) -> (Ending, u64) {
        let Some(delivery) = request.delivery() else { return (Ending::Done, 0) };
        let bytes = delivery.bytes(if matches!(request.purpose, Purpose::Collective(_)) {
            isize::MAX
        } else {
            arrived
        });
        let end = self.used + bytes.unsigned_abs().next_multiple_of(size_of::<i64>());
        if bytes == 0 {
            return (Ending::Done, 0);
        } else if delivery.is_direct() {
            let outcome = delivery.store(bytes, self.no_array, Shape(0));
            return outcome.map_or_else(|error| self.left.fail(error), |()| (Ending::Done, 0));
        } else if end <= 2 * SLOT_BYTES {
            let slots = self.frame.slot(Role::Send);
            // SAFETY: the two slots follow each other, and have the room.
            if let Some(order) = unsafe { delivery.move_to_slots(bytes, slots, self.used) } {
                self.used = end;
                return (Ending::Done, order.0);
            }
        }
        self.left.deliveries.push(Some((request, bytes)));
        (Ending::Undelivered, self.left.deliveries.len() as u64 - 1)
    }
}

impl Request {
    /// What it has done, now that it has finished.
    fn fact(&self, status: &Status) -> Option<Fact> {
        let owner = self.posting.owner;
        match self.purpose {
            Purpose::Send(send) => Some(Fact::Sent { owner, to: send.to }),
            Purpose::Receive { .. } => Some(Fact::Received { owner, from: status.envelope }),
            Purpose::Collective(_) => {
                Some(Fact::Completed { owner, number: self.posting.count.unsigned_abs() })
            }
            _ => None,
        }
    }
}

impl Left {
    /// Returns the failure's number.
    #[cold]
    fn keep(&mut self, error: Error) -> usize {
        self.failures.push(error);
        self.failures.len() - 1
    }

    fn fail(&mut self, error: Error) -> (Ending, u64) {
        (Ending::Failed, self.keep(error) as u64)
    }
}

/// `MPI_Testsome`, `MPI_Waitsome` or `MPI_Waitall`, by `until` and the frame's form. The result is
/// the number of reports.
#[inline(always)]
pub(crate) fn complete<A: Lent>(
    call: &Call<'_, A>,
    workspace: &mut Workspace,
    until: Until,
) -> Result<()> {
    let (frame, no_array) = (call.frame, call.argument(Role::Receive, "").memory);
    let (list, count) = (frame.words(), usize::try_from(frame.position)?);
    let words = count.saturating_mul(1 + size_of::<Report>() / size_of::<Handle>());
    assert!(words <= list.len(), "the frame's list has no room for the reports");
    // SAFETY: the list has the handles, and room behind them that nothing else refers to.
    let (handles, reports) = unsafe {
        (std::slice::from_raw_parts(list.cast::<Handle>(), count), list.cast::<Handle>().add(count))
    };
    let Workspace { tester, left } = workspace;
    if left.failures.len() + left.deliveries.len() > 0 {
        *left = Left::default();
    }
    let mut reporter =
        Reporter { frame, no_array, left, reports: reports.cast(), count: 0, used: 0 };
    let mut first = 0;
    let outcome = frame.wait(
        count,
        #[inline(always)]
        |tries| loop {
            // A long wait tests them all, since MPICH advances some only when they are tested.
            let end =
                if until == Until::All && tries > 1 { count.min(first + WINDOW) } else { count };
            let before = reporter.count;
            let is_enough = tester.test(
                &handles[first..end],
                tries,
                until,
                #[inline(always)]
                |index, request, outcome, raw| {
                    reporter.add(first + index, (outcome, raw), request);
                },
            )?;
            match until {
                Until::Some if is_enough || reporter.count > before => break Ok(Some(())),
                Until::All if is_enough && end == count => break Ok(Some(())),
                Until::All if is_enough => first = end,
                _ => break Ok(None),
            }
        },
    );
    frame.report(isize::try_from(reporter.count)?);
    frame.raise(if tester.met_claim { flag::BUSY } else { 0 });
    match outcome {
        // Requests that have finished must be reported. The caller then meets the failure again.
        Err(error) if reporter.count == 0 || error.class() == Class::Interrupted => Err(error),
        _ => Ok(()),
    }
}
