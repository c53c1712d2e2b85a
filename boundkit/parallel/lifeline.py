"""Ties a worker process to its parent. It imports little, so that it takes effect at once."""

import os
import signal
import threading
import time


def follow(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end when it has ended, however that came about."""

    def watch() -> None:
        import psutil

        while os.getppid() == parent and psutil.pid_exists(parent):  # on Windows an orphan keeps its parent's id
            time.sleep(0.25)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
