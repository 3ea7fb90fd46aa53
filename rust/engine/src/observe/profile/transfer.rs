//! What a dispatched call has moved, and between whom.

use super::{
    Nanos,
    part::{Call, Channel},
    recorder::Recorder,
};
use crate::{
    datatype::Datatype,
    frame::{Envelope, Form, Frame, Role, flag},
    routine::Routine,
};

/// What has become of the data for another rank.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sending {
    /// A message has been started, or has ended, or both.
    Started,
    Ended,
    Whole,
    OneSided,
}

/// The data that a call or a part has moved. Its ranks are those of the world, and negative for none,
/// and its tags are classes.
#[derive(Clone, Copy)]
pub struct Transfer {
    pub bytes: Option<u64>,
    pub to: Envelope,
    pub sending: Sending,
    pub from: Envelope,
    /// Whether a probe has left the message where it is.
    only_looks: bool,
}

impl Transfer {
    pub const NONE: Self = Self {
        bytes: None,
        to: Envelope::NONE,
        sending: Sending::Whole,
        from: Envelope::NONE,
        only_looks: false,
    };

    /// What the frame shows of a call that has succeeded.
    #[inline(always)]
    pub fn of(frame: &Frame, routine: Routine, in_world: impl Fn(Envelope) -> Envelope) -> Self {
        use Routine as R;
        let has_request = frame.result.get() & flag::HANDLE != 0;
        let (sends, sending) = match routine {
            _ if frame.form() == Form::Persistent => return Self::NONE,
            R::SEND | R::BSEND | R::SSEND | R::SENDRECV => (
                frame.to.rank >= 0,
                Some(if has_request { Sending::Started } else { Sending::Whole }),
            ),
            R::PUT | R::ACCUMULATE | R::GET_ACCUMULATE | R::COMPARE_AND_SWAP => {
                (frame.to.rank >= 0, Some(Sending::OneSided))
            }
            R::GET => (false, Some(Sending::OneSided)),
            _ => ((R::WRITE_AT..=R::WRITE_ORDERED).contains(&routine), None),
        };
        let mut transfer = Self { only_looks: routine == R::PROBE, ..Self::NONE };
        if sends {
            let side = &frame.sides[Role::Send as usize];
            let size = match frame.find::<Datatype>(side.datatype) {
                Ok(datatype) => datatype.size(),
                Err(_) => 0,
            };
            transfer.bytes = Some(side.count.wrapping_mul(size).unsigned_abs() as u64);
        }
        if let Some(sending) = sending {
            (transfer.to, transfer.sending) = (in_world(frame.to), sending);
        }
        if matches!(routine, R::PROBE | R::MPROBE)
            || matches!(routine, R::RECV | R::SENDRECV) && !has_request
        {
            transfer.from = in_world(Envelope::of(frame.matched.get()));
        }
        transfer
    }

    #[inline(always)]
    pub fn add_to(self, call: &mut Call, recorder: &mut Recorder, began: Nanos) {
        let Self { to, from, .. } = self;
        let bytes = self.bytes.unwrap_or(0);
        if self.bytes.is_some() {
            call.bytes = Some(call.bytes.unwrap_or(0) + bytes);
        }
        if to.rank >= 0 {
            let channel = Channel::to(to.rank, to.tag);
            match self.sending {
                Sending::OneSided => recorder.put(to.rank, bytes),
                Sending::Ended => call.needs.add(recorder.need(channel, 0)),
                Sending::Started | Sending::Whole => {
                    let need = recorder.contact(channel, None, began, bytes);
                    if self.sending == Sending::Whole {
                        call.needs.add(need);
                    }
                }
            }
            call.peer = Some(to.rank);
        }
        if from.rank >= 0 {
            let channel = Channel::from(from.rank, from.tag);
            call.needs.add(match self.only_looks {
                true => recorder.need(channel, 1),
                false => recorder.contact(channel, None, began, 0),
            });
            call.peer.get_or_insert(from.rank);
        }
    }
}
