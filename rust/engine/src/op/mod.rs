//! The operations with which reductions and accumulations combine items.

pub(crate) mod flagged;
mod kernels;
pub mod user;
#[cfg(target_arch = "x86_64")]
mod wide;

use crate::{
    Error, Result,
    datatype::{
        Datatype, Primitive,
        predefined::{COMPLEX, PAIRS, TWINS},
    },
    dialect::Dialect,
    error::Class,
    frame::numbered,
    library,
    sys::{self, ffi},
};

numbered! {
    /// A predefined operation, or the kind of a user's.
    Op {
        Max "MAX", Min "MIN", Sum "SUM", Prod "PROD", Land "LAND", Band "BAND", Lor "LOR", Bor "BOR",
        Lxor "LXOR", Bxor "BXOR", MinLoc "MINLOC", MaxLoc "MAXLOC", Replace "REPLACE", NoOp "NO_OP",
        Commutative "COMMUTATIVE", Ordered "ORDERED", Null "NULL",
    }
}

impl Op {
    #[inline(always)]
    pub(crate) fn is_predefined(self) -> bool {
        self as u8 <= Self::NoOp as u8
    }

    /// The library's own loop for a predefined operation.
    #[inline]
    #[rustfmt::skip]
    pub(crate) fn raw(self) -> ffi::MPI_Op {
        use sys::{
            BAND, BOR, BXOR, LAND, LOR, LXOR, MAX, MAXLOC, MIN, MINLOC, NO_OP, PROD, REPLACE, SUM,
        };
        const RAW: [*const ffi::MPI_Op; 14] = [
            &raw const MAX, &raw const MIN, &raw const SUM, &raw const PROD, &raw const LAND,
            &raw const BAND, &raw const LOR, &raw const BOR, &raw const LXOR, &raw const BXOR,
            &raw const MINLOC, &raw const MAXLOC, &raw const REPLACE, &raw const NO_OP,
        ];
        // SAFETY: these are constants of the library.
        unsafe { *RAW[self as usize] }
    }

    /// Our loop for items of the predefined type at `operand`, if the library's will not do.
    #[inline(always)]
    pub(crate) fn kernel(self, operand: usize, is_ours: bool) -> Result<Option<ffi::MPI_Op>> {
        kernels::instead_of(self, operand, is_ours)
    }

    /// Refuses what the library would get wrong in a `place` where the loop must be its own.
    #[inline(always)]
    pub(crate) fn ensure_comparable(self, scalar: Option<Primitive>, place: &str) -> Result<()> {
        let compares_chars =
            matches!((self, scalar), (Self::Min | Self::Max, Some(Primitive::Char)));
        ensure!(
            !compares_chars || !library::compares_chars_as_signed(),
            UnsupportedOperation,
            "this MPI library gets MIN and MAX of chars wrong {place}: use ints"
        );
        Ok(())
    }

    #[inline]
    fn suits(self, scalar: Primitive) -> bool {
        let is_real = matches!(scalar, Primitive::Float | Primitive::Double);
        let is_truth = scalar == Primitive::Boolean;
        match self {
            Self::Sum | Self::Prod => !is_truth,
            Self::Max | Self::Min => !is_truth || !Dialect::is_mpijava(),
            Self::Band | Self::Bor | Self::Bxor => {
                !is_real && (!is_truth || !Dialect::is_mpijava())
            }
            Self::Land | Self::Lor | Self::Lxor => !is_real,
            _ => false,
        }
    }

    /// The index of the predefined type on whose items this works, in data of a datatype.
    #[inline(always)]
    pub(crate) fn operand(self, datatype: &Datatype) -> Result<usize> {
        let atom = datatype.atom().filter(|atom| *atom >= TWINS.start);
        let operand = match (self, atom) {
            (Self::MinLoc | Self::MaxLoc, _) => atom.filter(|atom| !COMPLEX.contains(atom)),
            (Self::Sum | Self::Prod, Some(atom)) if COMPLEX.contains(&atom) => Some(atom),
            (_, Some(atom)) if !TWINS.contains(&atom) => None,
            _ if datatype.size() == 0 => Some(Primitive::Byte as usize),
            _ => {
                datatype.scalar().filter(|&scalar| self.suits(scalar)).map(|scalar| scalar as usize)
            }
        };
        match operand {
            Some(operand) => Ok(operand),
            None => Err(self.misfit(datatype)),
        }
    }

    #[cold]
    fn misfit(self, datatype: &Datatype) -> Error {
        let name = format!("{self:?}").to_uppercase();
        let data = match (datatype.atom(), datatype.scalar()) {
            _ if matches!(self, Self::Replace | Self::NoOp) => {
                "a reduction: it is for windows".into()
            }
            (Some(atom), _) if COMPLEX.contains(&atom) => "complex numbers".into(),
            (Some(atom), _) if PAIRS.contains(&atom) => "pairs of a value and an index".into(),
            _ if matches!(self, Self::MinLoc | Self::MaxLoc) => {
                "this datatype: it needs a pair type".into()
            }
            (_, Some(scalar)) => format!("{}s", scalar.name()),
            _ => "packed data or a mix of types".into(),
        };
        Error::new(Class::Op, format_args!("{name} does not apply to {data}"))
    }
}
