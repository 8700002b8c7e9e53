"""Reads monitor.toml, and turns what is wrong with it into one message."""

import os
import tomllib
from pathlib import Path

from pydantic import ValidationError

from monitor.encoding import read_text
from monitor.errors import InputError, SettingsError
from monitor.settings.schema import Changes, Settings, Training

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
        place = {"folder": path.resolve().parent, "file_name": path.resolve().name}
        settings = Settings.model_validate(given, context=place)
    except tomllib.TOMLDecodeError as error:
        fix = 'Put straight quotes (") around words and around keys with accents, and write paths with /.'
        raise SettingsError(f"{path} is not valid TOML: {error}. {fix}") from None
    except ValidationError as error:
        raise SettingsError(f"{path}: {first_problem(error)}") from None
    for key, example in _REQUIRED.items():
        if complete and not given.get(key) and not (key == "sources" and settings.vectors):
            raise SettingsError(f"{path}: `{key}` is required. Add {example}.")
    return settings


def alert_settings(config: Config) -> Settings | None:
    """Just what an alert needs, if that much of a faulty file is sound."""
    if isinstance(config, Settings):
        return config
    try:
        given = tomllib.loads(read_text(path := Path(config)))
        needed = {key: given[key] for key in ("name", "workspace", "alerts") if key in given}
        return Settings.model_validate(needed, context={"folder": path.resolve().parent})
    except (OSError, InputError, tomllib.TOMLDecodeError, ValidationError):
        return None


def optional_settings(config: Config | None) -> Settings:
    """For commands that need no project: the file named, else ./monitor.toml, else the defaults."""
    if config is None and not Path(DEFAULT_PATH).is_file():
        return Settings.model_validate({})
    return load_settings(config or DEFAULT_PATH, complete=False)


def first_problem(error: ValidationError) -> str:
    problem = error.errors()[0]
    place = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in problem["loc"])
    message = problem["msg"].removeprefix("Value error, ").replace(" after validation", "")
    if place == ".sources" and problem["type"] == "list_type":
        message = "write [[sources]] with double brackets"
    if problem["loc"][:2] == ("analogies", "questions"):
        place = ".analogies.questions"
        message = 'give each question as three words, such as [["he", "doctor", "she"]]'
    if len(problem["loc"]) == 2 and problem["loc"][0] in ("track", "concepts", "biases"):
        homes = {"under [training]": Training.model_fields, "under [changes]": Changes.model_fields}
        homes["above the first [section]"] = Settings.model_fields
        if home := next((name for name, keys in homes.items() if problem["loc"][1] in keys), None):
            message = f"if this is the setting of that name, move it {home}. Otherwise: {message}"
    message = message if message.endswith((".", "?")) else f"{message}."
    return f"{place[1:]}: {message}" if place else message
