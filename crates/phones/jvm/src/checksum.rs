//! SHA-256 sums in hexadecimal. `ring` computes them, since it is fast in a debug build too and the
//! jars take hundreds of megabytes.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use ring::digest::{Context, SHA256};

pub(crate) fn of_file(path: &Path) -> io::Result<String> {
    let mut file = BufReader::with_capacity(1 << 20, File::open(path)?);
    let mut context = Context::new(&SHA256);
    while let chunk @ [_, ..] = file.fill_buf()? {
        context.update(chunk);
        let length = chunk.len();
        file.consume(length);
    }
    Ok(hexadecimal(context))
}

/// Moving a byte from one field to the next changes the sum.
pub(crate) fn of_fields<'f>(fields: impl IntoIterator<Item = &'f [u8]>) -> String {
    let mut context = Context::new(&SHA256);
    for field in fields {
        context.update(&(field.len() as u64).to_le_bytes());
        context.update(field);
    }
    hexadecimal(context)
}

fn hexadecimal(context: Context) -> String {
    context.finish().as_ref().iter().map(|byte| format!("{byte:02x}")).collect()
}
