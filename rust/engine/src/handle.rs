//! Handles: integers with a kind and a generation, so that a stale one is told from a live one.

use std::{borrow::Cow, sync::Arc};

use crate::{Error, Result, error::Class, solo::Guarded};

/// Kind, generation and index, from the top. Zero is null, and generation zero is predefined.
pub type Handle = i64;

/// The handle of nothing.
pub const NULL: Handle = 0;

const BITS: u32 = 28;
const MASK: i64 = (1 << BITS) - 1;

/// What a handle stands for. The numbers are those of `mpi4j.Handles`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Kind {
    Communicator = 1,
    Group,
    Datatype,
    Request,
    Message,
    Window,
    File,
}

impl Kind {
    /// Whether the handle is of this kind, live or not.
    pub fn includes(self, handle: Handle) -> bool {
        handle >> (2 * BITS) == self as i64
    }

    #[inline]
    pub(crate) fn predefined_index(self, handle: Handle) -> Option<usize> {
        (handle >> BITS == (self as i64) << BITS).then(|| index(handle))
    }

    #[cold]
    pub(crate) fn invalid(self, handle: Handle) -> Error {
        let (class, noun) = match self {
            Self::Communicator => (Class::Comm, "communicator"),
            Self::Group => (Class::Group, "group"),
            Self::Datatype => (Class::Type, "datatype"),
            Self::Request => (Class::Request, "request"),
            Self::Message => (Class::Request, "message"),
            Self::Window => (Class::Win, "window"),
            Self::File => (Class::File, "file"),
        };
        let state = if handle == NULL { "is null or has been freed" } else { "has been freed" };
        Error::new(class, format_args!("the {noun} {state}"))
    }
}

#[allow(clippy::cast_possible_truncation, clippy::cast_sign_loss)] // Masked to 28 bits.
fn index(handle: Handle) -> usize {
    (handle & MASK) as usize
}

/// Values under handles of one kind.
pub(crate) struct Slab<T> {
    kind: Kind,
    slots: Vec<(Handle, Option<T>)>,
    vacant: Vec<usize>,
}

impl<T> Slab<T> {
    pub const fn new(kind: Kind) -> Self {
        Self { kind, slots: Vec::new(), vacant: Vec::new() }
    }

    #[inline(always)]
    pub fn insert(&mut self, value: T) -> Handle {
        let at = self.vacant.pop().unwrap_or_else(|| {
            let at = i64::try_from(self.slots.len()).ok().filter(|&at| at <= MASK);
            self.slots.push((at.expect("at most 2^28 handles of a kind"), None));
            self.slots.len() - 1
        });
        let (handle, slot) = &mut self.slots[at];
        let generation = (*handle >> BITS & MASK) % MASK + 1;
        *handle = (self.kind as i64) << (2 * BITS) | generation << BITS | *handle & MASK;
        *slot = Some(value);
        *handle
    }

    #[inline]
    pub fn get(&mut self, handle: Handle) -> Option<&mut T> {
        let (current, slot) = self.slots.get_mut(index(handle))?;
        slot.as_mut().filter(|_| *current == handle)
    }

    #[inline]
    pub fn remove(&mut self, handle: Handle) -> Option<T> {
        self.get(handle)?;
        self.vacant.push(index(handle));
        self.slots[index(handle)].1.take()
    }

    pub fn entries(&self) -> impl Iterator<Item = (Handle, &T)> {
        self.slots.iter().filter_map(|(handle, slot)| Some((*handle, slot.as_ref()?)))
    }
}

/// Keeps an object alive for a call or a request, even if another thread frees its handle.
/// Predefined objects are borrowed, so that the commonest calls touch no lock and no counter.
pub type Ref<T> = Cow<'static, Arc<T>>;

/// The live objects of one kind.
pub struct Table<T>(Guarded<Slab<Arc<T>>>);

impl<T> Table<T> {
    pub(crate) const fn new(kind: Kind) -> Self {
        Self(Guarded::new(Slab::new(kind)))
    }

    #[inline]
    fn with<R>(&self, work: impl FnOnce(&mut Slab<Arc<T>>) -> R) -> R {
        // SAFETY: the closures of this file only move and clone objects, and drop none.
        unsafe { self.0.with(work) }
    }
}

/// An object that callers name by a handle.
pub trait Object: Sized + 'static {
    /// The kind of its handles.
    const KIND: Kind;

    /// Where the live ones are.
    fn table() -> &'static Table<Self>;

    /// Those that exist from the start, by the index in their handle.
    fn predefined() -> &'static [Arc<Self>] {
        &[]
    }

    /// Fails if the object cannot be used yet.
    fn ensure_ready(&self) -> Result<()> {
        Ok(())
    }

    /// The object behind a handle.
    #[inline]
    fn find(handle: Handle) -> Result<Ref<Self>> {
        match Self::KIND.predefined_index(handle).and_then(|at| Self::predefined().get(at)) {
            Some(object) => Ok(Cow::Borrowed(object)),
            None => find_created(handle).map(Cow::Owned),
        }
    }

    /// Gives the object a new handle. An object may have several, each freed by itself.
    fn register(object: impl Into<Arc<Self>>) -> Handle {
        let object = object.into();
        Self::table().with(|slab| slab.insert(object))
    }

    /// Ends the handle. The object lives on while calls and requests use it.
    fn unregister(handle: Handle) -> Result<Arc<Self>> {
        let removed = Self::table().with(|slab| slab.remove(handle));
        removed.ok_or_else(|| not_removable::<Self>(handle))
    }

    /// Ends all handles.
    fn unregister_all() -> Vec<Arc<Self>> {
        Self::table().with(|slab| {
            let handles: Vec<_> = slab.entries().map(|(handle, _)| handle).collect();
            handles.into_iter().filter_map(|handle| slab.remove(handle)).collect()
        })
    }

    /// Ends the handle and returns the object itself, unless a call or a request still uses it.
    fn unregister_unused(handle: Handle) -> Result<Self> {
        let removed = Self::table().with(|slab| {
            let is_used = slab.get(handle).is_some_and(|object| Arc::strong_count(object) > 1);
            (!is_used).then(|| slab.remove(handle))
        });
        let Some(removed) = removed else {
            let class = Self::KIND.invalid(handle).class();
            let message = format_args!("it is still used by a request or by another thread");
            return Err(Error::new(class, message));
        };
        removed.and_then(Arc::into_inner).ok_or_else(|| not_removable::<Self>(handle))
    }
}

#[inline(never)]
fn find_created<T: Object>(handle: Handle) -> Result<Arc<T>> {
    let found = T::table().with(|slab| slab.get(handle).cloned());
    let Some(object) = found else {
        if T::KIND.predefined_index(handle).is_some() {
            crate::gate::ensure_open()?;
        }
        return Err(T::KIND.invalid(handle));
    };
    object.ensure_ready()?;
    Ok(object)
}

fn not_removable<T: Object>(handle: Handle) -> Error {
    let error = T::KIND.invalid(handle);
    match T::KIND.predefined_index(handle) {
        Some(_) => Error::new(error.class(), format_args!("a predefined object cannot be freed")),
        None => error,
    }
}
