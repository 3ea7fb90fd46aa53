//! The one check of a buffer's type and bounds.

use std::ops::Range;

use super::{Access, BlockArguments, Blocks, Buffer, Layout, Memory, Storage};
use crate::{
    Error, Result,
    datatype::{Base, Datatype, Primitive},
    dialect::Dialect,
    error::Class,
    frame::StorageKind,
    handle::{Handle, Object, Ref},
};

/// No storage reaches this far, and sums of a few such numbers cannot overflow.
const FARTHEST: isize = 1 << 60;

#[inline(always)]
fn times(count: isize, bytes: isize) -> isize {
    count.saturating_mul(bytes).clamp(-FARTHEST, FARTHEST)
}

/// The datatype behind a handle, if it may be used in communication.
#[inline(always)]
pub(super) fn committed(handle: Handle) -> Result<Ref<Datatype>> {
    let datatype = Datatype::find(handle)?;
    datatype.ensure_committed()?;
    Ok(datatype)
}

/// The bytes that a positive count of items touch, if the first starts at byte `at`.
#[inline(always)]
fn span(datatype: &Datatype, at: isize, count: isize) -> Range<isize> {
    let (data, last) = (datatype.data(), times(count - 1, datatype.extent()));
    at + data.start + last.min(0)..at + data.end + last.max(0)
}

impl Storage {
    #[inline(always)]
    fn holds(&self, span: &Range<isize>) -> bool {
        self.start <= span.start && span.end <= self.end
    }
}

impl<M: Memory> Buffer<'_, M> {
    /// The datatype that was given.
    #[inline(always)]
    pub fn given_datatype(&self) -> Result<Ref<Datatype>> {
        committed(self.side().datatype)
    }

    /// The count that was given.
    #[inline(always)]
    pub fn given_count(&self) -> Result<isize> {
        let (name, count) = (self.name, self.side().count);
        ensure!(count >= 0, Count, "the count of {name} is negative: {count}");
        Ok(count)
    }

    /// Checks the buffer as given.
    #[inline(always)]
    pub fn check(&mut self, access: Access) -> Result<()> {
        self.check_as(self.given_datatype()?, self.given_count()?, access)
    }

    /// Checks the storage for `count` items of a datatype.
    #[inline(always)]
    pub fn check_as(
        &mut self,
        datatype: Ref<Datatype>,
        count: isize,
        access: Access,
    ) -> Result<()> {
        if self.lay_out(datatype, count, access)? { Ok(()) } else { Err(self.refuse(None)) }
    }

    /// Checks a buffer that holds its count of items for each of `ranks`.
    #[inline(always)]
    pub fn check_for_each(&mut self, ranks: i32, access: Access) -> Result<()> {
        let (datatype, count) =
            (self.given_datatype()?, times(self.given_count()?, ranks as isize));
        if self.lay_out(datatype, count, access)? { Ok(()) } else { Err(self.refuse(Some(ranks))) }
    }

    /// Checks the buffer of a point-to-point receive. In an array the count may exceed the room:
    /// only a message that does not fit is an error.
    #[inline(always)]
    pub fn check_receive(&mut self) -> Result<()> {
        let fits = self.lay_out(self.given_datatype()?, self.given_count()?, Access::Write)?;
        if fits { Ok(()) } else { self.shorten() }
    }

    #[cold]
    fn shorten(&mut self) -> Result<()> {
        let (datatype, origin) = (self.layout.datatype.clone(), self.layout.origin);
        let Storage { kind, end, .. } = self.storage;
        if kind != StorageKind::Array
            || self.layout.span.start < 0
            || origin > end
            || datatype.extent() <= 0
        {
            return Err(self.refuse(None));
        }
        let fitting =
            ((end - origin - datatype.data().end).div_euclid(datatype.extent()) + 1).max(0);
        // Part of one more item may fit. It is staged, and checked when it has arrived.
        let has_parts = !datatype.is_single_element();
        self.lay_out(datatype, fitting + isize::from(has_parts), Access::Write)?;
        self.must_stage |= has_parts;
        self.layout.is_contiguous &= !has_parts;
        Ok(())
    }

    /// Checks a buffer with a count and a displacement for each rank.
    #[inline(always)]
    pub fn check_blocks(&mut self, given: &BlockArguments<'_>, access: Access) -> Result<()> {
        let blocks = Blocks::new(given, committed)?;
        if given.datatypes.is_none() {
            self.layout.datatype = self.given_datatype()?;
        }
        self.place_origin(access)?;
        let (mut bytes, mut whole, mut is_dense) = (0, FARTHEST..-FARTHEST, true);
        let (name, origin) = (self.name, self.layout.origin);
        for (rank, (at, count, datatype)) in blocks.each(&self.layout.datatype).enumerate() {
            ensure!(count >= 0, Count, "count {rank} of {name} is negative: {count}");
            if count == 0 || datatype.size() == 0 {
                continue;
            }
            self.check_type(datatype)?;
            let span = span(datatype, origin + at.clamp(-FARTHEST, FARTHEST), count);
            if !self.storage.holds(&span) {
                let error = self.overrun(&format!("{count} items"), &span);
                fail!(Buffer, "{error}, for block {rank}");
            }
            self.must_stage |= datatype.is_misread();
            is_dense &= datatype.is_contiguous();
            bytes = FARTHEST.min(bytes + times(count, datatype.size()));
            whole = whole.start.min(span.start)..whole.end.max(span.end);
        }
        if bytes > 0 {
            self.layout.is_contiguous =
                is_dense && !self.must_stage && whole.end - whole.start == bytes;
            (self.layout.bytes, self.layout.span) = (bytes, whole);
            self.find_address()?;
        }
        self.layout.blocks = Some(blocks);
        Ok(())
    }

    /// Checks all but the bounds, and returns whether those hold. Where there are no data, any
    /// storage will do.
    #[inline(always)]
    fn lay_out(&mut self, datatype: Ref<Datatype>, count: isize, access: Access) -> Result<bool> {
        self.place_origin(access)?;
        let bytes = times(count, datatype.size());
        if bytes > 0 {
            self.check_type(&datatype)?;
            self.find_address()?;
        }
        self.must_stage = datatype.is_misread();
        let origin = self.layout.origin;
        let span = if bytes > 0 { span(&datatype, origin, count) } else { 0..0 };
        let fits = bytes == 0 || self.storage.holds(&span);
        let is_contiguous = bytes == 0 || datatype.is_contiguous() && !self.must_stage;
        self.layout = Layout { datatype, count, blocks: None, origin, bytes, span, is_contiguous };
        Ok(fits)
    }

    #[inline(always)]
    fn place_origin(&mut self, access: Access) -> Result<()> {
        let (name, offset) = (self.name, self.side().offset);
        ensure!(offset >= 0, Buffer, "the offset of {name} is negative: {offset}");
        self.access = access;
        self.layout.origin =
            self.storage.start + (offset.min(FARTHEST >> 3) << self.storage.element.shift());
        Ok(())
    }

    #[inline(always)]
    fn find_address(&mut self) -> Result<()> {
        // An empty direct buffer may have no address, and is refused for its size.
        if self.storage.is_direct() && self.storage.end > 0 {
            // SAFETY: it is direct.
            self.storage.address = unsafe { self.memory.address() }?;
        }
        Ok(())
    }

    #[inline(always)]
    fn check_type(&self, datatype: &Datatype) -> Result<()> {
        use StorageKind::{Array, Direct, Heap};
        let (Storage { kind, element, .. }, base) = (self.storage, datatype.base());
        let is_byte_buffer = element == Primitive::Byte && kind != Array && base != Base::Object;
        if matches!(kind, Array | Heap | Direct) && (base == Base::Of(element) || is_byte_buffer) {
            return Ok(());
        }
        check_unusual(self.name, (kind, element), base, self.access)
    }

    /// Empties a layout that leaves the storage, and says how it does.
    #[cold]
    fn refuse(&mut self, ranks: Option<i32>) -> Error {
        let items = match ranks {
            Some(ranks) => format!("{ranks} ranks x {}", self.side().count),
            None => format!("{} items", self.layout.count),
        };
        self.layout.bytes = 0;
        self.overrun(&items, &self.layout.span)
    }

    #[cold]
    fn overrun(&self, items: &str, span: &Range<isize>) -> Error {
        let (name, offset, storage) = (self.name, self.side().offset, &self.storage);
        let (element, size) = (storage.element.name(), storage.element.size());
        let message = if span.start < storage.start {
            let index = (span.start - storage.start).div_euclid(size);
            format!("{items} reach back to index {index} of {name}")
        } else {
            let room = ((storage.end - storage.start) / size - offset).max(0);
            let need = (span.end - storage.start + size - 1) / size - offset;
            format!(
                "{name} has room for {room} {element}s after offset {offset}, but {items} need {need}"
            )
        };
        Error::new(Class::Buffer, format_args!("{message}"))
    }
}

fn check_unusual(
    name: &str,
    (kind, element): (StorageKind, Primitive),
    base: Base,
    access: Access,
) -> Result<()> {
    use StorageKind::{
        Array, Direct, Foreign, Heap, Hidden, InPlace, Nested, Null, ReadOnly, References,
    };
    match kind {
        Array | Heap | Direct => {}
        ReadOnly => {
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
        Foreign => fail!(Buffer, "{name} is neither an array nor a java.nio buffer"),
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
