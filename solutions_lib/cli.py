"""The ``solutions`` command. Each command's module loads only when it is called."""

import argparse
import importlib.metadata
import sys
from pathlib import Path
from typing import NoReturn

from .book.source import Book, BookError
from .run.tuning import tune_process

EXAMPLES = """\
examples:
  solutions build                  check every answer and write the site to _build/html
  solutions build --output site    write it to another folder
  solutions build --solutions-through 20
                                   publish only the problems of later lectures
  solutions serve                  rebuild and reload while you edit
  solutions lab                    open the notebooks in JupyterLab
  solutions pdf                    the whole book, with its solutions
  solutions pdf 20 22              a problem sheet for lectures 20 and 22
  solutions export moodle 20 --seed WORD --output quiz.xml
                                   private variants of lecture 20's drills, as a question bank
  solutions exam midterm.yml       a paper and a key for each version
  solutions mutate 20              plant mistakes in lecture 20, and see that each is caught
  solutions new my-course          start a book of your own

Inside a checkout the commands use its chapters; elsewhere, the installed book."""
_LAB_OPTIONS = ("--no-open", "--jobs", "--help", "-h")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see {self.prog} --help)\n")


def _count(text: str) -> int:
    if not (text.isdecimal() and 0 < int(text) < 2**16):
        raise argparse.ArgumentTypeError(f"expected a whole number from 1 to 65535, not {text!r}")
    return int(text)


def _path(text: str) -> Path:
    return Path(text).expanduser()


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="solutions",
        description="Build, check and print a book of executable solutions.",
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument(
        "--version",
        action="version",
        version=f"solutions {importlib.metadata.version('solutions-lib')}",
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, purpose: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=purpose, description=purpose)
        sub.add_argument(
            "--jobs",
            type=_count,
            metavar="N",
            help="chapters to run at once (default: one for each core)",
        )
        return sub

    build = command("build", "Check every answer and write the site.")
    build.add_argument(
        "--output", type=_path, metavar="DIR", help="the site's folder (default: _build/html)"
    )
    build.add_argument(
        "--solutions-through",
        metavar="LECTURE",
        help="the last lecture whose solutions are published, or 0, or 'all' "
        "(default: solutions_through in _config.yml)",
    )
    serve = command("serve", "Serve the site on this machine, and rebuild it as files change.")
    serve.add_argument("--port", type=_count, default=8000, help="default: 8000")
    lab = command("lab", "Put the notebooks in a working folder and open JupyterLab.")
    lab.add_argument(
        "folder", nargs="?", type=_path, default=Path("notebooks"), help="default: notebooks"
    )
    lab.epilog = (
        "Any other option goes to JupyterLab, as in: solutions lab --port 8899 --no-browser"
    )
    lab.allow_abbrev = False
    lab.add_argument("--no-open", action="store_true", help="only write the notebooks")
    pdf = command("pdf", "Print the whole book, or a problem sheet for chosen lectures.")
    pdf.add_argument(
        "lectures", nargs="*", help="lectures for a problem sheet, such as 20 22 review"
    )
    pdf.add_argument(
        "--output", type=_path, metavar="FILE", help="default: book.pdf or problems-20-22.pdf"
    )
    export = command("export", "Write drills as a question bank for Moodle or Canvas.")
    export.add_argument("system", choices=["moodle", "canvas"])
    export.add_argument("lectures", nargs="*", help="such as 20 22.A (default: all drills)")
    export.add_argument(
        "--output",
        type=_path,
        metavar="FILE",
        required=True,
        help=".xml for Moodle, .zip for Canvas",
    )
    export.add_argument("--seed", help="any secret word: draws variants that are not on the site")
    export.add_argument(
        "--variants",
        type=_count,
        metavar="N",
        help="for each drill (default: 20, or all published)",
    )
    exam = command("exam", "Print a paper and a key for each version of an exam or a sheet.")
    exam.add_argument("file", type=_path, help="its title, seed, versions and problems, in YAML")
    exam.add_argument(
        "--output", type=_path, metavar="DIR", help="default: a folder with the file's name"
    )
    mutate = command("mutate", "Plant mistakes, and list those that no check catches.")
    mutate.add_argument("chapters", nargs="*", help="lectures, drills or files (default: all)")
    mutate.add_argument(
        "--strict", action="store_true", help="also fail if too few mistakes in the text are caught"
    )
    purpose = "Start a book of your own, with one exercise and one drill."
    new = commands.add_parser("new", help=purpose, description=purpose)
    new.add_argument("folder", type=_path, help="a new or empty folder")
    return parser


def _apart_from_jupyter(arguments: list[str]) -> tuple[list[str], list[str]]:
    """The arguments of ``lab`` itself, and JupyterLab's. A value must not pass for the folder."""
    own, theirs, words = [], [], list(arguments)
    while words:
        word = words.pop(0)
        if not word.startswith("-") or word.partition("=")[0] in _LAB_OPTIONS:
            own.append(word)
        elif word != "--":
            from jupyterlab.labapp import LabApp

            theirs.append(word)
            takes_value = "=" not in word and word.lstrip("-") not in LabApp.flags
            if takes_value and words and not words[0].startswith("--"):
                theirs.append(words.pop(0))
    return own, theirs


def parse(arguments: list[str]) -> argparse.Namespace:
    jupyter: list[str] = []
    if arguments[:1] == ["lab"]:
        arguments, jupyter = _apart_from_jupyter(arguments)
    if arguments[:1] == ["export"]:  # argparse leaves over the lectures that follow an option.
        options, lectures = _parser().parse_known_args(arguments)
        if not any(word.startswith("-") for word in lectures):
            options.lectures += lectures
            return options
    return _parser().parse_args(arguments, argparse.Namespace(jupyter=jupyter))


def _run(options: argparse.Namespace, book: Book) -> int:
    match options.command:
        case "build":
            from .site.publishing import build

            site = build(book, options.output, options.jobs, options.solutions_through)
            print(f"Every check passed. Open {site / 'index.html'}")
        case "serve":
            from .site.serve import serve

            serve(book, options.port, options.jobs)
        case "lab":
            from .export.lab import lab

            return lab(book, options.folder, options.jobs, not options.no_open, options.jupyter)
        case "pdf":
            from .export.pdf import make_pdf

            print(f"Wrote {make_pdf(book, options.lectures, options.output, options.jobs)}")
        case "export":
            from .export.banks.command import export

            draws = {"seed": options.seed, "count": options.variants, "jobs": options.jobs}
            print(export(book, options.system, options.lectures, options.output, **draws))
        case "exam":
            from .export.exams.papers import make_exam

            for file in make_exam(book, options.file, options.output, options.jobs):
                print(f"Wrote {file}")
        case "mutate":
            from .run.mutation import mutate

            return 0 if mutate(book, options.chapters, options.jobs, options.strict) else 1
        case "new":
            from .export.new_book import new_book

            print(f"Wrote a book in {new_book(options.folder)}. Run 'solutions build' there.")
    return 0


def main(arguments: list[str] | None = None) -> int:
    options = parse(sys.argv[1:] if arguments is None else arguments)
    tune_process()
    try:
        return _run(options, Book.find())
    except (BookError, OSError) as error:
        print(f"solutions: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("solutions: interrupted", file=sys.stderr)
        return 130


if __name__ == "__main__":
    sys.exit(main())
