//! User operations. MPI gives a callback no context but the datatype, so each reduction has a
//! datatype to itself, by which the callback finds the function: on any thread, for any overlap.

use std::{
    ffi::c_void,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use once_cell::sync::OnceCell;

use crate::{
    Rank, Result, abort,
    biased_lock::BiasedLock,
    datatype::{Packed, Primitive},
    dialect::Dialect,
    gate, large,
    sys::{Owned, Raw, ffi},
};

/// Combines a count of packed items from the first address into those at the second, and returns
/// whether it could. It must not panic.
pub type Function = Arc<dyn Fn(*const u8, *mut u8, i32) -> bool + Send + Sync>;

/// Zero, or one more than a rank on which the function has failed.
pub(super) type Flag = i32;

/// A user's function works on copies of its operands, and those of this size stay in the core's cache.
const CACHED_BYTES: isize = 64 << 10;

/// How a long buffer is cut into pieces for the function.
#[derive(Clone, Copy)]
struct Cut {
    item_bytes: isize,
    piece_bytes: isize,
}

struct Application {
    function: Function,
    /// The items in one of the datatype that MPI is told.
    items: isize,
    cut: Cut,
    /// The byte of the flag, if that datatype has one, and the value that stands for this rank.
    flag: Option<(usize, Flag)>,
    has_failed: AtomicBool,
}

impl Application {
    fn apply(&self, from: *const u8, into: *mut u8, count: i32) {
        gate::call_back(|| {
            // A process that exits has no runtime left to run the function in.
            let may_run = !self.has_failed.load(Relaxed) && !gate::is_exiting();
            let apply = |(at, count)| {
                (self.function)(from.wrapping_offset(at), into.wrapping_offset(at), count)
            };
            let Cut { item_bytes, piece_bytes } = self.cut;
            let mut pieces = large::pieces(count as isize * self.items, item_bytes, piece_bytes);
            if !may_run || !pieces.all(apply) {
                self.has_failed.store(true, Relaxed);
            }
        });
    }

    /// # Safety
    ///
    /// Both operands must have a flag at the byte.
    unsafe fn apply_flagged(&self, from: *const u8, into: *mut u8, (at, own): (usize, Flag)) {
        // SAFETY: as the caller promises.
        unsafe {
            let result = into.add(at).cast::<Flag>();
            let mut flag =
                from.add(at).cast::<Flag>().read_unaligned().max(result.read_unaligned());
            if flag == 0 {
                self.apply(from, into, 1);
                flag = if self.has_failed.load(Relaxed) { own } else { 0 };
            }
            result.write_unaligned(flag);
        }
    }
}

/// Making a datatype takes longer than a small reduction, so a few are kept for the next.
const MOST_IDLE: usize = 16;

static IDLE: BiasedLock<Vec<(Packed, Owned<ffi::MPI_Datatype>)>> = BiasedLock::new(Vec::new());
static ACTIVE: BiasedLock<Vec<(Raw<ffi::MPI_Datatype>, Arc<Application>)>> =
    BiasedLock::new(Vec::new());

/// Ties a function to a datatype of its own until dropped.
pub(crate) struct Registration {
    unit: Option<(Packed, Owned<ffi::MPI_Datatype>)>,
    _expected: gate::CallBacks,
}

impl Registration {
    /// MPI is to see so many `items` of a form as one.
    pub fn new(function: Function, item: Packed, items: isize, commutes: bool) -> Result<Self> {
        let form = Packed { count: item.count.saturating_mul(items), ..item };
        // Functions that were written for mpiJava get their buffer whole. Libraries themselves cut
        // only that of an operation that commutes, and programs may have come to count on that.
        let piece_bytes = match Dialect::is_mpijava() {
            true if items > 1 => isize::MAX,
            false if commutes => CACHED_BYTES,
            _ => large::MOST,
        };
        let cut = Cut { item_bytes: item.count * item.of.map_or(1, Primitive::size), piece_bytes };
        Self::of(Application { function, items, cut, flag: None, has_failed: false.into() }, form)
    }

    /// The same function for units of so many items and `bytes`, each with a flag behind it.
    pub(super) fn flagged(&self, items: isize, bytes: usize, rank: Rank) -> Result<Self> {
        let found = with_application(self.datatype(), |it| (it.function.clone(), it.cut));
        let (function, cut) = found.expect("only dropping ends a registration");
        let form = Packed { count: isize::try_from(bytes + size_of::<Flag>())?, of: None };
        let flag = Some((bytes, rank + 1));
        Self::of(Application { function, items, cut, flag, has_failed: false.into() }, form)
    }

    fn of(application: Application, form: Packed) -> Result<Self> {
        let idle = IDLE.with(|idle| Some(idle.remove(idle.iter().rposition(|it| it.0 == form)?)));
        let unit = idle.map_or_else(|| form.create().map(|unit| (form, unit)), Ok)?;
        let entry = (Raw(unit.1.get()), Arc::new(application));
        ACTIVE.with(|active| active.push(entry));
        Ok(Self { unit: Some(unit), _expected: gate::CallBacks::expect() })
    }

    pub fn datatype(&self) -> ffi::MPI_Datatype {
        self.unit.as_ref().expect("only dropping takes the datatype").1.get()
    }

    /// Whether the function has failed on this rank.
    pub fn has_failed(&self) -> bool {
        with_application(self.datatype(), |it| it.has_failed.load(Relaxed)) == Some(true)
    }

    /// The one MPI operation of all functions that commute, or of all that do not.
    pub fn op(commutes: bool) -> Result<ffi::MPI_Op> {
        static OPS: [OnceCell<Raw<ffi::MPI_Op>>; 2] = [OnceCell::new(), OnceCell::new()];
        let create = || query!(MPI_Op_create(Some(apply), commutes.into())).map(Raw);
        Ok(OPS[usize::from(commutes)].get_or_try_init(create)?.0)
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        let own = self.datatype();
        drop(
            ACTIVE.with(|active| {
                Some(active.swap_remove(active.iter().rposition(|it| it.0.0 == own)?))
            }),
        );
        drop(IDLE.with(|idle| {
            idle.extend(self.unit.take());
            (idle.len() > MOST_IDLE).then(|| idle.remove(0))
        }));
    }
}

fn with_application<T>(
    datatype: ffi::MPI_Datatype,
    work: impl FnOnce(&Arc<Application>) -> T,
) -> Option<T> {
    ACTIVE.with(|active| active.iter().rfind(|it| it.0.0 == datatype).map(|it| work(&it.1)))
}

unsafe extern "C" fn apply(
    from: *mut c_void,
    into: *mut c_void,
    count: *mut i32,
    datatype: *mut ffi::MPI_Datatype,
) {
    // SAFETY: MPI passes pointers to the count and to the datatype that it was given.
    let (count, datatype) = unsafe { (*count, *datatype) };
    match with_application(datatype, Arc::clone) {
        None if gate::is_exiting() => {}
        Some(_) if count == 0 => {}
        Some(it) => match it.flag {
            // SAFETY: MPI was told of one unit, which has the flag.
            Some(flag) => unsafe { it.apply_flagged(from.cast(), into.cast(), flag) },
            None => it.apply(from.cast(), into.cast(), count),
        },
        None => {
            eprintln!("mpi4j: the MPI library called a user operation with an unknown datatype");
            abort::abort(1)
        }
    }
}
