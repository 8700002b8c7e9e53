"""Describes the public interface of whichever version of the package is imported."""

import dataclasses
import inspect
import tempfile

import sqlalchemy as sa
import typer.main
from pydantic import BaseModel

import monitor
import monitor.cli


def describe():
    """Each public name with what a caller may rely on. A later version may add entries, and change none."""
    return dict(sorted([*_python(), *_settings(), *_commands(), *_views()]))


def _python():
    for name in monitor.__all__:
        member = getattr(monitor, name)
        if not inspect.isclass(member):
            yield from _function(name, member)
        elif issubclass(member, Exception):
            for base in member.__mro__[1:]:
                yield f"python {name} is a {base.__name__}", True
        elif dataclasses.is_dataclass(member):
            yield from _function(name, member)
        else:
            yield f"python {name}", "class"
            for method, function in vars(member).items():
                if inspect.isfunction(function) and not method.startswith(("_", "model_")):
                    yield from _function(f"{name}.{method}", function)


def _function(name, function):
    parameters = list(inspect.signature(function).parameters.values())
    required = [each.name for each in parameters if each.default is each.empty]
    yield f"python {name} requires", required
    for position, each in enumerate(parameters):
        place = position if each.kind is each.POSITIONAL_OR_KEYWORD else each.kind.name.lower()
        default = None if each.default is each.empty else repr(each.default)
        yield f"python {name}({each.name})", [place, default]


def _settings(section=monitor.Settings, prefix=""):
    for name, field in section.model_fields.items():
        inner = list(_sections_in(field.annotation))
        yield f"setting {prefix}{name}", "section" if inner else repr(field.get_default())
        for each in inner:
            yield from _settings(each, f"{prefix}{name}.")


def _sections_in(annotation):
    if inspect.isclass(annotation) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in getattr(annotation, "__args__", ()):
        yield from _sections_in(argument)


def _commands():
    from monitor.cli import audit, debias, inquire, operate  # noqa: F401  (they register their commands)

    yield from _flags("monitor", typer.main.get_command(monitor.cli.app))


def _flags(name, command):
    yield f"command {name} requires", [each.name for each in command.params if each.required]
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    for position, argument in enumerate(arguments):
        yield f"command {name} argument {position}", str(argument.default)
    for option in command.params:
        if option not in arguments:
            yield from ((f"command {name} {flag}", str(option.default)) for flag in option.opts)
    for inner_name, inner in getattr(command, "commands", {}).items():
        yield from _flags(f"{name} {inner_name}", inner)


def _views():
    with tempfile.TemporaryDirectory() as folder:
        url = f"sqlite:///{folder}/monitor.db"
        monitor.sql("SELECT 1", monitor.Settings(database=url))
        inspector = sa.inspect(sa.create_engine(url, poolclass=sa.NullPool))
        for view in inspector.get_view_names():
            for position, column in enumerate(inspector.get_columns(view)):
                yield f"view {view}.{column['name']}", position
