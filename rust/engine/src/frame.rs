//! The frame: native memory in which a caller describes one call at a time, and finds its results.
//!
//! The caller writes and reads whole words, at the offsets that [`crate::constants`] exports.

use std::{
    cell::{Cell, UnsafeCell},
    mem::{self, offset_of},
    slice,
    sync::{Mutex, atomic::AtomicUsize},
};

use crate::{
    Rank, Result, Tag,
    datatype::{Datatype, Primitive, predefined},
    handle::{Handle, Object},
    holdings::Holdings,
    numbering::{ANY_SOURCE, ANY_TAG},
    progress::Backoff,
    routine::Routine,
    sys::lock,
    tally::Tally,
};

/// The room for one buffer's small data. Beyond it, a pin is cheaper than a copy.
pub const SLOT_BYTES: usize = 1536;

/// Declares an enum that crosses as its ordinal, with a name for each variant to export.
macro_rules! numbered {
    ($(#[$doc:meta])* $type:ident { $($(#[$variant_doc:meta])* $variant:ident $name:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(u8)]
        pub enum $type {
            $($(#[$variant_doc])* #[allow(missing_docs)] $variant,)*
        }

        impl $type {
            pub(crate) const NAMES: &[&str] = &[$($name),*];

            /// A number past the last variant stands for that one.
            #[inline(always)]
            #[allow(dead_code)] // Some only go to the caller.
            pub(crate) fn from_ordinal(ordinal: u8) -> Self {
                const ALL: &[$type] = &[$($type::$variant),*];
                ALL[usize::from(ordinal).min(ALL.len() - 1)]
            }
        }
    };
}
pub(crate) use numbered;

numbered! {
    /// Which of a call's forms is wanted.
    Form {
        /// It returns when it has finished.
        Blocking "BLOCKING",
        /// As `Blocking`, for a virtual thread: a message may return a request in place of waiting.
        Yielding "YIELDING",
        /// It returns a request, unless it has finished.
        Nonblocking "NONBLOCKING",
        /// It is only checked, and the caller makes the non-blocking call at each start.
        Persistent "PERSISTENT",
    }
}

numbered! {
    /// What the caller passed as a buffer.
    StorageKind {
        /// An array of primitives.
        Array "ARRAY",
        /// A view of part of such an array.
        Heap "HEAP",
        /// Memory at a fixed address.
        Direct "DIRECT",
        /// Such memory that must not be written.
        ReadOnly "READ_ONLY",
        /// A view of part of an array that must not be written.
        ReadOnlyHeap "READ_ONLY_HEAP",
        /// Nothing.
        Null "NULL",
        /// The sending side of a collective that has its one buffer on the receiving side.
        InPlace "IN_PLACE",
        /// An array of arrays.
        Nested "NESTED",
        /// An array of other references.
        References "REFERENCES",
        /// A view whose array cannot be reached.
        Hidden "HIDDEN",
        /// Anything else.
        Foreign "FOREIGN",
    }
}

/// The facts of a buffer's storage, in one word. From the top: its length, four bits each for its
/// kind and its element, and a byte for [`Self::SWAPPED`], [`Self::SEGMENT`] and [`Self::shift`].
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct Shape(pub i64);

#[allow(clippy::cast_possible_truncation, clippy::cast_sign_loss)] // Unpacking bit fields.
impl Shape {
    pub(crate) const KIND_SHIFT: u32 = 12;
    pub(crate) const LENGTH_SHIFT: u32 = 16;

    /// Marks direct memory whose elements have their bytes in the opposite order to the processor's.
    pub(crate) const SWAPPED: i64 = 1 << 7;

    /// Marks raw bytes, which go with any datatype. Their length and start count bytes, even in an
    /// array of larger elements. If they are direct, their address is in their [`Side`].
    pub(crate) const SEGMENT: i64 = 1 << 6;

    /// The bits for an element.
    pub(crate) fn of_element(element: Primitive) -> Self {
        Self((element as i64) << 8 | i64::from(element.shift()))
    }

    #[inline(always)]
    pub(crate) fn element(self) -> Primitive {
        // SAFETY: the eight primitives are numbered from zero.
        unsafe { mem::transmute::<u8, Primitive>((self.0 >> 8) as u8 & 7) }
    }

    #[inline(always)]
    pub(crate) fn kind(self) -> StorageKind {
        StorageKind::from_ordinal((self.0 >> Self::KIND_SHIFT) as u8 & 15)
    }

    /// The base-2 logarithm of the bytes that the length, a start and an offset count in.
    #[inline(always)]
    pub(crate) fn shift(self) -> u32 {
        self.0 as u32 & 63
    }

    #[inline(always)]
    fn is(self, kind: StorageKind) -> bool {
        self.0 & 15 << Self::KIND_SHIFT == (kind as i64) << Self::KIND_SHIFT
    }

    #[inline(always)]
    pub(crate) fn is_direct(self) -> bool {
        self.is(StorageKind::Direct) || self.is(StorageKind::ReadOnly)
    }

    #[inline(always)]
    pub(crate) fn is_swapped(self) -> bool {
        self.0 & Self::SWAPPED != 0
    }

    #[inline(always)]
    pub(crate) fn is_segment(self) -> bool {
        self.0 & Self::SEGMENT != 0
    }

    /// What the storage holds, as the program sees it.
    #[inline(always)]
    pub(crate) fn unit(self) -> Primitive {
        if self.is_segment() { Primitive::Byte } else { self.element() }
    }

    pub(crate) fn unswapped(self) -> Self {
        Self(self.0 & !Self::SWAPPED)
    }

    /// Fails if MPI could not use this memory where it lies.
    #[inline(always)]
    pub(crate) fn ensure_native_order(self, name: &str) -> Result<()> {
        ensure!(
            !self.is_swapped(),
            Buffer,
            "{name} is not in the processor's byte order, which one-sided calls need: make it with \
             MPI.newIntBuffer or its kin, or from a ByteBuffer in ByteOrder.nativeOrder()"
        );
        Ok(())
    }

    /// Whether this holds primitives, and may be written.
    #[inline(always)]
    pub(crate) fn is_writable(self) -> bool {
        self.is(StorageKind::Array) || self.is(StorageKind::Heap) || self.is(StorageKind::Direct)
    }

    /// Whether this is a `ByteBuffer` or a segment that may be written.
    #[inline(always)]
    pub(crate) fn is_byte_buffer(self) -> bool {
        self.unit() == Primitive::Byte
            && (self.is(StorageKind::Heap) || self.is(StorageKind::Direct))
    }

    #[inline(always)]
    pub(crate) fn is_in_place(self) -> bool {
        self.is(StorageKind::InPlace)
    }

    #[inline(always)]
    pub(crate) fn length(self) -> isize {
        (self.0 >> Self::LENGTH_SHIFT) as isize
    }
}

/// The word that says what to do.
#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub(crate) struct Order {
    pub operation: u8,
    pub form: u8,
    /// A reduction's or accumulation's operation.
    pub op: u8,
    /// Whether both sides lie in the same array.
    pub same_array: u8,
}

/// A rank and a tag.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(8))]
pub(crate) struct Envelope {
    pub rank: Rank,
    pub tag: Tag,
}

impl Envelope {
    pub const NONE: Self = Self { rank: ANY_SOURCE, tag: ANY_TAG };

    #[inline(always)]
    #[allow(clippy::cast_possible_truncation)] // Unpacking bit fields.
    pub fn of(word: i64) -> Self {
        Self { rank: word as Rank, tag: (word >> 32) as Tag }
    }

    /// The envelope as the one word that the caller reads.
    #[inline(always)]
    pub fn word(self) -> i64 {
        i64::from(self.tag) << 32 | i64::from(self.rank) & 0xffff_ffff
    }
}

/// Where an array argument lies in the frame's list. A negative length stands for null.
#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub(crate) struct ListRange {
    length: i32,
    /// In words.
    start: u32,
}

/// A buffer argument, not yet checked.
#[repr(C)]
pub(crate) struct Side {
    pub shape: Shape,
    /// [`Self::cached`], and above it [`Self::start`].
    place: isize,
    /// The element at which the first item starts.
    pub offset: isize,
    pub count: isize,
    pub datatype: Handle,
    pub counts: ListRange,
    pub displacements: ListRange,
    pub datatypes: ListRange,
    /// That of a direct segment.
    pub address: usize,
}

impl Side {
    pub const START_SHIFT: u32 = 16;

    /// The bytes from the offset on that the caller has copied to this side's slot.
    #[inline(always)]
    pub fn cached(&self) -> isize {
        self.place & ((1 << Self::START_SHIFT) - 1)
    }

    /// Where a view starts in its underlying array.
    #[inline(always)]
    pub fn start(&self) -> isize {
        self.place >> Self::START_SHIFT
    }
}

/// Small data that the caller is to copy from the slots to an array. It is written as one word,
/// since the caller reads it as one.
#[derive(Clone, Copy, Default)]
#[repr(transparent)]
pub(crate) struct WriteBack(pub u64);

impl WriteBack {
    /// So many elements go from a byte of the slots to an index of the array.
    #[inline(always)]
    pub fn new(elements: u16, from: u16, to: u32) -> Self {
        Self(u64::from(elements) | u64::from(from) << 16 | u64::from(to) << 32)
    }
}

/// What a call has left for its caller to do or to know, as bits of its result.
pub(crate) mod flag {
    /// [`super::Frame::write_back`] is set.
    pub const WRITE_BACK: i64 = 1;
    /// [`super::Frame::handle`] is a request, or a message that a probe has taken.
    pub const HANDLE: i64 = 2;
    /// [`super::Frame::buffered`] is the request of a buffered send.
    pub const BUFFERED: i64 = 4;
    /// A probe or a test found nothing.
    pub const PENDING: i64 = 8;
    /// The requests that this frame has started hold much memory, so it is time to test them.
    pub const HEAVY: i64 = 16;
    /// Another thread is testing or has finished one of the requests.
    pub const BUSY: i64 = 32;
    /// The caller must wait for the request in [`super::Frame::buffered`].
    pub const AWAITED: i64 = 64;
    /// The result has a number above its flags: mostly a length in bytes.
    pub const BITS: u32 = 8;
}

/// Which of a frame's sides.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Send,
    Receive,
    /// The items that a one-sided call reaches, or the value that it compares with.
    Target,
}

#[repr(C, align(64))]
struct Slots(UnsafeCell<[[u8; SLOT_BYTES]; 2]>);

/// One call's arguments and results.
#[repr(C)]
pub struct Frame {
    pub(crate) order: Order,
    /// The communicator, window, file or message, whose error handler applies.
    pub owner: Handle,
    /// A destination and its tag, a root, or a target's rank.
    pub(crate) to: Envelope,
    /// A source and its tag.
    pub(crate) from: Envelope,
    /// An offset in a file, a target's displacement, an operand's address or a number of requests.
    pub(crate) position: i64,
    pub(crate) result: Cell<i64>,
    pub(crate) matched: Cell<i64>,
    pub(crate) write_back: Cell<WriteBack>,
    /// The thread that is in a call with this frame, or zero.
    pub(crate) inside: AtomicUsize,
    pub(crate) sides: [Side; 3],
    pub(crate) handle: Cell<Handle>,
    pub(crate) buffered: Cell<Handle>,
    pub(crate) backoff: Cell<Backoff>,
    /// The bytes of the requests that were started since the last [`flag::HEAVY`].
    weight: Cell<isize>,
    list: Cell<*mut i64>,
    list_words: Cell<usize>,
    holdings: UnsafeCell<Box<Holdings>>,
    /// The datatype of unused sides, at hand.
    pub(crate) byte: &'static Datatype,
    /// The caller's number for the thread that uses this frame.
    pub(crate) thread: i64,
    pub(crate) tally: Tally,
    slots: Slots,
}

/// Locked to replace the list of any frame, and to read that of another thread's.
pub(crate) static LISTS: Mutex<()> = Mutex::new(());

impl Frame {
    /// The byte offset of each word that the caller uses.
    pub(crate) const OFFSETS: &[(&str, usize)] = &[
        ("ORDER", offset_of!(Self, order)),
        ("OWNER", offset_of!(Self, owner)),
        ("TO", offset_of!(Self, to)),
        ("FROM", offset_of!(Self, from)),
        ("POSITION", offset_of!(Self, position)),
        ("MATCHED", offset_of!(Self, matched)),
        ("WRITE_BACK", offset_of!(Self, write_back)),
        ("HANDLE", offset_of!(Self, handle)),
        ("BUFFERED", offset_of!(Self, buffered)),
        ("BEGAN", offset_of!(Self, backoff) + offset_of!(Backoff, began)),
        ("AWAKE_UNTIL", offset_of!(Self, backoff) + offset_of!(Backoff, awake_until)),
        ("SLEEP", offset_of!(Self, backoff) + offset_of!(Backoff, sleep)),
        ("THREAD", offset_of!(Self, thread)),
        ("SEND", offset_of!(Self, sides)),
        ("RECEIVE", offset_of!(Self, sides) + size_of::<Side>()),
        ("TARGET", offset_of!(Self, sides) + 2 * size_of::<Side>()),
        ("SLOTS", offset_of!(Self, slots)),
        ("side.SHAPE", offset_of!(Side, shape)),
        ("side.PLACE", offset_of!(Side, place)),
        ("side.ADDRESS", offset_of!(Side, address)),
        ("side.OFFSET", offset_of!(Side, offset)),
        ("side.COUNT", offset_of!(Side, count)),
        ("side.DATATYPE", offset_of!(Side, datatype)),
        ("side.COUNTS", offset_of!(Side, counts)),
        ("side.DISPLACEMENTS", offset_of!(Side, displacements)),
        ("side.DATATYPES", offset_of!(Side, datatypes)),
        ("order.FORM", offset_of!(Order, form)),
        ("order.OP", offset_of!(Order, op)),
        ("order.SAME_ARRAY", offset_of!(Order, same_array)),
    ];

    pub(crate) fn new() -> Self {
        let none = ListRange { length: -1, start: 0 };
        let side = || Side {
            shape: Shape(0),
            place: 0,
            offset: 0,
            count: 0,
            datatype: 0,
            counts: none,
            displacements: none,
            datatypes: none,
            address: 0,
        };
        Self {
            order: Order { operation: 0, form: 0, op: 0, same_array: 0 },
            owner: 0,
            to: Envelope::NONE,
            from: Envelope::NONE,
            position: 0,
            result: Cell::default(),
            matched: Cell::default(),
            write_back: Cell::default(),
            inside: AtomicUsize::new(0),
            sides: [side(), side(), side()],
            handle: Cell::default(),
            buffered: Cell::default(),
            backoff: Cell::default(),
            weight: Cell::default(),
            list: Cell::new(Box::<[i64]>::into_raw(Box::default()).cast()),
            list_words: Cell::default(),
            holdings: UnsafeCell::new(Holdings::new()),
            byte: predefined::of(Primitive::Byte),
            thread: 0,
            tally: Tally::new(),
            slots: Slots(UnsafeCell::new([[0; SLOT_BYTES]; 2])),
        }
    }

    /// What the call holds.
    #[inline(always)]
    pub(crate) fn held(&self) -> &Holdings {
        // SAFETY: only `hand_over` and `let_go` change the holdings.
        unsafe { &*self.holdings.get() }
    }

    /// The object behind a handle, which lives until the call or its request ends.
    #[inline(always)]
    pub(crate) fn find<T: Object>(&self, handle: Handle) -> Result<&T> {
        self.held().find(handle)
    }

    /// The same for a datatype that is to be used in communication.
    #[inline(always)]
    pub(crate) fn committed(&self, handle: Handle) -> Result<&Datatype> {
        let datatype: &Datatype = self.find(handle)?;
        datatype.ensure_committed().map(|()| datatype)
    }

    /// Takes what the call holds.
    ///
    /// # Safety
    ///
    /// References into it are valid only while the result lives.
    #[inline(always)]
    pub(crate) unsafe fn hand_over(&self) -> Box<Holdings> {
        // SAFETY: as the caller promises.
        mem::replace(unsafe { &mut *self.holdings.get() }, Holdings::new())
    }

    /// # Safety
    ///
    /// No reference into what the call holds may be used again.
    #[inline(always)]
    pub(crate) unsafe fn let_go(&self) {
        // SAFETY: as the caller promises.
        unsafe { &mut *self.holdings.get() }.clear();
    }

    /// Replaces the list, in which array arguments cross, with a longer one that starts alike.
    ///
    /// # Safety
    ///
    /// No call may be using the frame, and the caller must forget the old list.
    pub unsafe fn grow_list(&self, words: usize) -> Result<*mut u8> {
        let mut list = Vec::new();
        list.try_reserve_exact(words)?;
        let _unread = lock(&LISTS);
        // SAFETY: these are the parts of a boxed slice, which nobody else uses.
        let old = unsafe { Box::from_raw(self.words()) };
        list.extend(old);
        list.resize(words.max(list.len()), 0);
        self.list_words.set(list.len());
        self.list.set(Box::into_raw(list.into_boxed_slice()).cast());
        Ok(self.list.get().cast())
    }

    #[inline(always)]
    pub(crate) fn words(&self) -> *mut [i64] {
        std::ptr::slice_from_raw_parts_mut(self.list.get(), self.list_words.get())
    }

    /// An array of counts or of handles, unless it is null.
    #[inline]
    pub(crate) fn array<T: ListElement>(&self, range: ListRange) -> Option<&[T]> {
        let (start, length) = (range.start as usize, usize::try_from(range.length).ok()?);
        assert!(start + length <= self.list_words.get(), "an array lies outside the frame's list");
        // SAFETY: the range lies in the list, which the caller leaves alone during the call.
        Some(unsafe { slice::from_raw_parts(self.list.get().add(start).cast(), length) })
    }

    #[inline(always)]
    pub(crate) fn routine(&self) -> Routine {
        Routine::from_ordinal(self.order.operation)
    }

    #[inline(always)]
    pub(crate) fn form(&self) -> Form {
        Form::from_ordinal(self.order.form)
    }

    /// The slot of the sending or the receiving side. That of the second follows the first.
    #[inline(always)]
    pub(crate) fn slot(&self, role: Role) -> *mut u8 {
        self.slots.0.get().cast::<u8>().wrapping_add(usize::from(role != Role::Send) * SLOT_BYTES)
    }

    #[inline(always)]
    pub(crate) fn raise(&self, flag: i64) {
        self.result.set(self.result.get() | flag);
    }

    /// Notes that a new request holds so many bytes.
    #[inline(always)]
    pub(crate) fn weigh(&self, bytes: isize) {
        const HEAVY_BYTES: isize = 16 << 20;
        self.weight.set(self.weight.get() + bytes);
        if self.weight.get() >= HEAVY_BYTES {
            self.weight.set(0);
            self.raise(flag::HEAVY);
        }
    }

    /// Sets the number in the result, once.
    #[inline(always)]
    pub(crate) fn report(&self, number: isize) {
        self.raise((number as i64) << flag::BITS);
    }
}

/// An integer of one word.
pub(crate) trait ListElement {}
impl ListElement for isize {}
impl ListElement for i64 {}

// Words that hold several fields are laid out for such a processor.
const _: () = assert!(cfg!(target_endian = "little") && size_of::<isize>() == size_of::<i64>());
