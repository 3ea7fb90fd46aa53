//! Our one numbering of special values, and its translation to the library's.

use crate::{Rank, Tag, sys};

/// Matches every source.
pub const ANY_SOURCE: Rank = -1;
/// The peer with which communication does nothing.
pub const PROC_NULL: Rank = -2;
/// The root's own root argument on an intercommunicator.
pub const ROOT: Rank = -4;
/// Matches every tag.
pub const ANY_TAG: Tag = -1;
/// No rank, colour or count.
pub const UNDEFINED: i32 = -32766;

#[inline]
pub(crate) fn rank_from_library(rank: Rank) -> Rank {
    match rank {
        0.. => rank,
        _ if rank == sys::PROC_NULL => PROC_NULL,
        _ if rank == sys::ANY_SOURCE => ANY_SOURCE,
        _ => UNDEFINED,
    }
}

/// How two groups or communicators relate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    /// The same object.
    Identical,
    /// The same members in the same order, in another context.
    Congruent,
    /// The same members in another order.
    Similar,
    /// Other members.
    Unequal,
}

impl Comparison {
    pub(crate) fn from_library(result: i32) -> Self {
        match result {
            _ if result == sys::IDENT => Self::Identical,
            _ if result == sys::CONGRUENT => Self::Congruent,
            _ if result == sys::SIMILAR => Self::Similar,
            _ => Self::Unequal,
        }
    }
}
