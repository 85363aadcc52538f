"""Writing a model folder, whole or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from clincoref.cas.xmi.markup import INITIAL_VIEW
from clincoref.coref.weights import Weights, save_weights
from clincoref.engine.descriptor import VIEWS, Descriptor
from clincoref.errors import SetupError

PIPER = "pipeline.piper"


@contextmanager
def staged(output: Path) -> Iterator[Path]:
    """A hidden folder to write in. Its files take their places only once all of them are complete."""
    is_new = not output.exists()
    if output.is_file():
        raise SetupError(f"the last argument, {output}, must be a folder for the model, but it is a file")
    if any(output.glob("[!.]*")) and not (output / "resolver.json").is_file():
        raise SetupError(f"the last argument, {output}, must be a folder for the model, but it holds other files")
    try:
        output.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".training-", dir=output) as scratch:
            yield Path(scratch)
            for path in sorted(Path(scratch).iterdir()):
                path.replace(output / path.name)
    except OSError as error:
        raise SetupError(f"cannot write the model to {output}: {error.strerror}") from None
    finally:
        if is_new and output.is_dir() and not any(output.iterdir()):
            output.rmdir()


def save(folder: Path, name: str, weights: Weights, **more: Any) -> None:
    """Weights that were loaded get a version afresh."""
    description = {key: value for key, value in weights.description.items() if key != "version"}
    save_weights(folder, name, description | more, weights.arrays)


def write_piper(folder: Path, descriptor: Descriptor) -> None:
    lines = ["// The pipeline that this model was trained for."]
    lines += [f'env {name}="{value}"' for name, value in descriptor.environment.items()]
    for step in descriptor.steps:
        parameters = step.annotator.parameters()
        values = {name: parameters[name].spell(value) for name, value in step.values.items() if value is not None}
        if step.views != (INITIAL_VIEW,):
            values[VIEWS] = ",".join(step.views)
        lines.append(" ".join(["add", step.name, *(f'{name}="{value}"' for name, value in values.items())]))
    (folder / PIPER).write_text("\n".join(lines) + "\n", encoding="utf-8")
