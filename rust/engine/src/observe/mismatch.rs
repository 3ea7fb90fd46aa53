//! Finding the first collective call in which the ranks' histories disagree.

use super::{
    snapshot::{MOST_DETAILED, Need},
    verdict::{Job, Member},
};
use crate::{routine::Routine, signature::Signature};

/// Where an object's ranks disagree.
pub struct Mismatch {
    pub id: u64,
    /// The call's number and what differs in it, unless the calls are no longer known.
    pub call: Option<(u64, &'static str)>,
}

fn surplus(members: &[Member<'_>]) -> i64 {
    members.iter().fold(0, |sum, it| sum.wrapping_add(it.history.surplus))
}

impl<'s> Job<'s> {
    fn all_members(&self) -> impl Iterator<Item = (u64, Vec<Member<'s>>)> {
        self.objects.iter().map(|(&id, members)| (id, members.values().copied().collect()))
    }

    /// The objects whose latest calls are worth asking for, the likeliest first.
    pub fn suspects(&self) -> Vec<u64> {
        let awaited = self.ranks.iter().flat_map(|it| it.needs()).filter_map(|need| match need {
            Need::Collective { id, .. } => Some(*id),
            _ => None,
        });
        let awaited: std::collections::BTreeSet<_> = awaited.collect();
        let mut suspects: Vec<_> = (self.all_members())
            .filter_map(|(id, members)| {
                let first = members[0].history;
                let urgency = match () {
                    () if awaited.contains(&id) => 0,
                    () if differ_for_certain(&members) => 1,
                    () if members.iter().any(|it| it.history.calls != first.calls) => 2,
                    () if surplus(&members) > 0 => 3,
                    () if members.iter().any(|it| it.history.digests != first.digests) => 4,
                    () => return None,
                };
                Some((urgency, id))
            })
            .collect();
        suspects.sort_unstable();
        suspects.into_iter().map(|(_, id)| id).take(MOST_DETAILED).collect()
    }

    /// With `is_final`, no rank will make another call.
    pub fn mismatch(&self, is_final: bool) -> Option<Mismatch> {
        let mut all: Vec<_> = (self.all_members())
            .filter_map(|(id, members)| {
                let fewest = members.iter().map(|it| it.history.calls).min()?;
                let is_uneven = is_final && members.iter().any(|it| it.history.calls > fewest);
                let call =
                    first_disagreement(&members).or(is_uneven.then_some((fewest + 1, "number")));
                (call.is_some() || differ_for_certain(&members)).then_some(Mismatch { id, call })
            })
            .collect();
        all.sort_by_key(|it| it.call.is_none());
        all.into_iter().next()
    }

    /// An object on which receivers have named more than was sent, with the first such call that is known.
    pub fn surplus(&self) -> Option<Mismatch> {
        let (id, members) = self.all_members().find(|(_, members)| surplus(members) > 0)?;
        let call = known_calls(&members)
            .find(|(_, calls)| names_more(calls))
            .map(|(number, _)| (number, "count"));
        Some(Mismatch { id, call })
    }
}

/// Whether the digests show it, whatever is still known.
fn differ_for_certain(members: &[Member<'_>]) -> bool {
    let mut strict: Vec<_> =
        members.iter().map(|it| (it.history.calls, it.history.digests.strict)).collect();
    strict.sort_unstable();
    let first = members[0].history;
    let is_comparable = |it: &Member<'_>| {
        (it.history.calls, it.history.digests.vague) == (first.calls, first.digests.vague)
    };
    let all_are = usize::try_from(first.member.places) == Ok(members.len())
        && members.iter().all(is_comparable);
    strict.windows(2).any(|pair| pair[0].0 == pair[1].0 && pair[0].1 != pair[1].1)
        || all_are && members.iter().any(|it| it.history.digests.full != first.digests.full)
}

/// Each number of which a call is known, with those calls and their places.
fn known_calls(members: &[Member<'_>]) -> impl Iterator<Item = (u64, Vec<(i32, Signature)>)> {
    let numbers = members.iter().flat_map(|it| {
        (0..it.history.latest.len() as u64).map(|back| it.history.calls.saturating_sub(back))
    });
    numbers.collect::<std::collections::BTreeSet<_>>().into_iter().map(move |number| {
        let call = |it: &Member<'_>| Some((it.history.member.place, it.history.call(number)?));
        (number, members.iter().filter_map(call).collect())
    })
}

fn first_disagreement(members: &[Member<'_>]) -> Option<(u64, &'static str)> {
    known_calls(members).find_map(|(number, calls)| {
        let (_, clearest) = calls.iter().min_by_key(|(_, call)| call.vagueness())?;
        let hub = calls.iter().find(|(place, _)| *place == clearest.hub());
        let with_hub = || calls.iter().find_map(|(_, call)| hub?.1.disagreement_as_hub(*call));
        Some((
            number,
            calls.iter().find_map(|(_, call)| clearest.disagreement(*call)).or_else(with_hub)?,
        ))
    })
}

fn names_more(calls: &[(i32, Signature)]) -> bool {
    let Some(&(place, root)) = calls.iter().find(|(place, call)| *place == call.root) else {
        return false;
    };
    let mut leaves =
        calls.iter().filter(|it| it.0 != place && it.1.root == place).map(|it| it.1.bytes);
    match root.routine {
        Routine::BCAST | Routine::SCATTER => leaves.any(|bytes| bytes > root.bytes),
        Routine::GATHER => leaves.any(|bytes| bytes < root.bytes),
        Routine::SCATTERV => leaves.fold(0, i64::saturating_add) > root.bytes,
        Routine::GATHERV => leaves.fold(0, i64::saturating_add) < root.bytes,
        _ => false,
    }
}
