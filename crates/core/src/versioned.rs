//! The one key that every format keeps.

use serde::Deserialize;

/// Read by itself and first, since a newer format need not fit today's types.
#[derive(Deserialize)]
pub struct Versioned {
    pub format: u32,
}
