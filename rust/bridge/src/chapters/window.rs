//! `Windows`.

use engine::{
    Rank, Result,
    buffer::Memory,
    communicator::Comm,
    frame::Shape,
    group::Group,
    handle::{Handle, Object, Ref},
    info::Info,
    window::{self, Segment, Window},
};

use crate::{
    convert::{Array, View},
    raw::Reference,
};

natives! {
    create, allocate, create_dynamic, free, attach, detach, describe, lease, group, info, set_info,
    set_fatal, fence, lock, unlock, lock_all, unlock_all, flush, flush_all,
    sync, start, complete, post, test, wait_for;
    anytime: rename, address, end_lease,
}

argument!(Ref<Window>, "J", |_, handle: i64| Window::find(handle), owner: handle);
result!(Window, "J", |_, window| -> i64 { Ok(Window::register(window)) });

fn create(
    comm: Ref<Comm>,
    base: i64,
    shape: i64,
    bytes: i64,
    unit: i64,
    info: Info,
) -> Result<Window> {
    Window::create(&comm, (base.try_into()?, Shape(shape)), Segment { bytes, unit }, &info)
}

fn allocate(comm: Ref<Comm>, bytes: i64, unit: i64, shared: bool, info: Info) -> Result<Window> {
    Window::allocate(&comm, Segment { bytes, unit }, shared, &info)
}

fn create_dynamic(comm: Ref<Comm>, info: Info) -> Result<Window> {
    Window::dynamic(&comm, &info)
}

fn free(window: Handle) -> Result<()> {
    Window::free(window)
}

fn address(buffer: Reference) -> Result<i64> {
    // SAFETY: the runtime passes only direct buffers.
    Ok(unsafe { buffer.address() }?.expose_provenance().try_into()?)
}

fn attach(window: Ref<Window>, base: i64, shape: i64, bytes: i64) -> Result<()> {
    window.attach((base.try_into()?, Shape(shape)), bytes)
}

fn detach(window: Ref<Window>, address: i64) -> Result<()> {
    window.detach(address)
}

/// Returns the size and unit of a rank's memory, and the address of this rank's.
fn describe(window: Ref<Window>, rank: Rank) -> Result<Vec<i64>> {
    let Segment { bytes, unit } = window.segment(rank)?;
    Ok(vec![bytes, unit, window.base().try_into()?])
}

fn lease(
    window: Ref<Window>,
    rank: Rank,
    offset: i64,
    bytes: i64,
    to_end: bool,
    id: Array<i64>,
) -> Result<View> {
    let (lease, bytes) = window.lease(rank, offset, (!to_end).then_some(bytes))?;
    id.fill(&[lease.id]).map(|()| View(lease.address, bytes))
}

fn end_lease(id: i64) -> Result<()> {
    // SAFETY: the runtime calls this once the lease's buffer has been collected.
    unsafe { window::end_lease(id) };
    Ok(())
}

fn rename(window: Ref<Window>, name: String) -> Result<()> {
    window.rename(name);
    Ok(())
}

fn group(window: Ref<Window>) -> Result<Group> {
    window.group()
}

fn info(window: Ref<Window>) -> Result<Info> {
    window.info()
}

fn set_info(window: Ref<Window>, info: Info) -> Result<()> {
    window.set_info(&info)
}

fn set_fatal(window: Ref<Window>, fatal: bool) -> Result<()> {
    window.set_fatal(fatal);
    Ok(())
}

fn fence(window: Ref<Window>, assertion: i32) -> Result<()> {
    window.fence(assertion)
}

fn lock(window: Ref<Window>, lock_type: i32, rank: Rank, assertion: i32) -> Result<()> {
    window.lock(lock_type, rank, assertion)
}

fn unlock(window: Ref<Window>, rank: Rank) -> Result<()> {
    window.unlock(rank)
}

fn lock_all(window: Ref<Window>, assertion: i32) -> Result<()> {
    window.lock_all(assertion)
}

fn unlock_all(window: Ref<Window>) -> Result<()> {
    window.unlock_all()
}

fn flush(window: Ref<Window>, rank: Rank, local: bool) -> Result<()> {
    window.flush(rank, local)
}

fn flush_all(window: Ref<Window>, local: bool) -> Result<()> {
    window.flush_all(local)
}

fn sync(window: Ref<Window>) -> Result<()> {
    window.sync()
}

fn start(window: Ref<Window>, group: Ref<Group>, assertion: i32) -> Result<()> {
    window.start(&group, assertion)
}

fn complete(window: Ref<Window>) -> Result<()> {
    window.complete()
}

fn post(window: Ref<Window>, group: Ref<Group>, assertion: i32) -> Result<()> {
    window.post(&group, assertion)
}

fn test(window: Ref<Window>) -> Result<bool> {
    window.test()
}

fn wait_for(window: Ref<Window>) -> Result<()> {
    window.wait()
}
