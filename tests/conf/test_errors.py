import resource

import numpy as np
import pytest

from conf.errors import Failure, UserError


def test_numpys_short_write_is_told_as_a_full_disk(tmp_path):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(OSError) as raised:
        resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, limits[1]))
        try:
            np.save(tmp_path / "large.npy", np.zeros(100_000))
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    failure = Failure.of(raised.value)
    assert failure.foreseen
    assert "Free some space" in failure.message


def test_an_executors_failure_reaches_the_driver_word_for_word():
    failure = Failure.of(UserError('The file "[é].txt" is wrong.\nMend it.'))
    assert Failure.of(Exception(f"Spark says:\n{failure.for_driver()}\n[more]")) == failure
