"""Stopping stippel in the middle of writing."""
import os
import resource
import signal
import subprocess
import time
from pathlib import Path

from .case import BUILD, PATIENCE_S


def disk_full_after(size):
    """For `preexec_fn`: no file can grow beyond that many bytes."""
    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
    return limit


def start(case, *arguments, stderr=subprocess.DEVNULL):
    """Runs in the background, as `case.stippel` would in the foreground."""
    # A shell's background job ignores SIGINT, and would hand that down.
    process = subprocess.Popen([BUILD / "stippel", *map(str, arguments)], cwd=case.folder,
                               env=case.environment, stdin=subprocess.DEVNULL, stderr=stderr,
                               preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    case.addCleanup(process.wait)
    case.addCleanup(process.kill)
    return process


def is_writing(process, folder):
    """Whether it has a file open for writing in that folder, named or not, with something in it."""
    try:
        return any(link.lstat().st_mode & 0o200 and os.readlink(link).startswith(str(folder.resolve()))
                   and link.stat().st_size > 0 for link in Path(f"/proc/{process.pid}/fd").iterdir())
    except OSError:  # a file has just been closed
        return False


def stop_while_writing(process, folder):
    """It runs in short steps, so that it cannot finish unseen on a busy machine."""
    deadline = time.monotonic() + PATIENCE_S
    while process.poll() is None and time.monotonic() < deadline:
        process.send_signal(signal.SIGSTOP)
        if is_writing(process, folder):
            return
        process.send_signal(signal.SIGCONT)
        time.sleep(0.001)
    raise AssertionError(f"it never wrote into {folder}")


def signal_while_writing(process, folder, number):
    """Returns the exit status."""
    stop_while_writing(process, folder)
    process.send_signal(number)
    process.send_signal(signal.SIGCONT)
    return process.wait(PATIENCE_S)
