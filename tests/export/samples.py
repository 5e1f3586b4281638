"""Rows with tools, conversations and images, and a scripted model that calls a tool."""

from scripted import calling

PARAMS = {"param": {"top_p": 0.5}, "reasoning_effort": "low"}
CITIES, GOLDS = ("Oslo", "Rome", "Lima"), ("yes", "no")
PNG = b"\x89PNG\r\n\x1a\n"
CITY = {"type": "object", "properties": {"city": {"type": "string"}}}
TOOLS = [{"type": "function", "function": {"name": "get_weather", "parameters": CITY}}]
CALL = {"name": "get_weather", "arguments": '{"city": "Oslo"}'}
CHATS = [
    [{"role": "user", "content": "{{env.HOME}} {# is it warm?\n---\nfile://x"}],
    [
        {"role": "user", "content": "{% raw %} Is it warm in Oslo? #}"},
        {
            "role": "assistant",
            "content": None,
            "tool_calls": [{"id": "a", "type": "function", "function": CALL}],
        },
        {"role": "tool", "content": "-3", "tool_call_id": "a"},
        {"role": "assistant", "content": "No."},
        {"role": "user", "content": "Привет <&> {{ 7*7 }}. Is it warm in Rome?"},
    ],
]


def tool_rows(own_tools=False):
    golds = {city: [{"name": "get_weather", "arguments": {"city": city}}] for city in CITIES}
    rows = [{"input": text, "expected": gold} for text, gold in (golds | {"Thanks": []}).items()]
    for row in rows[: len(rows) * own_tools]:
        row["tools"] = [*TOOLS, {"type": "function", "function": {"name": row["input"]}}]
    return rows


def calls_weather(body):
    """It is wrong about Rome, and adds some text to its call about Lima."""
    match body["messages"][-1]["content"]:
        case "Thanks":
            return "You are welcome."
        case "Lima":
            reply = calling("get_weather", {"city": "Lima"})
            reply.body["choices"][0]["message"]["content"] = "One moment."
            return reply
    return calling("get_weather", {"city": "Oslo"})


def chat_rows():
    return [{"input": chat, "expected": gold} for chat, gold in zip(CHATS, GOLDS, strict=True)]


def image_rows(folder):
    for number in range(2):
        (folder / f"{number}.png").write_bytes(PNG + b"%d" % number)
    return [
        {"question": f"Is {number} a cat?", "photo": f"{number}.png", "expected": gold}
        for number, gold in enumerate(GOLDS)
    ]
