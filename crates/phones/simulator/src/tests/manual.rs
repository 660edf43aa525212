//! docs/reference/simulator.md keeps up with the code.

use tapswarm_testkit::project_root;

use crate::AppModel;

fn manual() -> String {
    std::fs::read_to_string(project_root().join("docs/reference/simulator.md")).unwrap()
}

#[test]
fn the_example_model_loads() {
    let manual = manual();
    let (json, _) = manual.split_once("```json").unwrap().1.split_once("```").unwrap();
    assert_eq!(AppModel::from_json(json.as_bytes()).unwrap().totals().crashes, 1);
}
