//! The phones behind the `Phone` trait.

use std::collections::{BTreeSet, HashSet};
use std::io::Cursor;
use std::sync::Arc;

use serde_json::{Value, json};
use tapswarm_core::{Action, CrashKind, DriverChoice, Screen};
use tapswarm_phone::{App, LoggedCrash, Phone, PhoneError, Preparation, Rack};

use super::fixture::{PACKAGE, model_of, notes, notes_json, tap};
use crate::{AppModel, SimulatedRack};

async fn prepare(phone: &mut dyn Phone, package: &str, seed: u64) -> Result<(), PhoneError> {
    let app = App { package: package.parse().unwrap(), apks: Vec::new() };
    let preparation =
        Preparation { driver: DriverChoice::Auto, clear_data: true, grant_permissions: true, seed };
    phone.prepare(&app, &preparation).await.map(drop)
}

async fn launched(model: Arc<AppModel>, seed: u64) -> Box<dyn Phone> {
    let mut phone = SimulatedRack::new(model, 1).open(&"sim-0001".parse().unwrap()).await.unwrap();
    prepare(&mut *phone, PACKAGE, seed).await.unwrap();
    phone.perform(&Action::Launch).await.unwrap();
    phone
}

pub async fn crash_of(model: &Arc<AppModel>, row: i32, seed: u64) -> LoggedCrash {
    let mut phone = launched(Arc::clone(model), seed).await;
    phone.perform(&tap(row)).await.unwrap();
    let [crash] = phone.news(false).await.crashes.try_into().unwrap();
    assert_eq!(phone.news(true).await.crashes, []);
    crash
}

#[tokio::test]
async fn a_rack_lists_its_phones_in_order_and_opens_no_others() {
    let rack = SimulatedRack::new(notes(), 12);
    let serials: Vec<_> = rack.list().await.unwrap().into_iter().map(|one| one.serial).collect();
    assert_eq!((serials.len(), serials[11].as_str()), (12, "sim-0012"));
    assert!(serials.is_sorted());
    assert!(matches!(rack.open(&"sim-0013".parse().unwrap()).await, Err(PhoneError::Gone(_))));
}

#[tokio::test]
async fn another_package_is_refused() {
    let refused = prepare(&mut *launched(notes(), 1).await, "org.other", 1).await;
    assert!(matches!(refused, Err(PhoneError::Refused(text)) if text.contains(PACKAGE)));
}

#[tokio::test]
async fn the_dump_and_the_activity_name_the_app_in_front() {
    for (row, package) in
        [(0, PACKAGE), (1, "org.chromium.webview_shell"), (2, "com.android.launcher3")]
    {
        let mut phone = launched(notes(), 1).await;
        phone.perform(&tap(row)).await.unwrap();
        let seen = phone.observe().await.unwrap();
        assert_eq!(Screen::parse(&seen.xml).unwrap().front_package(), Some(package));
        assert_eq!(seen.activity.unwrap().package, package);
    }
}

#[tokio::test]
async fn the_score_is_told_once_and_starts_again_with_prepare() {
    let mut phone = launched(notes(), 1).await;
    assert_eq!(phone.score().await.screens, ["home"]);
    phone.perform(&tap(3)).await.unwrap();
    phone.perform(&Action::Launch).await.unwrap();
    let score = phone.score().await;
    assert_eq!((score.screens.len(), score.crashes), (0, vec!["save".to_owned()]));
    prepare(&mut *phone, PACKAGE, 1).await.unwrap();
    assert!(phone.score().await.is_empty() && phone.news(false).await.crashes.is_empty());
    phone.perform(&Action::Launch).await.unwrap();
    assert_eq!(phone.score().await.screens, ["home"]);
}

#[tokio::test]
async fn one_seed_repeats_exactly() {
    let walk = async |seed| {
        let mut phone = launched(notes(), seed).await;
        let mut dumps = Vec::new();
        for action in
            [tap(0), tap(2), Action::Launch, tap(5), Action::Launch].iter().cycle().take(60)
        {
            phone.perform(action).await.unwrap();
            dumps.push(phone.observe().await.unwrap().xml);
        }
        (dumps, phone.news(false).await)
    };
    assert_eq!(walk(7).await, walk(7).await);
    assert_ne!(walk(7).await.0, walk(8).await.0);
}

async fn assert_one_signature_each(crashes: &Value, occurrences: u64) {
    let mut signatures = HashSet::new();
    for (name, planted) in crashes.as_object().unwrap() {
        let mut json = notes_json();
        json["crashes"]["save"] = planted.clone();
        let model = model_of(&json);
        let (mut own, mut logs) = (HashSet::new(), BTreeSet::new());
        for seed in 0..occurrences {
            let LoggedCrash { crash, log } = crash_of(&model, 3, seed).await;
            assert_eq!((json!(crash.kind), &*crash.package), (planted["kind"].clone(), PACKAGE));
            assert!(crash.kind == CrashKind::Anr || planted["error"] == crash.error, "{log}");
            own.insert(crash.signature);
            logs.insert(log);
        }
        assert_eq!((own.len(), logs.len() as u64), (1, occurrences), "{name}");
        assert!(own.into_iter().all(|signature| signatures.insert(signature)), "{name} is not new");
    }
}

#[tokio::test]
async fn each_planted_crash_has_one_signature_of_its_own() {
    let mut crashes = notes_json()["crashes"].take();
    for (name, frame) in
        [("hang", "org.example.notes.Home.index(Home.java:9)"), ("map", "libmap.so (pan+8)")]
    {
        let mut sibling = crashes[name].clone();
        sibling["frames"][0] = json!(frame);
        crashes[frame] = sibling;
    }
    assert_one_signature_each(&crashes, 40).await;
}

#[tokio::test]
#[ignore = "needs TAPSWARM_CORPUS"]
async fn each_synthetic_crash_has_one_signature_of_its_own() {
    let packed = std::fs::read(tapswarm_testkit::corpus().join("apps/synthetic-4000.json.xz"));
    let text = std::io::read_to_string(lzma_rust2::XzReader::new(&*packed.unwrap(), true));
    let model: Value = serde_json::from_str(&text.unwrap()).unwrap();
    assert_one_signature_each(&model["crashes"], 5).await;
}

#[tokio::test]
async fn a_screenshot_is_a_small_png_of_the_moment_when_it_was_taken() {
    let mut phone = launched(notes(), 1).await;
    let at_once = phone.screenshot().await.unwrap().unwrap().into_bytes();
    let put_off = phone.screenshot().await.unwrap().unwrap();
    phone.perform(&tap(7)).await.unwrap();
    assert_eq!(put_off.into_bytes(), at_once);
    assert_ne!(phone.screenshot().await.unwrap().unwrap().into_bytes(), at_once);
    assert!(at_once.len() < 10_000);
    let reader = png::Decoder::new(Cursor::new(at_once)).read_info().unwrap();
    assert_eq!(reader.info().size(), (360, 640));
}
