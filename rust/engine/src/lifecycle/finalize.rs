//! Finalize, and the workarounds that it needs.

use std::{
    ptr,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    thread,
    time::{Duration, Instant},
};

use crate::{
    Result, Tag,
    abort::report,
    check::notes,
    communicator::{Comm, HIDDEN},
    dialect::Dialect,
    file::File,
    frame::Envelope,
    gate,
    handle::Object,
    job,
    library::{self, Quirk},
    lifeline,
    numbering::{ANY_SOURCE, ANY_TAG},
    observe::{
        audit, profile,
        pulse::{self, Stage},
    },
    os, pmix, progress,
    request::{self, PostedSend, Purpose},
    sys,
    window::Window,
};

/// How long Finalize waits for other threads to leave MPI.
const PATIENCE: Duration = Duration::from_secs(5);

/// How long transfers that are under way get to finish once no rank starts any more.
const SETTLING: Duration = Duration::from_millis(500);

/// How long a rank of a mixed job waits for its sends before it says so.
const SILENCE: Duration = Duration::from_secs(10);

/// The first half of Finalize, after which the caller can still test its requests. It keeps them
/// moving until all ranks have come this far, unless the job is mixed. Other threads go on serving the
/// other ranks meanwhile.
pub fn await_all_ranks() -> Result<()> {
    static HAS_MET: AtomicBool = AtomicBool::new(false);
    drop(gate::enter()?);
    profile::note_end();
    if !HAS_MET.load(Relaxed) {
        pulse::set_stage(Stage::Finalizing(os::thread::pointer()));
    }
    let Some(hidden) = Comm::find_predefined(HIDDEN).filter(|_| !HAS_MET.load(Relaxed)) else {
        return Ok(());
    };
    let has_open = !Window::all().is_empty() || !File::all().is_empty();
    if has_open && !Dialect::is_mpijava() {
        // Another rank may be closing one of them before it calls Finalize.
        close_gate()?;
        close_windows_and_files()?;
        gate::reopen();
    }
    let _pass = gate::enter()?;
    HAS_MET.store(true, Relaxed);
    progress::finish(query!(MPI_Ibarrier(hidden.raw()))?)?;
    pulse::set_stage(Stage::Met);
    Ok(())
}

/// Ends MPI. Unfinished sends get their chance, and pending receives are cancelled. If another thread
/// stays in the library this fails, and may be called again. Returns what `--check` has found wrong.
pub fn finalize() -> Result<Vec<String>> {
    await_all_ranks()?;
    close_gate()?;
    close_windows_and_files()?;
    if let Some(hidden) = Comm::find_predefined(HIDDEN) {
        audit::audit(hidden)?;
    }
    profile::conclude()?;
    let faults = unreceived_messages()?;
    settle_messages()?;
    avoid_hanging()?;
    sys::reap_all()?;
    call!(MPI_Finalize())?;
    lifeline::release();
    pmix::finalize();
    pulse::set_stage(Stage::Ended);
    profile::conclude_alone();
    Ok(faults)
}

/// Under `--check`, describes the messages to this rank that no receive has taken or could take.
fn unreceived_messages() -> Result<Vec<String>> {
    let postings =
        request::postings().into_iter().filter(|it| matches!(it.1, Purpose::Receive { .. }));
    let receives: Vec<_> = postings
        .map(|(.., it)| (Comm::inspect(it.owner, |comm| comm.history.member.id), it.peer))
        .collect();
    notes::unreceived(|(id, source, tag)| {
        let admits = |from: &Envelope| {
            [ANY_SOURCE, source].contains(&from.rank) && [ANY_TAG, tag].contains(&from.tag)
        };
        receives.iter().any(|(own, from)| own.is_none_or(|own| own == id && admits(from)))
    })
}

/// Lets no thread in, and ends the waits of those inside. If one cannot be ended, none is.
fn close_gate() -> Result<()> {
    gate::end_turns();
    let await_until_deadline =
        |holds: fn() -> bool| progress::holds_within(PATIENCE, || Ok(holds()));
    if await_until_deadline(|| gate::threads_inside() <= progress::interruptible_waits())? {
        if job::is_mixed() && progress::interruptible_waits() > 0 && !gate::is_exiting() {
            report(format_args!(
                "Finalize ends the wait of another thread, although other ranks may still work. If \
                 all ranks run mpi4j, MPI4J_MIXED_JOB=0 lets it go on until they have finished"
            ));
        }
        ensure!(gate::close(), State, "MPI is finalized.");
        if await_until_deadline(|| gate::threads_inside() == 0)? {
            return Ok(());
        }
        gate::reopen();
    }
    pulse::set_stage(Stage::Running);
    fail!(Other, "another thread is still in a send or a collective: let it finish first")
}

/// Ends the receives and sends that are left, and reports the messages that nobody has received.
fn settle_messages() -> Result<()> {
    request::cancel_receives();
    let (start, mut dropped) = (Instant::now(), Vec::new());
    // In a mixed job the receiver may only be late, and only some libraries wait for it themselves.
    let must_wait = job::is_mixed() && library::has(Quirk::AbandonsSendsInFinalize);
    // Any poll may answer a rank that is already in `MPI_Finalize`, which then stops answering.
    let polls_harm =
        library::has(Quirk::HangsInFinalize) && !library::has(Quirk::AbortsOnUnreceived);
    if polls_harm && job::spans_hosts() && job::is_mixed() && !request::any(|_| true) {
        return Ok(());
    }
    let mut has_spoken = false;
    request::drain(
        |_| true,
        || {
            dropped.extend(drop_unmatched_messages()?);
            if start.elapsed() < SETTLING {
                return Ok(!request::any(|_| true));
            }
            let sends = request::unfinished_sends();
            let awaited = sends.iter().find(|send| must_wait && !send.is_to_self);
            if let Some(send) = awaited.filter(|_| !has_spoken && start.elapsed() >= SILENCE) {
                has_spoken = true;
                report(format_args!(
                    "Finalize is still waiting for rank {} to receive a message with tag {}. If all \
                     ranks run mpi4j, MPI4J_MIXED_JOB=0 lets it tell when nobody will",
                    send.to.rank, send.to.tag
                ));
            }
            Ok(awaited.is_none())
        },
    )?;
    let is_lost = |send: &PostedSend| !send.is_hidden && (send.is_to_self || !job::is_mixed());
    let unsent = request::unfinished_sends().into_iter().filter(is_lost).map(|send| send.to);
    let received = dropped.into_iter().map(|tag| Envelope { rank: job::rank(), tag });
    let lost: Vec<_> = unsent.chain(received).collect();
    // With notes, their receivers name them all.
    if let Some(Envelope { rank, tag }) = lost.first().filter(|_| !notes::are_sent()) {
        report(format_args!(
            "{} message(s) were sent but never received, one of them to rank {rank} with tag {tag}",
            lost.len()
        ));
    }
    Ok(())
}

enum Collective {
    Window(Arc<Window>),
    File(Arc<File>),
}

/// Closes what the program left open. MPICH 4.0 over UCX aborts on an unfreed window.
fn close_windows_and_files() -> Result<()> {
    let is_transfer = |it| matches!(it, Purpose::File(_));
    request::drain(is_transfer, || Ok(!request::any(is_transfer)))?;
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

/// Against [`Quirk::HangsInFinalize`]: every rank sends to every other and then pauses, so that none
/// answers before it has asked. In a mixed job the others would neither join in nor wait.
fn avoid_hanging() -> Result<()> {
    let is_due = library::has(Quirk::HangsInFinalize) && job::spans_hosts();
    let Some(comm) = Comm::find_predefined(HIDDEN).filter(|_| is_due) else { return Ok(()) };
    // Unlike `MPI_Alltoall`, this form never routes small blocks through other ranks.
    let starts: Vec<i32> = (0..job::size()).collect();
    let (ones, sent, mut got) =
        (vec![1; starts.len()], vec![0_u8; starts.len()], vec![0_u8; starts.len()]);
    let (from, into, n, at) =
        (sent.as_ptr().cast(), got.as_mut_ptr().cast(), ones.as_ptr(), starts.as_ptr());
    call!(MPI_Alltoallv(from, n, at, sys::BYTE, into, n, at, sys::BYTE, comm.raw()))?;
    thread::sleep(Duration::from_millis(200));
    Ok(())
}

/// Takes the messages that nobody has received, and returns the tags of the program's.
///
/// If [`library::minds_unreceived_messages`], it receives them into no room; those that arrive while
/// `MPI_Finalize` runs do no harm. Elsewhere their senders report them, unless the job is mixed.
fn drop_unmatched_messages() -> Result<Vec<Tag>> {
    /// A library may look at only a few arrivals for each probe.
    const PROBES: u32 = 64;
    let (mut tags, mut message) = (Vec::new(), sys::MESSAGE_NULL);
    let receives = library::minds_unreceived_messages();
    if !receives && !job::is_mixed() {
        return Ok(tags);
    }
    let (deadline, hidden) = (Instant::now() + SETTLING, Comm::find_predefined(HIDDEN));
    for comm in Comm::all().iter().filter(|comm| comm.ensure_ready().is_ok()) {
        let (source, tag, raw) = (sys::ANY_SOURCE, sys::ANY_TAG, comm.raw());
        while Instant::now() < deadline {
            let probe = || {
                let mut found = 0;
                let status = query!(MPI_Improbe(source, tag, raw, &mut found, &mut message))?;
                Ok((found != 0).then_some(status))
            };
            let Some(mut status) = progress::repeat(PROBES, probe)? else { break };
            if hidden.is_none_or(|hidden| !Arc::ptr_eq(hidden, comm)) {
                tags.push(status.MPI_TAG);
            }
            if receives {
                let mut raw = query!(MPI_Imrecv(ptr::dangling_mut(), 0, sys::BYTE, &mut message))?;
                progress::wait_before(deadline, || Ok(progress::test(&mut raw, &mut status)))?;
            }
        }
    }
    Ok(tags)
}
