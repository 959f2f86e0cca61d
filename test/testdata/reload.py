"""Loads and unloads one offloaded library through ctypes while threads offload in another."""
import _ctypes
import ctypes
import sys
from concurrent.futures import ThreadPoolExecutor


def offloads_rightly(library: ctypes.CDLL) -> bool:
    return all(library.twice(value) == 2 * value for value in range(300))


def main(kept_path: str, reloaded_path: str) -> None:
    kept = ctypes.CDLL(kept_path)
    with ThreadPoolExecutor(4) as threads:
        results = [threads.submit(offloads_rightly, kept) for _ in range(16)]
        for value in range(5):
            reloaded = ctypes.CDLL(reloaded_path)
            assert reloaded.twice(value) == 2 * value
            _ctypes.dlclose(reloaded._handle)
        assert all(result.result() for result in results)
    print("ok")


main(sys.argv[1], sys.argv[2])
