"""cropguard export"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict

from cropguard.deploy.app.preview_server import local_server
from cropguard.deploy.export import Export, export
from cropguard.errors import UsageError
from cropguard_cli import console
from cropguard_cli.options import function_parser

EXAMPLE = """cropguard export --format torchscript
cropguard export --model runs/tomato --int8 --output tomato.onnx
cropguard export --format web --model ready --serve"""


def main(arguments: list[str]) -> None:
    parser = function_parser(export, name="export", example=EXAMPLE)
    parser.add_switch("--serve", "Then serve the web app to this computer.")
    parser.add_switch("--json", "Print one JSON object.")
    options = parser.instantiate(parser.parse_args(arguments))
    if (serve := options.pop("serve")) and options.format != "web":
        raise UsageError("--serve is for --format web.")
    as_json = options.pop("json")
    result = export(**options)
    if as_json:
        console.say_json(asdict(result))
    else:
        show([result])
    if options.format == "android" and not as_json:
        console.say(
            f"Open {result.path / 'android'} in Android Studio, or run ./gradlew assembleDebug there."
        )
    if serve:
        with local_server(result.path) as server, suppress(KeyboardInterrupt):
            console.say(f"Open http://127.0.0.1:{server.server_port}/ in a browser. Ctrl-C stops serving.")
            server.serve_forever()


def show(results: Sequence[Export]) -> None:
    def row(it: Export) -> tuple[str, ...]:
        shares = (it.check.accuracy, it.check.source_accuracy, it.check.agreement)
        costs = (f"{it.megabytes:.1f} MB", f"{it.check.milliseconds:.1f} ms")
        percents = ("-" if share is None else f"{share:.1%}" for share in shares)
        return it.path.name, *costs, *percents, f"{it.check.largest_difference:.0e}"

    console.table(
        ("Export", "Size", "Latency", "Accuracy", "Source's", "Agreement", "Largest gap"), map(row, results)
    )
    photos = results[0].check.photos
    checked_on = f"{photos} of its photos" if photos else "test patterns, since its photos are not here"
    console.say(f"Checked on {checked_on}. Wrote {' and '.join(str(it.path) for it in results)}.")
