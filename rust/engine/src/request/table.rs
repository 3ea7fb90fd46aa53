//! The live requests, and which thread may call MPI on each.
//!
//! MPI allows one thread at a time on a request. A thread claims those that it is about to test by
//! writing its ticket into them, and gives all of them up at once by ending the ticket.

use std::num::NonZeroU64;

use super::Request;
use crate::{
    biased_lock::BiasedLock,
    handle::{self, Handle, Kind, Slab},
    sys::{self, Raw, ffi},
    tally::Counter,
};

/// Each is greater than the last. The first is never live.
type Ticket = NonZeroU64;

/// What a test needs of a request. These lie close together, since one call may look at thousands.
struct Head {
    raw: Raw<ffi::MPI_Request>,
    ticket: Ticket,
}

struct Table {
    heads: Slab<Head>,
    /// The rest of each request, at the index of its head.
    requests: Vec<Option<Request>>,
    last_ticket: Ticket,
    live_tickets: Vec<Ticket>,
}

static TABLE: BiasedLock<Table> = BiasedLock::new(Table {
    heads: Slab::new(Kind::Request),
    requests: Vec::new(),
    last_ticket: Ticket::MIN,
    live_tickets: Vec::new(),
});

// These change only under the table's lock.
static STARTED: Counter = Counter::new();
static ENDED: Counter = Counter::new();
static LOAD: Counter = Counter::new();
static COPIED: Counter = Counter::new();

/// How many sends and collectives have been registered, and how many of those have been taken.
#[derive(Clone, Copy)]
pub struct Movers {
    pub started: u64,
    pub ended: u64,
}

#[inline(always)]
pub fn movers() -> Movers {
    Movers { ended: ENDED.get(), started: STARTED.get() }
}

/// How many of the library's own requests the live ones may take.
#[inline(always)]
pub fn load() -> u64 {
    LOAD.get()
}

/// The bytes in the copies of standard sends that have returned.
pub fn copied_bytes() -> u64 {
    COPIED.get()
}

/// The sends and collectives that have not been seen to finish.
pub fn moving() -> Vec<(Handle, ffi::MPI_Request)> {
    TABLE.with(|table| {
        let is_moving = |handle| {
            let request = table.requests[handle::index(handle)].as_ref();
            request.is_some_and(|it| it.purpose.moves_data() && !it.has_moved)
        };
        let heads = table.heads.entries().filter(|&(handle, _)| is_moving(handle));
        heads.map(|(handle, head)| (handle, head.raw.0)).collect()
    })
}

impl Table {
    #[cold]
    fn end_earlier(&mut self, ended: Ticket) {
        self.live_tickets.retain(|&ticket| ticket != ended);
    }

    /// It is a function of its own so that its loop has the registers to itself.
    #[inline(never)]
    fn claim(&mut self, handles: &[Handle], raws: &mut [ffi::MPI_Request], claim: &mut Claim) {
        self.last_ticket = self.last_ticket.saturating_add(1);
        let (ticket, null) = (self.last_ticket, sys::REQUEST_NULL);
        let oldest = self.live_tickets.first().copied().unwrap_or(ticket);
        let (mut unheld, mut busy, mut any_gone) = (0, 0, false);
        for (&handle, raw) in handles.iter().zip(raws) {
            match self.heads.get(handle) {
                Some(head)
                    if head.ticket < oldest
                        || head.ticket != ticket && !self.live_tickets.contains(&head.ticket) =>
                {
                    (head.ticket, *raw) = (ticket, head.raw.0);
                    continue;
                }
                // With this ticket, it is named twice.
                Some(head) => busy += usize::from(head.ticket != ticket),
                None => any_gone |= handle != handle::NULL,
            }
            (*raw, unheld) = (null, unheld + 1);
        }
        self.live_tickets.push(ticket);
        (claim.ticket, claim.held) = (ticket, handles.len() - unheld);
        (claim.busy, claim.any_gone) = (busy, any_gone);
    }
}

/// Takes over a request that MPI has started.
#[inline(always)]
pub fn register(raw: ffi::MPI_Request, mut request: Request) -> Handle {
    TABLE.with(
        #[inline(always)]
        |table| {
            table.last_ticket = table.last_ticket.saturating_add(1);
            request.serial = table.last_ticket.get();
            STARTED.add(request.purpose.moves_data().into());
            LOAD.add(request.purpose.load().into());
            if let Some(send) = request.send() {
                COPIED.add(send.copied.into());
            }
            let handle = table.heads.insert(Head { raw: Raw(raw), ticket: Ticket::MIN });
            match table.requests.get_mut(handle::index(handle)) {
                // The place is vacant, so nothing is dropped under the lock.
                Some(place) => std::mem::forget(place.replace(request)),
                None => table.requests.push(Some(request)),
            }
            handle
        },
    )
}

/// Looks at or changes a request, unless it has finished. `work` must not call MPI.
pub fn with<T>(handle: Handle, work: impl FnOnce(&mut Request) -> T) -> Option<T> {
    TABLE.with(|table| {
        table.heads.get(handle)?;
        table.requests[handle::index(handle)].as_mut().map(work)
    })
}

/// What `choose` says of each live request. It must not call MPI.
pub fn select<T>(choose: impl Fn(Handle, &Request) -> Option<T>) -> Vec<T> {
    TABLE.with(|table| {
        let request = |handle| table.requests[handle::index(handle)].as_ref();
        table.heads.entries().filter_map(|(handle, _)| choose(handle, request(handle)?)).collect()
    })
}

/// The right to call MPI on some requests, until dropped.
pub struct Claim {
    ticket: Ticket,
    /// How many of them are unfinished.
    pub held: usize,
    /// How many others were wanted, and are claimed by another thread.
    pub busy: usize,
    /// Whether any that was wanted has been given to another thread as finished.
    pub any_gone: bool,
}

impl Claim {
    /// One that holds nothing yet. It is filled in place, since moving it then would stall the processor.
    #[inline(always)]
    pub fn empty() -> Self {
        Self { ticket: Ticket::MIN, held: 0, busy: 0, any_gone: false }
    }

    /// Fills an empty claim. Puts the library's request for each handle in `raws`, or its null if that
    /// cannot be had.
    #[inline(always)]
    pub fn fill(&mut self, handles: &[Handle], raws: &mut [ffi::MPI_Request]) {
        TABLE.with(
            #[inline(always)]
            |table| table.claim(handles, raws, self),
        );
    }

    pub fn holds(&self, handle: Handle) -> bool {
        TABLE.with(|table| table.heads.get(handle).is_some_and(|head| head.ticket == self.ticket))
    }

    /// Call when the library's request behind a claimed one has finished. Returns the next, if it has
    /// another stage.
    #[cold]
    pub fn advance(&self, handle: Handle) -> Option<ffi::MPI_Request> {
        TABLE.with(|table| {
            let next = table.requests[handle::index(handle)].as_mut()?.next_stage()?;
            table.heads.get(handle)?.raw = Raw(next);
            Some(next)
        })
    }

    /// Ends the handle of a claimed request that MPI is done with.
    #[inline(always)]
    pub fn take(&mut self, handle: Handle) -> Request {
        self.held -= 1;
        let request = TABLE.with(
            #[inline(always)]
            |table| {
                table.heads.remove(handle)?;
                let request = table.requests[handle::index(handle)].take()?;
                ENDED.add(request.purpose.moves_data().into());
                LOAD.subtract(request.purpose.load().into());
                if let Some(send) = request.send() {
                    COPIED.subtract(send.copied.into());
                }
                Some(request)
            },
        );
        request.expect("only the holder of a claim ends a request")
    }
}

impl Drop for Claim {
    #[inline(always)]
    fn drop(&mut self) {
        TABLE.with(|table| match table.live_tickets.last() {
            Some(&last) if last == self.ticket => _ = table.live_tickets.pop(),
            _ => table.end_earlier(self.ticket),
        });
    }
}

#[cfg(test)]
mod tests {
    use super::{super::start_creation, *};

    #[test]
    fn a_request_is_claimed_by_one_at_a_time_and_once_however_often_it_is_named() {
        let claim_of = |handles: &[Handle], raws: &mut [ffi::MPI_Request]| {
            let mut claim = Claim::empty();
            claim.fill(handles, raws);
            claim
        };
        let start = || start_creation(sys::blank(), Box::new(|error| error), (0, 0, None));
        let (first, second, mut raws) = (start(), start(), [sys::REQUEST_NULL; 3]);
        let counts = |claim: &Claim| (claim.held, claim.busy, claim.any_gone);
        let mut claim = claim_of(&[first, handle::NULL, first], &mut raws);
        assert_eq!(counts(&claim), (1, 0, false));
        assert!(raws.map(|raw| raw == sys::REQUEST_NULL) == [false, true, true]);
        assert_eq!(counts(&claim_of(&[first, second], &mut raws)), (1, 1, false));
        claim.take(first);
        drop(claim);
        assert_eq!(counts(&claim_of(&[first, second], &mut raws)), (1, 0, true));
    }
}
