from concurrent.futures import ProcessPoolExecutor
from copy import copy
from multiprocessing import get_context

from dibs import DibsError, FileError
from dibs.core import errors


def test_every_error_comes_back_whole_from_another_process():
    kinds = [kind for kind in vars(errors).values() if isinstance(kind, type)]
    sent = [FileError("a.md", "is odd", "mend it", 3, "odd")] + [
        kind("no", "try this", ["because"])
        for kind in kinds
        if issubclass(kind, DibsError) and not issubclass(kind, FileError)
    ]
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        back = pool.submit(copy, sent).result()
    assert [(type(e), str(e), vars(e)) for e in back] == [(type(e), str(e), vars(e)) for e in sent]
