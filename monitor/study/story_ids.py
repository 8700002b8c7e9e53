"""Gives each story the id that it had before, also when late documents have moved it."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from monitor.results.records import KnownStory


def recognise(stories: Sequence[KnownStory], known: Sequence[KnownStory]) -> list[KnownStory]:
    """A story is a known one if it has its id or, failing that, has its subject and direction and touches its time."""
    unclaimed = {each.story_id: each for each in known}
    strangers = [story for story in stories if unclaimed.pop(story.story_id, None) is None]
    pairs = [(story, old) for story in strangers for old in unclaimed.values() if _may_be(story, old)]
    ids: dict[str, str] = {}
    for story, old in sorted(pairs, key=lambda pair: _days_apart(*pair)):
        if story.story_id not in ids and old.story_id in unclaimed:
            ids[story.story_id] = unclaimed.pop(old.story_id).story_id
    return [replace(story, story_id=ids.get(story.story_id, story.story_id)) for story in stories]


def _may_be(story: KnownStory, old: KnownStory) -> bool:
    return story.about == old.about and story.first_day <= old.end_day and old.first_day <= story.end_day


def _days_apart(story: KnownStory, old: KnownStory) -> int:
    return abs((date.fromisoformat(story.first_day) - date.fromisoformat(old.first_day)).days)
