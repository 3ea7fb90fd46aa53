//! What a finished transfer reports, and how the library's word for it is judged.

use std::{ffi::c_void, ops::ControlFlow, ptr::NonNull};

use crate::{
    Error, Result,
    check::{notes::Awaited, overlap::Claim},
    datatype::{Datatype, Element},
    error::Class,
    frame::{Envelope, Frame},
    numbering::{ANY_TAG, PROC_NULL},
    sys::{self, Raw, ffi},
    tally::{Mailbox, Tally},
};

/// How every object message starts.
pub const OBJECT_MARK: i64 = i64::from_le_bytes(*b"\x89mpi4j\xf3M");

/// The outcome of a receive, a probe or another transfer.
#[derive(Clone, Copy, Debug)]
pub struct Status {
    pub envelope: Envelope,
    /// The message's length.
    pub bytes: isize,
}

impl Status {
    pub const EMPTY: Self = Self { envelope: Envelope::NONE, bytes: 0 };

    /// What a receive from `PROC_NULL` finds.
    pub const NOBODY: Self =
        Self { envelope: Envelope { rank: PROC_NULL, tag: ANY_TAG }, bytes: 0 };

    #[inline(always)]
    pub fn from_library(raw: &ffi::MPI_Status) -> Result<Self> {
        let bytes = match query!(MPI_Get_count(raw, sys::BYTE))? {
            bytes @ 0.. => bytes as isize,
            _ => isize::try_from(query!(MPI_Get_elements_x(raw, sys::BYTE))?)?,
        };
        Ok(Self { envelope: Envelope { rank: raw.MPI_SOURCE, tag: raw.MPI_TAG }, bytes })
    }

    /// Makes this the result of a call.
    #[inline(always)]
    pub fn report(self, frame: &Frame) {
        frame.matched.set(self.envelope.word());
        frame.report(self.bytes);
    }
}

/// What a posted receive can take.
#[derive(Clone, Copy)]
pub struct PostedReceive {
    pub room: isize,
    /// Where a message of primitives lands. It is null for objects.
    pub start: Raw<*mut c_void>,
    /// Its layout from there, unless it lands side by side. The call or its request holds this.
    pub scattered: Option<NonNull<Datatype>>,
    /// What `--check` knows of it, which is held likewise.
    pub checked: Option<NonNull<CheckedReceive>>,
    pub element: Element,
    /// It is `None` if a probe has taken the message.
    pub mailbox: Option<Mailbox>,
}

/// The memory of a receive, and its wait for a note if its communicator has those.
pub struct CheckedReceive(pub Claim, pub Option<Awaited>);

impl PostedReceive {
    /// # Safety
    ///
    /// A word of primitives must have arrived, and the buffer must still be MPI's.
    #[inline(always)]
    unsafe fn starts_with_mark(self) -> bool {
        let start = self.start.0.cast::<u8>();
        // SAFETY: as the caller promises.
        unsafe {
            match self.scattered.map(|it| it.as_ref()) {
                None => start.cast::<i64>().read_unaligned() == OBJECT_MARK,
                Some(datatype) => {
                    *start.wrapping_offset(datatype.first_byte()) == OBJECT_MARK.to_ne_bytes()[0]
                        && gather_word(start, datatype, self.room) == OBJECT_MARK
                }
            }
        }
    }

    #[inline(always)]
    fn checked(&self) -> Option<&CheckedReceive> {
        // SAFETY: the call or its request holds it.
        self.checked.map(|it| unsafe { it.as_ref() })
    }

    /// Lets other receives have its memory.
    pub fn release_claim(self) {
        self.checked().inspect(|checked| checked.0.release());
    }

    /// Turns what the library says of a finished receive into its outcome.
    #[inline(always)]
    pub fn judge(
        self,
        outcome: Result<()>,
        raw: &ffi::MPI_Status,
        tally: &Tally,
    ) -> Result<Status> {
        let judged = self.status(outcome, raw);
        let status = match self.checked() {
            Some(checked) => checked.conclude((self.element, self.room), judged, raw),
            None => judged,
        }?;
        tally.receive(self.mailbox, self.element, status.bytes);
        Ok(status)
    }

    #[inline(always)]
    fn status(self, outcome: Result<()>, raw: &ffi::MPI_Status) -> Result<Status> {
        let status = match outcome {
            Ok(()) => Status::from_library(raw)?,
            Err(error) if error.class() == Class::Truncate => return Err(self.truncation(raw)),
            Err(error) => return Err(error),
        };
        if status.bytes > self.room {
            return Err(self.truncation(raw));
        }
        if status.bytes >= 16 && !self.start.0.is_null() {
            // SAFETY: at least 16 bytes have arrived there, and the buffer is still MPI's.
            let is_marked = unsafe { self.starts_with_mark() };
            let source = status.envelope.rank;
            ensure!(
                !is_marked,
                Type,
                "rank {source} sent objects, but the receive is for primitives"
            );
        }
        Ok(status)
    }

    #[cold]
    fn truncation(self, raw: &ffi::MPI_Status) -> Error {
        let (source, tag, room) = (raw.MPI_SOURCE, raw.MPI_TAG, self.room);
        let cause = match self.start.0.is_null() {
            true => ": it holds primitives, or more or larger objects than the receive takes",
            false => "",
        };
        let message = format!(
            "the message from rank {source} with tag {tag} is longer than the {room} bytes that the \
             receive has room for, and was truncated{cause}"
        );
        Error::new(Class::Truncate, format_args!("{message}"))
    }
}

impl CheckedReceive {
    /// Takes the note of the message, also of one that has been refused.
    #[cold]
    #[inline(never)]
    fn conclude(
        &self,
        (element, room): (Element, isize),
        judged: Result<Status>,
        raw: &ffi::MPI_Status,
    ) -> Result<Status> {
        let Some(awaited) = &self.1 else { return judged };
        let from = Envelope { rank: raw.MPI_SOURCE, tag: raw.MPI_TAG };
        match &judged {
            Ok(status) => {
                let bytes = status.bytes;
                // Objects are known by their mark, and an empty message matches every receive.
                let is_typed = bytes > 0 && element != Element::Objects;
                let element = if is_typed { element } else { Element::Mixed };
                awaited.take(from, element, |sent| sent == bytes as i64)?;
            }
            Err(error) if error.class() == Class::Truncate => {
                awaited.take(from, Element::Mixed, |sent| sent > room as i64)?;
            }
            Err(error) if error.class() == Class::Type => {
                awaited.take(from, Element::Mixed, |_| true)?
            }
            Err(_) => {}
        }
        judged
    }
}

/// The first word of the items that fill `bytes` from an address on.
///
/// # Safety
///
/// That word must be there.
#[cold]
unsafe fn gather_word(start: *const u8, datatype: &Datatype, bytes: isize) -> i64 {
    let mut word = [0; size_of::<i64>()];
    let mut rest = word.iter_mut();
    let _ = datatype.runs(0, bytes / datatype.size(), &mut |at, length| {
        for (at, byte) in (at..at + length).zip(&mut rest) {
            // SAFETY: as the caller promises.
            *byte = unsafe { *start.wrapping_offset(at) };
        }
        if rest.len() == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    i64::from_ne_bytes(word)
}

/// What a read or a write of a file was asked to move.
#[derive(Clone, Copy)]
pub struct FileTransfer {
    pub bytes: isize,
    pub writes: bool,
}

impl FileTransfer {
    /// Open MPI tells of a failed write, as on a full disk, only by its count.
    #[inline]
    pub fn judge(self, raw: &ffi::MPI_Status) -> Result<Status> {
        let Self { bytes: wanted, writes } = self;
        let bytes = if wanted == 0 { 0 } else { Status::from_library(raw)?.bytes.clamp(0, wanted) };
        ensure!(!writes || bytes == wanted, Io, "only {bytes} of {wanted} bytes were written");
        Ok(Status { bytes, ..Status::EMPTY })
    }
}
