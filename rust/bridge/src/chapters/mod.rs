//! The native methods, in the chapters of the MPI standard. Each has a class in `mpi4j.internal`.

mod communicator;
mod constants;
mod datatype;
mod diagnosis;
mod dispatch;
mod environment;
mod file;
mod group;
mod jdk;
mod output;
mod process;
mod profile;
mod request;
mod scratch;
mod topology;
mod window;

use crate::entry::Native;

/// The functions of a Java class, by its simple name.
pub fn natives(class: &str) -> Vec<Native> {
    match class {
        "Communicators" => communicator::natives(),
        "Constants" => constants::natives(),
        "Datatypes" => datatype::natives(),
        "Diagnosis" => diagnosis::natives(),
        "Dispatch" => dispatch::natives(),
        "Environment" => environment::natives(),
        "Files" => file::natives(),
        "Groups" => group::natives(),
        "Jdk" => jdk::natives(),
        "Processes" => process::natives(),
        "Profile" => profile::natives(),
        "Requests" => request::natives(),
        "NativeMemory" => scratch::natives(),
        "Topology" => topology::natives(),
        "WholeLines" => output::natives(),
        "Windows" => window::natives(),
        _ => Vec::new(),
    }
}
