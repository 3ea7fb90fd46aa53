//! `Constants`.

use engine::{Result, constants};

natives!(; anytime: names, values);

/// One string, since each costs a JNI call.
fn names() -> Result<String> {
    Ok(constants::all().into_iter().map(|(name, _)| name).collect::<Vec<_>>().join(" "))
}

fn values() -> Result<Vec<i64>> {
    Ok(constants::all().into_iter().map(|(_, value)| value).collect())
}
