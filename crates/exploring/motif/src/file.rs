//! The motif file, which people may read and edit.

use std::fmt;
use std::str::FromStr;

use serde::Deserialize;
use tapswarm_core::{MAX_MOTIFS, Motif, Versioned};

const FORMAT: u32 = 1;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Found {
    pub events: Motif,
    /// What the search maximised, in bits.
    #[serde(default)]
    pub score: f64,
    /// Equation 2, in bits.
    #[serde(default)]
    pub information: f64,
    /// How many transitions hold an instance.
    #[serde(default)]
    pub support: usize,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MotifFile {
    format: u32,
    /// How it was made, for people.
    #[serde(default)]
    source: String,
    #[serde(default, rename = "motif")]
    pub motifs: Vec<Found>,
}

#[derive(Debug, thiserror::Error)]
pub enum MotifFileError {
    #[error("{}", .0.to_string().trim_end())]
    Syntax(#[from] toml::de::Error),
    #[error("it has motif format {0}, and this tapswarm reads format {FORMAT}; upgrade tapswarm")]
    NewerFormat(u32),
    #[error("it holds {0} motifs, and should hold 1 to {MAX_MOTIFS}")]
    Count(usize),
}

impl MotifFile {
    pub fn new(source: String, motifs: Vec<Found>) -> Self {
        Self { format: FORMAT, source, motifs }
    }

    pub fn built_in() -> Self {
        include_str!("../../../../models/motifs.toml")
            .parse()
            .expect("a test reads the built-in motifs")
    }

    pub fn into_motifs(self) -> Vec<Motif> {
        self.motifs.into_iter().map(|found| found.events).collect()
    }
}

impl FromStr for MotifFile {
    type Err = MotifFileError;

    fn from_str(text: &str) -> Result<Self, MotifFileError> {
        let Versioned { format } = toml::from_str(text)?;
        if format > FORMAT {
            return Err(MotifFileError::NewerFormat(format));
        }
        let file: Self = toml::from_str(text)?;
        match file.motifs.len() {
            1..=MAX_MOTIFS => Ok(file),
            count => Err(MotifFileError::Count(count)),
        }
    }
}

impl fmt::Display for MotifFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "format = {}\nsource = {}", self.format, toml::Value::from(&*self.source))?;
        for Found { events, score, information, support } in &self.motifs {
            let events: Vec<_> = events.events().iter().map(ToString::to_string).collect();
            writeln!(f, "\n[[motif]]\nevents = {}", toml::Value::from(events))?;
            writeln!(f, "score = {score:.2}\ninformation = {information:.2}\nsupport = {support}")?;
        }
        Ok(())
    }
}
