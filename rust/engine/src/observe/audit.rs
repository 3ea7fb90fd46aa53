//! What Finalize checks of a job whose ranks all run this engine. One small sum over the ranks shows
//! whether anything is wrong, and only then are their histories compared.

use serde::{Serialize, de::DeserializeOwned};

use super::{
    pulse,
    report::{self, DISAGREE, advice},
    snapshot::{Depth, MOST_DETAILED, Snapshot},
    survey,
    verdict::Job,
};
use crate::{
    Error, Result, abort, communicator::Comm, datatype::Element, error::Class, history, job,
    progress, sys,
};

#[derive(Clone, Copy, Default)]
#[repr(C)]
struct Totals {
    /// As [`history::shares`].
    strict: u64,
    full: u64,
    vague: u64,
    surplus: i64,
    /// Bytes, by element.
    sent: [u64; Element::COUNT],
    received: [u64; Element::COUNT],
    /// The ranks that have talked to processes outside the job.
    open_ranks: u64,
}

impl Totals {
    /// Collective.
    fn of_job(comm: &Comm) -> Result<Self> {
        let [strict, full, vague, surplus] = history::shares();
        let own = Self {
            strict,
            full,
            vague,
            surplus: i64::from_ne_bytes(surplus.to_ne_bytes()),
            sent: pulse::total(|tally| &tally.sent),
            received: pulse::total(|tally| &tally.received),
            open_ranks: job::has_outsiders().into(),
        };
        let (mut all, words) = (own, (size_of::<Self>() / size_of::<u64>()).try_into()?);
        let (from, into) = ((&raw const own).cast(), (&raw mut all).cast());
        progress::finish(query!(MPI_Iallreduce(
            from,
            into,
            words,
            sys::UINT64_T,
            sys::SUM,
            comm.raw()
        ))?)?;
        Ok(all)
    }

    /// A line for each element of which more was received than can have been sent.
    fn wrong_types(&self) -> Option<String> {
        let typed = Element::ALL.into_iter().filter(|it| it.is_typed() && *it != Element::Objects);
        let of = |bytes: &[u64; Element::COUNT], element: Element| bytes[element as usize];
        let excess =
            |element: Element| of(&self.received, element).saturating_sub(of(&self.sent, element));
        let untyped = of(&self.sent, Element::Byte).saturating_add(of(&self.sent, Element::Mixed));
        if self.open_ranks > 0 || typed.clone().map(excess).fold(0, u64::saturating_add) <= untyped
        {
            return None;
        }
        let amount = |bytes, it: Element| it.amount(of(bytes, it).try_into().unwrap_or(i64::MAX));
        let line = |it| {
            format!(
                "  {} were sent, and {} received\n",
                amount(&self.sent, it),
                amount(&self.received, it)
            )
        };
        let uneven = typed.filter(|&it| of(&self.sent, it) != of(&self.received, it));
        Some(
            uneven.map(line).collect::<String>()
                + "  These are the totals of the job's sends and receives.\n"
                + advice(),
        )
    }
}

/// Collective. Bodies of object messages that nobody has fetched may still lie on the hidden one.
pub(super) fn fresh_duplicate(hidden: &Comm) -> Result<Comm> {
    Ok(hidden.duplicate(None)?.expect("a duplicate has all ranks"))
}

/// Collective: gives rank 0 the histories of all ranks.
fn histories(comm: &Comm, depth: &Depth) -> Result<Vec<Snapshot>> {
    let histories = survey::histories(depth);
    gather(comm, &Snapshot { rank: job::rank(), histories, ..Snapshot::default() })
}

/// Collective: gives rank 0 a value of each rank.
pub(super) fn gather<T: Serialize + DeserializeOwned>(comm: &Comm, own: &T) -> Result<Vec<T>> {
    let broken = |error: postcard::Error| Error::new(Class::Intern, format_args!("{error}"));
    let (own, int) = (postcard::to_allocvec(own).map_err(broken)?, sys::INT32_T);
    let length = i32::try_from(own.len())?;
    let mut lengths = vec![0_i32; if job::rank() == 0 { job::size().try_into()? } else { 0 }];
    call!(MPI_Gather(
        (&raw const length).cast(),
        1,
        int,
        lengths.as_mut_ptr().cast(),
        1,
        int,
        0,
        comm.raw()
    ))?;
    if job::rank() > 0 {
        return call!(MPI_Ssend(own.as_ptr().cast(), length, sys::BYTE, 0, 0, comm.raw()))
            .map(|()| Vec::new());
    }
    let receive = |(rank, length): (i32, i32)| {
        let mut bytes = own.clone();
        if rank > 0 {
            bytes.resize(length.try_into()?, 0);
            query!(MPI_Recv(bytes.as_mut_ptr().cast(), length, sys::BYTE, rank, 0, comm.raw()))?;
        }
        postcard::from_bytes(&bytes).map_err(broken)
    };
    (0..).zip(lengths).map(receive).collect()
}

/// Collective over the hidden communicator, once no rank makes any more calls. If the job has gone
/// wrong, rank 0 says how, and every rank ends with a failing status.
pub fn audit(hidden: &Comm) -> Result<()> {
    let totals = Totals::of_job(hidden)?;
    let wrong_types = totals.wrong_types();
    if (totals.strict, totals.full) == (0, 0) && totals.surplus <= 0 && wrong_types.is_none() {
        return Ok(());
    }
    let comm = fresh_duplicate(hidden)?;
    let mut ids = [0; MOST_DETAILED];
    let suspects = Job::new(job::size(), &histories(&comm, &Depth::default())?).suspects();
    ids.iter_mut()
        .zip(suspects)
        .for_each(|(place, id)| *place = i64::from_ne_bytes(id.to_ne_bytes()));
    comm.announce(&mut ids, 0)?;
    let detailed = ids.map(|id| u64::from_ne_bytes(id.to_ne_bytes())).into();
    let ranks = histories(&comm, &Depth { detailed, ..Depth::default() })?;
    let mut fails = [i64::from(
        job::rank() == 0 && judge(&totals, &Job::new(job::size(), &ranks), wrong_types),
    )];
    comm.announce(&mut fails, 0)?;
    if fails != [0] {
        abort::fail(1);
    }
    Ok(())
}

/// Reports what is wrong, and returns whether the job fails.
fn judge(totals: &Totals, job: &Job<'_>, wrong_types: Option<String>) -> bool {
    let freed = || {
        format!(
            "  The calls were on a communicator, window or file that has been freed.\n{}",
            advice()
        )
    };
    let is_certain = totals.strict != 0 || totals.full != 0 && totals.vague == 0;
    let disagreement =
        job.mismatch(true).map(|it| job.sides(&it)).or_else(|| is_certain.then(freed));
    match (disagreement, wrong_types) {
        (Some(rows), _) => report::say(&format!("{DISAGREE}, ending the job"), &rows),
        (None, Some(rows)) => report::say(
            "data were received as another type than they were sent, ending the job",
            &rows,
        ),
        (None, None) => {
            if totals.surplus > 0 {
                let rows = job.surplus().map_or_else(freed, |it| job.sides(&it));
                report::say(
                    "warning: a receiver names more than is sent, so the rest of its buffer is not filled",
                    &rows,
                );
            }
            return false;
        }
    }
    true
}
