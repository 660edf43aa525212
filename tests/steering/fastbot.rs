//! `tapswarm import fastbot`.

use std::fs;

use tapswarm_core::StrategyName;
use tapswarm_testkit::corpus;

use super::bank::{self, edit};
use crate::support::{Desk, files, small_shop};

#[test]
fn every_file_is_carried_over_or_listed_by_line_however_it_was_saved() {
    let desk = bank::desk("");
    let login = r#"[{"activity": "org.example.bank/.Login", "actions": [
        {"xpath": "//*[@resource-id='org.example.bank:id/user']", "action": "CLICK", "text": "tester0@bank.example"},
        {"xpath": "//*[@password='true']", "action": "CLICK", "text": "Sésame&0", "throttle": "300"},
        {"action": "SHELL_EVENT", "command": "reboot"},
        {"xpath": "//android.widget.Button[contains(@text,'Sign')]", "action": "CLICK"}]}]"#;
    let texts = [
        (
            "max.config",
            "max.clearPackage = true // fresh\nmax.doRotateFuzzing=0.01D\nmax.fuzzingRate = 0.5",
        ),
        ("max.xpath.actions", login),
        (
            "max.widget.black",
            "[\n{\"activity\": \"org.example.bank.Transfer\", \"bounds\": \"0,0.156,1,0.25\"},\n{\"xpath\": \"//*[@txt='退出']\"}]",
        ),
        (
            "max.tree.pruning",
            r#"[{"xpath": "//*[@text='Log out']", "text": "", "clickable": "false"}]"#,
        ),
        (
            "max.avoid.rules",
            r#"[{"activity": "", "action": "avoid", "xpath": "//*[contains(@text,'Dark')]"}]"#,
        ),
        ("abl.strings", "org.example.bank/.CloseAccount"),
        ("max.schema", "bank://offers"),
        ("max.strings", "你好\n10"),
        ("max.shell", "reboot"),
    ];
    for (folder, start, end) in [("clean", "", "\n"), ("saved", "\u{feff}", " \r\n")] {
        fs::create_dir(desk.path(folder)).unwrap();
        for (name, text) in texts {
            desk.write(
                &format!("{folder}/{name}"),
                format!("{start}{}{end}{end}", text.replace('\n', end)),
            );
        }
        desk.run(&format!("import fastbot {folder} --out {folder}.toml")).expect(
            0,
            &[
                "max.config:3: max.fuzzingRate",
                "max.xpath.actions:4: ",
                "max.widget.black:3: ",
                "max.shell:1",
            ],
        );
    }
    assert_eq!(
        fs::read(desk.path("clean.toml")).unwrap(),
        fs::read(desk.path("saved.toml")).unwrap()
    );
    desk.run(
        "run saved.toml --sim bank.json --steps 400 --seed 1 --screenshots 0 --triage 0 --out out",
    )
    .expect_explored();
    assert!(bank::crashes(&desk.report("out")).iter().all(|it| it == "rotated"));
    let seen = bank::screens(&desk, "out").concat();
    assert!(
        ["transfer", "settings", "offers"].iter().all(|it| seen.contains(&(*it).to_owned())),
        "{seen:?}"
    );

    edit(&desk, "clean/max.avoid.rules", "}]", "},]");
    desk.run("import fastbot clean").expect(2, &["max.avoid.rules", "line 1"]);
}

#[test]
#[ignore = "needs TAPSWARM_CORPUS"]
fn real_users_files_import_and_their_blocked_widgets_are_avoided() {
    let (desk, sets) = (Desk::new(), corpus().join("device-output/fastbot-config"));
    let blocked = [
        (
            "user",
            "com.esbook.reader.activity.web.ActUserPayWebView",
            r#"class=\"android.view.View\" text=\"确认充值\""#,
        ),
        (
            "maxim",
            "com.panda.videoliveplatform.activity.MainFragmentActivity",
            r#"class=\"android.widget.TextView\" text=\"我的校园\" resource-id=\"com.panda.videoliveplatform:id/tv_title\""#,
        ),
    ];
    assert_eq!(fs::read_dir(&sets).unwrap().count(), blocked.len());
    for (set, activity, attributes) in blocked {
        desk.run(&format!("import fastbot {} --out {set}.toml", sets.join(set).display()))
            .expect(0, &["max.config:1"]);
        let button = r#"class=\"android.widget.Button\" package=\"org.example.shop\" resource-id=\"org.example.shop:id/Cart\" text=\"&lt;b&gt;Cart\""#;
        let app =
            small_shop().replace(button, &format!(r#"package=\"org.example.shop\" {attributes}"#));
        desk.write(
            "app.json",
            app.replace("\"org.example.shop.Cart\"", &format!("\"{activity}\""))
                .replace(r#""launch":["Home"]"#, r#""launch":["Cart"]"#),
        );
        for strategy in StrategyName::AUTOMATED {
            let flags = format!(
                "--sim app.json --strategy {strategy} --steps 300 --seed 1 --screenshots 0 --triage 0"
            );
            desk.run(&format!("run {flags}")).expect(1, &[]);
            desk.run(&format!("run {set}.toml {flags}")).expect(0, &[]);
        }
    }
    // Maxim's examples, under the names that they are examples of.
    for (path, bytes) in files(&sets.join("maxim")) {
        let name = path.display().to_string();
        let Some((real, _)) = name.split_once(".example") else { continue };
        fs::create_dir(desk.path(&name)).unwrap();
        desk.write(&format!("{name}/{real}"), bytes);
        let imported = desk.run(&format!("import fastbot {name} -p a.b --out {name}.toml"));
        assert!(!imported.output.contains("not carried over"), "{}", imported.output);
        desk.run(&format!("check {name}.toml")).expect(0, &[]);
    }
}
