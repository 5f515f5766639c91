"""`hmmann segment`"""

from hmmann_ros.cli.options import (
    AsSegments,
    FolderFormat,
    Force,
    Format,
    Jobs,
    LabelsFile,
    ModelFile,
    Options,
    Recordings,
    Scheduler,
    with_options,
)
from hmmann_ros.errors import HmmannError


@with_options
def segment(
    recordings: Recordings,
    output: LabelsFile,
    options: Options,
    model: ModelFile = None,
    segments: AsSegments = False,
    folder_format: FolderFormat = Format.CSV,
    force: Force = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Write the best labels in hindsight. Without -m, fit a model first."""
    from hmmann_ros.cli.learning import prepare
    from hmmann_ros.cli.summaries import say_written
    from hmmann_ros.recordings.labelled import label
    from hmmann_ros.recordings.output import Output

    target = Output(output, segments, folder_format.value, force)
    files = target.plan(recordings, [model, options.config])
    if model and target.is_folder(recordings):
        from hmmann_ros.cli.fleet import label_fleet

        label_fleet(recordings, files, model, target, options, jobs, scheduler)
        return
    if scheduler:
        raise HmmannError("--scheduler labels with a fitted model. Give -m, and give -o a folder.")
    fitted, read = prepare(recordings, model, options)
    results = [label(fitted, recording) for recording in read]
    target.write(files, results)
    say_written(output, results)
