"""A period's distinct texts in the workspace, so that tasks never need the database."""

from collections.abc import Iterable, Iterator

from monitor.tasks.workspace import Members, Workspace

_BLOCK_CHARACTERS = 3_000_000


def pack_texts(texts: Iterable[str]) -> Members:
    sizes: list[int] = []
    for block in in_blocks(texts):
        yield f"block{len(sizes)}", block
        sizes.append(len(block))
    yield "sizes", sizes


def in_blocks(texts: Iterable[str]) -> Iterator[list[str]]:
    block: list[str] = []
    characters = 0
    for text in texts:
        block.append(text)
        characters += len(text)
        if characters >= _BLOCK_CHARACTERS:
            yield block
            block, characters = [], 0
    if block:
        yield block


def text_blocks(workspace: Workspace, name: str) -> Iterator[list[str]]:
    for number in range(len(workspace.read(name, "sizes"))):
        yield workspace.read(name, f"block{number}")


def texts_at(workspace: Workspace, name: str, documents: Iterable[int]) -> Iterator[tuple[int, str]]:
    wanted, first = sorted(set(documents)), 0
    for number, size in enumerate(workspace.read(name, "sizes")):
        if here := [document for document in wanted if first <= document < first + size]:
            block = workspace.read(name, f"block{number}")
            yield from ((document, block[document - first]) for document in here)
        first += size
