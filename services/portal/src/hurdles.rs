//! Checks that no tester could pass, for the organiser to hear of before the links go out.

use std::time::Duration;

use crate::Rules;

/// What is known of a campaign before it starts.
pub struct Prospect {
    pub duration: Duration,
    pub activities: Option<u64>,
    pub screens: Option<u64>,
    pub log: PhoneLog,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PhoneLog {
    Usual,
    /// That of a JVM phone has only what the app itself writes.
    AppOnly,
    Empty,
}

impl Rules {
    /// A sentence for each.
    pub fn hurdles(&self, prospect: &Prospect) -> Vec<String> {
        let (needed, mut hurdles) = (self.checks, Vec::new());
        let mut nobody = |why: String| hurdles.push(format!("nobody can earn a code: {why}"));
        for (flag, wanted, total) in [
            ("--min-activities", needed.activities, prospect.activities),
            ("--min-screens", needed.screens, prospect.screens),
        ] {
            if let Some(total) = total.filter(|&total| total < wanted) {
                nobody(format!("{flag} is {wanted}, and the app has only {total}"));
            }
        }
        if needed.seconds >= prospect.duration.as_secs() {
            nobody("the portal closes before --min-time is over; raise --duration".to_owned());
        }
        if self.idle_limit.min(self.session_limit).is_zero() {
            nobody(
                "with an --idle-limit or --session-limit of 0s, each session ends at once"
                    .to_owned(),
            );
        }
        let lines = format!("--min-log-lines is {}", needed.log_lines);
        match prospect.log {
            _ if needed.log_lines == 0 => {}
            PhoneLog::Usual => {}
            PhoneLog::Empty => nobody(format!("{lines}, and simulated phones log nothing; set it to 0")),
            PhoneLog::AppOnly => hurdles.push(format!(
                "testers may never earn a code: {lines}, and JVM phones log very little; set it to 0"
            )),
        }
        hurdles
    }
}
