//! Reads a table as spreadsheets save it.

/// A comma comes last, since it also groups digits in tables that the others divide.
pub const DELIMITERS: [u8; 3] = *b"\t;,";

pub struct Row {
    /// From 1.
    pub line: usize,
    /// Trimmed, and without empty ones at the end.
    pub cells: Vec<String>,
}

/// Without blank rows. Lines may end in any of the three usual ways.
pub fn rows(text: &str, delimiter: u8) -> Vec<Row> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).flexible(true);
    let mut rows = Vec::new();
    // Text in memory with rows of any length gives the reader nothing to fail on.
    for record in builder.from_reader(text.as_bytes()).into_records().flatten() {
        let Some(position) = record.position() else { continue };
        // A record's position is where the one before it ended, ahead of any blank lines.
        let rest = text.bytes().skip(position.byte() as usize);
        let line = position.line() as usize + rest.take_while(|&byte| byte == b'\n').count();
        let mut cells: Vec<_> = record.iter().map(|cell| cell.trim().to_owned()).collect();
        while cells.pop_if(|cell| cell.is_empty()).is_some() {}
        rows.extend((!cells.is_empty()).then_some(Row { line, cells }));
    }
    rows
}

/// The first line with a quote that does not close on it. Such a cell swallows the rows below.
pub fn unclosed_quote(text: &str, delimiter: u8) -> Option<usize> {
    let is_open = |line: &str| {
        let mut builder = csv::ReaderBuilder::new();
        let probe = format!("{line}\nend");
        let reader = builder
            .delimiter(delimiter)
            .has_headers(false)
            .flexible(true)
            .from_reader(probe.as_bytes());
        reader.into_records().count() < 2
    };
    let lines = text.lines().flat_map(|line| line.split('\r'));
    (1..).zip(lines).find(|(_, line)| line.contains('"') && is_open(line)).map(|(number, _)| number)
}
