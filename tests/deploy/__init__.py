"""Tests of the Helm chart, the images and the Compose file, on real servers."""
