//! `--hotspots`.

use std::path::{Path, PathBuf};

use anyhow::Context;
use tapswarm_report::{HOTSPOTS_FILE, Visits};

use crate::exit::{Blame, Failure};
use crate::text_file;

const MAX_TABLE_MIB: usize = 16;

#[derive(clap::Args)]
pub struct HotspotsFlag {
    /// Users' traces, or a CSV table of visits for each activity, to rank crashes by
    #[arg(long, value_name = "PATH")]
    hotspots: Option<PathBuf>,
}

impl HotspotsFlag {
    pub fn read(&self) -> Result<Option<Visits>, Failure> {
        self.hotspots.as_deref().map(read).transpose()
    }
}

pub fn read(path: &Path) -> Result<Visits, Failure> {
    let visits = if path.ends_with(HOTSPOTS_FILE) {
        Visits::load(path)
    } else if path.is_dir() || Visits::is_trace(path) {
        Visits::from_traces(path)
    } else {
        Visits::from_table(&text_file::read(path, MAX_TABLE_MIB)?)
    };
    visits.with_context(|| format!("cannot take hotspots from {}", path.display())).or_bad_input()
}
