"""Runs a fleet under a seeded schedule of faults, and judges what came of it."""
