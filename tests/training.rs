//! From traces to a bundle, and the same answers from it on every runtime.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use serde_json::{Value, json};
use tapswarm_dataset::{Exporter, Trace, read_screens, read_trace, trace_files};
use tapswarm_inference::{OnnxRuntime, Provider};
use tapswarm_mubot::{Bundle, Prediction, Predictor, RtenRuntime};
use tapswarm_testkit::{corpus, onnxruntime, project_root};

use crate::support::Desk;

/// A process can open it only once.
pub static ORT: LazyLock<OnnxRuntime> =
    LazyLock::new(|| OnnxRuntime::open(&onnxruntime(), Provider::Cpu).expect("ONNX Runtime loads"));

fn python(desk: &Desk, arguments: &str) -> String {
    let mut command = Command::new(project_root().join(".tools/training/bin/python"));
    command.args(arguments.split_whitespace()).current_dir(desk.path(""));
    command.env("PYTHONPATH", project_root()).env("OMP_NUM_THREADS", "1");
    let binary = Path::new(env!("CARGO_BIN_EXE_tapswarm"));
    command.env("PATH", binary.parent().expect("the binary is in a folder"));
    let output = command.output().expect("`make tools` has installed PyTorch");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}

/// Four steps, at each of which someone taps whichever of four rows says Save.
fn write_trace(desk: &Desk, folder: &str, package: &str) {
    let step = |chosen: usize| {
        let row = |index: usize| {
            let (text, top) = (if index == chosen { "Save" } else { "Undo" }, index * 200);
            let bounds = format!("[0,{top}][900,{}]", top + 150);
            format!(r#"<node text="{text}" clickable="true" bounds="{bounds}"/>"#)
        };
        let rows: String = (0..4).map(row).collect();
        let root = format!(r#"<node package="{package}" bounds="[0,0][900,1600]">{rows}</node>"#);
        let action = json!({"kind": "tap", "x": 450, "y": chosen * 200 + 75});
        json!({"xml": format!("<hierarchy>{root}</hierarchy>"), "action": action})
    };
    let trace = json!({"format": 1, "package": package, "steps": ([2, 0, 3, 1].map(step))});
    fs::create_dir_all(desk.path(folder)).expect("the folder is writable");
    desk.write(&format!("{folder}/{package}.json"), trace.to_string());
}

#[test]
fn one_command_trains_a_bundle_that_has_learnt_from_its_traces() {
    let desk = Desk::new();
    for package in ["org.a", "org.b", "org.c", "org.unseen"] {
        write_trace(&desk, "traces", package);
    }
    write_trace(&desk, "test", "org.unseen");
    let said = python(
        &desk,
        "-m training --traces traces --screens shop.json --without-apps-of test --recipe starter \
         --kernels 4 --steps 10 --batch 8 --version ours-1 --out ours.zip",
    );
    assert!(said.contains("14 screens and 12 gestures of 4 apps"), "{said}");
    let scores = desk.json("model eval --traces test --bundle ours.zip --json");
    assert_eq!((&scores["version"], &scores["steps"]), (&json!("ours-1"), &json!(4)));
    assert_eq!(scores["uniform"], json!({"top1": 0.25, "top3": 0.75, "top10": 1.0}));
    assert_eq!(scores["default"]["top1"], 1.0);
}

#[test]
fn a_bad_trace_stops_scoring_and_can_be_skipped_in_an_export() {
    let desk = Desk::new();
    write_trace(&desk, "traces", "org.a");
    let bad = json!({"format": 1, "package": "org.b", "steps": [{"action": Value::Null}]});
    desk.write("traces/bad.json", bad.to_string());
    desk.run("model eval --traces traces").expect(2, &["bad.json, step 0", "xml"]);
    desk.run("model export --traces traces --out set").expect(2, &["bad.json, step 0"]);
    desk.run("model export --traces traces --out set --skip-bad")
        .expect(0, &["bad.json, step 0", "4 gestures"]);
}

/// In the order in which `eager_answers.py` prints them.
fn values(prediction: &Prediction) -> Vec<f32> {
    let kernels = prediction.mixture.kernels().iter();
    let by_kernel = kernels.flat_map(|it| [&[it.weight][..], &it.mean, &it.deviation].concat());
    by_kernel.chain(prediction.scores.iter().copied()).collect()
}

fn assert_runtimes_agree(desk: &Desk, traces: &[Trace]) {
    let mut exporter = Exporter::create(&desk.path("set"), 0, 0).expect("the folder is writable");
    traces.iter().try_for_each(|trace| exporter.add(trace)).expect("the traces are written");
    exporter.finish().expect("the export is whole");
    fs::copy(project_root().join("models/starter.zip"), desk.path("starter.zip")).expect("a copy");
    let printed = python(desk, "-m training.tests.eager_answers starter.zip set");
    let eager: Vec<Vec<f32>> =
        printed.lines().map(|it| serde_json::from_str(it).expect("a line of numbers")).collect();

    let requests: Vec<_> = traces.iter().flat_map(Trace::requests).map(|(_, it)| it).collect();
    assert!(requests.len() >= 10 && requests.len() == eager.len());
    let bundle = Bundle::load(&desk.path("starter.zip")).expect("the starter is sound");
    let answers = [RtenRuntime::start(&bundle), ORT.start(&bundle)].map(|runtime| {
        let predictor = runtime.and_then(|it| Predictor::new(it, bundle.manifest.clone()));
        let batch: Vec<_> = requests.iter().collect();
        let predictions = predictor.and_then(|mut it| it.predict(&batch)).expect("the graphs run");
        predictions.iter().flat_map(values).collect::<Vec<_>>()
    });
    let ([rten, ort], eager) = (answers, eager.concat());
    for (pair, a, b) in [
        ("PyTorch and rten", &eager, &rten),
        ("PyTorch and ONNX Runtime", &eager, &ort),
        ("rten and ONNX Runtime", &rten, &ort),
    ] {
        let gap = a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
        println!("{pair} differ by {gap:e} on {} screens", requests.len());
        assert!(a.len() == b.len() && gap < 1e-4, "{pair} differ by {gap}");
    }
}

#[test]
fn pytorch_ort_and_rten_agree_on_synthetic_screens() {
    let desk = Desk::new();
    write_trace(&desk, "traces", "org.a");
    let screens = read_screens(&desk.path("synthetic.json.xz")).unwrap();
    let mut traces: Vec<_> = screens.into_iter().step_by(10).collect();
    traces.push(read_trace(&desk.path("traces/org.a.json"), &mut Default::default()).unwrap());
    assert_runtimes_agree(&desk, &traces);
}

#[test]
#[ignore = "needs TAPSWARM_CORPUS"]
fn pytorch_ort_and_rten_agree_on_real_screens() {
    let desk = Desk::new();
    let mut unpack = Command::new("tar");
    unpack.arg("-xf").arg(corpus().join("traces/traces.tar.xz")).arg("train");
    assert!(unpack.current_dir(desk.path("")).status().unwrap().success());
    let files: Vec<PathBuf> = trace_files(&desk.path("train")).unwrap();
    let traces: Vec<_> = files
        .iter()
        .step_by(20)
        .map(|it| read_trace(it, &mut Default::default()).unwrap())
        .collect();
    assert_runtimes_agree(&desk, &traces);
}
