"""`ugmmt translate`."""

import shutil
import sys
from contextlib import ExitStack
from io import BufferedIOBase
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated, cast

from typer import Argument, Exit, Option

from ugmmt.app import options
from ugmmt.errors import UgmmtError
from ugmmt.progress import note

if TYPE_CHECKING:
    from ugmmt.jobs.inputs import Input, Reading

STANDARD_STREAM = Path("-")


def translate(
    text: Annotated[
        str | None, Argument(help="The text. Without it or --input, standard input is read.")
    ] = None,
    image: Annotated[str | None, Option(metavar="FILE", help="The picture of TEXT.")] = None,
    input: Annotated[
        Path | None,
        Option(help="Plain text, a sentence a line, or a .csv, .tsv, .jsonl or .xlsx table."),
    ] = None,
    images: options.ImageFolder = None,
    output: Annotated[
        Path | None,
        Option(help="A .txt, .csv, .tsv, .jsonl or .xlsx file, or an .html page for review."),
    ] = None,
    reuse: Annotated[
        Path | None,
        Option(help="An earlier output, or a review page's CSV: its unchanged rows are kept."),
    ] = None,
    model: options.Model = "en-de",
    beam: options.Beam = 5,
    as_json: options.Json = False,
    text_column: options.TextColumn = None,
    image_column: options.ImageColumn = None,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    device: options.Device = None,
    source: options.Source = None,
    target: options.Target = None,
    revision: options.Revision = None,
) -> None:
    """Translate a text, standard input or a file, with pictures if there are any."""
    from ugmmt.jobs import inputs
    from ugmmt.jobs.job import Job
    from ugmmt.jobs.model import Model

    if text is not None and input is not None:
        raise UgmmtError("Give either a text or --input, not both.")
    if image is not None and text is None:
        raise UgmmtError("--image goes with a text. In a table, name pictures in a column `image`.")
    input = None if input == STANDARD_STREAM else input
    output = None if output == STANDARD_STREAM else output
    if input is None and (images or text_column or image_column or sheet):
        raise UgmmtError("--images, --sheet and the column options go with a table. Give --input.")

    reading = inputs.Reading(images, text_column, image_column, None, sheet, encoding)
    with ExitStack() as stack:
        if text is not None:
            rows = inputs.from_argument(text, image)
        elif input is not None:
            rows = inputs.from_file(input, reading)
        else:
            rows = _standard_input(stack, reading, output)
        job = Job(rows, Model(model, device, source, target, revision, beam), reading, reuse)
        tally = job.write(output, as_json) if output else job.print(as_json)
    if tally.errors:
        raise Exit(1)


def _standard_input(stack: ExitStack, reading: "Reading", output: Path | None) -> "Input":
    from ugmmt.jobs import inputs

    if sys.stdin.isatty():
        note("Type a sentence a line. Ctrl-D ends.")
    stream = cast(BufferedIOBase, sys.stdin.buffer)
    if output is None:
        return inputs.from_stream(stream, reading.encoding)
    if inputs.is_redirected_from(stream, output):
        raise UgmmtError(f"{output} is the input, which is never overwritten. Choose another name.")
    # Resuming needs a fingerprint of the whole input, so it is read to its end first.
    copy = Path(stack.enter_context(TemporaryDirectory())) / "standard input"
    with copy.open("wb") as file:
        shutil.copyfileobj(stream, file)
    return inputs.from_file(copy, reading)
