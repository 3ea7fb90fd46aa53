//! The environment variables that the engine reads.

use std::{env, time::Duration};

use crate::Result;

/// A variable's value, unless it is unset or blank.
fn given(name: &str) -> Option<String> {
    let value = env::var_os(name)?.to_string_lossy().trim().to_owned();
    (!value.is_empty()).then_some(value)
}

fn switch(name: &'static str) -> Result<Option<bool>> {
    let Some(value) = given(name) else { return Ok(None) };
    match &*value.to_lowercase() {
        "1" | "true" | "yes" | "on" => Ok(Some(true)),
        "0" | "false" | "no" | "off" => Ok(Some(false)),
        _ => fail!(Arg, "{name} is \"{value}\", but must be 1 or 0"),
    }
}

/// Whether the job has ranks that do not run mpi4j, if the user or our launcher has said.
pub(crate) fn mixed_job() -> Result<Option<bool>> {
    switch("MPI4J_MIXED_JOB")
}

/// Whether a rank may listen on the network for rank 0's questions.
pub(crate) fn listens() -> Result<bool> {
    Ok(switch("MPI4J_LISTEN")?.unwrap_or(true))
}

/// Whether a job that is found deadlocked is ended.
pub(crate) fn ends_deadlocks() -> Result<bool> {
    let Some(value) = given("MPI4J_DEADLOCK") else { return Ok(true) };
    match &*value.to_lowercase() {
        "end" => Ok(true),
        "report" => Ok(false),
        _ => fail!(Arg, "MPI4J_DEADLOCK is \"{value}\", but must be end or report"),
    }
}

/// How long all ranks must stand still before the job is judged.
pub(crate) fn standstill() -> Result<Duration> {
    let Some(value) = given("MPI4J_STANDSTILL_SECONDS") else { return Ok(Duration::from_secs(3)) };
    match value.parse() {
        Ok(seconds @ 0.05..=1e6) => Ok(Duration::from_secs_f64(seconds)),
        _ => {
            fail!(Arg, "MPI4J_STANDSTILL_SECONDS is \"{value}\", but must be from 0.05 to 1000000")
        }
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
    mixed_job().and(listens()).and(ends_deadlocks()).and(standstill()).and(check_log())
}
