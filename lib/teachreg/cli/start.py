"""`teachreg start`: a folder of notebooks to learn in."""

import importlib.util
import subprocess
import sys
from pathlib import Path
from typing import Annotated

import typer


def start(
    folder: Annotated[Path, typer.Argument(help="Where to put the notebooks.")],
    open_lab: Annotated[
        bool, typer.Option("--open/--no-open", help="Open the folder in JupyterLab.")
    ] = True,
) -> None:
    """Copy the chapters and exercises to a folder, keeping any file that is already there."""
    from teachreg import materials
    from teachreg.book.notebooks import chapter_notebooks
    from teachreg.display.numbers import counted

    notebooks = {folder / "chapters" / name: text for name, text in chapter_notebooks().items()}
    for path in sorted(materials.EXERCISES.glob("*.ipynb")):
        notebooks[folder / "exercises" / path.name] = path.read_text(encoding="utf-8")
    copied = sum(_write_if_absent(path, text) for path, text in notebooks.items())
    kept = len(notebooks) - copied
    news = f"Copied {counted(copied, 'notebook')} to {folder}."
    typer.echo(news + f" Kept your {kept}." * bool(kept))
    if open_lab:
        if importlib.util.find_spec("jupyterlab") is None:
            raise ModuleNotFoundError(name="jupyterlab")
        raise typer.Exit(subprocess.call([sys.executable, "-m", "jupyterlab"], cwd=folder))


def _write_if_absent(path: Path, text: str) -> bool:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        return False
    return True
