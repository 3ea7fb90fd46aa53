//! The few rules on which the two APIs disagree. A process speaks one dialect.

use once_cell::sync::OnceCell;

/// Which API's rules hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// mpiJava: element units, arrays of exactly the base type, optional commits, and a barrier in
    /// Finalize for the sends that nobody waits for.
    MpiJava,
    /// Open MPI's Java API: byte units, and bytes go with any type.
    OpenMpi {
        /// Whether typed storage must match a typed datatype.
        check_types: bool,
    },
}

static DIALECT: OnceCell<Dialect> = OnceCell::new();

impl Dialect {
    /// Makes this the dialect of the process, unless it has one.
    pub fn adopt(self) {
        DIALECT.get_or_init(|| self);
    }

    #[inline]
    pub(crate) fn current() -> Self {
        *DIALECT.get().expect("the loader adopts a dialect")
    }

    #[inline]
    pub(crate) fn is_mpijava() -> bool {
        Self::current() == Self::MpiJava
    }
}
