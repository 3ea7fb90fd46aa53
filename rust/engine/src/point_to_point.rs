//! Sends, receives and probes. All forms of a call check their arguments alike.

use std::{
    ffi::c_void,
    ptr::{self, NonNull},
    sync::atomic::AtomicU8,
    time::{Duration, Instant},
};

use crate::{
    Result,
    buffer::{Access, Buffer, Memory, RawBuffer, lend},
    call::{Call, Lent},
    check::{
        self,
        notes::{self, Awaited},
        overlap::Claim,
    },
    communicator::{self, Comm, receive_tag, send_tag},
    datatype::{self, Base, Datatype, Element},
    dialect::Dialect,
    frame::{Envelope, Form, Frame, Role, flag},
    handle::{Handle, Kind, Object, Table},
    job,
    library::{self, Quirk},
    numbering::{ANY_SOURCE, PROC_NULL},
    overrun,
    progress::{self, Wait},
    request::{self, CheckedReceive, PostedReceive, PostedSend, Purpose, SENT_AT_ONCE, Status},
    sys::{self, Raw, ffi},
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
struct Destination {
    comm: ffi::MPI_Comm,
    to: Envelope,
    is_self: bool,
    mailbox: Mailbox,
}

impl Destination {
    /// It is `None` for `PROC_NULL`.
    #[inline(always)]
    fn check(comm: &Comm, to: Envelope) -> Result<Option<Self>> {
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
    fn announce<M: Memory>(self, frame: &Frame, comm: &Comm, buffer: &Buffer<'_, M>) -> Result<()> {
        let (element, bytes) = (buffer.datatype().element(), buffer.bytes());
        frame.tally.send(self.mailbox, element, bytes);
        if check::is_on() { send_note(frame, comm, (element, bytes)) } else { Ok(()) }
    }

    #[inline(always)]
    fn post(self, raw: RawBuffer, count: i32, mode: Mode) -> Result<ffi::MPI_Request> {
        let (Envelope { rank, tag }, comm) = (self.to, self.comm);
        match mode {
            Mode::Synchronous | Mode::Unbuffered => {
                query!(MPI_Issend(raw.address, count, raw.datatype, rank, tag, comm))
            }
            _ => query!(MPI_Isend(raw.address, count, raw.datatype, rank, tag, comm)),
        }
    }

    /// Sends, and waits until the buffer is free. `MPI_Send` is fastest, where it does not wait.
    #[inline(always)]
    fn send(self, raw: RawBuffer, (count, bytes): (i32, isize), mode: Mode) -> Result<()> {
        if mode == Mode::Standard && bytes <= SENT_AT_ONCE {
            let (Envelope { rank, tag }, comm) = (self.to, self.comm);
            call!(MPI_Send(raw.address, count, raw.datatype, rank, tag, comm))
        } else {
            progress::finish(self.post(raw, count, mode)?)
        }
    }

    /// Starts a send, and hands the caller its request unless it has finished already.
    #[inline(always)]
    fn start<M: Memory>(self, frame: &Frame, mut buffer: Buffer<'_, M>, mode: Mode) -> Result<()> {
        let is_awaited = mode == Mode::Unbuffered && frame.form() != Form::Nonblocking;
        let is_buffered = is_awaited || matches!(mode, Mode::Buffered | Mode::Eager);
        if is_buffered {
            request::ensure_room_for_copy()?;
            buffer.stage();
        } else {
            request::ensure_room()?;
        }
        let (raw, _) = buffer.start(Role::Send)?;
        let mut request = self.post(raw, buffer.count()?, mode)?;
        if let Some(outcome) = progress::test(&mut request, &mut sys::blank()) {
            return outcome;
        }
        if mode == Mode::Eager {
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

/// Whether notes go with a communicator's messages.
fn has_notes(frame: &Frame, comm: &Comm) -> bool {
    comm.history.is_checked() && frame.owner != communicator::HIDDEN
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

/// Claims a receive's memory, and has it take its message's note.
#[cold]
#[inline(never)]
fn check_receive<M: Memory>(
    buffer: Buffer<'_, M>,
    frame: &Frame,
) -> Result<NonNull<CheckedReceive>> {
    let (storage, runs) = buffer.footprint()?;
    let claim = Claim::new(storage, runs, check::site())?;
    let noted = match Kind::Message.includes(frame.owner) {
        true => Message::find(frame.owner)?.awaited.as_ref().map(Awaited::communicator),
        false => {
            let comm: &Comm = frame.find(frame.owner)?;
            has_notes(frame, comm).then_some(comm.history.member.id)
        }
    };
    Ok(frame.held().keep(CheckedReceive(claim, noted.map(Awaited::on))).into())
}

/// Keeps the copies of eager sends from filling the memory, without ever waiting for good: a send
/// waits 1 ms for its receiver if [`EAGER_STEP`] bytes are under way, and twice as long for each step
/// more, up to 64 ms. Returns its outcome if it has finished.
#[inline(never)]
fn pace(request: &mut ffi::MPI_Request) -> Option<Result<()>> {
    let steps = request::copied_bytes() / EAGER_STEP;
    let patience = Duration::from_millis(1 << steps.checked_sub(1)?.min(6));
    let test = || Ok(progress::test(request, &mut sys::blank()));
    progress::wait_before(Instant::now() + patience, test).ok().flatten()
}

/// A message that a matching probe has taken.
struct Message {
    raw: Raw<ffi::MPI_Message>,
    awaited: Option<Awaited>,
}

impl Object for Message {
    const KIND: Kind = Kind::Message;

    fn table() -> &'static Table<Self> {
        static MESSAGES: Table<Message> = Table::new();
        &MESSAGES
    }
}

/// Where a receive's message comes from.
#[derive(Clone, Copy)]
enum Origin {
    /// The next that matches, in the library's numbering.
    Envelope { comm: ffi::MPI_Comm, from: Envelope, may_be_own: bool, mailbox: Mailbox },
    /// The one that a matching probe took. It stays usable if the receive's buffer is refused.
    Probed(Handle),
}

/// The facts of a receive's buffer that posting it needs.
#[derive(Clone, Copy)]
struct ReceiveSpec {
    count: i32,
    room: isize,
    /// The bytes that MPI is told of, if the data are one run.
    told: isize,
    is_primitive: bool,
    datatype: NonNull<Datatype>,
    element: Element,
    checked: Option<NonNull<CheckedReceive>>,
}

/// A receive that MPI has started.
type Posted = (ffi::MPI_Request, PostedReceive);

impl Origin {
    /// It is `None` for `PROC_NULL`.
    #[inline(always)]
    fn check(frame: &Frame) -> Result<Option<Self>> {
        if Kind::Message.includes(frame.owner) {
            return Ok(Some(Self::Probed(frame.owner)));
        }
        Self::on(frame.find(frame.owner)?, frame)
    }

    #[inline(always)]
    fn on(comm: &Comm, frame: &Frame) -> Result<Option<Self>> {
        let source = frame.from.rank;
        let from = Envelope { rank: comm.source(source)?, tag: receive_tag(frame.from.tag)? };
        let may_be_own = source == ANY_SOURCE || comm.is_own(source);
        let (mailbox, comm) = (tally::mailbox(comm.history.member.id, comm.rank()), comm.raw());
        Ok((source != PROC_NULL).then_some(Self::Envelope { comm, from, may_be_own, mailbox }))
    }

    /// Readies a checked buffer for this receive.
    #[inline(always)]
    fn prepare<M: Memory>(self, frame: &Frame, buffer: &mut Buffer<'_, M>) -> Result<ReceiveSpec> {
        /// The eager limit of Open MPI's `self` transport, less the header.
        const SHORT_TO_SELF: isize = 1024 - 56;
        let (room, mut told) = (buffer.bytes(), buffer.bytes());
        if matches!(self, Self::Envelope { may_be_own: true, .. })
            && library::has(Quirk::TruncatesSelfSends)
            && room < SHORT_TO_SELF
        {
            // A message that reaches this byte is too long, which its count then shows.
            buffer.stage_with_spare_byte();
            told += 1;
        }
        let datatype = buffer.datatype();
        if library::has(Quirk::AbortsInsideElements) && !datatype.is_contiguous() {
            // The copy is one run, and so is received as bytes.
            buffer.stage();
        }
        Ok(ReceiveSpec {
            count: buffer.count()?,
            room,
            told,
            is_primitive: datatype.base() != Base::Object,
            datatype: datatype.into(),
            element: datatype.element(),
            checked: if check::is_on() { Some(check_receive(*buffer, frame)?) } else { None },
        })
    }

    /// A run is received as bytes, if an `int` can count them: see [`Quirk::AbortsInsideElements`].
    #[inline(always)]
    fn post(self, frame: &Frame, raw: RawBuffer, spec: ReceiveSpec) -> Result<Posted> {
        let (address, mut count, mut datatype) = match i32::try_from(spec.told) {
            Ok(bytes) if !raw.run.is_null() => (raw.run, bytes, sys::BYTE),
            _ => (raw.address, spec.count, raw.datatype),
        };
        if overrun::needs_guard() {
            (count, datatype) = (1, guard_type(frame, address, count, datatype)?);
        }
        let (request, mailbox) = match self {
            Self::Envelope { comm, from, mailbox, .. } => (
                query!(MPI_Irecv(address, count, datatype, from.rank, from.tag, comm))?,
                Some(mailbox),
            ),
            Self::Probed(handle) => {
                let mut message = Message::unregister(handle)?.raw.0;
                (query!(MPI_Imrecv(address, count, datatype, &mut message))?, None)
            }
        };
        let scattered = raw.run.is_null().then_some(spec.datatype);
        let start = if scattered.is_some() { raw.address } else { raw.run };
        let start = Raw(if spec.is_primitive { start } else { ptr::null_mut() });
        let ReceiveSpec { room, checked, element, .. } = spec;
        Ok((request, PostedReceive { room, start, scattered, checked, element, mailbox }))
    }

    /// Starts a receive, and hands the caller its request.
    #[inline(always)]
    fn start<M: Memory>(self, frame: &Frame, mut buffer: Buffer<'_, M>) -> Result<()> {
        request::ensure_room()?;
        let spec = self.prepare(frame, &mut buffer)?;
        let (raw, delivery) = buffer.start(Role::Receive)?;
        let (request, posted) = self.post(frame, raw, spec)?;
        let is_from_any = frame.from.rank == ANY_SOURCE;
        let purpose = Purpose::Receive { posted, is_cancelling: false, is_from_any };
        // The room for objects is mostly left untouched.
        frame.weigh(if spec.is_primitive { spec.room } else { 0 });
        frame.report_handle(frame.start_request(request, purpose, delivery));
        Ok(())
    }
}

/// The guard of [`overrun`] for a message: a datatype that adds two far-away bytes to a receive
/// buffer. Open MPI copies into such a type piece by piece, within its bounds. A message that
/// reaches the extra bytes is longer than the buffer, which its count then shows.
#[cold]
fn guard_type(
    frame: &Frame,
    address: *mut c_void,
    count: i32,
    datatype: ffi::MPI_Datatype,
) -> Result<ffi::MPI_Datatype> {
    static SPILL: [AtomicU8; 3] = [const { AtomicU8::new(0) }; 3];
    let spill = isize::try_from(SPILL.as_ptr().addr())? - isize::try_from(address.addr())?;
    let guard = datatype::commit(query!(MPI_Type_create_struct(
        3,
        [count, 1, 1].as_ptr(),
        [0, spill, spill + 2].map(sys::aint).as_ptr(),
        [datatype, sys::BYTE, sys::BYTE].as_ptr(),
    ))?)?;
    Ok(frame.held().keep(guard).get())
}

/// Waits for a receive, reports its status, and returns its length.
#[inline(always)]
fn finish_receive(frame: &Frame, (mut request, posted): Posted) -> Result<isize> {
    let mut raw = sys::blank();
    match progress::wait_for(Wait::WhileOpen, || Ok(progress::test(&mut request, &mut raw))) {
        Ok(outcome) => {
            let status = posted.judge(
                outcome.expect("such a wait ends only with a result"),
                &raw,
                &frame.tally,
            )?;
            status.report(frame);
            Ok(status.bytes)
        }
        Err(error) => {
            abandon(request);
            Err(error)
        }
    }
}

/// Makes MPI let go of a receive's buffer.
#[cold]
fn abandon(mut request: ffi::MPI_Request) {
    if let Err(error) = call!(MPI_Cancel(&mut request)).and_then(|()| progress::finish(request)) {
        log::debug!("an abandoned receive failed: {error}");
    }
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
        Mode::Standard if check::is_on() && relies_on_buffering(to, &buffer) => Mode::Unbuffered,
        // Its receive usually follows it.
        Mode::Standard if to.is_self && form != Form::Nonblocking => Mode::Buffered,
        Mode::Standard if is_eager && has_room_for_eager(form) => Mode::Eager,
        _ => mode,
    };
    if form != Form::Blocking || matches!(mode, Mode::Buffered | Mode::Eager | Mode::Unbuffered) {
        return to.start(frame, buffer, mode);
    }
    let size = (buffer.count()?, buffer.bytes());
    buffer
        .lend(
            #[inline(always)]
            |raw| to.send(raw, size, mode).map(|()| 0),
        )
        .map(drop)
}

/// Whether a standard send might return without its receiver, although its API does not promise that.
#[inline(always)]
fn relies_on_buffering<M: Memory>(to: Destination, buffer: &Buffer<'_, M>) -> bool {
    let is_promised = Dialect::is_mpijava() || buffer.datatype().base() == Base::Object;
    !is_promised && !job::is_mixed() && (to.is_self || buffer.bytes() <= LONGEST_EAGER)
}

/// Without room a send takes its usual course. The non-blocking form cannot be slowed down.
#[inline(never)]
fn has_room_for_eager(form: Form) -> bool {
    request::has_room() && (form != Form::Nonblocking || request::copied_bytes() < EAGER_STEP)
}

/// `MPI_Recv`, or `MPI_Mrecv` if the frame's owner is a message.
#[inline(always)]
pub fn receive<A: Lent>(call: &Call<'_, A>) -> Result<()> {
    let (frame, origin) = (call.frame, Origin::check(call.frame)?);
    let mut buffer = call.argument(Role::Receive, "buf").check_receive()?;
    match (origin, frame.form()) {
        (_, Form::Persistent) => {}
        (None, _) => Status::NOBODY.report(frame),
        (Some(origin), Form::Blocking) => {
            let spec = origin.prepare(frame, &mut buffer)?;
            buffer.lend(
                #[inline(always)]
                |raw| finish_receive(frame, origin.post(frame, raw, spec)?),
            )?;
        }
        (Some(origin), _) => origin.start(frame, buffer)?,
    }
    Ok(())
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
    let size = (outgoing.count()?, outgoing.bytes());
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
            if let Some(Err(error)) = to.map(|to| to.send(sent, size, Mode::Standard)) {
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

/// What a probe does with the message that it finds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Probe {
    /// `MPI_Probe` leaves it.
    Look,
    /// After `MPI_Mprobe`, the handle that it reports is the only way to receive it.
    Match,
}

/// Looks for a message. The non-blocking form looks once.
#[inline(always)]
pub fn probe(frame: &Frame, probe: Probe) -> Result<()> {
    let Some(Origin::Envelope { comm, from, mailbox, .. }) = Origin::check(frame)? else {
        Status::NOBODY.report(frame);
        return Ok(());
    };
    let Envelope { rank, tag } = from;
    let (mut found, mut message, mut raw) = (0, sys::MESSAGE_NULL, sys::blank());
    let mut look = || {
        match probe {
            Probe::Look => call!(MPI_Iprobe(rank, tag, comm, &mut found, &mut raw)),
            Probe::Match => call!(MPI_Improbe(rank, tag, comm, &mut found, &mut message, &mut raw)),
        }?;
        Ok((found != 0).then_some(()))
    };
    if frame.wait(1, |tries| progress::repeat(tries, &mut look))?.is_some() {
        Status::from_library(&raw)?.report(frame);
        if probe == Probe::Match {
            frame.tally.take(mailbox);
            let comm = check::is_on().then(|| frame.find::<Comm>(frame.owner)).transpose()?;
            let noted = comm.filter(|comm| has_notes(frame, comm));
            let awaited = noted.map(|comm| Awaited::on(comm.history.member.id));
            frame.report_handle(Message::register(Message { raw: Raw(message), awaited }));
        }
    }
    Ok(())
}
