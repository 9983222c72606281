"""Finds the words of an image caption that the image does not support."""
