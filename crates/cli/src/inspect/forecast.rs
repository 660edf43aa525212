//! Asks the model about one screen.

use std::path::PathBuf;

use tapswarm_core::{Abstraction, Layout, ModelName, Screen};
use tapswarm_drawing::Forecast;
use tapswarm_graph::Graph;
use tapswarm_mubot::{History, Models, RtenRuntime};
use tapswarm_strategies::{View, scored_targets};

use crate::exit::{Failure, OrFailure};

#[derive(clap::Args)]
#[group(skip)]
#[command(group = clap::ArgGroup::new("asks").multiple(true))]
pub struct ForecastArgs {
    /// Show how likely the model thinks a touch on each widget is
    #[arg(long, group = "asks")]
    pub predict: bool,
    /// Write a PNG of the screen as the model sees it, with the predicted actions
    #[arg(long, value_name = "OUT.png", group = "asks")]
    pub draw: Option<PathBuf>,
    /// Which model to use: default, mubot (only the network from the MUBot paper), a model file's
    /// VERSION, or VERSION:mubot [default: default]
    #[arg(long, value_name = "NAME", requires = "asks")]
    model: Option<ModelName>,
    /// A model file to use instead of the built-in model
    #[arg(long, value_name = "FILE", requires = "asks")]
    bundle: Option<PathBuf>,
}

impl ForecastArgs {
    /// The screen is taken as a session's first, since a dump has no history.
    pub fn ask(
        &self,
        screen: &Screen<'_>,
        abstraction: &Abstraction,
    ) -> Result<Option<Forecast>, Failure> {
        if !self.predict && self.draw.is_none() {
            return Ok(None);
        }
        let model = self.model.clone().unwrap_or_default();
        let mut models = Models::load(self.bundle.as_slice(), RtenRuntime::start).or_bad_input()?;
        let predictor = models.select(model.version()).or_bad_input()?;

        let targets = scored_targets(View { screen, abstraction, graph: &Graph::default() });
        let bounds: Vec<_> = targets.iter().map(|target| target.bounds).collect();
        let layout = Layout::of(screen);
        let scored = if model.is_paper_only() { &[][..] } else { &bounds };
        let answers = predictor.predict(&[&History::default().request(&layout, scored)]);
        let prediction = answers
            .or_trouble()?
            .pop()
            .ok_or_else(|| Failure::trouble("the model gave no answer"))?;

        Ok(Some(Forecast::new(model, layout, targets, &prediction)))
    }
}
