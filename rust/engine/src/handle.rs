//! Handles: integers with a kind and a generation, so that a stale one is told from a live one.

use std::{ops::Deref, ptr::NonNull, sync::Arc};

use crate::{Error, Result, biased_lock::BiasedLock, error::Class, gate};

/// Kind, generation and index, from the top. Zero is null, and generation zero is predefined.
pub type Handle = i64;

/// The handle of nothing.
pub const NULL: Handle = 0;

const BITS: u32 = 28;
const MASK: i64 = (1 << BITS) - 1;

/// What a handle stands for.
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
    #[inline]
    pub fn includes(self, handle: Handle) -> bool {
        handle >> (2 * BITS) == self as i64
    }

    /// The handle of an object that exists from the start.
    pub(crate) const fn predefined(self, index: i64) -> Handle {
        (self as i64) << (2 * BITS) | index
    }

    #[inline]
    fn predefined_index(self, handle: Handle) -> Option<usize> {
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

/// The place of a handle's value in its [`Slab`].
#[inline]
#[allow(clippy::cast_possible_truncation, clippy::cast_sign_loss)] // Masked to 28 bits.
pub(crate) fn index(handle: Handle) -> usize {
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
        let generation = (((*handle >> BITS) + 1) & MASK).max(1);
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

/// Keeps an object alive for a call or a request, even if another thread frees its handle. The
/// table counts these under its lock, which is cheaper than the atomic count of an `Arc`.
pub struct Ref<T: Object> {
    /// From an `Arc`.
    object: NonNull<T>,
    /// Null for an object that is never freed.
    handle: Handle,
}

// SAFETY: this acts as an `Arc<T>`, and objects are `Send` and `Sync`.
unsafe impl<T: Object> Send for Ref<T> {}

impl<T: Object> Ref<T> {
    #[inline(always)]
    fn new(object: &Arc<T>, handle: Handle) -> Self {
        // SAFETY: an `Arc` points to its object.
        Self { object: unsafe { NonNull::new_unchecked(Arc::as_ptr(object).cast_mut()) }, handle }
    }

    #[inline(always)]
    fn permanent(object: &'static Arc<T>) -> Self {
        Self::new(object, NULL)
    }

    /// The object's address, and what keeps it alive.
    #[inline(always)]
    pub(crate) fn into_parts(self) -> (NonNull<T>, Use) {
        let this = std::mem::ManuallyDrop::new(self);
        (this.object, Use { handle: this.handle, release: |handle| T::table().release(handle) })
    }

    /// The object, for another object to hold.
    pub fn share(&self) -> Arc<T> {
        // SAFETY: the pointer is from an `Arc`, which the table or a static holds while this lives.
        unsafe {
            Arc::increment_strong_count(self.object.as_ptr());
            Arc::from_raw(self.object.as_ptr())
        }
    }
}

impl<T: Object> Deref for Ref<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: the table or a static holds the object while this lives.
        unsafe { self.object.as_ref() }
    }
}

impl<T: Object> Drop for Ref<T> {
    #[inline(always)]
    fn drop(&mut self) {
        if self.handle != NULL {
            T::table().release(self.handle);
        }
    }
}

/// A [`Ref`] to an object of any kind, without the object. It must be ended, once.
#[derive(Clone, Copy)]
pub(crate) struct Use {
    handle: Handle,
    release: fn(Handle),
}

impl Use {
    #[inline(always)]
    pub fn end(self) {
        (self.release)(self.handle);
    }
}

struct Entry<T> {
    object: Arc<T>,
    /// The number of its [`Ref`]s.
    users: usize,
    /// Whether the handle has ended, and the entry only waits for its last user.
    is_freed: bool,
}

/// The live objects of one kind.
pub struct Table<T>(BiasedLock<Slab<Entry<T>>>);

impl<T: Object> Table<T> {
    pub(crate) const fn new() -> Self {
        Self(BiasedLock::new(Slab::new(T::KIND)))
    }

    #[inline(always)]
    fn acquire(&self, handle: Handle) -> Option<NonNull<T>> {
        self.0.with(|slab| {
            let entry = slab.get(handle).filter(|entry| !entry.is_freed)?;
            entry.users += 1;
            Some(Ref::new(&entry.object, NULL).object)
        })
    }

    #[inline]
    fn release(&self, handle: Handle) {
        let last = self.0.with(|slab| {
            let entry = slab.get(handle)?;
            entry.users -= 1;
            if entry.users == 0 && entry.is_freed { slab.remove(handle) } else { None }
        });
        drop(last);
    }
}

impl<T> Slab<Entry<T>> {
    fn free(&mut self, handle: Handle) -> Option<Arc<T>> {
        let entry = self.get(handle).filter(|entry| !entry.is_freed)?;
        if entry.users == 0 {
            return self.remove(handle).map(|entry| entry.object);
        }
        entry.is_freed = true;
        Some(entry.object.clone())
    }
}

/// An object that callers name by a handle.
pub trait Object: Sized + Send + Sync + 'static {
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

    /// The object behind a handle, if it exists from the start.
    #[inline(always)]
    fn find_predefined(handle: Handle) -> Option<&'static Arc<Self>> {
        Self::predefined().get(usize::try_from(handle.wrapping_sub(Self::KIND.predefined(0))).ok()?)
    }

    /// The object behind a handle.
    #[inline(always)]
    fn find(handle: Handle) -> Result<Ref<Self>> {
        if let Some(object) = Self::find_predefined(handle) {
            return Ok(Ref::permanent(object));
        }
        let Some(object) = Self::table().acquire(handle) else {
            return Err(not_found(Self::KIND, handle));
        };
        let found = Ref { object, handle };
        found.ensure_ready()?;
        Ok(found)
    }

    /// Looks at an object, also at one that has been freed and is still in use, without becoming a user.
    /// `look` must be as brief as the work under a [`BiasedLock`].
    fn inspect<R>(handle: Handle, look: impl FnOnce(&Self) -> R) -> Option<R> {
        match Self::find_predefined(handle) {
            Some(object) => Some(look(object)),
            None => Self::table().0.with(|slab| slab.get(handle).map(|entry| look(&entry.object))),
        }
    }

    /// The same for each object that is not predefined.
    fn inspect_all<R>(look: impl Fn(&Self) -> R) -> Vec<R> {
        Self::table().0.with(|slab| slab.entries().map(|(_, entry)| look(&entry.object)).collect())
    }

    /// Gives the object a new handle. An object may have several, each freed by itself.
    fn register(object: impl Into<Arc<Self>>) -> Handle {
        let entry = Entry { object: object.into(), users: 0, is_freed: false };
        Self::table().0.with(|slab| slab.insert(entry))
    }

    /// Ends the handle. The object lives on while calls and requests use it.
    fn unregister(handle: Handle) -> Result<Arc<Self>> {
        let removed = Self::table().0.with(|slab| slab.free(handle));
        removed.ok_or_else(|| not_removable(Self::KIND, handle))
    }

    /// All that exist, also those whose handles have ended while they are in use.
    fn all() -> Vec<Arc<Self>> {
        let mut all = Self::predefined().to_vec();
        Self::table().0.with(|slab| all.extend(slab.entries().map(|(_, it)| it.object.clone())));
        all
    }

    /// Ends all handles.
    fn unregister_all() -> Vec<Arc<Self>> {
        Self::table().0.with(|slab| {
            let handles: Vec<_> = slab.entries().map(|(handle, _)| handle).collect();
            handles.into_iter().filter_map(|handle| slab.free(handle)).collect()
        })
    }

    /// Ends the handle and returns the object itself, unless a call or a request still uses it.
    fn unregister_unused(handle: Handle) -> Result<Self> {
        let removed = Self::table().0.with(|slab| {
            let is_used = slab.get(handle).is_some_and(|entry| {
                !entry.is_freed && (entry.users > 0 || Arc::strong_count(&entry.object) > 1)
            });
            (!is_used).then(|| slab.free(handle))
        });
        let Some(removed) = removed else {
            let class = Self::KIND.invalid(handle).class();
            let message = format_args!("it is still used by a request or by another thread");
            return Err(Error::new(class, message));
        };
        removed.and_then(Arc::into_inner).ok_or_else(|| not_removable(Self::KIND, handle))
    }
}

#[cold]
fn not_found(kind: Kind, handle: Handle) -> Error {
    let before_init = kind.predefined_index(handle).and_then(|_| gate::ensure_open().err());
    before_init.unwrap_or_else(|| kind.invalid(handle))
}

fn not_removable(kind: Kind, handle: Handle) -> Error {
    let error = kind.invalid(handle);
    match kind.predefined_index(handle) {
        Some(_) => Error::new(error.class(), format_args!("a predefined object cannot be freed")),
        None => error,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Token(u32);

    impl Object for Token {
        const KIND: Kind = Kind::Message;

        fn table() -> &'static Table<Self> {
            static TOKENS: Table<Token> = Table::new();
            &TOKENS
        }
    }

    #[test]
    fn a_stale_handle_is_refused_once_another_has_taken_its_place() {
        let mut slab = Slab::new(Kind::Request);
        let first = slab.insert('a');
        assert_eq!(slab.remove(first), Some('a'));
        let second = slab.insert('b');
        assert_eq!(index(first), index(second));
        assert_eq!((slab.get(first).copied(), slab.get(second).copied()), (None, Some('b')));
        assert!(Kind::Request.includes(second) && !Kind::Group.includes(second));
    }

    #[test]
    fn a_generation_that_wraps_around_skips_that_of_predefined_objects() {
        let mut slab = Slab::new(Kind::Request);
        let first = slab.insert(());
        slab.remove(first);
        slab.slots[0].0 |= MASK << BITS;
        assert_eq!(slab.insert(()), first);
    }

    #[test]
    fn a_freed_object_lives_until_its_last_user_has_gone() {
        let object = Arc::new(Token(7));
        let (handle, watch) = (Token::register(object.clone()), Arc::downgrade(&object));
        drop(object);
        let first = Token::find(handle).unwrap();
        let second = Token::find(handle).unwrap();
        assert!(Token::unregister_unused(handle).is_err());
        drop(Token::unregister(handle).unwrap());
        assert!(Token::find(handle).is_err() && Token::unregister(handle).is_err());
        drop(first);
        assert_eq!((second.0, watch.strong_count()), (7, 1));
        drop(second);
        assert_eq!(watch.strong_count(), 0);
    }
}
