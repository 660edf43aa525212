//! Simulated phones that run app models.
