//! The predefined datatypes, in the order of their handles.

use std::sync::Arc;

use once_cell::sync::{Lazy, OnceCell};

use super::{Base, Block, Bound, Datatype, Primitive};
use crate::sys::{self, Owned, ffi};

pub const NAMES: &str = "BYTE BOOLEAN CHAR SHORT INT LONG FLOAT DOUBLE PACKED OBJECT LB UB SHORT2 \
    INT2 LONG2 FLOAT2 DOUBLE2 FLOAT_COMPLEX DOUBLE_COMPLEX INT_INT SHORT_INT LONG_INT FLOAT_INT \
    DOUBLE_INT";

/// mpiJava's pairs: value and location of one primitive type.
pub const TWINS: std::ops::Range<usize> = 12..17;
pub const COMPLEX: std::ops::Range<usize> = 17..19;
/// C's pairs: a value and an int, with padding.
pub const PAIRS: std::ops::Range<usize> = 19..24;
/// Those of a float and of a double.
pub const REAL_PAIRS: std::ops::Range<usize> = 22..24;

#[inline]
pub fn all() -> &'static [Arc<Datatype>] {
    static ALL: Lazy<Vec<Arc<Datatype>>> = Lazy::new(build);
    &ALL
}

#[inline]
pub fn of(primitive: Primitive) -> &'static Arc<Datatype> {
    &all()[primitive as usize]
}

#[inline]
pub fn raw(primitive: Primitive) -> ffi::MPI_Datatype {
    use sys::{DOUBLE, FLOAT, INT8_T, INT16_T, INT32_T, INT64_T, UINT8_T, UINT16_T};
    *[&INT8_T, &UINT8_T, &UINT16_T, &INT16_T, &INT32_T, &INT64_T, &FLOAT, &DOUBLE]
        [primitive as usize]
}

/// A C pair as the plain bytes of its whole extent, so that it can be staged with its padding.
pub fn padded(pair: usize) -> &'static Arc<Datatype> {
    static PADDED: Lazy<Vec<Arc<Datatype>>> = Lazy::new(|| {
        let bytes = |pair: &Arc<Datatype>| {
            let block = Block { at: 0, length: pair.extent(), old: of(Primitive::Byte).clone() };
            let bytes = Datatype::listed(pair.base, vec![block]).expect("a small type");
            bytes.commit();
            Arc::new(bytes)
        };
        all()[PAIRS].iter().map(bytes).collect()
    });
    &PADDED[pair - PAIRS.start]
}

fn leaf(base: Base, scalar: Option<Primitive>) -> Datatype {
    let size = base.size();
    Datatype {
        size,
        upper: Bound { at: size, explicit: false },
        data: 0..size,
        alignment: size,
        pieces: 1,
        elements: 1,
        scalar,
        ..Datatype::empty(base)
    }
}

fn push(all: &mut Vec<Arc<Datatype>>, mut datatype: Datatype, raw: Option<ffi::MPI_Datatype>) {
    datatype.atom = Some(all.len());
    datatype.raw = raw.map(Owned::predefined).map(OnceCell::with_value).unwrap_or_default();
    datatype.commit();
    all.push(Arc::new(datatype));
}

fn build() -> Vec<Arc<Datatype>> {
    use Primitive::{Byte, Double, Float, Int, Long, Short};
    let mut all = Vec::new();
    for primitive in Primitive::ALL {
        push(&mut all, leaf(Base::Of(primitive), Some(primitive)), Some(raw(primitive)));
    }
    push(&mut all, leaf(Base::Of(Byte), None), Some(sys::PACKED));
    push(&mut all, leaf(Base::Object, None), Some(sys::BYTE));
    let marker = Bound { at: 0, explicit: true };
    push(&mut all, Datatype { lower: marker, ..Datatype::empty(Base::Any) }, None);
    push(&mut all, Datatype { upper: marker, ..Datatype::empty(Base::Any) }, None);

    for (base, first, second, raw) in [
        (Short, Short, Short, None),
        (Int, Int, Int, Some(sys::TWO_INT)),
        (Long, Long, Long, None),
        (Float, Float, Float, None),
        (Double, Double, Double, None),
        (Float, Float, Float, Some(sys::C_FLOAT_COMPLEX)),
        (Double, Double, Double, Some(sys::C_DOUBLE_COMPLEX)),
        (Byte, Int, Int, Some(sys::TWO_INT)),
        (Byte, Short, Int, Some(sys::SHORT_INT)),
        (Byte, Long, Int, Some(sys::LONG_INT)),
        (Byte, Float, Int, Some(sys::FLOAT_INT)),
        (Byte, Double, Int, Some(sys::DOUBLE_INT)),
    ] {
        let block = |at, of: Primitive| Block { at, length: 1, old: all[of as usize].clone() };
        let blocks = vec![block(0, first), block(first.size().max(second.size()), second)];
        let pair = Datatype::listed(Base::Of(base), blocks).expect("a small type");
        push(&mut all, pair, raw);
    }
    all
}
