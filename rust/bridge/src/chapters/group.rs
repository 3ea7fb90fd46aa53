//! `Groups`.

use engine::{Rank, Result, group::Group, handle::Ref, numbering::Comparison};

natives!(size, rank, compare, union, intersection, difference, translate, select, select_ranges);

fn size(group: Ref<Group>) -> Result<Rank> {
    group.size()
}

fn rank(group: Ref<Group>) -> Result<Rank> {
    group.rank()
}

fn compare(group: Ref<Group>, other: Ref<Group>) -> Result<Comparison> {
    group.compare(&other)
}

fn union(group: Ref<Group>, other: Ref<Group>) -> Result<Group> {
    group.union(&other)
}

fn intersection(group: Ref<Group>, other: Ref<Group>) -> Result<Group> {
    group.intersection(&other)
}

fn difference(group: Ref<Group>, other: Ref<Group>) -> Result<Group> {
    group.difference(&other)
}

fn translate(group: Ref<Group>, ranks: Vec<Rank>, other: Ref<Group>) -> Result<Vec<Rank>> {
    group.translate(&ranks, &other)
}

fn select(group: Ref<Group>, ranks: Vec<Rank>, include: bool) -> Result<Group> {
    group.select(&ranks, include)
}

fn select_ranges(group: Ref<Group>, triples: Vec<Rank>, include: bool) -> Result<Group> {
    group.select_ranges(&triples, include)
}
