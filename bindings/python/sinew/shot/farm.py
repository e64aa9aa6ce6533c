"""A shot as a job template of the Open Job Description, which render farms take."""

from __future__ import annotations

import re
from typing import Any

from .document import Stage
from .scene import Scene


def template(scene: Scene, frames_per_task: int, is_beside_shot: bool) -> dict[str, Any]:
    """A template may give only paths below itself as defaults."""
    shot = scene.shot
    stages = [stage for stage in shot.stages if shot.is_cached(stage.nodes[0]) or stage.nodes[0].writes_capture]
    labels = {stage: f"{index + 1} {stage.name:.50}" for index, stage in enumerate(stages)}
    steps = []
    for stage, label in labels.items():
        needs = [labels[below] for below in shot.below(stage) if below in labels]
        if not stage.is_ordered and shot.is_cached(stage.nodes[0]):
            firsts = f"{scene.frames[0]}-{scene.frames[-1]}:{frames_per_task}"
            space = {"taskParameterDefinitions": [{"name": "Frame", "type": "INT", "range": firsts}]}
            arguments = "--frames={{Task.Param.Frame}}:", f"--chunk={frames_per_task}"
            steps.append(_step(f"{label} frames", stage, needs, *arguments) | {"parameterSpace": space})
            needs = [f"{label} frames"]
        steps.append(_step(label, stage, needs))
    file = {"name": "Shot", "type": "PATH", "objectType": "FILE", "dataFlow": "IN"}
    return {
        "specificationVersion": "jobtemplate-2023-09",
        # Braces would be read as a reference to a parameter.
        "name": re.sub(r"[^\w .-]", "_", f"Sinew {shot.file.stem:.100}"),
        "parameterDefinitions": [
            file | ({"default": shot.file.name} if is_beside_shot else {}),
            {"name": "Sinew", "type": "STRING", "default": "sinew", "description": "The command on the workers"},
        ],
        "steps": steps,
    }


def _step(label: str, stage: Stage, needs: list[str], *arguments: str) -> dict[str, Any]:
    action = {
        "command": "{{Param.Sinew}}",
        "args": ["run", "{{Param.Shot}}", f"--only={stage.nodes[0].name}", *arguments],
    }
    dependencies = {"dependencies": [{"dependsOn": other} for other in needs]} if needs else {}
    return {"name": label, **dependencies, "script": {"actions": {"onRun": action}}}
