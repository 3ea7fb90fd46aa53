//! The short way for blocking collectives on flat buffers. Each function returns `None`, with
//! nothing done, for a call that must take the general way.

use super::{Call, Movement, Op, Reduction, movement::Moving, reduction::Reducing};
use crate::{
    Rank, Result,
    buffer::{
        Access::{Read, Update, Write},
        Argument, Flat, Memory,
    },
    communicator::Comm,
    quirks,
};

impl Comm {
    #[inline(always)]
    fn run_flat<M: Memory>(
        &self,
        send: &Flat<'_, M>,
        receive: &Flat<'_, M>,
        call: &mut impl Call,
    ) -> Option<Result<()>> {
        send.is_apart_from(receive).then(|| {
            let issue = |from, to| call.issue(self.raw(), from, to, true).map(|_| (isize::MAX, ()));
            send.lend_with(receive, issue).map_err(|error| call.explain(error, self, receive.bytes))
        })
    }

    #[inline(always)]
    fn is_flat_root(&self, root: Rank) -> Option<bool> {
        (!self.is_inter() && (0..self.size()).contains(&root)).then_some(root == self.rank())
    }

    /// As [`Self::move_data`].
    #[inline(always)]
    pub fn move_flat<'m, M: Memory>(
        &self,
        movement: Movement,
        (send, receive): (&Argument<'m, M>, &Argument<'m, M>),
        root: Rank,
    ) -> Option<Result<()>> {
        let (is_root, all) = (self.is_flat_root(root)?, self.size());
        // The argument and the number of blocks of each side.
        let (giver, given, got) = match (movement, is_root) {
            (Movement::Barrier, _) => (send, 0, 0),
            (Movement::Bcast, true) => (receive, 1, 0),
            (Movement::Bcast | Movement::Scatter, false) => (send, 0, 1),
            (Movement::Scatter, true) => (send, all, 1),
            (Movement::Gather, false) => (send, 1, 0),
            (Movement::Gather | Movement::AllGather, _) => (send, 1, all),
            (Movement::AllToAll, _) => (send, all, all),
            _ => return None,
        };
        let from = if given == 0 { giver.flat_unused() } else { giver.flat_now(given, Read)? };
        // Only the root of a scatter knows that all of its buffer will be written.
        let access = if movement == Movement::Scatter && is_root { Write } else { Update };
        let to = if got == 0 { receive.flat_unused() } else { receive.flat_now(got, access)? };
        if given != 0 && got != 0 && (from.primitive, giver.count) != (to.primitive, receive.count)
        {
            return None;
        }
        let counts = (giver.count * given.signum(), receive.count * got.signum());
        self.run_flat(&from, &to, &mut Moving::even(movement, is_root, root, counts))
    }

    /// As [`Self::reduce`].
    #[inline(always)]
    pub fn reduce_flat<'m, M: Memory>(
        &self,
        reduction: Reduction,
        (send, receive): (&Argument<'m, M>, &Argument<'m, M>),
        op: Op,
        root: Rank,
    ) -> Option<Result<()>> {
        let gets = match (reduction, self.is_flat_root(root)?) {
            (Reduction::Reduce, is_root) => is_root,
            (Reduction::AllReduce | Reduction::Scan, _) => true,
            _ => return None,
        };
        let in_place = send.is_in_place() && gets;
        if in_place && reduction == Reduction::Reduce && quirks::cannot_reduce_in_place(root) {
            return None;
        }
        let from = if in_place { send.flat_unused() } else { send.flat_now(1, Read)? };
        let access = if in_place { Update } else { Write };
        let to = if gets { receive.flat_now(1, access)? } else { receive.flat_unused() };
        let primitive = if gets { to.primitive } else { from.primitive };
        let mut call =
            Reducing::of_primitives(reduction, (receive.count, primitive), op, in_place, root)?;
        self.run_flat(&from, &to, &mut call)
    }
}
