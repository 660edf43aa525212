//! A picture of the screen.

use std::sync::{Arc, LazyLock};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImageFormat {
    Png,
    Jpeg,
}

impl ImageFormat {
    pub fn extension(self) -> &'static str {
        match self {
            Self::Png => "png",
            Self::Jpeg => "jpg",
        }
    }
}

type Encode = Box<dyn FnOnce() -> Vec<u8> + Send + Sync>;

/// Nearly every screenshot is dropped unseen, so one can put off its drawing or decoding. Clones
/// share that work.
#[derive(Clone, derive_more::Debug)]
pub struct Screenshot {
    format: ImageFormat,
    #[debug(skip)]
    bytes: Arc<LazyLock<Vec<u8>, Encode>>,
}

impl Screenshot {
    pub fn encoded(format: ImageFormat, bytes: Vec<u8>) -> Self {
        Self::deferred(format, move || bytes)
    }

    pub fn deferred(
        format: ImageFormat,
        encode: impl FnOnce() -> Vec<u8> + Send + Sync + 'static,
    ) -> Self {
        Self { format, bytes: Arc::new(LazyLock::new(Box::new(encode))) }
    }

    pub fn format(&self) -> ImageFormat {
        self.format
    }

    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes.to_vec()
    }
}
