"""The columns of a Parquet file, or of all the files in a LeRobot dataset."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq


def read_parquet(files: Sequence[Path]) -> pd.DataFrame:
    # Images would fill the memory.
    wanted = [field.name for field in pq.read_schema(files[0]) if "binary" not in str(field.type)]
    table = pq.read_table(list(files), columns=wanted, partitioning=None)
    return pa.table(dict(pair for name in wanted for pair in _flat(name, table[name]))).to_pandas()


def _flat(name: str, cells: Any) -> Iterator[tuple[str, Any]]:
    """A struct gives a column for each field, and a list one for each entry."""
    if pa.types.is_struct(kind := cells.type):
        for field, part in zip(kind, cells.flatten(), strict=True):
            yield from _flat(f"{name}.{field.name}", part)
    elif kind.num_fields and not kind.field(0).type.num_fields:
        width = pc.max(pc.list_value_length(cells)).as_py() or 1
        padded = pc.list_slice(cells, 0, width, return_fixed_size_list=True)
        yield from ((f"{name}[{n}]", pc.list_element(padded, n)) for n in range(width))
    elif kind == pa.float32() or pa.types.is_decimal(kind):
        # By way of text, so that a time of 0.1 does not become 0.10000000149.
        yield name, cells.cast(pa.string()).cast(pa.float64())
    else:
        yield name, cells
