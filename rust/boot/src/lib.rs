//! Opens libmpi, keeps the JVM's signal handlers, asks ranks for their status, and replaces the
//! process. It links no MPI, so it always loads.

mod embedded;
mod exec;
mod status;

use std::{
    env,
    ffi::{CStr, CString, c_int, c_void},
    mem, ptr,
    sync::Mutex,
};

use jni::{
    Env, EnvUnowned,
    errors::{Result, ThrowRuntimeExAndDefault},
    objects::{JByteArray, JClass, JString},
};

/// These keep UCX and PSM from taking over SIGSEGV, on which the JVM relies for null checks.
const KEEP_SIGNALS: [(&str, &str); 4] = [
    ("UCX_ERROR_SIGNALS", ""),
    ("IPATH_NO_BACKTRACE", "1"),
    ("HFI_NO_BACKTRACE", "1"),
    ("PSM3_NO_BACKTRACE", "1"),
];

/// The handlers that were installed before the first library was opened.
static HANDLERS: Mutex<Vec<(c_int, libc::sigaction)>> = Mutex::new(Vec::new());

fn save_handlers() {
    let mut handlers = HANDLERS.lock().expect("nothing panics under this lock");
    if !handlers.is_empty() {
        return;
    }
    for signal in 1..32 {
        // SAFETY: zeros are a valid `sigaction`, and with no new action the call only reads.
        let (status, action) = unsafe {
            let mut action: libc::sigaction = mem::zeroed();
            (libc::sigaction(signal, ptr::null(), &mut action), action)
        };
        if status == 0 && action.sa_sigaction != libc::SIG_DFL {
            handlers.push((signal, action));
        }
    }
}

fn restore_handlers() {
    for (signal, action) in &*HANDLERS.lock().expect("nothing panics under this lock") {
        // SAFETY: this very action was installed for this signal before.
        unsafe { libc::sigaction(*signal, action, ptr::null_mut()) };
    }
}

/// An open shared library. It is never closed, since MPI libraries do not expect that.
struct Library(*mut c_void);

impl Library {
    fn open(name: &CStr, flags: c_int) -> std::result::Result<Self, String> {
        // SAFETY: the name is a C string, and `dlerror` gives one after a failure.
        unsafe {
            match libc::dlopen(name.as_ptr(), libc::RTLD_LAZY | flags) {
                library if library.is_null() => {
                    Err(CStr::from_ptr(libc::dlerror()).to_string_lossy().into())
                }
                library => Ok(Self(library)),
            }
        }
    }

    fn symbol(&self, name: &CStr) -> Option<*mut c_void> {
        // SAFETY: the library is open, and the name is a C string.
        Some(unsafe { libc::dlsym(self.0, name.as_ptr()) }).filter(|address| !address.is_null())
    }

    /// MPI 5 libraries with an ABI of their own answer -1.
    fn has_standard_abi(&self) -> bool {
        type GetVersion = extern "C" fn(&mut c_int, &mut c_int) -> c_int;
        self.symbol(c"MPI_Abi_get_version").is_some_and(|address| {
            // SAFETY: this is the function's signature, and it may be called before `MPI_Init`.
            let get_version = unsafe { mem::transmute::<*mut c_void, GetVersion>(address) };
            let (mut major, mut minor) = (0, 0);
            get_version(&mut major, &mut minor) == 0 && major == 1
        })
    }

    fn abi(&self) -> Option<&'static str> {
        if self.has_standard_abi() {
            Some("abi")
        } else if self.symbol(c"ompi_mpi_comm_world").is_some() {
            Some("openmpi")
        } else {
            self.symbol(c"MPIR_Dup_fn").map(|_| "mpich")
        }
    }

    fn path(&self) -> Option<String> {
        let address = self.symbol(c"PMPI_Init")?;
        // SAFETY: zeros are a valid `Dl_info`, and on success its file name is a C string.
        unsafe {
            let mut info: libc::Dl_info = mem::zeroed();
            (libc::dladdr(address, &mut info) != 0)
                .then(|| CStr::from_ptr(info.dli_fname).to_string_lossy().into())
        }
    }
}

fn set_variable((name, value): (&str, &str)) {
    // SAFETY: glibc's `setenv` may race with `getenv` on another thread. The JVM reads its
    // environment at start-up, and MPI libraries call `setenv` themselves.
    unsafe { env::set_var(name, value) };
}

/// The library's ABI and path on two lines, or one line that says why it will not do.
fn open(name: &str, global: bool) -> std::result::Result<String, String> {
    KEEP_SIGNALS.into_iter().filter(|(name, _)| env::var_os(name).is_none()).for_each(set_variable);
    save_handlers();
    let name = CString::new(name).map_err(|error| error.to_string())?;
    let library = Library::open(&name, if global { libc::RTLD_GLOBAL } else { libc::RTLD_LOCAL });
    restore_handlers();
    let library = library.map_err(|error| error.replace('\n', " "))?;
    let (abi, path) =
        library.abi().zip(library.path()).ok_or("it has none of the MPI ABIs that we know")?;
    Ok(format!("{abi}\n{path}"))
}

/// `Boot.open`.
#[unsafe(no_mangle)]
pub extern "system" fn Java_mpi4j_internal_loader_Boot_open<'local>(
    mut env: EnvUnowned<'local>,
    _: JClass<'local>,
    name: JString<'local>,
    global: bool,
) -> JString<'local> {
    let work = |env: &mut Env<'local>| -> Result<JString<'local>> {
        let (Ok(answer) | Err(answer)) = open(&name.try_to_string(env)?, global);
        env.new_string(answer)
    };
    env.with_env(work).resolve::<ThrowRuntimeExAndDefault>()
}

/// `Boot.prepareEmbedded`.
#[unsafe(no_mangle)]
pub extern "system" fn Java_mpi4j_internal_loader_Boot_prepareEmbedded(
    _: EnvUnowned<'_>,
    _: JClass<'_>,
) {
    embedded::settings().into_iter().for_each(set_variable);
}

/// `Boot.exec`.
#[unsafe(no_mangle)]
pub extern "system" fn Java_mpi4j_internal_loader_Boot_exec<'local>(
    mut env: EnvUnowned<'local>,
    _: JClass<'local>,
    words: JByteArray<'local>,
) -> JString<'local> {
    let work = |env: &mut Env<'local>| -> Result<JString<'local>> {
        let error = exec::exec(&env.convert_byte_array(&words)?);
        env.new_string(error.to_string())
    };
    env.with_env(work).resolve::<ThrowRuntimeExAndDefault>()
}

/// `Boot.restoreSignalHandlers`.
#[unsafe(no_mangle)]
pub extern "system" fn Java_mpi4j_internal_loader_Boot_restoreSignalHandlers(
    _: EnvUnowned<'_>,
    _: JClass<'_>,
) {
    restore_handlers();
}

/// `Boot.askStatus`.
#[unsafe(no_mangle)]
pub extern "system" fn Java_mpi4j_internal_loader_Boot_askStatus<'local>(
    mut env: EnvUnowned<'local>,
    _: JClass<'local>,
    name: JString<'local>,
) -> JString<'local> {
    let work = |env: &mut Env<'local>| -> Result<JString<'local>> {
        match status::ask(&name.try_to_string(env)?) {
            Some((pid, answer)) => env.new_string(format!("{pid}\n{answer}")),
            None => Ok(JString::default()),
        }
    };
    env.with_env(work).resolve::<ThrowRuntimeExAndDefault>()
}
