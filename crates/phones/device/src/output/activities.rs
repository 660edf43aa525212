//! `dumpsys activity activities`

use tapswarm_core::Component;

/// Most telling first: with split screens or several displays, more than one activity is resumed.
const RESUMED_KEYS: [&str; 5] = [
    "ResumedActivity:",
    "topResumedActivity=",
    "mResumedActivity:",
    "mFocusedActivity:",
    "mFocusedApp=",
];

#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Front {
    pub resumed: Option<Component>,
    /// No window has the focus, as while an activity has yet to draw.
    pub is_between_windows: bool,
    pub is_locked: bool,
}

pub(crate) fn front(text: &str) -> Front {
    let values =
        |key: &'static str| text.lines().filter_map(move |line| line.trim().strip_prefix(key));
    let record = |value: &str| {
        let (_, inside) = value.split_once("ActivityRecord{")?;
        inside.split([' ', '}']).find_map(Component::parse)
    };
    let mut focuses = values("mCurrentFocus=").peekable();
    Front {
        resumed: RESUMED_KEYS.into_iter().flat_map(values).find_map(record),
        is_between_windows: focuses.peek().is_some() && focuses.all(|window| window == "null"),
        is_locked: values("mKeyguardShowing=").any(|value| value.starts_with("true")),
    }
}

/// The package of `mHomeProcess: ProcessRecord{HASH PID:NAME/UID}` in `dumpsys activity processes`.
pub(crate) fn home_process(text: &str) -> Option<&str> {
    let (_, record) = text.split_once("mHomeProcess: ProcessRecord{")?;
    record.lines().next()?.split([':', '/']).nth(1)
}
