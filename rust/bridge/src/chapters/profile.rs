//! `Profile`.

use engine::{Result, profile};

use crate::jvmti;

natives!(; anytime: prepare, number, enter_named, enter_unnamed, enter_call, describe, leave);

fn prepare(folder: String, page: String) -> Result<()> {
    profile::prepare(folder, page)?;
    jvmti::watch_pauses(profile::begin_pause, profile::end_pause)
}

fn number(name: String) -> Result<i32> {
    Ok(profile::number(&name).try_into()?)
}

fn enter_named(thread: i64, number: i32) -> Result<bool> {
    Ok(profile::enter(thread, Some(number.try_into()?)))
}

fn enter_unnamed(thread: i64) -> Result<bool> {
    Ok(profile::enter(thread, None))
}

fn enter_call(thread: i64, owner: i64, routine: i32, form: i32, tag: i32) -> Result<bool> {
    Ok(profile::enter_call(thread, owner, routine.try_into()?, form.try_into()?, tag))
}

fn describe(thread: i64) -> Result<Vec<String>> {
    Ok(profile::describe(thread))
}

fn leave(thread: i64) -> Result<()> {
    profile::leave(thread);
    Ok(())
}
