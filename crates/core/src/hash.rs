//! The hash behind every stored identity, and the identifiers made with it.

use std::num::ParseIntError;
use std::str::FromStr;

use derive_more::{Debug, Display};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// Stored next to identifiers. Any change to [`Hasher`], or to what is fed to it, needs a new one.
pub const HASH_VERSION: u32 = 1;

/// A chain of XXH3-64: each field is hashed with the previous result as its seed, starting from 0.
///
/// Chaining keeps field boundaries, so `("ab", "c")` and `("a", "bc")` differ.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Hasher(u64);

impl Hasher {
    /// `domain` is the first field; it keeps different kinds of identifier apart.
    pub fn new(domain: &str) -> Self {
        Self(0).text(domain)
    }

    pub fn text(self, text: &str) -> Self {
        self.bytes(text.as_bytes())
    }

    /// Adds the number as eight little-endian bytes.
    pub fn number(self, number: u64) -> Self {
        self.bytes(&number.to_le_bytes())
    }

    pub fn bytes(self, bytes: &[u8]) -> Self {
        Self(xxh3_64_with_seed(bytes, self.0))
    }

    pub fn finish(self) -> u64 {
        self.0
    }
}

macro_rules! hash_id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        ///
        /// Written as 16 hexadecimal digits, since JSON readers lose the low bits of large numbers.
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Display)]
        #[display("{_0:016x}")]
        #[debug("{_0:016x}")]
        pub struct $name(pub u64);

        impl FromStr for $name {
            type Err = ParseIntError;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                u64::from_str_radix(text, 16).map(Self)
            }
        }

        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
            }
        }
    };
}

hash_id! {
    /// An abstract state: an activity and the set of its widgets' identities.
    StateId
}
hash_id! {
    /// Fastbot's hyper-event: an activity, a widget's identity and a kind of action. It is the
    /// same in every state, run and app version where that widget appears.
    ActionId
}
hash_id! {
    /// An activity's full class name.
    ActivityId
}
hash_id! {
    /// One exact screen: its activity and layout, texts and positions included.
    ScreenId
}
hash_id! {
    /// What every occurrence of one bug has in common.
    Signature
}

hash_id! {
    /// A screen as it is known from one campaign to the next.
    LandmarkId
}
hash_id! {
    /// A kind of action on one widget, as it is known from one campaign to the next.
    StepKey
}
hash_id! {
    /// A method, in any build. Its upper half is of the outermost class around it.
    MethodKey
}

impl MethodKey {
    /// The names have the JVM's form, as in `a/b/C$D`, `run` and `(I)V`.
    pub fn of(class: &str, name: &str, descriptor: &str) -> Self {
        let outermost = Hasher::new("class").text(class.split('$').next().unwrap_or(class));
        let own = Hasher::new("method").text(class).text(name).text(descriptor);
        Self(outermost.finish() << 32 | own.finish() >> 32)
    }

    pub fn outermost_class(self) -> u32 {
        (self.0 >> 32) as u32
    }
}

impl ActivityId {
    pub fn of(class: &str) -> Self {
        Self(Hasher::new("activity").text(class).finish())
    }
}
