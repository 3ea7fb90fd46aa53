//! This host's network cards that do RDMA.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

/// InfiniBand, RoCE, Omni-Path and EFA, then Slingshot, then Aries.
const CLASSES: [&str; 3] = ["/sys/class/infiniband", "/sys/class/cxi", "/sys/class/gni"];

fn entries(folder: impl AsRef<Path>) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

fn devices() -> impl Iterator<Item = PathBuf> {
    CLASSES.into_iter().flat_map(entries)
}

fn name(device: &Path) -> Option<String> {
    Some(device.file_name()?.to_string_lossy().into_owned())
}

/// Whether there is any.
pub fn has_device() -> bool {
    devices().next().is_some()
}

/// The names of those that have an active port, or that do not tell.
pub fn connected() -> BTreeSet<String> {
    let is_active = |port: PathBuf| {
        fs::read_to_string(port.join("state")).is_ok_and(|it| it.contains("ACTIVE"))
    };
    let is_connected = |ports: PathBuf| !ports.exists() || entries(ports).any(is_active);
    devices().filter(|it| is_connected(it.join("ports"))).filter_map(|it| name(&it)).collect()
}

/// The names of those that this process has open.
pub fn opened() -> BTreeSet<String> {
    let card = |file: PathBuf| {
        let own = name(&file).filter(|_| file.starts_with("/dev"))?;
        match fs::read_to_string(format!("/sys/class/infiniband_verbs/{own}/ibdev")) {
            Ok(card) => Some(card.trim().to_owned()),
            Err(_) => ["cxi", "hfi1", "kgni"].iter().any(|it| own.starts_with(it)).then_some(own),
        }
    };
    entries("/proc/self/fd").filter_map(|it| card(fs::read_link(it).ok()?)).collect()
}
