//! Native memory that the caller's runtime borrows for encoded objects and staged arrays.

use std::{collections::BTreeMap, io, ptr, sync::Mutex};

use super::Staging;
use crate::{Result, sys::lock};

/// What an idle reservation keeps of the pages that its last message touched.
const RESIDENT_BYTES: usize = 8 << 20;
const IDLE_RESERVATIONS: usize = 4;

enum Block {
    Allocated(#[expect(dead_code)] Staging),
    Reserved(Reservation),
}

/// Address space, which costs memory only where it has been written.
struct Reservation {
    address: usize,
    bytes: usize,
}

impl Drop for Reservation {
    fn drop(&mut self) {
        // SAFETY: this is the whole of a mapping of ours, which nobody uses any more.
        unsafe { libc::munmap(self.address as *mut _, self.bytes) };
    }
}

static LENT: Mutex<BTreeMap<usize, Block>> = Mutex::new(BTreeMap::new());
static IDLE: Mutex<Vec<Reservation>> = Mutex::new(Vec::new());

/// Lends `bytes` of uninitialized memory until [`release`].
pub fn allocate(bytes: usize) -> Result<*mut u8> {
    let mut staging = Staging::new(isize::try_from(bytes.max(1))?)?;
    let address = staging.address();
    lock(&LENT).insert(address.addr(), Block::Allocated(staging));
    Ok(address)
}

/// Lends room for a message of unknown size, so that a real receive can be posted for it.
pub fn reserve(bytes: usize) -> Result<*mut u8> {
    let idle = lock(&IDLE).pop().filter(|idle| idle.bytes == bytes);
    let reservation = idle.map_or_else(|| map(bytes), Ok)?;
    let address = reservation.address;
    lock(&LENT).insert(address, Block::Reserved(reservation));
    Ok(address as *mut u8)
}

fn map(bytes: usize) -> Result<Reservation> {
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
    // SAFETY: a new anonymous mapping touches no memory in use.
    let address = unsafe {
        libc::mmap(ptr::null_mut(), bytes, libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0)
    };
    ensure!(
        address != libc::MAP_FAILED,
        NoMem,
        "cannot reserve {bytes} bytes of address space for an object receive ({}): \
         lower -Dmpi4j.maxObjectBytes",
        io::Error::last_os_error()
    );
    // SAFETY: advice on our own mapping. Without it a small message could cost a 2 MiB page.
    unsafe { libc::madvise(address, bytes, libc::MADV_NOHUGEPAGE) };
    Ok(Reservation { address: address as usize, bytes })
}

/// Takes back lent memory, of which at most `used` bytes were written.
///
/// # Safety
///
/// Neither the caller nor MPI may touch the memory again.
pub unsafe fn release(address: *mut u8, used: usize) {
    let block = lock(&LENT).remove(&address.addr());
    if let Some(Block::Reserved(reservation)) = block {
        let mut idle = lock(&IDLE);
        if used <= RESIDENT_BYTES && idle.len() < IDLE_RESERVATIONS {
            idle.push(reservation);
        }
    }
}
