//! Every number on which the engine and its caller must agree, by name.

use crate::{
    buffer::PinScope,
    communicator::{ATTRIBUTES, Errhandler, HIDDEN},
    datatype::{Primitive, predefined},
    dispatch::{Guess, OPERATIONS},
    error::Class,
    frame::{Form, Frame, SLOT_BYTES, Shape, Side, StorageKind, flag},
    handle::{self, Kind},
    lifecycle::THREAD_LEVELS,
    numbering::{self, Comparison},
    op::Op,
    request::{
        OBJECT_MARK,
        complete::{Ending, Report},
    },
    routine,
    topology::Topology,
};

/// The constants, each named by a group, a dot and its own name.
#[allow(clippy::cast_possible_wrap)] // Sizes and offsets are small.
pub fn all() -> Vec<(String, i64)> {
    let mut all = Vec::new();
    let mut add =
        |group: &str, name: &str, value: i64| all.push((format!("{group}.{name}"), value));
    let ordinals: [(&str, &[&str]); 8] = [
        ("form", Form::NAMES),
        ("storage", StorageKind::NAMES),
        ("op", Op::NAMES),
        ("ending", Ending::NAMES),
        ("pinScope", PinScope::NAMES),
        ("errhandler", Errhandler::NAMES),
        ("numbering", &ATTRIBUTES),
        ("numbering", &THREAD_LEVELS),
    ];
    for (group, names) in ordinals {
        (0..).zip(names).for_each(|(ordinal, name)| add(group, name, ordinal));
    }
    for (group, offsets) in [("frame", Frame::OFFSETS), ("report", Report::OFFSETS)] {
        offsets.iter().for_each(|&(name, offset)| add(group, name, offset as i64));
    }
    for (ordinal, entry) in (0..).zip(OPERATIONS) {
        let [send, receive] = entry.guesses.map(|guess| guess as i64);
        add("operation", entry.name, ordinal | send << 8 | receive << 16);
    }
    for &routine in routine::ALL.iter().filter(|it| it.is_typed()) {
        add("routine", &format!("{routine:?}"), routine as i64);
    }
    for (index, name) in (0..).zip(predefined::NAMES.split_whitespace()) {
        add("datatype", name, Kind::Datatype.predefined(index));
    }
    Primitive::ALL.iter().for_each(|&it| add("element", it.name(), Shape::of_element(it).0));
    Class::ALL.iter().for_each(|&(class, name)| add("error", name, class as i64));
    for (group, name, value) in [
        ("error", "ERR_INTERRUPTED", Class::Interrupted as i64),
        ("error", "ERR_STATE", Class::State as i64),
        ("guess", "NONE", Guess::None as i64),
        ("guess", "ONE", Guess::One as i64),
        ("guess", "EACH", Guess::Each as i64),
        ("guess", "REST", Guess::Rest as i64),
        ("flag", "WRITE_BACK", flag::WRITE_BACK),
        ("flag", "HANDLE", flag::HANDLE),
        ("flag", "BUFFERED", flag::BUFFERED),
        ("flag", "PENDING", flag::PENDING),
        ("flag", "HEAVY", flag::HEAVY),
        ("flag", "BUSY", flag::BUSY),
        ("flag", "AWAITED", flag::AWAITED),
        ("flag", "BITS", flag::BITS.into()),
        ("frame", "SLOT_BYTES", SLOT_BYTES as i64),
        ("shape", "SWAPPED", Shape::SWAPPED),
        ("shape", "SEGMENT", Shape::SEGMENT),
        ("side", "START_SHIFT", Side::START_SHIFT.into()),
        ("shape", "KIND_SHIFT", Shape::KIND_SHIFT.into()),
        ("shape", "LENGTH_SHIFT", Shape::LENGTH_SHIFT.into()),
        ("objects", "MARK", OBJECT_MARK),
        ("handle", "NULL", handle::NULL),
        ("handle", "WORLD", Kind::Communicator.predefined(0)),
        ("handle", "SELF", Kind::Communicator.predefined(1)),
        ("handle", "HIDDEN", HIDDEN),
        ("handle", "GROUP_EMPTY", Kind::Group.predefined(0)),
        ("handle", "FILE_NULL", Kind::File.predefined(0)),
        ("numbering", "ANY_SOURCE", numbering::ANY_SOURCE.into()),
        ("numbering", "PROC_NULL", numbering::PROC_NULL.into()),
        ("numbering", "ROOT", numbering::ROOT.into()),
        ("numbering", "ANY_TAG", numbering::ANY_TAG.into()),
        ("numbering", "UNDEFINED", numbering::UNDEFINED.into()),
        ("numbering", "IDENT", Comparison::Identical as i64),
        ("numbering", "CONGRUENT", Comparison::Congruent as i64),
        ("numbering", "SIMILAR", Comparison::Similar as i64),
        ("numbering", "UNEQUAL", Comparison::Unequal as i64),
        ("numbering", "CART", Topology::Cartesian as i64),
        ("numbering", "GRAPH", Topology::Graph as i64),
        ("numbering", "DIST_GRAPH", Topology::DistributedGraph as i64),
    ] {
        add(group, name, value);
    }
    all
}
