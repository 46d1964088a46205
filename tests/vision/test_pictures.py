import io
import struct
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image, ImageOps

from ugmmt.vision.pictures import KEPT_SIDE, PictureError, open_picture


def saved(picture, kind, **options):
    file = io.BytesIO()
    picture.save(file, kind, **options)
    return file.getvalue()


def quarters():
    picture = Image.new("RGB", (64, 32), "red")
    picture.paste("blue", (32, 0, 64, 16))
    picture.paste("white", (0, 16, 32, 32))
    return picture


def distance(first, second):
    return np.abs(np.asarray(first, int) - np.asarray(second, int)).mean()


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation_is_applied_exactly_once(kind, orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    content = saved(quarters(), kind, exif=exif)
    upright = ImageOps.exif_transpose(Image.open(io.BytesIO(content)))
    opened = open_picture(content)
    assert opened.size == ((32, 64) if orientation > 4 else (64, 32))
    assert distance(opened, upright) == distance(open_picture(opened), upright) == 0


def test_broken_exif_costs_no_picture():
    assert distance(open_picture(saved(quarters(), "PNG", exif=b"nonsense")), quarters()) == 0


@pytest.mark.parametrize(
    ("mode", "kind"),
    [("CMYK", "JPEG"), ("CMYK", "TIFF"), ("P", "GIF"), ("RGB", "WEBP"), ("RGB", "BMP")],
)
def test_colours_survive_any_mode(mode, kind):
    opened = open_picture(saved(quarters().convert(mode), kind))
    assert opened.mode == "RGB"
    assert distance(opened, quarters()) < 8


@pytest.mark.parametrize(
    ("picture", "options", "colour"),
    [
        (Image.new("RGBA", (4, 4), (0, 0, 0, 0)), {}, (255, 255, 255)),
        (Image.new("RGBA", (4, 4), (255, 0, 0, 51)), {}, (255, 204, 204)),
        (Image.new("LA", (4, 4), (0, 0)), {}, (255, 255, 255)),
        (Image.new("P", (4, 4), 0), {"transparency": 0}, (255, 255, 255)),
        (Image.new("RGB", (4, 4), (0, 9, 0)), {"transparency": (0, 9, 0)}, (255, 255, 255)),
        (Image.new("I;16", (4, 4), 7), {"transparency": 7}, (255, 255, 255)),
        (Image.new("L", (4, 4), 90), {}, (90, 90, 90)),
    ],
)
def test_transparency_goes_onto_white(picture, options, colour):
    assert open_picture(saved(picture, "PNG", **options)).getpixel((1, 1)) == colour


@pytest.mark.parametrize("kind", ["PNG", "TIFF", "PPM"])
def test_sixteen_bits_are_scaled_and_not_clipped(kind):
    ramp = np.arange(256, dtype=np.uint16)[None]
    opened = open_picture(saved(Image.fromarray(ramp * 257), kind))
    assert np.array_equal(np.asarray(opened)[..., 0], ramp)


@pytest.mark.parametrize("name", ["größe #1 [a].JPG", "写真", "-x%20.png.txt"])
def test_content_decides_and_not_the_name(tmp_path, name):
    (tmp_path / name).write_bytes(saved(quarters(), "PNG"))
    assert distance(open_picture(str(tmp_path / name)), quarters()) == 0


def test_the_callers_picture_is_left_alone():
    given_picture = quarters()
    given_picture.info["note"] = "kept"
    open_picture(given_picture).paste("black", (0, 0, 64, 32))
    assert distance(given_picture, quarters()) == 0
    assert given_picture.info == {"note": "kept"}


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("https://shop.invalid/a.jpg", "never fetched"),
        ("missing.jpg", "missing.jpg was not found"),
        ("x" * 5000, "not found"),
        (".", "not found"),
        (b"", "damaged"),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 1 1\n", "format that is not read"),
        (saved(quarters(), "JPEG")[:-60], "(?i)truncated"),
    ],
    ids=range(7),
)
def test_what_is_no_picture_is_refused_with_the_cause(source, message):
    with pytest.raises(PictureError, match=message):
        open_picture(source)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("side", [11_500, 60_000])
def test_too_many_pixels_are_refused_from_the_header(side):
    png = bytearray(saved(quarters(), "PNG"))
    png[16:24] = struct.pack(">II", side, side)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    jpeg = bytearray(saved(quarters(), "JPEG"))
    frame = jpeg.index(b"\xff\xc0")
    jpeg[frame + 5 : frame + 9] = struct.pack(">HH", 20_000, side)
    limit = Image.MAX_IMAGE_PIXELS
    for content in (png, jpeg):
        with pytest.raises(PictureError, match=r"pixels.*Scale it down"):
            open_picture(bytes(content))
    assert limit == Image.MAX_IMAGE_PIXELS


@pytest.mark.parametrize("kind", ["JPEG", "BMP"])
def test_a_large_picture_comes_out_smaller_but_alike(kind):
    large = quarters().resize((4 * KEPT_SIDE, 2 * KEPT_SIDE), Image.Resampling.NEAREST)
    opened = open_picture(saved(large, kind))
    assert opened.size == (2 * KEPT_SIDE, KEPT_SIDE)
    assert distance(opened.resize((64, 32), Image.Resampling.BOX), quarters()) < 2


@given(st.sampled_from(["JPEG", "PNG", "WEBP", "GIF"]), st.integers(0, 9999), st.integers(0, 255))
def test_a_damaged_file_gives_a_picture_or_a_picture_error(kind, position, byte):
    content = bytearray(saved(quarters(), kind))
    content[position % len(content)] = byte
    try:
        assert open_picture(bytes(content)).mode == "RGB"
    except PictureError as error:
        assert str(error).startswith("The picture ")


@pytest.mark.parametrize("turned", [False, True])
def test_a_strip_comes_out_small(turned):
    strip = Image.new("1", (40, 79_000))
    strip.paste(1, (0, 0, 40, 39_500))
    strip = strip.transpose(Image.Transpose.TRANSPOSE) if turned else strip
    levels = np.asarray(open_picture(saved(strip, "PNG")))[..., 0]
    levels = levels.T if turned else levels
    assert levels.shape == (3950, 2)
    assert (levels[:1975] == 255).all() and (levels[1975:] == 0).all()
    with pytest.raises(PictureError, match="too many pixels"):
        open_picture(Image.new("1", (1, 250_001)))


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "L", "P", "CMYK"])
def test_shrinking_by_tiles_equals_shrinking_the_whole(monkeypatch, mode):
    monkeypatch.setattr("ugmmt.vision.pictures.KEPT_SIDE", 10)
    monkeypatch.setattr("ugmmt.vision.pictures._TILE_SIDE", 8)
    noise = np.random.default_rng(0).integers(0, 256, (31, 50, 4), np.uint8)
    picture = Image.fromarray(noise if mode == "RGBA" else noise[..., :3]).convert(mode)
    whole = picture.convert("RGBA" if mode == "RGBA" else "RGB").reduce(3).convert("RGBA")
    expected = Image.alpha_composite(Image.new("RGBA", whole.size, "white"), whole).convert("RGB")
    assert open_picture(picture).tobytes() == expected.tobytes()


def test_webp_has_a_lower_limit(monkeypatch):
    monkeypatch.setattr("ugmmt.vision.pictures.MAX_WEBP_PIXELS", 64 * 32 - 1)
    assert open_picture(saved(quarters(), "PNG")).size == (64, 32)
    with pytest.raises(PictureError, match=r"too many pixels \(64 by 32\)"):
        open_picture(saved(quarters(), "WEBP"))
