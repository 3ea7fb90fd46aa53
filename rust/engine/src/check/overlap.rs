//! Finding two receives under way that share memory.

use std::{collections::BTreeMap, ops::Range, sync::Mutex};

use crate::{Result, sys::lock};

/// The identity of an array, or zero for direct memory; the first byte; and a serial number.
type Key = (i64, isize, u64);

struct Claimed {
    /// In ascending order.
    runs: Vec<Range<isize>>,
    site: &'static str,
}

struct Claims {
    all: BTreeMap<Key, Claimed>,
    serial: u64,
    /// No claim spans more bytes.
    longest: isize,
}

static CLAIMS: Mutex<Claims> = Mutex::new(Claims { all: BTreeMap::new(), serial: 0, longest: 0 });

/// The memory of a receive that is under way.
pub(crate) struct Claim(Option<Key>);

impl Claim {
    /// Fails if another has any of these bytes.
    pub fn new(storage: i64, mut runs: Vec<Range<isize>>, site: &'static str) -> Result<Self> {
        runs.sort_unstable_by_key(|run| run.start);
        let (Some(first), Some(last)) = (runs.first(), runs.last()) else { return Ok(Self(None)) };
        let (start, end) = (first.start, last.end);
        let mut claims = lock(&CLAIMS);
        let near = (storage, start.saturating_sub(claims.longest), 0)..(storage, end, 0);
        if let Some((_, other)) = claims.all.range(near).find(|(_, it)| intersect(&it.runs, &runs))
        {
            let site = other.site;
            fail!(
                Buffer,
                "the buffer overlaps that of an unfinished receive, which was started at {site}"
            );
        }
        claims.longest =
            if claims.all.is_empty() { end - start } else { claims.longest.max(end - start) };
        claims.serial += 1;
        let key = (storage, start, claims.serial);
        claims.all.insert(key, Claimed { runs, site });
        Ok(Self(Some(key)))
    }

    /// For a receive whose end the program may learn of in other ways than by waiting.
    pub fn release(&self) {
        if let Some(key) = self.0 {
            lock(&CLAIMS).all.remove(&key);
        }
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.release();
    }
}

fn intersect(mut one: &[Range<isize>], mut other: &[Range<isize>]) -> bool {
    while let ([first, rest @ ..], [theirs, their_rest @ ..]) = (one, other) {
        match () {
            () if first.end <= theirs.start => one = rest,
            () if theirs.end <= first.start => other = their_rest,
            () => return true,
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_shared_bytes_of_one_storage_are_refused() {
        let column = |at: isize| (0..4).map(|row| 32 * row + at..32 * row + at + 8).collect();
        let first = Claim::new(1, column(0), "A.java:1").unwrap();
        let _others =
            [Claim::new(1, column(8), "").unwrap(), Claim::new(2, column(0), "").unwrap()];
        let refusal = Claim::new(1, vec![200..208, 100..104], "").err().unwrap().to_string();
        assert!(refusal.ends_with("started at A.java:1"), "{refusal}");
        drop(first);
        assert!(Claim::new(1, column(0), "").is_ok());
    }
}
