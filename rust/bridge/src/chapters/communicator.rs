//! `Communicators`.

use engine::{
    Rank, Result, Tag,
    communicator::Comm,
    gate,
    group::Group,
    handle::{self, Handle, Object, Ref},
    info::Info,
    numbering::Comparison,
};

natives! {
    group, remote_group, compare, duplicate, duplicate_with_info, start_duplicate, split,
    split_shared, create, create_group, intercomm_create, merge, info, set_info, free, world_rank, begin_objects;
    anytime: describe, declare_ours, errhandler, set_errhandler, end_objects, rename,
}

/// Rank, size, the size of the remote or else the local group, 1 for an intercommunicator, and 1 if
/// the hidden communicator reaches all its ranks.
fn describe(comm: Ref<Comm>) -> Result<Vec<Rank>> {
    gate::ensure_open()?;
    let flags = [comm.is_inter(), comm.is_within_hidden()].map(Rank::from);
    Ok([&[comm.rank(), comm.size(), comm.remote_size()][..], &flags].concat())
}

fn declare_ours(comm: Ref<Comm>) -> Result<()> {
    gate::ensure_open().map(|()| comm.declare_ours())
}

fn begin_objects(comm: Ref<Comm>, operation: i32, root: Rank) -> Result<bool> {
    comm.begin_objects(operation.try_into()?, root)
}

fn end_objects(comm: Handle) -> Result<()> {
    Comm::inspect(comm, Comm::end_objects);
    Ok(())
}

fn rename(comm: Ref<Comm>, name: String) -> Result<()> {
    comm.rename(name);
    Ok(())
}

fn world_rank(comm: Ref<Comm>, peer: Rank) -> Result<Rank> {
    comm.world_rank(peer)
}

fn errhandler(comm: Ref<Comm>) -> Result<i32> {
    gate::ensure_open().map(|()| comm.errhandler() as i32)
}

fn set_errhandler(comm: Ref<Comm>, errhandler: i32) -> Result<()> {
    gate::ensure_open()?;
    comm.set_errhandler(errhandler.try_into()?);
    Ok(())
}

fn group(comm: Ref<Comm>) -> Result<Group> {
    comm.group()
}

fn remote_group(comm: Ref<Comm>) -> Result<Group> {
    comm.remote_group()
}

fn compare(comm: Ref<Comm>, other: Ref<Comm>) -> Result<Comparison> {
    comm.compare(&other)
}

fn duplicate(comm: Ref<Comm>) -> Result<Option<Comm>> {
    comm.duplicate(None)
}

fn duplicate_with_info(comm: Ref<Comm>, info: Info) -> Result<Option<Comm>> {
    comm.duplicate(Some(&info))
}

fn start_duplicate(comm: Handle) -> Result<Vec<Handle>> {
    Comm::start_duplicate(comm).map(Vec::from)
}

fn split(comm: Ref<Comm>, colour: i32, key: i32) -> Result<Option<Comm>> {
    comm.split(colour, key)
}

fn split_shared(comm: Ref<Comm>, takes_part: bool, key: i32, info: Info) -> Result<Option<Comm>> {
    comm.split_shared(takes_part, key, &info)
}

fn create(comm: Ref<Comm>, group: Ref<Group>) -> Result<Option<Comm>> {
    comm.create(&group)
}

fn create_group(comm: Ref<Comm>, group: Ref<Group>, tag: Tag) -> Result<Option<Comm>> {
    comm.create_group(&group, tag)
}

fn intercomm_create(
    local: Ref<Comm>,
    leader: Rank,
    peer: Handle,
    remote_leader: Rank,
    tag: Tag,
) -> Result<Option<Comm>> {
    let peer = (peer != handle::NULL).then(|| Comm::find(peer)).transpose()?;
    local.intercomm_create(leader, peer.as_deref(), remote_leader, tag)
}

fn merge(comm: Ref<Comm>, high: bool) -> Result<Option<Comm>> {
    comm.merge(high)
}

fn info(comm: Ref<Comm>) -> Result<Info> {
    comm.info()
}

fn set_info(comm: Ref<Comm>, info: Info) -> Result<()> {
    comm.set_info(&info)
}

fn free(comm: Handle) -> Result<()> {
    Comm::free(comm)
}
