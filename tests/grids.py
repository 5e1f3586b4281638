"""Writes experiment files over the toy task."""

import yaml
from toy import on, parity_file


def experiment_file(folder, server, **settings):
    parity_file(folder)
    model = {"base_url": server.url} if "models" in settings else on(server)
    path = folder / "trial.yaml"
    path.write_text(yaml.safe_dump({"datasets": ["parity.jsonl"], "repeats": 1} | model | settings))
    return path
