//! Passwords and the like, on their way from a client to a phone.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

/// A shorter secret is not hidden where an app shows it: it occurs by chance, and hiding it would
/// only give it away.
pub const LEAST_HIDDEN_CHARS: usize = 4;

/// Values by their names. `Debug` shows the names alone.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Secrets(pub BTreeMap<String, String>);

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Keyring {
    pub shared: Secrets,
    /// One for each phone; empty if the campaign has no pool.
    pub accounts: Vec<Secrets>,
}

impl Keyring {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// A seat has one phone at a time, so no account is ever used twice at once.
    pub fn for_seat(&self, seat: usize) -> Secrets {
        let own = self.accounts.get(seat).into_iter().chain([&self.shared]);
        Secrets(own.flat_map(|secrets| secrets.0.clone()).collect())
    }

    pub(crate) fn size(&self) -> usize {
        let entries = self.accounts.iter().chain([&self.shared]).flat_map(|secrets| &secrets.0);
        entries.map(|(name, value)| name.len() + value.len()).sum()
    }
}

impl fmt::Debug for Secrets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.0.keys()).finish()
    }
}
