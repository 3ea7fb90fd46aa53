//! The calls that a report can name, and what each API calls them.

use serde::{Deserialize, Serialize};

use crate::dialect::Dialect;

macro_rules! routines {
    ($($name:ident $open_mpi:literal $(or $mpijava:literal)?,)*) => {
        /// The operations of the dispatch table in its order, and then the calls without buffers.
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        #[repr(u8)]
        pub enum Routine {
            $($name,)*
        }

        pub(crate) const ALL: &[Routine] = &[$(Routine::$name,)*];

        /// Open MPI's name, and then mpiJava's unless that differs only in letter case.
        const NAMES: &[&[&str]] = &[$(&[$open_mpi $(, $mpijava)?],)*];
    };
}

routines! {
    SEND "send", BSEND "bSend", SSEND "sSend", RECV "recv", SENDRECV "sendRecv", PROBE "probe",
    MPROBE "mProbe", WAITSOME "waitSome", WAITALL "waitAll",
    BARRIER "barrier", BCAST "bcast", GATHER "gather", GATHERV "gatherv", SCATTER "scatter",
    SCATTERV "scatterv", ALLGATHER "allGather", ALLGATHERV "allGatherv", ALLTOALL "allToAll",
    ALLTOALLV "allToAllv", ALLTOALLW "allToAllw", NEIGHBOR_ALLGATHER "neighborAllGather",
    NEIGHBOR_ALLGATHERV "neighborAllGatherv", NEIGHBOR_ALLTOALL "neighborAllToAll",
    NEIGHBOR_ALLTOALLV "neighborAllToAllv",
    REDUCE "reduce", ALLREDUCE "allReduce", REDUCE_SCATTER "reduceScatter" or "Reduce_scatter",
    REDUCE_SCATTER_BLOCK "reduceScatterBlock", SCAN "scan", EXSCAN "exScan",
    REDUCE_LOCAL "reduceLocal",
    PUT "put", GET "get", ACCUMULATE "accumulate", GET_ACCUMULATE "getAccumulate",
    COMPARE_AND_SWAP "compareAndSwap",
    READ_AT "readAt", READ_AT_ALL "readAtAll", READ "read", READ_ALL "readAll",
    READ_SHARED "readShared", READ_ORDERED "readOrdered", WRITE_AT "writeAt",
    WRITE_AT_ALL "writeAtAll", WRITE "write", WRITE_ALL "writeAll", WRITE_SHARED "writeShared",
    WRITE_ORDERED "writeOrdered",
    PACK "pack", UNPACK "unpack", FILL_OPERAND "operand", RETURN_OPERAND "operand",
    FINGERPRINT "fingerprint",

    TEST "test", DUP "dup" or "clone", SPLIT "split", SPLIT_TYPE "splitType", CREATE "create",
    INTERCOMM_CREATE "createIntercomm" or "Create_intercomm", MERGE "merge",
    CART_CREATE "createCart" or "Create_cart", CART_SUB "sub",
    GRAPH_CREATE "createGraph" or "Create_graph", DIST_GRAPH_CREATE "createDistGraph",
    DIST_GRAPH_CREATE_ADJACENT "createDistGraphAdjacent",
    TYPED_BARRIER "barrier", TYPED_SUM "sum", TYPED_MIN "min", TYPED_MAX "max", TYPED_ANY "any",
    TYPED_ALL "all", TYPED_PREFIX_SUM "prefixSum", TYPED_BROADCAST "broadcast",
    TYPED_SCATTER "scatter", TYPED_GATHER "gather", TYPED_ALL_GATHER "allGather",
    TYPED_ALL_TO_ALL "allToAll", TYPED_REDUCE "reduce", TYPED_ALL_REDUCE "allReduce",
    TYPED_SCAN "scan", TYPED_CONCAT "concat", TYPED_RUN "run", TYPED_EXCHANGE "exchange",
    WIN_CREATE "new Win", WIN_ALLOCATE "Win.allocate", WIN_CREATE_DYNAMIC "new dynamic Win",
    FENCE "fence", WIN_FREE "free",
    OPEN "new File", CLOSE "close", SET_SIZE "setSize", PREALLOCATE "preallocate",
    SET_INFO "setInfo", SET_ATOMICITY "setAtomicity", SYNC "sync", SET_VIEW "setView",
    SEEK_SHARED "seekShared",
}

impl Routine {
    /// A number past the last stands for that one.
    #[inline(always)]
    pub fn from_ordinal(ordinal: u8) -> Self {
        ALL[usize::from(ordinal).min(ALL.len() - 1)]
    }

    /// Whether it is a collective of `TypedComm`, which has the same names under both APIs.
    #[inline(always)]
    pub fn is_typed(self) -> bool {
        (Self::TYPED_BARRIER..=Self::TYPED_EXCHANGE).contains(&self)
    }

    /// The routine that the program has called. A collective has no tag, so a typed call puts its own
    /// routine there.
    #[inline(always)]
    pub fn alias(self, tag: i32) -> Self {
        if tag == 0 || !(Self::BARRIER..=Self::EXSCAN).contains(&self) {
            return self;
        }
        let named = Self::from_ordinal(tag.to_le_bytes()[0]);
        if named.is_typed() { named } else { self }
    }

    /// Its name in the program's API, or that of its non-blocking form.
    pub fn name(self, is_nonblocking: bool) -> String {
        let capital = |name: &str| name[..1].to_uppercase() + &name[1..];
        match (NAMES[self as usize], Dialect::is_mpijava() && !self.is_typed()) {
            ([_, name], true) => (*name).to_owned(),
            (names, true) if is_nonblocking => format!("I{}", names[0].to_lowercase()),
            (names, true) => capital(&names[0].to_lowercase()),
            (names, false) => match self {
                _ if !is_nonblocking => names[0].to_owned(),
                Self::BSEND | Self::SSEND | Self::MPROBE => format!("i{}", names[0]),
                _ => format!("i{}", capital(names[0])),
            },
        }
    }

    /// Whether every rank of an intracommunicator must name blocks of one size.
    pub fn has_equal_blocks(self) -> bool {
        matches!(
            self,
            Self::BCAST | Self::GATHER | Self::SCATTER | Self::ALLGATHER | Self::ALLTOALL
        )
    }

    /// Whether it works on a file's contents, which may take any time.
    pub fn uses_storage(self) -> bool {
        (Self::READ_AT..=Self::WRITE_ORDERED).contains(&self) || self >= Self::OPEN
    }
}
