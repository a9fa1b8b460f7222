"""Runs under Databend's own Python: takes statements on standard input, and answers with pickled Arrow tables."""

import fcntl
import importlib
import os
import pickle
import socket
import struct
import sys

SIOCSIFFLAGS, IFF_UP = 0x8914, 1


def main() -> None:
    # A new network namespace starts with its loopback down.
    with socket.socket() as handle:
        fcntl.ioctl(handle, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    context = importlib.import_module("databend").SessionContext(data_path=sys.argv[1])
    while True:
        try:
            statement, wants_rows = pickle.load(sys.stdin.buffer)
        except EOFError:
            return
        try:
            result = context.sql(statement)
            answer = result.to_py_arrow() if wants_rows else result.collect() and None
        except Exception as error:
            answer = str(error)
        pickle.dump(answer, answers)
        answers.flush()


if __name__ == "__main__":
    main()
