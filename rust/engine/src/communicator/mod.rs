//! Communicators: their facts, the checks of ranks and tags, and their constructors.

mod identity;

use std::{
    collections::BTreeMap,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, AtomicI32, AtomicU8, Ordering},
    },
};

pub(crate) use identity::{Origin, in_world};
use once_cell::sync::OnceCell;

use crate::{
    Error, Rank, Result, Tag,
    datatype::Element,
    dialect::Dialect,
    error::Class,
    frame::numbered,
    group::Group,
    handle::{Handle, Kind, Object, Table},
    history::{self, Entered, History},
    info::Info,
    job,
    library::{self, Quirk},
    numbering::{self, ANY_SOURCE, ANY_TAG, Comparison, PROC_NULL, UNDEFINED},
    request,
    routine::Routine,
    signature::{Membership, Signature},
    singleton,
    sys::{self, Owned, Raw, ffi, lock},
};

/// An intra- or intercommunicator. The library always returns its errors to us.
pub struct Comm {
    raw: Owned<ffi::MPI_Comm>,
    rank: Rank,
    size: Rank,
    /// The size of the remote group, or else of the local one.
    remote_size: Rank,
    is_inter: bool,
    is_ours: AtomicBool,
    /// Its topology, once that has been asked for.
    pub(crate) neighborhood: OnceCell<Neighborhood>,
    errhandler: AtomicU8,
    ready: AtomicBool,
    /// Its collective calls.
    pub(crate) history: History,
    /// The rank in the world of each peer, as far as that has been asked for.
    world_ranks: Mutex<BTreeMap<Rank, Rank>>,
}

numbered! {
    /// What an error on a communicator does.
    Errhandler {
        /// It is thrown, also if the program itself reports it.
        Default "DEFAULT",
        /// It is thrown, unless the program itself reports it.
        Return "RETURN",
        /// It ends the job.
        Fatal "FATAL",
    }
}

/// What calls need of a topology. Asking the library each time would cost more than they take.
#[derive(Default)]
pub(crate) struct Neighborhood {
    /// How many blocks a neighbourhood collective receives and sends, if there is a topology.
    pub degrees: Option<(i32, i32)>,
    /// A grid's extents, its periods and this rank's coordinates.
    pub grid: Option<[Vec<i32>; 3]>,
    /// The dimensions of a grid in which both neighbours are the same rank.
    pub doubled: Vec<usize>,
}

/// A duplicate of the world for the engine's own messages. A mixed job has none.
pub(crate) const HIDDEN: Handle = Kind::Communicator.predefined(2);

static COMMS: Table<Comm> = Table::new();
static PREDEFINED: OnceCell<Vec<Arc<Comm>>> = OnceCell::new();
static LARGEST_TAG: AtomicI32 = AtomicI32::new(0);

impl Object for Comm {
    const KIND: Kind = Kind::Communicator;

    fn table() -> &'static Table<Self> {
        &COMMS
    }

    #[inline]
    fn predefined() -> &'static [Arc<Self>] {
        PREDEFINED.get().map_or(&[], |comms| comms)
    }

    #[inline]
    fn ensure_ready(&self) -> Result<()> {
        let ready = self.ready.load(Ordering::Acquire);
        ensure!(
            ready,
            Comm,
            "the communicator's duplication has failed, or has not been waited for"
        );
        Ok(())
    }
}

/// Sets up the predefined communicators, once the job is identified.
pub(crate) fn start() -> Result<()> {
    let adopt = |raw, id, name| Comm::describe(raw, Origin::Predefined(id, name)).map(Arc::new);
    let own = history::mix(3, job::rank().unsigned_abs().into());
    let mut comms = vec![
        adopt(Owned::predefined(sys::COMM_WORLD), 1, "COMM_WORLD")?,
        adopt(Owned::predefined(sys::COMM_SELF), own, "COMM_SELF")?,
    ];
    if !job::is_mixed() {
        let hidden = Owned::new(query!(MPI_Comm_dup(sys::COMM_WORLD))?)?;
        comms.push(adopt(hidden, 2, "the body of an object message")?);
    }
    LARGEST_TAG.store(predefined_attribute(0)?.unwrap_or(32767), Ordering::Relaxed);
    PREDEFINED.get_or_init(|| comms);
    Ok(())
}

/// Explains the failure of a call that needs a new communicator of the library, as a window does
/// too. Libraries have no error class for having run out of them.
#[cold]
pub(crate) fn explain_shortage(error: Error, windows: usize) -> Error {
    /// MPICH has 2,048 and needs some itself.
    const FEWEST: usize = 1000;
    let existing = Comm::all().len() - Comm::predefined().len() + windows;
    if existing < FEWEST || !matches!(error.class(), Class::Other | Class::Intern | Class::NoMem) {
        return error;
    }
    log::info!("{error}");
    Error::new(
        error.class(),
        format_args!(
            "this MPI library has no room for more than the {existing} communicators and windows \
             that exist: call {} on those that are no longer needed",
            if Dialect::is_mpijava() { "Free" } else { "free" }
        ),
    )
}

/// The predefined attributes, by our keys.
pub(crate) const ATTRIBUTES: [&str; 7] =
    ["TAG_UB", "HOST", "IO", "WTIME_IS_GLOBAL", "APPNUM", "LASTUSEDCODE", "UNIVERSE_SIZE"];

pub(crate) const APPNUM: usize = 4;

/// A predefined attribute of the world.
pub fn predefined_attribute(key: usize) -> Result<Option<i32>> {
    let keys = [
        sys::TAG_UB,
        sys::HOST,
        sys::IO,
        sys::WTIME_IS_GLOBAL,
        sys::APPNUM,
        sys::LASTUSEDCODE,
        sys::UNIVERSE_SIZE,
    ];
    let Some(&key) = keys.get(key) else { fail!(Keyval, "{key} is not a predefined key") };
    if key == sys::UNIVERSE_SIZE && singleton::lacks_launcher() {
        return Ok(None);
    }
    let mut value: *const i32 = std::ptr::null();
    if query!(MPI_Comm_get_attr(sys::COMM_WORLD, key, (&raw mut value).cast()))? == 0 {
        return Ok(None);
    }
    // SAFETY: MPI gives each of these attributes as a pointer to an int of its own.
    let value = unsafe { *value };
    let is_rank = key == sys::HOST || key == sys::IO;
    Ok(Some(if is_rank { numbering::rank_from_library(value) } else { value }))
}

/// Checks the tag of a send.
#[inline]
pub(crate) fn send_tag(tag: Tag) -> Result<Tag> {
    let largest = LARGEST_TAG.load(Ordering::Relaxed);
    ensure!((0..=largest).contains(&tag), Tag, "tag {tag} is outside 0 to {largest}");
    Ok(tag)
}

/// Checks the tag of a receive, and returns it in the library's numbering.
#[inline]
pub(crate) fn receive_tag(tag: Tag) -> Result<Tag> {
    if tag == ANY_TAG { Ok(sys::ANY_TAG) } else { send_tag(tag) }
}

impl Comm {
    fn describe(raw: Owned<ffi::MPI_Comm>, origin: Origin<'_>) -> Result<Self> {
        let parent = match origin {
            Origin::Predefined(..) => None,
            Origin::Collective(parent, _)
            | Origin::Agreement(parent, _)
            | Origin::Outside(parent) => Some(parent),
        };
        call!(MPI_Comm_set_errhandler(raw.get(), sys::ERRORS_RETURN))?;
        let is_inter = query!(MPI_Comm_test_inter(raw.get()))? != 0;
        let size = query!(MPI_Comm_size(raw.get()))?;
        let mut comm = Self {
            rank: query!(MPI_Comm_rank(raw.get()))?,
            size,
            remote_size: if is_inter { query!(MPI_Comm_remote_size(raw.get()))? } else { size },
            is_inter,
            is_ours: AtomicBool::new(false),
            neighborhood: OnceCell::new(),
            errhandler: AtomicU8::new(parent.map_or(Errhandler::Default, Self::errhandler) as u8),
            ready: AtomicBool::new(true),
            history: History::new(Membership::default(), String::new()),
            world_ranks: Mutex::default(),
            raw,
        };
        // Only an intercommunicator brings in processes that its parent lacks.
        let is_inherited = !is_inter && (size == 1 || parent.is_some_and(Self::is_ours));
        if is_inherited || !job::is_mixed() && (parent.is_none() || comm.is_within_world()?) {
            comm.declare_ours();
        } else if !job::is_mixed() {
            job::expect_outsiders();
        }
        comm.history = comm.new_history(origin)?;
        Ok(comm)
    }

    fn is_within_world(&self) -> Result<bool> {
        let world = Self::predefined()[0].group()?;
        Ok(self.group()?.difference(&world)?.size()? == 0
            && (!self.is_inter || self.remote_group()?.difference(&world)?.size()? == 0))
    }

    /// Takes over a new communicator. It is `None` on the ranks left out.
    pub(crate) fn adopt(origin: Origin<'_>, made: Result<ffi::MPI_Comm>) -> Result<Option<Self>> {
        let raw = made.map_err(|error| explain_shortage(error, 0))?;
        if raw == sys::COMM_NULL {
            return Ok(None);
        }
        Self::describe(Owned::new(raw)?, origin).map(Some)
    }

    /// Makes a communicator from this one, by a call of all its ranks.
    pub(crate) fn child(
        &self,
        routine: Routine,
        make: impl FnOnce() -> Result<ffi::MPI_Comm>,
    ) -> Result<Option<Self>> {
        let _entered = self.enter(routine)?;
        Self::adopt(Origin::Collective(self, routine), make())
    }

    /// Notes a blocking collective call without data.
    pub(crate) fn enter(&self, routine: Routine) -> Result<Entered<'_>> {
        self.history.enter(routine, self.raw())
    }

    /// Notes a typed collective or one on objects, which the caller makes out of others. `root` is
    /// negative if it has none. If this returns true, [`Self::end_objects`] must follow.
    pub fn begin_objects(&self, operation: u8, root: Rank) -> Result<bool> {
        let routine = Routine::from_ordinal(operation);
        let signature = Signature {
            element: if routine.is_typed() { Element::Unknown } else { Element::Objects },
            root: root.max(Signature::NO_ROOT),
            ..Signature::of(routine)
        };
        Ok(self.history.enter_with((signature, 0), self.raw(), || Ok(Vec::new()))?.0.keep())
    }

    /// Ends the call that [`Self::begin_objects`] has begun.
    pub fn end_objects(&self) {
        self.history.leave();
    }

    /// Sets what reports call it.
    pub fn rename(&self, name: String) {
        self.history.rename(name);
    }

    /// Whether every rank is known to run this engine, and so joins what we add to the program's
    /// calls. All ranks get the same answer, without communication.
    #[inline]
    pub(crate) fn is_ours(&self) -> bool {
        self.is_ours.load(Ordering::Relaxed)
    }

    /// For a caller whose own collective shows that all ranks run this engine. All must call this.
    pub fn declare_ours(&self) {
        self.is_ours.store(true, Ordering::Relaxed);
    }

    /// Whether the hidden communicator reaches all its ranks.
    pub fn is_within_hidden(&self) -> bool {
        self.is_ours() && !job::is_mixed()
    }

    /// The rank in the world of a peer, which must belong to the world.
    pub fn world_rank(&self, peer: Rank) -> Result<Rank> {
        if let Some(&known) = lock(&self.world_ranks).get(&peer) {
            return Ok(known);
        }
        let peers = if self.is_inter { self.remote_group()? } else { self.group()? };
        let found = in_world(&peers, self.peer("dest", peer)?)?;
        lock(&self.world_ranks).insert(peer, found);
        Ok(found)
    }

    #[inline]
    pub(crate) fn raw(&self) -> ffi::MPI_Comm {
        self.raw.get()
    }

    /// The rank of this process in the local group.
    #[inline]
    pub fn rank(&self) -> Rank {
        self.rank
    }

    /// The size of the local group.
    #[inline]
    pub fn size(&self) -> Rank {
        self.size
    }

    /// Whether this joins two groups.
    #[inline]
    pub fn is_inter(&self) -> bool {
        self.is_inter
    }

    /// The number of ranks that can be sent to: the remote group's, if there is one.
    #[inline]
    pub fn remote_size(&self) -> Rank {
        self.remote_size
    }

    /// Whether a source or a destination is this very process.
    #[inline]
    pub(crate) fn is_own(&self, rank: Rank) -> bool {
        rank == self.rank && !self.is_inter
    }

    /// What errors do here.
    pub fn errhandler(&self) -> Errhandler {
        Errhandler::from_ordinal(self.errhandler.load(Ordering::Relaxed))
    }

    /// Sets that by its ordinal, here and on the communicators that are made from this one.
    pub fn set_errhandler(&self, ordinal: u8) {
        self.errhandler.store(ordinal, Ordering::Relaxed);
    }

    /// Whether errors end the job instead of being thrown.
    pub fn is_fatal(&self) -> bool {
        self.errhandler() == Errhandler::Fatal
    }

    /// Checks a peer's rank, and returns it in the library's numbering.
    #[inline]
    pub(crate) fn peer(&self, name: &str, rank: Rank) -> Result<Rank> {
        if rank == PROC_NULL {
            return Ok(sys::PROC_NULL);
        }
        let last = self.remote_size - 1;
        ensure!((0..=last).contains(&rank), Rank, "{name} {rank} is outside the ranks 0 to {last}");
        Ok(rank)
    }

    /// As [`Self::peer`], with the wildcard.
    #[inline]
    pub(crate) fn source(&self, rank: Rank) -> Result<Rank> {
        if rank == ANY_SOURCE { Ok(sys::ANY_SOURCE) } else { self.peer("source", rank) }
    }

    /// Checks that a rank belongs to the local group.
    pub(crate) fn member(&self, name: &str, rank: Rank) -> Result<Rank> {
        let last = self.size - 1;
        ensure!((0..=last).contains(&rank), Rank, "{name} {rank} is outside the ranks 0 to {last}");
        Ok(rank)
    }

    #[inline]
    pub(crate) fn ensure_intra(&self) -> Result<()> {
        ensure!(!self.is_inter(), Comm, "this call does not work on an intercommunicator");
        Ok(())
    }

    /// The local group.
    pub fn group(&self) -> Result<Group> {
        Group::adopt(query!(MPI_Comm_group(self.raw()))?)
    }

    /// The remote group of an intercommunicator.
    pub fn remote_group(&self) -> Result<Group> {
        Group::adopt(query!(MPI_Comm_remote_group(self.raw()))?)
    }

    /// `MPI_Comm_compare`.
    pub fn compare(&self, other: &Self) -> Result<Comparison> {
        query!(MPI_Comm_compare(self.raw(), other.raw())).map(Comparison::from_library)
    }

    /// `MPI_Comm_dup`, or `MPI_Comm_dup_with_info`.
    pub fn duplicate(&self, info: Option<&Info>) -> Result<Option<Self>> {
        self.child(Routine::DUP, || match info {
            Some(info) => query!(MPI_Comm_dup_with_info(self.raw(), info.raw())),
            None => query!(MPI_Comm_dup(self.raw())),
        })
    }

    /// `MPI_Comm_idup`. Returns the handles of the duplicate and of the request that makes it usable.
    pub fn start_duplicate(parent: Handle) -> Result<[Handle; 2]> {
        struct Birth(Arc<Comm>);
        impl Drop for Birth {
            fn drop(&mut self) {
                self.0.ready.store(self.0.raw.is_owned(), Ordering::Release);
            }
        }
        let mut raw = Box::new(Raw(sys::COMM_NULL));
        let comm = Self::find(parent)?;
        request::ensure_room()?;
        let signature = Signature { is_nonblocking: true, ..Signature::of(Routine::DUP) };
        let pending = comm.history.enter_with((signature, 0), comm.raw(), || Ok(Vec::new()))?.1;
        let (number, name) = (comm.history.calls(), comm.name_of_child(&signature.name()));
        let request = query!(MPI_Comm_idup(comm.raw(), &mut raw.0))
            .map_err(|error| explain_shortage(error, 0))?;
        let duplicate = Arc::new(Self {
            raw: Owned::new(raw.0)?,
            errhandler: AtomicU8::new(comm.errhandler() as u8),
            ready: AtomicBool::new(false),
            neighborhood: OnceCell::new(),
            is_ours: AtomicBool::new(comm.is_ours()),
            history: comm.history.child(name),
            world_ranks: Mutex::default(),
            ..*comm
        });
        let kept = (Birth(duplicate.clone()), raw, comm);
        let on_failure = Box::new(move |error| {
            let all = &kept;
            let (Birth(duplicate), ..) = all;
            // The library has freed it.
            duplicate.raw.forget();
            explain_shortage(error, 0)
        });
        Ok([
            Self::register(duplicate),
            request::start_creation(request, on_failure, (parent, number, pending)),
        ])
    }

    /// `MPI_Comm_split`.
    pub fn split(&self, colour: i32, key: i32) -> Result<Option<Self>> {
        ensure!(colour >= 0 || colour == UNDEFINED, Arg, "colour {colour} is negative");
        let colour = if colour == UNDEFINED { sys::UNDEFINED } else { colour };
        self.child(Routine::SPLIT, || query!(MPI_Comm_split(self.raw(), colour, key)))
    }

    /// `MPI_Comm_split_type`: the ranks that share memory with this one, if it takes part.
    pub fn split_shared(&self, takes_part: bool, key: i32, info: &Info) -> Result<Option<Self>> {
        let kind = if takes_part { sys::COMM_TYPE_SHARED } else { sys::UNDEFINED };
        self.child(Routine::SPLIT_TYPE, || {
            query!(MPI_Comm_split_type(self.raw(), kind, key, info.raw()))
        })
    }

    /// `MPI_Comm_create`.
    pub fn create(&self, group: &Group) -> Result<Option<Self>> {
        self.ensure_includes(group)?;
        self.child(Routine::CREATE, || query!(MPI_Comm_create(self.raw(), group.raw())))
    }

    /// `MPI_Comm_create_group`.
    pub fn create_group(&self, group: &Group, tag: Tag) -> Result<Option<Self>> {
        self.ensure_includes(group)?;
        let tag = send_tag(tag)?;
        if group.rank()? == UNDEFINED {
            return Ok(None);
        }
        Self::adopt(
            Origin::Agreement(self, "createGroup"),
            query!(MPI_Comm_create_group(self.raw(), group.raw(), tag)),
        )
    }

    pub(crate) fn ensure_includes(&self, group: &Group) -> Result<()> {
        let outsiders = group.difference(&self.group()?)?.size()?;
        ensure!(
            outsiders == 0,
            Group,
            "{outsiders} of the group's ranks are not in the communicator"
        );
        Ok(())
    }

    /// `MPI_Intercomm_create`, with this as the local communicator. Only the leader needs a peer.
    pub fn intercomm_create(
        &self,
        leader: Rank,
        peer: Option<&Self>,
        remote_leader: Rank,
        tag: Tag,
    ) -> Result<Option<Self>> {
        self.ensure_intra()?;
        let tag = send_tag(tag)?;
        let mut bridge = self.raw();
        if self.member("local leader", leader)? == self.rank {
            let Some(peer) = peer else { fail!(Comm, "the leader's peer communicator is null") };
            ensure!(remote_leader != PROC_NULL, Rank, "the remote leader is PROC_NULL");
            peer.peer("remote leader", remote_leader)?;
            let is_self = !peer.is_inter() && remote_leader == peer.rank;
            ensure!(!is_self, Rank, "remote leader {remote_leader} is the local leader itself");
            bridge = peer.raw();
        }
        let _entered = self.enter(Routine::INTERCOMM_CREATE)?;
        let made = query!(MPI_Intercomm_create(self.raw(), leader, bridge, remote_leader, tag));
        Self::adopt(Origin::Agreement(self, "intercommunicator"), made)
    }

    /// `MPI_Intercomm_merge`.
    pub fn merge(&self, high: bool) -> Result<Option<Self>> {
        self.child(Routine::MERGE, || query!(MPI_Intercomm_merge(self.raw(), high.into())))
    }

    /// `MPI_Comm_get_info`.
    pub fn info(&self) -> Result<Info> {
        Info::adopt(query!(MPI_Comm_get_info(self.raw()))?)
    }

    /// `MPI_Comm_set_info`.
    pub fn set_info(&self, info: &Info) -> Result<()> {
        if info.raw() == sys::INFO_NULL {
            return Ok(());
        }
        call!(MPI_Comm_set_info(self.raw(), info.raw()))
    }

    /// `MPI_Comm_disconnect`, unless a request or another thread uses the communicator.
    pub fn disconnect(handle: Handle) -> Result<()> {
        let mut raw = Self::unregister_unused(handle)?.raw.disown();
        if library::has(Quirk::CrashesInDisconnect) {
            return call!(MPI_Comm_free(&mut raw));
        }
        call!(MPI_Comm_disconnect(&mut raw))
    }

    /// Ends a handle, and the communicator once no call or request uses it.
    pub fn free(handle: Handle) -> Result<()> {
        drop(Self::unregister(handle)?);
        sys::reap()
    }
}
