//! The thread that notices when the job stands still, and reports or ends it.
//!
//! Each rank's thread looks at its own counters twice a second. One of them, that of rank 0, asks the
//! other ranks too, but only while its own does not get on, and only until it finds one that does.

use std::{
    collections::BTreeSet,
    process,
    sync::OnceLock,
    thread,
    time::{Duration, Instant},
};

use super::{
    link::{Link, Service},
    report,
    snapshot::{Depth, Need, Question, Snapshot, State},
    survey::{self, Pulse, Stage},
    verdict::{Job, Outlook},
    wire::LONGEST_QUESTION,
};
use crate::{Rank, Result, communicator, hydra, job, os, output, settings};

/// A standstill is looked at so often, and becomes suspicious after so many times its length.
const LOOKS: u32 = 6;
const SUSPICIOUS: u32 = 20;

/// In bytes a second: transfers that cannot be seen are taken to be at least so fast before a job is
/// ended, and before it is suspected.
const SLOWEST: f64 = 50e6;
const SLOWEST_UNSUSPECTED: f64 = 1e6;

/// How many ranks are asked at once.
const ASKERS: usize = 32;

/// A round counts for no more than this beyond its pause, since the job may have been stopped.
const LONGEST_ROUND: Duration = Duration::from_secs(5);

/// Launchers drop output that they have not read by the time that a rank fails.
const LAST_WORDS: Duration = Duration::from_millis(200);

static PROGRAM: OnceLock<String> = OnceLock::new();

/// Collective. `program` is what `mpi4j status` calls the job.
pub fn start(program: String) -> Result<()> {
    static LINK: OnceLock<Link> = OnceLock::new();
    PROGRAM.get_or_init(|| program);
    let (link, network) = Link::establish()?;
    let link = LINK.get_or_init(|| link);
    let is_later_program =
        communicator::predefined_attribute(communicator::APPNUM)?.is_some_and(|it| it > 0);
    let mut monitor = Monitor {
        link,
        standstill: settings::standstill()?,
        ends: settings::ends_deadlocks()?,
        // In a mixed job, rank 0 may be another program's.
        may_lead: job::rank() == 0
            || job::is_mixed() && (is_later_program || job::is_on_one_host()),
        busy: 0,
        suspected: BTreeSet::new(),
    };
    let started = link.serve(network, &Service { answer, status });
    let watching = thread::Builder::new().name("mpi4j-monitor".into()).spawn(move || monitor.run());
    if let Err(error) = started.and(watching) {
        log::warn!("a deadlock may go unnoticed: {error}");
    }
    Ok(())
}

fn answer(question: Question) -> Snapshot {
    match question {
        Question::Look(depth) => return survey::snapshot(&depth),
        Question::Refuse(report) => survey::refuse(&report),
        // The asker sees to it that all ranks have been told before the launcher kills any.
        Question::End => drop(thread::Builder::new().spawn(|| end_after(LAST_WORDS))),
    }
    Snapshot { rank: job::rank(), ..Snapshot::default() }
}

fn status() -> String {
    let seconds = Pulse::take().since.elapsed().as_secs();
    let snapshot = survey::snapshot(&Depth { threads: true, ..Depth::default() });
    let program = PROGRAM.get().map(|it| it.replace(char::is_control, " ")).unwrap_or_default();
    let line = |call: String| {
        format!("{}\t{}\t{program}\t{seconds}\t{call}\n", job::size(), process::id())
    };
    report::status(&snapshot).into_iter().map(line).collect()
}

/// Ends this process with a failing status. No thread may enter MPI for that, since one is stuck there.
pub(super) fn end_after(time: Duration) -> ! {
    output::flush_at_end();
    thread::sleep(time);
    os::process::exit_at_once(1)
}

/// Writes a report in one piece.
pub(super) fn say(headline: &str, rows: &str) {
    output::flush_at_end();
    let text = format!("mpi4j: {headline}\n{rows}");
    eprint!("{text}");
}

pub(super) const DISAGREE: &str = "the ranks disagree in a collective";

struct Monitor {
    link: &'static Link,
    standstill: Duration,
    ends: bool,
    may_lead: bool,
    /// The last rank that was seen to work, which is likely to work still.
    busy: Rank,
    /// The lines of the program at which the job has been suspected.
    suspected: BTreeSet<BTreeSet<String>>,
}

impl Monitor {
    fn run(&mut self) {
        let mut before = Pulse::take();
        while survey::stage() != Stage::Ended {
            thread::sleep(self.pause());
            let pulse = Pulse::take();
            let is_still = pulse.since == before.since && pulse.may_wait();
            if self.may_lead
                && is_still
                && !(0..job::rank()).rev().any(|rank| self.link.is_near(rank))
            {
                self.follow_standstill();
            }
            before = pulse;
        }
    }

    fn pause(&self) -> Duration {
        (self.standstill / LOOKS).min(Duration::from_secs(1))
    }

    fn ask(&self, rank: Rank, question: &Question) -> Option<Snapshot> {
        if rank == job::rank() {
            Some(answer(question.clone()))
        } else {
            self.link.ask(rank, question).ok()
        }
    }

    /// The answers of those that give one, by rank.
    fn ask_all(&self, ranks: &[Rank], question: &Question) -> Vec<Snapshot> {
        let ask = |ranks: &[Rank]| {
            ranks.iter().filter_map(|&rank| self.ask(rank, question)).collect::<Vec<_>>()
        };
        thread::scope(|scope| {
            let start = |ranks| {
                thread::Builder::new()
                    .name("mpi4j-ask".into())
                    .spawn_scoped(scope, move || ask(ranks))
            };
            let askers: Vec<_> =
                ranks.chunks(ranks.len().div_ceil(ASKERS).max(1)).map(start).collect();
            askers.into_iter().flat_map(|asker| asker.ok()?.join().ok()).flatten().collect()
        })
    }

    /// Snapshots of the ranks that can be reached, unless one works.
    fn first_look(&mut self) -> Option<Vec<Snapshot>> {
        let question = Question::Look(Depth::default());
        let works = |it: &Snapshot| it.state == State::Working;
        if [job::rank(), self.busy]
            .iter()
            .any(|&rank| self.ask(rank, &question).is_some_and(|it| works(&it)))
        {
            return None;
        }
        let all = self.ask_all(&(0..job::size()).collect::<Vec<_>>(), &question);
        let busy = all.iter().find(|it| works(it)).map(|it| it.rank);
        self.busy = busy.unwrap_or(self.busy);
        busy.is_none().then_some(all)
    }

    /// New snapshots of the same ranks, unless anything has happened on any.
    fn look_again(&self, before: &[Snapshot], depth: Depth) -> Option<Vec<Snapshot>> {
        let ranks: Vec<_> = before.iter().map(|it| it.rank).collect();
        let now = self.ask_all(&ranks, &Question::Look(depth));
        (now.len() == before.len()
            && now.iter().zip(before).all(|(now, before)| now.is_like(before)))
        .then_some(now)
    }

    /// Returns once a rank gets on, or turns out to be there after all.
    fn follow_standstill(&mut self) -> Option<()> {
        let first = self.first_look()?;
        let detailed = Job::new(job::size(), &first).suspects();
        let look = |it: &Self, threads, clues| {
            it.look_again(&first, Depth { detailed: detailed.clone(), threads, clues })
        };
        let silent: Vec<_> = (0..job::size())
            .filter(|rank| first.binary_search_by_key(rank, |it| it.rank).is_err())
            .collect();
        let (mut still, mut next_verdict, mut has_spoken) =
            (Duration::ZERO, self.standstill, false);
        let mut is_suspected = false;
        loop {
            let began = Instant::now();
            // A long standstill is looked at less often.
            let pause = if still < self.standstill { self.pause() } else { self.standstill / 2 };
            thread::sleep(pause);
            let ranks = look(self, false, false)?;
            // A few are enough to notice when the network is back, and all could take long.
            self.ask_all(&silent[..silent.len().min(ASKERS)], &Question::Look(Depth::default()))
                .is_empty()
                .then_some(())?;
            still += began.elapsed().min(pause + LONGEST_ROUND);
            if has_spoken || still < next_verdict {
                continue;
            }
            next_verdict = still + self.standstill;
            let job = Job::new(job::size(), &ranks);
            let allowance =
                |rate: f64| Duration::from_secs_f64(job.bytes_at_stake().max(0) as f64 / rate);
            let is_suspicious = !is_suspected
                && still >= SUSPICIOUS * self.standstill + allowance(SLOWEST_UNSUSPECTED)
                && job.best_outlook() != Outlook::Moving;
            let is_stuck = job.is_stuck() && still >= self.standstill + allowance(SLOWEST);
            let is_proved = is_stuck && {
                let one = look(self, true, false)?;
                let is_conclusive = |job: Job<'_>| job.has_no_live_thread() || job.is_unwinding();
                is_conclusive(Job::new(job::size(), &one)) && {
                    // A thread that has just been woken still looks idle.
                    thread::sleep(self.pause());
                    let other = look(self, true, false)?;
                    let fingerprints = |all: &[Snapshot]| {
                        all.iter()
                            .map(|it| it.census.as_ref().map(|it| it.fingerprint))
                            .collect::<Vec<_>>()
                    };
                    let job = Job::new(job::size(), &other);
                    job.is_stuck()
                        && (job.is_unwinding()
                            || job.has_no_live_thread()
                                && fingerprints(&one) == fingerprints(&other))
                }
            };
            let mismatch = job.mismatch(false);
            if is_proved || is_suspicious || mismatch.is_some() {
                let ranks = look(self, true, true)?;
                look(self, false, false)?;
                let job = Job::new(job::size(), &ranks);
                has_spoken = true;
                match mismatch {
                    Some(mismatch) => self.conclude(&job, DISAGREE, &job.sides(&mismatch)),
                    None if is_proved && self.refuse_unbuffered(&job) => return None,
                    None if is_proved => self.conclude(&job, "deadlock", &job.waits()),
                    None => {
                        self.suspect(&job, still);
                        // Its last live thread may end later.
                        (has_spoken, is_suspected) = (false, true);
                    }
                }
            }
        }
    }

    fn suspect(&mut self, job: &Job<'_>, still: Duration) {
        let waits = job.ranks.iter().flat_map(Snapshot::waits_with_threads);
        // A rank that polls is at another line each time.
        let all_wait = job.ranks.iter().all(|it| it.state == State::Waiting);
        let lines = waits.map(|(wait, thread)| {
            thread.filter(|_| all_wait).map_or(&wait.name, |it| &it.site).clone()
        });
        if self.suspected.insert(lines.collect()) {
            let headline = format!(
                "suspected deadlock: no rank has got on for {:.0} s. That proves nothing, so the job goes on",
                still.as_secs_f64()
            );
            say(&headline, &job.waits());
        }
    }

    /// Makes the standard sends fail that only `--check` has held up, and returns whether there are any.
    fn refuse_unbuffered(&self, job: &Job<'_>) -> bool {
        let is_due = |it: &&Snapshot| {
            it.needs().any(|need| matches!(need, Need::Transfer(it) if it.is_unbuffered))
        };
        let ranks: Vec<_> = job.ranks.iter().filter(is_due).map(|it| it.rank).collect();
        let rows = job.waits();
        let mut text =
            "the message is never received while its send waits. Only a library that buffers it \
                        lets the program go on, and MPI does not promise that"
                .to_owned();
        for row in rows.lines() {
            if text.len() + row.len() + 8 < LONGEST_QUESTION {
                text = text + "\n" + row;
            }
        }
        self.ask_all(&ranks, &Question::Refuse(text));
        !ranks.is_empty()
    }

    fn conclude(&self, job: &Job<'_>, headline: &str, rows: &str) {
        if !self.ends {
            return say(headline, rows);
        }
        say(&format!("{headline}, ending the job"), rows);
        thread::sleep(LAST_WORDS);
        let others: Vec<_> =
            job.ranks.iter().map(|it| it.rank).filter(|&rank| rank != job::rank()).collect();
        let told = self.ask_all(&others, &Question::End).len() + 1;
        if usize::try_from(job::size()) != Ok(told) && hydra::spans_hosts() {
            // There MPICH 4.0's launcher leaves the others running, unless a rank aborts or is killed.
            os::process::kill();
        }
        end_after(LAST_WORDS)
    }
}
