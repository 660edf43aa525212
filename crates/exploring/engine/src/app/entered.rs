//! The app's activities that have been in front, though exploring has not been in them.

use std::collections::BTreeSet;

use tapswarm_core::trace::{EnteredRecord, Record};

#[derive(Default)]
pub(super) struct EnteredActivities {
    seen: BTreeSet<String>,
    unrecorded: Vec<String>,
}

impl EnteredActivities {
    pub(super) fn see(&mut self, activity: &str) {
        if !self.seen.contains(activity) {
            self.seen.insert(activity.to_owned());
            self.unrecorded.push(activity.to_owned());
        }
    }

    /// `explored` is the activity that the trace's last screen names already.
    pub(super) fn take_record(&mut self, explored: &str) -> Option<Record> {
        self.unrecorded.retain(|activity| activity != explored);
        let activities = std::mem::take(&mut self.unrecorded);
        (!activities.is_empty()).then_some(Record::Entered(EnteredRecord { activities }))
    }
}
