//! Installs, starts and ends the app, and logs it as the activity manager does.

use std::sync::Arc;

use tapswarm_core::{Action, Component, CrashKind, Hasher};
use tapswarm_simulator::log::{
    APP_UID, Buffer, CrashReport, FailingProcess, Record, SYSTEM_SERVER_PID,
};
use tapswarm_simulator::machine::Front;
use tapswarm_simulator::model::{CrashIndex, PlantedCrash};
use tapswarm_simulator::system_screens::{resumed_activity, short_name, window};

use super::overlay::{PERMISSION_ACTIVITY, PERMISSION_CONTROLLER};
use super::{Device, Overlay};
use crate::Fault;

const MAX_DROPBOX_ENTRIES: usize = 200;
const OTHER_APP: &str = "com.android.messaging";

/// What a start found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Start {
    /// No process.
    Cold,
    /// A process without an activity.
    Warm,
    /// A task, which came to the front as it was.
    Hot,
}

impl Device {
    pub fn code_path(package: &str) -> String {
        format!("/data/app/{package}-{:016x}==", Hasher::new("code path").text(package).finish())
    }

    pub fn install(&mut self, package: &str, apks: Vec<(String, Arc<Vec<u8>>)>) {
        self.force_stop(package);
        let folder = Self::code_path(package);
        self.files.remove_as_system(&folder);
        for (name, content) in apks {
            self.files.write_as_system(format!("{folder}/{name}"), content);
        }
        self.packages.insert(package.to_owned());
    }

    /// Returns whether it was installed.
    pub fn uninstall(&mut self, package: &str) -> bool {
        self.clear_data(package);
        self.files.remove_as_system(&Self::code_path(package));
        self.packages.remove(package)
    }

    pub fn clear_data(&mut self, package: &str) {
        self.force_stop(package);
        if package == self.app() {
            self.granted.clear();
            self.coverage_file.clear();
        }
    }

    pub fn has_app(&self) -> bool {
        self.packages.contains(self.app())
    }

    /// The top activity, which counts as resumed while the phone is unlocked.
    pub fn top_activity(&self) -> Component {
        if self.overlay == Some(Overlay::Permission) {
            let (package, class) = (PERMISSION_CONTROLLER.into(), PERMISSION_ACTIVITY.into());
            return Component { package, class };
        }
        resumed_activity(self.model(), self.machine.front())
    }

    /// Without `afresh`, a running app stays as it is.
    pub fn start_app(&mut self, afresh: bool) -> Start {
        let start = match (self.machine.front(), self.app_pid) {
            (_, None) => Start::Cold,
            (Front::Launcher, _) => Start::Warm,
            _ if afresh => Start::Warm,
            _ => Start::Hot,
        };
        let (app, class) = (self.app().to_owned(), self.model().launcher_activity().to_owned());
        let name = short_name(&Component { package: app.clone(), class });
        let tag = if self.api_level() >= 29 { "ActivityTaskManager" } else { "ActivityManager" };
        let intent = "act=android.intent.action.MAIN cat=[android.intent.category.LAUNCHER]";
        self.system_log(
            tag,
            &format!("START u0 {{{intent} flg=0x10200000 cmp={name}}} from uid 2000"),
        );
        if start == Start::Cold {
            let pid = self.new_pid();
            self.app_pid = Some(pid);
            self.event(
                "am_proc_start",
                format!("[0,{pid},{APP_UID},{app},top-activity,{{{name}}}]"),
            );
            let started = format!("Start proc {pid}:{app}/u0a154 for top-activity {{{name}}}");
            self.system_log("ActivityManager", &started);
        }
        if start != Start::Hot {
            self.transition(|device| {
                device.close_app();
                device.machine.perform(&Action::Launch);
                device.begin_transition(window(&app, device.model().size.rect(), &[]), true);
            });
            self.system_log(tag, &format!("Displayed {name}: +412ms"));
        } else if *self.machine.front() == Front::Foreign {
            self.act(&Action::Back);
        }
        start
    }

    pub fn open_link(&mut self, link: &str) {
        self.start_app(false);
        self.act(&Action::Open { link: link.to_owned() });
    }

    pub fn save_coverage(&mut self) {
        let unsaved = self.machine.take_coverage();
        self.coverage_file.extend(unsaved.into_iter().filter(|_| self.app_pid.is_some()));
    }

    pub fn force_stop(&mut self, package: &str) {
        self.overlay.take_if(
            |overlay| matches!(overlay, Overlay::Error { package: of, .. } if of == package),
        );
        if package != self.app() {
            if self.top_activity().package == package && *self.machine.front() == Front::Foreign {
                self.act(&Action::Back);
            }
            return;
        }
        let stopping = format!("Force stopping {package} appid={APP_UID} user=0: from pid 2000");
        self.system_log("ActivityManager", &stopping);
        if let Some(pid) = self.app_pid.take() {
            self.event("am_kill", format!("[0,{pid},{package},0,stop {package}]"));
        }
        self.transition(Self::close_app);
    }

    /// The app's process dies.
    pub fn end_app(&mut self) {
        if let Some(pid) = self.app_pid.take() {
            let app = self.app().to_owned();
            self.system_log(
                "ActivityManager",
                &format!("Process {app} (pid {pid}) has died: fg  TOP"),
            );
            self.event("am_proc_died", format!("[0,{pid},{app},0,2]"));
        }
        self.transition(Self::close_app);
    }

    fn close_app(&mut self) {
        self.machine.close();
        (self.editing, self.transition, self.freeze) = Default::default();
        self.overlay.take_if(|overlay| *overlay == Overlay::Permission);
    }

    /// Hands an action to the model.
    pub(super) fn act(&mut self, action: &Action) {
        let (activity, screen) = (self.top_activity(), self.screen());
        let old = self.image.system_screens.dump(self.machine.front());
        match (self.machine.perform(action), self.image.options.freeze_time) {
            (Some(crash), Some(lasts)) if self.screen().is_some() => {
                self.begin_freeze(crash, lasts)
            }
            (Some(crash), _) => self.fail(crash, activity, false),
            (None, _) => {
                if self.screen() != screen {
                    self.editing = Default::default();
                    self.begin_transition(old, self.screen().is_some() && *action != Action::Back);
                }
                self.announce(&activity);
            }
        }
    }

    pub(super) fn fail(&mut self, crash: CrashIndex, activity: Component, shows_dialog: bool) {
        let image = Arc::clone(&self.image);
        let crash = image.model.crash(crash);
        let victim =
            FailingProcess { activity, pid: self.app_pid.unwrap_or_default(), time: self.now() };
        self.report(crash, &victim);
        self.end_app();
        self.announce(&victim.activity);
        if shows_dialog || self.faults.spoils(Fault::CrashDialog) {
            let is_anr = crash.kind == CrashKind::Anr;
            self.cover(Overlay::Error { package: victim.activity.package, is_anr });
        }
    }

    pub(super) fn crash_other_app(&mut self) {
        let class = format!("{OTHER_APP}.ui.ConversationListActivity");
        let crash = PlantedCrash {
            name: String::new(),
            kind: CrashKind::Java,
            error: "java.lang.IllegalStateException".to_owned(),
            frames: vec![format!("{class}.onStop(ConversationListActivity.java:88)")],
        };
        let activity = Component { package: OTHER_APP.to_owned(), class };
        let victim = FailingProcess { activity, pid: self.new_pid(), time: self.now() };
        self.report(&crash, &victim);
        self.cover(Overlay::Error { package: OTHER_APP.to_owned(), is_anr: false });
    }

    pub(super) fn report(&mut self, crash: &PlantedCrash, victim: &FailingProcess) {
        let CrashReport { records, dropbox } = CrashReport::new(crash, victim, &mut self.random);
        records.into_iter().for_each(|record| self.log.write(record));
        if self.dropbox.len() == MAX_DROPBOX_ENTRIES {
            self.dropbox.pop_front();
        }
        self.dropbox.push_back(dropbox);
    }

    pub(super) fn transition(&mut self, change: impl FnOnce(&mut Self)) {
        let before = self.top_activity();
        change(self);
        self.announce(&before);
    }

    fn announce(&mut self, before: &Component) {
        let top = self.top_activity();
        if top == *before {
            return;
        }
        self.window_order += 1;
        let tag = match self.api_level() {
            30.. => "wm_set_resumed_activity",
            26.. => "am_set_resumed_activity",
            _ => "am_focused_activity",
        };
        self.event(tag, format!("[0,{},resumeTopActivity]", short_name(&top)));
    }

    fn event(&mut self, tag: &str, fields: String) {
        self.log.write(Record::event(self.now(), tag, fields));
    }

    fn system_log(&mut self, tag: &str, text: &str) {
        self.write_log(Buffer::System, SYSTEM_SERVER_PID, 'I', tag, text);
    }
}
