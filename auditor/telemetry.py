"""Turns off the usage reports of the libraries that we load: people audit models that are not yet public."""

import os

_OFF = {
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "ORT_DISABLE_TELEMETRY": "1",
    "RAY_USAGE_STATS_ENABLED": "0",
    "STREAMLIT_BROWSER_GATHER_USAGE_STATS": "false",
}


def turn_off() -> None:
    """Call before any of those libraries is imported. Worker processes inherit it."""
    for name, value in _OFF.items():
        os.environ.setdefault(name, value)
