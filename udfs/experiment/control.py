"""A control for the paper's read-out, which never uses the merged word's own vector."""

import numpy as np
import pyarrow as pa

from udfs.arrays import unit_rows
from udfs.experiment.trials import TrialSet
from udfs.models.base import Model
from udfs.models.readout import Readout, SpaceModel

CONTROLS = pa.schema(
    {"meaning": pa.string(), "n": pa.int64()}
    | dict.fromkeys(("merged", "right", "wrong", "merged_beats_wrong"), pa.float64())
)


def applies_to(model: Model) -> bool:
    return isinstance(model, SpaceModel) and model.merged and model.readout == "target"


def merged_cosines(trials: TrialSet, readout: Readout) -> pa.Table:
    """By meaning: contexts' mean cosine with T' of the merged word, and T of the right and wrong word."""
    cosines: dict[str, list[np.ndarray]] = {"dominant": [], "subordinate": []}
    for shard in trials.shards():
        for problem, scores in zip(
            shard.problems, readout.score(shard.occurrences, shard.problems), strict=True
        ):
            items = shard.trials.take(problem.items)
            merged = readout.rewritten.bags([[items["word"][0].as_py()]]) @ readout.rewritten.predicted
            own = unit_rows(readout.contexts(shard.occurrences.take(problem.items))) @ unit_rows(merged)[0]
            dominant = items["gold"].to_numpy() == problem.meanings[0].label
            cosines["dominant"].append(np.column_stack([own, scores])[dominant])
            cosines["subordinate"].append(np.column_stack([own, scores[:, ::-1]])[~dominant])
    rows = []
    for meaning, parts in cosines.items():
        known = (found := np.vstack(parts))[~np.isnan(found).any(axis=1)]
        means = [*known.mean(axis=0), np.mean(known[:, 0] > known[:, 2])] if len(known) else []
        rows.append(dict(zip(CONTROLS.names, [meaning, len(known), *means], strict=False)))
    return pa.Table.from_pylist(rows, CONTROLS)
