//! Embeds the sources of the two Java programs, so that an installed binary needs no checkout.

use std::error::Error;
use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

use walkdir::WalkDir;

const SOURCES: [&str; 4] = ["jars.txt", "jvm.options", "MANIFEST.MF", "src"];

fn main() -> Result<(), Box<dyn Error>> {
    let programs = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("../../../jvm");
    for name in ["runner", "translator"] {
        let folder = programs.join(name);
        let mut list = String::new();
        for source in SOURCES.map(|source| folder.join(source)) {
            println!("cargo::rerun-if-changed={}", source.display());
            for entry in WalkDir::new(source).sort_by_file_name() {
                let path = entry?.into_path();
                if path.is_file() {
                    writeln!(
                        list,
                        "({:?}, include_bytes!({path:?})),",
                        path.strip_prefix(&folder)?
                    )?;
                }
            }
        }
        fs::write(
            Path::new(&env::var("OUT_DIR")?).join(format!("{name}.rs")),
            format!("&[{list}]"),
        )?;
    }
    Ok(())
}
