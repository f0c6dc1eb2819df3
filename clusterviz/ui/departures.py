"""Dropping a visitor's data when the visit ends.

Streamlit lets a closed session go only when a later one happens to need its place, so on a quiet
server an upload would stay in memory for good.
"""

import gc
import threading
import time
from asyncio import Future
from functools import cache
from typing import cast

import pyarrow
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from clusterviz.ui.visit import Visit

CHECK_SECONDS = 3
# A dropped connection may come back. Streamlit's own patience, server.disconnectedSessionTTL, must be longer.
GRACE_SECONDS = 60

_visits: dict[str, tuple[Visit, float]] = {}  # by session, with the time at which it was last connected


def watch(visit: Visit) -> None:
    if runtime.exists() and (context := get_script_run_ctx()):
        _visits[context.session_id] = visit, time.monotonic()
        _start_watching()


@cache
def _start_watching() -> None:
    threading.Thread(target=_watch_all, daemon=True).start()


def _watch_all() -> None:
    left = False
    while True:
        time.sleep(CHECK_SECONDS)
        if left:
            gc.collect()
            pyarrow.default_memory_pool().release_unused()
        left = runtime.exists() and any([_has_left(session) for session in list(_visits)])  # noqa: C419


def _has_left(session: str) -> bool:
    server, (visit, seen) = runtime.get_instance(), _visits[session]
    if server.is_active_session(session):
        _visits[session] = visit, time.monotonic()
        return False
    if time.monotonic() - seen < GRACE_SECONDS:
        return False
    del _visits[session]
    visit.forget()
    visit.source = visit.upload = visit.image = None
    cast(Future, server.stopped).get_loop().call_soon_threadsafe(server.close_session, session)
    return True
