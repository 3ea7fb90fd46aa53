//! The text of a diagnosis, with a row for each group of ranks that are alike.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    fmt::Write,
};

use super::{
    mismatch::Mismatch,
    snapshot::{Need, Snapshot, State, Transfer, Wait},
    verdict::{Job, Outlook},
};
use crate::{Rank, caller::Thread, check, numbering::ANY_SOURCE, output, routine::Routine};

/// Of ranks at one line of the program whose arguments differ, so many groups get a row each.
const MOST_ROWS_A_LINE: usize = 4;
const MOST_RANGES: usize = 8;
const MOST_TRACES: usize = 3;

/// A column is not widened for a longer cell.
const WIDEST_COLUMN: usize = 64;

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Row {
    name: String,
    site: String,
    arguments: Option<String>,
    note: String,
}

impl Row {
    fn call(&self) -> String {
        self.arguments
            .as_ref()
            .map_or_else(|| self.name.clone(), |it| format!("{}({it})", self.name))
    }

    fn of(wait: &Wait, thread: Option<&Thread>) -> Self {
        let called = thread.map(|it| it.call.clone()).filter(|it| !it.is_empty());
        // A name with a blank stands for no method, unless it is a constructor.
        let is_call = called.is_some() || !wait.name.contains(' ') || !wait.arguments.is_empty();
        Self {
            name: called.unwrap_or_else(|| wait.name.clone()),
            site: thread.map(site_of).unwrap_or_default(),
            arguments: is_call.then(|| wait.arguments.clone()),
            note: String::new(),
        }
    }
}

/// A thread that runs only code of ours, as a hook made of a method reference does, has no line.
fn site_of(thread: &Thread) -> String {
    if thread.site.is_empty() { format!("thread {:?}", thread.name) } else { thread.site.clone() }
}

pub const DISAGREE: &str = "the ranks disagree in a collective";

/// Writes a report in one piece.
pub fn say(headline: &str, rows: &str) {
    output::flush_at_end();
    let text = format!("mpi4j: {headline}\n{rows}");
    eprint!("{text}");
}

/// As in `rank 3` and `ranks 0, 2-5`.
pub fn ranks(ranks: impl IntoIterator<Item = Rank>) -> String {
    let mut ranges: Vec<(Rank, Rank)> = Vec::new();
    for rank in ranks.into_iter().collect::<BTreeSet<_>>() {
        match ranges.last_mut() {
            Some((_, last)) if *last + 1 == rank => *last = rank,
            _ => ranges.push((rank, rank)),
        }
    }
    let text = |&(first, last): &(Rank, Rank)| {
        if first == last { first.to_string() } else { format!("{first}-{last}") }
    };
    let mut words: Vec<_> = ranges.iter().take(MOST_RANGES).map(text).collect();
    let more: i64 =
        ranges.iter().skip(MOST_RANGES).map(|&(first, last)| i64::from(last - first) + 1).sum();
    words.extend((more > 0).then(|| format!("and {more} more")));
    let is_one = matches!(ranges[..], [(first, last)] if first == last);
    format!("{} {}", if is_one { "rank" } else { "ranks" }, words.join(", "))
}

/// Names from the program must not drive the terminal, or start lines of their own.
pub fn plain(text: &str) -> String {
    text.replace(char::is_control, " ")
}

fn table(rows: impl IntoIterator<Item = (Rank, Row)>) -> String {
    let mut groups: BTreeMap<Row, Vec<Rank>> = BTreeMap::new();
    rows.into_iter().for_each(|(rank, row)| groups.entry(row).or_default().push(rank));
    let mut groups: Vec<_> = groups.into_iter().collect();
    groups.sort_by_key(|(_, ranks)| ranks[0]);
    let (mut shown, mut rest) = (HashMap::new(), BTreeMap::<Row, Vec<Rank>>::new());
    groups.retain(|(row, ranks)| {
        let count = shown
            .entry((row.name.clone(), row.site.clone()))
            .and_modify(|it| *it += 1)
            .or_insert(1);
        let alike = Row {
            arguments: Some("...".into()),
            note: "with other arguments".into(),
            ..row.clone()
        };
        if *count > MOST_ROWS_A_LINE {
            rest.entry(alike).or_default().extend(ranks);
        }
        *count <= MOST_ROWS_A_LINE
    });
    groups.extend(rest);
    groups.sort_by_key(|(_, ranks)| ranks[0]);
    let cells: Vec<_> = groups
        .into_iter()
        .map(|(row, all)| [ranks(all), row.call(), row.site, row.note].map(|it| plain(&it)))
        .collect();
    let width = |at: usize| {
        cells
            .iter()
            .map(|row| row[at].chars().count())
            .filter(|&it| it <= WIDEST_COLUMN)
            .max()
            .unwrap_or(0)
    };
    let [first, second, third] = [0, 1, 2].map(width);
    let line = |[who, call, site, note]: &[String; 4]| {
        format!("  {who:first$}  {call:second$}   {site:third$}   {note}").trim_end().to_owned()
            + "\n"
    };
    cells.iter().map(line).collect()
}

/// The lines for `mpi4j status`, after their first fields: a call and a site for each thread.
pub fn status(snapshot: &Snapshot) -> Vec<String> {
    let mut rows: Vec<_> = snapshot
        .waits_with_threads()
        .into_iter()
        .map(|(wait, thread)| Row::of(wait, thread))
        .collect();
    if snapshot.state == State::Polling {
        rows.iter_mut().for_each(|row| row.name.insert_str(0, "polls "));
    }
    if rows.is_empty() {
        let main =
            snapshot.threads().iter().find(|thread| thread.id == 0).cloned().unwrap_or_default();
        let name = if main.call.is_empty() { "outside MPI".into() } else { main.call };
        rows.push(Row { name, site: main.site, ..Row::default() });
    }
    rows.iter().map(|row| format!("{}\t{}", plain(&row.call()), plain(&row.site))).collect()
}

impl Job<'_> {
    /// Who waits for whom.
    pub fn waits(&self) -> String {
        let mut notes = HashMap::new();
        let mut rows = Vec::new();
        for snapshot in self.ranks {
            let mut own: Vec<_> = snapshot.waits_with_threads();
            let nothing = Wait { name: "polls".into(), ..Wait::default() };
            own.extend(own.is_empty().then_some((&nothing, None)));
            for (wait, thread) in own {
                let mut words = self.notes(snapshot, wait, &mut notes);
                words.extend(obstacle(snapshot));
                let mut row = Row { note: words.join("; "), ..Row::of(wait, thread) };
                if snapshot.state == State::Polling {
                    row.name.clone_from(&wait.name);
                }
                rows.push((snapshot.rank, row));
            }
        }
        let silent = (0..self.size).filter(|&rank| self.snapshot(rank).is_none());
        let unknown = Row {
            name: "?".into(),
            note: "cannot be reached, or does not run mpi4j".into(),
            ..Row::default()
        };
        table(rows.into_iter().chain(silent.map(|rank| (rank, unknown.clone()))))
            + &self.exceptions()
    }

    /// `known` has those of collectives, which are the same for all their ranks.
    fn notes(
        &self,
        snapshot: &Snapshot,
        wait: &Wait,
        known: &mut HashMap<(u64, u64), String>,
    ) -> Vec<String> {
        let waiting_for = |all: Vec<Rank>| {
            if all.is_empty() { String::new() } else { format!("waiting for {}", ranks(all)) }
        };
        let notes = wait.needs.iter().take(64).map(|need| match *need {
            Need::Transfer(transfer) => self.note(snapshot, &transfer),
            Need::Collective { id, number } | Need::FileCollective { id, number } => {
                let note = || match waiting_for(self.late(id, number).map(|it| it.rank).collect()) {
                    none if none.is_empty() && self.is_whole() => {
                        let call = self.members(id).find_map(|it| it.history.call(number));
                        let is_bridge =
                            call.is_some_and(|it| it.routine == Routine::INTERCOMM_CREATE);
                        format!(
                            "no rank is missing: do the {} agree?",
                            if is_bridge { "leaders and tags" } else { "counts" }
                        )
                    }
                    note => note,
                };
                known.entry((id, number)).or_insert_with(note).clone()
            }
            Need::Finalize if wait.name != "Finalize" => "without Finalize".into(),
            Need::Finalize => {
                let others =
                    self.ranks.iter().filter(|it| !it.needs().any(|need| *need == Need::Finalize));
                known
                    .entry((0, 0))
                    .or_insert_with(|| waiting_for(others.map(|it| it.rank).collect()))
                    .clone()
            }
            Need::Epoch => "waiting for its origins to call complete".into(),
            Need::Data | Need::Unknown => String::new(),
        });
        let mut seen = BTreeSet::new();
        notes.filter(|note| !note.is_empty() && seen.insert(note.clone())).take(3).collect()
    }

    fn note(&self, snapshot: &Snapshot, transfer: &Transfer) -> String {
        let &Transfer { is_send, communicator, source, destination, tag, .. } = transfer;
        let rank = |id: u64, place: Rank| self.member(id, place).map(|it| it.rank);
        let on = |id: u64| match self.members(id).next().filter(|_| id != communicator) {
            Some(other) => format!(" on {}", other.history.name),
            None => String::new(),
        };
        let peer = rank(communicator, if is_send { destination } else { source });
        let member = self.members(communicator).next().map(|it| it.history.member);
        let name = |peer: Rank| match member
            .map(|it| it.rank_at(if is_send { destination } else { source }))
        {
            Some(given) if given != peer => format!("rank {peer}, which is {given} there"),
            _ => format!("rank {peer}"),
        };
        if self.outlook(&Need::Transfer(*transfer)) != Outlook::Stuck {
            return "may be under way".into();
        } else if is_send {
            return peer
                .map(|it| format!("waiting for {} to receive it", name(it)))
                .unwrap_or_default();
        }
        // A message nearly matches if it is for this rank, and all but one of the three are right.
        let own = snapshot.histories.iter().map(|it| it.member);
        let unfinished = own.flat_map(|it| self.transfers_to(it.id, it.place)).copied();
        let messages = snapshot
            .strays
            .iter()
            .chain(unfinished.filter(|it| it.is_send && self.has_unreceived(it)));
        let faults = |message: &&Transfer| {
            let is_from_peer =
                source == ANY_SOURCE || rank(message.communicator, message.source) == peer;
            [is_from_peer, transfer.admits_tag(message.tag), message.communicator == communicator]
                .iter()
                .filter(|it| !**it)
                .count()
        };
        let nearest = messages
            .filter(|it| faults(it) > 0)
            .min_by_key(|it| (faults(it), it.tag.abs_diff(tag)));
        match (nearest.and_then(|it| Some((rank(it.communicator, it.source)?, it))), peer) {
            (Some((sender, message)), _) => {
                format!(
                    "rank {sender} has sent tag {}{}, which nobody received",
                    message.tag,
                    on(message.communicator)
                )
            }
            (None, Some(peer)) => format!("waiting for {}", name(peer)),
            (None, None) if source == ANY_SOURCE => "waiting for any rank".into(),
            (None, None) => String::new(),
        }
    }

    fn exceptions(&self) -> String {
        let mut traces: BTreeMap<&str, Vec<Rank>> = BTreeMap::new();
        for snapshot in self.ranks {
            for thread in snapshot.threads().iter().filter(|it| !it.exception.is_empty()) {
                traces.entry(&thread.exception).or_default().push(snapshot.rank);
            }
        }
        let mut text = String::new();
        for (trace, all) in traces.into_iter().take(MOST_TRACES) {
            let _ = write!(
                text,
                "{} got there while unwinding from this exception:\n{trace}",
                ranks(all)
            );
        }
        text
    }

    /// Each rank's side of the call in which they disagree.
    pub fn sides(&self, &Mismatch { id, call }: &Mismatch) -> String {
        let name = self.members(id).next().map(|it| plain(&it.history.name)).unwrap_or_default();
        let Some((number, aspect)) = call else {
            return format!(
                "  The calls were on {name}, and are no longer known.\n{}{}",
                advice(),
                self.exceptions()
            );
        };
        let mut has_returned = false;
        let rows: Vec<_> = (self.members(id))
            .map(|member| {
                let (history, snapshot) = (member.history, self.snapshot(member.rank));
                let waits = snapshot.map(Snapshot::waits_with_threads).unwrap_or_default();
                let current =
                    waits.iter().find(|it| it.0.needs == [Need::Collective { id, number }]);
                let elsewhere = waits.first().map(|&(wait, thread)| Row::of(wait, thread));
                let note = elsewhere.map_or(String::new(), |row| match row.site.is_empty() {
                    true => format!("now: {}", row.call()),
                    false => format!("now in {} at {}", row.call(), row.site),
                });
                let row = match (current, history.call(number)) {
                    (Some(&(wait, thread)), _) => Row::of(wait, thread),
                    (None, Some(call)) => {
                        has_returned = true;
                        let mut words = call.arguments(history.member);
                        words.push(history.name.clone());
                        Row {
                            name: call.name(),
                            arguments: Some(words.join(", ")),
                            site: format!("call {number}"),
                            note,
                        }
                    }
                    (None, None) if history.calls < number => {
                        Row { name: "no such call".into(), note, ..Row::default() }
                    }
                    (None, None) => Row {
                        name: "no longer known".into(),
                        site: format!("call {number}"),
                        note,
                        ..Row::default()
                    },
                };
                (member.rank, row)
            })
            .collect();
        let what = match aspect {
            "number" => format!("Only some ranks have made collective call {number} on {name}."),
            _ => format!("They differ in the {aspect} of collective call {number} on {name}."),
        };
        format!(
            "{}  {what}\n{}{}",
            table(rows),
            if has_returned { advice() } else { "" },
            self.exceptions()
        )
    }
}

/// The advice for calls whose lines are not known.
pub fn advice() -> &'static str {
    if check::is_on() { "" } else { "  --check (-Dmpi4j.check=true) finds the lines.\n" }
}

/// Why a rank's standstill proves nothing, if so.
fn obstacle(snapshot: &Snapshot) -> Option<String> {
    let live = snapshot.threads().iter().find(|thread| !thread.is_inside);
    match live {
        _ if snapshot.state == State::Polling => Some("it polls".into()),
        _ if snapshot.doubt.is_some() => snapshot.doubt.as_ref().map(|doubt| format!("it {doubt}")),
        Some(thread) if thread.site.is_empty() => {
            Some(format!("its thread {:?} is alive", thread.name))
        }
        Some(thread) => Some(format!("its thread {:?} is alive at {}", thread.name, thread.site)),
        None => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranks_are_given_as_a_few_ranges() {
        assert_eq!(ranks([3]), "rank 3");
        assert_eq!(ranks([5, 0, 2, 3, 4]), "ranks 0, 2-5");
        assert_eq!(ranks((0..100).step_by(2)), "ranks 0, 2, 4, 6, 8, 10, 12, 14, and 42 more");
    }

    #[test]
    fn a_thousand_ranks_at_one_line_take_five_rows_and_no_control_character() {
        let row = |rank: Rank| Row {
            name: "recv".into(),
            arguments: Some(format!("\x1b{rank}")),
            ..Row::default()
        };
        let text = table((0..1000).map(|rank| (rank, row(rank))));
        assert_eq!(text.lines().count(), 5);
        assert!(
            text.ends_with("  ranks 4-999  recv(...)      with other arguments\n")
                && !text.contains('\x1b'),
            "{text}"
        );
    }
}
