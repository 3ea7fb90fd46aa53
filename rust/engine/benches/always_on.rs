//! Prints a line for each kind of call, for the table of `make bench`.

use mpi4j_engine::dialect::Dialect;

fn main() {
    Dialect::MpiJava.adopt();
    for (call, nanos) in mpi4j_engine::cost::always_on() {
        println!("cost\t{call}\t{nanos:.1}");
    }
}
