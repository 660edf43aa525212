//! The task stack, windows, and saved state.

use tapswarm_core::Action;
use tapswarm_device::Apk;
use tapswarm_testkit::sample;

use crate::jvm::probe::Probe;

pub fn back_walks_down_the_stack_with_each_lifecycle_in_order(probe: &mut Probe) {
    probe.start("tasks").shows(&["task root: false"]).tap("Clear results").tap("Open standard");
    probe.has_seen(
        "Tasks.onPause Standard.onCreate Standard.onStart Standard.onResume Tasks.onStop",
    );
    probe.tap("Open standard").shows(&["instance: Standard 2"]);
    probe.back().shows(&["instance: Standard 1"]).tap("Clear results").back().is_on("Tasks");
    probe.has_seen(
        "Standard.onPause Tasks.onRestart Tasks.onStart Tasks.onResume Standard.onStop \
         Standard.onDestroy",
    );
    probe.tap("Finish").is_on("Home").back().is_outside().is_calm();
}

pub fn launch_modes_reuse_their_activities(probe: &mut Probe) {
    probe.start("tasks").tap("Open single top").tap("Open single top");
    probe.shows(&["instance: SingleTop 1", "new intents: 1"]);
    probe.has_seen("SingleTop.onPause SingleTop.onNewIntent SingleTop.onResume");
    probe.tap("Open single task").tap("Open single top").shows(&["instance: SingleTop 2"]);
    probe.tap("Open single task").shows(&["instance: SingleTask 1", "new intents: 1"]);
    probe.back().shows(&["instance: SingleTop 1"]).is_calm();
}

pub fn flags_rearrange_the_stack(probe: &mut Probe) {
    probe.start("tasks").tap("Open standard").tap("Clear top and reuse");
    probe.shows(&["instance: Tasks 1", "new intents: 1"]).has_seen("Standard.onDestroy");
    probe.tap("Open standard").tap("Clear top").shows(&["instance: Tasks 2", "new intents: 0"]);
    probe.tap("Open standard").tap("Reorder to front").shows(&["instance: Tasks 2"]);
    probe.back().shows(&["instance: Standard 3"]);
    probe.tap("Clear task").shows(&["instance: Standard 4", "task root: true"]);
    probe.back().is_outside().is_calm();
}

pub fn up_leads_to_the_parent_and_finishing_all_leaves_the_app(probe: &mut Probe) {
    probe.start("tasks").tap("Open standard").tap("Open child").tap("Navigate up").is_on("Tasks");
    probe.has_seen("Standard.onDestroy").tap("Finish all").is_outside().is_calm();
}

pub fn a_result_reaches_its_caller(probe: &mut Probe) {
    probe.start("tasks").tap("Ask for result").shows(&["caller: .topics.Tasks"]);
    probe.tap("Clear results").tap("Answer yes").shows(&["request: 7", "result: yes"]);
    probe.has_seen("Answer.onPause Tasks.onActivityResult Tasks.onResume");
    probe.tap("Ask for result").back().shows(&["result: cancelled"]).is_calm();
}

pub fn dialogs_take_touches_text_and_back(probe: &mut Probe) {
    probe.start("menus").tap("Alert dialog").tap("No").shows(&["dialog: No"]);
    probe.tap("Alert dialog").back().shows(&["dialog: cancelled"]);
    probe.tap("List dialog").tap("Green").shows(&["dialog: Green"]);
    probe.tap("Text dialog").type_into("note", "first").type_into("note", "<é & \"中\">");
    probe.tap("Save").shows(&["dialog: <é & \"中\">"]).tap("Toast").is_on("Menus").is_calm();
}

pub fn each_kind_of_menu_opens(probe: &mut Probe) {
    const KEYCODE_MENU: u16 = 82;
    probe.start("menus").tap("Star").shows(&["option: Star"]);
    probe.tap("More options").tap("Red").shows(&["option: Red"]);
    probe.tap("Open options").tap("Green").shows(&["option: Green"]);
    probe.act(Action::Key { code: KEYCODE_MENU }).tap("Blue").shows(&["option: Blue"]);
    probe.tap("Popup menu").tap("Blue").shows(&["popup: Blue"]);
    let at = probe.place_of("Hold for menu");
    probe.act(Action::LongTap { at }).tap("Red").shows(&["context: Red"]).is_calm();
}

pub fn saved_state_outlives_rotation_backgrounding_and_the_process(probe: &mut Probe) {
    probe.start("savedstate").tap("Count").type_into("note", "kept").tap("Clear results");
    probe.act(Action::Background { kills: false }).shows(&["static: 1", "field: 1", "saved: 1"]);
    probe.has_seen("SavedState.onPause SavedState.onStop SavedState.onRestart SavedState.onResume");
    probe.act(Action::Rotate { turns: 1 });
    probe.shows(&["static: 1", "field: 0", "saved: 1", "orientation: landscape"]);
    probe
        .has_seen("SavedState.onSaveInstanceState SavedState.onDestroy SavedState.onCreate(saved)");
    let turned = probe.observe();
    let screen = tapswarm_core::Screen::parse(&turned.xml).expect("the dump is sound");
    assert_eq!((screen.rotation(), screen.size().width), (1, 1920));
    probe.act(Action::Rotate { turns: 0 }).shows(&["orientation: portrait"]);
    probe.act(Action::Background { kills: true }).shows(&["static: 0", "field: 0", "saved: 1"]);
    assert_eq!(probe.with_id("note").1, "kept");
    probe.back().is_on("Home").is_calm();
}

pub fn an_activity_can_recreate_turn_and_hide_itself(probe: &mut Probe) {
    probe.start("savedstate").tap("Count").tap("Recreate").shows(&["field: 0", "saved: 1"]);
    probe.tap("Ask for landscape").shows(&["orientation: landscape", "saved: 1"]);
    probe.tap("Move to back").is_outside().is_calm();
}

pub fn deep_links_open_their_activity(probe: &mut Probe) {
    probe.start("links/first?a=b").shows(&["link: probe://links/first?a=b"]);
    probe.tap("Open own link").shows(&["link: probe://links/own"]).has_seen("Links.onNewIntent");
    probe.back().is_on("Home").is_calm();
}

pub fn the_manifests_share_target_gets_a_text(probe: &mut Probe) {
    let links = Apk::read(&[sample("probe.apk")]).expect("the probe is read").links;
    let link = links.into_iter().find(|link| link.contains("SEND")).expect("a share target");
    probe.start("topics").act(Action::Open { link });
    probe.shows(&["shared: https://example.com"]).is_calm();
}

pub fn a_double_tap_clicks_twice(probe: &mut Probe) {
    let at = probe.start("counters").place_of("Count");
    probe.act(Action::DoubleTap { at, then: at }).shows(&["static: 2"]).is_calm();
}

pub fn the_app_is_connected_until_the_network_is_turned_off(probe: &mut Probe) {
    probe.start("links").tap("Connected").shows(&["connected: true"]);
    probe.act(Action::Network { is_on: false }).tap("Connected").shows(&["connected: false"]);
    probe.act(Action::Network { is_on: true });
}

pub fn another_app_is_a_stand_in_and_a_picker_returns_a_sample(probe: &mut Probe) {
    probe.start("otherapps").tap("Has browser").tap("Searchable").tap("Unknown action").shows(&[
        "has browser: true",
        "searchable: []",
        "unknown action: failed with android.content.ActivityNotFoundException…",
    ]);
    for button in ["View page", "Share text", "Pick place"] {
        probe.tap("Clear results").tap(button).is_outside().back();
        probe.has_seen("OtherApps.onPause OtherApps.onResume");
    }
    for (button, picked) in [
        ("Pick image", "picked: image …"),
        ("Pick contact", "picked: contact […"),
        ("Take photo", "picked: photo …"),
    ] {
        probe.tap(button).shows(&[picked]);
    }
    probe.is_calm();
}
