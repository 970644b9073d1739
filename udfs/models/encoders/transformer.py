"""A pretrained Hugging Face transformer as an encoder: its settings, and where its files are."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, ValidationInfo

from conf.errors import UserError
from conf.schema import Count
from udfs.models.base import Artefacts, Encoder, Model


def _folder_or_name(name: str, info: ValidationInfo) -> str:
    folder = Path((info.context or {}).get("folder", "."), Path(name).expanduser())
    return str(folder.absolute()) if folder.is_dir() else name


class Transformer(Model):
    """Sums the last `layers` hidden states. An occurrence is their mean over its pieces, and over all.

    Attributes:
        name: A name on the Hugging Face hub, or a folder with a model and its tokenizer.
        layers: How many of the last layers are summed.
        max_pieces: A longer document is cut to this many word pieces, centred on the word.
        precision: The type of its numbers. "auto" takes bfloat16 where the hardware has it.
    """

    libraries = ("torch", "transformers")
    citations = ("wolf2020",)

    name: Annotated[str, Field(min_length=1), AfterValidator(_folder_or_name)] = (
        "google-bert/bert-base-uncased"
    )
    layers: Count = 1
    max_pieces: Annotated[int, Field(ge=8)] = 128
    precision: Literal["auto", "float32", "bfloat16"] = "auto"

    @property
    def pretrained(self) -> bool:
        return True

    def check(self) -> None:
        self.config_file()

    def config_file(self) -> Path:
        """The model's config.json. A hub model's lies in the cache, in a folder named for its revision."""
        if not all(map(find_spec, self.libraries)):
            raise UserError("A transformer needs an extra. In the repository: pip install '.[transformer]'")
        if Path(self.name).is_absolute():
            if not Path(self.name, "config.json").is_file():
                raise UserError(
                    f"{self.name} has no config.json. Name a folder that `save_pretrained` wrote."
                )
            return Path(self.name, "config.json")
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

        try:
            cached = try_to_load_from_cache(self.name, "config.json")
            return Path(cached if isinstance(cached, str) else hf_hub_download(self.name, "config.json"))
        except (OSError, ValueError) as error:
            raise UserError(
                f"The transformer '{self.name}' is no folder, and the Hugging Face hub did not supply it "
                f"({type(error).__name__}). Check its `name` and the connection."
            ) from error

    def files(self) -> list[Path]:
        """A folder's files or, for a hub model, the file in which the cache notes its revision."""
        folder = self.config_file().parent
        if Path(self.name).is_absolute():
            return sorted(path for path in folder.iterdir() if path.is_file())
        return [folder.parents[1] / "refs" / "main"]

    def encoder_context(self, window: int | None = None) -> str:
        pieces = f"up to {self.max_pieces} word pieces"
        return f"{window} words each side, {pieces}" if window else pieces

    def as_encoder(self, artefacts: Artefacts, window: int | None = None) -> Encoder:
        from udfs.models.encoders.hidden_states import Checkpoint, HiddenStates

        saved = tuple(file.stat().st_mtime_ns for file in self.files())
        checkpoint = Checkpoint(self.name, self.config_file().parent.name, saved, self.precision)
        return HiddenStates(checkpoint, self.layers, self.max_pieces, window)
