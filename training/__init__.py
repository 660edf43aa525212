"""Trains tapswarm's model: from traces to a bundle."""

from .bundle import load_network, load_scorer

__all__ = ["load_network", "load_scorer"]
