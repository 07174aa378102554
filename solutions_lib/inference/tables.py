"""Results that print as a small table, in a terminal and in a notebook."""

import html


class Table:
    def table(self) -> tuple[str, list[list[str]], list[str]]:
        """A title, rows with the header first, and notes."""
        raise NotImplementedError

    def __repr__(self) -> str:
        title, rows, notes = self.table()
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        return "\n".join([title, *lines, *notes])

    def _repr_html_(self) -> str:
        title, rows, notes = self.table()
        body = "".join(
            "<tr>" + "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in row) + "</tr>"
            for row, tag in zip(rows, ["th"] + ["td"] * len(rows), strict=False)
        )
        paragraphs = "".join(f"<p>{html.escape(note)}</p>" for note in notes)
        return f'<p>{html.escape(title)}</p><table class="dataframe">{body}</table>{paragraphs}'
