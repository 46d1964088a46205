"""Draw the example pictures beside this file: python examples/draw_pictures.py"""

import math
from itertools import pairwise
from pathlib import Path

from PIL import Image, ImageDraw

CANVAS = 1000
SIDE = 336
SKIN, DARK, SKY, GRASS = "#f0c19b", "#2b2118", "#cfe9fb", "#55a546"


def canvas(colour: str) -> tuple[Image.Image, ImageDraw.ImageDraw]:
    picture = Image.new("RGB", (CANVAS, CANVAS), colour)
    return picture, ImageDraw.Draw(picture)


def limb(draw: ImageDraw.ImageDraw, points: list[tuple[int, int]], width: int, fill: str) -> None:
    draw.line(points, fill, width, joint="curve")
    for end in (points[0], points[-1]):
        draw.circle(end, width / 2, fill)


def man(shirt: str, seam: str) -> Image.Image:
    picture, draw = canvas("#f2f0eb")
    limb(draw, [(205, 620), (180, 800), (200, 940)], 95, SKIN)
    limb(draw, [(795, 620), (820, 800), (800, 940)], 95, SKIN)
    draw.rectangle((300, 900, 700, 1000), "#3a3a3a")
    left = [(430, 385), (270, 420), (205, 470), (125, 660), (260, 710), (295, 630), (290, 940)]
    draw.polygon(left + [(CANVAS - x, y) for x, y in reversed(left)], shirt)
    draw.polygon([(445, 320), (555, 320), (560, 400), (500, 465), (440, 400)], SKIN)
    collar = [(440, 370), (500, 465), (440, 505), (395, 400)]
    draw.polygon(collar, seam)
    draw.polygon([(CANVAS - x, y) for x, y in collar], seam)
    draw.line((500, 465, 500, 940), seam, 8)
    for y in range(540, 920, 90):
        draw.circle((500, y), 10, "white")
    draw.rectangle((570, 560, 655, 650), outline=seam, width=7)

    draw.ellipse((375, 45, 625, 260), DARK)
    for x in (382, 618):
        draw.ellipse((x - 20, 190, x + 20, 260), SKIN)
    draw.ellipse((385, 95, 615, 365), SKIN)
    draw.chord((380, 60, 620, 230), 180, 360, DARK)
    draw.chord((388, 160, 612, 375), 0, 180, "#5b4330")
    draw.ellipse((455, 285, 545, 330), SKIN)
    draw.arc((465, 280, 535, 318), 20, 160, "#8a3b2e", 7)
    for x in (452, 548):
        draw.circle((x, 210), 11, DARK)
        draw.line((x - 26, 180, x + 26, 180), DARK, 10)
    draw.line((500, 215, 488, 255, 508, 257), "#c9946c", 6)
    return picture


def meadow() -> tuple[Image.Image, ImageDraw.ImageDraw]:
    picture, draw = canvas(SKY)
    draw.rectangle((0, 520, CANVAS, CANVAS), GRASS)
    for row, y in enumerate(range(570, CANVAS, 75)):
        for x in range(row * 47 % 110, CANVAS, 110):
            for lean in (-16, 0, 16):
                draw.line((x, y, x + lean, y - 34), "#3b8433", 6)
    return picture, draw


def dog() -> Image.Image:
    picture, draw = meadow()
    coat, shade = "#a5672f", "#7a481d"
    limb(draw, [(330, 580), (345, 700), (400, 790)], 56, shade)
    limb(draw, [(600, 580), (590, 700), (545, 780)], 52, shade)
    limb(draw, [(260, 490), (170, 430), (140, 320)], 42, coat)
    draw.rounded_rectangle((220, 430, 690, 650), 110, coat)
    limb(draw, [(290, 580), (235, 700), (135, 770), (150, 795)], 62, coat)
    limb(draw, [(630, 580), (720, 690), (800, 775), (830, 775)], 58, coat)
    limb(draw, [(610, 510), (690, 360)], 150, coat)
    draw.line((590, 405, 725, 475), "#cf2b2b", 28)
    draw.ellipse((600, 215, 820, 420), coat)
    draw.ellipse((810, 375, 860, 470), "#e9707f")
    draw.rounded_rectangle((730, 305, 915, 410), 50, "#c58d55")
    draw.arc((750, 330, 900, 392), 20, 160, DARK, 7)
    draw.circle((900, 328), 25, DARK)
    draw.circle((752, 285), 15, DARK)
    draw.circle((756, 280), 5, "white")
    draw.ellipse((585, 225, 680, 405), "#58320f")
    return picture


def girl() -> Image.Image:
    picture, draw = canvas(SKY)
    hair = "#7a4320"
    for x in (215, 785):
        draw.ellipse((x - 85, 300, x + 85, 690), hair)
    draw.ellipse((255, 105, 745, 600), hair)
    for x in (255, 745):
        draw.polygon([(x - 60, 265), (x + 60, 355), (x + 60, 265), (x - 60, 355)], "#ee5a9b")
    draw.rounded_rectangle((230, 730, 770, 1200), 170, "#f7cf2e")
    draw.rounded_rectangle((440, 620, 560, 800), 60, SKIN)
    draw.ellipse((290, 190, 710, 680), SKIN)
    draw.chord((285, 140, 715, 490), 180, 360, hair)
    for x, cheek in ((415, 365), (585, 635)):
        draw.circle((cheek, 495), 36, "#f3a08f")
        draw.ellipse((x - 36, 372, x + 36, 436), "white")
        draw.circle((x, 406), 23, DARK)
        draw.circle((x + 8, 397), 7, "white")
    draw.arc((478, 440, 522, 485), 20, 160, "#c9946c", 7)
    draw.chord((405, 440, 595, 620), 0, 180, "#a22c35")
    draw.chord((420, 500, 580, 572), 0, 180, "white")
    return picture


def bicycle() -> Image.Image:
    picture, draw = canvas("#e9e2d4")
    for row, y in enumerate(range(0, 720, 80)):
        for x in range(row % 2 * -100, CANVAS, 200):
            draw.rectangle((x, y, x + 200, y + 80), outline="#d2c8b4", width=5)
    draw.rectangle((0, 720, CANVAS, CANVAS), "#a9a9a9")
    back, front, crank, seat, head = (240, 640), (760, 640), (460, 650), (390, 400), (685, 400)
    for x, y in (back, front):
        for dx, dy in ((165, 0), (143, 82), (82, 143), (0, 165), (-82, 143), (-143, 82)):
            draw.line((x - dx, y - dy, x + dx, y + dy), "#707070", 4)
        draw.circle((x, y), 180, outline=DARK, width=24)
    limb(draw, [seat, back, crank, seat, head, crank], 30, "#1f9a3c")
    limb(draw, [front, (665, 330)], 30, "#1f9a3c")
    limb(draw, [(665, 330), (660, 290), (580, 275)], 22, DARK)
    limb(draw, [seat, (375, 345)], 18, DARK)
    draw.ellipse((305, 315, 455, 360), DARK)
    draw.circle(crank, 40, "#555555")
    limb(draw, [crank, (495, 730), (535, 730)], 16, DARK)
    return picture


def flying_bat() -> Image.Image:
    picture, draw = canvas("#e9d9b8")
    fur, skin = "#3a2a22", "#54403a"
    for side in (-1, 1):

        def at(*points: tuple[int, int], side: int = side) -> list[tuple[int, int]]:
            return [(500 + side * x, y) for x, y in points]

        wrist, tips = (210, 330), [(470, 400), (370, 570), (230, 610), (50, 640)]
        draw.polygon(at((40, 450), wrist, *tips), skin)
        for (x1, y1), (x2, y2) in pairwise(tips):  # The skin sags between the fingers.
            ((x, y),) = at(((x1 + x2) // 2 + (y2 - y1) // 2, (y1 + y2) // 2 + (x1 - x2) // 2))
            draw.circle((x, y), 0.72 * math.hypot(x1 - x2, y1 - y2), "#e9d9b8")
        for tip in [(40, 450), *tips[:3]]:
            limb(draw, at(wrist, tip), 10, DARK)
        draw.polygon(at((15, 370), (70, 275), (68, 400)), fur)
        limb(draw, at((25, 610), (45, 690)), 14, DARK)
    draw.ellipse((435, 430, 565, 640), fur)
    draw.circle((500, 410), 68, fur)
    for x in (474, 526):
        draw.circle((x, 400), 11, "#f4e9c8")
        draw.polygon([(x - 6, 440), (x + 6, 440), (x, 462)], "white")
    return picture


def baseball_bat() -> Image.Image:
    picture, draw = meadow()
    wood = "#d9a55b"
    draw.polygon([(170, 858), (440, 590), (745, 215), (835, 300), (478, 628), (196, 884)], wood)
    draw.circle((790, 257), 62, wood)
    limb(draw, [(185, 870), (330, 730)], 40, DARK)
    limb(draw, [(155, 858), (197, 900)], 26, wood)
    draw.circle((720, 770), 78, "white")
    draw.arc((570, 700, 700, 840), -55, 55, "#d81e1e", 7)
    draw.arc((740, 700, 870, 840), 125, 235, "#d81e1e", 7)
    return picture


def main() -> None:
    pictures = {
        "red-shirt": man("#d81e1e", "#a31212"),
        "green-shirt": man("#1f9a3c", "#157029"),
        "blue-shirt": man("#1c56d6", "#123c9c"),
        "flying-bat": flying_bat(),
        "baseball-bat": baseball_bat(),
        "dog": dog(),
        "girl": girl(),
        "bicycle": bicycle(),
    }
    for name, picture in pictures.items():
        small = picture.resize((SIDE, SIDE), Image.Resampling.BOX)
        small = small.quantize(128, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
        small.save(Path(__file__).with_name(f"{name}.png"), optimize=True)


if __name__ == "__main__":
    main()
