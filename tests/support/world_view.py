"""The page's view of a small stage, and a person who plays on it by mouse and keys."""

import math
import re
import time
from contextlib import contextmanager

from playwright.sync_api import expect

from gymcraft.sandbox._player import FirstPersonView
from gymcraft.world.render.live import LiveRenderer
from support.assisting import obliging
from support.browser import PATIENCE, open_window

DEGREES_A_PIXEL = 0.15


@contextmanager
def open_stage(folder, script=obliging):
    """Steve is on a floor in the sky. Ticks pass only when a test asks."""
    with open_window(folder, script) as game:
        for command in ["kill @e[type=!player]", "fill -9 79 -9 9 79 9 stone", "tp Steve 0.5 80 0.5 0 0"]:
            game.box.run(command)
        alex = game.box.join("Alex")
        LiveRenderer().draw(FirstPersonView(alex).moment(), 8, 8)  # compiling may outlast a page's patience
        alex.leave()
        yield game


def open_view(new_page, game, **options):
    page = new_page(game.url, **options)
    expect(page.locator(".view[data-frames]")).to_be_visible()
    return page


def tick_until(box, condition, ticks=1):
    """`condition` follows `execute if`, or is a function."""
    deadline = time.monotonic() + PATIENCE / 1000
    while not (condition() if callable(condition) else box.run(f"execute if {condition}").ok):
        assert time.monotonic() < deadline, condition
        box.step(ticks)
        time.sleep(0.02 if ticks == 1 else 0.005)


def is_same_angle(a, b):
    return abs((a - b + 180) % 360 - 180) < 0.1


class Person:
    """Reads the world only to know where to aim and when to go on."""

    def __init__(self, box, page):
        self.box, self.page = box, page
        self.menu = page.locator(".menu-window")
        self.pointer = None  # while the mouse is captured

    def read(self, key):
        said = self.box.run(f"data get entity Steve {key}").messages[0]
        return [float(number) for number in re.findall(r"([^\s\[]+)[df]\b", said[said.index("[") :])]

    def capture_mouse(self):
        if not self.pointer:
            self.pointer = self.page.viewport_size["width"] // 2, self.page.viewport_size["height"] // 2
            self.page.mouse.click(*self.pointer)
        expect(self.page.locator(".view-locked")).to_be_visible()

    def look_at(self, *point):
        self.capture_mouse()
        (x, y, z), (yaw, pitch) = self.read("Pos"), self.read("Rotation")
        dx, dy, dz = point[0] - x, point[1] - y - 1.62, point[2] - z
        right = (math.degrees(math.atan2(-dx, dz)) - yaw + 180) % 360 - 180
        down = math.degrees(math.atan2(-dy, math.hypot(dx, dz))) - pitch
        pixels = [round(right / DEGREES_A_PIXEL), round(down / DEGREES_A_PIXEL)]
        self.move_mouse(*pixels)
        wanted = yaw + DEGREES_A_PIXEL * pixels[0], pitch + DEGREES_A_PIXEL * pixels[1]
        tick_until(self.box, lambda: all(map(is_same_angle, self.read("Rotation"), wanted)))

    def move_mouse(self, right, down):
        """Firefox keeps a captured pointer in the middle, and moves it only within the window."""
        (x, y), mouse = self.pointer, self.page.mouse
        if self.page.context.browser.browser_type.name != "firefox":
            self.pointer = x + right, y + down
            mouse.move(*self.pointer)
            return
        while right or down:
            dx, dy = (max(-200, min(rest, 200)) for rest in (right, down))
            mouse.move(x + dx, y + dy)
            mouse.move(x, y)
            right, down = right - dx, down - dy

    def dig(self, x, y, z):
        self.look_at(x + 0.5, y + 0.5, z + 0.5)
        self.page.mouse.down()
        tick_until(self.box, f"block {x} {y} {z} air", ticks=4)
        self.page.mouse.up()

    def place(self, block, x, y, z):
        self.hold(block)
        self.look_at(x + 0.5, y, z + 0.5)
        self.right_click()
        tick_until(self.box, f"block {x} {y} {z} {block}")

    def right_click(self):
        self.page.mouse.down(button="right")
        self.page.mouse.up(button="right")

    def hold(self, item):
        slot = next(
            n for n in range(9) if self.box.run(f"execute if items entity Steve hotbar.{n} {item}").ok
        )
        self.page.keyboard.press(str(slot + 1))
        tick_until(self.box, f"items entity Steve weapon.mainhand {item}")

    def open(self, x, y, z):
        self.look_at(x + 0.5, y + 0.5, z + 0.5)
        self.right_click()
        tick_until(self.box, self.menu.is_visible)
        expect(self.page.locator(".view-locked")).to_have_count(0)

    def open_inventory(self):
        self.page.keyboard.press("e")
        expect(self.menu).to_be_visible()
        expect(self.page.locator(".view-locked")).to_have_count(0)

    def close(self, key="e"):
        self.page.mouse.move(*self.pointer or (0, 0))  # the page captures it again there
        self.page.keyboard.press(key)
        expect(self.menu).to_have_count(0)

    def slot(self, number):
        return self.page.locator(f'.menu-slot[data-slot="{number}"]')

    def expect_slots(self, contents):
        for number, label in contents.items():
            expect(self.slot(number)).to_have_attribute("aria-label", label)

    def pick_up(self, slot):
        slot.click()
        expect(self.page.locator(".menu-carried img")).to_be_visible()

    def drag(self, numbers, button="left"):
        self.slot(numbers[0]).hover()
        self.page.mouse.down(button=button)
        for number in numbers[1:]:
            box = self.slot(number).bounding_box()
            self.page.mouse.move(box["x"] + 9, box["y"] + 9)
        self.page.mouse.up(button=button)

    def put(self, name, *numbers):
        """One item into each of these slots. The rest goes back."""
        source = self.slot(
            self.page.locator(f'.menu-slot[data-name="{name}"]').last.get_attribute("data-slot")
        )
        self.pick_up(source)
        self.drag(numbers, "right")
        self.expect_slots(dict.fromkeys(numbers, f"{name} ×1"))
        if self.page.locator(".menu-carried img").is_visible():
            source.click()
        expect(self.page.locator(".menu-carried img")).to_be_hidden()

    def take(self, number, name):
        expect(self.slot(number)).to_have_attribute("data-name", name)
        self.slot(number).click(modifiers=["Shift"])
        self.expect_slots({number: "Empty"})
