"""`kospace serve`."""

from pathlib import Path

import click

from kospace.cli import options
from kospace.cli.errors import raise_as_usage_error
from kospace.optional_dependencies import import_modules


@click.command("serve")
@click.option("--host", default="127.0.0.1", metavar="H", help="A non-loopback host needs a token.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    metavar="P",
    help="0 selects a free port.",
)
@options.database_option
@click.option(
    "--model",
    "models",
    multiple=True,
    metavar="M",
    help="A name or a directory; may be repeated. By default auto, ko, en and zh.",
)
@click.option(
    "--token",
    envvar="KOSPACE_TOKEN",
    metavar="T",
    help="The access token; also read from KOSPACE_TOKEN. One is generated if needed.",
)
@click.option(
    "--allow-host",
    "allowed_hosts",
    multiple=True,
    metavar="NAME",
    help="An additional host name to accept; may be repeated.",
)
@click.option(
    "--allow-origin",
    "allowed_origins",
    multiple=True,
    metavar="ORIGIN",
    help="A site whose scripts may call the API, such as https://app.example; may be repeated.",
)
@options.dictionary_option
def serve_command(
    host: str,
    port: int,
    database: Path,
    models: tuple[str, ...],
    token: str | None,
    allowed_hosts: tuple[str, ...],
    allowed_origins: tuple[str, ...],
    dictionary_files: tuple[Path, ...],
) -> None:
    """Serve a page and a JSON API that space and check text, and keep confirmed corrections.

    \b
    Examples:
      kospace serve
      kospace serve --host 0.0.0.0 --model my-model
      kospace serve --allow-origin http://localhost:5173 --dict names.txt
    """
    import_modules("serve", "fastapi", "uvicorn")
    from importlib.metadata import entry_points

    from kospace.service import server

    (hashtag_entry_point,) = set(entry_points(group="kospace.service", name="hashtags"))
    with raise_as_usage_error():  # it raises only at start-up, for an option's value
        server.run_server(
            host=host,
            port=port,
            database_path=database,
            model_arguments=models,
            token=token,
            extra_hosts=allowed_hosts,
            extra_origins=allowed_origins,
            dictionary_files=dictionary_files,
            segment_hashtags=hashtag_entry_point.load(),
            print_message=click.echo,
        )
