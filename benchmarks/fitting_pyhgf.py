"""HGF2 in pyhgf, beside ours. Install pyhgf in an environment of its own.

OPENBLAS_NUM_THREADS=1 python benchmarks/fitting_pyhgf.py PATH/TO/ITS/python

pyhgf has the two-level binary filter, but no beta response model and no search for the mode. So
both are added here, at their best: one compiled JAX function gives the objective and its exact
gradient for all sequences, and L-BFGS-B makes 8 starts. Compilation is timed on neither side.
"""

import json
import subprocess
import sys
import time

import numpy as np
import scipy_fits
from scipy.optimize import minimize

PEOPLE, MODEL = 20, "HGF2"


def in_pyhgf(people: list[dict[str, list[float]]]) -> dict[str, object]:
    import jax

    jax.config.update("jax_enable_x64", True)
    import jax.numpy as jnp
    from pyhgf.model import Network

    network = Network().add_nodes(kind="binary-state").add_nodes(value_children=0, mean=0.0)
    network.create_belief_propagation_fn()
    priors = np.array([scipy_fits.PRIORS[name][:2] for name in scipy_fits.BEADS[MODEL]]).T

    def beliefs(x, beads):
        start = jax.tree.map(lambda leaf: leaf, network.attributes)
        start[1] |= {"tonic_volatility": x[0], "precision": jnp.exp(-x[1])}
        inputs = (beads[:, None],), (jnp.ones(len(beads), int),), jnp.ones(len(beads)), None
        return jax.lax.scan(network.scan_fn, start, inputs)[1][1]["mean"]

    @jax.jit
    @jax.value_and_grad
    def objective(x, beads, ratings):
        mean, nu = jax.nn.sigmoid(jax.vmap(beliefs, (None, 0))(x, beads)), jnp.exp(x[2])
        shrunk = 0.5 + 0.95 * (ratings - 0.5)
        density = jax.scipy.stats.beta.logpdf(shrunk, mean * nu, (1 - mean) * nu).sum()
        return -density - jax.scipy.stats.norm.logpdf(x, priors[0], priors[1] ** 0.5).sum()

    def fit(person):
        data = [jnp.array(person[name]).reshape(4, 10) for name in ("bead", "rating")]
        plain = scipy_fits.beads_problem(MODEL, {k: np.array(v) for k, v in person.items()})
        random, settings = np.random.default_rng(0), {"jac": True, "bounds": plain.bounds}
        runs = (
            minimize(lambda x: jax.device_get(objective(x, *data)), plain.start(random), **settings)
            for _ in range(8)
        )
        return float(np.nanmin([run.fun for run in runs]))

    fit(people[0])
    started = time.process_time()
    objectives = list(map(fit, people))
    return {"ms": (time.process_time() - started) / len(people) * 1000, "objectives": objectives}


def compare(python: str) -> None:
    import fitting
    import responders

    from fisherbeads.tasks.contract.modelled import modelled
    from fisherbeads.tasks.contract.observations import Observations

    (step, task), random = modelled("beads"), np.random.default_rng()
    people, model = [responders.genuine()(step, random) for _ in range(PEOPLE)], step.model(MODEL)
    objectives = [task.fit(model, Observations(task, own)).objective for own in people]
    ours = fitting.model_ms(model, people * 10)
    given = json.dumps([{name: values.tolist() for name, values in own.items()} for own in people])
    theirs = json.loads(subprocess.check_output([python, __file__], input=given, text=True))
    gaps = np.abs(np.subtract(objectives, theirs["objectives"]))
    print(f"{MODEL}: {ours:.2f} ms; pyhgf {theirs['ms']:.0f} ms; {theirs['ms'] / ours:.0f} times")
    print(f"The objectives agree within 0.01 for {(gaps < 0.01).sum()} of {PEOPLE} people.")


if __name__ == "__main__":
    if sys.argv[1:]:
        compare(sys.argv[1])
    else:
        print(json.dumps(in_pyhgf(json.load(sys.stdin))))
