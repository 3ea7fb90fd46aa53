//! The identity by which the ranks of a communicator know it to be the same one, and its name.

use super::Comm;
use crate::{
    Rank, Result,
    group::Group,
    history::{self, History},
    job,
    routine::Routine,
    signature::Membership,
    sys,
};

/// How the ranks of a new communicator come by one identity for it.
#[derive(Clone, Copy)]
pub(crate) enum Origin<'p> {
    /// It exists from the start, with this identity and name.
    Predefined(u64, &'static str),
    /// The latest collective call on its parent has made it.
    Collective(&'p Comm, Routine),
    /// Its ranks have no call in common from which it would follow.
    Agreement(&'p Comm, &'static str),
    /// It may have processes outside the world.
    Outside(&'p Comm),
}

/// The rank in the world of a group's rank.
pub(crate) fn in_world(group: &Group, rank: Rank) -> Result<Rank> {
    let world = Group::adopt(query!(MPI_Comm_group(sys::COMM_WORLD))?)?;
    query!(MPI_Group_translate_ranks(group.raw(), 1, &rank, world.raw()))
}

impl Comm {
    /// Collective.
    pub(super) fn new_history(&self, origin: Origin<'_>) -> Result<History> {
        let leader = in_world(&self.group()?, 0)?;
        let other = if self.is_inter { in_world(&self.remote_group()?, 0)? } else { Rank::MAX };
        let (id, name) = match origin {
            Origin::Predefined(id, name) => (id, name.into()),
            Origin::Collective(parent, routine) => {
                // One call may make several, which then have different ranks.
                let id = parent.history.child_id(leader.min(other).unsigned_abs().into());
                (id, parent.name_of_child(&routine.name(false)))
            }
            Origin::Agreement(parent, how) => (
                if self.is_within_hidden() { self.agree_on_id()? } else { 0 },
                parent.name_of_child(how),
            ),
            Origin::Outside(_) => (0, "a communicator with other processes".into()),
        };
        let places = self.size + if self.is_inter { self.remote_size } else { 0 };
        let (place, first_group) = match leader < other || !self.is_inter {
            true => (self.rank, self.size),
            false => (self.remote_size + self.rank, self.remote_size),
        };
        Ok(History::new(Membership { id, place, places, first_group }, name))
    }

    /// As in `split of COMM_WORLD`. It names only the last few ancestors.
    pub(super) fn name_of_child(&self, how: &str) -> String {
        let lineage = format!("{how} of {}", self.history.name());
        lineage.split(" of ").take(3).collect::<Vec<_>>().join(" of ")
    }

    /// Collective. The ranks combine numbers of which none is ever used twice.
    fn agree_on_id(&self) -> Result<u64> {
        use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
        static SERIAL: AtomicU64 = AtomicU64::new(0);
        let own = history::mix(
            history::mix(0, job::rank().unsigned_abs().into()),
            SERIAL.fetch_add(1, Relaxed),
        );
        let combine = |given: u64| {
            let mut all = 0_u64;
            let (from, into) = ((&raw const given).cast(), (&raw mut all).cast());
            call!(MPI_Allreduce(from, into, 1, sys::INT64_T, sys::MAX, self.raw())).map(|()| all)
        };
        let heard = combine(own)?;
        // On an intercommunicator a group hears only of the other, and so of itself in a second round.
        Ok((if self.is_inter { heard ^ combine(heard)? } else { heard }).max(1))
    }
}
