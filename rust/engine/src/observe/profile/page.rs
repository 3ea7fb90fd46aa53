//! `report.html`: the caller's template, with the data that its script draws.

use std::{collections::BTreeMap, io::Write};

use serde::Serialize;

use super::{Nanos, lines::Profile, part::Part, strip::Strip, summary::Summary};
use crate::Rank;

/// Where the template takes the data.
const MARK: &str = "@PROFILE@";

/// The traffic of a larger job is added up over blocks of ranks.
const MOST_BLOCKS: u32 = 200;

const MOST_LINES: usize = 5000;

#[derive(Serialize)]
struct Data<'p> {
    summary: Summary<'p>,
    /// The ranks of a block, and the bytes from one block to another.
    block: u32,
    traffic: Vec<(u32, u32, u64)>,
    rows: Vec<Row<'p>>,
}

/// Its start, its duration, its line, its thread, the bytes sent, the peer, the time waited and the late
/// rank. No rank is -1.
type Call = (f64, f64, usize, i64, u64, Rank, f64, Rank);

/// A rank's row of the timeline. Times are microseconds.
#[derive(Serialize)]
struct Row<'p> {
    rank: Rank,
    began: f64,
    ended: f64,
    /// The percent of each column that went into MPI, into waiting and into pauses, if calls are missing.
    shares: Option<[Vec<u8>; 3]>,
    calls: Vec<Call>,
    /// The start and the duration of each.
    pauses: Vec<(f64, f64)>,
    threads: &'p BTreeMap<i64, String>,
}

#[allow(clippy::cast_possible_truncation, clippy::cast_sign_loss)] // It is from 0 to 100.
fn shares(profile: &Profile<'_>, strip: &Strip) -> Vec<u8> {
    let columns = (200_000 / profile.parts.len() as u64).clamp(100, 500);
    let edge = |column: u64| profile.began + (profile.ended - profile.began) * column / columns;
    let share = |column| {
        let (from, to) = (edge(column), edge(column + 1));
        (100.0 * strip.between(from, to) / (to - from).max(1) as f64).round().min(100.0) as u8
    };
    (0..columns).map(share).collect()
}

fn row<'p>(profile: &Profile<'_>, index: usize, part: &'p Part) -> Row<'p> {
    // Digits are most of the page.
    let round = |micros: f64| (micros * 10.0).round() / 10.0;
    let time = |time: Nanos| round(part.micros(profile.began, time));
    let duration = |nanos: Nanos| round(nanos as f64 / 1e3);
    let waits = &profile.waits[index];
    let calls = part.calls.iter().zip(&waits.calls).map(|(call, charges)| {
        let nanos = call.ended - call.began;
        (
            time(call.began),
            duration(nanos),
            profile.places[index][call.line],
            call.thread,
            call.bytes.unwrap_or(0),
            call.peer.unwrap_or(-1),
            duration(charges.total().min(nanos)),
            charges.latest().unwrap_or(-1),
        )
    });
    let strips = [&part.inside, &waits.strip, &part.pauses.strip];
    Row {
        rank: part.rank,
        began: time(part.began),
        ended: time(part.ended),
        shares: profile.is_sampled().then(|| strips.map(|it| shares(profile, it))),
        calls: calls.collect(),
        pauses: part.pauses.sample.iter().map(|it| (time(it.0), duration(it.1 - it.0))).collect(),
        threads: &part.threads,
    }
}

pub fn write(profile: &Profile<'_>, template: &str, mut out: impl Write) -> std::io::Result<()> {
    let block = profile.job.size.unsigned_abs().div_ceil(MOST_BLOCKS);
    let mut traffic = BTreeMap::<_, u64>::new();
    for part in profile.parts {
        for (to, bytes) in &part.bytes_to {
            let [from, to] = [part.rank, *to].map(|rank| rank.unsigned_abs() / block);
            *traffic.entry((from, to)).or_default() += bytes;
        }
    }
    let data = Data {
        summary: Summary::of(profile).abridged(MOST_LINES),
        block,
        traffic: traffic.into_iter().map(|((from, to), bytes)| (from, to, bytes)).collect(),
        rows: profile
            .parts
            .iter()
            .enumerate()
            .map(|(index, part)| row(profile, index, part))
            .collect(),
    };
    // Only this character could end the element that holds the data. JSON has it only in strings.
    let data = serde_json::to_string(&data)?.replace('<', "\\u003c");
    let (before, after) = template.split_once(MARK).expect("the template has the mark");
    [before, &data, after].iter().try_for_each(|text| out.write_all(text.as_bytes()))
}
