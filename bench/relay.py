"""A TCP relay on loopback that holds back each request. It parses nothing, so it costs the two cores little."""

import asyncio
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from harness.s3 import HOST


async def _pass_on(source: asyncio.StreamReader, target: asyncio.StreamWriter, delay_seconds: float) -> None:
    with suppress(ConnectionError):
        while piece := await source.read(1 << 20):
            await asyncio.sleep(delay_seconds)
            target.write(piece)
    target.close()


@contextmanager
def delaying_relay(target_port: int, delay_seconds: float) -> Iterator[str]:
    """Gives its URL."""

    async def serve(requests: asyncio.StreamReader, client: asyncio.StreamWriter) -> None:
        replies, server = await asyncio.open_connection(HOST, target_port)
        await asyncio.gather(_pass_on(requests, server, delay_seconds), _pass_on(replies, client, 0))

    loop = asyncio.new_event_loop()
    listener = loop.run_until_complete(asyncio.start_server(serve, HOST, 0))
    (thread := threading.Thread(target=loop.run_forever)).start()
    try:
        yield f"http://{HOST}:{listener.sockets[0].getsockname()[1]}"
    finally:
        loop.call_soon_threadsafe(listener.close)
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
