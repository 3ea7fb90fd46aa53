//! One call, as the operations see it: its frame, and what the caller lends for it.

use crate::{
    Result,
    buffer::{Argument, Memory},
    frame::{Frame, Role, flag},
    handle::Handle,
    op::user::Function,
    progress::{self, Wait},
};

/// The caller's reference to whatever a call needs beside its frame.
pub trait Lent: Memory {
    /// Makes this callable by MPI, on whichever thread MPI chooses.
    ///
    /// # Safety
    ///
    /// This must be a user's function.
    unsafe fn function(self) -> Result<Function>;
}

/// A described call.
pub struct Call<'f, A> {
    pub(crate) frame: &'f Frame,
    /// The storage of each side. The third is the function of a reduction by a user's operation.
    arguments: [A; 3],
}

impl<'f, A: Lent> Call<'f, A> {
    /// # Safety
    ///
    /// The frame must tell the truth about the arguments, and no other thread may use it meanwhile.
    /// The caller keeps direct memory alive for as long as MPI may use it.
    #[inline(always)]
    pub unsafe fn new(frame: &'f Frame, arguments: [A; 3]) -> Self {
        Self { frame, arguments }
    }

    /// One side's buffer, not yet checked.
    #[inline(always)]
    pub(crate) fn argument(&self, role: Role, name: &'static str) -> Argument<'_, A> {
        let (side, memory) = (&self.frame.sides[role as usize], &self.arguments[role as usize]);
        Argument { name, frame: self.frame, role, side, memory }
    }

    /// Whether the call has one buffer, on the receiving side.
    #[inline(always)]
    pub(crate) fn is_in_place(&self) -> bool {
        self.frame.sides[Role::Send as usize].shape.is_in_place()
    }

    /// The function of a reduction whose frame names a user's operation.
    pub(crate) fn function(&self) -> Result<Function> {
        // SAFETY: the frame tells the truth.
        unsafe { self.arguments[2].function() }
    }
}

impl Frame {
    /// Hands the caller a request or a message.
    #[inline(always)]
    pub(crate) fn report_handle(&self, handle: Handle) {
        self.handle.set(handle);
        self.raise(flag::HANDLE);
    }

    /// Runs the wait loop for a call that its caller repeats if it is [`flag::PENDING`].
    #[inline(always)]
    pub(crate) fn wait<T>(
        &self,
        requests: usize,
        poll: impl FnMut(u32) -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        use crate::frame::Form::{Blocking, Yielding};
        let wait = match self.form() {
            Blocking => Wait::WhileOpen,
            Yielding => Wait::UntilPause(&self.backoff),
            _ => Wait::No,
        };
        let found = progress::wait(wait, requests, poll)?;
        if found.is_none() {
            self.raise(flag::PENDING);
        }
        Ok(found)
    }
}
