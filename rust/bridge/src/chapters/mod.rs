//! The native methods, in the chapters of the MPI standard. Each has a class in package `mpi4j`.

// A buffer crosses JNI as five loose arguments, since an object for it would be an allocation.
#![allow(clippy::too_many_arguments)]

mod collective;
mod communicator;
mod datatype;
mod environment;
mod file;
mod group;
mod point_to_point;
mod process;
mod request;
mod run;
mod scratch;
mod topology;
mod window;

use crate::entry::Native;

/// The functions of a Java class, by its simple name.
pub fn natives(class: &str) -> Vec<Native> {
    match class {
        "Collectives" => collective::natives(),
        "Communicators" => communicator::natives(),
        "Datatypes" => datatype::natives(),
        "Environment" => environment::natives(),
        "FileIo" => file::natives(),
        "Groups" => group::natives(),
        "PointToPoint" => point_to_point::natives(),
        "Processes" => process::natives(),
        "Requests" => request::natives(),
        "Runs" => run::natives(),
        "Scratch" => scratch::natives(),
        "Topology" => topology::natives(),
        "Windows" => window::natives(),
        _ => Vec::new(),
    }
}
