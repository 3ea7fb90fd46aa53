//! `trace.json`: the timeline in Chrome's trace format, with a process for each rank.

use std::io::Write;

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::{Nanos, lines::Profile, part::Part};
use crate::Rank;

/// Viewers take a thread numbered zero for the kernel's idle task, and numbers as unique in the trace.
const THREADS_OF_RANK: i64 = 1 << 13;

#[derive(Serialize)]
struct Event<'p, A> {
    name: &'p str,
    cat: &'static str,
    ph: &'static str,
    pid: Rank,
    tid: i64,
    ts: f64,
    dur: f64,
    args: A,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Arguments<'p> {
    #[serde(rename_all = "camelCase")]
    Call {
        line: &'p str,
        communicator: &'p str,
        #[serde(skip_serializing_if = "Option::is_none")]
        bytes_sent: Option<u64>,
        #[serde(skip_serializing_if = "Option::is_none")]
        peer: Option<Rank>,
        #[serde(skip_serializing_if = "Option::is_none")]
        waited_for: Option<Rank>,
    },
    Other(Value),
}

fn events<'p>(profile: &'p Profile<'_>, index: usize) -> Vec<Event<'p, Arguments<'p>>> {
    let part: &Part = &profile.parts[index];
    let mut threads: Vec<_> = part.calls.iter().map(|it| it.thread).collect();
    threads.sort_unstable();
    threads.dedup();
    let first = i64::from(part.rank) * THREADS_OF_RANK + 1;
    let tid =
        |thread| first + i64::try_from(threads.partition_point(|&it| it < thread)).unwrap_or(0);
    let collector = first + THREADS_OF_RANK - 2;
    let event = |name, cat, tid, (began, ended): (Nanos, Nanos), args| {
        let (ts, end) = (part.micros(profile.began, began), part.micros(profile.began, ended));
        let dur = ((end - ts) * 1e3).round() / 1e3;
        Event { name, cat, ph: "X", pid: part.rank, tid, ts, dur, args }
    };
    let label = |name, tid, args| Event {
        ph: "M",
        ..event(name, "__metadata", tid, (part.began, part.began), Arguments::Other(args))
    };
    let mut events = vec![
        label(
            "process_name",
            first,
            json!({ "name": format!("rank {} on {}", part.rank, part.host) }),
        ),
        label("process_sort_index", first, json!({ "sort_index": part.rank })),
        label("thread_name", collector, json!({ "name": "collector" })),
    ];
    let names = threads.iter().filter_map(|thread| part.threads.get_key_value(thread));
    events.extend(
        names.map(|(&thread, name)| label("thread_name", tid(thread), json!({ "name": name }))),
    );
    events.extend(part.calls.iter().zip(&profile.waits[index].calls).map(|(call, charges)| {
        let line = &part.lines[call.line].0;
        let args = Arguments::Call {
            line: &line.site,
            communicator: &line.object,
            bytes_sent: call.bytes,
            peer: call.peer,
            waited_for: charges.latest(),
        };
        event(&line.call, "mpi", tid(call.thread), (call.began, call.ended), args)
    }));
    let pause = |&times| event("collection", "gc", collector, times, Arguments::Other(json!({})));
    events.extend(part.pauses.sample.iter().map(pause));
    events
}

/// The events of one rank after the other, which are never all in memory.
struct Events<'p>(&'p Profile<'p>);

impl Serialize for Events<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq((0..self.0.parts.len()).flat_map(|index| events(self.0, index)))
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Trace<'p> {
    other_data: Value,
    trace_events: Events<'p>,
}

pub fn write(profile: &Profile<'_>, out: impl Write) -> serde_json::Result<()> {
    let other_data = json!({ "program": profile.job.program, "sampled": profile.is_sampled() });
    serde_json::to_writer(out, &Trace { other_data, trace_events: Events(profile) })
}
