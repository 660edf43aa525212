//! `tapswarm import fastbot`: reads a folder of Fastbot's files, and writes the campaign file.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use anyhow::Context as _;
use tapswarm_config::text_file;
use tapswarm_core::Package;
use tapswarm_fastbot::{Import, known_files};

use crate::exit::{Exit, Failure, OrFailure};
use crate::{setup, terminal};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  tapswarm import fastbot fastbot-config -p com.example.app")]
pub struct Args {
    /// The folder with max.config, max.widget.black, awl.strings and the like
    dir: PathBuf,
    /// The app's package name, which Fastbot's files do not contain
    #[arg(long, short, value_name = "NAME")]
    package: Option<Package>,
    /// The campaign file to create
    #[arg(long, value_name = "FILE", default_value = setup::DEFAULT_FILE)]
    out: PathBuf,
}

pub fn execute(args: Args) -> Result<Exit, Failure> {
    let dir = args.dir.display();
    let names = fs::read_dir(&args.dir).and_then(|entries| {
        entries.map(|entry| Ok((entry?.file_name().display().to_string(), String::new()))).collect()
    });
    let mut folder: BTreeMap<_, _> =
        names.with_context(|| format!("cannot read {dir}")).or_bad_input()?;
    for name in known_files() {
        if let Some(text) = folder.get_mut(name) {
            *text = text_file::read_rules(&args.dir.join(name))?;
        }
    }
    let import = Import::of(&folder, args.package);
    let Import { toml, left_out } =
        import.with_context(|| format!("cannot import {dir}")).or_bad_input()?;
    setup::create(&args.out, &toml)?;
    if !left_out.is_empty() {
        terminal::print(format_args!("not carried over:\n  {}", left_out.join("\n  ")))?;
    }
    Ok(Exit::Clean)
}
