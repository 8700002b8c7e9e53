"""Watch how a body of dated text talks about people and ideas.

The names in `__all__` are the public interface. Each is imported when first used, so that the
command line starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from monitor.audit.model import audit_model
    from monitor.audit.predictions import audit_predictions
    from monitor.audit.ranking import audit_rankers, audit_ranking
    from monitor.audit.vectors import audit_analogies, audit_vectors
    from monitor.commands.bundle import bundle
    from monitor.commands.check import check
    from monitor.commands.comparing import compare
    from monitor.commands.concordance import uses
    from monitor.commands.demo import demo
    from monitor.commands.export import export
    from monitor.commands.init import init
    from monitor.commands.inquiry import Explanation, explain
    from monitor.commands.sql import sql
    from monitor.errors import AlreadyRunning, DatabaseError, InputError, MonitorError, SettingsError
    from monitor.remedies.classifier import debias_classifier
    from monitor.remedies.corpus import debias_corpus
    from monitor.remedies.ranking import debias_ranking
    from monitor.remedies.vectors import debias_vectors
    from monitor.report.files import write_report
    from monitor.report.gallery import Gallery, charts
    from monitor.service.job import RunResult, run
    from monitor.service.scheduler import schedule
    from monitor.service.status import status
    from monitor.settings.loading import load_settings
    from monitor.settings.schema import Settings
    from monitor.settings.wordlists import word_lists
    from monitor.sources.ingest import ingest

_HOMES = {
    "audit.model": "audit_model",
    "audit.predictions": "audit_predictions",
    "audit.ranking": "audit_ranking audit_rankers",
    "audit.vectors": "audit_vectors audit_analogies",
    "settings.schema": "Settings",
    "settings.loading": "load_settings",
    "errors": "MonitorError InputError SettingsError DatabaseError AlreadyRunning",
    "commands.bundle": "bundle",
    "commands.check": "check",
    "commands.export": "export",
    "sources.ingest": "ingest",
    "commands.init": "init",
    "commands.comparing": "compare",
    "commands.concordance": "uses",
    "commands.inquiry": "explain Explanation",
    "commands.sql": "sql",
    "remedies.classifier": "debias_classifier",
    "remedies.corpus": "debias_corpus",
    "remedies.ranking": "debias_ranking",
    "remedies.vectors": "debias_vectors",
    "report.files": "write_report",
    "report.gallery": "charts Gallery",
    "commands.demo": "demo",
    "service.job": "run RunResult",
    "service.scheduler": "schedule",
    "service.status": "status",
    "settings.wordlists": "word_lists",
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names.split()}
__all__ = [
    "AlreadyRunning",
    "DatabaseError",
    "Explanation",
    "Gallery",
    "InputError",
    "MonitorError",
    "RunResult",
    "Settings",
    "SettingsError",
    "audit_analogies",
    "audit_model",
    "audit_predictions",
    "audit_rankers",
    "audit_ranking",
    "audit_vectors",
    "bundle",
    "charts",
    "check",
    "compare",
    "debias_classifier",
    "debias_corpus",
    "debias_ranking",
    "debias_vectors",
    "demo",
    "explain",
    "export",
    "ingest",
    "init",
    "load_settings",
    "run",
    "schedule",
    "sql",
    "status",
    "uses",
    "word_lists",
    "write_report",
]


def _load(name: str) -> Any:
    if name not in _HOME_OF:
        raise AttributeError(f"module 'monitor' has no attribute '{name}'")
    return getattr(import_module(f"monitor.{_HOME_OF[name]}"), name)


if not TYPE_CHECKING:  # a type checker that saw this would accept any misspelt name
    __getattr__ = _load


def __dir__() -> list[str]:
    return __all__
