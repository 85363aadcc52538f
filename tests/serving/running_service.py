"""A real `clincoref serve` for tests to call."""

import json
import os
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).parent
TROUBLE = HERE / "trouble.piper"
TOKEN = "a-token-for-the-tests"
ENVIRONMENT = {
    **os.environ,
    "CLINCOREF_TOKEN": "",
    "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
    "PYTHONPATH": str(HERE),
}


class Reply(NamedTuple):
    status: int
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Service(subprocess.Popen):
    def __init__(self, *options, token=""):
        command = ["clincoref", "serve", "--port=0", "--exit-with-stdin", *map(str, options)]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        super().__init__(command, env=ENVIRONMENT | {"CLINCOREF_TOKEN": token}, text=True, **pipes)
        line = ""
        for line in self.stdout:
            if line.startswith("listening on "):
                self.url = line.split()[-1]
                return
        raise RuntimeError(f"the service did not start: {line}")

    def connect(self):
        return closing(HTTPConnection(self.url.removeprefix("http://"), timeout=120))

    def call(self, path, body=None, **headers):
        with self.connect() as connection:
            named = {name.replace("_", "-"): value for name, value in headers.items()}
            data = body.encode() if isinstance(body, str) else body
            connection.request("GET" if body is None else "POST", path, data, named)
            response = connection.getresponse()
            return Reply(response.status, response.read())

    def __exit__(self, *error):
        self.stdin.close()
        self.wait(60)
        super().__exit__(*error)
