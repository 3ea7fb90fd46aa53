//! Sends, in all their modes.

use std::time::{Duration, Instant};

use super::has_notes;
use crate::{
    Result,
    buffer::{Access, Buffer, Memory, RawBuffer},
    call::{Call, Lent},
    check::{self, notes},
    communicator::{self, Comm, send_tag},
    datatype::{Base, Datatype, Element},
    dialect::Dialect,
    frame::{Envelope, Form, Frame, Role, flag},
    job,
    large::{Argument, Count, Items, Width},
    numbering::PROC_NULL,
    progress,
    request::{self, PostedSend, Purpose, SENT_AT_ONCE},
    sys::{self, ffi},
    tally::{self, Mailbox},
};

/// How a send completes. Ready sends are standard ones, since programs issue them too early.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// As the library sees fit.
    Standard,
    /// At once, from a copy that the engine keeps.
    Buffered,
    /// The same for a standard send, which is slowed down if its rank is far ahead of the receivers.
    Eager,
    /// When the receive has started.
    Synchronous,
    /// The same for a standard send under `--check`. It goes from a copy, since its wait may fail.
    Unbuffered,
}

/// MPJ Express returns from a standard send of up to this many bytes without its receiver, and
/// programs count on that. So do those that send objects, whose size they cannot know.
const LONGEST_EAGER: isize = 128 << 10;

/// The bytes of such sends that may be under way before they slow down.
const EAGER_STEP: u64 = 128 << 20;

/// A send's checked envelope.
#[derive(Clone, Copy)]
pub(super) struct Destination {
    comm: ffi::MPI_Comm,
    to: Envelope,
    is_self: bool,
    mailbox: Mailbox,
}

impl Destination {
    /// It is `None` for `PROC_NULL`.
    #[inline(always)]
    pub(super) fn check(comm: &Comm, to: Envelope) -> Result<Option<Self>> {
        comm.peer("dest", to.rank)?;
        send_tag(to.tag)?;
        Ok((to.rank != PROC_NULL).then_some(Self {
            comm: comm.raw(),
            to,
            is_self: comm.is_own(to.rank),
            mailbox: tally::mailbox(comm.history.member.id, to.rank),
        }))
    }

    /// Counts the message that is about to be sent.
    #[inline(always)]
    pub(super) fn announce<M: Memory>(
        self,
        frame: &Frame,
        comm: &Comm,
        buffer: &Buffer<'_, M>,
    ) -> Result<()> {
        let (element, bytes) = (buffer.datatype().element(), buffer.bytes());
        frame.tally.send(self.mailbox, element, bytes);
        if check::is_on() { send_note(frame, comm, (element, bytes)) } else { Ok(()) }
    }

    #[inline(always)]
    fn post(
        self,
        frame: &Frame,
        raw: RawBuffer<'_>,
        count: isize,
        mode: Mode,
    ) -> Result<ffi::MPI_Request> {
        let (Envelope { rank, tag }, comm, width) = (self.to, self.comm, Width::of(count));
        let Items { count, datatype } = width.items(frame.held(), count, raw.datatype)?;
        match mode {
            Mode::Synchronous | Mode::Unbuffered => {
                query!(width => MPI_Issend(raw.address, count, datatype, rank, tag, comm))
            }
            _ => query!(width => MPI_Isend(raw.address, count, datatype, rank, tag, comm)),
        }
    }

    /// Sends, and waits until the buffer is free. `MPI_Send` is fastest, where it does not wait.
    #[inline(always)]
    pub(super) fn send(
        self,
        frame: &Frame,
        raw: RawBuffer<'_>,
        (count, bytes): (isize, isize),
        mode: Mode,
    ) -> Result<()> {
        if mode == Mode::Standard && bytes <= SENT_AT_ONCE {
            let (Envelope { rank, tag }, comm) = (self.to, self.comm);
            call!(MPI_Send(raw.address, Count(count).narrow(), raw.datatype, rank, tag, comm))
        } else {
            progress::finish(self.post(frame, raw, count, mode)?)
        }
    }

    /// Starts a send, and hands the caller its request unless it has finished already.
    #[inline(always)]
    pub(super) fn start<M: Memory>(
        self,
        frame: &Frame,
        mut buffer: Buffer<'_, M>,
        mode: Mode,
    ) -> Result<()> {
        let is_awaited = mode == Mode::Unbuffered && frame.form() != Form::Nonblocking;
        let is_buffered = is_awaited || matches!(mode, Mode::Buffered | Mode::Eager);
        if is_buffered {
            request::ensure_room_for_copy()?;
            buffer.stage();
        } else {
            request::ensure_room()?;
        }
        let (raw, _) = buffer.start(Role::Send)?;
        let mut request = self.post(frame, raw, buffer.count(), mode)?;
        if let Some(outcome) = progress::test(&mut request, &mut sys::blank()) {
            return outcome;
        }
        if mode == Mode::Eager || is_buffered && !request::has_room() {
            if let Some(outcome) = pace(&mut request) {
                return outcome;
            }
        }
        frame.weigh(buffer.bytes());
        let copied = if mode == Mode::Eager { u32::try_from(buffer.bytes())? } else { 0 };
        let is_hidden = frame.owner == communicator::HIDDEN;
        let (to, is_to_self, is_unbuffered) = (self.to, self.is_self, mode == Mode::Unbuffered);
        let purpose = Purpose::Send(PostedSend {
            to,
            is_to_self,
            is_hidden,
            copied,
            is_unbuffered,
            is_awaited,
        });
        let handle = frame.start_request(request, purpose, None);
        if is_buffered {
            frame.buffered.set(handle);
            frame.raise(flag::BUFFERED | if is_awaited { flag::AWAITED } else { 0 });
        } else {
            frame.report_handle(handle);
        }
        Ok(())
    }
}

#[cold]
#[inline(never)]
fn send_note(frame: &Frame, comm: &Comm, (element, bytes): (Element, isize)) -> Result<()> {
    let (Envelope { rank, tag }, site) = (frame.to, check::site());
    if !has_notes(frame, comm) {
        return Ok(());
    }
    // Objects are known by their mark.
    let element = if element == Element::Objects { Element::Mixed } else { element };
    notes::send(
        (frame, comm.world_rank(rank)?),
        (comm.history.member.id, comm.rank(), tag),
        (element, bytes),
        site,
    )
}

/// Keeps the copies of eager sends from filling the memory, without ever waiting for good: a send
/// waits 1 ms for its receiver if [`EAGER_STEP`] bytes are under way, and twice as long for each step
/// more, up to 64 ms. So it does for the last of the library's requests, since some libraries need
/// several polls for any send. Returns its outcome if it has finished.
#[inline(never)]
fn pace(request: &mut ffi::MPI_Request) -> Option<Result<()>> {
    let steps = (request::copied_bytes() / EAGER_STEP).max((!request::has_room()).into());
    let patience = Duration::from_millis(1 << steps.checked_sub(1)?.min(6));
    let test = || Ok(progress::test(request, &mut sys::blank()));
    progress::wait_before(Instant::now() + patience, test).ok().flatten()
}

/// `MPI_Send` and its kin.
#[inline(always)]
pub fn send<A: Lent>(call: &Call<'_, A>, mode: Mode) -> Result<()> {
    let (frame, form, comm) = (call.frame, call.frame.form(), call.frame.find(call.frame.owner)?);
    let to = Destination::check(comm, frame.to)?;
    let buffer = call.argument(Role::Send, "buf").check(Access::Read)?;
    let Some(to) = to.filter(|_| form != Form::Persistent) else { return Ok(()) };
    let is_eager = (SENT_AT_ONCE + 1..=LONGEST_EAGER).contains(&buffer.bytes())
        && (Dialect::is_mpijava() || buffer.datatype().base() == Base::Object);
    to.announce(frame, comm, &buffer)?;
    let mode = match mode {
        Mode::Standard if check::is_on() && !is_buffering_promised(buffer.datatype()) => {
            without_buffering(to, form, buffer.bytes())
        }
        // Its receive usually follows it.
        Mode::Standard if to.is_self && form != Form::Nonblocking => Mode::Buffered,
        Mode::Standard if is_eager && has_room_for_eager(form) => Mode::Eager,
        _ => mode,
    };
    if form != Form::Blocking || matches!(mode, Mode::Buffered | Mode::Eager | Mode::Unbuffered) {
        return to.start(frame, buffer, mode);
    }
    let size = (buffer.count(), buffer.bytes());
    buffer
        .lend(
            #[inline(always)]
            |raw| to.send(frame, raw, size, mode).map(|()| 0),
        )
        .map(drop)
}

/// Whether programs may count on a standard send to return without its receiver. Other programs'
/// ranks might, too.
fn is_buffering_promised(datatype: &Datatype) -> bool {
    Dialect::is_mpijava() || datatype.base() == Base::Object || job::is_mixed()
}

/// A long blocking send is spared the copy. If it is stuck, that is reported as any deadlock is.
fn without_buffering(to: Destination, form: Form, bytes: isize) -> Mode {
    const LONG: isize = 64 << 10;
    if bytes >= LONG && form == Form::Blocking && !to.is_self {
        Mode::Synchronous
    } else {
        Mode::Unbuffered
    }
}

/// Without room a send takes its usual course. The non-blocking form cannot be slowed down.
#[inline(never)]
fn has_room_for_eager(form: Form) -> bool {
    request::has_room() && (form != Form::Nonblocking || request::copied_bytes() < EAGER_STEP)
}
