"""GloVe (Pennington, Socher & Manning 2014), with both matrices."""

from typing import Annotated, Any, ClassVar

from pydantic import Field

from udfs.models.base import Training
from udfs.models.space import Space
from udfs.models.spaces.cooccurrences import CountingSpace
from udfs.models.spaces.rows import MAX_COMPILED, Epochs


class Glove(CountingSpace):
    """Minimises Σ f(X) (T[w]·C[c] + b[w] + b'[c] - ln X)², with f(X) = min(1, X / x_max)^exponent.

    The biases take up the two words' frequencies and leave their association to T·C. They are dropped,
    so that the read-out does not favour the commoner meaning through them.

    docs/spaces.md lists the settings.

    Examples:
        >>> Glove(dimensions=8).train(["the cat saw the dog", "the dog ran"]).contexts.shape
        (5, 8)
    """

    libraries = ("numba",)
    citations = ("pennington2014",)
    matrices = 4
    artificial: ClassVar[dict[str, Any]] = {"epochs": 1000}  # an epoch is a few dozen steps there

    dimensions: Annotated[int, Field(ge=1, le=MAX_COMPILED)] = 200
    epochs: Epochs = 25
    x_max: Annotated[float, Field(gt=0, le=1e9)] = 10.0
    exponent: Annotated[float, Field(ge=0, le=1)] = 0.75
    alpha: Annotated[float, Field(gt=0, le=1)] = 0.05

    def fit(self, training: Training) -> Space:
        from udfs.models.spaces.glove_kernel import train

        settings = self.model_dump(include={"dimensions", "epochs", "x_max", "exponent", "alpha"})
        targets, contexts = train(training.inputs["counts"], training.seed, **settings)
        return self.space(training.vocabulary.spell(self.counted(training.vocabulary)), contexts, targets)
