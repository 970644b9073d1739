"""Runs a transformer over occurrences. It imports torch, so it is itself imported late."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
import torch
import transformers

from conf.errors import UserError
from udfs.arrays import Matrix, unit_rows
from udfs.corpus.documents import Occurrences

PIECES_AT_ONCE = 2048
CONTEXT_WEIGHT = 0.5  # in a cosine, where the word's own pieces have 1

Pieces = tuple[int, ...]


class Target(NamedTuple):
    """An occurrence within an input: its own pieces, and all that are not special tokens."""

    occurrence: int
    own: slice
    text: slice


class Checkpoint(NamedTuple):
    """Which network to load, and how."""

    name: str  # a folder, or a name on the hub
    revision: str
    saved: tuple[int, ...]  # when each of its files was written, so that a new save is loaded anew
    precision: str


@dataclass(frozen=True)
class HiddenStates:
    """A transformer's encoder.

    Attributes:
        checkpoint: The network.
        layers: How many of its last layers are summed.
        max_pieces: The most word pieces in one input.
        window: The most words on each side, or None for as many as fit.
    """

    checkpoint: Checkpoint
    layers: int
    max_pieces: int
    window: int | None

    def encode(self, occurrences: Occurrences) -> list[Matrix]:
        """Two parts, each occurrences x hidden size: the mean state of the word's pieces, and of all."""
        tokenizer, network = _load(self.checkpoint)
        targets = defaultdict(list)
        for pieces, target in self._inputs(occurrences, tokenizer):
            targets[pieces].append(target)
        words, contexts = np.zeros((2, len(occurrences), network.config.hidden_size), np.float32)
        for batch in _batches(list(targets)):
            with torch.inference_mode():
                ids = torch.tensor(batch, device=network.device)
                output = network(ids, attention_mask=torch.ones_like(ids), output_hidden_states=True)
                states = torch.stack(output.hidden_states[-self.layers :]).float().sum(dim=0)
            for pieces, vectors in zip(batch, states.cpu().numpy(), strict=True):
                for occurrence, own, text in targets[pieces]:
                    words[occurrence] = vectors[own].mean(axis=0)
                    contexts[occurrence] = vectors[text].mean(axis=0)
        return [unit_rows(words), unit_rows(contexts) * CONTEXT_WEIGHT**0.5]

    def _inputs(self, occurrences: Occurrences, tokenizer: Any) -> Iterator[tuple[Pieces, Target]]:
        """For each occurrence that has pieces, those around it, between the tokenizer's special tokens."""
        mask = tokenizer.mask_token or tokenizer.unk_token
        limit = min(self.max_pieces, tokenizer.model_max_length)
        order = np.argsort(occurrences.rows, kind="stable").tolist()
        for row, group in groupby(order, lambda occurrence: int(occurrences.rows[occurrence])):
            text, spans = occurrences.documents.text(row, mask)
            encoding = tokenizer(text, return_offsets_mapping=True, verbose=False)
            body = [i for i, sequence in enumerate(encoding.sequence_ids()) if sequence is not None]
            if not body:
                continue
            ids = encoding["input_ids"]
            head, tail = ids[: body[0]], ids[body[-1] + 1 :]
            room = limit - len(head) - len(tail)
            starts, ends = np.array(encoding["offset_mapping"]).T[:, body]
            # Word i has the pieces from firsts[i] up to lasts[i].
            firsts = len(head) + np.searchsorted(ends, spans[:, 0], "right")
            lasts = len(head) + np.searchsorted(starts, spans[:, 1])
            for occurrence in group:
                at = int(occurrences.positions[occurrence])
                first, last, low, high = firsts[at], lasts[at], body[0], body[-1] + 1
                if self.window:
                    low, high = firsts[max(at - self.window, 0)], lasts[: at + self.window + 1][-1]
                low = max(low, min((first + last - room) // 2, high - room))
                high, shift = min(high, low + room), len(head) - low
                own = slice(max(first, low) + shift, min(last, high) + shift)
                if first < last:
                    yield (
                        (*head, *ids[low:high], *tail),
                        Target(occurrence, own, slice(len(head), high + shift)),
                    )


def _batches(inputs: list[Pieces]) -> Iterator[list[Pieces]]:
    """Inputs of one length together, so that no time goes on padding."""
    for length, group in groupby(sorted(inputs, key=len), len):
        same, size = list(group), max(PIECES_AT_ONCE // length, 1)
        yield from (same[start : start + size] for start in range(0, len(same), size))


@lru_cache(maxsize=1)
def _load(checkpoint: Checkpoint) -> tuple[Any, Any]:
    """The tokenizer and the network, loaded once in a process."""
    name, revision, _, precision = checkpoint
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    source = {"revision": revision, "trust_remote_code": False}
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, **source)
        network = transformers.AutoModel.from_pretrained(name, **source)
    except (OSError, ValueError) as error:
        raise UserError(f"Cannot load the transformer '{name}': {str(error).splitlines()[0]}") from error
    # Given no vocabulary file, transformers makes a tokenizer to which every word is unknown.
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise UserError(f"The transformer '{name}' has no tokenizer. Save its tokenizer beside it.")
    gpu = torch.cuda.is_available()
    if precision == "auto":
        cpu = torch.cpu.get_capabilities()
        native = torch.cuda.is_bf16_supported(including_emulation=False) if gpu else cpu.get("avx512_bf16")
        precision = "bfloat16" if native else "float32"
    if network.config.is_encoder_decoder:
        network = network.get_encoder()
    return tokenizer, network.to("cuda" if gpu else "cpu", getattr(torch, precision)).eval()
