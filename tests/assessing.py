from promptlift.data import Dataset, Example, Task


def assess(output, expected, input, *, graders, options, gates=()):
    task = Task(instruction="", graders=graders, gates=gates, grader_options=options)
    row = Example("a", input, expected)
    return Dataset("", task, [row]).assess(row, output)
