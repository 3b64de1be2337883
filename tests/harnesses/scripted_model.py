"""A model on loopback that plays back a script, in the streaming protocol of each harness."""

import json
import re
import threading
import uuid
from collections import deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

ASKS_FOR_SUMMARY = re.compile(
    r"compaction engine|detailed summary of|CHECKPOINT COMPACTION|Here is the conversation so far"
    r"|conversation to summarize|Create a concise checkpoint",
    re.IGNORECASE,
)


class Call(NamedTuple):
    name: str
    #: Text is for a tool that takes no JSON.
    arguments: dict | str
    namespace: str | None = None


def anthropic_stream(reply, tokens):
    if isinstance(reply, Call):
        block = {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex}", "name": reply.name, "input": {}}
        delta, stop = {"type": "input_json_delta", "partial_json": json.dumps(reply.arguments)}, "tool_use"
    else:
        block, delta, stop = {"type": "text", "text": ""}, {"type": "text_delta", "text": reply}, "end_turn"
    usage = {"input_tokens": tokens, "output_tokens": 0}
    message = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant", "model": "scripted"}
    return [
        {"type": "message_start", "message": {**message, "content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": 5}},
        {"type": "message_stop"},
    ]


def responses_stream(reply, tokens):
    key = uuid.uuid4().hex
    if isinstance(reply, Call) and isinstance(reply.arguments, str):
        item = {"type": "custom_tool_call", "call_id": key, "name": reply.name, "input": reply.arguments}
    elif isinstance(reply, Call):
        item = {"type": "function_call", "call_id": key, "name": reply.name}
        item |= {"arguments": json.dumps(reply.arguments), "namespace": reply.namespace}
    else:
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": reply}]}
    usage = {"input_tokens": tokens, "output_tokens": 5, "total_tokens": tokens + 5}
    return [
        {"type": "response.created", "response": {"id": key}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": key, "usage": usage}},
    ]


def gemini_stream(reply, tokens):
    is_call = isinstance(reply, Call)
    part = {"functionCall": {"name": reply.name, "args": reply.arguments}} if is_call else {"text": reply}
    usage = {"promptTokenCount": tokens, "candidatesTokenCount": 5, "totalTokenCount": tokens + 5}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    return [{"candidates": [candidate], "usageMetadata": usage}]


def completions_stream(reply, tokens):
    key = uuid.uuid4().hex
    if isinstance(reply, Call):
        function = {"name": reply.name, "arguments": json.dumps(reply.arguments)}
        call = {"index": 0, "id": f"call_{key}", "type": "function", "function": function}
        delta, stop = {"tool_calls": [call]}, "tool_calls"
    else:
        delta, stop = {"content": reply}, "stop"
    chunk = {"id": key, "object": "chat.completion.chunk", "created": 0, "model": "scripted"}
    usage = {"prompt_tokens": tokens, "completion_tokens": 5, "total_tokens": tokens + 5}
    return [
        {**chunk, "choices": [{"index": 0, "delta": {"role": "assistant", **delta}, "finish_reason": None}]},
        {**chunk, "choices": [{"index": 0, "delta": {}, "finish_reason": stop}], "usage": usage},
    ]


STREAMS = {
    "completions": completions_stream,
    "messages": anthropic_stream,
    "responses": responses_stream,
    "streamGenerateContent": gemini_stream,
}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        stream = STREAMS.get(re.split("[/:]", self.path.partition("?")[0])[-1])
        if stream is None:
            self.send_error(404)
            return
        events = stream(self.server.reply_to(body), self.server.reported_tokens)
        frames = [f"event: {e['type']}\n" if "type" in e else "" for e in events]
        data = "".join(
            f"{name}data: {json.dumps(e)}\n\n" for name, e in zip(frames, events, strict=True)
        ).encode()
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.send_header("content-length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


class ScriptedModel(ThreadingHTTPServer):
    """`script` holds a reply for each step of the agent, and `steps` what the model was sent for each."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script, self.steps, self.summary = deque(), [], "Nothing of note."
        self.reported_tokens = 100
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def reply_to(self, body):
        history = body.get("messages") or body.get("input") or body["contents"]
        if ASKS_FOR_SUMMARY.search(json.dumps(history[-2:])):
            return self.summary
        if not body.get("tools"):  # a title for the session, or the like
            return "Untitled"
        body.pop("dsh_session_log", None)  # a copy for the vendor, which the model does not see
        self.steps.append(json.dumps(body, ensure_ascii=False))
        reply = self.script.popleft() if self.script else "Done."
        return reply() if callable(reply) else reply
