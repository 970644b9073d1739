"""Runs a transformer over occurrences. It imports torch, so it is itself imported late."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from typing import Any

import numpy as np
import torch
import transformers

from conf.errors import UserError
from udfs.arrays import Matrix
from udfs.corpus.documents import Occurrences
from udfs.models.encoders.transformer import Transformer

PIECES_AT_ONCE = 2048

Pieces = tuple[int, ...]


@dataclass(frozen=True)
class HiddenStates:
    settings: Transformer
    window: int | None

    def encode(self, occurrences: Occurrences) -> list[Matrix]:
        settings = self.settings
        revision = settings.config_file().parent.name
        tokenizer, network = _load(settings.name, revision, settings.precision)
        targets = defaultdict(list)
        for occurrence, pieces, target in self._inputs(occurrences, tokenizer):
            targets[pieces].append((occurrence, target))
        features = np.zeros((len(occurrences), network.config.hidden_size), np.float32)
        for batch in _batches(list(targets)):
            with torch.inference_mode():
                ids = torch.tensor(batch, device=network.device)
                states = network(
                    input_ids=ids, attention_mask=torch.ones_like(ids), output_hidden_states=True
                )
                summed = (
                    torch.stack(states.hidden_states[-settings.layers :]).float().sum(dim=0).cpu().numpy()
                )
            for pieces, vectors in zip(batch, summed, strict=True):
                for occurrence, target in targets[pieces]:
                    features[occurrence] = vectors[target].mean(axis=0)
        return [features]

    def _inputs(self, occurrences: Occurrences, tokenizer: Any) -> Iterator[tuple[int, Pieces, slice]]:
        """Each occurrence's number, the word pieces around it, and which of them are its own."""
        mask = tokenizer.mask_token or tokenizer.unk_token
        limit = min(self.settings.max_pieces, tokenizer.model_max_length)
        order = np.argsort(occurrences.rows, kind="stable").tolist()
        for row, group in groupby(order, lambda occurrence: int(occurrences.rows[occurrence])):
            text, spans = occurrences.documents.text(row, mask)
            encoding = tokenizer(text, return_offsets_mapping=True, verbose=False)
            body = [i for i, sequence in enumerate(encoding.sequence_ids()) if sequence is not None]
            if not body:
                continue
            ids = encoding["input_ids"]
            head, tail = ids[: body[0]], ids[body[-1] + 1 :]
            starts, ends = np.array(encoding["offset_mapping"]).T[:, body]
            # Word i has the pieces of the body from firsts[i] up to lasts[i].
            firsts, lasts = np.searchsorted(ends, spans[:, 0], "right"), np.searchsorted(starts, spans[:, 1])
            room = limit - len(head) - len(tail)
            for occurrence in group:
                at = int(occurrences.positions[occurrence])
                first, last, low, high = firsts[at], lasts[at], 0, len(body)
                if self.window:
                    low, high = firsts[max(at - self.window, 0)], lasts[min(at + self.window, len(spans) - 1)]
                low = max(low, min((first + last - room) // 2, high - room))
                high = min(high, low + room)
                if first < last:
                    pieces = (*head, *ids[len(head) + low : len(head) + high], *tail)
                    own = slice(len(head) + max(first, low) - low, len(head) + min(last, high) - low)
                    yield occurrence, pieces, own


def _batches(inputs: list[Pieces]) -> Iterator[list[Pieces]]:
    """Inputs of one length together, so that no time goes on padding."""
    for length, group in groupby(sorted(inputs, key=len), len):
        same, size = list(group), max(PIECES_AT_ONCE // length, 1)
        yield from (same[start : start + size] for start in range(0, len(same), size))


@lru_cache(maxsize=1)
def _load(name: str, revision: str, precision: str) -> tuple[Any, Any]:
    """The tokenizer and the network, loaded once in a process. A folder ignores `revision`."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    source = {"revision": revision, "trust_remote_code": False}
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, **source)
        network = transformers.AutoModel.from_pretrained(name, **source)
    except (OSError, ValueError) as error:
        raise UserError(f"Cannot load the transformer '{name}': {str(error).splitlines()[0]}") from error
    gpu = torch.cuda.is_available()
    if precision == "auto":
        native = (
            torch.cuda.is_bf16_supported(False) if gpu else torch.cpu.get_capabilities().get("avx512_bf16")
        )
        precision = "bfloat16" if native else "float32"
    if network.config.is_encoder_decoder:
        network = network.get_encoder()
    return tokenizer, network.to("cuda" if gpu else "cpu", getattr(torch, precision)).eval()
