//! Cartesian, graph and distributed-graph topologies.

mod dist_graph;

use crate::{
    Rank, Result,
    communicator::{Comm, Neighborhood},
    info::Info,
    library::{self, Quirk},
    numbering::{PROC_NULL, UNDEFINED, rank_from_library},
    routine::Routine,
    sys,
};

/// The kind of a communicator's topology.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Topology {
    None = UNDEFINED as isize,
    Cartesian = 1,
    Graph = 2,
    DistributedGraph = 3,
}

/// Fills the zero entries of `dims` so that their product is `nodes`, as evenly as can be and the
/// largest first. Libraries differ in what they call even, so we do not ask them.
pub fn create_dims(nodes: i32, mut dims: Vec<i32>) -> Result<Vec<i32>> {
    ensure!(nodes > 0, Dims, "{nodes} is not a number of nodes");
    ensure!(dims.iter().all(|&dim| dim >= 0), Dims, "dims {dims:?} has a negative entry");
    let mut given = dims.iter().filter(|&&dim| dim > 0);
    let rest = given.try_fold(nodes, |rest, dim| (rest % dim == 0).then_some(rest / dim));
    let open = dims.iter().filter(|&&dim| dim == 0).count();
    let Some(factors) = rest.and_then(|rest| factorize(rest, open, rest)) else {
        fail!(Dims, "dims {dims:?} cannot make {nodes} nodes");
    };
    let mut factors = factors.into_iter().rev();
    for dim in dims.iter_mut().filter(|dim| **dim == 0) {
        *dim = factors.next().unwrap_or(1);
    }
    Ok(dims)
}

/// At most `count` factors of `product`, none above `limit`, ascending, with the last one least.
fn factorize(product: i32, count: usize, limit: i32) -> Option<Vec<i32>> {
    if product == 1 || count == 0 {
        return (product == 1).then(Vec::new);
    }
    let small: Vec<i32> = (1..=product.isqrt()).filter(|factor| product % factor == 0).collect();
    let divisors = small.iter().copied().chain(small.iter().rev().map(|factor| product / factor));
    let power = u32::try_from(count).ok()?;
    divisors.filter(|&factor| factor <= limit && factor.saturating_pow(power) >= product).find_map(
        |largest| {
            let mut factors = factorize(product / largest, count - 1, largest)?;
            factors.push(largest);
            Some(factors)
        },
    )
}

/// The first `count` entries, one for each dimension.
fn per_dimension<'a, T>(name: &str, entries: &'a [T], count: usize) -> Result<&'a [T]> {
    let length = entries.len();
    ensure!(length >= count, Dims, "{name} has {length} entries for {count} dimensions");
    Ok(&entries[..count])
}

fn flags(name: &str, flags: &[bool], count: usize) -> Result<Vec<i32>> {
    Ok(per_dimension(name, flags, count)?.iter().map(|&flag| flag.into()).collect())
}

/// The weights of `edges` edges as MPI takes them.
fn weights(name: &str, weights: Option<&[i32]>, edges: usize) -> Result<*const i32> {
    // SAFETY: the function only returns `MPI_UNWEIGHTED`, which is no constant in MPICH.
    let Some(weights) = weights else { return Ok(unsafe { sys::ffi::RSMPI_UNWEIGHTED() }) };
    ensure!(weights.len() >= edges, Arg, "{name} has {} entries for {edges} edges", weights.len());
    ensure!(weights[..edges].iter().all(|&weight| weight >= 0), Arg, "{name} has a negative entry");
    Ok(if edges == 0 { &0 } else { weights.as_ptr() })
}

impl Comm {
    /// `MPI_Topo_test`.
    pub fn topology(&self) -> Result<Topology> {
        Ok(match query!(MPI_Topo_test(self.raw()))? {
            kind if kind == sys::CART => Topology::Cartesian,
            kind if kind == sys::GRAPH => Topology::Graph,
            kind if kind == sys::DIST_GRAPH => Topology::DistributedGraph,
            _ => Topology::None,
        })
    }

    #[inline]
    fn neighborhood(&self) -> Result<&Neighborhood> {
        self.neighborhood.get_or_try_init(|| self.ask_neighborhood())
    }

    #[cold]
    fn ask_neighborhood(&self) -> Result<Neighborhood> {
        let (mut sources, mut destinations) = (0, 0);
        let degrees = match self.topology()? {
            Topology::None => None,
            Topology::Cartesian => return self.ask_grid(),
            Topology::Graph => {
                Some([query!(MPI_Graph_neighbors_count(self.raw(), self.rank()))?; 2].into())
            }
            Topology::DistributedGraph => {
                query!(MPI_Dist_graph_neighbors_count(
                    self.raw(),
                    &mut sources,
                    &mut destinations
                ))?;
                Some((sources, destinations))
            }
        };
        Ok(Neighborhood { degrees, ..Neighborhood::default() })
    }

    fn ask_grid(&self) -> Result<Neighborhood> {
        let count = query!(MPI_Cartdim_get(self.raw()))?;
        let mut grid = [(); 3].map(|()| vec![0; count.unsigned_abs() as usize]);
        let [dims, periods, coords] = grid.each_mut().map(Vec::as_mut_ptr);
        call!(MPI_Cart_get(self.raw(), count, dims, periods, coords))?;
        let [dims, periods, _] = &grid;
        let doubled = (0..dims.len()).filter(|&at| periods[at] != 0 && dims[at] <= 2).collect();
        Ok(Neighborhood { degrees: Some((2 * count, 2 * count)), grid: Some(grid), doubled })
    }

    /// How many blocks a neighbourhood collective receives and sends.
    #[inline]
    pub(crate) fn degrees(&self) -> Result<(i32, i32)> {
        let Some(degrees) = self.neighborhood()?.degrees else {
            fail!(Topology, "the communicator has no topology");
        };
        Ok(degrees)
    }

    /// The dimensions of a grid in which both neighbours are the same rank.
    #[inline]
    pub(crate) fn doubled_dimensions(&self) -> Result<&[usize]> {
        Ok(&self.neighborhood()?.doubled)
    }

    fn check_grid(&self, dims: &[i32], periods: &[bool]) -> Result<(i32, Vec<i32>)> {
        self.ensure_intra()?;
        ensure!(dims.iter().all(|&dim| dim > 0), Dims, "dims {dims:?} must all be positive");
        let nodes = dims.iter().fold(1_i64, |nodes, &dim| nodes.saturating_mul(dim.into()));
        let size = self.size();
        ensure!(
            nodes <= size.into(),
            Dims,
            "dims {dims:?} need {nodes} ranks, but there are {size}"
        );
        Ok((i32::try_from(dims.len())?, flags("periods", periods, dims.len())?))
    }

    /// `MPI_Cart_create`.
    pub fn create_cart(
        &self,
        dims: &[i32],
        periods: &[bool],
        reorder: bool,
    ) -> Result<Option<Self>> {
        let (count, periods) = self.check_grid(dims, periods)?;
        let (dims, periods) = (dims.as_ptr(), periods.as_ptr());
        self.child(Routine::CART_CREATE, || {
            query!(MPI_Cart_create(self.raw(), count, dims, periods, reorder.into()))
        })
    }

    /// `MPI_Cart_map`.
    pub fn cart_map(&self, dims: &[i32], periods: &[bool]) -> Result<Rank> {
        let (count, periods) = self.check_grid(dims, periods)?;
        query!(MPI_Cart_map(self.raw(), count, dims.as_ptr(), periods.as_ptr()))
            .map(rank_from_library)
    }

    fn dimensions(&self) -> Result<usize> {
        Ok(self.cart_get()?[0].len())
    }

    /// Extents, periods and this rank's coordinates (`MPI_Cart_get`).
    #[inline]
    pub fn cart_get(&self) -> Result<&[Vec<i32>; 3]> {
        let Some(grid) = &self.neighborhood()?.grid else {
            fail!(Topology, "the communicator has no Cartesian topology");
        };
        Ok(grid)
    }

    /// `MPI_Cart_rank`.
    pub fn cart_rank(&self, coords: &[i32]) -> Result<Rank> {
        let [dims, periods, _] = self.cart_get()?;
        let mut rank = 0;
        for (axis, &coord) in per_dimension("coords", coords, dims.len())?.iter().enumerate() {
            let dim = dims[axis];
            let inside = periods[axis] != 0 || (0..dim).contains(&coord);
            ensure!(inside, Arg, "coordinate {coord} is outside dimension {axis}, which has {dim}");
            rank = rank * dim + coord.rem_euclid(dim);
        }
        Ok(rank)
    }

    /// `MPI_Cart_coords`.
    pub fn cart_coords(&self, rank: Rank) -> Result<Vec<i32>> {
        let mut coords = vec![0; self.dimensions()?];
        let (rank, count) = (self.member("rank", rank)?, i32::try_from(coords.len())?);
        call!(MPI_Cart_coords(self.raw(), rank, count, coords.as_mut_ptr()))?;
        Ok(coords)
    }

    /// Source and destination (`MPI_Cart_shift`).
    pub fn cart_shift(&self, direction: i32, steps: i32) -> Result<[Rank; 2]> {
        let [dims, periods, coords] = self.cart_get()?;
        let Some(axis) = usize::try_from(direction).ok().filter(|&axis| axis < dims.len()) else {
            fail!(Dims, "direction {direction} is not one of {} dimensions", dims.len());
        };
        // Ranks lie in row-major order. The libraries' own arithmetic overflows on large steps.
        let stride: i64 = dims[axis + 1..].iter().copied().map(i64::from).product();
        let (dim, own) = (i64::from(dims[axis]), i64::from(coords[axis]));
        let neighbor = |to: i64| match (0..dim).contains(&to) {
            false if periods[axis] == 0 => Ok(PROC_NULL),
            _ => Rank::try_from(i64::from(self.rank()) + (to.rem_euclid(dim) - own) * stride),
        };
        Ok([neighbor(own - i64::from(steps))?, neighbor(own + i64::from(steps))?])
    }

    /// `MPI_Cart_sub`.
    pub fn cart_sub(&self, remain: &[bool]) -> Result<Option<Self>> {
        let remain = flags("remain_dims", remain, self.dimensions()?)?;
        if remain.contains(&1) {
            return self
                .child(Routine::CART_SUB, || query!(MPI_Cart_sub(self.raw(), remain.as_ptr())));
        }
        // With nothing remaining, MPICH gives all ranks but one no communicator.
        self.child(Routine::CART_SUB, || {
            query!(MPI_Cart_create(sys::COMM_SELF, 0, [1].as_ptr(), [0].as_ptr(), 0))
        })
    }

    fn check_graph(&self, index: &[i32], edges: &[Rank]) -> Result<i32> {
        self.ensure_intra()?;
        let (nodes, size) = (i32::try_from(index.len())?, self.size());
        ensure!(nodes <= size, Arg, "the graph has {nodes} nodes, but there are {size} ranks");
        let ascends = index.is_sorted() && index.first().is_none_or(|&first| first >= 0);
        ensure!(ascends, Arg, "index {index:?} must hold running totals of the degrees");
        let (used, given) = (usize::try_from(*index.last().unwrap_or(&0))?, edges.len());
        ensure!(used <= given, Arg, "index counts {used} edges, but edges has {given}");
        for edge in &edges[..used] {
            ensure!(
                (0..nodes).contains(edge),
                Arg,
                "edge to {edge} leaves a graph of {nodes} nodes"
            );
        }
        Ok(nodes)
    }

    /// `MPI_Graph_create`.
    pub fn create_graph(
        &self,
        index: &[i32],
        edges: &[Rank],
        reorder: bool,
    ) -> Result<Option<Self>> {
        let nodes = self.check_graph(index, edges)?;
        let (index, edges) = (index.as_ptr(), edges.as_ptr());
        self.child(Routine::GRAPH_CREATE, || {
            query!(MPI_Graph_create(self.raw(), nodes, index, edges, reorder.into()))
        })
    }

    /// `MPI_Graph_map`.
    pub fn graph_map(&self, index: &[i32], edges: &[Rank]) -> Result<Rank> {
        match self.check_graph(index, edges)? {
            0 => Ok(UNDEFINED),
            nodes => query!(MPI_Graph_map(self.raw(), nodes, index.as_ptr(), edges.as_ptr()))
                .map(rank_from_library),
        }
    }

    /// Index and edges (`MPI_Graph_get`).
    pub fn graph_get(&self) -> Result<[Vec<i32>; 2]> {
        let mut nodes = 0;
        let count = query!(MPI_Graphdims_get(self.raw(), &mut nodes))?;
        let mut both = [vec![0; usize::try_from(nodes)?], vec![0; usize::try_from(count)?]];
        let [index, edges] = both.each_mut().map(Vec::as_mut_ptr);
        call!(MPI_Graph_get(self.raw(), nodes, count, index, edges))?;
        Ok(both)
    }

    /// `MPI_Graph_neighbors`.
    pub fn graph_neighbors(&self, rank: Rank) -> Result<Vec<Rank>> {
        let count = query!(MPI_Graph_neighbors_count(self.raw(), self.member("rank", rank)?))?;
        let mut ranks = vec![0; usize::try_from(count)?];
        call!(MPI_Graph_neighbors(self.raw(), rank, count, ranks.as_mut_ptr()))?;
        Ok(ranks)
    }

    fn members(&self, name: &str, ranks: &[Rank]) -> Result<i32> {
        self.ensure_intra()?;
        ranks.iter().try_for_each(|&rank| self.member(name, rank).map(drop))?;
        Ok(i32::try_from(ranks.len())?)
    }

    /// `MPI_Dist_graph_create`.
    pub fn create_dist_graph(
        &self,
        (sources, degrees): (&[Rank], &[i32]),
        (destinations, edge_weights): (&[Rank], Option<&[i32]>),
        info: &Info,
        reorder: bool,
    ) -> Result<Option<Self>> {
        let count = self.members("source", sources)?;
        let Some(degrees) = degrees.get(..sources.len()) else {
            fail!(Arg, "degrees has {} entries for {count} sources", degrees.len());
        };
        ensure!(degrees.iter().all(|&degree| degree >= 0), Arg, "degrees has a negative entry");
        let edges = degrees.iter().map(|degree| degree.unsigned_abs() as usize).sum();
        let Some(destinations) = destinations.get(..edges) else {
            fail!(Arg, "destinations has {} entries for {edges} edges", destinations.len());
        };
        self.members("destination", destinations)?;
        let weights = weights("weights", edge_weights, edges)?;
        self.child(Routine::DIST_GRAPH_CREATE, || {
            if library::has(Quirk::HangsInDistGraphCreate) {
                let starts = sources.iter().zip(degrees);
                let starts = starts.flat_map(|(&source, &degree)| (0..degree).map(move |_| source));
                let weight = |edge: usize| edge_weights.map_or(0, |all| all[edge]);
                let edges = starts.zip(destinations).enumerate();
                let edges = edges.map(|(edge, (source, &to))| [source, to, weight(edge)]);
                return dist_graph::create(self, edges, edge_weights.is_some(), info, reorder);
            }
            query!(MPI_Dist_graph_create(
                self.raw(),
                count,
                sources.as_ptr(),
                degrees.as_ptr(),
                destinations.as_ptr(),
                weights,
                info.raw(),
                reorder.into(),
            ))
        })
    }

    /// `MPI_Dist_graph_create_adjacent`.
    pub fn create_dist_graph_adjacent(
        &self,
        (sources, source_weights): (&[Rank], Option<&[i32]>),
        (destinations, destination_weights): (&[Rank], Option<&[i32]>),
        info: &Info,
        reorder: bool,
    ) -> Result<Option<Self>> {
        let alike = source_weights.is_some() == destination_weights.is_some();
        ensure!(alike, Arg, "either both directions have weights, or neither");
        let incoming = self.members("source", sources)?;
        let outgoing = self.members("destination", destinations)?;
        let source_weights = weights("sourceWeights", source_weights, sources.len())?;
        let destination_weights = weights("destWeights", destination_weights, destinations.len())?;
        self.child(Routine::DIST_GRAPH_CREATE_ADJACENT, || {
            query!(MPI_Dist_graph_create_adjacent(
                self.raw(),
                incoming,
                sources.as_ptr(),
                source_weights,
                outgoing,
                destinations.as_ptr(),
                destination_weights,
                info.raw(),
                reorder.into(),
            ))
        })
    }

    /// Sources and destinations, then, in a weighted graph, the weights of each
    /// (`MPI_Dist_graph_neighbors`).
    pub fn dist_graph_neighbors(&self) -> Result<Vec<Vec<i32>>> {
        let (mut incoming, mut outgoing) = (0, 0);
        let weighted =
            query!(MPI_Dist_graph_neighbors_count(self.raw(), &mut incoming, &mut outgoing))?;
        let (ins, outs) =
            (vec![0; usize::try_from(incoming)?], vec![0; usize::try_from(outgoing)?]);
        let mut all = [ins.clone(), outs.clone(), ins, outs];
        let [sources, destinations, in_weights, out_weights] = all.each_mut().map(Vec::as_mut_ptr);
        call!(MPI_Dist_graph_neighbors(
            self.raw(),
            incoming,
            sources,
            in_weights,
            outgoing,
            destinations,
            out_weights,
        ))?;
        Ok(all.into_iter().take(if weighted != 0 { 4 } else { 2 }).collect())
    }
}
