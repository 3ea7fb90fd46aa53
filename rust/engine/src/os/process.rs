//! This process, its ancestors and its end.

use std::{
    ffi::{c_int, c_void},
    fs, io,
    os::{
        linux::net::SocketAddrExt,
        unix::{net::SocketAddr, process::parent_id},
    },
    ptr,
};

/// Ends the process without running any handler.
pub fn exit_at_once(status: i32) -> ! {
    // SAFETY: `_exit` takes any status.
    unsafe { libc::_exit(status) }
}

/// Ends the process by a signal.
pub fn kill() {
    // SAFETY: the signal ends this process.
    unsafe { libc::raise(libc::SIGKILL) };
}

/// Has `exit` run a handler, which is told the status. Returns whether it will.
pub fn at_exit(handler: extern "C" fn(c_int, *mut c_void)) -> bool {
    unsafe extern "C" {
        safe fn on_exit(handler: extern "C" fn(c_int, *mut c_void), data: *mut c_void) -> c_int;
    }
    on_exit(handler, ptr::null_mut()) == 0
}

/// The command line of the process that started the nearest ancestor with a part of a name.
pub fn command_above(name: &str) -> Option<Vec<Vec<u8>>> {
    let parent = |process: u32| -> Option<u32> {
        let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
        status.lines().find_map(|line| line.strip_prefix("PPid:"))?.trim().parse().ok()
    };
    let mut ancestor = parent_id();
    while !fs::read_to_string(format!("/proc/{ancestor}/comm")).ok()?.contains(name) {
        ancestor = parent(ancestor)?;
    }
    let command = fs::read(format!("/proc/{}/cmdline", parent(ancestor)?)).ok()?;
    Some(command.split(|&byte| byte == 0).map(Vec::from).collect())
}

/// A text that has the path of each shared library that is loaded.
pub fn loaded_libraries() -> String {
    fs::read_to_string("/proc/self/maps").unwrap_or_default()
}

/// The address of a socket on this host that leaves no file behind.
pub fn socket_address(name: &str) -> io::Result<SocketAddr> {
    SocketAddr::from_abstract_name(name)
}
