"""A space in word2vec's format."""

from pathlib import Path
from tempfile import TemporaryDirectory

from conf.errors import UserError
from udfs.models.space import Space


def export_space(space: Space, folder: Path, binary: bool) -> list[Path]:
    """Writes C and, if there is one, T. Each file appears whole, and replaces none."""
    from gensim.models import KeyedVectors

    matrices = {"contexts": space.contexts, "targets": space.targets}
    files = {folder / f"{name}.{'bin' if binary else 'txt'}": matrix for name, matrix in matrices.items()}
    existing = [file for file in files if file.exists()]
    if existing:
        raise UserError(f"{existing[0]} exists already. Remove it, or name another folder.")
    files = {file: matrix for file, matrix in files.items() if matrix is not None}
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".", dir=folder) as scratch:
        for file, matrix in files.items():
            vectors = KeyedVectors(matrix.shape[1])
            vectors.index_to_key, vectors.key_to_index, vectors.vectors = space.words, space.index, matrix
            vectors.expandos["count"] = list(range(len(matrix), 0, -1))  # gensim writes in this order
            vectors.save_word2vec_format(str(Path(scratch, file.name)), binary=binary)
        for file in files:
            Path(scratch, file.name).rename(file)
    return list(files)
