//! `Environment`.

use engine::{
    Result, abort, buffer,
    communicator::{self, Comm},
    datatype::Datatype,
    file::File,
    gate,
    group::Group,
    handle::{Handle, Kind, Object},
    info::Info,
    library::{self, processor_name},
    lifecycle::{self, await_all_ranks, init},
    window::Window,
};

natives! {
    attribute, environment_info, processor_name, transport, tcp_fallback;
    anytime: init, await_all_ranks, finish, abort, time, tick, version, library_version, is_fatal,
    release, share, large_transfers, take_turns,
}

fn finish() -> Result<Vec<String>> {
    lifecycle::finalize()
}

fn abort(status: i32) -> Result<()> {
    abort::abort(status)
}

fn take_turns(begins: bool) -> Result<()> {
    gate::take_turns(begins);
    Ok(())
}

fn time() -> Result<f64> {
    gate::ensure_open().map(|()| library::time())
}

fn tick() -> Result<f64> {
    gate::ensure_open().map(|()| library::time_resolution())
}

fn version() -> Result<Vec<i32>> {
    Ok(<[i32; 2]>::from(library::version()).into())
}

fn library_version() -> Result<String> {
    Ok(library::description())
}

fn transport() -> Result<String> {
    Ok(engine::transport::description())
}

fn tcp_fallback() -> Result<Option<String>> {
    Ok(engine::transport::tcp_fallback())
}

fn attribute(key: i32) -> Result<Vec<i32>> {
    Ok(communicator::predefined_attribute(usize::try_from(key)?)?.into_iter().collect())
}

fn environment_info() -> Result<Info> {
    Ok(Info::environment())
}

fn large_transfers() -> Result<Vec<i64>> {
    buffer::large_transfers().into_iter().map(|count| Ok(i64::try_from(count)?)).collect()
}

/// Errors that belong to no live object follow the world's handler, but those of files are thrown.
fn is_fatal(owner: Handle) -> Result<bool> {
    let own = match owner {
        _ if Kind::File.includes(owner) => Ok(File::find(owner).is_ok_and(|file| file.is_fatal())),
        _ if Kind::Window.includes(owner) => Window::find(owner).map(|window| window.is_fatal()),
        _ => Comm::find(owner).map(|comm| comm.is_fatal()),
    };
    Ok(own.unwrap_or_else(|_| Comm::predefined().first().is_some_and(|world| world.is_fatal())))
}

fn release(handle: Handle) -> Result<()> {
    match handle {
        _ if Kind::Datatype.includes(handle) => Datatype::unregister(handle).map(drop),
        _ if Kind::Group.includes(handle) => Group::unregister(handle).map(drop),
        _ => Comm::unregister(handle).map(drop),
    }
}

fn share(handle: Handle) -> Result<Handle> {
    Ok(if Kind::Datatype.includes(handle) {
        Datatype::register(Datatype::find(handle)?.share())
    } else {
        Comm::register(Comm::find(handle)?.share())
    })
}
