"""Text to claims, with spaCy's tags and our own word lists."""

from auditor.claims.parser import Parser

__all__ = ["Parser"]
