//! A phone as a campaign finds it: not new, but with yesterday's trouble still in its log.

use std::sync::Arc;

use jiff::SignedDuration;
use rand::RngExt;
use tapswarm_core::{Component, CrashKind, Size, derive_seed, seeded};
use tapswarm_simulator::AppModel;
use tapswarm_simulator::log::{Buffer, FailingProcess, Record, SYSTEM_SERVER_PID};
use tapswarm_simulator::machine::Machine;
use tapswarm_simulator::model::PlantedCrash;
use tapswarm_simulator::system_screens::SystemScreens;

use super::overlay::SystemBars;
use super::{Device, KEYBOARD, Link};
use crate::fault::FaultInjector;
use crate::{Fault, RackOptions};

const MAX_CLOCK_ERROR_SECONDS: i64 = 600;
const SETTINGS: [(&str, &str, &str); 8] = [
    ("global", "animator_duration_scale", "1.0"),
    ("global", "stay_on_while_plugged_in", "0"),
    ("global", "transition_animation_scale", "1.0"),
    ("global", "window_animation_scale", "1.0"),
    ("secure", "default_input_method", KEYBOARD),
    ("system", "accelerometer_rotation", "1"),
    ("system", "screen_brightness", "102"),
    ("system", "screen_off_timeout", "60000"),
];

/// What the phones of one rack share.
pub(crate) struct Image {
    pub model: Arc<AppModel>,
    pub options: RackOptions,
    /// The model's size, and the system bars below it.
    pub display: Size,
    pub(super) system_screens: SystemScreens,
    pub(super) bars: SystemBars,
    apk: Arc<Vec<u8>>,
}

impl Image {
    pub fn new(model: Arc<AppModel>, options: RackOptions) -> Self {
        let bars = SystemBars::below(model.size);
        let display = Size { height: bars.navigation.bottom, ..model.size };
        let (system_screens, apk) =
            (SystemScreens::new(model.size), Arc::new(crate::apk_of(&model)));
        Self { model, options, display, system_screens, bars, apk }
    }
}

impl Device {
    pub fn boot(image: Arc<Image>, index: u64) -> Self {
        let seed = |purpose| derive_seed(image.options.seed, purpose, index);
        let mut random = seeded(seed("simulated system"));
        let error = random.random_range(-MAX_CLOCK_ERROR_SECONDS..=MAX_CLOCK_ERROR_SECONDS);
        let setting = |(space, name, value): (&str, &str, &str)| {
            ((space.to_owned(), name.to_owned()), value.to_owned())
        };
        let mut device = Self {
            index,
            clock_error: SignedDuration::from_secs(error),
            last_pid: random.random_range(2_000..9_000),
            random,
            link: Link::default(),
            faults: FaultInjector::new(&image.options.faults, seeded(seed("simulated faults"))),
            machine: Machine::new(Arc::clone(&image.model), seed("simulated app")),
            earlier_tally: Default::default(),
            app_pid: None,
            coverage_file: Vec::new(),
            granted: Default::default(),
            is_awake: true,
            is_locked: false,
            overlay: None,
            editing: Default::default(),
            transition: None,
            freeze: None,
            panel: Default::default(),
            clipboard: None,
            window_order: 0,
            files: Default::default(),
            log: Default::default(),
            dropbox: Default::default(),
            processes: Vec::new(),
            packages: Default::default(),
            install_sessions: Default::default(),
            settings: SETTINGS.map(setting).into(),
            image: Arc::clone(&image),
        };
        device.machine.outlives_anrs = image.options.freeze_time.is_some();
        device.link.trust(!device.faults.holds(Fault::Unauthorized));
        device.write_past();
        if image.options.installed {
            let base = ("base.apk".to_owned(), Arc::clone(&image.apk));
            device.install(image.model.package().as_str(), vec![base]);
        }
        device
    }

    fn write_past(&mut self) {
        let now = self.now();
        let ago = |minutes| now - SignedDuration::from_mins(minutes);
        let booted = "Entered the Android system server!";
        self.log.write(Record::new(
            Buffer::System,
            ago(90),
            SYSTEM_SERVER_PID,
            'I',
            "SystemServer",
            booted,
        ));
        let app = self.app().to_owned();
        for (minutes, package, kind, error) in [
            (
                80,
                "com.android.providers.calendar",
                CrashKind::Java,
                "java.lang.NullPointerException",
            ),
            (40, &app, CrashKind::Anr, "Input dispatching timed out"),
            (2, &app, CrashKind::Java, "java.lang.UnsupportedOperationException"),
        ] {
            let class = format!("{package}.EarlierRunActivity");
            let frames = vec![format!("{class}.onResume(EarlierRunActivity.java:17)")];
            let crash = PlantedCrash { name: String::new(), kind, error: error.to_owned(), frames };
            let activity = Component { package: package.to_owned(), class };
            let victim = FailingProcess { activity, pid: self.new_pid(), time: ago(minutes) };
            self.report(&crash, &victim);
        }
        self.log.write(Record::new(Buffer::Main, ago(1), 402, 'D', "wificond", "Scan finished"));
    }
}
