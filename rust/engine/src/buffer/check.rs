//! The one check of a buffer's type and bounds.

use super::{Access, Argument, Blocks, Buffer, Layout, Memory, Span, Storage};
use crate::{
    Error, Result,
    datatype::{Base, Datatype, FARTHEST, Primitive},
    dialect::Dialect,
    error::Class,
    frame::{Shape, Side, StorageKind},
    handle::Kind,
};

/// The first entries of an array, one for each block.
#[inline(always)]
pub(crate) fn per_block<'a, T>(
    what: &str,
    name: &str,
    entries: Option<&'a [T]>,
    blocks: i32,
) -> Result<&'a [T]> {
    let Some(entries) = entries else {
        fail!(Arg, "the {what} of {name} are null, or in an array of the wrong type")
    };
    match entries.get(..blocks.unsigned_abs() as usize) {
        Some(entries) => Ok(entries),
        None => fail!(Arg, "{name} has {} {what}, but {blocks} ranks need one each", entries.len()),
    }
}

impl Span {
    const NONE: Self = Self { start: 0, end: 0 };

    /// The bytes that a positive count of items touch, if the first starts at byte `at`.
    #[inline(always)]
    fn of(datatype: &Datatype, at: isize, count: isize) -> Self {
        let (data, last) =
            (datatype.data(), (datatype.within_reach(count) - 1) * datatype.extent());
        Self { start: at + data.start + last.min(0), end: at + data.end + last.max(0) }
    }

    #[inline(always)]
    fn holds(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }
}

impl Side {
    #[inline(always)]
    fn storage(&self) -> Storage {
        Storage::new(self.shape, self.start())
    }
}

impl<'f, M: Memory> Argument<'f, M> {
    /// The datatype that was given.
    #[inline(always)]
    pub fn datatype(self) -> Result<&'f Datatype> {
        self.frame.committed(self.side.datatype)
    }

    /// The count that was given.
    #[inline(always)]
    pub fn count(self) -> Result<isize> {
        let (name, count) = (self.name, self.side.count);
        ensure!(count >= 0, Count, "the count of {name} is negative: {count}");
        Ok(count)
    }

    /// Stands for a side that this rank's part in the call does not use.
    #[inline(always)]
    pub fn unused(self) -> Buffer<'f, M> {
        self.empty(Storage::new(Shape(0), 0), self.frame.byte, 0, Access::Read)
    }

    #[inline(always)]
    fn empty(
        self,
        storage: Storage,
        datatype: &'f Datatype,
        origin: isize,
        access: Access,
    ) -> Buffer<'f, M> {
        let Self { frame, role, side, memory, .. } = self;
        let layout = Layout {
            datatype,
            count: 0,
            blocks: None,
            origin,
            bytes: 0,
            span: Span::NONE,
            is_contiguous: true,
        };
        Buffer {
            frame,
            role,
            side,
            memory,
            storage,
            layout,
            access,
            must_stage: false,
            spare: 0,
            is_run: false,
            is_brief: false,
            is_fenced: false,
        }
    }

    /// Checks the buffer as given.
    #[inline(always)]
    pub fn check(self, access: Access) -> Result<Buffer<'f, M>> {
        self.check_as(self.datatype()?, self.count()?, None, access)
    }

    /// Checks the storage for `count` items of a datatype, or for that many for each of `ranks`.
    #[inline(always)]
    pub fn check_as(
        self,
        datatype: &'f Datatype,
        count: isize,
        ranks: Option<i32>,
        access: Access,
    ) -> Result<Buffer<'f, M>> {
        let buffer =
            self.lay_out(datatype, count.saturating_mul(ranks.unwrap_or(1) as isize), access)?;
        if self.holds(buffer.storage, buffer.layout.span)? {
            Ok(buffer)
        } else {
            Err(overrun(self.name, self.side, count, ranks, buffer.layout.span))
        }
    }

    /// Checks the buffer of a point-to-point receive. In an array the count may exceed the room:
    /// only a message that does not fit is an error.
    #[inline(always)]
    pub fn check_receive(self) -> Result<Buffer<'f, M>> {
        let mut buffer = self.lay_out(self.datatype()?, self.count()?, Access::Write)?;
        if !self.holds(buffer.storage, buffer.layout.span)? {
            let Layout { datatype, origin, span, .. } = buffer.layout;
            // Part of one more item may fit. It is staged, and checked when it has arrived.
            let has_parts = !datatype.is_single_element();
            let count =
                fitting(self.name, self.side, datatype, origin, span)? + isize::from(has_parts);
            buffer.fill(count);
            buffer.must_stage |= has_parts;
            buffer.layout.is_contiguous &= !has_parts;
        }
        Ok(buffer)
    }

    /// Checks a buffer with a count and a displacement for each rank.
    #[inline(always)]
    pub fn check_blocks(self, mut blocks: Blocks<'f>, access: Access) -> Result<Buffer<'f, M>> {
        let has_own_types = !blocks.datatypes.is_empty();
        let common = if has_own_types { self.frame.byte } else { self.datatype()? };
        let (name, side, storage, origin) =
            (self.name, self.side, self.side.storage(), self.origin()?);
        let (mut bytes, mut whole) = (0, Span { start: FARTHEST, end: -FARTHEST });
        let (mut is_dense, mut is_misread, mut has_empty_items) = (true, false, false);
        for rank in 0..blocks.counts.len() {
            let (at, count, datatype) = blocks.get(rank, common);
            ensure!(count >= 0, Count, "count {rank} of {name} is negative: {count}");
            has_empty_items |= datatype.size() == 0;
            if count == 0 || datatype.size() == 0 {
                continue;
            }
            if has_own_types || bytes == 0 {
                self.check_type(datatype, access)?;
                is_misread |= datatype.is_misread();
                is_dense &= datatype.is_contiguous();
            }
            let span = Span::of(datatype, origin + at, count);
            ensure!(
                self.holds(storage, span)?,
                Buffer,
                "{}, for block {rank}",
                overrun(name, side, count, None, span)
            );
            bytes = FARTHEST.min(bytes + datatype.within_reach(count) * datatype.size());
            whole = Span { start: whole.start.min(span.start), end: whole.end.max(span.end) };
        }
        if has_empty_items {
            // They count as none, or libraries would look at the buffer's address.
            let count = |rank| {
                Ok(if blocks.get(rank, common).2.size() == 0 { 0 } else { blocks.counts[rank] })
            };
            blocks.counts = self.frame.held().array(blocks.counts.len(), count)?;
        }
        let mut buffer = self.empty(storage, common, origin, access);
        buffer.layout.blocks = Some(self.frame.held().store(blocks)?);
        if bytes > 0 {
            (buffer.layout.bytes, buffer.layout.span, buffer.must_stage) =
                (bytes, whole, is_misread);
            buffer.layout.is_contiguous =
                is_dense && !is_misread && whole.end - whole.start == bytes;
            buffer.find_address()?;
        }
        Ok(buffer)
    }

    /// Checks all but the bounds. Where there are no data, any storage will do.
    #[inline(always)]
    fn lay_out(
        self,
        datatype: &'f Datatype,
        count: isize,
        access: Access,
    ) -> Result<Buffer<'f, M>> {
        let mut buffer = self.empty(self.side.storage(), datatype, self.origin()?, access);
        buffer.fill(count);
        if buffer.bytes() > 0 {
            self.check_type(datatype, access)?;
            buffer.find_address()?;
        }
        Ok(buffer)
    }

    /// Whether the span of some data lies in the storage.
    #[inline(always)]
    fn holds(self, storage: Storage, span: Span) -> Result<bool> {
        Ok(storage.span.holds(span)
            || span == Span::NONE
            || span.end <= storage.span.end
                && reaches_back_to(self.memory, storage.shape, span.start)?)
    }

    #[inline(always)]
    fn origin(self) -> Result<isize> {
        let (name, side, offset) = (self.name, self.side, self.side.offset);
        ensure!(offset >= 0, Buffer, "the offset of {name} is negative: {offset}");
        Ok((side.start() + offset.min(FARTHEST >> 3)) << side.shape.shift())
    }

    #[inline(always)]
    fn check_type(self, datatype: &Datatype, access: Access) -> Result<()> {
        let (shape, base) = (self.side.shape, datatype.base());
        if shape.is_writable() && base == Base::Of(shape.element())
            || shape.is_byte_buffer() && base != Base::Object
        {
            return Ok(());
        }
        check_unusual(self.name, shape, base, access)
    }
}

/// Whether a byte before a slice still lies in the array or buffer that the slice was taken from.
#[cold]
fn reaches_back_to<M: Memory>(memory: &M, shape: Shape, byte: isize) -> Result<bool> {
    if shape.is_segment() {
        return Ok(false);
    }
    // SAFETY: it is direct.
    let before = if shape.is_direct() { unsafe { memory.bytes_before() }? } else { 0 };
    // Swapping moves a byte within its element, so all of that must be there.
    Ok(-(byte >> shape.shift() << shape.shift()) <= before)
}

/// The whole items of a receive that fit into its array.
#[cold]
fn fitting(
    name: &str,
    side: &Side,
    datatype: &Datatype,
    origin: isize,
    span: Span,
) -> Result<isize> {
    let Storage { shape, span: Span { end, .. }, .. } = side.storage();
    if shape.kind() != StorageKind::Array
        || span.start < 0
        || origin > end
        || datatype.extent() <= 0
    {
        return Err(overrun(name, side, side.count, None, span));
    }
    Ok(((end - origin - datatype.data().end).div_euclid(datatype.extent()) + 1).max(0))
}

/// Says how the span of a count of items, perhaps for each of so many ranks, leaves the storage.
#[cold]
fn overrun(name: &str, side: &Side, count: isize, ranks: Option<i32>, span: Span) -> Error {
    let (offset, Storage { shape, span: room, .. }) = (side.offset, side.storage());
    let (element, size) = (shape.unit().name(), shape.unit().size());
    let items =
        ranks.map_or_else(|| format!("{count} items"), |ranks| format!("{ranks} ranks x {count}"));
    let message = if span.start < room.start {
        let index = (span.start - room.start).div_euclid(size);
        format!("{items} reach back to index {index} of {name}")
    } else {
        let need = (span.end - room.start + size - 1) / size - offset;
        let room = (shape.length() - offset).max(0);
        format!(
            "{name} has room for {room} {element}s after offset {offset}, but {items} need {need}"
        )
    };
    Error::new(Class::Buffer, format_args!("{message}"))
}

impl<M: Memory> Buffer<'_, M> {
    /// Makes the layout that of so many items.
    #[inline(always)]
    fn fill(&mut self, count: isize) {
        let Layout { datatype, origin, .. } = self.layout;
        let bytes = datatype.within_reach(count) * datatype.size();
        let start = origin + datatype.data().start;
        let (mut span, mut is_contiguous) = (Span { start, end: start + bytes }, true);
        if !datatype.is_plain() {
            self.must_stage = datatype.is_misread();
            is_contiguous = datatype.is_contiguous() && !self.must_stage;
            span = Span::of(datatype, origin, count.max(1));
        }
        let span = if bytes > 0 { span } else { Span::NONE };
        self.layout = Layout { count, bytes, span, is_contiguous, ..self.layout };
    }

    #[inline(always)]
    fn find_address(&mut self) -> Result<()> {
        // An empty direct buffer may have no address, and is refused for its size.
        if self.storage.shape.is_direct() && self.layout.span.end <= self.storage.span.end {
            self.storage.address = match self.storage.shape.is_segment() {
                true => self.side.address as *mut u8,
                // SAFETY: it is direct.
                false => unsafe { self.memory.address() }?,
            };
            if self.storage.shape.is_swapped() {
                // A file holds raw memory.
                match Kind::File.includes(self.frame.owner) {
                    true => self.storage.shape = self.storage.shape.unswapped(),
                    false => self.must_stage = true,
                }
            }
        }
        Ok(())
    }
}

#[inline(never)]
fn check_unusual(name: &str, shape: Shape, base: Base, access: Access) -> Result<()> {
    use StorageKind::{
        Array, Direct, Foreign, Heap, Hidden, InPlace, Nested, Null, ReadOnly, ReadOnlyHeap,
        References,
    };
    let (kind, element) = (shape.kind(), shape.unit());
    match kind {
        Array | Heap | Direct => {}
        ReadOnly | ReadOnlyHeap => {
            ensure!(matches!(access, Access::Read | Access::Discard), Buffer, "{name} is read-only")
        }
        Null | InPlace => fail!(Buffer, "{name} is null"),
        Nested => fail!(
            Buffer,
            "{name} is an array of arrays, but the datatype needs a flat {}[]: flatten it, or send \
             its rows as objects",
            base.name()
        ),
        References => fail!(
            Buffer,
            "{name} is an array of objects, but the datatype needs a {}[]: boxed values must be \
             unboxed, or sent as objects",
            base.name()
        ),
        Hidden => fail!(
            Buffer,
            "{name} is a heap buffer that hides its array (it is read-only, or a typed view of \
             bytes): use an array or a direct buffer"
        ),
        Foreign => {
            fail!(Buffer, "{name} is neither an array nor a java.nio buffer nor a MemorySegment")
        }
    }
    let is_bytes = element == Primitive::Byte;
    let (fits, remedy) = match Dialect::current() {
        _ if base == Base::Of(element) => return Ok(()),
        _ if base == Base::Object => (is_bytes && matches!(kind, Direct | ReadOnly), ""),
        Dialect::MpiJava => (is_bytes && kind != Array, ""),
        Dialect::OpenMpi { check_types } => (
            !check_types || is_bytes || base == Base::Of(Primitive::Byte),
            " (-Dmpi4j.checkTypes=false lifts this check)",
        ),
    };
    ensure!(
        fits,
        Type,
        "{name} holds {}s, but the datatype is of {}s{remedy}",
        element.name(),
        base.name()
    );
    Ok(())
}
