"""Starts `heapsift explore`, and asks it as its page would."""

from __future__ import annotations

import http.client
import json
import os
import subprocess
import tempfile
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from support import HEAPSIFT

PATIENCE = 120


class Response(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    text: str


class Explorer:
    """A running explorer. Ending it fails unless it exits cleanly, which is how a sanitizer's report shows."""

    def __init__(self, *arguments: object, program: object = HEAPSIFT, **environment: str):
        inherited = {name: value for name, value in os.environ.items()
                     if name not in ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY")}
        self.errors = tempfile.TemporaryFile("w+")
        self.process = subprocess.Popen([str(program), "explore", *map(str, arguments)], stdin=subprocess.DEVNULL,
                                        stdout=subprocess.PIPE, stderr=self.errors, text=True,
                                        env={**inherited, **environment})
        assert self.process.stdout
        with self.process.stdout as output:
            self.url = output.readline().strip()
        if not self.url:
            raise AssertionError(f"the explorer did not start:\n{self.close()}")
        self.port, self.prefix = urlsplit(self.url).port, urlsplit(self.url).path

    def __enter__(self) -> Explorer:
        return self

    def __exit__(self, *failure: object) -> None:
        self.close()

    def close(self) -> str:
        """Returns what it wrote to standard error."""
        self.process.terminate()
        status = self.process.wait(PATIENCE)
        with self.errors:
            self.errors.seek(0)
            errors = self.errors.read()
        if status != 0:
            raise AssertionError(f"the explorer exited with {status}:\n{errors}")
        return errors

    def send(self, path: str, body: str | None = None, method: str | None = None,
             **headers: str) -> http.client.HTTPConnection:
        """Does not wait for the response. A path that starts with a slash gets no token."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        connection.request(method or ("GET" if body is None else "POST"),
                           path if path.startswith("/") else self.prefix + path,
                           None if body is None else body.encode(),
                           {name.replace("_", "-"): value for name, value in headers.items()})
        return connection

    def request(self, path: str, body: str | None = None, method: str | None = None, **headers: str) -> Response:
        connection = self.send(path, body, method, **headers)
        try:
            response = connection.getresponse()
            return Response(response.status, response.headers, response.read().decode())
        finally:
            connection.close()

    def ask(self, command: str, form: str = "json", **arguments: object) -> dict[str, Any]:
        response = self.request(f"api/{command}?form={form}", json.dumps(arguments))
        if response.status != 200:
            raise AssertionError(f"{command} {arguments} gave {response.status}: {response.text}")
        return json.loads(response.text)

    def progress(self, number: int) -> dict[str, Any]:
        return json.loads(self.request(f"api/progress?id={number}").text)
