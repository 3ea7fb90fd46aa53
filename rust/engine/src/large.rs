//! Counts beyond an `int`. They go to MPI 4's functions whose names end in `_c`, which are looked up
//! at run time. A library without those is told of one item of a datatype that holds them all.

use std::{ffi::c_void, ptr};

use once_cell::sync::Lazy;

pub use crate::sys::{Argument, Width};
use crate::{
    Result,
    holdings::Holdings,
    os,
    sys::{self, Owned, aint, ffi},
};

/// The largest count or displacement that MPI 3's functions take.
pub const MOST: isize = i32::MAX as isize;

/// Whether the library has the functions of [`Width::Long`].
pub fn has_functions() -> bool {
    static HAS: Lazy<bool> = Lazy::new(|| !os::process::symbol(c"MPI_Send_c").is_null());
    *HAS
}

/// A count that fits the width of its call.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Count(pub isize);

impl Argument for Count {
    type Narrow = i32;

    #[inline(always)]
    #[allow(clippy::cast_possible_truncation)] // It fits.
    fn narrow(self) -> i32 {
        self.0 as i32
    }
}

/// Counts or displacements, in the width of their call.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Numbers(*const c_void);

impl Numbers {
    /// It dangles, since libraries may refuse null.
    pub const NONE: Self = Self(ptr::dangling::<isize>().cast());

    /// The numbers must fit the width, and outlive the call.
    #[inline(always)]
    pub fn new(held: &Holdings, width: Width, numbers: &[isize]) -> Result<Self> {
        Ok(match width {
            _ if numbers.is_empty() => Self::NONE,
            Width::Long => Self(numbers.as_ptr().cast()),
            Width::Int => Self(
                held.array(numbers.len(), |at| Ok(Count(numbers[at]).narrow()))?.as_ptr().cast(),
            ),
        })
    }
}

impl Argument for Numbers {
    type Narrow = *const i32;

    #[inline(always)]
    fn narrow(self) -> *const i32 {
        self.0.cast()
    }
}

/// A count of items, as a call of some width is told of them.
#[derive(Clone, Copy)]
pub struct Items {
    pub count: Count,
    pub datatype: ffi::MPI_Datatype,
}

impl Width {
    /// The width for a call whose largest count this is.
    #[inline(always)]
    pub fn of(count: isize) -> Self {
        if count > MOST && has_functions() { Self::Long } else { Self::Int }
    }

    /// What a call of this width is told for a count of items.
    #[inline(always)]
    pub fn items(
        self,
        held: &Holdings,
        count: isize,
        datatype: ffi::MPI_Datatype,
    ) -> Result<Items> {
        if count <= MOST || self == Self::Long {
            return Ok(Items { count: Count(count), datatype });
        }
        Ok(Items { count: Count(1), datatype: joined(held, count, datatype, 0)? })
    }
}

/// [`repeat`] for one call, or for its request.
#[cold]
pub fn joined(
    held: &Holdings,
    count: isize,
    datatype: ffi::MPI_Datatype,
    at: isize,
) -> Result<ffi::MPI_Datatype> {
    Ok(held.keep(repeat(count, datatype, at)?).get())
}

/// A committed type whose item is any `count` of another's, from byte `at` on.
#[cold]
pub fn repeat(count: isize, old: ffi::MPI_Datatype, at: isize) -> Result<Owned<ffi::MPI_Datatype>> {
    const PIECE: isize = 1 << 30;
    let row = |count: isize, old| query!(MPI_Type_contiguous(i32::try_from(count)?, old));
    if count <= MOST && at == 0 {
        return sys::commit(row(count, old)?);
    }
    let ((lower, extent), rest) = (bounds(old)?, count % PIECE);
    let piece = Owned::new(row(PIECE, old)?)?;
    let natural = Owned::new(query!(MPI_Type_create_struct(
        2,
        [i32::try_from(count / PIECE)?, i32::try_from(rest)?].as_ptr(),
        [at, at + (count - rest) * extent].map(aint).as_ptr(),
        [piece.get(), old].as_ptr(),
    ))?)?;
    sys::commit(query!(MPI_Type_create_resized(
        natural.get(),
        aint(at + lower),
        aint(count * extent)
    ))?)
}

/// The lower bound and the extent of one of the library's types.
pub fn bounds(datatype: ffi::MPI_Datatype) -> Result<(isize, isize)> {
    let mut lower = 0;
    let extent = query!(MPI_Type_get_extent(datatype, &mut lower))?;
    Ok((lower as _, extent as _))
}

/// The greatest common divisor. It is zero if all numbers are.
pub fn common_divisor(numbers: impl IntoIterator<Item = isize>) -> isize {
    numbers.into_iter().fold(0, |mut divisor, mut rest| {
        while rest != 0 {
            (divisor, rest) = (rest, divisor % rest);
        }
        divisor
    })
}

/// Cuts a count of items of so many bytes into pieces of `most` bytes, or of one longer item: the byte
/// at which each starts, and its count.
#[inline(always)]
pub fn pieces(count: isize, bytes: isize, most: isize) -> impl Iterator<Item = (isize, i32)> {
    let step = if count * bytes <= most { MOST } else { (most / bytes).max(1) };
    let firsts = std::iter::successors(Some(0), move |first| Some(first + step));
    let firsts = firsts.take_while(move |&first| first < count);
    firsts.map(move |first| (first * bytes, Count(step.min(count - first)).narrow()))
}
