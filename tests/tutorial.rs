//! Runs the commands of `docs/tutorial.md`, and checks that they print what it says.

use std::fs;
use std::os::unix::fs::symlink;

use tapswarm_testkit::project_root;

use crate::jvm;

/// It builds and installs what the tests have already.
const SET_UP: &str = "make samples";

#[test]
fn the_tutorial_gets_from_an_apk_to_a_gated_merge() {
    let tutorial = fs::read_to_string(project_root().join("docs/tutorial.md")).unwrap();
    let mut desk = jvm::desk();
    desk.export("PATH", "/usr/bin:/bin");
    symlink(project_root().join(".tools"), desk.path(".tools")).unwrap();
    let blocks =
        tutorial.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'));
    let (mut moves, mut output, mut statuses) = (String::new(), String::new(), Vec::new());
    for (language, text) in blocks.filter(|(_, text)| !text.contains(SET_UP)) {
        match language {
            "sh" => {
                // The tutorial gives each status other than 0 in a comment.
                let stated = text.split_once("# exits with ").map(|(_, rest)| &rest[..1]);
                let status = stated.map_or(0, |digit| digit.parse().unwrap());
                let finished = desk.paste(&format!("set -e\n{moves}{text}"), &desk.path(""));
                finished.expect(status, &[]);
                let lasting = text.split_inclusive('\n').filter(|it| it.starts_with("cd "));
                moves.extend(lasting);
                output = finished.output;
                statuses.push(status);
            }
            // An ellipsis stands for what differs from run to run.
            "text" => {
                for part in text.split(['\n', '…']).map(str::trim) {
                    assert!(output.contains(part), "no {part:?} in:\n{output}");
                }
            }
            _ => {}
        }
    }
    assert!([0, 1, 3].iter().all(|status| statuses.contains(status)), "{statuses:?}");
}
