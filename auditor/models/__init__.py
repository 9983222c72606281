"""One thin class per model, the choice of device, and the evidence cache."""
