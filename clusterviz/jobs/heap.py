"""Handing freed memory back to the system, which allocators otherwise keep for themselves."""

import ctypes
import gc
import platform

import pyarrow


def release_freed_memory() -> None:
    gc.collect()
    pyarrow.default_memory_pool().release_unused()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
