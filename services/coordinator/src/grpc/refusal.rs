//! The one place where errors become gRPC codes.

use tonic::{Code, Status};

use crate::{ArtifactError, CoordinatorError, StoreError};

impl From<CoordinatorError> for Status {
    fn from(error: CoordinatorError) -> Self {
        use CoordinatorError as Error;
        let code = match &error {
            Error::InvalidSpec(_) | Error::TooLong(_) => Code::InvalidArgument,
            Error::QueueFull(_) => Code::ResourceExhausted,
            Error::KeyReused(_) | Error::NameInUse(_) => Code::AlreadyExists,
            Error::UnknownCampaign(_) | Error::UnknownHost(_) | Error::UnknownPhone(..) => {
                Code::NotFound
            }
            Error::StaleReport => Code::Aborted,
            Error::Store(StoreError::Unreachable(_))
            | Error::Artifacts(ArtifactError::Unavailable(_)) => Code::Unavailable,
            Error::Store(StoreError::Unreadable(_))
            | Error::Artifacts(ArtifactError::Unusable(_)) => Code::DataLoss,
        };
        Self::new(code, error.to_string())
    }
}

impl From<ArtifactError> for Status {
    fn from(error: ArtifactError) -> Self {
        CoordinatorError::from(error).into()
    }
}

/// Reads an id or a name from a request.
pub(super) fn parse<T: std::str::FromStr<Err: ToString>>(text: &str) -> Result<T, Status> {
    text.parse().map_err(|error: T::Err| Status::invalid_argument(error.to_string()))
}
