//! Turns a campaign's traces into its results.
