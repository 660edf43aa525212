//! What the model expects a person to do on one screen, and a picture of it.

mod canvas;
mod forecast;
mod picture;

pub use forecast::Forecast;
pub use picture::png;
