//! Native memory for copies of buffers. Blocks are reused, within a bound.

use std::{mem, sync::Mutex};

use crate::{
    Result,
    biased_lock::BiasedLock,
    os::memory::{Pages, page_size},
    sys::lock,
};

/// `malloc` keeps only seven blocks of a size at hand, and many small requests need more. So blocks
/// of up to 4 KiB come in powers of two, with a list of idle ones for each.
const SMALLEST: usize = 128;
const SIZES: usize = 6;
const IDLE_BYTES_OF_A_SIZE: usize = 256 << 10;

static SMALL: BiasedLock<[Vec<Vec<u8>>; SIZES]> = BiasedLock::new([const { Vec::new() }; SIZES]);

/// `malloc` reuses blocks below this well. Larger ones it maps anew, at a page fault for every 4 KiB.
const LARGE_FROM: usize = 64 << 10;
const IDLE_LARGE_BYTES: usize = 64 << 20;

/// The oldest first.
static LARGE: Mutex<Vec<Vec<u8>>> = Mutex::new(Vec::new());

/// The index of the least small size that holds the bytes. It is `SIZES` or more if none does.
#[inline(always)]
fn size_index(bytes: usize) -> usize {
    (usize::BITS - ((bytes - 1) / SMALLEST).leading_zeros()) as usize
}

/// Uninitialized memory whose address stays the same when the value moves.
pub(crate) struct Block(Vec<u8>);

impl Block {
    #[inline(always)]
    pub fn new(bytes: usize) -> Result<Self> {
        let bytes = bytes.max(1);
        let index = size_index(bytes);
        if index >= SIZES {
            return Self::large(bytes);
        }
        let idle = SMALL.with(|idle| idle[index].pop());
        idle.map_or_else(|| Self::allocate(SMALLEST << index), |block| Ok(Self(block)))
    }

    fn large(bytes: usize) -> Result<Self> {
        if bytes >= LARGE_FROM {
            let mut idle = lock(&LARGE);
            let suits = |block: &Vec<u8>| (bytes..=bytes * 2).contains(&block.capacity());
            if let Some(at) = idle.iter().rposition(suits) {
                return Ok(Self(idle.remove(at)));
            }
        }
        Self::allocate(bytes)
    }

    fn allocate(bytes: usize) -> Result<Self> {
        let mut block = Vec::new();
        block.try_reserve_exact(bytes)?;
        Ok(Self(block))
    }

    #[inline(always)]
    pub fn address(&mut self) -> *mut u8 {
        self.0.as_mut_ptr()
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        let block = mem::take(&mut self.0);
        let (bytes, index) = (block.capacity(), size_index(block.capacity()));
        if index < SIZES {
            SMALL.with(|idle| {
                if idle[index].len() * bytes < IDLE_BYTES_OF_A_SIZE {
                    idle[index].push(block);
                }
            });
        } else if (LARGE_FROM..=IDLE_LARGE_BYTES / 2).contains(&bytes) {
            let mut idle = lock(&LARGE);
            idle.push(block);
            while idle.iter().map(Vec::capacity).sum::<usize>() > IDLE_LARGE_BYTES {
                idle.remove(0);
            }
        }
    }
}

/// The largest that is not in use.
static IDLE_FENCED: Mutex<Option<Pages>> = Mutex::new(None);

/// Memory that ends at a page that nobody may touch.
pub(crate) struct Fenced(Option<Pages>);

impl Fenced {
    /// Also returns the address of its last `bytes`.
    pub fn new(bytes: usize) -> Result<(Self, *mut u8)> {
        let idle = lock(&IDLE_FENCED).take_if(|idle| idle.length() - page_size() >= bytes);
        let pages = match idle.map_or_else(|| Pages::fenced(bytes), Ok) {
            Ok(pages) => pages,
            Err(error) => fail!(NoMem, "cannot map {bytes} bytes: {error}"),
        };
        let address = pages.address() + pages.length() - page_size() - bytes;
        Ok((Self(Some(pages)), address as *mut u8))
    }
}

impl Drop for Fenced {
    fn drop(&mut self) {
        let mut idle = lock(&IDLE_FENCED);
        let worth_keeping = idle.as_ref().map_or(0, Pages::length)..=IDLE_LARGE_BYTES;
        if let Some(pages) = self.0.take_if(|it| worth_keeping.contains(&it.length())) {
            *idle = Some(pages);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_has_the_room_asked_for_also_when_it_is_reused() {
        for bytes in [0_usize, 1, 128, 129, 256, 4095, 4096, 4097, 70_000, 100_000, 129, 70_000, 1]
        {
            let room = Block::new(bytes).unwrap().0.capacity();
            assert!((bytes..=bytes.max(64) * 2).contains(&room), "{bytes}");
        }
    }
}
