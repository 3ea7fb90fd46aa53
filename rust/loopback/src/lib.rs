//! Preloaded into the embedded MPICH's launcher, Hydra, which has no option for where it listens.
//! Its sockets are bound to loopback in place of all interfaces.

use std::{
    env,
    ffi::{OsStr, c_int},
    net::{Ipv4Addr, Ipv6Addr},
    os::unix::ffi::OsStrExt,
};

use libc::{sockaddr, sockaddr_in, sockaddr_in6, sockaddr_storage, socklen_t};

const PRELOAD: &str = "LD_PRELOAD";

#[used]
#[unsafe(link_section = ".init_array")]
static AT_LOAD: extern "C" fn() = spare_the_ranks;

/// Takes this library, which is first, out of `LD_PRELOAD`. The ranks listen where they like.
extern "C" fn spare_the_ranks() {
    let all = env::var_os(PRELOAD).unwrap_or_default();
    let others = all.as_bytes().splitn(2, |&byte| byte == b':').nth(1);
    // SAFETY: a process has one thread while its libraries are loaded.
    unsafe {
        match others.filter(|it| !it.is_empty()) {
            Some(others) => env::set_var(PRELOAD, OsStr::from_bytes(others)),
            None => env::remove_var(PRELOAD),
        }
    }
}

/// Stands in for the C library's `bind`.
///
/// # Safety
///
/// `address` must point to `length` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bind(socket: c_int, address: *const sockaddr, length: socklen_t) -> c_int {
    let bytes = size_of::<sockaddr_storage>().min(length as usize);
    // SAFETY: the copy is large enough for any address, and zeros are a valid one of each family.
    let status = unsafe {
        let mut copy: sockaddr_storage = std::mem::zeroed();
        let own = &raw mut copy;
        own.cast::<u8>().copy_from(address.cast(), bytes);
        match c_int::from(copy.ss_family) {
            libc::AF_INET => {
                (*own.cast::<sockaddr_in>()).sin_addr.s_addr =
                    Ipv4Addr::LOCALHOST.to_bits().to_be();
            }
            libc::AF_INET6 => {
                (*own.cast::<sockaddr_in6>()).sin6_addr.s6_addr = Ipv6Addr::LOCALHOST.octets();
            }
            _ => {}
        }
        libc::syscall(libc::SYS_bind, socket, own, bytes)
    };
    if status == 0 { 0 } else { -1 }
}
