//! Keeps the totals of a rank's calls, and a sample of them, in bounded memory.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::{
    Nanos,
    counters::{Counter, Counters},
    part::{Call, Channel, Contact, Line, Need, Part, Partner, Totals, covers_instant},
    strip::Strip,
};
use crate::Rank;

/// Finding a call's line takes about a microsecond. It is done for the first calls of each name, and then
/// at random: always for a call of [`CERTAIN`] weight, and else in proportion to the weight.
pub const FIRST_CALLS: u64 = 1000;
const CERTAIN: u64 = 1 << 20;
const WEIGHT_OF_CALL: u64 = 256;
const BYTES_PER_WEIGHT: u64 = 8;

/// Each time that a job's age doubles, about half of the sampled calls are replaced, and need their lines.
const MOST_SAMPLED: usize = 2048;

const FEWEST_INSTANTS: u64 = 64;

/// Further lines count as one for each name.
const MOST_LINES: usize = 4096;

/// How much a rank keeps. One rank will hold that of all, so it is less in a larger job.
#[derive(Clone, Copy)]
pub struct Room {
    pub calls: usize,
    contacts: usize,
}

impl Room {
    pub fn of(ranks: Rank) -> Self {
        let calls = ((256 << 10) / ranks.unsigned_abs().max(1) as usize).clamp(128, 4096);
        Self { calls, contacts: 8 * calls }
    }
}

/// The calls of a line that were certain to be looked at, and what the others stand for.
#[derive(Clone)]
struct LineSample {
    name: usize,
    line: Line,
    certain: Totals,
    guessed: Totals,
}

/// Why a call's line is wanted.
#[derive(Clone, Copy)]
pub struct Choice {
    /// How many calls it stands for among those of its line, which may be none.
    stands_for: f64,
    is_poll: bool,
}

#[derive(Clone)]
pub struct Recorder {
    began: Nanos,
    room: Room,
    /// How many threads are in calls, and since when any is.
    entered: (usize, Nanos),
    inside: Strip,
    /// The calls of the thread that called Init.
    of_first: Totals,
    /// By the number of the call's name.
    totals: Vec<Totals>,
    sizes: [Totals; 65],
    random: u64,
    lines: Vec<LineSample>,
    line_numbers: FxHashMap<(usize, Line), usize>,
    counters: Counters,
    shift: u32,
    calls: Vec<Call>,
    contacts: Vec<Contact>,
    /// The threads whose latest kept calls are tests that have found nothing.
    pollers: Vec<i64>,
    threads: BTreeMap<i64, String>,
}

impl Recorder {
    pub fn new(began: Nanos, room: Room) -> Self {
        Self {
            began,
            room,
            entered: (0, began),
            inside: Strip::new(began),
            of_first: Totals::default(),
            totals: Vec::new(),
            sizes: [Totals::default(); 65],
            random: began | 1,
            lines: Vec::new(),
            line_numbers: FxHashMap::default(),
            counters: Counters::new(began),
            shift: 0,
            calls: Vec::new(),
            contacts: Vec::new(),
            pollers: Vec::new(),
            threads: BTreeMap::new(),
        }
    }

    /// A call begins. [`Self::count`] must follow.
    #[inline(always)]
    pub fn enter(&mut self, now: Nanos) {
        let (threads, since) = self.entered;
        self.entered = (threads + 1, if threads == 0 { now } else { since });
    }

    /// Notes an event with so many bytes, in a call that began at a time. It is the channel's next,
    /// unless it has a number of its own.
    #[inline(always)]
    pub fn contact(
        &mut self,
        channel: Channel,
        number: Option<u64>,
        time: Nanos,
        bytes: u64,
    ) -> Need {
        let counter = self.counters.of(channel, time);
        let (before, number) = (counter.latest, number.unwrap_or(counter.events + 1));
        let time = time.max(before);
        (counter.events, counter.latest) = (number, time);
        counter.bytes += bytes;
        if covers_instant(before, time, self.shift) {
            self.keep_contact(channel, time, (number - 1, before));
        }
        Need { channel, number }
    }

    #[cold]
    #[inline(never)]
    fn keep_contact(&mut self, channel: Channel, time: Nanos, before: (u64, Nanos)) {
        self.contacts.push(Contact { channel, time, before });
        self.make_room();
    }

    /// The need for the channel's latest message, or for one so many after it.
    #[inline(always)]
    pub fn need(&mut self, channel: Channel, ahead: u64) -> Need {
        Need { channel, number: self.counters.of(channel, self.began).events + ahead }
    }

    /// Counts bytes that no message carries.
    #[inline(always)]
    pub fn put(&mut self, target: Rank, bytes: u64) {
        self.counters.of(Channel::to(target, 0), self.began).bytes += bytes;
    }

    /// Counts a call that has ended. If this returns a choice, [`Self::keep`] must follow.
    #[inline(always)]
    pub fn count(&mut self, name: usize, call: &Call, is_poll: bool) -> Option<Choice> {
        self.entered.0 -= 1;
        if self.entered.0 == 0 {
            self.inside.add(self.entered.1, call.ended);
        }
        if name >= self.totals.len() {
            self.add_names(name);
        }
        let (own, totals) = (call.totals(), &mut self.totals[name]);
        *totals += own;
        if call.thread == 0 {
            self.of_first += own;
        }
        let is_early = totals.count <= FIRST_CALLS;
        if let Some(bytes) = call.bytes {
            self.sizes[(u64::BITS - bytes.saturating_sub(1).leading_zeros()) as usize] += own;
        }
        if !self.pollers.is_empty() && !call.needs.kept().is_empty() {
            self.explain_polls(call);
        }
        let weight = match is_early {
            true => CERTAIN,
            false => (WEIGHT_OF_CALL + own.nanos + own.bytes / BYTES_PER_WEIGHT).min(CERTAIN),
        };
        // Knuth's generator, of which only the high bits are good.
        self.random = self.random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        if (self.random >> 32) % CERTAIN < weight {
            return Some(Choice { stands_for: CERTAIN as f64 / weight as f64, is_poll });
        }
        covers_instant(call.began, call.ended, self.shift)
            .then_some(Choice { stands_for: 0.0, is_poll })
    }

    #[cold]
    #[inline(never)]
    fn add_names(&mut self, last: usize) {
        self.totals.resize(last + 1, Totals::default());
    }

    /// A thread that polls waits for what it gets in the end.
    #[cold]
    #[inline(never)]
    fn explain_polls(&mut self, call: &Call) {
        let Some(at) = self.pollers.iter().position(|&it| it == call.thread) else { return };
        self.pollers.swap_remove(at);
        let own = self.calls.iter_mut().rev().filter(|it| it.thread == call.thread);
        for poll in own.take_while(|it| it.met == 0) {
            (poll.needs, poll.met) = (call.needs, call.ended);
        }
    }

    /// Returns whether the name of the call's thread is wanted.
    #[allow(clippy::cast_possible_truncation, clippy::cast_sign_loss)] // They are estimates.
    pub fn keep(&mut self, name: usize, mut line: Line, mut call: Call, choice: Choice) -> bool {
        if self.lines.len() >= MOST_LINES && !self.line_numbers.contains_key(&(name, line.clone()))
        {
            line = Line { site: "other lines".into(), ..Line::default() };
        }
        call.line = *self.line_numbers.entry((name, line)).or_insert_with_key(|(_, line)| {
            let (certain, guessed) = Default::default();
            self.lines.push(LineSample { name, line: line.clone(), certain, guessed });
            self.lines.len() - 1
        });
        let (sample, own) = (&mut self.lines[call.line], call.totals());
        if choice.stands_for == 1.0 {
            sample.certain += own;
        } else {
            let [count, nanos, bytes] = [own.count, own.nanos, own.bytes]
                .map(|it| (it as f64 * choice.stands_for).round() as u64);
            sample.guessed += Totals { count, nanos, bytes };
        }
        if self.shift > 0 && !covers_instant(call.began, call.ended, self.shift) {
            return false;
        }
        call.met = if choice.is_poll { 0 } else { call.ended };
        if choice.is_poll && !self.pollers.contains(&call.thread) {
            self.pollers.push(call.thread);
        }
        self.calls.push(call);
        self.make_room();
        !self.threads.contains_key(&call.thread)
    }

    pub fn name_thread(&mut self, thread: i64, name: String) {
        self.threads.insert(thread, name);
    }

    fn make_room(&mut self) {
        let most_contacts = self.room.contacts + 2 * self.counters.all.len();
        let most_calls =
            |shift| if shift == 0 { self.room.calls } else { self.room.calls.min(MOST_SAMPLED) };
        if self.calls.len() <= most_calls(self.shift) && self.contacts.len() <= most_contacts {
            return;
        }
        while self.calls.len() > most_calls(self.shift) * 7 / 8
            || self.contacts.len() > most_contacts * 7 / 8
        {
            let age = self.calls.last().map_or(0, |it| it.ended - self.began);
            if age >> self.shift < FEWEST_INSTANTS && self.contacts.len() <= most_contacts * 7 / 8 {
                // Calls of many threads overlap, so fewer instants would not keep fewer until none is left.
                self.calls = self.calls.iter().rev().step_by(2).rev().copied().collect();
                continue;
            }
            self.shift += 1;
            self.calls.retain(|it| covers_instant(it.began, it.ended, self.shift));
            self.contacts.retain(|it| covers_instant(it.before.1, it.time, self.shift));
        }
        let mut threads: Vec<_> = self.calls.iter().map(|it| it.thread).collect();
        threads.sort_unstable();
        self.threads.retain(|thread, _| threads.binary_search(thread).is_ok());
        self.pollers.retain(|thread| threads.binary_search(thread).is_ok());
    }

    /// What has been recorded up to a time, without the facts of the process.
    pub fn into_part(self, ended: Nanos, name_of: impl Fn(usize) -> String) -> Part {
        let count = self.totals.iter().map(|it| it.count).sum::<u64>();
        let mut part = Part {
            began: self.began,
            ended: self.calls.iter().map(|it| it.ended).fold(ended, Nanos::max),
            lines: self.lines.iter().map(|it| self.estimate(it, name_of(it.name))).collect(),
            has_exact_lines: self.lines.iter().map(|it| it.certain.count).sum::<u64>() == count,
            inside: self.inside,
            leader_inside: (4 * self.of_first.count >= count).then_some(self.of_first.nanos),
            sizes: self.sizes.into(),
            shift: self.shift,
            calls: self.calls,
            contacts: self.contacts,
            threads: self.threads,
            ..Part::default()
        };
        for (name, totals) in self.totals.into_iter().enumerate().filter(|it| it.1.count > 0) {
            *part.totals.entry(name_of(name)).or_default() += totals;
        }
        for Counter { channel, bytes, .. } in self.counters.all {
            if let (Partner::Receiver(rank), 1..) = (channel.partner(), bytes) {
                *part.bytes_to.entry(rank).or_default() += bytes;
            }
        }
        part
    }

    /// Gives a line its share of what the certain calls leave of their name's exact totals.
    #[allow(clippy::cast_possible_truncation)] // A share is no more than the whole.
    fn estimate(&self, own: &LineSample, call: String) -> (Line, Totals) {
        let (mut certain, mut guessed) = (Totals::default(), Totals::default());
        for line in self.lines.iter().filter(|it| it.name == own.name) {
            certain += line.certain;
            guessed += line.guessed;
        }
        let share = |of: fn(&Totals) -> u64| {
            let rest = of(&self.totals[own.name]).saturating_sub(of(&certain));
            let (part, whole) = match of(&guessed) {
                0 => (of(&own.certain), of(&certain).max(1)),
                whole => (of(&own.guessed), whole),
            };
            of(&own.certain) + (u128::from(rest) * u128::from(part) / u128::from(whole)) as u64
        };
        let [count, nanos, bytes] =
            [share(|it| it.count), share(|it| it.nanos), share(|it| it.bytes)];
        (Line { call, ..own.line.clone() }, Totals { count, nanos, bytes })
    }
}
