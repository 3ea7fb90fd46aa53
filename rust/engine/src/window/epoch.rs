//! Synchronization. The engine follows the epochs itself: libraries differ in which mistakes they
//! report, and hang or crash on others.

use std::{
    collections::BTreeSet,
    mem,
    sync::atomic::{self, Ordering},
    time::Duration,
};

use super::Window;
use crate::{
    Rank, Result,
    group::Group,
    numbering::{PROC_NULL, UNDEFINED},
    os,
    progress::{self, Wait},
    routine::Routine,
    sys,
};

/// Our number for `MPI_MODE_NOSUCCEED`.
const NO_SUCCEED: i32 = 16;

/// The epochs that are open at this rank.
#[derive(Default)]
pub struct Epochs {
    locked: BTreeSet<Rank>,
    all_locked: bool,
    /// The targets named to `start`, in ascending order.
    started: Option<Vec<Rank>>,
    posted: bool,
    /// Whether the last fence allowed accesses.
    fenced: bool,
    /// The operations since the last call that finished them all.
    unfinished: u32,
}

impl Epochs {
    fn is_passive(&self) -> bool {
        self.all_locked || !self.locked.is_empty()
    }

    fn has_locked(&self, rank: Rank) -> bool {
        self.all_locked || self.locked.contains(&rank)
    }

    fn ensure_idle(&self) -> Result<()> {
        ensure!(!self.is_passive(), RmaSync, "this rank still holds a lock on the window");
        ensure!(self.started.is_none(), RmaSync, "an epoch was started and not completed");
        Ok(())
    }

    /// Counts an operation, and returns how many may be unfinished. Fails unless an epoch lets this
    /// rank reach `rank`.
    #[inline]
    pub fn note_access(&mut self, rank: Rank) -> Result<u32> {
        let open = match &self.started {
            Some(targets) => targets.binary_search(&rank).is_ok(),
            None if self.is_passive() => self.has_locked(rank),
            None => self.fenced,
        };
        ensure!(open, RmaSync, "no epoch is open for rank {rank}: call fence, lock or start first");
        self.unfinished = self.unfinished.wrapping_add(1);
        Ok(self.unfinished)
    }
}

/// Checks the assertions of a call, and returns them in the library's numbering.
fn assertions(ours: i32, allowed: i32) -> Result<i32> {
    use sys::{MODE_NOCHECK, MODE_NOPRECEDE, MODE_NOPUT, MODE_NOSTORE, MODE_NOSUCCEED};
    ensure!(ours & !allowed == 0, Assert, "assertion {ours} does not apply to this call");
    let modes = [MODE_NOCHECK, MODE_NOPRECEDE, MODE_NOPUT, MODE_NOSTORE, MODE_NOSUCCEED];
    Ok(sys::translate_flags(ours, &modes))
}

impl Window {
    /// Changes the epochs before a call, so that two threads cannot both make it, and changes them
    /// back if it fails.
    fn open(
        &self,
        enter: impl FnOnce(&mut Epochs) -> Result<()>,
        call: impl FnOnce(sys::ffi::MPI_Win) -> Result<()>,
        undo: impl FnOnce(&mut Epochs),
    ) -> Result<()> {
        self.epochs.with(enter)?;
        self.with_raw(call).inspect_err(|_| self.epochs.with(undo))
    }

    /// `MPI_Win_fence`.
    pub fn fence(&self, assertion: i32) -> Result<()> {
        let modes = assertions(assertion, 0b11110)?;
        let posted = self.epochs.with(|epochs| epochs.ensure_idle().map(|()| epochs.posted))?;
        ensure!(!posted, RmaSync, "an epoch was posted and not waited for");
        let _entered = self.enter(Routine::FENCE)?;
        self.with_raw(|raw| call!(MPI_Win_fence(modes, raw)))?;
        self.epochs.with(|it| (it.fenced, it.unfinished) = (assertion & NO_SUCCEED == 0, 0));
        Ok(())
    }

    /// `MPI_Win_lock`. The types are 1 for exclusive and 2 for shared.
    pub fn lock(&self, lock_type: i32, rank: Rank, assertion: i32) -> Result<()> {
        let lock_type = match lock_type {
            1 => sys::LOCK_EXCLUSIVE,
            2 => sys::LOCK_SHARED,
            _ => fail!(LockType, "{lock_type} is neither LOCK_EXCLUSIVE nor LOCK_SHARED"),
        };
        let modes = assertions(assertion, 1)?;
        if rank == PROC_NULL {
            return Ok(());
        }
        self.member(rank)?;
        let enter = |epochs: &mut Epochs| {
            ensure!(epochs.started.is_none(), RmaSync, "an epoch was started and not completed");
            ensure!(!epochs.has_locked(rank), RmaSync, "this rank has already locked rank {rank}");
            epochs.locked.insert(rank);
            Ok(())
        };
        let call = |raw| call!(MPI_Win_lock(lock_type, rank, modes, raw));
        self.open(enter, call, |epochs| _ = epochs.locked.remove(&rank))
    }

    /// `MPI_Win_unlock`.
    pub fn unlock(&self, rank: Rank) -> Result<()> {
        if rank == PROC_NULL {
            return Ok(());
        }
        self.member(rank)?;
        ensure!(
            self.epochs.with(|it| it.locked.remove(&rank)),
            RmaSync,
            "rank {rank} is not locked"
        );
        self.with_raw(|raw| call!(MPI_Win_unlock(rank, raw)))
    }

    /// `MPI_Win_lock_all`.
    pub fn lock_all(&self, assertion: i32) -> Result<()> {
        let modes = assertions(assertion, 1)?;
        self.open(
            |epochs| epochs.ensure_idle().map(|()| epochs.all_locked = true),
            |raw| call!(MPI_Win_lock_all(modes, raw)),
            |epochs| epochs.all_locked = false,
        )
    }

    /// `MPI_Win_unlock_all`.
    pub fn unlock_all(&self) -> Result<()> {
        ensure!(
            self.epochs.with(|it| mem::take(&mut it.all_locked)),
            RmaSync,
            "lockAll was not called"
        );
        self.with_raw(|raw| call!(MPI_Win_unlock_all(raw)))
    }

    /// `MPI_Win_flush`, or `MPI_Win_flush_local`.
    pub fn flush(&self, rank: Rank, local: bool) -> Result<()> {
        if rank == PROC_NULL {
            return Ok(());
        }
        self.member(rank)?;
        ensure!(self.epochs.with(|it| it.has_locked(rank)), RmaSync, "rank {rank} is not locked");
        self.with_raw(|raw| match local {
            true => call!(MPI_Win_flush_local(rank, raw)),
            false => call!(MPI_Win_flush(rank, raw)),
        })
    }

    /// `MPI_Win_flush_all`, or `MPI_Win_flush_local_all`.
    pub fn flush_all(&self, local: bool) -> Result<()> {
        ensure!(self.epochs.with(|it| it.is_passive()), RmaSync, "no rank is locked");
        self.with_raw(|raw| match local {
            true => call!(MPI_Win_flush_local_all(raw)),
            false => call!(MPI_Win_flush_all(raw)),
        })
    }

    /// Finishes all operations if this rank holds a lock, and returns whether it does.
    pub(super) fn flush_if_passive(&self) -> Result<bool> {
        let is_passive = self.epochs.with(|it| it.is_passive());
        if is_passive {
            self.epochs.with(|it| it.unfinished = 0);
            self.flush_all(false)?;
        }
        Ok(is_passive)
    }

    /// `MPI_Win_sync`. Outside a lock, where MPICH refuses it, it is a memory barrier.
    pub fn sync(&self) -> Result<()> {
        atomic::fence(Ordering::SeqCst);
        let passive = self.epochs.with(|it| it.is_passive());
        if passive { self.with_raw(|raw| call!(MPI_Win_sync(raw))) } else { Ok(()) }
    }

    fn ranks_of(&self, group: &Group) -> Result<Vec<Rank>> {
        let mut ranks = group.translate(&(0..group.size()?).collect::<Vec<_>>(), &self.group)?;
        ensure!(!ranks.contains(&UNDEFINED), Group, "the group has ranks outside the window's");
        ranks.sort_unstable();
        Ok(ranks)
    }

    /// `MPI_Win_start`.
    pub fn start(&self, group: &Group, assertion: i32) -> Result<()> {
        let (modes, targets) = (assertions(assertion, 1)?, self.ranks_of(group)?);
        self.open(
            |epochs| epochs.ensure_idle().map(|()| epochs.started = Some(targets)),
            |raw| call!(MPI_Win_start(group.raw(), modes, raw)),
            |epochs| epochs.started = None,
        )
    }

    /// `MPI_Win_complete`.
    pub fn complete(&self) -> Result<()> {
        ensure!(
            self.epochs.with(|it| it.started.take().is_some()),
            RmaSync,
            "no epoch was started"
        );
        self.epochs.with(|it| it.unfinished = 0);
        self.with_raw(|raw| call!(MPI_Win_complete(raw)))
    }

    /// `MPI_Win_post`.
    pub fn post(&self, group: &Group, assertion: i32) -> Result<()> {
        let modes = assertions(assertion, 0b1101)?;
        self.ranks_of(group)?;
        let enter = |epochs: &mut Epochs| {
            let was_posted = mem::replace(&mut epochs.posted, true);
            ensure!(!was_posted, RmaSync, "an epoch was posted and not waited for");
            Ok(())
        };
        let call = |raw| call!(MPI_Win_post(group.raw(), modes, raw));
        self.open(enter, call, |epochs| epochs.posted = false)
    }

    /// `MPI_Win_test`.
    pub fn test(&self) -> Result<bool> {
        ensure!(self.epochs.with(|it| it.posted), RmaSync, "no epoch was posted");
        let done = match self.raw {
            Some(raw) => query!(MPI_Win_test(raw.0))? != 0,
            None => self.epochs.with(|it| it.started.as_ref().is_none_or(Vec::is_empty)),
        };
        if done {
            self.epochs.with(|it| it.posted = false);
        }
        Ok(done)
    }

    /// `MPI_Win_wait`.
    pub fn wait(&self) -> Result<()> {
        self.waiter.store(os::thread::pointer(), Ordering::Relaxed);
        let outcome = progress::wait_for(Wait::WhileOpen, || Ok(self.test()?.then_some(())));
        self.waiter.store(0, Ordering::Relaxed);
        outcome.map(drop)
    }

    /// Ends the epochs for which other ranks may be waiting.
    pub(crate) fn end_access(&self) -> Result<()> {
        let (locked, all, started) =
            self.epochs.with(|it| (it.locked.clone(), it.all_locked, it.started.is_some()));
        locked.into_iter().try_for_each(|rank| self.unlock(rank))?;
        if all {
            self.unlock_all()?;
        }
        if started { self.complete() } else { Ok(()) }
    }

    /// Ends the other epochs. Collective.
    pub(super) fn end_exposure(&self) -> Result<()> {
        let has_ended = progress::holds_within(Duration::from_secs(5), || {
            Ok(!self.epochs.with(|it| it.posted) || self.test()?)
        })?;
        ensure!(has_ended, RmaSync, "an epoch was posted that its origins did not complete");
        // All ranks have made the same fences, so all make this one.
        let fenced = self.epochs.with(|it| it.fenced);
        if fenced && !self.seniority.foreign { self.fence(NO_SUCCEED) } else { Ok(()) }
    }
}
