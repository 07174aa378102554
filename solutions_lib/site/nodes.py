"""The document nodes that a page adds to those of docutils. ``markup.py`` writes them as HTML."""

from docutils import nodes


class Part(nodes.General, nodes.Element):
    """A question with its boxes, hints and solution. ``name`` is such as "20.1(b)"."""


class Fold(nodes.General, nodes.Element):
    """What is closed at first. ``title`` names it, and its class is hint, solution or code."""


class Folds(nodes.General, nodes.Element):
    """A part's hints and solution, side by side while they are closed."""


class Attempt(nodes.General, nodes.Element):
    """Where a reader answers a part: its boxes, and a tick for what no box can judge.

    ``help`` is the address of the advice on typing, or empty.
    """


class AnswerBox(nodes.General, nodes.Element):
    """Holds a prompt and a glossary. It has ``result`` (an id), ``key`` and ``question``."""


class Prompt(nodes.General, nodes.TextElement):
    """What a box asks for."""


class Glossary(nodes.General, nodes.TextElement):
    """The names to type for a box's symbols."""


class Tick(nodes.General, nodes.Element):
    """A reader's own word that a part is done, stored under ``result``."""


class VariantBody(nodes.General, nodes.Element):
    """A variant of a drill, below its title. It has a ``number`` and a ``mark``."""


class ChapterTools(nodes.General, nodes.Element):
    """``downloads`` maps each notebook's label to its path within the site."""


class MathStyles(nodes.General, nodes.Element):
    """``css`` styles the math that the build has typeset."""
