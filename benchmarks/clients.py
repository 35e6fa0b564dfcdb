"""Visitors on loopback who speak Streamlit's protocol, so that no browser takes the CPU."""

import asyncio
import uuid
from contextlib import asynccontextmanager

import requests
import websockets
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState


class Client:
    def __init__(self, url, socket):
        self.url, self.socket, self.session, self.elements, self.pages = url, socket, "", [], {}

    async def rerun(self, page="", widget=None):
        request = BackMsg()
        request.rerun_script.page_script_hash = self.pages.get(page, "")
        request.rerun_script.widget_states.widgets.extend([widget] if widget else [])
        await self.socket.send(request.SerializeToString())
        self.elements = []
        while True:
            reply = ForwardMsg.FromString(await asyncio.wait_for(self.socket.recv(), 180))
            match reply.WhichOneof("type"):
                case "new_session":
                    self.session = reply.new_session.initialize.session_id
                case "navigation":
                    self.pages = {
                        page.page_name: page.page_script_hash for page in reply.navigation.app_pages
                    }
                case "delta":
                    self.elements.append(reply.delta.new_element)
                case "script_finished":
                    return

    def all(self, kind):
        return [getattr(element, kind) for element in self.elements if element.WhichOneof("type") == kind]

    def widget(self, kind, label):
        return WidgetState(id=next(each.id for each in self.all(kind) if label in each.label))

    def says(self, text):
        said = (each.body.replace("\\", "") for each in self.all("markdown") + self.all("alert"))
        return any(text in line for line in said)

    async def upload(self, data):
        """False if the server refused it."""
        file_id, upload = str(uuid.uuid4()), self.widget("file_uploader", "Upload")
        if not await asyncio.to_thread(self._put, file_id, data):
            return False
        files = upload.file_uploader_state_value.uploaded_file_info
        files.add(file_id=file_id, name="table.csv", size=len(data))
        await self.rerun(widget=upload)
        return True

    def _put(self, file_id, data):
        with requests.Session() as http:
            http.get(f"{self.url}/_stcore/health")
            headers = {"X-Xsrftoken": http.cookies["_streamlit_xsrf"]}
            address = f"{self.url}/_stcore/upload_file/{self.session}/{file_id}"
            return http.put(address, files={"file": ("table.csv", data)}, headers=headers).ok


@asynccontextmanager
async def arrive(url):
    async with websockets.connect(url.replace("http", "ws") + "/_stcore/stream", max_size=None) as socket:
        client = Client(url, socket)
        await client.rerun()
        yield client
