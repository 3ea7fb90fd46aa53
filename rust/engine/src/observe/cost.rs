//! For `make bench`: what every call does for the diagnosis, timed by itself. It cannot be turned off,
//! and within a real call it is less than the noise.

use std::{hint::black_box, sync::atomic::Ordering::Relaxed, time::Instant};

use crate::{
    datatype::{Primitive, predefined},
    frame::{Frame, Role},
    history::History,
    op::Op,
    os,
    request::Posting,
    signature::{Membership, Signature},
    sys, tally,
};

/// The least nanoseconds that a step takes in some rounds.
fn time(step: impl Fn()) -> f64 {
    const STEPS: u32 = 1_000_000;
    let round = |_| {
        let start = Instant::now();
        (0..STEPS).for_each(|_| step());
        start.elapsed().as_secs_f64() * 1e9 / f64::from(STEPS)
    };
    (0..21).map(round).fold(f64::INFINITY, f64::min)
}

/// The nanoseconds for each kind of call.
pub fn always_on() -> [(&'static str, f64); 4] {
    let (frame, datatype) = (Frame::new(), &**predefined::of(Primitive::Double));
    let history =
        History::new(Membership { id: 1, place: 0, places: 2, first_group: 2 }, String::new());
    let call = |work: &dyn Fn(&Frame)| {
        let frame = black_box(&frame);
        frame.inside.store(os::thread::pointer(), Relaxed);
        work(frame);
        frame.inside.store(0, Relaxed);
    };
    let message = |frame: &Frame| {
        (
            tally::mailbox(black_box(&history).member.id, frame.to.rank),
            black_box(datatype).element(),
        )
    };
    let send = |frame: &Frame| {
        let (mailbox, element) = message(frame);
        frame.tally.send(mailbox, element, 64);
    };
    let receive = |frame: &Frame| {
        let (mailbox, element) = message(frame);
        frame.tally.receive(Some(mailbox), element, 64);
    };
    let request = |frame: &Frame| {
        receive(frame);
        black_box(Posting::of(frame, Role::Receive));
    };
    let collective = |frame: &Frame| {
        let (op, element, bytes) =
            (black_box(Op::Sum as u8), black_box(datatype).element(), black_box(64));
        let signature = Signature { op, element, bytes, ..Signature::of(frame.routine()) };
        drop(black_box(&history).enter_with((signature, 0), sys::COMM_NULL, || Ok(Vec::new())));
    };
    [
        ("A send", time(|| call(&send))),
        ("A receive", time(|| call(&receive))),
        ("A request, started and completed", time(|| [call(&request), call(&|_| ())][0])),
        ("A collective", time(|| call(&collective))),
    ]
}
