//! Comparing the ranks' arguments of a collective. One small reduction merges their signatures, and
//! keeps two that disagree if there are any. Counts and types that vary from rank to rank are compared by sums.

use std::ffi::{c_int, c_void};

use once_cell::sync::OnceCell;

use super::Site;
use crate::{
    Rank, Result,
    datatype::Element,
    job, progress,
    signature::{Membership, Signature},
    sys::{self, Owned, Raw, ffi},
};

/// What this rank sends to another in a call, or names as coming from there.
#[derive(Clone, Copy)]
pub(crate) struct Flow {
    /// The other's rank, as the program names it.
    pub peer: Rank,
    pub is_sent: bool,
    pub element: Element,
    pub bytes: isize,
}

/// This rank's side of a call.
pub(crate) struct OwnCall {
    pub signature: Signature,
    pub flows: Vec<Flow>,
    pub comm: ffi::MPI_Comm,
    pub member: Membership,
}

/// One rank's call.
#[derive(Clone, Copy)]
#[repr(C)]
struct Entry {
    signature: [u64; 2],
    rank: Rank,
    place: Rank,
    site: Site,
}

/// The calls of some ranks.
#[derive(Clone, Copy)]
#[repr(C)]
struct Merged {
    /// Two that disagree, or else the one that tells most and another.
    entries: [Entry; 2],
    sums: Sums,
    is_inter: u64,
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
struct Sums {
    /// The bytes that ranks send less those that they expect, with each pair of ranks weighted by a
    /// number of its own.
    bytes: u64,
    /// The same with each element weighted too.
    elements: u64,
    /// The flows that match every element. Beside one of those, the last sum means nothing.
    untyped: u64,
}

impl Sums {
    fn plus(self, other: Self) -> Self {
        Self {
            bytes: self.bytes.wrapping_add(other.bytes),
            elements: self.elements.wrapping_add(other.elements),
            untyped: self.untyped.wrapping_add(other.untyped),
        }
    }

    fn disagreement(self) -> Option<&'static str> {
        let types = self.elements != 0 && self.untyped == 0;
        if self.bytes != 0 { Some("counts") } else { types.then_some("types") }
    }
}

impl Entry {
    fn signature(&self) -> Signature {
        Signature::from_words(self.signature)
    }

    fn is_hub(&self) -> bool {
        self.place == self.signature().hub()
    }

    fn disagreement(&self, other: &Self, is_inter: bool) -> Option<&'static str> {
        let (own, theirs) = (self.signature(), other.signature());
        let found = match self.is_hub() || other.is_hub() {
            true => own.disagreement_as_hub(theirs),
            false => own.disagreement(theirs),
        };
        found.or(own.differs_in_size(theirs, is_inter).then_some("count"))
    }

    fn describe(&self, member: Membership) -> String {
        let (signature, site) = (self.signature(), self.site.text());
        format!("{}({}) at {site}", signature.name(), signature.arguments(member).join(", "))
    }
}

impl Merged {
    fn disagreement(&self) -> Option<&'static str> {
        self.entries[0].disagreement(&self.entries[1], self.is_inter != 0)
    }

    fn with(self, other: Self) -> Self {
        let mut firsts = [self.entries[0], other.entries[0]];
        firsts.sort_by_key(|entry| {
            (
                entry.signature().root == Signature::IDLE,
                !entry.is_hub(),
                entry.signature().vagueness(),
                entry.rank,
            )
        });
        let disagreeing = [self, other].into_iter().find(|it| it.disagreement().is_some());
        let entries = disagreeing.map_or(firsts, |it| it.entries);
        Self { entries, sums: self.sums.plus(other.sums), ..self }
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
    member: Membership,
}

impl Pending {
    fn start(&mut self, given: *const Merged, comm: ffi::MPI_Comm) -> Result<()> {
        static MERGE: OnceCell<(Owned<ffi::MPI_Datatype>, Raw<ffi::MPI_Op>)> = OnceCell::new();
        let (unit, op) = MERGE.get_or_try_init(|| {
            let unit = query!(MPI_Type_contiguous(size_of::<Merged>().try_into()?, sys::BYTE))?;
            Result::Ok((sys::commit(unit)?, Raw(query!(MPI_Op_create(Some(merge), 1))?)))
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
        match self.all.sums.disagreement().filter(|_| !is_inter) {
            Some(aspect) => fail!(NotSame, "{}", self.imbalance(aspect, None)),
            None => Ok(()),
        }
    }

    fn ensure_agreement(&self, all: &Merged) -> Result<()> {
        let Some(aspect) = all.disagreement() else { return Ok(()) };
        let (own, describe) = (&self.own.entries[0], |it: &Entry| it.describe(self.member));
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

    /// The cause is unknown unless this rank is one of the two that disagree.
    fn imbalance(&self, aspect: &str, cause: Option<String>) -> String {
        let own = &self.own.entries[0];
        let other = self.all.entries.iter().find(|it| it.rank != own.rank).unwrap_or(own);
        let [own, theirs] = [own, other].map(|it| it.describe(self.member));
        let cause = cause.unwrap_or_else(|| {
            format!("some rank sends what another does not name. This rank calls {own}, and rank {} calls {theirs}", other.rank)
        });
        format!("the ranks disagree in the {aspect} of a collective: {cause}")
    }
}

impl OwnCall {
    /// For a non-blocking call, which must not wait for other ranks.
    pub fn start(&self) -> Result<Box<Pending>> {
        let entry = Entry {
            signature: self.signature.words(),
            rank: job::rank(),
            place: self.member.place,
            site: Site::new(super::site()),
        };
        let is_inter = self.member.is_inter();
        let own = Merged { entries: [entry; 2], sums: self.sums(), is_inter: is_inter.into() };
        let request = Raw(sys::REQUEST_NULL);
        let mut pending = Box::new(Pending { request, own, all: own, member: self.member });
        let given = &raw const pending.own;
        pending.start(given, self.comm).map(|()| pending)
    }

    #[allow(clippy::cast_sign_loss)] // The sums wrap around.
    fn sums(&self) -> Sums {
        let sums = self.flows.iter().map(|&Flow { peer, is_sent, element, bytes }| {
            let (own, other) = (self.member.place, self.member.place_of(peer));
            let (from, to) = if is_sent { (own, other) } else { (other, own) };
            let pair = ((from as u64) << 32 | to as u64)
                .wrapping_add(1)
                .wrapping_mul(0x2545_f491_4f6c_dd1d);
            let weight = (pair ^ pair >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15) | 1;
            let untyped = (bytes > 0 && !element.is_typed()).into();
            let bytes = weight.wrapping_mul(if is_sent { bytes } else { -bytes } as u64);
            Sums { bytes, elements: bytes.wrapping_mul(element as u64), untyped }
        });
        sums.fold(Sums::default(), Sums::plus)
    }

    /// For a blocking call: fails on all ranks if any two disagree.
    pub fn compare(&self) -> Result<()> {
        let mut pending = self.start()?;
        progress::finish(pending.request.0)?;
        let mut all = pending.all;
        if all.is_inter != 0 {
            // A group hears only of the other, and so of itself in a second round. Sums go back once.
            let is_leader = self.member.rank_at(self.member.place) == 0;
            let heard = Merged { sums: if is_leader { all.sums } else { Sums::default() }, ..all };
            pending.start(&heard, self.comm)?;
            progress::finish(pending.request.0)?;
            all = all.with(pending.all);
        }
        pending.ensure_agreement(&all)?;
        let Some(aspect) = all.sums.disagreement() else { return Ok(()) };
        pending.all = all;
        let message = pending.imbalance(aspect, self.own_imbalance(pending.own.entries[0])?);
        fail!(NotSame, "{message}")
    }

    /// Collective. Says with which rank this one disagrees, if with any.
    fn own_imbalance(&self, entry: Entry) -> Result<Option<String>> {
        /// A call, with the bytes and the element that it expects from a rank, and that it sends there.
        #[derive(Clone, Copy)]
        #[repr(C)]
        struct Told(Entry, [(i64, usize); 2]);
        let peers = self.member.peers();
        let mut own = vec![Told(entry, [(0, Element::Unknown as usize); 2]); peers.try_into()?];
        for flow in &self.flows {
            let told = &mut own[usize::try_from(flow.peer)?].1[usize::from(flow.is_sent)];
            *told = (told.0 + flow.bytes as i64, flow.element as usize);
        }
        let (mut theirs, size, byte) = (own.clone(), size_of::<Told>().try_into()?, sys::BYTE);
        let (from, into) = (own.as_ptr().cast(), theirs.as_mut_ptr().cast());
        call!(MPI_Alltoall(from, size, byte, into, size, byte, self.comm))?;
        let difference = |own: (i64, usize), theirs: (i64, usize)| {
            let [one, other] = [own, theirs].map(|it| Element::ALL[it.1 % Element::COUNT]);
            let differs = own.0 != theirs.0 || own.0 > 0 && one.conflicts_with(other);
            differs.then(|| [one.amount(own.0), other.amount(theirs.0)])
        };
        Ok(own.iter().zip(&theirs).find_map(
            |(&Told(_, [expected, sent]), &Told(other, [takes, gives]))| {
                let (rank, call) = (other.rank, other.describe(self.member));
                if let Some([own, theirs]) = difference(sent, takes) {
                    return Some(format!(
                        "this rank sends {own} to rank {rank}, which names {theirs} in {call}"
                    ));
                }
                let [own, theirs] = difference(expected, gives)?;
                Some(format!(
                    "this rank names {own} from rank {rank}, which sends {theirs} in {call}"
                ))
            },
        ))
    }
}
