//! `report.html`: one file that needs nothing else.

mod data;
mod films;
mod page;
mod paths;
mod pictures;
mod wireframes;

pub use page::write;
pub use pictures::jpeg_thumbnail;
