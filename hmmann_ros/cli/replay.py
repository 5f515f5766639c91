"""`hmmann replay`"""

from hmmann_ros.cli.options import (
    AsSegments,
    FolderFormat,
    Force,
    Format,
    LabelsFile,
    Method,
    ModelFile,
    Options,
    Recordings,
    with_options,
)
from hmmann_ros.errors import HmmannError


@with_options
def replay(
    recordings: Recordings,
    output: LabelsFile,
    options: Options,
    model: ModelFile = None,
    segments: AsSegments = False,
    folder_format: FolderFormat = Format.CSV,
    force: Force = False,
) -> None:
    """Write what the node would have published, learning as it goes."""
    import hmmann_ros
    from hmmann_ros.cli.console import progress, say
    from hmmann_ros.cli.learning import read
    from hmmann_ros.cli.summaries import say_written
    from hmmann_ros.recordings.output import Output
    from hmmann_ros.recordings.replay import replay_recordings

    if options.method != Method.DEFAULT:
        raise HmmannError(f"The node has no --method {options.method}. Fit with it, then use -m.")
    if model is None and not options.settings.learn:
        raise HmmannError(
            "With 'learn: false' there is nothing to label with. Give a model with -m."
        )
    target = Output(output, segments, folder_format.value, force)
    files = target.plan(recordings, [model, options.config])
    start = hmmann_ros.load(model) if model else None
    steps = read(recordings, options.request(start.schema if start else None, model))
    with progress("Replaying") as report:
        results = replay_recordings(steps, start, options.settings, report, say)
    target.write(files, results)
    say_written(output, results)
