"""Refuses a model that loads only because the library makes up what its files lack."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch

from monitor.errors import SettingsError


@contextmanager
def noting_random_weights() -> Iterator[list[str]]:
    """The names of weights that models loaded inside did not find. sentence-transformers does not pass that on."""
    from transformers import PreTrainedModel

    load, missing = vars(PreTrainedModel)["from_pretrained"].__func__, list[str]()

    def load_and_note(kind: type, *arguments: Any, output_loading_info: bool = False, **options: Any) -> Any:
        model, report = load(kind, *arguments, output_loading_info=True, **options)
        missing.extend(name for name, _ in model.named_parameters() if name in report["missing_keys"])
        return (model, report) if output_loading_info else model

    with patch.object(PreTrainedModel, "from_pretrained", classmethod(load_and_note)):
        yield missing


def require_weights(name: str, missing: list[str]) -> None:
    if missing:
        raise SettingsError(
            f"'{name}' lacks {len(missing)} of its weights, such as {missing[0]}, so its values would be random. "
            "Save it with `model.save_pretrained(folder)`, outside any wrapper such as DataParallel or torch.compile."
        )


def require_words(name: str, tokenizer: Any) -> None:
    """Without a tokenizer's files, the library makes one that knows only its own marks."""
    marks = getattr(tokenizer, "all_special_tokens", [])
    if marks and len(tokenizer) <= len(marks) + 1:
        raise SettingsError(
            f"'{name}' has no tokenizer, so it would read every word as unknown. "
            "Save that beside the model, with `tokenizer.save_pretrained(folder)`."
        )
