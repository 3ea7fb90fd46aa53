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

natives! {
    open, delete, close, set_fatal, mode, size, resize, group, info, set_info, is_atomic, set_atomic,
    sync, set_view, position, seek, byte_offset,
}

argument!(Ref<File>, "J", |_, handle: i64| File::find(handle), owner: handle);

fn open(_: Handle, comm: Ref<Comm>, name: String, mode: i32, info: Info) -> Result<Handle> {
    File::open(&comm, &name, mode, &info).map(File::register)
}

fn delete(_: Handle, name: String, info: Info) -> Result<()> {
    File::delete(&name, &info)
}

fn close(file: Handle) -> Result<()> {
    File::free(file)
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

fn resize(file: Ref<File>, bytes: i64, only_grows: bool) -> Result<()> {
    file.resize(bytes, only_grows)
}

fn group(file: Ref<File>) -> Result<Group> {
    file.group()
}

fn info(file: Ref<File>) -> Result<Info> {
    file.info()
}

fn set_info(file: Ref<File>, info: Info) -> Result<()> {
    file.set_info(&info)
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
    etype: Ref<Datatype>,
    filetype: Ref<Datatype>,
    representation: String,
    info: Info,
) -> Result<()> {
    file.set_view(displacement, [etype.share(), filetype.share()], &representation, &info)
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
