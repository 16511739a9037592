"""Other ways to operate the screens than a `Participant`'s."""


def activate(person, selector):
    """A screen reader's click, as Chromium makes it: on the centre, with no move or pressure."""
    x, y = person.point_in(selector)
    mouse = person.page.context.new_cdp_session(person.page)
    for kind in ("mousePressed", "mouseReleased"):
        click = {"type": kind, "x": x, "y": y, "button": "left", "clickCount": 1, "force": 0}
        mouse.send("Input.dispatchMouseEvent", click)


def by_driver(person, selector):
    """As Playwright, Puppeteer and Selenium click."""
    person.page.click(selector)


def by_script(person, selector):
    person.page.eval_on_selector(selector, "(element) => element.click()")


def by_hand(person, selector):
    x, y = (at + person.random.uniform(-5, 5) for at in person.point_in(selector))
    person.page.mouse.move(x, y, steps=4)
    person.page.mouse.click(x, y)


def by_touch(person, selector):
    person.page.tap(selector)


def by_keyboard(person, selector):
    person.page.press(selector, "Space")
