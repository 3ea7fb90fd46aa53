//! One question and its answer on a connection. Both carry a code (SipHash) that only a holder of the job's
//! secret can make, over a number that the other side has just chosen. The secret itself is never sent.
//!
//! ```text
//! answerer:  nonce
//! asker:     nonce, length, question, code
//! answerer:  length, answer, code
//! ```

use std::io::{self, ErrorKind::InvalidData, Read, Write};

use serde::{Serialize, de::DeserializeOwned};
use siphasher::sip128::SipHasher24;

use super::snapshot::{Question, Snapshot};
use crate::Rank;

pub type Secret = [u8; 16];
type Nonce = [u8; 16];

/// Nothing longer is read, and nothing is parsed before its code has been checked.
pub const LONGEST_QUESTION: usize = 960;
const LONGEST_ANSWER: usize = 16 << 20;

pub fn random<const N: usize>() -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(bytes)
}

fn read_array<const N: usize>(stream: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    stream.read_exact(&mut bytes).map(|()| bytes)
}

/// Makes the codes of one direction of one connection.
struct Signer(SipHasher24, Vec<u8>);

impl Signer {
    fn new(secret: &Secret, rank: Rank, nonces: [&Nonce; 2], is_answer: bool) -> Self {
        let context = [&rank.to_le_bytes()[..], nonces[0], nonces[1], &[is_answer.into()]].concat();
        Self(SipHasher24::new_with_key(secret), context)
    }

    fn code(&self, body: &[u8]) -> [u8; 16] {
        self.0.hash(&[&self.1, body].concat()).as_bytes()
    }
}

fn seal(value: &impl Serialize, signer: Signer) -> io::Result<Vec<u8>> {
    let body = postcard::to_allocvec(value).map_err(|_| InvalidData)?;
    let length = u32::try_from(body.len()).map_err(|_| InvalidData)?.to_le_bytes();
    Ok([&length[..], &body, &signer.code(&body)].concat())
}

/// A connection gets one try at a code that no other has, so the comparison's time gives nothing away.
fn open<T: DeserializeOwned>(
    stream: &mut impl Read,
    longest: usize,
    signer: Signer,
) -> io::Result<T> {
    let length = u32::from_le_bytes(read_array(stream)?) as usize;
    if length > longest {
        return Err(InvalidData.into());
    }
    let mut body = vec![0; length];
    stream.read_exact(&mut body)?;
    if read_array(stream)? != signer.code(&body) {
        return Err(InvalidData.into());
    }
    Ok(postcard::from_bytes(&body).map_err(|_| InvalidData)?)
}

/// Asks a rank.
pub fn ask(
    stream: &mut (impl Read + Write),
    secret: &Secret,
    rank: Rank,
    question: &Question,
) -> io::Result<Snapshot> {
    let nonces = [&read_array(stream)?, &random()?];
    stream.write_all(
        &[&nonces[1][..], &seal(question, Signer::new(secret, rank, nonces, false))?].concat(),
    )?;
    let snapshot: Snapshot = open(stream, LONGEST_ANSWER, Signer::new(secret, rank, nonces, true))?;
    if snapshot.rank == rank { Ok(snapshot) } else { Err(InvalidData.into()) }
}

/// Answers as a rank.
pub fn answer<S: Read + Write>(
    stream: &mut S,
    secret: &Secret,
    rank: Rank,
    reply: impl FnOnce(&mut S, Question) -> Snapshot,
) -> io::Result<()> {
    let own = random()?;
    stream.write_all(&own)?;
    let nonces = [&own, &read_array(stream)?];
    let question = open(stream, LONGEST_QUESTION, Signer::new(secret, rank, nonces, false))?;
    let snapshot = reply(stream, question);
    stream.write_all(&seal(&snapshot, Signer::new(secret, rank, nonces, true))?)
}

#[cfg(test)]
mod tests {
    use std::{os::unix::net::UnixStream, thread};

    use super::{
        super::snapshot::{Depth, Need, Transfer, Wait},
        *,
    };
    use crate::history::{Summary, mix};

    fn snapshot() -> Snapshot {
        let needs =
            vec![Need::Transfer(Transfer::default()), Need::Collective { id: 9, number: 2 }];
        let waits = vec![Wait { name: "recv".into(), needs, ..Wait::default() }];
        Snapshot { rank: 3, waits, histories: vec![Summary::default()], ..Snapshot::default() }
    }

    /// Whether the question was heard, and the answer.
    fn exchange(secret: Secret, rank: Rank) -> (bool, Option<Snapshot>) {
        let (mut near, mut far) = UnixStream::pair().unwrap();
        let answerer =
            thread::spawn(move || answer(&mut far, &[1; 16], 3, |_, _| snapshot()).is_ok());
        let got = ask(&mut near, &secret, rank, &Question::End).ok();
        (answerer.join().unwrap(), got)
    }

    #[test]
    fn only_a_holder_of_the_secret_is_heard_and_only_by_the_rank_that_it_means() {
        assert_eq!(exchange([1; 16], 3), (true, Some(snapshot())));
        assert_eq!([exchange([2; 16], 3), exchange([1; 16], 4)], [(false, None), (false, None)]);
    }

    /// Changes, adds and drops a few bytes.
    fn damage(bytes: &[u8], seed: &mut u64) -> Vec<u8> {
        let mut next = |below: usize| {
            *seed = mix(*seed, 1);
            (*seed >> 33) as usize % below
        };
        let mut bytes = bytes.to_vec();
        for _ in 0..=next(4) {
            let (at, byte) = (next(bytes.len()), next(256).to_le_bytes()[0]);
            match next(3) {
                0 => bytes[at] = byte,
                1 => bytes.insert(at, byte),
                _ => bytes.truncate(at.max(1)),
            }
        }
        bytes
    }

    #[test]
    fn no_damaged_question_is_accepted() {
        let code = || Signer::new(&[1; 16], 0, [&[2; 16], &[3; 16]], false);
        let question =
            Question::Look(Depth { detailed: vec![1, u64::MAX], threads: true, clues: false });
        let (whole, mut seed) = (seal(&question, code()).unwrap(), 1);
        for _ in 0..20_000 {
            let damaged = damage(&whole, &mut seed);
            let opened = open::<Question>(&mut &damaged[..], LONGEST_QUESTION, code()).ok();
            assert_eq!(opened, damaged.starts_with(&whole).then(|| question.clone()));
        }
    }

    #[test]
    fn the_parser_survives_damage_that_has_a_good_code() {
        let (whole, mut seed) = (postcard::to_allocvec(&snapshot()).unwrap(), 2);
        let parsed = (0..100_000).filter(|_| {
            let damaged = damage(&whole, &mut seed);
            postcard::from_bytes::<Question>(&damaged).is_ok()
                | postcard::from_bytes::<Snapshot>(&damaged).is_ok()
        });
        assert!((1000..99_000).contains(&parsed.count()));
    }
}
