//! What a call holds until it returns: objects that must not be freed under it, and memory for its
//! copies. A call that starts a request hands all of it to that request.
//!
//! Calls work with plain references into this, so their own values have nothing to drop and stay in
//! registers.

use std::{
    cell::{Cell, UnsafeCell},
    mem::MaybeUninit,
    ptr::NonNull,
    slice,
};

use crate::{
    Result,
    biased_lock::BiasedLock,
    handle::{self, Handle, Object},
    pool::{Block, Fenced},
    sys::{Raw, ffi},
};

/// The bytes that need no block from the pool.
const ROOM: usize = 512;
const ALIGNMENT: usize = 16;

#[expect(dead_code)] // Most are only dropped.
enum Held {
    Memory(Block),
    Other(Box<dyn Send>),
    /// A further request of the library's, which must finish before the call's own has.
    Stage(Raw<ffi::MPI_Request>),
}

#[repr(align(16))]
struct Room(UnsafeCell<MaybeUninit<[u8; ROOM]>>);

pub(crate) type Header = MaybeUninit<[usize; 16]>;

#[repr(C)] // A small call then touches few cache lines.
pub(crate) struct Holdings {
    objects: UnsafeCell<Vec<handle::Use>>,
    held: UnsafeCell<Vec<Held>>,
    /// The bytes of the room that are taken.
    used: Cell<usize>,
    /// Where the request that takes these over keeps its own state, which so is never moved.
    pub header: Header,
    room: Room,
}

/// Empty ones, for the next requests.
#[allow(clippy::vec_box)] // Their memory must not move.
static IDLE: BiasedLock<Vec<Box<Holdings>>> = BiasedLock::new(Vec::new());
const MOST_IDLE: usize = 1024;

impl Holdings {
    #[inline(always)]
    pub fn new() -> Box<Self> {
        IDLE.with(Vec::pop).unwrap_or_else(Self::allocate)
    }

    #[cold]
    fn allocate() -> Box<Self> {
        let room = Room(UnsafeCell::new(MaybeUninit::uninit()));
        Box::new(Self {
            objects: UnsafeCell::default(),
            held: UnsafeCell::default(),
            used: Cell::new(0),
            header: MaybeUninit::uninit(),
            room,
        })
    }

    /// Lets go of everything, and keeps the empty shell for another call.
    #[inline(always)]
    pub fn recycle(mut self: Box<Self>) {
        self.clear();
        IDLE.with(|idle| {
            if idle.len() < MOST_IDLE {
                idle.push(self);
            }
        });
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.used.set(0);
        while let Some(object) = self.objects.get_mut().pop() {
            object.end();
        }
        if !self.held.get_mut().is_empty() {
            Self::release(self.held.get_mut());
        }
    }

    #[inline(never)]
    fn release(held: &mut Vec<Held>) {
        if held.iter().any(|it| matches!(it, Held::Stage(_))) {
            // Another stage has failed, and MPI may go on using this memory.
            std::mem::forget(std::mem::take(held));
        }
        held.clear();
    }

    #[inline(always)]
    fn push(&self, held: Held) {
        // SAFETY: this type is not `Sync`, and no reference into the vector itself is handed out.
        unsafe { &mut *self.held.get() }.push(held);
    }

    /// The object behind a handle.
    #[inline(always)]
    pub fn find<T: Object>(&self, handle: Handle) -> Result<&T> {
        match T::find_predefined(handle) {
            Some(object) => Ok(object),
            None => self.find_created(handle),
        }
    }

    #[inline(never)]
    fn find_created<T: Object>(&self, handle: Handle) -> Result<&T> {
        let (object, used) = T::find(handle)?.into_parts();
        // SAFETY: as in `push`.
        unsafe { &mut *self.objects.get() }.push(used);
        // SAFETY: the object lives as long as its use is held, and `clear` cannot run while `self` is borrowed.
        Ok(unsafe { object.as_ref() })
    }

    pub fn add_stage(&self, request: ffi::MPI_Request) {
        self.push(Held::Stage(Raw(request)));
    }

    pub fn take_stage(&mut self) -> Option<ffi::MPI_Request> {
        let held = self.held.get_mut();
        match held.remove(held.iter().position(|it| matches!(it, Held::Stage(_)))?) {
            Held::Stage(request) => Some(request.0),
            _ => None,
        }
    }

    /// Holds a value that has something to drop.
    pub fn keep<T: Send + 'static>(&self, value: T) -> &T {
        let value = Box::new(value);
        let address = NonNull::from(&*value);
        self.push(Held::Other(value));
        // SAFETY: the box is held while `self` is borrowed.
        unsafe { address.as_ref() }
    }

    /// Uninitialized memory, aligned for any of our types.
    #[inline(always)]
    pub fn allocate_bytes(&self, bytes: usize) -> Result<*mut u8> {
        let used = self.used.get();
        if bytes > ROOM - used {
            return self.allocate_block(bytes);
        }
        self.used.set(used + bytes.next_multiple_of(ALIGNMENT));
        Ok(self.room.0.get().cast::<u8>().wrapping_add(used))
    }

    #[inline(never)]
    fn allocate_block(&self, bytes: usize) -> Result<*mut u8> {
        let mut block = Block::new(bytes)?;
        let address = block.address();
        self.push(Held::Memory(block));
        Ok(address)
    }

    /// Uninitialized memory behind which nothing can be written.
    #[cold]
    pub fn allocate_fenced(&self, bytes: usize) -> Result<*mut u8> {
        let (memory, address) = Fenced::new(bytes)?;
        self.keep(memory);
        Ok(address)
    }

    /// Holds an array whose entries are made from their indices.
    #[inline(always)]
    #[allow(clippy::mut_from_ref)] // Each is new memory.
    pub fn array<T: Copy>(
        &self,
        length: usize,
        mut entry: impl FnMut(usize) -> Result<T>,
    ) -> Result<&mut [T]> {
        const { assert!(align_of::<T>() <= ALIGNMENT) };
        let start = self.allocate_bytes(length.saturating_mul(size_of::<T>()))?.cast::<T>();
        for index in 0..length {
            // SAFETY: the memory is aligned, and has room for them all.
            unsafe { start.add(index).write(entry(index)?) };
        }
        // SAFETY: all are written, and the memory is held while `self` is borrowed.
        Ok(unsafe { slice::from_raw_parts_mut(start, length) })
    }

    /// Holds a plain value at an address that does not change.
    #[inline(always)]
    pub fn store<T: Copy>(&self, value: T) -> Result<&T> {
        const { assert!(align_of::<T>() <= ALIGNMENT) };
        let place = self.allocate_bytes(size_of::<T>())?.cast::<MaybeUninit<T>>();
        // SAFETY: the memory is aligned and large enough, and is held while `self` is borrowed.
        Ok(unsafe { &mut *place }.write(value))
    }
}

impl Drop for Holdings {
    fn drop(&mut self) {
        self.clear();
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;

    #[test]
    fn arrays_stay_whole_within_the_room_and_beyond_it() {
        let holdings = Holdings::new();
        let arrays = [0, 1, 3, 100, 7, 5000, 2]
            .map(|length| holdings.array(length, |at| Ok(length + at)).unwrap());
        for array in arrays {
            assert!(array.as_ptr().addr() % ALIGNMENT == 0);
            assert!(array.iter().enumerate().all(|(at, &entry)| entry == array.len() + at));
        }
    }

    #[test]
    fn clearing_drops_what_was_kept() {
        let (mut holdings, value) = (Holdings::new(), Arc::new(7));
        assert_eq!(**holdings.keep(value.clone()), 7);
        assert_eq!(Arc::strong_count(&value), 2);
        holdings.clear();
        assert_eq!(Arc::strong_count(&value), 1);
    }
}
