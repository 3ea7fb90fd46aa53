//! What a rank can tell of itself at any time, and cheaply: its frames, its stage, and whether it gets on.

use std::{
    sync::Mutex,
    time::{Duration, Instant},
};

use crate::{
    frame::Frame,
    gate, progress,
    sys::lock,
    tally::{Counter, Tally},
};

#[derive(Clone, Copy)]
struct Shared(&'static Frame);

// SAFETY: other threads read only a frame's atomic fields, and its plain words as volatile.
unsafe impl Send for Shared {}

static FRAMES: Mutex<Vec<Shared>> = Mutex::new(Vec::new());

pub(crate) fn add_frame(frame: &'static Frame) {
    lock(&FRAMES).push(Shared(frame));
}

pub(super) fn frames() -> Vec<&'static Frame> {
    lock(&FRAMES).iter().map(|it| it.0).collect()
}

/// The sums of some counters over all frames.
pub(super) fn total<const N: usize>(counters: impl Fn(&Tally) -> &[Counter; N]) -> [u64; N] {
    let frames = lock(&FRAMES);
    let sum = |at: usize| {
        frames.iter().fold(0_u64, |sum, it| sum.wrapping_add(counters(&it.0.tally)[at].get()))
    };
    std::array::from_fn(sum)
}

/// How far this rank has come towards its end.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stage {
    Running,
    /// A thread waits in Finalize for the other ranks.
    Finalizing(usize),
    /// All ranks have come to Finalize.
    Met,
    /// This one is through with it.
    Ended,
}

static STAGE: Mutex<Stage> = Mutex::new(Stage::Running);
static EXIT: Mutex<Option<&str>> = Mutex::new(None);

pub(crate) fn set_stage(stage: Stage) {
    *lock(&STAGE) = stage;
}

pub(super) fn stage() -> Stage {
    *lock(&STAGE)
}

/// Notes in which way the program has ended without Finalize.
pub(crate) fn note_exit(how: &'static str) {
    *lock(&EXIT) = Some(how);
}

pub(super) fn exit() -> Option<&'static str> {
    *lock(&EXIT)
}

/// What the rank's counters of calls have shown.
#[derive(Clone, Copy)]
pub(super) struct Pulse {
    pub epoch: u64,
    /// When it last got on, and its calls other than empty polls by then.
    pub since: Instant,
    useful_calls: u64,
    empty_polls: u64,
    polled: Option<Instant>,
}

impl Pulse {
    /// Reads the counters.
    pub fn take() -> Self {
        static LAST: Mutex<Option<Pulse>> = Mutex::new(None);
        let mut last = lock(&LAST);
        let (calls, empty_polls, now) = (gate::calls(), progress::empty_polls(), Instant::now());
        let useful_calls = calls.wrapping_sub(empty_polls) % gate::CALLS;
        let fresh = Self { epoch: 0, since: now, useful_calls, empty_polls, polled: None };
        let before = last.unwrap_or(fresh);
        let polled = if empty_polls == before.empty_polls { before.polled } else { Some(now) };
        // A poll is counted as a call before it is known to be empty.
        let slack = u64::from(polled.is_some());
        let change =
            useful_calls.wrapping_sub(before.useful_calls).wrapping_add(slack) % gate::CALLS;
        *last.insert(match change <= 2 * slack {
            true => Self { empty_polls, polled, ..before },
            false => Self { epoch: before.epoch + 1, ..fresh },
        })
    }

    /// Whether the rank has polled within a time.
    pub fn polls(self, within: Duration) -> bool {
        self.polled.is_some_and(|time| time.elapsed() < within)
    }

    /// Whether the rank could be anything but working.
    pub fn may_wait(self) -> bool {
        self.polled.is_some() || gate::threads_inside() > 0 || stage() != Stage::Running
    }
}
