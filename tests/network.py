"""A slow network between a test's browser and its server.

Chromium's own throttling does not hold back a WebSocket's messages, so this is a TCP proxy.
"""

import asyncio
from contextlib import contextmanager, suppress
from threading import Thread
from urllib.parse import urlsplit

ROUND_TRIP_SECONDS = 0.15


class SlowNetwork:
    """Passes connections from `url` to a local server, half a round trip late each way."""

    def __init__(self, app_url):
        self._server_port, self._writers, self._down = urlsplit(app_url).port, set(), False
        self._loop = asyncio.new_event_loop()
        self._thread = Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self._listener = self._do(asyncio.start_server(self._connect, "127.0.0.1", 0))
        self.url = f"http://localhost:{self._listener.sockets[0].getsockname()[1]}"

    @contextmanager
    def down(self):
        """Drop every connection, and refuse new ones until the block ends.

        Let the page settle first: it cannot recover from losing a script that it is fetching.
        """
        self._do(self._cut())
        try:
            yield
        finally:
            self._down = False

    def close(self):
        self._do(self._finish())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def _do(self, job):
        return asyncio.run_coroutine_threadsafe(job, self._loop).result()

    async def _cut(self):
        self._down = True
        for writer in self._writers:
            writer.transport.abort()
        self._writers.clear()

    async def _finish(self):
        self._listener.close()
        while others := asyncio.all_tasks() - {asyncio.current_task()}:
            await self._cut()
            await asyncio.wait(others, timeout=ROUND_TRIP_SECONDS)

    async def _connect(self, from_browser, to_browser):
        if self._down:
            to_browser.transport.abort()
            return
        from_server, to_server = await asyncio.open_connection("127.0.0.1", self._server_port)
        self._writers |= {to_browser, to_server}
        await asyncio.gather(
            self._carry(from_browser, to_server), self._carry(from_server, to_browser)
        )

    async def _carry(self, reader, writer):
        """Copy bytes in order. Reading goes on meanwhile, so the delays do not add up."""
        waiting = asyncio.Queue()

        async def deliver():
            while data := await waiting.get():
                due, chunk = data
                await asyncio.sleep(due - self._loop.time())
                if not writer.is_closing():
                    writer.write(chunk)
            writer.close()

        delivering = asyncio.create_task(deliver())
        with suppress(OSError):
            while chunk := await reader.read(2**20):
                waiting.put_nowait((self._loop.time() + ROUND_TRIP_SECONDS / 2, chunk))
        waiting.put_nowait(None)
        await delivering
