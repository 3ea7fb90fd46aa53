//! The short way for blocking collectives, on blocks of a count of numbers.

use super::{Call, Movement, Op, Reduction, movement::Moving, reduction::Reducing};
use crate::{Rank, Result, buffer::Run, communicator::Comm, datatype::Primitive, quirks};

impl Comm {
    #[inline(always)]
    fn issue_on_runs(
        &self,
        mut call: impl Call,
        (send, receive): (Run, Run),
        element: Primitive,
    ) -> Result<()> {
        match call.issue(self.raw(), send.wire(element), receive.wire(element), true) {
            Ok(_) => Ok(()),
            Err(error) => Err(call.explain(error, self, receive.bytes)),
        }
    }

    /// As [`Self::move_data`]. The root of a broadcast has its buffer on the sending side.
    ///
    /// # Safety
    ///
    /// This must be an intracommunicator that has the root, and each side must hold as many blocks
    /// as this rank's part needs.
    #[inline(always)]
    pub unsafe fn move_runs(
        &self,
        movement: Movement,
        runs: (Run, Run),
        (count, element): (i32, Primitive),
        root: Rank,
    ) -> Result<()> {
        let call = Moving::even(movement, root == self.rank(), root, (count, count));
        self.issue_on_runs(call, runs, element)
    }

    /// As [`Self::reduce`], in place if nothing is sent. Returns `None`, with nothing done, for a
    /// call that must take the general way.
    ///
    /// # Safety
    ///
    /// Each side that this rank's part uses must hold one block.
    #[inline(always)]
    pub unsafe fn reduce_runs(
        &self,
        reduction: Reduction,
        runs: (Run, Run),
        (count, element): (i32, Primitive),
        op: Op,
        root: Rank,
    ) -> Result<Option<()>> {
        let in_place = runs.0.bytes == 0;
        let crashes =
            in_place && reduction == Reduction::Reduce && quirks::cannot_reduce_in_place(root);
        if self.is_inter() || !(0..self.size()).contains(&root) || crashes {
            return Ok(None);
        }
        match Reducing::of_primitives(reduction, (count, element), op, in_place, root) {
            Some(call) => self.issue_on_runs(call, runs, element).map(Some),
            None => Ok(None),
        }
    }
}
