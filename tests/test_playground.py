"""The playground, driven as a user would, gives the command's answers and messages."""

import json
import re
import shlex
from urllib.parse import urlencode

import pytest
from browser import CHROMIUM, SITE, WIDE, playground, settle
from helpers import ROOT, missing, run
from playwright.sync_api import expect

NARROW = {"width": 320, "height": 640}
CASES = (ROOT / "crates/cli/tests/data/contest.jsonl").read_text().splitlines()
VIEWS = ["curves", "ranges", "problems"]


@pytest.fixture(scope="module")
def site():
    if not (SITE / "curvefold.js").exists():
        missing("the playground is not built: scripts/playground needs Rust's WebAssembly target")
    if not CHROMIUM:
        missing("Chromium is not installed")
    expect.set_options(timeout=60_000)
    with playground() as opened:
        yield opened


@pytest.fixture
def visit(site):
    """Opens the page in some state. No page may raise an error, or ask for anything elsewhere."""
    browser, address = site
    pages, faults = [], []

    def visit(options=None, **state):
        page = browser.new_page(**{"viewport": WIDE} | (options or {}))
        pages.append(page)
        page.on("pageerror", faults.append)
        page.on("console", lambda line: line.type == "error" and faults.append(line.text))
        page.on("request", lambda sent: sent.url.startswith(address) or faults.append(sent.url))
        page.goto(f"{address}#{urlencode(state)}")
        settle(page)
        return page

    yield visit
    for page in pages:
        page.close()
    assert faults == []


def control(page, name):
    return page.locator(f"form:not([hidden]) [name={name}]")


def choose(page, name):
    page.locator("form:not([hidden]) .choice").get_by_text(name, exact=True).click()


def pixels(page):
    settle(page)
    return page.evaluate("document.querySelector('form:not([hidden]) canvas').toDataURL()")


def place(page, across, down):
    """The pixel at these shares of the first picture."""
    box = page.locator("form:not([hidden]) canvas").first.bounding_box()
    return box["x"] + across * box["width"], box["y"] + down * box["height"]


def drag(page, start, end):
    page.mouse.move(*place(page, *start))
    page.mouse.down()
    page.mouse.move(*place(page, *end), steps=3)
    page.mouse.up()


def refusal(arguments, code, **options):
    return run(arguments, code, **options).stderr.removeprefix("error: ").strip()


@pytest.mark.parametrize(
    ("state", "flags", "key"),
    [
        ({"curve": "hilbert", "order": 32}, "--bits 32", 2**64 - 3),
        ({"curve": "morton", "order": 32}, "--bits 32 --curve morton", 2**63 + 12345),
        (
            {"curve": "gilbert", "size": "4294967295x3000000001"},
            "--curve gilbert --size 4294967295x3000000001",
            10**19 + 1,
        ),
    ],
)
def test_a_key_finds_its_cell_and_a_cell_its_key(visit, state, flags, key):
    page = visit(view="curves", **state)
    control(page, "key").fill(str(key))
    cell = run(f"decode --key {key} {flags}").stdout.strip()
    expect(page.locator("#cell")).to_have_value(cell)

    page.get_by_role("button", name="Zoom to it").click()
    settle(page)
    page.mouse.move(*place(page, 0.25, 0.1))
    near, near_key = page.locator("#pointed").inner_text().split(": key ")
    steps = [int(a) - int(b) for a, b in zip(near.split(","), cell.split(","), strict=True)]
    assert 0 < max(map(abs, steps)) <= 3
    assert run(f"encode --point {near} {flags}").stdout.strip() == near_key
    page.locator("#cell").fill(near)
    expect(control(page, "key")).to_have_value(near_key)


def test_a_dragons_step_finds_its_point_and_both_visits(visit):
    page = visit(view="curves", curve="dragon", generation=62, key=1234567890123456789)
    point = run("dragon --generation 62 --step 1234567890123456789").stdout.strip()
    steps = run(f"dragon --generation 62 --point {point}").stdout.split()
    expect(page.locator("#pointed")).to_have_text(f"{point}: steps {steps[0]} and {steps[1]}")


def test_the_picture_moves_by_mouse_and_keys_and_the_address_brings_it_back(visit):
    page = visit(view="curves", order=32)
    seen = [pixels(page)]
    page.mouse.move(*place(page, 0.5, 0.3))
    for action in [
        lambda: page.mouse.wheel(0, -2400),
        lambda: drag(page, (0.5, 0.5), (0.3, 0.6)),
        lambda: page.keyboard.press("ArrowLeft"),
        lambda: page.keyboard.press("+"),
        lambda: page.mouse.click(*place(page, 0.5, 0.5)),
    ]:
        action()
        seen.append(pixels(page))
    assert len(set(seen)) == len(seen)
    page.wait_for_url(re.compile("key="))
    page.reload()
    assert pixels(page) == seen[-1]
    control(page, "key").fill("")
    page.locator("#curves canvas").press("0")
    assert pixels(page) == seen[0]


def test_two_fingers_zoom(visit):
    page = visit({"viewport": NARROW, "has_touch": True}, view="curves", order=10)
    touch, (x, y) = page.context.new_cdp_session(page), place(page, 0.5, 0.5)
    for kind, apart in [("touchStart", 20), ("touchMove", 80)]:
        fingers = [{"x": x - apart, "y": y}, {"x": x + apart, "y": y}]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    settle(page)
    assert float(control(page, "camera").input_value().split(",")[2]) == pytest.approx(256)


def test_the_animation_draws_the_path_and_ends(visit):
    page = visit(view="curves")
    whole = pixels(page)
    page.clock.install(time=0)
    page.clock.pause_at(3600)
    page.get_by_role("button", name="Animate").click()
    page.clock.fast_forward(2000)
    assert page.locator("#curves canvas").evaluate("canvas => canvas.toDataURL()") != whole
    page.clock.fast_forward(8000)
    page.clock.resume()
    expect(page.get_by_role("button", name="Animate")).to_be_visible()
    assert pixels(page) == whole


def check_covers(page, folder):
    """Each curve's ranges and SQL are those of the command that the page names."""
    settle(page)
    (folder / "polygon.wkt").write_text(control(page, "outline").input_value())
    for section in page.locator("#ranges section").all():
        arguments = shlex.split(section.locator(".command").inner_text())[1:]
        assert section.locator(".sql").inner_text() == run(arguments, cwd=folder).stdout.strip()
        rows = [row.split(",") for row in run(arguments[:-2], cwd=folder).stdout.split()[1:]]
        assert section.locator("li").all_inner_texts() == [f"{a}–{b}" for a, b, _ in rows]


@pytest.mark.parametrize("order", [5, 31])
@pytest.mark.parametrize("shape", ["Box", "Circle", "Polygon"])
def test_a_shape_that_is_dragged_has_the_commands_ranges(visit, tmp_path, shape, order):
    page = visit(view="ranges")
    choose(page, shape)
    control(page, "order").fill(str(order))
    control(page, "cap").fill("40")
    outlines = []
    for action in [
        lambda: drag(page, (0.5, 0.45), (0.55, 0.5)),
        lambda: drag(page, (0.85, 0.08), (0.6, 0.4)),
        lambda: page.keyboard.press("ArrowLeft"),
        lambda: page.keyboard.press("Shift+ArrowDown"),
    ]:
        settle(page)
        action()
        outlines.append(control(page, "outline").input_value())
        check_covers(page, tmp_path)
    assert len(set(outlines)) == len(outlines)
    assert f"--bits {order} --curve morton --max-ranges 40" in page.inner_text("#ranges")


def test_a_double_click_adds_a_corner_which_can_be_dragged(visit):
    page = visit(view="ranges", shape="polygon", outline="POLYGON((2 2, 29 2, 2 29, 2 2))")
    page.mouse.dblclick(*place(page, 0.7, 0.3))
    before = control(page, "outline").input_value().split(", ")
    drag(page, (0.7, 0.3), (0.8, 0.2))
    after = control(page, "outline").input_value().split(", ")
    assert [a == b for a, b in zip(before, after, strict=True)] == [True, True, False, True, True]


@pytest.mark.parametrize(
    ("shape", "outline", "holds"),
    [
        ("box", "3:40,9:30", lambda x, y: 3 <= x <= 40 and 9 <= y <= 30),
        ("circle", "30,20,17.5", lambda x, y: (x - 30) ** 2 + (y - 20) ** 2 <= 17.5**2),
        ("circle", "30,20,5", lambda x, y: (x - 30) ** 2 + (y - 20) ** 2 <= 25),
        ("polygon", "POLYGON((0 0, 50 0, 0 50, 0 0))", lambda x, y: x + y <= 50),
    ],
)
def test_the_waste_is_the_cells_outside_the_shape(visit, shape, outline, holds):
    page = visit(view="ranges", shape=shape, outline=outline, order=6, cap=3)
    wanted = sum(holds(x, y) for x in range(64) for y in range(64))
    for section in page.locator("#ranges section").all():
        ranges = [text.split("–") for text in section.locator("li").all_inner_texts()]
        read = sum(int(end) - int(start) + 1 for start, end in ranges)
        summary = section.locator(".summary").inner_text()
        assert f"hold {read:,} cells" in summary and f"is {read - wanted:,} cells" in summary


@pytest.mark.parametrize(
    ("corners", "order", "wanted"),
    [
        (
            ", ".join(f"{x} {255 - 254 * (x % 2)}" for x in range(255)) + ", 255 0, 0 0, 0 255",
            8,
            33023,
        ),
        ("0 0, 60000 60000, 60000 59900, 0 0", 16, 3_000_000),
    ],
)
def test_the_waste_of_a_thin_polygon_is_estimated_closely(visit, corners, order, wanted):
    page = visit(
        view="ranges", shape="polygon", outline=f"POLYGON(({corners}))", order=order, cap=256
    )
    for summary in page.locator(".summary").all_inner_texts():
        read, percent = re.search(r"([\d,]+) cells. The waste is about (\d+)%", summary).groups()
        assert int(percent) == pytest.approx(100 - 100 * wanted / int(read.replace(",", "")), abs=2)


def test_what_was_typed_is_kept(visit):
    page = visit(view="ranges", outline="1:2,3:4")
    control(page, "outline").fill("10:20,3:40")
    control(page, "order").fill("6")
    expect(page.locator("#outline-error")).to_be_empty()
    expect(control(page, "outline")).to_have_value("10:20,3:40")

    holed = "POLYGON((1 1,20 1,20 20,1 20,1 1),(5 5,9 5,9 9,5 5))"
    page = visit(view="ranges", shape="polygon", outline=holed)
    drag(page, (0.5, 0.5), (0.6, 0.6))
    expect(control(page, "outline")).to_have_value(holed)

    page = visit(view="ranges", shape="circle", outline="10.25,10.25,3.3")
    page.locator("#ranges canvas").first.press("ArrowRight")
    expect(control(page, "outline")).to_have_value("11.25,10.25,3.3")

    page = visit(view="problems", input="1 7 7 0 5")
    choose(page, "Dragon")
    expect(page.locator("#answer")).to_have_text(run("solve dragon 1 7 7 0 5").stdout)


def test_a_finger_moves_the_shape_or_else_scrolls(visit):
    page = visit({"viewport": NARROW | {"height": 900}, "has_touch": True}, view="ranges")
    touch, outlines = page.context.new_cdp_session(page), []
    for across in [0.45, 0.92]:
        x, y = place(page, across, 0.45)
        for kind, up in [("touchStart", 0), ("touchMove", 20), ("touchMove", 40), ("touchEnd", 0)]:
            fingers = [] if kind == "touchEnd" else [{"x": x, "y": y - up}]
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
        settle(page)
        outlines.append((control(page, "outline").input_value(), page.evaluate("scrollY > 0")))
    assert outlines == [("5:20,15:31", False), ("5:20,15:31", True)]


def test_every_contest_case_has_its_answer(visit):
    page = visit(view="problems")
    for case in map(json.loads, CASES):
        choose(page, case["problem"].capitalize())
        control(page, "input").fill("x")
        expect(page.locator("#answer")).to_be_empty()
        control(page, "input").fill(case["input"])
        expect(page.locator("#answer")).to_have_text(case["output"])


@pytest.mark.parametrize(
    ("problem", "numbers"),
    [("z", "3 5 2"), ("walk", "8 55"), ("streets", "1 2 2 7"), ("dragon", "2 3 3 0 1 4 2 1 2")],
)
def test_the_steps_are_the_commands_and_each_has_a_picture(visit, problem, numbers):
    page = visit(view="problems", problem=problem, input=numbers)
    printed = " ".join(run(f"solve {problem} {numbers} --explain").stderr.split())
    current, button = page.locator("#explanation [aria-current]"), page.locator("#next")
    pictures, parts = [], []
    while True:
        line = current.inner_text()
        pictures.append(pixels(page))
        if "closing" in (current.get_attribute("class") or ""):
            parts.append(page.inner_text("#explanation"))
        if button.get_attribute("aria-disabled") == "true":
            break
        button.press("Enter")
        expect(current).not_to_have_text(line, use_inner_text=True)
    assert " ".join(" ".join(parts).split()) == printed
    assert len(set(pictures)) >= len(pictures) - 2 >= 2


@pytest.mark.parametrize(
    ("state", "name", "text", "arguments", "code"),
    [
        ({"view": "curves"}, "key", "64", "decode --bits 3 --key", 1),
        ({"view": "curves"}, "key", "9" * 50, "decode --bits 3 --key", 1),
        ({"view": "curves"}, "key", "-1", "decode --bits 3 --key", 1),
        ({"view": "curves"}, "key", "<b>7</b>", "decode --bits 3 --key", 1),
        ({"curve": "gilbert"}, "key", "117", "decode --curve gilbert --size 13x9 --key", 1),
        ({"curve": "dragon"}, "key", "513", "dragon --generation 9 --step", 2),
        ({"view": "ranges"}, "outline", "9:3,1:2", "ranges --bits 5 --box", 2),
        ({"view": "ranges"}, "outline", "0:32,1:2", "ranges --bits 5 --box", 2),
        ({"view": "ranges"}, "outline", "<img src=x>", "ranges --bits 5 --box", 2),
        ({"view": "ranges", "shape": "circle"}, "outline", "1,1,-1", "ranges --circle", 2),
        ({"view": "ranges", "shape": "polygon"}, "outline", "POINT(1 1)", "ranges --polygon -", 1),
        ({"view": "problems"}, "input", "2\n4 0", "solve z -", 1),
        ({"view": "problems"}, "input", "<i>3</i>", "solve z -", 1),
    ],
)
def test_bad_input_gets_the_commands_message_as_text(visit, state, name, text, arguments, code):
    page = visit(**state)
    control(page, name).fill(text)
    typed = [] if arguments.endswith(" -") else [text]
    message = refusal([*arguments.split(), *typed], code, input=text)
    # What to do about a key is the command's own business.
    message = message.split("; ")[0] if name == "key" else message
    expect(page.locator(f"#{name}-error")).to_have_text(message)
    expect(control(page, name)).to_have_attribute("aria-invalid", "true")
    assert page.locator(".error *").count() == 0


@pytest.mark.parametrize("cell", ["8,0", "0,-1"])
@pytest.mark.parametrize("flags", ["--bits 3", "--curve gilbert --size 8x5"])
def test_a_bad_cell_gets_the_commands_message(visit, flags, cell):
    page = visit(curve="gilbert" if "gilbert" in flags else "hilbert", size="8x5")
    page.locator("#cell").fill(cell)
    message = refusal(f"encode {flags} --point {cell}", 1)
    expect(page.locator("#cell-error")).to_have_text(message.split("; ")[0])


def test_a_long_count_leaves_the_page_free_and_gives_way_to_new_input(visit):
    page = visit(view="problems", problem="dragon")
    # From inside the page, so that the count cannot end between the two.
    type_once_it_works = """input => new MutationObserver(([{ target }]) => {
      if (target.textContent !== "Working…" || input.value === "1 0 0 2 3") return;
      input.value = "1 0 0 2 3";
      input.dispatchEvent(new Event("input", { bubbles: true }));
    }).observe(document.querySelector("#answer"), { childList: true })"""
    control(page, "input").evaluate(type_once_it_works)
    with page.expect_worker():
        control(page, "input").fill("1 0 0 0 34")
    expect(page.locator("#answer")).to_have_text("3")


def test_the_picture_is_busy_until_a_slow_solver_replies(visit):
    page = visit(view="curves")

    def load_late(route):
        expect(page.locator("#answer")).to_have_text("Working…")
        seen.append(page.get_attribute("#problems figure", "aria-busy"))
        route.continue_()

    seen = []
    page.route("**/solver.js", load_late)
    page.get_by_role("link", name="Problems").click()
    expect(page.locator("#answer")).not_to_be_empty()
    assert len(pixels(page)) > 10_000
    assert (seen, page.inner_text("#answer")) == (["true"], run("solve z 3 5 2").stdout)


@pytest.mark.parametrize(("view", "name"), [("ranges", "outline"), ("problems", "input")])
def test_too_much_text_is_refused(visit, view, name):
    page = visit(view=view)
    for length in [100_001, 3_000_000]:
        control(page, name).fill("1" * length)
        expect(page.locator(f"#{name}-error")).to_contain_text("the command takes more")


@pytest.mark.parametrize("view", VIEWS)
def test_a_damaged_address_still_shows_a_picture(visit, view):
    nonsense = {"curve": "<", "shape": "", "problem": "peano", "order": "1e9", "cap": -1}
    page = visit(view=view, camera="1e308,NaN,0", part=10**30, row="x", **nonsense)
    expect(page.locator("form:not([hidden]) :is(#caption, .sql, #answer)").first).not_to_be_empty()
    assert len(pixels(page)) > 10_000


def test_each_view_keeps_its_state_while_another_is_shown(visit):
    page = visit(view="curves", curve="morton", key=9)
    page.get_by_role("link", name="Ranges").click()
    control(page, "outline").fill("1:2,3:4")
    page.get_by_role("link", name="Curves").click()
    expect(page.locator("#cell")).to_have_value("1,2")
    page.get_by_role("link", name="Ranges").click()
    expect(control(page, "outline")).to_have_value("1:2,3:4")
    control(page, "outline").fill("1:3,3:4")
    page.get_by_role("link", name="Curves").click()
    page.go_back()
    expect(control(page, "outline")).to_have_value("1:3,3:4")


@pytest.mark.parametrize("view", VIEWS)
def test_a_phone_needs_no_sideways_scroll_and_the_picture_follows_dark_mode(visit, view):
    numbers = f"{2**64} {2**128 - 5}"
    state = {"order": 31, "key": 2**62 - 1, "problem": "walk", "input": numbers}
    page = visit({"viewport": NARROW}, view=view, **state)
    expect(page.locator("form:not([hidden]) :is(#caption, .sql, #answer)").first).not_to_be_empty()
    assert page.evaluate("document.documentElement.scrollWidth") == NARROW["width"]
    light = pixels(page)
    page.emulate_media(color_scheme="dark")
    page.wait_for_function(
        "old => document.querySelector('form:not([hidden]) canvas').toDataURL() != old", arg=light
    )
