//! `Topology`.

use engine::{Rank, Result, communicator::Comm, handle::Ref, info::Info, topology::create_dims};

natives! {
    kind, create_cart, cart_map, cart_get, cart_rank, cart_coords, cart_shift, cart_sub,
    create_graph, graph_map, graph_get, graph_neighbors, create_dist_graph,
    create_dist_graph_adjacent, dist_graph_neighbors;
    anytime: create_dims,
}

fn kind(comm: Ref<Comm>) -> Result<i32> {
    Ok(comm.topology()? as i32)
}

fn create_cart(
    comm: Ref<Comm>,
    dims: Vec<i32>,
    periods: Vec<bool>,
    reorder: bool,
) -> Result<Option<Comm>> {
    comm.create_cart(&dims, &periods, reorder)
}

fn cart_map(comm: Ref<Comm>, dims: Vec<i32>, periods: Vec<bool>) -> Result<Rank> {
    comm.cart_map(&dims, &periods)
}

fn cart_get(comm: Ref<Comm>) -> Result<Vec<Vec<i32>>> {
    Ok(comm.cart_get()?.to_vec())
}

fn cart_rank(comm: Ref<Comm>, coords: Vec<i32>) -> Result<Rank> {
    comm.cart_rank(&coords)
}

fn cart_coords(comm: Ref<Comm>, rank: Rank) -> Result<Vec<i32>> {
    comm.cart_coords(rank)
}

/// The source in the upper half, and the destination in the lower.
fn cart_shift(comm: Ref<Comm>, direction: i32, steps: i32) -> Result<i64> {
    let [source, destination] = comm.cart_shift(direction, steps)?.map(i64::from);
    Ok(source << 32 | destination & 0xffff_ffff)
}

fn cart_sub(comm: Ref<Comm>, remain: Vec<bool>) -> Result<Option<Comm>> {
    comm.cart_sub(&remain)
}

fn create_graph(
    comm: Ref<Comm>,
    index: Vec<i32>,
    edges: Vec<Rank>,
    reorder: bool,
) -> Result<Option<Comm>> {
    comm.create_graph(&index, &edges, reorder)
}

fn graph_map(comm: Ref<Comm>, index: Vec<i32>, edges: Vec<Rank>) -> Result<Rank> {
    comm.graph_map(&index, &edges)
}

fn graph_get(comm: Ref<Comm>) -> Result<Vec<Vec<i32>>> {
    comm.graph_get().map(Vec::from)
}

fn graph_neighbors(comm: Ref<Comm>, rank: Rank) -> Result<Vec<Rank>> {
    comm.graph_neighbors(rank)
}

fn create_dist_graph(
    comm: Ref<Comm>,
    sources: Vec<Rank>,
    degrees: Vec<i32>,
    destinations: Vec<Rank>,
    weights: Option<Vec<i32>>,
    info: Info,
    reorder: bool,
) -> Result<Option<Comm>> {
    comm.create_dist_graph(
        (&sources, &degrees),
        (&destinations, weights.as_deref()),
        &info,
        reorder,
    )
}

fn create_dist_graph_adjacent(
    comm: Ref<Comm>,
    sources: Vec<Rank>,
    source_weights: Option<Vec<i32>>,
    destinations: Vec<Rank>,
    destination_weights: Option<Vec<i32>>,
    info: Info,
    reorder: bool,
) -> Result<Option<Comm>> {
    let incoming = (&*sources, source_weights.as_deref());
    comm.create_dist_graph_adjacent(
        incoming,
        (&destinations, destination_weights.as_deref()),
        &info,
        reorder,
    )
}

fn dist_graph_neighbors(comm: Ref<Comm>) -> Result<Vec<Vec<i32>>> {
    comm.dist_graph_neighbors()
}
