//! Reads and writes in which all ranks take part. A rank that cannot give the library its data still
//! lets the others finish: by agreement, or else by joining the library's call with nothing.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use super::{
    File,
    disk::Room,
    issue::{
        Action,
        Coordination::{Independent, Together},
        Io, Pointer, issue,
    },
    ranks::Ranks,
    transfer::Transfer,
    view::View,
};
use crate::{
    Result,
    call::{Call, Lent},
    frame::{Form, Frame, Role},
    handle::Handle,
    large::{Count, Items, Width},
    os, progress,
    request::{FileTransfer, Purpose},
    sys::{self, ffi, lock},
};

/// How long the start of a non-blocking call that has failed waits for the other ranks.
const PATIENCE: Duration = Duration::from_secs(1);

impl File {
    /// Reports the bytes moved, or a request.
    #[inline(never)]
    pub(super) fn transfer_together<A: Lent>(
        &self,
        call: &Call<'_, A>,
        view: &Arc<View>,
        io: Io,
    ) -> Result<()> {
        let frame = call.frame;
        let _entered = match frame.form() {
            Form::Nonblocking => {
                self.history.note_start(frame.routine());
                None
            }
            _ => Some(self.enter(frame.routine())?),
        };
        let checked = self.take_failure().and(Transfer::check(call, (self, view), (io.0, io.1)));
        match frame.form() {
            Form::Nonblocking => self.start_together(frame, io, checked),
            _ => self.run_together(frame, io, checked).map(|bytes| frame.report(bytes)),
        }
    }

    /// The blocking form. Returns the bytes moved.
    fn run_together<A: Lent>(
        &self,
        frame: &Frame,
        (action, mut pointer, _): Io,
        mut checked: Result<Transfer<'_, A>>,
    ) -> Result<isize> {
        let ranks = &self.ranks;
        if let (Pointer::Shared, Ranks::Ours(comm)) = (pointer, ranks) {
            // Only at an offset do we know where the file ends, and which room a write needs.
            let mut transfer = ranks.agree(checked)?;
            let offset = self.take_in_order(comm, transfer.etypes())?;
            (pointer, checked) = (Pointer::Explicit, transfer.place(offset).map(|()| transfer));
        } else if pointer == Pointer::Shared {
            self.ensure_pointer_file()?;
            checked = checked.and_then(|transfer| transfer.ensure_least_room().map(|()| transfer));
        }

        let surveyed = checked.and_then(|transfer| {
            let (room, end) = transfer.make_room()?;
            let limit = if action == Action::Write { os::file::size_limit() } else { i64::MAX };
            let needs_library = room != Room::NotAsked && transfer.etypes() > 0;
            Ok((
                (transfer, room),
                [needs_library.into(), (room == Room::Doubtful).into(), end, !limit],
            ))
        });
        let join = || self.join(frame, (action, pointer, Together), Some(&mut sys::blank()));
        let ((transfer, room), [needed, doubtful, end, limit]) = match ranks.largest(surveyed) {
            Err(error) if ranks.is_mixed() => return join().and(Err(error)),
            agreed => agreed?,
        };
        // The library has ranks write each other's data, so the least limit holds for all.
        let is_safe = doubtful == 0 && end <= !limit;
        // Whether the ranks make the library's collective call, and this one moves its data by that.
        let is_made = ranks.is_mixed() || needed == 1 && is_safe;
        let gives_data = is_made && is_safe && room != Room::NotAsked;
        let mut moved = transfer.run(if gives_data { Together } else { Independent });
        let is_awaited = is_made && !(gives_data && transfer.is_issued.get());
        if is_awaited {
            let joined = join();
            moved = moved.and_then(|bytes| joined.map(|_| bytes));
        }
        if action == Action::Write { ranks.agree(moved) } else { moved }
    }

    /// The non-blocking form, which must not wait for an agreement. If the library cannot be left with
    /// this rank's data, they move at once, and the request only joins the other ranks.
    fn start_together<A: Lent>(
        &self,
        frame: &Frame,
        io: Io,
        checked: Result<Transfer<'_, A>>,
    ) -> Result<()> {
        let outcome = match checked.and_then(|it| Ok((it.may_start(Together)?, it))) {
            Ok((true, transfer)) => match transfer.start(Together) {
                Err(error) if !transfer.is_issued.get() => Err(error),
                started => return started,
            },
            Ok((false, transfer)) => transfer.run(Independent),
            Err(error) => Err(error),
        };
        // MPICH advances the request only while it is tested, so a failure is thrown here only if the
        // request has finished. Else the program must go on to complete it, as the other ranks expect.
        let mut request = self.join(frame, io, None)?;
        let deadline = Instant::now() + if outcome.is_ok() { Duration::ZERO } else { PATIENCE };
        let test = || Ok(progress::test(&mut request, &mut sys::blank()));
        if let Some(joined) = progress::wait_before(deadline, test)? {
            return outcome.and_then(|bytes| joined.map(|()| frame.report(bytes)));
        }
        let nothing = FileTransfer { bytes: 0, writes: io.0 == Action::Write };
        let handle = frame.start_request(request, Purpose::File(nothing), None);
        lock(&self.outcomes).insert(handle, outcome);
        frame.report_handle(handle);
        Ok(())
    }

    /// Takes part in the library's call with no data.
    fn join(
        &self,
        frame: &Frame,
        io: Io,
        status: Option<&mut ffi::MPI_Status>,
    ) -> Result<ffi::MPI_Request> {
        let nothing = Items { count: Count(0), datatype: sys::BYTE };
        issue(io, (self.raw.0, 0), (frame.slot(Role::Send).cast(), Width::Int, nothing), status)
    }

    /// The bytes that a finished request has moved, given those that it has reported. They differ, or
    /// this fails, if the request only joined the other ranks.
    pub fn outcome(&self, request: Handle, reported: isize) -> Result<isize> {
        lock(&self.outcomes).remove(&request).unwrap_or(Ok(reported))
    }
}
