//! `tapswarm jvm confine`, through which tapswarm starts a confined JVM. It is not for users, so it
//! stands outside the promised command line, and reads no settings file.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;

use clap::Parser;
use tapswarm_jvm::Sandbox;

use crate::exit::Failure;

/// Confine this process, and then become the program
#[derive(Parser)]
#[command(bin_name = "tapswarm jvm confine")]
struct Args {
    /// A file or folder that the program may read
    #[arg(long, value_name = "PATH")]
    read: Vec<PathBuf>,
    /// A folder that the program may read and write
    #[arg(long, value_name = "DIR")]
    write: Vec<PathBuf>,
    /// Allow TCP and UDP
    #[arg(long)]
    network: bool,
    #[arg(long, value_name = "N")]
    max_memory_bytes: Option<u64>,
    #[arg(long, value_name = "N")]
    max_file_bytes: Option<u64>,
    /// The program's path
    program: PathBuf,
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<OsString>,
}

/// Must come before any thread starts, and returns only if the command is another.
pub fn confine_if_asked() {
    if !env::args_os().skip(1).take(2).eq(["jvm", "confine"]) {
        return;
    }
    let args = Args::parse_from(env::args_os().skip(2));
    let sandbox = Sandbox {
        readable: args.read,
        writable: args.write,
        allows_network: args.network,
        max_memory_bytes: args.max_memory_bytes,
        max_file_bytes: args.max_file_bytes,
    };
    Failure::trouble(sandbox.exec(&args.program, &args.arguments)).report().end_process()
}
