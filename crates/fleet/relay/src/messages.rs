//! What a portal and a phone say to each other.

use std::collections::BTreeSet;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tapswarm_core::{Action, RelativePoint};
use tapswarm_protocol::Fence;

/// A phone sends their names several times a second.
const MAX_SCREENS: usize = 500;

/// One tester's stay on one phone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SessionId(pub u64);

/// To a phone.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PortalCommand {
    /// Starts a session, and keeps it open.
    Seat(SessionStart),
    Input(SessionId, Input),
    /// With whether the quality checks have passed.
    End(SessionId, Option<bool>),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SessionStart {
    pub session: SessionId,
    pub tester: String,
    /// The app's data is cleared first if that was last done this long ago.
    pub reset_after: Option<Duration>,
    /// The tester holds the phone itself, and needs no pictures.
    pub is_in_hand: bool,
    /// The tester has passed the quality checks by now, in case the session's end is never heard.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_passed: bool,
}

/// Places are on the whole display, as it is turned now.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Input {
    Tap(RelativePoint),
    LongTap(RelativePoint),
    Swipe(RelativePoint, RelativePoint),
    /// Into the field that has the focus.
    Type(String),
    /// The same, but only into a password field: in any other, it would be stored.
    Password(String),
    Enter,
    Back,
    /// What a finger has done already, in the natural orientation's pixels, by the phone's clock.
    Made {
        action: Action,
        clock_ms: u64,
    },
}

/// From a phone, whenever it is free or in a session.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PhoneStatus {
    pub fence: Fence,
    /// Absent while it is free.
    pub session: Option<SessionView>,
    /// A `data:` URL; absent while it is unchanged.
    pub picture: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SessionView {
    pub id: SessionId,
    pub progress: Progress,
    pub activities_total: u64,
    /// What typing would go into.
    pub field: Option<Field>,
    /// Why the last input did not do what the tester may have meant; empty if it did.
    pub notice: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Progress {
    pub activities: BTreeSet<String>,
    /// Their names.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub screens: BTreeSet<String>,
    pub log_lines: u64,
    pub crashes: u64,
}

impl Progress {
    pub fn add_screen(&mut self, name: String) {
        if self.screens.len() < MAX_SCREENS {
            self.screens.insert(name);
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Field {
    Text,
    Password,
}

#[cfg(test)]
mod tests {
    use serde::de::DeserializeOwned;

    use super::*;

    /// As the first release sends them: a portal and its hosts need not be of one release.
    const COMMANDS: &str = r#"[
        {"seat":{"session":1,"tester":"ab","reset_after":{"secs":2,"nanos":0},"is_in_hand":false}},
        {"input":[1,{"tap":[1,2]}]},{"input":[1,{"long_tap":[1,2]}]},{"input":[1,{"type":"a"}]},
        {"input":[1,{"swipe":[[1,2],[3,4]]}]},{"input":[1,"enter"]},{"input":[1,"back"]},
        {"input":[1,{"made":{"action":{"kind":"back"},"clock_ms":5}}]},{"end":[1,true]}]"#;
    const STATUS: &str = r#"{"fence":7,"session":{"id":1,
        "progress":{"activities":["a.B"],"log_lines":2,"crashes":3},
        "activities_total":4,"field":"password","notice":"no"},"picture":"data:"}"#;

    fn assert_is_sent_as_it_came<T: Serialize + DeserializeOwned>(json: &str) {
        let again = serde_json::to_string(&serde_json::from_str::<T>(json).unwrap()).unwrap();
        assert_eq!(again, String::from_iter(json.split_whitespace()));
    }

    #[test]
    fn the_first_releases_messages_keep_their_form() {
        assert_is_sent_as_it_came::<Vec<PortalCommand>>(COMMANDS);
        assert_is_sent_as_it_came::<PhoneStatus>(STATUS);
    }
}
