"""Stands in for GitHub with one private repository, which has one release.

    private_server.py BARE_REPOSITORY RELEASE_FOLDER TOKEN

It prints its address, and answers only requests that carry the token.
"""

import base64
import json
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

repository, release, token = Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3]
assets = sorted(release.iterdir())
basic = base64.b64encode(f"x-access-token:{token}".encode()).decode()


class Handler(BaseHTTPRequestHandler):
    def content(self) -> bytes | None:
        path, given = self.path.partition("?")[0], self.headers["Authorization"]
        if given == f"basic {basic}":
            file = repository / path.removeprefix("/OWNER/riskrank/")
            return file.read_bytes() if file.is_file() else None
        if given != f"Bearer {token}":
            return None
        path = path.removeprefix("/api/repos/OWNER/riskrank/releases/")
        if path == f"tags/{release.name}":
            listed = [{"id": number, "name": it.name} for number, it in enumerate(assets)]
            return json.dumps({"assets": listed}).encode()
        if path.startswith("assets/") and self.headers["Accept"] == "application/octet-stream":
            return assets[int(path.removeprefix("assets/"))].read_bytes()
        return None

    def do_GET(self) -> None:
        content = self.content()
        self.send_response(404 if content is None else 200)
        self.end_headers()
        self.wfile.write(content or b"")


server = HTTPServer(("127.0.0.1", 0), Handler)
print(f"http://127.0.0.1:{server.server_port}", flush=True)
server.serve_forever()
