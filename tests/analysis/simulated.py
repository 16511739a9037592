"""Studies of simulated people, who answer, are fitted and are flagged as real ones would be."""

from dataclasses import asdict
from random import Random

import pandas as pd

from fisherbeads.analysis.data import StudyData
from fisherbeads.modeling.parallel import for_each, silent
from fisherbeads.tasks.questionnaire.step import QuestionnaireStep

GROUPS = ("control", "patient")


def questionnaire(name, instrument):
    """A published scale's scoring, with placeholders for its wording."""
    count = int(instrument.partition("-")[2])
    wording = [f"Placeholder {number}" for number in range(count)]
    return QuestionnaireStep(name=name, instrument=instrument, wording=wording)


def simulate_study(steps, controls, patients=0, seed=0):
    """`diagnosis` holds each person's true population. `age` and `score` relate to nothing."""
    populations = [0] * controls + [1] * patients

    def take_part(number):
        random = Random(f"{seed} {number}")
        person = {
            "participant": f"p{number:04}",
            "session": f"s{number:04}",
            "wave": 1,
            "attempt": 1,
            "kind": "simulated",
            "status": "completed",
            "chosen": 1,
            "diagnosis": GROUPS[populations[number]],
            "age": random.randint(18, 65),
            "score": round(random.gauss(20, 6)),
        }
        trials, fits, reasons = [], [], []
        for step in steps:
            plan, scoring = step.plan(random), step.scoring()
            sent = scoring.respond(step, plan, random.getrandbits(32), populations[number])
            rows = list(step.rows(plan, {at: step.accept(at, one) for at, one in sent.items()}))
            found = scoring.assess(step, rows)
            whose = {"session": person["session"], "step": step.key}
            trials += [whose | row for row in rows]
            fits += [whose | asdict(fit) | fit.parameters for fit in found.fits]
            person |= {f"{step.name}_{name}": value for name, value in found.measures.items()}
            reasons += [flag.flag for flag in found.flags if flag.level == "exclude"]
        return (
            person | {"included": int(not reasons), "exclusion": ", ".join(reasons)},
            trials,
            fits,
        )

    visits = for_each(take_part, range(len(populations)), silent, "Simulating")
    by_step = {}
    for _, trials, _ in visits:
        for row in trials:
            by_step.setdefault(row.pop("step"), []).append(row)
    return StudyData(
        title="A simulated study",
        steps=steps,
        people=pd.DataFrame([person for person, _, _ in visits]),
        measures={s.key: {name: f"{s.name}_{name}" for name in s.measures()} for s in steps},
        trials={key: pd.DataFrame(rows) for key, rows in by_step.items()},
        fits=pd.DataFrame([fit for _, _, fits in visits for fit in fits]),
        labels={"age": "Age in years"},
        withdrawn={},
    )
