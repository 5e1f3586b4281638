"""Continuous batching on OpenVINO. One thread owns an Engine and calls `step` in a loop."""

import os
import time
import zlib
from concurrent.futures import Future
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from promptlift.models.call import Finish, Reply, Request
from promptlift.models.embedded.card import Card
from promptlift.models.embedded.chat import Chat
from promptlift.models.embedded.grammar import Constraint, constraint_for
from promptlift.models.embedded.prefixes import BLOCK, Prefixes, block_keys
from promptlift.models.embedded.runtime import genai, ov

TOKENS_PER_STEP = 512
SAMPLED_FROM = 40  # The likeliest tokens, as in Ollama.
MOST_CACHED_TOKENS = 65_536
PLUGIN_SETTINGS = {
    "DYNAMIC_QUANTIZATION_GROUP_SIZE": 64,
    "KV_CACHE_PRECISION": "u8",
    "ENABLE_CPU_PINNING": False,  # Other processes share the cores.
}


@dataclass(eq=False)
class Job:
    request: Request
    answer: Future[Reply]
    prompt: list[int]
    blocks: list[int]
    max_tokens: int
    constraint: Constraint | None
    generated: list[int] = field(default_factory=list)
    submitted: float = field(default_factory=time.perf_counter)
    handle: Any = None

    @property
    def room(self) -> int:
        """The most blocks of the cache that it can come to hold."""
        return (len(self.prompt) + self.max_tokens) // BLOCK + 1


class Engine:
    def __init__(self, folder: Path) -> None:
        self._card = Card.load(folder)
        scheduler = genai.SchedulerConfig()
        scheduler.num_kv_blocks = _cache_blocks(self._card)
        scheduler.max_num_batched_tokens = TOKENS_PER_STEP
        scheduler.enable_prefix_caching = True
        self._pipeline = genai.ContinuousBatchingPipeline(folder, scheduler, "CPU", PLUGIN_SETTINGS)
        self._chat = Chat(self._pipeline.get_tokenizer(), self._card.control_tokens)
        self._capacity = scheduler.num_kv_blocks
        self._window = min(self._card.window, (self._capacity - 1) * BLOCK)
        self._prefixes = Prefixes(self._capacity // 2)  # Replies take their share of the cache.
        self._compiles: dict[Constraint, bool] = {}
        self._ids = count()
        self._waiting: list[Job] = []
        self._running: list[Job] = []

    @property
    def busy(self) -> bool:
        return bool(self._waiting or self._running)

    def submit(self, request: Request, answer: Future[Reply]) -> None:
        prompt = self._chat.encode(request.messages)
        if len(prompt) >= self._window:
            detail = f"The prompt has {len(prompt)} tokens; the model's window is {self._window}."
            answer.set_result(Reply("", "rejected", detail))
            return
        max_tokens = min(request.max_tokens, self._window - len(prompt))
        constraint = None if request.schema is None else self._constraint(request.schema)
        self._waiting.append(
            Job(request, answer, prompt, block_keys(prompt), max_tokens, constraint)
        )

    def step(self) -> None:
        self._admit()
        self._advance()

    def close(self) -> None:
        """Hand back the cache's blocks, or OpenVINO reports them as leaked."""
        for job in self._running:
            job.handle.cancel()
        self._pipeline.step()

    def _constraint(self, schema: dict[str, Any]) -> Constraint | None:
        constraint = constraint_for(schema)
        if constraint is None or constraint.kind == "grammar":
            return constraint
        if constraint not in self._compiles:
            self._compiles[constraint] = self._try_alone(constraint)
        return constraint if self._compiles[constraint] else None

    def _try_alone(self, constraint: Constraint) -> bool:
        """A schema is compiled in the middle of a step, where a failure would spoil the batch."""
        while self._running:
            self._advance()
        handle = self._add([0], self._config(1, constraint))
        try:
            self._pipeline.step()
        except RuntimeError:
            handle.cancel()
            self._pipeline.step()
            return False
        return True

    def _advance(self) -> None:
        self._pipeline.step()
        for job in list(self._running):
            self._collect(job)

    def _admit(self) -> None:
        """Start each job that fits the cache, unless another is computing its prefix right now."""
        computing = {key for job in self._running if not job.generated for key in job.blocks}
        for job in list(self._waiting):
            if self._prefixes.first_missing(job.blocks) in computing:
                continue
            if _blocks_needed([*self._running, job]) > self._capacity:
                return
            self._start(job)
            computing.update(job.blocks)

    def _start(self, job: Job) -> None:
        config = self._config(job.max_tokens, job.constraint)
        if job.request.temperature > 0:
            config.do_sample = True
            config.temperature = job.request.temperature
            config.top_k = SAMPLED_FROM
            config.rng_seed = zlib.crc32(repr((job.prompt, job.request.sample)).encode())
        job.handle = self._add(job.prompt, config)
        self._waiting.remove(job)
        self._running.append(job)

    def _config(self, max_tokens: int, constraint: Constraint | None) -> genai.GenerationConfig:
        config = genai.GenerationConfig()
        config.max_new_tokens = max_tokens
        config.stop_token_ids = set(self._card.stop_ids)
        if constraint:
            form = {constraint.kind: constraint.text}
            config.structured_output_config = genai.StructuredOutputConfig(**form)
        return config

    def _add(self, prompt: list[int], config: genai.GenerationConfig) -> Any:
        tensor = ov.Tensor(np.array([prompt], np.int64))
        return self._pipeline.add_request(next(self._ids), tensor, config)

    def _collect(self, job: Job) -> None:
        if job.handle.can_read() and not job.generated:
            self._prefixes.add(job.blocks)
        while job.handle.can_read():
            for output in job.handle.read().values():
                job.generated += output.generated_ids
        status = job.handle.get_status()
        if status == genai.GenerationStatus.RUNNING:
            return
        if status != genai.GenerationStatus.FINISHED:
            raise RuntimeError(f"a call was dropped as {status.name}")
        self._running.remove(job)
        job.answer.set_result(self._reply(job))

    def _reply(self, job: Job) -> Reply:
        text = [token for token in job.generated if token not in self._card.stop_ids]
        finish: Finish = "length" if len(text) >= job.max_tokens else "stop"
        return Reply(
            self._chat.decode(text),
            finish,
            input_tokens=len(job.prompt),
            output_tokens=len(job.generated),
            seconds=time.perf_counter() - job.submitted,
            unconstrained=job.request.schema is not None and job.constraint is None,
        )


def _blocks_needed(jobs: list[Job]) -> int:
    shared = {key for job in jobs for key in job.blocks}
    return len(shared) + sum(job.room - len(job.blocks) for job in jobs)


def _cache_blocks(card: Card) -> int:
    """As many as fit in an eighth of the machine's memory."""
    # Windows has no sysconf.
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") if os.name != "nt" else 8e9
    return int(min(MOST_CACHED_TOKENS, memory / 8 / card.cached_values_per_token)) // BLOCK
