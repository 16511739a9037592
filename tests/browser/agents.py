"""Other ways to operate the screens than a `Participant`'s."""


def activate(person, selector):
    """A screen reader's click, as Chromium makes it: on the centre, with no move or pressure."""
    x, y = person.point_in(selector)
    mouse = person.page.context.new_cdp_session(person.page)
    for kind in ("mousePressed", "mouseReleased"):
        click = {"type": kind, "x": x, "y": y, "button": "left", "clickCount": 1, "force": 0}
        mouse.send("Input.dispatchMouseEvent", click)
