//! Turns what passes the hook into the calls of the program.
//!
//! Most are one dispatched call. For the others the caller opens a *span*, and whatever its thread
//! dispatches until that ends is a part of it: the messages that carry objects, or the polls of a wait.

use std::mem;

use rustc_hash::FxHashMap;

use super::{
    Nanos,
    clock::Clock,
    part::{Call, Channel, Line, Need, Part},
    recorder::{Choice, Recorder, Room},
    transfer::{Sending, Transfer},
};
use crate::{
    Rank, Result, Tag,
    biased_lock::{self, BiasedLock},
    caller,
    communicator::{self, Comm, HIDDEN},
    dialect::Dialect,
    facts::{self, Fact},
    file::File,
    frame::{Envelope, Form, Frame, flag},
    handle::{self, Handle, Kind, Object},
    job,
    numbering::UNDEFINED,
    routine::{self, Routine},
    window::Window,
};

/// The numbers of names start with those of the dispatched calls: each routine has one for each form,
/// and as many again for the receive of a probed message.
const NAMES_OF_ROUTINE: usize = 8;
const DISPATCHED_NAMES: usize = routine::ALL.len() * NAMES_OF_ROUTINE;

const MOST_WORLD_RANKS: usize = 1 << 14;

/// A call of the program that is under way.
#[derive(Clone, Copy, Default)]
struct Open {
    /// Its own level, and those of the parts under way.
    depth: u32,
    /// It has none if it is the runtime's own work, such as testing requests that were dropped.
    name: Option<usize>,
    owner: Handle,
    call: Call,
    /// Whether its last part has found nothing.
    is_poll: bool,
}

impl Open {
    #[inline(always)]
    fn concern(&mut self, owner: Handle) {
        if self.owner == handle::NULL {
            self.owner = owner;
        }
    }
}

struct State {
    clock: Clock,
    recorder: Recorder,
    /// The call of the thread that called Init, and those of the others.
    first: Open,
    others: FxHashMap<i64, Open>,
    /// Those that follow the dispatched ones.
    names: Vec<String>,
    world_ranks: FxHashMap<(Handle, Rank), (Rank, u64)>,
}

static STATE: BiasedLock<Option<State>> = BiasedLock::new(None);

#[inline(always)]
fn with<R>(work: impl FnOnce(&mut State) -> R) -> R {
    STATE.with(
        #[inline(always)]
        |state| match state {
            Some(state) => work(state),
            None => work(start(state)),
        },
    )
}

#[cold]
#[inline(never)]
fn find_open(others: &mut FxHashMap<i64, Open>, thread: i64) -> &mut Open {
    others.entry(thread).or_default()
}

#[cold]
#[inline(never)]
fn forget_open(others: &mut FxHashMap<i64, Open>, thread: i64) -> Open {
    others.remove(&thread).unwrap_or_default()
}

impl State {
    #[inline(always)]
    fn open(&mut self, thread: i64) -> (&mut Open, &mut Recorder, &mut Clock) {
        let open = if thread == 0 { &mut self.first } else { find_open(&mut self.others, thread) };
        (open, &mut self.recorder, &mut self.clock)
    }

    /// Begins a call or a part, and returns the time and whether it is a call of the program. A wait comes to its
    /// requests when its span begins, which spares it reading the clock.
    #[inline(always)]
    fn enter(&mut self, thread: i64, owner: Handle, name: Option<usize>) -> (Nanos, bool) {
        let (open, recorder, clock) = self.open(thread);
        if open.depth > 0 {
            open.depth += 1;
            open.concern(owner);
            return (if owner == handle::NULL { open.call.began } else { clock.now() }, false);
        }
        let began = clock.now();
        (open.depth, open.name, open.owner, open.is_poll) = (1, name, owner, false);
        open.call.needs.clear();
        (open.call.began, open.call.thread) = (began, thread);
        (open.call.bytes, open.call.peer) = (None, None);
        if name.is_some() {
            recorder.enter(began);
        }
        (began, name.is_some())
    }

    /// Ends one. If this returns a choice, the call stays open until [`keep`] has found its line.
    #[inline(always)]
    fn leave(&mut self, thread: i64) -> Option<Choice> {
        let (open, recorder, clock) = self.open(thread);
        open.depth -= 1;
        if open.depth > 0 {
            return None;
        }
        let choice = open.name.and_then(
            #[inline(always)]
            |name| {
                open.call.ended = clock.now();
                recorder.count(name, &open.call, open.is_poll && open.call.needs.kept().is_empty())
            },
        );
        if choice.is_none() && thread != 0 {
            forget_open(&mut self.others, thread);
        }
        choice
    }
}

/// From the first use of the state on, all calls go through [`record`].
#[cold]
#[inline(never)]
fn start(state: &mut Option<State>) -> &mut State {
    facts::want();
    let mut clock = Clock::default();
    let recorder = Recorder::new(clock.now(), Room::of(job::size()));
    let (first, others, names, world_ranks) = Default::default();
    state.insert(State { clock, recorder, first, others, names, world_ranks })
}

/// Forgets all calls so far, and returns the time from which the next count.
pub(super) fn restart() -> Nanos {
    STATE.with(|state| start(state).clock.now())
}

/// The number of a call's name.
pub fn number(name: &str) -> usize {
    with(|State { names, .. }| {
        let known = names.iter().position(|it| it == name);
        names.extend(known.is_none().then(|| name.to_owned()));
        DISPATCHED_NAMES + known.unwrap_or(names.len() - 1)
    })
}

/// The same for a dispatched call, unless only the runtime makes such. The program's waits are spans,
/// since many need no call of the engine.
#[inline(always)]
fn dispatched_name(routine: Routine, form: Form, owner: Handle, tag: Tag) -> Option<usize> {
    use Routine::{FILL_OPERAND, FINGERPRINT, RETURN_OPERAND, WAITALL, WAITSOME};
    let is_own = owner == HIDDEN
        || matches!(routine, WAITSOME | WAITALL | FILL_OPERAND | RETURN_OPERAND | FINGERPRINT);
    let variant = form as usize + usize::from(Kind::Message.includes(owner)) * NAMES_OF_ROUTINE / 2;
    (!is_own).then_some(routine.alias(tag) as usize * NAMES_OF_ROUTINE + variant)
}

#[allow(clippy::cast_possible_truncation)] // They are ordinals.
fn name_of(number: usize, names: &[String]) -> String {
    if let Some(index) = number.checked_sub(DISPATCHED_NAMES) {
        return names[index].clone();
    }
    let routine = Routine::from_ordinal((number / NAMES_OF_ROUTINE) as u8);
    let form = Form::from_ordinal((number % (NAMES_OF_ROUTINE / 2)) as u8);
    let is_probed = number % NAMES_OF_ROUTINE >= NAMES_OF_ROUTINE / 2;
    match form {
        Form::Nonblocking if is_probed => "imRecv".into(),
        _ if is_probed => "mRecv".into(),
        Form::Nonblocking if (Routine::PUT..=Routine::GET_ACCUMULATE).contains(&routine) => {
            routine.name(true).replacen('i', "r", 1)
        }
        Form::Persistent if Dialect::is_mpijava() => routine.name(false) + "_init",
        Form::Persistent => routine.name(false) + "Init",
        _ => routine.name(form == Form::Nonblocking),
    }
}

/// Opens a span on a thread, which is named as in frames, and returns whether it is a call of its own.
/// Without the [`number`] of a name, it is called after the method that the program is in.
pub fn enter(thread: i64, name: Option<usize>) -> bool {
    let name = name.or_else(|| {
        let is_part = with(|state| state.open(thread).0.depth > 0);
        (!is_part).then(|| number(caller::current().call()))
    });
    with(
        #[inline(always)]
        |state| state.enter(thread, handle::NULL, name).1,
    )
}

/// The same for a span that stands for a dispatched call.
pub fn enter_call(thread: i64, owner: Handle, routine: u8, form: u8, tag: Tag) -> bool {
    let name =
        dispatched_name(Routine::from_ordinal(routine), Form::from_ordinal(form), owner, tag);
    with(|state| state.enter(thread, owner, name).1)
}

/// Ends the thread's innermost span.
pub fn leave(thread: i64) {
    facts::take(|fact| {
        // The rest may need MPI, and is taken by the dispatched call that notes it.
        if matches!(fact, Fact::Joined { .. }) {
            note(thread, with(|state| state.open(thread).0.call.began), fact);
        }
    });
    if let Some(choice) = with(
        #[inline(always)]
        |state| state.leave(thread),
    ) {
        keep(thread, choice, caller::current().site());
    }
}

/// The name, the object, the bytes sent and the peer of the thread's open span. No peer is -1.
pub fn describe(thread: i64) -> Vec<String> {
    let (Open { owner, call, .. }, name) = with(|state| {
        let open = *state.open(thread).0;
        (open, open.name.map(|it| name_of(it, &state.names)).unwrap_or_default())
    });
    let (bytes, peer) = (call.bytes.unwrap_or(0), call.peer.unwrap_or(-1));
    vec![name, name_of_object(owner), bytes.to_string(), peer.to_string()]
}

fn name_of_object(owner: Handle) -> String {
    let name = match () {
        () if Kind::Communicator.includes(owner) => Comm::inspect(owner, |it| it.history.name()),
        () if Kind::Window.includes(owner) => Window::inspect(owner, |it| it.history.name()),
        () if Kind::File.includes(owner) => File::inspect(owner, |it| it.history.name()),
        () => None,
    };
    name.unwrap_or_default()
}

#[cold]
#[inline(never)]
fn keep(thread: i64, choice: Choice, site: &str) {
    let open = with(|state| match thread {
        0 => mem::take(&mut state.first),
        _ => forget_open(&mut state.others, thread),
    });
    let Open { name: Some(name), owner, call, .. } = open else { return };
    let line = Line { site: site.into(), object: name_of_object(owner), ..Line::default() };
    if with(|state| state.recorder.keep(name, line, call, choice)) {
        let name = if site == caller::UNKNOWN { String::new() } else { caller::current().thread() };
        with(|state| state.recorder.name_thread(thread, name));
    }
}

/// Makes a dispatched call, and records it as a call of the program or as a part of one.
#[inline(always)]
pub fn record(frame: &Frame, call: impl FnOnce() -> Result<()>) -> Result<()> {
    let (routine, thread, owner) = (frame.routine(), frame.thread, frame.owner);
    let name = dispatched_name(routine, frame.form(), owner, frame.to.tag);
    let began = with(
        #[inline(always)]
        |state| state.enter(thread, owner, name).0,
    );
    let outcome = call();
    if routine >= Routine::WAITSOME {
        facts::take(
            #[inline(always)]
            |fact| note(thread, began, fact),
        );
    }
    let transfer = if outcome.is_ok() {
        Transfer::of(
            frame,
            routine,
            #[inline(always)]
            |peer| in_world(owner, peer),
        )
    } else {
        Transfer::NONE
    };
    let choice = with(
        #[inline(always)]
        |state| {
            let (open, recorder, _) = state.open(thread);
            transfer.add_to(&mut open.call, recorder, began);
            open.is_poll = frame.result.get() & flag::PENDING != 0;
            state.leave(thread)
        },
    );
    if let Some(choice) = choice {
        keep(
            thread,
            choice,
            if outcome.is_ok() { caller::current().site() } else { caller::UNKNOWN },
        );
    }
    outcome
}

/// Adds a fact to the thread's open call, of which a part has begun at a time.
#[inline(always)]
fn note(thread: i64, began: Nanos, fact: Fact) {
    let mut transfer = Transfer::NONE;
    let (mut need, mut object) = (None, handle::NULL);
    match fact {
        Fact::Gave(bytes) => transfer.bytes = Some(bytes.unsigned_abs() as u64),
        Fact::Joined { id, number } => {
            need = Some(Need { channel: Channel::collectives(id), number })
        }
        Fact::Completed { owner, number } => {
            let channel = Comm::inspect(owner, |it| Channel::collectives(it.history.member.id));
            (need, object) = (channel.map(|channel| Need { channel, number }), owner);
        }
        Fact::Sent { owner, to } => {
            (transfer.to, transfer.sending, object) = (in_world(owner, to), Sending::Ended, owner);
        }
        Fact::Received { owner, from } => (transfer.from, object) = (in_world(owner, from), owner),
    }
    with(
        #[inline(always)]
        |state| {
            let (open, recorder, _) = state.open(thread);
            open.concern(object);
            transfer.add_to(&mut open.call, recorder, began);
            if let Some(need) = need {
                if matches!(fact, Fact::Joined { .. }) {
                    recorder.contact(need.channel, Some(need.number), began, 0);
                }
                open.call.needs.add(need);
            }
        },
    );
}

/// An envelope of a communicator or a window, with its rank in the world, which is negative if it has
/// none, and with its class for a tag.
#[inline(always)]
fn in_world(owner: Handle, Envelope { rank, tag }: Envelope) -> Envelope {
    if rank < 0 || owner == Kind::Communicator.predefined(0) || owner == HIDDEN {
        return Envelope { rank, tag: Channel::class((owner == HIDDEN).into(), tag) };
    }
    let known = with(
        #[inline(always)]
        |state| state.world_ranks.get(&(owner, rank)).copied(),
    );
    let (rank, id) = known.unwrap_or_else(|| find_world_rank(owner, rank));
    Envelope { rank, tag: Channel::class(id, tag) }
}

/// Also returns a number for the communicator, on which its ranks agree.
#[cold]
#[inline(never)]
fn find_world_rank(owner: Handle, rank: Rank) -> (Rank, u64) {
    let found = match Kind::Window.includes(owner) {
        true => {
            Window::find(owner).and_then(|it| Ok((communicator::in_world(&it.group()?, rank)?, 0)))
        }
        false => Comm::find(owner).and_then(|it| {
            // The identity 1 is the world's, under another handle.
            let id = it.history.member.id;
            Ok((it.world_rank(rank)?, if id == 1 { 0 } else { 2 + id % 59 }))
        }),
    };
    let found = found.unwrap_or((UNDEFINED, 0));
    with(|State { world_ranks, .. }| {
        if world_ranks.len() >= MOST_WORLD_RANKS {
            world_ranks.clear();
        }
        world_ranks.insert((owner, rank), found);
    });
    found
}

/// What has been recorded, from any thread. The rank's time ends at `ended`, or else now, and then
/// the calls under way count too.
pub(super) fn so_far(ended: Option<Nanos>) -> Part {
    let (mut recorder, names, open, now) = biased_lock::visit(|| {
        with(|state| {
            let open: Vec<_> = state.others.values().chain([&state.first]).copied().collect();
            (state.recorder.clone(), state.names.clone(), open, state.clock.now())
        })
    });
    let ended = ended.unwrap_or(now);
    for Open { name, call, .. } in open.into_iter().filter(|it| it.depth > 0) {
        let (Some(name), call) = (name, Call { ended: ended.max(call.began), ..call }) else {
            continue;
        };
        if let Some(choice) = recorder.count(name, &call, false) {
            let line = Line { site: Line::UNRETURNED.into(), ..Line::default() };
            recorder.keep(name, line, call, choice);
        }
    }
    recorder.into_part(ended, |number| name_of(number, &names))
}
