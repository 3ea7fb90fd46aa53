//! Replacing the JVM by another program, which Java cannot do.

use std::{
    env,
    ffi::{OsStr, c_int},
    fs, io, mem,
    os::unix::{ffi::OsStrExt, process::CommandExt},
    process::Command,
    ptr,
};

/// Runs the words, which zeros separate, as this process. Returns only if that fails.
pub fn exec(words: &[u8]) -> io::Error {
    close_own_descriptors();
    // SAFETY: the set is emptied before it is used. The JVM blocks some signals in its threads.
    unsafe {
        let mut none: libc::sigset_t = mem::zeroed();
        libc::sigemptyset(&mut none);
        libc::pthread_sigmask(libc::SIG_SETMASK, &none, ptr::null_mut());
    }
    let mut words = words.split(|&byte| byte == 0).map(OsStr::from_bytes);
    Command::new(words.next().unwrap_or_default()).args(words).exec()
}

/// The ports and locks that the JVM holds must be free for the ranks. A descriptor that a launcher
/// has named in a variable, as in `PMI_FD`, stays open.
fn close_own_descriptors() {
    let number = |text: &OsStr| text.to_str()?.parse::<c_int>().ok();
    let named: Vec<_> = env::vars_os()
        .filter(|(name, _)| name.as_bytes().ends_with(b"_FD"))
        .filter_map(|(_, value)| number(&value))
        .collect();
    let open = fs::read_dir("/proc/self/fd").into_iter().flatten().flatten();
    for descriptor in open.filter_map(|entry| number(&entry.file_name())) {
        if descriptor > libc::STDERR_FILENO && !named.contains(&descriptor) {
            // SAFETY: this only sets a flag, which takes effect at `exec`.
            unsafe { libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC) };
        }
    }
}
