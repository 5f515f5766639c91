"""What the page needs to save a marks file, and to show the command that learns from it."""

import re
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hmmann_ros.model.model import Model
from hmmann_ros.recordings.recording import Recording


def teaching(
    recording: Recording, model: Model, model_file: Path | None, options: Sequence[str]
) -> dict[str, Any]:
    # A browser would save any other character under another name.
    stem = re.sub(r"[^\w.-]+", "_", recording.name).lstrip(".-")
    marks, new = f"{stem}_marks.csv", f"{model_file.stem if model_file else stem}_taught.npz"
    old = ["-m", str(model_file)] if model_file else []
    command = ["hmmann", "fit", str(recording.path), *options, "--marks", marks, *old, "-o", new]
    return {
        "name": recording.name,
        "episodes": recording.distinct_episodes,
        "names": [concept.name for concept in model.concepts],
        "marksFile": marks,
        "command": shlex.join(command),
    }
