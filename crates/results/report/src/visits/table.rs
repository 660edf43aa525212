//! Reads a table of visits as spreadsheets and analytics tools save it.

use tapswarm_core::table::{self, DELIMITERS};

use super::{Visits, VisitsError};
use crate::words;

const MAX_LINES: usize = 500_000;
/// Words that mark a column's heading, the surest first.
const ACTIVITY_WORDS: &[&str] = &["activity", "activities", "class", "screen", "name"];
const VISITS_WORDS: &[&str] = &["visits", "views", "screenviews", "hits", "heat", "count"];
const SUM_LABELS: [&str; 3] = ["total", "totals", "grand total"];
const DIGIT_GROUPERS: [char; 7] = [',', '.', ' ', '\u{a0}', '\u{202f}', '\'', '’'];

const TOO_WIDE: &str =
    "it has more cells than the table has columns; put quotes around a number with commas";
const AMBIGUOUS: &str =
    "several columns could be meant; head one `activity` and one `visits`, and rename the others";

struct Row {
    line: usize,
    /// Trimmed, and without empty ones at the end.
    cells: Vec<String>,
}

struct Columns {
    activity: usize,
    visits: usize,
    /// Among the rows.
    first_data: usize,
    width: usize,
}

impl Visits {
    pub fn from_table(text: &str) -> Result<Self, VisitsError> {
        if text.contains('\0') {
            return Err(VisitsError::Binary);
        }
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        if text.lines().count() > MAX_LINES {
            return Err(VisitsError::OverLimit(MAX_LINES as u64, "lines"));
        }
        for find_columns in [by_headings, by_content] {
            for delimiter in DELIMITERS {
                let rows = rows(&text, delimiter);
                if let Some(columns) = find_columns(&rows)? {
                    return Self::from_rows(&rows, &columns);
                }
            }
        }
        Err(VisitsError::NoTable)
    }

    fn from_rows(rows: &[Row], columns: &Columns) -> Result<Self, VisitsError> {
        let mut visits = Self::default();
        let (above, data) = rows.split_at(columns.first_data);
        for row in data {
            let is_heading = above.last().is_some_and(|heading| heading.cells == row.cells);
            let is_sum =
                |cell: &str| SUM_LABELS.iter().any(|label| cell.eq_ignore_ascii_case(label));
            let (name, count) = (row.cell(columns.activity), row.cell(columns.visits));
            // Some tools label the sum in another column, and leave its name empty.
            let is_nameless_sum = name.is_empty() && row.cells.iter().any(|cell| is_sum(cell));
            if is_heading || is_sum(name) || is_nameless_sum {
                continue;
            }
            if row.cells.len() > columns.width {
                return Err(row.fault(TOO_WIDE));
            }
            if name.is_empty() {
                return Err(row.fault("it names no activity"));
            }
            let Some(count) = whole_number(count) else {
                let (name, count) = (words::line(name), words::line(count));
                return Err(row.fault(format!(
                    "the visits of {name:?} are {count:?}; give a whole number, such as 1200"
                )));
            };
            visits.add(name.to_owned(), count).map_err(|error| row.fault(error))?;
        }
        visits.unless_empty()
    }
}

impl Row {
    fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    fn filled_columns(&self) -> Vec<usize> {
        (0..self.cells.len()).filter(|&column| !self.cells[column].is_empty()).collect()
    }

    fn fault(&self, problem: impl ToString) -> VisitsError {
        VisitsError::Line { line: self.line, problem: problem.to_string() }
    }
}

/// Without blank rows and `#` comments.
fn rows(text: &str, delimiter: u8) -> Vec<Row> {
    let mut rows = table::rows(text, delimiter);
    for cell in rows.iter_mut().flat_map(|row| &mut row.cells) {
        *cell = cell.trim_matches('"').to_owned();
    }
    let rows = rows.into_iter().filter(|row| !row.cells[0].starts_with("# "));
    rows.map(|table::Row { line, cells }| Row { line, cells }).collect()
}

/// Whatever lies above the headings is a title.
fn by_headings(rows: &[Row]) -> Result<Option<Columns>, VisitsError> {
    for (index, row) in rows.iter().enumerate() {
        let visits = headed(row, VISITS_WORDS, &[]);
        let activities = headed(row, ACTIVITY_WORDS, &visits);
        match (&activities[..], &visits[..]) {
            (&[activity], &[visits]) => {
                let (first_data, width) = (index + 1, row.cells.len());
                return Ok(Some(Columns { activity, visits, first_data, width }));
            }
            ([], _) | (_, []) => {}
            _ => return Err(row.fault(AMBIGUOUS)),
        }
    }
    Ok(None)
}

/// The columns whose headings fit best: by the surest word, and then by the fewest other words.
fn headed(row: &Row, marks: &[&str], taken: &[usize]) -> Vec<usize> {
    let fit = |column: usize| {
        let heading = row.cell(column).to_lowercase();
        let words: Vec<_> = heading.split([' ', '\u{a0}', '\n', '_', '-']).collect();
        let is_rate = words.contains(&"per") || heading.contains('%');
        let mark = marks.iter().position(|mark| words.contains(mark))?;
        (!is_rate && !taken.contains(&column)).then_some((mark, words.len()))
    };
    let best = (0..row.cells.len()).filter_map(fit).min();
    (0..row.cells.len()).filter(|&column| best.is_some() && fit(column) == best).collect()
}

/// Two columns need no headings, or may have them in any language.
fn by_content(rows: &[Row]) -> Result<Option<Columns>, VisitsError> {
    let Some(index) = rows.iter().position(|row| row.filled_columns().len() > 1) else {
        return Ok(None);
    };
    let top = &rows[index];
    let &[left, right] = &top.filled_columns()[..] else {
        return Err(top.fault("with more than two columns, head one `activity` and one `visits`"));
    };
    let is_data = |cell: &String| {
        cell.trim_end_matches('.').contains('.') || cell.starts_with(|c: char| c.is_ascii_digit())
    };
    let is_heading = !top.cells.iter().any(is_data);
    // An activity that lacks its count must not pass for a title.
    let is_activity = |row: &Row| row.cells.iter().any(|cell| is_data(cell) && !cell.contains(' '));
    let first_data = if is_heading {
        index + 1
    } else {
        rows.iter().position(is_activity).unwrap_or(index).min(index)
    };
    let is_count_first =
        rows.get(first_data).is_some_and(|row| whole_number(row.cell(left)).is_some());
    let (activity, visits) = if is_count_first { (right, left) } else { (left, right) };
    Ok(Some(Columns { activity, visits, first_data, width: right + 1 }))
}

/// Visits are whole, so `1.234` and `1,234` both group thousands, and only zeros can be decimals.
fn whole_number(cell: &str) -> Option<u64> {
    if cell.contains(['E', 'e']) {
        let number: f64 = cell.replace(',', ".").parse().ok()?;
        return (number >= 0.0 && number.fract() == 0.0).then_some(number as u64);
    }
    let zeros = [".0", ".00", ",0", ",00"];
    let whole = zeros.iter().find_map(|zeros| cell.strip_suffix(zeros)).unwrap_or(cell);
    let grouper = whole.chars().find(|c| DIGIT_GROUPERS.contains(c)).unwrap_or(',');
    let groups: Vec<_> = whole.split(grouper).collect();
    let is_grouped_well = match &groups[..] {
        // India groups in twos above the first thousand.
        [first, middle @ .., last] => {
            (1..=3).contains(&first.len())
                && !first.starts_with('0')
                && middle.iter().all(|group| (2..=3).contains(&group.len()))
                && last.len() == 3
        }
        _ => true,
    };
    groups.concat().parse().ok().filter(|_| is_grouped_well)
}
