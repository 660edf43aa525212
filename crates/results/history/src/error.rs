//! Why a history cannot be used.

use crate::entry::FORMAT;

#[derive(Debug, thiserror::Error)]
pub enum HistoryError {
    #[error("it is not a history that tapswarm has written")]
    Foreign,
    #[error("it has format {0}, and this tapswarm reads format {FORMAT}; upgrade tapswarm")]
    NewerFormat(u32),
    #[error("a record in it is damaged")]
    Damaged(#[from] serde_json::Error),
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("{0}")]
    Sqlite(String),
}

impl From<rusqlite::Error> for HistoryError {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(rusqlite::ErrorCode::NotADatabase) => Self::Foreign,
            _ => Self::Sqlite(error.to_string()),
        }
    }
}
