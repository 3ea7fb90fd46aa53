//! The job's clock: that of rank 0, read in a few nanoseconds on any rank.

use std::{
    sync::atomic::{AtomicU64, Ordering::Relaxed},
    time::{Duration, Instant, SystemTime},
};

use super::Nanos;
use crate::{
    Rank, Result,
    communicator::{self, Comm},
    job, os, progress, sys,
};

/// What is added to this host's clock. It wraps around.
static OFFSET: AtomicU64 = AtomicU64::new(0);

/// The time, from the kernel.
pub fn read() -> Nanos {
    progress::nanos(os::thread::now()).wrapping_add(OFFSET.load(Relaxed))
}

pub fn shift(nanos: i64) {
    OFFSET.store(OFFSET.load(Relaxed).wrapping_add_signed(nanos), Relaxed);
}

/// The time of day, which ranks that cannot compare their clocks go by.
pub fn time_of_day() -> Nanos {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, progress::nanos)
}

/// Asking the kernel twice would take most of what a call may cost. So this asks it about once a
/// millisecond, and follows the processor's counter in between.
#[derive(Default)]
pub struct Clock {
    /// The counter and the kernel's time, as they were read first and last.
    first: Option<(u64, Nanos)>,
    last: (u64, Nanos),
    /// For how many ticks the last reading serves.
    reach: u64,
    /// The nanoseconds of 2^32 ticks.
    rate: u64,
    latest: Nanos,
}

impl Clock {
    /// It never goes back.
    #[inline(always)]
    pub fn now(&mut self) -> Nanos {
        let ticks = os::thread::ticks().wrapping_sub(self.last.0);
        let time = match ticks < self.reach {
            true => self.last.1 + ((ticks * self.rate) >> 32),
            false => self.adjust(),
        };
        self.latest = self.latest.max(time);
        self.latest
    }

    #[cold]
    #[inline(never)]
    #[allow(clippy::cast_possible_truncation)] // A tick lasts less than 2^32 ns.
    fn adjust(&mut self) -> Nanos {
        const LONGEST_REACH: u64 = 1_000_000 << 32;
        let time = read();
        self.last = (os::thread::ticks(), time);
        let first = *self.first.get_or_insert(self.last);
        let (ticks, nanos) = (self.last.0.saturating_sub(first.0), time.saturating_sub(first.1));
        self.rate = (((u128::from(nanos) << 32) / u128::from(ticks.max(1))) as u64).max(1);
        // The rate is only as exact as the time over which it was taken is long.
        self.reach = (ticks / 64).min(LONGEST_REACH / self.rate);
        time
    }
}

/// Collective. Returns how far rank 0's clock is ahead of this rank's, and the `word` that it has given.
pub fn compare(hidden: &Comm, word: u64) -> Result<(i64, u64)> {
    const ROUNDS: usize = 8;
    // Object messages use all other tags.
    let tag = communicator::predefined_attribute(0)?.unwrap_or(i16::MAX.into());
    let send = |words: [u64; 2], to: Rank| {
        call!(MPI_Send(words.as_ptr().cast(), 2, sys::UINT64_T, to, tag, hidden.raw()))
    };
    // Rank 0 serves one rank after the other.
    let patience = Duration::from_millis(20_000 + 50 * u64::try_from(job::size())?);
    let receive = |from: Rank| -> Result<[u64; 2]> {
        let arrive = || {
            let mut found = 0;
            query!(MPI_Iprobe(from, tag, hidden.raw(), &mut found))?;
            Ok((found != 0).then_some(()))
        };
        ensure!(
            progress::wait_before(Instant::now() + patience, arrive)?.is_some(),
            Arg,
            "rank {from} does not profile: -Dmpi4j.profile must be given to all ranks or to none"
        );
        let mut words = [0; 2];
        query!(MPI_Recv(words.as_mut_ptr().cast(), 2, sys::UINT64_T, from, tag, hidden.raw()))?;
        Ok(words)
    };
    if job::rank() == 0 {
        for rank in (1..job::size()).flat_map(|rank| [rank; ROUNDS]) {
            receive(rank)?;
            send([read(), word], rank)?;
        }
        return Ok((0, word));
    }
    let round = |_| {
        let asked = read();
        send([0; 2], 0)?;
        let [time, word] = receive(0)?;
        Ok((read() - asked, asked, time, word))
    };
    let rounds = (0..ROUNDS).map(round).collect::<Result<Vec<_>>>()?;
    // An answer that always lies within its round comes from the same clock.
    let is_shared = rounds.iter().all(|&(took, asked, time, _)| time.wrapping_sub(asked) <= took);
    let (took, asked, time, word) = rounds.into_iter().min().unwrap_or_default();
    let ahead = i64::from_ne_bytes(time.wrapping_sub(asked + took / 2).to_ne_bytes());
    Ok((if is_shared { 0 } else { ahead }, word))
}
