//! A checked app model, whose references are indices.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use tapswarm_core::{ActionKind, CrashKind, Package, Rect, SimulatorTotals, Size};

use super::{ModelError, file, link};

/// An app's screens, the transitions between them and its planted crashes. Phones share one.
#[derive(derive_more::Debug)]
#[debug("AppModel of {package}")]
pub struct AppModel {
    pub(super) package: Package,
    pub size: Size,
    pub activities: Vec<String>,
    /// Never empty.
    pub launch: Vec<ScreenIndex>,
    pub(super) screens: Vec<ModelScreen>,
    pub(super) crashes: Vec<PlantedCrash>,
    pub flag_count: usize,
    pub links: BTreeMap<String, ScreenIndex>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ScreenIndex(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CrashIndex(pub usize);

pub struct ModelScreen {
    pub id: String,
    pub activity: String,
    /// Never empty.
    pub dumps: Vec<Arc<str>>,
    pub edges: Vec<Edge>,
    /// The JaCoCo execution data that a visit leaves.
    pub coverage: Vec<u8>,
}

pub struct Edge {
    pub on: ActionKind,
    /// Absent where no finger lands.
    pub bounds: Option<Rect>,
    /// What must be typed.
    pub text: Option<String>,
    /// Never empty.
    pub to: Vec<Outcome>,
    pub needs: Vec<usize>,
    pub sets: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Screen(ScreenIndex),
    Close,
    Foreign,
    Crash(CrashIndex),
}

pub struct PlantedCrash {
    pub name: String,
    pub kind: CrashKind,
    pub error: String,
    pub frames: Vec<String>,
}

impl AppModel {
    /// Reads a `.json` or `.json.xz` file.
    pub fn load(path: &Path) -> Result<Self, ModelError> {
        file::read(path)
            .and_then(|bytes| file::parse(&bytes))
            .and_then(link::link)
            .map_err(|problem| ModelError { path: Some(path.to_owned()), problem })
    }

    pub fn from_json(json: &[u8]) -> Result<Self, ModelError> {
        file::parse(json).and_then(link::link).map_err(|problem| ModelError { path: None, problem })
    }

    pub fn package(&self) -> &Package {
        &self.package
    }

    pub fn totals(&self) -> SimulatorTotals {
        SimulatorTotals { screens: self.screens.len(), crashes: self.crashes.len() }
    }

    /// The activity of the first launch screen.
    pub fn launcher_activity(&self) -> &str {
        &self.screen(self.launch[0]).activity
    }

    pub fn screen(&self, index: ScreenIndex) -> &ModelScreen {
        &self.screens[index.0]
    }

    pub fn crash(&self, index: CrashIndex) -> &PlantedCrash {
        &self.crashes[index.0]
    }
}
