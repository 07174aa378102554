// Replaces Sphinx's script, which marks a search's letters inside LaTeX and so breaks the math.
const SPHINX_HIGHLIGHT_ENABLED = false;
