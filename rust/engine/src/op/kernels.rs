//! Our own loops for the predefined operations that libraries lack or get wrong.

use std::{ffi::c_void, slice};

use once_cell::sync::OnceCell;

use super::Op;
use crate::{
    Result,
    datatype::{
        Primitive::{self, Byte, Char, Double, Float, Long, Short},
        predefined::{self, REAL_PAIRS, TWINS},
    },
    library::{self, Quirk},
    sys::{Raw, ffi},
};

/// A value at any address. Direct buffers need not be aligned.
#[derive(Clone, Copy)]
#[repr(C, packed)]
struct Anywhere<T>(T);

/// The MPI operation that applies a commutative function to items of a type, made at first use.
/// A function of module `wide` may do most of the items.
macro_rules! kernel {
    ($type:ty, $combine:expr $(, $wide:path)?) => {{
        #[inline(always)]
        fn apply(from: &[Anywhere<$type>], into: &mut [Anywhere<$type>]) {
            for (from, into) in from.iter().zip(into) {
                into.0 = $combine(from.0, into.0);
            }
        }

        #[cfg(target_arch = "x86_64")]
        #[target_feature(enable = "avx2")]
        unsafe fn apply_wide(from: &[Anywhere<$type>], into: &mut [Anywhere<$type>]) {
            let done = 0 $(
                // SAFETY: the processor has the feature, and the slices are equally long.
                + unsafe { $wide(from.as_ptr().cast(), into.as_mut_ptr().cast(), from.len()) }
            )?;
            apply(&from[done..], &mut into[done..]);
        }

        unsafe extern "C" fn run(
            from: *mut c_void,
            into: *mut c_void,
            count: *mut i32,
            _: *mut ffi::MPI_Datatype,
        ) {
            // SAFETY: MPI passes two distinct arrays of `count` items of the type that we named.
            let (from, into) = unsafe {
                let count = (*count).unsigned_abs() as usize;
                (
                    slice::from_raw_parts(from.cast(), count),
                    slice::from_raw_parts_mut(into.cast(), count),
                )
            };
            #[cfg(target_arch = "x86_64")]
            if is_x86_feature_detected!("avx2") {
                // SAFETY: the processor has the feature.
                return unsafe { apply_wide(from, into) };
            }
            apply(from, into);
        }

        static OP: OnceCell<Raw<ffi::MPI_Op>> = OnceCell::new();
        OP.get_or_try_init(|| query!(MPI_Op_create(Some(run), 1)).map(Raw))?.0
    }};
}

/// Java's `Math.min` and `Math.max`: NaN wins, and -0.0 is less than 0.0. Each comparison falls to
/// another operand where the two are equal or unordered, so their bits combine to the answer.
macro_rules! real_extreme {
    (min $type:ty) => {
        |a: $type, b: $type| {
            let (first, second) = (if a < b { a } else { b }, if b < a { b } else { a });
            <$type>::from_bits(first.to_bits() | second.to_bits())
        }
    };
    (max $type:ty) => {
        |a: $type, b: $type| -real_extreme!(min $type)(-a, -b)
    };
}

/// Whether the first of two pairs wins, by their values. NaN beats all, and on a tie the lesser
/// location wins.
macro_rules! takes_first {
    ($a:expr, $b:expr, $beats:tt, $is_lesser:expr) => {{
        let (a, b) = ($a, $b);
        let (a_is_nan, b_is_nan) = (a.partial_cmp(&a).is_none(), b.partial_cmp(&b).is_none());
        let (wins, loses) = ((a $beats b) | (a_is_nan & !b_is_nan), (b $beats a) | (b_is_nan & !a_is_nan));
        wins | (!loses & $is_lesser)
    }};
}

/// `MINLOC` or `MAXLOC` on pairs of one type.
macro_rules! located {
    ($type:ty, $beats:tt) => {
        kernel!([$type; 2], |a: [$type; 2], b: [$type; 2]| {
            let takes_a = takes_first!(a[0], b[0], $beats, a[1] < b[1]);
            [if takes_a { a[0] } else { b[0] }, if takes_a { a[1] } else { b[1] }]
        }, super::wide::located::<$type, { 0 $beats 1 }>)
    };
}

/// Our kernel for an operation on the predefined type at `operand`, if the library's will not do.
/// `is_ours` tells whether all ranks of the reduction are.
#[inline(always)]
pub fn instead_of(op: Op, operand: usize, is_ours: bool) -> Result<Option<ffi::MPI_Op>> {
    match (op, Primitive::ALL.get(operand)) {
        (Op::Sum, Some(&scalar @ (Byte | Char | Short)))
            if library::has(Quirk::SaturatesNarrowSums)
                && (is_ours || !library::offloads_collectives()) =>
        {
            narrow_sum(scalar).map(Some)
        }
        (Op::Min | Op::Max, Some(Char)) if library::compares_chars_as_signed() => {
            char_extreme(op).map(Some)
        }
        // MPICH picks its algorithm by whether an operation is its own, so C ranks need that one.
        (Op::Min | Op::Max, Some(&scalar @ (Float | Double))) if is_ours => {
            real_extreme(op, scalar).map(Some)
        }
        _ if TWINS.contains(&operand) => located(op, predefined::all()[operand].scalar()),
        _ if is_ours && REAL_PAIRS.contains(&operand) => indexed(op, operand).map(Some),
        _ => Ok(None),
    }
}

/// C's pair of a real value and an index. Its padding may be anything.
#[derive(Clone, Copy)]
#[repr(C)]
struct Pair<T>(T, i32);

/// As `located!`, for such pairs.
macro_rules! indexed {
    ($type:ty, $beats:tt) => {
        kernel!(Pair<$type>, |a: Pair<$type>, b: Pair<$type>| if takes_first!(
            a.0,
            b.0,
            $beats,
            a.1 < b.1
        ) {
            a
        } else {
            b
        })
    };
}

fn indexed(op: Op, operand: usize) -> Result<ffi::MPI_Op> {
    Ok(match (op, operand == REAL_PAIRS.start) {
        (Op::MinLoc, true) => indexed!(f32, <),
        (Op::MinLoc, false) => indexed!(f64, <),
        (_, true) => indexed!(f32, >),
        (_, false) => indexed!(f64, >),
    })
}

fn narrow_sum(scalar: Primitive) -> Result<ffi::MPI_Op> {
    Ok(if scalar == Byte { kernel!(i8, i8::wrapping_add) } else { kernel!(i16, i16::wrapping_add) })
}

fn char_extreme(op: Op) -> Result<ffi::MPI_Op> {
    Ok(if op == Op::Min { kernel!(u16, u16::min) } else { kernel!(u16, u16::max) })
}

fn real_extreme(op: Op, scalar: Primitive) -> Result<ffi::MPI_Op> {
    Ok(match (op, scalar) {
        (Op::Min, Float) => kernel!(f32, real_extreme!(min f32)),
        (Op::Min, _) => kernel!(f64, real_extreme!(min f64)),
        (_, Float) => kernel!(f32, real_extreme!(max f32)),
        _ => kernel!(f64, real_extreme!(max f64)),
    })
}

fn located(op: Op, scalar: Option<Primitive>) -> Result<Option<ffi::MPI_Op>> {
    Ok(Some(match (op, scalar) {
        (Op::MinLoc, Some(Short)) => located!(i16, <),
        (Op::MaxLoc, Some(Short)) => located!(i16, >),
        (Op::MinLoc, Some(Long)) => located!(i64, <),
        (Op::MaxLoc, Some(Long)) => located!(i64, >),
        (Op::MinLoc, Some(Float)) => located!(f32, <),
        (Op::MaxLoc, Some(Float)) => located!(f32, >),
        (Op::MinLoc, Some(Double)) => located!(f64, <),
        (Op::MaxLoc, Some(Double)) => located!(f64, >),
        _ => return Ok(None),
    }))
}
