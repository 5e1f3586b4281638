"""Time the embedded engine: python benchmarks/embedded.py [MODEL] [WORKLOAD...]"""

import json
import random
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from promptlift.models.call import Message, Reply, Request
from promptlift.models.embedded import Embedded

PEOPLE = ["Amara Okafor", "Jonas Lindqvist", "Mei Tanaka", "Ruiz", "Priya Nair", "Tom Becker"]
PLACES = ["Lagos", "Oslo", "New Zealand", "Lake Geneva", "Peru", "Kyoto", "South Wales", "Quebec"]
TIMES = ["Last spring", "On Monday", "After the vote", "In 2019", "Despite the rain", "At noon"]
DEEDS = ["opened a bakery in", "flew home to", "wrote a book about", "was seen leaving", "left"]
NAMES = {"type": "array", "items": {"type": "string"}}
SCHEMA = {
    "type": "object",
    "properties": {"people": NAMES, "places": NAMES},
    "required": ["people", "places"],
}
INSTRUCTION = "List the people and the places that the sentence names. Answer in JSON."

rng = random.Random(0)


def example() -> list[Message]:
    person, place = rng.choice(PEOPLE), rng.choice(PLACES)
    sentence = f"{rng.choice(TIMES)}, {person} {rng.choice(DEEDS)} {place}."
    answer = json.dumps({"people": [person], "places": [place]})
    return [{"role": "user", "content": sentence}, {"role": "assistant", "content": answer}]


def prefix(demos: int) -> list[Message]:
    turns = [turn for _ in range(demos) for turn in example()]
    return [{"role": "system", "content": INSTRUCTION}, *turns]


def extractions(prefixes: list[list[Message]], calls: int) -> list[Request]:
    return [Request([*prefixes[n % len(prefixes)], example()[0]], SCHEMA) for n in range(calls)]


def essays(calls: int) -> list[Request]:
    question = "Explain in ten detailed steps how to check this claim: "
    prompts = [question + example()[0]["content"] for _ in range(calls)]
    return [Request([{"role": "user", "content": text}], max_tokens=150) for text in prompts]


def long_prompts(calls: int) -> list[Request]:
    texts = [" ".join(example()[0]["content"] for _ in range(36)) for _ in range(calls)]
    return [Request([{"role": "user", "content": text}], max_tokens=1) for text in texts]


WORKLOADS = {
    "shared": (extractions([prefix(4)], 128), Embedded.concurrency),
    "mixed": (extractions([prefix(demos) for demos in (2, 4, 8, 12)], 128), Embedded.concurrency),
    "retrieved": (extractions([prefix(8) for _ in range(32)], 32), Embedded.concurrency),
    "reasoning": (essays(32), Embedded.concurrency),
    "one": (extractions([prefix(4)], 8), 1),
    "three": (extractions([prefix(4)], 12), 3),
    "prefill": (long_prompts(8), Embedded.concurrency),
}


def send_all(model: Embedded, requests: list[Request], in_flight: int) -> list[Reply]:
    with ThreadPoolExecutor(in_flight) as pool:
        return list(pool.map(model.send, requests))


def main(name: str = "HuggingFaceTB/SmolLM2-360M-Instruct", *chosen: str) -> None:
    started = time.perf_counter()
    model = Embedded(name)
    model.send(Request([{"role": "user", "content": "Hello"}], max_tokens=1))
    print(f"First reply after {time.perf_counter() - started:.1f} s")
    print("workload    s/call  CPU s/call  tokens in  tokens out   in/s  out/s")
    for workload in chosen or WORKLOADS:
        wall, cpu = time.perf_counter(), time.process_time()
        replies = send_all(model, *WORKLOADS[workload])
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        read = sum(reply.input_tokens for reply in replies)
        written = sum(reply.output_tokens for reply in replies)
        calls = len(replies)
        print(
            f"{workload:10}{wall / calls:8.3f}{cpu / calls:12.3f}{read / calls:11.0f}"
            f"{written / calls:12.0f}{read / wall:7.0f}{written / wall:7.0f}"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
