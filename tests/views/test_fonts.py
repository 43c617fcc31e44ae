import warnings

import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib.font_manager import fontManager

from stimeq_lib.views import fonts
from stimeq_lib.views.style import NO_FONT, Plate, styled

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


@styled
def labelled(label):
    figure = Plate(2, 1)
    figure.subplots().bar([label], [1])
    figure.suptitle(label, weight="bold")
    return figure


@pytest.fixture
def installed(monkeypatch):
    """The paths of the machine's fonts: none, to begin with."""
    paths = []
    monkeypatch.setattr(fonts, "findSystemFonts", lambda: paths)
    monkeypatch.setattr(fontManager, "ttflist", list(fontManager.ttflist))
    fonts.fallbacks.cache_clear()
    yield paths
    fonts.fallbacks.cache_clear()


def triangle_font(path, character):
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0))
    pen.lineTo((500, 800))
    pen.lineTo((1000, 0))
    pen.closePath()
    glyphs = {".notdef": TTGlyphPen(None).glyph(), "triangle": pen.glyph()}
    font = FontBuilder(1000)
    font.setupGlyphOrder(list(glyphs))
    font.setupCharacterMap({ord(character): "triangle"})
    font.setupGlyf(glyphs)
    font.setupHorizontalMetrics(dict.fromkeys(glyphs, (1000, 0)))
    font.setupHorizontalHeader(ascent=800, descent=-200)
    font.setupNameTable({"familyName": path.stem, "styleName": "Regular", "psName": path.stem})
    font.setupOS2()
    font.setupPost()
    font.save(path)
    return str(path)


def test_a_script_with_no_font_gets_one_note(installed, tmp_path, capsys, caplog):
    labelled("猫 बिल्ली").save(tmp_path, "cat").png()
    assert capsys.readouterr().err == f"Note: {NO_FONT}\n"
    assert not caplog.records


def test_each_script_is_drawn_in_a_font_that_has_it(installed, tmp_path, capsys, caplog):
    (tmp_path / "damaged.ttf").write_text("not a font")
    installed.append(str(tmp_path / "damaged.ttf"))
    installed += [triangle_font(tmp_path / "Han.ttf", "猫"), triangle_font(tmp_path / "Thai.ttf", "ก")]
    figure = labelled("a 猫 ก").save(tmp_path, "cat")
    assert figure.axes[0].get_xticklabels()[0].get_fontfamily() == [fonts.FONT, "Han", "Thai"]
    assert all(name in (tmp_path / "cat.pdf").read_bytes() for name in (b"+Han", b"+Thai"))
    assert not capsys.readouterr().err
    assert not caplog.records


def test_latin_labels_look_for_no_font(monkeypatch):
    monkeypatch.delattr(fonts, "findSystemFonts")
    assert labelled("café – S−\n× λ").png()


def test_any_other_warning_while_drawing_is_a_note(capsys):
    @styled
    def cramped():
        warnings.warn("The panels do not fit.", stacklevel=1)
        return Plate(1, 1)

    with warnings.catch_warnings(action="default"):
        cramped().png()
    assert capsys.readouterr().err == "Note: The panels do not fit.\n"
