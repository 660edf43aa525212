//! Screens that nobody acted on, for pretraining.

use std::path::Path;

use serde::Deserialize;
use tapswarm_core::Screen;

use super::files::{has_extension, read_json, read_text};
use crate::{ReadError, Step, Trace};

/// One large app must not outweigh all others.
const MAX_SCREENS_PER_MODEL: usize = 100;

#[derive(Deserialize)]
struct AppModel {
    screens: Vec<ModelScreen>,
}

#[derive(Deserialize)]
struct ModelScreen {
    xml: Vec<String>,
}

/// A UI dump or an app model's screens, each as a trace of one step without an action.
pub fn read_screens(path: &Path) -> Result<Vec<Trace>, ReadError> {
    let dumps = if has_extension(path, "xml") {
        vec![read_text(path)?]
    } else {
        let model: AppModel = read_json(path, "a simulated app's file")?;
        model.screens.into_iter().filter_map(|screen| screen.xml.into_iter().next()).collect()
    };
    let trace = |xml: &String| {
        let screen = Screen::parse(xml).map_err(|error| ReadError::of_file(path, error))?;
        let package = screen.front_package().unwrap_or_default().to_owned();
        Ok(Trace { package, steps: vec![Step::on_screen(&screen, "", None)] })
    };
    dumps.iter().step_by(dumps.len().div_ceil(MAX_SCREENS_PER_MODEL).max(1)).map(trace).collect()
}
