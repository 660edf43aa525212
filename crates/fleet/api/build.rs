//! Compiles the protos without `protoc`.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

use prost::Message;

const PROTOS: &str = "../../../proto";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={PROTOS}");
    let files =
        ["campaign", "device", "host", "inference"].map(|name| format!("tapswarm/v1/{name}.proto"));
    let descriptors = protox::compile(files, [PROTOS])?;
    fs::write(
        Path::new(&env::var("OUT_DIR")?).join("descriptors.bin"),
        descriptors.encode_to_vec(),
    )?;
    Ok(tonic_prost_build::configure().bytes(".").compile_fds(descriptors)?)
}
