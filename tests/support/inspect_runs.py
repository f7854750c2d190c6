"""Runs Inspect AI against the scripted server."""

import os
from pathlib import Path

from support.chat_server import KEY


def evaluate_with_inspect(task, url, folder, **settings):
    """For a process of its own. `task` is a name or a file. Returns the samples and the metrics."""
    os.environ |= {"LOCAL_API_KEY": KEY, "NO_PROXY": "127.0.0.1", "XDG_DATA_HOME": str(folder)}
    os.chdir(task.parent if isinstance(task, Path) else folder)  # Inspect takes only relative paths
    import inspect_ai

    [log] = inspect_ai.eval(
        task.name if isinstance(task, Path) else task,
        model="openai-api/local/scripted",
        model_base_url=url,
        log_dir=str(folder),
        display="none",
        ctl_server=False,
        **settings,
    )
    assert log.status == "success", log.error
    samples = [sample.model_dump(include={"limit", "scores"}) for sample in log.samples]
    metrics = {name: each.value for score in log.results.scores for name, each in score.metrics.items()}
    return samples, metrics | {"headline": log.results.headline.metric}
