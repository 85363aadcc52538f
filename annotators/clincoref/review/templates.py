"""The pages' templates. Every value that goes into one is escaped."""

from base64 import b64encode
from functools import cache
from hashlib import sha256

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from clincoref.files import RESOURCES

COLOURS = 12


def render(template: str, **values: object) -> str:
    return _environment().get_template(template).render(values)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(RESOURCES / "report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    # Five steps round a wheel of twelve keep neighbouring chains far apart.
    environment.globals.update(colours=COLOURS, hue=lambda number: (number * 5 % COLOURS * 30 + 255) % 360)
    environment.filters["digest"] = lambda source: b64encode(sha256(source.encode()).digest()).decode()
    return environment
