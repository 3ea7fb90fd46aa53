//! Sends, receives and probes. Blocking and non-blocking forms check their arguments alike.

use std::ffi::c_void;

use crate::{
    Rank, Result, Tag,
    buffer::{Access, Argument, Buffer, Loan, Memory, Nearby, Run, Wire, lend},
    communicator::{Comm, receive_tag, send_tag},
    datatype::{Base, Primitive},
    error::Class,
    gate::Patience,
    handle::{self, Handle, Kind, Object, Table},
    numbering::{ANY_TAG, PROC_NULL},
    quirks,
    request::{self, Outgoing, Request, Role, Status},
    sys::{self, Owned, Raw, ffi},
};

/// How a send completes. The order is that of `mpi4j.SendMode`. Ready sends are standard ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// As the library sees fit.
    Standard,
    /// At once, from a copy that the engine keeps.
    Buffered,
    /// When the receive has started.
    Synchronous,
}

/// Libraries send this many bytes without waiting for the receiver, and fastest with `MPI_Send`.
const SENT_AT_ONCE: isize = 256;

/// How every object message starts, as in `mpi4j.ObjectMessage`.
const OBJECT_MARK: [u8; 8] = *b"\x89mpi4j\xf3M";

/// What a receive from `PROC_NULL` finds.
const NOBODY: Status = Status { source: PROC_NULL, tag: ANY_TAG, ..Status::EMPTY };

/// A send's checked envelope.
struct Destination<'c> {
    comm: &'c Comm,
    rank: Rank,
    tag: Tag,
}

impl<'c> Destination<'c> {
    /// It is `None` for `PROC_NULL`.
    #[inline(always)]
    fn check(comm: &'c Comm, rank: Rank, tag: Tag) -> Result<Option<Self>> {
        comm.peer("dest", rank)?;
        Ok(Some(Self { comm, rank, tag: send_tag(tag)? }).filter(|_| rank != PROC_NULL))
    }

    #[inline(always)]
    fn post(&self, wire: Wire, count: i32, mode: Mode) -> Result<ffi::MPI_Request> {
        let (address, comm) = (wire.address, self.comm.raw());
        if self.rank == self.comm.rank() && mode != Mode::Synchronous && !self.comm.is_inter() {
            let posted = quirks::send_to_self(wire, count, self.comm, self.tag)?;
            if let Some(raw) = posted {
                return Ok(raw);
            }
        }
        match mode {
            Mode::Synchronous => {
                query!(MPI_Issend(address, count, wire.datatype, self.rank, self.tag, comm))
            }
            _ => query!(MPI_Isend(address, count, wire.datatype, self.rank, self.tag, comm)),
        }
    }

    /// Sends, and waits until the buffer is free.
    #[inline(always)]
    fn send(&self, wire: Wire, count: i32, bytes: isize, mode: Mode) -> Result<()> {
        if mode == Mode::Standard && bytes <= SENT_AT_ONCE {
            call!(MPI_Send(
                wire.address,
                count,
                wire.datatype,
                self.rank,
                self.tag,
                self.comm.raw()
            ))
        } else {
            request::wait(self.post(wire, count, mode)?)
        }
    }

    /// Starts a send. One that has finished already needs no handle.
    #[inline(always)]
    fn start(&self, (wire, loan): (Wire, Loan), count: i32, mode: Mode) -> Result<Handle> {
        let mut raw = self.post(wire, count, mode)?;
        if let Some(outcome) = request::test(&mut raw, &mut sys::blank()) {
            return outcome.map(|()| handle::NULL);
        }
        let released = mode == Mode::Buffered;
        let role = Role::Send(Outgoing { destination: self.rank, tag: self.tag, released });
        Ok(Request::new(raw, role, loan).register())
    }
}

/// Where a receive's message comes from.
pub enum Origin<'c> {
    /// The next that matches, in the library's numbering.
    #[allow(missing_docs)]
    Envelope { comm: &'c Comm, source: Rank, tag: Tag },
    /// The one that a matching probe took. It stays usable if the receive's buffer is refused.
    Probed(Handle),
    /// `PROC_NULL`.
    Nobody,
}

/// A message that a matching probe has taken.
pub struct Message(Raw<ffi::MPI_Message>);

impl Object for Message {
    const KIND: Kind = Kind::Message;

    fn table() -> &'static Table<Self> {
        static MESSAGES: Table<Message> = Table::new(Kind::Message);
        &MESSAGES
    }
}

/// What a posted receive can take.
pub(crate) struct Expectation {
    room: isize,
    /// Where the first bytes of a message of primitives land, if they land side by side.
    start: Option<Raw<*mut c_void>>,
    #[expect(dead_code)]
    fence: Option<Owned<ffi::MPI_Datatype>>,
}

impl Expectation {
    /// Turns what the library says of a finished receive into its outcome.
    #[inline(always)]
    pub fn judge(&self, outcome: Result<()>, raw: &ffi::MPI_Status) -> Result<Status> {
        let status = match outcome {
            Err(error) if error.class() != Class::Truncate => return Err(error),
            Err(_) => None,
            Ok(()) => Some(Status::from_library(raw)?).filter(|status| status.bytes <= self.room),
        };
        let Some(status) = status else {
            let (source, tag, room) = (raw.MPI_SOURCE, raw.MPI_TAG, self.room);
            fail!(
                Truncate,
                "the message from rank {source} with tag {tag} is longer than the {room} bytes that \
                 the receive has room for, and was truncated"
            );
        };
        if let (Some(start), 16..) = (self.start, status.bytes) {
            // SAFETY: at least 16 bytes have arrived there, and the buffer is still MPI's.
            let mark = unsafe { start.0.cast::<[u8; 8]>().read() };
            ensure!(
                mark != OBJECT_MARK,
                Type,
                "rank {} sent objects, but the receive is for primitives",
                status.source
            );
        }
        Ok(status)
    }
}

impl<'c> Origin<'c> {
    /// Checks a source and a tag.
    #[inline(always)]
    pub fn check(comm: &'c Comm, source: Rank, tag: Tag) -> Result<Self> {
        let envelope =
            Self::Envelope { comm, source: comm.source(source)?, tag: receive_tag(tag)? };
        Ok(if source == PROC_NULL { Self::Nobody } else { envelope })
    }

    #[inline(always)]
    fn post(&self, wire: Wire, terms: Terms) -> Result<(ffi::MPI_Request, Expectation)> {
        let is_one_run = wire.staged || terms.packed;
        let (wire, count) = quirks::as_bytes(wire, terms.room)
            .filter(|_| is_one_run)
            .unwrap_or((wire, terms.count));
        let wire = terms
            .bytewise
            .filter(|_| !is_one_run)
            .map_or(wire, |datatype| Wire { datatype, ..wire });
        let fence = quirks::fence(&wire, count)?;
        let (count, datatype) =
            fence.as_ref().map_or((count, wire.datatype), |fence| (1, fence.get()));
        let raw = match *self {
            Self::Envelope { comm, source, tag } => {
                query!(MPI_Irecv(wire.address, count, datatype, source, tag, comm.raw()))?
            }
            Self::Probed(handle) => {
                let mut message = Message::unregister(handle)?.0.0;
                query!(MPI_Imrecv(wire.address, count, datatype, &mut message))?
            }
            Self::Nobody => unreachable!("callers answer for PROC_NULL themselves"),
        };
        let start = (terms.primitive && is_one_run).then_some(Raw(wire.address));
        Ok((raw, Expectation { room: terms.room, start, fence }))
    }

    /// `MPI_Recv` the short way.
    #[inline(always)]
    pub fn receive_run(&self, run: Run) -> Result<Status> {
        let (wire, terms) = (run.wire(Primitive::Byte), Terms::of_run(run)?);
        match *self {
            Self::Nobody => Ok(NOBODY),
            Self::Envelope { comm, source, tag } if quirks::receives_by_blocking() => {
                let (Wire { address, datatype, .. }, mut raw) = (wire, sys::blank());
                let outcome = call!(MPI_Recv(
                    address,
                    terms.count,
                    datatype,
                    source,
                    tag,
                    comm.raw(),
                    &mut raw
                ));
                Expectation { room: terms.room, start: Some(Raw(address)), fence: None }
                    .judge(outcome, &raw)
            }
            _ => await_receive(self.post(wire, terms)?),
        }
    }

    /// `MPI_Recv` and `MPI_Mrecv`.
    pub fn receive<M: Memory>(&self, buffer: &Argument<'_, M>) -> Result<Status> {
        let buffer = buffer.check_receive()?;
        if let Self::Nobody = self {
            return Ok(NOBODY);
        }
        let (terms, mut nearby) = (Terms::of(&buffer)?, Nearby::new());
        let exposure = buffer.expose(&mut nearby)?;
        let status = exposure.with(|wire| await_receive(self.post(wire, terms)?))?;
        exposure.finish(status.bytes)?;
        Ok(status)
    }

    /// `MPI_Irecv` and `MPI_Imrecv`. A receive from `PROC_NULL` needs no handle.
    #[inline(always)]
    pub fn start_receive<M: Memory>(&self, buffer: &Argument<'_, M>) -> Result<Handle> {
        match buffer.flat() {
            Some(_) if matches!(self, Self::Nobody) => Ok(handle::NULL),
            Some(flat) => {
                self.start(flat.loan(Access::Write)?, Terms::flat(flat.bytes, buffer.count))
            }
            None => self.start_receive_any(buffer),
        }
    }

    #[inline(never)]
    fn start_receive_any<M: Memory>(&self, buffer: &Argument<'_, M>) -> Result<Handle> {
        let buffer = buffer.check_receive()?;
        if let Self::Nobody = self {
            return Ok(handle::NULL);
        }
        let terms = Terms::of(&buffer)?;
        self.start(buffer.loan()?, terms)
    }

    #[inline(always)]
    fn start(&self, (wire, loan): (Wire, Loan), terms: Terms) -> Result<Handle> {
        let (raw, expectation) = self.post(wire, terms)?;
        Ok(Request::new(raw, Role::Receive { expectation, cancelling: false }, loan).register())
    }

    /// Looks for a message, waiting for one if `blocks`. If `takes`, the handle returned is the
    /// only way to receive it (`MPI_Iprobe`, `MPI_Improbe`).
    pub fn probe(&self, blocks: bool, takes: bool) -> Result<Option<(Status, Handle)>> {
        let &Self::Envelope { comm, source, tag } = self else {
            return Ok(Some((NOBODY, handle::NULL)));
        };
        let (mut found, mut message, mut patience) = (0, sys::MESSAGE_NULL, Patience::default());
        loop {
            let raw = if takes {
                query!(MPI_Improbe(source, tag, comm.raw(), &mut found, &mut message))?
            } else {
                query!(MPI_Iprobe(source, tag, comm.raw(), &mut found))?
            };
            if found != 0 {
                let handle =
                    if takes { Message::register(Message(Raw(message))) } else { handle::NULL };
                return Ok(Some((Status::from_library(&raw)?, handle)));
            }
            if !blocks {
                crate::gate::note_vain_poll();
                return Ok(None);
            }
            patience.pause_while_open()?;
        }
    }
}

/// The facts of a receive buffer that posting it needs.
#[derive(Clone, Copy)]
struct Terms {
    count: i32,
    room: isize,
    primitive: bool,
    packed: bool,
    /// The layout in bytes, where the library needs that.
    bytewise: Option<ffi::MPI_Datatype>,
}

impl Terms {
    #[inline(always)]
    fn flat(room: isize, count: i32) -> Self {
        Self { count, room, primitive: true, packed: true, bytewise: None }
    }

    #[inline(always)]
    fn of_run(run: Run) -> Result<Self> {
        Ok(Self::flat(run.bytes, i32::try_from(run.bytes)?))
    }

    #[inline]
    fn of<M: Memory>(buffer: &Buffer<'_, M>) -> Result<Self> {
        let datatype = buffer.datatype();
        let packed = datatype.is_contiguous() && datatype.data().start == 0;
        let needs_bytes = !packed && quirks::aborts_inside_elements();
        Ok(Self {
            count: buffer.count()?,
            room: buffer.bytes(),
            primitive: datatype.base() != Base::Object,
            packed,
            bytewise: needs_bytes.then(|| datatype.bytewise()).transpose()?,
        })
    }
}

#[inline(always)]
fn await_receive((mut raw, expectation): (ffi::MPI_Request, Expectation)) -> Result<Status> {
    let (mut status, mut patience) = (sys::blank(), Patience::default());
    loop {
        if let Some(outcome) = request::test(&mut raw, &mut status) {
            return expectation.judge(outcome, &status);
        }
        if let Err(error) = patience.pause_while_open() {
            abandon(raw);
            return Err(error);
        }
    }
}

/// Makes MPI let go of a receive's buffer.
#[cold]
fn abandon(mut raw: ffi::MPI_Request) {
    if let Err(error) = call!(MPI_Cancel(&mut raw)).and_then(|()| request::wait(raw)) {
        log::debug!("an abandoned receive failed: {error}");
    }
}

/// Sends and receives at once.
fn exchange(
    to: Option<(&Destination<'_>, Wire, i32)>,
    from: Option<(&Origin<'_>, Wire, Terms)>,
) -> Result<(isize, Status)> {
    let posted = from.map(|(from, wire, terms)| from.post(wire, terms)).transpose()?;
    let sent = to.map(|(to, wire, count)| request::wait(to.post(wire, count, Mode::Standard)?));
    if let Some(Err(error)) = sent {
        posted.into_iter().for_each(|(raw, _)| abandon(raw));
        return Err(error);
    }
    let status = posted.map_or(Ok(NOBODY), await_receive)?;
    Ok((status.bytes, status))
}

impl Comm {
    /// A standard send to the rank itself is buffered, since its receive usually follows it.
    #[inline(always)]
    fn buffers(&self, rank: Rank, mode: Mode) -> bool {
        mode == Mode::Buffered || mode == Mode::Standard && rank == self.rank() && !self.is_inter()
    }

    /// `MPI_Send` and its kin the short way. Returns `None`, with nothing done, if it is buffered.
    #[inline(always)]
    pub fn send_run(
        &self,
        (run, count, element): (Run, i32, Primitive),
        rank: Rank,
        tag: Tag,
        mode: Mode,
    ) -> Result<Option<()>> {
        match Destination::check(self, rank, tag)? {
            _ if self.buffers(rank, mode) => Ok(None),
            Some(to) => to.send(run.wire(element), count, run.bytes, mode).map(Some),
            None => Ok(Some(())),
        }
    }

    /// `MPI_Send` and its kin. A buffered send may return the handle of the copy still under way.
    pub fn send<M: Memory>(
        &self,
        buffer: &Argument<'_, M>,
        rank: Rank,
        tag: Tag,
        mode: Mode,
    ) -> Result<Handle> {
        if self.buffers(rank, mode) {
            return self.start_send_any(buffer, rank, tag, Mode::Buffered);
        }
        let (to, buffer) = (Destination::check(self, rank, tag)?, buffer.check(Access::Read)?);
        if let Some(to) = to {
            let (count, mut nearby) = (buffer.count()?, Nearby::new());
            buffer.expose(&mut nearby)?.with(|wire| to.send(wire, count, buffer.bytes(), mode))?;
        }
        Ok(handle::NULL)
    }

    /// `MPI_Isend` and its kin. A send that has finished already needs no handle.
    #[inline(always)]
    pub fn start_send<M: Memory>(
        &self,
        buffer: &Argument<'_, M>,
        rank: Rank,
        tag: Tag,
        mode: Mode,
    ) -> Result<Handle> {
        match (Destination::check(self, rank, tag)?, buffer.flat()) {
            (Some(to), Some(flat)) if mode != Mode::Buffered => {
                to.start(flat.loan(Access::Read)?, buffer.count, mode)
            }
            _ => self.start_send_any(buffer, rank, tag, mode),
        }
    }

    #[inline(never)]
    fn start_send_any<M: Memory>(
        &self,
        buffer: &Argument<'_, M>,
        rank: Rank,
        tag: Tag,
        mode: Mode,
    ) -> Result<Handle> {
        let mut buffer = buffer.check(Access::Read)?;
        let Some(to) = Destination::check(self, rank, tag)? else { return Ok(handle::NULL) };
        if mode == Mode::Buffered {
            buffer.stage();
        }
        let count = buffer.count()?;
        to.start(buffer.loan()?, count, mode)
    }

    /// `MPI_Sendrecv`. The buffers may be the same, which makes it `MPI_Sendrecv_replace`.
    pub fn send_receive<M: Memory>(
        &self,
        (send, destination, tag): (&Argument<'_, M>, Rank, Tag),
        (receive, origin): (&Argument<'_, M>, &Origin<'_>),
    ) -> Result<Status> {
        let to = Destination::check(self, destination, tag)?;
        let from = Some(origin).filter(|origin| !matches!(origin, Origin::Nobody));
        let (mut outgoing, mut incoming) = (send.check(Access::Read)?, receive.check_receive()?);
        if to.is_none() {
            outgoing = send.unused();
        }
        if from.is_none() {
            incoming = receive.unused();
        }
        outgoing.separate_from(&incoming)?;
        let (count, terms) = (outgoing.count()?, Terms::of(&incoming)?);
        lend(&outgoing, &incoming, |sent, got| {
            exchange(to.as_ref().map(|to| (to, sent, count)), from.map(|from| (from, got, terms)))
        })
    }

    /// `MPI_Sendrecv` the short way.
    #[inline]
    pub fn exchange_runs(
        &self,
        ((send, count, element), destination, tag): ((Run, i32, Primitive), Rank, Tag),
        (receive, origin): (Run, &Origin<'_>),
    ) -> Result<Status> {
        let to = Destination::check(self, destination, tag)?;
        let from = (origin, receive.wire(Primitive::Byte), Terms::of_run(receive)?);
        let from = Some(from).filter(|_| !matches!(origin, Origin::Nobody));
        Ok(exchange(to.as_ref().map(|to| (to, send.wire(element), count)), from)?.1)
    }

    /// Checks the envelope of a send or a receive that starts later.
    pub fn check_envelope(&self, peer: Rank, tag: Tag, sends: bool) -> Result<()> {
        if sends {
            Destination::check(self, peer, tag).map(drop)
        } else {
            Origin::check(self, peer, tag).map(drop)
        }
    }
}
