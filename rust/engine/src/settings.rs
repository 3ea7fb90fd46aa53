//! The environment variables that the engine reads.

use std::{env, time::Duration};

use crate::Result;

/// A variable's value, unless it is unset or blank.
fn given(name: &str) -> Option<String> {
    let value = env::var_os(name)?.to_string_lossy().trim().to_owned();
    (!value.is_empty()).then_some(value)
}

/// Whether the job has ranks that do not run mpi4j, if the user or our launcher has said.
pub(crate) fn mixed_job() -> Result<Option<bool>> {
    let Some(value) = given("MPI4J_MIXED_JOB") else { return Ok(None) };
    match &*value.to_lowercase() {
        "1" | "true" | "yes" | "on" => Ok(Some(true)),
        "0" | "false" | "no" | "off" => Ok(Some(false)),
        _ => fail!(Arg, "MPI4J_MIXED_JOB is \"{value}\", but must be 1 or 0"),
    }
}

/// How long the others may do nothing but wait after a rank has exited without Finalize.
pub(crate) fn exit_limit() -> Result<Duration> {
    let Some(value) = given("MPI4J_EXIT_SECONDS") else { return Ok(Duration::from_secs(3)) };
    match value.parse().map(Duration::try_from_secs_f64) {
        Ok(Ok(limit)) => Ok(limit),
        _ => fail!(Arg, "MPI4J_EXIT_SECONDS is \"{value}\", but must be seconds, from 0 on"),
    }
}

/// The logger takes a misspelt level for the name of a module, and then logs nothing.
fn check_log() -> Result<()> {
    let value = given("MPI4J_LOG").unwrap_or_default();
    let is_level = |word: &str| word.parse::<log::LevelFilter>().is_ok();
    let is_valid = |directive: &str| match directive.split_once('=') {
        Some((_, level)) => is_level(level),
        None => is_level(directive) || ["mpi4j", "jni"].iter().any(|it| directive.starts_with(it)),
    };
    let directives = value.split('/').next().unwrap_or_default().split(',').map(str::trim);
    ensure!(
        directives.filter(|it| !it.is_empty()).all(is_valid),
        Arg,
        "MPI4J_LOG is \"{value}\", but must be off, error, warn, info, debug, trace or an \
         env_logger filter"
    );
    Ok(())
}

/// Refuses a bad value of any of them.
pub(crate) fn check() -> Result<()> {
    mixed_job().and(exit_limit()).and(check_log())
}
