"""Loads Hugging Face models, by name or folder, and runs them on text."""

import json
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from monitor.embedding.neural import hub
from monitor.embedding.neural.sense_map import map_for
from monitor.embedding.neural.soundness import noting_random_weights, require_weights, require_words
from monitor.errors import SettingsError
from monitor.settings.schema import Settings
from monitor.sources.files import locate
from monitor.tasks.hashing import digest

_NAMES_OF_DEPTH = ("num_hidden_layers", "n_layers", "n_layer", "num_layers")
_BATCH = 32
_MOST_PIECES = 256
_BI_ENCODERS, _CROSS_ENCODERS = "sentence-transformers", "cross-encoder"  # who owns a name that names no owner


@dataclass(frozen=True)
class Model:
    name: str
    stamp: str = ""  # changes when a folder's files do
    revision: str = ""  # the commit of a model from the hub

    @classmethod
    def at(cls, name: str, folder: Path = Path(), cross_encoder: bool = False) -> "Model":
        """A folder, or the hub's `name` or `name@revision`. Only a folder or a whole commit needs no look-up."""
        if not (path := (folder / name).resolve()).is_dir():
            name, _, revision = name.partition("@")
            owner = _CROSS_ENCODERS if cross_encoder else _BI_ENCODERS
            return cls(name, revision=hub.commit_of(name, revision, owner))
        files = [(file.name, file.stamp) for file in locate(str(path), folder, "Name a model's folder")]
        return cls(str(path), digest(files))


@dataclass(frozen=True)
class LowerLayers(Model):
    """A model without its top layers, which serve what it was trained for more than a word's meaning."""

    layers: int = 1


def encoder_of(settings: Settings) -> Model:
    """That of [contextual]."""
    assert settings.contextual
    model, layers = Model.at(settings.contextual.model, settings.folder), settings.contextual.layers
    return LowerLayers(model.name, model.stamp, model.revision, layers) if layers else model


def sentence_vectors(model: Model, texts: Sequence[str]) -> np.ndarray:
    """Unit vectors, pooled as the model says or, if it does not, by the mean."""
    encoder = _load(model, "SentenceTransformer")
    return encoder.encode(list(texts), batch_size=_BATCH, normalize_embeddings=True, show_progress_bar=False)


def search_vectors(model: Model, queries: Sequence[str], documents: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Unit vectors of both, each after the prompt that the model declares for its side."""
    encoder = _load(model, "SentenceTransformer")

    def encoded(encode: Callable[..., np.ndarray], texts: Sequence[str], *names: str) -> np.ndarray:
        # The library fills in an empty "document" prompt, which would hide one that is named "passage".
        prompt = next(filter(None, map(encoder.prompts.get, (*names, encoder.default_prompt_name))), None)
        return encode(list(texts), prompt=prompt, batch_size=_BATCH, normalize_embeddings=True, show_progress_bar=False)

    return (
        encoded(encoder.encode_query, queries, "query"),
        encoded(encoder.encode_document, documents, "document", "passage", "corpus"),
    )


def require_ranking_head(model: Model) -> None:
    """The library would give any other model a head of random numbers. A config that cannot be read is left to it."""
    if not (config := _config(model, "config.json")):
        return
    architectures = config.get("architectures") or []
    if any(name.endswith("ForSequenceClassification") for name in architectures):
        return
    if _config(model, "config_sentence_transformers.json").get("model_type") != "CrossEncoder":  # a head of modules
        raise SettingsError(
            f"'{model.name}' has no trained head for ranking, so its scores would be random. Name it as the "
            "bi-encoder, or name a cross-encoder such as cross-encoder/ms-marco-MiniLM-L6-v2."
        )


def pair_scores(model: Model, pairs: Sequence[tuple[str, str]]) -> np.ndarray:
    import torch

    scores = _load(model, "CrossEncoder").predict(
        list(pairs), batch_size=_BATCH, activation_fn=torch.nn.Identity(), show_progress_bar=False
    )
    if scores.ndim > 1:
        raise SettingsError(f"'{model.name}' gives several scores for a pair. Name a cross-encoder for ranking.")
    return scores


def use_vectors(model: Model, uses: Sequence[tuple[str, int, int]]) -> np.ndarray:
    """For telling senses apart. A word-in-context model, such as XL-LEXEME, is shown the word between its marks."""
    encoder = _load(model, "SentenceTransformer")
    uses = [_in_small_letters(*use) for use in uses]
    if _has_marks(encoder):
        marked = [f"{text[:start]}<t> {text[start:end]} </t>{text[end:]}" for text, start, end in uses]
        return sentence_vectors(model, marked)
    vectors, sense_map = word_vectors(model, uses), map_for(encoder[0].auto_model)
    return sense_map(vectors) if sense_map else vectors


def is_taught_senses(model: Model) -> bool:
    """Such a model has learnt that "donkey" and "donkeys" can mean the same. Any other makes senses of them."""
    return _has_marks(_load(model, "SentenceTransformer")) or has_sense_map(model)


def has_sense_map(model: Model) -> bool:
    return map_for(_load(model, "SentenceTransformer")[0].auto_model) is not None


def word_vectors(model: Model, uses: Sequence[tuple[str, int, int]]) -> np.ndarray:
    """For each text with a span of characters, the top layer's mean over the span's pieces. NaN if it is cut off."""
    import torch

    encoder = _load(model, "SentenceTransformer")
    order, vectors = np.argsort([len(text) for text, _, _ in uses], kind="stable"), []
    for batch in np.array_split(order, -(-len(order) // _BATCH)):
        texts, starts, ends = zip(*(uses[at] for at in batch), strict=True)
        pieces = encoder.tokenizer(
            list(texts),
            padding=True,
            truncation=True,
            max_length=min(_MOST_PIECES, encoder.max_seq_length),
            return_offsets_mapping=True,
            return_tensors="pt",
        )
        first, last = pieces.pop("offset_mapping").unbind(-1)
        inside = ((first < torch.tensor(ends)[:, None]) & (last > torch.tensor(starts)[:, None])).float()
        with torch.inference_mode():
            states = encoder[0].auto_model(**pieces.to(encoder.device)).last_hidden_state.float().cpu()
        vectors.append(((states * inside[..., None]).sum(1) / inside.sum(1, keepdim=True)).numpy())
    return np.concatenate(vectors)[np.argsort(order)]


def unreadable(model: Model, words: Sequence[str]) -> list[str]:
    """Those with a piece that the tokenizer lacks. All such pieces look alike to the model."""
    tokenizer = _load(model, "SentenceTransformer").tokenizer
    if (unknown := getattr(tokenizer, "unk_token_id", None)) is None:
        return []
    return [word for word in words if unknown in tokenizer.encode(word, add_special_tokens=False)]


def _in_small_letters(text: str, start: int, end: int) -> tuple[str, int, int]:
    """Or a house style's "Parliament" would be another sense than "parliament". A letter's length can change."""
    return text.lower(), len(text[:start].lower()), len(text[:end].lower())


def _has_marks(encoder: Any) -> bool:
    return {"<t>", "</t>"} <= encoder.tokenizer.get_added_vocab().keys()


def _require_layers(model: LowerLayers) -> None:
    config = _config(model, "config.json", _BI_ENCODERS)
    most = next((config[key] for key in _NAMES_OF_DEPTH if key in config), model.layers)
    if model.layers > most:
        raise SettingsError(f"contextual.layers: '{model.name}' has only {most} layers. Lower it, or leave it out.")


def _config(model: Model, file: str, owner: str = _CROSS_ENCODERS) -> dict[str, Any]:
    path = hub.file_of(model.name, model.revision, owner, file) if model.revision else Path(model.name, file)
    try:
        found = json.loads(path.read_bytes()) if path else {}
    except (OSError, ValueError):
        return {}
    return found if isinstance(found, dict) else {}


@lru_cache(maxsize=2)
def _load(model: Model, kind: str) -> Any:
    import sentence_transformers
    import tqdm
    import transformers

    tqdm.tqdm.set_lock(threading.RLock())  # its own is a semaphore, which a stopped worker would leak
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    if kind == "CrossEncoder":
        require_ranking_head(model)
    build: Callable[..., Any] = getattr(sentence_transformers, kind)
    if isinstance(model, LowerLayers):
        _require_layers(model)
        build = partial(build, config_kwargs={"num_hidden_layers": model.layers})
    try:
        with noting_random_weights() as random_weights:
            loaded = build(model.name, revision=model.revision or None).eval()
    except Exception as error:  # the hub, the network and each file format have errors of their own
        raise hub.not_loaded(model.name, model.revision, error) from None
    require_words(model.name, loaded.tokenizer)
    # Only a cross-encoder's head reads the pooler, which many plain encoders are saved without.
    require_weights(model.name, [name for name in random_weights if kind == "CrossEncoder" or "pooler" not in name])
    return loaded
