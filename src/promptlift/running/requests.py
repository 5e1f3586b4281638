"""Gives a program the request settings and the tools of its job, and checks that they can go."""

from promptlift.data import Dataset
from promptlift.errors import PromptliftError
from promptlift.models import Model
from promptlift.models.call import THINKING_TOKENS
from promptlift.options import Job
from promptlift.programs import AnyProgram, Program, UserProgram
from promptlift.programs.prompts import check_saved, input_names
from promptlift.programs.tools import equipped
from promptlift.running.given import Given
from promptlift.running.models import ChosenModel

SERVER_TOKENS = 1024
EMBEDDED_TOKENS = 384


def ready_to_send(
    program: AnyProgram,
    own_limit: int | None,
    job: Job,
    given: Given,
    dataset: Dataset,
    chosen: ChosenModel,
) -> AnyProgram:
    """The job's settings come first, then those of its `dspy.LM`, and then the program's own."""
    settings = program.params | {"temperature": program.temperature, "max_tokens": own_limit}
    settings |= chosen.settings | job.params
    settings |= job.model_dump(include={"temperature", "max_tokens"}, exclude_none=True)
    temperature, limit = settings.pop("temperature"), settings.pop("max_tokens")
    # A module on a user's own LM gets no default of ours, so that it goes as DSPy would send it.
    if not (chosen.is_lm and isinstance(program, UserProgram)):
        is_told_to_think = settings.get("reasoning_effort", "none") != "none"
        temperature = temperature or 0.0
        limit = limit or reply_limit(dataset, chosen.model, is_told_to_think)
    program = program.changed(temperature=temperature, max_tokens=limit, params=settings)
    if isinstance(program, Program):
        is_saved = own_limit is not None
        if "claude" in chosen.model.name.lower() and not is_saved:
            # Claude may refuse a schema that asks for its reasoning.
            program = program.reasoning_under("explanation")
        return with_tools(program, given, dataset, chosen.model)
    from promptlift.programs.user_inputs import check_inputs

    check_inputs(program, input_names(dataset))
    if given.tool_definitions:
        raise PromptliftError(
            f"--tools is for a prompt. Give {program.name} its tools in its code."
        )
    if not any(own.get("lm") for own in program.state.values()) and program.state:
        chosen.model.require(images=has_images(dataset))
    return program


def with_tools(program: Program, given: Given, dataset: Dataset, model: Model) -> Program:
    check_saved(program, dataset)
    program = equipped(program, [], given.functions)
    definitions = given.tool_definitions or program.tool_definitions
    offers_tools = bool(definitions) or any(row.tools for row in dataset)
    model.require(tools=offers_tools, images=has_images(dataset))
    if not offers_tools:
        return program
    stage = program.answering.model_copy(update={"calls_tools": True})
    return program.with_stage(program.last_stage, stage).changed(tool_definitions=definitions)


def has_images(dataset: Dataset) -> bool:
    return any(row.image_inputs for row in dataset)


def reply_limit(dataset: Dataset, model: Model, is_told_to_think: bool) -> int:
    """Room for the longest train gold. A server's model may think first, so it gets more."""
    longest = max((len(str(row.expected)) for row in dataset.train), default=0)
    if model.kind == "embedded":
        return dataset.task.max_tokens or max(EMBEDDED_TOKENS, longest)
    room = max(SERVER_TOKENS, dataset.task.max_tokens or 0, min(longest, 8 * SERVER_TOKENS))
    return max(room, THINKING_TOKENS) if is_told_to_think or model.provider.traits.thinks else room
