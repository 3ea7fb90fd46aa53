//! Hints. Callers keep them as lists of strings, and `MPI_Info` exists only for a call.

use std::ffi::CString;

use crate::{
    Result,
    sys::{self, Owned, ffi},
};

/// Hints in the library's form.
pub struct Info(Owned<ffi::MPI_Info>);

impl Info {
    /// Takes keys and values in turn. None at all gives `MPI_INFO_NULL`.
    pub fn new(entries: &[String]) -> Result<Self> {
        if entries.is_empty() {
            return Ok(Self(Owned::predefined(sys::INFO_NULL)));
        }
        let info = Owned::new(query!(MPI_Info_create())?)?;
        for entry in entries.chunks_exact(2) {
            let (key, value) = (CString::new(&*entry[0])?, CString::new(&*entry[1])?);
            call!(MPI_Info_set(info.get(), key.as_ptr(), value.as_ptr()))?;
        }
        Ok(Self(info))
    }

    /// `MPI_INFO_ENV`.
    pub fn environment() -> Self {
        Self(Owned::predefined(sys::INFO_ENV))
    }

    pub(crate) fn adopt(raw: ffi::MPI_Info) -> Result<Self> {
        Owned::new(raw).map(Self)
    }

    /// A copy, for calls that refuse `MPI_INFO_NULL`.
    pub(crate) fn or_empty(&self) -> Result<Self> {
        Self::adopt(match self.raw() == sys::INFO_NULL {
            true => query!(MPI_Info_create())?,
            false => query!(MPI_Info_dup(self.raw()))?,
        })
    }

    pub(crate) fn raw(&self) -> ffi::MPI_Info {
        self.0.get()
    }

    /// Keys and values in turn.
    pub fn entries(&self) -> Result<Vec<String>> {
        let mut entries = Vec::new();
        let mut key = vec![0_u8; usize::try_from(sys::MAX_INFO_KEY)? + 1];
        let mut value = vec![0_u8; usize::try_from(sys::MAX_INFO_VAL)? + 1];
        for n in 0..query!(MPI_Info_get_nkeys(self.raw()))? {
            call!(MPI_Info_get_nthkey(self.raw(), n, key.as_mut_ptr().cast()))?;
            let (name, room) = (key.as_ptr().cast(), sys::MAX_INFO_VAL);
            query!(MPI_Info_get(self.raw(), name, room, value.as_mut_ptr().cast()))?;
            entries.extend([sys::text(&key), sys::text(&value)]);
        }
        Ok(entries)
    }
}
