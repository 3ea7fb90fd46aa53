//! Requests. The engine holds the memory that MPI may still touch until a test finds it done, and
//! gives each completion to exactly one caller.

pub(crate) mod background;
pub mod complete;
mod status;
mod table;

use std::{
    mem::{self, ManuallyDrop},
    ops::{Deref, DerefMut},
    ptr::NonNull,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

pub use complete::Workspace;
pub(crate) use status::{CheckedReceive, FileTransfer, OBJECT_MARK, PostedReceive, Status};
use table::Claim;
pub(crate) use table::copied_bytes;

use crate::{
    Error, Result,
    buffer::Delivery,
    check::{self, collective::Pending},
    frame::{Envelope, Frame, Role},
    handle::Handle,
    holdings::{Header, Holdings},
    library::{self, Quirk},
    op::flagged::Flagged,
    progress,
    routine::Routine,
    sys::{self, Raw, ffi},
    tally::Tally,
};

/// Libraries send this many bytes in one piece, without waiting for the receiver.
pub(crate) const SENT_AT_ONCE: isize = 256;

/// A send that has not finished.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PostedSend {
    pub to: Envelope,
    /// Whether it goes to the rank itself, which at Finalize will not receive it any more.
    pub is_to_self: bool,
    /// Whether it is the engine's own, and so is never reported.
    pub is_hidden: bool,
    /// The bytes of its copy, if it is a standard send that has returned.
    pub copied: u32,
    /// Whether it is a standard send that `--check` has made synchronous.
    pub is_unbuffered: bool,
    /// Whether the program has called its blocking form, for which the caller waits.
    pub is_awaited: bool,
}

/// The arguments that started a request, for a report that has to name it.
#[derive(Clone, Copy)]
pub(crate) struct Posting {
    pub operation: u8,
    pub owner: Handle,
    pub peer: Envelope,
    pub datatype: Handle,
    /// The items, or the number of a collective call in its history.
    pub count: i64,
}

impl Posting {
    /// That of one side of a frame.
    #[inline(always)]
    pub fn of(frame: &Frame, role: Role) -> Self {
        let side = &frame.sides[role as usize];
        Self {
            operation: frame.order.operation,
            owner: frame.owner,
            peer: if role == Role::Send { frame.to } else { frame.from },
            datatype: side.datatype,
            count: side.count as i64,
        }
    }
}

/// The rest of a non-blocking collective whose ranks compare their arguments. That comparison is the
/// request's first stage.
pub(crate) struct Comparison {
    pub pending: Box<Pending>,
    pub collective: Raw<ffi::MPI_Request>,
}

#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    Send(PostedSend),
    Receive {
        posted: PostedReceive,
        is_cancelling: bool,
        is_from_any: bool,
    },
    File(FileTransfer),
    /// It fills its whole buffer, perhaps with the result of a user operation, and has no status.
    Collective(Option<NonNull<Flagged>>),
    /// It makes an object. If it fails, the function cleans up and explains the error.
    Creation(NonNull<OnFailure>),
    /// It has neither a status nor data to deliver.
    Other,
}

impl Purpose {
    /// Whether another rank may be waiting for the library to send this one's data.
    #[inline(always)]
    fn moves_data(self) -> bool {
        matches!(self, Self::Send(_) | Self::Collective(_))
    }

    /// How many requests the library makes for one. Only a collective's are a guess.
    #[inline(always)]
    fn load(self) -> u8 {
        match self {
            Self::Receive { is_from_any: true, .. } => 2,
            Self::Collective(_) => 8,
            _ => 1,
        }
    }
}

/// Against [`Quirk::RunsOutOfRequests`]. Call before asking the library for a request of the program's.
#[inline(always)]
pub(crate) fn ensure_room() -> Result<()> {
    ensure_load_below(MOST_LOAD)
}

/// The same for the send of a copy, which a program that has been refused may need to go on.
#[inline(always)]
pub(crate) fn ensure_room_for_copy() -> Result<()> {
    ensure_load_below(MOST_LOAD + 2048)
}

/// It leaves some requests for blocking calls.
const MOST_LOAD: u64 = (1 << 18) - 4096;

pub(crate) fn has_room() -> bool {
    is_load_below(MOST_LOAD)
}

#[inline(always)]
fn is_load_below(limit: u64) -> bool {
    table::load() < limit || !library::has(Quirk::RunsOutOfRequests)
}

#[inline(always)]
fn ensure_load_below(limit: u64) -> Result<()> {
    ensure!(
        is_load_below(limit),
        NoMem,
        "this MPI library has room for only {MOST_LOAD} unfinished requests, of which a receive from \
         ANY_SOURCE takes 2 and a collective 8: wait for some before starting more"
    );
    Ok(())
}

/// Whether any request has had stages besides a comparison.
static HAS_STAGES: AtomicBool = AtomicBool::new(false);

/// Makes the request that a call is about to start wait for one more of the library's.
pub(crate) fn add_stage(held: &Holdings, raw: ffi::MPI_Request) {
    HAS_STAGES.store(true, Relaxed);
    held.add_stage(raw);
}

#[inline(always)]
fn may_have_stages() -> bool {
    check::is_on() || HAS_STAGES.load(Relaxed)
}

/// An operation that MPI has started: whatever MPI may use meanwhile, with a [`State`] as header.
pub(crate) struct Request(ManuallyDrop<Box<Holdings>>);

#[derive(Clone, Copy)]
pub(crate) struct State {
    purpose: Purpose,
    /// It lies in the holdings, as does all that it refers to.
    delivery: Option<NonNull<Delivery<'static>>>,
    /// Grows from each request to the next.
    serial: u64,
    /// Whether the progress thread has seen it finished.
    has_moved: bool,
    posting: Posting,
    /// It lies in the holdings too, and is set until the first stage has finished well.
    comparison: Option<NonNull<Comparison>>,
}

impl Deref for Request {
    type Target = State;

    #[inline(always)]
    fn deref(&self) -> &State {
        // SAFETY: `new` has written it.
        unsafe { &*self.0.header.as_ptr().cast() }
    }
}

impl DerefMut for Request {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut State {
        // SAFETY: `new` has written it.
        unsafe { &mut *self.0.header.as_mut_ptr().cast() }
    }
}

impl Drop for Request {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: the field is not used again.
        unsafe { ManuallyDrop::take(&mut self.0) }.recycle();
    }
}

impl Frame {
    /// Makes a request of the library's, and gives it all that the call holds so far.
    #[inline(always)]
    pub(crate) fn start_request(
        &self,
        raw: ffi::MPI_Request,
        purpose: Purpose,
        delivery: Option<&Delivery<'_>>,
    ) -> Handle {
        let role =
            if matches!(purpose, Purpose::Receive { .. }) { Role::Receive } else { Role::Send };
        self.request(purpose, delivery, Posting::of(self, role)).register(raw)
    }

    /// The same for a collective call, which has a number in its history.
    #[inline(always)]
    pub(crate) fn start_collective(
        &self,
        raw: ffi::MPI_Request,
        (purpose, delivery): (Purpose, Option<&Delivery<'_>>),
        (number, pending): (u64, Option<Box<Pending>>),
    ) -> Handle {
        #[allow(clippy::cast_possible_wrap)] // No job makes so many calls.
        let posting = Posting { count: number as i64, ..Posting::of(self, Role::Send) };
        self.request(purpose, delivery, posting).register_after(pending, raw)
    }

    #[inline(always)]
    fn request(
        &self,
        purpose: Purpose,
        delivery: Option<&Delivery<'_>>,
        posting: Posting,
    ) -> Request {
        // SAFETY: the call's references outlast this, but not the request: nobody can complete it
        // before the call has returned its handle, except Finalize, which leaks it.
        Request::new(unsafe { self.hand_over() }, (purpose, delivery), posting)
    }
}

pub(crate) type OnFailure = Box<dyn Fn(Error) -> Error + Send>;

/// Makes the request of a new object. It keeps the function until it has finished.
pub(crate) fn start_creation(
    raw: ffi::MPI_Request,
    on_failure: OnFailure,
    (owner, number, pending): (Handle, u64, Option<Box<Pending>>),
) -> Handle {
    let holdings = Holdings::new();
    let purpose = Purpose::Creation(holdings.keep(on_failure).into());
    let (operation, count) = (Routine::DUP as u8, number.try_into().unwrap_or_default());
    let posting = Posting { operation, owner, peer: Envelope::NONE, datatype: 0, count };
    Request::new(holdings, (purpose, None), posting).register_after(pending, raw)
}

impl Request {
    #[inline(always)]
    fn new(
        mut holdings: Box<Holdings>,
        (purpose, delivery): (Purpose, Option<&Delivery<'_>>),
        posting: Posting,
    ) -> Self {
        const { assert!(size_of::<State>() <= size_of::<Header>()) };
        let delivery = delivery.map(|it| NonNull::from(it).cast());
        // SAFETY: the header has the room, and is aligned as a word is.
        unsafe {
            holdings.header.as_mut_ptr().cast::<State>().write(State {
                purpose,
                delivery,
                serial: 0,
                has_moved: false,
                posting,
                comparison: None,
            })
        };
        Self(ManuallyDrop::new(holdings))
    }

    #[inline(always)]
    fn register(self, raw: ffi::MPI_Request) -> Handle {
        let moves_data = self.purpose.moves_data();
        let handle = table::register(raw, self);
        if moves_data {
            background::notify();
        }
        handle
    }

    #[inline(always)]
    fn register_after(
        mut self,
        pending: Option<Box<Pending>>,
        mut raw: ffi::MPI_Request,
    ) -> Handle {
        if let Some(pending) = pending {
            let comparison = self.0.keep(Comparison { pending, collective: Raw(raw) });
            (raw, self.comparison) = (comparison.pending.request.0, Some(comparison.into()));
        }
        self.register(raw)
    }

    /// Call when the library's request has finished. If that was a comparison that has gone well,
    /// or one of several pieces, this returns the one that takes its place.
    fn next_stage(&mut self) -> Option<ffi::MPI_Request> {
        if self.comparison.is_none() {
            self.has_moved = false;
            return self.0.take_stage();
        }
        // SAFETY: it lives as long as the holdings.
        let comparison = unsafe { self.comparison?.as_ref() };
        comparison.pending.conclude().ok()?;
        (self.comparison, self.has_moved) = (None, false);
        Some(comparison.collective.0)
    }

    /// Why the ranks' comparison has failed, if it has. MPI then still has the collective and its memory.
    #[inline(always)]
    fn disagreement(&self) -> Option<Error> {
        // SAFETY: it lives as long as the holdings.
        unsafe { self.comparison?.as_ref() }.pending.conclude().err()
    }

    #[inline(always)]
    fn delivery(&self) -> Option<&Delivery<'_>> {
        // SAFETY: it lives as long as the holdings.
        self.delivery.map(|it| unsafe { it.as_ref() })
    }

    /// Turns what the library says of the finished request into its status, or `None` if it was
    /// cancelled.
    #[inline(always)]
    fn judge(
        &self,
        outcome: Result<()>,
        raw: &ffi::MPI_Status,
        tally: &Tally,
    ) -> Result<Option<Status>> {
        match self.purpose {
            Purpose::Receive { is_cancelling: true, .. }
                if query!(MPI_Test_cancelled(raw))? != 0 =>
            {
                Ok(None)
            }
            Purpose::Receive { posted, .. } => posted.judge(outcome, raw, tally).map(Some),
            Purpose::File(transfer) => outcome.and_then(|()| transfer.judge(raw)).map(Some),
            Purpose::Collective(Some(flagged)) => {
                // SAFETY: it lives as long as the holdings, and MPI is done with its memory.
                outcome.and_then(|()| unsafe { flagged.as_ref().conclude() })?;
                Ok(Some(Status::EMPTY))
            }
            Purpose::Creation(on_failure) => {
                // SAFETY: it lives as long as the holdings.
                outcome.map(|()| Some(Status::EMPTY)).map_err(unsafe { on_failure.as_ref() })
            }
            Purpose::Send(_) | Purpose::Collective(None) | Purpose::Other => {
                outcome.map(|()| Some(Status::EMPTY))
            }
        }
    }

    #[inline(always)]
    fn send(&self) -> Option<PostedSend> {
        if let Purpose::Send(send) = self.purpose { Some(send) } else { None }
    }
}

/// Asks for a receive to be cancelled. A send goes on: no current library can recall one.
pub fn cancel(handle: Handle) -> Result<()> {
    progress::wait_until(|| {
        let mut raw = [sys::REQUEST_NULL];
        let mut claim = Claim::empty();
        claim.fill(&[handle], &mut raw);
        if claim.held == 0 {
            return Ok(claim.busy == 0);
        }
        let is_due = table::with(handle, |request| match &mut request.purpose {
            Purpose::Receive { is_cancelling, posted, .. } => {
                posted.release_claim();
                Ok(!mem::replace(is_cancelling, true))
            }
            Purpose::Send(_) => Ok(false),
            _ => fail!(Request, "only sends and receives can be cancelled"),
        });
        if is_due.transpose()? == Some(true) {
            call!(MPI_Cancel(&mut raw[0]))?;
        }
        Ok(true)
    })
}

/// A freed request whose data are still to be delivered.
pub struct Freed {
    /// Its place in the order in which requests were started.
    pub serial: u64,
    /// Whether it finishes as soon as it is matched. Then no later receive with the same source and
    /// tag can finish before it.
    pub is_short: bool,
    /// Whether the engine has staged its data.
    pub is_staged: bool,
}

/// For a request that the program has given up. Returns `None` for a send, and for a request that
/// has finished.
pub fn free(handle: Handle) -> Option<Freed> {
    table::with(handle, |request| {
        let State { purpose, delivery, serial, .. } = &**request;
        match purpose {
            Purpose::Send(_) => return None,
            Purpose::Receive { posted, .. } => posted.release_claim(),
            _ => {}
        }
        let is_short =
            matches!(purpose, Purpose::Receive { posted, .. } if posted.room <= SENT_AT_ONCE);
        Some(Freed { serial: *serial, is_short, is_staged: delivery.is_some() })
    })?
}

/// What started each live request.
pub(crate) fn postings() -> Vec<(Handle, Purpose, Posting)> {
    table::select(|handle, request| Some((handle, request.purpose, request.posting)))
}

pub(crate) fn unfinished_sends() -> Vec<PostedSend> {
    table::select(|_, request| request.send())
}

pub(crate) fn cancel_receives() {
    let receive =
        |handle, it: &Request| matches!(it.purpose, Purpose::Receive { .. }).then_some(handle);
    for handle in table::select(receive) {
        if let Err(error) = cancel(handle) {
            log::warn!("cannot cancel a pending receive: {error}");
        }
    }
}

/// For Finalize: tests the requests that `matter` until `is_enough`. Finished requests are leaked,
/// since the runtime behind their callbacks may have stopped.
pub(crate) fn drain(
    matter: impl Fn(Purpose) -> bool,
    mut is_enough: impl FnMut() -> Result<bool>,
) -> Result<()> {
    let mut handles = table::select(|handle, it| matter(it.purpose).then_some(handle));
    let mut tester = complete::Tester::default();
    progress::wait_until(|| {
        handles.retain(|&handle| table::with(handle, |_| ()).is_some());
        tester.test(&handles, 1, complete::Until::Some, |_, request, _, _| mem::forget(request))?;
        is_enough()
    })
}

/// Whether any live request has such a purpose.
pub(crate) fn any(matches: impl Fn(Purpose) -> bool) -> bool {
    !table::select(|_, request| matches(request.purpose).then_some(())).is_empty()
}
