//! Receives and probes.

use std::{
    ffi::c_void,
    ptr::{self, NonNull},
    sync::atomic::AtomicU8,
};

use super::has_notes;
use crate::{
    Result, biased_lock,
    buffer::{Buffer, Memory, PinScope, RawBuffer},
    call::{Call, Lent},
    check::{self, notes::Awaited, overlap::Claim},
    communicator::{Comm, receive_tag},
    datatype::{Base, Datatype, Element},
    frame::{Envelope, Form, Frame, Role},
    gate::Undisturbed,
    handle::{Handle, Kind, Object, Table},
    large::{Argument, Items, Width},
    library::{self, Quirk},
    numbering::{ANY_SOURCE, PROC_NULL},
    overrun,
    progress::{self, Wait},
    request::{self, CheckedReceive, PostedReceive, Purpose, Status},
    sys::{self, Raw, ffi},
    tally::{self, Mailbox},
};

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
pub(super) enum Origin {
    /// The next that matches, in the library's numbering.
    Envelope { comm: ffi::MPI_Comm, from: Envelope, may_be_own: bool, mailbox: Mailbox },
    /// The one that a matching probe took. It stays usable if the receive's buffer is refused.
    Probed(Handle),
    /// The one that this very call has matched.
    Matched(ffi::MPI_Message, Mailbox),
}

/// The facts of a receive's buffer that posting it needs.
#[derive(Clone, Copy)]
pub(super) struct ReceiveSpec {
    count: isize,
    room: isize,
    /// The bytes that MPI is told of, if the data are one run.
    told: isize,
    is_primitive: bool,
    datatype: NonNull<Datatype>,
    element: Element,
    checked: Option<NonNull<CheckedReceive>>,
}

impl ReceiveSpec {
    /// Against [`Quirk::TruncatesMessages`], which spares a message that a probe has matched.
    #[inline(always)]
    fn needs_probe(self) -> bool {
        library::has(Quirk::TruncatesMessages) && self.told == self.room
    }
}

/// A receive that MPI has started.
type Posted = (ffi::MPI_Request, PostedReceive);

impl Origin {
    /// It is `None` for `PROC_NULL`.
    #[inline(always)]
    pub(super) fn check(frame: &Frame) -> Result<Option<Self>> {
        if Kind::Message.includes(frame.owner) {
            return Ok(Some(Self::Probed(frame.owner)));
        }
        Self::on(frame.find(frame.owner)?, frame)
    }

    #[inline(always)]
    pub(super) fn on(comm: &Comm, frame: &Frame) -> Result<Option<Self>> {
        let source = frame.from.rank;
        let from = Envelope { rank: comm.source(source)?, tag: receive_tag(frame.from.tag)? };
        let may_be_own = source == ANY_SOURCE || comm.is_own(source);
        let (mailbox, comm) = (tally::mailbox(comm.history.member.id, comm.rank()), comm.raw());
        Ok((source != PROC_NULL).then_some(Self::Envelope { comm, from, may_be_own, mailbox }))
    }

    /// Readies a checked buffer for this receive.
    #[inline(always)]
    pub(super) fn prepare<M: Memory>(
        self,
        frame: &Frame,
        buffer: &mut Buffer<'_, M>,
    ) -> Result<ReceiveSpec> {
        /// The eager limit of Open MPI's `self` transport, less the header.
        const SHORT_TO_SELF: isize = 1024 - 56;
        let (room, mut told) = (buffer.bytes(), buffer.bytes());
        let may_be_own = matches!(self, Self::Envelope { may_be_own: true, .. });
        let may_be_silent = may_be_own && library::has(Quirk::TruncatesSelfSends)
            || library::has(Quirk::TruncatesMessages);
        if may_be_silent && room < SHORT_TO_SELF
            || room == 0 && library::has(Quirk::HangsWithoutRoom)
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
            count: buffer.count(),
            room,
            told,
            is_primitive: datatype.base() != Base::Object,
            datatype: datatype.into(),
            element: datatype.element(),
            checked: if check::is_on() { Some(check_receive(*buffer, frame)?) } else { None },
        })
    }

    /// A run is received as bytes: see [`Quirk::AbortsInsideElements`].
    #[inline(always)]
    pub(super) fn post(
        self,
        frame: &Frame,
        raw: RawBuffer<'_>,
        spec: ReceiveSpec,
    ) -> Result<Posted> {
        let (address, mut count, mut datatype) = match raw.run.is_null() {
            true => (raw.address, spec.count, raw.datatype),
            false => (raw.run, spec.told, sys::BYTE),
        };
        if overrun::needs_guard() {
            (count, datatype) = (1, guard_type(frame, address, count, datatype)?);
        }
        let width = Width::of(count);
        let Items { count, datatype } = width.items(frame.held(), count, datatype)?;
        let take = |mut message: ffi::MPI_Message| query!(width => MPI_Imrecv(address, count, datatype, &raw mut message));
        let origin = if spec.needs_probe() { self.match_if_early()? } else { self };
        let (request, mailbox) = match origin {
            Self::Envelope { comm, from, mailbox, .. } => (
                query!(width => MPI_Irecv(address, count, datatype, from.rank, from.tag, comm))?,
                Some(mailbox),
            ),
            Self::Probed(handle) => (take(Message::unregister(handle)?.raw.0)?, None),
            Self::Matched(message, mailbox) => (take(message)?, Some(mailbox)),
        };
        let scattered = raw.run.is_null().then_some(spec.datatype);
        let start = if scattered.is_some() { raw.address } else { raw.run };
        let start = Raw(if spec.is_primitive { start } else { ptr::null_mut() });
        let ReceiveSpec { room, checked, element, .. } = spec;
        Ok((request, PostedReceive { room, start, scattered, checked, element, mailbox }))
    }

    /// Matches the message if it has begun to arrive. A probe looks before it takes in what has
    /// come, so that needs two.
    #[inline(never)]
    fn match_if_early(self) -> Result<Self> {
        let Self::Envelope { comm, from, mailbox, .. } = self else { return Ok(self) };
        let (mut found, mut message) = (0, sys::MESSAGE_NULL);
        for _ in 0..2 {
            query!(MPI_Improbe(from.rank, from.tag, comm, &mut found, &mut message))?;
            if found != 0 {
                return Ok(Self::Matched(message, mailbox));
            }
        }
        Ok(self)
    }

    /// Waits for the message, and matches it.
    #[inline(never)]
    fn await_match(self, frame: &Frame) -> Result<Self> {
        let Self::Envelope { comm, from, mailbox, .. } = self else { return Ok(self) };
        let (_, message) =
            look(frame, Probe::Match, comm, from)?.expect("such a wait ends only with a result");
        Ok(Self::Matched(message, mailbox))
    }

    /// Waits for the message without a pin, so that one is needed only while the data move. Also
    /// returns whether it may be taken. Only our own senders move data without a further call.
    #[inline(never)]
    fn match_first(self, frame: &Frame) -> Result<(Self, bool)> {
        if !matches!(self, Self::Envelope { .. }) || !frame.find::<Comm>(frame.owner)?.is_ours() {
            return Ok((self, false));
        }
        let matched = self.await_match(frame)?;
        Ok((matched, Undisturbed::begin().map(|it| frame.held().keep(it)).is_some()))
    }

    /// Starts a receive, and hands the caller its request.
    #[inline(always)]
    pub(super) fn start<M: Memory>(self, frame: &Frame, mut buffer: Buffer<'_, M>) -> Result<()> {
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
    count: isize,
    datatype: ffi::MPI_Datatype,
) -> Result<ffi::MPI_Datatype> {
    static SPILL: [AtomicU8; 3] = [const { AtomicU8::new(0) }; 3];
    let spill = isize::try_from(SPILL.as_ptr().addr())? - isize::try_from(address.addr())?;
    let Items { count, datatype } = Width::Int.items(frame.held(), count, datatype)?;
    let guard = sys::commit(query!(MPI_Type_create_struct(
        3,
        [count.narrow(), 1, 1].as_ptr(),
        [0, spill, spill + 2].map(sys::aint).as_ptr(),
        [datatype, sys::BYTE, sys::BYTE].as_ptr(),
    ))?)?;
    Ok(frame.held().keep(guard).get())
}

/// Waits for a receive, reports its status, and returns its length.
#[inline(always)]
pub(super) fn finish_receive(frame: &Frame, (mut request, posted): Posted) -> Result<isize> {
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
pub(super) fn abandon(mut request: ffi::MPI_Request) {
    if let Err(error) = call!(MPI_Cancel(&mut request)).and_then(|()| progress::finish(request)) {
        log::debug!("an abandoned receive failed: {error}");
    }
}

/// Claims a receive's memory, and has it take its message's note.
#[cold]
#[inline(never)]
fn check_receive<M: Memory>(
    buffer: Buffer<'_, M>,
    frame: &Frame,
) -> Result<NonNull<CheckedReceive>> {
    let (storage, runs) = buffer.footprint()?;
    // Only another thread's receive can meet a blocking one.
    let is_alone = frame.form() == Form::Blocking && !biased_lock::has_other_threads();
    let claim = Claim::new(storage, runs, if is_alone { "" } else { check::site() })?;
    let noted = match Kind::Message.includes(frame.owner) {
        true => Message::find(frame.owner)?.awaited.as_ref().map(Awaited::communicator),
        false => {
            let comm: &Comm = frame.find(frame.owner)?;
            has_notes(frame, comm).then_some(comm.history.member.id)
        }
    };
    Ok(frame.held().keep(CheckedReceive(claim, noted.map(Awaited::on))).into())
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
            let (origin, may_pin) = match buffer.pin_scope()? {
                Some(PinScope::WhileMoving) => {
                    let matched = origin.match_first(frame)?;
                    (matched.0, Some(matched.1))
                }
                scope => (origin, scope.map(|it| it == PinScope::WhileWaiting)),
            };
            let origin = if spec.needs_probe() { origin.await_match(frame)? } else { origin };
            buffer.lend_knowing(
                may_pin,
                #[inline(always)]
                |raw| finish_receive(frame, origin.post(frame, raw, spec)?),
            )?;
        }
        (Some(origin), _) => origin.start(frame, buffer)?,
    }
    Ok(())
}

/// What a probe does with the message that it finds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Probe {
    /// `MPI_Probe` leaves it.
    Look,
    /// After `MPI_Mprobe`, the handle that it reports is the only way to receive it.
    Match,
}

/// Waits for a message as long as the frame's form does. Only a match gives its handle.
#[inline(always)]
fn look(
    frame: &Frame,
    probe: Probe,
    comm: ffi::MPI_Comm,
    Envelope { rank, tag }: Envelope,
) -> Result<Option<(ffi::MPI_Status, ffi::MPI_Message)>> {
    let (mut found, mut message, mut raw) = (0, sys::MESSAGE_NULL, sys::blank());
    let mut once = || {
        match probe {
            Probe::Look => call!(MPI_Iprobe(rank, tag, comm, &mut found, &mut raw)),
            Probe::Match => call!(MPI_Improbe(rank, tag, comm, &mut found, &mut message, &mut raw)),
        }?;
        Ok((found != 0).then_some(()))
    };
    Ok(frame.wait(1, |tries| progress::repeat(tries, &mut once))?.map(|()| (raw, message)))
}

/// Looks for a message. The non-blocking form looks once.
#[inline(always)]
pub fn probe(frame: &Frame, probe: Probe) -> Result<()> {
    let Some(Origin::Envelope { comm, from, mailbox, .. }) = Origin::check(frame)? else {
        Status::NOBODY.report(frame);
        return Ok(());
    };
    if let Some((raw, message)) = look(frame, probe, comm, from)? {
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
