"""A stand-in for a model's server, on loopback, that gives the replies it is told to."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Reply:
    body: dict | str
    status: int = 200
    headers: dict = field(default_factory=dict)
    stalls: bool = False


def response(*parts, **fields):
    """A reply of the Responses API. A part that is text is an `output_text`."""
    content = [{"type": "output_text", "text": p} if isinstance(p, str) else p for p in parts]
    output = [{"type": "reasoning", "summary": []}, {"type": "message", "content": content}]
    return Reply({"status": "completed", "output": output, **fields})


def completion(finish="stop", **message):
    return Reply({"choices": [{"finish_reason": finish, "message": message}]})


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append({"path": self.path, "headers": self.headers, "body": body})
        replies = self.server.replies
        reply = replies.pop(0) if len(replies) > 1 else replies[0]
        if reply.stalls:
            self.server.closing.wait(30)
            return
        data = (reply.body if isinstance(reply.body, str) else json.dumps(reply.body)).encode()
        self.send_response(reply.status)
        for name, value in {"Content-Length": len(data), **reply.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *arguments):
        pass


class ModelServer(ThreadingHTTPServer):
    """The last of `replies` repeats."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.replies = []
        self.requests = []
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()
