//! The ranks that have opened a file, and how they agree. Libraries leave a collective call on the
//! rank where it fails, and the others then wait for ever. So the ranks first tell each other what
//! their checks found, and afterwards how the call went.

use crate::{Error, Result, communicator::Comm, error::Class, sys};

/// The words of every agreement, so that ranks in different calls cannot overrun each other.
const WORDS: usize = 7;

pub enum Ranks {
    /// This one alone.
    One,
    /// Several that all run this engine, on a communicator that only agreements use.
    Ours(Comm),
    /// Several, of which some may run other programs. Each knows only its own outcome.
    Mixed,
}

/// An argument that must be the same on all ranks.
#[derive(Clone, Copy)]
pub enum Same {
    /// One that is worth showing, with its name.
    Number(&'static str, i64),
    /// A number that stands for it.
    Coded(&'static str, i64),
}

impl Ranks {
    /// Collective.
    pub fn of(comm: &Comm) -> Result<Self> {
        if comm.size() == 1 {
            return Ok(Self::One);
        }
        let own = if comm.is_ours() { comm.duplicate(None)? } else { None };
        Ok(own.map_or(Self::Mixed, Self::Ours))
    }

    /// The communicator for agreements, or the library's null.
    pub fn comm(&self) -> sys::ffi::MPI_Comm {
        if let Self::Ours(comm) = self { comm.raw() } else { sys::COMM_NULL }
    }

    pub fn is_mixed(&self) -> bool {
        matches!(self, Self::Mixed)
    }

    /// Whether this rank is known to be the first.
    pub fn is_first(&self) -> bool {
        match self {
            Self::One => true,
            Self::Ours(comm) => comm.rank() == 0,
            Self::Mixed => false,
        }
    }

    /// Fails on all ranks if any has failed.
    pub fn agree<T>(&self, own: Result<T>) -> Result<T> {
        self.largest(own.map(|value| (value, []))).map(|(value, [])| value)
    }

    /// As [`Self::agree`], and fails unless all ranks give the same arguments.
    pub fn agree_on<T, const N: usize>(&self, own: Result<(T, [Same; N])>) -> Result<T> {
        const { assert!(2 * N < WORDS) };
        // The largest complement is that of the least number.
        let with_complements = |(value, arguments): (T, [Same; N])| {
            let mut numbers = [0; WORDS - 1];
            for (pair, argument) in numbers.chunks_exact_mut(2).zip(arguments) {
                let (Same::Number(_, number) | Same::Coded(_, number)) = argument;
                pair.copy_from_slice(&[number, !number]);
            }
            ((value, arguments), numbers)
        };
        let ((value, arguments), numbers) = self.largest(own.map(with_complements))?;
        for (pair, argument) in numbers.chunks_exact(2).zip(arguments) {
            let (most, least) = (pair[0], !pair[1]);
            match argument {
                _ if most == least => {}
                Same::Number(name, _) => {
                    fail!(NotSame, "the ranks give different {name}, from {least} to {most}")
                }
                Same::Coded(name, _) => fail!(NotSame, "the ranks give different {name}"),
            }
        }
        Ok(value)
    }

    /// As [`Self::agree`], and finds the largest of each number.
    pub fn largest<T, const N: usize>(&self, own: Result<(T, [i64; N])>) -> Result<(T, [i64; N])> {
        const { assert!(N < WORDS) };
        let Self::Ours(comm) = self else { return own };
        let (mut ours, mut all) = ([0; WORDS], [0; WORDS]);
        match &own {
            Ok((_, numbers)) => ours[1..=N].copy_from_slice(numbers),
            // The lowest rank that has failed wins.
            Err(_) => ours[0] = (comm.size() - comm.rank()).into(),
        }
        let (from, into) = (ours.as_ptr().cast(), all.as_mut_ptr().cast());
        call!(MPI_Allreduce(from, into, WORDS.try_into()?, sys::INT64_T, sys::MAX, comm.raw()))?;
        if all[0] > 0 {
            let culprit = comm.size() - i32::try_from(all[0])?;
            let theirs = tell(comm, culprit, own.as_ref().err())?;
            return own.and(Err(theirs));
        }
        own.map(|(value, _)| (value, std::array::from_fn(|index| all[1 + index])))
    }
}

/// Gives all ranks the error of one.
#[cold]
fn tell(comm: &Comm, culprit: i32, own: Option<&Error>) -> Result<Error> {
    let mut class = [own.map_or(0, |error| error.class() as i64)];
    comm.announce(&mut class, culprit)?;
    let text = broadcast(comm, own.map(Error::to_string).unwrap_or_default().into(), culprit)?;
    let text = String::from_utf8_lossy(&text);
    Ok(Error::new(class_numbered(class[0]), format_args!("on rank {culprit}: {text}")))
}

pub fn class_numbered(number: i64) -> Class {
    Class::ALL.iter().map(|it| it.0).find(|&class| class as i64 == number).unwrap_or(Class::Other)
}

/// Gives every rank the bytes of `root`.
pub fn broadcast(comm: &Comm, mut bytes: Vec<u8>, root: i32) -> Result<Vec<u8>> {
    let mut length = [bytes.len().try_into()?];
    comm.announce(&mut length, root)?;
    bytes.resize(length[0].try_into()?, 0);
    call!(MPI_Bcast(
        bytes.as_mut_ptr().cast(),
        length[0].try_into()?,
        sys::BYTE,
        root,
        comm.raw()
    ))?;
    Ok(bytes)
}
