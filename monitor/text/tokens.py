"""The one tokeniser, for text and for word lists.

Text is cut at white space into chunks, and each chunk is tokenised by itself. A corpus has few
distinct chunks, so callers that cache them tokenise at the speed of `str.split`.
"""

import re
import unicodedata
from functools import lru_cache

import regex

BREAK = ""  # stands between sentences
PARAGRAPH = "\u00b6"
HYPHEN = "[-\u2010\u2011\u00ad\u00ac\u2e17]"  # a pattern of all that count as one

_BLANK_LINE = re.compile(r"\n[ \t\r]*\n")
# A soft hyphen or a scan's "¬" always breaks a word, so it joins over a space too. Other hyphens may be dashes there.
_WRAPPED_HYPHEN = re.compile(r"[-\u2010\u00ad\u00ac\u2e17](?<=\w.)(?:[ \t]*\r?\n|(?<=[\u00ad\u00ac])[ \t])[ \t]*(?=\w)")
_WEB_ADDRESS = re.compile(r"(?:https?://|\bwww\.)\S*[\w/]", re.IGNORECASE)
_INVISIBLE = regex.compile(r"\p{Cf}")
_LOOKALIKES = str.maketrans(
    {"\u2019": "'", "\u2018": "'", "\u02bc": "'", "\u00b4": "'", "\u200b": " "}
    | dict.fromkeys("\u2010\u2011\u00ac\u2e17", "-")
    | dict.fromkeys("\u2122\u00b9\u00b2\u00b3", " ")  # NFKC would glue these marks to the word before
)
_LETTERS = r"[\p{L}\p{N}][\p{L}\p{M}\p{N}]*"
_PIECE = regex.compile(
    rf"(?P<word>\p{{L}}(?:\.\p{{L}})+(?![\p{{L}}\p{{M}}\p{{N}}])\.?|{_LETTERS}(?:['-]{_LETTERS})*)"
    r"|[.!?]+(?![\p{L}\p{N},;])|[\u00b6\u3002\u0964\u061f]"
)
_CLITIC = re.compile(r"(.+?)('(?:s|d|m|ll|re|ve))")
_ELISION = re.compile(r"((?:[cdjlmnst]|qu|un|[dn]ell|d?all)')([aeiouhyàâéèêëîïôöùû].+)")
_ABBREVIATIONS = frozenset(
    {"mr", "mrs", "ms", "messrs", "dr", "prof", "st", "jr", "sr", "rev", "gen", "col", "capt", "lt", "sgt"}
    | {"sen", "rep", "gov", "hon", "vs", "mme", "mlle", "hr", "fr", "nr"}
)
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]+")
_LONGEST_WORD = 100
_PLAIN_WORD = re.compile(r"[\"'(_\u2018\u201c]*(?!(?i:www))([A-Za-z]{1,40})(?:([.!?])|[,;:]?)[\"')_\u2019\u201d]*")


def chunks(text: str) -> list[str]:
    """Cut at white space. A blank line ends a sentence; a single line end does not."""
    return unwrapped(text).split()


def unwrapped(text: str) -> str:
    """With words joined that a line end cut in two, and a mark for each blank line."""
    return _BLANK_LINE.sub(f" {PARAGRAPH} ", _WRAPPED_HYPHEN.sub("-", text))


def spelled_tokens(chunk: str) -> list[str]:
    """A chunk's lower-case words, hyphens kept, with BREAK where a sentence ends. A web address has none."""
    if plain := _PLAIN_WORD.fullmatch(chunk):  # most are, and the general way takes five times as long
        word = plain[1].lower()
        ends_sentence = plain[2] and not (plain[2] == "." and _is_abbreviation(word))
        return [word, BREAK] if ends_sentence else [word]
    return _pieces(chunk)


def _pieces(chunk: str) -> list[str]:
    if not chunk.isascii():
        chunk = unicodedata.normalize("NFKC", _INVISIBLE.sub("", chunk.translate(_LOOKALIKES)))
    found: list[str] = []
    for piece in _PIECE.finditer(unicodedata.normalize("NFC", _WEB_ADDRESS.sub(" ", chunk).lower())):
        if word := piece["word"]:
            found += _split_apostrophes(word.rstrip(".")[:_LONGEST_WORD])
        elif not (piece[0] == "." and found and _is_abbreviation(found[-1])):
            found.append(BREAK)
    return found


def blanked(chunk: str) -> str:
    """Of the same length, without the letters and digits that belong to no token."""
    return _WEB_ADDRESS.sub(lambda address: " " * len(address[0]), chunk.translate(_LOOKALIKES))


def identity(spelled: str) -> str:
    """Hyphens make no difference: co-operation, cooperation and co-/operation over a line end are one."""
    return spelled.replace("-", "")


def words(text: str) -> list[str]:
    return [identity(word) for chunk in chunks(text) for word in chunk_tokens(chunk) if word != BREAK]


@lru_cache(maxsize=200_000)
def chunk_tokens(chunk: str) -> tuple[str, ...]:
    return tuple(spelled_tokens(chunk))


def lacks_spaces(text: str) -> bool:
    """Whether text is mostly in a script written without spaces, and has not been cut into words."""
    sample = text[:2000]
    if len(sample.encode(errors="replace")) <= 2 * len(sample):  # such letters take three bytes
        return False
    runs = _UNSPACED.findall(sample)
    letters = sum(map(len, runs))
    return letters > max(20, len(sample) / 2) and letters / len(sample.split()) > 12


def _split_apostrophes(word: str) -> list[str]:
    if "'" not in word:
        return [word]
    if clitic := _CLITIC.fullmatch(word):
        return [*_split_apostrophes(clitic[1]), clitic[2]]
    if elision := _ELISION.fullmatch(word):
        return [elision[1], elision[2]]
    return [word]


def _is_abbreviation(word: str) -> bool:
    is_initial = len(word) == 1 and word.isascii() and word.isalpha() and word != "i"
    return is_initial or word in _ABBREVIATIONS
