//! Jobs on a simulated clock, which can be larger and longer than real ones here.

use std::{env, fs, path::PathBuf};

use super::{
    Nanos,
    folder::Folder,
    lines::{Job, Profile},
    part::{Call, Channel, Line, Need, Part, Pauses},
    recorder::{Recorder, Room},
    strip::Strip,
};
use crate::{Rank, history::mix};

const START: Nanos = 1 << 40;
const MICRO: Nanos = 1000;
const MILLI: Nanos = 1000 * MICRO;
const NAMES: [&str; 3] = ["send", "recv", "allReduce"];

struct Simulated {
    recorder: Recorder,
    pauses: Pauses,
    room: Room,
    now: Nanos,
}

impl Simulated {
    fn job(size: Rank) -> Vec<Self> {
        let room = Room::of(size);
        let rank = |_| Self {
            recorder: Recorder::new(START, room),
            pauses: Pauses::new(START),
            room,
            now: START,
        };
        (0..size).map(rank).collect()
    }

    fn collect(&mut self, nanos: Nanos) {
        self.pauses.add(self.now, self.now + nanos, self.room.calls / 2);
        self.now += nanos;
    }

    fn call(&mut self, (name, site): (usize, &str), need: Need, bytes: Option<u64>, ended: Nanos) {
        let mut call = Call { began: self.now, ended, bytes, ..Call::default() };
        call.needs.add(need);
        self.recorder.enter(self.now);
        if let Some(choice) = self.recorder.count(name, &call, false) {
            let line = Line { site: site.into(), object: "COMM_WORLD".into(), ..Line::default() };
            if self.recorder.keep(name, line, call, choice) {
                self.recorder.name_thread(0, "main".into());
            }
        }
        self.now = ended;
    }

    /// Returns when the message is there.
    fn send(&mut self, site: &str, to: Rank, bytes: u64) -> Nanos {
        let need = self.recorder.contact(Channel::to(to, 0), None, self.now, bytes);
        self.call((0, site), need, Some(bytes), self.now + MICRO + bytes / 4);
        self.now
    }

    fn receive(&mut self, from: Rank, arrival: Nanos) {
        let need = self.recorder.contact(Channel::from(from, 0), None, self.now, 0);
        self.call((1, "Solver.java:61"), need, None, self.now.max(arrival) + MICRO);
    }
}

fn all_reduce(ranks: &mut [Simulated], number: u64) {
    let ended = ranks.iter().map(|it| it.now).max().unwrap() + 20 * MICRO;
    for rank in ranks {
        let need = rank.recorder.contact(Channel::collectives(1), Some(number), rank.now, 0);
        rank.call((2, "Solver.java:88"), need, Some(8), ended);
    }
}

fn parts(ranks: Vec<Simulated>) -> (Job, Vec<Part>) {
    let job = Job {
        id: "simulated".into(),
        program: "Solver".into(),
        size: ranks.len().try_into().unwrap(),
    };
    let part = |(rank, it): (Rank, Simulated)| Part {
        rank,
        host: format!("node{:02}", rank / 40),
        pauses: it.pauses,
        ..it.recorder.into_part(it.now, |name| NAMES[name].into())
    };
    (job, (0..).zip(ranks).map(part).collect())
}

fn assert_near(found: u64, expected: u64, tolerance: f64) {
    let error = (found as f64 / expected as f64 - 1.0).abs();
    assert!(error <= tolerance, "{found} is not near {expected}");
}

#[test]
fn a_strip_keeps_its_total_and_its_shape_as_it_grows() {
    let mut strip = Strip::new(START);
    (0..100_000).for_each(|it| strip.add(START + it * MILLI, START + it * MILLI + MILLI / 4));
    assert_eq!(strip.total(), 100_000 * MILLI / 4);
    assert!((strip.between(START, START + 50_000 * MILLI) / 12_500e6 - 1.0).abs() < 0.001);
}

#[test]
fn an_empty_strip_answers_at_once_for_any_time() {
    assert_eq!(Strip::new(START).between(START, 1 << 62), 0.0);
}

#[test]
fn a_long_job_keeps_exact_totals_and_finds_short_waits_and_one_long_pause() {
    const STEPS: u64 = 200_000;
    let mut ranks = Simulated::job(3);
    for step in 1..=STEPS {
        for (rank, it) in (0..).zip(&mut ranks) {
            it.now += if rank == 1 { 150 * MICRO } else { 50 * MICRO } + mix(step, rank) % MICRO;
        }
        if step == STEPS / 2 {
            ranks[2].collect(3000 * MILLI);
        }
        all_reduce(&mut ranks, step);
    }
    let (job, parts) = parts(ranks);
    let profile = Profile::new(&job, &parts, true);
    for part in &parts {
        let totals = part.totals["allReduce"];
        assert_eq!((totals.count, totals.bytes), (STEPS, 8 * STEPS));
        assert!(part.calls.len() <= 4096 && part.contacts.len() <= 33_000);
    }
    let late = &profile.blame.late.0;
    assert_near(late[&1].nanos, 2 * STEPS * 100 * MICRO, 0.1);
    assert_near(late[&2].paused, 2 * 3000 * MILLI, 0.05);
    assert_eq!((late[&1].paused, late.get(&0).map_or(0, |it| it.nanos)), (0, 0));
}

#[test]
fn a_wait_is_charged_to_the_start_of_its_chain() {
    let mut ranks = Simulated::job(3);
    ranks[0].now += 500 * MILLI;
    for from in [0_u8, 1] {
        let arrival = ranks[usize::from(from)].send("Solver.java:60", Rank::from(from) + 1, 8);
        ranks[usize::from(from) + 1].receive(from.into(), arrival);
    }
    let (job, parts) = parts(ranks);
    let findings = Profile::new(&job, &parts, true).findings();
    assert_eq!(findings[0], "Waiting took 67% of the time: ranks 1-2 waited for rank 0.");
}

#[test]
fn a_broadcast_does_not_wait_for_a_rank_that_comes_after_its_end() {
    let mut ranks = Simulated::job(3);
    for (rank, late) in ranks.iter_mut().zip([400, 0, 440]) {
        rank.now += late * MILLI;
        let need = rank.recorder.contact(Channel::collectives(1), Some(1), rank.now, 0);
        rank.call((2, "Solver.java:88"), need, None, rank.now.max(START + 400 * MILLI) + MICRO);
    }
    let (job, parts) = parts(ranks);
    let late = Profile::new(&job, &parts, true).blame.late.0;
    assert_eq!(late.into_keys().collect::<Vec<_>>(), [0]);
}

#[test]
fn thousands_of_calls_at_once_are_still_found_waiting() {
    let mut ranks = Simulated::job(2);
    ranks[0].now += 500 * MILLI;
    for _ in 0..5000 {
        let arrival = ranks[0].send("Solver.java:60", 1, 8);
        ranks[1].now = START;
        ranks[1].receive(0, arrival);
    }
    let (job, parts) = parts(ranks);
    assert_near(Profile::new(&job, &parts, true).waited(1), 500 * MILLI, 0.1);
}

#[test]
fn a_rank_that_comes_late_to_finalize_is_named() {
    let mut ranks = Simulated::job(3);
    all_reduce(&mut ranks, 1);
    ranks[1].now += 2600 * MILLI;
    let (job, parts) = parts(ranks);
    let findings = Profile::new(&job, &parts, true).findings();
    assert_eq!(findings[0], "In Finalize, ranks 0, 2 waited up to 2.6 s for rank 1.");
}

#[test]
fn a_long_transfer_is_not_waiting() {
    let mut ranks = Simulated::job(2);
    let arrival = ranks[0].send("Solver.java:60", 1, 1 << 30);
    ranks[1].receive(0, arrival);
    let (job, parts) = parts(ranks);
    assert_eq!(Profile::new(&job, &parts, true).blame.late.total(), 0);
}

#[test]
fn sampled_lines_share_their_calls_in_proportion() {
    let mut ranks = Simulated::job(2);
    for _ in 0..300_000 {
        for (site, bytes) in [("A.java:1", 8), ("A.java:1", 8), ("A.java:2", 4096)] {
            ranks[0].send(site, 1, bytes);
        }
    }
    let (_, parts) = parts(ranks);
    let [(_, small), (_, large)] = parts[0].lines[..] else { panic!("there are two lines") };
    assert!(!parts[0].has_exact_lines);
    assert_near(small.count, 600_000, 0.1);
    assert_near(large.bytes, 300_000 * 4096, 0.01);
}

/// The test of the page gives this a template and a folder, and then opens what it has written. Only then
/// does it take the time for 1,000 ranks.
#[test]
fn a_slow_host_is_found_among_many_ranks() {
    let given = env::var_os("PROFILE_FOLDER").map(PathBuf::from);
    let size = if given.is_some() { 1000 } else { 100 };
    let slow = size * 60 / 100..size * 64 / 100;
    let mut ranks = Simulated::job(size);
    let index = |rank: Rank| rank.rem_euclid(size).unsigned_abs() as usize;
    for step in 1..=150 {
        for (rank, it) in (0..).zip(&mut ranks) {
            let is_slow = slow.contains(&rank.try_into().unwrap()) && step > 50;
            it.now += if is_slow { 60 * MILLI } else { 30 * MILLI } + mix(step, rank) % (4 * MILLI);
            if (mix(mix(rank, 1), step) >> 32) % 4000 == 0 {
                it.collect(80 * MILLI);
            }
        }
        for (distance, site, bytes) in
            [(1, "Solver.java:60", 1 << 15), (size / 10, "Solver.java:72", 1 << 22)]
        {
            let arrivals: Vec<_> = (0..size)
                .map(|rank| ranks[index(rank)].send(site, (rank + distance) % size, bytes))
                .collect();
            for rank in 0..size {
                let from = (rank - distance).rem_euclid(size);
                ranks[index(rank)].receive(from, arrivals[index(from)]);
            }
        }
        if step % 5 == 0 {
            all_reduce(&mut ranks, step / 5);
        }
    }
    let (job, parts) = parts(ranks);
    let latest = Profile::new(&job, &parts, true).blame.late.latest().unwrap();
    let own = env::temp_dir().join(format!("mpi4j-profile-{}", std::process::id()));
    let template = given.as_ref().map(|it| fs::read_to_string(it.join("template.html")).unwrap());
    let folder =
        Folder::new(given.unwrap_or(own.clone()), template.unwrap_or("@PROFILE@".into()), job);
    folder.open().unwrap();
    let (_, rows) = folder.write(&parts, true).unwrap();
    drop(fs::remove_dir_all(own));
    assert!(slow.contains(&latest), "{latest}");
    assert!(rows.contains(&format!("ranks {}-{} spent up to", slow.start, slow.end - 1)), "{rows}");
}
