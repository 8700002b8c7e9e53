"""Vectors made elsewhere: word2vec files, text or binary, and GloVe files."""

import logging
import re
import shutil
import tempfile
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from itertools import islice

import numpy as np

from monitor.errors import InputError
from monitor.measures.space import COMMON_WORDS, Space
from monitor.sources.delimited import bounded_lines
from monitor.sources.documents import read_errors
from monitor.sources.files import File
from monitor.sources.tables import FilePath, files_at
from monitor.text.lexicon import Rules

log = logging.getLogger(__name__)

MOST_NUMBERS = 2_000_000_000
_MOST_WORDS, _HARDLY_ANY_WORDS = 0.5, 0.05  # of the running text
_FEWEST_NUMBERED = 10  # fewer could be a small vector
_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?\s*(\d+)[ \t]+(\d+)[ \t]*\r?\n")
_CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_FORMATS = (
    "Give word2vec (text or binary) or GloVe format. gensim's own files are pickles, and are not opened, and a .npy "
    "has no words. If you trust the file, convert it: KeyedVectors.load(FILE).save_word2vec_format('vectors.txt')."
)


def read_vectors(source: FilePath | File, limit: int | None = None) -> Space:
    """The first `limit` words. A zero vector, as some files give to unseen words, counts as absent."""
    file, *others = [source] if isinstance(source, File) else files_at(source)
    if others:
        raise InputError(f"{source} is several files. Name one.")
    with read_errors(file.name):
        with file.binary() as stream:
            start = stream.read(4096)
        header = _HEADER.match(start)
        size = (min(int(header[1]), limit or MOST_NUMBERS), int(header[2])) if header else None
        if size and size[0] * size[1] > MOST_NUMBERS:
            raise InputError(f"{file.name} is over the limit of {MOST_NUMBERS:,} numbers. Keep its commonest words.")
        if size and _CONTROL_BYTE.search(start):
            words, vectors = _binary(file, limit)
        elif file.suffix == ".zip":
            raise InputError(f"{file.name} is a zip. Unpack it, and name the file of vectors.")
        elif start.startswith((b"\x80", b"PK\x03", b"\x93NUMPY")):
            raise InputError(f"{file.name} is not a file of vectors. {_FORMATS}")
        else:
            words, vectors = _text(file, limit)
    if size and len(words) < size[0]:
        raise InputError(f"{file.name} has {len(words):,} of the {size[0]:,} words it announces. Copy it again.")
    if not (finite := np.isfinite(vectors).all(axis=1)).all():
        raise InputError(f"{file.name}: the vector of '{words[finite.argmin()]}' is not all numbers. Remove it.")
    first: dict[str, int] = {}
    for row in np.flatnonzero(vectors.any(axis=1)).tolist():
        first.setdefault(words[row], row)
    if not first:
        raise InputError(f"{file.name} holds no vectors. {_FORMATS}")
    if len(words) > COMMON_WORDS and words[:100] in (sorted(words[:100]), sorted(words[:100], key=str.lower)):
        log.warning(
            "%s is in alphabetical order, but centred_cosine takes the first %s words for the commonest. "
            "Put the commonest first, or go by cosine.",
            *(file.name, f"{COMMON_WORDS:,}"),
        )
    return Space(list(first), vectors if len(first) == len(words) else vectors[list(first.values())])


def vectors_for(path: FilePath, counts: Mapping[str, int]) -> Space:
    """For texts with these tokens. Vectors that know none of them would show no bias, and no use either."""
    space = folded(read_vectors(path))
    unknown = Counter({token: count for token, count in counts.items() if token not in space.index})
    known = 1 - unknown.total() / max(sum(counts.values()), 1)
    if known < _MOST_WORDS:
        lacking = ", ".join(token for token, _ in unknown.most_common(3))
        found = f"The vectors know {known:.0%} of the texts' words. They have '{space.words[0]}', and lack {lacking}."
        if known < _HARDLY_ANY_WORDS:
            raise InputError(f"{found} Give vectors of plain words in the texts' language.")
        log.warning("%s", found)
    return space


class Forms:
    """Finds a word in a file's vocabulary: as written, else in lower case, else in its commonest form."""

    def __init__(self, space: Space, rules: Rules | None = None) -> None:
        self._space, self._rules = space, rules

    def of(self, term: str) -> str:
        """A word that the file lacks comes back as it is."""
        if self._rules:  # the vectors were trained here, so their words are tokens
            return self._rules.token(term)
        joined = term.replace(" ", "_")
        forms = (term, joined, joined.lower(), joined.replace("-", "_"))
        exact = next((form for form in forms if form in self._space.index), None)
        return exact or self._commonest.get(fold(term), term)

    def all(self, terms: Iterable[str]) -> list[str]:
        return list(dict.fromkeys(map(self.of, terms)))

    @cached_property
    def _commonest(self) -> dict[str, str]:
        return {fold(word): word for word in reversed(self._space.words)}


def folded(space: Space, preferred: Collection[str] = ()) -> Space:
    """The vocabulary spelled as tokens are."""
    rows = rows_of_tokens(space, preferred)
    return Space(list(rows), space.vectors[list(rows.values())])


def rows_of_tokens(space: Space, preferred: Collection[str]) -> dict[str, int]:
    """Of several forms, a `preferred` one wins, then lower case."""
    rows: dict[str, int] = {}
    for row, word in enumerate(space.words):
        held = space.words[rows.setdefault(token := fold(word), row)]
        if (word in preferred, word == token) > (held in preferred, held == token):
            rows[token] = row
    return rows


def fold(word: str) -> str:
    return unicodedata.normalize("NFKC", word).lower().replace("-", "").replace(" ", "_").replace("\u2019", "'")


def _binary(file: File, limit: int | None) -> tuple[list[str], np.ndarray]:
    from gensim.models import KeyedVectors

    with tempfile.TemporaryDirectory(prefix="monitor-") as folder:
        with file.binary() as stream, open(plain := f"{folder}/vectors", "wb") as copy:  # gensim takes only a path
            shutil.copyfileobj(stream, copy)
        keyed = KeyedVectors.load_word2vec_format(plain, binary=True, limit=limit, unicode_errors="replace")
    return [word or "" for word in keyed.index_to_key], keyed.vectors


def _text(file: File, limit: int | None) -> tuple[list[str], np.ndarray]:
    """gensim's reader stops at the words with spaces in GloVe's files, and names no line."""
    words, vectors, width = [], [], 0
    with file.text(None) as stream:
        lines = ((number, line.strip(" \t\n")) for number, line in enumerate(bounded_lines(stream, file.name), 1))
        for number, line in islice((each for each in lines if each[1]), limit and limit + 1):
            cells = re.split(r"[ \t]+", line) if "\t" in line or "  " in line else line.split(" ")
            if not width and len(cells) == 2 and all(map(str.isdecimal, cells)):
                width = int(cells[1])
                continue
            if not width and _numbers_the_columns(cells[1:]):
                continue
            width = width or len(cells) - 1
            try:
                if width < 2 or len(cells) <= width or any(map(_is_decimal, cells[1:-width])):
                    raise ValueError
                vectors.append(np.array(cells[-width:], np.float32))
            except ValueError:
                wanted = f"a word and {width if vectors else 'its'} numbers"
                raise InputError(f"{file.name}, line {number}: expected {wanted}. {_FORMATS}") from None
            words.append(" ".join(cells[:-width]))
    return words[:limit], np.array(vectors[:limit], np.float32).reshape(-1, width or 1)


def _numbers_the_columns(cells: list[str]) -> bool:
    """As the header does that pandas writes."""
    headers = ([str(start + at) for at in range(len(cells))] for start in (0, 1))
    return len(cells) >= _FEWEST_NUMBERED and cells in headers


def _is_decimal(cell: str) -> bool:
    return bool(re.fullmatch(r"-?\d+(\.\d+)?(e-?\d+)?", cell))
