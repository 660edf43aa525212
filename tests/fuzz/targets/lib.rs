//! What the targets share.

/// An input that stands for several files or messages has a line of `%%` between them.
pub fn parts(input: &[u8]) -> impl Iterator<Item = &[u8]> {
    const DIVIDER: &[u8] = b"\n%%\n";
    let mut rest = Some(input);
    std::iter::from_fn(move || {
        let bytes = rest?;
        let end = bytes.windows(DIVIDER.len()).position(|window| window == DIVIDER);
        rest = end.map(|end| &bytes[end + DIVIDER.len()..]);
        Some(&bytes[..end.unwrap_or(bytes.len())])
    })
}

/// The first parts as text, and empty ones where the input has fewer.
pub fn texts<const N: usize>(input: &[u8]) -> [String; N] {
    let mut parts = parts(input);
    [(); N].map(|()| String::from_utf8_lossy(parts.next().unwrap_or_default()).into_owned())
}
