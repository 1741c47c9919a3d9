"""TensorBoard logs, one file for each stage.

TensorBoard's own writer appends from a background thread, where a full disk goes unreported, and it would log
twice the steps that a resumed run repeats.
"""

import io
import time
from pathlib import Path
from typing import Any

from stable_baselines3.common.logger import KVWriter
from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter

from freaks_env.files import write_atomically


class StageLog(KVWriter):
    """Gathers what Stable-Baselines3 logs in one stage, in memory."""

    def __init__(self) -> None:
        self._bytes = io.BytesIO()
        self._records = RecordWriter(self._bytes)
        self._records.write(Event(wall_time=time.time(), file_version="brain.Event:2").SerializeToString())

    def write(self, key_values: dict[str, Any], key_excluded: dict[str, tuple[str, ...]], step: int = 0) -> None:
        """Adds the numbers of one step."""
        values = [
            Summary.Value(tag=key, simple_value=float(value))
            for key, value in key_values.items()
            if "tensorboard" not in key_excluded[key]
        ]
        self._records.write(Event(wall_time=time.time(), step=step, summary=Summary(value=values)).SerializeToString())

    def save(self, folder: Path, stage: int) -> None:
        """Writes the stage's event file, in place of any from an interrupted try."""
        folder.mkdir(exist_ok=True)
        write_atomically(folder / f"events.out.tfevents.stage{stage:06}", self._bytes.getvalue())
