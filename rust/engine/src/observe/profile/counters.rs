//! The events of each channel so far.

use rustc_hash::FxHashMap;

use super::{
    Nanos,
    part::{Channel, Partner},
};

/// A program may make communicators without end.
const MOST_OBJECTS: usize = 256;

const HINT_BITS: u32 = 8;

#[derive(Clone, Copy)]
pub struct Counter {
    pub channel: Channel,
    pub events: u64,
    /// The time of the latest event.
    pub latest: Nanos,
    pub bytes: u64,
}

#[derive(Clone)]
pub struct Counters {
    pub all: Vec<Counter>,
    places: FxHashMap<Channel, usize>,
    /// Where a channel with a hash was found last, which is quicker to try than the map.
    hints: [usize; 1 << HINT_BITS],
    began: Nanos,
    /// How many counters are of collectives, and when those were last forgotten.
    objects: (usize, Nanos),
}

impl Counters {
    pub fn new(began: Nanos) -> Self {
        let (all, places) = Default::default();
        Self { all, places, hints: [0; 1 << HINT_BITS], began, objects: (0, began) }
    }

    #[inline(always)]
    pub fn of(&mut self, channel: Channel, now: Nanos) -> &mut Counter {
        let hash = channel.hash_of(HINT_BITS);
        if self.all.get(self.hints[hash]).is_none_or(|it| it.channel != channel) {
            self.hints[hash] = self.find(channel, now);
        }
        &mut self.all[self.hints[hash]]
    }

    #[cold]
    #[inline(never)]
    fn find(&mut self, channel: Channel, now: Nanos) -> usize {
        if let Some(&place) = self.places.get(&channel) {
            return place;
        }
        let mut latest = self.began;
        if channel.partner() == Partner::Members {
            if self.objects.0 == MOST_OBJECTS {
                self.all.retain(|it| it.channel.partner() != Partner::Members);
                self.places = self.all.iter().map(|it| it.channel).zip(0..).collect();
                self.objects = (0, now);
            }
            self.objects.0 += 1;
            latest = self.objects.1;
        }
        self.places.insert(channel, self.all.len());
        self.all.push(Counter { channel, events: 0, latest, bytes: 0 });
        self.all.len() - 1
    }
}
