//! Whether ranks that stand still can ever get on. This is pure reasoning on their snapshots, and
//! whatever it does not know counts for the job.

use std::collections::{BTreeMap, HashMap};

use super::snapshot::{Need, Snapshot, State, Transfer};
use crate::{Rank, history::Summary, routine::Routine, tally::MAILBOXES};

/// A rank's history of an object.
#[derive(Clone, Copy)]
pub struct Member<'s> {
    pub rank: Rank,
    pub history: &'s Summary,
}

/// The snapshots of the ranks that have answered.
pub struct Job<'s> {
    pub size: Rank,
    pub ranks: &'s [Snapshot],
    /// By identity and place.
    pub objects: BTreeMap<u64, BTreeMap<Rank, Member<'s>>>,
    /// By communicator and destination.
    transfers: HashMap<(u64, Rank), Vec<&'s Transfer>>,
    unreceived: [u64; MAILBOXES],
}

/// What may become of a need.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outlook {
    /// Nothing, unless some rank gets on.
    Stuck,
    /// That cannot be told.
    Unknown,
    /// It waits for a file system, or for data that are on their way.
    Moving,
}

impl<'s> Job<'s> {
    pub fn new(size: Rank, ranks: &'s [Snapshot]) -> Self {
        let (objects, transfers) = (BTreeMap::new(), HashMap::new());
        let mut job = Self { size, ranks, objects, transfers, unreceived: [0; MAILBOXES] };
        for snapshot in ranks {
            for history in &snapshot.histories {
                let members = job.objects.entry(history.member.id).or_default();
                members.insert(history.member.place, Member { rank: snapshot.rank, history });
            }
            for transfer in &snapshot.transfers {
                job.transfers
                    .entry((transfer.communicator, transfer.destination))
                    .or_default()
                    .push(transfer);
            }
            for (sum, own) in job.unreceived.iter_mut().zip(&snapshot.unreceived) {
                *sum = sum.wrapping_add(*own);
            }
        }
        job
    }

    pub fn is_whole(&self) -> bool {
        usize::try_from(self.size) == Ok(self.ranks.len())
    }

    pub fn members(&self, id: u64) -> impl Iterator<Item = Member<'s>> {
        self.objects.get(&id).into_iter().flat_map(|members| members.values().copied())
    }

    pub fn member(&self, id: u64, place: Rank) -> Option<Member<'s>> {
        self.objects.get(&id)?.get(&place).copied()
    }

    pub fn snapshot(&self, rank: Rank) -> Option<&'s Snapshot> {
        self.ranks.binary_search_by_key(&rank, |it| it.rank).ok().map(|at| &self.ranks[at])
    }

    /// The sends to a place and its receives, as far as they have not been seen to finish.
    pub fn transfers_to(&self, communicator: u64, destination: Rank) -> &[&'s Transfer] {
        self.transfers.get(&(communicator, destination)).map_or(&[], Vec::as_slice)
    }

    /// Whether a message to a transfer's destination may have been sent and not yet taken.
    pub fn has_unreceived(&self, transfer: &Transfer) -> bool {
        self.unreceived[usize::from(transfer.mailbox) % MAILBOXES] != 0
    }

    /// The members that have not come to a call.
    pub fn late(&self, id: u64, number: u64) -> impl Iterator<Item = Member<'s>> {
        self.members(id).filter(move |member| member.history.calls < number)
    }

    pub fn outlook(&self, need: &Need) -> Outlook {
        let is_stuck = match *need {
            Need::Transfer(transfer) => !self.may_match(&transfer),
            Need::Collective { id, number } => match self.late(id, number).next() {
                Some(_) => true,
                None => return self.outlook_of_met(id, number),
            },
            Need::FileCollective { id, number } if self.late(id, number).next().is_some() => false,
            Need::Epoch => true,
            Need::Finalize => {
                self.ranks.iter().any(|it| !it.needs().any(|need| *need == Need::Finalize))
            }
            Need::Data | Need::FileCollective { .. } => return Outlook::Moving,
            Need::Unknown => false,
        };
        if is_stuck { Outlook::Stuck } else { Outlook::Unknown }
    }

    /// That of a collective to which all ranks may have come.
    fn outlook_of_met(&self, id: u64, number: u64) -> Outlook {
        let calls: Vec<_> = self.members(id).filter_map(|it| it.history.call(number)).collect();
        let is_inter = self.members(id).any(|it| it.history.member.is_inter());
        match calls.first() {
            Some(first) if calls.iter().any(|it| first.differs_in_size(*it, is_inter)) => {
                Outlook::Stuck
            }
            Some(first) if first.routine.uses_storage() => Outlook::Moving,
            // Its other group may be elsewhere, which this group's history does not show.
            Some(first)
                if first.routine == Routine::INTERCOMM_CREATE && !self.has_other_group(id) =>
            {
                Outlook::Stuck
            }
            _ => Outlook::Unknown,
        }
    }

    /// Whether ranks beside those of an object are making an intercommunicator, or have got one.
    fn has_other_group(&self, id: u64) -> bool {
        let is_in_call = |history: &Summary| {
            history.member.is_inter()
                || history.latest.last().is_some_and(|it| it.routine == Routine::INTERCOMM_CREATE)
        };
        let mut others = self.objects.iter().filter(|&(&other, _)| other != id);
        others.any(|(_, members)| members.values().any(|it| is_in_call(it.history)))
    }

    /// A send that has finished unseen still looks like a partner, unless all have been received.
    fn may_match(&self, transfer: &Transfer) -> bool {
        let mut others = self.transfers_to(transfer.communicator, transfer.destination).iter();
        let has_partner = others.any(|&other| {
            let (send, receive) =
                if transfer.is_send { (transfer, other) } else { (other, transfer) };
            send.is_send
                && !receive.is_send
                && receive.admits(send.source)
                && receive.admits_tag(send.tag)
        });
        let receiver = self
            .member(transfer.communicator, transfer.destination)
            .and_then(|it| self.snapshot(it.rank));
        has_partner && self.has_unreceived(transfer)
            || transfer.is_send && receiver.is_some_and(|it| it.receives_matched)
    }

    /// The best outlook of all ranks' needs.
    pub fn best_outlook(&self) -> Outlook {
        // All ranks in a collective have the same, and finding it takes a look at each of them.
        let mut collectives = HashMap::new();
        let (mut finalize, needs) = (None, self.ranks.iter().flat_map(Snapshot::needs));
        let outlooks = needs.map(|need| match *need {
            Need::Collective { id, number } => {
                *collectives.entry((id, number)).or_insert_with(|| self.outlook(need))
            }
            Need::Finalize => *finalize.get_or_insert_with(|| self.outlook(need)),
            _ => self.outlook(need),
        });
        outlooks.max().unwrap_or(Outlook::Unknown)
    }

    /// The most bytes that could be moving unseen: in a transfer that may have or have had a partner, or in a
    /// collective that some ranks can finish without the others.
    pub fn bytes_at_stake(&self) -> i64 {
        let mut seen = HashMap::new();
        let unreceived =
            self.ranks.iter().fold(0_u64, |sum, it| sum.wrapping_add(it.unreceived_bytes));
        // Other programs' ranks are not counted.
        let unreceived = unreceived.try_into().ok().filter(|_| self.is_whole()).unwrap_or(i64::MAX);
        let stakes = self.ranks.iter().flat_map(Snapshot::needs).map(|need| match *need {
            Need::Transfer(it)
                if self.may_match(&it) || !it.is_send && self.has_unreceived(&it) =>
            {
                it.bytes.min(unreceived)
            }
            Need::Collective { id, number } => *seen.entry((id, number)).or_insert_with(|| {
                let calls: Vec<_> =
                    self.members(id).filter_map(|it| it.history.call(number)).collect();
                let total = calls.iter().fold(0_i64, |sum, call| sum.saturating_add(call.bytes));
                if calls.len() > 1 { total } else { 0 }
            }),
            _ => 0,
        });
        stakes.max().unwrap_or(0)
    }

    /// Whether no wait can be met, and no rank does anything but wait.
    pub fn is_stuck(&self) -> bool {
        let waits = |it: &Snapshot| it.state == State::Waiting && it.doubt.is_none();
        self.is_whole() && self.ranks.iter().all(waits) && self.best_outlook() == Outlook::Stuck
    }

    /// Whether no thread but those that wait could do anything. It takes a census.
    pub fn has_no_live_thread(&self) -> bool {
        self.ranks.iter().all(has_only_waits)
    }

    /// Whether a rank is unwinding from an exception, and the main thread of each waits in MPI. Their
    /// other threads are then no reason to go on.
    pub fn is_unwinding(&self) -> bool {
        let waits = |it: &Snapshot| {
            has_only_waits(it) || it.threads().iter().any(|it| it.id == 0 && it.is_inside)
        };
        let mut threads = self.ranks.iter().flat_map(Snapshot::threads);
        self.ranks.iter().all(waits) && threads.any(|it| it.is_closing && !it.exception.is_empty())
    }
}

fn has_only_waits(rank: &Snapshot) -> bool {
    let threads = rank.threads();
    let all_wait = threads.len() == rank.waits.len() && threads.iter().all(|it| it.is_inside);
    rank.is_alone || rank.census.is_some() && all_wait
}

#[cfg(test)]
mod tests {
    use super::{super::snapshot::Wait, *};
    use crate::signature::Membership;

    fn rank(rank: Rank, calls: u64, need: Need, unreceived: u64) -> Snapshot {
        let member = Membership { id: 1, place: rank, places: 2, first_group: 2 };
        Snapshot {
            rank,
            state: State::Waiting,
            transfers: if let Need::Transfer(transfer) = need {
                vec![transfer]
            } else {
                Vec::new()
            },
            waits: vec![Wait { needs: vec![need], ..Wait::default() }],
            unreceived: vec![unreceived],
            histories: vec![Summary { member, calls, ..Summary::default() }],
            ..Snapshot::default()
        }
    }

    fn transfer(is_send: bool, tag: i32) -> Need {
        Need::Transfer(Transfer { is_send, communicator: 1, source: 1, tag, ..Transfer::default() })
    }

    #[test]
    fn a_send_and_a_receive_are_stuck_unless_they_match_and_a_message_is_unreceived() {
        let is_stuck = |tag, unreceived| {
            Job::new(
                2,
                &[rank(0, 0, transfer(false, tag), 0), rank(1, 0, transfer(true, 7), unreceived)],
            )
            .is_stuck()
        };
        assert_eq!(
            [is_stuck(7, 1), is_stuck(-1, 1), is_stuck(8, 1), is_stuck(7, 0)],
            [false, false, true, true]
        );
    }

    #[test]
    fn a_large_buffer_puts_off_the_verdict_only_for_what_was_sent() {
        let receive =
            Transfer { communicator: 1, source: 1, bytes: 1 << 30, ..Transfer::default() };
        let sender = Snapshot { unreceived_bytes: 5, ..rank(1, 0, Need::Finalize, 1) };
        assert_eq!(
            Job::new(2, &[rank(0, 0, Need::Transfer(receive), 0), sender]).bytes_at_stake(),
            5
        );
    }

    #[test]
    fn a_collective_is_stuck_only_while_a_known_rank_has_not_come_to_it() {
        let collective = Need::Collective { id: 1, number: 3 };
        let ranks =
            |calls| [rank(0, calls, transfer(false, 0), 0), rank(1, 3, collective.clone(), 0)];
        assert_eq!(
            [2, 3, 4].map(|calls| Job::new(2, &ranks(calls)).is_stuck()),
            [true, false, false]
        );
        assert!(!Job::new(3, &ranks(2)).is_stuck());
    }
}
