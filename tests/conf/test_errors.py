import errno
import os
import resource

import numpy as np
import pytest

from conf.errors import Failure, OutOfMemory, UserError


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


def test_an_array_too_large_is_told_with_its_size_on_the_driver_too():
    with pytest.raises(MemoryError) as raised:
        np.zeros(2**60, np.uint8)
    failure = Failure.of(raised.value)
    assert failure.message.startswith("Out of memory: an array of 1.00 EiB did not fit. Give the run more")
    assert failure.foreseen and failure.out_of_memory
    assert Failure.of(failure.for_driver()) == failure


CRASHED = "most recent failure: Lost task 1.0: SparkException: Python worker exited unexpectedly (crashed)"


@pytest.mark.parametrize(
    ("error", "out_of_memory"),
    [
        (MemoryError(), True),
        (OSError(errno.ENOMEM, os.strerror(errno.ENOMEM)), True),
        (OutOfMemory("Java cannot start."), True),
        (ImportError("libllvmlite.so: failed to map segment from shared object"), True),
        (
            Exception("An error occurred while calling o1.run.\n: java.lang.OutOfMemoryError: heap space"),
            True,
        ),
        (Exception(f"{CRASHED}: \n\tat org.apache.spark"), True),
        (Exception(f"{CRASHED}. Consider setting 'spark.python.worker.faulthandler.enabled'"), True),
        (Exception(f"{CRASHED}: Fatal Python error: Segmentation fault"), False),
        (ConnectionRefusedError(errno.ECONNREFUSED, "not from Py4J"), False),
        (UserError("The word 'MemoryError' is not in the vocabulary."), False),
        (OSError(errno.ENOSPC, ""), False),
    ],
)
def test_only_a_lack_of_memory_is_called_one(error, out_of_memory):
    assert Failure.of(error).out_of_memory is out_of_memory
