//! The thread that notices when the job stands still, and reports or ends it.
//!
//! Each rank's thread looks at its own counters twice a second. One of them, that of rank 0, asks the
//! other ranks too, but only while its own does not get on, and only until it finds one that does.

use std::{collections::BTreeSet, process, sync::OnceLock, thread, time::Duration};

use super::{
    link::{Link, Service},
    pulse::{self, Pulse, Stage},
    report::{self, DISAGREE, say},
    snapshot::{Depth, Need, Question, Snapshot, State},
    standstill::{self, Finding, Memory, Standstill},
    survey,
    verdict::Job,
    wire::LONGEST_QUESTION,
};
use crate::{Result, abort, communicator, hydra, job, os, settings};

static PROGRAM: OnceLock<String> = OnceLock::new();

/// Collective. `program` is what `mpi4j status` calls the job.
pub fn start(program: String) -> Result<()> {
    static LINK: OnceLock<Link> = OnceLock::new();
    PROGRAM.get_or_init(|| program);
    let (link, network) = Link::establish(Service { answer, status })?;
    let link = LINK.get_or_init(|| link);
    let is_later_program =
        communicator::predefined_attribute(communicator::APPNUM)?.is_some_and(|it| it > 0);
    let mut monitor = Monitor {
        link,
        patience: settings::standstill()?,
        ends: settings::ends_deadlocks()?,
        // In a mixed job, rank 0 may be another program's.
        may_lead: job::rank() == 0
            || job::is_mixed() && (is_later_program || job::is_on_one_host()),
        suspected: BTreeSet::new(),
        proxy: hydra::proxy(),
    };
    let watching = thread::Builder::new().name("mpi4j-monitor".into()).spawn(move || monitor.run());
    if let Err(error) = link.serve(network).and(watching) {
        log::warn!("a deadlock may go unnoticed: {error}");
    }
    Ok(())
}

fn answer(question: Question) -> Snapshot {
    match question {
        Question::Look(depth) => return survey::snapshot(&depth),
        Question::Refuse(report) => survey::refuse(&report),
        Question::End => drop(thread::Builder::new().spawn(|| abort::fail(1))),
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

struct Monitor {
    link: &'static Link,
    /// How long the job must stand still before it is judged.
    patience: Duration,
    ends: bool,
    may_lead: bool,
    /// The lines of the program at which the job has been suspected.
    suspected: BTreeSet<BTreeSet<String>>,
    proxy: Option<u32>,
}

impl Monitor {
    fn run(&mut self) {
        let (mut before, mut memory) = (Pulse::take(), Memory::default());
        while pulse::stage() != Stage::Ended {
            thread::sleep(standstill::pause(self.patience));
            // If Hydra's proxy is killed or gives up, nothing else ends its ranks, or reads their output.
            if self.proxy.is_some_and(os::process::is_gone) {
                os::process::exit_at_once(1);
            }
            let pulse = Pulse::take();
            let is_due = self.may_lead && pulse.epoch == before.epoch && pulse.may_wait();
            if is_due && !(0..job::rank()).rev().any(|rank| self.link.is_near(rank)) {
                self.follow_standstill(&mut memory);
            }
            before = pulse;
        }
    }

    /// Returns once a rank gets on.
    fn follow_standstill(&mut self, memory: &mut Memory) -> Option<()> {
        let mut standstill = Standstill::begin(self.link, self.patience, memory)?;
        loop {
            let finding = standstill.next_finding()?;
            let ranks = standstill.look_for_clues()?;
            let job = Job::new(job::size(), &ranks);
            match finding {
                Finding::Mismatch(mismatch) => self.conclude(&job, DISAGREE, &job.sides(&mismatch)),
                Finding::Deadlock if self.refuse_unbuffered(&job) => return None,
                Finding::Deadlock => self.conclude(&job, "deadlock", &job.waits()),
                Finding::Suspicion(time) => self.suspect(&job, time),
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
                "suspected deadlock: no rank has made progress for {:.0} s. That proves nothing, so the job goes on",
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
        self.link.ask_all(&ranks, &Question::Refuse(text));
        !ranks.is_empty()
    }

    fn conclude(&self, job: &Job<'_>, headline: &str, rows: &str) {
        if !self.ends {
            return say(headline, rows);
        }
        say(&format!("{headline}, ending the job"), rows);
        abort::execute_will();
        thread::sleep(abort::LAST_WORDS);
        let others: Vec<_> =
            job.ranks.iter().map(|it| it.rank).filter(|&rank| rank != job::rank()).collect();
        let told = self.link.ask_all(&others, &Question::End).len() + 1;
        if usize::try_from(job::size()) != Ok(told) && hydra::spans_hosts() {
            // There MPICH 4.0's launcher leaves the others running, unless a rank aborts or is killed.
            os::process::kill();
        }
        abort::fail(1)
    }
}
