"""Keeps the input links fair when platforms are set side by side and the user has not chosen a link."""

from collections.abc import Iterable, Iterator, Sequence

from archsim.run.config import override
from archsim.run.settings import Config
from archsim.schema.device import NO_INPUT
from archsim.targets.search.use import NO_LINK

KEY = "usage.input"
_DROPPED = "no input link is counted, because there is no default link on"


def equalized(configs: Sequence[Config]) -> list[Config]:
    """Drop every input link if any platform has none, so that it is not the only one to get its queries for free."""
    if all(config.link for config in configs):
        return list(configs)
    return [override(config, {KEY: NO_INPUT}) if config.link else config for config in configs]


def dropped(configs: Sequence[Config]) -> Iterator[str]:
    """Yield a note if `equalized` has dropped links from these configs."""
    linkless = dict.fromkeys(config.platform.name for config in configs if config.usage.input is None)
    if linkless and any(config.usage.input for config in configs):
        yield f"{_DROPPED} {', '.join(linkless)}; to count one, set {KEY} to a link that all the platforms have"


def said_once(notes: Iterable[str]) -> list[str]:
    """Leave out the runs' own notes on a missing link, if `dropped` has said it for all of them."""
    listed = list(notes)
    if any(note.startswith(_DROPPED) for note in listed):
        return [note for note in listed if NO_LINK not in note]
    return listed


def differing(configs: Sequence[Config]) -> Iterator[str]:
    """Yield a note if the platforms use different links."""
    links = {config.platform.name: config.input for config in configs}
    if len(set(links.values())) > 1:
        named = ", ".join(f"{link} on {platform}" for platform, link in links.items())
        yield (
            f"the input links differ ({named}), and a link takes energy and may limit the speed; "
            f"to compare the chips alone, set {KEY}={NO_INPUT}"
        )
