"""Keeps each model from a hub at the commit that the stored results were made with."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from monitor.embedding import neural
from monitor.embedding.neural.models import Model
from monitor.results.database import Database
from monitor.results.model_records import PretrainedModel
from monitor.settings.schema import Settings

_PLACES = {  # the section and key that name the model for each use
    "contextual": ("contextual", "model"),
    "bi_encoder": ("search", "bi_encoder"),
    "cross_encoder": ("search", "cross_encoder"),
}


def pin_models(
    database: Database, settings: Settings, note: Callable[[str], None]
) -> tuple[Settings, list[PretrainedModel]]:
    """Settings whose hub models are `name@commit`, for which `Model.at` needs no network; and the records to publish.

    Freshness is judged by the settings as they were written, so `results_key` must not be given these.
    """
    with database.reading() as session:
        stored = session.read(PretrainedModel)
    records = []
    for used_for, (section_name, key) in _PLACES.items():
        section = getattr(settings, section_name)
        written = getattr(section, key, None)
        if not written or (settings.folder / written).is_dir():
            continue
        neural.require(f"{section_name}.{key}")
        records.append(record := _resolved(used_for, written, settings, stored))
        before = next((each.exact_name for each in stored if each.used_for == used_for), None)
        if before is None:
            note(f"{section_name}.{key} is {record.exact_name}. Later runs keep this revision.")
        elif before != record.exact_name:
            note(f"{section_name}.{key} is now {record.exact_name}, not {before}. Its values may change.")
        settings = settings.model_copy(update={section_name: section.model_copy(update={key: record.exact_name})})
    return settings, records


def models_named(dumped: Mapping[str, Any]) -> dict[str, str]:
    """Each model's name or folder, without its revision, by its place in these settings."""
    written = {f"{section}.{key}": (dumped.get(section) or {}).get(key) for section, key in _PLACES.values()}
    return {place: name.partition("@")[0] for place, name in written.items() if name}


def folder_stamps(settings: Settings) -> dict[str, str]:
    """For each model that is a folder, what changes when its files do."""
    named = models_named(settings.model_dump(include={section for section, _ in _PLACES.values()}))
    folders = {place: name for place, name in named.items() if (settings.folder / name).is_dir()}
    return {place: Model.at(name, settings.folder).stamp for place, name in folders.items()}


def _resolved(used_for: str, written: str, settings: Settings, stored: Sequence[PretrainedModel]) -> PretrainedModel:
    """A branch or a tag is looked up once, when it enters the settings. Taking a pin away changes nothing."""
    name, _, pinned = written.partition("@")
    kept = (
        each.revision
        for each in stored
        if (each.used_for, each.model) == (used_for, name) and pinned in ("", each.pinned)
    )
    revision = next(kept, None) or Model.at(written, settings.folder, used_for == "cross_encoder").revision
    return PretrainedModel(used_for=used_for, model=name, revision=revision, pinned=pinned or None)
