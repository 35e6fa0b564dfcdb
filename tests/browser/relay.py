"""A connection on loopback that can be cut, as a sleeping laptop's is."""

import socket
import threading
import time
from contextlib import suppress


class Relay:
    def __init__(self, url, latency_seconds=0):
        """`latency_seconds` delays what the browser sends over its WebSocket."""
        self._latency_seconds = latency_seconds
        self._port, self._sockets, self._is_up = int(url.rpartition(":")[2]), [], True
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        while True:
            near, _ = self._listener.accept()
            if not self._is_up:
                near.close()
                continue
            far = socket.create_connection(("127.0.0.1", self._port))
            self._sockets += [near, far]
            for arguments in ((near, far, self._latency_seconds), (far, near, 0)):
                threading.Thread(target=_copy, args=arguments, daemon=True).start()

    def cut(self):
        self._is_up = False
        for connection in self._sockets:
            _end(connection)

    def mend(self):
        self._is_up = True


def _copy(source, sink, latency_seconds):
    is_websocket = False
    with suppress(OSError):
        while piece := source.recv(2**16):
            is_websocket = is_websocket or piece.startswith(b"GET /_stcore/stream")
            if is_websocket:
                time.sleep(latency_seconds)
            sink.sendall(piece)
    _end(sink)


def _end(connection):
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
