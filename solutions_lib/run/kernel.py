"""Running code in one of nbval's kernels, and collecting what it shows."""

import ast
import base64
import json
import pickle
import threading
import time
from collections.abc import Callable
from queue import Empty
from typing import Any, TypeVar

from nbformat.v4 import output_from_msg
from nbval.kernel import RunningKernel

from .outputs import Output

_POLL_SECONDS = 0.2
_OUTPUT_KINDS = ("stream", "display_data", "execute_result", "error")
Result = TypeVar("Result")


class KernelLostError(Exception):
    """The kernel can run nothing more. The message completes "the cell ..."."""


def _packed(value: Any) -> str:
    return base64.b64encode(pickle.dumps(value)).decode()


def serve(request: str) -> str:
    """The kernel's side of ``Kernel.call``."""
    function, arguments = pickle.loads(base64.b64decode(request))
    return _packed(function(*arguments))


class Kernel:
    """nbval alone would sit out its timeout on a dead kernel, and excuse failures after a hang."""

    def __init__(self, running: RunningKernel, stop: threading.Event):
        self.running, self.stop = running, stop

    def execute(self, source: str, seconds: float) -> list[Output]:
        return self._request(source, {}, seconds)[0]

    def evaluate(self, expression: str, seconds: float) -> Any:
        """The value of an expression in the chapter's names. It must be fit for JSON."""
        as_json = f"__import__('json').dumps({expression})"
        value = self._request("", {"value": as_json}, seconds)[1]["user_expressions"]["value"]
        if value["status"] != "ok":
            raise KernelLostError(f"could not be inspected: {value['ename']}: {value['evalue']}")
        return json.loads(ast.literal_eval(value["data"]["text/plain"]))

    def call(self, function: Callable[..., Result], *arguments: Any, seconds: float) -> Result:
        """The result of one of the library's functions, called in the kernel."""
        request = _packed((function, arguments))
        reply = self.evaluate(
            f"__import__({__name__!r}, fromlist=['_']).serve({request!r})", seconds
        )
        return pickle.loads(base64.b64decode(reply))

    def _request(
        self, source: str, expressions: dict[str, str], seconds: float
    ) -> tuple[list[Output], dict[str, Any]]:
        client, deadline = self.running.kc, time.monotonic() + seconds
        request = client.execute(
            source,
            store_history=False,
            user_expressions=expressions,
            allow_stdin=False,
            stop_on_error=False,
        )

        def next_message(receive: Callable[..., dict[str, Any]]) -> dict[str, Any]:
            while time.monotonic() < deadline:
                if self.stop.is_set():
                    raise KernelLostError("was interrupted")
                try:
                    message = receive(timeout=_POLL_SECONDS)
                except Empty:
                    if not self.running.is_alive():
                        raise KernelLostError("killed its kernel") from None
                    continue
                if message["parent_header"].get("msg_id") == request:
                    return message
            raise KernelLostError(f"ran past the limit of {seconds:g} s")

        messages = [next_message(client.get_iopub_msg)]
        while messages[-1]["content"].get("execution_state") != "idle":
            messages.append(next_message(client.get_iopub_msg))
        return _outputs(messages), next_message(client.get_shell_msg)["content"]


def _outputs(messages: list[dict[str, Any]]) -> list[Output]:
    """What a notebook would show in the end. Errors and warnings cannot be cleared away."""
    shown: list[tuple[str | None, Output]] = []
    for message in messages:
        kind, content = message["msg_type"], message["content"]
        display = (content.get("transient") or {}).get("display_id")
        if kind in _OUTPUT_KINDS:
            output, last = output_from_msg(message), shown[-1][1] if shown else {}
            if kind == "stream" and last.get("name") == output["name"]:
                last["text"] += output["text"]
            else:
                shown.append((display, output))
        elif kind == "update_display_data":
            for output in (output for id, output in shown if id == display):
                output.update(data=content["data"], metadata=content["metadata"])
        elif kind == "clear_output":
            shown = [(id, o) for id, o in shown if "ename" in o or o.get("name") == "stderr"]
    return [output for _, output in shown]
