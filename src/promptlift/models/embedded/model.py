"""The embedded model as callers see it: a blocking `send` in front of one engine thread."""

import atexit
import threading
from concurrent.futures import Future
from queue import SimpleQueue

from promptlift.models.call import ModelError, Reply, Request
from promptlift.models.embedded.query import Query
from promptlift.models.embedded.source import Source, require_openvino


class Embedded:
    """A Hub id, a model's folder or a GGUF file. Nothing is loaded before the first call."""

    concurrency = 64

    def __init__(self, name: str) -> None:
        self._source = Source(name)
        self.identity = self._source.identity
        self._inbox: SimpleQueue[tuple[Query, Future[Reply]] | None] = SimpleQueue()
        self._unanswered: set[Future[Reply]] = set()
        self._failure = f"{name} was closed."
        self._stopped = threading.Event()
        self._lock = threading.Lock()
        self._thread = threading.Thread(target=self._serve, name="embedded-model", daemon=True)

    def send(self, request: Request) -> Reply:
        query = Query.of(request)
        answer: Future[Reply] = Future()
        answer.add_done_callback(self._unanswered.discard)
        with self._lock:
            if self._stopped.is_set():
                raise ModelError(self._failure)
            if self._thread.ident is None:
                # A thread that is inside native code when Python exits aborts the process.
                atexit.register(self.close)
                self._thread.start()
            self._unanswered.add(answer)
        self._inbox.put((query, answer))
        return answer.result()

    def close(self) -> None:
        """Fail the calls in flight, and free the model's memory."""
        with self._lock:
            self._stopped.set()
        self._inbox.put(None)
        if self._thread.is_alive():
            self._thread.join()
        atexit.unregister(self.close)

    def _serve(self) -> None:
        try:
            if not self._source.ready:
                self._source.build(cancelled=self._stopped)
            self._run_engine()
        except ModelError as error:
            self._failure = str(error)
        except Exception as error:
            self._failure = (
                f"The embedded engine failed on {self._source.name}: {error!s}. If it happens "
                f"again, delete {self._source.folder} or serve the model with Ollama."
            )
        finally:
            with self._lock:
                self._stopped.set()
            for answer in list(self._unanswered):
                answer.set_exception(ModelError(self._failure))

    def _run_engine(self) -> None:
        require_openvino()
        from promptlift.models.embedded.engine import Engine

        engine = Engine(self._source.network)
        while not self._stopped.is_set():
            if engine.busy and self._inbox.empty():
                engine.step()
            elif call := self._inbox.get():
                engine.submit(*call)
        engine.close()
