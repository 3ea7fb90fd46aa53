//! `Requests`: the calls on a request other than tests and waits.

use engine::{
    Result,
    handle::Handle,
    request::{self, Freed, cancel},
};

natives!(cancel; anytime: free);

/// The facts of a request that may have data to deliver, in the order of their declaration.
fn free(request: Handle) -> Result<Option<Vec<i64>>> {
    let Some(Freed { serial, is_short, is_staged }) = request::free(request) else {
        return Ok(None);
    };
    Ok(Some(vec![serial.try_into()?, is_short.into(), is_staged.into()]))
}
