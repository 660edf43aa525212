//! Exploration strategies.
