//! Each file that release 0.1 stored is read whole, and refused once its version is raised.

use std::fs;

use prost::Message;
use serde_json::{Value, json};
use tapswarm_core::trace::Record;
use tapswarm_graph::KnowledgeFile;
use tapswarm_kafka::wire::{self, InferenceReply, InferenceRequest};
use tapswarm_motif::MotifFile;
use tapswarm_mubot::features::GestureKind;
use tapswarm_steering::SteeringFile;
use tapswarm_testkit::free_port;

use super::frozen::{self, assert_keeps, assert_same_answers, read, read_json};
use crate::fleet::harness::{list, text, wait_for_words};
use crate::portal::ask;
use crate::support::files;

#[test]
fn traces_hotspots_and_a_baseline_give_the_same_report_replays_and_script() {
    let desk = frozen::desk();
    for (folder, derived, status) in [("results", "crashes", 1), ("session", "scripts", 0)] {
        let names = files(&desk.path(folder)).into_keys();
        let names = names.map(|name| format!("{folder}/{}", name.display()));
        let names = names.filter(|name| name.ends_with(".json"));
        let before: Vec<_> = names.map(|name| (read_json(&desk, &name), name)).collect();
        fs::remove_file(desk.path(folder).join("report.json")).unwrap();
        fs::remove_dir_all(desk.path(folder).join(derived)).unwrap();
        desk.run(&format!("report {folder}")).expect(status, &["report.html"]);
        for (frozen, name) in before {
            assert_keeps(&read_json(&desk, &name), &frozen, &name);
        }
    }
}

#[test]
fn no_part_of_a_trace_is_dropped_in_reading_it() {
    let desk = frozen::desk();
    let stored = files(&desk.path("results/traces"));
    let stored: Vec<_> = stored.iter().filter(|it| it.0.extension().unwrap() == "jsonl").collect();
    let traces = desk.traces("results");
    assert_eq!((traces.len(), stored.len()), (2, 2));
    for (trace, (name, bytes)) in traces.into_iter().zip(stored) {
        let records = [vec![Record::Header(trace.header)], trace.records].concat();
        let lines = serde_json::Deserializer::from_slice(bytes).into_iter::<Value>();
        let lines = lines.map(Result::unwrap).collect();
        assert_keeps(&json!(records), &lines, &name.display().to_string());
    }
}

/// The commands read a report, replays, a script, an app model and a bundle.
#[test]
fn commands_print_the_json_that_they_did() {
    assert_same_answers(&frozen::desk(), "answers.json");
}

#[test]
fn knowledge_motifs_and_a_kit_are_written_back_whole() {
    let desk = frozen::desk();
    let package = "org.example.bank".parse().unwrap();
    let knowledge = KnowledgeFile::load(&desk.path("knowledge.json"), &package).unwrap();
    knowledge.save(&desk.path("again.json"), &package).unwrap();
    assert_keeps(&read_json(&desk, "again.json"), &read_json(&desk, "knowledge.json"), "knowledge");

    let motifs = String::from_utf8(read(&desk, "motifs.toml")).unwrap();
    let [now, before] = [motifs.parse::<MotifFile>().unwrap().to_string(), motifs]
        .map(|text| toml::from_str::<Value>(&text).unwrap());
    assert_keeps(&now, &before, "motifs");

    let mut kit = read_json(&desk, "kit.json");
    assert_keeps(&json!(SteeringFile::parse(kit.to_string().as_bytes()).unwrap()), &kit, "kit");
    (kit["format"], kit["steering"]) = (json!(99), json!("of another shape"));
    let refusal = SteeringFile::parse(kit.to_string().as_bytes()).unwrap_err().to_string();
    assert!(refusal.contains("format 99") && refusal.contains("upgrade"), "{refusal}");
}

#[test]
fn a_campaign_file_with_every_kind_of_rule_is_sound() {
    frozen::desk().run("check everything.toml").expect(0, &["1 secret, 10 accounts"]);
}

#[test]
fn a_portal_takes_its_key_and_the_links_and_codes_that_it_signed() {
    let (desk, port) = (frozen::desk(), free_port());
    let signed = read_json(&desk, "portal.json");
    desk.run(&format!("portal verify --key-file portal.key {}", text(&signed["code"])))
        .expect(0, &["genuine"]);
    let flags = format!("--key-file portal.key --sim app.json --listen 127.0.0.1:{port}");
    let mut portal = desk.spawn(&format!("portal open {flags}"));
    wait_for_words(&mut portal, "the portal is open");
    let head = ask(port, "GET /api/view", text(&signed["token"]), "");
    assert!(head.starts_with("http/1.1 200"), "{head}");
}

#[test]
fn kafkas_messages_keep_their_meaning() {
    let desk = frozen::desk();
    let sent = wire::read_request(read(&desk, "question.bin").into()).unwrap();
    let (model, request) = wire::read_question(sent.question.as_ref().unwrap()).unwrap();
    assert_eq!((sent.id, sent.reply_partition, sent.sent_ms, sent.patience_ms), (2, 3, 4, 500));
    assert_eq!(request.sketches[3].blocks(), [[3, 2, 30, 40]]);
    let kinds = [None, Some(GestureKind::Tap), Some(GestureKind::Text)];
    assert_eq!(request.gestures.map(|it| it.kind), kinds);
    assert_eq!((request.cues[0].numbers[1], request.cues[0].words[1]), (0.5, 2));
    let again = InferenceRequest { question: Some(wire::question(&model, &request)), ..sent };
    assert_eq!(again.encode_to_vec(), read(&desk, "question.bin"));

    let reply = wire::read_reply(&read(&desk, "answer.bin")).unwrap();
    let prediction = wire::read_outcome(reply.outcome.clone(), 1).unwrap();
    let kernel = &prediction.mixture.kernels()[1];
    assert_eq!((kernel.weight, kernel.mean[1], kernel.deviation[1]), (0.75, 0.125, 2.0));
    let again = InferenceReply { outcome: Some(wire::answer(prediction)), ..reply };
    assert_eq!(again.encode_to_vec(), read(&desk, "answer.bin"));
}

#[test]
fn a_newer_format_is_refused_with_its_number_and_the_remedy() {
    let report = read_json(&frozen::desk(), "results/report.json");
    let replay = format!("results/{}/replay.json", text(&list(&report["crashes"])[0]["folder"]));
    let script = "session/scripts/session-001.json";
    for (name, command) in [
        ("app.json", "check --sim FILE"),
        ("knowledge.json", "run --sim app.json --steps 6 --knowledge FILE"),
        ("motifs.toml", "check --sim app.json --motifs FILE"),
        ("results/report.json", "check --sim app.json --baseline FILE"),
        ("results/baseline.json", "check --sim app.json --baseline FILE"),
        ("results/hotspots.json", "check --sim app.json --hotspots FILE"),
        (&replay, "replay FILE --sim app.json"),
        (script, "replay FILE --sim app.json"),
        ("portal.key", "portal links --key-file FILE"),
    ] {
        let desk = frozen::desk();
        let stored = String::from_utf8(read(&desk, name)).unwrap();
        // The version is the first number after this word, or else the first of all.
        let (start, rest) = stored.split_at(stored.find("format").unwrap_or(0));
        desk.write(name, format!("{start}{}", rest.replacen('1', "99", 1)));
        desk.run(&command.replace("FILE", name)).expect(2, &["format 99", "upgrade"]);
    }
}
