//! The checks that cost time, and are therefore made only if the user asks for them.

pub(crate) mod collective;
pub(crate) mod notes;
pub(crate) mod overlap;

use std::{
    cell::Cell,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

use crate::caller;

static IS_ON: AtomicBool = AtomicBool::new(false);

thread_local! {
    static LAST_SITE: Cell<&'static str> = const { Cell::new("") };
}

/// Call before Init.
pub(crate) fn set(is_on: bool) {
    IS_ON.store(is_on, Relaxed);
}

#[inline(always)]
pub(crate) fn is_on() -> bool {
    IS_ON.load(Relaxed)
}

/// The program's file and line of the call that this thread is making. It must hold no pin.
pub(crate) fn site() -> &'static str {
    let site = caller::current().site();
    LAST_SITE.set(site);
    site
}

/// Those of the last send or receive that this thread has started.
pub fn last_site() -> &'static str {
    LAST_SITE.get()
}

/// A file and line in a form that can be sent. Of a long one it keeps the end.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct Site([u8; 64]);

impl Site {
    fn new(text: &str) -> Self {
        let mut site = [0; 64];
        let kept = &text.as_bytes()[text.len().saturating_sub(site.len() - 1)..];
        site[..kept.len()].copy_from_slice(kept);
        Self(site)
    }

    fn text(&self) -> String {
        crate::sys::text(&self.0)
    }
}
