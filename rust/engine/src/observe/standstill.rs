//! Following a job for as long as no rank gets on, and deciding when enough has been seen.

use std::{
    collections::BTreeMap,
    thread,
    time::{Duration, Instant},
};

use super::{
    link::{ASKERS, Link},
    mismatch::Mismatch,
    snapshot::{Depth, Question, Snapshot, State},
    verdict::{Job, Outlook},
};
use crate::{Rank, job};

/// A standstill is looked at so often before it is judged, and is suspicious after so many times as long.
const LOOKS: u32 = 6;
const SUSPICIOUS: u32 = 20;

/// In bytes a second: transfers that cannot be seen are taken to be at least so fast before a job is
/// ended, and before it is suspected.
const SLOWEST: f64 = 50e6;
const SLOWEST_UNSUSPECTED: f64 = 1e6;

/// A look counts for no more than this beyond its pause, since the job may have been stopped.
const LONGEST_LOOK: Duration = Duration::from_secs(5);

/// The time between looks.
pub fn pause(patience: Duration) -> Duration {
    (patience / LOOKS).min(Duration::from_secs(1))
}

pub enum Finding {
    Mismatch(Mismatch),
    Deadlock,
    /// The job has stood still for so long.
    Suspicion(Duration),
}

/// What one standstill leaves for the next.
#[derive(Default)]
pub struct Memory {
    /// The last rank that was seen to work, which is likely to work still.
    busy: Rank,
    /// The last snapshot of each rank, and for how long none has changed. Ranks that answer only now
    /// and then begin standstills anew, but must not put off a suspicion.
    snapshots: BTreeMap<Rank, Snapshot>,
    quiet: Duration,
}

/// Its methods return `None` once anything has happened on any rank.
pub struct Standstill<'m> {
    memory: &'m mut Memory,
    link: &'static Link,
    patience: Duration,
    first: Vec<Snapshot>,
    /// A few of the ranks that have not answered. They are enough to notice when the network is back.
    silent: Vec<Rank>,
    detailed: Vec<u64>,
    time: Duration,
    next_census: Duration,
    is_suspected: bool,
    is_judged: bool,
}

impl<'m> Standstill<'m> {
    pub fn begin(link: &'static Link, patience: Duration, memory: &'m mut Memory) -> Option<Self> {
        let last_busy = memory.busy;
        let mut look = |ranks: &[Rank]| {
            let all = link.ask_all(ranks, &Question::Look(Depth::default()));
            let working = all.iter().find(|it| it.state == State::Working);
            working.inspect(|it| memory.busy = it.rank).is_none().then_some(all)
        };
        look(&[last_busy])?;
        let first = look(&(0..job::size()).collect::<Vec<_>>())?;
        let is_known =
            |it: &Snapshot| memory.snapshots.get(&it.rank).is_none_or(|last| it.is_like(last));
        if !first.iter().all(is_known) {
            (memory.quiet, memory.snapshots) = (Duration::ZERO, BTreeMap::new());
        }
        memory.snapshots.extend(first.iter().map(|it| (it.rank, it.clone())));
        let is_silent = |rank: &Rank| first.binary_search_by_key(rank, |it| it.rank).is_err();
        Some(Self {
            memory,
            link,
            patience,
            silent: (0..job::size()).filter(is_silent).take(ASKERS).collect(),
            detailed: Job::new(job::size(), &first).suspects(),
            first,
            time: Duration::ZERO,
            next_census: Duration::ZERO,
            is_suspected: false,
            is_judged: false,
        })
    }

    fn look(&self, threads: bool, clues: bool) -> Option<Vec<Snapshot>> {
        let ranks: Vec<_> = self.first.iter().map(|it| it.rank).collect();
        let now = self.link.ask_all(
            &ranks,
            &Question::Look(Depth { detailed: self.detailed.clone(), threads, clues }),
        );
        let is_unchanged = now.iter().zip(&self.first).all(|(now, first)| now.is_like(first));
        (now.len() == ranks.len() && is_unchanged).then_some(now)
    }

    /// Snapshots for a report, after which the job still stands still.
    pub fn look_for_clues(&self) -> Option<Vec<Snapshot>> {
        self.look(true, true).filter(|_| self.look(false, false).is_some())
    }

    /// A suspicion comes once, and may be followed by a proof when a live thread has ended.
    pub fn next_finding(&mut self) -> Option<Finding> {
        loop {
            let ranks = self.wait_and_look()?;
            if self.is_judged || self.memory.quiet < self.patience {
                continue;
            }
            let job = Job::new(job::size(), &ranks);
            let (time, stake) = (self.time, job.bytes_at_stake().max(0) as f64);
            let allowance = |rate: f64| Duration::from_secs_f64(stake / rate);
            let mut proof = job.mismatch(false).map(Finding::Mismatch);
            if proof.is_none()
                && job.is_stuck()
                && time >= self.patience + allowance(SLOWEST)
                && time >= self.next_census
            {
                self.next_census = time + self.patience;
                proof = self.can_no_thread_help()?.then_some(Finding::Deadlock);
            }
            self.is_judged = proof.is_some();
            if self.is_judged {
                return proof;
            }
            let quiet = self.memory.quiet;
            let is_suspicious =
                quiet >= SUSPICIOUS * self.patience + allowance(SLOWEST_UNSUSPECTED);
            if is_suspicious && !self.is_suspected && job.best_outlook() != Outlook::Moving {
                self.is_suspected = true;
                return Some(Finding::Suspicion(quiet));
            }
        }
    }

    fn wait_and_look(&mut self) -> Option<Vec<Snapshot>> {
        // A long standstill is looked at less often.
        let pause =
            if self.time < 2 * self.patience { pause(self.patience) } else { self.patience };
        let began = Instant::now();
        thread::sleep(pause);
        let ranks = self.look(false, false)?;
        self.link
            .ask_all(&self.silent, &Question::Look(Depth::default()))
            .is_empty()
            .then_some(())?;
        let time = began.elapsed().min(pause + LONGEST_LOOK);
        (self.time, self.memory.quiet) = (self.time + time, self.memory.quiet + time);
        Some(ranks)
    }

    /// Takes a census twice, since a thread that has just been woken still looks idle.
    fn can_no_thread_help(&self) -> Option<bool> {
        let fingerprints = |all: &[Snapshot]| -> Vec<_> {
            all.iter().map(|it| it.census.as_ref().map(|census| census.fingerprint)).collect()
        };
        let first = self.look(true, false)?;
        let job = Job::new(job::size(), &first);
        if !job.has_no_live_thread() && !job.is_unwinding() {
            return Some(false);
        }
        thread::sleep(pause(self.patience));
        let second = self.look(true, false)?;
        let job = Job::new(job::size(), &second);
        let all_sleep = job.has_no_live_thread() && fingerprints(&first) == fingerprints(&second);
        Some(job.is_stuck() && (all_sleep || job.is_unwinding()))
    }
}
