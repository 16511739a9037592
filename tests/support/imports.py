"""Import files of trials as the dashboard's page does."""

import html
import re


def import_files(researcher, files, task="beads", slug="study", save=True, **fields):
    """`files` holds each file's content by name. Returns the last reply."""
    sent = [("file", pair) for pair in files.items()]
    fields |= {"task": task, "slug": slug}
    reply = researcher.post("/dashboard/import", sent, **fields)
    if save:
        assert reply.is_success, problem_of(reply)
        shown = re.search(r'name="save" value="([^"]*)"', reply.text)[1]
        reply = researcher.post("/dashboard/import", sent, save=shown, **fields)
        assert "Imported." in reply.text, problem_of(reply)
    return reply


def problem_of(reply):
    alerts = re.findall(r'role="alert">(.*?)</(?:p|div)>', reply.text, re.DOTALL)
    return html.unescape(" ".join(alerts))
