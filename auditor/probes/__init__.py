"""Counterfactual edits of claims and captions, as text. docs/probes.md describes them."""

from auditor.probes.foils import PlacedFoil
from auditor.probes.ranking import find_foiled, rivals

__all__ = ["PlacedFoil", "find_foiled", "rivals"]
