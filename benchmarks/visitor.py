"""A visitor with no browser: it speaks Streamlit's own protocol, so thirty fit on one machine."""

import asyncio
import json
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any
from urllib.parse import urlencode, urlsplit

import requests
from streamlit.proto.Alert_pb2 import Alert
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.asyncio.client import ClientConnection, connect

PATIENCE_SECONDS = 120


class Visitor:
    def __init__(self, url: str, socket: ClientConnection, query: str) -> None:
        self.url, self.socket, self.query = url, socket, query
        self.page = self.page_hash = ""
        self.widgets: dict[str, Any] = {}
        """By label."""
        self.states: dict[str, WidgetState] = {}
        self.errors: list[str] = []
        self.received = 0
        """Bytes in the last answer."""
        self.controls: dict[str, Any] = {}
        """By widget key, the stops and the film that the last answer offered."""
        self.frames: dict[str, int] = {}
        """By film, how many of its frames have come."""

    async def rerun(self) -> float:
        """Seconds from the request to the server's finished answer."""
        request = BackMsg()
        request.rerun_script.query_string = self.query
        request.rerun_script.page_name = self.page
        request.rerun_script.page_script_hash = self.page_hash
        request.rerun_script.widget_states.widgets.extend(self.states.values())
        start, self.received = time.perf_counter(), 0
        await self.socket.send(request.SerializeToString())
        while (message := await self._receive()).WhichOneof("type") != "script_finished" or (
            message.script_finished == ForwardMsg.FINISHED_EARLY_FOR_RERUN
        ):
            self._note(message)
        return time.perf_counter() - start

    async def open(self, page: str) -> float:
        self.page, self.page_hash = page, ""
        return await self.rerun()

    async def slide(self, label: str, name: str, value: int) -> float:
        """Move a slider, and check that the setting `name` followed."""
        widget = self.widgets[label].id
        self.states[widget] = WidgetState(id=widget, string_array_value={"data": [str(value)]})
        seconds = await self.rerun()
        if f"{name}={value}" not in self.query.split("&"):
            self.errors.append(f"{name} did not become {value}")
        return seconds

    async def look_ahead(self, *names: str) -> None:
        """Fetch the frames that these settings' controls still lack, as a browser does."""
        server = urlsplit(self.url)
        for control in (self.controls[f"Settings.{name}"] for name in names):
            film = control["film"]
            if not (stops := control["stops"][self.frames.setdefault(film, 0) :]):
                continue
            reader, writer = await asyncio.open_connection(
                server.hostname, server.port, limit=2**24
            )
            try:
                query = urlencode({"stop": stops}, doseq=True)
                writer.write(f"GET /{film}?{query} HTTP/1.0\r\n\r\n".encode())
                async for line in reader:
                    self.frames[film] += line.startswith(b"data:")
            finally:
                writer.close()

    async def upload(self, name: str, data: bytes) -> float:
        await self.socket.send(
            BackMsg(
                file_urls_request={"file_names": [name], "session_id": self.session}
            ).SerializeToString()
        )
        while not (message := await self._receive()).HasField("file_urls_response"):
            self._note(message)
        urls = message.file_urls_response.file_urls[0]
        await asyncio.to_thread(self._put, urls.upload_url, name, data)
        info = {"name": name, "size": len(data), "file_id": urls.file_id, "file_urls": urls}
        state = WidgetState(
            id=self.uploader, file_uploader_state_value={"uploaded_file_info": [info]}
        )
        self.states[state.id] = state
        seconds = await self.rerun()
        if f"file={name}" not in self.query.split("&"):
            self.errors.append(f"{name} was not opened")
        return seconds

    def _put(self, path: str, name: str, data: bytes) -> None:
        with requests.Session() as http:
            http.trust_env = False
            token = http.get(f"{self.url}/_stcore/health").cookies["_streamlit_xsrf"]
            sent = http.put(
                self.url + path, files={"file": (name, data)}, headers={"X-Xsrftoken": token}
            )
            sent.raise_for_status()

    async def _receive(self) -> ForwardMsg:
        data = await asyncio.wait_for(self.socket.recv(decode=False), PATIENCE_SECONDS)
        self.received += len(data)
        return ForwardMsg.FromString(data)

    def _note(self, message: ForwardMsg) -> None:
        if message.new_session.initialize.session_id:
            self.session = message.new_session.initialize.session_id
        if message.HasField("navigation"):
            self.page_hash = message.navigation.page_script_hash
        if message.HasField("page_info_changed"):
            self.query = message.page_info_changed.query_string
        element = message.delta.new_element
        match element.WhichOneof("type"):
            case "slider":
                self.widgets[element.slider.label] = element.slider
            case "bidi_component" if element.bidi_component.id.endswith("-player"):
                self.controls = json.loads(element.bidi_component.json)["controls"]
            case "file_uploader":
                self.uploader = element.file_uploader.id
            case "exception":
                self.errors.append(element.exception.message)
            case "alert" if element.alert.format == Alert.ERROR:
                self.errors.append(element.alert.body)


@asynccontextmanager
async def visit(url: str, query: str = "") -> AsyncIterator[Visitor]:
    address = url.replace("http", "ws", 1) + "/_stcore/stream"
    async with connect(address, max_size=None, proxy=None, open_timeout=60) as socket:
        visitor = Visitor(url, socket, query)
        await visitor.rerun()
        yield visitor
