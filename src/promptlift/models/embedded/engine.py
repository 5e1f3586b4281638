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

from promptlift.models.call import Finish, ModelError, Reply
from promptlift.models.embedded.card import Card
from promptlift.models.embedded.chat import Chat
from promptlift.models.embedded.grammar import Constraint, constraint_for
from promptlift.models.embedded.prefixes import BLOCK, Prefixes, block_keys
from promptlift.models.embedded.query import Query
from promptlift.models.embedded.runtime import genai, ov

TOKENS_PER_STEP = 512
FEWEST_CACHED_TOKENS, MOST_CACHED_TOKENS = 16_384, 65_536
CACHE_BYTES = 1.5e9  # With more, a 2B model would pass 8 GB in all.
PLUGIN_SETTINGS = {
    "DYNAMIC_QUANTIZATION_GROUP_SIZE": 64,
    "KV_CACHE_PRECISION": "u8",
    "ENABLE_CPU_PINNING": False,  # Other processes share the cores.
}


@dataclass(eq=False)
class Generation:
    query: Query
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

    @property
    def seed(self) -> int:
        given = () if self.query.settings.seed is None else (self.query.settings.seed,)
        return zlib.crc32(repr((self.prompt, self.query.sample, *given)).encode())


class Engine:
    def __init__(self, folder: Path) -> None:
        self._card = Card.load(folder)
        scheduler = genai.SchedulerConfig()
        scheduler.num_kv_blocks = _cache_blocks(self._card)
        scheduler.max_num_batched_tokens = TOKENS_PER_STEP
        scheduler.enable_prefix_caching = True
        files = folder / self._card.location
        self._pipeline = genai.ContinuousBatchingPipeline(files, scheduler, "CPU", PLUGIN_SETTINGS)
        self._chat = Chat(self._pipeline.get_tokenizer(), self._card.control_tokens)
        self._capacity = scheduler.num_kv_blocks
        self._window = min(self._card.window, (self._capacity - 1) * BLOCK)
        self._prefixes = Prefixes(self._capacity // 2)  # Replies take their share of the cache.
        self._compiles: dict[Constraint, bool] = {}
        self._ids = count()
        self._waiting: list[Generation] = []
        self._running: list[Generation] = []

    @property
    def busy(self) -> bool:
        return bool(self._waiting or self._running)

    def submit(self, query: Query, answer: Future[Reply]) -> None:
        try:
            prompt = self._chat.encode(query.messages)
        except ModelError as error:
            answer.set_exception(error)
            return
        if len(prompt) >= self._window:
            detail = f"The prompt has {len(prompt)} tokens; the model's window is {self._window}."
            answer.set_result(Reply("", "rejected", detail))
            return
        max_tokens = min(query.max_tokens, self._window - len(prompt))
        constraint = None if query.schema is None else self._constraint(query.schema)
        self._waiting.append(
            Generation(query, answer, prompt, block_keys(prompt), max_tokens, constraint)
        )

    def step(self) -> None:
        self._admit()
        self._advance()

    def close(self) -> None:
        """Hand back the cache's blocks, or OpenVINO reports them as leaked."""
        for call in self._running:
            call.handle.cancel()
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
        for call in list(self._running):
            self._collect(call)

    def _admit(self) -> None:
        """Start each call that fits the cache, unless another is computing its prefix right now."""
        computing = {key for call in self._running if not call.generated for key in call.blocks}
        for call in list(self._waiting):
            if self._prefixes.first_missing(call.blocks) in computing:
                continue
            if _blocks_needed([*self._running, call]) > self._capacity:
                return
            self._start(call)
            computing.update(call.blocks)

    def _start(self, call: Generation) -> None:
        config = self._config(call.max_tokens, call.constraint)
        settings = call.query.settings
        config.stop_strings = set(settings.stops)
        config.include_stop_str_in_output = True  # OpenVINO would cut at a token's edge.
        config.frequency_penalty = settings.frequency_penalty
        config.presence_penalty = settings.presence_penalty
        config.repetition_penalty = settings.repetition_penalty
        if call.query.temperature > 0:
            config.do_sample = True
            config.temperature = call.query.temperature
            config.top_k = settings.top_k
            config.top_p = settings.top_p
            config.rng_seed = call.seed
        call.handle = self._add(call.prompt, config)
        self._waiting.remove(call)
        self._running.append(call)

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

    def _collect(self, call: Generation) -> None:
        if call.handle.can_read() and not call.generated:
            self._prefixes.add(call.blocks)
        while call.handle.can_read():
            for output in call.handle.read().values():
                call.generated += output.generated_ids
        status = call.handle.get_status()
        if status == genai.GenerationStatus.RUNNING:
            return
        if status != genai.GenerationStatus.FINISHED:
            raise RuntimeError(f"a call was dropped as {status.name}")
        self._running.remove(call)
        call.answer.set_result(self._reply(call))

    def _reply(self, call: Generation) -> Reply:
        tokens = [token for token in call.generated if token not in self._card.stop_ids]
        text = self._chat.decode(tokens)
        stops = [text.index(stop) for stop in call.query.settings.stops if stop in text]
        finish: Finish = "length" if len(tokens) >= call.max_tokens and not stops else "stop"
        return Reply(
            text[: min(stops, default=None)],
            finish,
            input_tokens=len(call.prompt),
            output_tokens=len(call.generated),
            seconds=time.perf_counter() - call.submitted,
            unconstrained=call.query.schema is not None and call.constraint is None,
        )


def _blocks_needed(calls: list[Generation]) -> int:
    shared = {key for call in calls for key in call.blocks}
    return len(shared) + sum(call.room - len(call.blocks) for call in calls)


def _cache_blocks(card: Card) -> int:
    """A value takes a byte. The cache never takes more than an eighth of the machine's memory."""
    # Windows has no sysconf.
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") if os.name != "nt" else 8e9
    wanted = max(FEWEST_CACHED_TOKENS, CACHE_BYTES / card.cached_values_per_token)
    return int(min(wanted, MOST_CACHED_TOKENS, memory / 8 / card.cached_values_per_token)) // BLOCK
