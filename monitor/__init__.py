"""Watch how a body of dated text talks about people and ideas.

The names in `__all__` are the public interface. Each is imported when first used, so that the
command line starts quickly.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "audit.model": "audit_model",
    "audit.predictions": "audit_predictions",
    "audit.ranking": "audit_ranking audit_rankers",
    "audit.vectors": "audit_vectors audit_analogies",
    "settings.schema": "Settings",
    "settings.loading": "load_settings",
    "errors": "MonitorError InputError SettingsError DatabaseError AlreadyRunning",
    "commands.check": "check",
    "commands.export": "export",
    "sources.ingest": "ingest",
    "commands.init": "init",
    "commands.inquiry": "compare explain Explanation",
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
__all__ = sorted(_HOME_OF)


def __getattr__(name: str) -> Any:
    if name not in _HOME_OF:
        raise AttributeError(f"module 'monitor' has no attribute '{name}'")
    return getattr(import_module(f"monitor.{_HOME_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
