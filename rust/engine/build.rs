//! Exposes the macros of `mpi.h`, which bindgen cannot see, as `sys::NAME`.

use std::{env, fmt::Write, fs, path::PathBuf};

/// C type, Rust type, and the names without their `MPI_` prefix.
const CONSTANTS: &[(&str, &str, &str)] = &[
    ("void *", "*mut std::ffi::c_void", "IN_PLACE"),
    ("int *", "*mut i32", "ERRCODES_IGNORE"),
    ("MPI_Offset", "ffi::MPI_Offset", "DISPLACEMENT_CURRENT"),
    (
        "int",
        "i32",
        "MODE_NOCHECK MODE_NOPRECEDE MODE_NOPUT MODE_NOSTORE MODE_NOSUCCEED LOCK_EXCLUSIVE LOCK_SHARED
         MODE_CREATE MODE_RDONLY MODE_WRONLY MODE_RDWR MODE_DELETE_ON_CLOSE MODE_UNIQUE_OPEN MODE_EXCL
         MODE_APPEND MODE_SEQUENTIAL SEEK_SET SEEK_CUR SEEK_END MAX_PORT_NAME",
    ),
    ("MPI_Comm", "ffi::MPI_Comm", "COMM_WORLD COMM_SELF COMM_NULL"),
    ("MPI_Group", "ffi::MPI_Group", "GROUP_EMPTY"),
    ("MPI_Info", "ffi::MPI_Info", "INFO_NULL INFO_ENV"),
    ("MPI_Message", "ffi::MPI_Message", "MESSAGE_NULL"),
    ("MPI_Request", "ffi::MPI_Request", "REQUEST_NULL"),
    ("MPI_Errhandler", "ffi::MPI_Errhandler", "ERRORS_RETURN"),
    (
        "MPI_Datatype",
        "ffi::MPI_Datatype",
        "BYTE PACKED INT8_T UINT8_T INT16_T UINT16_T INT32_T INT64_T UINT64_T FLOAT DOUBLE
         C_FLOAT_COMPLEX C_DOUBLE_COMPLEX 2INT SHORT_INT LONG_INT FLOAT_INT DOUBLE_INT",
    ),
    (
        "MPI_Op",
        "ffi::MPI_Op",
        "MAX MIN SUM PROD LAND BAND LOR BOR LXOR BXOR MINLOC MAXLOC REPLACE NO_OP",
    ),
    (
        "int",
        "i32",
        "ANY_SOURCE ANY_TAG PROC_NULL ROOT UNDEFINED IDENT CONGRUENT SIMILAR
         CART GRAPH DIST_GRAPH COMM_TYPE_SHARED
         THREAD_SINGLE THREAD_FUNNELED THREAD_SERIALIZED THREAD_MULTIPLE
         TAG_UB HOST IO WTIME_IS_GLOBAL APPNUM LASTUSEDCODE UNIVERSE_SIZE
         MAX_ERROR_STRING MAX_INFO_KEY MAX_INFO_VAL",
    ),
    (
        "int",
        "i32",
        "ERR_BUFFER ERR_COUNT ERR_TYPE ERR_TAG ERR_COMM ERR_RANK ERR_REQUEST ERR_ROOT ERR_GROUP
         ERR_OP ERR_TOPOLOGY ERR_DIMS ERR_ARG ERR_UNKNOWN ERR_TRUNCATE ERR_OTHER ERR_INTERN
         ERR_IN_STATUS ERR_PENDING ERR_ACCESS ERR_AMODE ERR_ASSERT ERR_BAD_FILE ERR_BASE
         ERR_CONVERSION ERR_DISP ERR_DUP_DATAREP ERR_FILE_EXISTS ERR_FILE_IN_USE ERR_FILE
         ERR_INFO_KEY ERR_INFO_NOKEY ERR_INFO_VALUE ERR_INFO ERR_IO ERR_KEYVAL ERR_LOCKTYPE
         ERR_NAME ERR_NO_MEM ERR_NOT_SAME ERR_NO_SPACE ERR_NO_SUCH_FILE ERR_PORT ERR_QUOTA
         ERR_READ_ONLY ERR_RMA_CONFLICT ERR_RMA_SYNC ERR_SERVICE ERR_SIZE ERR_SPAWN
         ERR_UNSUPPORTED_DATAREP ERR_UNSUPPORTED_OPERATION ERR_WIN ERR_RMA_RANGE ERR_RMA_ATTACH
         ERR_RMA_FLAVOR ERR_RMA_SHARED",
    ),
];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut c = String::from("#include <mpi.h>\n");
    let mut rust = String::from("unsafe extern \"C\" {\n");
    for (c_type, rust_type, names) in CONSTANTS {
        for name in names.split_whitespace() {
            let identifier = if name == "2INT" { "TWO_INT" } else { name };
            writeln!(c, "{c_type} const mpi4j_{name} = MPI_{name};")?;
            writeln!(rust, "#[link_name = \"mpi4j_{name}\"]")?;
            writeln!(rust, "pub safe static {identifier}: {rust_type};")?;
        }
    }
    rust.push_str("}\nfn error_classes() -> Vec<(i32, &'static str)> { vec![\n");
    let names = CONSTANTS.iter().flat_map(|(_, _, names)| names.split_whitespace());
    for name in names.filter(|name| name.starts_with("ERR_")) {
        writeln!(rust, "({name}, \"{name}\"),")?;
    }
    rust.push_str("] }");

    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("constants.c"), c)?;
    fs::write(out.join("constants.rs"), rust)?;
    cc::Build::new()
        .compiler(env::var("MPICC")?)
        .file(out.join("constants.c"))
        .compile("constants");
    println!("cargo:rerun-if-changed=build.rs");

    // tools/test-engine names the MPI library. Cargo passes these to this crate's tests alone.
    for flag in env::var("MPI4J_TEST_LINK").unwrap_or_default().lines() {
        println!("cargo:rustc-link-arg={flag}");
    }
    println!("cargo:rerun-if-env-changed=MPI4J_TEST_LINK");
    Ok(())
}
