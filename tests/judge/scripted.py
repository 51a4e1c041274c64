"""A chat server on loopback, for the faults that a real one cannot be made to show."""

import json
import re
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

NAME = "openai:scripted"


def completion(text, steps=None, finish="stop"):
    """`steps` are tokens, each with the log-probabilities of the likeliest in its place."""
    content = steps and [
        {
            "token": token,
            "logprob": top.get(token, 0),
            "top_logprobs": [{"token": other, "logprob": each} for other, each in top.items()],
        }
        for token, top in steps
    ]
    choice = {"message": {"content": text}, "finish_reason": finish}
    return 200, {
        "choices": [choice | {"logprobs": {"content": content}}],
        "usage": {"total_tokens": 100},
    }


def refusal(status, message="no"):
    return status, {"error": {"message": message}}


def text_of(request):
    return request["messages"][-1]["content"]


def right_letter(request):
    """Of the value that its evidence bears out."""
    found = re.search(r'(?m)^([A-E])\. "(\w+)" \(evidence: ".* in \2\."', text_of(request))
    return found[1] if found else "A"


def answer(request):
    return completion(right_letter(request))


class Scripted(ThreadingHTTPServer):
    daemon_threads, request_queue_size = True, 64

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script: Callable = answer
        self.requests: list[dict] = []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def about(self, text):
        return [each for each in self.requests if text in text_of(each)]

    def handle_error(self, *_):
        """A client that has timed out is gone."""


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        status, body = self.server.script(request)
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass
