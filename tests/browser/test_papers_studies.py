"""Both papers' studies, set up and run from the dashboard alone."""

from tests.browser.researcher import Researcher
from tests.support.lab import prolific_ids, read_csv

CHECK = "To show that you are reading, choose the second answer."
DIAGNOSIS = "Have you been diagnosed as autistic?"


def numbered(word, count):
    return "\n".join(f"{number}. {word} {number}" for number in range(1, count + 1))


def set_basics(lead, server):
    lead.follow("Set up").save(
        {"Contact": "The lab", "Information and consent": "I agree.", "Ask for full screen": False}
    )
    return lead.follow("Recruiting").save({"Send people back to": f"{server.url}/healthz?{{code}}"})


def add_check(lead, after, **fields):
    lead.press("Add to further items")
    item = {"Short name": "check", "Question": CHECK, "Show after pasted item number": after}
    lead.save(item | {"Attention check: numbers of the answers that pass": "2"} | fields)


def downloaded(lead, name):
    return read_csv(lead.follow("Download").download(name).read_text(encoding="utf-8"))


def test_the_fisher_study_from_an_empty_server_to_approval(prolific, server, new_page, visit):
    lead = Researcher(new_page(), server).join()
    lead.create("autism", "Fisher task: 11 practice trials and 130 trials", "Two lakes")
    set_basics(lead, server)

    lead.add_step("Autism-Spectrum Quotient (AQ-50)")
    lead.follow("Overview").sees("Paste the 50 items of AQ-50.").follow(
        "Paste the 50 items of AQ-50."
    )
    lead.fill({"Pasted items": numbered("Stand-in", 49)}).press("Save").sees("but 49 were pasted")
    lead.fill({"Pasted items": numbered("Stand-in", 50), "Items on a page": "30"})
    add_check(lead, "20")
    lead.add_step("Peters et al. Delusions Inventory (PDI-21)")
    ratings = {"PDI-21 only: the three ratings that a yes opens": "First\nSecond\nThird"}
    lead.fill({"Pasted items": numbered("Placeholder", 21), "Items on a page": "30"} | ratings)
    add_check(lead, "10", **{"Answers, one per line": "Never\nSlightly agree\nAlways"})
    lead.add_step("Autism diagnosis question").follow("Steps")
    for _ in range(3):
        lead.press("Move fisher down")
    trials = "0.2, 0.8\n0.8, 0.2\n0.3, 0.3\n0.7, 0.7\n0.5, 0.1\n0.5, 0.9\n0.1, 0.5\n0.9, 0.5"
    short = {"Fixation cross (ms)": "100", "Baskets (ms)": "100", "Practice trials": "0.5, 0.2"}
    lead.follow("Edit fisher").save(short | {"Trials": trials})
    lead.follow("Overview").press("Open the study").sees("The study is open")

    mostly_no = {f"Placeholder {number}": "No" for number in range(3, 22)}
    attentive = mostly_no | {CHECK: "Slightly agree", DIAGNOSIS: "No"}
    links = [lead.link(prolific_ids(number)) for number in (1, 2)]
    lead.follow("People").sees("Nobody has arrived yet")
    for number, answers in enumerate([attentive, mostly_no]):
        assert visit(links[number], answers).finish().code
        prolific.submit(number + 1)
    # With no reload: the table follows by itself.
    lead.sees("2 sessions").sees("Failed attention check")

    lead.follow("Review and pay").press("Fetch from Prolific")
    lead.sees("Ready to approve: 1").sees("Attention checks failed: 2")
    lead.press("Approve all 1 on Prolific…").press("Yes, approve and pay").sees("1 approved")
    assert [found["status"] for found in prolific.submissions] == ["APPROVED", "AWAITING REVIEW"]
    lead.fill({prolific_ids(2)["PROLIFIC_PID"]: True}).press("Approve the ticked ones…")
    lead.press("Yes, approve and pay").sees("Nothing to approve: 2")

    first, second = downloaded(lead, "participants.csv")
    assert (first["aq_total"], first["pdi_total"], first["pdi_grand_total"]) == ("24", "2", "8")
    assert (first["autism_diagnosis"], first["step_order"]) == ("No", "aq pdi autism fisher")
    assert (second["included"], second["exclusion"]) == ("0", "Flag: failed attention check")


def test_the_beads_study_in_two_waves_with_three_groups(
    lab, server, new_page, visit, person, tmp_path
):
    lead = Researcher(new_page(), server).join()
    lead.create("study", "Beads task: one sequence, rated on a sliding scale", "Two jars")
    set_basics(lead, server).follow("Overview").press("Open the study")
    for wave in (1, 2):
        if wave == 2:
            lead.follow("Set up", "Recruiting").save({"Waves": "2"})
        visit(lead.link(prolific_ids(1), wave)).finish()
        for number in range(2, 19):
            person(number, group=int(number % 3 == 0), wave=str(wave)).complete()

    groups = ("psychosis", "depression", "control")
    rows = [f"{prolific_ids(n)['PROLIFIC_PID']};{groups[n % 3]};{90 + n},5" for n in range(1, 20)]
    (tmp_path / "clinic.csv").write_text("\n".join(["ID;Diagnosis;IQ", *rows]))
    lead.follow("Groups").page.get_by_label("Table").set_input_files(tmp_path / "clinic.csv")
    lead.sees("18 of 19 rows match").sees(prolific_ids(19)["PROLIFIC_PID"])
    lead.press("Save").sees("18 matched")

    lead.follow("Results").sees("Groups: Diagnosis")
    lead.page.get_by_role("heading", name="The tests of Adams et al.").click()
    # What was unfolded stays so while the group model fills in.
    lead.sees("Reliability:").sees("Kruskal-Wallis")
    lead.page.get_by_text("What to compare.").click()
    lead.fill({"Wave": "Wave 2", "Only people who finished every wave": True}).press("Show results")
    lead.sees("Wave 2.").sees("18 finished").sees("change between waves")
    lead.page.get_by_role("heading", name="Answers and measures").click()
    lead.sees("Tukey")

    people = [row for row in downloaded(lead, "participants.csv") if row["IQ"] == "91.5"]
    assert [(row["wave"], row["Diagnosis"]) for row in people] == [
        ("1", "depression"),
        ("2", "depression"),
    ]
    assert people[0]["participant"] == people[1]["participant"]
