//! Screenshots for the page, within a budget. The crash folders keep every original.

use std::collections::BTreeMap;
use std::fs;
use std::io::Cursor;
use std::path::Path;

use image::codecs::jpeg::JpegEncoder;
use image::{ImageReader, Limits};
use tapswarm_core::data_url;

use crate::digest::{DistinctCrash, Routine};

const BUDGET_BYTES: usize = 12 << 20;
/// Decoding a phone's screenshot takes tens of milliseconds, so this bounds the time.
const MAX_SCALED: usize = 320;
/// Scaling would save little on a smaller file.
const SMALL_BYTES: usize = 48 << 10;
const SCALED_SIDE: u32 = 720;
const JPEG_QUALITY: u8 = 70;
const MAX_SIDE: u32 = 8192;

#[derive(Default)]
pub struct Pictures<'c> {
    /// `data:` URLs.
    pub urls: Vec<String>,
    /// The same for each run of a script. They stand in the markup, and need no JavaScript.
    pub of_routines: Vec<Option<String>>,
    /// How many of the crashes' were left out, for the budget or because they are no pictures.
    pub left_out: usize,
    indexes: BTreeMap<&'c Path, Option<usize>>,
    bytes: usize,
    scaled: usize,
}

impl<'c> Pictures<'c> {
    /// Every crash gets its last picture before any gets its last but one, and so on.
    pub fn of(crashes: &[&'c DistinctCrash], routines: &[Routine]) -> Self {
        let mut wanted = Vec::new();
        for crash in crashes {
            let paths = crash.best.steps.iter().rev().filter_map(|step| step.picture.as_deref());
            let listed = crash.route.iter().filter(|route| route.is_listed());
            let scenes = listed.flat_map(|route| route.scenes.iter().rev());
            wanted.extend(scenes.filter_map(|scene| scene.picture.as_deref()).enumerate());
            wanted.extend(paths.enumerate());
        }
        wanted.sort_by_key(|&(steps_before_crash, _)| steps_before_crash);

        let mut pictures = Self::default();
        pictures.of_routines =
            routines.iter().map(|routine| pictures.url(routine.picture_path.as_ref()?)).collect();
        for (_, path) in wanted {
            if !pictures.indexes.contains_key(path) {
                let url = pictures.url(path);
                let index = url.is_some().then_some(pictures.urls.len());
                pictures.urls.extend(url);
                pictures.left_out += usize::from(index.is_none());
                pictures.indexes.insert(path, index);
            }
        }
        pictures
    }

    pub fn index(&self, path: &Path) -> Option<usize> {
        *self.indexes.get(path)?
    }

    fn url(&mut self, path: &Path) -> Option<String> {
        if self.bytes >= BUDGET_BYTES {
            return None;
        }
        let is_small = fs::metadata(path).ok()?.len() <= SMALL_BYTES as u64;
        if !is_small && self.scaled == MAX_SCALED {
            return None;
        }
        self.scaled += usize::from(!is_small);
        let file = fs::read(path).ok()?;
        let url = if is_small {
            let reader = limited_reader(&file)?;
            let extension = reader.format()?.extensions_str()[0];
            reader.into_dimensions().ok()?;
            data_url(extension, &file)
        } else {
            data_url("jpg", &jpeg_thumbnail(&file, SCALED_SIDE)?)
        };
        self.bytes += url.len();
        (self.bytes <= BUDGET_BYTES).then_some(url)
    }
}

/// Nothing if the file is no picture, or a larger one than any display.
pub fn jpeg_thumbnail(file: &[u8], long_side: u32) -> Option<Vec<u8>> {
    let scaled = limited_reader(file)?.decode().ok()?.thumbnail(long_side, long_side).into_rgb8();
    let mut jpeg = Vec::new();
    JpegEncoder::new_with_quality(&mut jpeg, JPEG_QUALITY).encode_image(&scaled).ok()?;
    Some(jpeg)
}

fn limited_reader(file: &[u8]) -> Option<ImageReader<Cursor<&[u8]>>> {
    let mut reader = ImageReader::new(Cursor::new(file)).with_guessed_format().ok()?;
    let mut limits = Limits::default();
    (limits.max_image_width, limits.max_image_height) = (Some(MAX_SIDE), Some(MAX_SIDE));
    reader.limits(limits);
    Some(reader)
}
