//! Requests. The engine holds the memory that MPI may still touch until a test finds it done, and
//! gives each completion to exactly one caller.

pub mod complete;
mod status;
mod table;

use std::{
    mem::{self, ManuallyDrop},
    ops::{Deref, DerefMut},
    ptr::NonNull,
};

pub use complete::Workspace;
pub(crate) use status::{FileTransfer, OBJECT_MARK, PostedReceive, Status};
use table::Claim;

use crate::{
    Result,
    buffer::Delivery,
    frame::{Envelope, Frame},
    handle::Handle,
    holdings::Holdings,
    progress,
    sys::{self, ffi},
};

/// Libraries send this many bytes in one piece, without waiting for the receiver.
pub(crate) const SENT_AT_ONCE: isize = 256;

/// A send that has not finished.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PostedSend {
    pub to: Envelope,
    /// Whether the program has no request left with which it could wait.
    pub is_freed: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    Send(PostedSend),
    Receive {
        posted: PostedReceive,
        is_cancelling: bool,
    },
    File(FileTransfer),
    /// A collective or the like, which fills its whole buffer and has no status.
    Other,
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
        // SAFETY: the call's references outlast this, but not the request: nobody can complete it
        // before the call has returned its handle, except Finalize, which leaks it.
        let holdings = unsafe { self.hand_over() };
        table::register(raw, Request::new(holdings, purpose, delivery))
    }
}

/// Makes a request without status or data, which keeps a value until it has finished.
pub(crate) fn start_keeping(raw: ffi::MPI_Request, value: impl Send + 'static) -> Handle {
    let holdings = Holdings::new();
    holdings.keep(value);
    table::register(raw, Request::new(holdings, Purpose::Other, None))
}

impl Request {
    #[inline(always)]
    fn new(mut holdings: Box<Holdings>, purpose: Purpose, delivery: Option<&Delivery<'_>>) -> Self {
        assert!(size_of::<State>() <= size_of_val(&holdings.header));
        let delivery = delivery.map(|it| NonNull::from(it).cast());
        // SAFETY: the header has the room, and is aligned as a word is.
        unsafe {
            holdings.header.as_mut_ptr().cast::<State>().write(State {
                purpose,
                delivery,
                serial: 0,
            })
        };
        Self(ManuallyDrop::new(holdings))
    }

    #[inline(always)]
    fn delivery(&self) -> Option<&Delivery<'_>> {
        // SAFETY: it lives as long as the holdings.
        self.delivery.map(|it| unsafe { it.as_ref() })
    }

    /// Turns what the library says of the finished request into its status, or `None` if it was
    /// cancelled.
    #[inline(always)]
    fn judge(&self, outcome: Result<()>, raw: &ffi::MPI_Status) -> Result<Option<Status>> {
        match self.purpose {
            Purpose::Receive { is_cancelling: true, .. }
                if query!(MPI_Test_cancelled(raw))? != 0 =>
            {
                Ok(None)
            }
            Purpose::Receive { posted, .. } => posted.judge(outcome, raw).map(Some),
            Purpose::File(transfer) => outcome.and_then(|()| transfer.judge(raw)).map(Some),
            Purpose::Send(_) | Purpose::Other => outcome.map(|()| Some(Status::EMPTY)),
        }
    }

    fn send(&self) -> Option<PostedSend> {
        if let Purpose::Send(send) = self.purpose { Some(send) } else { None }
    }
}

/// Asks for a receive to be cancelled. A send goes on: no current library can recall one.
pub fn cancel(handle: Handle) -> Result<()> {
    progress::wait_until(|| {
        let mut raw = [sys::REQUEST_NULL];
        let claim = Claim::new(&[handle], &mut raw);
        if claim.held == 0 {
            return Ok(claim.busy == 0);
        }
        let is_due = table::with(handle, |request| match &mut request.purpose {
            Purpose::Receive { is_cancelling, .. } => Ok(!mem::replace(is_cancelling, true)),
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

/// Notes that the program has given up a request, and so leaves a send to Finalize. Returns `None`
/// for a send, and for a request that has finished.
pub fn free(handle: Handle) -> Option<Freed> {
    table::with(handle, |request| {
        let State { purpose, delivery, serial } = &mut **request;
        if let Purpose::Send(send) = purpose {
            send.is_freed = true;
            return None;
        }
        let is_short =
            matches!(purpose, Purpose::Receive { posted, .. } if posted.room <= SENT_AT_ONCE);
        Some(Freed { serial: *serial, is_short, is_staged: delivery.is_some() })
    })?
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

/// For Finalize: tests each request for as long as it `matters`. Finished requests are leaked,
/// since the runtime behind their callbacks may have stopped.
pub(crate) fn drain(matters: impl Fn(Purpose) -> bool) -> Result<()> {
    let mut handles = table::select(|handle, _| Some(handle));
    let mut tester = complete::Tester::default();
    progress::wait_until(|| {
        handles.retain(|&handle| table::with(handle, |it| it.purpose).is_some_and(&matters));
        tester.test(&handles, 1, complete::Until::Some, |_, request, _, _| mem::forget(request))?;
        Ok(handles.is_empty())
    })
}
