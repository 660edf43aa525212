"""Tests of the translator: programs go from classes to dex and back, and must behave the same."""
