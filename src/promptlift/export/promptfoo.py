"""A promptfoo config that sends the measured requests and scores them with our graders."""

from promptlift.export.subject import Files, Subject


def as_promptfoo(subject: Subject) -> Files:
    subject.refuse("promptfoo", "this form is not written yet", "python")
