//! What this rank's threads wait for, read from their frames, the requests and the histories.

use std::{
    collections::{BTreeMap, BTreeSet},
    ptr,
    sync::atomic::Ordering::Relaxed,
};

use super::{
    pulse::{Stage, exit, frames, stage},
    snapshot::{Need, Snapshot, State, Transfer, Wait},
};
use crate::{
    Rank,
    communicator::Comm,
    datatype::{Datatype, Element},
    file::File,
    frame::{Envelope, Form, Frame, LISTS, Role},
    gate,
    handle::{Handle, Kind, Object},
    history::{self, Record},
    numbering::PROC_NULL,
    request::{self, Posting, Purpose},
    routine::Routine,
    sys::lock,
    tally,
    window::Window,
};

/// A snapshot with so many transfers proves nothing.
pub(super) const MOST_TRANSFERS: usize = 1 << 16;
pub(super) const MOST_NAMED_REQUESTS: usize = 3;

/// Reads a word that another thread may be changing. What follows from it counts only if the rank
/// then turns out not to have moved.
fn read<T: Copy>(word: &T) -> T {
    // SAFETY: these are plain numbers, of which any bits are a value.
    unsafe { ptr::read_volatile(word) }
}

/// The live requests, while the tables can be read.
pub(super) struct Waits(BTreeMap<Handle, (Purpose, Posting)>);

impl Waits {
    pub fn new() -> Self {
        Self(
            request::postings()
                .into_iter()
                .map(|(handle, purpose, posting)| (handle, (purpose, posting)))
                .collect(),
        )
    }

    pub fn fill(&self, snapshot: &mut Snapshot, polls: bool) {
        snapshot.waits = self.by_thread().into_values().collect();
        let unknown =
            Wait { name: "an MPI call".into(), needs: vec![Need::Unknown], ..Wait::default() };
        let inside = usize::try_from(gate::threads_inside()).unwrap_or_default();
        snapshot.waits.resize(snapshot.waits.len().max(inside), unknown);
        snapshot.state = match () {
            () if polls && !gate::is_exiting() && !self.blocks() => State::Polling,
            () if snapshot.waits.is_empty() => State::Working,
            () => State::Waiting,
        };
        if snapshot.state == State::Polling {
            let frames = frames().into_iter();
            let is_poll =
                |frame: &&Frame| (Routine::PROBE..=Routine::WAITALL).contains(&frame.routine());
            snapshot.waits = frames.filter(is_poll).map(|frame| self.wait_of(frame)).collect();
        }
        let idle = self.0.values().map(|&(purpose, posting)| describe_request(purpose, posting).1);
        let (mut transfers, mut receives_matched) = (BTreeSet::new(), false);
        for need in idle.chain(snapshot.needs().cloned()) {
            match need {
                Need::Transfer(transfer) => _ = transfers.insert(transfer),
                Need::Data => receives_matched = true,
                _ => {}
            }
        }
        snapshot.receives_matched = receives_matched;
        snapshot.transfers = transfers.into_iter().take(MOST_TRANSFERS).collect();
    }

    /// Whether a thread is in a call that may last.
    fn blocks(&self) -> bool {
        let is_blocked = |it: &Frame| it.inside.load(Relaxed) != 0 && it.form() == Form::Blocking;
        let is_described = frames().into_iter().any(is_blocked);
        is_described
            || stage() != Stage::Running
            || history::all().iter().any(|it| it.caller().is_some())
    }

    /// By the threads' pointers. A call that is made of others is described by the outermost.
    pub fn by_thread(&self) -> BTreeMap<usize, Wait> {
        let mut waits = BTreeMap::new();
        if let Stage::Finalizing(thread) = stage() {
            let name = exit().unwrap_or("Finalize").into();
            waits.insert(thread, Wait { name, needs: vec![Need::Finalize], ..Wait::default() });
        }
        for frame in frames() {
            let thread = frame.inside.load(Relaxed);
            if thread != 0 {
                let wait = self.wait_of(frame);
                let is_local = is_local(frame, &wait);
                waits.insert(
                    thread,
                    if is_local { Wait { needs: vec![Need::Unknown], ..wait } } else { wait },
                );
            }
        }
        for (thread, name) in Window::inspect_all(|it| (it.waiter.load(Relaxed), it.history.name()))
        {
            let wait = Wait {
                name: "waitFor".into(),
                arguments: name,
                needs: vec![Need::Epoch],
                thread: None,
            };
            waits.extend((thread != 0).then_some((thread, wait)));
        }
        let mut records = history::all();
        records.sort_by_key(|record| record.member.id != 0);
        for record in records {
            if let Some(thread) = record.caller() {
                let (name, arguments, need) = describe_collective(&record, record.calls());
                let known = waits.get(&thread).and_then(|wait: &Wait| wait.thread);
                waits.insert(thread, Wait { thread: known, name, arguments, needs: vec![need] });
            }
        }
        waits
    }

    fn wait_of(&self, frame: &Frame) -> Wait {
        let (routine, thread) =
            (Routine::from_ordinal(read(&frame.order).operation), Some(read(&frame.thread)));
        let side = |role: Role| {
            let (side, peer) = (
                &frame.sides[role as usize],
                if role == Role::Send { &frame.to } else { &frame.from },
            );
            let is_probe = matches!(routine, Routine::PROBE | Routine::MPROBE);
            let (datatype, count) =
                if is_probe { (0, 0) } else { (read(&side.datatype), read(&side.count) as i64) };
            let (operation, owner, peer) = (routine as u8, read(&frame.owner), read(peer));
            describe_transfer(
                Posting { operation, owner, peer, datatype, count },
                role == Role::Send,
            )
        };
        let (parts, separator) = match routine {
            Routine::SEND | Routine::BSEND | Routine::SSEND => (vec![side(Role::Send)], ""),
            Routine::RECV | Routine::PROBE | Routine::MPROBE => (vec![side(Role::Receive)], ""),
            Routine::SENDRECV => (vec![side(Role::Send), side(Role::Receive)], "; "),
            Routine::WAITSOME | Routine::WAITALL => (self.requests_of(frame), ", "),
            _ if routine.uses_storage() => {
                let name = File::inspect(read(&frame.owner), |file| file.history.name());
                (vec![(name.unwrap_or_default(), Need::Data)], "")
            }
            _ => (vec![(String::new(), Need::Unknown)], ""),
        };
        let mut words: Vec<_> =
            parts.iter().map(|part| part.0.clone()).take(MOST_NAMED_REQUESTS).collect();
        words.extend(
            (parts.len() > words.len()).then(|| format!("and {} more", parts.len() - words.len())),
        );
        let mut needs: Vec<_> = parts
            .into_iter()
            .filter(|it| it.0 != NOBODY)
            .map(|it| it.1)
            .take(MOST_TRANSFERS)
            .collect();
        needs.extend((needs.is_empty() || needs.len() == MOST_TRANSFERS).then_some(Need::Unknown));
        let is_poll = read(&frame.order).form == Form::Nonblocking as u8;
        let name = match routine {
            Routine::WAITSOME | Routine::WAITALL if is_poll => Routine::TEST.name(false),
            _ => routine.name(is_poll),
        };
        Wait { thread, name, arguments: words.join(separator), needs }
    }

    /// The unfinished requests among those that a frame waits for.
    fn requests_of(&self, frame: &Frame) -> Vec<(String, Need)> {
        let unreplaced = lock(&LISTS);
        let list = frame.words();
        let count = usize::try_from(read(&frame.position)).unwrap_or_default().min(list.len());
        // SAFETY: the list has so many words, and stays while the lock is held.
        let handles: Vec<_> =
            (0..count).map(|at| unsafe { list.cast::<Handle>().add(at).read_volatile() }).collect();
        drop(unreplaced);
        let live = handles.iter().filter_map(|handle| self.0.get(handle));
        live.map(|&(purpose, posting)| describe_request(purpose, posting)).collect()
    }
}

/// Whether a call needs no other rank, or none any more. Its copies may still take long.
fn is_local(frame: &Frame, wait: &Wait) -> bool {
    let order = read(&frame.order);
    let is_to_self =
        |need: &Need| matches!(need, Need::Transfer(it) if it.source == it.destination);
    match Routine::from_ordinal(order.operation) {
        routine if routine > Routine::WAITALL => false,
        _ if order.form != Form::Blocking as u8 => true,
        Routine::BSEND => true,
        Routine::SEND => wait.needs.iter().any(is_to_self),
        // The lower half has the source of a message that has arrived.
        // SAFETY: as in `read`.
        _ => (unsafe { frame.matched.as_ptr().read_volatile() }) & (1 << 31) == 0,
    }
}

const NOBODY: &str = "PROC_NULL";

fn describe_request(purpose: Purpose, posting: Posting) -> (String, Need) {
    let routine = Routine::from_ordinal(posting.operation);
    let (name, arguments, need) = match purpose {
        Purpose::Send(send) => {
            let (arguments, mut need) = describe_transfer(posting, true);
            if let Need::Transfer(transfer) = &mut need {
                transfer.is_unbuffered = send.is_unbuffered;
            }
            if send.is_awaited {
                return (arguments, need);
            }
            (
                if routine == Routine::SENDRECV { Routine::SEND } else { routine }.name(true),
                arguments,
                need,
            )
        }
        Purpose::Receive { .. } => {
            let (arguments, need) = describe_transfer(posting, false);
            (Routine::RECV.name(true), arguments, need)
        }
        Purpose::Collective(_) | Purpose::Creation(_) => {
            let described =
                |comm: &Comm| describe_collective(&comm.history, posting.count.unsigned_abs());
            Comm::inspect(posting.owner, described).unwrap_or((
                routine.name(true),
                String::new(),
                Need::Unknown,
            ))
        }
        Purpose::File(_) => {
            // Any of the file's collective calls so far may be this one.
            let described = |file: &File| match routine {
                Routine::READ_AT | Routine::READ | Routine::READ_SHARED => {
                    (file.history.name(), Need::Data)
                }
                Routine::WRITE_AT | Routine::WRITE | Routine::WRITE_SHARED => {
                    (file.history.name(), Need::Data)
                }
                _ => (
                    file.history.name(),
                    Need::FileCollective {
                        id: file.history.member.id,
                        number: file.history.calls(),
                    },
                ),
            };
            let (arguments, need) =
                File::inspect(posting.owner, described).unwrap_or((String::new(), Need::Data));
            (routine.name(true), arguments, need)
        }
        Purpose::Other => (format!("r{}", routine.name(false)), String::new(), Need::Unknown),
    };
    (format!("{name}({arguments})"), need)
}

/// Its name, its arguments, and its need.
fn describe_collective(record: &Record, number: u64) -> (String, String, Need) {
    let (id, signature) = (record.member.id, record.call(number));
    let mut words = signature.map(|it| it.arguments(record.member)).unwrap_or_default();
    words.push(record.name());
    let name = signature.map_or_else(|| "a collective".into(), |it| it.name());
    (name, words.join(", "), if id == 0 { Need::Unknown } else { Need::Collective { id, number } })
}

/// Its arguments, and its need.
fn describe_transfer(
    Posting { owner, peer, datatype, count, .. }: Posting,
    is_send: bool,
) -> (String, Need) {
    let Envelope { rank, tag } = peer;
    if Kind::Message.includes(owner) {
        return ("a message that a probe has taken".into(), Need::Data);
    } else if rank == PROC_NULL {
        return (NOBODY.into(), Need::Unknown);
    }
    let Some((member, name)) = Comm::inspect(owner, |it| (it.history.member, it.history.name()))
    else {
        return (String::new(), Need::Unknown);
    };
    let data =
        Datatype::inspect(datatype, |it| (it.element(), count.saturating_mul(it.size() as i64)));
    let word = |number: Rank, wildcard: &str| {
        if number < 0 { wildcard.into() } else { number.to_string() }
    };
    let mut words = vec![
        format!("{} {}", if is_send { "to" } else { "from" }, word(rank, "ANY_SOURCE")),
        format!("tag {}", word(tag, "ANY_TAG")),
    ];
    words.extend(data.map(|(element, bytes)| element.amount(bytes)));
    words.push(name);
    let (own, other) = (member.place, member.place_of(rank));
    let (source, destination) = if is_send { (own, other) } else { (other, own) };
    let transfer = Transfer {
        is_send,
        communicator: member.id,
        source,
        destination,
        tag,
        mailbox: tally::mailbox(member.id, member.rank_at(destination)),
        bytes: data.map_or(0, |(_, bytes): (Element, _)| bytes),
        is_unbuffered: false,
    };
    (words.join(", "), if member.id == 0 { Need::Unknown } else { Need::Transfer(transfer) })
}
