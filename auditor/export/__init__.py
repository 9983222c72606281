"""Writes a run's captions out again: filtered, the best of each image, or repaired. docs/export.md describes it."""
