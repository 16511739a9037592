"""The efficient presets beside the longer designs, on fresh simulated people; and a design's time.

python benchmarks/designs.py fisher|beads [PEOPLE]

The posterior means are computed here, by weighing draws from the true population, so that they owe
nothing to the code that chose the trials or to the group model.
"""

import secrets
import sys
import time
from random import Random

import numpy as np
import pandas as pd
from scipy.special import betainc, expit, logit

import fisherbeads
from fisherbeads.api.simulation import simulated_trials
from fisherbeads.modeling.links import to_link
from fisherbeads.studies.presets import from_preset
from fisherbeads.tasks.beads.step import LIKERT_SEQUENCES, BeadsStep
from fisherbeads.tasks.contract.designing import designing
from fisherbeads.tasks.contract.modelled import draw_person, modelled
from fisherbeads.tasks.fisher.step import FisherStep

TARGET, RECOVERED = 0.04, 400
POINTS = {"fisher": 2**17, "beads": 2**15}
# The preset comes first, and the design that it is held to last.
DESIGNS = {
    "fisher": {"fisher-short": from_preset("fisher-short").steps[0], "paper": FisherStep()},
    "beads": {
        "beads-efficient": from_preset("beads-efficient").steps[0],
        "default": BeadsStep(),
        "default twice": BeadsStep(sequences=LIKERT_SEQUENCES * 2),
    },
}


def population(model, count, random):
    """Controls and patients in equal numbers."""
    return pd.DataFrame([draw_person(model, random, at % 2) for at in range(count)])


def fisher_likelihood(task, means, points):
    """Normal on the logit, as a product of each answer's terms and each point's."""
    precision = points["noise"].to_numpy()[:, None] ** -2
    constant = (np.log(precision) - precision * means**2).sum(axis=1, keepdims=True)
    table = np.hstack([precision * means, -precision / 2, constant / 2])

    def terms(answers):
        logits = logit(answers.clip(5e-5, 1 - 5e-5))
        return np.column_stack([logits, (logits**2).sum(axis=1), np.ones(len(logits))])

    return table, terms


def beads_likelihood(task, logits, points):
    """The beta distribution's mass that rounds to each of the seven steps."""
    edges = task.observed({"rating": (np.arange(6) + 0.5) / 6})
    distinct, columns = np.unique(logits, axis=1, return_inverse=True)
    means, nu = expit(distinct.clip(-27, 27))[..., None], points["nu"].to_numpy()[:, None, None]
    chances = np.diff(betainc(nu * means, nu * (1 - means), edges), prepend=0, append=1)
    table = np.log(chances.clip(min=1e-300))[:, columns.ravel()].reshape(len(points), -1)
    return table, lambda answers: np.eye(7)[(answers * 6).round().astype(int)].reshape(
        len(answers), -1
    )


def on_scales(model, people):
    """Each parameter unbounded, and a weight also as it is."""
    columns = {f"{p.link} {p.name}": to_link(people[p.name], p.link) for p in model.free_parameters}
    weights = {p.name: people[p.name] for p in model.free_parameters if p.link == "logit"}
    return pd.DataFrame(columns | weights).rename(columns=lambda n: n.removeprefix("identity "))


def r_squared(step, people, points, random):
    task, model = modelled(step)[1], step.model()
    shown = task.shown(step, step.plan(Random(0)))
    beliefs = points[[p.name for p in model.belief_parameters]].to_numpy()
    likelihood = fisher_likelihood if step.task == "fisher" else beads_likelihood
    table, terms = likelihood(task, task.predictor(model, shown)(beliefs), points)
    rows = people.to_dict("records")
    answers = np.array([task.answers(step, shown, model, person, random) for person in rows])
    values, means, table = on_scales(model, points), [], table.astype(np.float32)
    for some in np.array_split(answers, len(answers) // 50):
        logs = terms(some).astype(np.float32) @ table.T
        weights = np.exp((logs - logs.max(axis=1, keepdims=True)).clip(min=-30))
        means.append(weights @ values.to_numpy(np.float32) / weights.sum(axis=1, keepdims=True))
    estimates = pd.DataFrame(np.vstack(means), columns=values.columns)
    return on_scales(model, people).corrwith(estimates) ** 2


def flagged(step, people, random):
    """The share of these honest people who get any flag for their answers."""
    task = modelled(step)[1]
    rows = people.to_dict("records")
    answered = (simulated_trials(task, step, step.model(), person, random) for person in rows)
    return np.mean([any(task.flags(step, trials)) for trials in answered])


def recovered(step, people, seed):
    models = fisherbeads.recover(step, people, seed).models
    shares = models[models["generating"] == models["best"]].set_index("best")["share"]
    return pd.concat([shares, pd.Series({"mean": shares.mean()})]).add_prefix("recovered: ")


def main(name, count):
    seed, steps, model = secrets.randbits(32), DESIGNS[name], modelled(name)[0].model()
    random = np.random.default_rng(seed)
    print(f"Seed {seed}; {count:,} people, and {RECOVERED} for each model's recovery")
    people, points = (population(model, size, random) for size in (count, POINTS[name]))
    fit = pd.DataFrame({n: r_squared(s, people, points, random) for n, s in steps.items()})
    print(fit.round(3).to_string())
    shortfall = (fit.iloc[:, -1] - fit.iloc[:, 0]).drop("log nu", errors="ignore")
    missed = ", ".join(shortfall.index[shortfall > TARGET]) or "none"
    print(f"More than {TARGET} short: {missed}", flush=True)
    rest = pd.DataFrame({n: recovered(step, RECOVERED, seed) for n, step in steps.items()})
    rest.loc["flagged"] = [flagged(step, people[:2_000], random) for step in steps.values()]
    print(rest.round(3).to_string(), flush=True)
    preset, started = next(iter(steps.values())), time.process_time()
    found = fisherbeads.design(name, designing(preset).USUAL_TRIALS)
    same = "the preset" if found.step == preset else "not the preset"
    print(f"A design took {time.process_time() - started:.1f} CPU seconds, and is {same}.")


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]) if sys.argv[2:] else 10_000)
