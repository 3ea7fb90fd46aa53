//! What a profile shows, in words.

use std::fmt::Write;

use super::{
    Nanos,
    lines::{Blame, JobLine, Profile},
    part::{Call, Line, Part, Totals},
    seconds,
};
use crate::{
    Rank,
    observe::report::{plain, ranks},
};

const COSTLIEST_LINES: usize = 3;

/// Messages are tiny up to so many bytes, and many from so many on.
const TINY_BYTES: u64 = 256;
const MANY_MESSAGES: u64 = 5000;

/// Messages that come less often than this do not hold a job up, however many they are in the end.
const BETWEEN_MESSAGES: Nanos = 1_000_000;

/// A call that waits for less than this waits for the network, and not for a late rank.
const LATENCY: Nanos = 20_000;

/// Less is not worth a sentence: a share of the job's time, and one of a line's or of a wait's.
const OF_JOB: f64 = 0.05;
const OF_LINE: f64 = 0.25;

fn is_share(part: Nanos, least: f64, whole: Nanos) -> bool {
    part > 0 && part as f64 >= least * whole as f64
}

fn time(nanos: Nanos) -> String {
    match nanos {
        ..1_000_000 => format!("{:.0} us", nanos as f64 / 1e3),
        1_000_000..999_500_000 => format!("{:.0} ms", nanos as f64 / 1e6),
        _ => format!("{:.1} s", seconds(nanos)),
    }
}

fn percent(share: f64) -> String {
    format!("{:.0}%", 100.0 * share)
}

fn amount(bytes: u64) -> String {
    match bytes.max(1).ilog2() / 10 {
        0 => format!("{bytes} bytes"),
        power => {
            let (power, units) = (power.min(4), ["KiB", "MiB", "GiB", "TiB"]);
            format!(
                "{:.1} {}",
                bytes as f64 / (1_u64 << (10 * power)) as f64,
                units[power as usize - 1]
            )
        }
    }
}

/// Names ranks, or only counts them if they are scattered.
fn briefly(some: Vec<Rank>) -> String {
    let gaps = some.windows(2).filter(|pair| pair[0] + 1 < pair[1]).count();
    if gaps < 3 { ranks(some) } else { format!("{} ranks", some.len()) }
}

fn sentence(words: &str) -> String {
    format!("{}{}.", words[..1].to_uppercase(), &words[1..])
}

fn title(line: &JobLine) -> String {
    match &*line.line.site {
        "" => line.line.call.clone(),
        Line::UNRETURNED => format!("{} {}", line.line.call, Line::UNRETURNED),
        site => format!("{} at {site}", line.line.call),
    }
}

fn tiny_messages(sent: Totals) -> String {
    format!("{} tiny messages of {} bytes", sent.count, sent.bytes / sent.count)
}

impl Profile<'_> {
    fn headline(&self) -> String {
        let (size, time) = (self.job.size, time(self.ended - self.began));
        let ranks = if size == 1 { "rank" } else { "ranks" };
        format!("{size} {ranks}, {time}, {} in MPI", percent(self.mpi_share()))
    }

    /// What the profile lacks.
    fn gaps(&self) -> Vec<String> {
        let is_missing = |rank: &_| self.parts.binary_search_by_key(rank, |it| it.rank).is_err();
        let missing: Vec<_> = (0..self.job.size).filter(is_missing).collect();
        let unfinished = "the job has not come to its end, so this is what it had done";
        let gaps = [
            (!self.is_complete).then(|| unfinished.into()),
            (!missing.is_empty()).then(|| format!("nothing is known of {}: a failed or mixed job needs a folder that all hosts share", ranks(missing))),
        ];
        gaps.into_iter().flatten().collect()
    }

    fn balance(&self) -> Option<String> {
        let (busiest, excess) = self.imbalance().filter(|_| self.parts.len() > 1)?;
        let (most, mean) = (busiest.busy(), self.mean(self.sum(Part::busy)));
        let alike =
            self.parts.iter().filter(|it| most - it.busy() <= most.saturating_sub(mean) / 10);
        let alike: Vec<_> = alike.map(|it| it.rank).collect();
        let up_to = if alike.len() > 1 { "up to " } else { "" };
        let (excess, who, most, mean) = (percent(excess), ranks(alike), time(most), time(mean));
        Some(format!(
            "imbalance {excess}: {who} spent {up_to}{most} outside MPI, and the mean is {mean}"
        ))
    }

    /// Names the ranks that have waited most, and those that were late most.
    fn who_waited(&self, Blame { waiters, late }: &Blame) -> Option<String> {
        let (latest, longest) = (late.0[&late.latest()?].nanos, *waiters.values().max()?);
        let late: Vec<_> = late.0.iter().filter(|it| is_share(it.1.nanos, 0.5, latest)).collect();
        let waiters = waiters.iter().filter(|it| is_share(*it.1, OF_LINE, longest)).map(|it| *it.0);
        let (waiters, late_ranks): (Vec<_>, Vec<_>) =
            (waiters.collect(), late.iter().map(|it| *it.0).collect());
        let others: Vec<_> = waiters.into_iter().filter(|it| !late_ranks.contains(it)).collect();
        let mut words = match (others.is_empty(), late.len()) {
            (true, 1) => format!("other ranks waited for {}", ranks(late_ranks)),
            (true, _) => format!("{} waited for each other in turn", ranks(late_ranks)),
            _ => format!("{} waited for {}", briefly(others), ranks(late_ranks)),
        };
        let collects = late.iter().filter(|(_, it)| is_share(it.paused, OF_LINE, it.nanos));
        let all = late.iter().map(|(_, it)| it.nanos).sum();
        let collects = collects.filter(|(_, it)| is_share(it.paused, OF_JOB, all));
        if let Some(&(&rank, _)) = collects.max_by_key(|(_, it)| it.paused) {
            let paused = self.parts.iter().find(|it| it.rank == rank)?.pauses.strip.total();
            let subject = if late.len() == 1 { "which".into() } else { format!("and rank {rank}") };
            let _ = write!(words, ", {subject} spent {} in collections", time(paused));
        }
        Some(words)
    }

    /// Why a line takes its time.
    fn cause(&self, line: &JobLine) -> String {
        let Totals { count, nanos, bytes } = line.totals;
        let is_quick = count >= MANY_MESSAGES && nanos / count < LATENCY;
        let waits = !is_quick && is_share(line.waited(), OF_LINE, nanos);
        if let Some(words) = self.who_waited(&line.blame).filter(|_| waits) {
            return words;
        }
        let about = if line.is_estimated { "about " } else { "" };
        match (count, bytes) {
            _ if is_quick && (1..=TINY_BYTES * count).contains(&bytes) => {
                format!("{about}{}", tiny_messages(line.totals))
            }
            (1, 0) => "1 call".into(),
            (1, _) => format!("1 call, sending {}", amount(bytes)),
            (_, 0) => format!("{about}{count} calls"),
            _ => format!("{about}{count} calls, sending {}", amount(bytes)),
        }
    }

    /// The waits that no call has told of: those in Finalize, or in calls that had not returned.
    fn last_waits(&self) -> Option<String> {
        let wait = |part: &Part| match self.is_complete {
            true => self.ended - part.ended,
            false => {
                let is_open = |it: &&Call| part.lines[it.line].0.site == Line::UNRETURNED;
                part.calls.iter().filter(is_open).map(|it| it.ended - it.began).max().unwrap_or(0)
            }
        };
        let waits: Vec<_> = self.parts.iter().map(|it| (it.rank, wait(it))).collect();
        let longest = waits.iter().map(|it| it.1).max()?;
        let those = |are: &dyn Fn(Nanos) -> bool| {
            waits.iter().filter(|it| are(it.1)).map(|it| it.0).collect::<Vec<_>>()
        };
        let (early, late) = (those(&|it| it > longest / 4), those(&|it| it <= longest / 20));
        let place = if self.is_complete { "in Finalize" } else { "in the last call" };
        (is_share(longest, 2.0 * OF_JOB, self.ended - self.began) && !late.is_empty()).then(|| {
            format!(
                "{place}, {} waited up to {} for {}",
                briefly(early),
                time(longest),
                ranks(late)
            )
        })
    }

    /// The findings that are not of one line.
    fn habits(&self) -> Vec<String> {
        let all = self.sum(Part::nanos);
        let waited = (0..self.parts.len()).map(|part| self.waited(part)).sum();
        let waits = self.who_waited(&self.blame).filter(|_| is_share(waited, OF_JOB, all));
        let waits = waits.map(|who| {
            format!("waiting took {} of the time: {who}", percent(waited as f64 / all as f64))
        });

        let collector = self.parts.iter().max_by_key(|it| it.pauses.strip.total());
        let pauses = collector.map(|it| (it, it.pauses.strip.total()));
        let pauses = pauses.filter(|(it, paused)| is_share(*paused, OF_JOB, it.nanos()));
        let pauses = pauses.map(|(it, paused)| {
            let share = percent(paused as f64 / it.nanos() as f64);
            format!(
                "collections stopped rank {} for {}, {share} of its time",
                it.rank,
                time(paused)
            )
        });

        let mut tiny = Totals::default();
        self.sizes().into_iter().take(TINY_BYTES.ilog2() as usize + 1).for_each(|it| tiny += it);
        let is_costly = tiny.count >= MANY_MESSAGES
            && all / tiny.count < BETWEEN_MESSAGES
            && self.mpi_share() >= OF_JOB;
        let tiny = is_costly.then(|| {
            format!(
                "the job sent {}: many small ones cost more than a few large ones",
                tiny_messages(tiny)
            )
        });
        [self.last_waits(), waits, pauses, tiny].into_iter().flatten().collect()
    }

    /// All findings, as sentences.
    pub fn findings(&self) -> Vec<String> {
        let general = self.gaps().into_iter().chain(self.habits()).chain(self.balance());
        let lines = self.lines.iter().take(COSTLIEST_LINES).map(|line| {
            let mean = time(self.mean(line.totals.nanos));
            format!("{} took {mean} a rank: {}.", title(line), self.cause(line))
        });
        general.map(|words| sentence(&words)).chain(lines).collect()
    }

    /// The same for the terminal, as a headline and rows.
    pub fn brief(&self, report: &str) -> (String, String) {
        let lines = &self.lines[..self.lines.len().min(COSTLIEST_LINES)];
        let width = lines.iter().map(|it| title(it).chars().count()).max().unwrap_or(0);
        let lines = lines.iter().map(|line| {
            let mean = time(self.mean(line.totals.nanos));
            format!("{:width$}  {mean:>7}    {}", title(line), self.cause(line))
        });
        let rows = self.gaps().into_iter().chain(lines).chain(self.balance()).chain(self.habits());
        (
            format!("{}; report in {}", self.headline(), plain(report)),
            rows.map(|row| format!("  {}\n", plain(&row))).collect(),
        )
    }
}
