//! Buffers: the caller's memory, checked for type and bounds once, and then shown to MPI.

mod copy;
mod exposure;
mod flat;
mod pack;
mod run;
pub mod scratch;
mod staging;

use std::{borrow::Cow, ops::Range};

pub use exposure::large_transfers;
pub(crate) use exposure::{Loan, Wire, lend};
pub use pack::{load, object_slots, pack, store, unpack};
pub use run::Run;
pub(crate) use staging::{Nearby, Staging};

use crate::{
    Error, Result,
    datatype::{Base, Datatype, Primitive, predefined},
    dialect::Dialect,
    error::Class,
    handle::{Handle, Object, Ref},
    quirks,
};

/// What the caller passed as a buffer. The order is that of `mpi4j.Storage`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// An array of primitives.
    Array,
    /// A view of part of such an array.
    Heap,
    /// Memory at a fixed address.
    Direct,
    /// Such memory that must not be written.
    ReadOnly,
    /// Nothing.
    Null,
    /// The marker for a collective that works in its other buffer.
    InPlace,
    /// An array of arrays.
    Nested,
    /// An array of other references.
    References,
    /// A view whose array cannot be reached.
    Hidden,
    /// Anything else.
    Foreign,
}

/// The facts of a buffer argument's storage.
#[derive(Clone, Copy, Debug)]
pub struct Storage {
    /// What it is.
    pub form: Form,
    /// Its elements.
    pub element: Primitive,
    /// The index in the underlying array of its first element.
    pub start: isize,
    /// The number of its elements.
    pub length: isize,
    /// Whether the caller knows that pinning it in this call is safe, and worth it.
    pub pinnable: bool,
}

impl Storage {
    #[inline]
    fn is_direct(&self) -> bool {
        matches!(self.form, Form::Direct | Form::ReadOnly)
    }

    /// Its bytes in the underlying memory.
    #[inline]
    fn bytes(&self) -> Range<isize> {
        self.start * self.element.size()..(self.start + self.length) * self.element.size()
    }
}

/// Storage that the caller lends for one call. Positions are bytes in the underlying memory.
///
/// # Safety
///
/// [`Self::storage`] must be true, and the addresses returned must be valid for all of it.
pub unsafe trait Memory {
    /// Holds an array in place until dropped.
    type Pin;

    /// What this is.
    fn storage(&self) -> Storage;

    /// Whether the two are the same array, or views of it.
    fn is_same_array(&self, other: &Self) -> bool;

    /// The address of direct memory.
    fn address(&self) -> Result<*mut u8>;

    /// Whether an array may stay pinned while the thread waits for another rank.
    fn may_wait_pinned(&self) -> Result<bool>;

    /// The address of an array, which does not move while the pin lives. Meanwhile the thread may
    /// pin another array, but must call no other method of any `Memory`.
    fn pin(&self, writes: bool) -> Result<(*mut u8, Self::Pin)>;

    /// Runs `work` with the address of an array, under a pin.
    #[inline]
    fn pinned<T>(&self, writes: bool, work: impl FnOnce(*mut u8) -> Result<T>) -> Result<T> {
        let (address, _pin) = self.pin(writes)?;
        work(address)
    }

    /// Copies between an array and `native`, into the array if `writes`.
    ///
    /// # Safety
    ///
    /// The range must lie in the array, and `native` must be valid for its length.
    unsafe fn copy(&self, bytes: Range<isize>, native: *mut u8, writes: bool) -> Result<()>;
}

/// A buffer as the caller gave it, not yet checked.
pub struct Argument<'m, M> {
    /// The argument's name, for messages.
    pub name: &'static str,
    /// Its storage.
    pub memory: &'m M,
    /// The element at which the first item starts.
    pub offset: i32,
    /// The number of items.
    pub count: i32,
    /// Their datatype.
    pub datatype: Handle,
}

/// What a call does with a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Reads it.
    Read,
    /// Writes a known number of bytes.
    Write,
    /// Reads and writes it, or writes an unknown part.
    Update,
    /// Needs room of this size, but must leave the buffer as it is.
    Discard,
}

/// `count` items of a datatype, from byte `at` of the underlying memory.
#[derive(Clone)]
pub(crate) struct Part {
    pub at: isize,
    pub count: isize,
    pub datatype: Ref<Datatype>,
}

impl Part {
    #[inline]
    pub fn bytes(&self) -> isize {
        self.count * self.datatype.size()
    }
}

/// Where in its storage the data of a buffer lie.
#[derive(Clone)]
pub(crate) struct Placement {
    storage: Storage,
    /// All of an ordinary buffer. In one with `blocks`, the origin, with a count of zero.
    whole: Part,
    /// The block of each rank, in a collective with counts and displacements.
    blocks: Vec<Part>,
    /// The bytes of data.
    bytes: isize,
    /// The bytes from the first of the data to behind the last.
    span: Range<isize>,
}

/// A buffer whose type and bounds have been checked.
pub struct Buffer<'m, M> {
    memory: &'m M,
    placement: Placement,
    access: Access,
    /// Whether MPI must see a packed copy, and not the storage itself.
    staged: bool,
}

impl<'m, M: Memory> Argument<'m, M> {
    #[inline]
    pub(crate) fn is_in_place(&self) -> bool {
        self.memory.storage().form == Form::InPlace
    }

    #[inline]
    pub(crate) fn datatype(&self) -> Result<Ref<Datatype>> {
        let datatype = Datatype::find(self.datatype)?;
        datatype.ensure_committed()?;
        Ok(datatype)
    }

    #[inline]
    pub(crate) fn items(&self) -> Result<isize> {
        ensure!(self.count >= 0, Count, "the count of {} is negative: {}", self.name, self.count);
        Ok(self.count as isize)
    }

    /// Stands for a buffer that this rank's part in a collective does not use.
    #[inline]
    pub(crate) fn unused(&self) -> Buffer<'m, M> {
        let datatype = Cow::Borrowed(predefined::of(Primitive::Byte));
        self.empty(datatype, Access::Read)
    }

    #[inline]
    fn empty(&self, datatype: Ref<Datatype>, access: Access) -> Buffer<'m, M> {
        let storage = self.memory.storage();
        let at = (storage.start + self.offset as isize) * storage.element.size();
        let whole = Part { at, count: 0, datatype };
        let placement = Placement { storage, whole, blocks: Vec::new(), bytes: 0, span: at..at };
        Buffer { memory: self.memory, placement, access, staged: false }
    }

    /// Checks the buffer as given.
    #[inline]
    pub fn check(&self, access: Access) -> Result<Buffer<'m, M>> {
        self.check_as(self.datatype()?, self.items()?, access)
    }

    /// Checks a buffer that holds its count of items for each of `ranks`.
    #[inline]
    pub(crate) fn check_for(&self, ranks: i32, access: Access) -> Result<Buffer<'m, M>> {
        let buffer = self.describe(self.datatype()?, self.items()? * ranks as isize, access)?;
        if buffer.fits() { Ok(buffer) } else { Err(self.overrun(&buffer, Some(ranks))) }
    }

    /// Checks the storage for `count` items of a datatype.
    #[inline]
    pub(crate) fn check_as(
        &self,
        datatype: Ref<Datatype>,
        count: isize,
        access: Access,
    ) -> Result<Buffer<'m, M>> {
        let buffer = self.describe(datatype, count, access)?;
        if buffer.fits() { Ok(buffer) } else { Err(self.overrun(&buffer, None)) }
    }

    /// Checks the buffer of a point-to-point receive. In an array the count may exceed the room:
    /// only a message that does not fit is an error.
    #[inline]
    pub fn check_receive(&self) -> Result<Buffer<'m, M>> {
        let buffer = self.describe(self.datatype()?, self.items()?, Access::Write)?;
        if buffer.fits() { Ok(buffer) } else { self.shorten(&buffer) }
    }

    #[cold]
    fn shorten(&self, buffer: &Buffer<'m, M>) -> Result<Buffer<'m, M>> {
        let Placement { storage, whole, span, .. } = &buffer.placement;
        let (datatype, end) = (&whole.datatype, storage.bytes().end);
        if storage.form != Form::Array || span.start < 0 || whole.at > end || datatype.extent() <= 0
        {
            return Err(self.overrun(buffer, None));
        }
        let fitting =
            ((end - whole.at - datatype.data().end).div_euclid(datatype.extent()) + 1).max(0);
        // Part of one more item may fit. It is staged, and checked when it has arrived.
        let staged = !datatype.is_single_element();
        let shorter =
            self.describe(datatype.clone(), fitting + isize::from(staged), Access::Write)?;
        Ok(Buffer { staged, ..shorter })
    }

    /// Checks a buffer with a block for each rank: its displacement in bytes, count and datatype.
    pub(crate) fn check_blocks(
        &self,
        blocks: impl Iterator<Item = Result<(i128, i32, Ref<Datatype>)>>,
        access: Access,
    ) -> Result<Buffer<'m, M>> {
        let mut all = self.empty(Cow::Borrowed(predefined::of(Primitive::Byte)), access);
        let origin = all.placement.whole.at;
        for (rank, block) in blocks.enumerate() {
            let (displacement, count, datatype) = block?;
            ensure!(count >= 0, Count, "count {rank} of {} is negative: {count}", self.name);
            let mut one = self.describe(datatype, count as isize, access)?;
            let shift = clamp(displacement);
            let Placement { whole, span, .. } = &mut one.placement;
            (whole.at, *span) = (origin + shift, span.start + shift..span.end + shift);
            if !one.fits() {
                let error = self.overrun(&one, None);
                return Err(Error::new(error.class(), format_args!("{error}, for block {rank}")));
            }
            all.staged |= one.staged;
            let (sum, Placement { whole, span, bytes, .. }) = (&mut all.placement, one.placement);
            if bytes > 0 {
                let wide = sum.span.start.min(span.start)..sum.span.end.max(span.end);
                sum.span = if sum.bytes == 0 { span } else { wide };
                sum.bytes = clamp(sum.bytes as i128 + bytes as i128);
            }
            sum.blocks.push(whole);
        }
        Ok(all)
    }

    /// Checks all but the bounds. Where there are no data, any storage will do.
    #[inline]
    fn describe(
        &self,
        datatype: Ref<Datatype>,
        count: isize,
        access: Access,
    ) -> Result<Buffer<'m, M>> {
        ensure!(
            self.offset >= 0,
            Buffer,
            "the offset of {} is negative: {}",
            self.name,
            self.offset
        );
        let mut buffer = self.empty(datatype, access);
        let Placement { storage, whole, bytes, span, .. } = &mut buffer.placement;
        whole.count = count;
        *bytes = clamp(count as i128 * whole.datatype.size() as i128);
        if *bytes > 0 {
            let usual = matches!(storage.form, Form::Array | Form::Heap | Form::Direct);
            if !usual || whole.datatype.base() != Base::Of(storage.element) {
                self.check_unusual(storage, whole.datatype.base(), access)?;
            }
            buffer.staged = quirks::misreads(&whole.datatype);
            let reach = whole.datatype.span(count);
            *span = whole.at + clamp(reach.start)..whole.at + clamp(reach.end);
        }
        Ok(buffer)
    }

    fn check_unusual(&self, storage: &Storage, base: Base, access: Access) -> Result<()> {
        let (name, wanted, element) = (self.name, base.name(), storage.element.name());
        match storage.form {
            Form::Array | Form::Heap | Form::Direct => {}
            Form::ReadOnly => ensure!(
                matches!(access, Access::Read | Access::Discard),
                Buffer,
                "{name} is read-only"
            ),
            Form::Null | Form::InPlace => fail!(Buffer, "{name} is null"),
            Form::Nested => fail!(
                Buffer,
                "{name} is an array of arrays, but the datatype needs a flat {wanted}[]: flatten \
                 it, or send its rows as objects"
            ),
            Form::References => fail!(
                Buffer,
                "{name} is an array of objects, but the datatype needs a {wanted}[]: boxed values \
                 must be unboxed, or sent as objects"
            ),
            Form::Hidden => fail!(
                Buffer,
                "{name} is a heap buffer that hides its array (it is read-only, or a typed view of \
                 bytes): use an array or a direct buffer"
            ),
            Form::Foreign => fail!(Buffer, "{name} is neither an array nor a java.nio buffer"),
        }
        let is_bytes = storage.element == Primitive::Byte;
        let (fits, remedy) = match Dialect::current() {
            _ if base == Base::Of(storage.element) => return Ok(()),
            _ if base == Base::Object => (is_bytes && storage.is_direct(), ""),
            Dialect::MpiJava => (is_bytes && storage.form != Form::Array, ""),
            Dialect::OpenMpi { check_types } => (
                !check_types || is_bytes || base == Base::Of(Primitive::Byte),
                " (-Dmpi4j.checkTypes=false lifts this check)",
            ),
        };
        ensure!(fits, Type, "{name} holds {element}s, but the datatype is of {wanted}s{remedy}");
        Ok(())
    }

    #[cold]
    fn overrun(&self, buffer: &Buffer<'m, M>, ranks: Option<i32>) -> Error {
        let Placement { storage, whole, span, .. } = &buffer.placement;
        let (name, offset, element) = (self.name, self.offset, storage.element.name());
        let size = storage.element.size();
        let items = match ranks {
            Some(ranks) => format!("{ranks} ranks x {}", self.count),
            None => format!("{} items", whole.count),
        };
        let message = if span.start < storage.bytes().start {
            let index = span.start.div_euclid(size) - storage.start;
            format!("{items} reach back to index {index} of {name}")
        } else {
            let room = (storage.length - offset as isize).max(0);
            let need = (span.end + size - 1) / size - storage.start - offset as isize;
            format!(
                "{name} has room for {room} {element}s after offset {offset}, but {items} need {need}"
            )
        };
        Error::new(Class::Buffer, format_args!("{message}"))
    }
}

/// Brings a byte count into a range that no storage reaches and in which sums cannot overflow.
#[inline]
#[allow(clippy::cast_possible_truncation)] // Clamped first.
fn clamp(bytes: i128) -> isize {
    bytes.clamp(-(1 << 60), 1 << 60) as isize
}

impl<M: Memory> Buffer<'_, M> {
    #[inline]
    fn fits(&self) -> bool {
        let Placement { storage, span, bytes, .. } = &self.placement;
        *bytes == 0 || (span.start >= storage.bytes().start && span.end <= storage.bytes().end)
    }

    /// The bytes of data.
    #[inline]
    pub fn bytes(&self) -> isize {
        self.placement.bytes
    }

    /// The number of items, for a buffer whose count came from one argument.
    #[inline]
    pub(crate) fn count(&self) -> Result<i32> {
        Ok(if self.bytes() == 0 { 0 } else { i32::try_from(self.placement.whole.count)? })
    }

    #[inline]
    pub(crate) fn datatype(&self) -> &Ref<Datatype> {
        &self.placement.whole.datatype
    }

    pub(crate) fn blocks(&self) -> &[Part] {
        &self.placement.blocks
    }

    /// Makes MPI see a copy, so that the storage is free at once.
    #[inline]
    pub(crate) fn stage(&mut self) {
        self.staged = true;
    }

    /// Makes MPI see the data as one run from the buffer's address.
    #[inline]
    pub(crate) fn stage_unless_packed(&mut self) {
        self.staged |= !self.datatype().is_contiguous() || self.datatype().data().start != 0;
    }

    /// MPI forbids a call's buffers to overlap. If this one overlaps `receive`, MPI sees a copy.
    #[inline]
    pub(crate) fn separate_from(&mut self, receive: &Self) -> Result<()> {
        let (ours, theirs) = (&self.placement, &receive.placement);
        if ours.bytes == 0 || theirs.bytes == 0 {
            return Ok(());
        }
        let distance = match (ours.storage.is_direct(), theirs.storage.is_direct()) {
            (true, true) => {
                let address = |buffer: &Self| {
                    Ok::<_, Error>(isize::try_from(buffer.memory.address()?.addr())?)
                };
                address(receive)? - address(self)?
            }
            (false, false) if self.is_large() && self.memory.is_same_array(receive.memory) => 0,
            _ => return Ok(()),
        };
        self.staged |= ours.span.start < theirs.span.end + distance
            && theirs.span.start + distance < ours.span.end;
        Ok(())
    }
}
