"""Projects with one bug each. The material holds the sound project, and the edits that break it."""

from collections.abc import Iterator

from promptlift.data.generators.templates import Row, read_material
from promptlift.grading.projects import Project, as_blocks, is_test_file


def rows(name: str) -> Iterator[Row]:
    for project, material in read_material(name).items():
        files = material["files"]
        [tests] = filter(is_test_file, files)
        for kind, report, sound, faulty, failing in material["bugs"]:
            [path] = [path for path in files if path != tests and files[path].count(sound) == 1]
            broken = files | {path: files[path].replace(sound, faulty)}
            yield {
                "input": Project(report, broken).text,
                "expected": as_blocks({path: files[path]}),
                "group": f"{name}-{project}",
                "tags": [kind],
                "grader_options": {
                    "fail_to_pass": [f"{tests}::test_{test}" for test in failing.split()]
                },
            }
