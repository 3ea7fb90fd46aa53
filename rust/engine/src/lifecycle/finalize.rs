//! Finalize, and the workarounds that it needs.

use std::{
    ptr,
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use crate::{
    Result, Tag,
    abort::report,
    dialect::Dialect,
    file::File,
    gate,
    handle::Object,
    job,
    library::{self, Quirk},
    observe::monitor,
    progress,
    request::{self, Purpose},
    sys,
    window::Window,
};

/// How long Finalize waits for other threads to leave MPI, and, where the ranks hold no barrier,
/// for sends that the program neither completed nor freed.
const PATIENCE: Duration = Duration::from_secs(5);

/// How long transfers that are under way get to finish once the gate is closed.
const SETTLING: Duration = Duration::from_millis(500);

/// Ends MPI. Unfinished sends get their chance, and pending receives are cancelled.
pub fn finalize() -> Result<()> {
    let pass = gate::enter()?;
    monitor::note_finishing();
    let together = Dialect::is_mpijava() && !job::is_mixed();
    if together {
        // Other threads go on serving the other ranks until all have come this far.
        progress::finish(query!(MPI_Ibarrier(sys::COMM_WORLD))?)?;
    } else {
        let deadline = Instant::now() + PATIENCE;
        request::drain(
            |it| matches!(it, Purpose::Send(send) if send.is_freed || Instant::now() < deadline),
        )?;
    }
    drop(pass);
    ensure!(gate::close(), State, "MPI is finalized.");

    let deadline = Instant::now() + PATIENCE;
    progress::wait_until(|| Ok(gate::threads_inside() == 0 || Instant::now() >= deadline))?;
    ensure!(
        gate::threads_inside() == 0,
        Other,
        "another thread is still in a send or a collective: let it finish first"
    );

    request::cancel_receives();
    let deadline = Instant::now() + SETTLING;
    let mut dropped = drop_unmatched_messages(deadline)?;
    request::drain(|_| Instant::now() < deadline)?;
    dropped.extend(drop_unmatched_messages(Instant::now() + SETTLING)?);
    let unsent = request::unfinished_sends().into_iter().map(|send| (send.to.rank, send.to.tag));
    let lost: Vec<_> = unsent.chain(dropped.into_iter().map(|tag| (job::rank(), tag))).collect();
    if let Some((rank, tag)) = lost.first() {
        report(format_args!(
            "{} message(s) were sent but never received, one of them to rank {rank} with tag {tag}",
            lost.len()
        ));
    }
    request::drain(|it| matches!(it, Purpose::File(_)))?;
    close_windows_and_files()?;
    sys::reap_all()?;
    avoid_hanging(together)?;
    call!(MPI_Finalize())
}

enum Collective {
    Window(Arc<Window>),
    File(Arc<File>),
}

/// Closes what the program left open. MPICH 4.0 over UCX aborts on an unfreed window.
fn close_windows_and_files() -> Result<()> {
    let mut all = Vec::new();
    for window in Window::unregister_all() {
        // Another rank may need one of these locks to get as far as Finalize.
        window.end_access()?;
        all.push((window.seniority, Collective::Window(window)));
    }
    all.extend(File::unregister_all().into_iter().map(|it| (it.seniority, Collective::File(it))));
    all.sort_by_key(|(seniority, _)| *seniority);
    all.iter().try_for_each(|(_, object)| match object {
        Collective::Window(window) => window.close(),
        Collective::File(file) => file.close(),
    })
}

/// Against [`Quirk::HangsInFinalize`]: every rank sends to every other, if all are here `together`,
/// and then pauses, so that none answers before it has asked.
fn avoid_hanging(together: bool) -> Result<()> {
    if !library::has(Quirk::HangsInFinalize) || !job::hydra_spans_hosts() {
        return Ok(());
    }
    if together {
        // Unlike `MPI_Alltoall`, this form never routes small blocks through other ranks.
        let starts: Vec<i32> = (0..job::size()).collect();
        let (ones, sent, mut got) =
            (vec![1; starts.len()], vec![0_u8; starts.len()], vec![0_u8; starts.len()]);
        let (from, into, n, at) =
            (sent.as_ptr().cast(), got.as_mut_ptr().cast(), ones.as_ptr(), starts.as_ptr());
        call!(MPI_Alltoallv(from, n, at, sys::BYTE, into, n, at, sys::BYTE, sys::COMM_WORLD))?;
    }
    thread::sleep(Duration::from_millis(200));
    Ok(())
}

/// Against [`Quirk::MindsUnreceivedMessages`]: receives them into no room, and returns their tags.
/// Those that arrive while `MPI_Finalize` runs do no harm.
fn drop_unmatched_messages(deadline: Instant) -> Result<Vec<Tag>> {
    /// A library may look at only a few arrivals for each probe.
    const PROBES: u32 = 64;
    let (mut tags, mut message) = (Vec::new(), sys::MESSAGE_NULL);
    if !library::has(Quirk::MindsUnreceivedMessages) {
        return Ok(tags);
    }
    for comm in [sys::COMM_WORLD, sys::COMM_SELF] {
        while Instant::now() < deadline {
            let probe = || {
                let mut found = 0;
                let status = query!(MPI_Improbe(
                    sys::ANY_SOURCE,
                    sys::ANY_TAG,
                    comm,
                    &mut found,
                    &mut message
                ))?;
                Ok((found != 0).then_some(status))
            };
            let Some(mut status) = progress::repeat(PROBES, probe)? else { break };
            tags.push(status.MPI_TAG);
            let mut raw = query!(MPI_Imrecv(ptr::dangling_mut(), 0, sys::BYTE, &mut message))?;
            progress::wait_until(|| {
                Ok(progress::test(&mut raw, &mut status).is_some() || Instant::now() >= deadline)
            })?;
        }
    }
    Ok(tags)
}
