"""Descriptors in cTAKES' piper grammar. Unlike cTAKES, this skips nothing that it does not understand."""

import dataclasses
import logging
import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path

from clincoref.engine.descriptor import PIPELINES, VIEWS, Descriptor, Place, PlacedError, Setting, Step, at
from clincoref.engine.registry import find_annotator, refuse_java
from clincoref.errors import SetupError, unknown
from clincoref.files import read_text

_COMMENT = ("//", "#", "!")
_WORD = re.compile(r'(?:[^\s"]|"[^"]*")+')
_VARIABLE = re.compile(r"\$([A-Za-z_]\w*)")
_FILE_COMPONENTS = ("FileTreeReader", "XmiTreeReader", "FilesInDirectoryCollectionReader", "FileTreeXmiWriter")
_FILE_PARAMETERS = ("InputDirectory", "OutputDirectory", "SubDirectory")
_JAVA_COMMANDS = ("collectCuis", "collectEntities", "writeHtml")

log = logging.getLogger(__name__)


def read_piper(path: Path, options: Mapping[str, str]) -> Descriptor:
    """`options` are the values of the command-line options that the piper's `cli` lines bind."""
    return _Piper(options).read(path)


class _Piper:
    def __init__(self, options: Mapping[str, str]) -> None:
        self._options = options
        self._descriptor = Descriptor()
        self._last: list[Step] = []
        self._packages: list[str] = []
        self._open: list[Path] = []
        self._defaults: dict[str, Setting] = {}
        self._overrides: dict[str, Setting] = {}
        self._letters: set[str] = set()
        self._unused: dict[str, Place] = {}
        self._commands: dict[str, Callable[[list[str], Place], None]] = {
            "add": lambda words, place: self._add(words, place, self._descriptor.steps),
            "addLogged": lambda words, place: self._add(words, place, self._descriptor.steps, logged=True),
            "addLast": lambda words, place: self._add(words, place, self._last),
            "addDescription": self._add_description,
            "cli": self._bind_options,
            "env": self._set_environment,
            "load": self._load,
            "package": lambda words, place: self._packages.append(_only(words)),
            "reader": self._reader,
            "readFiles": _leave_files_to_the_command,
            "set": self._set,
            "threads": self._threads,
            "writeXmis": _leave_files_to_the_command,
        }

    def read(self, path: Path) -> Descriptor:
        self._include(path)
        self._descriptor.steps += self._last
        for key, place in self._unused.items():
            valid = {name for step in self._descriptor.steps for name in step.annotator.parameters()}
            if key in _FILE_PARAMETERS:
                log.warning("%s: %s is not used: the command's INPUT and OUTPUT say where files are", place, key)
            elif key in valid:
                raise PlacedError(f"{place}: no later `add` takes '{key}'. Put this line before the annotator")
            else:
                raise PlacedError(f"{place}: no later annotator takes the {unknown('parameter', key, {*valid, VIEWS})}")
        for letter in self._options.keys() - self._letters:
            raise SetupError(f"no `cli` line binds the {unknown('option', letter, self._letters)}")
        return self._descriptor

    def _include(self, path: Path) -> None:
        if path.resolve() in self._open:
            raise SetupError(f"{path} loads itself")
        self._open.append(path.resolve())
        for number, line in enumerate(map(str.strip, read_text(path).splitlines()), 1):
            if line and not line.startswith(_COMMENT):
                with at(place := Place(path, number)):
                    self._run(line, place)
        self._open.pop()

    def _run(self, line: str, place: Place) -> None:
        if line.count('"') % 2:
            raise SetupError("a quotation mark is not closed")
        command, *words = (_VARIABLE.sub(self._expand, word.replace('"', "")) for word in _WORD.findall(line))
        if command in _JAVA_COMMANDS:
            raise SetupError(f"'{command}' runs a Java-only cTAKES component. Run it in cTAKES, on clincoref's XMI")
        if command not in self._commands:
            raise SetupError(unknown("command", command, self._commands))
        self._commands[command](words, place)

    def _expand(self, variable: re.Match[str]) -> str:
        if setting := (self._defaults | self._overrides).get(variable[1]):
            self._unused.pop(variable[1], None)
            return setting.value
        return self._descriptor.environment.get(variable[1], os.environ.get(variable[1], variable[0]))

    def _load(self, words: list[str], place: Place) -> None:
        name = _only(words)
        packages = [
            self._open[0].parent / p for package in self._packages for p in (package, package.replace(".", "/"))
        ]
        folders = [place.path.parent, self._open[0].parent, Path(), *packages, *(p / "pipeline" for p in packages)]
        found = [folder / file for folder in (*folders, PIPELINES) for file in (name, f"{name}.piper")]
        # A site's own default.piper may load ours.
        for path in sorted(filter(Path.is_file, found), key=lambda path: path.resolve() in self._open):
            return self._include(path)
        refuse_java(name)
        raise SetupError(unknown("piper file", name, (path.stem for path in PIPELINES.glob("*.piper"))))

    def _set(self, words: list[str], place: Place) -> None:
        settings = _settings(words, place)
        self._defaults |= settings
        self._unused |= dict.fromkeys(settings, place)

    def _bind_options(self, words: list[str], place: Place) -> None:
        for key, (letter, _) in _settings(words, place).items():
            self._letters.add(letter)
            self._unused[key] = place
            if value := self._options.get(letter):
                self._overrides[key] = Setting(value, place)

    def _set_environment(self, words: list[str], place: Place) -> None:
        self._descriptor.environment |= {key: setting.value for key, setting in _settings(words, place).items()}

    def _threads(self, words: list[str], place: Place) -> None:
        if not _only(words).isdecimal() or int(words[0]) < 1:
            raise SetupError("`threads` takes a number above 0")
        self._descriptor.workers = int(words[0])

    def _reader(self, words: list[str], place: Place) -> None:
        if _first(words).rpartition(".")[2] not in _FILE_COMPONENTS:
            raise SetupError(f"a Java-only cTAKES or {unknown('reader', words[0], _FILE_COMPONENTS[:-1])}")
        _leave_files_to_the_command(words[1:], place)

    def _add(self, words: list[str], place: Place, steps: list[Step], logged: bool = False) -> None:
        name = _first(words)
        if name.rpartition(".")[2] in _FILE_COMPONENTS:
            return _leave_files_to_the_command(words[1:], place)
        annotator = find_annotator(name, self._packages)
        taken = {*annotator.parameters(), VIEWS}
        shared = {key: setting for key, setting in (self._defaults | self._overrides).items() if key in taken}
        self._unused = {key: origin for key, origin in self._unused.items() if key not in taken}
        step = Step.of(name, annotator, shared | _settings(words[1:], place), place)
        steps.append(dataclasses.replace(step, logged=logged))

    def _add_description(self, words: list[str], place: Place) -> None:
        name, values = _first(words), words[1:]
        annotator = find_annotator(name, self._packages)
        keys = list(annotator.parameters())
        if len(values) > len(keys):
            raise SetupError(f"'{name}' takes at most {len(keys)} values, in this order: {', '.join(keys)}")
        settings = {key: Setting(value, place) for key, value in zip(keys, values, strict=False)}
        self._descriptor.steps.append(Step.of(name, annotator, settings, place))


def _leave_files_to_the_command(words: list[str], place: Place) -> None:
    if words:
        log.warning("%s: this line's values are not used: the command's INPUT and OUTPUT say where files are", place)


def _settings(words: list[str], place: Place) -> dict[str, Setting]:
    pairs = [word.partition("=") for word in words]
    for key, sign, _ in pairs:
        if not (key and sign):
            raise SetupError(f"expected NAME=VALUE with no spaces around '=', found '{key or sign}'")
    return {key: Setting(value, place) for key, _, value in pairs}


def _first(words: list[str]) -> str:
    if not words:
        raise SetupError("the command needs a value after it")
    return words[0]


def _only(words: list[str]) -> str:
    """The rest of the line, since a file's name may hold spaces."""
    return " ".join([_first(words), *words[1:]])
