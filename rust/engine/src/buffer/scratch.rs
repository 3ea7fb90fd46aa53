//! Native memory that the caller's runtime borrows, as for encoded objects.

use std::{collections::BTreeMap, sync::Mutex};

use crate::{Result, os::memory::Pages, pool::Block, sys::lock};

/// What an idle reservation keeps of the pages that its last message touched.
const RESIDENT_BYTES: usize = 8 << 20;
const IDLE_RESERVATIONS: usize = 4;

enum Lent {
    Allocated(#[expect(dead_code)] Block),
    Reserved(Pages),
}

static LENT: Mutex<BTreeMap<usize, Lent>> = Mutex::new(BTreeMap::new());
static IDLE: Mutex<Vec<Pages>> = Mutex::new(Vec::new());

/// Lends `bytes` of uninitialized memory until [`release`].
pub fn allocate(bytes: usize) -> Result<*mut u8> {
    let mut block = Block::new(bytes)?;
    let address = block.address();
    lock(&LENT).insert(address.addr(), Lent::Allocated(block));
    Ok(address)
}

/// Lends room for a message of unknown size, so that a real receive can be posted for it.
pub fn reserve(bytes: usize) -> Result<*mut u8> {
    let idle = lock(&IDLE).pop().filter(|idle| idle.length() == bytes);
    let pages = match idle.map_or_else(|| Pages::reserved(bytes), Ok) {
        Ok(pages) => pages,
        Err(error) => fail!(
            NoMem,
            "cannot reserve {bytes} bytes of address space for an object receive ({error}): \
             lower -Dmpi4j.maxObjectBytes, or set MPI4J_MIXED_JOB=0 if all ranks run mpi4j"
        ),
    };
    let address = pages.address();
    lock(&LENT).insert(address, Lent::Reserved(pages));
    Ok(address as *mut u8)
}

/// Takes back lent memory, of which at most `used` bytes were written.
///
/// # Safety
///
/// Neither the caller nor MPI may touch the memory again.
pub unsafe fn release(address: *mut u8, used: usize) {
    let lent = lock(&LENT).remove(&address.addr());
    if let Some(Lent::Reserved(pages)) = lent {
        let mut idle = lock(&IDLE);
        if used <= RESIDENT_BYTES && idle.len() < IDLE_RESERVATIONS {
            idle.push(pages);
        }
    }
}
