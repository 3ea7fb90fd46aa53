//! `Processes`.

use engine::{
    Rank, Result,
    communicator::Comm,
    handle::{Handle, Ref},
    info::Info,
    process::{self, Command, parent},
};

natives!(spawn, accept, connect, disconnect, parent, open_port, close_port, publish, lookup);

/// `shapes` has three numbers for each command: of its processes, its words and its hints' strings.
/// `strings` has those words and hints in turn. If the runtime found fault with the root's arguments,
/// `refusal` says why.
fn spawn(
    comm: Ref<Comm>,
    root: Rank,
    shapes: Vec<i32>,
    strings: Vec<String>,
    room: i32,
    refusal: String,
) -> Result<Option<Comm>> {
    let commands = || {
        ensure!(refusal.is_empty(), Arg, "{refusal}");
        let mut strings = strings.into_iter();
        let mut take = |count: i32| strings.by_ref().take(count.unsigned_abs() as usize).collect();
        let command = |shape: &[i32]| Command {
            processes: shape[0],
            words: take(shape[1]),
            info: take(shape[2]),
        };
        Ok(shapes.chunks_exact(3).map(command).collect())
    };
    comm.spawn(root, commands, (room >= 0).then_some(room))
}

fn accept(comm: Ref<Comm>, port: String, info: Info, root: Rank) -> Result<Option<Comm>> {
    comm.accept(&port, &info, root)
}

fn connect(comm: Ref<Comm>, port: String, info: Info, root: Rank) -> Result<Option<Comm>> {
    comm.connect(&port, &info, root)
}

fn disconnect(comm: Handle) -> Result<()> {
    Comm::disconnect(comm)
}

fn open_port(info: Info) -> Result<String> {
    process::open_port(&info)
}

fn close_port(port: String) -> Result<()> {
    process::close_port(&port)
}

fn publish(service: String, info: Info, port: String, publishes: bool) -> Result<()> {
    process::publish(&service, &info, &port, publishes)
}

fn lookup(service: String, info: Info) -> Result<String> {
    process::lookup(&service, &info)
}
