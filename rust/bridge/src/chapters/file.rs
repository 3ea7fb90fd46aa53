//! `Files`. Calls without a file take a null one first, so that their errors are thrown.

use engine::{
    Result,
    communicator::Comm,
    datatype::Datatype,
    file::File,
    group::Group,
    handle::{Handle, Object, Ref},
    info::Info,
};

use crate::{convert::FromJava, raw::Jni};

natives! {
    open, delete, close, set_fatal, mode, size, set_size, preallocate, group, info, set_info, is_atomic,
    set_atomic, sync, set_view, position, seek, byte_offset, outcome, fail_next;
    anytime: is_open,
}

/// An argument of a collective call. If it is null or stale, the other ranks must hear of that.
struct Tried<T>(Result<T>);

impl<T: FromJava> FromJava for Tried<T> {
    type Raw = T::Raw;
    const SIGNATURE: &'static str = T::SIGNATURE;

    fn from_java(jni: Jni, raw: Self::Raw) -> Result<Self> {
        Ok(Self(T::from_java(jni, raw)))
    }
}

argument!(Ref<File>, "J", |_, handle: i64| File::find(handle), owner: handle);

fn open(
    _: Handle,
    comm: Ref<Comm>,
    name: Tried<String>,
    mode: i32,
    info: Tried<Info>,
) -> Result<Handle> {
    File::open(&comm, name.0, mode, info.0).map(File::register)
}

fn delete(_: Handle, name: String, info: Info) -> Result<()> {
    File::delete(&name, &info)
}

fn close(file: Handle) -> Result<()> {
    File::free(file)
}

fn is_open(file: Handle) -> Result<bool> {
    Ok(File::find(file).is_ok())
}

fn set_fatal(file: Ref<File>, fatal: bool) -> Result<()> {
    file.set_fatal(fatal);
    Ok(())
}

fn mode(file: Ref<File>) -> Result<i32> {
    Ok(file.mode())
}

fn size(file: Ref<File>) -> Result<i64> {
    file.size()
}

fn set_size(file: Ref<File>, bytes: i64) -> Result<()> {
    file.set_size(bytes)
}

fn preallocate(file: Ref<File>, bytes: i64) -> Result<()> {
    file.preallocate(bytes)
}

fn group(file: Ref<File>) -> Result<Group> {
    file.group()
}

fn info(file: Ref<File>) -> Result<Info> {
    file.info()
}

fn set_info(file: Ref<File>, info: Tried<Info>) -> Result<()> {
    file.set_info(info.0)
}

fn is_atomic(file: Ref<File>) -> Result<bool> {
    file.is_atomic()
}

fn set_atomic(file: Ref<File>, atomic: bool) -> Result<()> {
    file.set_atomic(atomic)
}

fn sync(file: Ref<File>) -> Result<()> {
    file.sync()
}

fn set_view(
    file: Ref<File>,
    displacement: i64,
    etype: Tried<Ref<Datatype>>,
    filetype: Tried<Ref<Datatype>>,
    representation: Tried<String>,
    info: Tried<Info>,
) -> Result<()> {
    let types = [etype, filetype].map(|it| it.0.map(|datatype| datatype.share()));
    file.set_view(displacement, types, representation.0, info.0)
}

fn position(file: Ref<File>, shared: bool) -> Result<i64> {
    file.position(shared)
}

fn seek(file: Ref<File>, offset: i64, whence: i32, shared: bool) -> Result<()> {
    file.seek(offset, whence, shared)
}

fn byte_offset(file: Ref<File>, offset: i64) -> Result<i64> {
    file.byte_offset(offset)
}

fn outcome(file: Ref<File>, request: Handle, reported: i64) -> Result<isize> {
    file.outcome(request, reported.try_into()?)
}

fn fail_next(file: Ref<File>, class: i32, message: String) -> Result<()> {
    file.fail_next(class, &message);
    Ok(())
}
