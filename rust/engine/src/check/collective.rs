//! Comparing the ranks' arguments of a collective. One small reduction merges their signatures, and
//! keeps two that disagree if there are any. Counts that vary from rank to rank are compared by a sum.

use std::{
    ffi::{c_int, c_void},
    ptr,
};

use once_cell::sync::OnceCell;

use super::Site;
use crate::{
    Rank, Result, datatype, job, progress,
    signature::Signature,
    sys::{self, Owned, Raw, ffi},
};

/// The bytes that this rank sends to another in a call, and that it names as coming from there.
#[derive(Clone, Copy)]
pub(crate) struct Flow {
    /// The other's rank, as the program names it.
    pub peer: Rank,
    pub sent: isize,
    pub expected: isize,
}

/// This rank's side of a call.
pub(crate) struct Terms {
    pub signature: Signature,
    pub flows: Vec<Flow>,
    pub comm: ffi::MPI_Comm,
    pub place: Rank,
    pub places: Rank,
    pub first_group: Rank,
}

/// One rank's call.
#[derive(Clone, Copy)]
#[repr(C)]
struct Entry {
    signature: [u64; 2],
    rank: i64,
    site: Site,
}

/// The calls of some ranks.
#[derive(Clone, Copy)]
#[repr(C)]
struct Merged {
    /// Two that disagree, or else the least vague and another.
    entries: [Entry; 2],
    /// What they send less what they expect, with each pair of ranks weighted by a number of its own.
    balance: u64,
    is_inter: u64,
}

impl Entry {
    fn signature(&self) -> Signature {
        Signature::from_words(self.signature)
    }

    fn disagreement(&self, other: &Self, is_inter: bool) -> Option<&'static str> {
        let (own, theirs) = (self.signature(), other.signature());
        own.disagreement(theirs).or(own.differs_in_size(theirs, is_inter).then_some("count"))
    }

    fn describe(&self, first_group: Rank) -> String {
        let (signature, site) = (self.signature(), self.site.text());
        format!("{}({}) at {site}", signature.name(), signature.arguments(first_group).join(", "))
    }
}

impl Merged {
    fn disagreement(&self) -> Option<&'static str> {
        self.entries[0].disagreement(&self.entries[1], self.is_inter != 0)
    }

    fn with(self, other: Self) -> Self {
        let mut firsts = [self.entries[0], other.entries[0]];
        firsts.sort_by_key(|entry| (entry.signature().vagueness(), entry.rank));
        let disagreeing = [self, other].into_iter().find(|it| it.disagreement().is_some());
        let entries = disagreeing.map_or(firsts, |it| it.entries);
        Self { entries, balance: self.balance.wrapping_add(other.balance), ..self }
    }
}

unsafe extern "C" fn merge(
    from: *mut c_void,
    into: *mut c_void,
    count: *mut c_int,
    _: *mut ffi::MPI_Datatype,
) {
    let (from, into) = (from.cast::<Merged>(), into.cast::<Merged>());
    // SAFETY: MPI passes so many items of our datatype, and any bytes are a value of it.
    unsafe {
        for at in 0..(*count).unsigned_abs() as usize {
            into.add(at)
                .write_unaligned(from.add(at).read_unaligned().with(into.add(at).read_unaligned()));
        }
    }
}

/// A comparison that MPI has started. It must not move or be dropped until its request has finished.
pub(crate) struct Pending {
    pub request: Raw<ffi::MPI_Request>,
    own: Merged,
    all: Merged,
    first_group: Rank,
}

impl Pending {
    fn start(&mut self, given: *const Merged, comm: ffi::MPI_Comm) -> Result<()> {
        static MERGE: OnceCell<(Owned<ffi::MPI_Datatype>, Raw<ffi::MPI_Op>)> = OnceCell::new();
        let (unit, op) = MERGE.get_or_try_init(|| {
            let unit = query!(MPI_Type_contiguous(size_of::<Merged>().try_into()?, sys::BYTE))?;
            Result::Ok((datatype::commit(unit)?, Raw(query!(MPI_Op_create(Some(merge), 1))?)))
        })?;
        let (from, into) = (given.cast(), (&raw mut self.all).cast());
        self.request = Raw(query!(MPI_Iallreduce(from, into, 1, unit.get(), op.0, comm))?);
        Ok(())
    }

    /// For a non-blocking call, once the request has finished. On an intercommunicator it knows only
    /// the other group's calls, and so cannot judge the sum.
    pub fn conclude(&self) -> Result<()> {
        let is_inter = self.own.is_inter != 0;
        self.ensure_agreement(&if is_inter { self.all.with(self.own) } else { self.all })?;
        ensure!(is_inter || self.all.balance == 0, NotSame, "{}", self.imbalance());
        Ok(())
    }

    fn ensure_agreement(&self, all: &Merged) -> Result<()> {
        let Some(aspect) = all.disagreement() else { return Ok(()) };
        let (own, describe) = (&self.own.entries[0], |it: &Entry| it.describe(self.first_group));
        let [first, second] = &all.entries;
        match all.entries.iter().find(|it| own.disagreement(it, all.is_inter != 0).is_some()) {
            Some(other) => fail!(
                NotSame,
                "the ranks disagree in the {aspect} of a collective: this rank calls {}, but rank {} calls {}",
                describe(own),
                other.rank,
                describe(other)
            ),
            None => fail!(
                NotSame,
                "the ranks disagree in the {aspect} of a collective: rank {} calls {}, but rank {} calls {}",
                first.rank,
                describe(first),
                second.rank,
                describe(second)
            ),
        }
    }

    fn imbalance(&self) -> String {
        let own = &self.own.entries[0];
        let other = self.all.entries.iter().find(|it| it.rank != own.rank).unwrap_or(own);
        format!(
            "the ranks disagree in the counts of a collective, since one sends more or less than its \
             receiver names: this rank calls {}, and rank {} calls {}",
            own.describe(self.first_group),
            other.rank,
            other.describe(self.first_group)
        )
    }
}

impl Terms {
    /// For a non-blocking call, which must not wait for other ranks.
    pub fn start(&self) -> Result<Box<Pending>> {
        let entry = Entry {
            signature: self.signature.words(),
            rank: job::rank().into(),
            site: Site::new(super::site()),
        };
        let is_inter = self.first_group < self.places;
        let own = Merged {
            entries: [entry; 2],
            balance: self.balance(is_inter),
            is_inter: is_inter.into(),
        };
        let request = Raw(sys::REQUEST_NULL);
        let mut pending =
            Box::new(Pending { request, own, all: own, first_group: self.first_group });
        let given = &raw const pending.own;
        pending.start(given, self.comm).map(|()| pending)
    }

    #[allow(clippy::cast_sign_loss)] // The sum wraps around.
    fn balance(&self, is_inter: bool) -> u64 {
        let weight = |from: Rank, to: Rank| {
            let pair = ((from as u64) << 32 | to as u64)
                .wrapping_add(1)
                .wrapping_mul(0x2545_f491_4f6c_dd1d);
            (pair ^ pair >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15) | 1
        };
        let skipped = if is_inter && self.place < self.first_group { self.first_group } else { 0 };
        self.flows.iter().fold(0, |sum: u64, &Flow { peer, sent, expected }| {
            sum.wrapping_add(weight(self.place, skipped + peer).wrapping_mul(sent as u64))
                .wrapping_sub(weight(skipped + peer, self.place).wrapping_mul(expected as u64))
        })
    }

    /// For a blocking call: fails on all ranks if any two disagree.
    pub fn compare(&self) -> Result<()> {
        let mut pending = self.start()?;
        progress::finish(pending.request.0)?;
        let mut all = pending.all;
        if all.is_inter != 0 {
            // A group hears only of the other, and so of itself in a second round.
            pending.start(&all, self.comm)?;
            progress::finish(pending.request.0)?;
            all = all.with(pending.all);
        }
        pending.ensure_agreement(&all)?;
        if all.balance == 0 {
            return Ok(());
        }
        pending.all = all;
        let cause =
            self.own_imbalance(pending.own.entries[0])?.unwrap_or_else(|| pending.imbalance());
        fail!(NotSame, "{cause}")
    }

    /// Collective. Says with which rank this one disagrees in a count, if with any.
    fn own_imbalance(&self, entry: Entry) -> Result<Option<String>> {
        #[derive(Clone, Copy)]
        #[repr(C)]
        struct Told(Entry, isize, isize);
        let is_first_of_two = self.first_group < self.places && self.place < self.first_group;
        let peers = if is_first_of_two { self.places - self.first_group } else { self.first_group };
        let mut own = vec![Told(entry, 0, 0); peers.try_into()?];
        for flow in &self.flows {
            let Told(_, sent, expected) = &mut own[usize::try_from(flow.peer)?];
            (*sent, *expected) = (*sent + flow.sent, *expected + flow.expected);
        }
        let (mut theirs, size, byte) = (own.clone(), size_of::<Told>().try_into()?, sys::BYTE);
        let (from, into) = (ptr::from_ref(&own[..]).cast(), theirs.as_mut_ptr().cast());
        call!(MPI_Alltoall(from, size, byte, into, size, byte, self.comm))?;
        let amount = |bytes: isize| self.signature.element.amount(bytes as i64);
        Ok(own.iter().zip(&theirs).find_map(
            |(&Told(_, sent, expected), &Told(other, gives, takes))| {
                let (rank, call) = (other.rank, other.describe(self.first_group));
                let cause = match () {
                    () if sent != takes => {
                        format!(
                            "this rank sends {} to rank {rank}, which names {}",
                            amount(sent),
                            amount(takes)
                        )
                    }
                    () if expected != gives => {
                        format!(
                            "this rank names {} from rank {rank}, which sends {}",
                            amount(expected),
                            amount(gives)
                        )
                    }
                    () => return None,
                };
                Some(format!("the ranks disagree in the counts of a collective: {cause} in {call}"))
            },
        ))
    }
}
