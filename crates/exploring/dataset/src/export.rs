//! Writes what training reads: little-endian arrays, and `dataset.json` to describe them.
//!
//! - `maps.f32` [maps, height, width]
//! - `steps.i32` [steps, 9]: app, variant, four maps, first cue, count of cues, chosen cue or -1
//! - `gestures.f32` [steps, 4, 9]: three earlier gestures, then the one made (zeros if none was)
//! - `numbers.f32`, `words.i32` and `centres.f32`: a row for each cue

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde_json::json;
use tapswarm_core::{Random, seeded};
use tapswarm_mubot::Request;
use tapswarm_mubot::features::{
    CUE_NUMBERS, CUE_WORDS, FEATURE_VERSION, MAP_HEIGHT, MAP_WIDTH, Sketch, VOCABULARY, fractions,
};

use crate::augment::vary;
use crate::{Step, Trace};

const FORMAT: u32 = 1;
const DESCRIPTION: &str = "dataset.json";

/// Of the traces as they were given, without their variants.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ExportCounts {
    pub apps: usize,
    pub screens: usize,
    /// Actions that the network can learn from: those that touch a place.
    pub gestures: usize,
}

pub struct Exporter {
    folder: PathBuf,
    variants: u16,
    random: Random,
    counts: ExportCounts,
    apps: Vec<String>,
    drawn: FxHashMap<Arc<Sketch>, usize>,
    cues: usize,
    maps: Array,
    steps: Array,
    gestures: Array,
    numbers: Array,
    words: Array,
    centres: Array,
}

struct Array(BufWriter<File>);

impl Exporter {
    /// Each trace is written as it is, and then in `variants` augmented forms.
    pub fn create(folder: &Path, variants: u16, seed: u64) -> io::Result<Self> {
        fs::create_dir_all(folder)?;
        // An earlier export's description must not vouch for arrays that are half written.
        File::create(folder.join(DESCRIPTION))?;
        let array = |name| File::create(folder.join(name)).map(|file| Array(BufWriter::new(file)));
        Ok(Self {
            folder: folder.to_owned(),
            variants,
            random: seeded(seed),
            counts: ExportCounts::default(),
            apps: Vec::new(),
            drawn: FxHashMap::default(),
            cues: 0,
            maps: array("maps.f32")?,
            steps: array("steps.i32")?,
            gestures: array("gestures.f32")?,
            numbers: array("numbers.f32")?,
            words: array("words.i32")?,
            centres: array("centres.f32")?,
        })
    }

    pub fn add(&mut self, trace: &Trace) -> io::Result<()> {
        let app =
            self.apps.iter().rposition(|known| *known == trace.package).unwrap_or_else(|| {
                self.apps.push(trace.package.clone());
                self.apps.len() - 1
            });
        self.counts.apps = self.apps.len();
        self.counts.screens += trace.steps.len();
        self.counts.gestures +=
            trace.steps.iter().filter(|step| step.gesture().kind.is_some()).count();
        for variant in 0..=self.variants {
            let varied = (variant > 0).then(|| vary(trace, &mut self.random));
            for (step, request) in varied.as_ref().unwrap_or(trace).requests() {
                self.steps.indices([app, variant.into()])?;
                self.write(step, &request)?;
            }
        }
        Ok(())
    }

    pub fn finish(self) -> io::Result<ExportCounts> {
        let arrays = [self.maps, self.steps, self.gestures, self.numbers, self.words, self.centres];
        arrays.into_iter().try_for_each(|mut array| array.0.flush())?;
        let description = json!({
            "format": FORMAT,
            "feature_version": FEATURE_VERSION,
            "map": [MAP_HEIGHT, MAP_WIDTH],
            "numbers": CUE_NUMBERS,
            "words": CUE_WORDS,
            "vocabulary": VOCABULARY,
            "apps": self.apps,
        });
        fs::write(self.folder.join(DESCRIPTION), format!("{description:#}\n"))?;
        Ok(self.counts)
    }

    fn write(&mut self, step: &Step, request: &Request) -> io::Result<()> {
        for sketch in &request.sketches {
            let next = self.drawn.len();
            let map = *self.drawn.entry(sketch.clone()).or_insert(next);
            if map == next {
                self.maps.floats(&sketch.draw())?;
            }
            self.steps.indices([map])?;
        }
        self.steps.indices([self.cues, request.cues.len()])?;
        match step.chosen().filter(|&index| index < request.cues.len()) {
            Some(index) => self.steps.indices([index])?,
            None => self.steps.0.write_all(&(-1_i32).to_le_bytes())?,
        }
        for gesture in request.gestures.into_iter().chain([step.gesture()]) {
            self.gestures.floats(&gesture.values())?;
        }
        for (cue, target) in request.cues.iter().zip(&step.targets) {
            self.numbers.floats(&cue.numbers)?;
            self.words.indices(cue.words.map(usize::from))?;
            self.centres.floats(&fractions(target.center(), step.layout.size))?;
        }
        self.cues += request.cues.len();
        Ok(())
    }
}

impl Array {
    fn floats(&mut self, values: &[f32]) -> io::Result<()> {
        values.iter().try_for_each(|value| self.0.write_all(&value.to_le_bytes()))
    }

    fn indices(&mut self, values: impl IntoIterator<Item = usize>) -> io::Result<()> {
        values.into_iter().try_for_each(|value| {
            let too_many = |_| {
                io::Error::other(
                    "the data set has over 2³¹ rows of widget features; export fewer variants",
                )
            };
            self.0.write_all(&i32::try_from(value).map_err(too_many)?.to_le_bytes())
        })
    }
}
