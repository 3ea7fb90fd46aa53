//! The threads of this process.

use std::{arch::asm, ffi::c_int, fs, time::Duration};

/// A number that no other live thread has, and that is not zero. It takes one instruction.
#[inline(always)]
pub fn pointer() -> usize {
    let pointer;
    // SAFETY: this reads the register, or the word, that the ABI keeps for thread-local storage.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        asm!("mov {}, fs:0", out(reg) pointer, options(pure, nomem, nostack, preserves_flags));
        #[cfg(target_arch = "aarch64")]
        asm!("mrs {}, tpidr_el0", out(reg) pointer, options(pure, nomem, nostack, preserves_flags));
    }
    pointer
}

/// The kernel's number for this thread. That of the first thread is the process's.
pub fn id() -> i64 {
    // SAFETY: `gettid` takes no argument and cannot fail.
    unsafe { libc::syscall(libc::SYS_gettid) }
}

/// The time on a clock that all threads share and that never goes back.
pub fn now() -> Duration {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: this fills the struct, and cannot fail for this clock.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut time) };
    Duration::from_nanos((time.tv_sec * 1_000_000_000 + time.tv_nsec).unsigned_abs())
}

/// The processor's own count of time, which is far quicker to read. Its rate is not told.
#[inline(always)]
pub fn ticks() -> u64 {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every such processor has the instruction.
    let ticks = unsafe { std::arch::x86_64::_rdtsc() };
    #[cfg(target_arch = "aarch64")]
    // SAFETY: Linux lets programs read this register.
    let ticks = unsafe {
        let ticks;
        asm!("mrs {}, cntvct_el0", out(reg) ticks, options(nomem, nostack, preserves_flags));
        ticks
    };
    ticks
}

/// What each thread has in one of its files under `/proc`.
fn read_all(file: &str) -> impl Iterator<Item = String> {
    let tasks = fs::read_dir("/proc/self/task").into_iter().flatten().flatten();
    tasks.filter_map(move |task| fs::read_to_string(task.path().join(file)).ok())
}

/// Whether a thread is stopped, or waits for a disk or a page.
pub fn any_is_held_up() -> bool {
    read_all("stat").any(|stat| {
        stat.rsplit_once(") ").is_some_and(|(_, rest)| rest.starts_with(['D', 'T', 't']))
    })
}

/// Whether a thread has a name, of which the kernel keeps 15 bytes.
pub fn any_is_named(name: &str) -> bool {
    read_all("comm").any(|it| it.trim_end() == name)
}

fn membarrier(command: c_int) -> libc::c_long {
    // SAFETY: this takes no pointer.
    unsafe { libc::syscall(libc::SYS_membarrier, command, 0, 0) }
}

/// Whether the kernel offers [`fence_all`].
pub fn can_fence_all() -> bool {
    let needed = libc::c_long::from(libc::MEMBARRIER_CMD_PRIVATE_EXPEDITED);
    membarrier(libc::MEMBARRIER_CMD_QUERY).max(0) & needed != 0
}

/// Readies [`fence_all`], which takes milliseconds the first time.
pub fn prepare_fences() -> bool {
    membarrier(libc::MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED) == 0
}

/// Makes every thread order its memory accesses.
pub fn fence_all() {
    let fenced = prepare_fences() && membarrier(libc::MEMBARRIER_CMD_PRIVATE_EXPEDITED) == 0;
    assert!(fenced, "the kernel refused a barrier that it had offered");
}
