//! `dumpsys dropbox`

/// The date, time and tag of each app's ANR, newest first: the words that select it for `--print`.
pub(crate) fn anr_entries(listing: &str) -> impl Iterator<Item = [&str; 3]> {
    listing.lines().rev().filter_map(|line| {
        let mut words = line.split(' ');
        let entry @ [date, _, tag] = [words.next()?, words.next()?, words.next()?];
        let is_anr = matches!(tag, "data_app_anr" | "system_app_anr");
        (is_anr && date.starts_with(|c: char| c.is_ascii_digit())).then_some(entry)
    })
}
