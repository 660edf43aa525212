//! Whole campaigns on the sample apps, from the command line to crashes that replay.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use tapswarm_core::Widget;
use tapswarm_core::trace::Record;
use tapswarm_testkit::{Process, jacoco, project_root, sample, tool};

use super::machine::desk_with;
use crate::over_adb::Lab;
use crate::support::{Desk, Finished, count, files, shop};

/// Where the planted bugs are, as `samples/README.md` lists them.
const LEDGER_BUGS: [&str; 7] = [
    "Report.java",
    "BudgetActivity.java",
    "ExportService.java",
    "NewExpenseActivity.java",
    "DetailActivity.java",
    "ExpenseStore.java",
    "Server.java",
];
const SHELF_BUGS: [&str; 5] =
    ["ProgressScreen.kt", "SettingsScreen.kt", "Server.kt", "Book.kt", "Navigation.kt"];

/// Explores `app.apk` under a sample's own campaign file, and returns a crash that replays.
fn explore(desk: &Desk, sample: &str, flags: &str, planted: &[&str]) -> Value {
    for file in ["campaign.toml", "accounts.csv"] {
        let source = project_root().join("samples").join(sample).join(file);
        fs::copy(source, desk.path(file)).expect("the file is copied");
    }
    desk.run(&format!("run campaign.toml --apk app.apk --phones 1 --out out {flags}"))
        .expect(1, &["on 1 JVM phone", "from JVM phones", "code covered: ", "replays"]);
    let report = desk.report("out");
    assert_eq!((&report["jvm"], &report["unsupported"]), (&json!(true), &json!([])));
    let code = &report["code"];
    assert!(count(&code["methods_covered"]) * 5 > count(&code["methods_total"]), "{code}");
    assert!(count(&code["methods_covered"]) < count(&code["methods_total"]), "{code}");
    let crashes = report["crashes"].as_array().expect("a list");
    for crash in crashes {
        let location = crash["location"].as_str().unwrap_or_default();
        assert!(planted.iter().any(|file| location.contains(&format!("({file}:"))), "{crash}");
    }
    for record in desk.traces("out").into_iter().flat_map(|trace| trace.records) {
        let Record::Screen(screen) = record else { continue };
        let is_spinner = |widget: &Widget| {
            widget.class.ends_with("ProgressBar") && widget.bounds.width() == widget.bounds.height()
        };
        assert!(!screen.layout.widgets.iter().any(is_spinner), "{:?} is loading", screen.title);
    }
    assert!(files(&desk.path("tmp")).is_empty());
    let replays = |crash: &&Value| crash["reproduced"] == true;
    crashes.iter().find(replays).expect("a crash replays").clone()
}

fn replay(desk: &Desk, crash: &Value, flags: &str) -> Finished {
    let file = crash["replay_file"].as_str().expect("a replay file");
    desk.run(&format!("replay out/{file} --jvm --apk app.apk --campaign campaign.toml {flags}"))
}

/// The covered and total methods and lines, as JaCoCo's own tool counts them.
fn counted_by_jacoco(desk: &Desk, classes: &str) -> Value {
    let data = files(&desk.path("out/coverage")).into_keys();
    let data = data.filter(|name| name.extension().is_some_and(|extension| extension == "exec"));
    let mut java = Command::new(tool("java"));
    java.arg("-jar").arg(jacoco("cli-nodeps")).arg("report").current_dir(desk.path("out/coverage"));
    java.args(data)
        .arg("--classfiles")
        .arg(desk.path(classes))
        .arg("--xml")
        .arg(desk.path("jacoco.xml"));
    Finished::of(Process::spawn(&mut java)).expect(0, &[]);
    let xml = fs::read_to_string(desk.path("jacoco.xml")).expect("JaCoCo wrote its report");
    // The last counter of each type is the whole report's.
    let [methods, lines] = ["METHOD", "LINE"].map(|kind| {
        let counter = xml.rsplit(&format!("<counter type=\"{kind}\"")).next().unwrap_or_default();
        let number =
            |place| counter.split('"').nth(place).and_then(|text| text.parse::<u64>().ok());
        number(1).zip(number(3)).expect("a counter has `missed` and `covered`")
    });
    json!({
        "methods_covered": methods.1, "methods_total": methods.0 + methods.1,
        "lines_covered": lines.1, "lines_total": lines.0 + lines.1,
    })
}

#[test]
fn the_views_sample_gives_screenshots_coverage_and_crashes_that_replay() {
    let desk = desk_with("views.apk");
    let crash = explore(&desk, "views", "--steps 80", &LEDGER_BUGS);
    let evidence = files(&desk.path("out").join(crash["folder"].as_str().unwrap()));
    let pictures = evidence.values().filter_map(|bytes| image::load_from_memory(bytes).ok());
    let is_drawn =
        |picture: image::RgbImage| picture.pixels().any(|pixel| pixel != &picture[(0, 0)]);
    assert!(pictures.map(|picture| picture.into_rgb8()).any(is_drawn));
    replay(&desk, &crash, "").expect(1, &["still there"]);

    desk.run("jvm classes --apk app.apk").expect(0, &["classes.jar"]);
    for classes in ["out/coverage/classes.jar", "classes.jar"] {
        assert_eq!(counted_by_jacoco(&desk, classes), desk.report("out")["code"]);
    }
}

#[test]
fn the_compose_sample_runs_as_a_debug_build() {
    explore(&desk_with("compose.apk"), "compose", "--steps 60", &SHELF_BUGS);
}

#[test]
fn the_compose_sample_runs_shrunk_and_its_mapping_names_the_crashes() {
    let desk = desk_with("compose-release.apk");
    fs::copy(sample("compose-release-mapping.txt"), desk.path("mapping.txt")).unwrap();
    let crash = explore(&desk, "compose", "--steps 60 --mapping mapping.txt", &SHELF_BUGS);
    replay(&desk, &crash, "--mapping mapping.txt").expect(1, &["still there"]);
}

#[test]
fn a_limit_is_no_crash_and_a_jvm_phones_replay_plays_over_adb() {
    let desk = desk_with("probe.apk");
    let avoided = ["Sync", "Topics"].map(|text| format!("{{ widget = {{ text = '{text}' }} }}"));
    desk.write("home.toml", format!("steering.avoid = [{}]", avoided.join(", ")));
    desk.run("run home.toml --apk app.apk --jvm --steps 100 --seed 1 --screenshots 0 --out out")
        .expect(
            1,
            &["1 distinct crash", "replays in 1 step", "unsupported: the app needed 1 thing"],
        );
    let report = desk.report("out");
    assert!(report["unsupported"][0]["location"].to_string().contains("Cart.showMap"), "{report}");

    let mut model = shop("Home");
    let home = &mut model["screens"][0];
    let button = home["xml"][0].as_str().unwrap().replace("org.example.shop:id/Home", "");
    home["xml"][0] = button.replace("&lt;b&gt;Home", "Pay").into();
    home["edges"][0]["to"] = json!(["@crash:pay"]);
    let frames = model["crashes"]["pay"]["frames"].as_array_mut().unwrap();
    frames.push("org.example.shop.Home$1.onClick(D8$$SyntheticClass:0)".into());
    desk.write("model.json", model.to_string());
    let lab = Lab::new(&desk, 1, "model.json");
    let file = report["crashes"][0]["replay_file"].as_str().unwrap();
    let mut command = desk.command(&format!("replay out/{file} --throttle 0s"));
    Finished::of(Process::spawn(lab.adb.configure(&mut command))).expect(1, &["still there"]);
}

#[test]
fn an_app_that_needs_native_code_to_start_exits_3_and_says_why() {
    let desk = desk_with("native-start.apk");
    desk.run("run --apk app.apk --jvm --steps 50 --out out").expect(3, &["native library"]);
    assert_eq!(desk.report("out")["crashes"], json!([]));
}

#[test]
fn a_bundle_runs_on_a_jvm_phone_and_installs_over_adb() {
    let mut desk = desk_with("views-bundle.aab");
    fs::rename(desk.path("app.apk"), desk.path("app.aab")).expect("the folder is writable");
    let flags = "--apk app.aab --steps 8 --screenshots 0 --triage 0 --out out";
    desk.export("XDG_CACHE_HOME", desk.path("cache").display());
    desk.run(&format!("run --jvm {flags}")).expect(2, &["bundletool", "TAPSWARM_BUNDLETOOL"]);
    desk.export("TAPSWARM_BUNDLETOOL", tool("bundletool").display());
    desk.run("init --apk app.aab").expect(0, &[]);
    desk.run(&format!("run --jvm {flags}")).expect_explored();
    assert_eq!(
        desk.report("out")["activities"]["visited_names"][0],
        "org.example.ledger.LoginActivity"
    );

    let model = shop("Home")
        .to_string()
        .replace("org.example.shop.Home", "org.example.ledger.LoginActivity");
    desk.write("ledger.json", model.replace("org.example.shop", "org.example.ledger"));
    let lab = Lab::new(&desk, 1, "ledger.json --not-installed");
    lab.run(&desk, &flags.replace("--out out", "")).expect(0, &[]);
    let paths = lab.adb.command().args(["shell", "pm path org.example.ledger"]).output();
    let paths = String::from_utf8(paths.expect("adb runs").stdout).expect("text");
    assert!(paths.contains("base.apk"), "{paths}");
}
