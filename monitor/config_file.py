"""Reads monitor.toml, and turns what is wrong with it into one message."""

import os
import tomllib
from pathlib import Path

from pydantic import ValidationError

from monitor.config import Settings
from monitor.corpus.encoding import read_text
from monitor.errors import SettingsError

DEFAULT_PATH = "monitor.toml"
Config = Settings | str | os.PathLike[str]

_REQUIRED = {
    "sources": '[[sources]] with path = "texts.csv"',
    "period": 'period = "year" above the first [section]',
    "track": '[track] with a list such as jobs = ["nurse", "engineer"]',
}


def load_settings(config: Config = DEFAULT_PATH, *, complete: bool = True) -> Settings:
    """Read and check a settings file. With `complete=False`, sources, period and track may be absent."""
    if isinstance(config, Settings):
        return config
    path = Path(config)
    if not path.is_file():
        raise SettingsError(f"There is no settings file at {path}. Run `monitor init FILE`, or pass --config.")
    try:
        given = tomllib.loads(read_text(path))
        settings = Settings.model_validate(given, context={"folder": path.resolve().parent})
    except tomllib.TOMLDecodeError as error:
        raise SettingsError(f"{path} is not valid TOML: {error}.") from None
    except ValidationError as error:
        raise SettingsError(f"{path}: {first_problem(error)}") from None
    for key, example in _REQUIRED.items():
        if complete and not given.get(key):
            raise SettingsError(f"{path}: `{key}` is required. Add {example}.")
    return settings


def first_problem(error: ValidationError) -> str:
    problem = error.errors()[0]
    place = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in problem["loc"])
    message = problem["msg"].removeprefix("Value error, ").replace(" after validation", "")
    if place == ".sources" and problem["type"] == "list_type":
        message = "write [[sources]] with double brackets"
    message = message if message.endswith((".", "?")) else f"{message}."
    return f"{place[1:]}: {message}" if place else message
