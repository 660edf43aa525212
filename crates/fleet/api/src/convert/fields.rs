//! Conversions of single fields.

use std::fmt::Display;
use std::str::FromStr;
use std::time::Duration;

use tonic::Status;

#[derive(Clone, Debug, thiserror::Error, PartialEq, Eq)]
#[error("{0}")]
pub struct Malformed(pub(super) String);

impl From<Malformed> for Status {
    fn from(error: Malformed) -> Self {
        Self::invalid_argument(error.0)
    }
}

pub(super) fn parse<T: FromStr<Err: Display>>(text: impl AsRef<str>) -> Result<T, Malformed> {
    text.as_ref().parse().map_err(|error: T::Err| Malformed(error.to_string()))
}

pub(super) fn parse_or_default<T: FromStr<Err: Display> + Default>(
    text: &str,
) -> Result<T, Malformed> {
    if text.is_empty() { Ok(T::default()) } else { parse(text) }
}

pub(super) fn parse_all<T: FromStr<Err: Display>, C: FromIterator<T>>(
    texts: Vec<String>,
) -> Result<C, Malformed> {
    texts.into_iter().map(parse).collect()
}

pub(super) fn texts(values: impl IntoIterator<Item: ToString>) -> Vec<String> {
    values.into_iter().map(|value| value.to_string()).collect()
}

pub(super) fn read_all<M, T: TryFrom<M, Error = Malformed>>(
    messages: Vec<M>,
) -> Result<Vec<T>, Malformed> {
    messages.into_iter().map(T::try_from).collect()
}

pub(super) fn write_all<T, M: From<T>>(values: Vec<T>) -> Vec<M> {
    values.into_iter().map(M::from).collect()
}

pub(super) fn required<T>(field: Option<T>, name: &str) -> Result<T, Malformed> {
    field.ok_or_else(|| Malformed(format!("{name} is missing, or comes from a newer tapswarm")))
}

pub(super) fn write_duration(duration: Duration) -> Option<prost_types::Duration> {
    duration.try_into().ok()
}

pub(super) fn read_duration(
    field: Option<prost_types::Duration>,
) -> Result<Option<Duration>, Malformed> {
    field.map(Duration::try_from).transpose().map_err(|error| Malformed(error.to_string()))
}

/// Pairs the variants of a domain enum with those of the same names in its message, whose
/// `Unspecified` stands for none.
macro_rules! mirror {
    ($name:ident: $($variant:ident),+) => {
        impl From<$name> for v1::$name {
            fn from(value: $name) -> Self {
                match value {
                    $($name::$variant => Self::$variant,)+
                }
            }
        }

        impl v1::$name {
            fn read(self) -> Option<$name> {
                match self {
                    Self::Unspecified => None,
                    $(Self::$variant => Some($name::$variant),)+
                }
            }
        }
    };
}

pub(super) use mirror;
