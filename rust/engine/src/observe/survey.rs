//! Taking a snapshot of this rank, from a thread that must not call MPI.
//!
//! Calls leave nothing for this but what they have anyway: their frames, requests and histories.

use std::{
    collections::{BTreeMap, BTreeSet},
    ptr,
    sync::{
        Mutex,
        atomic::{AtomicBool, Ordering::Relaxed},
        mpsc,
    },
    thread,
    time::{Duration, Instant},
};

use super::snapshot::{Depth, Need, Snapshot, State, Transfer, Wait};
use crate::{
    Rank, Result, biased_lock,
    caller::{self, Census},
    communicator::{Comm, HIDDEN},
    datatype::{Datatype, Element},
    file::File,
    frame::{Envelope, Form, Frame, LISTS, Role},
    gate,
    handle::{Handle, Kind, Object},
    history::{self, Record},
    job,
    numbering::{ANY_SOURCE, ANY_TAG, PROC_NULL},
    os, progress,
    request::{self, Posting, Purpose},
    routine::Routine,
    sys::{self, lock},
    tally::{self, Counter, MAILBOXES, Tally},
    window::Window,
};

/// A snapshot with more transfers than this proves nothing.
const MOST_TRANSFERS: usize = 1 << 16;
const MOST_NAMED_REQUESTS: usize = 3;

/// How long the caller's runtime gets for a census, and a waiting thread for an errand.
const CENSUS_TAKES: Duration = Duration::from_secs(2);
const ERRAND_TAKES: Duration = Duration::from_millis(300);

#[derive(Clone, Copy)]
struct Shared(&'static Frame);

// SAFETY: other threads read only a frame's atomic fields, and its plain words as volatile.
unsafe impl Send for Shared {}

static FRAMES: Mutex<Vec<Shared>> = Mutex::new(Vec::new());

pub(crate) fn add_frame(frame: &'static Frame) {
    lock(&FRAMES).push(Shared(frame));
}

/// The sums of some counters over all frames.
pub(super) fn total<const N: usize>(counters: impl Fn(&Tally) -> &[Counter; N]) -> [u64; N] {
    let frames = lock(&FRAMES);
    let sum = |at: usize| {
        frames.iter().fold(0_u64, |sum, it| sum.wrapping_add(counters(&it.0.tally)[at].get()))
    };
    std::array::from_fn(sum)
}

/// How far this rank has come towards its end.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stage {
    Running,
    /// A thread waits in Finalize for the other ranks.
    Finalizing(usize),
    /// All ranks have come to Finalize.
    Met,
    /// This one is through with it.
    Ended,
}

static STAGE: Mutex<Stage> = Mutex::new(Stage::Running);
static EXIT: Mutex<Option<&str>> = Mutex::new(None);

pub(crate) fn set_stage(stage: Stage) {
    *lock(&STAGE) = stage;
}

pub(super) fn stage() -> Stage {
    *lock(&STAGE)
}

/// Notes in which way the program has ended without Finalize.
pub(crate) fn note_exit(how: &'static str) {
    *lock(&EXIT) = Some(how);
}

/// What the rank's counters of calls have shown.
#[derive(Clone, Copy)]
pub(super) struct Pulse {
    epoch: u64,
    /// When it last got on, and its calls other than empty polls by then.
    pub since: Instant,
    useful_calls: u64,
    empty_polls: u64,
    polled: Option<Instant>,
}

impl Pulse {
    /// Reads the counters.
    pub fn take() -> Self {
        static LAST: Mutex<Option<Pulse>> = Mutex::new(None);
        let mut last = lock(&LAST);
        let (calls, empty_polls, now) = (gate::calls(), progress::empty_polls(), Instant::now());
        let useful_calls = calls.wrapping_sub(empty_polls) % gate::CALLS;
        let fresh = Self { epoch: 0, since: now, useful_calls, empty_polls, polled: None };
        let before = last.unwrap_or(fresh);
        let polled = if empty_polls == before.empty_polls { before.polled } else { Some(now) };
        // A poll is counted as a call before it is known to be empty.
        let slack = u64::from(polled.is_some());
        let change =
            useful_calls.wrapping_sub(before.useful_calls).wrapping_add(slack) % gate::CALLS;
        *last.insert(match change <= 2 * slack {
            true => Self { empty_polls, polled, ..before },
            false => Self { epoch: before.epoch + 1, ..fresh },
        })
    }

    /// Whether the rank has polled within a time.
    fn polls(self, within: Duration) -> bool {
        self.polled.is_some_and(|time| time.elapsed() < within)
    }

    /// Whether the rank could be anything but working.
    pub fn may_wait(self) -> bool {
        self.polled.is_some() || gate::threads_inside() > 0 || stage() != Stage::Running
    }
}

/// A rank that has not polled for this long is working.
const LONGEST_BETWEEN_POLLS: Duration = Duration::from_secs(15);

pub(super) fn snapshot(depth: &Depth) -> Snapshot {
    let pulse = Pulse::take();
    let mut snapshot = Snapshot { rank: job::rank(), epoch: pulse.epoch, ..Snapshot::default() };
    if pulse.may_wait() && !matches!(stage(), Stage::Met | Stage::Ended) && !gate::is_in_call_back()
    {
        let polls = pulse.polls(LONGEST_BETWEEN_POLLS);
        // The program's thread keeps its cheap locks.
        biased_lock::visit(|| Survey::new().fill(&mut snapshot, polls));
    }
    if snapshot.state != State::Working {
        snapshot.unreceived = total::<MAILBOXES>(|tally| &tally.unreceived).into();
        snapshot.under_way = os::socket::bytes_under_way();
        snapshot.doubt = doubt(&snapshot).map(str::to_owned);
        snapshot.histories = histories(depth);
    }
    if depth.threads {
        let is_over = gate::is_exiting();
        snapshot.census = if is_over { None } else { census(depth.clues) };
        snapshot.is_alone =
            is_over || snapshot.census.is_none() && caller::current().is_pinned_alone();
    }
    if depth.clues && snapshot.state == State::Waiting {
        snapshot.strays = strays(&snapshot);
    }
    snapshot
}

pub(super) fn histories(depth: &Depth) -> Vec<history::Summary> {
    let known = history::all().into_iter().filter(|record| record.member.id != 0);
    known.map(|record| record.summary(depth.detailed.contains(&record.member.id))).collect()
}

fn doubt(snapshot: &Snapshot) -> Option<&'static str> {
    Some(match () {
        () if snapshot.transfers.len() >= MOST_TRANSFERS => "has too many requests to judge",
        () if job::has_outsiders() => "talks to processes outside the job",
        () if snapshot.under_way > 0 => "has data on their way through the network",
        () if has_debugger() => "may be in a debugger",
        () if os::thread::any_is_held_up() => "is stopped, or waits for a disk",
        () => return None,
    })
}

fn has_debugger() -> bool {
    os::process::loaded_libraries().contains("/libjdwp.")
}

/// A collection may hold up whoever calls into the runtime, so another thread does that.
fn census(all_exceptions: bool) -> Option<Census> {
    static IS_TAKING: AtomicBool = AtomicBool::new(false);
    let (deadline, (done, result)) = (Instant::now() + CENSUS_TAKES, mpsc::channel());
    while IS_TAKING.swap(true, Relaxed) {
        (Instant::now() < deadline).then(|| thread::sleep(Duration::from_millis(10)))?;
    }
    let take = move || {
        let census = caller::current().census(all_exceptions);
        IS_TAKING.store(false, Relaxed);
        done.send(census)
    };
    if thread::Builder::new().name("mpi4j-census".into()).spawn(take).is_err() {
        IS_TAKING.store(false, Relaxed);
    }
    result.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok()?
}

/// Has a thread that waits for a message probe for others that might have been meant for it.
fn strays(snapshot: &Snapshot) -> Vec<Transfer> {
    let receives = snapshot.needs().filter_map(|need| match need {
        Need::Transfer(transfer) if !transfer.is_send => Some(*transfer),
        _ => None,
    });
    let receives: Vec<_> = receives.take(MOST_NAMED_REQUESTS).collect();
    if receives.is_empty() {
        return Vec::new();
    }
    let (done, result) = mpsc::channel();
    let errand = move || {
        // The wait must not fail for it.
        drop(done.send(probe_for(&receives).unwrap_or_default()));
        Ok(())
    };
    progress::set_errands(vec![(None, Box::new(errand))]);
    let found = result.recv_timeout(ERRAND_TAKES).unwrap_or_default();
    progress::set_errands(Vec::new());
    found
}

fn probe_for(receives: &[Transfer]) -> Result<Vec<Transfer>> {
    let (mut found, hidden) = (BTreeSet::new(), Comm::inspect(HIDDEN, |it| it.history.member.id));
    for comm in Comm::all().iter().filter(|comm| comm.ensure_ready().is_ok()) {
        let member = comm.history.member;
        let mut patterns = vec![(sys::ANY_SOURCE, sys::ANY_TAG)];
        for receive in receives {
            if receive.communicator == member.id && receive.source != ANY_SOURCE {
                patterns.push((member.rank_at(receive.source), sys::ANY_TAG));
            }
            patterns.extend((receive.tag != ANY_TAG).then_some((sys::ANY_SOURCE, receive.tag)));
        }
        for (source, tag) in patterns.into_iter().filter(|_| Some(member.id) != hidden) {
            let mut is_there = 0;
            let status = query!(MPI_Iprobe(source, tag, comm.raw(), &mut is_there))?;
            found.extend((is_there != 0).then(|| Transfer {
                is_send: true,
                communicator: member.id,
                source: member.place_of(status.MPI_SOURCE),
                destination: member.place,
                tag: status.MPI_TAG,
                ..Transfer::default()
            }));
        }
    }
    Ok(found.into_iter().collect())
}

/// Makes the waits for unbuffered sends fail.
pub(super) fn refuse(report: &str) {
    let is_due = |need: &Need| matches!(need, Need::Transfer(it) if it.is_unbuffered);
    let waits = biased_lock::visit(|| Survey::new().waits()).into_iter();
    let errand = |thread| -> (_, progress::Errand) {
        let report = report.to_owned();
        (Some(thread), Box::new(move || fail!(Other, "{report}")))
    };
    progress::set_errands(
        waits.filter(|(_, it)| it.needs.iter().any(is_due)).map(|it| errand(it.0)).collect(),
    );
}

/// Reads a word that another thread may be changing. What follows from it counts only if the rank
/// then turns out not to have moved.
fn read<T: Copy>(word: &T) -> T {
    // SAFETY: these are plain numbers, of which any bits are a value.
    unsafe { ptr::read_volatile(word) }
}

/// The live requests, while the tables can be read.
struct Survey(BTreeMap<Handle, (Purpose, Posting)>);

impl Survey {
    fn new() -> Self {
        Self(
            request::postings()
                .into_iter()
                .map(|(handle, purpose, posting)| (handle, (purpose, posting)))
                .collect(),
        )
    }

    fn fill(&self, snapshot: &mut Snapshot, polls: bool) {
        snapshot.waits = self.waits().into_values().collect();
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
            let frames = lock(&FRAMES).clone().into_iter().map(|it| it.0);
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
        let is_blocked =
            |it: &Shared| it.0.inside.load(Relaxed) != 0 && it.0.form() == Form::Blocking;
        let is_described = lock(&FRAMES).iter().any(is_blocked);
        is_described
            || stage() != Stage::Running
            || history::all().iter().any(|it| it.caller().is_some())
    }

    /// By the threads' pointers. A call that is made of others is described by the outermost.
    fn waits(&self) -> BTreeMap<usize, Wait> {
        let mut waits = BTreeMap::new();
        if let Stage::Finalizing(thread) = stage() {
            let name = lock(&EXIT).unwrap_or("Finalize").into();
            waits.insert(thread, Wait { name, needs: vec![Need::Finalize], ..Wait::default() });
        }
        for Shared(frame) in lock(&FRAMES).clone() {
            let thread = frame.inside.load(Relaxed);
            waits.extend((thread != 0).then(|| (thread, self.wait_of(frame))));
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
        needs.extend(needs.is_empty().then_some(Need::Unknown));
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
    let mut words = signature.map(|it| it.arguments(record.member.first_group)).unwrap_or_default();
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
