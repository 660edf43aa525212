//! Times in the log, by the phone's clock, and the commands that use them.

use crate::adb::ShellCommand;

/// `-v epoch` came with Android 7.
const FIRST_API_WITH_EPOCH: u32 = 24;

/// A time's digits, down to milliseconds, read as one number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct LogTime(pub u64);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Clock {
    /// `1700000000.123`
    Epoch,
    /// `11-14 22:13:20.123`
    Calendar,
}

impl Clock {
    pub fn of(api_level: u32) -> Self {
        if api_level >= FIRST_API_WITH_EPOCH { Self::Epoch } else { Self::Calendar }
    }

    /// The time with which a line starts.
    pub fn stamp(self, line: &str) -> Option<LogTime> {
        let (whole, rest) = line.trim_start().split_once('.')?;
        let separators: &[char] = if self == Self::Epoch { &[] } else { &['-', ' ', ':'] };
        let mut digits =
            whole.chars().filter(|c| !separators.contains(c)).chain(rest.get(..3)?.chars());
        let append =
            |number: u64, c: char| number.checked_mul(10)?.checked_add(c.to_digit(10)?.into());
        digits.try_fold(0, append).map(LogTime)
    }

    fn print(self, LogTime(number): LogTime) -> String {
        let (seconds, millis) = (number / 1000, number % 1000);
        if self == Self::Epoch {
            return format!("{seconds}.{millis:03}");
        }
        let [month, day, hour, minute, second] =
            [8, 6, 4, 2, 0].map(|power| seconds / 10_u64.pow(power) % 100);
        format!("{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}.{millis:03}")
    }

    /// Android 5 and 6 take no list of buffers.
    fn logcat(self) -> &'static str {
        match self {
            Self::Epoch => "logcat -b main,system,crash,events -v epoch",
            Self::Calendar => "logcat -b main -b system -b crash -b events -v threadtime",
        }
    }

    pub fn follow_from(self, start: LogTime) -> ShellCommand {
        ShellCommand::new(self.logcat(), &[&"-T", &self.print(start)])
    }

    pub fn newest_record(self) -> ShellCommand {
        ShellCommand::new(self.logcat(), &[&"-t", &1])
    }

    /// Its output is read by [`Self::present`].
    pub fn newest_record_and_date(self) -> ShellCommand {
        let format = if self == Self::Epoch { "+%s.000" } else { "+%m-%d %H:%M:%S.000" };
        self.newest_record().then("date", &[&format])
    }

    /// The time that parts what is logged from what will be. `date` knows whole seconds only, so
    /// the newest record refines it, unless that lies ahead because the clock was set back.
    pub fn present(self, output: &str) -> Option<LogTime> {
        let mut stamps = output.lines().rev().filter_map(|line| self.stamp(line));
        let date = stamps.next()?;
        let this_second = |newest: &LogTime| newest.0 / 1000 == date.0 / 1000;
        Some(stamps.next().filter(this_second).unwrap_or(date))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn both_formats_are_read_and_written() {
        for (clock, time) in
            [(Clock::Epoch, "1700000000.012"), (Clock::Calendar, "01-04 02:13:00.012")]
        {
            let stamp = clock.stamp(&format!("  {time}  512  530 I Tag: 1.5")).unwrap();
            assert_eq!(clock.print(stamp), time);
            assert_eq!(clock.stamp("--------- beginning of main"), None);
            assert_eq!(clock.stamp("\tat a.b.Main.run(Main.java:1)"), None);
        }
    }

    #[test]
    fn the_present_is_never_in_the_future() {
        let present = |newest: &str| Clock::Epoch.present(&format!("{newest}\n1700.000\n"));
        assert_eq!(present("1700.250 1 1 I A: this second"), Some(LogTime(1_700_250)));
        assert_eq!(present("1699.250 1 1 I A: earlier"), Some(LogTime(1_700_000)));
        assert_eq!(present("9000.250 1 1 I A: clock set back"), Some(LogTime(1_700_000)));
        assert_eq!(present(""), Some(LogTime(1_700_000)));
    }

    proptest! {
        #![proptest_config(crate::tests::seeded())]
        #[test]
        fn any_stamp_that_is_read_survives_printing(line in "[0-9 :-]{0,24}\\.[0-9é]{0,5}\\PC{0,9}") {
            if let Some(stamp) = Clock::Epoch.stamp(&line) {
                prop_assert_eq!(Clock::Epoch.stamp(&Clock::Epoch.print(stamp)), Some(stamp));
            }
        }
    }
}
