"""Learns an encoder's sense map: python benchmarks/learn_sense_map.py SEMCOR FILE [TRUTH...] [--model M --layers N]

That takes 7 minutes for the default encoder. The words of each TRUTH, a truth.csv, are left out, so that they can judge
the map. To ship FILE, put it in the package's folder sense_maps. If that model could be used before, raise the
revision of `other_encoders` or, for the default, of `read_uses` and `gauge`: vectors of two maps cannot be compared.
SemCor is read with its capitals, which the product leaves out.
"""

import argparse
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from semcor import tagged_uses
from torch.nn import functional
from transformers import AutoModel, AutoTokenizer, PreTrainedModel

from monitor.embedding.neural.sense_map import fingerprint_of
from monitor.settings.schema import Contextual

_DIMENSIONS = 128
_STEPS, _PAIRS_A_STEP, _DROPOUT = 1000, 512, 0.2
_FEWEST_USES = 4
_SENTENCES_AT_ONCE = 32


@dataclass(frozen=True)
class Pairs:
    """Of uses of one word, in different works."""

    first: np.ndarray
    second: np.ndarray
    is_same: np.ndarray


def encoded(uses: pd.DataFrame, network: PreTrainedModel) -> torch.Tensor:
    """Each sentence is read once for all its words, which is ten times as fast as the product's way."""
    tokenizer, rows_of = AutoTokenizer.from_pretrained(network.name_or_path), uses.groupby("text").indices
    texts = sorted(rows_of, key=lambda text: len(tokenizer.tokenize(text)))
    starts, ends = (torch.tensor(uses[name].to_numpy())[:, None] for name in ("start", "end"))
    vectors = torch.zeros(len(uses), network.config.hidden_size)
    for at in range(0, len(texts), _SENTENCES_AT_ONCE):
        batch = texts[at : at + _SENTENCES_AT_ONCE]
        pieces = tokenizer(batch, padding=True, return_offsets_mapping=True, return_tensors="pt")
        with torch.no_grad():
            states = network(pieces.input_ids, pieces.attention_mask).last_hidden_state
        for text, own, spans in zip(batch, states, pieces.offset_mapping, strict=True):
            rows = rows_of[text]
            inside = (spans[:, 0] < ends[rows]) & (spans[:, 1] > starts[rows])
            vectors[rows] = functional.normalize(inside.float() @ own)
    return vectors


def pairs_of(uses: pd.DataFrame, count: int) -> Pairs:
    """Two senses of one broad class are neither the same nor clearly different, and are left out."""
    random, drawn = np.random.default_rng(0), 2 * count
    rows = [each for each in uses.groupby("word").indices.values() if len(each) >= _FEWEST_USES]
    sizes = np.array(list(map(len, rows)))
    word = random.choice(len(rows), drawn, p=np.sqrt(sizes) / np.sqrt(sizes).sum())  # or "be" would set the map
    begins = (np.cumsum(sizes) - sizes)[word]
    first, second = np.concatenate(rows)[begins + random.integers(sizes[word], size=(2, drawn))]
    broad_class = uses.key.str[:4].str.replace("^5", "3", regex=True)  # both are adjectives
    work, sense, broad = (pd.factorize(column)[0] for column in (uses.work, uses.key, broad_class))
    is_same = sense[first] == sense[second]
    kept = np.flatnonzero((work[first] != work[second]) & (is_same | (broad[first] != broad[second])))[:count]
    return Pairs(first[kept], second[kept], is_same[kept])


def learn(centred: torch.Tensor, pairs: Pairs) -> np.ndarray:
    """From the main axes on, so that a cosine predicts the same sense, with one boundary for all words."""
    torch.manual_seed(0)
    matrix = torch.linalg.eigh(torch.cov(centred.T)).eigenvectors[:, -_DIMENSIONS:].clone().requires_grad_()
    sharpness, boundary = (torch.tensor(start, requires_grad=True) for start in (8.0, 0.6))
    optimiser = torch.optim.Adam([{"params": [matrix], "lr": 0.001}, {"params": [sharpness, boundary], "lr": 0.02}])
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, _STEPS)
    is_same = torch.tensor(pairs.is_same).float()
    balance = (1 - is_same.mean()) / is_same.mean()
    for step in np.array_split(np.arange(len(is_same)), _STEPS):
        sides = (functional.dropout(centred[rows[step]], _DROPOUT) @ matrix for rows in (pairs.first, pairs.second))
        odds = sharpness * (functional.cosine_similarity(*sides) - boundary)
        optimiser.zero_grad()
        functional.binary_cross_entropy_with_logits(odds, is_same[step], pos_weight=balance).backward()
        optimiser.step()
        schedule.step()
    return matrix.detach().numpy()


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("semcor", type=Path)
    parser.add_argument("file")
    parser.add_argument("truths", nargs="*")
    parser.add_argument("--model", default=Contextual().model)
    parser.add_argument("--layers", type=int)
    given = parser.parse_args()
    table = tagged_uses(given.semcor)
    held_out = {word for truth in given.truths for word in pd.read_csv(truth).word}
    table = table[~table.word.isin(held_out)].reset_index(drop=True)
    lower_layers = {"num_hidden_layers": given.layers} if given.layers else {}
    encoder = AutoModel.from_pretrained(given.model, **lower_layers).eval()
    all_vectors = encoded(table, encoder)
    centre = all_vectors.mean(dim=0)
    learnt = learn(all_vectors - centre, pairs_of(table, _STEPS * _PAIRS_A_STEP))
    np.savez(given.file, fingerprint=fingerprint_of(encoder), centre=centre.numpy(), matrix=learnt.astype(np.float16))
    print(f"Learnt from {len(table):,} uses of {table.word.nunique():,} words.")
