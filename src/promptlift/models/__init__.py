"""The one gateway that every model call passes: cache, caps, retries, ledger and tracing."""

from promptlift.models.call import (
    CapReachedError,
    Message,
    ModelError,
    NoReplyError,
    Reply,
    Request,
)
from promptlift.models.gateway import Model
from promptlift.models.ledger import Ledger
from promptlift.models.messages import assistant_turn, estimate_tokens
from promptlift.models.prices import Price
from promptlift.models.schemas import response_format
from promptlift.models.spec import ModelSpec

__all__ = [
    "CapReachedError",
    "Ledger",
    "Message",
    "Model",
    "ModelError",
    "ModelSpec",
    "NoReplyError",
    "Price",
    "Reply",
    "Request",
    "assistant_turn",
    "estimate_tokens",
    "response_format",
]
