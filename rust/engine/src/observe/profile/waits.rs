//! Tells waiting from moving, and finds who was late.
//!
//! A call waits at an instant if a partner has yet to come to an event that the call needs. If that
//! partner is waiting too, the time is charged to the rank at the end of the chain.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::{
    Nanos,
    part::{Call, Channel, Contact, Need, Part, Partner},
    strip::Strip,
};
use crate::Rank;

/// Bounds the work. It is for the whole job, and for one rank.
const MOST_STATES: u64 = 4 << 20;
const MOST_INSTANTS: u64 = 16 << 10;

/// How well the clocks of two hosts are taken to agree at Init.
const BETWEEN_HOSTS: Nanos = 50_000;

/// The time for which a rank has made others wait, and the part of that in its collector's pauses.
#[derive(Clone, Copy, Default)]
pub struct Charge {
    pub nanos: Nanos,
    pub paused: Nanos,
}

/// A charge for each rank that was late.
#[derive(Clone, Default)]
pub struct Charges(pub BTreeMap<Rank, Charge>);

impl Charges {
    fn charge(&mut self, rank: Rank, nanos: Nanos, paused: Nanos) {
        let charge = self.0.entry(rank).or_default();
        *charge = Charge { nanos: charge.nanos + nanos, paused: charge.paused + paused };
    }

    pub fn add(&mut self, other: &Self) {
        other.0.iter().for_each(|(&rank, it)| self.charge(rank, it.nanos, it.paused));
    }

    pub fn total(&self) -> Nanos {
        self.0.values().map(|it| it.nanos).sum()
    }

    pub fn latest(&self) -> Option<Rank> {
        self.0.iter().max_by_key(|(_, it)| it.nanos).map(|(&rank, _)| rank)
    }
}

/// The waits of one rank.
pub struct Waits {
    /// The time in which any of its threads waited.
    pub strip: Strip,
    /// For each of [`Part::calls`].
    pub calls: Vec<Charges>,
}

/// A rank at a time.
type Arrival = (Nanos, Rank);

/// The contacts of all ranks, each rank's in the order of time.
#[derive(Default)]
struct Contacts(FxHashMap<Channel, BTreeMap<Rank, Vec<Contact>>>);

impl Contacts {
    /// When a rank comes to an event, if it has not by an instant. It may be an earlier event's time.
    fn arrival(own: &[Contact], number: u64, instant: Nanos) -> Option<Nanos> {
        let next = own.get(own.partition_point(|it| it.time < instant))?;
        (next.before.0 < number).then_some(next.time)
    }

    /// The partners that have not met a rank's need by an instant, in the order in which they come.
    fn absent(&self, rank: Rank, Need { channel, number }: Need, instant: Nanos) -> Vec<Arrival> {
        let partners = match channel.partner() {
            Partner::Receiver(peer) | Partner::Sender(peer) => peer..=peer,
            Partner::Members => 0..=Rank::MAX,
        };
        let theirs = channel.other_end(rank);
        let partners = self.0.get(&theirs).into_iter().flat_map(|it| it.range(partners.clone()));
        let mut absent: Vec<_> = partners
            .filter_map(|(&partner, own)| Some((Self::arrival(own, number, instant)?, partner)))
            .collect();
        absent.sort_unstable();
        absent
    }
}

/// All ranks at one instant.
struct Moment<'c> {
    contacts: &'c Contacts,
    instant: Nanos,
    /// How far the ranks' clocks may differ.
    margin: Nanos,
    /// All ranks of a collective miss the same ones.
    absent: FxHashMap<(Channel, u64), Vec<Arrival>>,
}

impl Moment<'_> {
    /// The last partner to come of those for which a call waits.
    fn awaited(&mut self, rank: Rank, call: &Call) -> Option<Rank> {
        // A send or a collective may finish without a partner.
        let limit = call.met + self.margin;
        let last = |absent: &[Arrival], limit: Nanos| {
            let needed = &absent[..absent.partition_point(|it| it.0 <= limit)];
            needed.iter().rev().find(|it| it.1 != rank).copied()
        };
        let awaited = |&need: &Need| {
            let absent = || self.contacts.absent(rank, need, self.instant);
            match need.channel.partner() {
                Partner::Sender(_) => last(&absent(), Nanos::MAX),
                Partner::Receiver(_) => last(&absent(), limit),
                Partner::Members => last(
                    self.absent.entry((need.channel, need.number)).or_insert_with(absent),
                    limit,
                ),
            }
        };
        call.needs.kept().iter().filter_map(awaited).max().map(|(_, partner)| partner)
    }
}

/// The waits of each of the parts, which are all that lie between two times.
pub fn find(parts: &[Part], (began, ended): (Nanos, Nanos)) -> Vec<Waits> {
    let mut contacts = Contacts::default();
    for (part, contact) in
        parts.iter().flat_map(|part| part.contacts.iter().map(move |it| (part, it)))
    {
        contacts.0.entry(contact.channel).or_default().entry(part.rank).or_default().push(*contact);
    }
    let instants = (MOST_STATES / parts.len().max(1) as u64).clamp(1, MOST_INSTANTS);
    let finest = u64::BITS - ((ended - began) / instants).leading_zeros();
    let shift = parts.iter().map(|it| it.shift.max(it.pauses.shift)).fold(finest, u32::max);

    let drift = parts.iter().map(|it| it.drift.unsigned_abs()).max().unwrap_or(0);
    let is_spread = parts.iter().any(|it| it.host != parts[0].host);
    let margin = if is_spread { BETWEEN_HOSTS + 2 * drift } else { 0 };

    let mut waits: Vec<_> = parts
        .iter()
        .map(|it| Waits {
            strip: Strip::new(it.began),
            calls: vec![Charges::default(); it.calls.len()],
        })
        .collect();
    let call = |&(part, index): &(usize, usize)| &parts[part].calls[index];
    let mut coming: Vec<_> = (0..parts.len())
        .flat_map(|part| (0..parts[part].calls.len()).map(move |index| (part, index)))
        .filter(|it| !call(it).needs.kept().is_empty())
        .collect();
    coming.sort_unstable_by_key(|it| call(it).began);
    let (mut coming, mut current) = (coming.into_iter().peekable(), Vec::new());

    for instant in ((began >> shift) + 1..=ended >> shift).map(|it| it << shift) {
        current.extend(std::iter::from_fn(|| coming.next_if(|it| call(it).began < instant)));
        current.retain(|it| call(it).ended >= instant);
        let mut moment =
            Moment { contacts: &contacts, instant, margin, absent: FxHashMap::default() };
        let waiting: Vec<_> = current
            .iter()
            .filter_map(|it| Some((*it, moment.awaited(parts[it.0].rank, call(it))?)))
            .collect();
        let mut chain: FxHashMap<_, _> = waiting
            .iter()
            .filter(|(it, _)| call(it).thread == 0 || parts[it.0].leader_inside.is_none())
            .map(|&((part, _), awaited)| (parts[part].rank, awaited))
            .collect();
        let mut has_waited = vec![false; parts.len()];
        for ((part, index), awaited) in waiting {
            let late = end_of_chain(&mut chain, awaited);
            if late == parts[part].rank {
                continue;
            }
            let paused = if is_paused(parts, late, instant) { 1 << shift } else { 0 };
            waits[part].calls[index].charge(late, 1 << shift, paused);
            if !std::mem::replace(&mut has_waited[part], true) {
                waits[part].strip.add(instant - (1 << shift) / 2, instant + (1 << shift) / 2);
            }
        }
    }
    waits
}

/// Follows who waits for whom, and shortens the way for the next to ask. Clocks that differ can make a
/// circle, which is cut where it closes.
fn end_of_chain(chain: &mut FxHashMap<Rank, Rank>, mut rank: Rank) -> Rank {
    let mut way = Vec::new();
    while let Some(next) = chain.remove(&rank) {
        way.push(std::mem::replace(&mut rank, next));
    }
    chain.extend(way.into_iter().filter(|&it| it != rank).map(|it| (it, rank)));
    rank
}

fn is_paused(parts: &[Part], rank: Rank, instant: Nanos) -> bool {
    parts.binary_search_by_key(&rank, |it| it.rank).is_ok_and(|at| {
        let pauses = &parts[at].pauses.sample;
        pauses.get(pauses.partition_point(|it| it.1 < instant)).is_some_and(|it| it.0 < instant)
    })
}
