//! Sends, receives and probes. All forms of a call check their arguments alike.

mod receive;
mod send;

use receive::{Origin, abandon, finish_receive};
pub use receive::{Probe, probe, receive};
use send::Destination;
pub use send::{Mode, send};

use crate::{
    Result,
    buffer::{Access, Buffer, lend},
    call::{Call, Lent},
    communicator::{self, Comm},
    frame::{Form, Frame, Role},
    request::Status,
};

/// Whether notes go with a communicator's messages.
fn has_notes(frame: &Frame, comm: &Comm) -> bool {
    comm.history.is_checked() && frame.owner != communicator::HIDDEN
}

/// `MPI_Sendrecv`. The buffers may be the same, which makes it `MPI_Sendrecv_replace`.
#[inline(always)]
pub fn send_receive<A: Lent>(call: &Call<'_, A>) -> Result<()> {
    let (frame, comm) = (call.frame, call.frame.find(call.frame.owner)?);
    let (origin, to) = (Origin::on(comm, frame)?, Destination::check(comm, frame.to)?);
    let (send, receive) =
        (call.argument(Role::Send, "sendbuf"), call.argument(Role::Receive, "recvbuf"));
    let (mut outgoing, mut incoming) = (send.check(Access::Read)?, receive.check_receive()?);
    if origin.is_none() {
        incoming = receive.unused();
        Status::NOBODY.report(frame);
    }
    if frame.form() != Form::Blocking {
        to.map(|to| to.announce(frame, comm, &outgoing)).transpose()?;
        return start_both(call, to, outgoing);
    } else if to.is_none() {
        outgoing = send.unused();
    }
    let size = (outgoing.count(), outgoing.bytes());
    let from = match origin {
        Some(origin) => Some((origin, origin.prepare(frame, &mut incoming)?)),
        None => None,
    };
    if let Some(to) = to {
        to.announce(frame, comm, &outgoing)?;
    }
    lend(
        outgoing,
        incoming,
        #[inline(always)]
        |sent, got| {
            let posted = match from {
                Some((origin, spec)) => Some(origin.post(frame, got, spec)?),
                None => None,
            };
            if let Some(Err(error)) = to.map(|to| to.send(frame, sent, size, Mode::Standard)) {
                posted.into_iter().for_each(|(request, _)| abandon(request));
                return Err(error);
            }
            posted.map_or(
                Ok(0),
                #[inline(always)]
                |posted| finish_receive(frame, posted),
            )
        },
    )
    .map(drop)
}

/// `MPI_Sendrecv` for a caller that does the waiting: a buffered send, and a receive's request.
#[inline(never)]
fn start_both<A: Lent>(
    call: &Call<'_, A>,
    to: Option<Destination>,
    outgoing: Buffer<'_, A>,
) -> Result<()> {
    if let Some(to) = to {
        to.start(call.frame, outgoing, Mode::Buffered)?;
    }
    // The send's request may have taken what the call held, so the receive is checked anew.
    match Origin::check(call.frame)? {
        Some(origin) => {
            origin.start(call.frame, call.argument(Role::Receive, "recvbuf").check_receive()?)
        }
        None => Ok(()),
    }
}
