"""Reads a reply, and what it is billed as, from a chat completion in OpenAI's format."""

import json
from typing import Any

from promptlift.models.call import BROKEN_OFF, FINISHES, Reply, Request
from promptlift.models.failures import AttemptError
from promptlift.models.messages import calls_of, estimate_tokens, text_of, tokens_in
from promptlift.models.ollama import CUT_PROMPT, looks_cut

MALFORMED = (AttributeError, LookupError, TypeError, ValueError)


def read_completion(completion: dict[str, Any], request: Request) -> Reply | None:
    """The reply, or None if the server failed to give one."""
    try:
        return _read(completion, request)
    except MALFORMED:
        return None


def no_completion(server: str, completion: dict[str, Any], request: Request) -> AttemptError:
    error = AttemptError(f"{server} answered with no completion.")
    error.billed = bill_of(completion, request)
    return error


def bill_of(completion: dict[str, Any], request: Request) -> Reply | None:
    """The tokens of a failed call, if the server counted any or had begun to write."""
    try:
        message = (completion.get("choices") or [{}])[0].get("message") or {}
        usage = completion.get("usage") or {}
        began = usage.get("prompt_tokens") or text_of(message) or _reasoning(message)
        return _counted(usage, message, request) if began else None
    except MALFORMED:
        return None


def _read(completion: dict[str, Any], request: Request) -> Reply | None:
    choice = completion["choices"][0]
    message, reason = choice["message"], choice.get("finish_reason")
    text, refusal, calls = text_of(message), message.get("refusal") or "", calls_of(message)
    if reason in BROKEN_OFF or choice.get("error") or not (text or calls or refusal or reason):
        return None
    counted = _counted(completion.get("usage") or {}, message, request)
    # Ollama's compatible endpoint cannot be told to refuse a prompt that overflows its window.
    is_ollama = completion.get("system_fingerprint") == "fp_ollama"
    if is_ollama and looks_cut(request, counted.input_tokens):
        return counted._replace(finish="rejected", detail=CUT_PROMPT)
    finish = "refused" if refusal else FINISHES.get(reason, "stop")
    if finish == "length" and not text and not calls:  # All of it went on hidden reasoning.
        counted = counted._replace(reasoning_tokens=counted.output_tokens)
    named = str(completion.get("model") or "")
    return counted._replace(
        text=text, finish=finish, detail=str(refusal), tool_calls=calls, model=named
    )


def _counted(usage: dict[str, Any], message: dict[str, Any], request: Request) -> Reply:
    """An empty reply with the server's counts, and with estimates for any that it leaves out."""
    read, written = _count(usage, "prompt_tokens"), _count(usage, "completion_tokens")
    shown = tokens_in(_reasoning(message))
    stated = _count(usage.get("completion_tokens_details"), "reasoning_tokens")
    # Gemini and xAI count the reasoning in the total, but not in the completion.
    apart = max(0, _count(usage, "total_tokens") - read - written) if read else 0
    if not apart and stated > written:
        apart = stated
    if not written and not apart:
        calls = json.dumps(message["tool_calls"]) if message.get("tool_calls") else ""
        written = tokens_in(text_of(message) + calls) + shown
    cached = usage.get("prompt_tokens_details")
    return Reply(
        "",
        input_tokens=read or estimate_tokens(request.messages, request.tools),
        output_tokens=written + apart,
        reasoning_tokens=stated or apart or min(shown, written),
        cache_read_tokens=_count(cached, "cached_tokens")
        or _count(usage, "prompt_cache_hit_tokens"),
        cache_write_tokens=_count(cached, "cache_write_tokens")
        or _count(usage, "cache_creation_input_tokens"),
    )


def _reasoning(message: dict[str, Any]) -> str:
    thoughts = message.get("reasoning_content") or message.get("reasoning") or ""
    if isinstance(parts := message.get("content"), list):  # As Anthropic and Mistral send it.
        thoughts = thoughts or "".join(str(part.get("thinking") or "") for part in parts)
    return str(thoughts or "").strip()


def _count(counts: dict[str, Any] | None, name: str) -> int:
    return max(0, int((counts or {}).get(name) or 0))
