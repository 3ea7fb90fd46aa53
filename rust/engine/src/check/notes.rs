//! Comparing a message's type with its receive's. Before each message its sender sends a note on a
//! communicator of their own, with its type and line. A receive that has finished takes that note.
//!
//! Notes with one source and tag come in the order of their messages. But receives that are under way
//! together may finish in any order, and threads may send in any. Then a receive is refused only if it
//! matches none of the notes that could be its own.

use std::{
    collections::{BTreeMap, VecDeque},
    mem,
    sync::{
        Mutex, OnceLock,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::Duration,
};

use super::Site;
use crate::{
    Rank, Result, Tag, biased_lock,
    datatype::Element,
    frame::{Envelope, Form, Frame},
    job, progress,
    routine::Routine,
    sys::{self, Owned, Raw, ffi, lock},
};

/// How long a receive waits for its note, and before it refuses, for a better one.
const PATIENCE: Duration = Duration::from_secs(5);
const SECOND_THOUGHTS: Duration = Duration::from_millis(20);

/// A communicator's identity, a source and a tag.
pub(crate) type Key = (u64, Rank, Tag);

#[derive(Clone, Copy)]
#[repr(C)]
struct Note {
    communicator: u64,
    source: Rank,
    tag: Tag,
    bytes: i64,
    world_rank: Rank,
    operation: u8,
    is_nonblocking: u8,
    element: u8,
    /// Zero if it may not be in its message's place.
    is_ordered: u8,
    site: Site,
}

impl Note {
    fn element(&self) -> Element {
        Element::ALL[usize::from(self.element) % Element::COUNT]
    }

    fn describe(&self) -> String {
        let (rank, site) = (self.world_rank, self.site.text());
        let call = Routine::from_ordinal(self.operation).name(self.is_nonblocking != 0);
        format!(
            "rank {rank} sent {} with tag {} by {call} at {site}",
            self.element().amount(self.bytes),
            self.tag
        )
    }
}

static COMM: OnceLock<Owned<ffi::MPI_Comm>> = OnceLock::new();
static ARRIVED: Mutex<BTreeMap<Key, VecDeque<Note>>> = Mutex::new(BTreeMap::new());
static LEAVING: Mutex<VecDeque<(Raw<ffi::MPI_Request>, Box<Note>)>> = Mutex::new(VecDeque::new());
/// The notes that this rank has sent less those that have reached it.
static UNDER_WAY: AtomicU64 = AtomicU64::new(0);
static RECEIVES: AtomicU64 = AtomicU64::new(0);

/// Collective over the world, whose ranks must all be ours.
pub(crate) fn start() -> Result<()> {
    let comm = Owned::new(query!(MPI_Comm_dup(sys::COMM_WORLD))?)?;
    COMM.get_or_init(|| comm);
    Ok(())
}

pub(crate) fn are_sent() -> bool {
    COMM.get().is_some()
}

fn comm() -> ffi::MPI_Comm {
    COMM.get().expect("checked communicators have notes").get()
}

/// Call just before sending a message to a rank of the world.
pub(crate) fn send(
    (frame, to): (&Frame, Rank),
    (communicator, source, tag): Key,
    (element, bytes): (Element, isize),
    site: &str,
) -> Result<()> {
    let note = Box::new(Note {
        communicator,
        source,
        tag,
        bytes: bytes as i64,
        world_rank: job::rank(),
        operation: frame.order.operation,
        is_nonblocking: (frame.form() == Form::Nonblocking).into(),
        element: element as u8,
        is_ordered: (!biased_lock::has_other_threads()).into(),
        site: Site::new(site),
    });
    let (from, size) = ((&raw const *note).cast(), size_of::<Note>().try_into()?);
    let request = query!(MPI_Isend(from, size, sys::BYTE, to, 0, comm()))?;
    UNDER_WAY.fetch_add(1, Relaxed);
    lock(&LEAVING).push_back((Raw(request), note));
    forget_sent()
}

fn forget_sent() -> Result<()> {
    loop {
        let Some((mut request, note)) = lock(&LEAVING).pop_front() else { return Ok(()) };
        let Some(outcome) = progress::test(&mut request.0, &mut sys::blank()) else {
            lock(&LEAVING).push_front((request, note));
            return Ok(());
        };
        outcome?;
    }
}

/// Receives a note, and returns whether one had arrived.
fn collect() -> Result<bool> {
    let (mut found, mut message) = (0, sys::MESSAGE_NULL);
    query!(MPI_Improbe(sys::ANY_SOURCE, 0, comm(), &mut found, &mut message))?;
    if found != 0 {
        // SAFETY: a note is plain numbers.
        let mut note: Note = unsafe { mem::zeroed() };
        query!(MPI_Mrecv(
            (&raw mut note).cast(),
            size_of::<Note>().try_into()?,
            sys::BYTE,
            &mut message
        ))?;
        UNDER_WAY.fetch_sub(1, Relaxed);
        lock(&ARRIVED)
            .entry((note.communicator, note.source, note.tag))
            .or_default()
            .push_back(note);
    }
    Ok(found != 0)
}

/// A receive, or a message that a probe has taken, whose note has not been taken yet.
pub(crate) struct Awaited(u64);

impl Awaited {
    pub fn on(communicator: u64) -> Self {
        RECEIVES.fetch_add(1, Relaxed);
        Self(communicator)
    }

    pub fn communicator(&self) -> u64 {
        self.0
    }

    /// Takes the note of the message that has arrived, whose length `fits`. Fails if it was sent as
    /// another element.
    pub fn take(&self, from: Envelope, element: Element, fits: impl Fn(i64) -> bool) -> Result<()> {
        let key = (self.0, from.rank, from.tag);
        // Receives notes until one is there that could be this message's, and that is good enough.
        let has_note = |must_match: bool| loop {
            let found = with_notes(key, |notes| choose(notes, element, &fits).map(|at| notes[at]));
            if found.is_some_and(|note| !must_match || !note.element().conflicts_with(element)) {
                return Ok(true);
            } else if !collect()? {
                return Ok(false);
            }
        };
        progress::holds_within(PATIENCE, || has_note(false))?;
        progress::holds_within(SECOND_THOUGHTS, || has_note(true))?;
        let taken = with_notes(key, |notes| {
            let at = choose(notes, element, &fits)?;
            let is_sure = at == 0 && is_certain(notes);
            let taken = notes.remove(at)?;
            // It may have been another's, whose receive must then find a note that it matches.
            let is_guess = !is_sure && !element.is_typed();
            if at > 0 || is_guess {
                for note in notes.iter_mut().filter(|note| note.bytes == taken.bytes) {
                    note.is_ordered = 0;
                    if is_guess && note.element != taken.element {
                        note.element = Element::Mixed as u8;
                    }
                }
            }
            Some(taken)
        });
        match taken.filter(|note| note.element().conflicts_with(element)) {
            Some(note) => {
                fail!(Type, "{}, but the receive is for {}", note.describe(), element.name())
            }
            None => Ok(()),
        }
    }
}

impl Drop for Awaited {
    fn drop(&mut self) {
        RECEIVES.fetch_sub(1, Relaxed);
    }
}

/// Whether the first note must be that of the message that has just been received.
fn is_certain(notes: &VecDeque<Note>) -> bool {
    let is_alone = RECEIVES.load(Relaxed) == 1 && !biased_lock::has_other_threads();
    is_alone && notes.iter().take(2).all(|note| note.is_ordered != 0)
}

fn with_notes<T>(key: Key, work: impl FnOnce(&mut VecDeque<Note>) -> T) -> T {
    let mut arrived = lock(&ARRIVED);
    let notes = arrived.entry(key).or_default();
    let result = work(notes);
    if notes.is_empty() {
        arrived.remove(&key);
    }
    result
}

/// The first note if that must be the message's, and else the one that suits the receive best.
fn choose(notes: &VecDeque<Note>, element: Element, fits: impl Fn(i64) -> bool) -> Option<usize> {
    if is_certain(notes) && notes.front().is_some_and(|first| fits(first.bytes)) {
        return Some(0);
    }
    let fitting = || notes.iter().enumerate().filter(|(_, note)| fits(note.bytes));
    let same = fitting().find(|(_, note)| note.element() == element);
    let vague = || fitting().find(|(_, note)| !note.element().conflicts_with(element));
    same.or_else(vague).or_else(|| fitting().next()).map(|(at, _)| at)
}

/// For Finalize, collective: describes the messages to this rank that no receive has taken, or
/// `may_take` still.
pub(crate) fn unreceived(may_take: impl Fn(Key) -> bool) -> Result<Vec<String>> {
    if !are_sent() {
        return Ok(Vec::new());
    }
    loop {
        while collect()? {}
        let (own, mut all) = (UNDER_WAY.load(Relaxed), 0_u64);
        let (from, into) = ((&raw const own).cast(), (&raw mut all).cast());
        call!(MPI_Allreduce(from, into, 1, sys::INT64_T, sys::SUM, comm()))?;
        if all == 0 {
            break;
        }
    }
    progress::wait_until(|| forget_sent().map(|()| lock(&LEAVING).is_empty()))?;
    let left = mem::take(&mut *lock(&ARRIVED)).into_iter().filter(|&(key, _)| !may_take(key));
    let describe = |note: Note| format!("{}, which was never received", note.describe());
    Ok(left.flat_map(|(_, notes)| notes).map(describe).collect())
}
