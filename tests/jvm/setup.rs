//! `tapswarm jvm fetch`, `doctor`, and all that is refused before a phone starts.

use std::fs::{self, File, Permissions};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use tapswarm_testkit::{AdbServer, Process, jdk, sample};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use super::machine::{desk, desk_with, runtime};
use crate::support::{Desk, Finished, files};

/// Its runtime would be `jvm`, and it has no Maven.
pub fn desk_without_runtime() -> Desk {
    let mut desk = Desk::new();
    desk.export("TAPSWARM_JVM_HOME", "jvm");
    desk.export("JAVA_HOME", jdk().display());
    fs::copy(sample("probe.apk"), desk.path("app.apk")).expect("the APK is copied");
    desk
}

pub fn install_maven(desk: &Desk, script: &str) {
    desk.write("mvn", format!("#!/bin/sh\nPATH=/usr/bin:/bin\n{script}\n"));
    fs::set_permissions(desk.path("mvn"), Permissions::from_mode(0o755)).expect("it is ours");
}

#[test]
fn each_missing_part_of_the_set_up_is_named_with_its_fix() {
    let mut desk = desk_without_runtime();
    for command in ["run --apk app.apk --jvm", "host --jvm", "doctor --jvm"] {
        desk.run(command).expect(3, &["not set up", "tapswarm jvm fetch"]);
    }
    desk.run("jvm fetch").expect(3, &["Maven is missing"]);
    install_maven(&desk, "echo '[ERROR] no route to the repository'; exit 1");
    desk.run("jvm fetch").expect(3, &["could not download", "no route to the repository"]);
    install_maven(
        &desk,
        r"sed -n 's/.*<destFileName>\([^<]*\).*/\1/p' pom.xml | while read -r jar; do echo forged > $jar; done",
    );
    desk.run("jvm fetch").expect(3, &["has the SHA-256", "was discarded"]);
    assert!(files(&desk.path("jvm")).is_empty());

    fs::create_dir(desk.path("jvm/translator")).unwrap();
    desk.run("jvm fetch").expect(3, &["was not made by tapswarm"]);
    desk.export("JAVA_HOME", "nowhere");
    for command in ["jvm fetch", "run --apk app.apk --jvm", "doctor --jvm"] {
        desk.run(command).expect(3, &["JAVA_HOME is nowhere, which holds no Java"]);
    }
}

#[test]
fn a_stale_or_damaged_runtime_is_noticed_and_two_fetches_at_once_mend_it() {
    let desk = desk_without_runtime();
    let mut copy = Command::new("cp");
    Finished::of(Process::spawn(copy.arg("-R").arg(runtime()).arg(desk.path("jvm"))))
        .expect(0, &[]);
    desk.run("doctor").expect(3, &["--jvm", "ok      java", "ok      runtime", "ok      confined"]);
    desk.write("jvm/translator/translator.jar", "damaged");
    desk.run("doctor --jvm")
        .expect(3, &["FAILED  runtime", "translator.jar is missing or damaged"]);
    desk.write("jvm/translator/stamp.json", r#"{"version": 1, "sources": "older", "files": {}}"#);
    desk.run("run --apk app.apk --jvm").expect(3, &["another version", "tapswarm jvm fetch"]);

    let fetches = [(); 2].map(|()| desk.spawn("jvm fetch")).map(Finished::of);
    fetches.iter().for_each(|fetch| fetch.expect(0, &[]));
    let output: String = fetches.map(|fetch| fetch.output).concat();
    assert_eq!(output.matches("compiling").count(), 1, "{output}");
    desk.run("doctor --jvm").expect(0, &["ok      runtime", "ok      cache"]);
}

#[test]
fn flags_that_do_not_fit_jvm_phones_are_refused() {
    let desk = desk_without_runtime();
    desk.write("both.toml", "jvm = true\nsim = 'shop.json'");
    desk.write("replay.json", r#"{"format": 1, "package": "a.b", "script": []}"#);
    for (command, words) in [
        ("run --jvm --package a.b", "give --apk"),
        ("submit --jvm --package a.b", "give --apk"),
        ("portal open --jvm --listen 127.0.0.1:0", "give --apk"),
        ("replay replay.json --jvm", "give --apk"),
        ("run --jvm --sim shop.json", "not both"),
        ("run both.toml", "not both"),
        ("run --jvm --apk app.apk --serial jvm-1", "--phones N"),
        ("run --jvm --apk app.apk --phones 129", "at most 128"),
        ("host --jvm --sim shop.json", "cannot be combined"),
    ] {
        desk.run(command).expect(2, &[words]);
    }
}

#[test]
fn with_no_phone_the_error_suggests_jvm_phones() {
    let (desk, adb) = (desk_without_runtime(), AdbServer::start());
    desk.run("run --apk app.apk").expect(3, &["adb", "add --jvm"]);
    let mut command = desk.command("run --apk app.apk");
    Finished::of(Process::spawn(adb.configure(&mut command))).expect(3, &["no phone", "add --jvm"]);
}

#[test]
fn a_corrupt_dex_is_bad_input_and_leaves_nothing_in_the_cache() {
    let mut desk = desk();
    desk.export("XDG_CACHE_HOME", desk.path("cache").display());
    let mut probe = ZipArchive::new(File::open(sample("probe.apk")).unwrap()).unwrap();
    let mut dex = Vec::new();
    std::io::copy(&mut probe.by_name("classes.dex").unwrap(), &mut dex).unwrap();
    // From here on, the header gives the sizes and places of the tables.
    let mut boastful = dex.clone();
    boastful[56..112].fill(0x7f);
    for spoiled in [&dex[..dex.len() / 2], &boastful, b"no dex"] {
        let mut apk = ZipWriter::new(File::create(desk.path("app.apk")).unwrap());
        apk.raw_copy_file(probe.by_name("AndroidManifest.xml").unwrap()).unwrap();
        apk.start_file("classes.dex", SimpleFileOptions::default()).unwrap();
        apk.write_all(spoiled).unwrap();
        apk.finish().unwrap();
        desk.run("run --apk app.apk --jvm").expect(2, &["code cannot be read", "classes.dex"]);
        assert!(files(&desk.path("cache")).is_empty());
    }
}

#[test]
fn processes_that_want_one_translation_share_it_and_a_broken_one_is_made_again() {
    let mut desk = desk_with("probe.apk");
    desk.export("XDG_CACHE_HOME", desk.path("cache").display());
    let wanting = [1, 2, 3]
        .map(|number| desk.spawn(&format!("jvm classes --apk app.apk --out {number}.jar")));
    wanting.into_iter().for_each(|process| Finished::of(process).expect(0, &[]));
    let cached = files(&desk.path("cache"));
    let code: Vec<_> = cached.keys().filter(|path| path.ends_with("app.jar")).collect();
    assert_eq!(code.len(), 1, "{:?}", cached.keys());
    let translates = || desk.run("jvm classes --apk app.apk").output.contains("translating");
    assert!(!translates());
    fs::remove_file(desk.path("cache").join(code[0])).unwrap();
    assert!(translates() && files(&desk.path("cache")) == cached);
}
