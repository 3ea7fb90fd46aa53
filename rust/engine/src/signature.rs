//! What the ranks must agree on in one collective call.

use serde::{Deserialize, Serialize};

use crate::{
    Rank,
    datatype::Element,
    numbering::ANY_SOURCE,
    op::Op,
    routine::{self, Routine},
};

/// An object's identity and this rank's place in it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Membership {
    /// The same on all its ranks, or zero if some may not know it.
    pub id: u64,
    /// This rank's. On an intercommunicator the places of one group follow those of the other.
    pub place: Rank,
    pub places: Rank,
    /// The places of the first group, which are all unless it is an intercommunicator.
    pub first_group: Rank,
}

impl Membership {
    #[inline(always)]
    pub fn is_inter(self) -> bool {
        self.first_group < self.places
    }

    /// The place of a destination, a source or a root. The wildcard stays.
    #[inline(always)]
    pub fn place_of(self, peer: Rank) -> Rank {
        let is_second = self.is_inter() && self.place < self.first_group && peer != ANY_SOURCE;
        if is_second { self.first_group + peer } else { peer }
    }

    /// The number of ranks that this one can send to.
    pub fn peers(self) -> Rank {
        if self.place_of(0) > 0 { self.places - self.first_group } else { self.first_group }
    }

    /// The rank, within its group, at a place.
    pub fn rank_at(self, place: Rank) -> Rank {
        if place < self.first_group { place } else { place - self.first_group }
    }
}

/// One rank's view of a collective call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Signature {
    pub routine: Routine,
    /// What the program calls it. Ranks need not agree on this: a typed `sum` is an all-reduce.
    pub alias: Routine,
    pub is_nonblocking: bool,
    /// The ordinal of a reduction's operation, and else that of [`Op::Null`].
    pub op: u8,
    /// That of the data which it exchanges with the [`Self::hub`].
    pub element: Element,
    /// The root's place in the communicator, or one of the constants below.
    pub root: Rank,
    /// The bytes of a reduction or of this rank's block. At a root whose blocks vary, they are those
    /// of all other ranks' blocks.
    pub bytes: i64,
}

impl Signature {
    pub const NO_ROOT: Rank = -1;
    /// For the other ranks in the root's group of an intercommunicator, whose arguments mean nothing.
    pub const IDLE: Rank = -2;

    /// That of a call without data.
    #[inline(always)]
    pub fn of(routine: Routine) -> Self {
        let (op, element, root) = (Op::Null as u8, Element::Unknown, Self::NO_ROOT);
        Self { routine, alias: routine, is_nonblocking: false, op, element, root, bytes: 0 }
    }

    #[inline(always)]
    fn is_reduction(self) -> bool {
        self.op != Op::Null as u8
    }

    #[inline(always)]
    fn is_idle(self) -> bool {
        self.root == Self::IDLE
    }

    /// Whether its element matches every other. A reduction computes with bytes too.
    #[inline(always)]
    fn is_untyped(self) -> bool {
        !self.element.is_typed() && !self.is_reduction()
    }

    /// How much it leaves open: 0, 1 for the element, or 2 for all but the routine.
    #[inline(always)]
    pub fn vagueness(self) -> u64 {
        if self.is_idle() { 2 } else { self.is_untyped().into() }
    }

    #[inline(always)]
    #[allow(clippy::cast_sign_loss)] // Packing bit fields.
    pub fn words(self) -> [u64; 2] {
        const { assert!(routine::ALL.len() <= 1 << 7, "an alias has seven bits") };
        let Self { routine, alias, is_nonblocking, op, element, root, bytes } = self;
        let form = (alias as u8) << 1 | u8::from(is_nonblocking);
        let low = u32::from_le_bytes([routine as u8, form, op, element as u8]);
        [u64::from(low) | (root as u64) << 32, bytes as u64]
    }

    #[allow(clippy::cast_possible_wrap)] // Unpacking them.
    pub fn from_words([first, bytes]: [u64; 2]) -> Self {
        let [routine, form, op, element, ..] = first.to_le_bytes();
        Self {
            routine: Routine::from_ordinal(routine),
            alias: Routine::from_ordinal(form >> 1),
            is_nonblocking: form & 1 != 0,
            op,
            element: Element::ALL[usize::from(element) % Element::COUNT],
            root: (first >> 32) as Rank,
            bytes: bytes as i64,
        }
    }

    /// Two words for a digest. The first is the same on all ranks that agree, and the second on those
    /// that are equally vague.
    #[inline(always)]
    pub fn essence(self, is_inter: bool) -> [u64; 2] {
        const KIND: u64 = 0xffff;
        const ELEMENT: u64 = 0xff << 24;
        const ALIAS: u64 = 0xfe << 8;
        let [word, bytes] = self.words();
        let word = word & !ALIAS;
        if self.is_reduction() {
            let whole = word ^ bytes.wrapping_mul(0x9e37_79b9_7f4a_7c15);
            return [if is_inter { word & KIND } else { whole }, whole];
        }
        let full = if self.is_untyped() { word & !ELEMENT } else { word };
        [if is_inter { word & KIND } else { word & !ELEMENT }, full]
    }

    /// What two ranks disagree in, if anything. Counts and elements matter only in a reduction.
    pub fn disagreement(self, other: Self) -> Option<&'static str> {
        Some(match () {
            () if (self.routine, self.is_nonblocking) != (other.routine, other.is_nonblocking) => {
                "kind"
            }
            () if self.is_idle() || other.is_idle() => return None,
            () if self.root != other.root => "root",
            () if self.op != other.op => "operation",
            () if !self.is_reduction() => return None,
            () if self.element != other.element && self.bytes.min(other.bytes) > 0 => "type",
            () if self.bytes != other.bytes => "count",
            () => return None,
        })
    }

    /// The place with which all others exchange data. Only its element must match theirs.
    pub fn hub(self) -> Rank {
        self.root.max(0)
    }

    /// As [`Self::disagreement`], for the hub's call.
    pub fn disagreement_as_hub(self, other: Self) -> Option<&'static str> {
        self.disagreement(other).or(self.element.conflicts_with(other.element).then_some("type"))
    }

    /// Whether two ranks that agree otherwise name blocks of different sizes, where they must not.
    pub fn differs_in_size(self, other: Self, is_inter: bool) -> bool {
        !is_inter && self.routine.has_equal_blocks() && self.bytes != other.bytes
    }

    pub fn name(self) -> String {
        self.alias.name(self.is_nonblocking)
    }

    /// Its arguments in words.
    pub fn arguments(self, member: Membership) -> Vec<String> {
        let mut words = Vec::new();
        match self.root {
            Self::NO_ROOT => {}
            Self::IDLE => return vec!["root PROC_NULL".into()],
            root => words.push(format!("root {}", member.rank_at(root))),
        }
        let is_given =
            self.element != Element::Unknown || self.root != Self::NO_ROOT || self.is_reduction();
        if is_given && (self.is_reduction() || self.routine.has_equal_blocks()) {
            words.push(self.element.amount(self.bytes));
        } else if self.element != Element::Unknown {
            words.push(self.element.name());
        }
        match Op::from_ordinal(self.op) {
            Op::Null => {}
            op if op.is_predefined() => words.push(Op::NAMES[op as usize].into()),
            Op::Commutative => words.push("a commutative user operation".into()),
            _ => words.push("a user operation".into()),
        }
        words
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn all() -> Vec<Signature> {
        let mut all = Vec::new();
        for (routine, op) in
            [(Routine::BCAST, Op::Null), (Routine::REDUCE, Op::Sum), (Routine::REDUCE, Op::Max)]
        {
            for element in [Element::Byte, Element::Int, Element::Float, Element::Mixed] {
                for (root, bytes) in [(0, 4), (0, 8), (1, 4)] {
                    all.push(Signature {
                        op: op as u8,
                        element,
                        root,
                        bytes,
                        ..Signature::of(routine)
                    });
                }
            }
            all.push(Signature { root: Signature::IDLE, ..Signature::of(routine) });
        }
        all.push(Signature { alias: Routine::TYPED_SUM, ..all[13] });
        all
    }

    #[test]
    fn digests_differ_exactly_where_equally_vague_ranks_disagree() {
        for (one, other) in
            all().into_iter().flat_map(|one| all().into_iter().map(move |it| (one, it)))
        {
            let agrees = one.disagreement_as_hub(other).is_none();
            let is_inter = one.is_idle() || other.is_idle();
            let ([strict, full], theirs) = (one.essence(is_inter), other.essence(is_inter));
            assert!(!agrees || strict == theirs[0], "{one:?} {other:?}");
            if one.vagueness() == other.vagueness() {
                assert_eq!(full == theirs[1], agrees, "{one:?} {other:?}");
            }
            assert_eq!(Signature::from_words(one.words()), one);
        }
    }
}
