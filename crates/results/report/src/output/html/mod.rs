//! `report.html`: one file that needs nothing else.

mod data;
mod page;
mod pictures;
mod wireframes;

pub use page::write;
pub use pictures::jpeg_thumbnail;
