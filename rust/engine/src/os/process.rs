//! This process, its ancestors and its end.

use std::{
    ffi::{CStr, c_int, c_void},
    fs, io, iter,
    mem::ManuallyDrop,
    os::{
        fd::FromRawFd,
        unix::{fs::MetadataExt, process::parent_id},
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

fn parent(process: u32) -> Option<u32> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    status.lines().find_map(|line| line.strip_prefix("PPid:"))?.trim().parse().ok()
}

/// A process, its parent, and so on.
fn lineage(process: u32) -> impl Iterator<Item = u32> {
    iter::successors(Some(process), |&process| parent(process))
}

/// The words in a process's `cmdline` or `environ`.
fn words(process: u32, file: &str) -> Vec<String> {
    let bytes = fs::read(format!("/proc/{process}/{file}")).unwrap_or_default();
    String::from_utf8_lossy(&bytes).split('\0').map(str::to_owned).collect()
}

/// The first 15 bytes of the name of a process's program.
pub fn name_of(process: u32) -> String {
    words(process, "comm").concat().trim_end().to_owned()
}

/// The nearest ancestor with a part of a name.
pub fn ancestor(name: &str) -> Option<u32> {
    lineage(parent_id()).find(|&it| name_of(it).contains(name))
}

/// Whether a process has ended, reaped or not. This opens no file, so it also works when none can be.
pub fn is_gone(process: u32) -> bool {
    let program = fs::read_link(format!("/proc/{process}/exe"));
    program.is_err_and(|error| error.kind() == io::ErrorKind::NotFound)
}

/// The command line of the process that started that ancestor.
pub fn command_above(name: &str) -> Option<Vec<String>> {
    Some(words(parent(ancestor(name)?)?, "cmdline"))
}

/// How many children a process has, if the kernel tells.
pub fn count_children(process: u32) -> Option<usize> {
    let count = |thread: io::Result<fs::DirEntry>| {
        let children = fs::read_to_string(thread.ok()?.path().join("children")).ok()?;
        Some(children.split_whitespace().count())
    };
    fs::read_dir(format!("/proc/{process}/task")).ok()?.map(count).sum()
}

/// All descendants of the ancestor that gave this process a variable of the environment, each with
/// its value.
pub fn started_alike(variable: &str) -> Vec<(u32, String)> {
    let value = |process| {
        let own =
            |entry: &String| Some(entry.strip_prefix(variable)?.strip_prefix('=')?.to_owned());
        words(process, "environ").iter().find_map(own)
    };
    let giver = lineage(parent_id()).find(|&it| value(it).is_none());
    let all = fs::read_dir("/proc").into_iter().flatten().flatten();
    all.filter_map(|folder| folder.file_name().to_str()?.parse().ok())
        .filter_map(|process| Some((process, value(process)?)))
        .filter(|&(process, _)| lineage(process).any(|it| Some(it) == giver))
        .collect()
}

/// A text that has the path of each shared library that a process has loaded.
pub fn libraries_of(process: u32) -> String {
    fs::read_to_string(format!("/proc/{process}/maps")).unwrap_or_default()
}

/// The same for this process.
pub fn loaded_libraries() -> String {
    libraries_of(std::process::id())
}

/// The address of a variable that a loaded library exports, or null.
pub fn symbol(name: &CStr) -> *const c_void {
    // SAFETY: the name ends in a NUL.
    unsafe { libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()) }
}

/// The address of a function of one library, if that is loaded. It then stays so.
pub fn symbol_of(library: &CStr, name: &CStr) -> Option<*const c_void> {
    // SAFETY: the names end in a NUL, and this loads nothing.
    let address = unsafe {
        let library = libc::dlopen(library.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD);
        if library.is_null() { library } else { libc::dlsym(library, name.as_ptr()) }
    };
    (!address.is_null()).then_some(address.cast_const())
}

/// A descriptor that the process was started with. It is not closed.
pub fn descriptor(number: i32) -> ManuallyDrop<fs::File> {
    // SAFETY: nobody closes these. The JVM puts /dev/null in the place of a standard stream.
    ManuallyDrop::new(unsafe { fs::File::from_raw_fd(number) })
}

/// Whether two such descriptors lead to the same file, pipe or terminal.
pub fn are_one_file(first: i32, second: i32) -> bool {
    let identity = |number| descriptor(number).metadata().map(|it| (it.dev(), it.ino())).ok();
    identity(first) == identity(second)
}
