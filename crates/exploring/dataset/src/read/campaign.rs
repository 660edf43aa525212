//! The traces that campaigns write.

use std::error::Error;
use std::fs::File;
use std::io::BufReader;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use tapswarm_core::trace::{Outcome, Record, ScriptRecord, TraceError, TraceReader};
use tapswarm_core::{Action, Author};

use crate::{PassedTesters, ReadError, Step, Trace};

pub(super) fn read(path: &Path, passed: &mut PassedTesters) -> Result<Trace, ReadError> {
    let file = File::open(path).map_err(|error| ReadError::of_file(path, error))?;
    let (header, records) = TraceReader::open(BufReader::new(file))
        .map_err(|error| ReadError::of_file(path, with_cause(&error)))?;
    let (mut layouts, mut steps, mut index) = (FxHashMap::default(), Vec::new(), 0);
    for record in records {
        match record.map_err(|error| ReadError::of_step(path, index, with_cause(&error)))? {
            Record::Screen(screen) => {
                layouts.insert(screen.id, (Arc::new(screen.layout), Arc::from(screen.activity)));
            }
            Record::Step(step) => {
                // A step outside the app has no screen, and the model is not told of it.
                if let Some(id) = step.from {
                    let unknown = || {
                        ReadError::of_step(
                            path,
                            index,
                            format!("the trace has no screen with the id {id}"),
                        )
                    };
                    let (layout, activity) = layouts.get(&id).ok_or_else(unknown)?.clone();
                    let led_to = match step.outcome {
                        Outcome::Screen(to) if step.action != Action::Launch => layouts.get(&to),
                        _ => None,
                    };
                    let led_to = led_to.map(|(_, activity)| Arc::clone(activity));
                    steps.push(Step { led_to, ..Step::on_layout(layout, activity, step.action) });
                }
                index += 1;
            }
            // A session that failed the portal's quality checks teaches nothing.
            Record::Script(ScriptRecord {
                author: Author::Tester { id, accepted: Some(false) },
                ..
            }) if !passed.has(&id, path) => steps.clear(),
            _ => {}
        }
    }
    Ok(Trace { package: header.package.to_string(), steps })
}

fn with_cause(error: &TraceError) -> String {
    error.source().map_or_else(|| error.to_string(), |cause| format!("{error}: {cause}"))
}
