//! Rows of text, in columns.

pub fn table<const N: usize>(rows: impl Iterator<Item = [String; N]>) -> String {
    let rows: Vec<_> = rows.collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let widths: Vec<_> = (0..N - 1).filter_map(width).chain([0]).collect();
    let line = |row: &[String; N]| {
        let cell = |(text, width): (&String, &usize)| format!("{text:0$}  ", (*width).min(200));
        row.iter().zip(&widths).map(cell).collect::<String>().trim_end().replace('\n', " ")
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}
