"""Tests of training that need no tapswarm binary; the others are in tests/training.rs."""
