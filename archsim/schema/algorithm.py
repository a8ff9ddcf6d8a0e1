"""The `algorithm` keys: everything that changes a computed value."""

from pydantic import Field

from archsim.schema.base import Settings


class AlgorithmKeys(Settings):
    """The keys that every algorithm has."""

    name: str
    family: str
    description: str = ""
    seed: int = Field(0, ge=0, lt=2**32)

    def idle_keys(self) -> dict[str, str]:
        """Keys that the other keys have left without effect, each with the reason."""
        return {}
