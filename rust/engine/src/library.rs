//! Which MPI library this is, and what it gets wrong. The workarounds stand beside the calls that
//! need them.
//!
//! A quirk holds up to the first version that was seen to be free of it. Where a later version must
//! not be worked round, the library itself is asked.

use std::{
    env,
    ffi::OsString,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

pub use mpi::environment::{time, time_resolution, version};
use once_cell::sync::Lazy;

use crate::{Result, mca, os, sys};

/// The library's name and version, in its own words.
pub fn description() -> String {
    let text = mpi::environment::library_version().unwrap_or_default();
    text.trim_end_matches(['\0', '\n']).to_owned()
}

/// The name of this host.
pub fn processor_name() -> Result<String> {
    match mpi::environment::processor_name() {
        Ok(name) => Ok(name),
        Err(error) => fail!(Other, "the host's name is not text: {error}"),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Vendor {
    OpenMpi,
    Mpich,
    Mvapich,
    Intel,
    /// Has Open MPI's insides under another name, as Fujitsu's has, and is taken to be of any age.
    OpenMpiKin,
    /// Taken for a descendant of MPICH, of any age.
    Unknown,
}

use Vendor::{Intel, Mpich, Mvapich, OpenMpi, OpenMpiKin, Unknown};

#[derive(Debug, PartialEq, Eq)]
struct Library {
    vendor: Vendor,
    version: (u32, u32),
    /// Whether this has MPICH's device for UCX.
    has_ch4_ucx: bool,
}

impl Library {
    fn loaded() -> Self {
        Self::parse(&description(), !os::process::symbol(c"ompi_mpi_comm_world").is_null())
    }

    fn parse(description: &str, has_open_mpi_inside: bool) -> Self {
        let names = [
            ("Open MPI", OpenMpi),
            ("MVAPICH", Mvapich),
            ("Intel", Intel),
            ("MPICH Version", Mpich),
        ];
        let first_line = description.lines().next().unwrap_or_default();
        let vendor = names.into_iter().find(|(name, _)| first_line.contains(name));
        let version = first_line.split([' ', '\t', 'v', ',']).find_map(|word| {
            let mut numbers = word.split(|letter: char| !letter.is_ascii_digit());
            Some((numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?))
        });
        let (vendor, version) = match vendor.map_or(Unknown, |(_, vendor)| vendor) {
            vendor if vendor != OpenMpi && has_open_mpi_inside => (OpenMpiKin, (0, 0)),
            vendor => (vendor, version.unwrap_or_default()),
        };
        Self { vendor, version, has_ch4_ucx: description.contains("ch4:ucx") }
    }

    fn is_open_mpi(&self) -> bool {
        matches!(self.vendor, OpenMpi | OpenMpiKin)
    }

    fn is_like_mpich(&self) -> bool {
        !self.is_open_mpi()
    }

    /// Whether this may have a fault of MPICH 4.0 that these later releases are free of.
    fn may_be_like_mpich_4(&self) -> bool {
        match self.vendor {
            OpenMpi | OpenMpiKin => false,
            Mpich => self.version < (5, 0),
            Mvapich => self.version < (4, 1),
            Intel => self.version < (2021, 19),
            Unknown => true,
        }
    }
}

macro_rules! quirks {
    (|$library:ident| $($(#[$doc:meta])* $quirk:ident: $condition:expr,)*) => {
        /// A fault of some libraries.
        #[derive(Clone, Copy)]
        pub(crate) enum Quirk {
            $($(#[$doc])* $quirk,)*
        }

        fn quirks_of($library: &Library) -> u64 {
            $(u64::from($condition) << Quirk::$quirk as u32)|*
        }
    };
}

quirks! { |library|
    /// Open MPI 4.1 and 5.0 write a too-long message past the end of a contiguous receive buffer in
    /// the RDMA protocols of `ob1`, over every transport.
    OverrunsReceives: library.is_open_mpi(),
    /// Their `cm` does so with a message that libfabric's `ofi_rxm` sends in segments.
    OverrunsInSegments: library.is_open_mpi(),
    /// Their `MPI_Init` can overwrite the start of `munmap` and its kin, which crashes any other
    /// thread that is in one of them.
    PatchesRunningCode: library.is_open_mpi(),
    /// Their `ob1` miscounts a short message from a rank to itself that meets a posted receive, and
    /// so truncates it in silence.
    TruncatesSelfSends: library.is_open_mpi(),
    /// Open MPI 4.1 takes locks at every level above `MPI_THREAD_SINGLE`, for 40 ns a message.
    LocksAboveSingle: library.is_open_mpi() && library.version < (5, 0),
    /// Open MPI 5.0's `MPI_Init` skips `PMIx_Init` if PMIx has been started, and so fails for lack of
    /// its own name. It still calls `PMIx_Finalize`.
    TakesOverPmix: library.vendor == OpenMpi && library.version == (5, 0),
    /// Later releases and Open MPI's kin may do the same with other insides, as may an unknown library.
    MayNotSharePmix: matches!(library.vendor, OpenMpiKin | Unknown)
        || library.vendor == OpenMpi && !((4, 0)..=(5, 0)).contains(&library.version),
    /// Open MPI 4.1 and 5.0 leave a blocking collective at its first truncated message, with its other receives
    /// still posted.
    LeavesReceivesPosted: library.is_open_mpi(),
    /// They take a vector's stride of -1 byte for "the extent of a block", and so move other bytes
    /// than the type names, also from outside the buffer.
    MisreadsStrideOfMinusOne: library.is_open_mpi(),
    /// Their AVX reductions saturate 8- and 16-bit sums: 20,000 + 20,000 gives 32,767.
    SaturatesNarrowSums: library.is_open_mpi(),
    /// Their windows accumulate pairs as if they had no padding, and lose part of them.
    IgnoresPadding: library.is_open_mpi(),
    /// Their non-blocking reduce and broadcast of 64 KiB or more can move in steps of a few KiB, one a
    /// poll. Such a poll is too short to tell from an empty one.
    MovesInSmallSteps: library.is_open_mpi(),
    /// They never finish a non-blocking read that meets the end of the file.
    HangsReadingPastTheEnd: library.is_open_mpi(),
    /// They wait for a peer on any string that they are given as a port.
    WaitsOnAnyPort: library.is_open_mpi(),
    /// Open MPI 5.0 can hang when ranks call `MPI_Fetch_and_op` on each other: see [`hangs_fetching`].
    HangsFetching: library.is_open_mpi(),
    /// Open MPI 4.1's `rdma` windows crash when they compare and swap 8 bytes through the
    /// shared-memory transport: see [`crashes_swapping_longs`].
    CrashesSwappingLongs: library.is_open_mpi() && library.version < (5, 0),
    /// MPICH 4.0's `MPI_Reduce` reads from the address of `MPI_IN_PLACE`, and so crashes, when the
    /// root is not rank 0 and the data are not small.
    CannotReduceInPlace: library.may_be_like_mpich_4(),
    /// In MPICH 4.0 and 5.0 and MVAPICH 4.1, `MPI_Reduce_scatter` in place uses `memcpy` on a long share
    /// that overlaps the start of the buffer. A build with checks then aborts.
    CannotReduceScatterInPlace: library.is_like_mpich(),
    /// MPICH 4.0 has MPI 4's functions for long counts, but those for windows, files and several collectives
    /// cut them to an `int`, and then abort, crash or move nothing.
    CutsLongCounts: library.may_be_like_mpich_4(),
    /// MPICH 5.0 still aborts on such an accumulation, and miscounts such a non-blocking read of a file.
    MishandlesLongTransfers: library.is_like_mpich(),
    /// MPICH 4.0's algorithms for collectives count bytes in `int`s, as some of Open MPI's do. Those of
    /// the `v` and `w` forms other than `MPI_Allgatherv` just send each block, and are free of that.
    OverflowsInLargeCollectives: library.is_open_mpi() || library.may_be_like_mpich_4(),
    /// MPICH 4.0's `MPI_Allgatherv` ignores the displacement on a communicator of one rank.
    MisplacesLoneBlock: library.may_be_like_mpich_4(),
    /// Over UCX it takes a window to start at the multiple of 16 bytes before its base, so other
    /// ranks reach the wrong bytes.
    RoundsWindowBase: library.may_be_like_mpich_4() && library.has_ch4_ucx,
    /// Over UCX and TCP it can hang in `MPI_Finalize`: a rank waits for each rank that it has sent
    /// to, and one that has nobody left to wait for answers no more. The hang is too rare to tell
    /// whether later releases have it.
    HangsInFinalize: library.has_ch4_ucx,
    /// MPICH 4.0 and 5.0, MVAPICH 4.1 and Intel MPI 2021 abort, crash or lose data when a message
    /// ends inside an element of the receive's datatype, as one of another type may.
    AbortsInsideElements: library.is_like_mpich(),
    /// They move the wrong data, or crash, for some types that involve a negative extent.
    MisreadsReversedTypes: library.is_like_mpich(),
    /// Their `MPI_Finalize` complains of a message that was never received, so we take it first.
    MindsUnreceivedMessages: library.is_like_mpich(),
    /// That of MPICH 5.0 and MVAPICH 4.1 even aborts or crashes on one.
    AbortsOnUnreceived: library.is_like_mpich() && !library.may_be_like_mpich_4(),
    /// The `MPI_Finalize` of MPICH and its kin does not move the sends that are unfinished, as the standard demands.
    AbandonsSendsInFinalize: library.is_like_mpich(),
    /// MPICH and its kin abort on an assertion when more than 2^18 requests exist. Each unfinished
    /// one-sided operation may take one.
    RunsOutOfRequests: library.is_like_mpich(),
    /// Without a launcher they fork and run whichever `mpiexec` is on the path, to spawn or to learn the
    /// size of the universe. If that is missing or not theirs, they wait for it for ever.
    RunsAnyMpiexec: library.is_like_mpich(),
    /// Over UCX the names of their ports exceed their own `MPI_MAX_PORT_NAME`.
    HasLongPortNames: library.has_ch4_ucx && !library.may_be_like_mpich_4(),
    /// Intel MPI 2021 truncates a message in silence if the receive has no room at all, or is posted
    /// while the message is arriving.
    TruncatesMessages: library.vendor == Intel,
    /// Its blocking collectives within a host do so with any block.
    TruncatesCollectives: library.vendor == Intel,
    /// They write outside their own memory if an item's data do not start at its origin, and outside
    /// the buffer for some other types that are not one run.
    MisplacesCopies: library.vendor == Intel,
    /// Its `MPI_Allgather` of a few KiB moves the wrong data if the two sides' types differ in size.
    ConfusesCounts: library.vendor == Intel,
    /// Its `MPI_Comm_disconnect` crashes if the library has unfinished work on the communicator. All
    /// that it otherwise does is `MPI_Comm_free`.
    CrashesInDisconnect: library.vendor == Intel,
    /// MVAPICH 4.1 never returns from `MPI_Dist_graph_create`.
    HangsInDistGraphCreate: library.vendor == Mvapich,
    /// Over libfabric's `tcp`, a receive without any room may never end if its message has data.
    HangsWithoutRoom: true,
    /// When a collective or a non-blocking write fails, Open MPI 4.1 and MPICH 4.0 report success,
    /// hang or crash. No library is known to be free of that.
    MishandlesFailedWrites: true,
    /// MPICH's ROMIO keeps its lock on the file when a write with gaps fails, so that the other ranks
    /// wait for ever.
    KeepsLockAfterFailure: library.is_like_mpich(),
    /// It keeps the shared position in a hidden file, and ends the job if it cannot write that.
    AbortsWithoutPointerFile: library.is_like_mpich(),
    /// It takes what a file's name has before a colon for the name of a driver, as in `ufs:data`.
    TakesDriverFromName: library.is_like_mpich(),
    /// It overlooks the padding of a pair such as `MPI_DOUBLE_INT` in another type, and ends the job
    /// on the pair itself.
    MisreadsPairsInFiles: library.is_like_mpich(),
    /// It refuses a view that overlaps itself in a writable file, and the other ranks then wait for ever.
    RefusesOverlapAlone: library.is_like_mpich(),
    /// Open MPI refuses `MPI_File_sync` on a rank that has a request on any other file, and the other
    /// ranks then wait for ever.
    RefusesSyncBesideRequests: library.is_open_mpi(),
    /// It takes a file's name of one letter for "/", and fails to open the file.
    MisreadsOneLetterNames: library.is_open_mpi(),
    /// Open MPI 4.1 copies a file's name, with a suffix, into 256 bytes of the stack.
    OverrunsOnLongFileNames: library.is_open_mpi() && library.version < (5, 0),
}

/// Whether this is MPICH, or a descendant whose launcher and windows were seen to act as MPICH's do.
pub(crate) fn is_mpich() -> bool {
    matches!(Library::loaded().vendor, Mpich | Mvapich | Intel)
}

static QUIRKS: AtomicU64 = AtomicU64::new(0);

/// Learns the library's quirks. Call before `MPI_Init`.
pub(crate) fn identify() {
    QUIRKS.store(quirks_of(&Library::loaded()), Relaxed);
}

#[inline(always)]
pub(crate) fn has(quirk: Quirk) -> bool {
    QUIRKS.load(Relaxed) >> quirk as u32 & 1 != 0
}

/// Whether [`Quirk::CrashesSwappingLongs`] applies to the transport in use: at the caller's own
/// rank, and at any rank of an allocated window. That transport swaps with the processor, so a swap
/// of ours is atomic with it; a network card's would not be. The components that are still loaded
/// after `MPI_Init` tell which is in use.
pub(crate) fn crashes_swapping_longs() -> bool {
    static TRANSPORT: Lazy<bool> = Lazy::new(|| {
        let loaded = os::process::loaded_libraries();
        let uses = |component: &&str| loaded.contains(&format!("/mca_{component}.so"));
        ["osc_rdma", "btl_vader"].iter().all(uses)
            && !["btl_openib", "btl_uct", "btl_ugni", "btl_ofi", "pml_ucx"].iter().any(uses)
    });
    has(Quirk::CrashesSwappingLongs) && *TRANSPORT
}

/// Whether [`Quirk::HangsFetching`] applies, as it does over UCX with `MPI_THREAD_MULTIPLE`.
pub(crate) fn hangs_fetching() -> bool {
    static HANGS: Lazy<bool> = Lazy::new(|| {
        has_ucx_pml() && query!(MPI_Query_thread()).is_ok_and(|level| level == sys::THREAD_MULTIPLE)
    });
    has(Quirk::HangsFetching) && *HANGS
}

/// Whether [`Quirk::MindsUnreceivedMessages`] applies, or Open MPI uses UCX, which warns of them on the
/// standard output.
pub(crate) fn minds_unreceived_messages() -> bool {
    static MINDS: Lazy<bool> = Lazy::new(|| has(Quirk::MindsUnreceivedMessages) || has_ucx_pml());
    *MINDS
}

fn has_ucx_pml() -> bool {
    mca::pml().is_some_and(|it| it == "ucx")
}

/// Whether one rank may pass `MPI_IN_PLACE` to a blocking allreduce or allgather while others do not. MPI
/// asks for it on all or none, but Open MPI and MPICH only skip a local copy for it. Their descendants,
/// and the libraries to which they can hand collectives, are not known to.
pub(crate) fn allows_in_place_alone() -> bool {
    static ALLOWS: Lazy<bool> = Lazy::new(|| {
        let loaded = os::process::loaded_libraries();
        matches!(Library::loaded().vendor, OpenMpi | Mpich)
            && !["/libhcoll.", "/libucc."].iter().any(|name| loaded.contains(name))
    });
    *ALLOWS
}

/// Whether Open MPI hands collectives to UCC or HCOLL. It does so only for its own operations, so a
/// rank with a kernel of ours would never meet one without.
pub(crate) fn offloads_collectives() -> bool {
    static OFFLOADS: Lazy<bool> = Lazy::new(|| {
        let is_on = |name| mca::integer(name).is_some_and(|value| value != 0);
        is_on(c"coll_ucc_enable") || is_on(c"coll_hcoll_enable") && os::rdma::has_device()
    });
    *OFFLOADS
}

/// Whether Open MPI has chosen `ob1` for messages, or a layer that may wrap it.
pub(crate) fn may_use_ob1() -> bool {
    mca::pml().is_none_or(|it| !["ucx", "cm", "yalla"].contains(&&*it))
}

/// Whether to ask for `MPI_THREAD_SERIALIZED` at least, because other threads than the first may
/// call. Where that costs time, it is left to the transports that care which thread calls them:
/// those of RDMA networks, which a setting can also force on a host without one.
pub(crate) fn needs_serialized() -> bool {
    let asks_for_one = |(name, value): (OsString, OsString)| {
        let setting = format!("{}={}", name.to_string_lossy(), value.to_string_lossy());
        let mut words = setting.split(|letter: char| !letter.is_alphanumeric());
        setting.starts_with("OMPI_MCA_")
            && !setting.contains("=^")
            && words.any(|word| ["ucx", "uct", "ofi", "cm", "psm", "psm2"].contains(&word))
    };
    !has(Quirk::LocksAboveSingle) || os::rdma::has_device() || env::vars_os().any(asks_for_one)
}

/// MPICH 4.0's `MPI_MIN` and `MPI_MAX` compare unsigned 16-bit integers as signed ones. Some
/// calls are refused for that, so the library itself is asked.
pub(crate) fn compares_chars_as_signed() -> bool {
    static SIGNED: Lazy<bool> = Lazy::new(|| {
        let (high, mut larger) = (0x8000_u16, 1_u16);
        let (from, into) = ((&raw const high).cast(), (&raw mut larger).cast());
        call!(MPI_Reduce_local(from, into, 1, sys::UINT16_T, sys::MAX)).is_err() || larger != high
    });
    *SIGNED
}

#[cfg(test)]
mod tests {
    use super::*;

    const OPEN_MPI_4: &str = "Open MPI v4.1.4, package: Debian OpenMPI, ident: 4.1.4";
    const OPEN_MPI_5: &str = "Open MPI v5.0.11, package: Open MPI Distribution, ident: 5.0.11";
    const MPICH_4: &str = "MPICH Version:\t4.0.2\nMPICH ABI:\t14:2:2\nMPICH Device:\tch4:ucx";
    const MPICH_5: &str = "MPICH Version:      5.0.2\nMPICH Device:       ch4:ucx ofi";
    const MVAPICH: &str = "MVAPICH Version:        4.1\nMVAPICH Device:         ch4:ucx ofi";
    const INTEL: &str = "Intel(R) MPI Library 2021.19.2 for Linux* OS";
    const FUJITSU: &str = "FUJITSU MPI Library 4.0.0 (4.0.1fj4.0.0)";
    const ALL: [&str; 8] =
        [OPEN_MPI_4, OPEN_MPI_5, MPICH_4, MPICH_5, MVAPICH, INTEL, FUJITSU, "Another"];

    fn parse(description: &str) -> Library {
        Library::parse(description, [OPEN_MPI_4, OPEN_MPI_5, FUJITSU].contains(&description))
    }

    fn having(quirk: Quirk) -> Vec<&'static str> {
        ALL.into_iter().filter(|it| quirks_of(&parse(it)) >> quirk as u32 & 1 != 0).collect()
    }

    #[test]
    fn vendor_and_version_are_read_from_each_library_s_own_words() {
        assert_eq!(
            ALL.map(parse).map(|it| (it.vendor, it.version)),
            [
                (OpenMpi, (4, 1)),
                (OpenMpi, (5, 0)),
                (Mpich, (4, 0)),
                (Mpich, (5, 0)),
                (Mvapich, (4, 1)),
                (Intel, (2021, 19)),
                (OpenMpiKin, (0, 0)),
                (Unknown, (0, 0))
            ]
        );
    }

    #[test]
    fn a_workaround_goes_to_the_versions_that_need_it_and_to_unknown_ones() {
        assert_eq!(having(Quirk::CrashesSwappingLongs), [OPEN_MPI_4, FUJITSU]);
        assert_eq!(having(Quirk::OverrunsReceives), [OPEN_MPI_4, OPEN_MPI_5, FUJITSU]);
        assert_eq!(having(Quirk::CannotReduceInPlace), [MPICH_4, "Another"]);
        assert_eq!(having(Quirk::TakesOverPmix), [OPEN_MPI_5]);
        assert_eq!(having(Quirk::MayNotSharePmix), [FUJITSU, "Another"]);
        assert_eq!(having(Quirk::RoundsWindowBase), [MPICH_4]);
        assert_eq!(having(Quirk::HasLongPortNames), [MPICH_5, MVAPICH]);
    }
}
