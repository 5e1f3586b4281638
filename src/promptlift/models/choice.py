"""From a user's choice of model to the provider that serves it."""

from promptlift.models.call import ModelError, Reply, Request
from promptlift.models.compatible import Compatible
from promptlift.models.ollama import Ollama, running_chat_models
from promptlift.models.provider import Provider, Traits
from promptlift.models.replicas import Replicas
from promptlift.models.services import SERVICES
from promptlift.models.spec import ModelSpec

DEFAULT_MODEL = "local/HuggingFaceTB/SmolLM2-360M-Instruct"
BETTER_MODEL = "local/ibm-granite/granite-3.3-2b-instruct"
PROVIDERS = tuple(f"{name}/" for name in ("local", "ollama", *SERVICES))
"""The starts of a model's name that are known to say who serves it."""


def choose_provider(spec: ModelSpec) -> Provider:
    if spec.base_urls:
        return _at_base_urls(spec)
    name = spec.name or models_at_hand()[0]
    prefix, _, rest = name.partition("/")
    if prefix == "local":
        return InProcess(name)
    if prefix in ("ollama", "ollama_chat"):
        return Ollama(rest, spec)
    from promptlift.models.hosted import Hosted

    return Hosted(name, spec)


class InProcess(Provider):
    """The embedded engine."""

    kind = "embedded"
    remote = False
    limit_covers_reasoning = True
    traits = Traits(takes_tools=False, takes_images=False)

    def __init__(self, name: str) -> None:
        from promptlift.models.embedded import Embedded

        self._engine = Embedded(name.removeprefix("local/"))
        self.name = name
        self.identity = self._engine.identity
        self.concurrency = self._engine.concurrency
        self.description = f"{name}, embedded"
        if name == DEFAULT_MODEL:
            self.description += f" (a demo-size model: a better one is --model {BETTER_MODEL})"

    def send(self, request: Request) -> Reply:
        return self._engine.send(request)

    def abandon(self) -> None:
        self._engine.close()  # Else Ctrl-C would wait for a whole batch, or for a download.

    def close(self) -> None:
        self._engine.close()


def models_at_hand() -> list[str]:
    """The models that need no key, the default first."""
    return [*(f"ollama/{tag}" for tag in running_chat_models()), DEFAULT_MODEL]


def _at_base_urls(spec: ModelSpec) -> Provider:
    if not spec.name:
        raise ModelError("--base-url needs --model too: the name that the server knows it by.")
    if len(set(spec.base_urls)) == 1:
        return Compatible(spec.name, spec)
    return Replicas(spec.name, spec)
