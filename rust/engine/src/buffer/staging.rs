//! Native memory for copies of buffers: on the stack when small, and from a bounded pool when large.

use std::{
    mem::{self, MaybeUninit},
    sync::Mutex,
};

use crate::{Result, solo::Guarded, sys::lock};

/// Room on the stack of a blocking call.
#[repr(C, align(64))]
pub struct Nearby(MaybeUninit<[u8; Nearby::SIZE]>);

impl Nearby {
    const SIZE: usize = 1536;

    #[inline]
    pub fn new() -> Self {
        Self(MaybeUninit::uninit())
    }

    #[inline]
    pub(super) fn holds(bytes: isize) -> bool {
        bytes.unsigned_abs() <= Self::SIZE
    }

    #[inline]
    pub(super) fn address(&mut self) -> *mut u8 {
        self.0.as_mut_ptr().cast()
    }
}

/// `malloc` reuses smaller blocks well. Larger ones it maps anew, at a page fault for every 4 KiB.
const POOLED_FROM: usize = 64 << 10;

/// The most that the pool keeps.
const POOL_BYTES: usize = 64 << 20;

/// Idle blocks, the oldest first.
static POOL: Mutex<Vec<Vec<u8>>> = Mutex::new(Vec::new());

/// `malloc` keeps only seven blocks of a size at hand, and many small requests need more.
const SMALL: usize = 128;
const IDLE_SMALL_BLOCKS: usize = 1024;

#[inline(always)]
fn small_blocks<R>(work: impl FnOnce(&mut Vec<Vec<u8>>) -> R) -> R {
    static IDLE: Guarded<Vec<Vec<u8>>> = Guarded::new(Vec::new());
    // SAFETY: the closures of this file only move blocks in and out.
    unsafe { IDLE.with(work) }
}

/// A block of uninitialized native memory whose address stays the same when the value moves.
#[derive(Default)]
pub struct Staging(Vec<u8>);

impl Staging {
    #[inline(always)]
    pub fn new(bytes: isize) -> Result<Self> {
        let bytes = bytes.unsigned_abs();
        let idle = if bytes <= SMALL { small_blocks(Vec::pop) } else { None };
        idle.map_or_else(|| Self::allocate(bytes.max(SMALL)), |block| Ok(Self(block)))
    }

    fn allocate(bytes: usize) -> Result<Self> {
        if bytes >= POOLED_FROM {
            let mut pool = lock(&POOL);
            let suits = |block: &Vec<u8>| (bytes..=bytes * 2).contains(&block.capacity());
            if let Some(at) = pool.iter().rposition(suits) {
                return Ok(Self(pool.remove(at)));
            }
        }
        let mut block = Vec::new();
        block.try_reserve_exact(bytes)?;
        Ok(Self(block))
    }

    #[inline]
    pub fn address(&mut self) -> *mut u8 {
        self.0.as_mut_ptr()
    }

    fn keep(&mut self) {
        let mut pool = lock(&POOL);
        pool.push(mem::take(&mut self.0));
        while pool.iter().map(Vec::capacity).sum::<usize>() > POOL_BYTES {
            pool.remove(0);
        }
    }
}

impl Drop for Staging {
    #[inline]
    fn drop(&mut self) {
        if self.0.capacity() == SMALL {
            small_blocks(|idle| {
                if idle.len() < IDLE_SMALL_BLOCKS {
                    idle.push(mem::take(&mut self.0));
                }
            });
        } else if (POOLED_FROM..=POOL_BYTES / 2).contains(&self.0.capacity()) {
            self.keep();
        }
    }
}
