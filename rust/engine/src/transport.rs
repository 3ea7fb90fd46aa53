//! What the library has chosen to carry messages.
//!
//! Open MPI names its components. UCX and libfabric tell only the library what they use, so that is
//! read from what they have opened: a network card, or a port on which to listen.

use std::{collections::BTreeSet, env, sync::OnceLock};

use crate::{Result, library, mca, os};

/// Whether `MPI_Init` has opened a TCP port.
static LISTENS: OnceLock<bool> = OnceLock::new();

/// Runs `MPI_Init`, and notes what only that can show.
pub(crate) fn watch<T>(init: impl FnOnce() -> Result<T>) -> Result<T> {
    let before = os::socket::tcp_listeners();
    let result = init()?;
    LISTENS.get_or_init(|| !os::socket::tcp_listeners().is_subset(&before));
    Ok(result)
}

/// A layer of the library, and the ways that it has to other processes.
struct Transport {
    layer: String,
    has_shared_memory: bool,
    /// The networks other than TCP, by the name of their card or their component.
    networks: BTreeSet<String>,
    has_tcp: bool,
}

impl Transport {
    fn chosen() -> Self {
        let layer = match mca::pml().as_deref() {
            Some("cm") => mca::mtl().unwrap_or_else(|| "cm".to_owned()),
            Some(pml) => pml.to_owned(),
            None => netmod(&library::description()),
        };
        if let Some(btls) = mca::btls().filter(|_| layer == "ob1") {
            // By default `ofi` and `uct` serve windows alone.
            let is_network =
                |btl: &String| ["openib", "portals4", "ugni", "usnic"].contains(&&**btl);
            return Self {
                layer,
                has_shared_memory: btls
                    .iter()
                    .any(|btl| ["sm", "smcuda", "vader"].contains(&&**btl)),
                has_tcp: btls.iter().any(|btl| btl == "tcp"),
                networks: btls.into_iter().filter(is_network).collect(),
            };
        }
        Self {
            layer,
            has_shared_memory: false,
            networks: os::rdma::opened(),
            has_tcp: LISTENS.get() == Some(&true),
        }
    }

    fn cure(&self) -> &'static str {
        match &*self.layer {
            "ob1" => {
                "Load an Open MPI that was built with UCX or libfabric, and ask for that with \
                 OMPI_MCA_pml=ucx or cm, which fails if it cannot be had. For THREAD_MULTIPLE, UCX \
                 must have been built with threads"
            }
            "ucx" => {
                "Unset UCX_TLS and UCX_NET_DEVICES, and see whether `ucx_info -d` lists the device"
            }
            "ofi" => "Unset FI_PROVIDER, and see whether `fi_info` lists a provider for the device",
            _ => "Load an MPI that was built for this network",
        }
    }
}

/// The network module of MPICH or a descendant. Of several it takes the first, unless it is told.
fn netmod(description: &str) -> String {
    let device = description.lines().find_map(|line| Some(line.split_once("Device:")?.1.trim()));
    match device.map(|device| device.strip_prefix("ch4:").ok_or(device)) {
        Some(Ok(built)) => {
            let told = ["MPIR_CVAR_CH4_NETMOD", "MPICH_CH4_NETMOD"].map(|name| env::var(name).ok());
            let first = built.split([' ', ',', ':']).next().unwrap_or(built);
            let told = told.into_iter().flatten().find(|name| !name.is_empty());
            told.map_or_else(|| first.to_owned(), |name| name.to_lowercase())
        }
        Some(Err(older)) => older.to_owned(),
        // Intel's and Cray's name no device.
        None if os::process::loaded_libraries().contains("/libfabric.") => "ofi".to_owned(),
        None => "the library's own".to_owned(),
    }
}

/// A few words such as "ob1 over shared memory and TCP". Call after `MPI_Init`.
pub fn description() -> String {
    let Transport { layer, has_shared_memory, networks, has_tcp } = Transport::chosen();
    let layer = match &*layer {
        "ucx" => "UCX",
        "ofi" => "libfabric",
        other => other,
    };
    let mut ways = Vec::from_iter(has_shared_memory.then(|| "shared memory".to_owned()));
    ways.extend(networks);
    ways.extend(has_tcp.then(|| "TCP".to_owned()));
    match ways.is_empty() {
        true => format!("{layer}, within this host"),
        false => format!("{layer} over {}", ways.join(" and ")),
    }
}

/// A warning with its likely cure, if the library would use TCP beside a better network.
pub fn tcp_fallback() -> Option<String> {
    let (transport, idle) = (Transport::chosen(), Vec::from_iter(os::rdma::connected()));
    (transport.has_tcp && transport.networks.is_empty() && !idle.is_empty()).then(|| {
        format!(
            "Messages between hosts would use TCP, although this host has the RDMA device {}. {}.",
            idle.join(" and "),
            transport.cure()
        )
    })
}
