mod bundle;
mod features;
mod mixture;
mod predictor;
