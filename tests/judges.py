"""Open questions, and a scripted server that both answers and judges them."""

import json
import re

from toy import write_rows


def questions(folder, count=40, **columns):
    """Question N, whose answer is `fact N`. The second half is held out."""
    rows = (
        {
            "question": f"What is known about #{number}#?",
            "answer": f"fact {number}",
            "split": "train" if number < count // 2 else "test",
            **columns,
        }
        for number in range(count)
    )
    return write_rows(folder, ({k: v for k, v in row.items() if v} for row in rows))


def is_judged(body):
    return "<reply>\n" in body["messages"][-1]["content"]


def part(body, name):
    found = re.search(f"<{name}>\n(.*)\n</{name}>", body["messages"][-1]["content"], re.DOTALL)
    return found and found[1]


def number_in(text):
    return int(re.search(r"#(\d+)#", text)[1])


def ruling(passes, explanation="It is as it is."):
    return json.dumps({"verdict": "pass" if passes else "fail", "explanation": explanation})


def fair(body):
    return ruling(part(body, "reference") in part(body, "reply"))


def right_on_even(number, prompt):
    return f"It is fact {number}." if number % 2 == 0 else "Nobody knows."


def script(answer=right_on_even, judge=fair):
    """`answer` takes the question's number and the first message."""

    def respond(body):
        if is_judged(body):
            return judge(body)
        messages = body["messages"]
        return answer(number_in(messages[-1]["content"]), messages[0]["content"])

    return respond
