//! The pauses of the collector. They are told by a thread of the JVM, and so have a lock of their own.

use std::sync::Mutex;

use super::{
    Nanos, clock,
    part::{Pauses, covers_instant},
    strip::Strip,
};
use crate::sys::lock;

struct Watch {
    pauses: Pauses,
    room: usize,
    /// When the pause under way began.
    began: Option<Nanos>,
}

static WATCH: Mutex<Option<Watch>> = Mutex::new(None);

impl Pauses {
    pub(super) fn new(start: Nanos) -> Self {
        Self { strip: Strip::new(start), ..Self::default() }
    }

    pub(super) fn add(&mut self, began: Nanos, ended: Nanos, room: usize) {
        self.strip.add(began, ended);
        if covers_instant(began, ended, self.shift) {
            self.sample.push((began, ended));
        }
        while self.sample.len() > room {
            self.shift += 1;
            self.sample.retain(|&(began, ended)| covers_instant(began, ended, self.shift));
        }
    }
}

/// From now on pauses count, of which so many are kept.
pub(super) fn start(now: Nanos, room: usize) {
    *lock(&WATCH) = Some(Watch { pauses: Pauses::new(now), room, began: None });
}

/// Notes that the collector has stopped the program's threads.
pub fn begin_pause() {
    lock(&WATCH).iter_mut().for_each(|watch| watch.began = Some(clock::read()));
}

/// Notes that they go on.
pub fn end_pause() {
    if let Some(Watch { pauses, room, began }) = &mut *lock(&WATCH) {
        began.take().into_iter().for_each(|began| pauses.add(began, clock::read(), *room));
    }
}

pub(super) fn so_far() -> Pauses {
    lock(&WATCH).as_ref().map(|watch| watch.pauses.clone()).unwrap_or_default()
}
