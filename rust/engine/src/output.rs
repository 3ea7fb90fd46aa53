//! The program's standard output and error, written in whole lines so that a launcher does not mix the
//! lines of several ranks. An unfinished line, such as a prompt, is held for a short time.

use std::{
    ffi::{c_int, c_void},
    io::{self, Write},
    sync::{Condvar, Mutex, PoisonError, mpsc},
    thread,
    time::Duration,
};

use once_cell::sync::Lazy;

use crate::{os, sys::lock};

/// What a pipe holds. No launcher forwards more in one piece.
const CAPACITY: usize = 64 << 10;

/// Ticks stand for the clock, so that a pause of the whole process does not cut a line.
const TICK: Duration = Duration::from_millis(10);

/// Shorter than the time for which a rank that aborts the job lets the others print.
const MOST_IDLE_TICKS: u32 = 7;

/// For a line that keeps growing, such as one of progress dots.
const MOST_HELD_TICKS: u32 = 50;

/// How long the end of the process waits for a reader that takes nothing.
const LAST_CHANCE: Duration = Duration::from_secs(2);

/// Which of the two. The numbers are their descriptors.
#[derive(Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Stream {
    Out = 1,
    Err = 2,
}

struct Line {
    stream: Stream,
    held: Vec<u8>,
    idle_ticks: u32,
    held_ticks: u32,
}

static LINES: Mutex<[Line; 2]> = Mutex::new([Line::new(Stream::Out), Line::new(Stream::Err)]);
static IS_HELD: Condvar = Condvar::new();

impl Line {
    const fn new(stream: Stream) -> Self {
        Self { stream, held: Vec::new(), idle_ticks: 0, held_ticks: 0 }
    }

    fn drain(&mut self) -> io::Result<()> {
        let outcome = os::process::descriptor(self.stream as i32).write_all(&self.held);
        self.held.clear();
        self.held_ticks = 0;
        outcome
    }
}

/// Writes the lines that the bytes finish, and holds the rest.
pub fn write(stream: Stream, bytes: &[u8]) -> io::Result<()> {
    let mut lines = lock(&LINES);
    let [out, err] = &mut *lines;
    let (line, other) = if stream == Stream::Out { (out, err) } else { (err, out) };
    if !other.held.is_empty() && os::process::are_one_file(1, 2) {
        // There the order between the two shows.
        other.drain()?;
    }
    let finished = bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |at| at + 1);
    let (whole, rest) = bytes.split_at(finished);
    if !whole.is_empty() {
        line.held.extend_from_slice(whole);
        line.drain()?;
    }
    line.held.extend_from_slice(rest);
    line.idle_ticks = 0;
    if line.held.len() > CAPACITY || !rest.is_empty() && !wake_writer() {
        line.drain()?;
    }
    line.held.shrink_to(CAPACITY);
    Ok(())
}

/// Writes a stream's unfinished line now.
pub fn flush(stream: Stream) -> io::Result<()> {
    lock(&LINES)[stream as usize - 1].drain()
}

/// Tells the thread that writes unfinished lines of one, and returns whether there is that thread.
fn wake_writer() -> bool {
    static HAS_STARTED: Lazy<bool> = Lazy::new(|| {
        let thread = thread::Builder::new().name("mpi4j-output".into());
        os::process::at_exit(at_exit) && thread.spawn(write_when_due).is_ok()
    });
    IS_HELD.notify_one();
    *HAS_STARTED
}

fn write_when_due() {
    loop {
        let is_empty = |lines: &mut [Line; 2]| lines.iter().all(|line| line.held.is_empty());
        drop(IS_HELD.wait_while(lock(&LINES), is_empty).unwrap_or_else(PoisonError::into_inner));
        thread::sleep(TICK);
        for line in lock(&LINES).iter_mut().filter(|line| !line.held.is_empty()) {
            (line.idle_ticks, line.held_ticks) = (line.idle_ticks + 1, line.held_ticks + 1);
            if line.idle_ticks > MOST_IDLE_TICKS || line.held_ticks > MOST_HELD_TICKS {
                // The program's next write meets the same failure.
                drop(line.drain());
            }
        }
    }
}

extern "C" fn at_exit(_: c_int, _: *mut c_void) {
    flush_at_end();
}

/// Writes the unfinished lines of a process that is about to end, unless that would keep it.
pub(crate) fn flush_at_end() {
    let (done, has_finished) = mpsc::channel();
    let flush_both = move || done.send([Stream::Out, Stream::Err].map(flush));
    if thread::Builder::new().spawn(flush_both).is_ok() {
        drop(has_finished.recv_timeout(LAST_CHANCE));
    }
}
