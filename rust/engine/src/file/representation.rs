//! Data representations. The library always gets `native`, and the engine converts: MPICH overruns
//! its own buffer for types with gaps and skips the conversion in some calls, and Open MPI refuses
//! `internal`. Java's primitives have the sizes of `external32`, so only their byte order changes.

use std::ops::ControlFlow;

use crate::{Result, datatype::Datatype};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Representation {
    /// The bytes as they are in memory. `internal` is this too.
    Native,
    /// Big-endian.
    External32,
}

impl Representation {
    pub fn named(name: &str) -> Result<Self> {
        match &*name.to_lowercase() {
            "native" | "internal" => Ok(Self::Native),
            "external32" => Ok(Self::External32),
            _ => fail!(UnsupportedDatarep, "\"{name}\" is none of native, internal and external32"),
        }
    }
}

/// Reverses the bytes of each whole primitive in packed items, of which the last may be cut short.
#[inline(never)]
pub fn swap(datatype: &Datatype, mut packed: &mut [u8]) {
    let Ok(bytes @ 1..) = isize::try_from(packed.len()) else { return };
    let _ = datatype.primitives((bytes - 1) / datatype.size() + 1, &mut |size, count| {
        let length = (size * count).unsigned_abs().min(packed.len());
        let (run, rest) = std::mem::take(&mut packed).split_at_mut(length);
        match size {
            2 => swap_each(run, |it| u16::from_le_bytes(it).to_be_bytes()),
            4 => swap_each(run, |it| u32::from_le_bytes(it).to_be_bytes()),
            8 => swap_each(run, |it| u64::from_le_bytes(it).to_be_bytes()),
            _ => {}
        }
        packed = rest;
        if packed.is_empty() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
}

#[inline(always)]
fn swap_each<const SIZE: usize>(mut run: &mut [u8], swapped: impl Fn([u8; SIZE]) -> [u8; SIZE]) {
    while let Some((primitive, rest)) = run.split_first_chunk_mut() {
        *primitive = swapped(*primitive);
        run = rest;
    }
}
