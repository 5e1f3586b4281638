"""How a run's model is reached as a `dspy.LM`."""

from typing import Any

from promptlift.records.run import ModelRecord


def route_of(model: ModelRecord) -> dict[str, Any] | None:
    """The arguments that rebuild a user's LM. None if it had an engine or a route of its own."""
    import dspy

    from promptlift.models.dspy_provider import identity_of

    addresses = [{name: model.base_url} for name in ("api_base", "base_url") if model.base_url]
    routes = (address | model.settings for address in [*addresses, {}])
    return next(
        (r for r in routes if identity_of(dspy.LM(model.name, **r)) == model.identity), None
    )


def has_address(route: dict[str, Any]) -> bool:
    """Such an LM needs a key of its own, or DSPy would send the provider's to that server."""
    return bool(route.get("api_base") or route.get("base_url"))
