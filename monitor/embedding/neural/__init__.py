"""Pretrained transformer models. Nothing else in the package imports their libraries until it must."""

from importlib.util import find_spec

from monitor.errors import SettingsError


def require(purpose: str) -> None:
    if not all(map(find_spec, ("torch", "sentence_transformers"))):
        raise SettingsError(f"{purpose} needs the `neural` extra. Install corpus-monitor with [neural].")
