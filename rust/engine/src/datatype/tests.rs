//! Type maps, in Open MPI's dialect: absolute units are bytes.

use super::*;
use crate::{dialect::Dialect, error::Class};

fn of(primitive: Primitive) -> Arc<Datatype> {
    Dialect::OpenMpi { check_types: true }.adopt();
    predefined::of(primitive).clone()
}

fn int() -> Arc<Datatype> {
    of(Primitive::Int)
}

/// The start and length of each run of so many items.
fn runs(datatype: &Datatype, count: isize) -> Vec<(isize, isize)> {
    let mut runs = Vec::new();
    let _ = datatype.runs(0, count, &mut |start, length| {
        runs.push((start, length));
        ControlFlow::Continue(())
    });
    runs
}

fn size_and_bounds(datatype: &Datatype) -> [isize; 3] {
    [datatype.size(), datatype.lower_bound(), datatype.extent()]
}

fn refusal(made: Result<Datatype>) -> Option<Class> {
    made.err().map(|error| error.class())
}

#[test]
fn a_vector_ends_with_its_last_block() {
    let vector = Datatype::vector(2, 2, 3, Unit::Extents, &int()).unwrap();
    assert_eq!(size_and_bounds(&vector), [16, 0, 20]);
    assert_eq!(runs(&vector, 2), [(0, 8), (12, 8), (20, 8), (32, 8)]);
}

#[test]
fn blocks_that_touch_are_one_run() {
    let vector = Datatype::vector(3, 2, 8, Unit::Absolute, &int()).unwrap();
    assert_eq!(runs(&vector, 2), [(0, 48)]);
    let indexed = Datatype::indexed(&[1, 0, 2], &[1, 9, 2], Unit::Extents, &int()).unwrap();
    assert_eq!(size_and_bounds(&indexed), [12, 4, 12]);
    assert_eq!(runs(&indexed, 2), [(4, 24)]);
}

#[test]
fn a_negative_stride_reaches_backwards_and_keeps_the_order_of_the_message() {
    let vector = Datatype::vector(3, 1, -1, Unit::Extents, &int()).unwrap();
    assert_eq!(size_and_bounds(&vector), [12, -8, 12]);
    assert_eq!(runs(&vector, 1), [(0, 4), (-4, 4), (-8, 4)]);
    assert_eq!(vector.span(2), -8..16);
}

#[test]
fn a_struct_is_padded_to_its_alignment_and_counts_whole_elements() {
    let olds = [of(Primitive::Double), of(Primitive::Short)];
    let record = Datatype::structure(&[1, 2], &[0, 8], &olds).unwrap();
    assert_eq!(size_and_bounds(&record), [12, 0, 16]);
    assert_eq!(runs(&record, 2), [(0, 12), (16, 12)]);
    for (elements, bytes) in (0..).zip([0, 8, 10, 12, 20, 22, 24]) {
        assert_eq!(record.elements_in(bytes), Some(elements));
        assert_eq!(record.bytes_of(elements), bytes);
    }
    assert_eq!([4, 9, 16].map(|bytes| record.elements_in(bytes)), [None; 3]);
}

#[test]
fn explicit_bounds_pass_to_the_types_that_are_made_of_them() {
    let spaced = Arc::new(Datatype::resized(&int(), -2, 7).unwrap());
    let pair = Datatype::contiguous(2, &spaced).unwrap();
    assert_eq!(size_and_bounds(&pair), [8, -2, 14]);
    assert_eq!(pair.data(), 0..11);

    let reversed = Datatype::resized(&int(), 0, -4).unwrap();
    assert_eq!(runs(&reversed, 3), [(0, 4), (-4, 4), (-8, 4)]);
    assert_eq!(reversed.span(3), -8..4);
}

#[test]
fn a_subarray_has_the_extent_of_the_whole_in_either_order() {
    let part = |row_major| Datatype::subarray([&[3, 4], &[2, 2], &[1, 1]], row_major, &int());
    let (rows, columns) = (part(true).unwrap(), part(false).unwrap());
    assert_eq!([&rows, &columns].map(size_and_bounds), [[16, 0, 48]; 2]);
    assert_eq!(runs(&rows, 1), [(20, 8), (36, 8)]);
    assert_eq!(runs(&columns, 1), [(16, 8), (28, 8)]);
}

#[test]
fn an_empty_type_has_no_runs_and_no_elements() {
    let empty = Datatype::vector(0, 2, 3, Unit::Extents, &int()).unwrap();
    assert_eq!(size_and_bounds(&empty), [0; 3]);
    assert_eq!(runs(&empty, 5), []);
    assert_eq!([0, 4].map(|bytes| empty.elements_in(bytes)), [Some(0), None]);
}

#[test]
fn impossible_types_are_refused() {
    let int = int();
    assert_eq!(refusal(Datatype::contiguous(-1, &int)), Some(Class::Count));
    assert_eq!(refusal(Datatype::indexed(&[1, 1], &[0], Unit::Extents, &int)), Some(Class::Arg));
    assert_eq!(refusal(Datatype::subarray([&[3], &[2], &[2]], true, &int)), Some(Class::Arg));

    let huge = Arc::new(Datatype::contiguous(i32::MAX, &int).unwrap());
    assert_eq!(refusal(Datatype::contiguous(i32::MAX, &huge)), Some(Class::Arg));

    let deepest = (0..256).fold(int, |old, _| Arc::new(Datatype::contiguous(1, &old).unwrap()));
    assert_eq!(refusal(Datatype::contiguous(1, &deepest)), Some(Class::Type));
}

/// Nests every three of some layouts, and lists the byte of each int as the standard defines it.
#[test]
fn nested_types_agree_with_a_plain_list_of_their_elements() {
    const LAYOUTS: [(&[i32], &[i32]); 7] = [
        (&[2], &[0]),
        (&[1], &[3]),
        (&[1, 1], &[0, 1]),
        (&[1, 1], &[0, -1]),
        (&[2, 2], &[0, 3]),
        (&[2, 2], &[0, 1]),
        (&[1, 0, 2], &[4, -9, -1]),
    ];
    let bounds = |map: &[isize]| *map.iter().min().unwrap()..map.iter().max().unwrap() + 4;
    let mut level = vec![(int(), vec![0_isize])];
    for _ in 0..3 {
        let mut next = Vec::new();
        for (old, old_map) in &level {
            let extent = bounds(old_map).end - bounds(old_map).start;
            for (lengths, starts) in LAYOUTS {
                let items = starts.iter().zip(lengths).flat_map(|(&at, length)| at..at + length);
                let map: Vec<_> = items
                    .flat_map(|item| old_map.iter().map(move |at| item as isize * extent + at))
                    .collect();
                let made = match (lengths, starts) {
                    (&[length, _], &[_, step]) => {
                        Datatype::vector(2, length, step, Unit::Extents, old)
                    }
                    _ => Datatype::indexed(lengths, starts, Unit::Extents, old),
                };
                next.push((Arc::new(made.unwrap()), map));
            }
        }
        for (datatype, map) in &next {
            let Range { start, end } = bounds(map);
            let size = 4 * isize::try_from(map.len()).unwrap();
            assert_eq!(size_and_bounds(datatype), [size, start, end - start], "{map:?}");
            assert_eq!(datatype.data(), start..end, "{map:?}");

            let runs = runs(datatype, 2);
            assert!(runs.len() <= datatype.pieces(2).unsigned_abs(), "{map:?}");
            let visited = runs.into_iter().flat_map(|(at, bytes)| (at..at + bytes).step_by(4));
            let second = map.iter().map(|at| at + end - start);
            assert!(visited.eq(map.iter().copied().chain(second)), "{map:?}");
        }
        level = next;
    }
}
