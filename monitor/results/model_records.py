"""The pretrained models behind the results. docs/sql.md says what each column means."""

from dataclasses import dataclass

from monitor.results.records import Result


@dataclass(frozen=True, kw_only=True)
class PretrainedModel(Result):
    table = "pretrained_models"
    used_for: str  # contextual, bi_encoder or cross_encoder
    model: str
    revision: str
    pinned: str | None  # what follows the @ in the settings

    @property
    def exact_name(self) -> str:
        return f"{self.model}@{self.revision}"
