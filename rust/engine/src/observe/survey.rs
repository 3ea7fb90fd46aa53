//! Taking a snapshot of this rank, from a thread that must not call MPI.

use std::{
    collections::BTreeSet,
    sync::{
        atomic::{AtomicBool, Ordering::Relaxed},
        mpsc,
    },
    thread,
    time::{Duration, Instant},
};

use once_cell::sync::Lazy;

use super::{
    pulse::{Pulse, Stage, stage, total},
    snapshot::{Depth, Need, Snapshot, State, Transfer},
    tasks,
    waits::{MOST_NAMED_REQUESTS, MOST_TRANSFERS, Waits},
};
use crate::{
    Result, biased_lock,
    caller::{self, Census},
    communicator::{Comm, HIDDEN},
    datatype::Element,
    gate,
    handle::Object,
    history, job,
    numbering::{ANY_SOURCE, ANY_TAG},
    os, progress, sys,
    tally::MAILBOXES,
};

/// How long the caller's runtime gets for a census, and a waiting thread for an errand.
const CENSUS_TAKES: Duration = Duration::from_secs(2);
const ERRAND_TAKES: Duration = Duration::from_millis(1500);

const JUST_NOW: Duration = Duration::from_millis(5);

/// A rank that has not polled for this long is working.
const LONGEST_BETWEEN_POLLS: Duration = Duration::from_secs(15);

pub(super) fn snapshot(depth: &Depth) -> Snapshot {
    let pulse = Pulse::take();
    let (rank, epoch, calls) = (job::rank(), pulse.epoch, gate::calls());
    let mut snapshot = Snapshot { rank, epoch, calls, ..Snapshot::default() };
    // A rank that has just got on is spared the rest, unless the user asks.
    let is_busy = pulse.since.elapsed() < JUST_NOW && !depth.threads || gate::is_in_call_back();
    if pulse.may_wait() && !is_busy && !matches!(stage(), Stage::Met | Stage::Ended) {
        let polls = pulse.polls(LONGEST_BETWEEN_POLLS);
        // The program's thread keeps its cheap locks.
        biased_lock::visit(|| Waits::new().fill(&mut snapshot, polls));
    }
    if snapshot.state != State::Working && tasks::any_computes() {
        (snapshot.state, snapshot.waits) = (State::Working, Vec::new());
    }
    if snapshot.state != State::Working {
        snapshot.unreceived = total::<MAILBOXES>(|tally| &tally.unreceived).into();
        let sum = |all: [u64; Element::COUNT]| all.into_iter().fold(0, u64::wrapping_add);
        snapshot.unreceived_bytes =
            sum(total(|it| &it.sent)).wrapping_sub(sum(total(|it| &it.received)));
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
    static HAS: Lazy<bool> = Lazy::new(|| os::process::loaded_libraries().contains("/libjdwp."));
    *HAS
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
    let waits = biased_lock::visit(|| Waits::new().by_thread()).into_iter();
    let errand = |thread| -> (_, progress::Errand) {
        let report = report.to_owned();
        (Some(thread), Box::new(move || fail!(Other, "{report}")))
    };
    progress::set_errands(
        waits.filter(|(_, it)| it.needs.iter().any(is_due)).map(|it| errand(it.0)).collect(),
    );
}
