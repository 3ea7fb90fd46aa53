//! Native memory for copies of buffers: on the stack when small, and from a bounded pool when large.

use std::{
    mem::{self, MaybeUninit},
    sync::Mutex,
};

use crate::{Result, sys::lock};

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

/// A block of uninitialized native memory whose address stays the same when the value moves.
#[derive(Default)]
pub struct Staging(Vec<u8>);

impl Staging {
    #[inline]
    pub fn new(bytes: isize) -> Result<Self> {
        let bytes = bytes.unsigned_abs();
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
        if (POOLED_FROM..=POOL_BYTES / 2).contains(&self.0.capacity()) {
            self.keep();
        }
    }
}
