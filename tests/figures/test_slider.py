import pytest

from solutions_lib import figure, slider


def shown(monkeypatch, **options):
    outputs = []
    monkeypatch.setitem(slider.__globals__, "display", lambda data, raw: outputs.append(data))
    slider(lambda slope: figure("x", "y")[1].plot([0, slope]), [1, 2.5], **options)
    return outputs[0]


def test_the_markup_is_repeatable_and_escaped(monkeypatch):
    first, second = (shown(monkeypatch, label="a<b", start=2.5) for _ in range(2))
    assert first == second and first["image/png"]
    assert "a<b" not in first["text/html"] and 'max="1" value="1"' in first["text/html"]


def test_the_start_must_be_a_frame(monkeypatch):
    with pytest.raises(ValueError, match="start among them"):
        shown(monkeypatch, label="a", start=3)
